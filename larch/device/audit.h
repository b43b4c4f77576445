/* SPDX-License-Identifier: ISC */
/*
 * An audit: the records of one device, or of all the owner's, from every log
 * and every legacy. Aim, read and judge, in that order, and again to follow.
 *
 * An account that has only ever had one log is read a page at a time, and any
 * failure ends the audit. Otherwise a source that fails leaves a gap, so ask
 * for the gaps before telling the user that nothing is wrong.
 *
 * Functions return 0, or -1 with the device's notice, unless they say more.
 */

#ifndef LARCH_DEVICE_AUDIT_H
#define LARCH_DEVICE_AUDIT_H

#include "larch/device/collate.h"
#include "larch/device/owner-session.h"

struct larch_audit {
	/* The caller sets these, and zeroes the rest. */
	struct larch_device *device;	/* need not be loaded */
	struct larch_session *session;	/* open, or NULL */
	const u_char *only;		/* one device's id, or NULL */
	uint64_t since;
	const char *name;		/* of the only key to count, or NULL */
	int following;			/* it will be aimed again */
	int pruning;			/* see prune.h */

	/* These count the logins that "since" and "name" let through. */
	uint64_t total;
	uint64_t unchecked;		/* of a device that is not here */
	uint64_t foreign, altered, unnamed, unentered;
	uint64_t suspect;		/* acknowledged ones too */

	/* The current logs come first. Only those that are "wanted" count. */
	struct larch_source **sources;
	size_t nsources;
	uint32_t nholders;
	struct larch_source *alone;	/* the only one there is, or NULL */
	struct larch_subject *subjects;

	/* These last until the next aim. The anchor may be NULL. */
	const struct larch_survey *survey;
	const struct larch_epoch *anchor;

	struct larch_papers papers;	/* in a device's audit */
	int papers_damaged;
	u_int aims;

	int is_read;			/* since the last aim */
	struct larch_collation collation;
	size_t position;
	struct larch_copy copy, *copies[1];	/* from a source alone */
};

/*
 * Finds the sources, and where their trails end. A device's audit syncs the
 * device, and may move it to other logs. The owner's takes the session as it
 * is, so refresh that to see later records.
 */
int	larch_audit_aim(struct larch_audit *);

/*
 * Gives the next login, oldest first, and returns 1, or returns 0 at the end.
 * It lasts until the next call. Sets *finding to whether it is suspect and has
 * not been acknowledged.
 */
int	larch_audit_next(struct larch_audit *, struct larch_entry *,
	    int *finding);

/* Adds the findings to the notice, and returns whether there are any. */
int	larch_audit_judge(struct larch_audit *);

/*
 * Says which logs were not read and what that leaves open, but not the spans
 * that restores lost. Returns whether the audit is incomplete. A write-off is
 * named, and does not make it so.
 */
int	larch_audit_gaps(const struct larch_audit *, struct larch_notice *);

/* Returns the source for this log itself, or NULL. */
struct larch_source *larch_audit_source(const struct larch_audit *,
	    const u_char log[LARCH_HASH_LEN]);

/* Ends the alarms that a device's audit has shown, and no others. */
int	larch_audit_acknowledge(struct larch_audit *);

void	larch_audit_clear(struct larch_audit *);

#endif /* LARCH_DEVICE_AUDIT_H */

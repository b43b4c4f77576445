/* SPDX-License-Identifier: ISC */
/*
 * One log as a survey knows it: the way to it, and its latest answer.
 *
 * Only a contact for which larch_contact_is_sound() holds has a standing that
 * may count towards a quorum or a report. The documents in any mirror have good
 * signatures, but may be of any account: use the survey's ledger instead.
 */

#ifndef LARCH_DEVICE_CONTACT_H
#define LARCH_DEVICE_CONTACT_H

#include "larch/device/mirror.h"
#include "larch/device/owned.h"
#include "larch/owner/message.h"

/* The better the answer, the higher the number. */
enum larch_contact_state {
	LARCH_CONTACT_UNASKED,
	LARCH_CONTACT_SILENT,	/* it gave no usable answer */
	LARCH_CONTACT_REFUSED,	/* see the mirror's "refusal" */
	LARCH_CONTACT_ABSENT,	/* it signed that it knows no such owner */
	LARCH_CONTACT_ANSWERED	/* the mirror's "fault" may still be set */
};

/* It points into itself, so do not copy it. */
struct larch_contact {
	/* The id is zeros for an address in a code that has not answered. */
	struct larch_log log;
	/*
	 * The owner's signs with the key that this log accepts. Between the
	 * survey's calls it writes to the survey's notice.
	 */
	struct larch_client *client;
	struct larch_mirror mirror;	/* its own documents, and standing */
	enum larch_contact_state state;
	struct larch_notice notice;	/* why it is silent, or refused */
	struct larch_notice verdict;	/* why it refused the last offer */

	int needed;	/* a list that matters names it, with no departure */
	int unnamed;	/* the code has this address, but no list does */

	/*
	 * In an owner's session, its roster: the devices in its own order, and
	 * then the anchor's that it does not show. Empty unless it answered.
	 */
	uint32_t count;
	struct larch_owned *devices;
	/* What its last restore may have lost, as in owner-session.h. */
	uint64_t lost_from, lost_until;

	/* The rest is the survey's own. */
	struct larch_reply roster;
	int given;			/* by the code, or by a link */
	int reached;			/* the caller wants it asked */
	int skipped;			/* the caller does not */
	int64_t budget;			/* milliseconds left in this survey */
	int64_t rests_until;		/* after it has run out of time */
	int done;			/* this survey asks it no more */
	int may_lack;			/* a carry may be worth trying */
	u_int strikes, carries;
	struct larch_client own_client;
	struct larch_key key;		/* the owner's that it last accepted */
	struct larch_tls_keys pins;
};

/* Has it just answered, with a standing that fits its documents? */
int	larch_contact_is_sound(const struct larch_contact *);

/*
 * What a contact has just said of an epoch, which may be of any ledger. NULL if
 * the contact is NULL or not sound, or does not know that epoch.
 */
const struct larch_epoch_standing *larch_contact_says(
	    const struct larch_contact *, const struct larch_epoch *);

/* Has it just said that the epoch serves there, and is not locked? */
int	larch_contact_serves(const struct larch_contact *,
	    const struct larch_epoch *);

/* Adds why it has no sound answer, in sentences that name the log. */
void	larch_contact_explain(const struct larch_contact *,
	    struct larch_notice *);

/* The rest is for the survey. Each may run in the contact's own thread. */

/* What to do in one visit. All of it is borrowed, and only read. */
struct larch_errand {
	/* The owner's keys, the newest first. A device has none. */
	const struct larch_owner *owners;
	size_t nowners;
	int several;		/* other logs are waiting, so time is short */
	int patience_ms;	/* how long it may then make no progress */
	struct larch_load load;		/* for larch_contact_visit() */
	const struct sshbuf *offer;	/* for larch_contact_offer() */
};

/* With no client it makes its own, for the key. NULL if there is no memory. */
struct larch_contact *larch_contact_new(const struct larch_log *,
	    struct larch_client *, const struct larch_key *,
	    struct larch_notice *);
void	larch_contact_free(struct larch_contact *);

/* Carries the load, and gets a fresh standing and, for the owner, a roster. */
void	larch_contact_visit(struct larch_contact *,
	    const struct larch_errand *);

/* Offers one document. The verdict is empty if the log says that it has it. */
void	larch_contact_offer(struct larch_contact *,
	    const struct larch_errand *);

#endif /* LARCH_DEVICE_CONTACT_H */

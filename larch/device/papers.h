/* SPDX-License-Identifier: ISC */
/*
 * A device's papers: its own copy of the account's documents, and the epoch
 * that it has pinned. The copy outlives a restore of a log, so the device can
 * hand back the revocations that a log has lost or missed.
 *
 * Refreshing costs requests, so a login does it only to repair a failure. It
 * may move the device to other logs, so call it from the main thread, and keep
 * no pointer into a link across it. The device must be loaded. Its lock may be
 * held, and is otherwise taken briefly. Start with zeroed papers, and clear
 * them whatever happens, before the device is closed.
 *
 * Functions return 0, or -1 with the device's notice, unless they say more.
 */

#ifndef LARCH_DEVICE_PAPERS_H
#define LARCH_DEVICE_PAPERS_H

#include "larch/device/device.h"
#include "larch/device/survey.h"

#define LARCH_PAPERS_FILE	"larch.documents"

/*
 * How the logs' latest standings bear on this device. With several logs it is
 * the word of a quorum, so one that lies or is locked does not change it.
 */
enum larch_footing {
	LARCH_FOOTING_UNKNOWN,		/* too few fresh standings */
	LARCH_FOOTING_OLD_LOG,		/* the log knows no documents */
	LARCH_FOOTING_UNLISTED,		/* no list has this device's keys yet */
	LARCH_FOOTING_FALSE,		/* an alarm: see "fault" */
	LARCH_FOOTING_LOCKED,		/* restored, and not opened since */
	LARCH_FOOTING_CHANGING,		/* a rekey or a change is unfinished */
	LARCH_FOOTING_FIRM		/* the pinned epoch alone serves */
};

/* How to refresh. Loading leaves these as they are. */
struct larch_papers_options {
	int wide;		/* ask every log that matters, for an audit */
	u_int skip;		/* links not to ask, as a bit mask */
	int patience_ms;	/* for one of several logs; 0 for the usual */
};

struct larch_papers {
	struct larch_papers_options options;

	struct larch_ledger ledger;
	/* These are NULL until the device has pinned an epoch. */
	const struct larch_epoch *epoch;
	const struct larch_seat *seat;		/* its own, in that epoch */

	enum larch_footing footing;
	const char *fault;
	uint64_t restored;	/* when a log last was, or 0 for never */
	int rewound;		/* an alarm: a sole log has lost a rekey */

	/*
	 * The last refresh, even if it failed. Its first contacts are those of
	 * the links, in their order, and use the links' clients.
	 */
	struct larch_survey survey;
};

/* Reads the folder alone. A device that has no papers yet is a success. */
int	larch_papers_load(struct larch_papers *, struct larch_device *);

/*
 * Loads the papers, offers each log what it lacks, and follows their documents.
 * It fails if no log answers. An old log, an alarm and too few answers are
 * successes: see the footing.
 */
int	larch_papers_refresh(struct larch_papers *, struct larch_device *);

/*
 * Follows an owner's survey, which was run with these papers. With several logs
 * the owner's word replaces receipts: the pin goes to the survey's anchor if
 * that is higher, or in any case with "afresh".
 */
int	larch_papers_follow(struct larch_papers *, struct larch_device *,
	    const struct larch_survey *, int afresh);

/*
 * For enrolment, which knows the true epoch. Saves the ledger and pins that
 * epoch, in place of any earlier papers. Call it before confirming, with a
 * ledger that already has the device's first list or its join.
 */
int	larch_papers_pin(struct larch_device *, const struct larch_ledger *,
	    const u_char epoch[LARCH_HASH_LEN]);

/* Fails, with the reason, unless the footing lets the device send an entry. */
int	larch_papers_require_firm(const struct larch_papers *,
	    struct larch_device *);

/*
 * Warns of an alarm, a lock or an unfinished change, but not of a log that did
 * not answer. Returns 1 for an alarm.
 */
int	larch_papers_warn(const struct larch_papers *, struct larch_device *);

/* Warns only of a lost rekey, and returns whether there is one. */
int	larch_papers_warn_rewound(const struct larch_papers *, const char *url,
	    struct larch_notice *);

/* Warns only of an unfinished replacement, and returns whether there is one. */
int	larch_papers_warn_replacing(const struct larch_ledger *,
	    const struct larch_epoch *, struct larch_notice *);

void	larch_papers_clear(struct larch_papers *);

#endif /* LARCH_DEVICE_PAPERS_H */

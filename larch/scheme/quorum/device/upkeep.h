/* SPDX-License-Identifier: ISC */
/*
 * Upkeep: all that a device with several logs does apart from signing.
 *
 * It takes every log's pulse. If a log's documents have changed, it refreshes
 * the papers, which carries statements and follows a change of logs. It checks
 * the chains that have moved, and takes back logs that are well again. Then it
 * mends: it sends missing entries, sets up with logs that lack a set-up, and
 * refills each quorum that is low. One process at a time mends, and in the
 * background it waits longer after each failure.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_UPKEEP_H
#define LARCH_SCHEME_QUORUM_DEVICE_UPKEEP_H

#include "larch/scheme/quorum/device/book.h"

enum larch_upkeep_mode {
	LARCH_UPKEEP_LOOK,	/* for a report; it mends nothing */
	LARCH_UPKEEP_CHECK,	/* the same, and it mends unless another does */
	LARCH_UPKEEP_ALONE,	/* in the background, which has the lock */
	LARCH_UPKEEP_RESCUE	/* as little as a failed login needs */
};

struct larch_upkeep_report {
	uint32_t heard;		/* the logs that answered, as a mask */
	enum quorum_fault faults[LARCH_MAX_LOGS];
	/* Of this, only the flags and the limit that a quorum agrees on. */
	struct larch_device_info info;
	struct quorum_supply supply;
	int alarm;		/* about the papers; it is in the notice */
};

/*
 * The device is loaded and unlocked, and has several logs. Afterwards it may
 * have other links, and if it has only one, ignore the report. Returns 0 if a
 * quorum has answered, or else -1. Either way the notice has each fault.
 */
int	larch_quorum_upkeep(struct larch_device *, enum larch_upkeep_mode,
	    struct larch_upkeep_report *);

/* Has the pause after the last failure to mend run out? */
int	quorum_upkeep_may_mend(const struct quorum_book *, uint64_t now);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_UPKEEP_H */

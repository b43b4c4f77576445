/* SPDX-License-Identifier: ISC */
/*
 * Waymarks: a device's chain as it was at every LARCH_WAYMARK_STEP records, so
 * that neither an audit nor a prune has to start from the first. After a prune,
 * the device's first waymark is its floor.
 *
 * store_records() does not notice a floor, and gives the records above it. A
 * prune may commit at any time, so read the floor after the records.
 *
 * Functions return 0 or an error from db.h. Those that write need the device
 * locked.
 */

#ifndef LARCH_LOG_STORE_STORE_WAYMARK_H
#define LARCH_LOG_STORE_STORE_WAYMARK_H

#include "larch/log/store/store.h"
#include "larch/wire/seek.h"

struct waymark {
	struct larch_floor at;	/* it has stubs only if it is a floor */
	uint64_t latest;	/* the latest time in all its records */
};

/* Gives zeros if none of the device's records has been dropped. */
int	store_floor(struct store *, const struct device *, struct waymark *);

/* Gives a chain whose records, and the next, are before "since"; or zeros. */
int	store_waymark_before(struct store *, const struct device *,
	    uint64_t since, struct larch_chain *);

/* Adds the waymarks that are due. It stops quietly at a damaged record. */
int	store_waymarks_extend(struct store *, const struct device *);

/* The same for every device, in a migration. */
int	store_waymarks_extend_all(struct store *);

/*
 * Drops the records up to the cut, if the device's chain passes through it and
 * none is later than it says. Otherwise this does nothing. The caller has
 * checked who signed the cut.
 */
int	store_prune(struct store *, struct device *, const struct larch_cut *);

#endif /* LARCH_LOG_STORE_STORE_WAYMARK_H */

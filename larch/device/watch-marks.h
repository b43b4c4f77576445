/* SPDX-License-Identifier: ISC */
/*
 * Ties an audit to a watcher's place, so that it reads only what is new. After
 * each aim, resume; read and deliver; and then advance.
 *
 * A source or a device for which the place has no room is read from its start
 * after each restart. That repeats records, and hides none.
 */

#ifndef LARCH_DEVICE_WATCH_MARKS_H
#define LARCH_DEVICE_WATCH_MARKS_H

#include "larch/device/audit.h"
#include "larch/device/watch-place.h"

/*
 * Puts each trail at its mark. An account that the place does not know yet
 * starts at the present end of each chain. Returns -1 if there is no memory.
 */
int	larch_marks_resume(struct larch_place *, struct larch_audit *);

/* Was this login reported already, or made before the watcher first ran? */
int	larch_marks_is_old(const struct larch_place *,
	    const struct larch_entry *);

/* Notes that a login which is not old has been delivered. */
void	larch_marks_delivered(struct larch_place *, const struct larch_entry *);

/* Is it a break that has not been reported? Ask before advancing. */
int	larch_marks_is_new_break(const struct larch_place *,
	    const struct larch_trail *);

/* How many records were pruned before they were read? Ask before advancing. */
uint64_t larch_marks_missed(const struct larch_place *,
	    const struct larch_trail *);

/*
 * Moves the marks to where the trails are. A log's chain that is broken is read
 * once more from its start, as new records may stand in place of lost ones.
 * Returns 1 if that is now due, and otherwise 0.
 */
int	larch_marks_advance(struct larch_place *, struct larch_audit *);

#endif /* LARCH_DEVICE_WATCH_MARKS_H */

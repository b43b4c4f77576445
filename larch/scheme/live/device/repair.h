/* SPDX-License-Identifier: ISC */
/*
 * What a login does when the log or the folder has lost something that live
 * signing needs, as after a restore from an older backup.
 *
 * A repair has time of its own, and then gives the login a new deadline.
 * Functions return 0, or -1 with a notice, as when the account has moved.
 */

#ifndef LARCH_SCHEME_LIVE_DEVICE_REPAIR_H
#define LARCH_SCHEME_LIVE_DEVICE_REPAIR_H

#include "larch/device/device.h"

/* Offers the log the documents that it lacks, such as the device's upgrade. */
int	live_repair_documents(struct larch_device *);

/* The same, and then larch_live_set_up_again(). */
int	live_repair_set_up(struct larch_device *, const u_char *stale);

/*
 * Makes sure that the folder has this key's entry, and sends the log any that
 * it lacks, given how many it says that it holds. Usually it makes no request.
 */
int	live_repair_entries(struct larch_device *,
	    const u_char public[LARCH_POINT_LEN], uint32_t held);

/* Only the first of those. This one works with several logs too. */
int	live_repair_own_entry(struct larch_device *,
	    const u_char public[LARCH_POINT_LEN]);

#endif /* LARCH_SCHEME_LIVE_DEVICE_REPAIR_H */

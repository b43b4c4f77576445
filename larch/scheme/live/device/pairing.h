/* SPDX-License-Identifier: ISC */
/*
 * Sets up live signing with the log, and saves the result in the folder.
 *
 * The log keeps one set-up for a device, so a new one ends the last. One that
 * is interrupted loses nothing: the next call, or the next login, resumes it.
 */

#ifndef LARCH_SCHEME_LIVE_DEVICE_PAIRING_H
#define LARCH_SCHEME_LIVE_DEVICE_PAIRING_H

#include "larch/device/device.h"

/* Called as each step begins. "doing" is a phrase, as "making parameters". */
typedef void larch_live_progress(uint32_t step, uint32_t steps,
	    const char *doing);

/*
 * Takes a few seconds, and returns 0, or -1 with a notice. The folder must be
 * open, and the device must have its key, id and X, but it may be enrolling.
 * The folder's lock is not needed, and may be held. The callback may be NULL.
 */
int	larch_live_set_up(struct larch_link *, larch_live_progress *);

/*
 * The same, for a login whose set-up is unusable. "stale" is the context that
 * the log did not know, or NULL if the folder had none. Nothing is done if
 * another process has made a new set-up in the meantime.
 */
int	larch_live_set_up_again(struct larch_link *, const u_char *stale);

/*
 * Optional, before setting up with a mask of logs. It makes the device's
 * parameters once, where each set-up would make its own. Returns as above.
 */
int	larch_live_make_asks(struct larch_device *, uint32_t logs);

/* Returns 1 if the folder holds a set-up for this device's id and X, else 0. */
int	larch_live_is_set_up(const struct larch_link *);

#endif /* LARCH_SCHEME_LIVE_DEVICE_PAIRING_H */

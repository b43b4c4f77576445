/* SPDX-License-Identifier: ISC */
/*
 * Which logs a device uses, and how it goes from one list of them to the next.
 *
 * With one log the state file names it. With several, LARCH_LOGS_FILE names
 * them and the epoch, and overrides the state file. A log that the device has
 * left keeps its sub-folder, as its chain goes on if it ever comes back.
 *
 * These replace the links, so no other thread may be using one. They return 0,
 * or -1 with the device's notice.
 */

#ifndef LARCH_DEVICE_MOVING_H
#define LARCH_DEVICE_MOVING_H

#include "larch/device/device.h"

#define LARCH_LOGS_FILE	"larch.logs"

/* Does nothing if the device is there. Its lock may be held. No alarm ends. */
int	larch_device_move(struct larch_device *,
	    const u_char epoch[LARCH_HASH_LEN], const struct larch_logs *);

/* The logs of its links. */
void	larch_device_logs(const struct larch_device *, struct larch_logs *);

/* Are these the logs of its links? */
int	larch_links_are(const struct larch_device *, const struct larch_logs *);

/* For an enrolment: makes links for a device that has its id. */
int	larch_links_open(struct larch_device *, const struct larch_logs *);

/* The same, once it knows its epoch and holds the lock: saves the links. */
int	larch_links_save(struct larch_device *,
	    const u_char epoch[LARCH_HASH_LEN]);

/* For larch_device_load(), which gives the view that the state file holds. */
int	larch_links_load(struct larch_device *, const struct larch_log_view *);

#endif /* LARCH_DEVICE_MOVING_H */

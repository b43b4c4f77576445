/* SPDX-License-Identifier: ISC */
/* Upkeep in a process of its own, for which no login waits. */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_DETACH_H
#define LARCH_SCHEME_QUORUM_DEVICE_DETACH_H

#include "larch/device/device.h"

/* "ssh-larch-helper --upkeep FOLDER" calls larch_quorum_detached(). */
#define LARCH_UPKEEP_OPTION	"--upkeep"

/*
 * Starts that program in a session of its own, unless an upkeep is running. Its
 * standard input holds the upkeep's lock, and it has no other descriptor of the
 * caller's. If this fails, "ssh-larch status" still does the work.
 */
void	quorum_detach_upkeep(struct larch_device *);

/* Does the upkeep, and shows any new alarm. Returns the exit status. */
int	larch_quorum_detached(const struct larch_device_scheme *const *,
	    const char *home);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_DETACH_H */

/* SPDX-License-Identifier: ISC */
/*
 * Makes a device ready to sign with its logs: a set-up with each, and a supply
 * of presignatures for each quorum. One log needs only the set-up.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_PROVISION_H
#define LARCH_SCHEME_QUORUM_DEVICE_PROVISION_H

#include "larch/device/device.h"

/* The presignatures that each quorum is filled to, by default and at most. */
#define LARCH_QUORUM_TARGET	2400
#define LARCH_QUORUM_MAX_TARGET	20000

/* Called in the caller's thread. "doing" is a phrase, as "saving". */
typedef void larch_quorum_progress(uint32_t done, uint32_t total,
	    const char *doing);

/*
 * Sets up, in parallel, with each log that lacks a set-up, and fills each
 * quorum to the target. The folder remembers a target, and 0 means the one that
 * it has. What an interrupted call achieved is kept, so call it again.
 *
 * The device must have its key, id, X, links and epoch, and that epoch must
 * serve at the logs, but the state file may still be "enrolling". The folder's
 * lock is not needed, and may be held. No link's lock may be held. The callback
 * may be NULL. Returns 0, or -1 with a notice that names each log at fault.
 */
int	larch_quorum_provision(struct larch_device *, uint32_t target,
	    larch_quorum_progress *);

/* The least that any quorum has left, without asking a log. 0 with one log. */
uint32_t larch_quorum_left(const struct larch_device *);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_PROVISION_H */

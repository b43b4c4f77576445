/* SPDX-License-Identifier: ISC */
/*
 * Reads a page of a device's records from a log that may have dropped them, and
 * asks where they begin. See wire/seek.h for what the answer is worth.
 *
 * "device" is the one that an owner means, or NULL if the client signs as a
 * device. Functions return -1, with the client's notice, if they fail.
 */

#ifndef LARCH_DEVICE_SEEK_H
#define LARCH_DEVICE_SEEK_H

#include "larch/device/client.h"
#include "larch/wire/seek.h"

#define LARCH_SEEK_PRUNED	1

/* Returns 0. A log that is too old to know the route gives zeros. */
int	larch_seek(struct larch_client *, const u_char *device, uint64_t since,
	    struct larch_bearings *);

/*
 * Returns 0 with a reply of at most "max" records, which the caller clears. Or
 * returns LARCH_SEEK_PRUNED with the log's floor, which is then above "skip".
 */
int	larch_seek_page(struct larch_client *, const u_char *device,
	    uint64_t skip, uint32_t max, struct larch_reply *,
	    struct larch_floor *);

#endif /* LARCH_DEVICE_SEEK_H */

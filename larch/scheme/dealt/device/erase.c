/* SPDX-License-Identifier: ISC */
/* Erases both halves of a device's presignatures. */

#include "includes.h"

#include <string.h>

#include "larch/device/sync.h"
#include "larch/scheme/dealt/device/erase.h"

static int
erase(struct larch_device *d)
{
	struct larch_request req = { .route = LARCH_DEALT_ERASE };
	struct larch_device_info info;

	/* Erasing would hide a thief's batch, so raise any alarm first. */
	if (larch_sync(d->links, &info) != 0 ||
	    larch_device_save(d, LARCH_STATE) != 0 ||
	    larch_call(&d->links[0].client, &req, NULL) != 0)
		return -1;
	/* The seeds go, whatever the log says that it has done. */
	larch_supply_erase(&d->state.dealt);
	return larch_device_save(d, LARCH_STATE);
}

int
larch_dealt_erase(struct larch_device *d)
{
	int r;

	if ((r = larch_device_acquire(d)) == 0)
		r = erase(d);
	larch_device_unlock(d);
	return r;
}

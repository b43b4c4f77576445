/* SPDX-License-Identifier: ISC */
/* Says whether a device may sign live, and with which A and X. */

#include "includes.h"

#include <string.h>

#include "larch/log/service/live-keys.h"
#include "larch/log/store/store-ledger.h"

int
call_live_keys(struct call *c, int setting_up, u_char archive[LARCH_POINT_LEN],
    u_char share[LARCH_POINT_LEN])
{
	uint32_t flags = c->device.info.flags;
	int r;

	memset(archive, 0, LARCH_POINT_LEN);
	memset(share, 0, LARCH_POINT_LEN);
	if (flags & LARCH_DEVICE_REVOKED)
		return call_refuse(c, LARCH_ERR_REVOKED,
		    "its owner has revoked this device");
	if (flags & LARCH_DEVICE_ENROLLING)
		return setting_up ? 0 : call_refuse(c, LARCH_ERR_CONFLICT,
		    "this device has not finished enrolling");
	if ((!setting_up && ((r = call_require_unfrozen(c)) != 0 ||
	    (r = call_require_x(c)) != 0)) ||
	    (r = call_require_upgraded(c)) != 0)
		return r;
	return store_device_live_keys(c->store, &c->device, archive, share);
}

/* SPDX-License-Identifier: ISC */
/*
 * The owner's freeze, which stops a device and erases nothing, and the thaw
 * that lifts it.
 *
 * These ask the user nothing. They refresh the session, and return 0, or -1
 * with its notice. An id may point into the session.
 */

#ifndef LARCH_DEVICE_FREEZE_H
#define LARCH_DEVICE_FREEZE_H

#include "larch/device/owner-session.h"

/*
 * Succeeds only if the freeze is complete, as completion.h defines it. After a
 * failure it may still hold at some logs. A revoked device cannot be frozen.
 */
int	larch_freeze_device(struct larch_session *,
	    const u_char device[LARCH_ID_LEN]);

/*
 * Lifts each of the owner's freezes of the device, and succeeds if a quorum of
 * the logs then let it sign. A freeze that came from a restore stays.
 */
int	larch_thaw_device(struct larch_session *,
	    const u_char device[LARCH_ID_LEN]);

#endif /* LARCH_DEVICE_FREEZE_H */

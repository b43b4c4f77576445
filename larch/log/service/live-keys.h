/* SPDX-License-Identifier: ISC */
/*
 * Whether a device may sign live, and with which A and X. Those come only from
 * documents that the owner signed, and never from a request.
 */

#ifndef LARCH_LOG_SERVICE_LIVE_KEYS_H
#define LARCH_LOG_SERVICE_LIVE_KEYS_H

#include "larch/log/service/call.h"

/*
 * Gives A and X of the call's device. Refuses if it is not upgraded, is not
 * confirmed or is frozen, or if this log does not have its x alone. Call it
 * again in the record's transaction.
 *
 * With "setting_up", an enrolling or a frozen device passes too, and so does
 * one with several logs. An enrolling one has no A or X yet, so it gets zeros.
 */
int	call_live_keys(struct call *, int setting_up,
	    u_char archive[LARCH_POINT_LEN], u_char share[LARCH_POINT_LEN])
	    __attribute__((warn_unused_result));

#endif /* LARCH_LOG_SERVICE_LIVE_KEYS_H */

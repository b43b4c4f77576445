/* SPDX-License-Identifier: ISC */
/* How a device stands at this log, as pulses and nonces report it. */

#ifndef LARCH_SCHEME_QUORUM_LOG_HEALTH_H
#define LARCH_SCHEME_QUORUM_LOG_HEALTH_H

#include "larch/log/service/call.h"
#include "larch/scheme/quorum/message.h"

/* For the call's device. Returns 0 or an error from db.h. */
int	quorum_health_read(struct call *, const u_char epoch[LARCH_HASH_LEN],
	    struct quorum_health *);

#endif /* LARCH_SCHEME_QUORUM_LOG_HEALTH_H */

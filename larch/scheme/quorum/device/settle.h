/* SPDX-License-Identifier: ISC */
/*
 * What a login does once its race is over: it checks the chains that have
 * moved, notes the logs' health, and starts the upkeep if that has work to do.
 * No log can hold it up for much longer than larch_patience_ms().
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_SETTLE_H
#define LARCH_SCHEME_QUORUM_DEVICE_SETTLE_H

#include "larch/scheme/quorum/device/race.h"

/*
 * Alarms go into the links' views. After a signature, the device's notice names
 * each log whose fault the user has not heard of yet.
 */
void	quorum_settle(struct larch_device *, struct quorum_result *);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_SETTLE_H */

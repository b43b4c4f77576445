/* SPDX-License-Identifier: ISC */
/*
 * Keeps a change of logs from undoing the owner's orders. A revocation, freeze
 * or limit belongs to one epoch, and may have been signed in an epoch that the
 * change drops, or in its source after the list was made.
 */

#ifndef LARCH_DEVICE_CHANGE_ORDERS_H
#define LARCH_DEVICE_CHANGE_ORDERS_H

#include "larch/device/change-plan.h"

/*
 * Signs each such order that the epoch lacks into it, and offers them to the
 * logs without a refresh. The epoch is the change's source or its new list.
 * A new list with the same owner's key gets its source's watch key too.
 * Returns how many it signed, or -1 with the session's notice.
 */
int	larch_change_carry_orders(const struct larch_change *,
	    const struct larch_epoch *);

/* Returns NULL unless a freeze of the device with that reason is in force. */
const struct larch_freeze *larch_change_freeze_of(const struct larch_epoch *,
	    const u_char device[LARCH_ID_LEN], enum larch_freeze_reason);

#endif /* LARCH_DEVICE_CHANGE_ORDERS_H */

/* SPDX-License-Identifier: ISC */
/*
 * The first half of an enrolment: each log admits the device, which thereby
 * gets X and its archive key. No invitation is spent yet.
 */

#ifndef LARCH_DEVICE_ADMISSION_H
#define LARCH_DEVICE_ADMISSION_H

#include "larch/device/attempt.h"
#include "larch/owner/ledger.h"

/*
 * The device must have its key, id and links, and there is a token for each
 * link. "owners" is the owner's invitation, or NULL for a new account. With
 * one, the empty ledger is given the account's documents. Returns 0, or -1
 * with a notice.
 */
int	larch_admission(struct larch_device *, const struct larch_tokens *,
	    const struct larch_invitation *owners, struct larch_ledger *);

#endif /* LARCH_DEVICE_ADMISSION_H */

/* SPDX-License-Identifier: ISC */
/*
 * What an owner can order for the devices and logs of an open session. None of
 * these functions asks the user anything: get consent first.
 *
 * They return 0, or -1 with a notice. An id may point into the session.
 */

#ifndef LARCH_DEVICE_ORDER_H
#define LARCH_DEVICE_ORDER_H

#include "larch/device/owner-session.h"

/*
 * These sign in every epoch that may yet serve, and succeed only if the order
 * is then complete, as completion.h defines it. After a failure it may still be
 * in force at some logs, and the next client carries it to the others.
 */
int	larch_order_revoke(struct larch_session *, const u_char [LARCH_ID_LEN]);
int	larch_order_limit(struct larch_session *, const u_char [LARCH_ID_LEN],
	    uint32_t hourly);		/* 0 means no limit */

/* Fails, and names the heir, if this device's keys sign on another one now. */
int	larch_order_require_unreplaced(struct larch_session *,
	    const u_char [LARCH_ID_LEN]);

/*
 * Signs a REVOKE, FREEZE or LIMIT, whose device and body are set, in each epoch
 * that matters, is not gone, has a key that the session knows and still lacks
 * it. It sets a limit's counter. It spreads them and refreshes, but does not
 * judge whether the order is complete.
 */
int	larch_order_everywhere(struct larch_session *,
	    const struct larch_document *);

/*
 * Stops waiting for a log in all the lists that are known now. It succeeds once
 * a quorum of the epoch's logs hold that.
 */
int	larch_order_write_off(struct larch_session *,
	    const u_char log[LARCH_HASH_LEN]);

/*
 * A restore may have lost a whole epoch, whose statements the log cannot take
 * back. This signs again the revocations and tighter limits that this machine's
 * device has from there. Call it before showing the devices of a restored log.
 */
int	larch_order_recall(struct larch_session *);

/* The rest is for an epoch with one log, which must show the order's effect. */

/* Approves the batch with that digest. After a restore it opens the device. */
int	larch_order_approve(struct larch_session *, const u_char [LARCH_ID_LEN],
	    const u_char batch[LARCH_HASH_LEN]);

/* Unlocks a restored account, and lets just these devices sign again. */
int	larch_order_open(struct larch_session *, u_char (*ids)[LARCH_ID_LEN],
	    uint32_t count);

#endif /* LARCH_DEVICE_ORDER_H */

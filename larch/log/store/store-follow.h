/* SPDX-License-Identifier: ISC */
/*
 * Makes an account's rows follow its documents and its holdings.
 *
 * Signing reads only the rows. So whoever adds a document or a holding must
 * call store_follow() in the same transaction, which must be structural.
 */

#ifndef LARCH_LOG_STORE_STORE_FOLLOW_H
#define LARCH_LOG_STORE_STORE_FOLLOW_H

#include "larch/log/store/store-holding.h"
#include "larch/log/store/store-ledger.h"

/* An account in memory. It starts as all zeros. */
struct account {
	struct account_row row;
	struct larch_ledger ledger;
	uint32_t nholdings;
	struct larch_holding *holdings;
	int erased;		/* scrub the database after the commit */
	uint32_t followed;	/* grows with the work of store_follow() */
};

/* For the rules of owner/change.h. It lasts until the account changes. */
struct larch_keeper store_keeper(const struct store *, const struct account *);

/*
 * Erases each epoch that must go, and sets the account's owner's keys, lock and
 * invitations. It reloads the holdings, and saves the account's row. Doing it
 * twice changes nothing, and an account with no list is only saved.
 *
 * This leaves the devices as they are, which is enough after a document that
 * changes no seat and ends no epoch.
 */
int	store_follow_account(struct store *, struct account *);

/*
 * The same, and then the device with this id follows too, or every device if
 * the id is NULL:
 *
 * - A revocation erases the device's share in its epoch.
 * - A row is revoked if an epoch that serves here revokes it, unless it still
 *   has a share in another that serves and does not.
 * - It is frozen if any such epoch freezes it, and has the tightest limit.
 * - Its records are dropped up to any such epoch's cut.
 * - It has x exactly while an epoch of this log alone serves with the device.
 *   When x comes or goes, all that the schemes hold for the device is erased,
 *   as it is with the device's last share.
 */
int	store_follow(struct store *, struct account *, const u_char *device);

/* store-follow-device.c, for store_follow() alone. */

/* An epoch that is not gone from this log. */
struct kept_epoch {
	const struct larch_epoch *epoch;
	int serves, locked;
};

int	store_follow_device(struct store *, struct device *,
	    const struct kept_epoch *, uint32_t count);

#endif /* LARCH_LOG_STORE_STORE_FOLLOW_H */

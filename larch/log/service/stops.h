/* SPDX-License-Identifier: ISC */
/*
 * The stops that a log reports in a standing. They come from the shares that it
 * has really erased, and not from its documents alone.
 */

#ifndef LARCH_LOG_SERVICE_STOPS_H
#define LARCH_LOG_SERVICE_STOPS_H

#include "larch/log/service/account.h"

/*
 * Fills in the devices that are revoked, and have no share left in any epoch
 * that revokes them. Call it in the transaction that loaded the account.
 * Returns 0 or an error of the database.
 */
int	stops_find(struct call *, const struct account *,
	    struct larch_standing *);

#endif /* LARCH_LOG_SERVICE_STOPS_H */

/* SPDX-License-Identifier: ISC */
/*
 * The two statements that open an epoch which a restore has locked: OPEN, and
 * with one log also APPROVE, which is for a batch of dealt presignatures.
 *
 * Both functions return 0 or an error of the database.
 */

#ifndef LARCH_LOG_SERVICE_OPENING_H
#define LARCH_LOG_SERVICE_OPENING_H

#include "larch/log/service/account.h"

/* Sets "fault" if the statement must be refused. It lasts as the call does. */
int	opening_check(struct call *, const struct account *,
	    const struct larch_document *, const char **fault);

/* Once the ledger has taken it. Call store_follow() afterwards. */
int	opening_apply(struct call *, struct account *,
	    const struct larch_document *);

#endif /* LARCH_LOG_SERVICE_OPENING_H */

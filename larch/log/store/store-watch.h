/* SPDX-License-Identifier: ISC */
/*
 * The watch keys that accounts have had at this log. One that has ended keeps
 * its row, so that its holder can be told so. Errors are those of db.h.
 */

#ifndef LARCH_LOG_STORE_STORE_WATCH_H
#define LARCH_LOG_STORE_STORE_WATCH_H

#include "larch/log/store/store.h"
#include "larch/owner/ledger.h"

/* Returns DB_NO_ROW if no account has had this watch key. */
int	store_watch_find(struct store *, const u_char key[LARCH_ID_LEN],
	    uint64_t *account, uint64_t *active);

/*
 * Makes the watch keys of these epochs the account's active ones. They are the
 * epochs of larch_change_owners(), so with none nothing changes.
 */
int	store_watch_follow(struct store *, uint64_t account,
	    const struct larch_epoch *const *, u_int count);

#endif /* LARCH_LOG_STORE_STORE_WATCH_H */

/* SPDX-License-Identifier: ISC */
/*
 * The part of store_merge() for shares that came from runs between logs. It
 * loses no share of either side, unless either side has erased its epoch.
 * Errors are reported by the log's handle.
 */

#ifndef LARCH_LOG_STORE_STORE_MERGE_SHARES_H
#define LARCH_LOG_STORE_STORE_MERGE_SHARES_H

#include "larch/log/store/store.h"
#include "larch/owner/ledger.h"

/* One account, with its number on each side. */
struct store_pair {
	struct store *backup, *log;
	uint64_t from, to;
};

/* Passes on the result of reading the backup. */
int	store_from_backup(const struct store_pair *, int r);

/*
 * Before the documents are merged: adds the owner's keys and the holdings that
 * the log lacks. None counts as erased yet, or its documents would be refused.
 */
int	store_merge_holdings(const struct store_pair *);

/*
 * After them, and the devices: erases the epochs that the backup has erased,
 * and adds its shares. The ledger has the merged documents.
 */
int	store_merge_shares(const struct store_pair *,
	    const struct larch_ledger *);

#endif /* LARCH_LOG_STORE_STORE_MERGE_SHARES_H */

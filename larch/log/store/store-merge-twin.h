/* SPDX-License-Identifier: ISC */
/*
 * The part of store_merge() for twins: accounts on the two sides that have one
 * first list, but no enrolment in common. While the log lacked an account, its
 * owner may have brought it back. So may a stranger, or the holder of an old
 * code, and a first list alone does not tell which.
 *
 * Errors are reported by the log's handle.
 */

#ifndef LARCH_LOG_STORE_STORE_MERGE_TWIN_H
#define LARCH_LOG_STORE_STORE_MERGE_TWIN_H

#include "larch/log/store/store-merge-shares.h"

/* Sets "to" to the log's account with the first list of "from", or else 0. */
int	store_twin_find(struct store_pair *);

/*
 * Sets "strays" if one side, which is the pair's log or its backup, has a live
 * or held epoch that the other side lacks, and that does not come from the
 * other's current epoch. An old code may have made that one. A side whose
 * documents are damaged strays too.
 */
int	store_twin_strays(const struct store_pair *, const struct store *side,
	    int *strays);

/* Deletes the documents and holdings of the log's, which has no devices. */
int	store_twin_forget(const struct store_pair *);

#endif /* LARCH_LOG_STORE_STORE_MERGE_TWIN_H */

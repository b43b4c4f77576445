/* SPDX-License-Identifier: ISC */
/*
 * The pieces of an account's legacies (see owner/legacy.h), which the log keeps
 * by their hashes and never parses. The rules of store.h hold here too, and
 * every write is structural.
 */

#ifndef LARCH_LOG_STORE_STORE_LEGACY_H
#define LARCH_LOG_STORE_STORE_LEGACY_H

#include "larch/log/store/store.h"
#include "larch/owner/legacy.h"

/* What a piece takes from the quota beside its bytes, so that rows are few. */
#define STORE_PIECE_OVERHEAD	4096

/* Stores a piece. It replaces one of the same hash, which may be damaged. */
int	store_piece_put(struct store *, uint64_t account,
	    const u_char device[LARCH_ID_LEN], const struct sshbuf *);

/* Appends the bytes as they are stored, without checking them. */
int	store_piece_get(struct store *, uint64_t account,
	    const u_char hash[LARCH_HASH_LEN], u_char device[LARCH_ID_LEN],
	    struct sshbuf *);

/* Returns 0 if the piece is there and undamaged, and DB_NO_ROW if not. */
int	store_piece_check(struct store *, uint64_t account,
	    const u_char hash[LARCH_HASH_LEN]);

/* Adds up what the account's pieces take from the quota, and counts them. */
int	store_pieces_size(struct store *, uint64_t account, uint64_t *size,
	    uint64_t *count);

/* For a restore: copies one account's undamaged pieces from a backup. */
int	store_pieces_merge(struct store *backup, uint64_t from,
	    struct store *log, uint64_t to);

/*
 * If the cut's place is an index that the account has, deletes the pieces that
 * hold only records up to the cut. Sets *count to how many the index names.
 */
int	store_pieces_prune(struct store *, uint64_t account,
	    const struct larch_cut *, uint32_t *count);

#endif /* LARCH_LOG_STORE_STORE_LEGACY_H */

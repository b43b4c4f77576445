/* SPDX-License-Identifier: ISC */
/*
 * An account's documents in the database, and the points that they give each
 * device. The rules of store.h hold here too, and every write is structural.
 *
 * Whoever adds a document must make the rows follow it: see store-follow.h.
 */

#ifndef LARCH_LOG_STORE_STORE_LEDGER_H
#define LARCH_LOG_STORE_STORE_LEDGER_H

#include "larch/log/store/store.h"
#include "larch/owner/change.h"

/*
 * Brings a ledger up to date. It may be empty, or the result of an earlier
 * call for this account, and then only the newer documents are read.
 */
int	store_ledger_load(struct store *, uint64_t account,
	    struct larch_ledger *);

int	store_ledger_count(struct store *, uint64_t account, uint64_t *count);

/* Returns 0 if an account other than this one has that first list. */
int	store_ledger_twin(struct store *, uint64_t account,
	    const u_char first[LARCH_HASH_LEN]);

/* Stores the document that the ledger took last. */
int	store_ledger_append(struct store *, uint64_t account,
	    const struct larch_ledger *);

/* For a restore: stores all but the ledger's first "kept" documents afresh. */
int	store_ledger_rewrite(struct store *, uint64_t account,
	    const struct larch_ledger *, uint32_t kept);

/* For a restore: gives each stored document the bytes that the ledger has. */
int	store_ledger_mend(struct store *, uint64_t account,
	    const struct larch_ledger *);

/* Works out X from the stored x. DB_DAMAGED if that is erased or altered. */
int	store_device_point(struct store *, const struct device *,
	    u_char share[LARCH_POINT_LEN]);

/* Sets "fits" if the member has this device's own key and its true X. */
int	store_device_fits(struct store *, const struct device *,
	    const struct larch_member *, int *fits);

/*
 * Gives the device the member's A and X, or takes them away if that is NULL.
 * Check first that they are the device's own.
 */
int	store_device_set_live(struct store *, const struct device *,
	    const struct larch_member *);

/* Opens A and X of a device that may sign live. */
int	store_device_live_keys(struct store *, const struct device *,
	    u_char archive[LARCH_POINT_LEN], u_char share[LARCH_POINT_LEN]);

#endif /* LARCH_LOG_STORE_STORE_LEDGER_H */

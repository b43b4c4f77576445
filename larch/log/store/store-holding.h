/* SPDX-License-Identifier: ISC */
/*
 * The shares that came from runs between logs, and the epochs that they belong
 * to. The rules of store.h hold here too.
 *
 * A holding says that the log has had shares in an epoch. It outlives them, so
 * that a dealing is never taken twice. Only store_follow() and a run's result
 * may change either table. Change a share only with its device locked.
 */

#ifndef LARCH_LOG_STORE_STORE_HOLDING_H
#define LARCH_LOG_STORE_STORE_HOLDING_H

#include "larch/log/store/store.h"

struct holding_row {
	uint64_t erased, serves, locked;
	u_char transcript[LARCH_HASH_LEN];	/* zeros if it was not dealt */
};

/* Replaces the array, which the caller frees. */
int	store_holdings(struct store *, uint64_t account,
	    struct larch_holding **, uint32_t *count);
int	store_holding_get(struct store *, uint64_t account,
	    const u_char epoch[LARCH_HASH_LEN], struct holding_row *);
/* DB_DUPLICATE if the epoch has one. */
int	store_holding_add(struct store *, uint64_t account,
	    const u_char epoch[LARCH_HASH_LEN], const struct holding_row *);
int	store_holding_serve(struct store *, uint64_t account,
	    const u_char epoch[LARCH_HASH_LEN]);
/* It is no error if the epoch has no holding. */
int	store_holding_unlock(struct store *, uint64_t account,
	    const u_char epoch[LARCH_HASH_LEN]);
/* Erases the epoch's shares, and all that the schemes made from them. */
int	store_holding_erase(struct store *, uint64_t account,
	    const u_char epoch[LARCH_HASH_LEN]);
/* The same, and the holding goes too, as if the dealing had never come. */
int	store_holding_discard(struct store *, uint64_t account,
	    const u_char epoch[LARCH_HASH_LEN]);

/*
 * Counts the holdings that still bear the mark of a restore: those that are
 * locked, and those that serve only because the owner opened them.
 */
int	store_holdings_restored(struct store *, uint64_t account,
	    uint64_t *count);

/* All of it is sealed, and opens only for its own device and epoch. */
struct share {
	struct larch_log_ids logs;
	u_char archive[LARCH_POINT_LEN];	/* A */
	u_char point[LARCH_POINT_LEN];		/* X */
	u_char secret[LARCH_SCALAR_LEN];
};

/*
 * The epoch of an enrolling device's share, as no document names that yet.
 * Until key generation ends, it has the logs alone.
 */
extern const u_char share_no_epoch[LARCH_HASH_LEN];

/* The caller wipes the share. DB_DAMAGED if it has been altered. */
int	store_share_get(struct store *, const struct device *,
	    const u_char epoch[LARCH_HASH_LEN], struct share *);
/* DB_DUPLICATE if the device has one in that epoch. */
int	store_share_add(struct store *, const struct device *,
	    const u_char epoch[LARCH_HASH_LEN], const struct share *);
/* Also erases all that the schemes made from it. */
int	store_share_erase(struct store *, uint64_t device,
	    const u_char epoch[LARCH_HASH_LEN]);
/* Returns 0 if the device has a share in any epoch, and DB_NO_ROW if not. */
int	store_share_any(struct store *, uint64_t device);

struct share_name {
	u_char device[LARCH_ID_LEN], epoch[LARCH_HASH_LEN];
};

/* Names every share of an account. The caller frees the array. */
int	store_share_names(struct store *, uint64_t account,
	    struct share_name **, uint32_t *count);

#endif /* LARCH_LOG_STORE_STORE_HOLDING_H */

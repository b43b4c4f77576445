/* SPDX-License-Identifier: ISC */
/*
 * The keys that come from a recovery code, and wrapping for their owner.
 *
 * Whoever holds a struct larch_owner is the owner, so it must never be stored.
 * A wrap that opens was made by someone with a wrapper, which version 1 gave to
 * every invited device. It need not hold the key that the device really uses,
 * so check that against the device's commitment before trusting an audit.
 *
 * Nothing here allocates or keeps a pointer. All functions are thread-safe.
 */

#ifndef LARCH_OWNER_OWNER_H
#define LARCH_OWNER_OWNER_H

#include "larch/owner/code.h"

#define LARCH_MAX_LABEL		79
#define LARCH_VOUCHER_LEN	16

/* What lets its holder wrap an archive key for the owner. */
struct larch_wrapper {
	u_char public[32];		/* X25519 */
	u_char salt[16];
	u_char voucher[LARCH_VOUCHER_LEN];
};

/* The caller wipes it. */
struct larch_owner {
	struct larch_key key;
	u_char wrapping_secret[32], wrapping_public[32];
	u_char voucher_key[LARCH_HASH_LEN];
};

/* What the log keeps for the owner about each device, wrapped. */
struct larch_escrow {
	u_char archive_key[LARCH_ARCHIVE_KEY_LEN];
	char label[LARCH_MAX_LABEL + 1];
};

/* The keys depend on the code's secret and first log, and on no address. */
void	larch_owner_derive(struct larch_owner *, const struct larch_recovery *);

/*
 * Draws a wrapper, which lets its holder wrap but opens nothing. Keep it from
 * the log, which could otherwise forge wraps.
 */
void	larch_owner_wrapper(const struct larch_owner *, struct larch_wrapper *);

/*
 * Pad the label with zeros, since all of its bytes are wrapped. Fails with
 * SSH_ERR_KEY_INVALID_EC_VALUE if the wrapper holds a bad public key.
 */
int	larch_wrap(u_char wrap[LARCH_WRAP_LEN], const struct larch_escrow *,
	    const struct larch_wrapper *, const u_char device[LARCH_ID_LEN]);

/*
 * The caller wipes the escrow. Its label ends in NUL but may hold any other
 * byte. LARCH_E_WRONG_KEY if the wrap was altered or is for another owner or
 * device, and SSH_ERR_KEY_INVALID_EC_VALUE if it holds a bad public key.
 */
int	larch_unwrap(struct larch_escrow *, const u_char wrap[LARCH_WRAP_LEN],
	    const struct larch_owner *, const u_char device[LARCH_ID_LEN]);

#endif /* LARCH_OWNER_OWNER_H */

/* SPDX-License-Identifier: ISC */
/*
 * Derives the owner's keys, and wraps archive keys for them. Diffie-Hellman
 * keeps a wrap secret from whoever finds an old invitation; the voucher keeps
 * the log from making one of its own.
 */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "ssherr.h"

#include "crypto/hash.h"
#include "larch/owner/owner.h"

struct wrap {
	u_char salt[16];
	u_char ephemeral[crypto_scalarmult_BYTES];
	u_char sealed[sizeof(struct larch_escrow) +
	    crypto_aead_xchacha20poly1305_ietf_ABYTES];
};

_Static_assert(sizeof(struct wrap) == LARCH_WRAP_LEN, "size of a wrap");

/* The nonce can be zero, as each key seals only one wrap. */
static const u_char nonce[crypto_aead_xchacha20poly1305_ietf_NPUBBYTES];

static void
from_code(u_char out[LARCH_HASH_LEN], const char *label,
    const struct larch_recovery *code)
{
	larch_derive(out, LARCH_HASH_LEN, label, code->secret,
	    sizeof(code->secret), code->first_log, sizeof(code->first_log));
}

void
larch_owner_derive(struct larch_owner *owner, const struct larch_recovery *code)
{
	u_char seed[LARCH_SEED_LEN];

	from_code(seed, "larch-v1 owner signing key", code);
	larch_key_from_seed(&owner->key, seed);
	explicit_bzero(seed, sizeof(seed));
	from_code(owner->wrapping_secret, "larch-v1 owner wrapping key", code);
	crypto_scalarmult_base(owner->wrapping_public, owner->wrapping_secret);
	from_code(owner->voucher_key, "larch-v1 owner voucher key", code);
}

/* Completes a wrapper that has its salt. */
static void
vouch(const struct larch_owner *owner, struct larch_wrapper *w)
{
	memcpy(w->public, owner->wrapping_public, sizeof(w->public));
	larch_derive(w->voucher, sizeof(w->voucher), "larch-v1 voucher",
	    owner->voucher_key, sizeof(owner->voucher_key), w->salt,
	    sizeof(w->salt));
}

void
larch_owner_wrapper(const struct larch_owner *owner, struct larch_wrapper *w)
{
	randombytes_buf(w->salt, sizeof(w->salt));
	vouch(owner, w);
}

static int
wrap_key(u_char key[HASH_LEN], const u_char *secret, const u_char *peer,
    const struct larch_wrapper *w, const struct wrap *wrap)
{
	u_char shared[crypto_scalarmult_BYTES];
	struct hash h;

	if (crypto_scalarmult(shared, secret, peer) != 0)
		return SSH_ERR_KEY_INVALID_EC_VALUE;
	hash_init(&h, "larch-v1 wrap");
	hash_string(&h, shared, sizeof(shared));
	hash_string(&h, wrap->ephemeral, sizeof(wrap->ephemeral));
	hash_string(&h, w->public, sizeof(w->public));
	hash_string(&h, w->voucher, sizeof(w->voucher));
	hash_final(&h, key);
	explicit_bzero(shared, sizeof(shared));
	return 0;
}

int
larch_wrap(u_char out[LARCH_WRAP_LEN], const struct larch_escrow *escrow,
    const struct larch_wrapper *w, const u_char device[LARCH_ID_LEN])
{
	struct wrap *wrap = (struct wrap *)out;
	u_char secret[crypto_scalarmult_SCALARBYTES], key[HASH_LEN];
	int r;

	memcpy(wrap->salt, w->salt, sizeof(wrap->salt));
	randombytes_buf(secret, sizeof(secret));
	crypto_scalarmult_base(wrap->ephemeral, secret);
	if ((r = wrap_key(key, secret, w->public, w, wrap)) == 0)
		crypto_aead_xchacha20poly1305_ietf_encrypt(wrap->sealed, NULL,
		    (const u_char *)escrow, sizeof(*escrow), device,
		    LARCH_ID_LEN, NULL, nonce, key);
	explicit_bzero(secret, sizeof(secret));
	explicit_bzero(key, sizeof(key));
	return r;
}

int
larch_unwrap(struct larch_escrow *escrow, const u_char in[LARCH_WRAP_LEN],
    const struct larch_owner *owner, const u_char device[LARCH_ID_LEN])
{
	const struct wrap *wrap = (const struct wrap *)in;
	struct larch_wrapper w;
	u_char key[HASH_LEN];
	int r;

	memset(escrow, 0, sizeof(*escrow));
	memcpy(w.salt, wrap->salt, sizeof(w.salt));
	vouch(owner, &w);
	if ((r = wrap_key(key, owner->wrapping_secret, wrap->ephemeral, &w,
	    wrap)) == 0 &&
	    crypto_aead_xchacha20poly1305_ietf_decrypt((u_char *)escrow, NULL,
	    NULL, wrap->sealed, sizeof(wrap->sealed), device, LARCH_ID_LEN,
	    nonce, key) != 0)
		r = LARCH_E_WRONG_KEY;
	escrow->label[LARCH_MAX_LABEL] = '\0';
	explicit_bzero(&w, sizeof(w));
	explicit_bzero(key, sizeof(key));
	return r;
}

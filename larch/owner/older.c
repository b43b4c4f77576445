/* SPDX-License-Identifier: ISC */
/* Seals one recovery secret for the next. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/owner/older.h"

#define NONCE_LEN	crypto_aead_xchacha20poly1305_ietf_NPUBBYTES

static void
sealing_key(u_char key[LARCH_HASH_LEN], const struct larch_recovery *code)
{
	larch_derive(key, LARCH_HASH_LEN, "larch-v2 owner sealing key",
	    code->secret, sizeof(code->secret), code->first_log,
	    sizeof(code->first_log));
}

void
larch_older_seal(struct larch_document *d, const struct larch_recovery *newer,
    const struct larch_recovery *older)
{
	u_char key[LARCH_HASH_LEN], *nonce = d->list.older;

	sealing_key(key, newer);
	randombytes_buf(nonce, NONCE_LEN);
	crypto_aead_xchacha20poly1305_ietf_encrypt(nonce + NONCE_LEN, NULL,
	    older->secret, sizeof(older->secret), d->epoch, sizeof(d->epoch),
	    NULL, nonce, key);
	explicit_bzero(key, sizeof(key));
}

int
larch_older_open(struct larch_recovery *code, const struct larch_document *d)
{
	u_char key[LARCH_HASH_LEN], secret[LARCH_SECRET_LEN];
	const u_char *nonce = d->list.older;
	int r = LARCH_E_WRONG_KEY;

	sealing_key(key, code);
	if (crypto_aead_xchacha20poly1305_ietf_decrypt(secret, NULL, NULL,
	    nonce + NONCE_LEN, LARCH_OLDER_LEN - NONCE_LEN, d->epoch,
	    sizeof(d->epoch), nonce, key) == 0) {
		memcpy(code->secret, secret, sizeof(secret));
		r = 0;
	}
	explicit_bzero(key, sizeof(key));
	explicit_bzero(secret, sizeof(secret));
	return r;
}

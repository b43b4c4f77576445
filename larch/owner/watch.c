/* SPDX-License-Identifier: ISC */
/* Derives a watch code from a recovery code, and signs for its key. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/owner/watch.h"

static void
derive_seed(u_char seed[LARCH_SEED_LEN], const struct larch_recovery *code)
{
	larch_derive(seed, LARCH_SEED_LEN, "larch-v2 watch key", code->secret,
	    sizeof(code->secret), code->first_log, sizeof(code->first_log));
}

void
larch_watch_code_make(struct larch_watch_code *w,
    const struct larch_recovery *code, const struct larch_logs *logs)
{
	struct larch_owner owner;

	larch_owner_derive(&owner, code);
	memcpy(w->owner, owner.key.public, sizeof(w->owner));
	derive_seed(w->seed, code);
	memcpy(w->wrapping_secret, owner.wrapping_secret,
	    sizeof(w->wrapping_secret));
	memcpy(w->voucher_key, owner.voucher_key, sizeof(w->voucher_key));
	w->logs = *logs;
	explicit_bzero(&owner, sizeof(owner));
}

void
larch_watch_keys(struct larch_owner *keys, const struct larch_watch_code *w)
{
	memset(keys, 0, sizeof(*keys));
	larch_key_from_seed(&keys->key, w->seed);
	memcpy(keys->wrapping_secret, w->wrapping_secret,
	    sizeof(keys->wrapping_secret));
	crypto_scalarmult_base(keys->wrapping_public, keys->wrapping_secret);
	memcpy(keys->voucher_key, w->voucher_key, sizeof(keys->voucher_key));
}

/* The watch key signs too, so that no other account can claim it at a log. */
int
larch_watch_sign(struct sshbuf *b, struct larch_document *d,
    const u_char epoch[LARCH_HASH_LEN], const struct larch_recovery *code)
{
	u_char seed[LARCH_SEED_LEN];
	struct larch_owner owner;
	struct larch_key key;
	int r;

	memset(d, 0, sizeof(*d));
	d->type = LARCH_DOC_WATCH;
	memcpy(d->epoch, epoch, sizeof(d->epoch));
	larch_owner_derive(&owner, code);
	derive_seed(seed, code);
	larch_key_from_seed(&key, seed);
	r = larch_document_sign(b, d, &owner.key, &key);
	explicit_bzero(seed, sizeof(seed));
	explicit_bzero(&owner, sizeof(owner));
	explicit_bzero(&key, sizeof(key));
	return r;
}

const struct larch_document *
larch_epoch_watch(const struct larch_epoch *e)
{
	while (e->watch == NULL && e->source != NULL &&
	    memcmp(e->key, e->source->key, LARCH_PUBLIC_LEN) == 0)
		e = e->source;
	return e->watch;
}

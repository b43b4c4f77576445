/* SPDX-License-Identifier: ISC */
/* Makes and checks the two messages that set up live signing. */

#include "includes.h"

#include <string.h>

#include "larch/scheme/live/setup.h"

/* E holds x plus a multiple of q, with a multiplier of this size. */
#define SHARE_PADDING_BITS	(LIVE_ENC_SECRET_BITS - 8 * LARCH_SCALAR_LEN)

static void
ask_context(u_char out[HASH_LEN], const struct live_pair *pair,
    const struct commit_public *device)
{
	struct hash h;

	hash_init(&h, "larch-v2 ask");
	hash_string(&h, pair->log, sizeof(pair->log));
	hash_string(&h, pair->device, sizeof(pair->device));
	hash_string(&h, device, sizeof(*device));
	hash_final(&h, out);
}

void
live_context(u_char out[HASH_LEN], const struct live_pair *pair,
    const struct commit_public *device, const struct live_parameters *log)
{
	struct hash h;

	ask_context(out, pair, device);
	live_transcript_start(&h, "larch-v2 offer", out);
	hash_string(&h, log, sizeof(*log));
	hash_final(&h, out);
}

void
live_ask_from_key(struct live_ask *ask, const struct live_pair *pair,
    const struct commit_key *key)
{
	u_char context[HASH_LEN];

	ask->commit = key->public;
	ask_context(context, pair, &ask->commit);
	live_df_prove(&ask->df, context, key);
}

int
live_ask_make(struct live_ask *ask, const struct live_pair *pair)
{
	struct commit_key key;
	int r;

	if ((r = commit_generate(&key)) == 0)
		live_ask_from_key(ask, pair, &key);
	explicit_bzero(&key, sizeof(key));
	return r;
}

const char *
live_ask_fault(const struct live_ask *ask, const struct live_pair *pair)
{
	u_char context[HASH_LEN];

	ask_context(context, pair, &ask->commit);
	return live_df_fault(&ask->df, context, &ask->commit);
}

int
live_offer_make(struct live_offer *offer, struct live_key *key,
    const struct paillier_public *public, const struct live_pair *pair,
    const struct live_ask *ask, const struct commit_key *ours,
    const struct scalar *x)
{
	struct live_parameters *parameters = &offer->parameters;
	struct big opening[2], share;
	struct paillier k;
	int r;

	paillier_load(&k, &key->paillier);
	big_pad_scalar(&opening[0], x, SHARE_PADDING_BITS);
	big_random(&opening[1], LIVE_ENC_SECRET_BITS);
	BIG_STORE(key->opening[0], &opening[0]);
	BIG_STORE(key->opening[1], &opening[1]);
	paillier_encrypt(&share, &k, &opening[0], &opening[1], NULL, NULL, 0);

	parameters->paillier = *public;
	BIG_STORE(parameters->share, &share);
	parameters->commit = ours->public;
	live_context(key->context, pair, &ask->commit, parameters);
	key->device = ask->commit;

	live_mod_prove(&offer->mod, key->context, &k);
	live_df_prove(&offer->df, key->context, ours);
	live_enc_prove(&offer->enc, key->context, &k, &ask->commit, opening);
	r = live_fac_prove(&offer->fac, key->context, k.prime);
	/* A root that is wrong modulo just one prime would factor N. */
	if (r == 0 && live_mod_fault(&offer->mod, key->context, public) != NULL)
		r = -1;
	explicit_bzero(opening, sizeof(opening));
	explicit_bzero(&k, sizeof(k));
	return r;
}

const char *
live_offer_fault(struct live_public *out, const struct live_offer *offer,
    const struct live_pair *pair, const struct live_ask *ask)
{
	const struct live_parameters *p = &offer->parameters;
	u_char context[HASH_LEN];
	const char *fault;

	live_context(context, pair, &ask->commit, p);
	if ((fault = live_mod_fault(&offer->mod, context,
	    &p->paillier)) != NULL ||
	    (fault = live_fac_fault(&offer->fac, context,
	    &p->paillier)) != NULL ||
	    (fault = live_df_fault(&offer->df, context, &p->commit)) != NULL ||
	    (fault = live_enc_fault(&offer->enc, context, &p->paillier,
	    &ask->commit, p->share)) != NULL)
		return fault;
	out->parameters = *p;
	memcpy(out->context, context, sizeof(context));
	out->device = ask->commit;
	return NULL;
}

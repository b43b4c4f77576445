/* SPDX-License-Identifier: ISC */
/* One log's arithmetic for a signature with a quorum. */

#include "includes.h"

#include <string.h>

#include "larch/scheme/quorum/log/answer.h"

#define BETA_LEN	(LIVE_ENC_SECRET_BITS / 8)
#define PADDING_LEN	(BETA_LEN - LARCH_SCALAR_LEN)

_Static_assert(BETA_LEN + PADDING_LEN <= 2 * HASH_LEN, "two hashes suffice");

/* The Paillier key's prime keys the hash, and kappa and sigma enter it too. */
static void
draw_coins(u_char coins[2 * HASH_LEN], const struct live_key *key,
    const struct quorum_place *place, const struct quorum_presignature *pre)
{
	u_char shares[2][LARCH_SCALAR_LEN], block;
	struct hash h;

	scalar_store(shares[0], &pre->kappa);
	scalar_store(shares[1], &pre->sigma);
	for (block = 0; block < 2; block++) {
		live_transcript_start(&h, "larchd-v2 opening", key->context);
		hash_string(&h, key->paillier.p, sizeof(key->paillier.p));
		quorum_place_hash(&h, place);
		hash_string(&h, shares, sizeof(shares));
		hash_string(&h, &block, 1);
		hash_final(&h, coins + (size_t)block * HASH_LEN);
	}
	explicit_bzero(shares, sizeof(shares));
}

void
quorum_recipe_make(struct quorum_recipe *recipe, const struct live_key *key,
    const struct quorum_place *place, const struct quorum_presignature *pre)
{
	struct {
		u_char coins[2 * HASH_LEN];
		struct scalar ratio;
		struct big p, q, padding;
	} s;

	memcpy(recipe->setup, key->context, sizeof(recipe->setup));
	BIG_LOAD(&s.p, key->paillier.p);
	BIG_LOAD(&s.q, key->paillier.q);
	big_mul(&s.p, &s.p, &s.q);
	BIG_STORE(recipe->n, &s.p);
	memcpy(recipe->rho, key->paillier.teeth[0], sizeof(recipe->rho));
	recipe->device = key->device;
	recipe->place = *place;
	memcpy(recipe->r0, pre->r0, sizeof(recipe->r0));

	draw_coins(s.coins, key, place, pre);
	scalar_invert(&s.ratio, &pre->kappa);
	scalar_mul(&s.ratio, &s.ratio, &pre->sigma);
	big_load(&s.padding, s.coins, PADDING_LEN);
	big_lift_scalar(&recipe->opening[0], &s.ratio, &s.padding);
	big_load(&recipe->opening[1], s.coins + PADDING_LEN, BETA_LEN);
	explicit_bzero(&s, sizeof(s));
}

void
quorum_prover_make(struct quorum_prover *prover,
    const struct quorum_recipe *recipe)
{
	struct ring ring;
	struct big a;

	BIG_LOAD(&a, recipe->n);
	ring_init(&ring, &a, MODULUS_BITS, 2);
	BIG_LOAD(&a, recipe->rho);
	comb_build(&ring, prover->rho, &a, LIVE_ENC_MASK_BITS);
	quorum_commit_tables_make(&prover->commit, &recipe->device);
}

void
quorum_nonce_make(struct quorum_nonce *nonce,
    const struct quorum_prover *prover, const struct quorum_recipe *recipe)
{
	u_char context[HASH_LEN];
	struct quorum_bases bases;

	quorum_bases_init(&bases, recipe->n, prover->rho, &recipe->device,
	    &prover->commit);
	memcpy(nonce->r0, recipe->r0, sizeof(nonce->r0));
	quorum_share_encrypt(nonce->share, &bases, recipe->opening);
	quorum_context(context, recipe->setup, &recipe->place, nonce->r0,
	    nonce->share);
	quorum_nonce_prove(nonce, context, &bases, recipe->opening);
}

const char *
quorum_query_fault(struct live_checked *checked, const struct live_verifier *v,
    const struct live_key *key, const struct quorum_presignature *pre,
    const struct quorum_recipe *recipe, const u_char share[PAILLIER_LEN],
    const struct live_signer *signer, const struct live_claim *claim,
    const struct live_query *query)
{
	struct live_nonce nonce = { .ready = 1 };
	struct live_key once = *key;
	const char *fault;

	scalar_invert(&nonce.k0, &pre->kappa);
	memcpy(nonce.r0, pre->r0, sizeof(nonce.r0));
	BIG_STORE(once.opening[0], &recipe->opening[0]);
	BIG_STORE(once.opening[1], &recipe->opening[1]);
	quorum_context(once.context, key->context, &recipe->place, pre->r0,
	    share);
	fault = live_query_fault(checked, &nonce, v, &once, signer, claim,
	    query);
	explicit_bzero(&once, sizeof(once));
	return fault;
}

int
quorum_answer(struct quorum_share *out, struct live_checked *checked,
    const struct quorum_pads *pads, const struct quorum_place *place)
{
	u_char mu[LARCH_HASH_LEN], bytes[LARCH_SCALAR_LEN];
	struct scalar value;
	int r;

	memcpy(mu, checked->mu, sizeof(mu));
	if ((r = live_answer(bytes, checked)) != 0)
		return r;
	scalar_load(&value, bytes);
	quorum_share_pad(out, &value, pads, place, mu);
	explicit_bzero(bytes, sizeof(bytes));
	explicit_bzero(&value, sizeof(value));
	return 0;
}

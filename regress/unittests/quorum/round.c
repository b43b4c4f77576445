/* SPDX-License-Identifier: ISC */
/* Deals a presignature, and takes both sides through a signature. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/math/curve.h"
#include "regress/unittests/quorum/round.h"

struct quorum_tables round_tables;
struct quorum_prover round_prover;

void
round_setup(void)
{
	const struct quorum_presignature any = { .kappa = { { 1 } } };
	const struct quorum_place place = { 0 };
	struct quorum_recipe recipe;

	ASSERT_INT_GE(sodium_init(), 0);
	world_load("setup");
	quorum_tables_make(&round_tables, &world.public);
	quorum_recipe_make(&recipe, &world.key, &place, &any);
	quorum_prover_make(&round_prover, &recipe);
}

static void
share_out(struct scalar shares[LARCH_MAX_LOGS], const struct scalar *secret,
    uint32_t logs)
{
	struct scalar coefficient;
	uint32_t degree, i;

	memset(shares, 0, LARCH_MAX_LOGS * sizeof(*shares));
	for (degree = logs / 2 + 1; degree-- > 0; ) {
		if (degree == 0)
			coefficient = *secret;
		else
			scalar_random(&coefficient);
		for (i = 0; i < logs; i++) {
			scalar_mul(&shares[i], &shares[i],
			    &(struct scalar){ { i + 1 } });
			scalar_add(&shares[i], &shares[i], &coefficient);
		}
	}
}

void
round_deal(struct round *r, uint32_t logs, uint32_t quorum)
{
	struct scalar k0, a, x, kappa[LARCH_MAX_LOGS], sigma[LARCH_MAX_LOGS];
	u_char r0[LARCH_POINT_LEN];
	struct seat *seat;
	uint32_t i, j;

	memset(r, 0, sizeof(*r));
	r->quorum = quorum;
	randombytes_buf(&r->place, sizeof(r->place));
	r->place.index = 258;
	scalar_random(&k0);
	ASSERT_INT_EQ(curve_mul(r0, &k0, NULL, NULL), 0);
	scalar_invert(&a, &k0);
	share_out(kappa, &a, logs);
	scalar_load(&x, world.x);
	scalar_mul(&a, &a, &x);
	share_out(sigma, &a, logs);
	for (i = 0; i < logs; i++) {
		seat = &r->seats[i];
		memcpy(seat->presignature.r0, r0, sizeof(r0));
		seat->presignature.kappa = kappa[i];
		seat->presignature.sigma = sigma[i];
		seat->pads.quorum = quorum;
		seat->pads.position = i;
		for (j = 0; j < i; j++) {
			randombytes_buf(seat->pads.key[j], LARCH_SEED_LEN);
			memcpy(r->seats[j].pads.key[i], seat->pads.key[j],
			    LARCH_SEED_LEN);
		}
	}
}

void
round_show(struct round *r, uint32_t i)
{
	struct seat *seat = &r->seats[i];

	quorum_recipe_make(&seat->recipe, &world.key, &r->place,
	    &seat->presignature);
	quorum_nonce_make(&seat->nonce, &round_prover, &seat->recipe);
}

const char *
round_accept(struct round *r, uint32_t i)
{
	struct seat *seat = &r->seats[i];

	quorum_leg_start(&seat->leg, &world.public, &round_tables);
	return quorum_leg_fault(&seat->leg, &r->place, &seat->nonce);
}

void
round_claim(struct round *r)
{
	struct scalar y;

	scalar_load(&y, world.y);
	signature_start(&r->s, world.y);
	ASSERT_PTR_EQ(live_claim_blind(&r->s.claim, &r->s.pending,
	    &world.signer, r->seats[0].presignature.r0, &y), NULL);
}

const char *
round_ask(struct round *r, uint32_t i)
{
	struct scalar y;

	scalar_load(&y, world.y);
	return quorum_leg_query(&r->seats[i].query, &r->seats[i].leg,
	    &r->s.pending, &y, &r->s.rho);
}

/* The log keeps no recipe from the nonce, so this makes it again. */
const char *
round_check(struct round *r, uint32_t i)
{
	struct seat *seat = &r->seats[i];

	quorum_recipe_make(&seat->recipe, &world.key, &r->place,
	    &seat->presignature);
	return quorum_query_fault(&seat->checked, &world.verifier, &world.key,
	    &seat->presignature, &seat->recipe, seat->nonce.share,
	    &world.signer, &r->s.claim, &seat->query);
}

void
round_answer(struct round *r, uint32_t i)
{
	struct seat *seat = &r->seats[i];

	ASSERT_INT_EQ(quorum_answer(&seat->share, &seat->checked, &seat->pads,
	    &r->place), 0);
}

int
round_finish(struct round *r)
{
	const struct quorum_leg *legs[LARCH_MAX_LOGS] = { NULL };
	const struct quorum_share *shares[LARCH_MAX_LOGS] = { NULL };
	uint32_t i;

	EACH_MEMBER(i, r) {
		legs[i] = &r->seats[i].leg;
		shares[i] = &r->seats[i].share;
	}
	return quorum_finish(r->s.r, r->s.s, &r->s.pending, r->quorum, legs,
	    shares);
}

void
round_ask_all(struct round *r)
{
	uint32_t i;

	round_claim(r);
	EACH_MEMBER(i, r) {
		round_show(r, i);
		ASSERT_PTR_EQ(round_accept(r, i), NULL);
		ASSERT_PTR_EQ(round_ask(r, i), NULL);
	}
}

void
round_answer_all(struct round *r)
{
	uint32_t i;

	round_ask_all(r);
	EACH_MEMBER(i, r) {
		ASSERT_PTR_EQ(round_check(r, i), NULL);
		round_answer(r, i);
	}
}

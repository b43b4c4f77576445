/* SPDX-License-Identifier: ISC */
/* A presignature's E and its proof, from an honest and a dishonest log. */

#include "includes.h"

#include <stddef.h>
#include <string.h>

#include "regress/unittests/quorum/round.h"

#define LAST_OF(field) \
	(offsetof(struct quorum_nonce, field) + sizeof(honest.field) - 1)

static struct round r;
static struct seat *const seat = &r.seats[0];
static struct quorum_nonce honest;

/* The device's verdict on the seat's nonce, which is then put right. */
static const char *
verdict(void)
{
	const char *fault = round_accept(&r, 0);

	if (fault != NULL)
		ASSERT_MEM_ZERO_EQ(&seat->leg.draft, sizeof(seat->leg.draft));
	seat->nonce = honest;
	return fault;
}

static void
test_honest(void)
{
	struct quorum_recipe first;
	struct scalar ratio;
	struct big z;

	TEST_START("E holds sigma/kappa, padded, and the proof hides it");
	round_deal(&r, 3, 3);
	round_show(&r, 0);
	honest = seat->nonce;
	first = seat->recipe;
	big_to_scalar(&ratio, &first.opening[0]);
	scalar_mul(&ratio, &ratio, &seat->presignature.kappa);
	ASSERT_MEM_EQ(&ratio, &seat->presignature.sigma, sizeof(ratio));
	ASSERT_WIDE(first.opening[0], LIVE_ENC_SECRET_BITS);
	ASSERT_WIDE(first.opening[1], LIVE_ENC_SECRET_BITS);
	BIG_LOAD(&z, honest.z[0]);
	ASSERT_WIDE(z, LIVE_ENC_MASK_BITS);
	BIG_LOAD(&z, honest.z[1]);
	ASSERT_WIDE(z, LIVE_ENC_MASK_BITS);
	BIG_LOAD(&z, honest.z3);
	ASSERT_WIDE(z, QUORUM_BLIND_MASK_BITS);
	TEST_DONE();

	TEST_START("a second nonce has the same E and a new proof");
	round_show(&r, 0);
	ASSERT_MEM_EQ(seat->nonce.share, honest.share, sizeof(honest.share));
	ASSERT_MEM_NE(seat->nonce.commitment, honest.commitment,
	    sizeof(honest.commitment));
	ASSERT_MEM_NE(seat->nonce.z, honest.z, sizeof(honest.z));
	ASSERT_PTR_EQ(verdict(), NULL);
	TEST_DONE();

	TEST_START("beta is new for each place, and needs the log's key");
	r.place.index++;
	quorum_recipe_make(&seat->recipe, &world.key, &r.place,
	    &seat->presignature);
	ASSERT_MEM_NE(&seat->recipe.opening[1], &first.opening[1], sizeof(z));
	r.place.index--;
	world.key.paillier.p[9] ^= 1;
	quorum_recipe_make(&seat->recipe, &world.key, &r.place,
	    &seat->presignature);
	world.key.paillier.p[9] ^= 1;
	ASSERT_MEM_NE(&seat->recipe.opening[1], &first.opening[1], sizeof(z));
	seat->recipe = first;
	TEST_DONE();
}

static void
test_altered(void)
{
	static const size_t ends[] = {
		LAST_OF(share), LAST_OF(commitment), LAST_OF(e), LAST_OF(z[0]),
		LAST_OF(z[1]), LAST_OF(z3)
	};
	u_char *const bound[] = {
		r.place.epoch, r.place.batch, (u_char *)&r.place.index,
		world.public.context
	};
	size_t i;

	TEST_START("every field of a nonce is checked");
	for (i = 0; i < sizeof(ends) / sizeof(*ends); i++) {
		((u_char *)&seat->nonce)[ends[i]] ^= 1;
		ASSERT_FAULT(verdict(), "does not hold");
	}
	memcpy(seat->nonce.r0, world.public_key, sizeof(honest.r0));
	ASSERT_FAULT(verdict(), "does not hold");
	TEST_DONE();

	TEST_START("a nonce is for one place and one set-up");
	for (i = 0; i < sizeof(bound) / sizeof(*bound); i++) {
		*bound[i] ^= 1;
		ASSERT_FAULT(verdict(), "does not hold");
		*bound[i] ^= 1;
	}
	TEST_DONE();

	TEST_START("R0, E and P must be in their groups");
	seat->nonce.r0[64] ^= 1;
	ASSERT_FAULT(verdict(), "not a point");
	memset(seat->nonce.share, 0, sizeof(honest.share));
	memcpy(seat->nonce.share + PAILLIER_LEN - PRIME_LEN,
	    world.key.paillier.p, PRIME_LEN);
	ASSERT_FAULT(verdict(), "the encrypted share is not a unit");
	memset(seat->nonce.share, 0xff, sizeof(honest.share));
	ASSERT_FAULT(verdict(), "the encrypted share is not a unit");
	memset(seat->nonce.commitment, 0, sizeof(honest.commitment));
	ASSERT_FAULT(verdict(), "the commitment to");
	TEST_DONE();
}

/* With a large d, v d would show above u's padding, and so would y. */
static void
test_large(void)
{
	const struct big large = { .v[800 / GMP_NUMB_BITS] = 1 };
	const struct quorum_recipe *recipe = &seat->recipe;
	struct quorum_nonce *nonce = &seat->nonce;
	struct quorum_bases bases;
	u_char context[HASH_LEN];
	struct big share, opening[2];
	int claims_it;

	TEST_START("an E with a large plaintext is refused");
	quorum_bases_init(&bases, recipe->n, round_prover.rho, &recipe->device,
	    &round_prover.commit);
	for (claims_it = 0; claims_it < 2; claims_it++) {
		BIG_LOAD(&share, nonce->share);
		paillier_add(&share, &large, &bases.paillier.m);
		BIG_STORE(nonce->share, &share);
		memcpy(opening, recipe->opening, sizeof(opening));
		if (claims_it)
			big_add(&opening[0], &opening[0], &large);
		quorum_context(context, recipe->setup, &r.place, nonce->r0,
		    nonce->share);
		quorum_nonce_prove(nonce, context, &bases, opening);
		ASSERT_FAULT(verdict(), "does not hold");
	}
	TEST_DONE();
}

void
test_nonce(void)
{
	test_honest();
	test_altered();
	test_large();
}

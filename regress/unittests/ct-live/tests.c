/* SPDX-License-Identifier: ISC */
/*
 * Runs live signing's arithmetic with its secrets marked undefined, so that
 * Valgrind reports any branch or address that depends on one. OpenSSL's part is
 * left out: the points, the search for primes, and the power in decryption.
 */

#include "includes.h"

#include <string.h>

#include "regress/unittests/ct-live/secret.h"
#include "regress/unittests/live/world.h"

/* GMP looks up the ends of a modulus in tables, as big.h says. */
static void
secret_modulus(struct big *m, u_int bits)
{
	(void)VALGRIND_MAKE_MEM_UNDEFINED(m->v + 1,
	    (BIG_LIMBS(bits) - 2) * sizeof(*m->v));
}

void
tests(void)
{
	static struct live_draft draft;
	static struct paillier k;
	struct live_query q = { 0 };
	struct live_opening opening;
	struct scalar w, plaintext;
	struct big u, a, half[2];
	int i;

	world_load("vectors");
	secret_randomness();

	TEST_START("the device's request");
	live_draft_make(&draft, &world.public, &world.tables);
	scalar_random(&w);
	scalar_invert(&w, &w);
	big_pad_scalar(&u, &w, 768);
	live_draft_complete(&q, &draft, &u);
	live_draft_respond(&q, &draft, &u, &w, &w);
	assert_secret(q.s + 99);
	assert_secret(q.commitment + 99);
	assert_secret(q.z1 + 9);
	TEST_DONE();

	TEST_START("the log's check");
	paillier_load(&k, &world.key.paillier);
	for (i = 0; i < 2; i++) {
		secret_modulus(&k.prime[i], PRIME_BITS);
		secret_modulus(&k.square[i], MODULUS_BITS);
	}
	SECRET(k.inverse);
	SECRET(world.key.opening);
	SECRET(world.verifier.logarithm);
	q = world.first.query;
	BIG_LOAD(&a, q.commitment);
	live_opening_recover(&opening, &world.verifier, &k, &world.key, &q, &a,
	    &a);
	assert_secret(&opening.committed);
	assert_secret(&opening.encrypted);
	TEST_DONE();

	TEST_START("the end of decryption");
	big_random(&u, MODULUS_BITS - 2);
	paillier_plaintext(&plaintext, &k, &u);
	assert_secret(&plaintext);
	TEST_DONE();

	TEST_START("the powers, inverses and roots of the set-up");
	big_random(&u, 128);
	commit_make(&a, &world.commit.public, &u, &u, 128, &u, 128);
	assert_secret(&a);
	big_invert(&half[0], &k.prime[1], &k.prime[0], PRIME_BITS);
	big_power(&half[1], &a, &u, 128, &k.prime[1], PRIME_BITS);
	paillier_join(&a, &k, half);
	assert_secret(&a);
	TEST_DONE();
}

void
benchmarks(void)
{
}

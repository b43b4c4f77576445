/* SPDX-License-Identifier: ISC */
/*
 * Runs what signing with a quorum adds to live signing, with its secrets marked
 * undefined, so that Valgrind reports any branch or address that depends on
 * one. OpenSSL's part is left out, as in ct-live.
 */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "regress/unittests/ct-live/secret.h"
#include "regress/unittests/quorum/round.h"

void
tests(void)
{
	static struct quorum_presignature presignature;
	static struct quorum_pads pads = { .quorum = 3 };
	static struct quorum_recipe recipe;
	static struct quorum_nonce nonce;
	static struct live_draft draft;
	static struct quorum_share share;
	const struct quorum_share *shares[LARCH_MAX_LOGS] = { &share, &share };
	const struct quorum_place place = { 0 };
	struct scalar value;

	world_load("setup");
	secret_randomness();

	TEST_START("what E holds");
	scalar_random(&presignature.kappa);
	scalar_random(&presignature.sigma);
	SECRET(world.key.paillier.p);
	quorum_recipe_make(&recipe, &world.key, &place, &presignature);
	assert_secret(&recipe.opening[0]);
	assert_secret(&recipe.opening[1]);
	PUBLIC(recipe.n);
	TEST_DONE();

	TEST_START("E and its proof");
	quorum_prover_make(&round_prover, &recipe);
	quorum_nonce_make(&nonce, &round_prover, &recipe);
	assert_secret(nonce.share + 99);
	assert_secret(nonce.commitment + 99);
	assert_secret(nonce.z3 + 9);
	TEST_DONE();

	TEST_START("the device's powers of a new E");
	draft.public = &world.public;
	draft.s = draft.opening.encrypted = big_one;
	big_random(&draft.v, LIVE_V_BITS);
	big_random(&draft.v_mask, LIVE_Z2_BITS);
	live_draft_add_share(&draft, world.tables.share);
	assert_secret(&draft.s);
	assert_secret(&draft.opening.encrypted);
	TEST_DONE();

	TEST_START("the pads");
	randombytes_buf(pads.key, sizeof(pads.key));
	quorum_share_pad(&share, &presignature.kappa, &pads, &place, world.mu);
	assert_secret(share.pad[1]);
	quorum_share_unpad(&value, pads.quorum, 1, shares);
	assert_secret(&value);
	TEST_DONE();
}

void
benchmarks(void)
{
}

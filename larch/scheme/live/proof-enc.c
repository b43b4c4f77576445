/* SPDX-License-Identifier: ISC */
/*
 * ENC: the log's ciphertext has a small plaintext and a small randomiser. The
 * log knows the order of Paillier's group, so only the commitment under the
 * device's parameters shows that they are small.
 */

#include "includes.h"

#include <string.h>

#include "larch/scheme/live/proofs.h"

void
live_enc_challenge(u_char e[LIVE_CHALLENGE_LEN], const u_char context[HASH_LEN],
    const u_char commitment[MODULUS_LEN], const struct big *committed,
    const struct big *encrypted)
{
	struct hash h;

	live_transcript_start(&h, "larch-v2 enc", context);
	hash_string(&h, commitment, MODULUS_LEN);
	live_transcript_add(&h, committed, MODULUS_LEN);
	live_transcript_add(&h, encrypted, PAILLIER_LEN);
	live_transcript_challenge(&h, e);
}

void
live_enc_prove(struct live_enc *proof, const u_char context[HASH_LEN],
    const struct paillier *k, const struct commit_public *theirs,
    const struct big secret[2])
{
	struct {
		struct big mask[2], blind, blind_mask;
	} s;
	struct big committed, encrypted, e, z;
	u_int i;

	big_random(&s.blind, LIVE_ENC_BLIND_BITS);
	commit_make(&committed, theirs, &secret[0], &secret[1],
	    LIVE_ENC_SECRET_BITS, &s.blind, LIVE_ENC_BLIND_BITS);
	BIG_STORE(proof->commitment, &committed);

	for (i = 0; i < 2; i++)
		big_random(&s.mask[i], LIVE_ENC_MASK_BITS);
	big_random(&s.blind_mask, LIVE_ENC_BLIND_MASK_BITS);
	commit_make(&committed, theirs, &s.mask[0], &s.mask[1],
	    LIVE_ENC_MASK_BITS, &s.blind_mask, LIVE_ENC_BLIND_MASK_BITS);
	paillier_encrypt(&encrypted, k, &s.mask[0], &s.mask[1], NULL, NULL, 0);

	live_enc_challenge(proof->e, context, proof->commitment, &committed,
	    &encrypted);
	BIG_LOAD(&e, proof->e);
	for (i = 0; i < 2; i++) {
		big_mul_add(&z, &s.mask[i], &e, &secret[i]);
		BIG_STORE(proof->z[i], &z);
	}
	big_mul_add(&z, &s.blind_mask, &e, &s.blind);
	BIG_STORE(proof->z3, &z);
	explicit_bzero(&s, sizeof(s));
}

const char *
live_enc_fault(const struct live_enc *proof, const u_char context[HASH_LEN],
    const struct paillier_public *public, const struct commit_public *ours,
    const u_char ciphertext[PAILLIER_LEN])
{
	struct big n, n2, rho, m, c, p, e, z[2], z3, committed, encrypted;
	u_char expected[LIVE_CHALLENGE_LEN];

	BIG_LOAD(&n, public->n);
	BIG_LOAD(&m, ours->m);
	big_load(&c, ciphertext, PAILLIER_LEN);
	BIG_LOAD(&p, proof->commitment);
	paillier_base_var(&n2, &rho, public);
	if (!big_is_unit_var(&c, &n2))
		return "the encrypted share is not a unit";
	if (!big_is_unit_var(&p, &m))
		return "the commitment to the encrypted share is not a unit";
	BIG_LOAD(&e, proof->e);
	BIG_LOAD(&z[0], proof->z[0]);
	BIG_LOAD(&z[1], proof->z[1]);
	BIG_LOAD(&z3, proof->z3);

	commit_make(&committed, ours, &z[0], &z[1], LIVE_ENC_MASK_BITS, &z3,
	    LIVE_ENC_BLIND_MASK_BITS);
	big_invert_var(&p, &p, &m);
	big_mul_power_var(&committed, &p, &e, &m);

	big_mul_add(&encrypted, &big_one, &z[0], &n);
	big_mul_power_var(&encrypted, &rho, &z[1], &n2);
	big_invert_var(&c, &c, &n2);
	big_mul_power_var(&encrypted, &c, &e, &n2);

	live_enc_challenge(expected, context, proof->commitment, &committed,
	    &encrypted);
	return memcmp(expected, proof->e, sizeof(expected)) == 0 ? NULL :
	    "the proof that the encrypted share is small does not hold";
}

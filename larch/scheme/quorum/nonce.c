/* SPDX-License-Identifier: ISC */
/*
 * ENC for the ciphertext of one presignature. It has the equations of the
 * set-up's ENC, but runs for every signature, so both sides work from tables.
 */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/math/curve.h"
#include "larch/scheme/quorum/nonce.h"

void
quorum_commit_tables_make(struct quorum_commit_tables *t,
    const struct commit_public *public)
{
	struct ring ring;
	struct big a;
	int j;

	BIG_LOAD(&a, public->m);
	ring_init(&ring, &a, MODULUS_BITS, 1);
	for (j = 0; j < 2; j++) {
		BIG_LOAD(&a, public->s[j]);
		comb_build(&ring, t->s[j], &a, LIVE_ENC_MASK_BITS);
	}
	BIG_LOAD(&a, public->t);
	comb_build(&ring, t->t, &a, QUORUM_BLIND_MASK_BITS);
}

void
quorum_bases_init(struct quorum_bases *b, const u_char n[MODULUS_LEN],
    const mp_limb_t *rho, const struct commit_public *public,
    const struct quorum_commit_tables *tables)
{
	struct big modulus;

	big_load(&modulus, n, MODULUS_LEN);
	ring_init(&b->paillier, &modulus, MODULUS_BITS, 2);
	BIG_LOAD(&modulus, public->m);
	ring_init(&b->commit, &modulus, MODULUS_BITS, 1);
	b->rho = rho;
	b->tables = tables;
}

void
quorum_place_hash(struct hash *h, const struct quorum_place *place)
{
	u_char index[4];

	POKE_U32(index, place->index);
	hash_string(h, place->epoch, sizeof(place->epoch));
	hash_string(h, place->batch, sizeof(place->batch));
	hash_string(h, index, sizeof(index));
}

void
quorum_context(u_char out[HASH_LEN], const u_char setup[HASH_LEN],
    const struct quorum_place *place, const u_char r0[LARCH_POINT_LEN],
    const u_char share[PAILLIER_LEN])
{
	struct hash h;

	live_transcript_start(&h, "larch-v2 presignature", setup);
	quorum_place_hash(&h, place);
	hash_string(&h, r0, LARCH_POINT_LEN);
	hash_string(&h, share, PAILLIER_LEN);
	hash_final(&h, out);
}

/* Enc(a[0]; a[1]), for numbers below 2^bits. */
static void
encrypt_pair(struct big *out, const struct quorum_bases *b,
    const struct big a[2], u_int bits)
{
	const struct comb_term term = { b->rho, &a[1], bits };

	comb_power(&b->paillier, out, COMB_SPACING, &term, 1);
	paillier_add(out, &a[0], &b->paillier.m);
}

/* Com(a[0], a[1]; blind). */
static void
commit_pair(struct big *out, const struct quorum_bases *b,
    const struct big a[2], u_int bits, const struct big *blind,
    u_int blind_bits)
{
	const struct comb_term terms[] = {
		{ b->tables->s[0], &a[0], bits },
		{ b->tables->s[1], &a[1], bits },
		{ b->tables->t, blind, blind_bits }
	};

	comb_power(&b->commit, out, COMB_SPACING, terms, 3);
}

void
quorum_share_encrypt(u_char out[PAILLIER_LEN], const struct quorum_bases *b,
    const struct big opening[2])
{
	struct big share;

	encrypt_pair(&share, b, opening, LIVE_ENC_SECRET_BITS);
	big_store(out, PAILLIER_LEN, &share);
}

void
quorum_nonce_prove(struct quorum_nonce *nonce, const u_char context[HASH_LEN],
    const struct quorum_bases *b, const struct big opening[2])
{
	struct {
		struct big mask[2], blind, blind_mask;
	} s;
	struct big committed, encrypted, e, z;
	u_int i;

	big_random(&s.blind, QUORUM_BLIND_BITS);
	commit_pair(&committed, b, opening, LIVE_ENC_SECRET_BITS, &s.blind,
	    QUORUM_BLIND_BITS);
	BIG_STORE(nonce->commitment, &committed);

	for (i = 0; i < 2; i++)
		big_random(&s.mask[i], LIVE_ENC_MASK_BITS);
	big_random(&s.blind_mask, QUORUM_BLIND_MASK_BITS);
	commit_pair(&committed, b, s.mask, LIVE_ENC_MASK_BITS, &s.blind_mask,
	    QUORUM_BLIND_MASK_BITS);
	encrypt_pair(&encrypted, b, s.mask, LIVE_ENC_MASK_BITS);

	live_enc_challenge(nonce->e, context, nonce->commitment, &committed,
	    &encrypted);
	BIG_LOAD(&e, nonce->e);
	for (i = 0; i < 2; i++) {
		big_mul_add(&z, &s.mask[i], &e, &opening[i]);
		BIG_STORE(nonce->z[i], &z);
	}
	big_mul_add(&z, &s.blind_mask, &e, &s.blind);
	BIG_STORE(nonce->z3, &z);
	explicit_bzero(&s, sizeof(s));
}

const char *
quorum_nonce_fault(const struct quorum_nonce *nonce,
    const u_char context[HASH_LEN], const struct quorum_bases *b,
    const mp_limb_t *powers)
{
	struct big n2, a, p, e, z[2], z3, committed, encrypted;
	const struct comb_term term = { powers, &e, LIVE_CHALLENGE_BITS };
	u_char expected[LIVE_CHALLENGE_LEN];

	if (!curve_is_point(nonce->r0))
		return "the nonce R0 is not a point";
	big_mul(&n2, &b->paillier.m, &b->paillier.m);
	BIG_LOAD(&a, nonce->share);
	if (!big_is_unit_var(&a, &n2))
		return "the encrypted share is not a unit";
	BIG_LOAD(&p, nonce->commitment);
	if (!big_is_unit_var(&p, &b->commit.m))
		return "the commitment to the encrypted share is not a unit";
	BIG_LOAD(&e, nonce->e);
	BIG_LOAD(&z[0], nonce->z[0]);
	BIG_LOAD(&z[1], nonce->z[1]);
	BIG_LOAD(&z3, nonce->z3);

	commit_pair(&committed, b, z, LIVE_ENC_MASK_BITS, &z3,
	    QUORUM_BLIND_MASK_BITS);
	big_invert_var(&p, &p, &b->commit.m);
	ring_power(&b->commit, &p, &p, &e, LIVE_CHALLENGE_BITS);
	big_mul_mod(&committed, &committed, &p, &b->commit.m, MODULUS_BITS);

	encrypt_pair(&encrypted, b, z, LIVE_ENC_MASK_BITS);
	comb_power(&b->paillier, &a, COMB_SPACING, &term, 1);
	big_invert_var(&a, &a, &n2);
	big_mul_mod(&encrypted, &encrypted, &a, &n2, PAILLIER_BITS);

	live_enc_challenge(expected, context, nonce->commitment, &committed,
	    &encrypted);
	return memcmp(expected, nonce->e, sizeof(expected)) == 0 ? NULL :
	    "the proof that the encrypted share is small does not hold";
}

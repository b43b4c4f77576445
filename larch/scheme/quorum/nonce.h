/* SPDX-License-Identifier: ISC */
/*
 * What a log shows of a presignature before it signs with it: R0, and the
 * ciphertext E of its share of sigma/kappa, with the proof ENC that E holds
 * small numbers. PROTOCOL.larch gives the equations, under the same names.
 *
 * E then takes the place that the encrypted x has with one log. A device that
 * used an E without its proof would give away its key, bit by bit.
 */

#ifndef LARCH_SCHEME_QUORUM_NONCE_H
#define LARCH_SCHEME_QUORUM_NONCE_H

#include "larch/scheme/live/setup.h"

/*
 * The device has proven that S1 and S2 are short powers of T, so a short blind
 * hides the commitment's contents. SIG relies on the same.
 */
#define QUORUM_BLIND_BITS	704
#define QUORUM_BLIND_MASK_BITS	896

/* Names one presignature. */
struct quorum_place {
	u_char epoch[LARCH_HASH_LEN];	/* the id of its list */
	u_char batch[LARCH_HASH_LEN];	/* the id of the run that made it */
	uint32_t index;
};

/* It is made of bytes. The width of a response is also its bound. */
struct quorum_nonce {
	u_char r0[LARCH_POINT_LEN];
	u_char share[PAILLIER_LEN];	/* E */
	u_char commitment[MODULUS_LEN];	/* P */
	u_char e[LIVE_CHALLENGE_LEN];
	u_char z[2][LIVE_ENC_MASK_BITS / 8];
	u_char z3[QUORUM_BLIND_MASK_BITS / 8];
};

/* The powers of a device's commitment parameters. They are public. */
struct quorum_commit_tables {
	mp_limb_t s[2][COMB_LIMBS(LIVE_ENC_MASK_BITS, COMB_SPACING,
	    MODULUS_BITS)];
	mp_limb_t t[COMB_LIMBS(QUORUM_BLIND_MASK_BITS, COMB_SPACING,
	    MODULUS_BITS)];
};

/* All that either side needs for ENC. It is public, and borrows its tables. */
struct quorum_bases {
	struct ring paillier, commit;	/* modulo N^2 and the device's M */
	const mp_limb_t *rho;		/* for LIVE_ENC_MASK_BITS or more */
	const struct quorum_commit_tables *tables;
};

void	quorum_commit_tables_make(struct quorum_commit_tables *,
	    const struct commit_public *);

void	quorum_bases_init(struct quorum_bases *, const u_char n[MODULUS_LEN],
	    const mp_limb_t *rho, const struct commit_public *,
	    const struct quorum_commit_tables *);

void	quorum_place_hash(struct hash *, const struct quorum_place *);

/*
 * The hash that ENC and SIG start from. It adds the place, R0 and E to the
 * context of the set-up.
 */
void	quorum_context(u_char [HASH_LEN], const u_char setup[HASH_LEN],
	    const struct quorum_place *, const u_char r0[LARCH_POINT_LEN],
	    const u_char share[PAILLIER_LEN]);

/* Gives E = Enc(d; beta) in constant time. "opening" is d and then beta. */
void	quorum_share_encrypt(u_char [PAILLIER_LEN], const struct quorum_bases *,
	    const struct big opening[2]);

/* Adds the proof to a nonce that has its R0 and E, in constant time. */
void	quorum_nonce_prove(struct quorum_nonce *,
	    const u_char context[HASH_LEN], const struct quorum_bases *,
	    const struct big opening[2]);

/*
 * Returns NULL if the nonce is sound, or else a phrase that names the fault.
 * "powers" is a table for E, as the device has to make one anyway.
 */
const char *quorum_nonce_fault(const struct quorum_nonce *,
	    const u_char context[HASH_LEN], const struct quorum_bases *,
	    const mp_limb_t *powers);

#endif /* LARCH_SCHEME_QUORUM_NONCE_H */

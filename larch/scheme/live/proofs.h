/* SPDX-License-Identifier: ISC */
/*
 * The four proofs of the live scheme's set-up. PROTOCOL.larch gives their
 * equations, under the same names. Use them through setup.h.
 *
 * "context" must cover the log, the device and every public parameter that
 * the proof speaks of, as the proofs hash none of those again.
 *
 * A proof is a structure of bytes, sent as it is. The width of a response is
 * also the bound that the verifier must hold it to. An honest response is too
 * wide with a chance of about 2^-64, and the proof then fails.
 *
 * Provers run in constant time. A verifier returns NULL if the proof holds,
 * and otherwise a phrase that names the fault.
 */

#ifndef LARCH_SCHEME_LIVE_PROOFS_H
#define LARCH_SCHEME_LIVE_PROOFS_H

#include "larch/math/commit.h"
#include "larch/math/paillier.h"
#include "larch/scheme/live/transcript.h"

/* DF: S1 and S2 are short powers of T. The verifier checks the form too. */

#define LIVE_DF_ROUNDS		128
#define LIVE_DF_BITS		321

struct live_df {
	u_char e[2 * LIVE_DF_ROUNDS / 8];
	u_char z[LIVE_DF_ROUNDS][(LIVE_DF_BITS + 7) / 8];
};

void	live_df_prove(struct live_df *, const u_char context[HASH_LEN],
	    const struct commit_key *);
const char *live_df_fault(const struct live_df *,
	    const u_char context[HASH_LEN], const struct commit_public *);

/* MOD: N is a Paillier-Blum modulus. The verifier checks the form too. */

#define LIVE_MOD_ROUNDS		128
#define LIVE_MOD_NTH_ROOTS	8

struct live_mod {
	struct {
		u_char a, b;
		u_char x[MODULUS_LEN];
	} fourth[LIVE_MOD_ROUNDS];
	u_char nth[LIVE_MOD_NTH_ROOTS][MODULUS_LEN];
};

void	live_mod_prove(struct live_mod *, const u_char context[HASH_LEN],
	    const struct paillier *);
const char *live_mod_fault(const struct live_mod *,
	    const u_char context[HASH_LEN], const struct paillier_public *);

/* FAC: neither factor of N is small. N must have passed MOD. */

#define LIVE_FAC_GROUP_BITS	4096
#define LIVE_FAC_SHIFT		1344	/* the bound L is N shifted by this */
#define LIVE_FAC_FACTOR_BITS	(MODULUS_BITS - LIVE_FAC_SHIFT)
#define LIVE_FAC_BLIND_BITS	256
#define LIVE_FAC_MASK_BITS	448
#define LIVE_FAC_PRODUCT_BITS	(LIVE_FAC_FACTOR_BITS + LIVE_FAC_BLIND_BITS)

struct live_fac {
	u_char commitment[2][LIVE_FAC_GROUP_BITS / 8];	/* P and Q */
	u_char e[LIVE_CHALLENGE_LEN];
	u_char z[2][LIVE_FAC_FACTOR_BITS / 8];
	u_char y[2][LIVE_FAC_MASK_BITS / 8];
	u_char w[LIVE_FAC_PRODUCT_BITS / 8];
};

/* The safe prime d. Returns 0, or -1 if OpenSSL fails. */
int	live_fac_prime(struct big *) __attribute__((warn_unused_result));

/* Returns 0, or -1 if OpenSSL fails. */
int	live_fac_prove(struct live_fac *, const u_char context[HASH_LEN],
	    const struct big factor[2]) __attribute__((warn_unused_result));
const char *live_fac_fault(const struct live_fac *,
	    const u_char context[HASH_LEN], const struct paillier_public *);

/*
 * ENC: E = Enc(d; beta), with both small. The prover's key must have passed
 * MOD, and the verifier's commitment parameters DF.
 */

#define LIVE_ENC_SECRET_BITS	320
#define LIVE_ENC_MASK_BITS	512
#define LIVE_ENC_BLIND_BITS	(MODULUS_BITS + 64)
#define LIVE_ENC_BLIND_MASK_BITS (MODULUS_BITS + 256)

struct live_enc {
	u_char commitment[MODULUS_LEN];	/* P */
	u_char e[LIVE_CHALLENGE_LEN];
	u_char z[2][LIVE_ENC_MASK_BITS / 8];
	u_char z3[LIVE_ENC_BLIND_MASK_BITS / 8];
};

/* "secret" is d and then beta. */
void	live_enc_prove(struct live_enc *, const u_char context[HASH_LEN],
	    const struct paillier *, const struct commit_public *,
	    const struct big secret[2]);
const char *live_enc_fault(const struct live_enc *,
	    const u_char context[HASH_LEN], const struct paillier_public *,
	    const struct commit_public *, const u_char e[PAILLIER_LEN]);

/* From P, and the first messages P' and D. */
void	live_enc_challenge(u_char e[LIVE_CHALLENGE_LEN],
	    const u_char context[HASH_LEN],
	    const u_char commitment[MODULUS_LEN], const struct big *committed,
	    const struct big *encrypted);

#endif /* LARCH_SCHEME_LIVE_PROOFS_H */

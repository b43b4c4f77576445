/* SPDX-License-Identifier: ISC */
/*
 * One log's arithmetic for a signature with a quorum. It is that of a single
 * log, with sigma/kappa in the place of x and 1/kappa in that of k0:
 *
 *	quorum_recipe_make()	works out what E holds
 *	quorum_nonce_make()	gives E and its proof, for the device
 *	quorum_query_fault()	checks the request
 *	(the caller commits the record, and deletes the presignature)
 *	quorum_answer()		decrypts, and spends the checked request
 *
 * E follows from the presignature and the device's Paillier key. So nothing
 * secret has to be kept between the nonce and the request, and a nonce that is
 * asked for twice shows nothing new.
 *
 * Secrets are used in constant time. The caller wipes all but the prover.
 */

#ifndef LARCH_SCHEME_QUORUM_LOG_ANSWER_H
#define LARCH_SCHEME_QUORUM_LOG_ANSWER_H

#include "larch/scheme/live/log/answer.h"
#include "larch/scheme/quorum/share.h"

/* R0 = k0 G, and this log's shares of 1/k0 and x/k0. */
struct quorum_presignature {
	u_char r0[LARCH_POINT_LEN];
	struct scalar kappa, sigma;
};

/* All that goes into one nonce. Only the opening is secret. */
struct quorum_recipe {
	u_char setup[HASH_LEN];		/* the context of the device's key */
	u_char n[MODULUS_LEN], rho[PAILLIER_LEN];
	struct commit_public device;
	struct quorum_place place;
	u_char r0[LARCH_POINT_LEN];
	struct big opening[2];		/* of E: d and beta */
};

/*
 * The tables for one set-up. They are public, take about 270 KiB, and may be
 * shared between threads. Making them costs about three nonces.
 */
struct quorum_prover {
	mp_limb_t rho[COMB_LIMBS(LIVE_ENC_MASK_BITS, COMB_SPACING,
	    PAILLIER_BITS)];
	struct quorum_commit_tables commit;
};

void	quorum_recipe_make(struct quorum_recipe *, const struct live_key *,
	    const struct quorum_place *, const struct quorum_presignature *);

/* The prover serves every recipe that has the same set-up. */
void	quorum_prover_make(struct quorum_prover *,
	    const struct quorum_recipe *);

void	quorum_nonce_make(struct quorum_nonce *, const struct quorum_prover *,
	    const struct quorum_recipe *);

/*
 * Returns NULL if the proof holds, and otherwise a phrase that names the fault.
 * The recipe and E must be the log's own for this key and presignature.
 */
const char *quorum_query_fault(struct live_checked *,
	    const struct live_verifier *, const struct live_key *,
	    const struct quorum_presignature *, const struct quorum_recipe *,
	    const u_char share[PAILLIER_LEN], const struct live_signer *,
	    const struct live_claim *, const struct live_query *);

/* Returns 0, or an error if there is no checked request. */
int	quorum_answer(struct quorum_share *, struct live_checked *,
	    const struct quorum_pads *, const struct quorum_place *)
	    __attribute__((warn_unused_result));

#endif /* LARCH_SCHEME_QUORUM_LOG_ANSWER_H */

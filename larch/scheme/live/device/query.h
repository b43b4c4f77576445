/* SPDX-License-Identifier: ISC */
/*
 * The device's arithmetic for a live signature. The steps are
 *
 *	live_draft_make()	nine tenths of the work, which needs neither
 *				the log's nonce nor the digest
 *	live_query_make()	gives the request, and spends the draft
 *	live_query_finish()	turns the log's answer into the signature
 *
 * A draft holds v, and two requests with one v tell the log the key's share y.
 * So never copy a draft, store one, or let one live through a fork(). To try
 * again, send the same bytes, or start from a new draft and a new record.
 *
 * It runs in constant time, as far as curve.h does. The caller wipes every
 * structure but the tables.
 */

#ifndef LARCH_SCHEME_LIVE_DEVICE_QUERY_H
#define LARCH_SCHEME_LIVE_DEVICE_QUERY_H

#include "larch/scheme/live/claim.h"

#define LIVE_SHARE_LIMBS COMB_LIMBS(LIVE_Z2_BITS, COMB_SPACING, PAILLIER_BITS)

/* The powers of the bases that a set-up fixes, however many logs there are. */
struct live_bases {
	mp_limb_t rho[COMB_LIMBS(LIVE_Z4_BITS, COMB_SPACING, PAILLIER_BITS)];
	mp_limb_t s1[COMB_LIMBS(LIVE_Z1_BITS, COMB_SPACING, MODULUS_BITS)];
	mp_limb_t s2[COMB_LIMBS(LIVE_Z2_BITS, COMB_SPACING, MODULUS_BITS)];
	mp_limb_t t[COMB_LIMBS(LIVE_Z3_BITS, COMB_SPACING, MODULUS_BITS)];
};

/*
 * The powers of the log's parameters. They are public, take about 550 KiB, and
 * suit only this kind of machine. Making them costs about two signatures.
 */
struct live_tables {
	struct live_bases bases;
	mp_limb_t share[LIVE_SHARE_LIMBS];	/* of E */
};

struct live_draft {
	const struct live_public *public;	/* NULL once it is spent */
	const struct live_bases *bases;
	struct big v, m, lambda;
	struct big alpha, v_mask, m_mask, lambda_mask;
	struct big s, commitment;		/* S and P, without u */
	struct live_opening opening;
};

/* What the device keeps between its request and the answer. */
struct live_pending {
	struct live_statement statement;
	struct scalar factor;			/* s divided by the answer */
	u_char r0[LARCH_POINT_LEN], public[LARCH_POINT_LEN], h[LARCH_HASH_LEN];
};

/* The parameters must come from live_offer_fault(). */
void	live_tables_make(struct live_tables *, const struct live_public *);

/* The parameters and the tables must outlive the draft. */
void	live_draft_make(struct live_draft *, const struct live_public *,
	    const struct live_tables *);

/*
 * The claim must hold h, the note, and the record (rho G, yG + rho A) for a
 * new random rho. This fills in its R1, and wipes the draft whatever happens.
 * Returns NULL, or a phrase that names the fault.
 */
const char *live_query_make(struct live_query *, struct live_claim *,
	    struct live_pending *, struct live_draft *,
	    const struct live_signer *, const u_char r0[LARCH_POINT_LEN],
	    const struct scalar *y, const struct scalar *rho);

/*
 * Gives the signature only if it verifies under X + yG. Otherwise it returns
 * an error, and r and s are zero.
 */
int	live_query_finish(u_char r[LARCH_SCALAR_LEN],
	    u_char s[LARCH_SCALAR_LEN], const struct live_pending *,
	    const u_char answer[LARCH_SCALAR_LEN])
	    __attribute__((warn_unused_result));

/*
 * The rest are the parts of the above. A quorum of logs needs them one by one,
 * as it has one claim for several queries, and a new E for each.
 */

void	live_bases_make(struct live_bases *, const struct live_public *);

/*
 * Makes a draft. "share" is a table for E. If that is NULL, the draft needs
 * live_draft_add_share() before it is used.
 */
void	live_draft_start(struct live_draft *, const struct live_public *,
	    const struct live_bases *, const mp_limb_t *share);
void	live_draft_add_share(struct live_draft *, const mp_limb_t *share);

/*
 * Draws k1 and fills in R1, for a claim as live_query_make() takes it. The
 * answer that "pending" then expects is (x + t)/k0. Returns NULL, or a phrase
 * that names the fault.
 */
const char *live_claim_blind(struct live_claim *, struct live_pending *,
	    const struct live_signer *, const u_char r0[LARCH_POINT_LEN],
	    const struct scalar *y);

/*
 * Makes S and its proof, whose challenge starts from "context", and gives 1/v.
 * It wipes the draft whatever happens. Returns NULL, or names the fault.
 */
const char *live_draft_spend(struct live_query *, struct scalar *v_inverse,
	    struct live_draft *, const u_char context[HASH_LEN],
	    const struct live_statement *, const struct scalar *y,
	    const struct scalar *rho);

/*
 * The steps of live_draft_spend() that involve u, for the test of their timing.
 * The first completes S and P, and the second answers the query's challenge.
 */
void	live_draft_complete(struct live_query *, struct live_draft *,
	    const struct big *u);
void	live_draft_respond(struct live_query *, const struct live_draft *,
	    const struct big *u, const struct scalar *w,
	    const struct scalar *w_mask);

#endif /* LARCH_SCHEME_LIVE_DEVICE_QUERY_H */

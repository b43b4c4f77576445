/* SPDX-License-Identifier: ISC */
/* The device's arithmetic for a signature with a quorum of logs. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "ssherr.h"

#include "larch/math/shamir.h"
#include "larch/scheme/quorum/device/query.h"

void
quorum_tables_make(struct quorum_tables *t, const struct live_public *public)
{
	live_bases_make(&t->theirs, public);
	quorum_commit_tables_make(&t->ours, &public->device);
}

void
quorum_leg_start(struct quorum_leg *leg, const struct live_public *public,
    const struct quorum_tables *tables)
{
	live_draft_start(&leg->draft, public, &tables->theirs, NULL);
	leg->tables = tables;
	leg->step = QUORUM_LEG_STARTED;
}

/* Returns the fault. */
static const char *
abandon(struct quorum_leg *leg, const char *fault)
{
	/* With sanitizers, gcc misjudges this size for explicit_bzero(). */
	sodium_memzero(&leg->draft, sizeof(leg->draft));
	explicit_bzero(&leg->v_inverse, sizeof(leg->v_inverse));
	leg->step = QUORUM_LEG_SPENT;
	return fault;
}

/* The three powers of E share one table, and so one run of squarings. */
const char *
quorum_leg_fault(struct quorum_leg *leg, const struct quorum_place *place,
    const struct quorum_nonce *nonce)
{
	const struct live_public *public = leg->draft.public;
	struct quorum_bases bases;
	struct big share;
	const char *fault;

	if (leg->step != QUORUM_LEG_STARTED)
		return abandon(leg, "the draft of this request is spent");
	quorum_bases_init(&bases, public->parameters.paillier.n,
	    leg->tables->theirs.rho, &public->device, &leg->tables->ours);
	quorum_context(leg->context, public->context, place, nonce->r0,
	    nonce->share);
	BIG_LOAD(&share, nonce->share);
	comb_build(&bases.paillier, leg->powers, &share, LIVE_Z2_BITS);
	if ((fault = quorum_nonce_fault(nonce, leg->context, &bases,
	    leg->powers)) != NULL)
		return abandon(leg, fault);
	live_draft_add_share(&leg->draft, leg->powers);
	memcpy(leg->r0, nonce->r0, sizeof(leg->r0));
	leg->step = QUORUM_LEG_CHECKED;
	return NULL;
}

const char *
quorum_leg_query(struct live_query *q, struct quorum_leg *leg,
    const struct live_pending *pending, const struct scalar *y,
    const struct scalar *rho)
{
	const char *fault;

	if (leg->step != QUORUM_LEG_CHECKED)
		return abandon(leg, "this request has no unused, proven nonce");
	if (memcmp(leg->r0, pending->r0, sizeof(leg->r0)) != 0)
		return abandon(leg, "the logs do not agree on the nonce R0");
	if ((fault = live_draft_spend(q, &leg->v_inverse, &leg->draft,
	    leg->context, &pending->statement, y, rho)) != NULL)
		return abandon(leg, fault);
	leg->step = QUORUM_LEG_ASKED;
	return NULL;
}

/* Log i's answer opens to v_i (sigma_i + t kappa_i), a share of (x + t)/k0. */
int
quorum_finish(u_char sig_r[LARCH_SCALAR_LEN], u_char sig_s[LARCH_SCALAR_LEN],
    const struct live_pending *pending, uint32_t quorum,
    const struct quorum_leg *const legs[LARCH_MAX_LOGS],
    const struct quorum_share *const shares[LARCH_MAX_LOGS])
{
	struct {
		struct scalar sum, term;
		u_char answer[LARCH_SCALAR_LEN];
	} s = { 0 };
	struct scalar weight;
	uint32_t i;
	int r;

	for (i = 0; i < LARCH_MAX_LOGS; i++) {
		if (!QUORUM_HAS(quorum, i))
			continue;
		quorum_share_unpad(&s.term, quorum, i, shares);
		scalar_mul(&s.term, &s.term, &legs[i]->v_inverse);
		shamir_weight(&weight, quorum, i, 0);
		scalar_mul(&s.term, &s.term, &weight);
		scalar_add(&s.sum, &s.sum, &s.term);
	}
	scalar_store(s.answer, &s.sum);
	r = live_query_finish(sig_r, sig_s, pending, s.answer);
	explicit_bzero(&s, sizeof(s));
	return r;
}

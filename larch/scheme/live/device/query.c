/* SPDX-License-Identifier: ISC */
/* The device's arithmetic for a live signature. */

#include "includes.h"

#include <string.h>

#include "ssherr.h"

#include "larch/math/curve.h"
#include "larch/scheme/live/device/query.h"

#define PADDING(bits)	((bits) - 8 * LARCH_SCALAR_LEN)

#define SPENT		"the draft of this request is spent"

static void
paillier_ring(struct ring *ring, const struct live_public *public)
{
	struct big n;

	BIG_LOAD(&n, public->parameters.paillier.n);
	ring_init(ring, &n, MODULUS_BITS, 2);
}

static void
commit_ring(struct ring *ring, const struct live_public *public)
{
	struct big m;

	BIG_LOAD(&m, public->parameters.commit.m);
	ring_init(ring, &m, MODULUS_BITS, 1);
}

void
live_bases_make(struct live_bases *t, const struct live_public *public)
{
	const struct live_parameters *p = &public->parameters;
	struct big base, n2;
	struct ring ring;

	paillier_ring(&ring, public);
	paillier_base_var(&n2, &base, &p->paillier);
	comb_build(&ring, t->rho, &base, LIVE_Z4_BITS);

	commit_ring(&ring, public);
	BIG_LOAD(&base, p->commit.s[0]);
	comb_build(&ring, t->s1, &base, LIVE_Z1_BITS);
	BIG_LOAD(&base, p->commit.s[1]);
	comb_build(&ring, t->s2, &base, LIVE_Z2_BITS);
	BIG_LOAD(&base, p->commit.t);
	comb_build(&ring, t->t, &base, LIVE_Z3_BITS);
}

void
live_tables_make(struct live_tables *t, const struct live_public *public)
{
	struct ring ring;
	struct big base;

	live_bases_make(&t->bases, public);
	paillier_ring(&ring, public);
	BIG_LOAD(&base, public->parameters.share);
	comb_build(&ring, t->share, &base, LIVE_Z2_BITS);
}

void
live_draft_start(struct live_draft *d, const struct live_public *public,
    const struct live_bases *t, const mp_limb_t *share)
{
	const size_t terms = share == NULL ? 1 : 2;
	const struct comb_term s[] = {
		{ t->rho, &d->lambda, LIVE_LAMBDA_BITS },
		{ share, &d->v, LIVE_V_BITS }
	}, encrypted[] = {
		{ t->rho, &d->lambda_mask, LIVE_Z4_BITS },
		{ share, &d->v_mask, LIVE_Z2_BITS }
	}, commitment[] = {
		{ t->s2, &d->v, LIVE_V_BITS },
		{ t->t, &d->m, LIVE_M_BITS }
	}, committed[] = {
		{ t->s1, &d->alpha, LIVE_Z1_BITS },
		{ t->s2, &d->v_mask, LIVE_Z2_BITS },
		{ t->t, &d->m_mask, LIVE_Z3_BITS }
	};
	struct scalar v;
	struct ring ring;

	d->public = public;
	d->bases = t;
	scalar_random(&v);
	big_pad_scalar(&d->v, &v, PADDING(LIVE_V_BITS));
	explicit_bzero(&v, sizeof(v));
	big_random(&d->m, LIVE_M_BITS);
	big_random(&d->lambda, LIVE_LAMBDA_BITS);
	big_random(&d->alpha, LIVE_Z1_BITS);
	big_random(&d->v_mask, LIVE_Z2_BITS);
	big_random(&d->m_mask, LIVE_Z3_BITS);
	big_random(&d->lambda_mask, LIVE_Z4_BITS);

	paillier_ring(&ring, public);
	comb_power(&ring, &d->s, COMB_SPACING, s, terms);
	comb_power(&ring, &d->opening.encrypted, COMB_SPACING, encrypted,
	    terms);
	paillier_add(&d->opening.encrypted, &d->alpha, &ring.m);

	commit_ring(&ring, public);
	comb_power(&ring, &d->commitment, COMB_SPACING, commitment, 2);
	comb_power(&ring, &d->opening.committed, COMB_SPACING, committed, 3);
}

void
live_draft_make(struct live_draft *d, const struct live_public *public,
    const struct live_tables *t)
{
	live_draft_start(d, public, &t->bases, t->share);
}

void
live_draft_add_share(struct live_draft *d, const mp_limb_t *share)
{
	const struct comb_term terms[] = {
		{ share, &d->v, LIVE_V_BITS },
		{ share, &d->v_mask, LIVE_Z2_BITS }
	};
	struct big *product[] = { &d->s, &d->opening.encrypted }, n2, power;
	struct ring ring;
	int i;

	paillier_ring(&ring, d->public);
	big_mul(&n2, &ring.m, &ring.m);
	for (i = 0; i < 2; i++) {
		comb_power(&ring, &power, COMB_SPACING, &terms[i], 1);
		big_mul_mod(product[i], product[i], &power, &n2, PAILLIER_BITS);
	}
	explicit_bzero(&power, sizeof(power));
}

void
live_draft_complete(struct live_query *q, struct live_draft *d,
    const struct big *u)
{
	const struct comb_term term = { d->bases->s1, u, LIVE_U_BITS };
	struct ring ring;
	struct big power;

	paillier_ring(&ring, d->public);
	paillier_add(&d->s, u, &ring.m);
	BIG_STORE(q->s, &d->s);

	commit_ring(&ring, d->public);
	comb_power(&ring, &power, COMB_SPACING, &term, 1);
	big_mul_mod(&power, &power, &d->commitment, &ring.m, MODULUS_BITS);
	BIG_STORE(q->commitment, &power);
}

void
live_draft_respond(struct live_query *q, const struct live_draft *d,
    const struct big *u, const struct scalar *w, const struct scalar *w_mask)
{
	struct scalar z5;
	struct big e, z;

	BIG_LOAD(&e, q->e);
	big_mul_add(&z, &d->alpha, &e, u);
	BIG_STORE(q->z1, &z);
	big_mul_add(&z, &d->v_mask, &e, &d->v);
	BIG_STORE(q->z2, &z);
	big_mul_add(&z, &d->m_mask, &e, &d->m);
	BIG_STORE(q->z3, &z);
	big_mul_add(&z, &d->lambda_mask, &e, &d->lambda);
	BIG_STORE(q->z4, &z);
	big_to_scalar(&z5, &e);
	scalar_mul(&z5, &z5, w);
	scalar_add(&z5, &z5, w_mask);
	scalar_store(q->z5, &z5);
}

const char *
live_claim_blind(struct live_claim *claim, struct live_pending *pending,
    const struct live_signer *signer, const u_char r0[LARCH_POINT_LEN],
    const struct scalar *y)
{
	struct live_statement *st = &pending->statement;
	struct scalar k1, mu;
	const char *fault = "the log's nonce R0 is not a point";

	scalar_random(&k1);
	if (CURVE_SUM(claim->r1, { &k1, r0 }) != 0)
		goto out;
	fault = "the key's shares do not give a public key";
	if (curve_mul(pending->public, y, &scalar_one, signer->share) != 0 ||
	    (fault = live_statement_fault(st, signer, claim, r0)) != NULL)
		goto out;
	scalar_load(&mu, st->mu);
	scalar_mul(&k1, &k1, &mu);
	scalar_invert(&k1, &k1);
	scalar_mul(&pending->factor, &k1, &st->r);
	memcpy(pending->r0, r0, sizeof(pending->r0));
	memcpy(pending->h, claim->h, sizeof(pending->h));
 out:
	explicit_bzero(&k1, sizeof(k1));
	return fault;
}

const char *
live_draft_spend(struct live_query *q, struct scalar *v_inverse,
    struct live_draft *d, const u_char context[HASH_LEN],
    const struct live_statement *st, const struct scalar *y,
    const struct scalar *rho)
{
	struct {
		struct scalar v, t, w, w_mask;
		struct big u;
	} s;
	const char *fault = "the device's archive key is not a point";

	if (d->public == NULL)
		return SPENT;
	big_to_scalar(&s.v, &d->v);
	scalar_add(&s.t, y, &st->shift);
	scalar_mul(&s.t, &s.t, &s.v);
	big_pad_scalar(&s.u, &s.t, PADDING(LIVE_U_BITS));
	live_draft_complete(q, d, &s.u);

	scalar_mul(&s.w, &s.v, rho);
	scalar_random(&s.w_mask);
	if (live_link(&d->opening, st, &d->alpha, &d->v_mask, &s.w_mask) == 0) {
		live_challenge(q->e, context, st, q, &d->opening);
		live_draft_respond(q, d, &s.u, &s.w, &s.w_mask);
		scalar_invert(v_inverse, &s.v);
		fault = NULL;
	}
	explicit_bzero(&s, sizeof(s));
	explicit_bzero(d, sizeof(*d));
	return fault;
}

const char *
live_query_make(struct live_query *q, struct live_claim *claim,
    struct live_pending *pending, struct live_draft *d,
    const struct live_signer *signer, const u_char r0[LARCH_POINT_LEN],
    const struct scalar *y, const struct scalar *rho)
{
	struct scalar v_inverse;
	const char *fault;

	if (d->public == NULL)
		return SPENT;
	if ((fault = live_claim_blind(claim, pending, signer, r0, y)) == NULL &&
	    (fault = live_draft_spend(q, &v_inverse, d, d->public->context,
	    &pending->statement, y, rho)) == NULL)
		scalar_mul(&pending->factor, &pending->factor, &v_inverse);
	explicit_bzero(&v_inverse, sizeof(v_inverse));
	explicit_bzero(d, sizeof(*d));
	return fault;
}

int
live_query_finish(u_char sig_r[LARCH_SCALAR_LEN],
    u_char sig_s[LARCH_SCALAR_LEN], const struct live_pending *pending,
    const u_char answer[LARCH_SCALAR_LEN])
{
	struct scalar s;
	int r = SSH_ERR_SIGNATURE_INVALID;

	scalar_load(&s, answer);
	scalar_mul(&s, &s, &pending->factor);
	scalar_store(sig_r, &pending->statement.r);
	scalar_store(sig_s, &s);
	explicit_bzero(&s, sizeof(s));
	if (!scalar_is_reduced_var(answer) ||
	    (r = curve_verify(pending->public, pending->h, sig_r,
	    sig_s)) != 0) {
		explicit_bzero(sig_r, LARCH_SCALAR_LEN);
		explicit_bzero(sig_s, LARCH_SCALAR_LEN);
	}
	return r;
}

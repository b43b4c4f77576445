/* SPDX-License-Identifier: ISC */
/* The log's arithmetic for a live signature. */

#include "includes.h"

#include <string.h>

#include "ssherr.h"

#include "larch/math/curve.h"
#include "larch/scheme/live/log/answer.h"

void
live_verifier_init(struct live_verifier *v, const struct commit_key *key)
{
	struct big a;

	BIG_LOAD(&a, key->public.m);
	ring_init(&v->ring, &a, MODULUS_BITS, 1);
	BIG_LOAD(&a, key->public.t);
	comb_build(&v->ring, v->t, &a, LIVE_VERIFIER_BITS);
	BIG_LOAD(&v->logarithm[0], key->logarithm[0]);
	BIG_LOAD(&v->logarithm[1], key->logarithm[1]);
}

int
live_nonce_make(struct live_nonce *nonce)
{
	int r;

	scalar_random(&nonce->k0);
	r = curve_mul(nonce->r0, &nonce->k0, NULL, NULL);
	nonce->ready = r == 0;
	return r;
}

/*
 * The log knows how S1 and S2 follow from T, and how E follows from rho, so
 * each side of the proof's equations takes one long power, not three or two.
 */
void
live_opening_recover(struct live_opening *out, const struct live_verifier *v,
    const struct paillier *k, const struct live_key *key,
    const struct live_query *q, const struct big *p_inverse,
    const struct big *s_inverse)
{
	struct {
		struct big exponent, plaintext, opening;
	} s;
	const struct comb_term term = { v->t, &s.exponent, LIVE_VERIFIER_BITS };
	struct big e, z1, z2, power;

	BIG_LOAD(&e, q->e);
	BIG_LOAD(&z1, q->z1);
	BIG_LOAD(&z2, q->z2);

	BIG_LOAD(&s.exponent, q->z3);
	big_mul_add(&s.exponent, &s.exponent, &z1, &v->logarithm[0]);
	big_mul_add(&s.exponent, &s.exponent, &z2, &v->logarithm[1]);
	comb_power(&v->ring, &out->committed, COMB_SPACING, &term, 1);
	ring_power(&v->ring, &power, p_inverse, &e, LIVE_CHALLENGE_BITS);
	big_mul_mod(&out->committed, &out->committed, &power, &v->ring.m,
	    MODULUS_BITS);

	BIG_LOAD(&s.opening, key->opening[0]);
	big_mul_add(&s.plaintext, &z1, &z2, &s.opening);
	BIG_LOAD(&s.opening, key->opening[1]);
	BIG_LOAD(&s.exponent, q->z4);
	big_mul_add(&s.exponent, &s.exponent, &z2, &s.opening);
	paillier_encrypt(&out->encrypted, k, &s.plaintext, &s.exponent,
	    s_inverse, &e, LIVE_CHALLENGE_BITS);
	explicit_bzero(&s, sizeof(s));
}

static const char *
proof_fault(struct live_checked *c, const struct live_verifier *v,
    const struct live_key *key, const struct live_statement *st,
    const struct live_query *q)
{
	struct big p, p_inverse, s_inverse, z1, z2;
	struct live_opening opening;
	u_char e[LIVE_CHALLENGE_LEN];
	struct scalar z5;

	BIG_LOAD(&c->s, q->s);
	if (!big_is_unit_var(&c->s, &c->key.n2))
		return "the ciphertext S is not a unit";
	BIG_LOAD(&p, q->commitment);
	if (!big_is_unit_var(&p, &v->ring.m))
		return "the commitment P is not a unit";
	if (!scalar_is_reduced_var(q->z5))
		return "the response z5 is too large";

	BIG_LOAD(&z1, q->z1);
	BIG_LOAD(&z2, q->z2);
	scalar_load(&z5, q->z5);
	if (live_link(&opening, st, &z1, &z2, &z5) != 0)
		return "the proof's link to the record is the identity";
	big_invert_var(&p_inverse, &p, &v->ring.m);
	big_invert_var(&s_inverse, &c->s, &c->key.n2);
	live_opening_recover(&opening, v, &c->key, key, q, &p_inverse,
	    &s_inverse);
	live_challenge(e, key->context, st, q, &opening);
	return memcmp(e, q->e, sizeof(e)) == 0 ? NULL :
	    "the proof does not hold";
}

const char *
live_query_fault(struct live_checked *c, struct live_nonce *nonce,
    const struct live_verifier *v, const struct live_key *key,
    const struct live_signer *signer, const struct live_claim *claim,
    const struct live_query *q)
{
	const char *fault = "this connection has no unused nonce";
	struct live_statement st;

	paillier_load(&c->key, &key->paillier);
	if (nonce->ready &&
	    (fault = live_statement_fault(&st, signer, claim,
	    nonce->r0)) == NULL &&
	    (fault = proof_fault(c, v, key, &st, q)) == NULL) {
		memcpy(c->mu, st.mu, sizeof(c->mu));
		c->k0 = nonce->k0;
		c->ready = 1;
	} else
		explicit_bzero(c, sizeof(*c));
	explicit_bzero(nonce, sizeof(*nonce));
	return fault;
}

int
live_answer(u_char out[LARCH_SCALAR_LEN], struct live_checked *c)
{
	struct scalar p;
	int r = 0;

	if (!c->ready)
		return SSH_ERR_INVALID_ARGUMENT;
	if (paillier_decrypt(&p, &c->key, &c->s) == 0) {
		scalar_invert(&c->k0, &c->k0);
		scalar_mul(&p, &p, &c->k0);
		scalar_store(out, &p);
	} else
		r = SSH_ERR_LIBCRYPTO_ERROR;
	explicit_bzero(&p, sizeof(p));
	explicit_bzero(c, sizeof(*c));
	return r;
}

/* SPDX-License-Identifier: ISC */
/* One log's side of presigning. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/math/curve-many.h"
#include "larch/math/shamir.h"
#include "larch/threshold/powopen.h"
#include "larch/threshold/presign.h"

#define COEFFICIENT_LEN	16
#define NARRAYS		7

struct presign {
	uint32_t count;
	struct prss prss;
	struct scalar x, weight;	/* this log's share and its weight */
	u_char point[LARCH_POINT_LEN];	/* X */

	u_char view[LARCH_HASH_LEN];		/* of all that was opened */
	u_char expected[LARCH_POINT_LEN];	/* from the check under way */

	/* These have an element for each presignature. */
	u_char *nonces;			/* R0 */
	struct curve_term *terms;
	struct scalar *k, *w, *rho, *scratch;
	struct scalar *kappa;		/* at first a */
	struct scalar *sigma;		/* at first r */
	struct scalar *zero;		/* hides this log's part of M */
	struct scalar arrays[];
};

struct presign *
presign_new(uint32_t count, const u_char share[LARCH_SCALAR_LEN],
    const u_char point[LARCH_POINT_LEN])
{
	size_t n = count;
	size_t size = sizeof(struct presign) +
	    NARRAYS * n * sizeof(struct scalar);
	struct presign *p;

	if (count < 1 || count > RUN_MAX_BATCH ||
	    (p = sodium_malloc(size)) == NULL)
		return NULL;
	memset(p, 0, size);
	p->count = count;
	scalar_load(&p->x, share);
	memcpy(p->point, point, sizeof(p->point));
	p->k = p->arrays;
	p->w = p->k + n;
	p->rho = p->w + n;
	p->scratch = p->rho + n;
	p->kappa = p->scratch + n;
	p->sigma = p->kappa + n;
	p->zero = p->sigma + n;
	if ((p->nonces = calloc(n, LARCH_POINT_LEN)) == NULL ||
	    (p->terms = calloc(n, sizeof(*p->terms))) == NULL) {
		presign_free(p);
		return NULL;
	}
	return p;
}

void
presign_free(struct presign *p)
{
	if (p == NULL)
		return;
	free(p->nonces);
	free(p->terms);
	sodium_free(p);
}

void
presign_coefficients(struct scalar *rho, uint32_t count,
    const u_char view[LARCH_HASH_LEN])
{
	u_char index[4], bytes[COEFFICIENT_LEN];
	uint32_t i;

	for (i = 0; i < count; i++) {
		POKE_U32(index, i);
		larch_derive(bytes, sizeof(bytes), "larch-v2 presign rho", view,
		    LARCH_HASH_LEN, index, sizeof(index));
		scalar_load_mod(&rho[i], bytes, sizeof(bytes), &scalar_q);
	}
}

/* Writes weight * value + mask, which is this log's part of an opening. */
static int
put_part(struct presign *p, struct run *run, struct run_turn *t,
    struct scalar *value, const struct scalar *mask)
{
	u_char bytes[LARCH_SCALAR_LEN];

	scalar_mul(value, value, &p->weight);
	scalar_add(value, value, mask);
	scalar_store(bytes, value);
	return run_write(run, t->part, bytes, sizeof(bytes));
}

/* The first t + 1 logs' points fix R0, so only they send theirs. */
static int
give_nonces(struct presign *p, struct run *run, struct run_turn *t)
{
	uint32_t i, n = run->description.nlogs;
	struct scalar drawn[3];
	int r = 0;

	shamir_weight(&p->weight, RUN_FIRST(n), run->self, 0);
	for (i = 0; r == 0 && i < p->count; i++) {
		prss_random(drawn, &p->prss, i);
		p->k[i] = drawn[0];
		p->kappa[i] = drawn[1];
		p->sigma[i] = drawn[2];
		prss_zero(drawn, &p->prss, i);
		p->zero[i] = drawn[1];
		scalar_mul(&p->scratch[i], &p->kappa[i], &p->k[i]);
		r = put_part(p, run, t, &p->scratch[i], &drawn[0]);
	}
	explicit_bzero(drawn, sizeof(drawn));
	explicit_bzero(&p->prss, sizeof(p->prss));
	if (r != 0 || run->self > n / 2)
		return r;
	if (powopen_check(run, curve_mul_each(p->nonces, p->k, p->count),
	    RUN_INCONSISTENT, RUN_NOBODY) != 0)
		return -1;
	return run_write(run, t->part, p->nonces,
	    (size_t)p->count * LARCH_POINT_LEN);
}

/*
 * Adds an opening to the view, and reads its scalars. The coefficients are new
 * each time, since whoever knew them could add errors that cancel.
 */
static int
take_opening(struct presign *p, struct run *run, struct run_turn *t,
    size_t each, struct scalar *values)
{
	u_char bytes[LARCH_SCALAR_LEN];
	uint32_t i;

	if (sshbuf_len(t->opened) != p->count * each)
		return run_blame(&run->fault, RUN_BAD_OPENING, RUN_NOBODY);
	larch_derive(p->view, sizeof(p->view), "larch-v2 presign view", p->view,
	    sizeof(p->view), sshbuf_ptr(t->opened), sshbuf_len(t->opened));
	presign_coefficients(p->rho, p->count, p->view);
	for (i = 0; i < p->count; i++) {
		if (sshbuf_get(t->opened, bytes, sizeof(bytes)) != 0 ||
		    !scalar_is_reduced_var(bytes))
			return run_blame(&run->fault, RUN_BAD_OPENING,
			    RUN_NOBODY);
		scalar_load(&values[i], bytes);
	}
	return 0;
}

/* The combination of the values times a point, where NULL stands for G. */
static int
combine(u_char out[LARCH_POINT_LEN], const struct presign *p,
    const struct scalar *values, const u_char *point)
{
	struct scalar sum = { { 0 } }, term;
	uint32_t i;
	int r;

	for (i = 0; i < p->count; i++) {
		scalar_mul(&term, &p->rho[i], &values[i]);
		scalar_add(&sum, &sum, &term);
	}
	r = CURVE_SUM(out, { &sum, point });
	explicit_bzero(&sum, sizeof(sum));
	explicit_bzero(&term, sizeof(term));
	return r;
}

/* Shows the combination of this log's shares, each times its own R0. */
static int
show_on_nonces(struct presign *p, struct run *run, struct run_turn *t,
    const struct scalar *shares)
{
	u_char point[LARCH_POINT_LEN];
	size_t i;

	for (i = 0; i < p->count; i++) {
		scalar_mul(&p->scratch[i], &p->rho[i], &shares[i]);
		p->terms[i].scalar = &p->scratch[i];
		p->terms[i].point = p->nonces + i * LARCH_POINT_LEN;
	}
	if (powopen_check(run, curve_sum(point, p->terms, p->count),
	    RUN_INCONSISTENT, RUN_NOBODY) != 0)
		return -1;
	return powopen_send(run, t, p->view, point);
}

static int
end_check(const struct presign *p, struct run *run, struct run_turn *t,
    enum run_fault_kind fault)
{
	u_char opened[LARCH_POINT_LEN];

	if (powopen_receive(run, t, p->view, opened) != 0)
		return -1;
	if (memcmp(opened, p->expected, sizeof(opened)) != 0)
		return run_blame(&run->fault, fault, RUN_NOBODY);
	return 0;
}

static int
start_nonce_check(struct presign *p, struct run *run, struct run_turn *t)
{
	u_char point[LARCH_POINT_LEN];
	int r;

	memcpy(p->view, run->id, sizeof(p->view));
	if (take_opening(p, run, t, PRESIGN_WIRE_LEN, p->w) != 0)
		return -1;
	if ((r = sshbuf_get(t->opened, p->nonces,
	    (size_t)p->count * LARCH_POINT_LEN)) == 0 &&
	    (r = curve_sum_var(p->expected, p->rho, p->nonces, p->count)) == 0)
		r = combine(point, p, p->k, NULL);
	explicit_bzero(p->k, p->count * sizeof(*p->k));
	if (powopen_check(run, r, RUN_BAD_OPENING, RUN_NOBODY) != 0)
		return -1;
	return powopen_send(run, t, p->view, point);
}

static int
start_inverse_check(struct presign *p, struct run *run, struct run_turn *t)
{
	if (powopen_check(run, combine(p->expected, p, p->w, NULL),
	    RUN_BAD_INVERSE, RUN_NOBODY) != 0)
		return -1;
	return show_on_nonces(p, run, t, p->kappa);
}

static int
give_products(struct presign *p, struct run *run, struct run_turn *t)
{
	struct scalar *m = p->scratch;
	uint32_t i;

	if (scalar_invert_all(m, p->w, p->count, &scalar_q) != 0)
		return run_blame(&run->fault, RUN_BAD_INVERSE, RUN_NOBODY);
	for (i = 0; i < p->count; i++) {
		scalar_mul(&p->kappa[i], &p->kappa[i], &m[i]);
		scalar_mul(&m[i], &p->kappa[i], &p->x);
		scalar_add(&m[i], &m[i], &p->sigma[i]);
		if (put_part(p, run, t, &m[i], &p->zero[i]) != 0)
			return -1;
	}
	explicit_bzero(&p->x, sizeof(p->x));
	return 0;
}

static int
start_product_check(struct presign *p, struct run *run, struct run_turn *t)
{
	uint32_t i;

	if (take_opening(p, run, t, LARCH_SCALAR_LEN, p->scratch) != 0)
		return -1;
	for (i = 0; i < p->count; i++) {
		scalar_sub(&p->sigma[i], &p->scratch[i], &p->sigma[i]);
		p->scratch[i] = scalar_one;
	}
	if (powopen_check(run, combine(p->expected, p, p->scratch, p->point),
	    RUN_BAD_PRODUCT, RUN_NOBODY) != 0)
		return -1;
	return show_on_nonces(p, run, t, p->sigma);
}

int
presign_step(void *state, struct run *run, struct run_turn *t)
{
	struct presign *p = state;

	if (t->round <= PRSS_READY && prss_step(&p->prss, run, t) != 0)
		return -1;
	switch (t->round) {
	case PRSS_READY:
		return give_nonces(p, run, t);
	case PRESIGN_OPEN_NONCES:
		return start_nonce_check(p, run, t);
	case PRESIGN_OPEN_NONCES + 1:
		return end_check(p, run, t, RUN_BAD_NONCE) != 0 ? -1 :
		    start_inverse_check(p, run, t);
	case PRESIGN_OPEN_NONCES + 2:
		return end_check(p, run, t, RUN_BAD_INVERSE) != 0 ? -1 :
		    give_products(p, run, t);
	case PRESIGN_OPEN_PRODUCTS:
		return start_product_check(p, run, t);
	case PRESIGN_OPEN_PRODUCTS + 1:
		memcpy(run->transcript, p->view, sizeof(run->transcript));
		return end_check(p, run, t, RUN_BAD_PRODUCT);
	}
	return 0;
}

void
presign_get(const struct presign *p, uint32_t index, u_char r0[LARCH_POINT_LEN],
    struct scalar *kappa, struct scalar *sigma)
{
	memcpy(r0, p->nonces + (size_t)index * LARCH_POINT_LEN,
	    LARCH_POINT_LEN);
	*kappa = p->kappa[index];
	*sigma = p->sigma[index];
}

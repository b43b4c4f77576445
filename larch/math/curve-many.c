/* SPDX-License-Identifier: ISC */
/* Operations on many points of P-256 at once, on OpenSSL. */

#include "includes.h"

#include <stdlib.h>

#include "larch/math/curve-many.h"
#include "larch/math/curve-work.h"

/* OpenSSL makes a table for each point, and these fit into the cache. */
#define CHUNK	64

static int
encode(struct curve *c, u_char out[LARCH_POINT_LEN])
{
	return EC_POINT_point2oct(c->group, c->point,
	    POINT_CONVERSION_UNCOMPRESSED, out, LARCH_POINT_LEN,
	    c->ctx) == LARCH_POINT_LEN;
}

static int
load(struct curve *c, EC_POINT *out, const u_char *points, size_t i)
{
	return curve_decode(c, points + i * LARCH_POINT_LEN) &&
	    EC_POINT_copy(out, c->other) == 1;
}

static int
add(struct curve *c, EC_POINT *sum, const EC_POINT *p)
{
	return EC_POINT_add(c->group, sum, sum, p, c->ctx) == 1;
}

int
curve_mul_each(u_char *points, const struct scalar *k, size_t n)
{
	struct curve c;
	size_t i;
	int r = curve_open(&c);

	for (i = 0; r == 0 && i < n; i++) {
		if (!curve_mul_base(&c, &k[i]) ||
		    !encode(&c, points + i * LARCH_POINT_LEN))
			r = SSH_ERR_KEY_INVALID_EC_VALUE;
	}
	curve_close(&c);
	return r;
}

static int
add_chunk(struct curve *c, EC_POINT **p, BIGNUM **b, const struct scalar *k,
    const u_char *points, size_t n)
{
	size_t i;

	for (i = 0; i < n; i++) {
		if (!load(c, p[i], points, i) || !curve_bignum(b[i], &k[i]))
			return 0;
	}
	return EC_POINTs_mul(c->group, c->other, NULL, n, (const EC_POINT **)p,
	    (const BIGNUM **)b, c->ctx) == 1 && add(c, c->point, c->other);
}

int
curve_sum_var(u_char out[LARCH_POINT_LEN], const struct scalar *k,
    const u_char *points, size_t n)
{
	EC_POINT *p[CHUNK] = { NULL };
	BIGNUM *b[CHUNK] = { NULL };
	struct curve c;
	size_t i;
	int r = curve_open(&c);

	for (i = 0; r == 0 && i < n && i < CHUNK; i++) {
		if ((p[i] = EC_POINT_new(c.group)) == NULL ||
		    (b[i] = BN_new()) == NULL)
			r = SSH_ERR_ALLOC_FAIL;
	}
	for (i = 0; r == 0 && i < n; i += CHUNK) {
		if (!add_chunk(&c, p, b, k + i, points + i * LARCH_POINT_LEN,
		    n - i < CHUNK ? n - i : CHUNK))
			r = SSH_ERR_KEY_INVALID_EC_VALUE;
	}
	if (r == 0 && !encode(&c, out))
		r = SSH_ERR_KEY_INVALID_EC_VALUE;
	for (i = 0; i < CHUNK; i++) {
		EC_POINT_free(p[i]);
		BN_free(b[i]);
	}
	curve_close(&c);
	return r;
}

/* f(0) = f(1) + (f(1) - f(2)) + (f(1) - 2 f(2) + f(3)), and so on. */
static int
extrapolate(struct curve *c, EC_POINT **d, size_t n)
{
	size_t i;

	if (EC_POINT_copy(c->point, d[0]) != 1)
		return 0;
	while (--n > 0) {
		for (i = 0; i < n; i++) {
			if (EC_POINT_copy(c->other, d[i + 1]) != 1 ||
			    EC_POINT_invert(c->group, c->other, c->ctx) != 1 ||
			    !add(c, d[i], c->other))
				return 0;
		}
		if (!add(c, c->point, d[0]))
			return 0;
	}
	return 1;
}

int
curve_extrapolate_var(u_char *points, const u_char * const rows[], size_t nrows,
    size_t n)
{
	EC_POINT *d[CURVE_MAX_ROWS] = { NULL };
	struct curve c;
	size_t i, j;
	int ok = 1, r = curve_open(&c);

	if (nrows < 1 || nrows > CURVE_MAX_ROWS)
		r = SSH_ERR_INVALID_ARGUMENT;
	for (j = 0; r == 0 && j < nrows; j++) {
		if ((d[j] = EC_POINT_new(c.group)) == NULL)
			r = SSH_ERR_ALLOC_FAIL;
	}
	for (i = 0; r == 0 && i < n; i++) {
		for (j = 0; ok && j < nrows; j++)
			ok = load(&c, d[j], rows[j], i);
		if (!ok || !extrapolate(&c, d, nrows) ||
		    !encode(&c, points + i * LARCH_POINT_LEN))
			r = SSH_ERR_KEY_INVALID_EC_VALUE;
	}
	for (j = 0; j < CURVE_MAX_ROWS; j++)
		EC_POINT_free(d[j]);
	curve_close(&c);
	return r;
}

int
curve_check_all(const u_char *points, size_t n)
{
	struct curve c;
	size_t i;
	int r = curve_open(&c);

	for (i = 0; r == 0 && i < n; i++) {
		if (!curve_decode(&c, points + i * LARCH_POINT_LEN))
			r = SSH_ERR_KEY_INVALID_EC_VALUE;
	}
	curve_close(&c);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Evaluates and interpolates polynomials, also in the exponent. */

#include "includes.h"

#include <string.h>

#include "larch/math/curve-many.h"
#include "larch/math/shamir.h"

static void
multiply_by_difference(struct scalar *product, uint32_t a, uint32_t b)
{
	struct scalar first = { { a } }, second = { { b } };

	scalar_sub(&first, &first, &second);
	scalar_mul(product, product, &first);
}

void
shamir_weight(struct scalar *out, uint32_t set, uint32_t position, uint32_t at)
{
	struct scalar above = scalar_one, below = scalar_one;
	uint32_t j;

	for (j = 0; set != 0; j++, set >>= 1) {
		if (!(set & 1) || j == position)
			continue;
		multiply_by_difference(&above, at, j + 1);
		multiply_by_difference(&below, position + 1, j + 1);
	}
	scalar_invert(&below, &below);
	scalar_mul(out, &above, &below);
}

void
shamir_share(struct scalar *out, const struct scalar *terms, size_t n,
    uint32_t position)
{
	const struct scalar x = { { position + 1 } };

	memset(out, 0, sizeof(*out));
	while (n-- > 0) {
		scalar_mul(out, out, &x);
		scalar_add(out, out, &terms[n]);
	}
}

int
shamir_share_point(u_char out[LARCH_POINT_LEN], const u_char *commitments,
    size_t n, uint32_t position)
{
	struct scalar powers[SHAMIR_MAX_TERMS] = { { { 1 } } };
	size_t i;

	for (i = 1; i < n; i++)
		powers[i].v[0] = powers[i - 1].v[0] * (position + 1);
	return curve_sum_var(out, powers, commitments, n);
}

/* The value at "at" of the polynomial through the first n points. */
static int
interpolate(u_char out[LARCH_POINT_LEN], const u_char *points, uint32_t n,
    uint32_t at)
{
	struct scalar weights[SHAMIR_MAX_TERMS];
	uint32_t i;
	int r;

	for (i = 0; i < n; i++)
		shamir_weight(&weights[i], (1U << n) - 1, i, at);
	r = curve_sum_var(out, weights, points, n);
	return r == SSH_ERR_KEY_INVALID_EC_VALUE ? LARCH_E_PROOF : r;
}

int
shamir_open_point(u_char out[LARCH_POINT_LEN], const u_char *points, uint32_t n)
{
	uint32_t i, quorum = n / 2 + 1;
	u_char expected[LARCH_POINT_LEN];
	int r;

	for (i = quorum; i < n; i++) {
		if ((r = interpolate(expected, points, quorum, i + 1)) != 0)
			return r;
		if (memcmp(expected, points + (size_t)i * LARCH_POINT_LEN,
		    sizeof(expected)) != 0)
			return LARCH_E_PROOF;
	}
	return interpolate(out, points, quorum, 0);
}

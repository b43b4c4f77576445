/* SPDX-License-Identifier: ISC */
/* Interpolation of Shamir's shares. */

#include "includes.h"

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

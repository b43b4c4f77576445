/* SPDX-License-Identifier: ISC */
/*
 * One row of a long multiplication, where ring.c spends nearly all its time.
 * Each version adds k times the n limbs of "a" to those of "t", and returns the
 * carry, in constant time. n must be a positive multiple of ROW_STEP.
 */

#ifndef LARCH_MATH_ROW_H
#define LARCH_MATH_ROW_H

#include <gmp.h>

#define ROW_STEP	((size_t)8)

typedef mp_limb_t row_fn(mp_limb_t *t, const mp_limb_t *a, mp_size_t n,
	    mp_limb_t k);

/* The fastest version for this processor. The portable one is GMP's. */
row_fn	*row_select(void);

#endif /* LARCH_MATH_ROW_H */

/* SPDX-License-Identifier: ISC */
/*
 * Operations on many points of P-256 at once. The rules of curve.h hold, and
 * the points of an array follow one another with no gap. Each function returns
 * 0, SSH_ERR_ALLOC_FAIL, or SSH_ERR_KEY_INVALID_EC_VALUE if a point is not on
 * the curve or a result is the identity.
 */

#ifndef LARCH_MATH_CURVE_MANY_H
#define LARCH_MATH_CURVE_MANY_H

#include "larch/math/curve.h"

/* Gives kG for each of n scalars k, which may be secret. */
int	curve_mul_each(u_char *points, const struct scalar *, size_t n)
	    __attribute__((warn_unused_result));

/*
 * The sum of n > 0 multiples, for public scalars only. It is about three times
 * as fast as curve_sum().
 */
int	curve_sum_var(u_char out[LARCH_POINT_LEN], const struct scalar *,
	    const u_char *points, size_t n) __attribute__((warn_unused_result));

#define CURVE_MAX_ROWS	3

/*
 * Row i has the values at i + 1 of n polynomials, each of a degree below the
 * number of rows. This gives their values at 0, by additions alone.
 */
int	curve_extrapolate_var(u_char *points, const u_char * const rows[],
	    size_t nrows, size_t n) __attribute__((warn_unused_result));

/* Returns 0 if all n are on the curve. */
int	curve_check_all(const u_char *points, size_t n)
	    __attribute__((warn_unused_result));

#endif /* LARCH_MATH_CURVE_MANY_H */

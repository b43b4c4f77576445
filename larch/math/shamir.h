/* SPDX-License-Identifier: ISC */
/*
 * Shamir's sharing modulo q, among n = 2t + 1 logs. The log at position i holds
 * the value at i + 1, and a set of logs is a mask of positions.
 */

#ifndef LARCH_MATH_SHAMIR_H
#define LARCH_MATH_SHAMIR_H

#include "larch/math/scalar.h"

/* A polynomial has t + 1 terms, and t is at most 2. */
#define SHAMIR_MAX_TERMS	3

/*
 * Lagrange's weight of one member's share, for the polynomial's value at the
 * coordinate "at". The secret is at 0. All inputs are public.
 */
void	shamir_weight(struct scalar *, uint32_t set, uint32_t position,
	    uint32_t at);

/* A log's share, in constant time. The constant term comes first. */
void	shamir_share(struct scalar *, const struct scalar *terms, size_t nterms,
	    uint32_t position);

/*
 * That share times G, from Feldman's commitments: each term times G. It fails
 * as curve_sum_var() does.
 */
int	shamir_share_point(u_char [LARCH_POINT_LEN], const u_char *commitments,
	    size_t nterms, uint32_t position)
	    __attribute__((warn_unused_result));

/*
 * POWOPEN of Damgard, Jakobsen, Nielsen, Pagter and Ostergaard. From every
 * log's share times some point, it gives the secret times that point. It is
 * LARCH_E_PROOF unless all n lie on one polynomial of degree t. The t + 1
 * honest logs fix that polynomial, so the others cannot change the result.
 */
int	shamir_open_point(u_char [LARCH_POINT_LEN], const u_char *points,
	    uint32_t n) __attribute__((warn_unused_result));

#endif /* LARCH_MATH_SHAMIR_H */

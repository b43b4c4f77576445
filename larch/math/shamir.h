/* SPDX-License-Identifier: ISC */
/*
 * Interpolation of Shamir's shares modulo q. The log at position i holds the
 * polynomial's value at i + 1, and a set of logs is a mask of positions.
 */

#ifndef LARCH_MATH_SHAMIR_H
#define LARCH_MATH_SHAMIR_H

#include "larch/math/scalar.h"

/*
 * Lagrange's weight of one member's share, for the polynomial's value at the
 * coordinate "at". The secret is at 0. All inputs are public.
 */
void	shamir_weight(struct scalar *, uint32_t set, uint32_t position,
	    uint32_t at);

#endif /* LARCH_MATH_SHAMIR_H */

/* SPDX-License-Identifier: ISC */
/* Looks up an entry of a table in constant time, by reading all of them. */

#ifndef LARCH_MATH_SELECT_H
#define LARCH_MATH_SELECT_H

#include <stddef.h>

#include <gmp.h>

/* Each entry has n limbs, and n must be a multiple of 8. */
void	select_entry(mp_limb_t *out, const mp_limb_t *table, size_t n,
	    size_t entries, size_t which);

#endif /* LARCH_MATH_SELECT_H */

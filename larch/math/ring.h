/* SPDX-License-Identifier: ISC */
/*
 * Montgomery multiplication modulo m or m^2, in constant time, for the tables
 * of comb.h. The modulus may be secret, as far as big.h allows.
 *
 * A residue is x R, where R is the power of two just above m. Modulo m^2 it is
 * kept as two digits in base m. The product of the two higher digits then
 * vanishes, so that a multiplication costs five eighths of the usual.
 *
 * A residue belongs to the ring that made it, and has ring_limbs() limbs.
 * Outputs may be inputs.
 */

#ifndef LARCH_MATH_RING_H
#define LARCH_MATH_RING_H

#include "larch/math/big.h"
#include "larch/math/row.h"

#define RING_MAX_BITS	(BIG_BITS / 2)

struct ring {
	struct big m;
	mp_limb_t inverse;	/* -1/m, modulo the base of a limb */
	mp_size_t n;		/* the limbs of m */
	int digits;
	row_fn *row;
};

/*
 * The ring modulo m^digits, for 1 or 2 digits. The modulus must be odd and
 * have exactly "bits" bits, a multiple of 512 up to RING_MAX_BITS.
 */
void	ring_init(struct ring *, const struct big *m, u_int bits, int digits);

mp_size_t ring_limbs(const struct ring *);

/* Loading reduces any number. */
void	ring_load(const struct ring *, mp_limb_t *, const struct big *);
void	ring_store(const struct ring *, struct big *, const mp_limb_t *);

/* It is faster if both factors are the same array. */
void	ring_mul(const struct ring *, mp_limb_t *, const mp_limb_t *,
	    const mp_limb_t *);

/* A power of a base that has no table, for an exponent below 2^ebits. */
void	ring_power(const struct ring *, struct big *, const struct big *base,
	    const struct big *exponent, u_int ebits);

#endif /* LARCH_MATH_RING_H */

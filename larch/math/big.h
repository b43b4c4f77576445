/* SPDX-License-Identifier: ISC */
/*
 * Unsigned integers of up to 6,144 bits, on GMP, for Paillier's scheme and its
 * proofs.
 *
 * Every number has the same width, so its size says nothing about its value.
 * A function takes the same time and touches the same addresses for all
 * values, unless its name ends in "_var": give those public numbers only.
 * Sizes in bits are always public. GMP looks up the highest and the lowest
 * byte of a modulus in small tables, so those two bytes are not hidden.
 *
 * A modulus comes with its size in bits, which may overstate the true size
 * only within the highest limb. Outputs may be inputs. Nothing here fails for
 * lack of memory, and the caller wipes the numbers that it owns.
 */

#ifndef LARCH_MATH_BIG_H
#define LARCH_MATH_BIG_H

#include "larch/math/scalar.h"

#define BIG_BITS	6144
#define BIG_LIMBS(bits)	(((bits) + GMP_NUMB_BITS - 1) / GMP_NUMB_BITS)

struct big {
	mp_limb_t v[BIG_LIMBS(BIG_BITS)];
};

extern const struct big big_one;

/* Big-endian, of at most BIG_BITS / 8 bytes. Storing drops the higher bytes. */
void	big_load(struct big *, const u_char *, size_t len);
void	big_store(u_char *, size_t len, const struct big *);

/* The same for a whole array. */
#define BIG_LOAD(b, array)	big_load((b), (array), sizeof(array))
#define BIG_STORE(array, b)	big_store((array), sizeof(array), (b))

/* A uniform number below 2^bits. */
void	big_random(struct big *, u_int bits);

/* The scalar plus a multiple of q. */
void	big_lift_scalar(struct big *, const struct scalar *,
	    const struct big *multiplier);

/* The same with a random multiplier below 2^bits. */
void	big_pad_scalar(struct big *, const struct scalar *, u_int bits);

/* The number modulo q. */
void	big_to_scalar(struct scalar *, const struct big *);

/* These wrap around at 2^BIG_BITS. big_mul_add() gives a + b c. */
void	big_add(struct big *, const struct big *, const struct big *);
void	big_sub(struct big *, const struct big *, const struct big *);
void	big_mul(struct big *, const struct big *, const struct big *);
void	big_mul_add(struct big *, const struct big *a, const struct big *b,
	    const struct big *c);

/* Divides by 2^bits, for any number of bits up to BIG_BITS. */
void	big_shift_right(struct big *, const struct big *, u_int bits);

/* Returns 1 if a < b, and otherwise 0. */
mp_limb_t big_less(const struct big *a, const struct big *b);

/* Either the quotient or the remainder may be NULL. */
void	big_divide(struct big *quotient, struct big *remainder,
	    const struct big *, const struct big *m, u_int mbits);

/* Both factors must be below 2^mbits. */
void	big_mul_mod(struct big *, const struct big *, const struct big *,
	    const struct big *m, u_int mbits);

/* The modulus must be odd, and the exponent below 2^ebits. */
void	big_power(struct big *, const struct big *base,
	    const struct big *exponent, u_int ebits, const struct big *m,
	    u_int mbits);

/* The modulus must be odd, and the number a unit below 2^mbits. */
void	big_invert(struct big *, const struct big *, const struct big *m,
	    u_int mbits);

/* The position of the highest bit that is set, counted from 1. */
u_int	big_bits_var(const struct big *);

/* Is the number below m, and has it no factor in common with m? */
int	big_is_unit_var(const struct big *, const struct big *m);

/* A composite may pass for a prime, with a negligible chance. */
int	big_is_prime_var(const struct big *);

/* Has the number a prime factor that is at most "bound"? */
int	big_has_factor_var(const struct big *, u_long bound);

/* The Jacobi symbol, for an odd m. */
int	big_jacobi_var(const struct big *, const struct big *m);

/* The number must be a unit. */
void	big_invert_var(struct big *, const struct big *, const struct big *m);

/* Multiplies "product" by a power of the base, modulo an m above 0. */
void	big_mul_power_var(struct big *product, const struct big *base,
	    const struct big *exponent, const struct big *m);

#endif /* LARCH_MATH_BIG_H */

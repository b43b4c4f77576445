/* SPDX-License-Identifier: ISC */
/* Wide integers, on GMP's side-channel silent functions. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/math/big.h"

#define N		BIG_LIMBS(BIG_BITS)
#define LIMB_LEN	sizeof(mp_limb_t)

/* GMP's read-only view of a number. It needs no clearing. */
#define VIEW(b)		mpz_roinit_n(&(__mpz_struct){ 0 }, (b)->v, N)

const struct big big_one = { { 1 } };

static void
set_limbs(struct big *out, const mp_limb_t *limbs, size_t n)
{
	memmove(out->v, limbs, n * LIMB_LEN);
	memset(out->v + n, 0, (N - n) * LIMB_LEN);
}

void
big_load(struct big *out, const u_char *p, size_t len)
{
	size_t i, limb;

	memset(out, 0, sizeof(*out));
	for (i = 0; i < len; i++) {
		limb = (len - 1 - i) / LIMB_LEN;
		out->v[limb] = out->v[limb] << 8 | p[i];
	}
}

void
big_store(u_char *p, size_t len, const struct big *a)
{
	size_t i;

	for (i = 0; i < len; i++)
		p[len - 1 - i] = a->v[i / LIMB_LEN] >> (8 * (i % LIMB_LEN));
}

void
big_random(struct big *out, u_int bits)
{
	u_char bytes[BIG_BITS / 8];
	size_t len = (bits + 7) / 8;

	randombytes_buf(bytes, len);
	bytes[0] &= 0xff >> (8 * len - bits);
	big_load(out, bytes, len);
	explicit_bzero(bytes, len);
}

void
big_lift_scalar(struct big *out, const struct scalar *a,
    const struct big *multiplier)
{
	struct big q, rest;

	set_limbs(&q, scalar_q.v, SCALAR_LIMBS);
	set_limbs(&rest, a->v, SCALAR_LIMBS);
	big_mul_add(out, &rest, &q, multiplier);
	explicit_bzero(&rest, sizeof(rest));
}

void
big_pad_scalar(struct big *out, const struct scalar *a, u_int bits)
{
	struct big multiplier;

	big_random(&multiplier, bits);
	big_lift_scalar(out, a, &multiplier);
	explicit_bzero(&multiplier, sizeof(multiplier));
}

void
big_to_scalar(struct scalar *out, const struct big *a)
{
	struct big q, rest;

	set_limbs(&q, scalar_q.v, SCALAR_LIMBS);
	big_divide(NULL, &rest, a, &q, 8 * LARCH_SCALAR_LEN);
	memcpy(out->v, rest.v, sizeof(out->v));
	explicit_bzero(&rest, sizeof(rest));
}

void
big_add(struct big *out, const struct big *a, const struct big *b)
{
	mpn_add_n(out->v, a->v, b->v, N);
}

void
big_sub(struct big *out, const struct big *a, const struct big *b)
{
	mpn_sub_n(out->v, a->v, b->v, N);
}

/* Multiplies the lowest n limbs of each factor, into 2n limbs. */
static void
multiply(mp_limb_t *wide, const struct big *a, const struct big *b, mp_size_t n)
{
	mp_limb_t scratch[mpn_sec_mul_itch(n, n) + 1];

	mpn_sec_mul(wide, a->v, n, b->v, n, scratch);
	explicit_bzero(scratch, sizeof(scratch));
}

void
big_mul(struct big *out, const struct big *a, const struct big *b)
{
	mp_limb_t wide[2 * N];

	multiply(wide, a, b, N);
	set_limbs(out, wide, N);
	explicit_bzero(wide, sizeof(wide));
}

void
big_mul_add(struct big *out, const struct big *a, const struct big *b,
    const struct big *c)
{
	struct big product;

	big_mul(&product, b, c);
	big_add(out, a, &product);
	explicit_bzero(&product, sizeof(product));
}

void
big_shift_right(struct big *out, const struct big *a, u_int bits)
{
	size_t limbs = bits / GMP_NUMB_BITS;

	set_limbs(out, a->v + limbs, N - limbs);
	if (bits % GMP_NUMB_BITS != 0)
		mpn_rshift(out->v, out->v, N, bits % GMP_NUMB_BITS);
}

mp_limb_t
big_less(const struct big *a, const struct big *b)
{
	struct big difference;
	mp_limb_t borrow = mpn_sub_n(difference.v, a->v, b->v, N);

	explicit_bzero(&difference, sizeof(difference));
	return borrow;
}

void
big_divide(struct big *quotient, struct big *remainder, const struct big *a,
    const struct big *m, u_int mbits)
{
	mp_size_t n = BIG_LIMBS(mbits);
	mp_limb_t scratch[mpn_sec_div_qr_itch(N, n)];
	struct big q = { { 0 } }, rest = *a;

	q.v[N - n] = mpn_sec_div_qr(q.v, rest.v, N, m->v, n, scratch);
	if (quotient != NULL)
		*quotient = q;
	if (remainder != NULL)
		set_limbs(remainder, rest.v, n);
	explicit_bzero(&q, sizeof(q));
	explicit_bzero(&rest, sizeof(rest));
	explicit_bzero(scratch, sizeof(scratch));
}

void
big_mul_mod(struct big *out, const struct big *a, const struct big *b,
    const struct big *m, u_int mbits)
{
	mp_size_t n = BIG_LIMBS(mbits);
	mp_limb_t wide[2 * N], scratch[mpn_sec_div_r_itch(2 * n, n)];

	multiply(wide, a, b, n);
	mpn_sec_div_r(wide, 2 * n, m->v, n, scratch);
	set_limbs(out, wide, n);
	explicit_bzero(wide, sizeof(wide));
	explicit_bzero(scratch, sizeof(scratch));
}

void
big_power(struct big *out, const struct big *base, const struct big *exponent,
    u_int ebits, const struct big *m, u_int mbits)
{
	mp_size_t n = BIG_LIMBS(mbits);
	mp_limb_t result[N], scratch[mpn_sec_powm_itch(N, ebits, n)];

	mpn_sec_powm(result, base->v, N, exponent->v, ebits, m->v, n, scratch);
	set_limbs(out, result, n);
	explicit_bzero(result, sizeof(result));
	explicit_bzero(scratch, sizeof(scratch));
}

void
big_invert(struct big *out, const struct big *a, const struct big *m,
    u_int mbits)
{
	mp_size_t n = BIG_LIMBS(mbits);
	mp_limb_t result[N], scratch[mpn_sec_invert_itch(n)];
	struct big copy = *a;

	mpn_sec_invert(result, copy.v, m->v, n, 2 * mbits, scratch);
	set_limbs(out, result, n);
	explicit_bzero(&copy, sizeof(copy));
	explicit_bzero(result, sizeof(result));
	explicit_bzero(scratch, sizeof(scratch));
}

/* Stores a result of GMP's, and clears it. */
static void
take(struct big *out, mpz_t z)
{
	set_limbs(out, mpz_limbs_read(z), mpz_size(z));
	mpz_clear(z);
}

u_int
big_bits_var(const struct big *a)
{
	return mpn_zero_p(a->v, N) ? 0 : mpz_sizeinbase(VIEW(a), 2);
}

/* Is the greatest common divisor of these two 1? */
static int
coprime(mpz_srcptr a, mpz_srcptr b)
{
	mpz_t divisor;
	int yes;

	mpz_init(divisor);
	mpz_gcd(divisor, a, b);
	yes = mpz_cmp_ui(divisor, 1) == 0;
	mpz_clear(divisor);
	return yes;
}

int
big_is_unit_var(const struct big *a, const struct big *m)
{
	return big_less(a, m) && coprime(VIEW(a), VIEW(m));
}

int
big_is_prime_var(const struct big *a)
{
	/* With no more than 24 rounds, GMP runs the Baillie-PSW test alone. */
	return mpz_probab_prime_p(VIEW(a), 24) != 0;
}

int
big_has_factor_var(const struct big *a, u_long bound)
{
	mpz_t primes;
	int yes;

	mpz_init(primes);
	mpz_primorial_ui(primes, bound);
	yes = !coprime(VIEW(a), primes);
	mpz_clear(primes);
	return yes;
}

int
big_jacobi_var(const struct big *a, const struct big *m)
{
	return mpz_jacobi(VIEW(a), VIEW(m));
}

void
big_invert_var(struct big *out, const struct big *a, const struct big *m)
{
	mpz_t inverse;

	mpz_init(inverse);
	if (!mpz_invert(inverse, VIEW(a), VIEW(m)))
		mpz_set_ui(inverse, 0);
	take(out, inverse);
}

void
big_mul_power_var(struct big *product, const struct big *base,
    const struct big *exponent, const struct big *m)
{
	mpz_t z;

	mpz_init(z);
	mpz_powm(z, VIEW(base), VIEW(exponent), VIEW(m));
	mpz_mul(z, z, VIEW(product));
	mpz_mod(z, z, VIEW(m));
	take(product, z);
}

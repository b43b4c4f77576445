/* SPDX-License-Identifier: ISC */
/* Montgomery multiplication modulo m or m^2. */

#include "includes.h"

#include <string.h>

#include "larch/math/ring.h"
#include "larch/math/select.h"

#define WIDE	BIG_LIMBS(BIG_BITS + RING_MAX_BITS)

/* Below this size, the additions cost more than the method saves. */
#define KARATSUBA_LIMBS	48

/* The bits of an exponent that ring_power() takes at a time. */
#define WINDOW	4

void
ring_init(struct ring *r, const struct big *m, u_int bits, int digits)
{
	mp_limb_t x = m->v[0];
	int i;

	/* An odd number is its own inverse in 3 bits. A step doubles that. */
	for (i = 0; i < 5; i++)
		x *= 2 - m->v[0] * x;
	r->m = *m;
	r->inverse = -x;
	r->n = BIG_LIMBS(bits);
	r->digits = digits;
	r->row = row_select();
}

mp_size_t
ring_limbs(const struct ring *r)
{
	return r->digits * r->n;
}

void
ring_load(const struct ring *r, mp_limb_t *out, const struct big *a)
{
	mp_size_t n = r->n, len = BIG_LIMBS(BIG_BITS) + n;
	mp_limb_t wide[WIDE] = { 0 }, quotient[WIDE];
	mp_limb_t scratch[mpn_sec_div_qr_itch(len, n)];

	memcpy(wide + n, a->v, sizeof(a->v));
	quotient[len - n] = mpn_sec_div_qr(quotient, wide, len, r->m.v, n,
	    scratch);
	mpn_copyi(out, wide, n);
	if (r->digits == 2) {
		mpn_sec_div_qr(wide, quotient, len - n + 1, r->m.v, n, scratch);
		mpn_copyi(out + n, quotient, n);
	}
	explicit_bzero(wide, sizeof(wide));
	explicit_bzero(quotient, sizeof(quotient));
	explicit_bzero(scratch, sizeof(scratch));
}

void
ring_store(const struct ring *r, struct big *out, const mp_limb_t *a)
{
	struct big digits = { { 0 } }, high = { { 0 } };

	ring_mul(r, digits.v, a, big_one.v);
	mpn_copyi(high.v, digits.v + r->n, r->n);
	mpn_zero(digits.v + r->n, r->n);
	big_mul_add(out, &digits, &high, &r->m);
	explicit_bzero(&digits, sizeof(digits));
	explicit_bzero(&high, sizeof(high));
}

/* Counters here are unsigned, as -ftrapv makes each signed sum a call. */
static void
schoolbook(const struct ring *r, mp_limb_t *t, const mp_limb_t *a,
    const mp_limb_t *b, size_t n)
{
	size_t i;

	memset(t, 0, n * sizeof(*t));
	for (i = 0; i < n; i++)
		t[n + i] = r->row(t + i, a, n, b[i]);
}

/*
 * One step of Karatsuba's method, for factors of 2h limbs. The middle term is
 * the product of the halves' sums, less the lowest and the highest term.
 */
static void
karatsuba(const struct ring *r, mp_limb_t *t, const mp_limb_t *a,
    const mp_limb_t *b, size_t h)
{
	mp_limb_t space[5 * h], a_carry, b_carry, top;
	mp_limb_t *a_sum = space, *b_sum = space + h, *middle = space + 2 * h;

	schoolbook(r, t, a, b, h);
	schoolbook(r, t + 2 * h, a + h, b + h, h);
	a_carry = mpn_add_n(a_sum, a, a + h, h);
	b_carry = mpn_add_n(b_sum, b, b + h, h);
	schoolbook(r, middle, a_sum, b_sum, h);
	top = a_carry & b_carry;
	top += mpn_cnd_add_n(a_carry, middle + h, middle + h, b_sum, h);
	top += mpn_cnd_add_n(b_carry, middle + h, middle + h, a_sum, h);
	top -= mpn_sub_n(middle, middle, t, 2 * h);
	top -= mpn_sub_n(middle, middle, t + 2 * h, 2 * h);
	memset(middle + 2 * h, 0, h * sizeof(*middle));
	middle[2 * h] = top;
	mpn_add_n(t + h, t + h, middle, 3 * h);
	explicit_bzero(space, sizeof(space));
}

static void
square(mp_limb_t *t, const mp_limb_t *a, mp_size_t n)
{
	mp_limb_t scratch[mpn_sec_sqr_itch(n) + 1];

	mpn_sec_sqr(t, a, n, scratch);
	explicit_bzero(scratch, sizeof(scratch));
}

static void
multiply(const struct ring *r, mp_limb_t *t, const mp_limb_t *a,
    const mp_limb_t *b)
{
	const size_t n = r->n;

	if (a == b)
		square(t, a, n);
	else if (n >= KARATSUBA_LIMBS && n % (2 * ROW_STEP) == 0)
		karatsuba(r, t, a, b, n / 2);
	else
		schoolbook(r, t, a, b, n);
}

/*
 * Finds the k below R for which t + k m is a multiple of R, and divides that
 * sum by R. Returns the limb that "out" has no room for, and destroys t.
 */
static mp_limb_t
divide_by_r(const struct ring *r, mp_limb_t *out, mp_limb_t *t, mp_limb_t *k)
{
	size_t i;

	/* A limb that has become zero keeps its row's carry until the end. */
	for (i = 0; i < (size_t)r->n; i++) {
		k[i] = t[i] * r->inverse;
		t[i] = r->row(t + i, r->m.v, r->n, k[i]);
	}
	return mpn_add_n(out, t + r->n, t, r->n);
}

/* Subtracts m unless that would go below zero. Returns 1 if it did. */
static mp_limb_t
reduce_once(const struct ring *r, mp_limb_t *a, mp_limb_t *top)
{
	mp_limb_t negative;

	*top -= mpn_sub_n(a, a, r->m.v, r->n);
	negative = *top >> (GMP_NUMB_BITS - 1);
	*top += mpn_cnd_add_n(negative, a, a, r->m.v, r->n);
	return 1 - negative;
}

/*
 * With digits (a0, a1) and (b0, b1), let a0 b0 + k m = t R. The product
 * divided by R is then t + m (a0 b1 + a1 b0 - k) / R, modulo m^2.
 */
void
ring_mul(const struct ring *r, mp_limb_t *out, const mp_limb_t *a,
    const mp_limb_t *b)
{
	mp_size_t n = r->n;
	mp_limb_t t[2 * n], cross[2 * n], k[2 * n], top, high = 0, carry;
	mp_limb_t scratch[mpn_sec_add_1_itch(n)];
	const int digits = r->digits;

	if (digits == 2) {
		multiply(r, cross, a, b + n);
		if (a != b)
			multiply(r, t, a + n, b);
		high = mpn_add_n(cross, cross, a == b ? cross : t, 2 * n);
	}
	multiply(r, t, a, b);
	top = divide_by_r(r, out, t, k);
	carry = reduce_once(r, out, &top);
	if (digits == 2) {
		mpn_zero(k + n, n);
		high -= mpn_sub_n(cross, cross, k, 2 * n);
		high += divide_by_r(r, out + n, cross, k);
		high += mpn_sec_add_1(out + n, out + n, n, carry, scratch);
		/* The higher digit is now below 3m. */
		reduce_once(r, out + n, &high);
		reduce_once(r, out + n, &high);
	}
	explicit_bzero(t, sizeof(t));
	explicit_bzero(cross, sizeof(cross));
	explicit_bzero(k, sizeof(k));
	explicit_bzero(scratch, sizeof(scratch));
}

void
ring_power(const struct ring *r, struct big *out, const struct big *base,
    const struct big *exponent, u_int ebits)
{
	const mp_size_t n = ring_limbs(r), entries = 1 << WINDOW;
	struct {
		mp_limb_t table[BIG_LIMBS(BIG_BITS) << WINDOW];
		struct big product, entry;
	} s;
	u_int at = (ebits + WINDOW - 1) / WINDOW * WINDOW;
	mp_size_t i;

	ring_load(r, s.table, &big_one);
	ring_load(r, s.table + n, base);
	for (i = 2; i < entries; i++)
		ring_mul(r, s.table + i * n, s.table + i / 2 * n,
		    s.table + (i - i / 2) * n);
	mpn_copyi(s.product.v, s.table, n);
	while (at > 0) {
		at -= WINDOW;
		for (i = 0; i < WINDOW; i++)
			ring_mul(r, s.product.v, s.product.v, s.product.v);
		select_entry(s.entry.v, s.table, n, entries,
		    exponent->v[at / GMP_NUMB_BITS] >> (at % GMP_NUMB_BITS) &
		    (entries - 1));
		ring_mul(r, s.product.v, s.product.v, s.entry.v);
	}
	ring_store(r, out, s.product.v);
	explicit_bzero(&s, sizeof(s));
}

/* SPDX-License-Identifier: ISC */
/* Powers of fixed bases from tables. */

#include "includes.h"

#include <string.h>

#include "larch/math/comb.h"
#include "larch/math/select.h"

/* Entry 2^i holds tooth i already. Every other entry is a product of those. */
static void
fill_block(const struct ring *r, mp_limb_t *block)
{
	mp_size_t n = ring_limbs(r);
	u_int i, rest;

	ring_load(r, block, &big_one);
	for (i = 1; i < COMB_ENTRIES; i++) {
		if ((rest = i & (i - 1)) != 0)
			ring_mul(r, block + i * n, block + rest * n,
			    block + (i - rest) * n);
	}
}

void
comb_build(const struct ring *r, mp_limb_t *table, const struct big *base,
    u_int ebits)
{
	mp_size_t n = ring_limbs(r);
	struct big power;
	u_int block, tooth, i;

	ring_load(r, power.v, base);
	for (block = 0; block < COMB_BLOCKS(ebits, COMB_SPACING); block++) {
		for (tooth = 0; tooth < COMB_TEETH; tooth++) {
			for (i = 0; block + tooth > 0 && i < COMB_SPACING; i++)
				ring_mul(r, power.v, power.v, power.v);
			mpn_copyi(table + (n << tooth), power.v, n);
		}
		fill_block(r, table);
		table += COMB_ENTRIES * n;
	}
	explicit_bzero(&power, sizeof(power));
}

void
comb_from_teeth(const struct ring *r, mp_limb_t *table,
    const struct big teeth[COMB_TEETH])
{
	u_int tooth;

	for (tooth = 0; tooth < COMB_TEETH; tooth++)
		ring_load(r, table + (ring_limbs(r) << tooth), &teeth[tooth]);
	fill_block(r, table);
}

/* The bits under a comb whose first tooth is at bit "at". */
static mp_size_t
reading(const struct big *exponent, u_int at, u_int spacing)
{
	mp_limb_t bits = 0;
	u_int tooth;

	for (tooth = 0; tooth < COMB_TEETH; tooth++, at += spacing)
		bits |= (exponent->v[at / GMP_NUMB_BITS] >>
		    (at % GMP_NUMB_BITS) & 1) << tooth;
	return bits;
}

void
comb_power(const struct ring *r, struct big *out, u_int spacing,
    const struct comb_term *terms, size_t nterms)
{
	mp_size_t n = ring_limbs(r);
	const struct comb_term *t;
	struct big product, entry = { { 0 } };
	u_int column = spacing, block;

	ring_load(r, product.v, &big_one);
	while (column-- > 0) {
		ring_mul(r, product.v, product.v, product.v);
		for (t = terms; t < terms + nterms; t++) {
			for (block = 0; block < COMB_BLOCKS(t->bits, spacing);
			    block++) {
				select_entry(entry.v,
				    t->table + block * COMB_ENTRIES * n, n,
				    COMB_ENTRIES, reading(t->exponent,
				    block * COMB_TEETH * spacing + column,
				    spacing));
				ring_mul(r, product.v, product.v, entry.v);
			}
		}
	}
	ring_store(r, out, product.v);
	explicit_bzero(&product, sizeof(product));
	explicit_bzero(&entry, sizeof(entry));
}

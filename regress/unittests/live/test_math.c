/* SPDX-License-Identifier: ISC */
/* Holds the constant-time arithmetic equal to GMP's ordinary functions. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "regress/unittests/live/world.h"

#define VIEW(b)	mpz_roinit_n(&(__mpz_struct){ 0 }, (b)->v, BIG_LIMBS(BIG_BITS))

static gmp_randstate_t state;
static mpz_t z;

/* Long runs of ones and zeros bring out mistakes with carries. */
static void
ragged(struct big *out, u_int bits)
{
	memset(out, 0, sizeof(*out));
	mpz_rrandomb(z, state, bits);
	mpn_copyi(out->v, mpz_limbs_read(z), mpz_size(z));
}

static void
assert_is_z(const struct big *a)
{
	ASSERT_INT_EQ(mpz_cmp(VIEW(a), z), 0);
}

static void
check_ring(u_int bits, int digits, row_fn *row)
{
	struct big m, modulus, a, b, x, y;
	struct ring ring;

	ragged(&m, bits);
	m.v[0] |= 1;
	ring_init(&ring, &m, bits, digits);
	ring.row = row;
	big_mul(&modulus, &m, digits == 2 ? &m : &big_one);
	ragged(&a, BIG_BITS);
	/* The largest residue makes the largest sums. */
	big_sub(&b, &modulus, &big_one);
	ring_load(&ring, x.v, &a);
	ring_load(&ring, y.v, &b);
	ring_mul(&ring, y.v, y.v, x.v);
	ring_mul(&ring, y.v, y.v, y.v);
	ring_store(&ring, &x, y.v);
	mpz_mul(z, VIEW(&a), VIEW(&b));
	mpz_powm_ui(z, z, 2, VIEW(&modulus));
	assert_is_z(&x);

	ragged(&b, 70);
	ring_power(&ring, &x, &a, &b, 70);
	mpz_powm(z, VIEW(&a), VIEW(&b), VIEW(&modulus));
	assert_is_z(&x);
}

static void
check_comb(u_int ebits)
{
	static mp_limb_t table[COMB_LIMBS(400, COMB_SPACING, PAILLIER_BITS)];
	struct big m, base, exponent, power;
	struct comb_term term = { table, &exponent, ebits };
	struct ring ring;

	ragged(&m, MODULUS_BITS);
	m.v[0] |= 1;
	ragged(&base, PAILLIER_BITS);
	ragged(&exponent, ebits);
	ring_init(&ring, &m, MODULUS_BITS, 2);
	comb_build(&ring, table, &base, ebits);
	comb_power(&ring, &power, COMB_SPACING, &term, 1);
	big_mul(&m, &m, &m);
	mpz_powm(z, VIEW(&base), VIEW(&exponent), VIEW(&m));
	assert_is_z(&power);
}

static void
check_prime(const struct big *p, u_long residue)
{
	struct big half;

	ASSERT_U_INT_EQ(big_bits_var(p), PRIME_BITS);
	ASSERT_INT_EQ(big_is_prime_var(p), 1);
	ASSERT_U_INT_EQ(p->v[0] % 8, residue);
	big_shift_right(&half, p, 1);
	ASSERT_INT_EQ(big_has_factor_var(&half, 1 << 20), 0);
}

/* A negative plaintext is N less its absolute value. */
static void
check_decryption(const struct paillier *k, int negative)
{
	struct big size, m, r, c;
	struct scalar expected, found;

	ragged(&size, PRIME_BITS - 2);
	big_to_scalar(&expected, &size);
	m = size;
	if (negative) {
		big_sub(&m, &k->n, &size);
		scalar_negate(&expected, &expected);
	}
	big_random(&r, PAILLIER_EXPONENT_BITS);
	paillier_encrypt(&c, k, &m, &r, NULL, NULL, 0);
	mpz_powm(z, VIEW(&k->teeth[0]), VIEW(&r), VIEW(&k->n2));
	big_mul_add(&m, &big_one, &m, &k->n);
	mpz_mul(z, z, VIEW(&m));
	mpz_mod(z, z, VIEW(&k->n2));
	assert_is_z(&c);
	ASSERT_INT_EQ(paillier_decrypt(&found, k, &c), 0);
	ASSERT_MEM_EQ(&found, &expected, sizeof(found));
}

void
test_math(void)
{
	struct paillier k;
	struct big d, a, b;
	int i;

	gmp_randinit_default(state);
	gmp_randseed_ui(state, randombytes_random());
	mpz_init(z);

	TEST_START("Montgomery products, with each version of a row");
	for (i = 0; i < 800; i++)
		check_ring(i & 1 ? PRIME_BITS : MODULUS_BITS, i & 2 ? 2 : 1,
		    i & 4 ? row_select() : mpn_addmul_1);
	TEST_DONE();

	TEST_START("combs, around the end of a block");
	check_comb(1);
	check_comb(COMB_TEETH * COMB_SPACING);
	check_comb(COMB_TEETH * COMB_SPACING + 1);
	check_comb(400);
	TEST_DONE();

	TEST_START("random numbers fill their width and no more");
	for (i = 0, d = big_one; i < 128; i++) {
		big_random(&a, LIVE_DF_BITS);
		if (big_less(&d, &a))
			d = a;
	}
	ASSERT_U_INT_EQ(big_bits_var(&d), LIVE_DF_BITS);
	TEST_DONE();

	TEST_START("tough primes");
	paillier_load(&k, &world.key.paillier);
	check_prime(&k.prime[0], 3);
	check_prime(&k.prime[1], 7);
	big_sub(&a, &k.prime[0], &big_one);
	big_sub(&b, &k.prime[1], &big_one);
	mpz_gcd(z, VIEW(&a), VIEW(&b));
	ASSERT_INT_EQ(mpz_cmp_ui(z, 2), 0);
	TEST_DONE();

	TEST_START("a plaintext keeps its sign");
	check_decryption(&k, 0);
	check_decryption(&k, 1);
	TEST_DONE();

	TEST_START("the group of FAC has prime order");
	ASSERT_INT_EQ(live_fac_prime(&d), 0);
	ASSERT_INT_EQ(big_is_prime_var(&d), 1);
	big_shift_right(&d, &d, 1);
	ASSERT_INT_EQ(big_is_prime_var(&d), 1);
	ASSERT_U_INT_GT(big_bits_var(&d), 2 * LIVE_FAC_FACTOR_BITS + 2);
	TEST_DONE();

	mpz_clear(z);
	gmp_randclear(state);
}

/* SPDX-License-Identifier: ISC */
/* Paillier's encryption, with the Chinese remainder theorem for the owner. */

#include "includes.h"

#include <string.h>

#include <openssl/bn.h>

#include "larch/math/paillier.h"

void
paillier_base_var(struct big *n2, struct big *rho,
    const struct paillier_public *public)
{
	struct big n, root;

	BIG_LOAD(&n, public->n);
	BIG_LOAD(&root, public->root);
	big_mul(n2, &n, &n);
	big_add(&n, &n, &n);
	*rho = big_one;
	big_mul_power_var(rho, &root, &n, n2);
}

void
paillier_from_primes(struct paillier_public *public, struct paillier_key *key,
    const struct big *p, const struct big *q)
{
	struct big a, b, n2, tooth, step = { { 0 } };
	u_int i;

	BIG_STORE(key->p, p);
	BIG_STORE(key->q, q);
	big_mul(&a, p, p);
	big_mul(&b, q, q);
	big_invert(&b, &b, &a, MODULUS_BITS);
	BIG_STORE(key->inverse, &b);

	/* A random number is a unit, unless it factors N by luck. */
	big_mul(&a, p, q);
	BIG_STORE(public->n, &a);
	big_random(&b, MODULUS_BITS + 128);
	big_divide(NULL, &b, &b, &a, MODULUS_BITS);
	BIG_STORE(public->root, &b);

	paillier_base_var(&n2, &tooth, public);
	step.v[PAILLIER_SPACING / GMP_NUMB_BITS] = 1;
	for (i = 0; i < COMB_TEETH; i++) {
		BIG_STORE(key->teeth[i], &tooth);
		a = tooth;
		tooth = big_one;
		big_mul_power_var(&tooth, &a, &step, &n2);
	}
}

int
paillier_generate(struct paillier_public *public, struct paillier_key *key)
{
	struct big primes[2];
	int r;

	if ((r = prime_pair(&primes[0], &primes[1])) == 0)
		paillier_from_primes(public, key, &primes[0], &primes[1]);
	explicit_bzero(primes, sizeof(primes));
	return r;
}

void
paillier_load(struct paillier *k, const struct paillier_key *key)
{
	u_int i;

	BIG_LOAD(&k->prime[0], key->p);
	BIG_LOAD(&k->prime[1], key->q);
	BIG_LOAD(&k->inverse, key->inverse);
	for (i = 0; i < 2; i++)
		big_mul(&k->square[i], &k->prime[i], &k->prime[i]);
	big_mul(&k->n, &k->prime[0], &k->prime[1]);
	big_mul(&k->n2, &k->n, &k->n);
	for (i = 0; i < COMB_TEETH; i++)
		BIG_LOAD(&k->teeth[i], key->teeth[i]);
}

void
paillier_add(struct big *c, const struct big *m, const struct big *n)
{
	struct big factor, n2;

	big_mul(&n2, n, n);
	big_mul_add(&factor, &big_one, m, n);
	big_mul_mod(c, c, &factor, &n2, PAILLIER_BITS);
	explicit_bzero(&factor, sizeof(factor));
}

/*
 * Garner's formula for the residues a[0] and a[1] modulo m[0] and m[1], where
 * "inverse" is 1/m[1] modulo m[0].
 */
static void
garner(struct big *out, const struct big a[2], const struct big m[2],
    const struct big *inverse, u_int bits)
{
	struct big t;

	/* As m[1] is below twice m[0], this cannot go below zero. */
	big_add(&t, &m[0], &m[0]);
	big_add(&t, &t, &a[0]);
	big_sub(&t, &t, &a[1]);
	big_divide(NULL, &t, &t, &m[0], bits);
	big_mul_mod(&t, &t, inverse, &m[0], bits);
	big_mul_add(out, &a[1], &t, &m[1]);
	explicit_bzero(&t, sizeof(t));
}

/* Gives 1/q modulo p. */
static void
prime_inverse(struct big *out, const struct paillier *k)
{
	big_mul(out, &k->inverse, &k->prime[1]);
	big_divide(NULL, out, out, &k->prime[0], PRIME_BITS);
}

void
paillier_join(struct big *out, const struct paillier *k, const struct big a[2])
{
	struct big inverse;

	prime_inverse(&inverse, k);
	garner(out, a, k->prime, &inverse, PRIME_BITS);
	explicit_bzero(&inverse, sizeof(inverse));
}

void
paillier_encrypt(struct big *out, const struct paillier *k, const struct big *m,
    const struct big *r, const struct big *c, const struct big *e, u_int ebits)
{
	struct {
		mp_limb_t table[COMB_LIMBS(PAILLIER_EXPONENT_BITS,
		    PAILLIER_SPACING, MODULUS_BITS)];
		struct ring ring;
		struct big half[2], power;
	} s;
	struct comb_term term = { s.table, r, PAILLIER_EXPONENT_BITS };
	u_int i;

	for (i = 0; i < 2; i++) {
		ring_init(&s.ring, &k->prime[i], PRIME_BITS, 2);
		comb_from_teeth(&s.ring, s.table, k->teeth);
		comb_power(&s.ring, &s.half[i], PAILLIER_SPACING, &term, 1);
		if (c == NULL)
			continue;
		ring_power(&s.ring, &s.power, c, e, ebits);
		big_mul_mod(&s.half[i], &s.half[i], &s.power, &k->square[i],
		    MODULUS_BITS);
	}
	garner(out, s.half, k->square, &k->inverse, MODULUS_BITS);
	paillier_add(out, m, &k->n);
	explicit_bzero(&s, sizeof(s));
}

static BIGNUM *
to_bignum(BN_CTX *ctx, const struct big *a)
{
	u_char bytes[PAILLIER_LEN];
	BIGNUM *n;

	BIG_STORE(bytes, a);
	if ((n = BN_CTX_get(ctx)) != NULL) {
		BN_set_flags(n, BN_FLG_CONSTTIME);
		n = BN_bin2bn(bytes, sizeof(bytes), n);
	}
	explicit_bzero(bytes, sizeof(bytes));
	return n;
}

/* This is half of the log's work, and OpenSSL does it twice as fast as GMP. */
int
paillier_decrypt(struct scalar *out, const struct paillier *k,
    const struct big *c)
{
	BIGNUM *base, *exponent, *modulus, *result;
	u_char bytes[MODULUS_LEN];
	struct big t;
	BN_CTX *ctx;
	int ok;

	if ((ctx = BN_CTX_secure_new()) == NULL)
		return -1;
	BN_CTX_start(ctx);
	big_divide(NULL, &t, c, &k->square[0], MODULUS_BITS);
	base = to_bignum(ctx, &t);
	big_sub(&t, &k->prime[0], &big_one);
	ok = base != NULL && (exponent = to_bignum(ctx, &t)) != NULL &&
	    (modulus = to_bignum(ctx, &k->square[0])) != NULL &&
	    (result = BN_CTX_get(ctx)) != NULL &&
	    BN_mod_exp_mont_consttime(result, base, exponent, modulus, ctx,
	    NULL) == 1 && BN_bn2binpad(result, bytes, sizeof(bytes)) > 0;
	if (ok) {
		BIG_LOAD(&t, bytes);
		paillier_plaintext(out, k, &t);
	}
	explicit_bzero(bytes, sizeof(bytes));
	explicit_bzero(&t, sizeof(t));
	BN_CTX_end(ctx);
	BN_CTX_free(ctx);
	return ok ? 0 : -1;
}

/*
 * Modulo p^2, c^(p - 1) is 1 - m q p. That gives m modulo p, which is enough
 * for a plaintext that is known to lie between -p/2 and p/2.
 */
void
paillier_plaintext(struct scalar *out, const struct paillier *k,
    const struct big *power)
{
	const struct big *p = &k->prime[0];
	struct {
		struct big t, inverse, half;
		struct scalar minus_m, p;
	} s;
	mp_limb_t wrapped;

	big_divide(&s.t, NULL, power, p, PRIME_BITS);
	prime_inverse(&s.inverse, k);
	big_mul_mod(&s.t, &s.t, &s.inverse, p, PRIME_BITS);

	/* Now t is -m, or p - m if m is positive. */
	big_shift_right(&s.half, p, 1);
	wrapped = big_less(&s.half, &s.t);
	big_to_scalar(&s.minus_m, &s.t);
	big_to_scalar(&s.p, p);
	memset(out, 0, sizeof(*out));
	mpn_cnd_add_n(wrapped, out->v, out->v, s.p.v, SCALAR_LIMBS);
	scalar_sub(out, out, &s.minus_m);
	explicit_bzero(&s, sizeof(s));
}

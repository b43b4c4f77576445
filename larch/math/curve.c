/* SPDX-License-Identifier: ISC */
/* The P-256 point operations that larch needs, on OpenSSL. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/ecdsa.h>
#include <openssl/obj_mac.h>

#include "ssherr.h"

#include "larch/math/curve-work.h"
#include "larch/math/curve.h"

int
curve_open(struct curve *c)
{
	memset(c, 0, sizeof(*c));
	if ((c->group = EC_GROUP_new_by_curve_name(
	    NID_X9_62_prime256v1)) == NULL ||
	    (c->point = EC_POINT_new(c->group)) == NULL ||
	    (c->other = EC_POINT_new(c->group)) == NULL ||
	    (c->ctx = BN_CTX_new()) == NULL ||
	    (c->a = BN_new()) == NULL || (c->b = BN_new()) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	BN_set_flags(c->a, BN_FLG_CONSTTIME);
	return 0;
}

void
curve_close(struct curve *c)
{
	BN_clear_free(c->a);
	BN_clear_free(c->b);
	BN_CTX_free(c->ctx);
	EC_POINT_clear_free(c->point);
	EC_POINT_clear_free(c->other);
	EC_GROUP_free(c->group);
}

/* OpenSSL would skip a nonce's leading zero bytes, so a 1 goes before them. */
int
curve_bignum(BIGNUM *out, const struct scalar *a)
{
	u_char bytes[1 + LARCH_SCALAR_LEN] = { 1 };
	int ok;

	scalar_store(bytes + 1, a);
	ok = BN_bin2bn(bytes, sizeof(bytes), out) != NULL &&
	    BN_clear_bit(out, 8 * LARCH_SCALAR_LEN) == 1;
	explicit_bzero(bytes, sizeof(bytes));
	return ok;
}

static int
to_coordinate(struct scalar *out, const BIGNUM *a)
{
	u_char bytes[LARCH_SCALAR_LEN];

	if (BN_bn2binpad(a, bytes, sizeof(bytes)) < 0)
		return 0;
	scalar_load_mod(out, bytes, sizeof(bytes), &scalar_p);
	explicit_bzero(bytes, sizeof(bytes));
	return 1;
}

int
curve_mul_base(struct curve *c, const struct scalar *a)
{
	return curve_bignum(c->a, a) &&
	    EC_POINT_mul(c->group, c->point, c->a, NULL, NULL, c->ctx) == 1;
}

/* OpenSSL checks that the point is on the curve. */
int
curve_decode(struct curve *c, const u_char p[LARCH_POINT_LEN])
{
	return p[0] == POINT_CONVERSION_UNCOMPRESSED &&
	    EC_POINT_oct2point(c->group, c->other, p, LARCH_POINT_LEN,
	    c->ctx) == 1;
}

/* OpenSSL is constant-time only when it is given one scalar at a time. */
static int
add_term(struct curve *c, const struct curve_term *term)
{
	int ok = curve_bignum(c->a, term->scalar);

	if (term->point == NULL)
		ok = ok && EC_POINT_mul(c->group, c->other, c->a, NULL, NULL,
		    c->ctx) == 1;
	else if (term->scalar == &scalar_one)
		ok = ok && curve_decode(c, term->point);
	else
		ok = ok && curve_decode(c, term->point) &&
		    EC_POINT_mul(c->group, c->other, NULL, c->other, c->a,
		    c->ctx) == 1;
	return ok &&
	    EC_POINT_add(c->group, c->point, c->point, c->other, c->ctx) == 1;
}

int
curve_sum(u_char out[LARCH_POINT_LEN], const struct curve_term *terms, size_t n)
{
	struct curve c;
	size_t i;
	int r;

	if ((r = curve_open(&c)) != 0)
		goto out;
	r = SSH_ERR_KEY_INVALID_EC_VALUE;
	for (i = 0; i < n; i++) {
		if (!add_term(&c, &terms[i]))
			goto out;
	}
	if (EC_POINT_point2oct(c.group, c.point, POINT_CONVERSION_UNCOMPRESSED,
	    out, LARCH_POINT_LEN, c.ctx) == LARCH_POINT_LEN)
		r = 0;
 out:
	curve_close(&c);
	return r;
}

int
curve_mul(u_char out[LARCH_POINT_LEN], const struct scalar *a,
    const struct scalar *b, const u_char *p)
{
	const struct curve_term terms[] = { { a, NULL }, { b, p } };

	return curve_sum(out, terms, p == NULL ? 1 : 2);
}

int
curve_is_point(const u_char p[LARCH_POINT_LEN])
{
	struct curve c;
	int yes = curve_open(&c) == 0 && curve_decode(&c, p);

	curve_close(&c);
	return yes;
}

void
curve_compress(u_char out[CURVE_COMPRESSED_LEN],
    const u_char p[LARCH_POINT_LEN])
{
	out[0] = POINT_CONVERSION_COMPRESSED | (p[LARCH_POINT_LEN - 1] & 1);
	memcpy(out + 1, p + 1, LARCH_SCALAR_LEN);
}

int
curve_expand(u_char out[LARCH_POINT_LEN], const u_char p[CURVE_COMPRESSED_LEN])
{
	struct curve c;
	int r;

	if ((r = curve_open(&c)) == 0 && (EC_POINT_oct2point(c.group, c.point,
	    p, CURVE_COMPRESSED_LEN, c.ctx) != 1 ||
	    EC_POINT_point2oct(c.group, c.point, POINT_CONVERSION_UNCOMPRESSED,
	    out, LARCH_POINT_LEN, c.ctx) != LARCH_POINT_LEN))
		r = SSH_ERR_KEY_INVALID_EC_VALUE;
	curve_close(&c);
	return r;
}

/*
 * Asking OpenSSL for each affine x would cost an inversion each, half as much
 * again as kG. So take Jacobian X and Z, and share one inversion: x = X/Z^2.
 */
int
curve_nonces(struct scalar *k, size_t n)
{
	struct curve c;
	struct scalar *z = NULL, *inverse;
	u_char x[LARCH_SCALAR_LEN];
	size_t i;
	int r;

	if ((r = curve_open(&c)) != 0)
		goto out;
	if ((z = calloc(n, 2 * sizeof(*z))) == NULL) {
		r = SSH_ERR_ALLOC_FAIL;
		goto out;
	}
	inverse = z + n;
	for (i = 0; i < n; i++) {
		if (!curve_mul_base(&c, &k[i]) ||
		    EC_POINT_get_Jprojective_coordinates_GFp(c.group, c.point,
		    c.a, NULL, c.b, c.ctx) != 1 ||
		    !to_coordinate(&k[i], c.a) || !to_coordinate(&z[i], c.b)) {
			r = SSH_ERR_LIBCRYPTO_ERROR;
			goto out;
		}
	}
	if ((r = scalar_invert_all(inverse, z, n, &scalar_p)) != 0)
		goto out;
	for (i = 0; i < n; i++) {
		scalar_mul_mod(&k[i], &k[i], &inverse[i], &scalar_p);
		scalar_mul_mod(&k[i], &k[i], &inverse[i], &scalar_p);
		scalar_store(x, &k[i]);
		scalar_load(&k[i], x);
	}
 out:
	explicit_bzero(x, sizeof(x));
	freezero(z, n * 2 * sizeof(*z));
	curve_close(&c);
	return r;
}

int
curve_verify(const u_char public[LARCH_POINT_LEN],
    const u_char digest[LARCH_HASH_LEN], const u_char sig_r[LARCH_SCALAR_LEN],
    const u_char sig_s[LARCH_SCALAR_LEN])
{
	struct curve c;
	ECDSA_SIG *sig = NULL;
	EC_KEY *key = NULL;
	int r;

	if ((r = curve_open(&c)) != 0)
		goto out;
	r = SSH_ERR_LIBCRYPTO_ERROR;
	if ((key = EC_KEY_new()) == NULL || (sig = ECDSA_SIG_new()) == NULL ||
	    EC_KEY_set_group(key, c.group) != 1 || !curve_decode(&c, public) ||
	    EC_KEY_set_public_key(key, c.other) != 1 ||
	    BN_bin2bn(sig_r, LARCH_SCALAR_LEN, c.a) == NULL ||
	    BN_bin2bn(sig_s, LARCH_SCALAR_LEN, c.b) == NULL ||
	    ECDSA_SIG_set0(sig, c.a, c.b) != 1)
		goto out;
	c.a = c.b = NULL;
	r = ECDSA_do_verify(digest, LARCH_HASH_LEN, sig, key) == 1 ?
	    0 : SSH_ERR_SIGNATURE_INVALID;
 out:
	ECDSA_SIG_free(sig);
	EC_KEY_free(key);
	curve_close(&c);
	return r;
}

/* SPDX-License-Identifier: ISC */
/*
 * The P-256 point operations that larch needs, on OpenSSL.
 *
 * Points are 65 bytes, uncompressed, and may come from anyone: each function
 * checks those that it takes. Scalars must be below q. Only the arguments that
 * are called secret below may be secret. Nothing is kept between calls, and
 * all functions are thread-safe. Any of them can fail for lack of memory.
 */

#ifndef LARCH_MATH_CURVE_H
#define LARCH_MATH_CURVE_H

#include "larch/math/scalar.h"

/*
 * aG + bP, or aG alone if P is NULL, in which case b is not read. Both may be
 * secret. SSH_ERR_KEY_INVALID_EC_VALUE if P is not on the curve or the result
 * is the identity.
 */
int	curve_mul(u_char out[LARCH_POINT_LEN], const struct scalar *a,
	    const struct scalar *b, const u_char *p);

/*
 * Replaces each of n > 0 secret scalars k by x(kG) mod q. None may be zero.
 * After a failure the array may still hold secrets, so the caller wipes it.
 */
int	curve_nonces(struct scalar *, size_t n);

/*
 * Returns 0 only for a valid ECDSA signature, and SSH_ERR_SIGNATURE_INVALID for
 * a wrong one. The caller must have hashed the message itself: anyone can make
 * a signature on some digest. Both s and q - s are accepted.
 */
int	curve_verify(const u_char public[LARCH_POINT_LEN],
	    const u_char digest[LARCH_HASH_LEN],
	    const u_char r[LARCH_SCALAR_LEN], const u_char s[LARCH_SCALAR_LEN]);

struct curve_term {
	const struct scalar *scalar;
	const u_char *point;	/* NULL stands for G */
};

/*
 * The sum of n multiples. Each is taken in constant time, but OpenSSL does not
 * promise that of adding them up. Fails if a point is not on the curve or the
 * sum is the identity. The output may be an input.
 */
int	curve_sum(u_char out[LARCH_POINT_LEN], const struct curve_term *,
	    size_t n) __attribute__((warn_unused_result));

/* The same for a list of terms, each written as { scalar, point }. */
#define CURVE_SUM(out, ...) \
	curve_sum((out), (const struct curve_term []){ __VA_ARGS__ }, \
	    sizeof((const struct curve_term []){ __VA_ARGS__ }) / \
	    sizeof(struct curve_term))

/* Is this a point on the curve? The identity has no encoding. */
int	curve_is_point(const u_char [LARCH_POINT_LEN]);

/* SEC 1's compressed form. Only a point may be compressed. */
#define CURVE_COMPRESSED_LEN	(1 + LARCH_SCALAR_LEN)

void	curve_compress(u_char [CURVE_COMPRESSED_LEN],
	    const u_char [LARCH_POINT_LEN]);
int	curve_expand(u_char [LARCH_POINT_LEN],
	    const u_char [CURVE_COMPRESSED_LEN])
	    __attribute__((warn_unused_result));

#endif /* LARCH_MATH_CURVE_H */

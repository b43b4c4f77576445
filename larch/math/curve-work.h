/* SPDX-License-Identifier: ISC */
/* OpenSSL's objects for one operation on P-256. Only larch/math uses this. */

#ifndef LARCH_MATH_CURVE_WORK_H
#define LARCH_MATH_CURVE_WORK_H

#include <openssl/bn.h>
#include <openssl/ec.h>

#include "larch/math/scalar.h"

struct curve {
	EC_GROUP *group;
	EC_POINT *point, *other;
	BN_CTX *ctx;
	BIGNUM *a, *b;
};

/* Returns 0 or an error. Call curve_close() even if it fails. */
int	curve_open(struct curve *);
void	curve_close(struct curve *);

/* The rest return 1, or 0 for a failure, as OpenSSL's functions do. */
int	curve_bignum(BIGNUM *, const struct scalar *);

/* Sets "point" to a multiple of G, in constant time. */
int	curve_mul_base(struct curve *, const struct scalar *);

/* Sets "other" to the point, if that is on the curve. */
int	curve_decode(struct curve *, const u_char [LARCH_POINT_LEN]);

#endif /* LARCH_MATH_CURVE_WORK_H */

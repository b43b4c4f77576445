/* SPDX-License-Identifier: ISC */
/*
 * Makes a batch of presignatures, after "Fast Threshold ECDSA with Honest
 * Majority". Each is a point R0 = kG with shares of kappa = 1/k and of
 * sigma = x/k, all of degree t.
 *
 * The logs draw k, a and a mask r. They open R0 and w = ak, so kappa = a/w.
 * Then they open M = kappa x + r, so sigma = M - r. The carrier adds up the
 * parts of each opening, and it or any log may add an error. So the logs check
 * three things among themselves, each on one random combination of the batch:
 *
 *	kG = R0,	a R0 = wG,	sigma R0 = X
 *
 * Nothing that depends on x leaves a log before the first two have passed.
 */

#ifndef LARCH_THRESHOLD_PRESIGN_H
#define LARCH_THRESHOLD_PRESIGN_H

#include "larch/threshold/prss.h"

/* The steps that take an opening. The step before each gives the parts. */
#define PRESIGN_OPEN_NONCES	3
#define PRESIGN_OPEN_PRODUCTS	6

/* The most that a presignature adds to one message. */
#define PRESIGN_WIRE_LEN	(LARCH_SCALAR_LEN + LARCH_POINT_LEN)

struct presign;

/* Takes this log's share of x, and X. Returns NULL if memory runs out. */
struct presign *presign_new(uint32_t count,
	    const u_char share[LARCH_SCALAR_LEN],
	    const u_char point[LARCH_POINT_LEN]);

/* Wipes it too. It may be NULL. */
void	presign_free(struct presign *);

/* The run's count must be the one that the state was made for. */
run_protocol presign_step;

/* One presignature, once the run is done. Only the quorum may keep it. */
void	presign_get(const struct presign *, uint32_t index,
	    u_char r0[LARCH_POINT_LEN], struct scalar *kappa,
	    struct scalar *sigma);

/* The coefficients of a random combination, from the hash of a view. */
void	presign_coefficients(struct scalar *, uint32_t count,
	    const u_char view[LARCH_HASH_LEN]);

#endif /* LARCH_THRESHOLD_PRESIGN_H */

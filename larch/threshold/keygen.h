/* SPDX-License-Identifier: ISC */
/*
 * Key generation: the logs draw shares of a random x, which never exists in one
 * place, and open X = xG.
 */

#ifndef LARCH_THRESHOLD_KEYGEN_H
#define LARCH_THRESHOLD_KEYGEN_H

#include "larch/threshold/prss.h"

/* It starts as zeros, and the caller wipes it. */
struct keygen {
	struct prss prss;

	/* The result, once the run is done. */
	u_char share[LARCH_SCALAR_LEN];
	u_char point[LARCH_POINT_LEN];
};

run_protocol keygen_step;

#endif /* LARCH_THRESHOLD_KEYGEN_H */

/* SPDX-License-Identifier: ISC */
/*
 * Pseudo-random secret sharing, after Cramer, Damgard and Ishai. Each quorum
 * has a seed, from which its logs draw any number of random sharings with no
 * further message. One quorum has only honest logs, and its seed keeps the sums
 * secret.
 *
 * A quorum's first log sends the seed, and could send different ones. So each
 * pair of logs then compares the seeds that both should have. Draw nothing
 * before that has passed: shares of inconsistent seeds must not be shown.
 */

#ifndef LARCH_THRESHOLD_PRSS_H
#define LARCH_THRESHOLD_PRSS_H

#include "larch/math/scalar.h"
#include "larch/relay/run.h"

/* One of five logs is in six quorums. */
#define PRSS_MAX_SEEDS	6

/* The step that ends the set-up, and in which drawing may start. */
#define PRSS_READY	2

/* It holds secrets, and starts as zeros. */
struct prss {
	uint32_t count, self, nlogs;
	struct prss_seed {
		uint32_t quorum;
		struct scalar weight;
		u_char seed[LARCH_SEED_LEN];
	} seeds[PRSS_MAX_SEEDS];
	u_char pairs[LARCH_MAX_LOGS][LARCH_SEED_LEN];
};

/* Takes steps 0 to PRSS_READY of a protocol. In the last it writes nothing. */
int	prss_step(struct prss *, struct run *, struct run_turn *)
	    __attribute__((warn_unused_result));

/* This log's shares, of degree t, of three random numbers for the index. */
void	prss_random(struct scalar [3], const struct prss *, uint32_t index);

/*
 * Three masks for the index. Each adds up to zero over all the logs, and is
 * otherwise random. That makes it a weighted share of zero, of degree 2t.
 */
void	prss_zero(struct scalar [3], const struct prss *, uint32_t index);

#endif /* LARCH_THRESHOLD_PRSS_H */

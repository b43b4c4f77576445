/* SPDX-License-Identifier: ISC */
/*
 * A dealing: a quorum of one epoch's logs gives the logs of another new shares
 * of each device's x. Either epoch may have a single log, whose share is x.
 *
 * Each dealer shares its own weighted share, and publishes Feldman's
 * commitments to the polynomial. Each receiver checks its shares against them,
 * and that their constant terms add up to X. The transcript shows that all
 * receivers had the same commitments.
 */

#ifndef LARCH_THRESHOLD_RESHARE_H
#define LARCH_THRESHOLD_RESHARE_H

#include "larch/relay/run.h"

struct reshare {
	uint32_t count;
	struct reshare_key {
		u_char point[LARCH_POINT_LEN];	/* X */
		/* A dealer's at first; a receiver's once the run is done. */
		u_char share[LARCH_SCALAR_LEN];
	} keys[];
};

/*
 * Makes room for at most LARCH_MAX_DEVICES keys, which the caller fills in, in
 * the same order at every log. Returns NULL if memory runs out.
 */
struct reshare *reshare_new(uint32_t count);

/* Wipes it too. It may be NULL. */
void	reshare_free(struct reshare *);

run_protocol reshare_step;

#endif /* LARCH_THRESHOLD_RESHARE_H */

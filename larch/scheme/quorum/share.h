/* SPDX-License-Identifier: ISC */
/*
 * One log's answer to a query, and the pads that keep it shut.
 *
 * Each log adds pads to its answer that only the quorum's other logs give out,
 * and each of those gives them only for the mu that it has recorded. Without
 * the pads, a thief who holds one log could have two others answer different
 * requests with one presignature, and solve for x.
 *
 * A quorum is a mask of positions in the list of logs.
 */

#ifndef LARCH_SCHEME_QUORUM_SHARE_H
#define LARCH_SCHEME_QUORUM_SHARE_H

#include "larch/owner/logs.h"
#include "larch/scheme/quorum/nonce.h"

#define QUORUM_HAS(quorum, position)	(((quorum) >> (position) & 1) != 0)

/* It is made of bytes. */
struct quorum_share {
	u_char p[LARCH_SCALAR_LEN];
	/* F(i->j) for each other log j of the quorum. The rest are zero. */
	u_char pad[LARCH_MAX_LOGS][LARCH_SCALAR_LEN];
};

/* What a log needs to pad its answers from one batch. The keys are secret. */
struct quorum_pads {
	uint32_t quorum, position;
	/* Shared with the log at each other position of the quorum. */
	u_char key[LARCH_MAX_LOGS][LARCH_SEED_LEN];
};

/* At a log: pads kappa Dec(S). */
void	quorum_share_pad(struct quorum_share *, const struct scalar *value,
	    const struct quorum_pads *, const struct quorum_place *,
	    const u_char mu[LARCH_HASH_LEN]);

/*
 * On the device: gives kappa Dec(S) of the log at "position", from the answers
 * of the whole quorum. The array is indexed by position.
 */
void	quorum_share_unpad(struct scalar *, uint32_t quorum, uint32_t position,
	    const struct quorum_share *const [LARCH_MAX_LOGS]);

#endif /* LARCH_SCHEME_QUORUM_SHARE_H */

/* SPDX-License-Identifier: ISC */
/*
 * The dishonest log keeps its part of every presignature in $LARCHD_LIES.loot,
 * even if it is not in the batch's quorum, and never erases that file. So a
 * thief who reads it can work out any answer of that log's, with no record.
 */

#ifndef REGRESS_LIAR_LOOT_H
#define REGRESS_LIAR_LOOT_H

#include "larch/scheme/quorum/share.h"

/* The file is an array of these, as they are in memory. */
struct loot {
	struct quorum_place place;
	struct quorum_pads pads;
	struct scalar kappa, sigma;
};

#endif /* REGRESS_LIAR_LOOT_H */

/* SPDX-License-Identifier: ISC */
/* Counts a device's presignatures by quorum, for the operator's listings. */

#ifndef LARCH_SCHEME_QUORUM_LOG_TALLY_H
#define LARCH_SCHEME_QUORUM_LOG_TALLY_H

#include "larch/log/store/scheme.h"

/*
 * Adds those of the epochs that serve here, and marks each of this log's
 * quorums, also one that has none left. Returns 0 or an error from db.h.
 */
int	quorum_tally(struct store *, const struct device *,
	    struct log_supply *);

#endif /* LARCH_SCHEME_QUORUM_LOG_TALLY_H */

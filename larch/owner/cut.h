/* SPDX-License-Identifier: ISC */
/*
 * Cuts: the heads up to which the owner lets records be dropped.
 *
 * An old code can sign cuts in its own epochs. So a reader takes them from its
 * anchor alone, and a log from the epochs that serve there. Pure.
 */

#ifndef LARCH_OWNER_CUT_H
#define LARCH_OWNER_CUT_H

#include "larch/owner/ledger.h"

/* Orders two struct larch_cut by device and then place, as for qsort(). */
int	larch_cut_order(const void *, const void *);

void	larch_codec_cuts(struct larch_codec *, struct larch_cuts *);

/* Does the first set have each cut of the second, or one that replaces it? */
int	larch_cuts_cover(const struct larch_cuts *, const struct larch_cuts *);

/*
 * Adds copies to a set that owns its array. Returns 0, SSH_ERR_ALLOC_FAIL, or
 * SSH_ERR_NO_BUFFER_SPACE above LARCH_MAX_CUTS. A failure changes nothing.
 */
int	larch_cuts_merge(struct larch_cuts *, const struct larch_cuts *more);

/*
 * Returns NULL if the epoch has no such cut, or is NULL itself. The pointer
 * lasts until the ledger's next document.
 */
const struct larch_cut *larch_epoch_cut(const struct larch_epoch *,
	    const u_char device[LARCH_ID_LEN],
	    const u_char place[LARCH_HASH_LEN]);

/*
 * Gives the highest "latest" and "logins" of a device's cuts. The time is 0
 * only if there is no cut, whatever its signer claims.
 */
struct larch_cut larch_epoch_pruned(const struct larch_epoch *,
	    const u_char device[LARCH_ID_LEN]);

#endif /* LARCH_OWNER_CUT_H */

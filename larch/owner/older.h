/* SPDX-License-Identifier: ISC */
/*
 * Each later list holds the recovery secret of the epoch before it, sealed for
 * the new code, even if the two are the same. The new code thus opens all that
 * the older ones did, such as the wraps of devices that a list names by id
 * alone.
 */

#ifndef LARCH_OWNER_OLDER_H
#define LARCH_OWNER_OLDER_H

#include "larch/owner/document.h"

/* Fills in "older" of a list whose epoch is set. */
void	larch_older_seal(struct larch_document *list,
	    const struct larch_recovery *newer,
	    const struct larch_recovery *older);

/*
 * Replaces the code's secret with the older one. Returns LARCH_E_WRONG_KEY, and
 * changes nothing, unless the list sealed it for that code.
 */
int	larch_older_open(struct larch_recovery *,
	    const struct larch_document *list)
	    __attribute__((warn_unused_result));

#endif /* LARCH_OWNER_OLDER_H */

/* SPDX-License-Identifier: ISC */
/*
 * What a client asks about the epochs of a ledger.
 *
 * Whoever has an old recovery code can go on signing lists out of that code's
 * epochs. So a client judges from an anchor, which is an epoch that it trusts.
 * All the epochs given to one call must be of the same ledger.
 */

#ifndef LARCH_OWNER_EPOCH_H
#define LARCH_OWNER_EPOCH_H

#include "larch/owner/ledger.h"

/*
 * If the anchor has a closure, only the epoch of that CLOSE and its descendants
 * matter. Otherwise all do, as they do if the anchor is NULL.
 */
int	larch_epoch_matters(const struct larch_epoch *anchor,
	    const struct larch_epoch *);

/* The highest epoch that matters, or NULL if the ledger is empty. */
const struct larch_epoch *larch_ledger_highest(const struct larch_ledger *,
	    const struct larch_epoch *anchor);

/*
 * The epoch's departure that covers this log in the list with this number, or
 * NULL. A legacy comes before a write-off, and then the one that covers most.
 * The pointer lasts until the ledger's next document. Ask only the anchor, as
 * an old code can sign departures in other epochs.
 *
 * A device's anchor may itself have an old code. So a departure that reaches
 * the epoch's own number does not count once the epoch has ended. For one of
 * its own logs it must be a write-off, and those must leave a quorum.
 */
const struct larch_departure *larch_epoch_departure(const struct larch_epoch *,
	    const u_char log[LARCH_HASH_LEN], uint32_t number);

/* The highest list that may yet replace or drop this epoch, or NULL. */
const struct larch_epoch *larch_epoch_attempt(const struct larch_ledger *,
	    const struct larch_epoch *);

/* Is there such a list? While there is, the epoch takes no device or entry. */
int	larch_epoch_is_changing(const struct larch_ledger *,
	    const struct larch_epoch *);

/* Has every epoch had one and the same log? Such an account needs no CLOSE. */
int	larch_ledger_is_in_place(const struct larch_ledger *);

/*
 * Finds the history that another ledger needs in order to take this epoch: its
 * list, the lists and closures that it refers to, and so on back to the first,
 * with their switches and RECEIPTS, and the epoch's own CLOSE. They are in the
 * ledger's order. The caller frees the array, but not the documents.
 */
int	larch_ledger_lineage(const struct larch_ledger *,
	    const struct larch_epoch *, const struct larch_document ***,
	    uint32_t *count) __attribute__((warn_unused_result));

#endif /* LARCH_OWNER_EPOCH_H */

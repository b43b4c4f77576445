/* SPDX-License-Identifier: ISC */
/*
 * One device's sealed names and entries, as each place that the owner's session
 * knows holds them. Nothing on a shelf has been checked.
 */

#ifndef LARCH_DEVICE_SHELVES_H
#define LARCH_DEVICE_SHELVES_H

#include "larch/device/catalog.h"
#include "larch/device/owner-session.h"

/* One for each of the survey's contacts, and then one for all the legacies. */
#define LARCH_SHELVES		(LARCH_MAX_CONTACTS + 1)
#define LARCH_LEGACY_SHELF	LARCH_MAX_CONTACTS

struct larch_shelf {
	struct larch_sealed_catalog sealed;	/* in the log's own order */
	int current;		/* its log is one of the epoch's */
	int read;		/* all of it is here */
	int failed;		/* and so later readings leave it out */
	struct larch_notice why;
};

/* Starts zeroed. */
struct larch_shelves {
	struct larch_session *session;
	u_char device[LARCH_ID_LEN];
	struct larch_shelf shelf[LARCH_SHELVES];
};

/*
 * Empties the shelves, and fills them from every log that has answered and
 * shows the device, in parallel. A log that fails has its shelf say so.
 */
void	larch_shelves_read(struct larch_shelves *, struct larch_session *,
	    const u_char device[LARCH_ID_LEN]);

/* After that, adds what the logs that have left held. */
void	larch_shelves_read_legacies(struct larch_shelves *);

/* Frees what is on them. */
void	larch_shelves_clear(struct larch_shelves *);

#endif /* LARCH_DEVICE_SHELVES_H */

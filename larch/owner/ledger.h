/* SPDX-License-Identifier: ISC */
/*
 * An account's documents, and what they come to: its epochs, and the devices
 * of each. The log, the owner and the devices all read them with this code.
 *
 * A ledger shows that its documents follow from its first list. Anyone can
 * make up a first list, so before trusting a ledger, find an epoch in it
 * that has the owner's key or that was pinned. That epoch is the anchor, and
 * epoch.h says which others matter as seen from there.
 *
 * Documents are added after those that they refer to, which is the order in
 * which a ledger keeps them. A failure leaves the ledger as it was, and sets
 * "fault" to a phrase for the user. Pointers to documents and epochs last as
 * long as the ledger, and those to devices until the next document.
 */

#ifndef LARCH_OWNER_LEDGER_H
#define LARCH_OWNER_LEDGER_H

#include "larch/owner/document.h"

/* A log keeps half of this room for stops, changes and openings. */
#define LARCH_MAX_DOCUMENTS	8192
#define LARCH_MAX_LEDGER	(32 * 1024 * 1024)

/* A device, as an epoch's list and statements leave it. */
struct larch_seat {
	struct larch_member member;
	int invited;		/* and has not joined, so it has no X yet */
	const struct larch_document *invite, *limit;	/* or NULL */
};

/* The pointers to documents and epochs are NULL while there is none. */
struct larch_epoch {
	const struct larch_document *list;	/* its id names the epoch */
	const u_char *key;			/* the owner's public key */
	const struct larch_logs *logs;		/* its list's */
	struct larch_epoch *source;		/* NULL for the first */
	const struct larch_document *entry;	/* the switch to it */
	const struct larch_document *exit;	/* the first switch out of it */
	struct larch_epoch *successor;		/* where that one leads */
	struct larch_epoch *highest_successor;	/* of all its switches */
	struct larch_epoch *heir;	/* of the first switch that ended it */
	const struct larch_document *receipts;	/* its first RECEIPTS */
	const struct larch_document *close;	/* its first CLOSE */
	const struct larch_document *closure;	/* that, or else its list's */
	const struct larch_document *watch;	/* its own; see watch.h */
	int dropped;	/* by the switch to a list that names it */
	int in_place;	/* it and its source have one and the same log */
	int overtaken;	/* it is in place, and its source changed meanwhile */
	u_int answered;	/* a bit for each log whose answer in a CLOSE has it */

	uint32_t nseats;
	struct larch_seat *seats;
	uint32_t nfreezes;
	struct larch_freeze *freezes;		/* those in force */
	uint32_t ndepartures;
	struct larch_departure *departures;
	struct larch_cuts cuts;
	struct larch_vouches vouches;		/* sorted */

	uint32_t index;			/* how many were added before it */
	struct larch_epoch *next;		/* the one added before it */
};

/* All zero when empty, as it is for a version 1 account with no list yet. */
struct larch_ledger {
	uint32_t count;
	struct larch_document **documents;
	size_t size;				/* of all their bytes */
	uint32_t answers;			/* in all its CLOSEs */
	struct larch_epoch *epochs;		/* the newest first */
	struct larch_epoch *first;
	/*
	 * The highest switched epoch. With several logs an old code can add a
	 * higher one, so rely on this only while an account has had one log.
	 */
	struct larch_epoch *current;
	const char *fault;
};

/*
 * Checks a document and adds it. One that is there already is a success. If
 * "added" is not NULL, it is set to the document, or to NULL for such a one.
 * LARCH_E_REFUSED means a sound document that does not fit the others.
 */
int	larch_ledger_add(struct larch_ledger *, const u_char *, size_t,
	    const struct larch_document **added)
	    __attribute__((warn_unused_result));

/* The same without the signatures, for a log that reads its own database. */
int	larch_ledger_reload(struct larch_ledger *, const u_char *, size_t)
	    __attribute__((warn_unused_result));

/* The same as larch_ledger_add(), for a parsed document that it takes over. */
int	larch_ledger_take(struct larch_ledger *, struct larch_document *,
	    const struct larch_document **added)
	    __attribute__((warn_unused_result));

/*
 * The same as larch_ledger_add(), for a document that another ledger has taken.
 * It checks that the document fits, but no signature again.
 */
int	larch_ledger_copy(struct larch_ledger *, const struct larch_document *,
	    const struct larch_document **added)
	    __attribute__((warn_unused_result));

void	larch_ledger_clear(struct larch_ledger *);

/* These return NULL if there is none. */
const struct larch_document *larch_ledger_find(const struct larch_ledger *,
	    const u_char id[LARCH_HASH_LEN]);
struct larch_epoch *larch_ledger_epoch(const struct larch_ledger *,
	    const u_char id[LARCH_HASH_LEN]);
struct larch_seat *larch_epoch_seat(const struct larch_epoch *,
	    const u_char device[LARCH_ID_LEN]);

/* Orders epochs by number, and then by id. The result is as for memcmp(). */
int	larch_epoch_compare(const struct larch_epoch *,
	    const struct larch_epoch *);

/* The first epoch is switched from the start. */
int	larch_epoch_is_switched(const struct larch_epoch *);

/* Has a switch led out of it, or dropped it? */
int	larch_epoch_is_ended(const struct larch_epoch *);

/* Is it switched and not ended? */
int	larch_epoch_is_live(const struct larch_epoch *);

/* Is "ancestor" the epoch itself, its source, or a source further back? */
int	larch_epoch_descends(const struct larch_epoch *,
	    const struct larch_epoch *ancestor);

/* Do the list and its source have one and the same log? */
int	larch_list_is_in_place(const struct larch_list *,
	    const struct larch_epoch *source);

int	larch_epoch_vouches(const struct larch_epoch *,
	    const u_char hash[LARCH_HASH_LEN]);

#endif /* LARCH_OWNER_LEDGER_H */

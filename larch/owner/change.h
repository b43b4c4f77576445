/* SPDX-License-Identifier: ISC */
/*
 * The rules for going from one epoch to the next: the state of each epoch at a
 * log, which documents that log takes, and what a list must carry. Pure.
 *
 * With several logs, documents reach each in a different order, so an account
 * can have two live epochs until a later switch drops one. A list in place is
 * the exception. Its one log sees everything, so it acknowledges the list at
 * once, refuses it if a statement comes first, and obeys only one such switch.
 */

#ifndef LARCH_OWNER_CHANGE_H
#define LARCH_OWNER_CHANGE_H

#include "larch/owner/epoch.h"

/* The numbers are on the wire. */
enum larch_epoch_state {
	LARCH_EPOCH_SERVING = 0,	/* held, and switched to */
	LARCH_EPOCH_WAITING = 1,	/* held, but not switched to */
	LARCH_EPOCH_ERASED = 2,
	LARCH_EPOCH_REFUSED = 3,	/* not held, and never will be */
	LARCH_EPOCH_PENDING = 4,	/* its shares may yet be dealt here */
	LARCH_EPOCH_ELSEWHERE = 5	/* its list does not name this log */
};

/* Is it erased, refused or elsewhere? */
int	larch_state_is_gone(enum larch_epoch_state);

/*
 * A log keeps one of these for each epoch that it has had shares in. Leave
 * "locked" set when erasing, so that the log never gives a receipt for it.
 */
struct larch_holding {
	u_char list[LARCH_HASH_LEN];
	int erased, locked;
};

/*
 * An account, as one log keeps it. All of it is borrowed.
 *
 * The first epoch needs no holding, and nor does one in place whose source is
 * held: these follow from the ledger, and "locked" is their lock. If such an
 * epoch does have a holding, that is used.
 */
struct larch_keeper {
	const struct larch_ledger *ledger;
	const u_char *log;		/* this log's id */
	uint32_t nholdings;
	const struct larch_holding *holdings;
	int locked;
	int introduced;	/* the account began elsewhere, with no share here */
};

/*
 * An epoch is LARCH_EPOCH_ERASED as soon as the ledger says that it must be:
 *
 * - a switch leads out of it, or drops it;
 * - it has no switch, and a higher attempt out of its source has one; or
 * - a CLOSE holds this log's own answer that it is gone.
 *
 * So after each document the log must erase the shares of every holding in that
 * state, and set its "erased". A late switch could otherwise bring it back.
 */
enum larch_epoch_state larch_epoch_state(const struct larch_keeper *,
	    const struct larch_epoch *);

/* Does the ledger alone say, by those rules, that this log must erase it? */
int	larch_change_erases(const struct larch_ledger *,
	    const struct larch_epoch *, const u_char log[LARCH_HASH_LEN]);

/* Has a restore locked the epoch? That can hold of an erased one too. */
int	larch_epoch_is_locked(const struct larch_keeper *,
	    const struct larch_epoch *);

/* Is an epoch that serves here changing? See larch_epoch_is_changing(). */
int	larch_change_is_open(const struct larch_keeper *);

/*
 * Finds the epochs whose keys are the active owner's keys, with no key twice
 * and the highest first. They are those that serve here. If none does, there is
 * one: start at the highest switched epoch whose key has the id "present", and
 * follow each epoch's heir. Returns how many it stored, at most "max". If that
 * is 0, the present key stays.
 */
u_int	larch_change_owners(const struct larch_epoch **, u_int max,
	    const struct larch_keeper *, const u_char present[LARCH_ID_LEN]);

/* Who signed the request that brought a document. */
enum larch_bearer {
	LARCH_FROM_ANYONE,
	LARCH_FROM_OWNER		/* one of the active owner's keys */
};

/*
 * For a log that is offered a document which it does not have yet. Returns
 * NULL if the ledger may be given it, or else a phrase that says why not. The
 * log must also check it against its devices' rows.
 */
const char *larch_change_fault(const struct larch_keeper *,
	    const struct larch_document *, enum larch_bearer);

/*
 * The carry check, which a log makes on its own copy of the source before it
 * deals for a list. Returns NULL, or a phrase that says what the list lacks.
 * For a list in place, larch_change_fault() makes it.
 */
const char *larch_change_carry_fault(const struct larch_epoch *source,
	    const struct larch_list *);

/*
 * Starts a list that follows "source", with the same logs and all that the
 * source holds, write-offs included. It comes after the highest list that
 * matters to the anchor, and names the anchor's closure. The caller sets the
 * logs and the drops, replaces each wrap and seals the older secret. Never drop
 * a list in place that has no switch: it has no shares, and may be higher.
 */
int	larch_change_draft(struct larch_document *, const struct larch_ledger *,
	    const struct larch_epoch *source, const struct larch_epoch *anchor)
	    __attribute__((warn_unused_result));

/*
 * Frees a draft's members, freezes, departures and drops, even if drafting
 * failed. Its vouches stay the ledger's.
 */
void	larch_change_draft_free(struct larch_document *);

/* Puts members into the order that a list needs. */
void	larch_members_sort(struct larch_member *, uint32_t count);

#endif /* LARCH_OWNER_CHANGE_H */

/* SPDX-License-Identifier: ISC */
/*
 * An account's standing: a log's signed answer on what it obeys. It names every
 * list that the log has seen, the state of that epoch, and the stops in force.
 * A command reports a stop or a switch as complete only on such an answer.
 *
 * The asker's challenge makes it fresh. The log must fill in the stops from
 * the devices whose shares it has really erased, not from the documents.
 */

#ifndef LARCH_OWNER_STANDING_H
#define LARCH_OWNER_STANDING_H

#include "larch/base/codec.h"
#include "larch/owner/change.h"

struct larch_epoch_standing {
	u_char list[LARCH_HASH_LEN];
	uint32_t state;			/* enum larch_epoch_state */
	uint32_t locked;		/* it is held, and has been restored */
	u_char exit[LARCH_HASH_LEN];	/* the first switch out, or zeros */
	/*
	 * For an epoch that waits in place, the acknowledgement of its list.
	 * For an erased one, the receipt of "exit". Otherwise it is zeros, as
	 * it is if a restore locked the epoch.
	 */
	struct larch_seal seal;
};

struct larch_standing {
	uint32_t documents;		/* how many the log holds */
	uint32_t locked;		/* restored, and not opened since */
	uint64_t restored;		/* when, or 0 for never */
	u_char restore[LARCH_RESTORE_NONCE_LEN];	/* drawn then */
	uint32_t nepochs;
	struct larch_epoch_standing *epochs;
	/* Revoked, with no share left in any epoch that revokes them. */
	uint32_t nstops;
	u_char (*stops)[LARCH_ID_LEN];
	struct larch_seal gone;		/* over the ids of the gone epochs */

	struct larch_seal seal;
};

/*
 * Fills in "documents", the epochs and "gone", and signs. The other fields must
 * be set. Clear the standing afterwards, even if this fails.
 */
int	larch_standing_make(struct larch_standing *,
	    const struct larch_keeper *, const u_char asker[LARCH_ID_LEN],
	    const u_char challenge[LARCH_HASH_LEN], const struct larch_key *log)
	    __attribute__((warn_unused_result));

/* Checks both seals. "asker" is the id of the key that signed the request. */
int	larch_standing_verify(const struct larch_standing *,
	    const u_char asker[LARCH_ID_LEN],
	    const u_char challenge[LARCH_HASH_LEN],
	    const u_char log[LARCH_HASH_LEN])
	    __attribute__((warn_unused_result));

/* Returns NULL if the log does not name this list. */
const struct larch_epoch_standing *larch_standing_epoch(
	    const struct larch_standing *, const u_char list[LARCH_HASH_LEN]);

/* Does this epoch serve, with every other one gone? */
int	larch_standing_is_settled(const struct larch_standing *,
	    const u_char list[LARCH_HASH_LEN]);

int	larch_standing_stops(const struct larch_standing *,
	    const u_char device[LARCH_ID_LEN]);

/*
 * Could an honest log with this id and these documents have given the standing?
 * Check this, against all of that log's own documents, before relying on it.
 */
int	larch_standing_fits(const struct larch_standing *,
	    const struct larch_ledger *, const u_char log[LARCH_HASH_LEN]);

/* Does the log name this list, and say that its epoch is gone? */
int	larch_standing_is_gone(const struct larch_standing *,
	    const u_char list[LARCH_HASH_LEN]);

/*
 * Is the device unable to sign in this epoch at this log, for good? It is if
 * the epoch is gone there, or if the log's own ledger revokes the device in
 * that epoch and the standing has the stop.
 */
int	larch_standing_revokes(const struct larch_standing *,
	    const struct larch_ledger *, const u_char list[LARCH_HASH_LEN],
	    const u_char device[LARCH_ID_LEN]);

/* Makes the log's entry for a CLOSE. The caller frees its "lists". */
int	larch_standing_answer(struct larch_gone *,
	    const struct larch_standing *) __attribute__((warn_unused_result));

void	larch_codec_standing(struct larch_codec *, struct larch_standing *);

/* Frees both arrays. */
void	larch_standing_clear(struct larch_standing *);

#endif /* LARCH_OWNER_STANDING_H */

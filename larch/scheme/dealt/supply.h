/* SPDX-License-Identifier: ISC */
/*
 * The device's half of its presignatures: the batches that it dealt, and how
 * far it has spent them. Pure. The seeds are secret, so wipe a copy.
 */

#ifndef LARCH_SCHEME_DEALT_SUPPLY_H
#define LARCH_SCHEME_DEALT_SUPPLY_H

#include "larch/wire/message.h"

#define LARCH_MAX_BATCHES	16

struct larch_codec;

struct larch_held_batch {
	uint32_t first, count;
	uint32_t approved;		/* only the last batch may be 0 */
	u_char seed[LARCH_SEED_LEN];
	u_char digest[LARCH_HASH_LEN];
};

/* An approved batch, as the log's status describes it. */
struct larch_batch_mark {
	uint32_t end;			/* one more than its last index */
	u_char digest[LARCH_HASH_LEN];	/* zeros if the log did not say */
};

struct larch_supply {
	uint32_t next;			/* every lower index is spent */
	uint32_t nbatches;
	struct larch_held_batch batches[LARCH_MAX_BATCHES];
	/*
	 * The newest approved batch that is accounted for: this device dealt
	 * it, or has raised the alarm about it. All zero if none is known.
	 */
	struct larch_batch_mark known;
};

/* Writes or reads all but "known", which has a file of its own. */
void	larch_supply_fields(struct larch_codec *, struct larch_supply *);

/* Wipes every batch. "next" stays, as no index may be used again. */
void	larch_supply_erase(struct larch_supply *);

/* Counts the presignatures that are approved and not spent. */
uint32_t larch_supply_left(const struct larch_supply *);

/* Returns the batch that holds the next of them and sets *index, or NULL. */
const struct larch_held_batch *larch_supply_peek(const struct larch_supply *,
	    uint32_t *index);

/* Returns the batch that waits for approval, or NULL. */
const struct larch_held_batch *larch_supply_pending(
	    const struct larch_supply *);

/* Returns 1 if the batch that waits at the log is this device's. */
int	larch_supply_waits(const struct larch_supply *,
	    const struct larch_device_info *);

/* Returns 1 if it is time to tell the user to refill. */
int	larch_supply_low(const struct larch_supply *);

/*
 * Takes in the log's status: notes approvals, moves "next" past what has been
 * used elsewhere, and wipes the batches that are spent or gone. "next" never
 * goes back. The caller must put it on disk before it saves the rest.
 *
 * Returns 1 if the log holds a batch that this device did not deal, else 0.
 * One that waits is reported every time, and one that is approved only once.
 */
int	larch_supply_follow(struct larch_supply *,
	    const struct larch_device_info *);

#endif /* LARCH_SCHEME_DEALT_SUPPLY_H */

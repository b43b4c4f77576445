/* SPDX-License-Identifier: ISC */
/*
 * The device's list of the batches of presignatures that its logs hold. Pure.
 *
 * It is only a hint. The logs see to it that no presignature answers twice, so
 * a list that is old or lost costs time, and gives away nothing.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_SUPPLY_H
#define LARCH_SCHEME_QUORUM_DEVICE_SUPPLY_H

#include "larch/scheme/quorum/message.h"

#define QUORUM_MAX_STOCKS	512

/* Goes through the quorums of "n" logs, in the order that logins prefer. */
#define QUORUM_EACH(quorum, n) \
	for ((quorum) = quorum_after(0, (n)); (quorum) != 0; \
	    (quorum) = quorum_after((quorum), (n)))

struct quorum_stock {
	u_char id[LARCH_HASH_LEN];
	uint32_t quorum;
	uint32_t next, count;	/* unused indexes: next <= i < count */
	uint64_t taken;		/* when an index last was, or 0 */
};

struct quorum_supply {
	uint32_t count;
	struct quorum_stock stocks[QUORUM_MAX_STOCKS];	/* oldest first */
};

/* Returns the next quorum, or 0 after the last. */
uint32_t quorum_after(uint32_t quorum, uint32_t n);

void	quorum_supply_fields(struct larch_codec *, struct quorum_supply *);

uint32_t quorum_supply_left(const struct quorum_supply *, uint32_t quorum);

/* The least that is left to any quorum which has all of these logs. */
uint32_t quorum_supply_least(const struct quorum_supply *, uint32_t n,
	    uint32_t logs);

/* Sets the place's batch and index. Returns -1 if the quorum has none left. */
int	quorum_supply_take(struct quorum_supply *, uint32_t quorum,
	    uint64_t now, struct quorum_place *);

/* Returns -1 if the list is full. A batch that is in it already is kept. */
int	quorum_supply_add(struct quorum_supply *,
	    const u_char id[LARCH_HASH_LEN], uint32_t quorum, uint32_t count);

/*
 * Skips whatever the log at this position has used or lacks. A log that lies
 * here spoils only the quorums that it could stop anyway.
 */
void	quorum_supply_heed(struct quorum_supply *, uint32_t position,
	    const struct larch_quorum_pulse *);

/*
 * Takes in the pulses of the logs in "heard", indexed by position. It adopts
 * each batch that its whole quorum lists, and forgets those that none does.
 */
void	quorum_supply_follow(struct quorum_supply *, uint32_t n, uint32_t heard,
	    const struct larch_quorum_pulse *const [LARCH_MAX_LOGS]);

/* After that: is a listed batch of no use, even to a login now under way? */
int	quorum_supply_is_waste(const struct quorum_supply *, uint32_t heard,
	    const struct quorum_batch_info *, uint64_t now);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_SUPPLY_H */

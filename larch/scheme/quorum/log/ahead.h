/* SPDX-License-Identifier: ISC */
/*
 * Makes nonces before they are asked for, in one thread, and keeps the latest
 * nonces and provers. All functions are thread-safe.
 *
 * What it keeps is public, and is handed only to a caller who has just read the
 * presignature from the database. So a revocation need not reach it, and it may
 * forget anything at any time. Only an order holds a secret, and that is wiped
 * once it is served. All of it takes at most about 19 MiB.
 */

#ifndef LARCH_SCHEME_QUORUM_LOG_AHEAD_H
#define LARCH_SCHEME_QUORUM_LOG_AHEAD_H

#include "larch/scheme/quorum/log/answer.h"

#define QUORUM_AHEAD_NONCES	1024
#define QUORUM_AHEAD_PROVERS	64
#define QUORUM_AHEAD_ORDERS	16

struct quorum_ahead;

struct quorum_ahead_counts {
	uint64_t prepared;	/* nonces that the thread made */
	uint64_t late;		/* nonces that a caller had to wait for */
	uint64_t provers;	/* sets of tables that were made */
};

/* It takes no order until it is started. */
struct quorum_ahead *quorum_ahead_new(void);

/* The thread calls "prepare" first, unless that is NULL. */
void	quorum_ahead_start(struct quorum_ahead *, void (*prepare)(void));
void	quorum_ahead_free(struct quorum_ahead *);

/* Has the thread make this nonce, unless it has too many orders already. */
void	quorum_ahead_order(struct quorum_ahead *, const struct quorum_recipe *);

/*
 * Gives the nonce, which it makes now if it has to. With "last" it forgets the
 * nonce. Returns the work that this took, counted in nonces.
 */
u_int	quorum_ahead_nonce(struct quorum_ahead *, struct quorum_nonce *,
	    const struct quorum_recipe *, int last);

void	quorum_ahead_count(struct quorum_ahead *, struct quorum_ahead_counts *);

#endif /* LARCH_SCHEME_QUORUM_LOG_AHEAD_H */

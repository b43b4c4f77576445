/* SPDX-License-Identifier: ISC */
/*
 * What the live scheme keeps in a larchd's memory, for all of its threads. The
 * size is fixed: nothing is cached for any device.
 */

#ifndef LARCH_SCHEME_LIVE_LOG_SHARED_H
#define LARCH_SCHEME_LIVE_LOG_SHARED_H

#include <pthread.h>

#include "larch/log/service/call.h"
#include "larch/scheme/live/log/answer.h"

struct live_shared {
	struct rate *setups;
	struct live_maker *maker;

	pthread_rwlock_t lock;		/* of the rest */
	struct live_verifier *verifier;	/* NULL until the first signature */
	u_char commit_hash[HASH_LEN];	/* of its key */
};

/* These two are the scheme's open() and close(). */
void	*live_shared_new(const struct limits *);
void	live_shared_free(void *);

struct live_shared *live_shared_of(const struct call *);

/* The call's device and this log. */
void	live_pair_of(struct live_pair *, const struct call *);

/* Passes on the error of a search for a key, with DB_NO_ROW as a refusal. */
int	live_refuse_set_up(struct call *, int r);

/*
 * Makes shared->verifier that of the given commitment key, and keeps it so
 * until live_verifier_release(). It holds nothing if it returns an error from
 * db.h, which is DB_NO_ROW if the log does not have that key.
 */
int	live_verifier_hold(struct live_shared *, struct store *,
	    const u_char commit_hash[HASH_LEN]);
void	live_verifier_release(struct live_shared *);

#endif /* LARCH_SCHEME_LIVE_LOG_SHARED_H */

/* SPDX-License-Identifier: ISC */
/*
 * The logs of an account: 1, 3 or 5, which is 2t + 1. Any t + 1 are a quorum.
 *
 * Their order matters, as a log's Shamir coordinate is its position plus one.
 */

#ifndef LARCH_OWNER_LOGS_H
#define LARCH_OWNER_LOGS_H

#include "larch/base/larch.h"

#define LARCH_MAX_LOGS	5

/* Where a log is, and which log it must be. */
struct larch_log {
	char url[LARCH_MAX_URL + 1];
	u_char id[LARCH_HASH_LEN];
};

struct larch_logs {
	uint32_t count;
	struct larch_log log[LARCH_MAX_LOGS];
};

/* Is it https://HOST[:PORT][/PATH], with no trailing slash? */
int	larch_url_valid(const char *);

/* Is it 1, 3 or 5? */
int	larch_logs_count_valid(uint32_t);

/* Is the count valid, and is every address? No id or address may repeat. */
int	larch_logs_valid(const struct larch_logs *);

/* The position of the log with this id, or -1. */
int	larch_logs_find(const struct larch_logs *,
	    const u_char id[LARCH_HASH_LEN]);

/* How many logs make a quorum: t + 1. */
u_int	larch_logs_quorum(const struct larch_logs *);

/* Names the logs, by their ids in order, in the hash of a signing request. */
void	larch_logs_hash(const struct larch_logs *, u_char out[LARCH_HASH_LEN]);

/* Do both have the same ids in the same order? Addresses may differ. */
int	larch_logs_same(const struct larch_logs *, const struct larch_logs *);

#endif /* LARCH_OWNER_LOGS_H */

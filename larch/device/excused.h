/* SPDX-License-Identifier: ISC */
/*
 * The chains that the user has acknowledged, by log. A link's view says as much
 * while the device uses that log. This file outlasts the link, so that records
 * raise no second alarm once they have moved into a legacy.
 */

#ifndef LARCH_DEVICE_EXCUSED_H
#define LARCH_DEVICE_EXCUSED_H

#include "larch/device/device.h"

#define LARCH_EXCUSED_FILE	"larch.acknowledged"
#define LARCH_MAX_EXCUSED	64

struct larch_excused {
	uint32_t count;
	struct larch_excuse {
		u_char log[LARCH_HASH_LEN];
		struct larch_chain chain;
	} rows[LARCH_MAX_EXCUSED];
};

/* A file that is missing or damaged excuses nothing. */
void	larch_excused_load(struct larch_excused *, int dir);

/* The caller holds the folder's lock. Returns 0 or a code of base/error.h. */
int	larch_excused_save(const struct larch_excused *, int dir);

/* Gives an empty chain for a log that has none. */
struct larch_chain larch_excused_get(const struct larch_excused *,
	    const u_char log[LARCH_HASH_LEN]);

/* Replaces the log's chain. If there is no room, the oldest log goes. */
void	larch_excused_set(struct larch_excused *,
	    const u_char log[LARCH_HASH_LEN], const struct larch_chain *);

#endif /* LARCH_DEVICE_EXCUSED_H */

/* SPDX-License-Identifier: ISC */
/*
 * A device's estate: the keys that its owner can recover from their deeds.
 *
 * It includes the keys of the devices that this one replaced, moved by each
 * shift since. So a replacement loses nothing, even if the new machine is lost
 * before it has sealed a key of its own.
 *
 * A thief can add keys until the device is frozen, and later too if a log
 * helps. So show the owner an estate before taking it.
 */

#ifndef LARCH_DEVICE_ESTATE_H
#define LARCH_DEVICE_ESTATE_H

#include "larch/device/recoverable.h"
#include "larch/device/shelves.h"

struct larch_estate_key {
	struct larch_known_key known;
	u_char y[LARCH_SCALAR_LEN];
	/* As its deed has it, which may be a thief's: see cli/bequest.h. */
	char file[LARCH_MAX_KEY_FILE + 1];
	int renamed;		/* set by a caller that picks another file */
	u_int holders;		/* how many current logs have its deed */

	/* The rest says which deed came first. */
	struct larch_sealed_entry sealed;
	uint32_t generation;		/* 0 for the oldest device */
	uint32_t place[LARCH_SHELVES];	/* UINT32_MAX where it is missing */
};

/* Starts zeroed. It holds secrets, so clear it whatever happens. */
struct larch_estate {
	size_t count, room;
	struct larch_estate_key *keys;

	/* All of the device's own keys and names, with or without a deed. */
	struct larch_catalog catalog;
};

/*
 * Reads the estate of a device of the session's epoch. It needs every log of
 * that epoch. Returns 0, or -1 with the session's notice.
 */
int	larch_estate_read(struct larch_estate *, struct larch_session *,
	    const u_char device[LARCH_ID_LEN]);

/* Returns NULL if the estate does not have this key. */
struct larch_estate_key *larch_estate_find(const struct larch_estate *,
	    const u_char public[LARCH_POINT_LEN]);

/* Is it certain that the first key's deed came before the second's? */
int	larch_estate_precedes(const struct larch_estate_key *,
	    const struct larch_estate_key *);

/* Adds a replacement's shift to each y. */
void	larch_estate_shift(struct larch_estate *, const struct scalar *);

/* Opens a shift with whichever of the owner's codes it was sealed for. */
int	larch_estate_open_shift(struct scalar *, const struct larch_session *,
	    const struct larch_succession *);

/*
 * Gives each of the epoch's logs the deeds that it lacks, with their entries,
 * for the sake of devices that are off during a change of logs. It warns of a
 * log that does not take them.
 */
void	larch_estates_spread(struct larch_session *);

void	larch_estate_clear(struct larch_estate *);

#endif /* LARCH_DEVICE_ESTATE_H */

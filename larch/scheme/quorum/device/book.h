/* SPDX-License-Identifier: ISC */
/*
 * The book: what logins leave for each other about several logs, for one epoch.
 *
 * It is written in place and not flushed, so that it costs a login nothing. One
 * that is missing, damaged or of another epoch opens empty, and the logs then
 * tell the device what it had. Its lock is its own, and holds between threads
 * too. Never talk to a log while the book is open.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_BOOK_H
#define LARCH_SCHEME_QUORUM_DEVICE_BOOK_H

#include "larch/device/device.h"
#include "larch/scheme/quorum/device/health.h"

#define QUORUM_BOOK_FILE	"larch.book"

struct quorum_book {
	struct quorum_supply supply;
	struct quorum_note notes[LARCH_MAX_LOGS];	/* by position */
	uint64_t upkept;	/* when upkeep last ended */
	uint64_t mended;	/* when it last tried to mend anything */
	uint32_t setbacks;	/* how often in a row that has failed */

	const struct larch_device *device;
	int fd;
};

/* Locks and reads it. Returns 0, or -1 with the notice and an empty book. */
int	quorum_book_open(struct quorum_book *, const struct larch_device *,
	    struct larch_notice *);

/* Writes and unlocks it. A failure loses only hints, and is not reported. */
void	quorum_book_close(struct quorum_book *);

/* Gives a copy, which needs no closing. It is empty if it cannot be read. */
void	quorum_book_read(struct quorum_book *, const struct larch_device *);

/*
 * The number that each quorum is filled to. It is in a durable file, which only
 * the holder of the upkeep's lock may write. Setting it may fail with a notice.
 */
uint32_t quorum_target(const struct larch_device *);
int	quorum_target_set(struct larch_device *, uint32_t);

/* Is a quorum that has so many left due for a refill? */
int	quorum_is_low(uint32_t left, uint32_t target);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_BOOK_H */

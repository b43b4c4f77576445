/* SPDX-License-Identifier: ISC */
/*
 * The file that counts a device's spent presignatures. It has one slot for
 * each index and only grows, so its length is the counter.
 *
 * A slot holds the digest of the record that was sent with that index, or
 * zeros if the index was skipped. That spares a dealt login a second write, to
 * the journal, and older programs look for the digest here.
 *
 * An index must be spent before any request that uses it leaves the device.
 * Hold the folder's lock from opening the file until then. Functions return 0
 * or a code of larch/base/error.h.
 */

#ifndef LARCH_SCHEME_DEALT_DEVICE_SPENT_H
#define LARCH_SCHEME_DEALT_DEVICE_SPENT_H

#include "larch/wire/message.h"

#define LARCH_SPENT	"sent"

/* Makes an empty file for a new device. */
int	larch_spent_create(int dir, const u_char device[LARCH_ID_LEN]);

/*
 * Sets *next to the lowest index that is not spent. The caller closes *fdp if
 * it is not -1, even after a failure.
 */
int	larch_spent_open(int dir, const u_char device[LARCH_ID_LEN],
	    int *fdp, uint32_t *next);

/* These durably spend every index up to the record's, or below "next". */
int	larch_spent_add(int fd, const struct larch_record *);
int	larch_spent_skip(int fd, uint32_t next);

/* Returns 1 if the record's index was spent on that very record, else 0. */
int	larch_spent_on(int fd, const struct larch_stub *);

#endif /* LARCH_SCHEME_DEALT_DEVICE_SPENT_H */

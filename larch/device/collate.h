/* SPDX-License-Identifier: ISC */
/*
 * Puts the copies that several sources hold together into logins. Two copies
 * are one login only if all that the device sent is the same in both: mu, the
 * ciphertext and the note. The time and the address are each log's own.
 */

#ifndef LARCH_DEVICE_COLLATE_H
#define LARCH_DEVICE_COLLATE_H

#include "larch/device/source.h"

struct larch_collated {
	struct larch_copy **copies;	/* in the order of their holders */
	size_t count;
	/* The copy with the latest time, so that no log can backdate it. */
	const struct larch_copy *latest;
	/* Another record that opens has its C1, which no device sends twice. */
	int rival;
};

/* Starts zeroed. It points into the sources, until they are read again. */
struct larch_collation {
	struct larch_collated *logins;	/* the oldest first */
	size_t count;
	struct larch_copy **copies;
};

/* Replaces the collation. Returns 0, or -1 if there is no memory. */
int	larch_collate(struct larch_collation *, struct larch_source *const *,
	    size_t nsources);

void	larch_collation_clear(struct larch_collation *);

#endif /* LARCH_DEVICE_COLLATE_H */

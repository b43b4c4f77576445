/* SPDX-License-Identifier: ISC */
/*
 * A place that holds records: a log, or the legacy of a log that has left. It
 * has a trail for each device.
 *
 * Several sources are read side by side, each into memory and within limits of
 * time and size. So one that hangs or floods costs only its own records, and
 * says so. All the limits grow with $LARCH_TIMEOUT.
 */

#ifndef LARCH_DEVICE_SOURCE_H
#define LARCH_DEVICE_SOURCE_H

#include "larch/device/depots.h"
#include "larch/device/trail.h"

struct larch_source {
	struct larch_log log;
	uint32_t holder;	/* from 1; a log shares it with its legacies */
	int is_legacy;
	u_char manifest[LARCH_HASH_LEN];

	/* Whoever aims the source sets these, before each reading. */
	int wanted;
	int as_owner;
	struct larch_client *client;	/* of a log, or NULL if it has none */
	struct larch_depots depots;	/* of a legacy */
	struct larch_subject *subjects;	/* the devices to read in a legacy */
	int all_devices;		/* and any others that it has */
	int all_catalogs;		/* also those that cannot be opened */
	struct larch_chain excused;	/* see excused.h */
	const struct larch_epoch *anchor;	/* for its cuts, or NULL */
	uint64_t since;		/* earlier records need not be read */
	uint64_t before;	/* earlier records are to be pruned */
	int locked;			/* restored, and not brought back */
	int written_off;		/* so that nobody waits for it */

	/* Set if some of its records were not read. "why" then says why. */
	int unread;
	struct larch_notice why;
	struct larch_notice *notice;	/* "why", unless it is read alone */

	/* A restore may have lost the records between these, if any is set. */
	uint64_t lost_from, lost_until;

	int exhausted;		/* a legacy that has been read to its end */
	struct larch_trail *trails;
	size_t ntrails;
	struct larch_subject *strangers;	/* that only a legacy has */

	/* What the last reading found. */
	struct larch_copy *copies;
	size_t ncopies, room;
};

/* "manifest" is NULL for the log itself. Returns NULL if there is no memory. */
struct larch_source *larch_source_new(const struct larch_log *,
	    const u_char *manifest);

/* Finds or starts a device's trail. Returns NULL if there is no memory. */
struct larch_trail *larch_source_trail(struct larch_source *,
	    struct larch_subject *);

/* How many records a trail asks for at once. */
uint32_t larch_source_page_size(const struct larch_source *);

/* What the source still shows from before a restore was not lost in it. */
void	larch_source_was_alive(struct larch_source *, uint64_t when);

/*
 * Reads the wanted sources in parallel. Each gets the catalogs of the subjects
 * that have grown, and its "copies" up to its trails' targets, or "unread".
 */
void	larch_sources_read(struct larch_source **, size_t count);

void	larch_source_free(struct larch_source *);

#endif /* LARCH_DEVICE_SOURCE_H */

/* SPDX-License-Identifier: ISC */
/*
 * Reads one device's chain at one log, or in one legacy, a page at a time.
 *
 * Records are handed out before the chain's end has been checked. So an audit
 * is sound only once larch_trail_peek() has given NULL and "broken" is 0.
 *
 * A trail begins above the records that were pruned, and is broken unless the
 * source's anchor has a cut for those. It may also pass over records that are
 * before the source's "since", and then says nothing about them.
 *
 * Functions return 0, or -1 with the source's notice.
 */

#ifndef LARCH_DEVICE_TRAIL_H
#define LARCH_DEVICE_TRAIL_H

#include "larch/device/subject.h"
#include "larch/owner/cut.h"
#include "larch/owner/legacy.h"

struct larch_source;

struct larch_trail {
	struct larch_source *source;
	struct larch_subject *subject;

	/* Whoever aims the trail sets these. */
	struct larch_chain anchor;	/* a head that the device saved */
	struct larch_chain target;	/* where the log says the trail ends */
	uint64_t enrolled;		/* when the log says the device came */
	uint64_t acknowledged;		/* so many records raise no alarm */
	uint64_t known;		/* a legacy with no more records is not read */

	int broken;			/* records are missing or altered */
	struct larch_sealed_catalog sealed;
	struct larch_chain chain;	/* of the records read */
	uint64_t junk;			/* of those, the ones not intact */
	uint64_t latest;		/* and the latest of their times */
	struct larch_chain floor;	/* of the records that were pruned */
	int passed_over;		/* it left out some before "since" */
	struct larch_cut cut;		/* "chain" and "latest" for a prune */

	int sought;
	uint64_t next_index;
	struct larch_seen seen;		/* the live records */
	struct larch_piece page;
	uint32_t position;
	struct larch_piece index;	/* in a legacy */
	u_char index_hash[LARCH_HASH_LEN];
	uint32_t next_piece;

	struct larch_trail *next;
};

/* One log's copy of a record. */
struct larch_copy {
	struct larch_record record;
	u_char digest[LARCH_HASH_LEN];
	struct larch_trail *trail;
	uint64_t number;		/* in that trail, from 1 */
	int opens;			/* its note does */
	int repeat;			/* of an earlier one in that trail */
	int is_cut;			/* the trail's "cut" covers it */
};

/* The name that a cut gives the trail's log or legacy. */
const u_char *larch_trail_place(const struct larch_trail *);

/* Aims a legacy's trail by the index with this hash. */
int	larch_trail_open_index(struct larch_trail *,
	    const u_char hash[LARCH_HASH_LEN]);

/* Replaces "sealed" with the names and entries that the source has now. */
int	larch_trail_read_catalog(struct larch_trail *);

/* Sets *record to the next one, or to NULL at the target. */
int	larch_trail_peek(struct larch_trail *,
	    const struct larch_record **record);

/* Takes the record just seen. */
void	larch_trail_take(struct larch_trail *, struct larch_copy *);

void	larch_trail_free(struct larch_trail *);

#endif /* LARCH_DEVICE_TRAIL_H */

/* SPDX-License-Identifier: ISC */
/* Reads one device's chain from one source, and checks it. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"

#include "larch/device/seek.h"
#include "larch/device/source.h"
#include "larch/record/chain.h"

static int
read_piece(struct larch_trail *t, const u_char hash[LARCH_HASH_LEN],
    struct larch_piece *piece)
{
	return larch_depots_read(&t->source->depots, hash,
	    t->subject->archive.device, piece, t->source->notice);
}

static int
misplaced(struct larch_trail *t, struct larch_piece *piece)
{
	larch_piece_clear(piece);
	return larch_fail(t->source->notice, "The copy of its records is "
	    "malformed.");
}

const u_char *
larch_trail_place(const struct larch_trail *t)
{
	return t->source->is_legacy ? t->index_hash : t->source->log.id;
}

static const struct larch_cut *
signed_cut(const struct larch_trail *t)
{
	return larch_epoch_cut(t->source->anchor, t->subject->archive.device,
	    larch_trail_place(t));
}

static void
start_above(struct larch_trail *t, const struct larch_chain *floor)
{
	t->chain = t->floor = t->cut.chain = *floor;
}

static void
check_anchor(struct larch_trail *t)
{
	if (t->chain.count == t->anchor.count &&
	    !larch_chain_equal(&t->chain, &t->anchor))
		t->broken = 1;
}

/* The owner has signed the index, so its floor and its time are trusted. */
static void
place_in_legacy(struct larch_trail *t)
{
	const struct larch_cut *cut = signed_cut(t);

	start_above(t, cut != NULL ? &cut->chain : &t->index.index.floor);
	if (t->index.index.latest < t->source->since &&
	    t->chain.count + LARCH_WAYMARK_STEP < t->target.count) {
		t->chain = t->target;
		t->passed_over = 1;
	}
}

int
larch_trail_open_index(struct larch_trail *t, const u_char hash[LARCH_HASH_LEN])
{
	if (t->index.kind == LARCH_PIECE_INDEX)
		return 0;
	if (read_piece(t, hash, &t->index) != 0)
		return -1;
	if (t->index.kind != LARCH_PIECE_INDEX)
		return misplaced(t, &t->index);
	t->target = t->index.index.chain;
	t->enrolled = t->index.index.enrolled;
	memcpy(t->index_hash, hash, sizeof(t->index_hash));
	place_in_legacy(t);
	return 0;
}

/* A legacy never changes, so this goes on from where it stopped. */
static int
read_legacy_catalog(struct larch_trail *t)
{
	struct larch_sealed_catalog more;
	struct larch_piece p;
	int r;

	for (; t->next_piece < t->index.index.catalog; t->next_piece++) {
		if (read_piece(t, t->index.hashes[t->next_piece], &p) != 0)
			return -1;
		if (p.kind == LARCH_PIECE_NAMES)
			more = (struct larch_sealed_catalog){
			    .nnames = p.count, .names = p.names };
		else if (p.kind == LARCH_PIECE_ENTRIES)
			more = (struct larch_sealed_catalog){
			    .nentries = p.count, .entries = p.entries };
		else
			return misplaced(t, &p);
		r = larch_catalog_append(&t->sealed, &more);
		larch_piece_clear(&p);
		if (r != 0)
			return larch_fail(t->source->notice, "Out of memory.");
	}
	return 0;
}

int
larch_trail_read_catalog(struct larch_trail *t)
{
	struct larch_sealed_catalog fresh = { 0 };

	if (t->source->is_legacy)
		return read_legacy_catalog(t);
	if (larch_catalog_read(&fresh, t->source->client, t->source->as_owner,
	    t->subject->archive.device) != 0) {
		larch_catalog_clear_sealed(&fresh);
		return -1;
	}
	larch_catalog_clear_sealed(&t->sealed);
	t->sealed = fresh;
	return 0;
}

static int
read_legacy_page(struct larch_trail *t)
{
	uint32_t skip = 0;

	if (read_legacy_catalog(t) != 0)
		return -1;
	/* A cut may lie within a piece. */
	if (!t->sought) {
		t->next_piece = larch_piece_after(&t->index, t->chain.count);
		skip = (t->chain.count - t->index.index.floor.count) %
		    LARCH_PIECE_ITEMS;
	}
	if (t->next_piece == t->index.count)
		return 0;
	if (read_piece(t, t->index.hashes[t->next_piece], &t->page) != 0)
		return -1;
	if (t->page.kind != LARCH_PIECE_RECORDS || skip >= t->page.count)
		return misplaced(t, &t->page);
	t->position = skip;
	t->sought = 1;
	t->next_piece++;
	return 0;
}

/*
 * A log that was away or restored may be at an earlier cut, which the anchor no
 * longer has. The records that follow must then lead to the present one.
 */
static void
cross_floor(struct larch_trail *t, const struct larch_chain *floor)
{
	const struct larch_cut *cut = signed_cut(t);

	if (cut == NULL || (floor->count >= cut->chain.count &&
	    !larch_chain_equal(floor, &cut->chain)))
		t->broken = 1;
	start_above(t, floor);
	check_anchor(t);
}

/* Only a restore can have taken such a log's chain away from the cut. */
static const struct larch_chain *
awaited_cut(const struct larch_trail *t)
{
	const struct larch_cut *cut;

	if (t->floor.count == 0 || t->source->lost_until != 0 ||
	    (cut = signed_cut(t)) == NULL)
		return NULL;
	return &cut->chain;
}

static const u_char *
device_to_name(const struct larch_trail *t)
{
	return t->source->as_owner ? t->subject->archive.device : NULL;
}

/* Returns as larch_seek_page() does. */
static int
fetch(struct larch_trail *t, uint64_t skip, struct larch_floor *floor)
{
	struct larch_reply rep;
	int r;

	if ((r = larch_seek_page(t->source->client, device_to_name(t), skip,
	    larch_source_page_size(t->source), &rep, floor)) != 0)
		return r;
	/* The page takes over the reply's array. */
	t->page.count = rep.count;
	t->page.records = rep.records;
	return 0;
}

/*
 * Reads a first page from the log's waymark, if it gives one that helps. The
 * chain's end vouches for that page, so an old record at its start shows that
 * the log has not moved the waymark past recent ones.
 */
static int
pass_over_old(struct larch_trail *t)
{
	struct larch_bearings b;
	int r;

	if (larch_seek(t->source->client, device_to_name(t), t->source->since,
	    &b) != 0)
		return -1;
	if (b.floor.chain.count > t->chain.count)
		cross_floor(t, &b.floor.chain);
	if (b.waymark.count <= t->chain.count ||
	    b.waymark.count >= t->target.count)
		return 0;
	if ((r = fetch(t, b.waymark.count, &b.floor)) != 0)
		return r == -1 ? -1 : 0;
	if (t->page.count == 0 || t->page.records->time >= t->source->since) {
		larch_piece_clear(&t->page);
		return 0;
	}
	t->chain = b.waymark;
	t->passed_over = 1;
	check_anchor(t);
	return 0;
}

static int
is_worth_seeking(const struct larch_trail *t)
{
	return t->source->since != 0 &&
	    t->target.count - t->chain.count > LARCH_WAYMARK_STEP;
}

static int
read_page(struct larch_trail *t)
{
	struct larch_floor floor;
	int r;

	larch_piece_clear(&t->page);
	t->position = 0;
	if (t->source->is_legacy)
		return read_legacy_page(t);
	if (!t->sought && is_worth_seeking(t) && pass_over_old(t) != 0)
		return -1;
	t->sought = 1;
	if (t->page.count != 0)
		return 0;
	if ((r = fetch(t, t->chain.count, &floor)) == LARCH_SEEK_PRUNED) {
		cross_floor(t, &floor.chain);
		r = fetch(t, t->chain.count, &floor);
	}
	return r != LARCH_SEEK_PRUNED ? r : larch_fail(t->source->notice,
	    "The log drops its records as they are being read.");
}

int
larch_trail_peek(struct larch_trail *t, const struct larch_record **record)
{
	const struct larch_chain *cut;

	*record = NULL;
	if (t->chain.count < t->target.count) {
		if (t->position == t->page.count && read_page(t) != 0)
			return -1;
		if (larch_seen_reserve(&t->seen) != 0)
			return larch_fail(t->source->notice, "Out of memory.");
		if (t->page.count != 0 && t->chain.count < t->target.count) {
			*record = &t->page.records[t->position];
			return 0;
		}
	}
	if (!larch_chain_equal(&t->chain, &t->target) ||
	    t->chain.count < t->anchor.count ||
	    ((cut = awaited_cut(t)) != NULL && t->chain.count < cut->count))
		t->broken = 1;
	t->target = t->chain;
	return 0;
}

/* A copy of a true record would open, so each must also be a new one. */
static int
is_new(struct larch_trail *t, const struct larch_record *record)
{
	uint64_t lowest = t->next_index;

	if (record->kind == LARCH_RECORD_LIVE)
		return !larch_seen_add(&t->seen, record->live.c1,
		    sizeof(record->live.c1));
	t->next_index = (uint64_t)record->dealt.index + 1;
	return record->dealt.index >= lowest;
}

/* A log can drop only the start of a chain, so one recent record ends it. */
static int
extend_cut(struct larch_trail *t, const struct larch_record *record)
{
	uint64_t kept_from = t->subject->kept_from;

	if (t->cut.chain.count + 1 != t->chain.count ||
	    record->time >= t->source->before ||
	    (kept_from != 0 && record->time >= kept_from))
		return 0;
	t->cut.chain = t->chain;
	t->cut.latest = t->latest;
	return 1;
}

void
larch_trail_take(struct larch_trail *t, struct larch_copy *copy)
{
	const struct larch_record *record = &t->page.records[t->position++];
	const struct larch_chain *cut = awaited_cut(t);
	struct larch_note note;

	larch_chain_add(&t->chain, record);
	t->latest = MAXIMUM(t->latest, record->time);
	check_anchor(t);
	if (cut != NULL && t->chain.count == cut->count &&
	    !larch_chain_equal(&t->chain, cut))
		t->broken = 1;
	if (t->subject->device != NULL &&
	    larch_chain_equal(&t->chain, &t->source->excused) &&
	    t->acknowledged < t->chain.count)
		t->acknowledged = t->chain.count;
	*copy = (struct larch_copy){
		.record = *record, .trail = t, .number = t->chain.count,
		.opens = t->subject->readable &&
		    larch_note_open(&t->subject->archive, record, &note) == 0,
		.repeat = !is_new(t, record), .is_cut = extend_cut(t, record)
	};
	larch_record_digest(record, copy->digest);
	t->junk += !copy->opens || copy->repeat;
	larch_source_was_alive(t->source, record->time);
}

void
larch_trail_free(struct larch_trail *t)
{
	larch_piece_clear(&t->page);
	larch_piece_clear(&t->index);
	larch_catalog_clear_sealed(&t->sealed);
	larch_seen_clear(&t->seen);
	free(t);
}

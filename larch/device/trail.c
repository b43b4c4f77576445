/* SPDX-License-Identifier: ISC */
/* Reads one device's chain from one source, and checks it. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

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
	if (read_legacy_catalog(t) != 0)
		return -1;
	if (t->next_piece == t->index.count)
		return 0;
	if (read_piece(t, t->index.hashes[t->next_piece], &t->page) != 0)
		return -1;
	if (t->page.kind != LARCH_PIECE_RECORDS)
		return misplaced(t, &t->page);
	t->next_piece++;
	return 0;
}

static int
read_page(struct larch_trail *t)
{
	const struct larch_source *s = t->source;
	struct larch_request req = {
		.route = s->as_owner ? LARCH_OWNER_RECORDS_V2 : LARCH_RECORDS_V2
	};
	struct larch_reply rep;

	larch_piece_clear(&t->page);
	t->position = 0;
	if (s->is_legacy)
		return read_legacy_page(t);
	memcpy(req.device, t->subject->archive.device, sizeof(req.device));
	req.page.skip = t->chain.count;
	req.page.max = larch_client_fit(s->client, sizeof(*rep.records),
	    larch_source_page_size(s));
	if ((s->as_owner ? larch_call(s->client, &req, &rep) :
	    larch_call_either(s->client, &req, LARCH_RECORDS, &rep)) != 0)
		return -1;
	/* The page takes over the reply's array. */
	t->page.count = rep.count;
	t->page.records = rep.records;
	return 0;
}

int
larch_trail_peek(struct larch_trail *t, const struct larch_record **record)
{
	*record = NULL;
	if (t->chain.count < t->target.count) {
		if (t->position == t->page.count && read_page(t) != 0)
			return -1;
		if (larch_seen_reserve(&t->seen) != 0)
			return larch_fail(t->source->notice, "Out of memory.");
		if (t->page.count != 0) {
			*record = &t->page.records[t->position];
			return 0;
		}
	}
	if (!larch_chain_equal(&t->chain, &t->target) ||
	    t->chain.count < t->anchor.count)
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

void
larch_trail_take(struct larch_trail *t, struct larch_copy *copy)
{
	const struct larch_record *record = &t->page.records[t->position++];
	struct larch_note note;

	larch_chain_add(&t->chain, record);
	if (t->chain.count == t->anchor.count &&
	    !larch_chain_equal(&t->chain, &t->anchor))
		t->broken = 1;
	if (t->subject->device != NULL &&
	    larch_chain_equal(&t->chain, &t->source->excused) &&
	    t->acknowledged < t->chain.count)
		t->acknowledged = t->chain.count;
	*copy = (struct larch_copy){
		.record = *record, .trail = t, .number = t->chain.count,
		.opens = t->subject->readable &&
		    larch_note_open(&t->subject->archive, record, &note) == 0,
		.repeat = !is_new(t, record)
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

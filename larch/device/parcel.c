/* SPDX-License-Identifier: ISC */
/* Cuts a log's records into pieces, and uploads those that a log lacks. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"
#include "sshbuf.h"

#include "larch/device/clock.h"
#include "larch/device/parallel.h"
#include "larch/device/parcel.h"

/* A recipient's time for a parcel, for each second of larch_timeout(). */
#define FIRST_MS	3000
#define PIECE_MS	100

/* Returns NULL if there is no memory. */
static struct larch_parcel_piece *
add(struct larch_parcel *p, const u_char device[LARCH_ID_LEN])
{
	struct larch_parcel_piece *piece;
	size_t room = 2 * p->room + 16;

	if (p->count == p->room) {
		if ((piece = recallocarray(p->pieces, p->room, room,
		    sizeof(*piece))) == NULL)
			return NULL;
		p->pieces = piece;
		p->room = room;
	}
	piece = &p->pieces[p->count++];
	memcpy(piece->device, device, LARCH_ID_LEN);
	return piece;
}

/* Like those that follow, it returns 0 or a code of larch/base/error.h. */
static int
pack_piece(struct larch_parcel *p, const u_char device[LARCH_ID_LEN],
    const struct larch_piece *contents)
{
	struct larch_parcel_piece *piece;
	int r;

	if ((piece = add(p, device)) == NULL ||
	    (piece->bytes = sshbuf_new()) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	if ((r = larch_piece_put(piece->bytes, contents)) == 0)
		larch_piece_hash(piece->hash, device, piece->bytes);
	return r;
}

static int
pack_items(struct larch_parcel *p, const u_char device[LARCH_ID_LEN],
    enum larch_piece_kind kind, void *items, size_t count, size_t size)
{
	struct larch_piece piece = { .kind = kind };
	size_t done;
	int r = 0;

	for (done = 0; r == 0 && done < count; done += piece.count) {
		piece.count = MINIMUM(count - done, LARCH_PIECE_ITEMS);
		piece.items = (u_char *)items + done * size;
		r = pack_piece(p, device, &piece);
	}
	return r;
}

static int
pack_records(struct larch_parcel *p, const struct larch_trail *t)
{
	const struct larch_source *s = t->source;
	struct larch_piece piece = { .kind = LARCH_PIECE_RECORDS };
	size_t i;
	int r = 0;

	if ((piece.records = calloc(LARCH_PIECE_ITEMS,
	    sizeof(*piece.records))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	for (i = 0; r == 0 && i < s->ncopies; i++) {
		if (s->copies[i].trail != t ||
		    s->copies[i].number <= t->floor.count)
			continue;
		piece.records[piece.count++] = s->copies[i].record;
		if (piece.count == LARCH_PIECE_ITEMS ||
		    s->copies[i].number == t->chain.count) {
			r = pack_piece(p, t->subject->archive.device, &piece);
			piece.count = 0;
		}
	}
	larch_piece_clear(&piece);
	return r;
}

/* Its index comes last. */
static int
pack_trail(struct larch_parcel *p, const struct larch_trail *t)
{
	const struct larch_sealed_catalog *c = &t->sealed;
	const u_char *device = t->subject->archive.device;
	struct larch_piece index = {
		.kind = LARCH_PIECE_INDEX,
		.index = {
			.chain = t->chain, .broken = t->broken,
			.enrolled = t->enrolled, .floor = t->floor,
			.latest = t->latest
		}
	};
	size_t i, first = p->count;
	int r;

	if ((r = pack_items(p, device, LARCH_PIECE_NAMES, c->names, c->nnames,
	    sizeof(*c->names))) != 0 ||
	    (r = pack_items(p, device, LARCH_PIECE_ENTRIES, c->entries,
	    c->nentries, sizeof(*c->entries))) != 0)
		return r;
	index.index.catalog = p->count - first;
	if ((r = pack_records(p, t)) != 0)
		return r;
	if ((index.count = p->count - first) > LARCH_MAX_PIECES)
		return SSH_ERR_NO_BUFFER_SPACE;
	if ((index.hashes = calloc(index.count + 1, LARCH_HASH_LEN)) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	for (i = 0; i < index.count; i++)
		memcpy(index.hashes[i], p->pieces[first + i].hash,
		    LARCH_HASH_LEN);
	r = pack_piece(p, device, &index);
	larch_piece_clear(&index);
	return r;
}

int
larch_parcel_pack(struct larch_parcel *p, const struct larch_source *s,
    struct larch_notice *notice)
{
	struct larch_piece manifest = {
		.kind = LARCH_PIECE_MANIFEST, .manifest.restored = s->lost_until
	};
	struct larch_manifest_row *row;
	const struct larch_trail *t;
	int r = 0;

	memcpy(manifest.manifest.log, s->log.id, LARCH_HASH_LEN);
	if ((manifest.rows = calloc(s->ntrails + 1, sizeof(*row))) == NULL)
		r = SSH_ERR_ALLOC_FAIL;
	for (t = s->trails; r == 0 && t != NULL; t = t->next) {
		if ((r = pack_trail(p, t)) != 0)
			break;
		row = &manifest.rows[manifest.count++];
		memcpy(row->device, t->subject->archive.device, LARCH_ID_LEN);
		memcpy(row->index, p->pieces[p->count - 1].hash,
		    LARCH_HASH_LEN);
	}
	if (r == 0)
		r = pack_piece(p, larch_piece_common, &manifest);
	larch_piece_clear(&manifest);
	return r == 0 ? 0 : larch_fail(notice, "Cannot pack its records: %s.",
	    larch_err(r));
}

static int
list_piece(struct larch_parcel *p, const u_char device[LARCH_ID_LEN],
    const u_char hash[LARCH_HASH_LEN], struct larch_notice *notice)
{
	struct larch_parcel_piece *piece;

	if ((piece = add(p, device)) == NULL)
		return larch_fail(notice, "Out of memory.");
	memcpy(piece->hash, hash, LARCH_HASH_LEN);
	return 0;
}

/* An index that no depot has is listed alone, and its delivery says so. */
static int
list_row(struct larch_parcel *p, struct larch_depots *depots,
    const struct larch_epoch *anchor, const struct larch_manifest_row *row,
    struct larch_notice *notice)
{
	const struct larch_cut *cut = larch_epoch_cut(anchor, row->device,
	    row->index);
	struct larch_notice unused = { "" };
	struct larch_piece index;
	uint32_t i, kept;
	int r = 0;

	if (larch_depots_read(depots, row->index, row->device, &index,
	    &unused) == 0 && index.kind == LARCH_PIECE_INDEX) {
		kept = larch_piece_after(&index,
		    cut != NULL ? cut->chain.count : 0);
		for (i = 0; r == 0 && i < index.count; i++) {
			if (i < index.index.catalog || i >= kept)
				r = list_piece(p, row->device, index.hashes[i],
				    notice);
		}
	}
	larch_piece_clear(&index);
	return r != 0 ? r : list_piece(p, row->device, row->index, notice);
}

int
larch_parcel_list(struct larch_parcel *p, struct larch_depots *depots,
    const struct larch_epoch *anchor, const u_char hash[LARCH_HASH_LEN],
    struct larch_notice *notice)
{
	struct larch_piece manifest;
	uint32_t i;
	int r;

	r = larch_depots_read(depots, hash, larch_piece_common, &manifest,
	    notice);
	if (r == 0 && manifest.kind != LARCH_PIECE_MANIFEST)
		r = larch_fail(notice, "The copy of its records is malformed.");
	for (i = 0; r == 0 && i < manifest.count; i++)
		r = list_row(p, depots, anchor, &manifest.rows[i], notice);
	larch_piece_clear(&manifest);
	return r != 0 ? r : list_piece(p, larch_piece_common, hash, notice);
}

struct delivery {
	struct larch_parcel *parcel;
	struct larch_recipient *recipients;
	int64_t deadline;
};

static void
set_deadline(struct delivery *d)
{
	d->deadline = larch_now_ms() + larch_timeout() *
	    (FIRST_MS + PIECE_MS * (int64_t)d->parcel->count);
}

static int
call(const struct delivery *d, struct larch_recipient *to,
    const struct larch_request *req, struct larch_reply *rep)
{
	struct larch_client *c = to->client;
	struct larch_notice *notice = c->notice;

	if (larch_now_ms() >= d->deadline) {
		larch_warn(&to->why, "The log at %s is too slow. If the link "
		    "to it is, set LARCH_TIMEOUT higher than %d.", c->log->url,
		    larch_timeout());
		return to->failed = 1;
	}
	c->notice = &to->why;
	c->deadline = larch_deadline_ms(larch_timeout());
	to->failed = larch_call(c, req, rep) != 0;
	c->notice = notice;
	c->deadline = 0;
	return to->failed;
}

static void
ask_what_lacks(void *arg, uint32_t n)
{
	const struct delivery *d = arg;
	struct larch_recipient *to = &d->recipients[n];
	struct larch_parcel_piece *pieces = d->parcel->pieces;
	struct larch_request req = { .route = LARCH_OWNER_PIECES_HELD };
	struct larch_piece_query *q = larch_piece_query_of(&req);
	struct larch_reply rep;
	size_t i, left = d->parcel->count;

	for (; !to->failed && left != 0; left -= q->count, pieces += q->count) {
		q->count = MINIMUM(left, LARCH_MAX_PIECE_QUERY);
		for (i = 0; i < q->count; i++)
			memcpy(q->hashes[i], pieces[i].hash, LARCH_HASH_LEN);
		if (call(d, to, &req, &rep) != 0)
			return;
		for (i = 0; i < q->count; i++)
			pieces[i].lacking[n] =
			    !(larch_pieces_held_of(&rep)->mask >> i & 1);
	}
	/*
	 * A log may show a commit that has not reached its disk. So the
	 * manifest is always sent, as its commit waits for all before it.
	 */
	d->parcel->pieces[d->parcel->count - 1].lacking[n] = !to->failed;
}

static void
send_what_lacks(void *arg, uint32_t n)
{
	const struct delivery *d = arg;
	struct larch_recipient *to = &d->recipients[n];
	const struct larch_parcel_piece *piece;
	struct larch_request req = { .route = LARCH_OWNER_PIECE_PUT };
	size_t i;

	for (i = 0; !to->failed && i < d->parcel->count; i++) {
		piece = &d->parcel->pieces[i];
		if (!piece->lacking[n] || piece->bytes == NULL)
			continue;
		memcpy(req.device, piece->device, sizeof(req.device));
		larch_piece_upload_of(&req)->bytes = piece->bytes;
		call(d, to, &req, NULL);
	}
}

int
larch_parcel_deliver(struct larch_parcel *p, struct larch_depots *depots,
    struct larch_recipient *recipients, uint32_t count,
    struct larch_notice *notice)
{
	struct delivery d = { .parcel = p, .recipients = recipients };
	struct larch_parcel_piece *piece;
	int r = 0;

	set_deadline(&d);
	larch_parallel(count, ask_what_lacks, &d);
	set_deadline(&d);
	depots->deadline = d.deadline;
	for (piece = p->pieces; piece < p->pieces + p->count; piece++) {
		if (piece->bytes == NULL &&
		    memchr(piece->lacking, 1, count) != NULL)
			r |= larch_depots_fetch(depots, piece->hash,
			    piece->device, &piece->bytes);
	}
	set_deadline(&d);
	larch_parallel(count, send_what_lacks, &d);
	return r == 0 ? 0 : larch_fail(notice, "No log that answered has a "
	    "true copy of some of its records.");
}

void
larch_parcel_clear(struct larch_parcel *p)
{
	while (p->count != 0)
		sshbuf_free(p->pieces[--p->count].bytes);
	free(p->pieces);
	memset(p, 0, sizeof(*p));
}

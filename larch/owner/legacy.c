/* SPDX-License-Identifier: ISC */
/* The pieces of a legacy, and the formats of the routes that carry them. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/owner/legacy.h"

#define MAGIC	"larch-legacy"
#define VERSION	1

const u_char larch_piece_common[LARCH_ID_LEN] = { 0 };

void
larch_piece_hash(u_char hash[LARCH_HASH_LEN], const u_char device[LARCH_ID_LEN],
    const struct sshbuf *bytes)
{
	larch_derive(hash, LARCH_HASH_LEN, "larch-v2 legacy", device,
	    LARCH_ID_LEN, sshbuf_ptr(bytes), sshbuf_len(bytes));
}

static void
code_items(struct larch_codec *c, struct larch_piece *p, uint32_t max,
    size_t size)
{
	p->items = larch_codec_flat_array(c, p->items, &p->count, max, size);
}

static void
code_piece(struct larch_codec *c, struct larch_piece *p)
{
	uint32_t i, kind = p->kind;

	larch_codec_header(c, MAGIC, VERSION);
	larch_codec_range(c, &kind, LARCH_PIECE_MANIFEST, LARCH_PIECE_RECORDS);
	switch (p->kind = kind) {
	case LARCH_PIECE_MANIFEST:
		larch_codec_fixed(c, p->manifest.log);
		larch_codec_u64(c, &p->manifest.restored);
		code_items(c, p, LARCH_MAX_DEVICES, sizeof(*p->rows));
		break;
	case LARCH_PIECE_INDEX:
		larch_codec_chain(c, &p->index.chain);
		larch_codec_range(c, &p->index.broken, 0, 1);
		larch_codec_u64(c, &p->index.enrolled);
		larch_codec_chain(c, &p->index.floor);
		larch_codec_u64(c, &p->index.latest);
		larch_codec_u32(c, &p->index.catalog);
		code_items(c, p, LARCH_MAX_PIECES, sizeof(*p->hashes));
		larch_codec_require(c, p->index.catalog <= p->count);
		break;
	case LARCH_PIECE_NAMES:
		code_items(c, p, LARCH_PIECE_ITEMS, sizeof(*p->names));
		break;
	case LARCH_PIECE_ENTRIES:
		code_items(c, p, LARCH_PIECE_ITEMS, sizeof(*p->entries));
		break;
	case LARCH_PIECE_RECORDS:
		p->records = larch_codec_array(c, p->records, &p->count,
		    LARCH_PIECE_ITEMS, sizeof(*p->records));
		for (i = 0; i < p->count; i++)
			larch_codec_record(c, &p->records[i]);
		break;
	}
}

int
larch_piece_put(struct sshbuf *b, const struct larch_piece *p)
{
	struct larch_codec c = LARCH_CODEC_WRITE(b);
	struct larch_piece copy = *p;

	code_piece(&c, &copy);
	return larch_codec_end(&c);
}

int
larch_piece_get(struct sshbuf *b, struct larch_piece *p)
{
	struct larch_codec c = LARCH_CODEC_READ(b);
	int r;

	memset(p, 0, sizeof(*p));
	code_piece(&c, p);
	if ((r = larch_codec_end(&c)) != 0)
		larch_piece_clear(p);
	return r;
}

uint32_t
larch_piece_after(const struct larch_piece *p, uint64_t count)
{
	uint64_t whole;

	if (count <= p->index.floor.count)
		return p->index.catalog;
	whole = (count - p->index.floor.count) / LARCH_PIECE_ITEMS;
	if (count >= p->index.chain.count ||
	    whole >= p->count - p->index.catalog)
		return p->count;
	return p->index.catalog + whole;
}

void
larch_piece_clear(struct larch_piece *p)
{
	free(p->items);
	memset(p, 0, sizeof(*p));
}

static void
code_bytes(struct larch_codec *c, struct sshbuf **bytes)
{
	uint32_t len = c->writing && *bytes != NULL ? sshbuf_len(*bytes) : 0;
	u_char *p;

	larch_codec_range(c, &len, 0, LARCH_MAX_PIECE);
	if (c->error != 0 || (c->writing && len == 0))
		return;
	if (c->writing)
		c->error = sshbuf_putb(c->buf, *bytes);
	else if (len > sshbuf_len(c->buf))
		c->error = SSH_ERR_MESSAGE_INCOMPLETE;
	else if ((*bytes = sshbuf_new()) == NULL)
		c->error = SSH_ERR_ALLOC_FAIL;
	else if ((c->error = sshbuf_reserve(*bytes, len, &p)) == 0)
		larch_codec_bytes(c, p, len);
}

static void
upload_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, req->device);
	code_bytes(c, &larch_piece_upload_of(req)->bytes);
}

static void
upload_release(struct larch_request *req)
{
	sshbuf_free(larch_piece_upload_of(req)->bytes);
}

LARCH_REQUEST_FORMAT(piece_upload) = { upload_request, upload_release };

static void
hash_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, larch_piece_query_of(req)->hashes[0]);
}

LARCH_REQUEST_FORMAT(piece_hash) = { hash_request, NULL };

static void
query_request(struct larch_codec *c, struct larch_request *req)
{
	struct larch_piece_query *q = larch_piece_query_of(req);

	larch_codec_range(c, &q->count, 1, LARCH_MAX_PIECE_QUERY);
	larch_codec_bytes(c, q->hashes, q->count * sizeof(*q->hashes));
}

LARCH_REQUEST_FORMAT(piece_query) = { query_request, NULL };

static void
held_reply(struct larch_codec *c, struct larch_reply *rep)
{
	larch_codec_u32(c, &larch_pieces_held_of(rep)->mask);
}

LARCH_REPLY_FORMAT(pieces_held) = { held_reply, NULL };

static void
download_reply(struct larch_codec *c, struct larch_reply *rep)
{
	code_bytes(c, &larch_piece_download_of(rep)->bytes);
}

static void
download_release(struct larch_reply *rep)
{
	sshbuf_free(larch_piece_download_of(rep)->bytes);
}

LARCH_REPLY_FORMAT(piece_download) = { download_reply, download_release };

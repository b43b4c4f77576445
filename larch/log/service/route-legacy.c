/* SPDX-License-Identifier: ISC */
/* Keeps the records of the logs that have left an account. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/log/service/call.h"
#include "larch/log/store/store-legacy.h"

/* Adding up so many pieces, with the log locked, costs the owner a request. */
#define PIECES_A_REQUEST	1024

/* A piece that is there already is replaced, and so needs no more room. */
static int
route_put(struct call *c)
{
	uint64_t account = c->account.number, before, after, count;
	int r;

	if ((r = store_pieces_size(c->store, account, &before, &count)) != 0 ||
	    (r = store_piece_put(c->store, account, c->request.device,
	    larch_piece_upload_of(&c->request)->bytes)) != 0 ||
	    (r = store_pieces_size(c->store, account, &after, &count)) != 0)
		return r;
	c->cost += count / PIECES_A_REQUEST;
	if (after > before &&
	    after > (uint64_t)c->service->limits.legacies << 20)
		return call_refuse(c, LARCH_ERR_QUOTA, "an account may keep at "
		    "most %u MiB of its former logs' records here "
		    "(--max-legacies)", c->service->limits.legacies);
	return 0;
}

static int
route_held(struct call *c)
{
	const struct larch_piece_query *q = larch_piece_query_of(&c->request);
	uint32_t i;
	int r;

	c->cost += q->count;
	for (i = 0; i < q->count; i++) {
		if ((r = store_piece_check(c->store, c->account.number,
		    q->hashes[i])) == 0)
			larch_pieces_held_of(&c->reply)->mask |= 1U << i;
		else if (r != DB_NO_ROW)
			return r;
	}
	return 0;
}

/* A device reads only manifests and its own pieces. The owner is NULL. */
static int
give(struct call *c, uint64_t account, const u_char *reader)
{
	u_char device[LARCH_ID_LEN];
	int r;

	r = store_piece_get(c->store, account,
	    larch_piece_query_of(&c->request)->hashes[0], device,
	    larch_piece_download_of(&c->reply)->bytes = sshbuf_new());
	if (r == 0 && reader != NULL &&
	    memcmp(device, reader, sizeof(device)) != 0 &&
	    memcmp(device, larch_piece_common, sizeof(device)) != 0)
		r = DB_NO_ROW;
	return r != DB_NO_ROW ? r : call_refuse(c, LARCH_ERR_NOT_FOUND,
	    "this log has no such piece of a former log's records");
}

static int
route_get(struct call *c)
{
	return give(c, c->device.account, c->device.info.id);
}

static int
route_owner_get(struct call *c)
{
	return give(c, c->account.number, NULL);
}

ROUTE_HANDLER(OWNER_PIECE_PUT) = {
	.flags = ROUTE_STRUCTURAL,
	.run = route_put,
};

ROUTE_HANDLER(OWNER_PIECES_HELD) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_held,
};

ROUTE_HANDLER(OWNER_PIECE) = {
	.flags = ROUTE_IF_SUSPENDED | ROUTE_IF_WATCHING,
	.run = route_owner_get,
};

ROUTE_HANDLER(PIECE) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_get,
};

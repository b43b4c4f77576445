/* SPDX-License-Identifier: ISC */
/* The formats of the routes that say where a chain's records begin. */

#include "includes.h"

#include "larch/wire/seek.h"

static void
seek_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_u64(c, &larch_seek_of(req)->since);
}

LARCH_REQUEST_FORMAT(seek) = { seek_request, NULL };

static void
device_seek_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, req->device);
	seek_request(c, req);
}

LARCH_REQUEST_FORMAT(device_seek) = { device_seek_request, NULL };

static void
bearings_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_bearings *b = larch_bearings_of(rep);
	struct larch_floor *f = &b->floor;

	larch_codec_chain(c, &f->chain);
	larch_codec_range(c, &f->nstubs, 0, LARCH_MAX_STUBS);
	larch_codec_require(c, f->nstubs <= f->chain.count);
	if (c->error == 0)
		larch_codec_bytes(c, f->stubs, f->nstubs * sizeof(*f->stubs));
	larch_codec_chain(c, &b->waymark);
}

LARCH_REPLY_FORMAT(bearings) = { bearings_reply, NULL };

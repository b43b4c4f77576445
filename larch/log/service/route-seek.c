/* SPDX-License-Identifier: ISC */
/* Tells a reader where a device's records begin, and which it may pass over. */

#include "includes.h"

#include "larch/log/service/call.h"
#include "larch/log/store/store-waymark.h"

static int
route_seek(struct call *c)
{
	struct larch_bearings *b = larch_bearings_of(&c->reply);
	uint64_t since = larch_seek_of(&c->request)->since;
	struct waymark w;
	int r;

	if ((r = store_floor(c->store, &c->device, &w)) != 0)
		return r;
	b->floor = w.at;
	return since == 0 ? 0 :
	    store_waymark_before(c->store, &c->device, since, &b->waymark);
}

ROUTE_HANDLER(SEEK) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_seek,
};

ROUTE_HANDLER(OWNER_SEEK) = {
	.flags = ROUTE_NAMES_DEVICE | ROUTE_IF_SUSPENDED | ROUTE_IF_WATCHING,
	.run = route_seek,
};

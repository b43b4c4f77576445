/* SPDX-License-Identifier: ISC */
/* Asks a log for records, and for its floor if they are gone. */

#include "includes.h"

#include <string.h>

#include "larch/device/seek.h"

int
larch_seek(struct larch_client *c, const u_char *device, uint64_t since,
    struct larch_bearings *b)
{
	struct larch_request req = {
		.route = device != NULL ? LARCH_OWNER_SEEK : LARCH_SEEK
	};
	struct larch_reply rep;

	memset(b, 0, sizeof(*b));
	if (device != NULL)
		memcpy(req.device, device, sizeof(req.device));
	larch_seek_of(&req)->since = since;
	if (larch_exchange(c, &req, &rep) != 0)
		return -1;
	if (rep.error == LARCH_OK)
		*b = *larch_bearings_of(&rep);
	else if (rep.error != LARCH_ERR_NOT_FOUND)
		return larch_refused(c, &rep);
	return 0;
}

int
larch_seek_page(struct larch_client *c, const u_char *device, uint64_t skip,
    uint32_t max, struct larch_reply *rep, struct larch_floor *floor)
{
	struct larch_request req = {
		.route = device != NULL ? LARCH_OWNER_RECORDS_V2 :
		    LARCH_RECORDS_V2
	};
	struct larch_notice before = *c->notice;
	enum larch_error earlier = c->refusal;
	struct larch_bearings b;
	int r;

	if (device != NULL)
		memcpy(req.device, device, sizeof(req.device));
	req.page.skip = skip;
	req.page.max = larch_client_fit(c, sizeof(*rep->records), max);
	c->refusal = LARCH_OK;
	r = device != NULL ? larch_call(c, &req, rep) :
	    larch_call_either(c, &req, LARCH_RECORDS, rep);
	if (r != 0 && c->refusal == LARCH_ERR_CONFLICT &&
	    larch_seek(c, device, 0, &b) == 0 && b.floor.chain.count > skip) {
		*c->notice = before;
		*floor = b.floor;
		r = LARCH_SEEK_PRUNED;
	}
	if (r != -1 || c->refusal == LARCH_OK)
		c->refusal = earlier;
	return r;
}

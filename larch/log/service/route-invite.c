/* SPDX-License-Identifier: ISC */
/* /v2/owner/invite: the owner hands a log an invite, with its sealed key. */

#include "includes.h"

#include <string.h>

#include "larch/log/service/admission.h"

/* Finds the invitation that this very statement has opened, or DB_NO_ROW. */
static int
find_open(struct call *c, const struct account *a,
    const struct larch_document *d, struct invitation *inv)
{
	u_char id[LARCH_ID_LEN];
	int r;

	larch_key_id(d->invite.key, id);
	memset(inv, 0, sizeof(*inv));
	while ((r = store_invitation_next(c->store, a->row.number, inv)) == 0 &&
	    memcmp(inv->id, id, sizeof(id)) != 0)
		;
	return r;
}

static int
invite(struct call *c, struct account *a)
{
	const struct larch_invite_request *req =
	    larch_invite_request_of(&c->request);
	const struct larch_document *taken;
	struct larch_document *d;
	struct invitation inv;
	u_char id[LARCH_HASH_LEN];
	int r, known;

	if ((r = admission_parse(c, req->statement, LARCH_DOC_INVITE, &d)) != 0)
		return r;
	memcpy(id, d->id, sizeof(id));
	known = larch_ledger_find(&a->ledger, id) != NULL;
	if ((r = account_take(c, a, d)) != 0)
		return r;
	taken = larch_ledger_find(&a->ledger, id);
	if ((r = find_open(c, a, taken, &inv)) == 0) {
		/* The reply was lost, or the statement was carried ahead. */
		inv.key = req->key;
		r = store_invitation_save(c->store, &inv);
	} else if (r == DB_NO_ROW && known && taken->invite.ntokens == 1) {
		/* It has no signed end, so opening it again would renew it. */
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "that invitation has ended");
	} else if (r == DB_NO_ROW) {
		inv = (struct invitation){ .key = req->key };
		r = admission_invite(c, a, taken, 1, &inv);
	}
	c->reply.expires = inv.expires;
	return r;
}

static int
route_invite(struct call *c)
{
	return account_run(c, invite);
}

ROUTE_HANDLER(OWNER_INVITE_V2) = {
	.run = route_invite,
};

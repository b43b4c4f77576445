/* SPDX-License-Identifier: ISC */
/* The two routes for an owner whom this log does not know. */

#include "includes.h"

#include <string.h>

#include "larch/log/service/call.h"
#include "larch/log/service/rate.h"

/*
 * A key that a rekey has replaced gets neither an absence nor an empty account.
 * Either would let an owner whose account was taken over believe that this log
 * holds nothing.
 */
static int
require_unknown(struct call *c)
{
	int r = store_owner_known(c->store, c->request.signer);

	if (r == 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "an account at this log has or had that owner's key");
	return r == DB_NO_ROW ? 0 : r;
}

/* Leaves "known" 0 if the signer still needs the invitation. */
static int
find_invitation(struct call *c, struct invitation *inv, int *known)
{
	u_char token[LARCH_HASH_LEN];
	int r;

	r = store_account_find(c->store, c->request.signer, &c->account);
	*known = r == 0;
	if (r != DB_NO_ROW)
		return r;
	larch_token_hash(larch_introduction_of(&c->request)->token, token);
	if ((r = store_invitation_find(c->store, token, inv)) == DB_NO_ROW)
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation is unknown or already used");
	if (r != 0)
		return r;
	if (inv->account != 0)
		return call_refuse(c, LARCH_ERR_INVITATION, "that is an "
		    "owner's invitation; ask the log's operator for one");
	if (c->exchange->now >= inv->expires)
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation has expired");
	if (inv->device != 0)
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "a device has already used this invitation");
	return require_unknown(c);
}

/* This locks the whole log, so turn away strangers before that. */
static int
route_introduce_check(struct call *c)
{
	struct invitation inv;
	int r, known;

	if ((r = find_invitation(c, &inv, &known)) != 0)
		return r;
	if (known && !rate_allow(c->service->logins, c->request.signer, 1))
		return call_refuse(c, LARCH_ERR_RATE, "too many introductions");
	return 0;
}

/* The account is empty until its owner brings the history of a new list. */
static int
route_introduce(struct call *c)
{
	struct account_row row = { .created = c->exchange->now,
	    .introduced = 1, .idle = 1 };
	struct invitation inv;
	int r, known;

	if ((r = find_invitation(c, &inv, &known)) != 0)
		return r;
	/* A repeat writes too, so that it waits for the disk. */
	if (known)
		return store_account_save(c->store, &c->account);
	memcpy(row.owner, c->request.signer, sizeof(row.owner));
	strlcpy(row.label, inv.label, sizeof(row.label));
	if ((r = store_account_add(c->store, &row)) != 0)
		return r;
	return store_invitation_spend(c->store, &inv);
}

static int
route_absence(struct call *c)
{
	int r;

	/* A log that has gone back in time must not vouch for what it holds. */
	if ((r = store_check(c->store)) != 0 || (r = require_unknown(c)) != 0)
		return r;
	larch_absence_make(larch_absence_of(&c->reply), c->request.signer,
	    c->request.challenge, &c->store->keyring->identity);
	return 0;
}

ROUTE_HANDLER(OWNER_INTRODUCE) = {
	.flags = ROUTE_STRUCTURAL | ROUTE_NEW_SIGNER,
	.check = route_introduce_check,
	.run = route_introduce,
};

ROUTE_HANDLER(OWNER_ABSENCE) = {
	.flags = ROUTE_NEW_SIGNER,
	.run = route_absence,
};

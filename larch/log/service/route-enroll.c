/* SPDX-License-Identifier: ISC */
/* Inviting a device, and admitting it. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/log/service/account.h"
#include "larch/log/service/rate.h"
#include "larch/math/curve.h"
#include "larch/owner/message.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* How long an owner's invitation lasts. The operator's has --expires. */
#define INVITATION_LIFETIME	3600

/* An owner's invitation that lasts longer was made by a clock that ran fast. */
static uint64_t
latest_expiry(const struct call *c)
{
	return c->exchange->now + INVITATION_LIFETIME + CALL_CLOCK_SKEW;
}

/* Refuses unless the account can take a device on top of "promised" more. */
static int
admits_device(struct call *c, const struct account_row *a, uint64_t promised)
{
	struct device *list;
	uint32_t i, count, active = 0;
	int r;

	if ((r = account_require_open(c, a)) != 0)
		return r;
	r = store_devices(c->store, a->number, &list, &count);
	for (i = 0; i < count; i++)
		active += !(list[i].info.flags & LARCH_DEVICE_REVOKED);
	free(list);
	if (r == 0 && active + promised >= c->service->limits.devices)
		return call_refuse(c, LARCH_ERR_QUOTA, "an account may have at "
		    "most %u devices and open invitations",
		    c->service->limits.devices);
	if (r == 0 && count >= LARCH_MAX_DEVICES)
		return call_refuse(c, LARCH_ERR_QUOTA, "an account may have at "
		    "most %u devices, revoked ones included",
		    LARCH_MAX_DEVICES);
	return r;
}

/* The log's messages and limits go by both, so no two devices share either. */
static int
require_unused(struct call *c, const u_char id[LARCH_ID_LEN])
{
	struct device d;
	int r;

	if ((r = store_device_named(c->store, id, &d)) == 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "another device has this key");
	return r == DB_NO_ROW ? 0 : r;
}

static int
parse(struct call *c, const struct sshbuf *bytes,
    enum larch_document_type type, struct larch_document **d)
{
	int r = larch_document_parse(d, sshbuf_ptr(bytes), sshbuf_len(bytes));

	if (r != 0)
		return call_refuse(c, LARCH_ERR_MALFORMED,
		    "cannot read the document: %s", larch_err(r));
	if ((*d)->type == type)
		return 0;
	larch_document_free(*d);
	return call_refuse(c, LARCH_ERR_MALFORMED,
	    "the document is of the wrong type for this step");
}

/* Takes the document over. Here its refusal is that of the whole request. */
static int
take(struct call *c, struct account *a, struct larch_document *d)
{
	const char *fault;
	int r;

	if ((r = account_offer(c, a, d, &fault)) == 0 && fault != NULL)
		return call_refuse(c, LARCH_ERR_CONFLICT, "%s", fault);
	return r;
}

static int
open_invitation(struct call *c, struct account *a, struct invitation *inv)
{
	uint64_t now = c->exchange->now, open;
	int r;

	inv->account = a->row.number;
	inv->expires = now + INVITATION_LIFETIME;
	inv->key = larch_invite_request_of(&c->request)->key;
	if ((r = store_invitations_count(c->store, inv->account, now,
	    latest_expiry(c), &open)) != 0 ||
	    (r = admits_device(c, &a->row, open)) != 0 ||
	    (r = require_unused(c, inv->id)) != 0)
		return r;
	return store_invitation_add(c->store, inv, now);
}

static int
invite(struct call *c, struct account *a)
{
	struct invitation inv = { 0 }, old;
	struct larch_document *d;
	int r, known;

	if ((r = parse(c, larch_invite_request_of(&c->request)->statement,
	    LARCH_DOC_INVITE, &d)) != 0)
		return r;
	memcpy(inv.token, d->invite.tokens[0], sizeof(inv.token));
	larch_key_id(d->invite.key, inv.id);
	known = larch_ledger_find(&a->ledger, d->id) != NULL;
	if ((r = take(c, a, d)) != 0)
		return r;
	r = store_invitation_find(c->store, inv.token, &old);
	if (r == DB_NO_ROW && known)
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "that invitation has ended");
	if (r == DB_NO_ROW)
		r = open_invitation(c, a, &inv);
	else if (r == 0 && known && old.account == a->row.number &&
	    SAME(old.id, inv.id)) {
		/* The reply was lost, and the request has come again. */
		inv = old;
		r = store_invitation_save(c->store, &inv);
	} else if (r == 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "that token is in use");
	c->reply.expires = inv.expires;
	return r;
}

/*
 * The first device to use an invitation keeps it. That device may start again,
 * so that an interrupted enrolment can finish.
 */
static int
check_holder(struct call *c, const struct invitation *inv)
{
	struct device signer;
	int r;

	if (inv->device == 0)
		return 0;
	r = store_device_find(c->store, c->request.signer, 0, &signer);
	if (r == DB_NO_ROW || (r == 0 && signer.number != inv->device))
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "another device has already used this invitation");
	return r;
}

static int
find_invitation(struct call *c, struct invitation *inv)
{
	u_char token[LARCH_HASH_LEN];
	int r;

	larch_token_hash(larch_token_of(&c->request)->token, token);
	if ((r = store_invitation_find(c->store, token, inv)) == DB_NO_ROW)
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation is unknown or already used");
	if (r != 0)
		return r;
	if (c->exchange->now >= inv->expires ||
	    (inv->account != 0 && inv->expires > latest_expiry(c)))
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation has expired");
	return check_holder(c, inv);
}

/* Enrolment locks the whole log, so turn away strangers before that. */
static int
route_enroll_check(struct call *c)
{
	struct invitation inv;
	int r;

	if ((r = find_invitation(c, &inv)) != 0)
		return r;
	if (!rate_allow(c->service->logins, inv.token, 1))
		return call_refuse(c, LARCH_ERR_RATE,
		    "too many enrolments with one invitation");
	return 0;
}

static int
route_enroll(struct call *c)
{
	struct larch_admission *out = larch_admission_of(&c->reply);
	struct device *d = &c->device;
	struct account_row account;
	struct invitation inv;
	u_char x[LARCH_SCALAR_LEN];
	int r;

	if ((r = find_invitation(c, &inv)) != 0)
		return r;
	if (inv.account != 0 &&
	    ((r = store_account_get(c->store, inv.account, &account)) != 0 ||
	    (r = admits_device(c, &account, 0)) != 0))
		return r;
	d->account = inv.account;
	memcpy(d->signer, c->request.signer, sizeof(d->signer));
	memcpy(d->info.id, inv.account != 0 ? inv.id : d->signer, LARCH_ID_LEN);
	d->info.flags = LARCH_DEVICE_ENROLLING;
	d->info.enrolled = c->exchange->now;
	if ((r = store_device_delete(c->store, inv.device)) != 0 ||
	    (r = require_unused(c, d->signer)) != 0 ||
	    (r = require_unused(c, d->info.id)) != 0)
		return r;

	memcpy(out->device, d->info.id, sizeof(out->device));
	out->key = inv.key;
	if ((r = larch_share_generate(x, &out->share,
	    c->store->keyring->log_id, d->info.id)) != 0)
		db_fail(c->store->db, r, "make a key share: %s", larch_err(r));
	else if ((r = store_device_add(c->store, d, x)) == 0) {
		inv.device = d->number;
		r = store_invitation_save(c->store, &inv);
	}
	explicit_bzero(x, sizeof(x));
	return r;
}

static const char *
founding_fault(struct call *c, const struct larch_ledger *l,
    const struct larch_document *d)
{
	struct larch_keeper k = {
		.ledger = l, .log = c->store->keyring->log_id
	};
	const struct larch_member *m = d->list.members;

	if (d->list.logs.count != 1)
		return "the list is for another log";
	if (d->list.count != 1 || d->list.vouches.count != 0 ||
	    m->flags != (LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE) ||
	    !SAME(m->id, c->device.info.id))
		return "a new account's list must name its one device alone";
	if (!curve_is_point(m->archive.point))
		return "the list has an A that is no point";
	return larch_change_fault(&k, d, LARCH_FROM_ANYONE);
}

/*
 * A new account exists only from here on. Were it made earlier, its owner
 * could invite devices while the operator's invitation was still unspent.
 */
static int
found_account(struct call *c, struct account *a)
{
	struct account_row other;
	struct larch_document *d;
	const char *fault;
	int r;

	if ((r = parse(c, larch_confirmation_of(&c->request)->document,
	    LARCH_DOC_LIST, &d)) != 0)
		return r;
	if ((fault = founding_fault(c, &a->ledger, d)) != NULL)
		larch_document_free(d);
	else if (larch_ledger_take(&a->ledger, d, NULL) != 0)
		fault = a->ledger.fault;
	if (fault != NULL)
		return call_refuse(c, LARCH_ERR_CONFLICT, "%s", fault);

	a->row.created = c->exchange->now;
	larch_key_id(a->ledger.current->key, a->row.owner);
	if ((r = store_account_find(c->store, a->row.owner, &other)) == 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "another account has this recovery code");
	if (r != DB_NO_ROW || (r = store_account_add(c->store, &a->row)) != 0)
		return r;
	c->device.account = a->row.number;
	return store_ledger_append(c->store, a->row.number, &a->ledger);
}

static int
join_account(struct call *c, struct account *a)
{
	struct larch_document *d;
	u_char id[LARCH_ID_LEN];
	int r;

	if ((r = admits_device(c, &a->row, 0)) != 0 ||
	    (r = parse(c, larch_confirmation_of(&c->request)->document,
	    LARCH_DOC_JOIN, &d)) != 0)
		return r;
	larch_key_id(d->signer[0], id);
	if (SAME(id, c->device.info.id))
		return take(c, a, d);
	larch_document_free(d);
	return call_refuse(c, LARCH_ERR_CONFLICT,
	    "the join is for another invitation");
}

/* The device becomes what its seat says, if that has its key and its X. */
static int
admit(struct call *c, struct account *a)
{
	struct device *d = &c->device;
	const struct larch_seat *seat =
	    larch_epoch_seat(a->ledger.current, d->info.id);
	int r, fits = 0;

	if (seat != NULL &&
	    (r = store_device_fits(c->store, d, &seat->member, &fits)) != 0)
		return r;
	if (!fits)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "the document has a wrong X or device key");
	d->info.flags &= ~LARCH_DEVICE_ENROLLING;
	memcpy(d->info.commitment, seat->member.archive.commitment,
	    sizeof(d->info.commitment));
	if ((r = log_schemes_confirm(c)) != 0 ||
	    (r = store_device_save(c->store, d)) != 0)
		return r;
	return store_follow_seat(c->store, a->row.number, seat);
}

static int
confirm(struct call *c, struct account *a)
{
	struct invitation inv;
	int r;

	if (!(c->device.info.flags & LARCH_DEVICE_ENROLLING))
		return store_device_save(c->store, &c->device);
	if ((r = store_invitation_of(c->store, &c->device, &inv)) != 0)
		return r;
	r = inv.account == 0 ? found_account(c, a) : join_account(c, a);
	if (r != 0 || (r = store_invitation_spend(c->store, &inv)) != 0)
		return r;
	/* The invitation's row held the sealed archive key. */
	a->erased = inv.account != 0;
	return admit(c, a);
}

static int
change(struct call *c, int (*step)(struct call *, struct account *))
{
	struct account a = { 0 };
	int r;

	if ((r = account_load(c, &a)) == 0)
		r = account_change(c, &a, step);
	account_clear(&a);
	return r;
}

static int
route_invite(struct call *c)
{
	return change(c, invite);
}

static int
route_confirm(struct call *c)
{
	return change(c, confirm);
}

ROUTE_HANDLER(OWNER_INVITE_V2) = {
	.run = route_invite,
};

ROUTE_HANDLER(ENROLL_V2) = {
	.flags = ROUTE_STRUCTURAL | ROUTE_NEW_SIGNER,
	.check = route_enroll_check,
	.run = route_enroll,
};

ROUTE_HANDLER(CONFIRM_V2) = {
	.flags = ROUTE_IF_ENROLLING,
	.run = route_confirm,
};

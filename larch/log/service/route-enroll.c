/* SPDX-License-Identifier: ISC */
/* /v2/enroll: a device shows its invitation, and gets a row. */

#include "includes.h"

#include <string.h>

#include "larch/log/service/admission.h"
#include "larch/log/service/rate.h"

static int
refuse_unknown(struct call *c)
{
	(void)call_refuse(c, LARCH_ERR_INVITATION,
	    "the invitation is unknown or already used");
	return LARCH_E_REFUSED;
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

/* DB_NO_ROW if the log has no such token. Its hash is set even then. */
static int
find_invitation(struct call *c, struct invitation *inv)
{
	u_char token[LARCH_HASH_LEN];
	int r;

	larch_token_hash(larch_token_of(&c->request)->token, token);
	memcpy(inv->token, token, sizeof(token));
	if ((r = store_invitation_find(c->store, token, inv)) != 0)
		return r;
	if (c->exchange->now >= inv->expires ||
	    (inv->account != 0 && inv->expires > admission_latest_expiry(c)))
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation has expired");
	return check_holder(c, inv);
}

/*
 * Reads the request's statement, which must hold the token and have an owner's
 * signature, and makes that owner's account the call's. The caller frees it.
 */
static int
read_statement(struct call *c, const u_char token[LARCH_HASH_LEN],
    struct larch_document **dp)
{
	const struct larch_token *req = larch_token_of(&c->request);
	struct larch_document *d;
	u_char owner[LARCH_ID_LEN];
	int r, position = larch_log_ids_find(&req->logs,
	    c->store->keyring->log_id);

	if (req->statement == NULL || req->logs.count <= 1)
		return refuse_unknown(c);
	if ((r = admission_parse(c, req->statement, LARCH_DOC_INVITE, &d)) != 0)
		return r;
	larch_key_id(d->signer[0], owner);
	if (d->invite.ntokens != req->logs.count ||
	    memcmp(d->invite.tokens[position], token, LARCH_HASH_LEN) != 0 ||
	    (r = store_account_find(c->store, owner, &c->account)) ==
	    DB_NO_ROW || (r == 0 && larch_document_verify(d) != 0))
		r = refuse_unknown(c);
	else if (r == 0 && c->exchange->now >= d->invite.expires)
		r = call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation has expired");
	if (r == 0)
		*dp = d;
	else
		larch_document_free(d);
	return r;
}

/* Enrolment locks the whole log, so turn away strangers before that. */
static int
route_enroll_check(struct call *c)
{
	const struct larch_log_ids *logs = &larch_token_of(&c->request)->logs;
	struct larch_document *d = NULL;
	struct invitation inv;
	int r;

	if (logs->count != 0 &&
	    larch_log_ids_find(logs, c->store->keyring->log_id) == -1)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "the enrolment's logs do not include this one");
	if ((r = find_invitation(c, &inv)) == DB_NO_ROW &&
	    (r = read_statement(c, inv.token, &d)) == 0)
		larch_document_free(d);
	if (r != 0)
		return r;
	if (!rate_allow(c->service->logins, inv.token, 1))
		return call_refuse(c, LARCH_ERR_RATE,
		    "too many enrolments with one invitation");
	return 0;
}

/* This log was away when the owner invited. */
static int
learn_invitation(struct call *c, struct account *a, struct invitation *inv)
{
	struct invitation opened = { 0 };
	struct larch_document *d = NULL;
	u_char id[LARCH_HASH_LEN];
	int r;

	if ((r = read_statement(c, inv->token, &d)) != 0)
		return r;
	memcpy(id, d->id, sizeof(id));
	if ((r = account_load(c, a)) != 0) {
		larch_document_free(d);
		return r;
	}
	if ((r = account_take(c, a, d)) != 0 ||
	    (r = admission_invite(c, a, larch_ledger_find(&a->ledger, id), 0,
	    &opened)) != 0)
		return r;
	/* The request may have put the logs in another order than the list. */
	r = find_invitation(c, inv);
	return r == DB_NO_ROW ? refuse_unknown(c) : r;
}

/* Otherwise a device could make its key with logs of its own choosing. */
static int
check_logs(struct call *c, const struct account *a,
    const struct invitation *inv)
{
	const struct larch_log_ids *asked = &larch_token_of(&c->request)->logs;
	const struct larch_epoch *e;
	struct larch_log_ids logs;

	for (e = a->ledger.epochs; e != NULL; e = e->next) {
		if (larch_epoch_seat(e, inv->id) == NULL ||
		    !account_serves(c, a, e))
			continue;
		larch_log_ids_of(&logs, e->logs);
		if (asked->count == 0 ? logs.count == 1 :
		    larch_log_ids_equal(asked, &logs))
			return 0;
	}
	return call_refuse(c, LARCH_ERR_CONFLICT,
	    "the enrolment's logs are not the account's");
}

static int
check_account(struct call *c, struct account *a, const struct invitation *inv)
{
	int r;

	if ((r = store_account_get(c->store, inv->account, &c->account)) != 0 ||
	    (r = admission_require_room(c, &c->account, 0)) != 0 ||
	    (r = account_load(c, a)) != 0)
		return r;
	return check_logs(c, a, inv);
}

/*
 * Another log may have confirmed the device since key generation, which can
 * then never run again. So a repeat with the same logs keeps the share.
 */
static int
can_go_on(struct call *c, const struct invitation *inv, int *yes)
{
	struct share share;
	int r;

	*yes = 0;
	if (inv->device == 0)
		return 0;
	if ((r = store_device_find(c->store, c->request.signer, 1,
	    &c->device)) != 0 || (r = store_share_get(c->store, &c->device,
	    share_no_epoch, &share)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	*yes = larch_log_ids_equal(&share.logs,
	    &larch_token_of(&c->request)->logs);
	explicit_bzero(&share, sizeof(share));
	return 0;
}

static int
add_with_x(struct call *c)
{
	u_char x[LARCH_SCALAR_LEN];
	int r;

	if ((r = larch_share_generate(x, &larch_admission_of(&c->reply)->share,
	    c->store->keyring->log_id, c->device.info.id)) != 0)
		db_fail(c->store->db, r, "make a key share: %s", larch_err(r));
	else
		r = store_device_add(c->store, &c->device, x);
	explicit_bzero(x, sizeof(x));
	return r;
}

static int
add_for_keygen(struct call *c)
{
	const struct share none = { .logs = larch_token_of(&c->request)->logs };
	int r;

	if ((r = store_device_add(c->store, &c->device, NULL)) != 0)
		return r;
	return store_share_add(c->store, &c->device, share_no_epoch, &none);
}

static int
start_afresh(struct call *c, struct invitation *inv)
{
	struct device *d = &c->device;
	int r;

	*d = (struct device){ .account = inv->account };
	memcpy(d->signer, c->request.signer, sizeof(d->signer));
	memcpy(d->info.id, inv->account != 0 ? inv->id : d->signer,
	    LARCH_ID_LEN);
	d->info.flags = LARCH_DEVICE_ENROLLING;
	d->info.enrolled = c->exchange->now;
	if ((r = store_device_delete(c->store, inv->device)) != 0 ||
	    (r = admission_require_unused(c, d->signer)) != 0 ||
	    (r = admission_require_unused(c, d->info.id)) != 0 ||
	    (r = larch_token_of(&c->request)->logs.count > 1 ?
	    add_for_keygen(c) : add_with_x(c)) != 0)
		return r;
	inv->device = d->number;
	return 0;
}

static int
enroll(struct call *c, struct account *a)
{
	struct larch_admission *out = larch_admission_of(&c->reply);
	struct invitation inv;
	int r, goes_on;

	if ((r = find_invitation(c, &inv)) == DB_NO_ROW)
		r = learn_invitation(c, a, &inv);
	if (r != 0 ||
	    (inv.account != 0 && (r = check_account(c, a, &inv)) != 0) ||
	    (r = can_go_on(c, &inv, &goes_on)) != 0 ||
	    (!goes_on && (r = start_afresh(c, &inv)) != 0))
		return r;
	memcpy(out->device, c->device.info.id, sizeof(out->device));
	out->key = inv.key;
	return store_invitation_save(c->store, &inv);
}

/* The log does not know the signer yet, so the invitation pays for the work. */
static int
route_enroll(struct call *c)
{
	struct account a = { 0 };
	u_char token[LARCH_HASH_LEN];
	int r = enroll(c, &a);

	larch_token_hash(larch_token_of(&c->request)->token, token);
	rate_charge(c->service->logins, token, c->cost);
	account_clear(&a);
	return r;
}

ROUTE_HANDLER(ENROLL_V2) = {
	.flags = ROUTE_STRUCTURAL | ROUTE_NEW_SIGNER,
	.check = route_enroll_check,
	.run = route_enroll,
};

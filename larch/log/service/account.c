/* SPDX-License-Identifier: ISC */
/*
 * Loads an account for a call, holds each document against its rows, and gives
 * the document its effect.
 *
 * Each check returns 0 or an error of the database, and sets "fault" if the
 * document must be refused.
 */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/log/service/admission.h"
#include "larch/log/service/first-list.h"
#include "larch/log/service/opening.h"
#include "larch/math/curve.h"

/* So much of each kind of work costs the signer one request. */
#define DOCUMENTS_A_REQUEST	16
#define LEDGER_BYTES_A_REQUEST	65536
#define SEATS_A_REQUEST		3

#define LOCKED	"the log was restored from a backup; run \"ssh-larch approve " \
		"--owner --restored\""

/*
 * Anyone with an operator's invitation could copy an account's lists into an
 * account of his own. That has no shares, so the log would sign there that the
 * epochs are gone, and a CLOSE with that answer would erase the true ones. So
 * an account that was introduced may not have another's first list.
 */
static int
check_twin(struct call *c, const struct account *a,
    const struct larch_document *first, const char **fault)
{
	int r = store_ledger_twin(c->store, a->row.number, first->id);

	if (r == 0)
		*fault = "another account at this log has the same first list";
	return r == DB_NO_ROW ? 0 : r;
}

/* The copy may have come first, while the true account was still enrolling. */
static int
require_no_twin(struct call *c, const struct account *a)
{
	const char *fault = NULL;
	int r;

	if (!a->row.introduced || a->nholdings != 0 || a->ledger.first == NULL)
		return 0;
	if ((r = check_twin(c, a, a->ledger.first->list, &fault)) != 0 ||
	    fault == NULL)
		return r;
	return call_refuse(c, LARCH_ERR_CONFLICT, "%s", fault);
}

int
account_load(struct call *c, struct account *a)
{
	uint64_t number = c->account.number != 0 ? c->account.number :
	    c->device.account;
	uint32_t count = a->ledger.count;
	size_t size = a->ledger.size;
	int r;

	/* An operator's invitation makes its account only at the end. */
	if (number == 0)
		return 0;
	if ((r = store_account_get(c->store, number, &a->row)) != 0 ||
	    (r = store_ledger_load(c->store, number, &a->ledger)) != 0 ||
	    (r = store_holdings(c->store, number, &a->holdings,
	    &a->nholdings)) != 0)
		return r;
	if (a->ledger.count > count && a->ledger.size > size)
		c->cost += (a->ledger.count - count) / DOCUMENTS_A_REQUEST +
		    (a->ledger.size - size) / LEDGER_BYTES_A_REQUEST;
	return require_no_twin(c, a);
}

static int
lock_and_load(struct call *c, struct account *a)
{
	int r;

	if ((r = store_begin(c->store, 1)) != 0 ||
	    (r = call_authenticate(c, 1)) != 0 ||
	    (r = call_authorize(c, 1)) != 0)
		return r;
	return account_load(c, a);
}

int
account_begin(struct call *c, struct account *a)
{
	int r = account_load(c, a);

	return r != 0 ? r : lock_and_load(c, a);
}

int
account_change(struct call *c, struct account *a,
    int (*step)(struct call *, struct account *))
{
	int r;

	if ((r = lock_and_load(c, a)) == 0)
		r = step(c, a);
	if ((r = store_end(c->store, r)) == 0 && a->erased)
		db_scrub(c->store->db);
	return r;
}

int
account_run(struct call *c, int (*step)(struct call *, struct account *))
{
	struct account a = { 0 };
	int r;

	if ((r = account_load(c, &a)) == 0)
		r = account_change(c, &a, step);
	account_clear(&a);
	return r;
}

int
account_require_open(struct call *c, const struct account_row *row)
{
	if (row->suspended)
		return call_refuse(c, LARCH_ERR_SUSPENDED,
		    "the log's operator has suspended this account");
	if (row->locked)
		return call_refuse(c, LARCH_ERR_CONFLICT, LOCKED);
	return call_require_settled(c, row);
}

int
account_serves(const struct call *c, const struct account *a,
    const struct larch_epoch *e)
{
	const struct larch_keeper k = store_keeper(c->store, a);

	return larch_epoch_state(&k, e) == LARCH_EPOCH_SERVING;
}

void
account_clear(struct account *a)
{
	larch_ledger_clear(&a->ledger);
	free(a->holdings);
	memset(a, 0, sizeof(*a));
}

/* A switch earlier in the same request may have replaced the signer's key. */
static int
find_bearer(struct call *c, const struct account *a, enum larch_bearer *bearer)
{
	struct account_row now;
	int r;

	*bearer = LARCH_FROM_ANYONE;
	if (larch_route_signer(c->request.route) != LARCH_BY_OWNER)
		return 0;
	if ((r = store_account_find(c->store, c->request.signer, &now)) == 0 &&
	    now.number == a->row.number)
		*bearer = LARCH_FROM_OWNER;
	return r == DB_NO_ROW ? 0 : r;
}

/* For a list or its switch. Requests find their account by the owner's key. */
static int
check_new_owner(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	const struct larch_document *list = d->type == LARCH_DOC_LIST ? d :
	    larch_ledger_find(&a->ledger, d->to.list);
	struct account_row other;
	u_char owner[LARCH_ID_LEN];
	int r;

	if (list == NULL || list->type != LARCH_DOC_LIST ||
	    larch_logs_find(&list->list.logs, c->store->keyring->log_id) == -1)
		return 0;
	larch_key_id(d->signer[1], owner);
	if ((r = store_account_find(c->store, owner, &other)) == 0 &&
	    other.number != a->row.number)
		*fault = "another account has the new recovery code";
	return r == DB_NO_ROW ? 0 : r;
}

static int
check(struct call *c, const struct account *a, const struct larch_document *d,
    const char **fault)
{
	const struct larch_keeper k = store_keeper(c->store, a);
	enum larch_bearer bearer;
	int r;

	if ((r = find_bearer(c, a, &bearer)) != 0 ||
	    (*fault = larch_change_fault(&k, d, bearer)) != NULL)
		return r;
	if (larch_document_is_first_list(d)) {
		/* The ledger refuses a second one. */
		if (a->ledger.first != NULL)
			return 0;
		return a->row.introduced ? check_twin(c, a, d, fault) :
		    first_list_check(c, a, d, fault);
	}
	switch (d->type) {
	case LARCH_DOC_LIST:
	case LARCH_DOC_SWITCH:
		return check_new_owner(c, a, d, fault);
	case LARCH_DOC_APPROVE:
	case LARCH_DOC_OPEN:
		return opening_check(c, a, d, fault);
	case LARCH_DOC_INVITE:
		if (!curve_is_point(d->invite.archive.point))
			*fault = "the invitation has an A that is no point";
		return 0;
	case LARCH_DOC_JOIN:
		return admission_check_join(c, a, d, fault);
	default:
		return 0;
	}
}

static int
follow_all(struct call *c, struct account *a)
{
	a->erased = 1;
	return store_follow(c->store, a, NULL);
}

static int
is_carried(const struct call *c)
{
	return c->request.route == LARCH_DOCUMENTS ||
	    c->request.route == LARCH_OWNER_DOCUMENTS;
}

/* The routes of enrolment act on their own invite or join themselves. */
static int
apply(struct call *c, struct account *a, const struct larch_document *d)
{
	u_char id[LARCH_ID_LEN];
	int r;

	if (larch_document_is_first_list(d))
		return follow_all(c, a);
	switch (d->type) {
	case LARCH_DOC_SWITCH:
	case LARCH_DOC_CLOSE:
	case LARCH_DOC_THAW:
		return follow_all(c, a);
	case LARCH_DOC_UPGRADE:
	case LARCH_DOC_REVOKE:
	case LARCH_DOC_LIMIT:
	case LARCH_DOC_FREEZE:
		a->erased |= d->type == LARCH_DOC_REVOKE;
		return store_follow(c->store, a, d->device);
	case LARCH_DOC_APPROVE:
		if ((r = opening_apply(c, a, d)) != 0)
			return r;
		break;
	case LARCH_DOC_OPEN:
		if ((r = opening_apply(c, a, d)) != 0)
			return r;
		return follow_all(c, a);
	case LARCH_DOC_INVITE:
		if ((r = store_follow_account(c->store, a)) != 0)
			return r;
		return is_carried(c) ? admission_carried_invite(c, a, d) : 0;
	case LARCH_DOC_JOIN:
		if (is_carried(c) && (r = admission_carried_join(c, a, d)) != 0)
			return r;
		larch_key_id(d->signer[0], id);
		return store_follow(c->store, a, id);
	case LARCH_DOC_LIST:
	case LARCH_DOC_DEPART:
	case LARCH_DOC_RECEIPTS:
	case LARCH_DOC_WATCH:
		break;
	}
	return store_follow_account(c->store, a);
}

int
account_offer(struct call *c, struct account *a, struct larch_document *d,
    const char **fault)
{
	struct larch_ledger *l = &a->ledger;
	const struct larch_document *added;
	int r = 0;

	*fault = NULL;
	if (larch_ledger_find(l, d->id) != NULL)
		goto drop;
	/* Verify first, so that a forgery cannot cause the costlier checks. */
	if (larch_document_verify(d) != 0) {
		*fault = "a document's signature is wrong";
		goto drop;
	}
	if ((r = check(c, a, d, fault)) != 0 || *fault != NULL)
		goto drop;
	if ((r = larch_ledger_take(l, d, &added)) != 0) {
		*fault = l->fault;
		return r == LARCH_E_REFUSED ? 0 :
		    db_fail(c->store->db, r, "%s", l->fault);
	}
	if ((r = store_ledger_append(c->store, a->row.number, l)) != 0)
		return r;
	a->followed = 0;
	r = apply(c, a, added);
	c->cost += a->followed / SEATS_A_REQUEST;
	return r;
 drop:
	larch_document_free(d);
	return r;
}

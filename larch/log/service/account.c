/* SPDX-License-Identifier: ISC */
/*
 * Holds each document against the account's rows, and gives it its effect.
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
#include "larch/log/store/store-legacy.h"
#include "larch/math/curve.h"
#include "larch/owner/succession.h"

/* Following so many devices costs the signer one request. */
#define SEATS_A_REQUEST		3
#define PIECES_A_REQUEST	16

/* Far above any true prune. It bounds the work that made-up indexes cause. */
#define MAX_PRUNE_COST		8192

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

/* A switch that came without its shift would erase x, and leave no other. */
static int
check_heir(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	const struct larch_epoch *e = larch_ledger_epoch(&a->ledger,
	    d->to.list);
	const struct larch_member *heir = larch_epoch_heir(e);

	if (heir != NULL && e->in_place && account_serves(c, a, e->source) &&
	    c->request.route != LARCH_OWNER_REPLACE)
		*fault = "the log lacks the new device's share; run "
		    "\"ssh-larch replace --owner\" again";
	return *fault != NULL ? 0 : check_new_owner(c, a, d, fault);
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
		return a->row.introduced ? account_check_twin(c, a, d, fault) :
		    first_list_check(c, a, d, fault);
	}
	switch (d->type) {
	case LARCH_DOC_LIST:
		return check_new_owner(c, a, d, fault);
	case LARCH_DOC_SWITCH:
		return check_heir(c, a, d, fault);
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

/*
 * A legacy is pruned only when the statement comes. A log that leaves a second
 * time can bring the same pieces again, and an old cut must not delete those.
 */
static int
prune(struct call *c, struct account *a, const struct larch_document *d)
{
	uint32_t i, pieces;
	int r;

	if (!account_serves(c, a, larch_ledger_epoch(&a->ledger, d->epoch)))
		return store_follow_account(c->store, a);
	for (i = 0; i < d->prune.count && c->cost <= MAX_PRUNE_COST; i++) {
		if ((r = store_pieces_prune(c->store, a->row.number,
		    &d->prune.cut[i], &pieces)) != 0)
			return r;
		c->cost += 1 + pieces / PIECES_A_REQUEST;
	}
	return follow_all(c, a);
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
	case LARCH_DOC_PRUNE:
		return prune(c, a, d);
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

int
account_take(struct call *c, struct account *a, struct larch_document *d)
{
	const char *fault;
	int r;

	if ((r = account_offer(c, a, d, &fault)) == 0 && fault != NULL)
		return call_refuse(c, LARCH_ERR_CONFLICT, "%s", fault);
	return r;
}

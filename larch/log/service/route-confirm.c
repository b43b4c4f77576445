/* SPDX-License-Identifier: ISC */
/* /v2/confirm: an enrolling device brings a first list or its join. */

#include "includes.h"

#include <string.h>

#include "larch/log/service/admission.h"
#include "larch/math/curve.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

static const char *
founding_fault(struct call *c, const struct account *a,
    const struct larch_document *d)
{
	const struct larch_keeper k = store_keeper(c->store, a);
	const struct larch_member *m = d->list.members;

	if (d->list.count != 1 || d->list.vouches.count != 0 ||
	    d->list.nfreezes != 0 || d->list.ndepartures != 0 ||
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
found_account(struct call *c, struct account *a, const struct larch_epoch **e)
{
	static const struct holding_row first = { .serves = 1 };
	struct account_row other;
	struct invitation inv;
	struct larch_document *d;
	const char *fault;
	int r;

	if ((r = admission_parse(c,
	    larch_confirmation_of(&c->request)->document, LARCH_DOC_LIST,
	    &d)) != 0)
		return r;
	if ((fault = founding_fault(c, a, d)) != NULL)
		larch_document_free(d);
	else if (larch_ledger_take(&a->ledger, d, NULL) != 0)
		fault = a->ledger.fault;
	if (fault != NULL)
		return call_refuse(c, LARCH_ERR_CONFLICT, "%s", fault);

	if ((r = store_invitation_of(c->store, &c->device, &inv)) != 0)
		return r;
	strlcpy(a->row.label, inv.label, sizeof(a->row.label));
	*e = a->ledger.first;
	a->row.created = c->exchange->now;
	larch_key_id((*e)->key, a->row.owner);
	if ((r = store_account_find(c->store, a->row.owner, &other)) == 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "another account has this recovery code");
	if (r != DB_NO_ROW || (r = store_account_add(c->store, &a->row)) != 0 ||
	    ((*e)->logs->count > 1 && (r = store_holding_add(c->store,
	    a->row.number, (*e)->list->id, &first)) != 0))
		return r;
	return store_ledger_append(c->store, a->row.number, &a->ledger);
}

static int
join_account(struct call *c, struct account *a, const struct larch_epoch **e)
{
	struct larch_document *d;
	u_char id[LARCH_ID_LEN];
	int r;

	if ((r = admission_require_room(c, &a->row, 0)) != 0 ||
	    (r = admission_parse(c,
	    larch_confirmation_of(&c->request)->document, LARCH_DOC_JOIN,
	    &d)) != 0)
		return r;
	larch_key_id(d->signer[0], id);
	*e = larch_ledger_epoch(&a->ledger, d->epoch);
	if (SAME(id, c->device.info.id))
		return account_take(c, a, d);
	larch_document_free(d);
	return call_refuse(c, LARCH_ERR_CONFLICT,
	    "the join is for another invitation");
}

static int
confirm(struct call *c, struct account *a)
{
	struct device *d = &c->device;
	const struct larch_epoch *e = NULL;
	int r;

	/* A repeat writes too, so that it waits for the disk. */
	if (!(d->info.flags & LARCH_DEVICE_ENROLLING))
		return store_device_save(c->store, d);
	if ((r = d->account == 0 ? found_account(c, a, &e) :
	    join_account(c, a, &e)) != 0 ||
	    (r = admission_admit(c, a, e, d)) != 0 ||
	    (r = log_schemes_confirm(c)) != 0 ||
	    (r = store_device_save(c->store, d)) != 0)
		return r;
	return store_follow(c->store, a, d->info.id);
}

static int
route_confirm(struct call *c)
{
	return account_run(c, confirm);
}

ROUTE_HANDLER(CONFIRM_V2) = {
	.flags = ROUTE_IF_ENROLLING,
	.run = route_confirm,
};

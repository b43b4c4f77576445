/* SPDX-License-Identifier: ISC */
/*
 * /v2/owner/replace: an account's one log replaces a device.
 *
 * The shift comes with the switch, and one transaction makes the heir's x and
 * erases the old one. The shift is never stored, as it would give that back.
 */

#include "includes.h"

#include <string.h>

#include "larch/log/service/admission.h"
#include "larch/owner/succession.h"

#define refuse(c, ...)	call_refuse((c), LARCH_ERR_CONFLICT, __VA_ARGS__)

/* DB_NO_ROW unless the log has the x of this member's X. */
static int
read_x(struct call *c, const struct account *a, const struct larch_member *m,
    u_char x[LARCH_SCALAR_LEN])
{
	struct device d;
	int r, fits = 0;

	if ((r = store_device_of(c->store, a->row.number, m->id, 1, &d)) != 0 ||
	    (d.armed && (r = store_device_fits(c->store, &d, m, &fits)) != 0))
		return r;
	return fits ? store_device_share(c->store, &d, x) : DB_NO_ROW;
}

static int
add_row(struct call *c, const struct account *a, const struct larch_member *m,
    const u_char x[LARCH_SCALAR_LEN])
{
	struct device d = { .account = a->row.number };
	int r;

	if ((r = admission_require_unused(c, m->id)) != 0 ||
	    (r = admission_require_unused(c, m->signer)) != 0)
		return r;
	memcpy(d.signer, m->signer, sizeof(d.signer));
	memcpy(d.info.id, m->id, sizeof(d.info.id));
	memcpy(d.info.commitment, m->archive.commitment,
	    sizeof(d.info.commitment));
	memcpy(d.info.wrap, m->archive.wrap, sizeof(d.info.wrap));
	d.info.enrolled = c->exchange->now;
	return store_device_add(c->store, &d, x);
}

/* A list in place waits only until a statement overtakes it. */
static int
add_heir(struct call *c, const struct account *a, const struct larch_epoch *e)
{
	const struct larch_shift *shift = &larch_replace_of(&c->request)->shift;
	const struct larch_keeper k = store_keeper(c->store, a);
	const struct larch_member *heir = larch_epoch_heir(e), *old;
	u_char x[LARCH_SCALAR_LEN];
	int r;

	if (heir == NULL || !e->in_place ||
	    (old = larch_epoch_forebear(e, heir)) == NULL)
		return refuse(c, "that is no replacement at this log alone");
	if (larch_epoch_state(&k, e) != LARCH_EPOCH_WAITING ||
	    larch_change_carry_fault(e->source, &e->list->list) != NULL)
		return refuse(c, "the account has changed since the switch's "
		    "list");
	if (larch_epoch_is_locked(&k, e->source))
		return call_refuse(c, LARCH_ERR_RESTORED, "the log was "
		    "restored from a backup, and so does not deal");
	if (larch_shift_check(shift, 1, 0, old->share, heir->share) != 0)
		return refuse(c, "the shift does not lead to the new X");
	if ((r = read_x(c, a, old, x)) == DB_NO_ROW)
		return refuse(c, "the log has no share of the old device");
	if (r == 0) {
		larch_shift_apply(x, shift);
		r = add_row(c, a, heir, x);
	}
	explicit_bzero(x, sizeof(x));
	return r;
}

/* If the ledger refuses the switch, the heir's row is rolled back too. */
static int
replace(struct call *c, struct account *a)
{
	struct larch_document *d;
	int r;

	if ((r = admission_parse(c, larch_replace_of(&c->request)->document,
	    LARCH_DOC_SWITCH, &d)) != 0)
		return r;
	if (larch_ledger_find(&a->ledger, d->id) == NULL && (r = add_heir(c, a,
	    larch_ledger_epoch(&a->ledger, d->to.list))) != 0) {
		larch_document_free(d);
		return r;
	}
	return account_take(c, a, d);
}

static int
route_replace(struct call *c)
{
	return account_run(c, replace);
}

ROUTE_HANDLER(OWNER_REPLACE) = {
	.run = route_replace,
};

/* SPDX-License-Identifier: ISC */
/*
 * Holds each document against the account's rows, and gives it its effect.
 *
 * Each check_ function returns 0 or an error of the database, and sets "fault"
 * if the document must be refused.
 */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/log/service/account.h"
#include "larch/log/store/scheme.h"
#include "larch/math/curve.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* So much of each kind of work costs the signer one request. */
#define DOCUMENTS_A_REQUEST	16
#define LEDGER_BYTES_A_REQUEST	65536
#define DEVICES_A_REQUEST	2

#define LOCKED	"the log was restored from a backup; run \"ssh-larch approve " \
		"--owner --restored\""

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
	    (r = store_ledger_load(c->store, number, &a->ledger)) != 0)
		return r;
	if (a->ledger.count > count && a->ledger.size > size)
		c->cost += (a->ledger.count - count) / DOCUMENTS_A_REQUEST +
		    (a->ledger.size - size) / LEDGER_BYTES_A_REQUEST;
	return 0;
}

int
account_change(struct call *c, struct account *a,
    int (*step)(struct call *, struct account *))
{
	int r;

	if ((r = store_begin(c->store, 1)) == 0 &&
	    (r = call_authenticate(c, 1)) == 0 &&
	    (r = call_authorize(c, 1)) == 0 && (r = account_load(c, a)) == 0)
		r = step(c, a);
	if ((r = store_end(c->store, r)) == 0 && a->erased)
		db_scrub(c->store->db);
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

void
account_clear(struct account *a)
{
	larch_ledger_clear(&a->ledger);
}

static int
compare_ids(const void *id, const void *member)
{
	return memcmp(id, ((const struct larch_member *)member)->id,
	    LARCH_ID_LEN);
}

/*
 * A locked account may have been restored from before its first list, and may
 * then be behind on limits and revocations.
 */
static int
check_carried(struct call *c, const struct account *a, const struct device *d,
    const struct larch_member *m, const char **fault)
{
	int was = (d->info.flags & LARCH_DEVICE_REVOKED) != 0;
	int is = m != NULL && (m->flags & LARCH_MEMBER_REVOKED);
	int r, fits;

	if (m == NULL)
		*fault = "the first list leaves out a device";
	else if (was && !is)
		*fault = "the first list leaves out a revocation";
	else if (!a->row.locked &&
	    (is != was || m->hourly_limit != d->info.hourly_limit))
		*fault = "the first list changes a revocation or a limit";
	else if (!(m->flags & LARCH_MEMBER_KEYS))
		return 0;
	else if (was)
		*fault = "the first list gives keys to a revoked device";
	else if (!SAME(m->archive.commitment, d->info.commitment) ||
	    !SAME(m->archive.wrap, d->info.wrap))
		*fault = "the first list changes a commitment or a wrap";
	else if ((r = store_device_fits(c->store, d, m, &fits)) != 0)
		return r;
	else if (!fits)
		*fault = "the first list has a wrong X or device key";
	else if (!curve_is_point(m->archive.point))
		*fault = "the first list has an A that is no point";
	return 0;
}

/* The first list of an account that version 1 made only describes it. */
static int
check_first_list(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	const struct larch_list *list = &d->list;
	struct device *devices;
	u_char owner[LARCH_ID_LEN];
	uint32_t i, count;
	int r, upgrades = list->vouches.count != 0;

	for (i = 0; i < list->count; i++)
		upgrades |= (list->members[i].flags & LARCH_MEMBER_LIVE) != 0;
	larch_key_id(d->signer[0], owner);
	if (!SAME(owner, a->row.owner))
		*fault = "the first list is not signed by the account's owner";
	else if (upgrades)
		*fault = "only an upgrade statement lets an old device sign "
		    "live";
	if (*fault != NULL)
		return 0;
	r = store_devices(c->store, a->row.number, &devices, &count);
	c->cost += count / DEVICES_A_REQUEST;
	for (i = 0; r == 0 && *fault == NULL && i < count; i++)
		r = check_carried(c, a, &devices[i], list->count == 0 ? NULL :
		    bsearch(devices[i].info.id, list->members, list->count,
		    sizeof(*list->members), compare_ids), fault);
	free(devices);
	if (*fault == NULL && list->count != count && !a->row.locked)
		*fault = "the first list has a device that the account lacks";
	return r;
}

static int
check_new_owner(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	struct account_row other;
	u_char owner[LARCH_ID_LEN];
	int r;

	larch_key_id(d->signer[1], owner);
	if ((r = store_account_find(c->store, owner, &other)) == 0 &&
	    other.number != a->row.number)
		*fault = "another account has the new recovery code";
	return r == DB_NO_ROW ? 0 : r;
}

/* Otherwise a thief could hold up an account with a list that was given up. */
static int
check_later_list(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	if (larch_route_signer(c->request.route) != LARCH_BY_OWNER ||
	    !SAME(c->request.signer, a->row.owner))
		*fault = "only the owner can begin a rekey";
	else if (a->row.locked)
		*fault = LOCKED;
	else
		return check_new_owner(c, a, d, fault);
	return 0;
}

/* No nonce is zero, and until one is drawn nothing can have named it. */
static int
names_this_restore(const struct account_row *row,
    const u_char nonce[LARCH_RESTORE_NONCE_LEN])
{
	return SAME(row->restore, nonce) && (row->restored == 0 ||
	    !sodium_is_zero(nonce, LARCH_RESTORE_NONCE_LEN));
}

static int
check_approve(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	struct larch_device_info info = { 0 };
	struct device device;
	int r;

	if ((r = store_device_of(c->store, a->row.number, d->device, 1,
	    &device)) == 0)
		r = log_schemes_describe(c->store, &device, &info);
	if (r == DB_NO_ROW)
		*fault = "this account has no such device";
	else if (r != 0)
		return r;
	else if (a->row.suspended)
		*fault = "the log's operator has suspended this account";
	else if (device.info.flags & LARCH_DEVICE_REVOKED)
		*fault = "the device is revoked";
	else if (!names_this_restore(&a->row, d->approve.restore))
		*fault = "the log has been restored since that approval";
	else if (sodium_is_zero(d->approve.batch, LARCH_HASH_LEN) ||
	    !SAME(info.pending.digest, d->approve.batch))
		*fault = "that batch is not the one that waits for approval";
	return 0;
}

static const char *
open_fault(const struct call *c, const struct account *a,
    const struct larch_open *open)
{
	if (!SAME(open->log, c->store->keyring->log_id))
		return "the opening is for another log";
	if (a->row.restored == 0 || !names_this_restore(&a->row, open->restore))
		return "the opening is not for this log's last restore";
	return NULL;
}

/*
 * Whoever finds an unused invitation can sign its join, even years later. The
 * account would then have a member for good that the log cannot show.
 */
static const char *
join_fault(const struct call *c, const struct account *a)
{
	if (c->request.route != LARCH_CONFIRM_V2 && a->row.restored == 0)
		return "only a restored log takes a join that is carried";
	return NULL;
}

static int
check(struct call *c, const struct account *a, const struct larch_document *d,
    const char **fault)
{
	if (d->type == LARCH_DOC_LIST && (d->list.logs.count != 1 ||
	    larch_logs_find(&d->list.logs, c->store->keyring->log_id) < 0)) {
		*fault = "the list is for another log";
		return 0;
	}
	if (larch_document_is_first_list(d))
		return a->ledger.first != NULL ? 0 :
		    check_first_list(c, a, d, fault);
	switch (d->type) {
	case LARCH_DOC_LIST:
		return check_later_list(c, a, d, fault);
	case LARCH_DOC_SWITCH:
		return check_new_owner(c, a, d, fault);
	case LARCH_DOC_APPROVE:
		return check_approve(c, a, d, fault);
	case LARCH_DOC_OPEN:
		*fault = open_fault(c, a, &d->open);
		break;
	case LARCH_DOC_INVITE:
		if (!curve_is_point(d->invite.archive.point))
			*fault = "the invitation has an A that is no point";
		break;
	case LARCH_DOC_JOIN:
		*fault = join_fault(c, a);
		break;
	case LARCH_DOC_UPGRADE:
	case LARCH_DOC_REVOKE:
	case LARCH_DOC_LIMIT:
		break;
	default:
		*fault = "this log does not take that kind of document";
		break;
	}
	return 0;
}

/*
 * Lifts the freeze that a restore put on a device, if the log has it. A restore
 * can also bring a row that has no seat. That stays frozen, as the owner would
 * have no way to revoke it.
 */
static int
thaw(struct call *c, const struct account *a, const u_char id[LARCH_ID_LEN],
    int with_batch)
{
	struct device d;
	int r;

	if (larch_epoch_seat(a->ledger.current, id) == NULL)
		return 0;
	if ((r = store_device_of(c->store, a->row.number, id, 1, &d)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	d.info.flags &= ~LARCH_DEVICE_RESTORED;
	if (with_batch && (r = log_schemes_approve(c->store, &d)) != 0)
		return r;
	return store_device_save(c->store, &d);
}

static int
apply(struct call *c, struct account *a, const struct larch_document *d)
{
	const struct larch_epoch *e = a->ledger.current;
	uint32_t i;
	int r = 0;

	if (d->type == LARCH_DOC_SWITCH &&
	    (r = store_invitations_cancel(c->store, a->row.number)) != 0)
		return r;
	if (d->type == LARCH_DOC_SWITCH || larch_document_is_first_list(d)) {
		c->cost += e->nseats / DEVICES_A_REQUEST;
		a->erased = 1;
		return store_follow_epoch(c->store, a->row.number, e);
	}
	switch (d->type) {
	case LARCH_DOC_UPGRADE:
	case LARCH_DOC_REVOKE:
	case LARCH_DOC_LIMIT:
		a->erased |= d->type == LARCH_DOC_REVOKE;
		return store_follow_seat(c->store, a->row.number,
		    larch_epoch_seat(e, d->device));
	case LARCH_DOC_APPROVE:
		a->row.locked = 0;
		return thaw(c, a, d->device, 1);
	case LARCH_DOC_OPEN:
		a->row.locked = 0;
		c->cost += d->open.count / DEVICES_A_REQUEST;
		for (i = 0; r == 0 && i < d->open.count; i++)
			r = thaw(c, a, d->open.devices[i], 0);
		return r;
	default:
		/* Only the routes of enrolment invite or admit a device. */
		return 0;
	}
}

int
account_offer(struct call *c, struct account *a, struct larch_document *d,
    const char **fault)
{
	struct larch_ledger *l = &a->ledger;
	struct larch_keeper k = {
		.ledger = l, .log = c->store->keyring->log_id
	};
	const struct larch_document *added;
	int r = 0;

	*fault = NULL;
	if (larch_ledger_find(l, d->id) != NULL)
		goto drop;
	/* The checks cost more than this, and only a signer may cause them. */
	if (larch_document_verify(d) != 0) {
		*fault = "a document's signature is wrong";
		goto drop;
	}
	*fault = larch_change_fault(&k, d, LARCH_FROM_OWNER);
	if (*fault != NULL || (r = check(c, a, d, fault)) != 0 ||
	    *fault != NULL)
		goto drop;
	if ((r = larch_ledger_take(l, d, &added)) != 0) {
		*fault = l->fault;
		return r == LARCH_E_REFUSED ? 0 :
		    db_fail(c->store->db, r, "%s", l->fault);
	}
	if ((r = store_ledger_append(c->store, a->row.number, l)) != 0 ||
	    (r = apply(c, a, added)) != 0)
		return r;
	return store_follow_owner(c->store, &a->row, l);
 drop:
	larch_document_free(d);
	return r;
}

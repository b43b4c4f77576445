/* SPDX-License-Identifier: ISC */
/* Checks an approval or an opening, and lifts the lock of a restore for it. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include <sodium.h>

#include "larch/log/service/opening.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* Naming so many devices costs the signer one request. */
#define DEVICES_A_REQUEST	2

/*
 * The stored nonce is zero from a restore until it is first asked for. A zero
 * in a statement is from before any restore, and must not pass for that.
 */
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

/*
 * The backup may be older than a rekey, and whoever has the old code could then
 * open this log and sign with t others. So the operator must ask the owner.
 */
static const char *
confirmation_fault(struct call *c, const struct account *a,
    const struct larch_epoch *e)
{
	u_char key[LARCH_ID_LEN];
	char hex[2 * sizeof(key) + 1];

	larch_key_id(e->key, key);
	if (e->logs->count == 1 || SAME(a->row.confirmed, key))
		return NULL;
	snprintf(c->phrase, sizeof(c->phrase), "the log's operator must first "
	    "confirm the owner's key; ask them to run \"larchd confirm-owner "
	    "%llu %s\"", (unsigned long long)a->row.number,
	    sodium_bin2hex(hex, sizeof(hex), key, sizeof(key)));
	return c->phrase;
}

int
opening_check(struct call *c, const struct account *a,
    const struct larch_document *d, const char **fault)
{
	const struct larch_epoch *e = larch_ledger_epoch(&a->ledger, d->epoch);

	/* The ledger refuses a document of an unknown epoch. */
	if (e == NULL)
		return 0;
	if (!account_serves(c, a, e))
		*fault = "the document's epoch does not serve at this log";
	else if (d->type == LARCH_DOC_APPROVE && e->logs->count > 1)
		*fault = "batches are dealt only while an account has one log";
	else if (d->type == LARCH_DOC_APPROVE)
		return check_approve(c, a, d, fault);
	else if (!SAME(d->open.log, c->store->keyring->log_id))
		*fault = "the opening is for another log";
	else if (a->row.restored == 0 ||
	    !names_this_restore(&a->row, d->open.restore))
		*fault = "the opening is not for this log's last restore";
	else
		*fault = confirmation_fault(c, a, e);
	return 0;
}

/*
 * Lifts the freeze that a restore put on a device, if the log has it. A restore
 * can also bring a row that has no seat. That stays frozen, as the owner would
 * have no way to revoke it.
 */
static int
thaw(struct call *c, const struct account *a, const struct larch_epoch *e,
    const u_char id[LARCH_ID_LEN], int with_batch)
{
	struct device d;
	int r;

	if (larch_epoch_seat(e, id) == NULL)
		return 0;
	if ((r = store_device_of(c->store, a->row.number, id, 1, &d)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	d.info.flags &= ~LARCH_DEVICE_RESTORED;
	if (with_batch && (r = log_schemes_approve(c->store, &d)) != 0)
		return r;
	return store_device_save(c->store, &d);
}

/* An epoch in place goes on with the shares of the one that was dealt. */
static int
unlock(struct call *c, struct account *a, const struct larch_epoch *e)
{
	while (e->in_place)
		e = e->source;
	a->row.locked = 0;
	return store_holding_unlock(c->store, a->row.number, e->list->id);
}

int
opening_apply(struct call *c, struct account *a, const struct larch_document *d)
{
	const struct larch_epoch *e = larch_ledger_epoch(&a->ledger, d->epoch);
	uint32_t i;
	int r;

	if ((r = unlock(c, a, e)) != 0)
		return r;
	if (d->type == LARCH_DOC_APPROVE)
		return thaw(c, a, e, d->device, 1);
	c->cost += d->open.count / DEVICES_A_REQUEST;
	for (i = 0; r == 0 && i < d->open.count; i++)
		r = thaw(c, a, e, d->open.devices[i], 0);
	return r;
}

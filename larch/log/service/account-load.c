/* SPDX-License-Identifier: ISC */
/* Reads the account of a call, and changes it in one transaction. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/log/service/account.h"

/* So much of each kind of work costs the signer one request. */
#define DOCUMENTS_A_REQUEST	16
#define LEDGER_BYTES_A_REQUEST	65536

#define LOCKED	"the log was restored from a backup; run \"ssh-larch approve " \
		"--owner --restored\""

/*
 * Anyone with an operator's invitation could copy an account's lists into an
 * account of his own. That has no shares, so the log would sign there that the
 * epochs are gone, and a CLOSE with that answer would erase the true ones. So
 * an account that was introduced may not have another's first list.
 */
int
account_check_twin(struct call *c, const struct account *a,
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
	if ((r = account_check_twin(c, a, a->ledger.first->list,
	    &fault)) != 0 ||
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

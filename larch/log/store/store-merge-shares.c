/* SPDX-License-Identifier: ISC */
/* Merges a backup's holdings and shares into a log that is in use. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/log/store/store-holding.h"
#include "larch/log/store/store-merge-shares.h"

int
store_from_backup(const struct store_pair *p, int r)
{
	return r == 0 || r == DB_NO_ROW ? r :
	    db_fail(p->log->db, r, "%s", db_error(p->backup->db));
}

/* store_follow() works out which of them are active. */
static int
merge_owners(const struct store_pair *p)
{
	struct db_value row[DB_MAX_VALUES + 1];
	struct db *backup = p->backup->db;
	int r;

	r = store_from_backup(p, db_query(backup, "SELECT id FROM owner_keys "
	    "WHERE account = $1", DB_ARGS(DB_INT(p->from))));
	while (r == 0 && (r = store_from_backup(p, db_row(backup, row))) == 0)
		r = db_run(p->log->db, "INSERT INTO owner_keys VALUES ($1, $2, "
		    "0) ON CONFLICT DO NOTHING",
		    DB_ARGS(DB_INT(p->to), row[0]));
	db_finish(backup);
	return r == DB_NO_ROW ? 0 : r;
}

static int
add_holding(const struct store_pair *p, const struct larch_holding *theirs)
{
	struct holding_row h;
	int r;

	if ((r = store_holding_get(p->log, p->to, theirs->list,
	    &h)) != DB_NO_ROW || (r = store_from_backup(p,
	    store_holding_get(p->backup, p->from, theirs->list, &h))) != 0)
		return r;
	h.erased = 0;
	return store_holding_add(p->log, p->to, theirs->list, &h);
}

static int
erase_holding(const struct store_pair *p, const struct larch_holding *theirs)
{
	return theirs->erased ?
	    store_holding_erase(p->log, p->to, theirs->list) : 0;
}

static int
each_holding(const struct store_pair *p,
    int (*step)(const struct store_pair *, const struct larch_holding *))
{
	struct larch_holding *holdings = NULL;
	uint32_t i, count = 0;
	int r;

	r = store_from_backup(p,
	    store_holdings(p->backup, p->from, &holdings, &count));
	for (i = 0; r == 0 && i < count; i++)
		r = step(p, &holdings[i]);
	free(holdings);
	return r;
}

int
store_merge_holdings(const struct store_pair *p)
{
	int r = merge_owners(p);

	return r != 0 ? r : each_holding(p, add_holding);
}

static int
is_named_by(const struct larch_document *entry, const struct holding_row *h)
{
	return memcmp(h->transcript, entry->to.transcript,
	    sizeof(h->transcript)) == 0;
}

/*
 * A log that forgot one dealing may have taken another for the same list. Only
 * the one that the switch names can ever serve, so the log's gives way to it.
 */
static int
prefer_switched(const struct store_pair *p, const struct larch_epoch *e)
{
	struct holding_row ours, theirs;
	int r;

	if (e->entry == NULL)
		return 0;
	if ((r = store_holding_get(p->log, p->to, e->list->id, &ours)) != 0 ||
	    (r = store_from_backup(p, store_holding_get(p->backup, p->from,
	    e->list->id, &theirs))) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (ours.erased || is_named_by(e->entry, &ours) ||
	    !is_named_by(e->entry, &theirs))
		return 0;
	if ((r = store_holding_discard(p->log, p->to, e->list->id)) != 0)
		return r;
	return store_holding_add(p->log, p->to, e->list->id, &theirs);
}

/* Shares from two dealings for one list do not fit each other. */
static int
find_same_dealing(const struct store_pair *p, const u_char *epoch)
{
	struct holding_row ours, theirs;
	int r;

	if ((r = store_holding_get(p->log, p->to, epoch, &ours)) != 0 ||
	    (r = store_from_backup(p, store_holding_get(p->backup, p->from,
	    epoch, &theirs))) != 0)
		return r;
	return ours.erased || memcmp(ours.transcript, theirs.transcript,
	    sizeof(ours.transcript)) != 0 ? DB_NO_ROW : 0;
}

/* It replaces a damaged share. Returns DB_NO_ROW if it has no place. */
static int
add_share(const struct store_pair *p, const struct share_name *name,
    struct share *share)
{
	struct device ours, theirs;
	int r;

	if ((r = find_same_dealing(p, name->epoch)) != 0 ||
	    (r = store_device_of(p->log, p->to, name->device, 0, &ours)) != 0)
		return r;
	r = store_share_get(p->log, &ours, name->epoch, share);
	if (r != DB_NO_ROW && r != DB_DAMAGED)
		return r;
	if ((r = store_device_of(p->backup, p->from, name->device, 0,
	    &theirs)) != 0 ||
	    (r = store_share_get(p->backup, &theirs, name->epoch, share)) != 0)
		return r == DB_DAMAGED ? DB_NO_ROW : store_from_backup(p, r);
	if ((r = store_share_erase(p->log, ours.number, name->epoch)) != 0)
		return r;
	return store_share_add(p->log, &ours, name->epoch, share);
}

int
store_merge_shares(const struct store_pair *p, const struct larch_ledger *l)
{
	const struct larch_epoch *e;
	struct share_name *names = NULL;
	struct share share;
	uint32_t i, count = 0;
	int r = each_holding(p, erase_holding);

	for (e = l->epochs; r == 0 && e != NULL; e = e->next)
		r = prefer_switched(p, e);
	if (r == 0)
		r = store_from_backup(p,
		    store_share_names(p->backup, p->from, &names, &count));
	for (i = 0; r == 0 && i < count; i++) {
		if ((r = add_share(p, &names[i], &share)) == DB_NO_ROW)
			r = 0;
	}
	explicit_bzero(&share, sizeof(share));
	free(names);
	return r;
}

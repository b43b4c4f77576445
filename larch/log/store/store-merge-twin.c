/* SPDX-License-Identifier: ISC */
/* Finds two accounts with one first list, and compares their histories. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/log/store/store-holding.h"
#include "larch/log/store/store-ledger.h"
#include "larch/log/store/store-merge-twin.h"

int
store_twin_find(struct store_pair *p)
{
	u_char first[LARCH_HASH_LEN];
	int r;

	p->to = 0;
	if ((r = store_from_backup(p, db_get(p->backup->db, "SELECT id FROM "
	    "documents WHERE account = $1 AND seq = 1",
	    DB_ARGS(DB_INT(p->from)), DB_INTO(TO_ARRAY(first))))) == 0)
		r = db_get(p->log->db, "SELECT account FROM documents WHERE "
		    "seq = 1 AND id = $1 ORDER BY account LIMIT 1",
		    DB_ARGS(DB_ARRAY(first)), DB_INTO(TO_INT(p->to)));
	return r == DB_NO_ROW ? 0 : r;
}

static int
is_held(const struct larch_keeper *k, const struct larch_epoch *e)
{
	uint32_t i;

	for (i = 0; i < k->nholdings; i++) {
		if (memcmp(k->holdings[i].list, e->list->id,
		    LARCH_HASH_LEN) == 0)
			return !k->holdings[i].erased;
	}
	return 0;
}

static int
has_stray(const struct larch_keeper *k, const struct larch_ledger *other)
{
	const struct larch_epoch *e, *current;

	if (other->current == NULL)
		return 0;
	current = larch_ledger_epoch(k->ledger, other->current->list->id);
	for (e = k->ledger->epochs; e != NULL; e = e->next) {
		if ((larch_epoch_is_live(e) || is_held(k, e)) &&
		    larch_ledger_find(other, e->entry != NULL ? e->entry->id :
		    e->list->id) == NULL &&
		    (current == NULL || !larch_epoch_descends(e, current)))
			return 1;
	}
	return 0;
}

int
store_twin_strays(const struct store_pair *p, const struct store *side,
    int *strays)
{
	struct larch_ledger ours = { 0 }, theirs = { 0 };
	struct larch_holding *holdings = NULL;
	int r, is_log = side == p->log;
	struct larch_keeper k = { .ledger = is_log ? &ours : &theirs };

	*strays = 1;
	if (is_log)
		r = store_holdings(p->log, p->to, &holdings, &k.nholdings);
	else
		r = store_from_backup(p, store_holdings(p->backup, p->from,
		    &holdings, &k.nholdings));
	k.holdings = holdings;
	if (r == 0 && (r = store_from_backup(p,
	    store_ledger_load(p->backup, p->from, &theirs))) == 0) {
		if ((r = store_ledger_load(p->log, p->to, &ours)) == 0)
			*strays = has_stray(&k, is_log ? &theirs : &ours);
		else if (r == DB_DAMAGED)
			r = 0;
	}
	free(holdings);
	larch_ledger_clear(&ours);
	larch_ledger_clear(&theirs);
	return r;
}

int
store_twin_forget(const struct store_pair *p)
{
	int r;

	if ((r = db_run(p->log->db, "DELETE FROM holdings WHERE account = $1",
	    DB_ARGS(DB_INT(p->to)))) != 0)
		return r;
	return db_run(p->log->db, "DELETE FROM documents WHERE account = $1",
	    DB_ARGS(DB_INT(p->to)));
}

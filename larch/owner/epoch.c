/* SPDX-License-Identifier: ISC */
/* Which epochs matter, which are changing, and what each needs before it. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "ssherr.h"

#include "larch/owner/epoch.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

int
larch_epoch_matters(const struct larch_epoch *anchor,
    const struct larch_epoch *e)
{
	if (anchor == NULL || anchor->closure == NULL)
		return 1;
	while (e != NULL && !SAME(e->list->id, anchor->closure->epoch))
		e = e->source;
	return e != NULL;
}

const struct larch_epoch *
larch_ledger_highest(const struct larch_ledger *l,
    const struct larch_epoch *anchor)
{
	const struct larch_epoch *e, *best = NULL;

	for (e = l->epochs; e != NULL; e = e->next) {
		if ((best == NULL || larch_epoch_compare(e, best) > 0) &&
		    larch_epoch_matters(anchor, e))
			best = e;
	}
	return best;
}

static int
is_better(const struct larch_departure *a, const struct larch_departure *b)
{
	if (larch_departure_is_legacy(a) != larch_departure_is_legacy(b))
		return larch_departure_is_legacy(a);
	if (a->through != b->through)
		return a->through > b->through;
	return memcmp(a->manifest, b->manifest, sizeof(a->manifest)) > 0;
}

/* Would the epoch's departures leave it enough of its own logs to sign? */
static int
keeps_a_quorum(const struct larch_epoch *e)
{
	const struct larch_departure *d;
	u_int gone = 0;
	uint32_t i;
	int position;

	for (i = 0; i < e->ndepartures; i++) {
		d = &e->departures[i];
		if (!larch_departure_is_legacy(d) &&
		    d->through >= e->list->list.number &&
		    (position = larch_logs_find(e->logs, d->log)) >= 0)
			gone |= 1U << position;
	}
	return e->logs->count - __builtin_popcount(gone) >=
	    larch_logs_quorum(e->logs);
}

/*
 * Only an epoch's own logs can tell that its key has been replaced. So its
 * departures must not keep a client from asking an honest one of them.
 */
static int
is_honoured(const struct larch_epoch *e, const struct larch_departure *d)
{
	if (d->through < e->list->list.number)
		return 1;
	if (larch_epoch_is_ended(e))
		return 0;
	return larch_logs_find(e->logs, d->log) < 0 ||
	    (!larch_departure_is_legacy(d) && keeps_a_quorum(e));
}

const struct larch_departure *
larch_epoch_departure(const struct larch_epoch *e,
    const u_char log[LARCH_HASH_LEN], uint32_t number)
{
	const struct larch_departure *d, *best = NULL;
	uint32_t i;

	for (i = 0; i < e->ndepartures; i++) {
		d = &e->departures[i];
		if (SAME(d->log, log) && d->through >= number &&
		    (best == NULL || is_better(d, best)) && is_honoured(e, d))
			best = d;
	}
	return best;
}

/* Could this list's change still be carried out? */
static int
is_open(const struct larch_epoch *e)
{
	return !larch_epoch_is_switched(e) && !e->dropped && !e->overtaken &&
	    e->answered == 0 && !larch_epoch_is_ended(e->source);
}

/*
 * A list can name an epoch without having its key. So an old code's list must
 * stop counting with that epoch's closure, or it would hold it up for good.
 */
static int
may_drop(const struct larch_epoch *next, const struct larch_epoch *e)
{
	const struct larch_list *list = &next->list->list;
	uint32_t i;

	for (i = 0; i < list->ndrops; i++) {
		if (SAME(list->drops[i], e->list->id))
			return larch_epoch_matters(e, next);
	}
	return 0;
}

const struct larch_epoch *
larch_epoch_attempt(const struct larch_ledger *l, const struct larch_epoch *e)
{
	const struct larch_epoch *next, *best = NULL;

	for (next = l->epochs; next != NULL; next = next->next) {
		if (is_open(next) && (next->source == e ||
		    may_drop(next, e)) &&
		    (best == NULL || larch_epoch_compare(next, best) > 0))
			best = next;
	}
	return best;
}

int
larch_epoch_is_changing(const struct larch_ledger *l,
    const struct larch_epoch *e)
{
	return larch_epoch_attempt(l, e) != NULL;
}

int
larch_ledger_is_in_place(const struct larch_ledger *l)
{
	const struct larch_epoch *e;

	for (e = l->epochs; e != NULL; e = e->next) {
		if (e->source == NULL ? e->logs->count != 1 : !e->in_place)
			return 0;
	}
	return 1;
}

/* A list refers only to epochs that were added before it, so one pass does. */
static void
mark_lineage(u_char *marked, const struct larch_ledger *l,
    const struct larch_epoch *e)
{
	const struct larch_epoch *drop;
	const struct larch_list *list;
	uint32_t i;

	for (marked[e->index] = 1; e->source != NULL; e = e->next) {
		if (!marked[e->index])
			continue;
		list = &e->list->list;
		marked[e->source->index] = 1;
		marked[larch_ledger_epoch(l, list->previous)->index] = 1;
		for (i = 0; i < list->ndrops; i++) {
			drop = larch_ledger_epoch(l, list->drops[i]);
			marked[drop->index] = 1;
		}
	}
}

static int
is_in_lineage(const u_char *marked, const struct larch_ledger *l,
    const struct larch_document *d)
{
	const struct larch_epoch *e;

	if (!larch_document_is_history(d))
		return 0;
	for (e = l->epochs; e != NULL; e = e->next) {
		if (marked[e->index] && (d == e->list || d == e->entry ||
		    d == e->receipts || SAME(d->id, e->list->list.closure)))
			return 1;
	}
	return 0;
}

int
larch_ledger_lineage(const struct larch_ledger *l, const struct larch_epoch *e,
    const struct larch_document ***out, uint32_t *count)
{
	const struct larch_document *d;
	u_char *marked;
	uint32_t i;

	*out = NULL;
	*count = 0;
	if ((marked = calloc(l->epochs->index + 1, 1)) == NULL ||
	    (*out = calloc(l->count, sizeof(**out))) == NULL) {
		free(marked);
		return SSH_ERR_ALLOC_FAIL;
	}
	mark_lineage(marked, l, e);
	for (i = 0; i < l->count; i++) {
		d = l->documents[i];
		if (d == e->close || is_in_lineage(marked, l, d))
			(*out)[(*count)++] = d;
	}
	free(marked);
	return 0;
}

/* SPDX-License-Identifier: ISC */
/* Finds documents, epochs and devices in a ledger, and compares epochs. */

#include "includes.h"

#include <string.h>

#include "larch/owner/apply.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

int
larch_ledger_refuse(struct larch_ledger *l, const char *fault)
{
	l->fault = fault;
	return LARCH_E_REFUSED;
}

const struct larch_document *
larch_ledger_find(const struct larch_ledger *l, const u_char id[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < l->count; i++) {
		if (SAME(l->documents[i]->id, id))
			return l->documents[i];
	}
	return NULL;
}

struct larch_epoch *
larch_ledger_epoch(const struct larch_ledger *l,
    const u_char id[LARCH_HASH_LEN])
{
	struct larch_epoch *e = l->epochs;

	while (e != NULL && !SAME(e->list->id, id))
		e = e->next;
	return e;
}

struct larch_seat *
larch_epoch_seat(const struct larch_epoch *e, const u_char device[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < e->nseats; i++) {
		if (SAME(e->seats[i].member.id, device))
			return &e->seats[i];
	}
	return NULL;
}

int
larch_epoch_compare(const struct larch_epoch *a, const struct larch_epoch *b)
{
	if (a->list->list.number != b->list->list.number)
		return a->list->list.number < b->list->list.number ? -1 : 1;
	return memcmp(a->list->id, b->list->id, LARCH_HASH_LEN);
}

int
larch_epoch_is_switched(const struct larch_epoch *e)
{
	return e->source == NULL || e->entry != NULL;
}

int
larch_epoch_is_ended(const struct larch_epoch *e)
{
	return e->exit != NULL || e->dropped;
}

int
larch_epoch_is_live(const struct larch_epoch *e)
{
	return larch_epoch_is_switched(e) && !larch_epoch_is_ended(e);
}

int
larch_epoch_descends(const struct larch_epoch *e,
    const struct larch_epoch *ancestor)
{
	while (e != NULL && e != ancestor)
		e = e->source;
	return e != NULL;
}

int
larch_list_is_in_place(const struct larch_list *list,
    const struct larch_epoch *source)
{
	return list->logs.count == 1 &&
	    larch_logs_same(&list->logs, source->logs);
}

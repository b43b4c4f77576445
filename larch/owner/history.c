/* SPDX-License-Identifier: ISC */
/* Adds lists, switches, RECEIPTS and CLOSE to a ledger's epochs. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "ssherr.h"

#include "larch/owner/apply.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* Every answer is held against every epoch, so this bounds a ledger's work. */
#define MAX_ANSWERS	(8 * LARCH_MAX_EPOCHS)

static int
check_first_list(struct larch_ledger *l, const struct larch_document *d)
{
	const struct larch_list *list = &d->list;

	if (l->first != NULL)
		return larch_ledger_refuse(l,
		    "the account has another first list");
	if (list->number != 1 ||
	    !sodium_is_zero(list->previous, LARCH_HASH_LEN) ||
	    !sodium_is_zero(list->closure, LARCH_HASH_LEN) ||
	    list->ndrops != 0 || list->nfreezes != 0 ||
	    list->ndepartures != 0 || list->cuts.count != 0 ||
	    !SAME(list->first_log, list->logs.log[0].id))
		return larch_ledger_refuse(l,
		    "a first list names an earlier list or log");
	if (!SAME(d->signer[0], d->signer[1]))
		return larch_ledger_refuse(l, "a first list has two signers");
	return 0;
}

/* A list may name only a CLOSE of an epoch that it comes from. */
static int
is_closure(const struct larch_ledger *l, const struct larch_document *close,
    const struct larch_epoch *source)
{
	return close != NULL && close->type == LARCH_DOC_CLOSE &&
	    larch_epoch_descends(source, larch_ledger_epoch(l, close->epoch));
}

/*
 * A list's number is one more than that of a list which it names. So no signer
 * can pick a number so high that no later list could exceed it.
 */
static int
check_later_list(struct larch_ledger *l, const struct larch_list *list,
    const struct larch_epoch *source)
{
	const struct larch_epoch *other;
	uint32_t i;

	if ((other = larch_ledger_epoch(l, list->previous)) == NULL ||
	    list->number != other->list->list.number + 1 ||
	    list->number <= source->list->list.number)
		return larch_ledger_refuse(l, "a list's number does not follow "
		    "from the list that it names");
	if (!SAME(list->first_log, source->list->list.first_log))
		return larch_ledger_refuse(l, "a list names another first log");
	if (!larch_epoch_is_switched(source))
		return larch_ledger_refuse(l, "a list leads out of an epoch "
		    "that has no switch");
	for (i = 0; i < list->ndrops; i++) {
		if ((other = larch_ledger_epoch(l, list->drops[i])) == NULL ||
		    other->list->list.number >= list->number)
			return larch_ledger_refuse(l, "a list drops an epoch "
			    "that is unknown or not lower");
	}
	if (!sodium_is_zero(list->closure, sizeof(list->closure)) &&
	    !is_closure(l, larch_ledger_find(l, list->closure), source))
		return larch_ledger_refuse(l, "a list names a closure that it "
		    "does not follow from");
	return 0;
}

static int
compare_hashes(const void *a, const void *b)
{
	return memcmp(a, b, LARCH_HASH_LEN);
}

/*
 * A log may once have called an epoch gone that it holds now, as when a restore
 * had lost it. An old code must not be able to erase the epochs after its own
 * with that answer. So a CLOSE reaches only lower epochs, and attempts out of
 * those or of its own.
 */
static int
is_closed_by(const struct larch_epoch *e, const struct larch_epoch *closed)
{
	if (larch_epoch_is_switched(e))
		return larch_epoch_compare(e, closed) < 0;
	return larch_epoch_compare(e->source, closed) <= 0;
}

/* Notes which logs of "e" say, in a CLOSE of "closed", that it is gone. */
static void
note_answers(struct larch_epoch *e, const struct larch_epoch *closed,
    const struct larch_close *close)
{
	const struct larch_gone *a;
	uint32_t i;
	int position;

	if (!is_closed_by(e, closed))
		return;
	for (i = 0; i < close->count; i++) {
		a = &close->answers[i];
		if ((position = larch_logs_find(e->logs, a->log)) >= 0 &&
		    a->count != 0 && bsearch(e->list->id, a->lists, a->count,
		    sizeof(*a->lists), compare_hashes) != NULL)
			e->answered |= 1U << position;
	}
}

static int
apply_list(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *source)
{
	struct larch_epoch *e, *other;
	int r;

	if ((r = source == NULL ? check_first_list(l, d) :
	    check_later_list(l, &d->list, source)) != 0)
		return r;
	if ((e = calloc(1, sizeof(*e))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	e->list = d;
	if ((r = larch_epoch_populate(l, e)) != 0) {
		larch_epoch_clear(e);
		free(e);
		return r;
	}
	e->key = d->signer[1];
	e->logs = &d->list.logs;
	e->source = source;
	e->in_place = source != NULL &&
	    larch_list_is_in_place(&d->list, source);
	e->closure = larch_ledger_find(l, d->list.closure);
	for (other = l->epochs; other != NULL; other = other->next) {
		if (other->close != NULL)
			note_answers(e, other, &other->close->close);
	}
	e->index = l->epochs == NULL ? 0 : l->epochs->index + 1;
	e->next = l->epochs;
	l->epochs = e;
	if (source == NULL)
		l->first = l->current = e;
	return 0;
}

static int
is_acknowledged(const struct larch_switch *to, const struct larch_epoch *e,
    int verify)
{
	uint32_t i;

	if (to->count != e->logs->count)
		return 0;
	for (i = 0; verify && i < to->count; i++) {
		if (larch_acknowledgement_verify(&to->acknowledgements[i],
		    to->list, to->transcript, e->logs->log[i].id) != 0)
			return 0;
	}
	return 1;
}

/* Without this, an old code could erase the epochs of the code after it. */
static int
drops_are_signed(const struct larch_ledger *l, const struct larch_switch *to,
    const struct larch_list *list, int verify)
{
	uint32_t i;

	if (to->ndrops != list->ndrops)
		return 0;
	for (i = 0; verify && i < to->ndrops; i++) {
		if (larch_drop_verify(to->drops[i], to->list,
		    larch_ledger_epoch(l, list->drops[i])->key) != 0)
			return 0;
	}
	return 1;
}

static int
has_exit_in_place(const struct larch_ledger *l,
    const struct larch_epoch *source)
{
	const struct larch_epoch *e;

	for (e = l->epochs; e != NULL; e = e->next) {
		if (e->source == source && e->in_place && e->entry != NULL)
			return 1;
	}
	return 0;
}

static const char *
switch_fault(const struct larch_ledger *l, const struct larch_document *d,
    const struct larch_epoch *source, const struct larch_epoch *e, int verify)
{
	if (e == NULL || e->source != source)
		return "a switch names no list out of its epoch";
	if (!SAME(d->signer[1], e->key))
		return "a switch lacks the new key's signature";
	if (sodium_is_zero(d->to.transcript, LARCH_HASH_LEN) != e->in_place)
		return "a switch has the wrong kind of transcript";
	if (!is_acknowledged(&d->to, e, verify))
		return "a switch lacks the log's acknowledgement";
	if (!drops_are_signed(l, &d->to, &e->list->list, verify))
		return "a switch lacks the key of an epoch that it drops";
	if (e->entry != NULL)
		return "a switch leads to an epoch that has one already";
	if (e->in_place && has_exit_in_place(l, source))
		return "a switch leads out of an epoch that is not the current "
		    "one";
	return NULL;
}

static int
apply_switch(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *source, int verify)
{
	struct larch_epoch *other, *e = larch_ledger_epoch(l, d->to.list);
	const char *fault;
	uint32_t i;

	if ((fault = switch_fault(l, d, source, e, verify)) != NULL)
		return larch_ledger_refuse(l, fault);
	e->entry = d;
	if (source->heir == NULL)
		source->heir = e;
	if (source->exit == NULL) {
		source->exit = d;
		source->successor = source->highest_successor = e;
	} else if (larch_epoch_compare(e, source->highest_successor) > 0)
		source->highest_successor = e;
	for (i = 0; i < e->list->list.ndrops; i++) {
		other = larch_ledger_epoch(l, e->list->list.drops[i]);
		other->dropped = 1;
		if (other->heir == NULL)
			other->heir = e;
	}
	if (larch_epoch_compare(e, l->current) > 0)
		l->current = e;
	return 0;
}

static int
apply_receipts(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e, int verify)
{
	const struct larch_receipts *receipts = &d->receipts;
	u_char log[LARCH_HASH_LEN];
	u_int i, seen = 0;
	int position;

	if (e->entry == NULL || !SAME(receipts->exit, e->entry->id))
		return larch_ledger_refuse(l, "receipts are not for the switch "
		    "to their epoch");
	for (i = 0; i < receipts->count; i++) {
		larch_log_id(receipts->seals[i].public, log);
		if ((position = larch_logs_find(e->source->logs, log)) < 0 ||
		    (seen & 1U << position) || (verify &&
		    larch_seal_verify(&receipts->seals[i], LARCH_SEAL_RECEIPT,
		    receipts->exit, log) != 0))
			break;
		seen |= 1U << position;
	}
	if (i != receipts->count || i < larch_logs_quorum(e->source->logs))
		return larch_ledger_refuse(l, "receipts are not those of a "
		    "quorum of the old logs");
	if (e->receipts == NULL)
		e->receipts = d;
	return 0;
}

static int
apply_close(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e, int verify)
{
	const struct larch_gone *a;
	struct larch_epoch *other;
	u_char digest[LARCH_HASH_LEN];
	uint32_t i;

	if (!larch_epoch_is_switched(e))
		return larch_ledger_refuse(l, "a closure is of an epoch that "
		    "has no switch");
	if (d->close.count > MAX_ANSWERS - l->answers)
		return larch_ledger_refuse(l, "the account has too many "
		    "closures");
	for (i = 0; verify && i < d->close.count; i++) {
		a = &d->close.answers[i];
		larch_gone_digest(digest, a->lists, a->count);
		if (larch_seal_verify(&a->seal, LARCH_SEAL_GONE, digest,
		    a->log) != 0)
			return larch_ledger_refuse(l, "a closure has an answer "
			    "that its log did not give");
	}
	l->answers += d->close.count;
	for (other = l->epochs; other != NULL; other = other->next)
		note_answers(other, e, &d->close);
	if (e->close == NULL)
		e->close = e->closure = d;
	return 0;
}

int
larch_apply_history(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e, int verify)
{
	switch (d->type) {
	case LARCH_DOC_LIST:
		return apply_list(l, d, e);
	case LARCH_DOC_SWITCH:
		return apply_switch(l, d, e, verify);
	case LARCH_DOC_RECEIPTS:
		return apply_receipts(l, d, e, verify);
	case LARCH_DOC_CLOSE:
		return apply_close(l, d, e, verify);
	default:
		return SSH_ERR_INVALID_ARGUMENT;
	}
}

/* SPDX-License-Identifier: ISC */
/* Chooses the documents that are worth carrying to one log. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/merge.h"

/*
 * Carrying to one of several logs must not use up its time. The anchor's
 * documents come first, and the next round or client carries the rest.
 */
#define MAX_LOAD	256

struct packer {
	const struct larch_survey *survey;
	const struct larch_contact *to;
	struct larch_load *load;
	uint32_t room;
	/* The lists in the lineage of the anchor and of what follows it. */
	uint32_t nlists;
	const struct larch_document **lists;
};

static int
is_listed(const struct packer *p, const struct larch_document *list)
{
	uint32_t i;

	for (i = 0; i < p->nlists; i++) {
		if (p->lists[i] == list)
			return 1;
	}
	return 0;
}

static int
find_own_lists(struct packer *p)
{
	const struct larch_survey *s = p->survey;
	const struct larch_document **lineage;
	const struct larch_epoch *e;
	uint32_t i, count;

	if ((p->lists = calloc(s->ledger.count, sizeof(*p->lists))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	for (e = s->ledger.epochs; e != NULL; e = e->next) {
		if (!larch_epoch_descends(e, s->anchor) ||
		    is_listed(p, e->list))
			continue;
		if (larch_ledger_lineage(&s->ledger, e, &lineage, &count) != 0)
			return SSH_ERR_ALLOC_FAIL;
		for (i = 0; i < count; i++) {
			if (lineage[i]->type == LARCH_DOC_LIST &&
			    !is_listed(p, lineage[i]))
				p->lists[p->nlists++] = lineage[i];
		}
		free(lineage);
	}
	return 0;
}

static const struct larch_epoch_standing *
said_of(const struct packer *p, const struct larch_epoch *e)
{
	return larch_standing_epoch(&p->to->mirror.standing, e->list->id);
}

/*
 * A log takes a list in place only as part of a rekey. A list out of an epoch
 * that has ended is carried only if it is the owner's own, or for the sake of
 * its switch. An old code could otherwise have us fill the log's room.
 */
static int
would_take_list(const struct packer *p, const struct larch_epoch *e)
{
	const struct larch_epoch_standing *source;

	if (e->source == NULL)
		return p->to->mirror.ledger.first == NULL;
	if (is_listed(p, e->list))
		return 1;
	if (larch_epoch_is_ended(e->source) && !larch_epoch_is_switched(e))
		return 0;
	source = said_of(p, e->source);
	return !e->in_place && source != NULL &&
	    source->state == LARCH_EPOCH_SERVING &&
	    (p->survey->code != NULL || e->source->logs->count > 1);
}

/* A log shows nothing to a revoked device, so it may know any epoch. */
static int
will_know(const struct packer *p, const struct larch_epoch *e)
{
	return said_of(p, e) != NULL || would_take_list(p, e) ||
	    p->to->mirror.refusal == LARCH_ERR_REVOKED;
}

/* An approval or an opening is for one log, and ends with its next restore. */
static int
would_take(const struct packer *p, const struct larch_ledger *from,
    const struct larch_document *d)
{
	const struct larch_epoch *e = larch_ledger_epoch(from, d->epoch), *its;
	const struct larch_epoch_standing *said;

	switch (d->type) {
	case LARCH_DOC_APPROVE:
	case LARCH_DOC_OPEN:
		return 0;
	case LARCH_DOC_LIST:
		return would_take_list(p, larch_ledger_epoch(from, d->id));
	case LARCH_DOC_SWITCH:
		return will_know(p, larch_ledger_epoch(from, d->to.list));
	case LARCH_DOC_RECEIPTS:
		its = larch_ledger_epoch(&p->to->mirror.ledger, d->epoch);
		return its == NULL ? will_know(p, e) : its->receipts == NULL;
	case LARCH_DOC_CLOSE:
		its = larch_ledger_epoch(&p->to->mirror.ledger, d->epoch);
		return will_know(p, e) && (p->survey->code != NULL ||
		    its == NULL || !larch_epoch_is_ended(its));
	default:
		if (larch_logs_find(e->logs, p->to->log.id) == -1)
			return 0;
		return (said = said_of(p, e)) == NULL ? will_know(p, e) :
		    !larch_state_is_gone(said->state);
	}
}

static int
is_same_account(const struct larch_ledger *a, const struct larch_ledger *b)
{
	return a->first == NULL || b->first == NULL ||
	    memcmp(a->first->list->id, b->first->list->id, LARCH_HASH_LEN) == 0;
}

static void
pack(struct packer *p, const struct larch_ledger *from)
{
	const struct larch_ledger *merged = &p->survey->ledger;
	const struct larch_document *d;
	uint32_t i;

	if (!is_same_account(from, &p->to->mirror.ledger) ||
	    !is_same_account(from, merged))
		return;
	for (i = 0; i < from->count && p->load->count < p->room; i++) {
		d = from->documents[i];
		if (would_take(p, from, d) &&
		    larch_ledger_find(&p->to->mirror.ledger, d->id) == NULL &&
		    (from == merged || larch_ledger_find(merged,
		    d->id) == NULL))
			p->load->documents[p->load->count++] = d;
	}
}

int
larch_merge_lacking(struct larch_load *load, const struct larch_survey *s,
    const struct larch_contact *to)
{
	struct packer p = {
		.survey = s, .to = to, .load = load,
		.room = s->sole != NULL ? LARCH_MAX_DOCUMENTS : MAX_LOAD
	};
	int r = 0;

	memset(load, 0, sizeof(*load));
	if (s->anchor == NULL)
		return 0;
	if ((load->documents = calloc(p.room,
	    sizeof(*load->documents))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	if (s->code != NULL && s->sole == NULL)
		r = find_own_lists(&p);
	pack(&p, &s->ledger);
	/* With one log, the merge leaves out what only the papers have. */
	if (s->saved != NULL && s->anchor->logs->count == 1)
		pack(&p, s->saved);
	free(p.lists);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Finds a survey's anchor, and merges the documents that matter from there. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/device/merge.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* Even the smallest document uses up this much of a ledger's room. */
#define DOCUMENT_WEIGHT	(LARCH_MAX_LEDGER / LARCH_MAX_DOCUMENTS)

struct source {
	const struct larch_ledger *ledger;
	const u_char *log;	/* NULL for the papers and the last merge */
	u_char *done;		/* for each document */
	uint32_t at;
	size_t weight;		/* of what it has added in this pass */
};

struct merger {
	const struct larch_survey *survey;
	struct larch_merged *out;
	uint32_t nsources;
	struct source sources[LARCH_MAX_CONTACTS + 2];
	int error;
};

/* A pass takes the documents of these epochs, and these joins. */
#define DISTANT		0x01	/* any that matter, beside the anchor's own */
#define ANY_JOIN	0x02	/* even one that no quorum holds */

static void
add_source(struct merger *m, const struct larch_ledger *l, const u_char *log)
{
	if (l != NULL && l->first != NULL)
		m->sources[m->nsources++] =
		    (struct source){ .ledger = l, .log = log };
}

/*
 * An epoch's one log puts its documents in order, so what that log does not
 * show has not happened. The papers keep such documents as evidence.
 */
static int
has_sole_judge(const struct larch_survey *s, const struct larch_epoch *e)
{
	const struct larch_contact *c;

	return e->logs->count == 1 &&
	    (c = larch_survey_contact(s, e->logs->log[0].id)) != NULL &&
	    c->mirror.ledger.first != NULL;
}

/* Does one of the epoch's logs say that it is still in force there? */
static int
is_served(const struct larch_survey *s, const struct larch_epoch *e)
{
	const struct larch_epoch_standing *said;
	u_int i;

	for (i = 0; i < e->logs->count; i++) {
		said = larch_contact_says(larch_survey_contact(s,
		    e->logs->log[i].id), e);
		if (said != NULL && said->state == LARCH_EPOCH_SERVING)
			return 1;
	}
	return 0;
}

static int
quorum_says_gone(const struct larch_survey *s, const struct larch_epoch *e)
{
	const struct larch_epoch_standing *said;
	u_int i, gone = 0;

	for (i = 0; i < e->logs->count; i++) {
		said = larch_contact_says(larch_survey_contact(s,
		    e->logs->log[i].id), e);
		gone += said != NULL && larch_state_is_gone(said->state);
	}
	return gone >= larch_logs_quorum(e->logs);
}

/* Only the code's holder can have signed a list with the code's key. */
static int
may_anchor(const struct larch_survey *s, const struct source *from,
    const struct larch_epoch *e, int last_resort)
{
	if (s->code == NULL)
		return SAME(s->pin, e->list->id);
	if (memcmp(e->key, s->watch != NULL ? s->watch->owner :
	    s->owners[0].key.public, LARCH_PUBLIC_LEN) != 0 ||
	    !larch_epoch_is_switched(e) ||
	    (quorum_says_gone(s, e) && !(last_resort && is_served(s, e))))
		return 0;
	return from->log != NULL || (e->source != NULL && !e->in_place) ||
	    !has_sole_judge(s, e);
}

/* The result is in the ledger of one of the sources. */
static const struct larch_epoch *
highest_anchor(const struct merger *m, int last_resort)
{
	const struct larch_epoch *e, *best = NULL;
	const struct source *from;

	for (from = m->sources; from < m->sources + m->nsources; from++) {
		for (e = from->ledger->epochs; e != NULL; e = e->next) {
			if (may_anchor(m->survey, from, e, last_resort) &&
			    (best == NULL || larch_epoch_compare(e, best) > 0))
				best = e;
		}
	}
	return best;
}

/*
 * A dishonest log and a restored one can together say that the epoch in force
 * is gone. The first may still sign with a third, so the owner must be able to
 * stop a device there. An epoch that it has replaced is no alternative.
 */
static const struct larch_epoch *
pick_anchor(const struct merger *m)
{
	const struct larch_epoch *best = highest_anchor(m, 0);
	const struct larch_epoch *doubted = highest_anchor(m, 1), *e = doubted;

	while (e != NULL && best != NULL && !SAME(e->list->id, best->list->id))
		e = e->source;
	return e != NULL ? doubted : best;
}

/* Returns whether the merged ledger has the document afterwards. */
static int
copy(struct merger *m, struct source *from, const struct larch_document *d)
{
	const struct larch_document *added = NULL;
	int r = larch_ledger_copy(&m->out->ledger, d, &added);

	if (r == SSH_ERR_ALLOC_FAIL)
		m->error = r;
	if (r == 0 && added != NULL)
		from->weight += sshbuf_len(d->bytes) + DOCUMENT_WEIGHT;
	return r == 0;
}

/* An old code can sign any number of these, and one says all that they can. */
static int
is_spare(const struct larch_epoch *e, const struct larch_document *d)
{
	return d->type == LARCH_DOC_RECEIPTS && e != NULL &&
	    e->receipts != NULL;
}

static void
copy_lineage(struct merger *m, struct source *from,
    const u_char id[LARCH_HASH_LEN])
{
	const struct larch_epoch *e = larch_ledger_epoch(from->ledger, id);
	const struct larch_document **lineage, *d;
	uint32_t i, count;

	if (e == NULL)
		return;
	if (larch_ledger_lineage(from->ledger, e, &lineage, &count) != 0) {
		m->error = SSH_ERR_ALLOC_FAIL;
		return;
	}
	for (i = 0; i < count; i++) {
		d = lineage[i];
		if (!is_spare(larch_ledger_epoch(&m->out->ledger, d->epoch), d))
			copy(m, from, d);
	}
	free(lineage);
}

static int
quorum_holds(const struct larch_survey *s, const struct larch_epoch *e,
    const struct larch_document *d)
{
	const struct larch_contact *c;
	u_int i, holders = 0;

	for (i = 0; i < e->logs->count; i++) {
		c = larch_survey_contact(s, e->logs->log[i].id);
		holders += c != NULL &&
		    larch_ledger_find(&c->mirror.ledger, d->id) != NULL;
	}
	return holders >= larch_logs_quorum(e->logs);
}

/* Is it a statement, or a list or a switch in place? */
static int
is_one_logs_business(const struct source *from, const struct larch_document *d)
{
	if (d->type == LARCH_DOC_LIST)
		return larch_ledger_epoch(from->ledger, d->id)->in_place;
	if (d->type == LARCH_DOC_SWITCH)
		return larch_ledger_epoch(from->ledger, d->to.list)->in_place;
	return !larch_document_is_history(d);
}

static int
is_wanted(const struct merger *m, const struct source *from,
    const struct larch_epoch *e, const struct larch_document *d, int pass)
{
	const struct larch_epoch *anchor = m->out->anchor;

	if (!((pass & DISTANT) ? larch_epoch_matters(anchor, e) :
	    larch_epoch_descends(e, anchor)))
		return 0;
	if (is_spare(e, d) || (d->type == LARCH_DOC_CLOSE && e->close != NULL))
		return 0;
	if (from->log == NULL && anchor->logs->count == 1 &&
	    has_sole_judge(m->survey, e) && is_one_logs_business(from, d))
		return 0;
	return d->type != LARCH_DOC_JOIN || (pass & ANY_JOIN) ||
	    quorum_holds(m->survey, e, d);
}

/* An old code's documents must leave room for what the owner will sign. */
static int
has_room(const struct merger *m, const struct larch_document *d, int pass)
{
	const struct larch_ledger *l = &m->out->ledger;
	u_int eighths = (pass & DISTANT) && m->survey->sole == NULL ? 7 : 8;

	return l->count < LARCH_MAX_DOCUMENTS / 8 * eighths &&
	    l->size + sshbuf_len(d->bytes) <= LARCH_MAX_LEDGER / 8 * eighths;
}

static void
note_rival(struct merger *m, const struct larch_epoch *e,
    const struct larch_document *join)
{
	const struct larch_seat *seat;
	u_char id[LARCH_ID_LEN];

	larch_key_id(join->signer[0], id);
	seat = larch_epoch_seat(m->out->anchor, id);
	if (e == m->out->anchor && seat != NULL && !seat->invited &&
	    !(seat->member.flags & LARCH_MEMBER_REVOKED)) {
		m->out->has_rival = 1;
		memcpy(m->out->rival, id, sizeof(id));
	}
}

/* Returns whether no later pass need look at this document. */
static int
take(struct merger *m, struct source *from, const struct larch_document *d,
    int pass)
{
	struct larch_ledger *l = &m->out->ledger;
	const struct larch_epoch *e = larch_ledger_epoch(l, d->epoch);

	if (e == NULL || !is_wanted(m, from, e, d, pass))
		return 0;
	if (!has_room(m, d, pass)) {
		m->out->overflow |= larch_ledger_find(l, d->id) == NULL;
		return 1;
	}
	if (copy(m, from, d))
		return 1;
	/* A list may take its number from one that does not matter. */
	if (d->type == LARCH_DOC_LIST) {
		copy_lineage(m, from, d->id);
		m->out->overflow |= larch_ledger_find(l, d->id) == NULL;
		return 1;
	}
	if (d->type == LARCH_DOC_JOIN && pass == (DISTANT | ANY_JOIN))
		note_rival(m, e, d);
	return 0;
}

static struct source *
lightest(struct merger *m)
{
	struct source *from, *best = NULL;

	for (from = m->sources; from < m->sources + m->nsources; from++) {
		if (from->done != NULL && from->at < from->ledger->count &&
		    (best == NULL || from->weight < best->weight))
			best = from;
	}
	return best;
}

/*
 * With an old code, a log can show new lists without end, and so keep a change
 * from being closed. Writing it off must end that.
 */
static int
is_written_off(const struct merger *m, const struct source *from)
{
	const struct larch_epoch *anchor = m->out->anchor;
	const struct larch_departure *d;

	return from->log != NULL && (d = larch_epoch_departure(anchor,
	    from->log, anchor->list->list.number)) != NULL &&
	    !larch_departure_is_legacy(d);
}

/* The sources take turns by size, so that a flood from one crowds out none. */
static void
run_pass(struct merger *m, int pass)
{
	struct source *from;
	uint32_t at;

	for (from = m->sources; from < m->sources + m->nsources; from++) {
		from->weight = from->at = 0;
		if ((pass & DISTANT) && is_written_off(m, from))
			from->at = from->ledger->count;
	}
	while (m->error == 0 && (from = lightest(m)) != NULL) {
		if (!from->done[at = from->at++])
			from->done[at] = take(m, from,
			    from->ledger->documents[at], pass);
	}
}

int
larch_merge(struct larch_merged *out, const struct larch_survey *s)
{
	struct merger m = { .survey = s, .out = out };
	const struct larch_epoch *anchor;
	const struct larch_contact *c;
	struct source *from, *end;

	memset(out, 0, sizeof(*out));
	add_source(&m, s->saved, NULL);
	add_source(&m, &s->ledger, NULL);
	LARCH_EACH_CONTACT(c, s)
		add_source(&m, &c->mirror.ledger, c->log.id);
	if ((anchor = pick_anchor(&m)) == NULL)
		return 0;
	end = m.sources + m.nsources;
	/* The lineage has the closure, which says what else matters. */
	for (from = m.sources; from < end; from++)
		copy_lineage(&m, from, anchor->list->id);
	if ((out->anchor = larch_ledger_epoch(&out->ledger,
	    anchor->list->id)) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	for (from = m.sources; from < end; from++) {
		if (SAME(from->ledger->first->list->id,
		    out->ledger.first->list->id) &&
		    (from->done = calloc(from->ledger->count, 1)) == NULL)
			m.error = SSH_ERR_ALLOC_FAIL;
	}
	run_pass(&m, 0);
	run_pass(&m, ANY_JOIN);
	run_pass(&m, DISTANT);
	run_pass(&m, DISTANT | ANY_JOIN);
	for (from = m.sources; from < end; from++)
		free(from->done);
	return m.error;
}

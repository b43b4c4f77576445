/* SPDX-License-Identifier: ISC */
/* Chooses the logs to ask, and asks them in rounds until nothing is new. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/clock.h"
#include "larch/device/merge.h"
#include "larch/device/parallel.h"
#include "larch/device/survey-keys.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* One log gets this many time-outs for all the rounds of a run together. */
#define BUDGET		3
/* A log may bring news in this many rounds, and be carried to as often. */
#define MAX_STRIKES	6
#define MAX_CARRIES	4
/* Two dishonest logs cannot cause this many rounds. */
#define MAX_ROUNDS	40
/* Other lists leave this many contacts for the anchor's logs and new ones. */
#define RESERVE		(2 * LARCH_MAX_LOGS)

/* One contact's part in a round. */
struct turn {
	struct larch_contact *contact;
	struct larch_errand errand;
	enum larch_contact_state was;
	uint32_t had;			/* documents */
};

struct round {
	uint32_t count;
	struct turn turns[LARCH_MAX_CONTACTS];
};

static int
no_memory(const struct larch_survey *s)
{
	return larch_fail(s->notice, "Out of memory.");
}

static int
patience_ms(const struct larch_survey *s)
{
	return s->patience_ms != 0 ? s->patience_ms : 1000 * larch_timeout();
}

static int
is_unidentified(const struct larch_log *log)
{
	return sodium_is_zero(log->id, sizeof(log->id));
}

/* An address whose log has not answered takes the id that a list gives it. */
static struct larch_contact *
find(const struct larch_survey *s, const struct larch_log *log)
{
	struct larch_contact *c;

	LARCH_EACH_CONTACT(c, s) {
		if (strcmp(c->log.url, log->url) != 0)
			continue;
		if (is_unidentified(&c->log))
			c->log = *log;
		if (is_unidentified(log) || SAME(c->log.id, log->id))
			return c;
	}
	return NULL;
}

static struct larch_contact *
add(struct larch_survey *s, const struct larch_log *log,
    struct larch_client *client)
{
	struct larch_contact *c;

	if (s->ncontacts == LARCH_MAX_CONTACTS) {
		larch_warn(s->notice, "The account's lists name too many logs "
		    "to ask the one at %s too.", log->url);
		return NULL;
	}
	if (larch_survey_keys_start(s) != 0)
		return NULL;
	if ((c = larch_contact_new(log, client, s->code != NULL ?
	    &s->owners[0].key : s->key, s->notice)) == NULL) {
		no_memory(s);
		return NULL;
	}
	c->mirror.as_owner = s->code != NULL;
	c->own_client.watching = s->watch != NULL;
	c->budget = BUDGET * (int64_t)patience_ms(s);
	return s->contacts[s->ncontacts++] = c;
}

struct larch_contact *
larch_survey_start_at(struct larch_survey *s, const struct larch_log *log,
    struct larch_client *client)
{
	struct larch_contact *c;

	if ((c = find(s, log)) != NULL || (c = add(s, log, client)) != NULL)
		c->given = 1;
	return c;
}

struct larch_contact *
larch_survey_reach(struct larch_survey *s, const struct larch_log *log)
{
	struct larch_contact *c;

	if ((c = find(s, log)) != NULL || (c = add(s, log, NULL)) != NULL)
		c->reached = 1;
	return c;
}

/* Does the epoch have this address? With "other", only for another log. */
static int
has_address(const struct larch_epoch *e, const struct larch_log *log, int other)
{
	const struct larch_log *listed = e->logs->log;

	for (; listed < e->logs->log + e->logs->count; listed++) {
		if (strcmp(listed->url, log->url) == 0)
			return !other || !SAME(listed->id, log->id);
	}
	return 0;
}

/*
 * Lists may give one log different addresses, and the user may have yet
 * another. The first that works will do, and a device keeps to its own link.
 * But one of the anchor's logs must not pass for another by relaying to it.
 */
static struct larch_contact *
stand_in(const struct larch_survey *s, const struct larch_log *log)
{
	struct larch_contact *c;

	LARCH_EACH_CONTACT(c, s) {
		if (!SAME(c->log.id, log->id))
			continue;
		if (c->given && s->code == NULL)
			return c;
		if (!c->done && (c->needed ||
		    (c->given && !has_address(s->anchor, &c->log, 1))))
			return c;
	}
	return NULL;
}

static int
need_logs_of(struct larch_survey *s, const struct larch_epoch *e)
{
	const struct larch_log *log = e->logs->log;
	struct larch_contact *c, *exact;
	int departed;

	for (; log < e->logs->log + e->logs->count; log++) {
		exact = find(s, log);
		departed = !larch_survey_awaits(s, e, log->id);
		if (departed && e != s->anchor)
			continue;
		if ((c = stand_in(s, log)) == NULL && (c = exact) == NULL) {
			if (e != s->anchor &&
			    s->ncontacts >= LARCH_MAX_CONTACTS - RESERVE) {
				s->overflow = 1;
				continue;
			}
			if ((c = add(s, log, NULL)) == NULL)
				return -1;
		}
		c->needed |= !departed;
		/* The write-off may be by a code that this log has replaced. */
		c->reached |= departed && s->code == NULL;
	}
	return 0;
}

static int
is_unnamed(const struct larch_survey *s, const struct larch_contact *c)
{
	const struct larch_epoch *e;

	for (e = s->ledger.epochs; e != NULL; e = e->next) {
		if (has_address(e, &c->log, 0))
			return 0;
	}
	return c->given && !c->needed && s->code != NULL;
}

static int
is_wanted(const struct larch_contact *c)
{
	return c->needed || c->unnamed || c->reached;
}

static void
find_sole(struct larch_survey *s)
{
	struct larch_contact *c, *first = NULL;

	s->sole = NULL;
	if (s->anchor != NULL && s->anchor->logs->count != 1)
		return;
	LARCH_EACH_CONTACT(c, s) {
		if (!is_wanted(c))
			continue;
		if (first != NULL && (is_unidentified(&c->log) ||
		    !SAME(c->log.id, first->log.id)))
			return;
		if (first == NULL || c->state > first->state)
			first = c;
	}
	s->sole = first;
}

/* The anchor's logs come first, so that other lists cannot use up the room. */
static int
choose_contacts(struct larch_survey *s)
{
	const struct larch_epoch *e;
	struct larch_contact *c;
	int near;

	LARCH_EACH_CONTACT(c, s)
		c->needed = s->anchor == NULL && c->given;
	if (s->anchor != NULL && need_logs_of(s, s->anchor) != 0)
		return -1;
	for (near = 1; near >= s->narrow; near--) {
		for (e = s->ledger.epochs; e != NULL; e = e->next) {
			if (e != s->anchor &&
			    !!larch_epoch_descends(e, s->anchor) == near &&
			    need_logs_of(s, e) != 0)
				return -1;
		}
	}
	LARCH_EACH_CONTACT(c, s) {
		c->unnamed = is_unnamed(s, c);
		/* Nobody may count on an answer that will not be renewed. */
		if (!is_wanted(c) && c->state >= LARCH_CONTACT_ABSENT)
			c->state = LARCH_CONTACT_UNASKED;
	}
	find_sole(s);
	return 0;
}

static void
blame_strangers(struct larch_survey *s)
{
	const struct larch_epoch *first;
	struct larch_contact *c;

	if (s->sole != NULL || s->anchor == NULL)
		return;
	LARCH_EACH_CONTACT(c, s) {
		if ((first = c->mirror.ledger.first) != NULL &&
		    !SAME(first->list->id, s->ledger.first->list->id))
			c->mirror.fault = "it shows another account's list";
	}
}

static int
brings_news(const struct turn *t, const struct larch_ledger *before,
    const struct larch_ledger *after)
{
	const struct larch_ledger *l = &t->contact->mirror.ledger;
	uint32_t i;

	/* After a restore, the mirror has started again. */
	for (i = t->had <= l->count ? t->had : 0; i < l->count; i++) {
		if (larch_ledger_find(after, l->documents[i]->id) != NULL &&
		    larch_ledger_find(before, l->documents[i]->id) == NULL)
			return 1;
	}
	return 0;
}

static void
strike(struct larch_contact *c)
{
	if (++c->strikes <= MAX_STRIKES)
		return;
	c->state = LARCH_CONTACT_SILENT;
	c->done = 1;
	larch_warn(&c->notice, "The log at %s keeps changing its answer. Try "
	    "again. If it goes on, ask its operator.", c->log.url);
}

/* Merges what a round has brought. Sets *moved if it was anything at all. */
static int
digest(struct larch_survey *s, struct round *round, int *moved)
{
	struct larch_merged merged;
	struct larch_contact *c;
	struct turn *t;
	int news = 0, own;

	if (larch_merge(&merged, s) != 0) {
		larch_ledger_clear(&merged.ledger);
		return no_memory(s);
	}
	*moved = 0;
	for (t = round->turns; t < round->turns + round->count; t++) {
		c = t->contact;
		news |= own = brings_news(t, &s->ledger, &merged.ledger);
		if (own ||
		    (c->state != t->was && c->state >= LARCH_CONTACT_ABSENT)) {
			strike(c);
			*moved = c->may_lack = 1;
		} else if (t->errand.load.count != 0 &&
		    c->mirror.ledger.count != t->had) {
			c->may_lack = ++c->carries < MAX_CARRIES;
			*moved = 1;
		} else if (t->was == LARCH_CONTACT_UNASKED)
			c->may_lack = 1;
		c->done |= c->state == LARCH_CONTACT_SILENT;
	}
	LARCH_EACH_CONTACT(c, s)
		c->may_lack |= news;
	larch_ledger_clear(&s->ledger);
	s->ledger = merged.ledger;
	s->anchor = merged.anchor;
	s->overflow = merged.overflow;
	s->has_rival = merged.has_rival;
	memcpy(s->rival, merged.rival, sizeof(s->rival));
	if (larch_survey_keys_learn(s) != 0 || choose_contacts(s) != 0)
		return -1;
	blame_strangers(s);
	return 0;
}

static struct turn *
add_turn(const struct larch_survey *s, struct round *round,
    struct larch_contact *c)
{
	struct turn *t = &round->turns[round->count++];

	*t = (struct turn){
		.contact = c, .was = c->state, .had = c->mirror.ledger.count,
		.errand = {
			.owners = s->owners, .nowners = s->nowners,
			.several = s->sole == NULL,
			.patience_ms = patience_ms(s)
		}
	};
	return t;
}

/* A log applies a revoked device's offer, though it refuses to answer. */
static int
takes_loads(const struct larch_contact *c)
{
	return c->state == LARCH_CONTACT_ANSWERED ||
	    (c->state == LARCH_CONTACT_REFUSED &&
	    c->mirror.refusal == LARCH_ERR_REVOKED);
}

/*
 * The owner's reports need the last round to have asked every log. A device
 * asks a log again only when it has something to carry there.
 */
static int
plan_round(struct larch_survey *s, struct round *round, int moved)
{
	int everyone = s->code != NULL && s->sole == NULL, busy = 0;
	struct larch_contact *c;
	struct turn *t;

	round->count = 0;
	LARCH_EACH_CONTACT(c, s) {
		if (!is_wanted(c) || c->skipped || c->done)
			continue;
		t = add_turn(s, round, c);
		if (c->may_lack && s->watch == NULL && takes_loads(c) &&
		    larch_merge_lacking(&t->errand.load, s, c) != 0)
			return no_memory(s);
		c->may_lack = 0;
		if (c->state == LARCH_CONTACT_UNASKED ||
		    t->errand.load.count != 0)
			busy = 1;
		else if (!everyone) {
			free(t->errand.load.documents);
			round->count--;
		}
	}
	return busy || (everyone && moved);
}

static void
drop_loads(struct round *round)
{
	struct turn *t;

	for (t = round->turns; t < round->turns + round->count; t++) {
		free(t->errand.load.documents);
		t->errand.load.documents = NULL;
	}
}

static void
visit(void *arg, uint32_t i)
{
	struct turn *t = &((struct round *)arg)->turns[i];

	larch_contact_visit(t->contact, &t->errand);
}

/* A log that has just run out of time keeps that as its answer. */
static int
is_resting(const struct larch_survey *s, const struct larch_contact *c)
{
	return s->sole == NULL && larch_now_ms() < c->rests_until;
}

static int
require_an_answer(const struct larch_survey *s)
{
	const struct larch_contact *c;

	LARCH_EACH_CONTACT(c, s) {
		if (c->state == LARCH_CONTACT_ANSWERED)
			return 0;
	}
	LARCH_EACH_CONTACT(c, s) {
		if (is_wanted(c) || c->state != LARCH_CONTACT_UNASKED)
			larch_contact_explain(c, s->notice);
	}
	return -1;
}

int
larch_survey_run(struct larch_survey *s)
{
	struct round round = { 0 };
	struct larch_contact *c;
	int r, rounds, moved;

	LARCH_EACH_CONTACT(c, s) {
		if (!(c->done = is_resting(s, c)))
			c->state = LARCH_CONTACT_UNASKED;
		c->budget = BUDGET * (int64_t)patience_ms(s);
		c->strikes = c->carries = c->may_lack = 0;
	}
	if (larch_survey_keys_start(s) != 0 || digest(s, &round, &moved) != 0)
		return -1;
	for (rounds = 0; rounds < MAX_ROUNDS; rounds++) {
		if ((r = plan_round(s, &round, moved)) == 1)
			larch_parallel(round.count, visit, &round);
		drop_loads(&round);
		if (r == 0)
			return require_an_answer(s);
		if (r != 1 || digest(s, &round, &moved) != 0)
			return -1;
	}
	s->overflow = 1;
	return require_an_answer(s);
}

static void
offer(void *arg, uint32_t i)
{
	struct turn *t = &((struct round *)arg)->turns[i];

	larch_contact_offer(t->contact, &t->errand);
}

static const struct larch_document *
what_to_offer(const struct larch_contact *c, const struct larch_document *d)
{
	const struct larch_ledger *l = &c->mirror.ledger;
	const struct larch_epoch *e;

	if (c->state != LARCH_CONTACT_ANSWERED || l->count == 0)
		return NULL;
	if (d == NULL)
		return l->documents[l->count - 1];
	if ((e = larch_ledger_epoch(l, d->epoch)) == NULL)
		return NULL;
	return larch_document_is_history(d) ||
	    larch_logs_find(e->logs, c->log.id) != -1 ? d : NULL;
}

u_int
larch_survey_offer(struct larch_survey *s, const struct larch_document *d)
{
	const struct larch_document *its;
	struct round round = { 0 };
	struct larch_contact *c;
	u_int i, holders = 0;

	LARCH_EACH_CONTACT(c, s) {
		c->verdict.text[0] = '\0';
		c->budget = patience_ms(s);
		if ((its = what_to_offer(c, d)) != NULL)
			add_turn(s, &round, c)->errand.offer = its->bytes;
	}
	larch_parallel(round.count, offer, &round);
	for (i = 0; i < round.count; i++)
		holders += round.turns[i].contact->verdict.text[0] == '\0';
	return holders;
}

int
larch_survey_offer_to(struct larch_survey *s, struct larch_contact *c,
    const struct larch_document *d)
{
	struct round round = { 0 };

	c->budget = patience_ms(s);
	add_turn(s, &round, c)->errand.offer = d->bytes;
	offer(&round, 0);
	return c->verdict.text[0] == '\0' ? 0 :
	    larch_fail(s->notice, "%s", c->verdict.text);
}

int
larch_survey_deliver(struct larch_survey *s, struct larch_contact *c,
    const struct larch_load *load)
{
	struct round round = { 0 };
	struct turn *t = add_turn(s, &round, c);

	t->errand.load = *load;
	t->errand.several |= c != s->sole;
	c->budget = BUDGET * (int64_t)patience_ms(s);
	c->rests_until = 0;
	visit(&round, 0);
	if (c->state == LARCH_CONTACT_ANSWERED)
		return 0;
	larch_contact_explain(c, s->notice);
	return -1;
}

void
larch_survey_clear(struct larch_survey *s)
{
	while (s->ncontacts > 0)
		larch_contact_free(s->contacts[--s->ncontacts]);
	larch_ledger_clear(&s->ledger);
	larch_survey_keys_clear(s);
	memset(s, 0, sizeof(*s));
}

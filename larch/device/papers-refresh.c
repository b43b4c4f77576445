/* SPDX-License-Identifier: ISC */
/* Brings a device's papers, its pin and its links up to date with its logs. */

#include "includes.h"

#include <string.h>

#include "larch/device/follow.h"
#include "larch/device/lapse.h"
#include "larch/device/moving.h"
#include "larch/device/papers.h"
#include "larch/record/point.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* New logs may show further changes. The next refresh follows any more. */
#define MAX_MOVES	8

/* What a device learns from, and how far it may go on that word. */
struct lesson {
	const struct larch_survey *survey;
	int afresh;
	struct larch_member self;
};

/* Adds the documents that matter from the pin, as far as they fit. */
static int
merge(struct larch_ledger *into, const struct larch_ledger *from,
    const u_char pin[LARCH_HASH_LEN])
{
	const struct larch_epoch *anchor = larch_ledger_epoch(into, pin), *e;
	const struct larch_document *d;
	uint32_t i;

	for (i = 0; i < from->count; i++) {
		d = from->documents[i];
		if ((e = larch_ledger_epoch(into, d->epoch)) != NULL &&
		    !larch_epoch_matters(anchor, e))
			continue;
		if (larch_ledger_copy(into, d, NULL) == SSH_ERR_ALLOC_FAIL)
			return -1;
	}
	return 0;
}

static int
has_all(const struct larch_ledger *l, const struct larch_ledger *of)
{
	uint32_t i;

	for (i = 0; i < of->count; i++) {
		if (larch_ledger_find(l, of->documents[i]->id) == NULL)
			return 0;
	}
	return 1;
}

/*
 * The logs' documents come first, and then those that only we have. A switch
 * that a sole log has lost is thus kept, as evidence, until another replaces
 * it. With "guard", nothing changes if a revocation which that epoch lacks
 * would no longer fit. Returns 1 if the papers changed, 0 if not, or -1.
 */
static int
adopt(struct larch_papers *p, const struct lesson *l,
    const struct larch_ledger *shown, const struct larch_epoch *to,
    const struct larch_epoch *guard)
{
	struct larch_ledger merged = { 0 };
	const struct larch_epoch *e;
	int r = -1;

	if (merge(&merged, shown, to->list->id) != 0 ||
	    merge(&merged, &p->ledger, to->list->id) != 0)
		goto out;
	r = 0;
	if ((e = larch_ledger_epoch(&merged, to->list->id)) == NULL ||
	    larch_epoch_seat(e, l->self.id) == NULL ||
	    (guard != NULL && (larch_lapses_ever(&p->ledger, guard) &
	    ~larch_lapses_ever(&merged, guard) & LARCH_LAPSE_STOP)))
		goto out;
	r = p->epoch == NULL || !SAME(p->epoch->list->id, e->list->id) ||
	    merged.count != p->ledger.count || !has_all(&p->ledger, &merged);
	larch_ledger_clear(&p->ledger);
	p->ledger = merged;
	p->epoch = e;
	p->seat = larch_epoch_seat(e, l->self.id);
	return r;
 out:
	larch_ledger_clear(&merged);
	return r;
}

/* A rekey must not hide a loss, so every saved epoch counts. */
static const char *
loss_fault(const struct larch_ledger *ours, const struct larch_epoch *shown)
{
	u_int lapses = larch_lapses_ever(ours, shown);

	if (lapses & LARCH_LAPSE_STOP)
		return "it has lost a revocation, and does not take it back";
	if (lapses & LARCH_LAPSE_SEAT)
		return "it has lost a device, and does not take it back";
	if (lapses & LARCH_LAPSE_LIMIT)
		return "it has lost a limit, and does not take it back";
	return NULL;
}

/* The papers keep a lost list or switch. A new rekey moves the pin past it. */
static int
lacks_rekey(const struct larch_papers *p, const struct larch_ledger *shown)
{
	const struct larch_epoch *e;

	for (e = p->ledger.epochs; e != NULL; e = e->next) {
		if (e->source == p->epoch &&
		    larch_ledger_epoch(shown, e->list->id) == NULL)
			return 1;
	}
	return p->epoch->exit != NULL &&
	    larch_ledger_find(shown, p->epoch->exit->id) == NULL;
}

/* Does following the log take the device back to a replaced key? */
static int
goes_back(const struct larch_follow *f)
{
	return f->afresh &&
	    memcmp(f->epoch->key, f->pinned->key, LARCH_PUBLIC_LEN) != 0;
}

static enum larch_footing
footing_of_one(const struct larch_papers *p, const struct larch_mirror *m)
{
	/* A locked log may rightly lack the pinned epoch, and any receipt. */
	if (m->standing.locked && m->fault == NULL)
		return LARCH_FOOTING_LOCKED;
	if (p->fault != NULL)
		return LARCH_FOOTING_FALSE;
	if (p->epoch == NULL)
		return LARCH_FOOTING_UNLISTED;
	return larch_standing_is_settled(&m->standing, p->epoch->list->id) ?
	    LARCH_FOOTING_FIRM : LARCH_FOOTING_CHANGING;
}

/* One log orders all the documents, so the papers are held against it. */
static int
follow_one(struct larch_papers *p, const struct lesson *l,
    const struct larch_contact *c)
{
	const struct larch_mirror *m = &c->mirror;
	struct larch_follow f = {
		.self = l->self, .log = c->log.id, .saved = &p->ledger,
		.pinned = p->epoch, .shown = &m->ledger,
		.standing = &m->standing, .fault = m->fault
	};
	int changed = 0;

	if (f.fault == NULL)
		larch_follow(&f);
	/* Merging would put the log's join in the place of the saved one. */
	if (f.epoch != NULL && !f.afresh &&
	    (larch_lapses_ever(&p->ledger, f.epoch) & LARCH_LAPSE_KEYS)) {
		f.fault = "a second device has used one invitation";
		f.epoch = NULL;
	}
	if (f.epoch != NULL) {
		p->rewound |= goes_back(&f);
		if ((changed = adopt(p, l, f.shown, f.epoch, f.epoch)) == -1)
			return -1;
		if (f.fault == NULL)
			f.fault = loss_fault(&p->ledger, f.epoch);
		p->rewound |= lacks_rekey(p, f.shown);
	}
	p->fault = f.fault;
	p->restored = m->standing.restored;
	p->footing = footing_of_one(p, m);
	return changed;
}

/* Has this log just said that the epoch serves, and has no list out of it? */
static int
is_firm_at(const struct larch_contact *c, const struct larch_epoch *e)
{
	return larch_contact_serves(c, e) &&
	    !larch_epoch_is_changing(&c->mirror.ledger,
	    larch_ledger_epoch(&c->mirror.ledger, e->list->id));
}

static enum larch_footing
footing_of_several(struct larch_papers *p, const struct larch_survey *s)
{
	const struct larch_epoch *e = p->epoch;
	const struct larch_contact *c;
	u_int i, firm = 0, locked = 0, sound = 0;

	p->restored = 0;
	for (i = 0; e != NULL && i < e->logs->count; i++) {
		c = larch_survey_contact(s, e->logs->log[i].id);
		if (!larch_contact_is_sound(c))
			continue;
		sound |= 1U << i;
		if (is_firm_at(c, e))
			firm |= 1U << i;
		else if (c->mirror.standing.locked)
			locked |= 1U << i;
		if (c->mirror.standing.restored > p->restored)
			p->restored = c->mirror.standing.restored;
	}
	if (p->fault != NULL)
		return LARCH_FOOTING_FALSE;
	if (e == NULL)
		return s->anchor == NULL ? LARCH_FOOTING_UNKNOWN :
		    LARCH_FOOTING_UNLISTED;
	if (larch_survey_is_quorum(e, firm))
		return LARCH_FOOTING_FIRM;
	if (larch_survey_is_quorum(e, locked))
		return LARCH_FOOTING_LOCKED;
	return larch_survey_is_quorum(e, sound & ~locked) &&
	    (larch_epoch_is_ended(e) || larch_epoch_is_changing(&p->ledger,
	    e)) ? LARCH_FOOTING_CHANGING : LARCH_FOOTING_UNKNOWN;
}

/*
 * Has the owner closed a change that left the pinned epoch out? An old code can
 * give its own lists any number, so that says more than their order.
 */
static int
is_astray(const struct larch_papers *p, const struct larch_survey *s)
{
	const struct larch_epoch *e = p->epoch;

	if (s->code == NULL || e == NULL || s->anchor == NULL ||
	    s->anchor->closure == NULL)
		return 0;
	while (e != NULL && !SAME(e->list->id, s->anchor->closure->epoch))
		e = e->source;
	return e == NULL;
}

/* An old code must not take the pin back, so the owner's moves only up. */
static const struct larch_epoch *
owners_choice(const struct larch_papers *p, const struct lesson *l)
{
	const struct larch_survey *s = l->survey;

	if (p->epoch != NULL &&
	    !SAME(p->ledger.first->list->id, s->ledger.first->list->id) &&
	    !l->afresh)
		return NULL;
	if (larch_follow_has_keys(&l->self, s->anchor) && (p->epoch == NULL ||
	    l->afresh || is_astray(p, s) ||
	    larch_epoch_compare(s->anchor, p->epoch) >= 0))
		return s->anchor;
	return p->epoch;
}

static const struct larch_epoch *
devices_choice(struct larch_papers *p, const struct lesson *l)
{
	const struct larch_survey *s = l->survey;

	if (!larch_follow_has_keys(&l->self, s->anchor)) {
		p->fault = "a second device has used one invitation";
		return NULL;
	}
	return larch_follow_receipts(s, &l->self, &p->fault);
}

/* The contact of the device's one log, unless other logs have a say. */
static const struct larch_contact *
one_log(const struct larch_papers *p, const struct larch_device *d,
    const struct lesson *l)
{
	const struct larch_survey *s = l->survey;
	const u_char *id = d->links[0].view.log.id;
	const struct larch_contact *c = larch_survey_contact(s, id);
	const struct larch_epoch *e = s->anchor;
	const char *ignored;

	if (d->nlinks != 1 || c == NULL || c->state != LARCH_CONTACT_ANSWERED ||
	    (p->epoch != NULL && p->epoch->logs->count != 1))
		return NULL;
	if (e == NULL || (s->sole == c && larch_ledger_is_in_place(&s->ledger)))
		return c;
	if (s->code == NULL)
		e = larch_follow_receipts(s, &l->self, &ignored);
	if (e->logs->count != 1 || larch_logs_find(e->logs, id) != 0)
		return NULL;
	/* The way from the pin may lead through other logs and back. */
	while (e->in_place && (p->epoch == NULL ||
	    !SAME(e->list->id, p->epoch->list->id)))
		e = e->source;
	return p->epoch == NULL || larch_epoch_compare(e, p->epoch) <= 0 ?
	    c : NULL;
}

/* Follows the survey in memory. Returns 1 if the papers changed, 0 or -1. */
static int
advance(struct larch_papers *p, const struct larch_device *d,
    const struct lesson *l)
{
	const struct larch_survey *s = l->survey;
	const struct larch_contact *c = one_log(p, d, l);
	const struct larch_epoch *to = NULL;
	int changed = 0;

	if (c != NULL)
		return follow_one(p, l, c);
	p->fault = NULL;
	if (s->anchor != NULL)
		to = s->code != NULL ? owners_choice(p, l) :
		    devices_choice(p, l);
	/* Another process may have moved the pin further meanwhile. */
	if (to != NULL && p->epoch != NULL && !l->afresh && !is_astray(p, s) &&
	    larch_epoch_compare(to, p->epoch) < 0)
		to = p->epoch;
	if (to != NULL)
		changed = adopt(p, l, &s->ledger, to, NULL);
	p->footing = footing_of_several(p, s);
	return changed;
}

/*
 * Starts again from the file, which another process may have added to. A full
 * disk must not stop an audit or a revocation, so a failure only warns.
 */
static void
store(struct larch_device *d, const struct lesson *l)
{
	struct larch_papers latest = { 0 };
	int held = d->lock != -1;

	if ((held || larch_device_lock(d) == 0) &&
	    larch_papers_load(&latest, d) == 0 && advance(&latest, d, l) == 1)
		larch_papers_pin(d, &latest.ledger, latest.epoch->list->id);
	if (!held)
		larch_device_unlock(d);
	larch_papers_clear(&latest);
}

static int
learn(struct larch_papers *p, struct larch_device *d,
    const struct larch_survey *s, int afresh)
{
	struct lesson l = { .survey = s, .afresh = afresh };
	int changed;

	memcpy(l.self.id, d->state.enrolment.device, sizeof(l.self.id));
	larch_key_id(d->key.public, l.self.signer);
	memcpy(l.self.share, d->state.share, sizeof(l.self.share));
	if (larch_archive_point(l.self.archive.point,
	    d->state.archive_key) != 0 || (changed = advance(p, d, &l)) == -1)
		return larch_fail(d->notice, "Out of memory.");
	if (changed)
		store(d, &l);
	return 0;
}

/* The pin is saved before the links, so it decides after a crash too. */
static int
move_to_pin(const struct larch_papers *p, struct larch_device *d)
{
	return p->epoch == NULL ? 0 :
	    larch_device_move(d, p->epoch->list->id, p->epoch->logs);
}

int
larch_papers_follow(struct larch_papers *p, struct larch_device *d,
    const struct larch_survey *s, int afresh)
{
	struct larch_log stray = { 0 };

	if (is_astray(p, s) &&
	    larch_ledger_epoch(&s->ledger, p->epoch->list->id) == NULL)
		stray = p->epoch->logs->log[0];
	if (learn(p, d, s, afresh) != 0)
		return -1;
	if (stray.url[0] != '\0' && !is_astray(p, s))
		larch_warn(d->notice, "WARNING: this device had followed a "
		    "list that another recovery code signed, with the log at "
		    "%s. It is back with the account's logs, but its logins "
		    "since then are in no audit. Revoke it, and enrol it "
		    "again.", stray.url);
	/* A folder that cannot be written must not stop the owner. */
	move_to_pin(p, d);
	return 0;
}

static int
survey_links(struct larch_papers *p, struct larch_device *d)
{
	struct larch_survey *s = &p->survey;
	struct larch_contact *c;
	uint32_t i;

	*s = (struct larch_survey){
		.notice = d->notice, .saved = &p->ledger, .key = &d->key,
		.narrow = !p->options.wide,
		.patience_ms = p->options.patience_ms
	};
	memcpy(s->pin, p->epoch != NULL ? p->epoch->list->id : d->epoch,
	    sizeof(s->pin));
	for (i = 0; i < d->nlinks; i++) {
		if ((c = larch_survey_start_at(s, &d->links[i].view.log,
		    &d->links[i].client)) == NULL)
			return -1;
		c->skipped = (p->options.skip >> i) & 1;
	}
	return larch_survey_run(s);
}

static void
note_old_log(struct larch_papers *p)
{
	p->footing = LARCH_FOOTING_OLD_LOG;
	if (p->epoch == NULL)
		return;
	p->footing = LARCH_FOOTING_FALSE;
	p->fault = "it no longer keeps documents, as if larchd had been "
	    "downgraded";
}

/* Has the pin gone where the survey's answers do not reach? */
static int
needs_new_survey(const struct larch_papers *p, const struct larch_device *d)
{
	const struct larch_logs *logs;

	if (p->epoch == NULL || SAME(p->survey.pin, p->epoch->list->id))
		return 0;
	logs = p->epoch->logs;
	return p->survey.sole == NULL || logs->count != 1 ||
	    larch_logs_find(logs, d->links[0].view.log.id) != 0;
}

int
larch_papers_refresh(struct larch_papers *p, struct larch_device *d)
{
	struct larch_notice before;
	const struct larch_contact *sole;
	int moves;

	if (larch_papers_load(p, d) != 0)
		return -1;
	for (moves = 0;; moves++) {
		if (move_to_pin(p, d) != 0)
			return -1;
		before = *d->notice;
		if (survey_links(p, d) != 0)
			break;
		if (moves == MAX_MOVES)
			return 0;
		if (learn(p, d, &p->survey, 0) != 0)
			return -1;
		if (!needs_new_survey(p, d))
			return 0;
		larch_survey_clear(&p->survey);
		p->footing = LARCH_FOOTING_UNKNOWN;
		p->options.skip = 0;
	}
	if ((sole = p->survey.sole) == NULL ||
	    sole->mirror.refusal != LARCH_ERR_NOT_FOUND)
		return -1;
	*d->notice = before;
	note_old_log(p);
	return 0;
}

/* SPDX-License-Identifier: ISC */
/* Holds every log of every list that matters to a stop, a limit or a switch. */

#include "includes.h"

#include <string.h>

#include "larch/device/completion.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

struct inquiry;

/*
 * Given a log with a sound answer and an epoch that is not gone there, returns
 * NULL if the log obeys, or else a phrase that says how it does not.
 */
typedef const char *rule_fn(const struct inquiry *,
    const struct larch_contact *, const struct larch_epoch *);

struct inquiry {
	const struct larch_survey *survey;
	rule_fn *rule;
	const u_char *device;		/* NULL for a switch */
	struct larch_completion *out;
	struct larch_notice *notice;

	int incomplete;
	int exposed;	/* a whole quorum of some list may not obey */
	int silence;	/* a log that is missing has not answered */
	uint32_t nnamed;
	const u_char *named[LARCH_MAX_CONTACTS];	/* ids of logs */
};

/* The device as this log's own documents have it, or NULL. */
static const struct larch_member *
member_at(const struct inquiry *q, const struct larch_contact *c,
    const struct larch_epoch *e)
{
	const struct larch_seat *seat;

	if ((e = larch_ledger_epoch(&c->mirror.ledger, e->list->id)) == NULL ||
	    (seat = larch_epoch_seat(e, q->device)) == NULL)
		return NULL;
	return &seat->member;
}

static const char *
not_held(const struct inquiry *q, const struct larch_epoch *e)
{
	if (larch_survey_owner(q->survey, e->key) == NULL)
		return "it holds a list of an unfinished rekey, for which this "
		    "code cannot sign (run \"ssh-larch rekey --owner\")";
	return "it does not show what you signed";
}

static const char *
obeys_revocation(const struct inquiry *q, const struct larch_contact *c,
    const struct larch_epoch *e)
{
	const struct larch_member *m = member_at(q, c, e);
	const struct larch_owned *o =
	    larch_owned_find(c->devices, c->count, q->device);

	if (m == NULL || !(m->flags & LARCH_MEMBER_REVOKED))
		return not_held(q, e);
	if (!larch_standing_revokes(&c->mirror.standing, &c->mirror.ledger,
	    e->list->id, q->device) ||
	    (o != NULL && (o->faults & LARCH_OWNED_UNSTOPPED)))
		return "it has not stopped the device";
	return NULL;
}

static const char *
obeys_freeze(const struct inquiry *q, const struct larch_contact *c,
    const struct larch_epoch *e)
{
	const struct larch_member *m = member_at(q, c, e);

	return m != NULL && (m->flags & (LARCH_MEMBER_FROZEN |
	    LARCH_MEMBER_REVOKED)) ? NULL : not_held(q, e);
}

/* A log enforces the tightest limit of the epochs that serve there. */
static const char *
obeys_limit(const struct inquiry *q, const struct larch_contact *c,
    const struct larch_epoch *e)
{
	const struct larch_seat *ours =
	    larch_epoch_seat(q->survey->anchor, q->device);
	const struct larch_member *m = member_at(q, c, e);
	const struct larch_owned *o =
	    larch_owned_find(c->devices, c->count, q->device);

	if (m != NULL && (m->flags & LARCH_MEMBER_REVOKED))
		return NULL;
	if (ours == NULL || m == NULL ||
	    m->hourly_limit != ours->member.hourly_limit)
		return not_held(q, e);
	if (m->hourly_limit != 0 && larch_contact_serves(c, e) && o != NULL &&
	    !(o->faults & LARCH_OWNED_HIDDEN) && (o->info.hourly_limit == 0 ||
	    o->info.hourly_limit > m->hourly_limit))
		return "it does not enforce the limit";
	return NULL;
}

static const char *
obeys_switch(const struct inquiry *q, const struct larch_contact *c,
    const struct larch_epoch *e)
{
	if (e != q->survey->anchor)
		return "it has not erased the shares of another list";
	return larch_contact_serves(c, e) ? NULL :
	    "it does not serve the new list";
}

static int
first_mention(struct inquiry *q, const u_char log[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < q->nnamed; i++) {
		if (memcmp(q->named[i], log, LARCH_HASH_LEN) == 0)
			return 0;
	}
	if (q->nnamed == LARCH_MAX_CONTACTS)
		return 0;
	q->named[q->nnamed++] = log;
	return 1;
}

/* Returns whether this log of the epoch has confirmed, and says so if not. */
static int
examine_log(struct inquiry *q, const struct larch_epoch *e,
    const struct larch_log *log)
{
	const struct larch_survey *s = q->survey;
	const struct larch_contact *c = larch_survey_contact(s, log->id);
	const char *why = NULL;

	/* Only a switch needs its own epoch to be held. */
	if ((q->device != NULL || e != s->anchor) &&
	    larch_survey_is_gone_at(s, e, log->id))
		return 1;
	if (larch_contact_is_sound(c)) {
		if (q->device != NULL && larch_epoch_seat(e, q->device) == NULL)
			return 1;
		if ((why = q->rule(q, c, e)) == NULL)
			return 1;
	}
	q->incomplete = 1;
	q->silence |= why == NULL;
	if (why != NULL || larch_logs_find(s->anchor->logs, log->id) != -1)
		q->out->only_leavers = 0;
	if (!first_mention(q, log->id))
		return 0;
	if (why != NULL)
		larch_warn(q->notice, "The log at %s has not confirmed that: "
		    "%s.", c->log.url, why);
	else {
		larch_warn(q->notice, "The log at %s has not confirmed that.",
		    log->url);
		if (c != NULL)
			larch_contact_explain(c, q->notice);
	}
	return 0;
}

static void
examine_epoch(struct inquiry *q, const struct larch_epoch *e)
{
	const struct larch_survey *s = q->survey;
	u_int i, confirmed = 0, missing = 0, held = 0;
	const struct larch_log *log;

	for (i = 0; i < e->logs->count; i++) {
		log = &e->logs->log[i];
		if (!larch_survey_awaits(s, e, log->id) ||
		    (!larch_epoch_matters(s->anchor, e) &&
		    (e->answered & 1U << i)))
			continue;
		if (examine_log(q, e, log))
			confirmed |= 1U << i;
		else {
			missing |= 1U << i;
			held |= larch_contact_is_sound(
			    larch_survey_contact(s, log->id));
		}
	}
	q->exposed |= larch_survey_is_quorum(e, missing) &&
	    (q->device != NULL || e != s->anchor);
	if (e == s->anchor) {
		q->out->confirmed = confirmed;
		q->out->in_force = larch_survey_is_quorum(e, confirmed);
	} else if (q->device == NULL)
		q->out->others += held;
}

/* Each of these means that there may be a list which nobody has shown. */
static void
examine_unknowns(struct inquiry *q)
{
	const struct larch_survey *s = q->survey;
	const struct larch_contact *c;
	int open = 0;

	LARCH_EACH_CONTACT(c, s) {
		if (!c->unnamed || larch_contact_is_sound(c) ||
		    c->state == LARCH_CONTACT_ABSENT)
			continue;
		larch_warn(q->notice, "The recovery code names the log at %s, "
		    "which is in no list that the other logs show.",
		    c->log.url);
		larch_contact_explain(c, q->notice);
		open = 1;
	}
	if (open)
		larch_warn(q->notice, "If the change that showed this code "
		    "never began, use the code from before it.");
	if (s->overflow)
		larch_warn(q->notice, "The logs show more lists and documents "
		    "than can be checked.");
	if (larch_epoch_is_ended(s->anchor))
		larch_warn(q->notice, "A later change has replaced this code's "
		    "list.");
	if (open || s->overflow || larch_epoch_is_ended(s->anchor)) {
		q->incomplete = q->exposed = 1;
		q->out->only_leavers = 0;
	}
}

/* Names each log that a list had while it was written off. */
static void
name_write_offs(struct inquiry *q)
{
	const struct larch_survey *s = q->survey;
	const struct larch_departure *gone;
	const struct larch_epoch *e;
	const struct larch_log *log;

	for (e = s->ledger.epochs; e != NULL; e = e->next) {
		for (log = e->logs->log; log < e->logs->log + e->logs->count;
		    log++) {
			gone = larch_survey_departure(s, e, log->id);
			if (gone != NULL && !larch_departure_is_legacy(gone) &&
			    first_mention(q, log->id))
				larch_warn(q->notice, "The log at %s was "
				    "written off, and was not asked. It may "
				    "still hold shares.", log->url);
		}
	}
}

static void
say_what_is_open(const struct inquiry *q)
{
	if (q->device == NULL)
		larch_warn(q->notice, q->exposed ? "So enough logs may still "
		    "hold shares of another list to sign with them." :
		    "The logs that are missing cannot sign under another list "
		    "by themselves, but could with a dishonest one.");
	else
		larch_warn(q->notice, q->exposed ? "So enough logs to sign may "
		    "not obey it." : "It holds as long as the logs that have "
		    "confirmed are honest. The next command or login that "
		    "reaches the others gives it to them.");
	if (q->silence)
		larch_warn(q->notice, "If a log is gone for good, run "
		    "\"ssh-larch logs write-off --owner URL\".");
}

static int
inquire(struct larch_completion *out, const struct larch_survey *s,
    rule_fn *rule, const u_char *device, struct larch_notice *notice)
{
	struct inquiry q = {
		.survey = s, .rule = rule, .device = device, .out = out,
		.notice = notice
	};
	const struct larch_epoch *e;

	memset(out, 0, sizeof(*out));
	if (s->anchor == NULL) {
		larch_warn(notice, "No log shows this account's list.");
		return 0;
	}
	out->only_leavers = 1;
	examine_epoch(&q, s->anchor);
	for (e = s->ledger.epochs; e != NULL; e = e->next) {
		if (e != s->anchor)
			examine_epoch(&q, e);
	}
	examine_unknowns(&q);
	if (q.incomplete)
		say_what_is_open(&q);
	else
		out->only_leavers = 0;
	name_write_offs(&q);
	return !q.incomplete;
}

int
larch_completion_of_revocation(struct larch_completion *out,
    const struct larch_survey *s, const u_char device[LARCH_ID_LEN],
    struct larch_notice *notice)
{
	return inquire(out, s, obeys_revocation, device, notice);
}

int
larch_completion_of_freeze(struct larch_completion *out,
    const struct larch_survey *s, const u_char device[LARCH_ID_LEN],
    struct larch_notice *notice)
{
	return inquire(out, s, obeys_freeze, device, notice);
}

int
larch_completion_of_limit(struct larch_completion *out,
    const struct larch_survey *s, const u_char device[LARCH_ID_LEN],
    struct larch_notice *notice)
{
	return inquire(out, s, obeys_limit, device, notice);
}

int
larch_completion_of_switch(struct larch_completion *out,
    const struct larch_survey *s, struct larch_notice *notice)
{
	return inquire(out, s, obeys_switch, NULL, notice);
}

/* SPDX-License-Identifier: ISC */
/* Puts into words what an audit found, and what it could not read. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "misc.h"

#include "larch/device/alarm.h"
#include "larch/device/audit.h"
#include "larch/device/excused.h"

/* A log can make up any number of devices, and the notice has little room. */
#define MOST_NAMED	3

static void
warn_broken(struct larch_audit *a, const u_char device[LARCH_ID_LEN],
    const char *url)
{
	char id[2 * LARCH_ID_LEN + 1];

	sodium_bin2hex(id, sizeof(id), device, LARCH_ID_LEN);
	larch_warn(a->device->notice, "WARNING: records of device %s are "
	    "missing from the log at %s, or were altered: their hash chain "
	    "does not match. Ask its operator whether it was restored from a "
	    "backup.", id, url);
}

static int
has_chain_alarm(const struct larch_trail *t)
{
	const struct larch_link *link;

	if (t->subject->device == NULL || t->source->is_legacy)
		return 0;
	LARCH_EACH_LINK(link, t->subject->device) {
		if (memcmp(link->view.log.id, t->source->log.id,
		    LARCH_HASH_LEN) == 0)
			return (link->view.alarms & LARCH_ALARM_CHAIN) != 0;
	}
	return 0;
}

static int
judge_source(struct larch_audit *a, const struct larch_source *s)
{
	const struct larch_trail *t;
	u_int named = 0;
	int found = 0;

	if (!s->wanted)
		return 0;
	for (t = s->trails; t != NULL; t = t->next) {
		found |= t->broken;
		if (t->broken && !has_chain_alarm(t) &&
		    (a->alone != NULL || named++ < MOST_NAMED))
			warn_broken(a, t->subject->archive.device, s->log.url);
	}
	return larch_depots_warn(&s->depots, s->log.url, a->device->notice) |
	    found;
}

/* A link's alarms stand even if its log was not read now. */
static int
judge_links(struct larch_audit *a, const struct larch_device *d)
{
	const struct larch_source *s;
	const struct larch_link *link;
	int found = 0;

	larch_warn_batch(d, d->notice);
	LARCH_EACH_LINK(link, d) {
		if (link->view.alarms & LARCH_ALARM_CHAIN)
			warn_broken(a, d->state.enrolment.device,
			    link->view.log.url);
		found |= link->view.alarms != 0;
		s = larch_audit_source(a, link->view.log.id);
		if (link->view.foreign == 0 || s == NULL || !s->unread)
			continue;
		larch_warn(d->notice, "WARNING: the log at %s has shown "
		    "records that this device did not send.",
		    link->view.log.url);
		found = 1;
	}
	return found;
}

/* A prune does not end the alarm that its records have raised. */
static int
judge_pruned(struct larch_audit *a, const struct larch_device *d)
{
	const struct larch_link *link;
	int found = 0;

	if (a->since != 0 || a->name != NULL || a->pruning || a->foreign != 0 ||
	    larch_epoch_pruned(a->anchor,
	    d->state.enrolment.device).latest == 0)
		return 0;
	LARCH_EACH_LINK(link, d)
		found |= link->view.foreign != 0;
	if (found)
		larch_warn(d->notice, "WARNING: records that this device did "
		    "not send, or never checked, were pruned. Look for them in "
		    "the owner's export. Then revoke this device, or run "
		    "\"ssh-larch audit --acknowledge\".");
	return found;
}

static int
judge_subject(struct larch_audit *a, const struct larch_subject *s)
{
	char id[2 * LARCH_ID_LEN + 1];
	int found = s->device != NULL &&
	    (judge_links(a, s->device) | judge_pruned(a, s->device));

	if (!s->catalog.ambiguous)
		return found;
	sodium_bin2hex(id, sizeof(id), s->archive.device, LARCH_ID_LEN);
	larch_warn(a->device->notice, "WARNING: the owner's key has signed a "
	    "second name for a key of device %s, so its records may show the "
	    "wrong one. If you did not, run \"ssh-larch rekey --owner\" and "
	    "revoke that device.", id);
	return 1;
}

static int
warn_count(struct larch_audit *a, uint64_t n, const char *what)
{
	if (n != 0)
		larch_warn(a->device->notice, "WARNING: %llu record%s %s.",
		    (unsigned long long)n, n == 1 ? "" : "s", what);
	return n != 0;
}

static int
judge_counts(struct larch_audit *a)
{
	int found;

	found = warn_count(a, a->altered, "altered, or sent with a false note");
	found |= warn_count(a, a->unnamed,
	    "for a key whose name the log does not have");
	found |= warn_count(a, a->unentered, "for a key that has no entry, or "
	    "only one that the owner did not sign");
	return warn_count(a, a->foreign, "that this device did not send") |
	    found;
}

int
larch_audit_judge(struct larch_audit *a)
{
	const struct larch_subject *subject;
	size_t i;
	int found;

	/* The counts go first, so that no log can crowd them out. */
	found = judge_counts(a);
	for (subject = a->subjects; subject != NULL; subject = subject->next)
		found |= judge_subject(a, subject);
	for (i = 0; i < a->nsources; i++)
		found |= judge_source(a, a->sources[i]);
	if (a->session != NULL)
		return larch_session_warn(a->session,
		    a->device->notice) | found;
	/* A device cannot hold a locked log to its papers, so that counts. */
	return larch_papers_warn(&a->papers, a->device) || found ||
	    a->papers.footing == LARCH_FOOTING_LOCKED || a->papers_damaged;
}

static int
is_open(const struct larch_audit *a, const u_char log[LARCH_HASH_LEN])
{
	const struct larch_source *s;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		s = a->sources[i];
		if (s->wanted && (s->unread || s->locked) &&
		    memcmp(s->log.id, log, LARCH_HASH_LEN) == 0)
			return 1;
	}
	return 0;
}

/* Could the logs that were not read have signed with no other's help? */
static int
misses_a_quorum(const struct larch_audit *a)
{
	const struct larch_epoch *e;
	uint32_t i, open;

	if (a->survey == NULL)
		return 1;
	for (e = a->survey->ledger.epochs; e != NULL; e = e->next) {
		for (i = open = 0; i < e->logs->count; i++)
			open += is_open(a, e->logs->log[i].id);
		if (open >= larch_logs_quorum(e->logs))
			return 1;
	}
	return 0;
}

/* This is no finding, as nothing could ever end it. */
static void
warn_of_old_break(const struct larch_source *s, struct larch_notice *notice)
{
	const struct larch_trail *t = s->trails;

	while (t != NULL && !t->index.index.broken)
		t = t->next;
	if (t != NULL)
		larch_warn(notice, "When the log at %s left, its records did "
		    "not match its hash chain, so some may be missing or "
		    "altered.", s->log.url);
}

static int
warn_of_gap(const struct larch_source *s, struct larch_notice *notice)
{
	if (s->unread && s->written_off)
		larch_warn(notice, "The log at %s was written off, so its "
		    "records are not read.", s->log.url);
	else if (s->unread)
		larch_warn(notice, "The audit is incomplete: it could not "
		    "read all the records of the %slog at %s. %s",
		    s->is_legacy ? "former " : "", s->log.url, s->why.text);
	else if (s->locked)
		larch_warn(notice, "The audit is incomplete: the log at %s was "
		    "restored from a backup.", s->log.url);
	warn_of_old_break(s, notice);
	return (s->unread || s->locked) && !s->written_off;
}

static int
warn_of_unknown_logs(const struct larch_survey *survey,
    struct larch_notice *notice)
{
	const struct larch_contact *c;
	int incomplete = survey->overflow;

	if (survey->overflow)
		larch_warn(notice, "The audit is incomplete: the account has "
		    "more lists or logs than can be asked.");
	LARCH_EACH_CONTACT(c, survey) {
		if (!c->unnamed)
			continue;
		larch_warn(notice, "The audit is incomplete: the recovery code "
		    "names %s, but no list that was found does, so a list and "
		    "its logs' records may be missing.", c->log.url);
		incomplete = 1;
	}
	return incomplete;
}

int
larch_audit_gaps(const struct larch_audit *a, struct larch_notice *notice)
{
	const struct larch_source *s;
	int incomplete = 0, open = 0;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		if (!(s = a->sources[i])->wanted)
			continue;
		incomplete |= warn_of_gap(s, notice);
		open |= s->unread || s->locked;
	}
	if (open && misses_a_quorum(a))
		larch_warn(notice, "Logins may be missing here, as the logs "
		    "that were not read in full could sign by themselves.");
	else if (open)
		larch_warn(notice, "Every login also needed a log that was "
		    "read, so one is missing here only if that log is "
		    "dishonest.");
	if (a->survey != NULL)
		incomplete |= warn_of_unknown_logs(a->survey, notice);
	return incomplete;
}

/* The log itself comes before its legacy, as its chain is the longer. */
static int
save_excused(struct larch_audit *a)
{
	struct larch_device *d = a->device;
	struct larch_excused excused;
	const struct larch_source *s;
	const struct larch_trail *t;
	size_t i;
	int r;

	if (larch_device_lock(d) != 0)
		return -1;
	larch_excused_load(&excused, d->dir);
	for (i = a->nsources; i-- != 0; ) {
		s = a->sources[i];
		if (s->wanted && (t = s->trails) != NULL &&
		    t->chain.count > t->acknowledged)
			larch_excused_set(&excused, s->log.id, &t->chain);
	}
	r = larch_excused_save(&excused, d->dir);
	larch_device_unlock(d);
	return r == 0 ? 0 : larch_device_unwritable(d, r);
}

/* Keeps any alarm that another process has raised since the view was loaded. */
static int
acknowledge_link(struct larch_link *link)
{
	struct larch_log_view *view = &link->view, shown = *view;
	int r;

	if ((r = larch_link_acquire(link)) == 0) {
		view->foreign -= MINIMUM(shown.foreign, view->foreign);
		view->alarms &= ~shown.alarms;
		view->acknowledged = (view->alarms & LARCH_ALARM_CHAIN) ? 0 :
		    shown.chain.count;
		r = larch_link_save(link);
	}
	larch_link_release(link);
	return r;
}

int
larch_audit_acknowledge(struct larch_audit *a)
{
	const struct larch_source *s;
	struct larch_link *link;

	if (a->suspect != 0 && save_excused(a) != 0)
		return -1;
	LARCH_EACH_LINK(link, a->device) {
		s = larch_audit_source(a, link->view.log.id);
		if (s != NULL && (!s->unread || s->written_off) &&
		    acknowledge_link(link) != 0)
			return -1;
	}
	return 0;
}

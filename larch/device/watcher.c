/* SPDX-License-Identifier: ISC */
/* Polls an account's logs, and decides what is worth an event. */

#include "includes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/clock.h"
#include "larch/device/usage.h"
#include "larch/device/watch-marks.h"
#include "larch/device/watcher.h"

/* A log can make up any number of devices, each with a broken chain. */
#define MOST_BREAKS	8

/* After one failure nothing more is delivered, so that events keep order. */
static void
deliver(struct larch_watcher *w, const struct larch_event *event)
{
	if (!w->failed)
		w->failed = w->deliver(w->arg, event) != 0;
}

static void __attribute__((format(printf, 3, 4)))
say(struct larch_watcher *w, enum larch_event_kind kind, const char *fmt, ...)
{
	char text[2 * LARCH_MAX_NOTICE];
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(text, sizeof(text), fmt, ap);
	va_end(ap);
	deliver(w, &(struct larch_event){ .kind = kind, .text = text });
}

static int
start_at(struct larch_watcher *w, const struct larch_logs *logs)
{
	uint32_t i;

	for (i = 0; i < logs->count; i++) {
		if (larch_survey_start_at(&w->session.survey, &logs->log[i],
		    NULL) == NULL)
			return -1;
	}
	return 0;
}

int
larch_watcher_open(struct larch_watcher *w)
{
	struct larch_place *p = w->place;

	w->nobody.notice = &w->why;
	w->audit.device = &w->nobody;
	w->audit.session = &w->session;
	larch_session_watch(&w->session, &p->code, &w->why);
	if (start_at(w, &p->logs) != 0 || start_at(w, &p->code.logs) != 0)
		return larch_fail(p->notice, "%s", w->why.text);
	return 0;
}

/* The old logs may be shut down before the watcher next starts. */
static void
follow_logs(struct larch_watcher *w)
{
	const struct larch_epoch *e = w->session.epoch;
	struct larch_place *p = w->place;
	struct larch_notice urls = { "" };
	uint32_t i;

	if (e == NULL || e->list->list.number <= p->number)
		return;
	for (i = 0; i < e->logs->count; i++)
		larch_warn(&urls, "%s", e->logs->log[i].url);
	if (!larch_logs_same(e->logs, &p->logs))
		say(w, LARCH_EVENT_NOTICE, "The account's logs are now: %s",
		    urls.text);
	p->logs = *e->logs;
	p->number = e->list->list.number;
	/* With no room for them, the survey still finds them in the list. */
	(void)start_at(w, &p->logs);
}

/* One of several logs cannot end the watch by its word alone. */
static int
has_ended(const struct larch_watcher *w)
{
	const struct larch_epoch *e = w->session.epoch;
	const struct larch_logs *logs = &w->place->logs;
	const struct larch_contact *c;
	uint32_t i, count = 0;

	if (e != NULL && e->successor != NULL &&
	    memcmp(e->successor->key, e->key, LARCH_PUBLIC_LEN) != 0)
		return 1;
	for (i = 0; i < logs->count; i++) {
		c = larch_survey_contact(&w->session.survey, logs->log[i].id);
		count += c != NULL && c->state == LARCH_CONTACT_REFUSED &&
		    c->mirror.refusal == LARCH_ERR_REVOKED;
	}
	return count >= larch_logs_quorum(logs);
}

static struct larch_silence *
silence_of(struct larch_watcher *w, const u_char source[LARCH_HASH_LEN])
{
	struct larch_silence *s;

	for (s = w->silences; s < w->silences + w->nsilences; s++) {
		if (memcmp(s->source, source, sizeof(s->source)) == 0)
			return s;
	}
	/* So many silent logs raise alarms enough. */
	if (w->nsilences == LARCH_MAX_CONTACTS)
		return NULL;
	w->nsilences++;
	*s = (struct larch_silence){ .since = w->polled };
	memcpy(s->source, source, sizeof(s->source));
	return s;
}

static void
note_silence(struct larch_watcher *w, const u_char source[LARCH_HASH_LEN],
    const char *url, const char *why)
{
	struct larch_silence *s = silence_of(w, source);
	int64_t ms;

	larch_warn(&w->gaps, "The log at %s was not read. %s", url, why);
	if (s == NULL)
		return;
	strlcpy(s->url, url, sizeof(s->url));
	s->current = 1;
	if (s->reported || (ms = larch_now_ms() - s->since) < w->silence_ms)
		return;
	say(w, LARCH_EVENT_ALARM, "The log at %s has been silent for %lld "
	    "seconds, so uses may go unreported. %s", url,
	    (long long)ms / 1000, why);
	s->reported = 1;
}

/* With nothing read, the logs that gave no good answer are the cause. */
static void
note_total_silence(struct larch_watcher *w)
{
	const struct larch_logs *logs = &w->place->logs;
	const struct larch_contact *c;
	struct larch_notice why;
	uint32_t i;

	for (i = 0; i < logs->count; i++) {
		c = larch_survey_contact(&w->session.survey, logs->log[i].id);
		if (c == NULL || c->state == LARCH_CONTACT_UNASKED ||
		    larch_contact_is_sound(c))
			continue;
		why.text[0] = '\0';
		larch_contact_explain(c, &why);
		note_silence(w, c->log.id, c->log.url, why.text);
	}
	if (w->gaps.text[0] == '\0')
		note_silence(w, logs->log[0].id, logs->log[0].url, w->why.text);
}

static void
note_unread(struct larch_watcher *w)
{
	const struct larch_contact *c;
	const struct larch_source *s;
	size_t i;

	for (i = 0; i < w->audit.nsources; i++) {
		s = w->audit.sources[i];
		if (s->wanted && s->unread && !s->written_off)
			note_silence(w, s->is_legacy ? s->manifest : s->log.id,
			    s->log.url, s->why.text);
	}
	LARCH_EACH_CONTACT(c, &w->session.survey) {
		if (c->unnamed)
			note_silence(w, c->log.id, c->log.url, "No list that "
			    "the other logs show names it.");
	}
}

/* Call it only after a poll that has read something. */
static void
end_silences(struct larch_watcher *w)
{
	struct larch_silence *s;
	uint32_t kept = 0;

	for (s = w->silences; s < w->silences + w->nsilences; s++) {
		if (s->current)
			w->silences[kept++] = *s;
		else if (s->reported)
			say(w, LARCH_EVENT_NOTICE, "The log at %s answers "
			    "again, or is no longer needed.", s->url);
	}
	w->nsilences = kept;
}

/*
 * A device notes each record before it sends it. So it is loaded after the
 * record has been read, and then knows it unless a thief sent it.
 */
static void
check_origin(struct larch_watcher *w, struct larch_entry *e)
{
	struct larch_device *d = w->here;
	struct larch_notice before = *d->notice;

	if (!w->looked_here)
		(void)larch_device_load(d, LARCH_STATE);
	w->looked_here = 1;
	*d->notice = before;
	if (!d->loaded ||
	    memcmp(d->state.enrolment.device, e->device, LARCH_ID_LEN) != 0)
		return;
	e->origin = larch_device_sent(d, e->record) ? LARCH_ORIGIN_OURS :
	    LARCH_ORIGIN_FOREIGN;
	e->suspect |= e->origin == LARCH_ORIGIN_FOREIGN;
}

static void
report_login(struct larch_watcher *w, struct larch_entry *e)
{
	const struct larch_owned *o = larch_session_device(&w->session,
	    e->device);

	check_origin(w, e);
	deliver(w, &(struct larch_event){
		.kind = e->suspect ? LARCH_EVENT_ALARM : LARCH_EVENT_USE,
		.login = e,
		.label = o != NULL && o->readable ? o->escrow.label : NULL
	});
	if (!w->failed)
		larch_marks_delivered(w->place, e);
}

static void
report_breaks(struct larch_watcher *w, const struct larch_source *s)
{
	char id[2 * LARCH_ID_LEN + 1];
	const struct larch_trail *t;
	u_int count = 0;

	for (t = s->trails; t != NULL && count < MOST_BREAKS; t = t->next) {
		if (!larch_marks_is_new_break(w->place, t))
			continue;
		sodium_bin2hex(id, sizeof(id), t->subject->archive.device,
		    LARCH_ID_LEN);
		say(w, LARCH_EVENT_ALARM, "Records of device %s are missing "
		    "from the log at %s, or were altered: their hash chain "
		    "does not match. Ask its operator whether it was restored "
		    "from a backup.", id, s->log.url);
		count++;
	}
}

/* Whoever has the recovery code could otherwise prune a use out of sight. */
static void
report_pruned(struct larch_watcher *w, const struct larch_source *s)
{
	const struct larch_trail *t;
	uint64_t count = 0;

	for (t = s->trails; s->wanted && t != NULL; t = t->next) {
		if (!t->broken)
			count += larch_marks_missed(w->place, t);
	}
	if (count != 0)
		say(w, LARCH_EVENT_ALARM, "The owner pruned %llu record%s at "
		    "%s before this watcher had read so far. Look in what "
		    "\"ssh-larch prune\" exported.", (unsigned long long)count,
		    count == 1 ? "" : "s", s->log.url);
}

/* Returns 0, 1 if a chain must be read again, or -1 with the reason. */
static int
read_logins(struct larch_watcher *w)
{
	struct larch_audit *a = &w->audit;
	struct larch_entry e;
	int r = 0, finding, again;
	size_t i;

	if (larch_audit_aim(a) != 0)
		return -1;
	if (larch_marks_resume(w->place, a) != 0)
		return larch_fail(&w->why, "Out of memory.");
	while (!w->failed && (r = larch_audit_next(a, &e, &finding)) == 1) {
		if (!larch_marks_is_old(w->place, &e))
			report_login(w, &e);
	}
	for (i = 0; i < a->nsources; i++) {
		report_breaks(w, a->sources[i]);
		report_pruned(w, a->sources[i]);
	}
	/* Only the trails of a source alone stop at the last login given. */
	if (w->failed || (r != 0 && a->alone == NULL))
		return -1;
	again = larch_marks_advance(w->place, a);
	return r != 0 ? -1 : again;
}

static int
has_locked_log(const struct larch_session *s)
{
	const struct larch_contact *c;
	uint32_t i;

	for (i = 0; i < s->epoch->logs->count; i++) {
		c = larch_session_log(s, i);
		if (larch_contact_is_sound(c) && c->mirror.standing.locked)
			return 1;
	}
	return 0;
}

/* Reports what is wrong with the account once, and again if it changes. */
static void
judge(struct larch_watcher *w)
{
	struct larch_audit *a = &w->audit;

	/* Each suspect login has had an alarm of its own. */
	a->foreign = a->altered = a->unnamed = a->unentered = 0;
	w->why.text[0] = '\0';
	if (!larch_audit_judge(a) && !has_locked_log(&w->session)) {
		w->amiss_since = 0;
		w->amiss.text[0] = '\0';
		return;
	}
	if (w->amiss_since == 0)
		w->amiss_since = w->polled;
	if (w->polled - w->amiss_since < w->settle_ms ||
	    strcmp(w->why.text, w->amiss.text) == 0)
		return;
	w->amiss = w->why;
	say(w, LARCH_EVENT_ALARM, "%s", w->amiss.text);
}

/* A full disk is no reason to stop watching. */
static void
save(struct larch_watcher *w)
{
	struct larch_notice *notice = w->place->notice, before = *notice, why;
	int unsaved;

	notice->text[0] = '\0';
	unsaved = larch_place_save(w->place) != 0;
	why = *notice;
	*notice = before;
	if (unsaved && !w->unsaved)
		say(w, LARCH_EVENT_ALARM, "%s", why.text);
	w->unsaved = unsaved;
}

static enum larch_watch_result
look(struct larch_watcher *w)
{
	int r = larch_session_refresh(&w->session);

	follow_logs(w);
	if ((w->place->ended = has_ended(w))) {
		say(w, LARCH_EVENT_ALARM, "This watch code has ended, as the "
		    "account's recovery code was replaced. If you did that, "
		    "make a new one with \"ssh-larch watch code --owner\". If "
		    "not, someone else has taken over the account: remove its "
		    "keys from your servers.");
		return LARCH_WATCH_ENDED;
	}
	if (r == 0 && (r = read_logins(w)) == 1)
		r = read_logins(w);
	if (r == -1) {
		note_total_silence(w);
		return LARCH_WATCH_UNREAD;
	}
	note_unread(w);
	end_silences(w);
	judge(w);
	return w->gaps.text[0] == '\0' ? LARCH_WATCH_READ : LARCH_WATCH_UNREAD;
}

enum larch_watch_result
larch_watcher_poll(struct larch_watcher *w)
{
	enum larch_watch_result result;
	uint32_t i;

	w->polled = larch_now_ms();
	w->looked_here = 0;
	w->why.text[0] = w->gaps.text[0] = '\0';
	for (i = 0; i < w->nsilences; i++)
		w->silences[i].current = 0;
	result = look(w);
	if (!w->failed)
		save(w);
	return w->failed ? LARCH_WATCH_FAILED : result;
}

void
larch_watcher_close(struct larch_watcher *w)
{
	larch_audit_clear(&w->audit);
	larch_session_close(&w->session);
}

/* SPDX-License-Identifier: ISC */
/* Works out which logs and legacies an audit must read, and how far. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"

#include "larch/device/audit.h"
#include "larch/device/clock.h"
#include "larch/device/excused.h"
#include "larch/device/legacy.h"
#include "larch/device/parallel.h"
#include "larch/device/sync.h"

/* A log that has left makes no record, so a follower looks for that too. */
#define AIMS_A_REFRESH	10

static int
no_memory(struct larch_audit *a)
{
	return larch_fail(a->device->notice, "Out of memory.");
}

static int
is_same(const u_char *a, const u_char *b)
{
	return memcmp(a, b, LARCH_HASH_LEN) == 0;
}

struct larch_source *
larch_audit_source(const struct larch_audit *a,
    const u_char log[LARCH_HASH_LEN])
{
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		if (!a->sources[i]->is_legacy &&
		    is_same(a->sources[i]->log.id, log))
			return a->sources[i];
	}
	return NULL;
}

/* Finds or adds a source, and wants it. "manifest" is NULL for a log itself. */
static struct larch_source *
want(struct larch_audit *a, const struct larch_log *log, const u_char *manifest)
{
	struct larch_source *s = NULL, **all;
	uint32_t holder = 0;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		s = a->sources[i];
		if (!is_same(s->log.id, log->id))
			continue;
		holder = s->holder;
		if (manifest == NULL ? !s->is_legacy :
		    is_same(s->manifest, manifest))
			break;
	}
	if (i == a->nsources) {
		if ((all = reallocarray(a->sources, i + 1,
		    sizeof(*all))) == NULL)
			return NULL;
		a->sources = all;
		if ((s = larch_source_new(log, manifest)) == NULL)
			return NULL;
		s->holder = holder != 0 ? holder : ++a->nholders;
		a->sources[a->nsources++] = s;
	}
	s->wanted = 1;
	s->as_owner = a->session != NULL;
	s->anchor = a->anchor;
	s->since = a->since;
	return s;
}

static void
unwant_all(struct larch_audit *a)
{
	struct larch_source *s;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		s = a->sources[i];
		s->wanted = s->unread = s->locked = s->written_off = 0;
		s->client = NULL;
		s->why.text[0] = '\0';
		larch_depots_clear(&s->depots);
	}
	a->alone = NULL;
}

static int
want_alone(struct larch_audit *a, struct larch_client *client)
{
	if ((a->alone = want(a, client->log, NULL)) == NULL)
		return no_memory(a);
	a->alone->client = client;
	a->alone->notice = a->device->notice;
	return 0;
}

static struct larch_link *
link_to(struct larch_device *d, const u_char log[LARCH_HASH_LEN])
{
	struct larch_link *link;

	LARCH_EACH_LINK(link, d) {
		if (is_same(link->view.log.id, log))
			return link;
	}
	return NULL;
}

/* Returns NULL if there is no memory. */
static struct larch_trail *
aim_trail(struct larch_source *s, struct larch_subject *subject,
    const struct larch_device_info *info)
{
	const struct larch_link *link;
	struct larch_trail *t;

	if (subject == NULL || (t = larch_source_trail(s, subject)) == NULL)
		return NULL;
	if (subject->device != NULL &&
	    (link = link_to(subject->device, s->log.id)) != NULL) {
		if (t->chain.count == 0)
			t->anchor = link->view.chain;
		t->acknowledged = MAXIMUM(t->acknowledged,
		    link->view.acknowledged);
	}
	t->target = info->chain;
	return t;
}

/* A device can ask only a log that has had a share of its own. */
static int
concerns(const struct larch_audit *a, const struct larch_epoch *e)
{
	return larch_legacy_concerns(a->anchor, e) && (a->session != NULL ||
	    larch_epoch_seat(e, a->subjects->archive.device) != NULL);
}

static int
want_log(struct larch_audit *a, const struct larch_epoch *e,
    const struct larch_log *log)
{
	const struct larch_departure *departure = larch_epoch_departure(
	    a->anchor, log->id, e->list->list.number);
	struct larch_source *s = larch_audit_source(a, log->id);
	int awaited = s != NULL && s->wanted && !s->written_off;

	if (departure != NULL && larch_departure_is_legacy(departure))
		return 0;
	if ((s = want(a, log, NULL)) == NULL)
		return no_memory(a);
	s->written_off = departure != NULL && !awaited;
	return 0;
}

static int
want_logs_of(struct larch_audit *a, const struct larch_epoch *e)
{
	uint32_t i;

	for (i = 0; i < e->logs->count; i++) {
		if (want_log(a, e, &e->logs->log[i]) != 0)
			return -1;
	}
	return 0;
}

static int
want_legacies(struct larch_audit *a)
{
	const struct larch_departure *departure;
	struct larch_source *s;
	struct larch_log log;
	uint32_t i;

	for (i = 0; i < a->anchor->ndepartures; i++) {
		departure = &a->anchor->departures[i];
		if (!larch_departure_is_legacy(departure))
			continue;
		larch_legacy_log(&log, &a->survey->ledger, departure->log);
		if ((s = want(a, &log, departure->manifest)) == NULL ||
		    larch_legacy_depots(&s->depots, a->survey) != 0)
			return no_memory(a);
		s->subjects = a->subjects;
		s->all_devices = a->session != NULL && a->only == NULL;
	}
	return 0;
}

/* Wants every log of every list, switched or not, or else its legacy. */
static int
want_all(struct larch_audit *a)
{
	const struct larch_epoch *e;

	if (want_logs_of(a, a->anchor) != 0)
		return -1;
	for (e = a->survey->ledger.epochs; e != NULL; e = e->next) {
		if (concerns(a, e) && want_logs_of(a, e) != 0)
			return -1;
	}
	return want_legacies(a);
}

/* A log that never heard of the owner holds nothing, unless it once signed. */
static int
has_served(const struct larch_audit *a, const struct larch_source *s)
{
	const struct larch_epoch *e;

	for (e = a->survey->ledger.epochs; e != NULL; e = e->next) {
		if (concerns(a, e) && larch_epoch_is_switched(e) &&
		    larch_logs_find(e->logs, s->log.id) != -1)
			return 1;
	}
	return 0;
}

/* Gives a log's source the contact's client, or says why it is unread. */
static const struct larch_contact *
attach(struct larch_audit *a, struct larch_source *s)
{
	const struct larch_contact *c;

	if (!s->wanted || s->is_legacy)
		return NULL;
	if ((c = larch_survey_contact(a->survey, s->log.id)) != NULL &&
	    c->state == LARCH_CONTACT_ANSWERED) {
		s->client = c->client;
		s->locked = c->mirror.standing.locked;
		s->lost_until = c->mirror.standing.restored;
		return c;
	}
	s->unread = c == NULL || c->state != LARCH_CONTACT_ABSENT ||
	    has_served(a, s);
	if (c != NULL)
		larch_contact_explain(c, &s->why);
	return NULL;
}

/* Damaged papers are a finding, but must not keep the records from the user. */
static int
load_papers(struct larch_audit *a)
{
	if (!a->papers_damaged)
		a->papers_damaged =
		    larch_papers_load(&a->papers, a->device) != 0;
	return !a->papers_damaged;
}

static int
refresh_papers(struct larch_audit *a)
{
	a->papers.options.wide = 1;
	return load_papers(a) ? larch_papers_refresh(&a->papers, a->device) : 0;
}

static int
has_one_log(const struct larch_audit *a)
{
	return a->device->nlinks == 1 && (a->papers.ledger.count == 0 ||
	    larch_ledger_is_in_place(&a->papers.ledger));
}

static int
aim_at_status(struct larch_source *s, struct larch_subject *subject,
    const struct larch_device_info *info)
{
	if (aim_trail(s, subject, info) == NULL)
		return -1;
	s->lost_until = MAXIMUM(s->lost_until, info->restored);
	/* A device that came after the restore lost nothing in it. */
	if (info->enrolled > s->lost_until)
		s->lost_until = 0;
	larch_source_was_alive(s, info->enrolled);
	return 0;
}

/* It leaves no source alone if the account turns out to have had more logs. */
static int
aim_at_own_log(struct larch_audit *a)
{
	struct larch_link *link = a->device->links;
	const struct larch_source *s = larch_audit_source(a, link->view.log.id);
	struct larch_device_info info;

	if (larch_sync_folder(link, &info) != 0)
		return -1;
	/* Papers that are read after the status vouch for all its records. */
	if ((s == NULL || s->trails == NULL || a->aims % AIMS_A_REFRESH == 0 ||
	    a->papers.footing == LARCH_FOOTING_UNKNOWN ||
	    info.chain.count != s->trails->target.count) &&
	    refresh_papers(a) != 0)
		return -1;
	if (!has_one_log(a))
		return 0;
	a->anchor = a->papers.epoch;
	/* The refresh may have loaded a view that a login has moved on. */
	info.chain = link->view.chain;
	if (want_alone(a, &link->client) != 0)
		return -1;
	a->alone->lost_until = a->papers.restored;
	return aim_at_status(a->alone, a->subjects, &info) == 0 ? 0 :
	    no_memory(a);
}

/* If the sync fails, the records may still be read, and are checked then. */
static int
get_status(struct larch_audit *a, struct larch_source *s,
    struct larch_device_info *info)
{
	struct larch_link *link = link_to(a->device, s->log.id);
	struct larch_request req = { .route = LARCH_STATUS };
	struct larch_reply rep;

	s->client->deadline = larch_deadline_ms(larch_timeout());
	if (link != NULL && s->client == &link->client &&
	    larch_sync_folder(link, info) == 0)
		return 0;
	s->why.text[0] = '\0';
	s->client->deadline = larch_deadline_ms(larch_timeout());
	if (larch_call(s->client, &req, &rep) != 0)
		return -1;
	*info = rep.device;
	return 0;
}

static void
ask_status(struct larch_audit *a, struct larch_source *s)
{
	struct larch_client *client = s->client;
	struct larch_device_info info;
	struct larch_notice *notice;

	if (client == NULL)
		return;
	notice = client->notice;
	client->notice = &s->why;
	if (get_status(a, s, &info) != 0 ||
	    aim_at_status(s, a->subjects, &info) != 0) {
		s->unread = 1;
		s->client = NULL;
	}
	client->notice = notice;
	client->deadline = 0;
}

struct statuses {
	struct larch_audit *audit;
	const struct larch_source *asked;
};

static void
ask_unless_asked(void *arg, uint32_t i)
{
	const struct statuses *all = arg;

	if (all->audit->sources[i] != all->asked)
		ask_status(all->audit, all->audit->sources[i]);
}

/*
 * Syncing a device's only link loads the device again, with the key that the
 * other threads sign with. So that comes before them.
 */
static void
ask_statuses(struct larch_audit *a)
{
	struct statuses all = { .audit = a };
	struct larch_source *s;

	if (a->device->nlinks == 1 && (s = larch_audit_source(a,
	    a->device->links[0].view.log.id)) != NULL) {
		ask_status(a, s);
		all.asked = s;
	}
	larch_parallel(a->nsources, ask_unless_asked, &all);
}

/* Without papers, the device still knows its own logs. */
static int
want_links(struct larch_audit *a)
{
	struct larch_source *s;
	struct larch_link *link;

	LARCH_EACH_LINK(link, a->device) {
		if ((s = want(a, &link->view.log, NULL)) == NULL)
			return no_memory(a);
		s->client = &link->client;
	}
	return 0;
}

static int
aim_at_own_logs(struct larch_audit *a)
{
	u_char epoch[LARCH_HASH_LEN];
	size_t i;

	/* After a move, the survey's clients belong to other logs. */
	do {
		memcpy(epoch, a->device->epoch, sizeof(epoch));
		if (refresh_papers(a) != 0)
			return -1;
	} while (!is_same(epoch, a->device->epoch));
	if (a->papers_damaged || (a->anchor =
	    a->papers.survey.anchor) == NULL) {
		a->anchor = a->papers_damaged ? NULL : a->papers.epoch;
		if (want_links(a) != 0)
			return -1;
	} else {
		a->survey = &a->papers.survey;
		if (want_all(a) != 0)
			return -1;
		for (i = 0; i < a->nsources; i++)
			attach(a, a->sources[i]);
	}
	ask_statuses(a);
	return 0;
}

static int
aim_as_device(struct larch_audit *a)
{
	struct larch_device *d = a->device;
	const struct larch_state *s = &d->state;

	if (larch_device_load(d, LARCH_STATE) != 0)
		return -1;
	if (larch_subject_get(&a->subjects, s->enrolment.device,
	    s->archive_key) == NULL)
		return no_memory(a);
	a->subjects->device = d;
	memcpy(a->subjects->share, s->share, sizeof(s->share));
	if (a->aims == 0)
		load_papers(a);
	if (has_one_log(a) && aim_at_own_log(a) != 0)
		return -1;
	return a->alone != NULL ? 0 : aim_at_own_logs(a);
}

static int
is_left_out(const struct larch_audit *a, const struct larch_owned *o)
{
	return a->only != NULL && memcmp(o->info.id, a->only,
	    LARCH_ID_LEN) != 0;
}

static struct larch_subject *
subject_for(struct larch_audit *a, const struct larch_owned *o)
{
	struct larch_device *d = a->device;
	struct larch_subject *subject;

	if ((subject = larch_subject_get(&a->subjects, o->info.id,
	    o->readable ? o->escrow.archive_key : NULL)) == NULL)
		return NULL;
	if (o->member.flags & LARCH_MEMBER_KEYS)
		memcpy(subject->share, o->member.share, sizeof(subject->share));
	if (d->loaded &&
	    memcmp(d->state.enrolment.device, o->info.id, LARCH_ID_LEN) == 0)
		subject->device = d;
	return subject;
}

static int
aim_at_roster(struct larch_audit *a, struct larch_source *s,
    const struct larch_owned *devices, uint32_t count)
{
	const struct larch_owned *o;

	for (o = devices; o < devices + count; o++) {
		if (!(o->faults & LARCH_OWNED_HIDDEN) && !is_left_out(a, o) &&
		    aim_trail(s, subject_for(a, o), &o->info) == NULL)
			return no_memory(a);
	}
	return 0;
}

static int
aim_as_owner(struct larch_audit *a)
{
	const struct larch_session *session = a->session;
	const struct larch_contact *c;
	const struct larch_owned *o;
	size_t i;

	a->anchor = session->epoch;

	/* If the code names more logs, the first may be hiding their list. */
	if (session->survey.sole != NULL &&
	    larch_ledger_is_in_place(&session->survey.ledger)) {
		if (want_alone(a, larch_session_log(session, 0)->client) != 0)
			return -1;
		a->alone->lost_until = session->lost_until;
		larch_source_was_alive(a->alone, session->lost_from);
		return aim_at_roster(a, a->alone, session->devices,
		    session->count);
	}
	a->survey = &session->survey;
	for (o = session->devices; o < session->devices + session->count; o++) {
		if (!is_left_out(a, o) && subject_for(a, o) == NULL)
			return no_memory(a);
	}
	if (want_all(a) != 0)
		return -1;
	for (i = 0; i < a->nsources; i++) {
		if ((c = attach(a, a->sources[i])) == NULL)
			continue;
		larch_source_was_alive(a->sources[i], c->lost_from);
		if (aim_at_roster(a, a->sources[i], c->devices, c->count) != 0)
			return -1;
	}
	return 0;
}

int
larch_audit_aim(struct larch_audit *a)
{
	struct larch_excused excused;
	size_t i;
	int r;

	unwant_all(a);
	a->survey = NULL;
	a->anchor = NULL;
	a->is_read = 0;
	r = a->session != NULL ? aim_as_owner(a) : aim_as_device(a);
	a->aims++;
	if (r != 0 || a->alone != NULL || !a->device->loaded)
		return r;
	larch_excused_load(&excused, a->device->dir);
	for (i = 0; i < a->nsources; i++)
		a->sources[i]->excused = larch_excused_get(&excused,
		    a->sources[i]->log.id);
	return 0;
}

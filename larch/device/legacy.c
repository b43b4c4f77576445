/* SPDX-License-Identifier: ISC */
/* Moves the records of logs that have left to the logs that remain. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "misc.h"

#include "larch/device/clock.h"
#include "larch/device/legacy.h"
#include "larch/device/parcel.h"

/* The time for a legacy's manifest and indexes, in units of larch_timeout(). */
#define LISTING_TIMEOUTS	30

#define KEEP_IT	"The records of the log at %s have not been copied to the " \
		"present logs, so it must not be shut down yet. %s"

struct move {
	struct larch_session *session;
	struct larch_recipient recipients[LARCH_MAX_LOGS];
	uint32_t nrecipients;
	struct larch_subject *subjects;

	/* The logs that are leaving, and the last list that has each. */
	struct larch_source *sources[LARCH_MAX_CONTACTS];
	struct larch_departure departures[LARCH_MAX_CONTACTS];
	size_t count;

	int stranded;	/* an older legacy may be only at those logs */
	int unfinished;
};

int
larch_legacy_concerns(const struct larch_epoch *anchor,
    const struct larch_epoch *e)
{
	return larch_epoch_matters(anchor, e) || larch_epoch_descends(anchor,
	    e);
}

void
larch_legacy_log(struct larch_log *log, const struct larch_ledger *ledger,
    const u_char id[LARCH_HASH_LEN])
{
	const struct larch_epoch *e;
	int i;

	*log = (struct larch_log){ .url = "an unknown address" };
	memcpy(log->id, id, sizeof(log->id));
	for (e = ledger->epochs; e != NULL; e = e->next) {
		if ((i = larch_logs_find(e->logs, id)) != -1) {
			*log = e->logs->log[i];
			return;
		}
	}
}

int
larch_legacy_depots(struct larch_depots *depots,
    const struct larch_survey *survey)
{
	const struct larch_contact *c;

	larch_depots_clear(depots);
	depots->as_owner = survey->code != NULL;
	LARCH_EACH_CONTACT(c, survey) {
		if (c->state == LARCH_CONTACT_ANSWERED &&
		    larch_depots_add(depots, c->client) != 0)
			return -1;
	}
	return 0;
}

static int
no_memory(struct move *m)
{
	return larch_fail(m->session->notice, "Out of memory.");
}

/* Is the log in this epoch's list, with no departure from it? */
static int
is_awaited(const struct larch_session *s, const struct larch_epoch *e,
    const u_char log[LARCH_HASH_LEN])
{
	return larch_legacy_concerns(s->epoch, e) &&
	    larch_logs_find(e->logs, log) != -1 &&
	    larch_epoch_departure(s->epoch, log, e->list->list.number) == NULL;
}

static void
find_recipients(struct move *m)
{
	const struct larch_session *s = m->session;
	const struct larch_contact *c;
	struct larch_recipient *to;
	uint32_t i;

	for (i = 0; i < s->epoch->logs->count; i++) {
		if (!is_awaited(s, s->epoch, s->epoch->logs->log[i].id))
			continue;
		c = larch_session_log(s, i);
		to = &m->recipients[m->nrecipients++];
		to->client = c->client;
		if ((to->failed = c->state != LARCH_CONTACT_ANSWERED))
			larch_contact_explain(c, &to->why);
	}
}

static int
all_took_it(const struct move *m)
{
	uint32_t i;

	for (i = 0; i < m->nrecipients; i++) {
		if (m->recipients[i].failed)
			return 0;
	}
	return m->nrecipients != 0;
}

/* Has a log that may keep a legacy not been heard? */
static int
is_any_silent(const struct larch_survey *survey)
{
	const struct larch_contact *c;

	LARCH_EACH_CONTACT(c, survey) {
		if (c->needed && c->state < LARCH_CONTACT_ABSENT)
			return 1;
	}
	return 0;
}

/* A legacy that every log has lost is reported, but holds nothing up. */
static int
copy_legacy(struct move *m, const struct larch_departure *departure)
{
	const struct larch_session *s = m->session;
	struct larch_notice why = { "" };
	struct larch_depots depots = { 0 };
	struct larch_parcel parcel = { 0 };
	struct larch_log log;

	larch_legacy_log(&log, &s->survey.ledger, departure->log);
	if (larch_legacy_depots(&depots, &s->survey) != 0) {
		larch_depots_clear(&depots);
		return no_memory(m);
	}
	depots.deadline = larch_deadline_ms(LISTING_TIMEOUTS * larch_timeout());
	if (larch_parcel_list(&parcel, &depots, s->epoch, departure->manifest,
	    &why) != 0 || larch_parcel_deliver(&parcel, &depots, m->recipients,
	    m->nrecipients, &why) != 0) {
		larch_warn(s->notice, "The records of the former log at %s "
		    "could not be copied. %s", log.url, why.text);
		m->stranded |= larch_depots_failed(&depots) ||
		    is_any_silent(&s->survey);
	}
	m->unfinished |= m->stranded || !all_took_it(m);
	larch_parcel_clear(&parcel);
	larch_depots_clear(&depots);
	return 0;
}

/*
 * Finds the highest list in which a log is still awaited, or 0 if there is
 * none. Sets *erased if it can make no more records under any of those lists,
 * and *served if one of them was switched to.
 */
static uint32_t
last_list(const struct larch_session *s, const struct larch_contact *c,
    int *erased, int *served)
{
	const struct larch_epoch *e;
	uint32_t number = 0;

	*erased = 1;
	*served = 0;
	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (!is_awaited(s, e, c->log.id))
			continue;
		number = MAXIMUM(number, e->list->list.number);
		*erased &= larch_survey_is_gone_at(&s->survey, e, c->log.id);
		*served |= larch_epoch_is_switched(e);
	}
	return number;
}

static int
aim_at_roster(struct move *m, struct larch_source *source,
    const struct larch_contact *c)
{
	const struct larch_owned *o;
	struct larch_subject *subject;
	struct larch_trail *t;

	for (o = c->devices; o < c->devices + c->count; o++) {
		if (o->faults & LARCH_OWNED_HIDDEN)
			continue;
		if ((subject = larch_subject_get(&m->subjects, o->info.id,
		    o->readable ? o->escrow.archive_key : NULL)) == NULL ||
		    (t = larch_source_trail(source, subject)) == NULL)
			return no_memory(m);
		t->target = o->info.chain;
		t->enrolled = o->info.enrolled;
	}
	return 0;
}

/*
 * A log that has lost the whole account has nothing to leave. It gets an empty
 * legacy that counts as restored now, so that audits go on reporting the loss.
 */
static int
add_leaver(struct move *m, const struct larch_contact *c)
{
	const struct larch_session *s = m->session;
	struct larch_departure *departure = &m->departures[m->count];
	struct larch_notice why = { "" };
	struct larch_source *source;
	int erased, served;

	if (larch_logs_find(s->epoch->logs, c->log.id) != -1 ||
	    larch_survey_contact(&s->survey, c->log.id) != c ||
	    (departure->through = last_list(s, c, &erased, &served)) == 0)
		return 0;
	if (!erased || c->state < LARCH_CONTACT_ABSENT) {
		if (larch_contact_is_sound(c))
			larch_warn(&why, "It has not erased its shares.");
		else
			larch_contact_explain(c, &why);
		larch_warn(s->notice, KEEP_IT, c->log.url, why.text);
		m->unfinished = 1;
		return 0;
	}
	if ((source = larch_source_new(&c->log, NULL)) == NULL)
		return no_memory(m);
	memcpy(departure->log, c->log.id, sizeof(departure->log));
	m->sources[m->count++] = source;
	if (c->state == LARCH_CONTACT_ABSENT) {
		source->lost_until = served ? (uint64_t)time(NULL) : 0;
		return 0;
	}
	source->wanted = source->as_owner = source->all_catalogs = 1;
	source->client = c->client;
	source->anchor = s->epoch;
	source->lost_until = c->mirror.standing.restored;
	return aim_at_roster(m, source, c);
}

/* Sets the departure's manifest once every current log has the legacy. */
static int
give_legacy(struct move *m, struct larch_source *source,
    struct larch_departure *departure)
{
	struct larch_parcel parcel = { 0 };
	struct larch_depots none = { 0 };
	int r = -1;

	if (!source->unread &&
	    larch_parcel_pack(&parcel, source, &source->why) == 0 &&
	    larch_parcel_deliver(&parcel, &none, m->recipients, m->nrecipients,
	    &source->why) == 0 && all_took_it(m) && !m->stranded) {
		memcpy(departure->manifest,
		    parcel.pieces[parcel.count - 1].hash, LARCH_HASH_LEN);
		r = 0;
	} else
		larch_warn(m->session->notice, KEEP_IT, source->log.url,
		    source->why.text);
	larch_parcel_clear(&parcel);
	return r;
}

static int
give_legacies(struct move *m)
{
	const struct larch_session *s = m->session;
	const struct larch_departure *old;
	const struct larch_contact *c;
	size_t i;

	find_recipients(m);
	for (i = 0; i < s->epoch->ndepartures; i++) {
		old = &s->epoch->departures[i];
		if (larch_departure_is_legacy(old) && copy_legacy(m, old) != 0)
			return -1;
	}
	LARCH_EACH_CONTACT(c, &s->survey) {
		if (add_leaver(m, c) != 0)
			return -1;
	}
	larch_sources_read(m->sources, m->count);
	for (i = 0; i < m->count; i++) {
		if (give_legacy(m, m->sources[i], &m->departures[i]) != 0)
			m->unfinished = 1;
	}
	for (i = 0; m->unfinished && i < m->nrecipients; i++) {
		if (m->recipients[i].failed)
			larch_warn(s->notice, "The log at %s has not taken the "
			    "records of the former logs. %s",
			    m->recipients[i].client->log->url,
			    m->recipients[i].why.text);
	}
	return 0;
}

/* Each of these refreshes the session, so they come last. */
static int
sign_departures(struct move *m)
{
	struct larch_document d;
	size_t i;

	for (i = 0; i < m->count; i++) {
		if (!larch_departure_is_legacy(&m->departures[i]))
			continue;
		d = (struct larch_document){
			.type = LARCH_DOC_DEPART, .depart = m->departures[i]
		};
		if (larch_session_state(m->session, &d) != 0)
			return larch_fail(m->session->notice, KEEP_IT,
			    m->sources[i]->log.url, "");
	}
	return 0;
}

int
larch_legacies_move(struct larch_session *s)
{
	struct move *m;
	int r = -1;

	if (larch_ledger_is_in_place(&s->survey.ledger))
		return 0;
	if ((m = calloc(1, sizeof(*m))) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	m->session = s;
	if (give_legacies(m) == 0 && sign_departures(m) == 0 && !m->unfinished)
		r = 0;
	while (m->count != 0)
		larch_source_free(m->sources[--m->count]);
	larch_subjects_free(&m->subjects);
	free(m);
	return r;
}

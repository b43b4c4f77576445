/* SPDX-License-Identifier: ISC */
/* Works out how far each log may drop its records, and tells the logs. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "misc.h"

#include "larch/device/clock.h"
#include "larch/device/prune.h"
#include "larch/device/seek.h"

/* An hourly limit counts the records of an hour, by a clock that may differ. */
#define LIMIT_SPAN	(3600 + 300)

static int
is_current(const struct larch_audit *a, const struct larch_source *s)
{
	return !s->is_legacy && !s->written_off &&
	    larch_logs_find(a->anchor->logs, s->log.id) != -1;
}

int
larch_prune_aim(struct larch_audit *a, uint64_t before)
{
	const struct larch_session *session = a->session;
	const struct larch_seat *seat;
	struct larch_subject *subject;
	struct larch_source *s;
	size_t i;

	if (larch_epoch_is_changing(&session->survey.ledger, session->epoch))
		return larch_fail(session->notice, "A rekey or a change of "
		    "logs is unfinished. Run it again, and then prune.");
	a->pruning = 1;
	if (larch_audit_aim(a) != 0)
		return -1;
	for (i = 0; i < a->nsources; i++) {
		if ((s = a->sources[i])->is_legacy || is_current(a, s))
			s->before = before;
	}
	for (subject = a->subjects; subject != NULL; subject = subject->next) {
		seat = larch_epoch_seat(a->anchor, subject->archive.device);
		if (seat != NULL && seat->member.hourly_limit != 0)
			subject->kept_from = time(NULL) - LIMIT_SPAN;
	}
	return 0;
}

int
larch_prune_require_read(const struct larch_audit *a)
{
	const struct larch_source *s;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		s = a->sources[i];
		if (s->wanted && is_current(a, s) && (s->unread || s->locked)) {
			larch_audit_gaps(a, a->session->notice);
			return -1;
		}
	}
	return 0;
}

static int
add_cut(const struct larch_audit *a, const struct larch_trail *t,
    struct larch_cuts *cuts)
{
	const u_char *device = t->subject->archive.device;
	const struct larch_cut *old = larch_epoch_cut(a->anchor, device,
	    larch_trail_place(t));
	struct larch_cut cut = t->cut;
	int r;

	memcpy(cut.device, device, sizeof(cut.device));
	memcpy(cut.place, larch_trail_place(t), sizeof(cut.place));
	cut.counter = old != NULL ? old->counter + 1 : 1;
	cut.latest = MAXIMUM(cut.latest, old != NULL ? old->latest : 1);
	cut.logins = a->alone != NULL ? cut.chain.count :
	    larch_epoch_pruned(a->anchor, device).logins + t->subject->leaving;
	if ((r = larch_cuts_merge(cuts, &(struct larch_cuts){ 1, &cut })) == 0)
		return 0;
	return larch_fail(a->session->notice, r == SSH_ERR_ALLOC_FAIL ?
	    "Out of memory." : "The account has too many devices to prune.");
}

int
larch_prune_cuts(const struct larch_audit *a, struct larch_cuts *cuts)
{
	const struct larch_source *s;
	const struct larch_trail *t;
	size_t i;

	*cuts = (struct larch_cuts){ 0 };
	for (i = 0; i < a->nsources; i++) {
		s = a->sources[i];
		for (t = s->trails; !s->unread && t != NULL; t = t->next) {
			if (!t->broken && t->cut.chain.count > t->floor.count &&
			    add_cut(a, t, cuts) != 0)
				return -1;
		}
	}
	return 0;
}

/* Another prune may have gone further meanwhile. */
static int
has_dropped(struct larch_contact *c, const struct larch_document *d)
{
	const struct larch_cut *cut = d->prune.cut;
	struct larch_bearings b;
	int r;

	if (!larch_contact_is_sound(c) ||
	    larch_ledger_find(&c->mirror.ledger, d->id) == NULL)
		return 0;
	for (; cut < d->prune.cut + d->prune.count; cut++) {
		if (memcmp(cut->place, c->log.id, sizeof(cut->place)) != 0)
			continue;
		c->client->deadline = larch_deadline_ms(larch_timeout());
		r = larch_seek(c->client, cut->device, 0, &b);
		c->client->deadline = 0;
		if (r != 0 || b.floor.chain.count < cut->chain.count)
			return 0;
	}
	return 1;
}

int
larch_prune_order(struct larch_session *s, const struct larch_cuts *cuts)
{
	struct larch_document d = { .type = LARCH_DOC_PRUNE, .prune = *cuts };
	const struct larch_log *log;
	uint32_t i;
	int r = 0;

	if (larch_session_state(s, &d) != 0)
		return -1;
	for (i = 0; i < s->epoch->logs->count; i++) {
		log = &s->epoch->logs->log[i];
		if (larch_survey_departure(&s->survey, s->epoch,
		    log->id) == NULL &&
		    !has_dropped(larch_session_log(s, i), &d))
			r = larch_fail(s->notice, "The log at %s has not "
			    "confirmed that it dropped them.", log->url);
	}
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Moves an audit's trails to a watcher's marks, and the marks after them. */

#include "includes.h"

#include <string.h>
#include <time.h>

#include "misc.h"

#include "larch/device/watch-marks.h"

/* A record counts as old by its time only if it is this many seconds older. */
#define CLOCK_SKEW	300

static const u_char no_device[LARCH_ID_LEN];

static const u_char *
id_of(const struct larch_source *s)
{
	return s->is_legacy ? s->manifest : s->log.id;
}

static struct larch_mark *
mark_of(const struct larch_place *p, const struct larch_trail *t)
{
	return larch_place_find(p, id_of(t->source),
	    t->subject->archive.device);
}

/* How many of a legacy's records were reported, from it or from its log. */
static uint64_t
count_known(const struct larch_place *p, const struct larch_source *s,
    const u_char device[LARCH_ID_LEN])
{
	const struct larch_mark *own = larch_place_find(p, s->manifest, device);
	const struct larch_mark *log = larch_place_find(p, s->log.id, device);

	return MAXIMUM(own == NULL ? 0 : own->chain.count,
	    log == NULL ? 0 : log->chain.count);
}

/* Its names are read in any case, since later records may need them. */
static int
resume_legacy(const struct larch_place *p, struct larch_source *s, int first)
{
	struct larch_subject *subject;
	struct larch_trail *t;

	for (subject = s->subjects; subject != NULL; subject = subject->next) {
		if ((t = larch_source_trail(s, subject)) == NULL)
			return -1;
		t->known = first ? UINT64_MAX :
		    count_known(p, s, subject->archive.device);
	}
	return 0;
}

static void
move_trail(struct larch_trail *t, const struct larch_mark *m)
{
	larch_piece_clear(&t->page);
	larch_seen_clear(&t->seen);
	t->position = 0;
	t->junk = 0;
	t->chain = m->chain;
	t->next_index = m->next_index;
}

static void
resume_log(struct larch_place *p, struct larch_source *s, int first)
{
	struct larch_trail *t;
	struct larch_mark *m;

	for (t = s->trails; t != NULL; t = t->next) {
		if ((m = larch_place_mark(p, s->log.id,
		    t->subject->archive.device)) == NULL)
			continue;
		m->claim = t->target;
		if (first)
			m->chain = t->target;
		if (!larch_chain_equal(&t->chain, &m->chain))
			move_trail(t, m);
	}
}

int
larch_marks_resume(struct larch_place *p, struct larch_audit *a)
{
	const u_char *account = a->session->survey.ledger.first->list->id;
	int first = memcmp(p->account, account, sizeof(p->account)) != 0;
	struct larch_source *s;
	size_t i;

	if (first) {
		larch_place_reset(p);
		memcpy(p->account, account, sizeof(p->account));
		p->started = time(NULL);
	}
	for (i = 0; i < a->nsources; i++) {
		if (!(s = a->sources[i])->wanted)
			continue;
		if (s->is_legacy) {
			if (!s->exhausted && resume_legacy(p, s, first) != 0)
				return -1;
		} else if (s->client != NULL)
			resume_log(p, s, first);
	}
	return 0;
}

/* Only where no mark can say which records are new does their time decide. */
static int
is_old_copy(const struct larch_place *p, const struct larch_copy *c)
{
	const struct larch_source *s = c->trail->source;
	const struct larch_mark *m = mark_of(p, c->trail);
	uint64_t cutoff = m == NULL ? 0 : m->cutoff;

	if (s->is_legacy &&
	    c->number <= count_known(p, s, c->trail->subject->archive.device))
		return 1;
	if (larch_place_find(p, s->log.id, no_device) == NULL)
		cutoff = p->started;
	return cutoff > CLOCK_SKEW && c->record.time < cutoff - CLOCK_SKEW;
}

/*
 * Only intact logins are remembered. A log could otherwise show a true record
 * under the wrong device first, and so hide the other logs' copies.
 */
int
larch_marks_is_old(const struct larch_place *p, const struct larch_entry *e)
{
	size_t i;

	if (e->intact && larch_place_is_recent(p, e->copies[0]->digest))
		return 1;
	for (i = 0; i < e->ncopies; i++) {
		if (!is_old_copy(p, e->copies[i]))
			return 0;
	}
	return 1;
}

void
larch_marks_delivered(struct larch_place *p, const struct larch_entry *e)
{
	struct larch_mark *m;
	size_t i;

	if (e->intact)
		larch_place_remember(p, e->copies[0]->digest);
	for (i = 0; i < e->ncopies; i++) {
		if ((m = mark_of(p, e->copies[i]->trail)) != NULL)
			m->time = e->copies[i]->record.time;
	}
}

int
larch_marks_is_new_break(const struct larch_place *p,
    const struct larch_trail *t)
{
	const struct larch_mark *m;

	return t->broken && ((m = mark_of(p, t)) == NULL || m->cutoff == 0);
}

uint64_t
larch_marks_missed(const struct larch_place *p, const struct larch_trail *t)
{
	const struct larch_source *s = t->source;
	const struct larch_mark *m = mark_of(p, t);
	uint64_t known;

	/* In these cases the records below the floor may all be old. */
	if (!s->is_legacy && (m == NULL || m->cutoff != 0))
		return 0;
	if (larch_place_find(p, s->log.id, no_device) == NULL)
		return 0;
	known = s->is_legacy ? count_known(p, s, t->subject->archive.device) :
	    m->chain.count;
	return t->floor.count > known ? t->floor.count - known : 0;
}

static int
advance_trail(struct larch_place *p, struct larch_trail *t)
{
	int broken = t->broken && !t->source->is_legacy;
	struct larch_mark *m;

	t->broken = 0;
	if ((m = larch_place_mark(p, id_of(t->source),
	    t->subject->archive.device)) == NULL)
		return 0;
	if (broken && m->cutoff == 0) {
		memset(&m->chain, 0, sizeof(m->chain));
		m->next_index = 0;
		/* A log's clock may have run ahead. */
		m->cutoff = MAXIMUM(p->started,
		    MINIMUM(m->time, (uint64_t)time(NULL)));
		move_trail(t, m);
		return 1;
	}
	/* A chain that can never match must not be read again at each poll. */
	m->chain = broken ? m->claim : t->chain;
	m->next_index = t->next_index;
	if (larch_chain_equal(&m->chain, &m->claim))
		m->cutoff = 0;
	return 0;
}

static int
was_read_whole(const struct larch_source *s)
{
	const struct larch_trail *t = s->trails;

	while (t != NULL && t->chain.count >= t->target.count)
		t = t->next;
	return t == NULL && !s->unread;
}

int
larch_marks_advance(struct larch_place *p, struct larch_audit *a)
{
	struct larch_source *s;
	struct larch_trail *t;
	int again = 0;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		s = a->sources[i];
		if (!s->wanted || (!s->is_legacy && s->client == NULL))
			continue;
		if (!s->is_legacy && was_read_whole(s))
			(void)larch_place_mark(p, s->log.id, no_device);
		for (t = s->trails; t != NULL; t = t->next)
			again |= advance_trail(p, t);
	}
	return again;
}

/* SPDX-License-Identifier: ISC */
/* Reads all that a log or a legacy holds, within limits. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"

#include "larch/device/clock.h"
#include "larch/device/parallel.h"
#include "larch/device/source.h"

/*
 * The limits, for each second of larch_timeout(). A source earns more time with
 * each device and each intact record, which a log cannot make up by itself.
 */
#define FIRST_MS	3000
#define DEVICE_MS	100
#define RECORDS_A_MS	5
#define MOST_MS		30000
#define MOST_ITEMS	100000	/* records, names and entries */
#define MOST_JUNK	1000	/* records of one device that are not intact */

#define READ_FURTHER	"To read further, set LARCH_TIMEOUT higher than %d."

struct reading {
	struct larch_source *source;
	int seconds;
	int64_t start;
	uint64_t devices, intact, items;
	uint64_t unreadable;	/* records of devices whose key is unknown */
};

struct larch_source *
larch_source_new(const struct larch_log *log, const u_char *manifest)
{
	struct larch_source *s;

	if ((s = calloc(1, sizeof(*s))) == NULL)
		return NULL;
	s->log = *log;
	s->notice = &s->why;
	if ((s->is_legacy = manifest != NULL))
		memcpy(s->manifest, manifest, sizeof(s->manifest));
	return s;
}

struct larch_trail *
larch_source_trail(struct larch_source *s, struct larch_subject *subject)
{
	struct larch_trail **t = &s->trails;

	while (*t != NULL && (*t)->subject != subject)
		t = &(*t)->next;
	if (*t == NULL && (*t = calloc(1, sizeof(**t))) != NULL) {
		(*t)->source = s;
		(*t)->subject = subject;
		s->ntrails++;
	}
	return *t;
}

/* Sets the deadline of the next requests, unless a limit has been reached. */
static int
may_go_on(struct reading *r)
{
	struct larch_source *s = r->source;
	int64_t deadline = r->start + r->seconds * (int64_t)MINIMUM(MOST_MS,
	    FIRST_MS + r->devices * DEVICE_MS + r->intact / RECORDS_A_MS);

	if (larch_now_ms() >= deadline)
		return larch_fail(s->notice, "Its records came too slowly. "
		    READ_FURTHER, r->seconds);
	if (r->items >= (uint64_t)r->seconds * MOST_ITEMS)
		return larch_fail(s->notice, "It has more than %llu records "
		    "and names. " READ_FURTHER, (unsigned long long)r->items,
		    r->seconds);
	s->depots.deadline = deadline;
	if (s->client != NULL)
		s->client->deadline = larch_deadline_ms(r->seconds);
	return 0;
}

static int
open_row(struct reading *r, const struct larch_manifest_row *row)
{
	struct larch_source *s = r->source;
	struct larch_subject *subject;
	struct larch_trail *t;

	if ((subject = larch_subject_find(s->subjects, row->device)) == NULL) {
		if (!s->all_devices)
			return 0;
		subject = larch_subject_get(&s->strangers, row->device, NULL);
	}
	if (subject == NULL || (t = larch_source_trail(s, subject)) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	r->devices++;
	if (may_go_on(r) != 0 || larch_trail_open_index(t, row->index) != 0)
		return -1;
	larch_source_was_alive(s, t->enrolled);
	if (t->known != 0 && t->known >= t->target.count)
		t->chain = t->target;
	return 0;
}

static int
open_legacy(struct reading *r)
{
	struct larch_source *s = r->source;
	struct larch_piece p;
	uint32_t i;
	int ret = 0;

	if (may_go_on(r) != 0 || larch_depots_read(&s->depots, s->manifest,
	    larch_piece_common, &p, s->notice) != 0)
		return -1;
	if (p.kind != LARCH_PIECE_MANIFEST ||
	    memcmp(p.manifest.log, s->log.id, sizeof(s->log.id)) != 0)
		ret = larch_fail(s->notice, "The copy of its records is "
		    "malformed.");
	s->lost_until = p.manifest.restored;
	for (i = 0; ret == 0 && i < p.count; i++)
		ret = open_row(r, &p.rows[i]);
	larch_piece_clear(&p);
	return ret;
}

static int
read_catalogs(struct reading *r)
{
	struct larch_source *s = r->source;
	struct larch_trail *t;

	for (t = s->trails; t != NULL; t = t->next) {
		r->devices += t->subject->readable;
		if (!s->all_catalogs && (!t->subject->readable ||
		    (!t->subject->grown && !s->is_legacy)))
			continue;
		if (may_go_on(r) != 0 || larch_trail_read_catalog(t) != 0)
			return -1;
		r->items += t->sealed.nnames + t->sealed.nentries;
	}
	return 0;
}

static struct larch_copy *
new_copy(struct larch_source *s)
{
	size_t room = s->room + s->room / 2 + 64;
	struct larch_copy *copies;

	if (s->ncopies == s->room) {
		if ((copies = reallocarray(s->copies, room,
		    sizeof(*copies))) == NULL)
			return NULL;
		s->copies = copies;
		s->room = room;
	}
	return &s->copies[s->ncopies++];
}

/* Devices whose key is unknown share one limit, as a log can make them up. */
static int
is_flooded(const struct reading *r, const struct larch_trail *t)
{
	uint64_t junk = MAXIMUM(t->junk,
	    t->subject->readable ? 0 : r->unreadable);

	return t->chain.count < t->target.count &&
	    junk >= (uint64_t)r->seconds * MOST_JUNK;
}

/* Returns 1 if it has taken a page, and 0 at the trail's end. */
static int
read_page(struct reading *r, struct larch_trail *t)
{
	const struct larch_record *record;
	struct larch_copy *copy;

	if (t->chain.count < t->target.count && may_go_on(r) != 0)
		return -1;
	do {
		if (larch_trail_peek(t, &record) != 0)
			return -1;
		if (record == NULL)
			return 0;
		if ((copy = new_copy(r->source)) == NULL)
			return larch_fail(r->source->notice, "Out of memory.");
		larch_trail_take(t, copy);
		r->items++;
		r->intact += copy->opens && !copy->repeat;
		r->unreadable += !t->subject->readable;
	} while (t->position < t->page.count);
	return 1;
}

/* Takes a page of each device in turn, so one's flood hides no other's. */
static int
read_records(struct reading *r)
{
	struct larch_trail *t;
	int ret, more, flooded = 0;

	do {
		more = 0;
		for (t = r->source->trails; t != NULL; t = t->next) {
			if (is_flooded(r, t))
				flooded = 1;
			else if ((ret = read_page(r, t)) == -1)
				return -1;
			else
				more |= ret;
		}
	} while (more);
	return !flooded ? 0 : larch_fail(r->source->notice, "It holds a flood "
	    "of records that are altered or repeated. " READ_FURTHER,
	    r->seconds);
}

static void
read_source(void *sources, uint32_t i)
{
	struct larch_source *s = ((struct larch_source **)sources)[i];
	struct reading r = {
		.source = s, .seconds = larch_timeout(), .start = larch_now_ms()
	};
	struct larch_client *c = s->client;
	struct larch_notice *notice = c != NULL ? c->notice : NULL;
	int64_t deadline = c != NULL ? c->deadline : 0;

	free(s->copies);
	s->copies = NULL;
	s->ncopies = s->room = 0;
	if (!s->wanted || (s->is_legacy ? s->exhausted : c == NULL))
		return;
	s->notice = &s->why;
	if (c != NULL)
		c->notice = s->notice;
	if ((s->is_legacy && open_legacy(&r) != 0) || read_catalogs(&r) != 0 ||
	    read_records(&r) != 0)
		s->unread = 1;
	s->exhausted = s->is_legacy && !s->unread;
	if (c != NULL) {
		c->notice = notice;
		c->deadline = deadline;
	}
}

void
larch_sources_read(struct larch_source **sources, size_t count)
{
	larch_parallel(count, read_source, sources);
}

void
larch_source_free(struct larch_source *s)
{
	struct larch_trail *t;

	if (s == NULL)
		return;
	while ((t = s->trails) != NULL) {
		s->trails = t->next;
		larch_trail_free(t);
	}
	larch_subjects_free(&s->strangers);
	larch_depots_clear(&s->depots);
	free(s->copies);
	free(s);
}

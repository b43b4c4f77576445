/* SPDX-License-Identifier: ISC */
/* Hands out an audit's logins in the order of time, and counts the findings. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"

#include "larch/credential/table.h"
#include "larch/device/audit.h"

/* A key's entry may have reached other logs than its record did. */
static int
open_catalog(struct larch_audit *a, struct larch_subject *subject)
{
	struct larch_sealed_catalog all = { 0 };
	const struct larch_trail *t;
	size_t i;
	int r = 0;

	for (i = 0; i < a->nsources; i++) {
		for (t = a->sources[i]->trails; t != NULL; t = t->next) {
			if (t->subject == subject)
				r |= larch_catalog_append(&all, &t->sealed);
		}
	}
	if (r == 0)
		r = larch_catalog_open(&subject->catalog, &all,
		    &subject->archive, a->anchor);
	larch_catalog_clear_sealed(&all);
	return r;
}

/* A legacy has no target until it is read, so its records tell of growth. */
static void
note_growth(struct larch_audit *a)
{
	const struct larch_source *s;
	struct larch_trail *t;
	size_t i, j;

	for (i = 0; i < a->nsources; i++) {
		s = a->sources[i];
		for (t = s->trails; s->wanted && t != NULL; t = t->next)
			t->subject->grown |= t->chain.count < t->target.count;
		for (j = 0; s->is_legacy && j < s->ncopies; j++)
			s->copies[j].trail->subject->grown = 1;
	}
}

/* A pruned login keeps its number, so the later ones keep theirs. */
static void
note_unread(struct larch_audit *a)
{
	struct larch_subject *s;
	struct larch_trail *t;
	struct larch_cut cut;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		for (t = a->sources[i]->trails; t != NULL; t = t->next) {
			s = t->subject;
			s->unnumbered |= t->passed_over;
			cut = larch_epoch_pruned(a->anchor, s->archive.device);
			if (t->floor.count != 0)
				s->logins = MAXIMUM(s->logins, cut.logins);
		}
	}
}

static int
read_sources(struct larch_audit *a)
{
	struct larch_subject *subject;
	struct larch_trail *t;

	larch_collation_clear(&a->collation);
	a->position = 0;
	note_growth(a);
	if (a->alone != NULL) {
		for (t = a->alone->trails; t != NULL; t = t->next) {
			if (t->subject->readable && t->subject->grown &&
			    larch_trail_read_catalog(t) != 0)
				return -1;
		}
	} else {
		larch_sources_read(a->sources, a->nsources);
		note_growth(a);
		note_unread(a);
		if (larch_collate(&a->collation, a->sources, a->nsources) != 0)
			return larch_fail(a->device->notice, "Out of memory.");
	}
	for (subject = a->subjects; subject != NULL; subject = subject->next) {
		if (subject->readable && subject->grown &&
		    open_catalog(a, subject) != 0)
			return larch_fail(a->device->notice, "Out of memory.");
		subject->grown = 0;
	}
	a->is_read = 1;
	return 0;
}

/* Returns 1 with the oldest login that is left, or 0 if there is none. */
static int
take_oldest(struct larch_audit *a, struct larch_collated *login)
{
	const struct larch_record *record, *oldest = NULL;
	struct larch_trail *t, *from = NULL;

	if (a->alone == NULL) {
		if (a->position == a->collation.count)
			return 0;
		*login = a->collation.logins[a->position++];
		return 1;
	}
	for (t = a->alone->trails; t != NULL; t = t->next) {
		if (larch_trail_peek(t, &record) != 0)
			return -1;
		if (record != NULL &&
		    (oldest == NULL || record->time < oldest->time)) {
			oldest = record;
			from = t;
		}
	}
	if (oldest == NULL)
		return 0;
	larch_trail_take(from, a->copies[0] = &a->copy);
	*login = (struct larch_collated){ a->copies, 1, &a->copy, 0 };
	return 1;
}

/*
 * While following, one log may show a record a round after another. Returns 1
 * if the login has been shown already, and otherwise remembers it.
 */
static int
was_shown(struct larch_audit *a, struct larch_collated *login)
{
	const struct larch_copy *c = login->latest;
	struct larch_subject *s = c->trail->subject;

	if (!a->following || c->repeat)
		return 0;
	if (larch_seen_reserve(&s->shown) != 0 ||
	    larch_seen_reserve(&s->ciphertexts) != 0)
		return larch_fail(a->device->notice, "Out of memory.");
	if (larch_seen_add(&s->shown, c->digest, sizeof(c->digest)))
		return 1;
	if (c->opens && c->record.kind == LARCH_RECORD_LIVE)
		login->rival |= larch_seen_add(&s->ciphertexts,
		    c->record.live.c1, sizeof(c->record.live.c1));
	return 0;
}

static int
has_name(const struct larch_entry *e, const char *name)
{
	if (e->name != NULL)
		return strcmp(e->name, name) == 0;
	/* A record whose key is unknown may be of the very one asked for. */
	return !e->hashed || larch_credential_named(e->name_hash, name);
}

/* Is any copy of the login to be pruned? */
static int
is_cut(const struct larch_collated *login)
{
	size_t i, count = 0;

	for (i = 0; i < login->count; i++)
		count += login->copies[i]->is_cut;
	login->latest->trail->subject->leaving += count == login->count;
	return count != 0;
}

/* Returns 1 with the login's entry, or 0 if the login is not wanted. */
static int
make_entry(struct larch_audit *a, struct larch_collated *login,
    struct larch_entry *e)
{
	const struct larch_copy *c = login->latest;
	struct larch_subject *subject = c->trail->subject;
	int r;

	if (a->alone != NULL)
		subject->logins = c->number - 1;
	if (c->record.time < a->since || (a->pruning && !is_cut(login))) {
		subject->logins++;
		return 0;
	}
	if ((r = was_shown(a, login)) != 0)
		return r == 1 ? 0 : -1;
	larch_subject_open(subject, &c->record, e);
	subject->logins++;
	e->number = subject->unnumbered ? 0 : subject->logins;
	e->copies = login->copies;
	e->ncopies = login->count;
	/* Of two rivals, only the device itself can tell the true one. */
	if (c->repeat || (login->rival && e->origin != LARCH_ORIGIN_OURS))
		e->intact = 0;
	e->suspect = e->origin == LARCH_ORIGIN_FOREIGN || !e->intact ||
	    e->name == NULL;
	return a->name == NULL || has_name(e, a->name);
}

/*
 * One of several logs could put a thief's record among those that were
 * acknowledged, and then stop short of the head that would give it away. So its
 * numbers count only if its chain has come to the head that the device saved.
 */
static int
is_acknowledged(const struct larch_audit *a, const struct larch_entry *e)
{
	const struct larch_trail *t;
	size_t i;

	for (i = 0; i < e->ncopies; i++) {
		t = e->copies[i]->trail;
		if (e->copies[i]->number <= t->acknowledged &&
		    (a->alone != NULL ||
		    (!t->broken && t->chain.count >= t->anchor.count)))
			return 1;
	}
	return 0;
}

int
larch_audit_next(struct larch_audit *a, struct larch_entry *e, int *finding)
{
	struct larch_collated login;
	int r, live;

	if (!a->is_read && read_sources(a) != 0)
		return -1;
	while ((r = take_oldest(a, &login)) == 1 &&
	    (r = make_entry(a, &login, e)) == 0)
		continue;
	if (r != 1)
		return r;
	a->total++;
	a->unchecked += e->origin == LARCH_ORIGIN_UNKNOWN;
	a->suspect += e->suspect;
	if ((*finding = e->suspect && !is_acknowledged(a, e))) {
		live = e->record->kind == LARCH_RECORD_LIVE;
		a->foreign += e->origin == LARCH_ORIGIN_FOREIGN;
		a->altered += !e->intact;
		a->unnamed += e->intact && e->name == NULL && !live;
		a->unentered += e->intact && e->name == NULL && live;
	}
	return 1;
}

void
larch_audit_clear(struct larch_audit *a)
{
	larch_collation_clear(&a->collation);
	while (a->nsources != 0)
		larch_source_free(a->sources[--a->nsources]);
	free(a->sources);
	a->sources = NULL;
	a->alone = NULL;
	larch_subjects_free(&a->subjects);
	larch_papers_clear(&a->papers);
}

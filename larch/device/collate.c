/* SPDX-License-Identifier: ISC */
/* Sorts copies so that those of one login meet, and then logins by time. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/collate.h"

#define ORDER(a, b)	(((a) > (b)) - ((a) < (b)))

static int
compare_ciphertexts(const struct larch_copy *a, const struct larch_copy *b)
{
	int r;

	if ((r = memcmp(a->trail->subject->archive.device,
	    b->trail->subject->archive.device, LARCH_ID_LEN)) != 0 ||
	    (r = ORDER(a->record.kind, b->record.kind)) != 0)
		return r;
	if (a->record.kind == LARCH_RECORD_LIVE)
		return memcmp(a->record.live.c1, b->record.live.c1,
		    sizeof(a->record.live.c1));
	return memcmp(a->digest, b->digest, sizeof(a->digest));
}

static int
compare_records(const struct larch_copy *a, const struct larch_copy *b)
{
	int r;

	if ((r = compare_ciphertexts(a, b)) != 0 ||
	    (r = ORDER(a->repeat, b->repeat)) != 0)
		return r;
	return memcmp(a->digest, b->digest, sizeof(a->digest));
}

static int
compare_places(const struct larch_copy *a, const struct larch_copy *b)
{
	int r = ORDER(a->trail->source->holder, b->trail->source->holder);

	return r != 0 ? r : ORDER(a->number, b->number);
}

static int
compare_copies(const void *x, const void *y)
{
	const struct larch_copy *a = *(struct larch_copy *const *)x;
	const struct larch_copy *b = *(struct larch_copy *const *)y;
	int r = compare_records(a, b);

	return r != 0 ? r : compare_places(a, b);
}

static int
compare_logins(const void *x, const void *y)
{
	const struct larch_collated *a = x, *b = y;
	int r;

	if ((r = ORDER(a->latest->record.time, b->latest->record.time)) != 0 ||
	    (r = compare_places(a->copies[0], b->copies[0])) != 0)
		return r;
	return compare_records(a->copies[0], b->copies[0]);
}

/* A repeat within one log stays a login of its own, as it is an alarm. */
static void
group(struct larch_collation *m, size_t ncopies)
{
	struct larch_collated *login = NULL;
	struct larch_copy **c;

	for (c = m->copies; c < m->copies + ncopies; c++) {
		if (login == NULL || (*c)->repeat ||
		    compare_records(*c, login->latest) != 0) {
			login = &m->logins[m->count++];
			login->copies = c;
			login->latest = *c;
		}
		login->count++;
		if ((*c)->record.time > login->latest->record.time)
			login->latest = *c;
	}
}

/* One that is not intact is an alarm itself, and puts no other in doubt. */
static void
mark_rivals(struct larch_collation *m)
{
	struct larch_collated *login, *last = NULL;

	for (login = m->logins; login < m->logins + m->count; login++) {
		if (!login->latest->opens || login->latest->repeat)
			continue;
		if (last != NULL &&
		    compare_ciphertexts(last->latest, login->latest) == 0)
			last->rival = login->rival = 1;
		last = login;
	}
}

int
larch_collate(struct larch_collation *m, struct larch_source *const *sources,
    size_t nsources)
{
	size_t i, j, n = 0;

	larch_collation_clear(m);
	for (i = 0; i < nsources; i++)
		n += sources[i]->ncopies;
	if (n == 0)
		return 0;
	if ((m->copies = calloc(n, sizeof(*m->copies))) == NULL ||
	    (m->logins = calloc(n, sizeof(*m->logins))) == NULL)
		return -1;
	for (i = n = 0; i < nsources; i++) {
		for (j = 0; j < sources[i]->ncopies; j++)
			m->copies[n++] = &sources[i]->copies[j];
	}
	qsort(m->copies, n, sizeof(*m->copies), compare_copies);
	group(m, n);
	mark_rivals(m);
	qsort(m->logins, m->count, sizeof(*m->logins), compare_logins);
	return 0;
}

void
larch_collation_clear(struct larch_collation *m)
{
	free(m->logins);
	free(m->copies);
	memset(m, 0, sizeof(*m));
}

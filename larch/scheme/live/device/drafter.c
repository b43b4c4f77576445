/* SPDX-License-Identifier: ISC */
/* Makes a login's draft in a thread. */

#include "includes.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "larch/device/memory.h"
#include "larch/scheme/live/device/drafter.h"
#include "larch/scheme/live/device/files.h"

/* Some systems give a thread less than larch_memory_lock_stack() takes. */
#define STACK_SIZE	(512 * 1024)

static void *
make_draft(void *arg)
{
	struct live_drafter *d = arg;

	if (!(d->cached = live_tables_load(d->tables, sizeof(*d->tables),
	    d->public, d->dir)))
		live_tables_make(d->tables, d->public);
	larch_memory_lock_stack();
	live_draft_make(&d->draft, d->public, d->tables);
	/* This wipes the stack too, which outlives the thread. */
	larch_memory_lock_stack();
	return NULL;
}

int
live_drafter_start(struct live_drafter *d, const struct live_public *public,
    int dir)
{
	pthread_attr_t attr;
	sigset_t all, old;
	int r;

	d->public = public;
	d->dir = dir;
	if (d->tables == NULL &&
	    (d->tables = malloc(sizeof(*d->tables))) == NULL)
		return ENOMEM;
	if ((r = pthread_attr_init(&attr)) != 0)
		return r;
	/* The program that loaded us does not expect its handlers to move. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	if ((r = pthread_attr_setstacksize(&attr, STACK_SIZE)) == 0)
		r = pthread_create(&d->thread, &attr, make_draft, d);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	pthread_attr_destroy(&attr);
	return r;
}

void
live_drafter_wait(struct live_drafter *d)
{
	pthread_join(d->thread, NULL);
	if (!d->cached)
		live_tables_save(d->tables, sizeof(*d->tables), d->public,
		    d->dir);
}

void
live_drafter_clear(struct live_drafter *d)
{
	free(d->tables);
	explicit_bzero(d, sizeof(*d));
}

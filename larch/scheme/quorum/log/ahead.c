/* SPDX-License-Identifier: ISC */
/* Makes nonces in the background, and keeps them and their tables. */

#include "includes.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "log.h"
#include "xmalloc.h"

#include "larch/scheme/quorum/log/ahead.h"

/* The work of making a prover, counted in nonces. */
#define PROVER_WORK	3

/* A place in either cache. The one that was used longest ago is given up. */
struct slot {
	u_char name[HASH_LEN];
	uint64_t used;		/* 0 if it is empty */
};

/* It is freed when neither its slot nor any thread holds it. */
struct tables {
	u_int holders;
	struct quorum_prover prover;
};

struct quorum_ahead {
	pthread_t thread;
	void (*prepare)(void);

	pthread_mutex_t lock;		/* of the rest */
	pthread_cond_t wake;
	int running;
	struct quorum_recipe *orders;	/* a ring, kept out of swap */
	u_int first, waiting;		/* the first is in work */
	uint64_t clock;
	struct slot nonce_slots[QUORUM_AHEAD_NONCES];
	struct quorum_nonce nonces[QUORUM_AHEAD_NONCES];
	struct slot table_slots[QUORUM_AHEAD_PROVERS];
	struct tables *tables[QUORUM_AHEAD_PROVERS];
	struct quorum_ahead_counts counts;
};

/* Gives the slot with this name and returns 1, or else the one to give up. */
static int
find(const struct slot *slots, size_t n, const u_char name[HASH_LEN],
    size_t *at)
{
	size_t i;

	for (*at = i = 0; i < n; i++) {
		if (slots[i].used != 0 &&
		    memcmp(slots[i].name, name, HASH_LEN) == 0) {
			*at = i;
			return 1;
		}
		if (slots[i].used < slots[*at].used)
			*at = i;
	}
	return 0;
}

static void
touch(struct quorum_ahead *a, struct slot *slot, const u_char name[HASH_LEN])
{
	memcpy(slot->name, name, sizeof(slot->name));
	slot->used = ++a->clock;
}

static void
release(struct tables *t)
{
	if (t != NULL && --t->holders == 0)
		free(t);
}

/* It is called with the lock held, and lets go of it while it computes. */
static struct tables *
hold_tables(struct quorum_ahead *a, const struct quorum_recipe *recipe,
    u_int *work)
{
	struct tables *t;
	size_t i;

	if (!find(a->table_slots, QUORUM_AHEAD_PROVERS, recipe->setup, &i)) {
		pthread_mutex_unlock(&a->lock);
		t = xmalloc(sizeof(*t));
		t->holders = 1;
		quorum_prover_make(&t->prover, recipe);
		*work += PROVER_WORK;
		pthread_mutex_lock(&a->lock);
		a->counts.provers++;
		find(a->table_slots, QUORUM_AHEAD_PROVERS, recipe->setup, &i);
		release(a->tables[i]);
		a->tables[i] = t;
	}
	touch(a, &a->table_slots[i], recipe->setup);
	a->tables[i]->holders++;
	return a->tables[i];
}

static void
nonce_name(u_char name[HASH_LEN], const struct quorum_recipe *recipe)
{
	struct hash h;

	live_transcript_start(&h, "larchd-v2 nonce", recipe->setup);
	quorum_place_hash(&h, &recipe->place);
	hash_string(&h, recipe->r0, sizeof(recipe->r0));
	hash_final(&h, name);
}

/* As quorum_ahead_nonce(), but with the lock as hold_tables() has it. */
static u_int
fetch(struct quorum_ahead *a, struct quorum_nonce *nonce,
    const struct quorum_recipe *recipe, int last)
{
	u_char name[HASH_LEN];
	struct tables *t;
	u_int work = 0;
	size_t i;

	nonce_name(name, recipe);
	if (!find(a->nonce_slots, QUORUM_AHEAD_NONCES, name, &i)) {
		t = hold_tables(a, recipe, &work);
		pthread_mutex_unlock(&a->lock);
		quorum_nonce_make(nonce, &t->prover, recipe);
		work++;
		pthread_mutex_lock(&a->lock);
		release(t);
		find(a->nonce_slots, QUORUM_AHEAD_NONCES, name, &i);
		a->nonces[i] = *nonce;
	}
	*nonce = a->nonces[i];
	touch(a, &a->nonce_slots[i], name);
	if (last)
		a->nonce_slots[i].used = 0;
	return work;
}

u_int
quorum_ahead_nonce(struct quorum_ahead *a, struct quorum_nonce *nonce,
    const struct quorum_recipe *recipe, int last)
{
	u_int work;

	pthread_mutex_lock(&a->lock);
	if ((work = fetch(a, nonce, recipe, last)) != 0)
		a->counts.late++;
	pthread_mutex_unlock(&a->lock);
	return work;
}

void
quorum_ahead_order(struct quorum_ahead *a, const struct quorum_recipe *recipe)
{
	pthread_mutex_lock(&a->lock);
	if (a->running && a->waiting < QUORUM_AHEAD_ORDERS) {
		a->orders[(a->first + a->waiting++) % QUORUM_AHEAD_ORDERS] =
		    *recipe;
		pthread_cond_signal(&a->wake);
	}
	pthread_mutex_unlock(&a->lock);
}

static void *
serve(void *ctx)
{
	struct quorum_ahead *a = ctx;
	struct quorum_recipe *recipe;
	struct quorum_nonce nonce;

	if (a->prepare != NULL)
		a->prepare();
	pthread_mutex_lock(&a->lock);
	while (a->running) {
		if (a->waiting == 0) {
			pthread_cond_wait(&a->wake, &a->lock);
			continue;
		}
		recipe = &a->orders[a->first];
		if (fetch(a, &nonce, recipe, 0) != 0)
			a->counts.prepared++;
		explicit_bzero(recipe, sizeof(*recipe));
		a->first = (a->first + 1) % QUORUM_AHEAD_ORDERS;
		a->waiting--;
	}
	pthread_mutex_unlock(&a->lock);
	return NULL;
}

struct quorum_ahead *
quorum_ahead_new(void)
{
	struct quorum_ahead *a = xcalloc(1, sizeof(*a));

	pthread_mutex_init(&a->lock, NULL);
	pthread_cond_init(&a->wake, NULL);
	return a;
}

void
quorum_ahead_start(struct quorum_ahead *a, void (*prepare)(void))
{
	sigset_t all, old;
	int r;

	if ((a->orders = sodium_allocarray(QUORUM_AHEAD_ORDERS,
	    sizeof(*a->orders))) == NULL)
		fatal_f("out of memory");
	a->prepare = prepare;
	a->running = 1;
	/* Signals are for the event loop. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	if ((r = pthread_create(&a->thread, NULL, serve, a)) != 0)
		fatal("cannot start the maker of nonces: %s", strerror(r));
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

void
quorum_ahead_free(struct quorum_ahead *a)
{
	size_t i;

	if (a->orders != NULL) {
		pthread_mutex_lock(&a->lock);
		a->running = 0;
		pthread_cond_signal(&a->wake);
		pthread_mutex_unlock(&a->lock);
		pthread_join(a->thread, NULL);
		sodium_free(a->orders);
	}
	for (i = 0; i < QUORUM_AHEAD_PROVERS; i++)
		release(a->tables[i]);
	pthread_cond_destroy(&a->wake);
	pthread_mutex_destroy(&a->lock);
	free(a);
}

void
quorum_ahead_count(struct quorum_ahead *a, struct quorum_ahead_counts *counts)
{
	pthread_mutex_lock(&a->lock);
	*counts = a->counts;
	pthread_mutex_unlock(&a->lock);
}

/* SPDX-License-Identifier: ISC */
/* Plays every part of a run. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/math/curve.h"
#include "larch/math/shamir.h"
#include "regress/unittests/threshold/play.h"

#define MUST(condition)	((condition) ? (void)0 : broken(#condition))

const struct larch_key *play_remote;
u_char play_device[LARCH_ID_LEN], play_epoch[LARCH_HASH_LEN];

__attribute__((noreturn)) static void
broken(const char *what)
{
	fprintf(stderr, "play.c: failed: %s\n", what);
	abort();
}

struct sshbuf *
play_copy(const struct sshbuf *b)
{
	struct sshbuf *copy = sshbuf_new();

	MUST(copy != NULL && sshbuf_putb(copy, b) == 0);
	return copy;
}

void
play_identity(struct larch_key *key, char log)
{
	const u_char seed[LARCH_SEED_LEN] = { 'l', log };

	if (log == 'u')
		*key = *play_remote;
	else
		larch_key_from_seed(key, seed);
}

static void
log_id(u_char id[LARCH_HASH_LEN], char log)
{
	struct larch_key key;

	play_identity(&key, log);
	larch_log_id(key.public, id);
}

void
play_share(struct sharing *s, const char *logs)
{
	struct scalar terms[SHAMIR_MAX_TERMS], share;
	size_t i, n = strlen(logs);

	s->logs = logs;
	for (i = 0; i < SHAMIR_MAX_TERMS; i++)
		scalar_random(&terms[i]);
	MUST(curve_mul(s->point, terms, NULL, NULL) == 0);
	for (i = 0; i < n; i++) {
		shamir_share(&share, terms, n / 2 + 1, i);
		scalar_store(s->shares[i], &share);
	}
}

static int
act(void *actor, struct run *run, struct run_turn *t)
{
	struct actor *a = actor;

	if (a->protocol(a->state, run, t) != 0)
		return -1;
	if (a->play->on_turn != NULL)
		a->play->on_turn(a, t);
	return 0;
}

static struct run_description *
describe(struct play *p, enum run_kind kind, const char *logs, uint32_t quorum,
    uint32_t count)
{
	struct run_description *d = &p->courier.description;

	memset(p, 0, sizeof(*p));
	*d = (struct run_description){
		.kind = kind, .quorum = quorum, .count = count
	};
	if (kind != RUN_DEAL)
		memcpy(d->device, play_device, sizeof(d->device));
	memcpy(d->epoch, play_epoch, sizeof(d->epoch));
	for (; logs[d->nlogs] != '\0'; d->nlogs++)
		log_id(d->logs[d->nlogs], logs[d->nlogs]);
	return d;
}

/* Begins the run at a log, unless it has already, and returns its actor. */
static struct actor *
cast(struct play *p, char log, run_protocol *protocol)
{
	const struct run_description *d = &p->courier.description;
	u_char id[LARCH_HASH_LEN];
	struct actor *a;
	int party;

	log_id(id, log);
	MUST((party = run_party_find(d, id)) >= 0);
	if ((a = &p->actors[party])->play != NULL)
		return a;
	a->play = p;
	a->name = log;
	a->protocol = protocol;
	play_identity(&a->identity, log);
	MUST(run_begin(&a->run, d, &a->identity, act, a) == 0);
	p->courier.hellos[party] = a->run.hello;
	return a;
}

void
play_keygen(struct play *p, const char *logs)
{
	describe(p, RUN_KEYGEN, logs, 0, 0);
	for (; *logs != '\0'; logs++)
		MUST((cast(p, *logs, keygen_step)->state =
		    calloc(1, sizeof(struct keygen))) != NULL);
}

void
play_presign(struct play *p, const struct sharing *s, uint32_t quorum,
    uint32_t count)
{
	size_t i;

	describe(p, RUN_PRESIGN, s->logs, quorum, count);
	for (i = 0; s->logs[i] != '\0'; i++)
		MUST((cast(p, s->logs[i], presign_step)->state =
		    presign_new(count, s->shares[i], s->point)) != NULL);
}

static struct reshare *
cast_in_deal(struct play *p, char log, const struct sharing *keys, uint32_t n)
{
	struct actor *a = cast(p, log, reshare_step);
	struct reshare *r;
	uint32_t i;

	if (a->state != NULL)
		return a->state;
	MUST((a->state = r = reshare_new(n)) != NULL);
	for (i = 0; i < n; i++)
		memcpy(r->keys[i].point, keys[i].point, LARCH_POINT_LEN);
	return r;
}

void
play_deal(struct play *p, const struct sharing *keys, uint32_t nkeys,
    uint32_t dealers, const char *logs)
{
	struct run_description *d = describe(p, RUN_DEAL, logs, dealers, 0);
	struct reshare *r;
	uint32_t i, j;

	RUN_FOREACH(i, dealers)
		log_id(d->dealers[i], keys->logs[i]);
	for (; *logs != '\0'; logs++)
		cast_in_deal(p, *logs, keys, nkeys);
	RUN_FOREACH(i, dealers) {
		r = cast_in_deal(p, keys->logs[i], keys, nkeys);
		for (j = 0; j < nkeys; j++)
			memcpy(r->keys[j].share, keys[j].shares[i],
			    LARCH_SCALAR_LEN);
	}
}

static void
step_actor(struct play *p, uint32_t party, struct run_output *out)
{
	struct actor *a = &p->actors[party];
	struct run_letter *l;
	struct run_input in;

	courier_input(&p->courier, party, &in);
	in.opened = play_copy(in.opened);
	for (l = in.mail.letters; l < in.mail.letters + in.mail.count; l++)
		l->sealed = play_copy(l->sealed);
	if (p->on_input != NULL)
		p->on_input(a, &in);
	if ((a->name == 'u' ? p->remote(&in, out) :
	    run_step(&a->run, &in, out)) != 0)
		p->failed |= RUN_BIT(party);
	else if (p->on_output != NULL)
		p->on_output(a, out);
	if (a->run.done)
		p->done |= RUN_BIT(party);
	run_mail_clear(&in.mail);
	sshbuf_free(in.opened);
}

int
play_step(struct play *p)
{
	struct run_output out[RUN_MAX_PARTIES];
	uint32_t i;
	int r;

	memset(out, 0, sizeof(out));
	RUN_FOREACH(i, courier_parties(&p->courier))
		step_actor(p, i, &out[i]);
	r = p->failed != 0 ? -1 : courier_advance(&p->courier, out);
	for (i = 0; i < RUN_MAX_PARTIES; i++)
		run_output_clear(&out[i]);
	return r;
}

int
play_until(struct play *p, uint32_t round)
{
	while (p->courier.round < round && courier_parties(&p->courier) != 0) {
		if (play_step(p) != 0)
			return -1;
	}
	return 0;
}

int
play_all(struct play *p)
{
	return play_until(p, UINT32_MAX);
}

void
play_clear(struct play *p)
{
	struct actor *a;

	for (a = p->actors; a < p->actors + RUN_MAX_PARTIES; a++) {
		if (a->protocol == presign_step)
			presign_free(a->state);
		else if (a->protocol == reshare_step)
			reshare_free(a->state);
		else
			free(a->state);
		run_clear(&a->run);
	}
	courier_clear(&p->courier);
	memset(p, 0, sizeof(*p));
}

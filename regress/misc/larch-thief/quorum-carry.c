/* SPDX-License-Identifier: ISC */
/* The thief as the carrier of runs, in which it changes or drops anything. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log.h"
#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/math/curve-many.h"
#include "larch/relay/message.h"
#include "larch/threshold/courier.h"
#include "larch/threshold/presign.h"
#include "regress/misc/larch-thief/quorum.h"

#define BATCH		2

/* With their work, these stay within what a log allows a device at once. */
#define LARGE_RUNS	40

struct smuggling {
	struct gang *gang;
	uint32_t all;
	struct courier courier;
	struct larch_reply replies[LARCH_MAX_LOGS];
};

enum trick {
	OMIT, REPEAT, UNSEAL, REFLECT, REPLAY, STEP_AGAIN, NTRICKS
};

static const char * const complaints[NTRICKS] = {
	[OMIT] = "its message is missing",
	[REPEAT] = "its message is repeated",
	[UNSEAL] = "its message does not open",
	[REFLECT] = "its message does not open",
	[REPLAY] = "its message does not open",
	[STEP_AGAIN] = "repeated or out of turn",
};

/* The last letter that the victim got in each round of an honest run. */
static struct sshbuf *recorded[RUN_MAX_ROUND + 1];

static struct smuggling *
plan(struct gang *g)
{
	struct smuggling *s = xcalloc(1, sizeof(*s));
	struct run_description *d = &s->courier.description;
	uint32_t i;

	s->gang = g;
	s->all = g->liars | g->honest;
	*d = (struct run_description){
		.kind = RUN_PRESIGN, .nlogs = g->device->nlinks, .count = BATCH,
		.quorum = g->liars | RUN_BIT(__builtin_ctz(g->honest))
	};
	memcpy(d->device, g->device->state.enrolment.device, LARCH_ID_LEN);
	memcpy(d->epoch, g->device->epoch, sizeof(d->epoch));
	for (i = 0; i < d->nlogs; i++)
		memcpy(d->logs[i], g->device->links[i].view.log.id,
		    LARCH_HASH_LEN);
	return s;
}

static void
discard(struct smuggling *s)
{
	size_t i;

	for (i = 0; i < LARCH_MAX_LOGS; i++)
		larch_reply_clear(&s->replies[i]);
	courier_clear(&s->courier);
	free(s);
}

static int
send_to(struct smuggling *s, uint32_t party, const struct larch_request *req)
{
	larch_reply_clear(&s->replies[party]);
	return gang_send(s->gang, party, req, &s->replies[party]);
}

/* Gives these logs the description, and returns those that take it. */
static uint32_t
greet(struct smuggling *s, uint32_t logs)
{
	struct larch_request req = { .route = LARCH_RUN_BEGIN };
	uint32_t i, willing = 0;

	larch_run_begin_of(&req)->description = s->courier.description;
	RUN_FOREACH(i, logs) {
		if (send_to(s, i, &req) != LARCH_OK)
			continue;
		s->courier.hellos[i] =
		    larch_run_hello_of(&s->replies[i])->hello;
		willing |= RUN_BIT(i);
	}
	return willing;
}

static struct run_input *
next_step(struct larch_request *req, const struct smuggling *s, uint32_t party)
{
	*req = (struct larch_request){ .route = LARCH_RUN_STEP };
	courier_input(&s->courier, party, &larch_run_step_of(req)->input);
	return &larch_run_step_of(req)->input;
}

/* Returns the logs that take the step. It goes on only if all do. */
static uint32_t
step(struct smuggling *s)
{
	struct run_output outputs[RUN_MAX_PARTIES] = { 0 }, *theirs;
	struct larch_request req;
	uint32_t i, willing = 0;

	RUN_FOREACH(i, s->all) {
		next_step(&req, s, i);
		if (send_to(s, i, &req) == LARCH_OK)
			willing |= RUN_BIT(i);
	}
	if (willing != s->all)
		return willing;
	RUN_FOREACH(i, s->all) {
		theirs = &larch_run_answer_of(&s->replies[i])->output;
		outputs[i] = *theirs;
		memset(theirs, 0, sizeof(*theirs));
	}
	REQUIRE(courier_advance(&s->courier, outputs) == 0);
	return willing;
}

/* Carries a new run honestly, until the step of this round is next. */
static struct smuggling *
reach(struct gang *g, uint32_t round)
{
	struct smuggling *s = plan(g);

	REQUIRE(greet(s, s->all) == s->all);
	while (s->courier.round < round)
		REQUIRE(step(s) == s->all);
	return s;
}

struct smuggling *
smuggling_begin(struct gang *g)
{
	return reach(g, RUN_MAX_ROUND);
}

uint32_t
smuggling_end(struct smuggling *s)
{
	uint32_t willing = step(s);

	discard(s);
	return willing;
}

uint32_t
smuggling_offer(struct gang *g)
{
	struct smuggling *s = plan(g);
	uint32_t willing = greet(s, s->all);

	discard(s);
	return willing;
}

static void
require_complaint(const struct smuggling *s, uint32_t party, const char *text)
{
	const struct larch_reply *rep = &s->replies[party];

	if (rep->error != LARCH_ERR_CONFLICT || strstr(rep->text, text) == NULL)
		fatal("round %u: log %u said \"%s\", and not \"%s\"",
		    s->courier.round, party + 1, rep->text, text);
}

static struct sshbuf *
letter_between(struct smuggling *s, uint32_t from, uint32_t to)
{
	const struct run_mail *m = &s->courier.last[from].mail;

	return m->letters[to < from ? to : to - 1].sealed;
}

/* The last step installs the batch, and does so only once. */
static void
record_honest_run(struct gang *g, uint32_t victim)
{
	struct smuggling *s = reach(g, 1);
	struct larch_request req;
	struct run_mail *m;
	uint32_t round;

	for (round = 1; round <= RUN_MAX_ROUND; round++) {
		m = &next_step(&req, s, victim)->mail;
		REQUIRE((recorded[round] = sshbuf_new()) != NULL &&
		    sshbuf_putb(recorded[round],
		    m->letters[m->count - 1].sealed) == 0);
		if (round < RUN_MAX_ROUND)
			REQUIRE(step(s) == s->all);
	}
	REQUIRE(send_to(s, victim, &req) == LARCH_OK);
	send_to(s, victim, &req);
	require_complaint(s, victim, "no run");
	discard(s);
}

/* Tampers with a letter for the victim, which must name its sender. */
static void
play(struct gang *g, uint32_t victim, uint32_t round, enum trick trick)
{
	struct smuggling *s = reach(g, round);
	struct larch_request req;
	struct run_mail *m = &next_step(&req, s, victim)->mail;
	struct run_letter *l = &m->letters[m->count - 1];
	char text[LARCH_MAX_TEXT + 1];

	snprintf(text, sizeof(text), "round %u, log %u: %s", round, l->from + 1,
	    complaints[trick]);
	if (trick == OMIT)
		m->count--;
	else if (trick == REPEAT)
		m->letters[m->count++] = *l;
	else if (trick == UNSEAL)
		sshbuf_mutable_ptr(l->sealed)[0] ^= 1;
	else if (trick == REFLECT)
		l->sealed = letter_between(s, victim, l->from);
	else if (trick == REPLAY)
		l->sealed = recorded[round];
	else
		REQUIRE(send_to(s, victim, &req) == LARCH_OK);
	send_to(s, victim, &req);
	require_complaint(s, victim,
	    trick == STEP_AGAIN ? complaints[trick] : text);

	/* The true step comes too late. */
	next_step(&req, s, victim);
	send_to(s, victim, &req);
	require_complaint(s, victim, "no run");
	discard(s);
}

/* Every log gets the same wrong opening, so only the arithmetic can tell. */
static void
open_wrongly(struct gang *g, uint32_t round, int nonce, const char *complaint)
{
	struct smuggling *s = reach(g, round);
	u_char *opened = sshbuf_mutable_ptr(s->courier.opened);
	uint32_t i;

	if (nonce)
		REQUIRE(curve_mul_each(opened + BATCH * LARCH_SCALAR_LEN,
		    &scalar_one, 1) == 0);
	else
		opened[LARCH_SCALAR_LEN - 1] ^= 1;
	while (step(s) == s->all)
		REQUIRE(s->courier.round <= RUN_MAX_ROUND);
	RUN_FOREACH(i, g->honest)
		require_complaint(s, i, complaint);
	discard(s);
}

/* It would leave one presignature with two quorums, one for each honest log. */
static void
promise_each_log_the_batch(struct gang *g)
{
	struct smuggling *s = plan(g);
	uint32_t i;

	REQUIRE(greet(s, g->liars) == g->liars);
	RUN_FOREACH(i, g->honest) {
		s->courier.description.quorum = g->liars | RUN_BIT(i);
		REQUIRE(greet(s, RUN_BIT(i)) != 0);
	}
	REQUIRE((step(s) & g->honest) == 0);
	RUN_FOREACH(i, g->honest)
		require_complaint(s, i, "its hello is not valid");
	discard(s);
}

/* With a key of its own in a hello, the thief could read the letters. */
static void
stand_between(struct gang *g, uint32_t victim)
{
	struct smuggling *s = reach(g, 0);
	uint32_t i;

	arc4random_buf(s->courier.hellos[victim].key, RUN_KEY_LEN);
	REQUIRE((step(s) & g->honest) == 0);
	RUN_FOREACH(i, g->honest)
		require_complaint(s, i, "its hello is not valid");
	discard(s);
}

static void
ask_for_other_runs(struct gang *g, uint32_t victim)
{
	struct smuggling *s = plan(g);
	struct run_description *d = &s->courier.description, real = *d;
	uint32_t i;

	arc4random_buf(d->logs[d->nlogs - 1], LARCH_HASH_LEN);
	REQUIRE(greet(s, RUN_BIT(victim)) == 0);
	printf("refused: a log of the thief's own\n");

	*d = real;
	d->kind = RUN_KEYGEN;
	d->quorum = d->count = 0;
	greet(s, RUN_BIT(victim));
	require_complaint(s, victim, "has its key already");
	printf("refused: a new key for the device\n");

	*d = real;
	d->kind = RUN_DEAL;
	d->count = 0;
	memset(d->device, 0, sizeof(d->device));
	RUN_FOREACH(i, d->quorum)
		memcpy(d->dealers[i], d->logs[i], LARCH_HASH_LEN);
	greet(s, RUN_BIT(victim));
	require_complaint(s, victim, "only the owner");
	printf("refused: a dealing\n");
	discard(s);
}

void
quorum_carry(char **args)
{
	struct gang *g = gang_form(args);
	uint32_t round, victim = __builtin_ctz(g->honest);
	uint32_t batches = gang_batches(g) + 1;
	enum trick trick;

	record_honest_run(g, victim);
	REQUIRE(gang_batches(g) == batches);
	for (round = 1; round <= RUN_MAX_ROUND; round++) {
		for (trick = 0; trick < NTRICKS; trick++) {
			if (trick != STEP_AGAIN || round < RUN_MAX_ROUND)
				play(g, victim, round, trick);
		}
	}
	printf("refused: each trick with a letter, in each round\n");
	open_wrongly(g, PRESIGN_OPEN_NONCES, 1, "a nonce does not fit");
	open_wrongly(g, PRESIGN_OPEN_NONCES, 0, "the inverse of a nonce");
	open_wrongly(g, PRESIGN_OPEN_PRODUCTS, 0, "a product with the key");
	printf("refused: a wrong R0, w or M\n");
	promise_each_log_the_batch(g);
	printf("refused: one batch for two quorums\n");
	stand_between(g, victim);
	printf("refused: a hello with the thief's key\n");
	ask_for_other_runs(g, victim);
	REQUIRE(gang_batches(g) == batches);
}

static void
hang_up(struct smuggling *s)
{
	uint32_t i;

	RUN_FOREACH(i, s->all)
		larch_client_close(s->gang->logs[i].client);
	discard(s);
}

/* Leaves a run before each step, and many of the largest at their start. */
void
quorum_abandon(char **args)
{
	struct gang *g = gang_form(args);
	struct smuggling *s;
	uint32_t i;

	for (i = 0; i <= RUN_MAX_ROUND; i++)
		hang_up(reach(g, i));
	for (i = 0; i < LARGE_RUNS; i++) {
		s = plan(g);
		s->courier.description.count = RUN_MAX_BATCH;
		REQUIRE(greet(s, g->honest) == g->honest);
		/* The next begin on the same connection must free it too. */
		if (i % 2 == 0)
			discard(s);
		else
			hang_up(s);
	}
	printf("%d\n", RUN_MAX_ROUND + 1 + LARGE_RUNS);
}

/* SPDX-License-Identifier: ISC */
/*
 * What the carrier accepts, and whom it blames. The client's functions are
 * replaced here, and lead to logs that have an engine but no store.
 */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/device/carrier.h"
#include "larch/relay/message.h"
#include "regress/unittests/threshold/tests.h"

#define BEGIN	UINT32_MAX	/* in the place of a round */

enum misdeed {
	NONE, SILENCE, REFUSE, SLANDER, BAD_HELLO, DROP, REPEAT, FORGE, GARBLE,
	LONG_PART, BAD_POINT, BIG_SCALAR, WRONG_SCALAR, UNFINISHED, UNSIGNED,
	OTHER_RESULT, NO_ACKNOWLEDGEMENT, SPLIT_SEEDS
};

static struct larch_log logs[RUN_MAX_PARTIES];
static struct larch_client clients[RUN_MAX_PARTIES];
static struct larch_notice notice, untouched;
static struct larch_carrier carrier;
static int closed;

static enum misdeed misdeed;
static uint32_t culprit, when;

static void
answer_step(struct actor *a, const struct run_input *in,
    struct larch_reply *rep)
{
	struct larch_run_answer *answer = larch_run_answer_of(rep);
	const struct run_description *d = &a->run.description;

	if (run_step(&a->run, in, &answer->output) != 0) {
		rep->error = LARCH_ERR_CONFLICT;
		run_fault_format(rep->text, &a->run.fault);
		return;
	}
	if (!a->run.done || a->run.self >= d->nlogs)
		return;
	answer->finished = 1;
	memcpy(answer->result.transcript, a->run.transcript, LARCH_HASH_LEN);
	if (d->kind == RUN_KEYGEN)
		memcpy(answer->result.point,
		    ((struct keygen *)a->state)->point, LARCH_POINT_LEN);
	run_result_sign(&answer->result, a->run.id, &a->identity);
	larch_acknowledgement_make(&answer->acknowledgement, d->epoch,
	    a->run.transcript, &a->identity);
}

static void
misbehave(struct actor *actor, struct larch_reply *rep)
{
	struct larch_run_answer *a = larch_run_answer_of(rep);
	struct run_mail *m = &a->output.mail;
	struct sshbuf *part = a->output.part;
	struct run_fault f = { RUN_BAD_SEAL, when, 0 };
	uint32_t i;

	switch (misdeed) {
	case SLANDER:
		rep->error = LARCH_ERR_CONFLICT;
		run_fault_format(rep->text, &f);
		break;
	case REFUSE:
		rep->error = LARCH_ERR_SUSPENDED;
		break;
	case BAD_HELLO:
		larch_run_hello_of(rep)->hello.key[0] ^= 1;
		break;
	case DROP:
		m->count--;
		break;
	case REPEAT:
		m->letters[1].to = m->letters[0].to;
		break;
	case FORGE:
		m->letters[1].from = 0;
		break;
	case GARBLE:
		for (i = 0; i < m->count; i++)
			sshbuf_mutable_ptr(m->letters[i].sealed)[0] ^= 1;
		break;
	case LONG_PART:
		ASSERT_INT_EQ(sshbuf_put_u8(part, 0), 0);
		break;
	case BAD_POINT:
		sshbuf_mutable_ptr(part)[sshbuf_len(part) - 1] ^= 1;
		break;
	case BIG_SCALAR:
		memset(sshbuf_mutable_ptr(part), 0xff, LARCH_SCALAR_LEN);
		break;
	case WRONG_SCALAR:
		add_to(part, 0, &scalar_one);
		break;
	case UNFINISHED:
		a->finished = 0;
		break;
	case UNSIGNED:
		a->result.signature[0] ^= 1;
		break;
	case OTHER_RESULT:
		a->result.point[9] ^= 1;
		run_result_sign(&a->result, actor->run.id, &actor->identity);
		break;
	case NO_ACKNOWLEDGEMENT:
		larch_acknowledgement_make(&a->acknowledgement, carrier.epoch,
		    NULL, &actor->identity);
		break;
	case NONE:
	case SILENCE:
	case SPLIT_SEEDS:
		break;
	}
}

int
larch_exchange(struct larch_client *c, const struct larch_request *req,
    struct larch_reply *rep)
{
	const struct run_input *in = &larch_run_step_of(req)->input;
	struct actor *a = &play.actors[c - clients];
	int begins = req->route == LARCH_RUN_BEGIN ||
	    req->route == LARCH_OWNER_RUN_BEGIN;
	int due = a->run.self == culprit &&
	    when == (begins ? BEGIN : in->round);

	ASSERT_INT_EQ(larch_route_signer(req->route), carrier.by);
	*rep = (struct larch_reply){ .route = req->route };
	if (due && misdeed == SILENCE)
		return larch_fail(c->notice, "Cannot reach %s.", c->log->url);
	if (begins)
		larch_run_hello_of(rep)->hello = a->run.hello;
	else
		answer_step(a, in, rep);
	if (due)
		misbehave(a, rep);
	return 0;
}

void
larch_client_close(struct larch_client *c)
{
	closed |= RUN_BIT(c - clients);
}

uint32_t
larch_client_fit(const struct larch_client *c, size_t size, uint32_t max)
{
	return c->pace / size < max ? c->pace / size : max;
}

/* Log 2 gets other seeds than the rest, so that all of them differ from it. */
static void
split_seeds(struct actor *a, struct run_turn *t)
{
	size_t i;

	if (a->run.self != culprit || t->round != 0)
		return;
	for (i = 0; i < sshbuf_len(t->out[2]); i++)
		sshbuf_mutable_ptr(t->out[2])[i] ^= 1;
}

/* Returns the carrier's result, after checking what it gave. */
static int
carry(enum script script, enum misdeed what, uint32_t who, uint32_t round)
{
	const struct run_description *d = &play.courier.description;
	struct larch_client *source[LARCH_MAX_LOGS] = { NULL };
	struct larch_seal seals[LARCH_MAX_LOGS];
	const struct actor *first = play.actors;
	u_char out[LARCH_POINT_LEN];
	uint32_t i;
	int r;

	begin(script);
	if (what == SPLIT_SEEDS)
		play.on_turn = split_seeds;
	misdeed = what;
	culprit = who;
	when = round;
	closed = 0;
	notice.text[0] = '\0';
	carrier = (struct larch_carrier){
		.count = d->nlogs, .notice = &notice,
		.by = d->kind == RUN_DEAL ? LARCH_BY_OWNER : LARCH_BY_DEVICE
	};
	for (i = 0; i < run_parties(d); i++) {
		snprintf(logs[i].url, sizeof(logs[i].url), "https://log%u", i);
		memcpy(logs[i].id, run_party_id(d, i), LARCH_HASH_LEN);
		clients[i] = (struct larch_client){
			.log = &logs[i], .notice = &untouched
		};
		if (i < d->nlogs)
			carrier.clients[i] = &clients[i];
	}
	RUN_FOREACH(i, d->kind == RUN_DEAL ? d->quorum : 0)
		source[i] = &clients[run_party_find(d, d->dealers[i])];

	if (d->kind == RUN_KEYGEN) {
		if ((r = larch_carry_keygen(&carrier, out)) == 0)
			ASSERT_MEM_EQ(out,
			    ((struct keygen *)first->state)->point,
			    sizeof(out));
	} else if (d->kind == RUN_PRESIGN) {
		if ((r = larch_carry_presign(&carrier, d->quorum, d->count,
		    out)) == 0)
			ASSERT_MEM_EQ(out, first->run.id, LARCH_HASH_LEN);
	} else {
		r = larch_carry_deal(&carrier, source, d->quorum, out, seals);
		for (i = 0; r == 0 && i < d->nlogs; i++)
			ASSERT_INT_EQ(larch_acknowledgement_verify(&seals[i],
			    d->epoch, out, d->logs[i]), 0);
	}
	ASSERT_STRING_EQ(untouched.text, "");
	ASSERT_PTR_EQ(clients[0].notice, &untouched);
	ASSERT_INT_EQ(closed, r == 0 ? 0 : RUN_FIRST(run_parties(d)));
	return r;
}

/* The notice must have these words, and name these parties and no other. */
static void
check_named(uint32_t parties, const char *words)
{
	uint32_t i, n = run_parties(&play.courier.description);

	if (strstr(notice.text, words) == NULL)
		ASSERT_STRING_EQ(notice.text, words);
	for (i = 0; i < n; i++)
		ASSERT_INT_EQ(strstr(notice.text, logs[i].url) != NULL,
		    (parties & RUN_BIT(i)) != 0);
	ASSERT_U32_EQ(carrier.suspects, parties & RUN_FIRST(carrier.count));
}

static void
blames(enum script script, enum misdeed what, uint32_t who, uint32_t round,
    const char *words)
{
	ASSERT_INT_EQ(carry(script, what, who, round), -1);
	check_named(RUN_BIT(who), words);
	ASSERT_INT_EQ(carrier.in_doubt,
	    round == run_last_round(&play.courier.description));
}

void
test_carrier(void)
{
	enum script script;
	uint32_t round;

	TEST_START("the carrier gives each run's result");
	for (script = 0; script < NSCRIPTS; script++) {
		ASSERT_INT_EQ(carry(script, NONE, 0, 0), 0);
		ASSERT_STRING_EQ(notice.text, "");
		ASSERT_INT_EQ(carrier.in_doubt, 0);
	}
	TEST_DONE();

	TEST_START("it names a log that fails, in each round");
	blames(PRESIGN_3, SILENCE, 2, BEGIN, "Cannot reach");
	ASSERT_INT_EQ(carrier.error, LARCH_OK);
	blames(PRESIGN_3, REFUSE, 1, BEGIN, "suspended");
	ASSERT_INT_EQ(carrier.error, LARCH_ERR_SUSPENDED);
	blames(KEYGEN_3, BAD_HELLO, 1, BEGIN, "its hello is not valid");
	for (round = 0; round <= RUN_MAX_ROUND; round++) {
		blames(PRESIGN_3, SILENCE, round % 3, round, "Cannot reach");
		blames(PRESIGN_3, LONG_PART, 1, round, "is malformed");
	}
	for (round = 0; round < 4; round++) {
		blames(KEYGEN_3, DROP, 1, round, "is missing");
		blames(KEYGEN_3, REPEAT, 2, round, "is repeated");
		blames(KEYGEN_3, FORGE, 2, round, "is misaddressed");
	}
	blames(KEYGEN_5, GARBLE, 3, 1, "round 2, because of the log");
	blames(PRESIGN_3, BAD_POINT, 1, PRSS_READY, "is malformed");
	blames(PRESIGN_3, BIG_SCALAR, 2, PRSS_READY, "is malformed");
	TEST_DONE();

	TEST_START("it takes a result only if all logs signed the same");
	blames(KEYGEN_3, UNFINISHED, 2, 4, "is malformed");
	blames(KEYGEN_3, UNSIGNED, 1, 4, "is malformed");
	blames(KEYGEN_3, OTHER_RESULT, 0, 4, "another transcript");
	blames(KEYGEN_5, OTHER_RESULT, 4, 4, "another transcript");
	blames(DEAL_1_3, NO_ACKNOWLEDGEMENT, 2, 2, "is malformed");
	TEST_DONE();

	TEST_START("it names a dealer by its place in the source");
	blames(DEAL_3_5, SILENCE, 5, BEGIN, "Cannot reach");
	ASSERT_U32_EQ(carrier.source_suspects, 0x01);
	blames(DEAL_3_5, BAD_POINT, 5, 0, "other values");
	ASSERT_U32_EQ(carrier.source_suspects, 0x01);
	blames(DEAL_3_5, DROP, 2, 0, "is missing");
	ASSERT_U32_EQ(carrier.source_suspects, 0x04);
	TEST_DONE();

	TEST_START("one of five logs cannot set the others against a second");
	ASSERT_INT_EQ(carry(KEYGEN_5, SPLIT_SEEDS, 0, 0), -1);
	check_named(0, "cannot tell which");
	TEST_DONE();

	TEST_START("one log's word does not convict another");
	ASSERT_INT_EQ(carry(KEYGEN_3, SLANDER, 2, 1), -1);
	check_named(0x05, "One of the two is at fault");
	ASSERT_INT_EQ(carry(PRESIGN_3, WRONG_SCALAR, 2, PRSS_READY), -1);
	check_named(0, "cannot tell which");
	TEST_DONE();

	TEST_START("a batch fits the slowest link");
	clients[0].pace = clients[1].pace = clients[2].pace = LARCH_MAX_REPLY;
	ASSERT_U32_EQ(larch_carry_fit(&carrier, 5), 5);
	ASSERT_U32_EQ(larch_carry_fit(&carrier, 9999), RUN_MAX_BATCH);
	clients[1].pace = (size_t)20 * PRESIGN_WIRE_LEN;
	ASSERT_U32_EQ(larch_carry_fit(&carrier, 9999), 20);
	TEST_DONE();
}

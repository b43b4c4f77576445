/* SPDX-License-Identifier: ISC */
/* Fuzzes the messages of a run, and what a lying log may put into them. */

#include "includes.h"

#include "regress/fuzz/formats.h"

#include "larch/relay/message.h"
#include "regress/unittests/threshold/play.h"

#define NKINDS	3

extern LARCH_REQUEST_FORMAT(run_begin);
extern LARCH_REQUEST_FORMAT(run_step);

enum { BEGIN, STEP, ANSWER, NMESSAGES };

/* The step in which the first log lies, and what it says to whom. */
static uint32_t lie_round, victim;
static struct sshbuf *letter, *part;

static void
begin(struct play *p, u_int kind)
{
	struct sharing key;

	play_share(&key, "012");
	if (kind % NKINDS == 0)
		play_keygen(p, "012");
	else if (kind % NKINDS == 1)
		play_presign(p, &key, 0x03, 1);
	else
		play_deal(p, &key, 1, 0x03, "034");
}

/* Requests are coded without their signatures, which would hide the rest. */
static int
code(struct larch_codec c, u_int which, struct larch_request *req)
{
	req->route = which == BEGIN ? LARCH_RUN_BEGIN : LARCH_RUN_STEP;
	(which == BEGIN ? &larch_request_format_run_begin :
	    &larch_request_format_run_step)->code(&c, req);
	return larch_codec_end(&c);
}

static void
use_description(const struct run_description *d)
{
	uint32_t i, n = run_parties(d);

	REQUIRE(n <= RUN_MAX_PARTIES && run_writers(d, 1) < RUN_BIT(n));
	for (i = 0; i < n; i++)
		REQUIRE(run_party_find(d, run_party_id(d, i)) == (int)i);
}

int
run_relay_message(struct sshbuf *in)
{
	u_int which = fuzz_byte(in) % NMESSAGES;
	struct sshbuf *original = fuzz_copy(in), *again = fuzz_buffer();
	struct larch_request req = { 0 };
	struct larch_reply rep;
	struct run_fault f;
	int r;

	if (which == ANSWER) {
		if ((r = larch_reply_get(in, LARCH_RUN_STEP, &rep)) == 0) {
			OK(larch_reply_put(again, &rep));
			(void)run_fault_parse(&f, rep.text, 1);
		}
		larch_reply_clear(&rep);
	} else {
		if ((r = code((struct larch_codec)LARCH_CODEC_READ(in), which,
		    &req)) == 0)
			OK(code((struct larch_codec)LARCH_CODEC_WRITE(again),
			    which, &req));
		if (r == 0 && which == BEGIN)
			use_description(&larch_run_begin_of(&req)->description);
		larch_request_clear(&req);
	}
	REQUIRE(r != 0 || fuzz_equal(again, original));
	return r;
}

static void
seed_request(u_int which, struct larch_request *req)
{
	struct sshbuf *b = fuzz_buffer();

	OK(sshbuf_put_u8(b, which));
	OK(code((struct larch_codec)LARCH_CODEC_WRITE(b), which, req));
	fuzz_seed(b);
}

static void
seed_input(struct actor *a, struct run_input *in)
{
	struct larch_request req = { 0 };

	larch_run_step_of(&req)->input = *in;
	if (a->run.self == 0 && in->round < 2)
		seed_request(STEP, &req);
}

static void
seed_output(struct actor *a, struct run_output *out)
{
	struct larch_reply rep = { .route = LARCH_RUN_STEP };
	struct sshbuf *b = fuzz_buffer();

	if (a->run.self != 0 || (sshbuf_len(out->part) == 0 && !a->run.done))
		return;
	larch_run_answer_of(&rep)->output = *out;
	larch_run_answer_of(&rep)->finished = a->run.done;
	OK(sshbuf_put_u8(b, ANSWER));
	OK(larch_reply_put(b, &rep));
	fuzz_seed(b);
}

void
seed_relay_message(void)
{
	struct larch_request req = { 0 };
	struct play p;
	u_int kind;

	for (kind = 0; kind < NKINDS; kind++) {
		begin(&p, kind);
		larch_run_begin_of(&req)->description = p.courier.description;
		seed_request(BEGIN, &req);
		p.on_input = seed_input;
		p.on_output = seed_output;
		OK(play_all(&p));
		play_clear(&p);
	}
}

/* The input is XORed onto the true bytes, and sets their length. */
static void
overlay(struct sshbuf *b, const struct sshbuf *mask)
{
	size_t i, len = sshbuf_len(mask);

	while (sshbuf_len(b) < len)
		OK(sshbuf_put_u8(b, 0));
	OK(sshbuf_consume_end(b, sshbuf_len(b) - len));
	for (i = 0; i < len; i++)
		sshbuf_mutable_ptr(b)[i] ^= sshbuf_ptr(mask)[i];
}

static void
lie(struct actor *a, struct run_turn *t)
{
	if (a->run.self != 0 || t->round != lie_round)
		return;
	overlay(t->out[victim], letter);
	overlay(t->part, part);
}

/* Whatever the liar says, the other two never end with different results. */
int
run_relay_lie(struct sshbuf *in)
{
	u_int kind = fuzz_byte(in);
	struct play p;
	int r;

	lie_round = fuzz_byte(in) % RUN_MAX_ROUND;
	victim = 1 + fuzz_byte(in) % 2;
	if ((letter = fuzz_message(in)) == NULL ||
	    (part = fuzz_message(in)) == NULL)
		return -1;
	begin(&p, kind);
	p.on_turn = lie;
	if ((r = play_all(&p)) == 0)
		REQUIRE(memcmp(p.actors[1].run.transcript,
		    p.actors[2].run.transcript, LARCH_HASH_LEN) == 0);
	play_clear(&p);
	return r;
}

static struct sshbuf *
zeros_like(const struct sshbuf *b)
{
	struct sshbuf *zeros = fuzz_buffer();

	OK(sshbuf_putb(zeros, b));
	overlay(zeros, b);
	return zeros;
}

static void
seed_turn(struct actor *a, struct run_turn *t)
{
	const u_char head[] = { a->run.description.kind - 1, t->round, 0 };
	struct sshbuf *b;

	if (a->run.self != 0)
		return;
	OK(sshbuf_put(b = fuzz_buffer(), head, sizeof(head)));
	fuzz_put_message(b, zeros_like(t->out[1]));
	fuzz_put_message(b, zeros_like(t->part));
	fuzz_seed(b);
}

void
seed_relay_lie(void)
{
	struct play p;
	u_int kind;

	for (kind = 0; kind < NKINDS; kind++) {
		begin(&p, kind);
		p.on_turn = seed_turn;
		OK(play_all(&p));
		play_clear(&p);
	}
}

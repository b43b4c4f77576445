/* SPDX-License-Identifier: ISC */
/* A dishonest carrier, at each message of each kind of run. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "crypto/hash.h"
#include "regress/unittests/threshold/tests.h"

/* The letters of the round before, and those of another run, by party. */
static struct run_mail earlier[RUN_MAX_PARTIES];
static struct run_mail foreign[RUN_MAX_ROUND + 1][RUN_MAX_PARTIES];

static void
copy_mail(struct run_mail *out, const struct run_mail *in)
{
	uint32_t i;

	run_mail_clear(out);
	*out = *in;
	for (i = 0; i < in->count; i++)
		out->letters[i].sealed = play_copy(in->letters[i].sealed);
}

/*
 * Gives the input to a copy of the log, which must refuse it and say nothing.
 * Then the copy must refuse the true input too.
 */
static void
try(const struct actor *a, const struct run_input *bad,
    const struct run_input *good, enum run_fault_kind kind, uint32_t blamed)
{
	char text[LARCH_MAX_TEXT + 1];
	struct run run = a->run;
	struct run_output out;
	struct run_fault f;

	run.own = play_copy(a->run.own);
	ASSERT_INT_EQ(run_step(&run, bad, &out), -1);
	ASSERT_U32_EQ(out.mail.count, 0);
	ASSERT_PTR_EQ(out.part, NULL);
	run_fault_format(text, &run.fault);
	ASSERT_INT_EQ(run_fault_parse(&f, text, bad->round), 0);
	ASSERT_STRING_EQ(run_fault_reason(f.kind), run_fault_reason(kind));
	ASSERT_U32_EQ(f.party, blamed);
	ASSERT_INT_EQ(run_step(&run, good, &out), -1);
	ASSERT_INT_EQ(run.done, 0);
	run_clear(&run);
}

static void
try_text(const struct actor *a, const struct run_input *in, uint32_t i,
    struct sshbuf *sealed)
{
	struct run_input bad = *in;

	bad.mail.letters[i].sealed = sealed;
	try(a, &bad, in, RUN_BAD_SEAL, in->mail.letters[i].from);
}

/* Passes off each letter of the mail as letter i of the input. */
static void
try_texts(const struct actor *a, const struct run_input *in, uint32_t i,
    const struct run_mail *m)
{
	uint32_t j;

	for (j = 0; j < m->count; j++)
		try_text(a, in, i, m->letters[j].sealed);
}

static void
try_letter(const struct actor *a, const struct run_input *in, uint32_t i)
{
	uint32_t self = a->run.self, from = in->mail.letters[i].from;
	struct sshbuf *b = play_copy(in->mail.letters[i].sealed);
	struct run_input bad = *in;

	bad.mail.letters[i] = bad.mail.letters[--bad.mail.count];
	try(a, &bad, in, RUN_MISSING, from);
	bad = *in;
	bad.mail.letters[bad.mail.count++] = bad.mail.letters[i];
	try(a, &bad, in, RUN_REPEATED, from);
	bad = *in;
	bad.mail.letters[i].to = from;
	try(a, &bad, in, RUN_MISADDRESSED, from);
	bad.mail.letters[i].to = RUN_MAX_PARTIES - 1;
	try(a, &bad, in, RUN_MISADDRESSED, from);
	bad = *in;
	bad.mail.letters[i].from = self;
	try(a, &bad, in, RUN_MISADDRESSED, self);
	bad.mail.letters[i].from = RUN_MAX_PARTIES - 1;
	try(a, &bad, in, RUN_MISADDRESSED, RUN_MAX_PARTIES - 1);
	bad = *in;
	bad.mail.letters[i].round--;
	try(a, &bad, in, RUN_OTHER_ROUND, from);

	sshbuf_mutable_ptr(b)[0] ^= 1;
	try_text(a, in, i, b);
	sshbuf_reset(b);
	try_text(a, in, i, b);
	sshbuf_free(b);
	try_texts(a, in, i, &earlier[self]);
	try_texts(a, in, i, &foreign[in->round][self]);
	try_texts(a, in, i, &play.courier.last[self].mail);
}

static void
try_hello(const struct actor *a, const struct run_input *in, uint32_t i)
{
	const struct run_description *d = &a->run.description;
	struct run_description other[4] = { *d, *d, *d, *d };
	struct larch_key stranger;
	struct run_input bad = *in;
	u_char secret[RUN_KEY_LEN];
	size_t j;

	for (j = 0; j < sizeof(struct run_hello); j += 32) {
		((u_char *)&bad.hellos[i])[j] ^= 1;
		try(a, &bad, in, RUN_BAD_HELLO, i);
		bad = *in;
	}
	play_identity(&stranger, 'x');
	run_hello_make(&bad.hellos[i], secret, d, &stranger);
	try(a, &bad, in, RUN_BAD_HELLO, i);
	bad.hellos[i] = in->hellos[(i + 1) % in->nhellos];
	try(a, &bad, in, RUN_BAD_HELLO, i);

	other[0].device[0] ^= 1;
	other[1].epoch[0] ^= 1;
	other[2].count++;
	other[3].quorum ^= 1;
	for (j = 0; j < 4; j++) {
		run_hello_make(&bad.hellos[i], secret, &other[j],
		    &play.actors[i].identity);
		try(a, &bad, in, RUN_BAD_HELLO, i);
	}
	if (i != a->run.self)
		return;
	/* Its own hello of an earlier run would let that run be replayed. */
	run_hello_make(&bad.hellos[i], secret, d, &a->identity);
	try(a, &bad, in, RUN_BAD_HELLO, i);
}

static void
try_everything(struct actor *a, struct run_input *in)
{
	struct run_input bad = *in;
	uint32_t i;

	for (i = 0; a->run.self == 0 && i < in->nhellos; i++)
		try_hello(a, in, i);
	for (i = 0; i < in->mail.count; i++)
		try_letter(a, in, i);
	copy_mail(&earlier[a->run.self], &in->mail);

	bad.round = in->round + 1;
	try(a, &bad, in, RUN_OUT_OF_TURN, RUN_NOBODY);
	bad.round = in->round - 1;
	try(a, &bad, in, RUN_OUT_OF_TURN, RUN_NOBODY);
	bad = *in;
	bad.nhellos ^= 1;
	try(a, &bad, in, RUN_OUT_OF_TURN, RUN_NOBODY);
}

static void
keep_foreign(struct actor *a, struct run_input *in)
{
	copy_mail(&foreign[in->round][a->run.self], &in->mail);
}

static void
test_script(enum script script)
{
	struct run_output out;
	struct run_input in;
	size_t i, j;

	begin(script);
	play.on_input = keep_foreign;
	ASSERT_INT_EQ(play_all(&play), 0);
	begin(script);
	play.on_input = try_everything;
	ASSERT_INT_EQ(play_all(&play), 0);

	/* The last step cannot be taken twice, so nothing installs twice. */
	in = (struct run_input){
		.round = play.courier.round - 1, .mail = earlier[0]
	};
	ASSERT_INT_EQ(run_step(&play.actors[0].run, &in, &out), -1);
	ASSERT_INT_EQ(play.actors[0].run.fault.kind, RUN_OUT_OF_TURN);
	for (i = 0; i < RUN_MAX_PARTIES; i++) {
		run_mail_clear(&earlier[i]);
		for (j = 0; j <= RUN_MAX_ROUND; j++)
			run_mail_clear(&foreign[j][i]);
	}
}

static uint32_t spoilt_round;
static int longer;

static void
spoil_opening(struct actor *a, struct run_input *in)
{
	if (in->round == spoilt_round)
		ASSERT_INT_EQ(longer ? sshbuf_put_u8(in->opened, 0) :
		    sshbuf_consume_end(in->opened, 1), 0);
}

static void
test_opening(enum script script, uint32_t round, int extend)
{
	begin(script);
	spoilt_round = round;
	longer = extend;
	play.on_input = spoil_opening;
	ASSERT_INT_EQ(play_all(&play), -1);
	refused(0, round, RUN_BAD_OPENING, RUN_NOBODY);
}

static void
show_other_hello(struct actor *a, struct run_input *in)
{
	u_char secret[RUN_KEY_LEN];

	if (in->round == 0 && a->run.self == 0)
		run_hello_make(&in->hellos[2], secret, &a->run.description,
		    &play.actors[2].identity);
}

/* With a key of low order, the carrier too would know the pair's secret. */
static void
show_weak_key(struct actor *a, struct run_input *in)
{
	struct run_hello *hello = &in->hellos[2];
	u_char digest[HASH_LEN];
	struct hash h;

	memset(hello->key, 0, sizeof(hello->key));
	run_description_hash(digest, &a->run.description);
	hash_init(&h, "larch-v2 run hello");
	hash_string(&h, digest, sizeof(digest));
	hash_string(&h, hello->nonce, sizeof(hello->nonce));
	hash_string(&h, hello->key, sizeof(hello->key));
	hash_final(&h, digest);
	crypto_sign_detached(hello->signature, NULL, digest, sizeof(digest),
	    play.actors[2].identity.secret);
	ASSERT_INT_EQ(run_hello_valid(hello, &a->run.description, 2), 1);
}

static void
test_descriptions(void)
{
	struct run_description good, d;
	struct larch_key stranger;
	struct run run;

#define INVALID(change) do { \
	d = good; \
	change; \
	ASSERT_INT_EQ(run_description_valid(&d), 0); \
} while (0)

	TEST_START("descriptions that no log takes");
	begin(PRESIGN_3);
	good = play.courier.description;
	INVALID(d.nlogs = 2);
	INVALID(d.nlogs = 7);
	INVALID(d.nlogs = d.quorum = 1);
	INVALID(d.quorum = 0x07);
	INVALID(d.quorum = 0x01);
	INVALID(d.quorum = 0x09);
	INVALID(d.count = 0);
	INVALID(d.count = RUN_MAX_BATCH + 1);
	INVALID(d.kind = RUN_KEYGEN);
	INVALID(memcpy(d.logs[2], d.logs[0], LARCH_HASH_LEN));
	play_identity(&stranger, 'x');
	ASSERT_INT_EQ(run_begin(&run, &good, &stranger, NULL, NULL), -1);
	begin(DEAL_3_5);
	good = play.courier.description;
	INVALID(d.quorum = 0);
	INVALID(d.quorum = 0x09);
	INVALID(d.device[0] = 1);
	INVALID(memcpy(d.dealers[2], d.dealers[0], LARCH_HASH_LEN));
	TEST_DONE();
}

void
test_letters(void)
{
	enum script script;
	uint32_t round;

	TEST_START("each changed, lost, repeated or replayed message is named");
	for (script = 0; script < NSCRIPTS; script++)
		test_script(script);
	TEST_DONE();

	TEST_START("an opening of the wrong length");
	for (round = 0; round <= RUN_MAX_ROUND; round++)
		test_opening(PRESIGN_3, round, 1);
	test_opening(PRESIGN_3, PRESIGN_OPEN_NONCES, 0);
	test_opening(PRESIGN_3, PRESIGN_OPEN_PRODUCTS, 0);
	test_opening(DEAL_3_5, 1, 0);
	test_opening(DEAL_3_5, 1, 1);
	TEST_DONE();

	TEST_START("logs that saw different hellos are in different runs");
	begin(KEYGEN_3);
	play.on_input = show_other_hello;
	ASSERT_INT_EQ(play_all(&play), -1);
	refused(0, 1, RUN_BAD_SEAL, 1);
	refused(1, 1, RUN_BAD_SEAL, 0);
	TEST_DONE();

	TEST_START("a hello with a key of low order");
	begin(KEYGEN_3);
	play.on_input = show_weak_key;
	ASSERT_INT_EQ(play_all(&play), -1);
	refused(0, 0, RUN_BAD_HELLO, 2);
	TEST_DONE();

	test_descriptions();
}

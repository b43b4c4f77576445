/* SPDX-License-Identifier: ISC */
/* A dishonest log at each of its messages, alone or with the carrier. */

#include "includes.h"

#include <string.h>

#include "larch/math/curve.h"
#include "regress/unittests/threshold/tests.h"

enum change { LONGER, SHORTER, FIRST_BYTE, LAST_BYTE, OTHER_POINT, NCHANGES };

/* The liar changes what it writes to the victim in that round. */
static uint32_t liar, victim, lie_round;
static enum change change;
static int applied;

/* Set once an honest log has given out something that depends on x. */
static int x_used;

static struct scalar errors[BATCH];

static void
add_g(u_char point[LARCH_POINT_LEN])
{
	ASSERT_INT_EQ(curve_mul(point, &scalar_one, &scalar_one, point), 0);
}

static void
change_letter(struct actor *a, struct run_turn *t)
{
	struct sshbuf *b = t->out[victim];
	size_t len = sshbuf_len(b);

	if (a->run.self != liar || t->round + 1 != lie_round)
		return;
	applied = change == LONGER || (change == OTHER_POINT ?
	    len == LARCH_HASH_LEN + LARCH_POINT_LEN : len != 0);
	if (!applied)
		return;
	if (change == LONGER)
		ASSERT_INT_EQ(sshbuf_put_u8(b, 0), 0);
	else if (change == SHORTER)
		ASSERT_INT_EQ(sshbuf_consume_end(b, 1), 0);
	else if (change == OTHER_POINT)
		add_g(sshbuf_mutable_ptr(b) + LARCH_HASH_LEN);
	else
		sshbuf_mutable_ptr(b)[change == FIRST_BYTE ? 0 : len - 1] ^= 1;
}

static void
check_caught(enum run_kind kind)
{
	if (change == LONGER || change == SHORTER)
		refused(victim, lie_round, RUN_MALFORMED, liar);
	else if (kind == RUN_DEAL)
		refused(victim, 1, change == FIRST_BYTE ? RUN_BAD_SHARE :
		    RUN_OTHER_VIEW, liar);
	else if (lie_round <= PRSS_READY && liar != 0 &&
	    play.courier.description.nlogs == 5)
		refused(victim, PRSS_READY, RUN_INCONSISTENT, RUN_NOBODY);
	else if (lie_round <= PRSS_READY)
		refused(victim, PRSS_READY, RUN_OTHER_SEEDS, liar);
	else if (change == OTHER_POINT)
		refused(victim, lie_round, RUN_INCONSISTENT, RUN_NOBODY);
	else
		refused(victim, lie_round, change == FIRST_BYTE ?
		    RUN_OTHER_VIEW : RUN_MALFORMED, liar);
}

static void
test_each_letter(enum script script, uint32_t from, uint32_t to)
{
	const struct run_description *d = &play.courier.description;
	uint32_t last, caught = 0;

	begin(script);
	last = run_last_round(d);
	liar = from;
	victim = to;
	for (lie_round = 1; lie_round < last; lie_round++) {
		for (change = 0; change < NCHANGES; change++) {
			begin(script);
			play.on_turn = change_letter;
			applied = 0;
			ASSERT_INT_EQ(play_until(&play, lie_round), 0);
			if (!applied)
				continue;
			ASSERT_INT_EQ(play_all(&play), -1);
			ASSERT_U32_EQ(play.done & RUN_FIRST(d->nlogs), 0);
			check_caught(d->kind);
			caught++;
		}
	}
	ASSERT_U32_GE(caught, last);
}

static void
change_transcript(struct actor *a, struct run_turn *t)
{
	if (a->run.self == liar)
		a->run.transcript[0] ^= 1;
}

static void
note_x(struct actor *a, struct run_output *out)
{
	x_used |= a->run.self != liar && sshbuf_len(out->part) != 0 &&
	    a->run.round > PRESIGN_OPEN_NONCES;
}

static void
add_errors(struct sshbuf *b)
{
	size_t i;

	for (i = 0; i < BATCH; i++)
		add_to(b, i, &errors[i]);
}

static void
lie_in_part(struct actor *a, struct run_turn *t)
{
	if (a->run.self == liar && t->round + 1 == lie_round)
		add_errors(t->part);
}

static void
lie_in_nonce(struct actor *a, struct run_turn *t)
{
	if (a->run.self == liar && t->round + 1 == lie_round)
		add_g(sshbuf_mutable_ptr(t->part) + sshbuf_len(t->part) -
		    LARCH_POINT_LEN);
}

static void
all_refuse(uint32_t round, enum run_fault_kind kind, uint32_t blamed)
{
	uint32_t i;

	x_used = 0;
	play.on_output = note_x;
	ASSERT_INT_EQ(play_all(&play), -1);
	RUN_FOREACH(i, RUN_FIRST(play.courier.description.nlogs) &
	    ~RUN_BIT(liar))
		refused(i, round, kind, blamed);
}

static void
test_parts(enum script script, uint32_t n)
{
	for (liar = 0; liar < n; liar++) {
		/* These errors would cancel in a plain sum. */
		errors[0] = scalar_one;
		scalar_negate(&errors[1], &scalar_one);

		begin(script);
		lie_round = PRESIGN_OPEN_NONCES;
		play.on_turn = lie_in_part;
		all_refuse(PRESIGN_OPEN_NONCES + 2, RUN_BAD_INVERSE,
		    RUN_NOBODY);
		ASSERT_INT_EQ(x_used, 0);

		begin(script);
		lie_round = PRESIGN_OPEN_PRODUCTS;
		play.on_turn = lie_in_part;
		all_refuse(PRESIGN_OPEN_PRODUCTS + 1, RUN_BAD_PRODUCT,
		    RUN_NOBODY);
		ASSERT_INT_EQ(x_used, 1);

		if (liar > n / 2)
			continue;
		begin(script);
		lie_round = PRESIGN_OPEN_NONCES;
		play.on_turn = lie_in_nonce;
		all_refuse(PRESIGN_OPEN_NONCES + 1, RUN_BAD_NONCE, RUN_NOBODY);
		ASSERT_INT_EQ(x_used, 0);
	}
}

/* Doubles R0 and w, which passes the check of a and w but not that of k. */
static void
scale_opening(struct actor *a, struct run_input *in)
{
	u_char *w = sshbuf_mutable_ptr(in->opened), *r0;
	const struct scalar two = { { 2 } };
	struct scalar value;

	if (in->round != PRESIGN_OPEN_NONCES)
		return;
	r0 = w + (size_t)BATCH * LARCH_SCALAR_LEN;
	scalar_load(&value, w);
	add_to(in->opened, 0, &value);
	ASSERT_INT_EQ(CURVE_SUM(r0, { &two, r0 }), 0);
}

static void
split_view(struct actor *a, struct run_input *in)
{
	if (in->round == lie_round && a->run.self == liar)
		add_to(in->opened, 0, &scalar_one);
}

static void
overflow_scalar(struct actor *a, struct run_input *in)
{
	if (in->round == lie_round)
		memset(sshbuf_mutable_ptr(in->opened), 0xff, LARCH_SCALAR_LEN);
}

static void
leave_curve(struct actor *a, struct run_input *in)
{
	if (in->round == lie_round)
		sshbuf_mutable_ptr(in->opened)[sshbuf_len(in->opened) - 1] ^= 1;
}

/* The view that a log shows with each check. */
static u_char views[RUN_MAX_ROUND][LARCH_HASH_LEN];

static void
keep_view(struct actor *a, struct run_turn *t)
{
	if (sshbuf_len(t->out[0]) > LARCH_HASH_LEN)
		memcpy(views[t->round], sshbuf_ptr(t->out[0]), LARCH_HASH_LEN);
}

static void
test_openings(void)
{
	struct scalar first[BATCH], second[BATCH];

	TEST_START("a carrier that scales R0 and w together");
	begin(PRESIGN_3);
	liar = RUN_NOBODY;
	play.on_input = scale_opening;
	all_refuse(PRESIGN_OPEN_NONCES + 1, RUN_BAD_NONCE, RUN_NOBODY);
	ASSERT_INT_EQ(x_used, 0);
	TEST_DONE();

	TEST_START("a carrier that opens other values to one log");
	for (lie_round = PRESIGN_OPEN_NONCES;
	    lie_round <= PRESIGN_OPEN_PRODUCTS; lie_round += 3) {
		begin(PRESIGN_3);
		liar = 2;
		play.on_input = split_view;
		all_refuse(lie_round + 1, RUN_OTHER_VIEW, 2);

		begin(PRESIGN_3);
		play.on_input = overflow_scalar;
		all_refuse(lie_round, RUN_BAD_OPENING, RUN_NOBODY);
	}
	begin(PRESIGN_3);
	lie_round = PRESIGN_OPEN_NONCES;
	play.on_input = leave_curve;
	all_refuse(lie_round, RUN_BAD_OPENING, RUN_NOBODY);
	TEST_DONE();

	TEST_START("each opening has coefficients of its own, of 128 bits");
	begin(PRESIGN_3);
	play.on_turn = keep_view;
	ASSERT_INT_EQ(play_all(&play), 0);
	presign_coefficients(first, BATCH, views[PRESIGN_OPEN_NONCES]);
	presign_coefficients(second, BATCH, views[PRESIGN_OPEN_PRODUCTS]);
	ASSERT_MEM_NE(&first[0], &second[0], sizeof(first[0]));
	ASSERT_MEM_NE(&first[0], &first[1], sizeof(first[0]));
	ASSERT_INT_NE(first[0].v[127 / GMP_NUMB_BITS] != 0 ||
	    first[1].v[127 / GMP_NUMB_BITS] != 0, 0);
	TEST_DONE();

	TEST_START("a log that presigns with another share of x");
	play_clear(&play);
	play_share(keys, "012");
	keys->shares[liar = 1][31] ^= 1;
	play_presign(&play, keys, 0x03, BATCH);
	all_refuse(PRESIGN_OPEN_PRODUCTS + 1, RUN_BAD_PRODUCT, RUN_NOBODY);
	TEST_DONE();
}

/* A second dealing by the liar, of the same share with another polynomial. */
static struct run_output second;

static void
deal_twice(struct actor *a, struct run_input *in)
{
	struct run twin = a->run;
	uint32_t i;

	if (in->round == 0 && a->run.self == liar) {
		ASSERT_INT_EQ(run_step(&twin, in, &second), 0);
		run_clear(&twin);
	}
	if (in->round != 1 || a->run.self != victim)
		return;
	for (i = 0; second.mail.letters[i].to != victim; i++)
		continue;
	sshbuf_free(in->mail.letters[0].sealed);
	in->mail.letters[0].sealed = play_copy(second.mail.letters[i].sealed);
	sshbuf_reset(in->opened);
	ASSERT_INT_EQ(sshbuf_put_stringb(in->opened, second.part), 0);
}

static void
test_dealers(void)
{
	struct reshare *r;
	uint32_t i;

	TEST_START("a dealer that deals another share");
	for (i = 0; i < PLAY_KEYS; i++) {
		begin(DEAL_3_5);
		r = play.actors[liar = 5].state;
		r->keys[i].share[31] ^= 1;
		all_refuse(1, RUN_BAD_SUM, RUN_NOBODY);
	}
	TEST_DONE();

	TEST_START("a carrier that changes a commitment");
	begin(DEAL_5_1);
	lie_round = 1;
	play.on_input = leave_curve;
	all_refuse(1, RUN_OTHER_VIEW, 3);
	TEST_DONE();

	TEST_START("a dealer and a carrier that show two polynomials");
	play_clear(&play);
	play_share(keys, "9");
	play_deal(&play, keys, 1, 0x01, "012");
	liar = 3;
	victim = 2;
	play.on_input = deal_twice;
	ASSERT_INT_EQ(play_all(&play), -1);
	refused(0, 2, RUN_OTHER_TRANSCRIPT, 2);
	refused(1, 2, RUN_OTHER_TRANSCRIPT, 2);
	refused(2, 2, RUN_OTHER_TRANSCRIPT, 0);
	run_output_clear(&second);
	TEST_DONE();
}

void
test_lies(void)
{
	enum script script;

	TEST_START("each letter of a lying log");
	test_each_letter(KEYGEN_3, 0, 2);
	test_each_letter(KEYGEN_3, 2, 1);
	test_each_letter(KEYGEN_5, 0, 3);
	test_each_letter(KEYGEN_5, 1, 4);
	test_each_letter(PRESIGN_3, 0, 1);
	test_each_letter(PRESIGN_5, 2, 3);
	test_each_letter(DEAL_1_3, 1, 2);
	test_each_letter(DEAL_3_5, 5, 0);
	test_each_letter(DEAL_5_1, 2, 0);
	TEST_DONE();

	TEST_START("no log installs without every other's transcript");
	for (script = 0; script < DEAL_5_1; script++) {
		begin(script);
		liar = 1;
		ASSERT_INT_EQ(play_until(&play,
		    run_last_round(&play.courier.description) - 1), 0);
		play.on_turn = change_transcript;
		all_refuse(run_last_round(&play.courier.description),
		    RUN_OTHER_TRANSCRIPT, 1);
	}
	TEST_DONE();

	TEST_START("errors in R0, w and M, and x is used only after two pass");
	test_parts(PRESIGN_3, 3);
	test_parts(PRESIGN_5, 5);
	TEST_DONE();

	test_openings();
	test_dealers();
}

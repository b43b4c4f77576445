/* SPDX-License-Identifier: ISC */
/* How a device with several logs counts presignatures and picks a quorum. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "test_helper.h"

#include "larch/device/round.h"
#include "larch/scheme/quorum/device/health.h"

#define NOW	1000000

static struct quorum_supply supply;
static struct quorum_batch_info listed[3][2];
static struct larch_quorum_pulse pulses[3];
static const struct larch_quorum_pulse *const of[LARCH_MAX_LOGS] = {
	&pulses[0], &pulses[1], &pulses[2]
};

static void
start(void)
{
	memset(&supply, 0, sizeof(supply));
	memset(pulses, 0, sizeof(pulses));
}

static struct quorum_batch_info *
list(uint32_t log, u_char id, uint32_t quorum, uint32_t count, uint32_t next)
{
	struct quorum_batch_info *b = &listed[log][pulses[log].nbatches++];

	*b = (struct quorum_batch_info){ { id }, quorum, count, next, 0 };
	pulses[log].batches = listed[log];
	return b;
}

static void
fill(uint32_t n)
{
	u_char id[LARCH_HASH_LEN] = { 0 };
	uint32_t quorum;

	start();
	QUORUM_EACH(quorum, n) {
		id[0] = quorum;
		ASSERT_INT_EQ(quorum_supply_add(&supply, id, quorum, 10), 0);
	}
}

static void
test_supply(void)
{
	const struct quorum_batch_info *b;
	struct quorum_place place;

	TEST_START("a batch is adopted from above the highest used index");
	start();
	b = list(0, 1, 3, 10, 2);
	list(1, 1, 3, 10, 4);
	quorum_supply_follow(&supply, 3, 7, of);
	ASSERT_U32_EQ(quorum_supply_left(&supply, 3), 6);
	ASSERT_INT_EQ(quorum_supply_take(&supply, 3, NOW, &place), 0);
	ASSERT_U32_EQ(place.index, 4);
	quorum_supply_follow(&supply, 3, 7, of);
	ASSERT_U32_EQ(quorum_supply_left(&supply, 3), 5);
	ASSERT_INT_EQ(quorum_supply_take(&supply, 5, NOW, &place), -1);
	ASSERT_INT_EQ(quorum_supply_is_waste(&supply, 7, b, 2ULL * NOW), 0);
	TEST_DONE();

	TEST_START("a spent batch is dropped only after its last login");
	while (quorum_supply_take(&supply, 3, NOW, &place) == 0)
		ASSERT_U32_LT(place.index, 10);
	ASSERT_INT_EQ(quorum_supply_is_waste(&supply, 7, b, NOW + 1), 0);
	ASSERT_INT_EQ(quorum_supply_is_waste(&supply, 7, b, 2ULL * NOW), 1);
	TEST_DONE();

	TEST_START("one log cannot make up a batch");
	start();
	b = list(0, 1, 3, 10, 0);
	list(0, 2, 1, 10, 0);
	list(1, 1, 3, 9, 0);
	list(2, 1, 3, 10, 0);
	quorum_supply_follow(&supply, 3, 7, of);
	ASSERT_U32_EQ(supply.count, 0);
	ASSERT_INT_EQ(quorum_supply_is_waste(&supply, 7, b, NOW), 1);
	ASSERT_INT_EQ(quorum_supply_is_waste(&supply, 5, b, NOW), 0);
	TEST_DONE();

	TEST_START("one log cannot spoil the others' quorum");
	fill(3);
	list(0, 6, 6, 10, 10);
	list(0, 3, 3, 10, UINT32_MAX);
	quorum_supply_follow(&supply, 3, 1, of);
	ASSERT_U32_EQ(quorum_supply_left(&supply, 3), 0);
	ASSERT_U32_EQ(quorum_supply_left(&supply, 5), 0);
	ASSERT_U32_EQ(quorum_supply_left(&supply, 6), 10);
	TEST_DONE();
}

/* The liars spoil each quorum that they are in. Returns the tries needed. */
static uint32_t
eliminate(uint32_t n, uint32_t liars)
{
	struct quorum_choice c = { .n = n };
	uint32_t quorum, suspects, tries = 1;

	fill(n);
	while ((quorum = quorum_choose(&c, &supply)) & liars) {
		c.tried |= LARCH_BIT(quorum);
		c.spoilt |= LARCH_BIT(quorum);
		tries++;
	}
	ASSERT_U32_NE(quorum, 0);
	suspects = quorum_suspects(&c, quorum);
	ASSERT_U32_EQ(suspects & quorum, 0);
	ASSERT_INT_EQ((suspects & liars) != 0, tries > 1);
	return tries;
}

static void
test_choice(void)
{
	struct quorum_choice c = { .n = 3 };
	uint32_t i, j;

	TEST_START("a log with a fault is the last choice");
	fill(3);
	ASSERT_U32_EQ(quorum_choose(&c, &supply), 3);
	c.avoided = 1;
	ASSERT_U32_EQ(quorum_choose(&c, &supply), 6);
	c.excluded = 2;
	ASSERT_U32_EQ(quorum_choose(&c, &supply), 5);
	c.excluded = 6;
	ASSERT_U32_EQ(quorum_choose(&c, &supply), 0);
	TEST_DONE();

	TEST_START("elimination finds an honest quorum, and blames a liar");
	for (i = 0; i < 3; i++)
		ASSERT_U32_LE(eliminate(3, LARCH_BIT(i)), 3);
	for (i = 0; i < 5; i++) {
		ASSERT_U32_LE(eliminate(5, LARCH_BIT(i)), 4);
		for (j = 0; j < i; j++)
			eliminate(5, LARCH_BIT(i) | LARCH_BIT(j));
	}
	TEST_DONE();
}

static void
test_notes(void)
{
	struct quorum_note note = { 0 };
	int i;

	TEST_START("one outage is one strike, however many logins meet it");
	for (i = 0; i < 20; i++)
		quorum_note_fault(&note, i % 2 ? QUORUM_DOWN : QUORUM_SLOW, 1,
		    NOW);
	ASSERT_INT_EQ(quorum_note_answered(&note, NOW), 1);
	TEST_DONE();

	TEST_START("a log that answers pulses and fails logins waits longer");
	quorum_note_fault(&note, QUORUM_SLOW, 1, NOW);
	ASSERT_INT_EQ(quorum_note_answered(&note, NOW + 119), 0);
	for (i = 0; i < 40; i++) {
		ASSERT_INT_EQ(quorum_note_answered(&note, NOW + 16000), 1);
		quorum_note_fault(&note, QUORUM_SLOW, 1, NOW);
	}
	ASSERT_INT_EQ(quorum_note_answered(&note, NOW + 15000), 0);
	TEST_DONE();

	TEST_START("a liar waits from the first, unless the clock goes back");
	quorum_note_signed(&note);
	quorum_note_fault(&note, QUORUM_LYING, 1, NOW);
	ASSERT_INT_EQ(quorum_note_answered(&note, NOW + 59), 0);
	ASSERT_INT_EQ(quorum_note_answered(&note, NOW - 1), 1);
	TEST_DONE();
}

void
tests(void)
{
	test_supply();
	test_choice();
	test_notes();
}

void
benchmarks(void)
{
	printf("no benchmarks\n");
}

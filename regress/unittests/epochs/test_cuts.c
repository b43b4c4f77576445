/* SPDX-License-Identifier: ISC */
/* Which of the owner's cuts count, and how lists carry them. */

#include "includes.h"

#include "larch/owner/cut.h"
#include "world.h"

static void
draft_prune(const struct larch_epoch *e, uint32_t counter, uint64_t count)
{
	static struct larch_cut cut;

	cut = (struct larch_cut){ .counter = counter, .chain.count = count };
	memcpy(cut.device, laptop, sizeof(cut.device));
	memcpy(cut.place, id_of('A'), sizeof(cut.place));
	draft_statement(e, LARCH_DOC_PRUNE, NULL);
	d.prune = (struct larch_cuts){ 1, &cut };
}

static uint64_t
prune(const struct larch_epoch *e, uint32_t counter, uint64_t count)
{
	draft_prune(e, counter, count);
	TAKEN(add());
	return larch_epoch_cut(e, laptop, id_of('A'))->chain.count;
}

static void
test_room(const struct larch_epoch *e)
{
	static struct larch_cut many[LARCH_MAX_CUTS];
	uint32_t i;

	TEST_START("cuts are in order, and an epoch has room for so many");
	for (i = 0; i < COUNT(many); i++) {
		many[i] = (struct larch_cut){ .counter = 1, .chain.count = 1 };
		POKE_U32(many[i].place, i);
	}
	draft_statement(e, LARCH_DOC_PRUNE, NULL);
	d.prune = (struct larch_cuts){ COUNT(many), many };
	DENIED(add(), "too many");
	ASSERT_U32_EQ(e->cuts.count, 1);
	d.prune.count--;
	TAKEN(add());
	ASSERT_PTR_NE(larch_epoch_cut(e, laptop, id_of('A')), NULL);
	many[1] = many[0];
	ASSERT_INT_NE(larch_document_sign(bytes, &d, &heir, NULL), 0);
	TEST_DONE();
}

void
cut_tests(void)
{
	struct larch_epoch *e, *first = found("ABC");

	TEST_START("of two cuts the higher counter holds, and then the longer");
	ASSERT_U64_EQ(prune(first, 1, 50), 50);
	ASSERT_U64_EQ(prune(first, 1, 40), 50);
	ASSERT_U64_EQ(prune(first, 2, 30), 30);
	ASSERT_U64_EQ(prune(first, 1, 60), 30);
	ASSERT_PTR_EQ(larch_epoch_cut(first, laptop, id_of('B')), NULL);
	ASSERT_PTR_EQ(larch_epoch_cut(first, desktop, id_of('A')), NULL);
	TEST_DONE();

	TEST_START("a cut that claims the time 0 is still reported");
	ASSERT_U64_NE(larch_epoch_pruned(first, laptop).latest, 0);
	ASSERT_U64_EQ(larch_epoch_pruned(first, desktop).latest, 0);
	TEST_DONE();

	TEST_START("a list must carry every cut");
	draft_list(first, "ABC");
	ASSERT_PTR_EQ(larch_change_carry_fault(first, &d.list), NULL);
	d.list.cuts.count = 0;
	DENIED(larch_change_carry_fault(first, &d.list), "every prune");
	TEST_DONE();

	TEST_START("a log takes no new cut during a change");
	draft_list(first, "ABC");
	name_key(&heir);
	e = add_list();
	draft_prune(first, 2, 30);
	TAKEN(judge('A', LARCH_FROM_ANYONE));
	draft_prune(first, 3, 70);
	DENIED(judge('A', LARCH_FROM_OWNER), "unfinished");
	TEST_DONE();

	TEST_START("an old key's later cut does not count under the new one");
	deal(e);
	switch_to(e);
	ASSERT_U64_EQ(prune(first, 3, 70), 70);
	ASSERT_U64_EQ(larch_epoch_cut(e, laptop, id_of('A'))->chain.count, 30);
	TEST_DONE();

	test_room(e);
}

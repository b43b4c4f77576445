/* SPDX-License-Identifier: ISC */
/* What the owner can still do, and is told, when logs are lost or lie. */

#include "includes.h"

#include "stage.h"

#include "larch/device/change-run.h"

static void
restore_from_first_list(int name)
{
	larch_ledger_clear(&at(name)->ledger);
	at(name)->keeper.nholdings = 0;
	at(name)->keeper.locked = 1;
	ASSERT_INT_EQ(larch_ledger_copy(&at(name)->ledger, book.first->list,
	    NULL), 0);
}

static void
test_false_quorum(void)
{
	const struct larch_epoch *e = deal(found("ABC"), "ABC", OLD);

	TEST_START("a liar and a restored log cannot keep a stop from a third");
	give("ABC", switch_to(e));
	at('A')->holdings[0].erased = 1;
	restore_from_first_list('B');
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_EPOCH(session.epoch, e);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), 0);
	ASSERT_INT_NE(larch_epoch_seat(at('C')->ledger.current,
	    desktop)->member.flags & LARCH_MEMBER_REVOKED, 0);
	TEST_DONE();
}

/* That is how things stand after a rekey has ended a thief's write-off. */
static void
test_forgotten_leaver(void)
{
	const struct larch_epoch *e = deal(found("ABC"), "ABD", NEW);
	struct larch_completion done;

	TEST_START("a closure does not hide a log that left with no departure");
	give("ABD", switch_to(e));
	give("ABD", state(e,
	    (struct larch_document){ .type = LARCH_DOC_CLOSE }));
	behave("C", DOWN);
	ASSERT_INT_EQ(open_with(NEW, "ABD", NULL), 0);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), -1);
	SAID("c.example has not confirmed");
	ASSERT_INT_EQ(larch_completion_of_switch(&done, &session.survey,
	    &notice), 0);
	behave("C", HONEST);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), 0);
	ASSERT_INT_EQ(holds('C', e->entry), 1);
	TEST_DONE();
}

static void
test_false_refusal(void)
{
	struct larch_change change;

	TEST_START("one log cannot have the owner give up the code in force");
	found("ABC");
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	larch_change_start(&change, &session, session.epoch->logs, 1);
	ASSERT_INT_EQ(larch_change_reach(&change), 0);
	ASSERT_INT_EQ(larch_change_plan(&change), 0);
	behave("A", REFUSING);
	ASSERT_INT_EQ(larch_change_run(&change), LARCH_CHANGE_UNCONFIRMED);
	UNSAID("An earlier rekey");
	SAID("Keep every code");
	larch_change_clear(&change);
	TEST_DONE();
}

void
recovery_tests(void)
{
	test_false_quorum();
	test_forgotten_leaver();
	test_false_refusal();
}

/* SPDX-License-Identifier: ISC */
/* When a stop, a limit or a switch is complete, and what reaches each log. */

#include "includes.h"

#include "stage.h"

static const struct larch_document *late;

static int
revoke_desktop(void)
{
	notice.text[0] = '\0';
	return larch_order_revoke(&session, desktop);
}

static const struct larch_member *
desktop_at(int log, const struct larch_epoch *e)
{
	return &larch_epoch_seat(larch_ledger_epoch(&at(log)->ledger,
	    e->list->id), desktop)->member;
}

static int
revoked_at(const char *names, const struct larch_epoch *e)
{
	while (*names != '\0' &&
	    (desktop_at(*names, e)->flags & LARCH_MEMBER_REVOKED))
		names++;
	return *names == '\0';
}

static void
test_every_log(void)
{
	const struct larch_epoch *e = found("ABC");

	TEST_START("a revocation needs every log");
	behave("C", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_session_warn(&session, &notice), 0);
	ASSERT_STRING_EQ(notice.text, "");
	ASSERT_INT_EQ(revoke_desktop(), -1);
	SAID("https://c.example has not confirmed");
	SAID("as long as the logs that have confirmed are honest");
	UNSAID("a.example");
	ASSERT_INT_EQ(revoked_at("AB", e), 1);
	TEST_DONE();

	TEST_START("the next owner's command carries it");
	behave("C", HONEST);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(revoked_at("C", e), 1);
	ASSERT_INT_EQ(revoke_desktop(), 0);
	ASSERT_STRING_EQ(notice.text, "");
	ASSERT_U32_EQ(at('A')->ledger.count, 2);
	TEST_DONE();

	TEST_START("a limit needs every log");
	e = found("ABCDE");
	behave("BCD", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ABCDE", NULL), 0);
	ASSERT_INT_EQ(larch_order_limit(&session, desktop, 5), -1);
	SAID("https://d.example has not confirmed");
	SAID("enough logs to sign may not obey");
	behave("BCD", HONEST);
	ASSERT_INT_EQ(larch_order_limit(&session, desktop, 7), 0);
	ASSERT_U32_EQ(desktop_at('C', e)->hourly_limit, 7);
	behave("B", DEAF);
	ASSERT_INT_EQ(larch_order_limit(&session, desktop, 3), -1);
	SAID("b.example has not confirmed that: it does not show");
	ASSERT_INT_EQ(revoke_desktop(), -1);
	ASSERT_INT_EQ(larch_survey_is_proper(&session.survey, at('B')->log.id),
	    0);
	TEST_DONE();
}

static void
test_every_list(void)
{
	const struct larch_epoch *e = found("ABC"), *next = deal(e, "DEF", OLD);
	struct larch_document freeze = {
		.type = LARCH_DOC_FREEZE, .freeze = LARCH_FREEZE_OWNER
	};
	struct larch_completion done;

	TEST_START("a stop needs the logs of a list with no switch");
	behave("F", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(revoke_desktop(), -1);
	SAID("https://f.example has not confirmed");
	ASSERT_INT_EQ(revoked_at("ABC", e) && revoked_at("DE", next), 1);
	behave("F", HONEST);
	ASSERT_INT_EQ(revoke_desktop(), 0);
	ASSERT_INT_EQ(revoked_at("F", next), 1);
	TEST_DONE();

	TEST_START("so does a freeze");
	next = deal(found("ABC"), "DEF", OLD);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_completion_of_freeze(&done, &session.survey,
	    desktop, &notice), 0);
	memcpy(freeze.device, desktop, sizeof(desktop));
	ASSERT_INT_EQ(larch_order_everywhere(&session, &freeze), 0);
	ASSERT_INT_EQ(larch_completion_of_freeze(&done, &session.survey,
	    desktop, &notice), 1);
	ASSERT_INT_NE(desktop_at('E', next)->flags & LARCH_MEMBER_FROZEN, 0);
	TEST_DONE();

	TEST_START("a list with a key that the owner lacks stays open");
	deal(found("ABC"), "ABC", NEW);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(revoke_desktop(), -1);
	SAID("unfinished rekey");
	TEST_DONE();

	TEST_START("a signed absence is an answer");
	give("ABC", list_out(found("ABC"), "ABD", OLD)->list);
	behave("D", IMPOSTOR);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(revoke_desktop(), -1);
	SAID("https://d.example has not confirmed");
	behave("D", HONEST);
	ASSERT_INT_EQ(revoke_desktop(), 0);
	TEST_DONE();

	TEST_START("an account that stays empty is no answer");
	e = found("ABC");
	give("ABC", list_out(e, "DEF", OLD)->list);
	give("ABC", switch_to(deal(e, "ABC", OLD)));
	introduce("D", &owners[OLD].key);
	behave("D", DEAF);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(revoke_desktop(), -1);
	SAID("https://d.example has not confirmed");
	behave("D", HONEST);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(revoke_desktop(), 0);
	TEST_DONE();
}

/* A first visit is a standing, the roster and another standing. */
static void
show_after_first_visit(struct stage_log *l)
{
	if (l->requests == 4)
		give("A", late);
}

static void
test_second_round(void)
{
	const struct larch_epoch *e = found("ABC");
	struct larch_completion done;

	TEST_START("a second round must show nothing new");
	late = list_out(e, "DEF", OLD)->list;
	give("ABC", revocation(e));
	behave("DEF", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	at('A')->requests = 0;
	at('A')->hook = show_after_first_visit;
	ASSERT_INT_EQ(larch_session_refresh(&session), 0);
	ASSERT_INT_EQ(larch_completion_of_revocation(&done, &session.survey,
	    desktop, &notice), 0);
	SAID("https://d.example has not confirmed");
	TEST_DONE();
}

static void
test_switch(void)
{
	const struct larch_epoch *first = found("ABC"), *e, *higher;
	struct larch_completion done;

	TEST_START("a switch is carried, and needs the logs that leave");
	e = deal(first, "ABD", OLD);
	give("A", switch_to(e));
	behave("C", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ABD", NULL), 0);
	ASSERT_EPOCH(session.epoch, e);
	ASSERT_INT_EQ(larch_completion_of_switch(&done, &session.survey,
	    &notice), 0);
	SAID("https://c.example has not confirmed");
	SAID("logs write-off");
	ASSERT_U_INT_EQ(done.confirmed, 7);
	ASSERT_INT_EQ(done.in_force && done.only_leavers, 1);
	TEST_DONE();

	TEST_START("a write-off ends the wait, and is named");
	ASSERT_INT_EQ(larch_order_write_off(&session, at('C')->log.id), 0);
	at('C')->requests = 0;
	ASSERT_INT_EQ(revoke_desktop(), 0);
	SAID("https://c.example was written off");
	ASSERT_INT_EQ(larch_completion_of_switch(&done, &session.survey,
	    &notice), 1);
	ASSERT_U_INT_EQ(at('C')->requests, 0);
	TEST_DONE();

	TEST_START("a switch needs every other epoch to be gone");
	first = found("ABC");
	e = deal(first, "ABC", OLD);
	higher = deal(first, "DEF", OLD);
	give("ABC", switch_to(e));
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_completion_of_switch(&done, &session.survey,
	    &notice), 0);
	SAID("d.example has not confirmed that: it has not erased");
	ASSERT_INT_EQ(done.in_force && !done.only_leavers, 1);
	ASSERT_U32_EQ(done.others, 1);
	ASSERT_INT_EQ(larch_session_warn(&session, &notice), 0);
	TEST_DONE();

	TEST_START("two live epochs are an alarm, and both get a stop");
	give("DEF", switch_to(higher));
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_EPOCH(session.epoch, higher);
	ASSERT_INT_EQ(larch_session_warn(&session, &notice), 1);
	SAID("a second list can sign");
	ASSERT_INT_EQ(revoke_desktop(), 0);
	ASSERT_INT_EQ(revoked_at("ABC", e) && revoked_at("DEF", higher), 1);
	TEST_DONE();
}

static void
test_missed_rekeys(void)
{
	const struct larch_epoch *e = deal(found("ABC"), "ABC", NEW);
	struct larch_completion done;

	TEST_START("a log that missed two rekeys is asked with older keys");
	give("AB", switch_to(e));
	e = list_out(e, "ABD", THIRD);
	introduce("D", &owners[NEW].key);
	teach("ABD", e);
	for (const char *p = "ABD"; *p != '\0'; p++)
		memcpy(at(*p)->holdings[at(*p)->keeper.nholdings++].list,
		    e->list->id, LARCH_HASH_LEN);
	give("ABD", switch_to(e));
	ASSERT_INT_EQ(open_with(THIRD, "ABD", NULL), 0);
	ASSERT_INT_EQ(holds('C', e->entry), 1);
	ASSERT_INT_EQ(larch_completion_of_switch(&done, &session.survey,
	    &notice), 1);
	ASSERT_STRING_EQ(notice.text, "");
	TEST_DONE();
}

static void
test_unnamed_address(void)
{
	TEST_START("an address in the code that no list names is open");
	deal(found("A"), "ADE", OLD);
	give("DE", switch_to(book.epochs));
	larch_ledger_clear(&at('A')->ledger);
	at('A')->keeper.nholdings = 0;
	give("A", book.first->list);
	behave("DE", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ADE", NULL), 0);
	ASSERT_INT_EQ(revoke_desktop(), -1);
	SAID("https://d.example, which is in no list");
	TEST_DONE();
}

void
completion_tests(void)
{
	test_every_log();
	test_every_list();
	test_second_round();
	test_switch();
	test_missed_rekeys();
	test_unnamed_address();
}

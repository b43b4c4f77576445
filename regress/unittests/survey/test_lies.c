/* SPDX-License-Identifier: ISC */
/* What one dishonest log cannot do to a survey, even with an old code. */

#include "includes.h"

#include "sshbuf.h"

#include "stage.h"

#include "larch/device/clock.h"

static const struct larch_document *const *news;

/* The old code is replaced at A, B and C. Returns the new code's epoch. */
static const struct larch_epoch *
rekeyed(void)
{
	const struct larch_epoch *e = deal(found("ABC"), "ABC", NEW);

	give("ABC", switch_to(e));
	return e;
}

static void
forget_documents(int name)
{
	larch_ledger_clear(&at(name)->ledger);
	at(name)->keeper.nholdings = 0;
}

static void
test_first_lists(void)
{
	const struct larch_epoch *e = found("ABC");

	TEST_START("a stranger's first list is ignored, and blamed");
	first_list(&at('A')->ledger, "ADE", STRANGER);
	behave("A", DEAF);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_EPOCH(session.epoch, e);
	ASSERT_U_INT_EQ(at('D')->requests, 0);
	ASSERT_INT_EQ(larch_session_warn(&session, &notice), 1);
	SAID("a.example gives a false account");
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), -1);
	behave("BC", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), -1);
	SAID("No log that answers shows a list");
	TEST_DONE();

	TEST_START("no second first list is signed for several logs");
	forget_documents('A');
	behave("A", HONEST);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), -1);
	ASSERT_U32_EQ(at('A')->ledger.count, 0);
	TEST_DONE();

	TEST_START("nor with a code of version 1, if the papers have one");
	e = deal(found("A"), "ABC", NEW);
	give("ABC", switch_to(e));
	enrol(e);
	forget_documents('A');
	behave("A", DEAF);
	behave("BC", DOWN);
	ASSERT_INT_EQ(open_with(NEW, "A", &device), -1);
	UNSAID("Signed");
	TEST_DONE();
}

static void
test_hidden_switch(void)
{
	const struct larch_epoch *e = deal(found("ABC"), "DEF", OLD);

	TEST_START("a switch that only the new logs show is found");
	give("DEF", switch_to(e));
	forget_documents('A');
	give("A", book.first->list);
	behave("A", DEAF);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_EPOCH(session.epoch, e);
	ASSERT_INT_EQ(holds('B', e->entry), 1);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), -1);
	SAID("a.example has not confirmed");
	ASSERT_U32_EQ(at('D')->ledger.count, 4);
	TEST_DONE();
}

static void
test_replaced_code(void)
{
	const struct larch_epoch *e = rekeyed();

	TEST_START("a replaced code opens nothing, whatever one log says");
	behave("A", DEAF);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), -1);
	ASSERT_INT_EQ(session.unauthorized, 1);
	forget_documents('A');
	give("A", e->source->list);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), -1);
	SAID("not the one in force");
	TEST_DONE();

	TEST_START("one log cannot refuse the code for the others");
	found("ABC");
	at('A')->has_account = 0;
	introduce("A", &owners[STRANGER].key);
	forget_documents('A');
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	TEST_DONE();
}

static void
test_old_codes_lists(void)
{
	const struct larch_epoch *e = rekeyed(), *thiefs;
	struct larch_document depart = { .type = LARCH_DOC_DEPART };
	const struct larch_document *closure;
	struct larch_completion done;

	TEST_START("an old code's write-off does not count");
	memcpy(depart.depart.log, at('C')->log.id, LARCH_HASH_LEN);
	depart.depart.through = 9;
	give("A", state(e->source, depart));
	behave("C", DOWN);
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_completion_of_switch(&done, &session.survey,
	    &notice), 0);
	UNSAID("written off");
	TEST_DONE();

	TEST_START("until the closure an old code's list is waited for");
	e = rekeyed();
	thiefs = list_out(e->source, "GHI", OLD);
	give("A", thiefs->list);
	behave("GHI", DOWN);
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), -1);
	SAID("https://g.example has not confirmed");
	ASSERT_INT_EQ(holds('B', thiefs->list), 0);
	TEST_DONE();

	TEST_START("after it, such a list is ignored, even with a switch");
	give("A", switch_to(thiefs));
	give("B", closure = state(e,
	    (struct larch_document){ .type = LARCH_DOC_CLOSE }));
	at('G')->requests = 0;
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	ASSERT_EPOCH(session.epoch, e);
	ASSERT_INT_EQ(larch_session_warn(&session, &notice), 0);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), 0);
	ASSERT_U_INT_EQ(at('G')->requests, 0);
	ASSERT_PTR_EQ(larch_ledger_find(&session.survey.ledger,
	    thiefs->list->id), NULL);
	ASSERT_INT_EQ(holds('C', closure), 1);
	TEST_DONE();

	TEST_START("nor are the logs of the epochs before it asked");
	e = deal(found("ABC"), "DEF", NEW);
	give("ABCDEF", switch_to(e));
	for (const char *p = "ABC"; *p != '\0'; p++)
		give("D", departure(e, *p, 1, LEGACY));
	give("D", state(e, (struct larch_document){ .type = LARCH_DOC_CLOSE }));
	ASSERT_INT_EQ(open_with(NEW, "DEF", NULL), 0);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), 0);
	ASSERT_U_INT_EQ(at('A')->requests, 0);
	TEST_DONE();

	TEST_START("a log that shows such lists can be written off");
	e = rekeyed();
	give("A", list_out(e->source, "GHI", OLD)->list);
	behave("GHI", DOWN);
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	larch_session_warn(&session, &notice);
	SAID("a.example alone shows");
	ASSERT_INT_EQ(larch_survey_is_proper(&session.survey, at('A')->log.id),
	    0);
	ASSERT_INT_EQ(larch_survey_is_proper(&session.survey, at('B')->log.id),
	    1);
	ASSERT_INT_EQ(larch_order_write_off(&session, at('A')->log.id), 0);
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_completion_of_switch(&done, &session.survey,
	    &notice), 1);
	TEST_DONE();

	TEST_START("an old code's list is not carried to a log that lags");
	e = deal(found("ABC"), "ABC", NEW);
	give("AB", switch_to(e));
	give("A", (thiefs = list_out(e->source, "ABC", OLD))->list);
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	ASSERT_INT_EQ(holds('C', e->entry), 1);
	ASSERT_INT_EQ(holds('C', thiefs->list), 0);
	TEST_DONE();
}

/* Fills a log's ledger with the old code's statements, right up to a size. */
static void
flood(int name, const struct larch_epoch *old, size_t size)
{
	struct larch_document d = { .type = LARCH_DOC_UPGRADE };
	struct larch_ledger *l = &at(name)->ledger;
	uint32_t i;

	memcpy(d.epoch, old->list->id, sizeof(d.epoch));
	memcpy(d.device, laptop, sizeof(d.device));
	d.upgrade.hash = calloc(LARCH_MAX_VOUCHES, LARCH_HASH_LEN);
	for (i = 0; i < LARCH_MAX_VOUCHES; i++)
		POKE_U32(d.upgrade.hash[i], i);
	for (i = LARCH_MAX_VOUCHES; i != 0; i /= 2) {
		d.upgrade.count = i;
		while (l->size + i * LARCH_HASH_LEN + 200 < size)
			write_down(l, &d, &owners[OLD].key, NULL);
	}
	free(d.upgrade.hash);
}

static void
test_flood(void)
{
	const struct larch_epoch *e = rekeyed(), *other;
	const struct larch_document *stop = revocation(e);
	struct larch_document limit = {
		.type = LARCH_DOC_LIMIT, .limit = { 1, 10 }
	};
	struct larch_completion done;
	struct sshbuf *b = sshbuf_new();
	int i;

	TEST_START("a flood hides nothing, and leaves the owner room");
	/* The first part leaves no gap in the room that old epochs get. */
	flood('A', e->source, LARCH_MAX_LEDGER / 8 * 7 - 8192);
	for (i = 0; i < 64; i++)
		flood('A', e->source, at('A')->ledger.size + 256);
	flood('A', e->source, LARCH_MAX_LEDGER);
	behave("A", DEAF);
	other = list_out(e->source, "ABC", OLD);
	give("C", stop);
	give("C", other->list);
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	ASSERT_PTR_NE(larch_ledger_find(&session.survey.ledger,
	    other->list->id), NULL);
	ASSERT_INT_EQ(holds('B', stop), 1);
	ASSERT_U32_LT(at('B')->ledger.count, 8);
	memcpy(limit.device, laptop, sizeof(laptop));
	ASSERT_INT_EQ(larch_session_sign(&session, &limit, b), 0);
	ASSERT_INT_EQ(larch_session_offer(&session, b), 0);
	ASSERT_INT_EQ(larch_completion_of_revocation(&done, &session.survey,
	    desktop, &notice), 0);
	SAID("than can be checked");
	ASSERT_U_INT_EQ(done.confirmed, 6);
	sshbuf_free(b);
	TEST_DONE();
}

/* After the first visit, each is a standing, the roster and another. */
static void
show_one_more(struct stage_log *l)
{
	if (l->requests % 3 == 2 && *news != NULL)
		give("A", *news++);
}

static void
test_time(void)
{
	const struct larch_document *limits[64] = { NULL };
	struct larch_document limit = {
		.type = LARCH_DOC_LIMIT, .limit = { 1, 10 }
	};
	const struct larch_epoch *e = found("ABC");
	int i;

	TEST_START("a hung log is waited for once");
	behave("B", HUNG);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), -1);
	SAID("b.example has not confirmed");
	ASSERT_U_INT_EQ(at('B')->requests, 1);
	TEST_DONE();

	TEST_START("pages that never end have a deadline");
	behave("B", DRIPPING);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), -1);
	SAID("b.example did not show its documents in time");
	ASSERT_U_INT_LE(at('B')->requests, 3 * larch_timeout() + 2);
	TEST_DONE();

	TEST_START("a log that keeps changing is at fault, and no other");
	e = rekeyed();
	memcpy(limit.device, laptop, sizeof(laptop));
	for (i = 0; i < 63; i++)
		limits[i] = state(e->source, limit);
	news = limits;
	at('A')->hook = show_one_more;
	ASSERT_INT_EQ(open_with(NEW, "ABC", NULL), 0);
	ASSERT_U_INT_EQ(larch_survey_serving(&session.survey, session.epoch),
	    6);
	ASSERT_INT_EQ(session.survey.overflow, 0);
	larch_survey_warn(&session.survey, 1, &notice);
	SAID("a.example keeps changing");
	TEST_DONE();
}

static void
join(const char *names, const struct larch_epoch *e, u_char share)
{
	struct larch_document d = {
		.type = LARCH_DOC_JOIN, .join.share = { share }
	};

	memcpy(d.epoch, e->list->id, sizeof(d.epoch));
	give(names + 1, write_down(&at(*names)->ledger, &d,
	    &owners[THIRD].key, &owners[STRANGER].key));
}

static void
test_second_join(void)
{
	const struct larch_epoch *e = found("ABC");
	struct larch_document invite = {
		.type = LARCH_DOC_INVITE,
		.invite = { .ntokens = 3, .expires = 1 }
	};
	u_char id[LARCH_ID_LEN];

	TEST_START("the join that a quorum holds counts, and two are an alarm");
	memcpy(invite.invite.key, owners[THIRD].key.public, LARCH_PUBLIC_LEN);
	larch_key_id(invite.invite.key, id);
	give("ABC", state(e, invite));
	join("A", e, 1);
	join("BC", e, 2);
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_U8_EQ(larch_epoch_seat(session.epoch, id)->member.share[0], 2);
	ASSERT_INT_EQ(larch_survey_warn(&session.survey, 0, &notice), 1);
	SAID("two devices have used one invitation");
	TEST_DONE();
}

void
lie_tests(void)
{
	test_first_lists();
	test_hidden_switch();
	test_replaced_code();
	test_old_codes_lists();
	test_flood();
	test_time();
	test_second_join();
}

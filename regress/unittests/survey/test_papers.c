/* SPDX-License-Identifier: ISC */
/* When a device with several logs moves its pin, and when it may send. */

#include "includes.h"

#include <unistd.h>

#include "stage.h"

static struct larch_papers papers;

static enum larch_footing
refresh(void)
{
	notice.text[0] = '\0';
	ASSERT_INT_EQ(larch_papers_refresh(&papers, &device), 0);
	return papers.footing;
}

/* Both the papers and the links must be there, on the disk. */
static void
assert_pinned(const struct larch_epoch *e)
{
	struct larch_papers saved = { 0 };
	uint32_t i;

	ASSERT_INT_EQ(larch_device_load(&device, LARCH_STATE), 0);
	ASSERT_INT_EQ(larch_papers_load(&saved, &device), 0);
	ASSERT_EPOCH(saved.epoch, e);
	ASSERT_U32_EQ(device.nlinks, e->logs->count);
	for (i = 0; i < device.nlinks; i++)
		ASSERT_STRING_EQ(device.links[i].view.log.url,
		    e->logs->log[i].url);
	larch_papers_clear(&saved);
}

static const struct larch_epoch *
start(const char *names)
{
	larch_papers_clear(&papers);
	enrol(found(names));
	return book.first;
}

static void
test_footing(void)
{
	const struct larch_epoch *e = start("ABC");

	TEST_START("a firm footing needs a quorum that serves");
	behave("A", DOWN);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FIRM);
	ASSERT_INT_EQ(larch_papers_warn(&papers, &device), 0);
	ASSERT_STRING_EQ(notice.text, "");
	behave("B", DOWN);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_UNKNOWN);
	ASSERT_INT_EQ(larch_papers_require_firm(&papers, &device), -1);
	SAID("https://b.example");
	TEST_DONE();

	TEST_START("a locked log is named, and does not count");
	behave("AB", HONEST);
	at('B')->keeper.locked = 1;
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FIRM);
	ASSERT_INT_EQ(larch_papers_warn(&papers, &device), 0);
	SAID("b.example was restored");
	behave("A", DOWN);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_UNKNOWN);
	at('C')->keeper.locked = 1;
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_LOCKED);
	TEST_DONE();

	TEST_START("a list that one log has is carried, and ends the footing");
	e = start("ABC");
	give("C", list_out(e, "ABC", NEW)->list);
	behave("A", DEAF);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_CHANGING);
	ASSERT_INT_EQ(holds('B', book.epochs->list), 1);
	ASSERT_INT_EQ(larch_papers_require_firm(&papers, &device), -1);
	TEST_DONE();
}

static void
test_carrying(void)
{
	const struct larch_epoch *e = start("ABC");

	TEST_START("what the owner signed here outlasts the logs that took it");
	behave("BC", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ABC", &device), 0);
	ASSERT_INT_EQ(larch_order_revoke(&session, desktop), -1);
	behave("A", DOWN);
	behave("B", HONEST);
	behave("C", DEAF);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FIRM);
	ASSERT_U32_EQ(at('B')->ledger.count, 2);
	ASSERT_INT_EQ(larch_papers_warn(&papers, &device), 1);
	SAID("c.example does not take a revocation");
	TEST_DONE();

	TEST_START("deleted papers come back from the pinned epoch");
	first_list(&at('C')->ledger, "ABC", STRANGER);
	ASSERT_INT_EQ(unlinkat(device.dir, LARCH_PAPERS_FILE, 0), 0);
	refresh();
	assert_pinned(e);
	TEST_DONE();
}

static void
test_receipts(void)
{
	const struct larch_epoch *first = start("ABC");
	const struct larch_epoch *e = deal(first, "DEF", NEW), *last;

	TEST_START("one receipt does not move the pin, and a quorum's do");
	give("ADEF", switch_to(e));
	behave("B", DOWN);
	at('C')->keeper.locked = 1;
	ASSERT_INT_NE(refresh(), LARCH_FOOTING_FIRM);
	assert_pinned(first);
	behave("B", HONEST);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FIRM);
	assert_pinned(e);
	TEST_DONE();

	TEST_START("stored receipts lead through logs that have gone");
	e = deal(start("ABC"), "ADE", OLD);
	give("ADE", switch_to(e));
	give("ADE", receipts(e, "BC"));
	last = deal(e, "F", NEW);
	give("AF", switch_to(last));
	give("F", receipts(last, "DE"));
	behave("BCDE", DOWN);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FIRM);
	assert_pinned(last);
	TEST_DONE();

	TEST_START("a device goes from one log to three");
	e = deal(start("A"), "ABC", OLD);
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_CHANGING);
	give("A", switch_to(e));
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FIRM);
	assert_pinned(e);
	TEST_DONE();

	TEST_START("an old code and one log cannot lead a device away");
	first = start("ABC");
	e = deal(first, "ABC", NEW);
	give("BC", switch_to(e));
	last = list_out(first, "GHI", OLD);
	give("A", last->list);
	give("A", switch_to(last));
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FIRM);
	assert_pinned(e);
	TEST_DONE();
}

static void
test_own_keys(void)
{
	const struct larch_epoch *first = start("ABC");
	struct larch_document d;

	TEST_START("a list with other keys for the device is not followed");
	ASSERT_INT_EQ(larch_change_draft(&d, &book, first, first), 0);
	d.list.members[0].archive.point[1] ^= 1;
	give("ABC", write_down(&book, &d, &owners[OLD].key, &owners[OLD].key));
	larch_change_draft_free(&d);
	give("ABC", switch_to(book.epochs));
	ASSERT_INT_EQ(refresh(), LARCH_FOOTING_FALSE);
	assert_pinned(first);
	TEST_DONE();
}

static void
test_owners_pin(void)
{
	const struct larch_epoch *first = start("ABC");
	const struct larch_epoch *low = deal(first, "DEF", NEW);
	const struct larch_epoch *high = deal(first, "GHI", THIRD);

	TEST_START("the owner moves the pin up without receipts");
	give("DEF", switch_to(low));
	give("GHI", switch_to(high));
	behave("ABC", DOWN);
	ASSERT_INT_EQ(open_with(THIRD, "GHI", &device), 0);
	assert_pinned(high);
	TEST_DONE();

	TEST_START("and down only when pinning afresh");
	ASSERT_INT_EQ(open_with(NEW, "DEF", &device), 0);
	assert_pinned(high);
	ASSERT_INT_EQ(larch_session_pin(&session), 0);
	assert_pinned(low);
	TEST_DONE();
}

/* The laptop was off during the rekey, so its anchor has the old code's key. */
static void
test_old_code(void)
{
	const struct larch_epoch *first, *e, *last, *thiefs;
	struct larch_document d;
	struct larch_switch *to = &d.to;
	enum parting parting;

	TEST_START("an old code's departures do not keep a device from logs");
	for (parting = WRITE_OFF; parting <= LEGACY; parting++) {
		e = deal(first = start("ABC"), "ABC", NEW);
		give("BC", switch_to(e));
		behave("A", DEAF);
		give("A", departure(first, 'B', 9, parting));
		give("A", departure(first, 'C', 9, parting));
		behave("BC", DOWN);
		refresh();
		ASSERT_PTR_EQ(larch_survey_departure(&papers.survey,
		    papers.survey.anchor, at('B')->log.id), NULL);
		behave("BC", HONEST);
		refresh();
		assert_pinned(e);
	}
	TEST_DONE();

	TEST_START("a device asks a pinned log even if it is written off");
	e = deal(first = start("ABC"), "ABD", NEW);
	give("BD", switch_to(e));
	give("BD", receipts(e, "AB"));
	larch_ledger_clear(&at('A')->ledger);
	larch_ledger_clear(&at('C')->ledger);
	at('A')->keeper.nholdings = 0;
	give("AC", first->list);
	give("A", departure(first, 'B', 9, WRITE_OFF));
	behave("A", DEAF);
	behave("B", DOWN);
	refresh();
	behave("B", HONEST);
	refresh();
	assert_pinned(e);
	TEST_DONE();

	TEST_START("no departure of an ended epoch hides the logs after it");
	e = deal(first = start("ABC"), "DEF", NEW);
	give("ADEF", switch_to(e));
	give("A", departure(first, 'D', 9, LEGACY));
	behave("BC", DOWN);
	refresh();
	assert_pinned(first);
	ASSERT_INT_EQ(larch_contact_is_sound(larch_survey_contact(
	    &papers.survey, at('D')->log.id)), 1);
	TEST_DONE();

	TEST_START("an old code's drop does not bar a device's way");
	e = deal(first = start("ABC"), "ABC", OLD);
	give("BC", switch_to(e));
	last = deal(e, "ABC", NEW);
	give("BC", switch_to(last));
	ASSERT_INT_EQ(larch_change_draft(&d, &book, first, first), 0);
	d.list.logs = logs_of("G");
	d.list.drops = malloc(LARCH_HASH_LEN);
	memcpy(d.list.drops[d.list.ndrops++], e->list->id, LARCH_HASH_LEN);
	give("A", write_down(&book, &d, &owners[OLD].key, &owners[OLD].key));
	larch_change_draft_free(&d);
	d = (struct larch_document){ .type = LARCH_DOC_SWITCH, .to = {
		.transcript = { 1 }, .count = 1, .ndrops = 1
	} };
	memcpy(d.epoch, first->list->id, sizeof(d.epoch));
	memcpy(to->list, book.epochs->list->id, sizeof(to->list));
	larch_acknowledgement_make(to->acknowledgements, to->list,
	    to->transcript, &at('G')->key);
	to->drops = malloc(sizeof(*to->drops));
	larch_drop_sign(to->drops[0], to->list, &owners[OLD].key);
	give("A", write_down(&book, &d, &owners[OLD].key, &owners[OLD].key));
	free(to->drops);
	refresh();
	assert_pinned(last);
	TEST_DONE();

	TEST_START("the owner brings a device back from an old code's logs");
	e = deal(first = start("A"), "BCD", NEW);
	give("BCD", switch_to(e));
	give("BCD", departure(e, 'A', 1, LEGACY));
	give("BCD", state(e,
	    (struct larch_document){ .type = LARCH_DOC_CLOSE }));
	thiefs = deal(first, "GHI", OLD);
	larch_ledger_clear(&at('A')->ledger);
	give("A", first->list);
	give("A", e->list);
	give("A", thiefs->list);
	give("AGHI", switch_to(thiefs));
	behave("A", DEAF);
	behave("BCD", DOWN);
	refresh();
	assert_pinned(thiefs);
	behave("BCD", HONEST);
	ASSERT_INT_EQ(open_with(NEW, "BCD", &device), 0);
	assert_pinned(e);
	SAID("with the log at https://g.example");
	TEST_DONE();
}

void
paper_tests(void)
{
	test_footing();
	test_carrying();
	test_receipts();
	test_own_keys();
	test_owners_pin();
	test_old_code();
	larch_papers_clear(&papers);
}

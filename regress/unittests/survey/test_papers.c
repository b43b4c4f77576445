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

void
paper_tests(void)
{
	test_footing();
	test_carrying();
	test_receipts();
	test_own_keys();
	test_owners_pin();
	larch_papers_clear(&papers);
}

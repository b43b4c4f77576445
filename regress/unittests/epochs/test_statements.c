/* SPDX-License-Identifier: ISC */
/* Freezes, thaws, departures, and invitations to several logs. */

#include "includes.h"

#include "world.h"

static int
is_frozen(const struct larch_epoch *e, const u_char *device)
{
	return (larch_epoch_seat(e, device)->member.flags &
	    LARCH_MEMBER_FROZEN) != 0;
}

static const char *
thaw(const struct larch_epoch *e, const u_char freeze[LARCH_HASH_LEN])
{
	draft_statement(e, LARCH_DOC_THAW, NULL);
	memcpy(d.thaw, freeze, sizeof(d.thaw));
	return add();
}

static void
test_freezes(void)
{
	u_char one[LARCH_HASH_LEN], two[LARCH_HASH_LEN];
	struct larch_epoch *first, *e;

	TEST_START("a freeze holds until a thaw names it");
	say(first = found("ABC"), LARCH_DOC_FREEZE, laptop);
	memcpy(one, d.id, sizeof(one));
	d.freeze = LARCH_FREEZE_OPENING;
	TAKEN(add());
	memcpy(two, d.id, sizeof(two));
	ASSERT_INT_EQ(is_frozen(first, desktop), 0);
	TAKEN(thaw(first, one));
	TAKEN(thaw(first, one));
	ASSERT_INT_EQ(is_frozen(first, laptop), 1);
	ASSERT_U32_EQ(first->nfreezes, 1);
	TEST_DONE();

	TEST_START("it keeps its id and reason in the next epoch");
	e = list_out(first, "ABC");
	ASSERT_INT_EQ(is_frozen(e, laptop), 1);
	ASSERT_U32_EQ(e->list->list.members[0].flags, LARCH_MEMBER_KEYS);
	ASSERT_U32_EQ(e->freezes[0].reason, LARCH_FREEZE_OPENING);
	DENIED(thaw(e, one), "does not have");
	DENIED(thaw(e, e->list->id), "does not have");
	TAKEN(thaw(e, two));
	ASSERT_INT_EQ(is_frozen(e, laptop), 0);
	ASSERT_INT_EQ(is_frozen(first, laptop), 1);
	TEST_DONE();

	TEST_START("a freeze names a device of its epoch, and a known reason");
	draft_statement(e, LARCH_DOC_FREEZE, id_of('A'));
	DENIED(add(), "does not have");
	d.freeze = LARCH_FREEZE_OPENING + 1;
	ASSERT_INT_EQ(larch_document_sign(bytes, &d, &owner, NULL),
	    SSH_ERR_INVALID_FORMAT);
	draft_list(first, "ABC");
	d.list.freezes[0].device[0] = 9;
	DENIED(add(), "does not have");
	TEST_DONE();
}

static void
depart(const struct larch_epoch *e, uint32_t through, u_char manifest)
{
	draft_statement(e, LARCH_DOC_DEPART, NULL);
	d.depart.through = through;
	d.depart.manifest[0] = manifest;
	TAKEN(add());
}

static void
test_departures(void)
{
	struct larch_epoch *e = found("ABC");
	const u_char *f = id_of('F');

	TEST_START("a departure covers one log, up to a number");
	depart(e, 3, 0);
	depart(e, 1, 0);
	ASSERT_U32_EQ(e->ndepartures, 1);
	ASSERT_INT_EQ(larch_departure_is_legacy(larch_epoch_departure(e, f, 3)),
	    0);
	ASSERT_PTR_EQ(larch_epoch_departure(e, f, 4), NULL);
	ASSERT_PTR_EQ(larch_epoch_departure(e, id_of('A'), 1), NULL);
	TEST_DONE();

	TEST_START("a legacy comes before a write-off, and the longest first");
	depart(e, 2, 7);
	depart(e, 1, 8);
	ASSERT_U8_EQ(larch_epoch_departure(e, f, 1)->manifest[0], 7);
	ASSERT_U8_EQ(larch_epoch_departure(e, f, 3)->manifest[0], 0);
	TEST_DONE();

	TEST_START("a log that comes back is not covered by what is carried");
	e = list_out(e, "ABF");
	ASSERT_PTR_NE(larch_epoch_departure(e, f, 1), NULL);
	ASSERT_PTR_EQ(larch_epoch_departure(e, f, e->list->list.number), NULL);
	TEST_DONE();
}

void
statement_tests(void)
{
	struct larch_epoch *e;

	test_freezes();
	test_departures();

	TEST_START("an invite has a token for each log, and then an expiry");
	draft_statement(e = found("ABC"), LARCH_DOC_INVITE, NULL);
	d.invite.expires = 0;
	ASSERT_INT_EQ(larch_document_sign(bytes, &d, &owner, NULL),
	    SSH_ERR_INVALID_FORMAT);
	d.invite.ntokens = 1;
	DENIED(add(), "token for each log");
	say(e, LARCH_DOC_INVITE, NULL);
	TEST_DONE();
}

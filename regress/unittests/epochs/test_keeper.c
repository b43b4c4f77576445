/* SPDX-License-Identifier: ISC */
/* The state of each epoch at a log, its owner's keys, and what it takes. */

#include "includes.h"

#include "world.h"

#define ANYONE	LARCH_FROM_ANYONE
#define OWNER	LARCH_FROM_OWNER

static void
test_states(void)
{
	struct larch_epoch *first, *low, *e, *high, *last;
	struct larch_holding *h;

	TEST_START("dealing erases nothing, and only a switch makes it serve");
	e = list_out(first = found("ABC"), "ABD");
	STATE('A', e, PENDING);
	STATE('C', e, ELSEWHERE);
	STATE('D', first, ELSEWHERE);
	hold('A', e);
	STATE('A', e, WAITING);
	STATE('A', first, SERVING);
	switch_to(e);
	STATE('A', e, SERVING);
	STATE('B', e, REFUSED);
	STATE('A', first, ERASED);
	STATE('C', first, ERASED);
	TEST_DONE();

	TEST_START("a switch erases lower attempts, and keeps higher ones");
	deal(low = list_out(first = found("ABC"), "ABC"));
	deal(e = list_out(first, "ABC"));
	hold('A', high = list_out(first, "ABC"));
	switch_to(e);
	STATE('A', low, ERASED);
	STATE('A', high, WAITING);
	STATE('B', high, REFUSED);
	TEST_DONE();

	TEST_START("what was erased stays so, even if its switch comes late");
	(h = hold('C', high))->erased = 1;
	switch_to(high);
	STATE('C', high, ERASED);
	TEST_DONE();

	TEST_START("a lower attempt that has its switch stays, until a drop");
	STATE('A', e, SERVING);
	STATE('A', high, SERVING);
	draft_list(high, "ABC");
	drop(e);
	last = add_list();
	STATE('A', e, SERVING);
	switch_to(last);
	STATE('A', e, ERASED);
	TEST_DONE();

	TEST_START("the highest switch counts, in whatever order they come");
	deal(low = list_out(first = found("ABC"), "ABC"));
	deal(e = list_out(first, "ABC"));
	high = list_out(first, "ABC");
	switch_to(low);
	STATE('A', e, WAITING);
	switch_to(high);
	STATE('A', e, ERASED);
	TEST_DONE();

	TEST_START("a log erases what its own answer calls gone, and no more");
	e = move(first = found("ABC"), "ABC", &owner);
	deal(high = list_out(first, "ABC"));
	draft_close(e);
	answer('B', high);
	answer('F', high);
	TAKEN(add());
	STATE('A', high, WAITING);
	STATE('B', high, ERASED);
	STATE('B', e, SERVING);
	TEST_DONE();

	TEST_START("a closure erases nothing that came after a later switch");
	e = move(first = found("ABC"), "ABC", &heir);
	deal(high = list_out(e, "ABC"));
	draft_close(first);
	answer('A', e);
	answer('A', high);
	TAKEN(add());
	STATE('A', e, SERVING);
	STATE('A', high, WAITING);
	TEST_DONE();

	TEST_START("a log that was introduced never had the first shares");
	first = found("A");
	e = move(first, "A", &heir);
	STATE('A', e, SERVING);
	at('A')->introduced = 1;
	STATE('A', first, REFUSED);
	STATE('A', e, REFUSED);
	TEST_DONE();

	TEST_START("an epoch in place has the shares of its source, or none");
	switch_to(e = list_out(found("ABC"), "A"));
	last = list_out(e, "A");
	STATE('A', last, REFUSED);
	h = hold('A', e);
	STATE('A', last, WAITING);
	switch_to(last);
	h->erased = 1;
	STATE('A', last, SERVING);
	TEST_DONE();
}

/* A log may get a CLOSE before a list that it has forgotten. */
static void
test_late_list(void)
{
	struct larch_ledger restored = { 0 };
	struct larch_epoch *first = found("ABC"), *e;

	TEST_START("an answer also covers a list that comes after it");
	e = list_out(first, "ABC");
	draft_close(first);
	answer('A', e);
	TAKEN(add());
	ASSERT_INT_EQ(larch_ledger_copy(&restored, first->list, NULL), 0);
	ASSERT_INT_EQ(larch_ledger_copy(&restored, first->close, NULL), 0);
	ASSERT_INT_EQ(larch_ledger_copy(&restored, e->list, NULL), 0);
	at('A')->ledger = at('B')->ledger = &restored;
	STATE('A', restored.epochs, REFUSED);
	STATE('B', restored.epochs, PENDING);
	larch_ledger_clear(&restored);
	TEST_DONE();
}

static u_int
owners(const struct larch_epoch **out, int log, const struct larch_key *present)
{
	u_char id[LARCH_ID_LEN];

	larch_key_id(present->public, id);
	return larch_change_owners(out, 3, at(log), id);
}

static void
test_owners(void)
{
	const struct larch_epoch *active[3];
	struct larch_epoch *first, *e, *rival;

	TEST_START("the new key is active only from the switch, and alone");
	draft_list(first = found("ABC"), "ABD");
	name_key(&heir);
	deal(e = add_list());
	ASSERT_U_INT_EQ(owners(active, 'A', &owner), 1);
	ASSERT_PTR_EQ(active[0], first);
	ASSERT_U_INT_EQ(owners(active, 'D', &heir), 0);
	switch_to(e);
	ASSERT_U_INT_EQ(owners(active, 'A', &owner), 1);
	ASSERT_PTR_EQ(active[0], e);
	TEST_DONE();

	TEST_START("a log that has left follows the first exit, not a rival");
	rival = move(first, "AEF", &stranger);
	ASSERT_U_INT_EQ(owners(active, 'C', &owner), 1);
	ASSERT_PTR_EQ(active[0], e);
	TEST_DONE();

	TEST_START("each key that serves is active, once");
	ASSERT_U_INT_EQ(owners(active, 'A', &heir), 2);
	ASSERT_PTR_EQ(active[0], rival);
	ASSERT_PTR_EQ(active[1], e);
	move(first, "AEF", &stranger);
	ASSERT_U_INT_EQ(owners(active, 'A', &heir), 2);
	ASSERT_U_INT_EQ(owners(active, 'B', &heir), 1);
	TEST_DONE();

	TEST_START("a drop retires the old key too, whatever it signs later");
	e = move(first = found("ABC"), "ABC", &owner);
	rival = move(first, "DEF", &owner);
	draft_list(e, "ABC");
	name_key(&heir);
	drop(rival);
	switch_to(e = add_list());
	ASSERT_U_INT_EQ(owners(active, 'D', &owner), 1);
	ASSERT_PTR_EQ(active[0], e);
	move(rival, "ABE", &stranger);
	ASSERT_U_INT_EQ(owners(active, 'D', &owner), 1);
	ASSERT_PTR_EQ(active[0], e);
	TEST_DONE();
}

static void
test_taking_history(void)
{
	struct larch_epoch *first, *e;
	int i;

	TEST_START("a first list names the log, unless the owner brings it");
	forget();
	draft_first("ABC");
	TAKEN(judge('C', ANYONE));
	DENIED(judge('D', OWNER), "for another log");
	at('D')->introduced = 1;
	DENIED(judge('D', ANYONE), "only the owner");
	TAKEN(judge('D', OWNER));
	TEST_DONE();

	TEST_START("anyone carries a list, but only among logs that serve");
	draft_list(first = found("A"), "ABC");
	DENIED(judge('A', ANYONE), "only the owner");
	TAKEN(judge('A', OWNER));
	draft_list(first = found("ABC"), "ABD");
	TAKEN(judge('C', ANYONE));
	DENIED(judge('D', ANYONE), "only the owner");
	TAKEN(judge('D', OWNER));
	TEST_DONE();

	TEST_START("a log takes no list from an old code, once it is switched");
	e = move(first, "ABC", &heir);
	draft_list(first, "AEF");
	DENIED(judge('A', ANYONE), "only the owner");
	TAKEN(judge('A', OWNER));
	STATE('A', add_list(), REFUSED);
	ASSERT_INT_EQ(larch_change_is_open(at('A')), 0);
	TEST_DONE();

	TEST_START("anyone carries a switch, and a few RECEIPTS and CLOSE");
	draft_switch(list_out(e, "ABD"));
	TAKEN(judge('C', ANYONE));
	d.to.list[0] ^= 1;
	DENIED(judge('C', ANYONE), "the switch's list");
	for (i = 0; i < 2 * 4; i++) {
		if (i < 4)
			draft_receipts(e, "AB");
		else
			draft_close(e);
		TAKEN(judge('D', ANYONE));
		TAKEN(add());
		if (i % 4 == 3) {
			DENIED(judge('D', ANYONE), "enough documents");
			TAKEN(judge('D', OWNER));
		}
	}
	TEST_DONE();

	TEST_START("an old code cannot fill a log with those");
	e = move(found("ABC"), "ABC", &owner);
	move(e, "ABC", &heir);
	draft_close(e);
	DENIED(judge('A', ANYONE), "not the current one");
	TAKEN(judge('A', OWNER));
	draft_receipts(e, "AB");
	TAKEN(judge('A', ANYONE));
	TAKEN(add());
	DENIED(judge('A', ANYONE), "not the current one");
	TEST_DONE();

	TEST_START("another log's changes in place are only history");
	e = move(first = found("A"), "A", &heir);
	draft_list(first, "A");
	DENIED(judge('A', OWNER), "not the current one");
	TAKEN(judge('B', OWNER));
	TEST_DONE();

	TEST_START("a log that has moved on obeys no switch in place");
	e = list_out(first = found("A"), "A");
	move(first, "ABC", &owner);
	draft_switch(e);
	DENIED(judge('A', OWNER), "not the current one");
	TEST_DONE();
}

static void
test_locks(void)
{
	struct larch_epoch *first, *e;

	TEST_START("a locked log takes a list, unless it is in place");
	draft_list(first = found("A"), "A");
	at('A')->locked = 1;
	DENIED(judge('A', OWNER), "--restored");
	draft_list(first, "ABC");
	TAKEN(judge('A', OWNER));
	TEST_DONE();

	TEST_START("it obeys stops and switches, but keeps its last shares");
	first = found("ABC");
	at('A')->locked = 1;
	draft_statement(first, LARCH_DOC_REVOKE, laptop);
	TAKEN(judge('A', ANYONE));
	draft_switch(list_out(first, "ABD"));
	TAKEN(judge('A', ANYONE));
	draft_switch(list_out(first, "B"));
	TAKEN(judge('A', ANYONE));
	draft_switch(e = list_out(first, "A"));
	DENIED(judge('A', OWNER), "lacks the shares");
	TEST_DONE();

	TEST_START("it keeps them after an opening too, until it is dealt to");
	at('A')->locked = 0;
	DENIED(judge('A', ANYONE), "lacks the shares");
	at('A')->locked = 1;
	hold('A', e);
	TAKEN(judge('A', ANYONE));
	TEST_DONE();

	TEST_START("shares that come after a restore are not locked");
	ASSERT_INT_EQ(larch_epoch_is_locked(at('A'), first), 1);
	ASSERT_INT_EQ(larch_epoch_is_locked(at('A'), e), 0);
	hold('B', first)->locked = 1;
	ASSERT_INT_EQ(larch_epoch_is_locked(at('B'), first), 1);
	TEST_DONE();
}

static void
test_taking_statements(void)
{
	static const enum larch_document_type additions[] = {
		LARCH_DOC_INVITE, LARCH_DOC_JOIN, LARCH_DOC_UPGRADE
	};
	struct larch_epoch *first, *e, *rival;
	size_t i;

	TEST_START("a stop is taken in every epoch that is not gone");
	hold('A', e = list_out(first = found("ABC"), "ABD"));
	draft_statement(e, LARCH_DOC_REVOKE, laptop);
	TAKEN(judge('A', ANYONE));
	TAKEN(judge('B', ANYONE));
	DENIED(judge('C', OWNER), "not the current one");
	draft_statement(first, LARCH_DOC_APPROVE, laptop);
	DENIED(judge('A', OWNER), "no dealt batches");
	TEST_DONE();

	TEST_START("a list holds up additions, even at a log that it leaves");
	ASSERT_INT_EQ(larch_change_is_open(at('C')), 1);
	ASSERT_INT_EQ(larch_change_is_open(at('D')), 0);
	for (i = 0; i < COUNT(additions); i++) {
		draft_statement(first, additions[i], laptop);
		DENIED(judge('C', OWNER), "unfinished");
	}
	TEST_DONE();

	TEST_START("a stop does not end a list that is dealt");
	say(first, LARCH_DOC_REVOKE, laptop);
	STATE('A', e, WAITING);
	ASSERT_INT_EQ(larch_change_is_open(at('A')), 1);
	switch_to(e);
	ASSERT_INT_EQ(larch_change_is_open(at('A')), 0);
	draft_statement(first, LARCH_DOC_REVOKE, desktop);
	DENIED(judge('A', OWNER), "not the current one");
	TEST_DONE();

	TEST_START("a list holds up an epoch that it may yet drop");
	draft_list(first, "DEF");
	drop(e);
	add_list();
	ASSERT_INT_EQ(larch_change_is_open(at('A')), 0);
	rival = move(first, "DEF", &owner);
	draft_list(rival, "DEF");
	drop(e);
	add_list();
	draft_statement(e, LARCH_DOC_INVITE, NULL);
	DENIED(judge('A', OWNER), "unfinished");
	TEST_DONE();

	TEST_START("but not after a CLOSE, or an old code could for good");
	draft_close(e);
	TAKEN(add());
	ASSERT_INT_EQ(larch_change_is_open(at('A')), 0);
	draft_statement(e, LARCH_DOC_INVITE, NULL);
	TAKEN(judge('A', OWNER));
	TEST_DONE();

	TEST_START("a log can catch up on a device that the list has");
	draft_list(first = found("ABC"), "ABC");
	larch_key_id(stranger.public, d.list.members[2].id);
	d.list.count++;
	d.list.members[0].flags |= LARCH_MEMBER_LIVE;
	larch_members_sort(d.list.members, d.list.count);
	add_list();
	for (i = 0; i < COUNT(additions); i++) {
		draft_statement(first, additions[i], laptop);
		TAKEN(judge('A', ANYONE));
	}
	draft_statement(first, LARCH_DOC_UPGRADE, desktop);
	DENIED(judge('A', ANYONE), "unfinished");
	TEST_DONE();

	TEST_START("freezes, thaws and departures end a list in place");
	e = list_out(first = found("A"), "A");
	draft_statement(e, LARCH_DOC_REVOKE, laptop);
	DENIED(judge('A', OWNER), "not the current one");
	say(first, LARCH_DOC_FREEZE, laptop);
	STATE('A', e, REFUSED);
	e = list_out(first, "A");
	draft_statement(first, LARCH_DOC_THAW, NULL);
	memcpy(d.thaw, first->freezes[0].id, sizeof(d.thaw));
	TAKEN(add());
	STATE('A', e, REFUSED);
	e = list_out(first, "A");
	say(first, LARCH_DOC_DEPART, NULL);
	STATE('A', e, REFUSED);
	TEST_DONE();
}

/* Reloading skips the signatures, so new nonces make new documents. */
static void
fill(const struct larch_epoch *e, uint32_t count)
{
	draft_statement(e, LARCH_DOC_LIMIT, laptop);
	sign();
	while (ledger.count < count) {
		POKE_U32(sshbuf_mutable_ptr(bytes) + 40, ledger.count);
		ASSERT_INT_EQ(larch_ledger_reload(&ledger, sshbuf_ptr(bytes),
		    sshbuf_len(bytes)), 0);
	}
}

static void
test_room(void)
{
	struct larch_epoch *e = found("ABC"), *next = list_out(e, "ABC");

	TEST_START("an account with no room for lists can finish its change");
	fill(e, LARCH_MAX_DOCUMENTS / 8 * 6);
	draft_list(e, "ABC");
	DENIED(judge('A', OWNER), "room for documents");
	draft_close(e);
	TAKEN(judge('A', OWNER));
	draft_statement(e, LARCH_DOC_DEPART, NULL);
	TAKEN(judge('A', OWNER));
	TEST_DONE();

	TEST_START("the last room is for switches and new stops");
	fill(e, LARCH_MAX_DOCUMENTS / 8 * 7);
	draft_close(e);
	DENIED(judge('A', OWNER), "room for documents");
	draft_switch(next);
	TAKEN(judge('A', ANYONE));
	draft_statement(e, LARCH_DOC_FREEZE, laptop);
	TAKEN(judge('A', ANYONE));
	TAKEN(add());
	DENIED(judge('A', ANYONE), "room for documents");
	draft_statement(e, LARCH_DOC_REVOKE, laptop);
	TAKEN(judge('A', ANYONE));
	TEST_DONE();
}

void
keeper_tests(void)
{
	test_states();
	test_late_list();
	test_owners();
	test_taking_history();
	test_locks();
	test_taking_statements();
	test_room();
}

/* SPDX-License-Identifier: ISC */
/* What a ledger asks of lists, switches, RECEIPTS and CLOSE. */

#include "includes.h"

#include "world.h"

static void
assert_unsignable(void)
{
	ASSERT_INT_EQ(larch_document_sign(bytes, &d, &owner, &owner),
	    SSH_ERR_INVALID_FORMAT);
}

static void
test_lists(void)
{
	struct larch_epoch *first, *e, *other;

	TEST_START("a list has 1, 3 or 5 logs, and none twice");
	forget();
	draft_first("AB");
	assert_unsignable();
	draft_first("ABCD");
	assert_unsignable();
	draft_first("ABC");
	memcpy(d.list.logs.log[2].id, id_of('A'), LARCH_HASH_LEN);
	assert_unsignable();
	draft_first("ABC");
	d.list.logs.log[2].url[8] = 'b';
	assert_unsignable();
	ASSERT_U_INT_EQ(larch_logs_quorum(found("A")->logs), 1);
	ASSERT_U_INT_EQ(larch_logs_quorum(found("ABC")->logs), 2);
	ASSERT_U_INT_EQ(larch_logs_quorum(found("ABCDE")->logs), 3);
	ASSERT_INT_EQ(larch_logs_find(ledger.first->logs, id_of('D')), 3);
	ASSERT_INT_EQ(larch_logs_find(ledger.first->logs, id_of('F')), -1);
	TEST_DONE();

	TEST_START("a first list starts with its first log, and has no past");
	forget();
	draft_first("ABC");
	memcpy(d.list.first_log, id_of('B'), LARCH_HASH_LEN);
	DENIED(add(), "earlier list or log");
	draft_first("ABC");
	d.list.ndrops = 1;
	DENIED(add(), "earlier list or log");
	draft_first("ABC");
	d.list.closure[0] = 1;
	DENIED(add(), "earlier list or log");
	draft_first("ABC");
	d.list.departures[d.list.ndepartures++].through = 9;
	DENIED(add(), "earlier list or log");
	TEST_DONE();

	TEST_START("only a list to the one log of its source is in place");
	first = found("A");
	ASSERT_INT_EQ(list_out(first, "A")->in_place, 1);
	ASSERT_INT_EQ(larch_ledger_is_in_place(&ledger), 1);
	ASSERT_INT_EQ(list_out(first, "B")->in_place, 0);
	ASSERT_INT_EQ(list_out(first, "ABC")->in_place, 0);
	ASSERT_INT_EQ(larch_ledger_is_in_place(&ledger), 0);
	first = found("ABC");
	ASSERT_INT_EQ(larch_ledger_is_in_place(&ledger), 0);
	ASSERT_INT_EQ(list_out(first, "A")->in_place, 0);
	ASSERT_INT_EQ((e = list_out(first, "ABC"))->in_place, 0);
	TEST_DONE();

	TEST_START("a list leads only out of a switched epoch");
	draft_list(e, "ABC");
	DENIED(add(), "has no switch");
	TEST_DONE();

	TEST_START("a list drops only epochs that are known and lower");
	draft_list(first, "ABC");
	drop(e);
	d.list.drops[0][0] ^= 1;
	DENIED(add(), "unknown or not lower");
	draft_list(first, "ABC");
	d.list.number = e->list->list.number;
	memcpy(d.list.previous, e->list->list.previous, LARCH_HASH_LEN);
	drop(e);
	DENIED(add(), "unknown or not lower");
	TEST_DONE();

	TEST_START("epochs with one number are ordered by id");
	d.list.ndrops = 0;
	other = add_list();
	ASSERT_INT_EQ(larch_epoch_compare(e, other) > 0,
	    memcmp(e->list->id, other->list->id, LARCH_HASH_LEN) > 0);
	ASSERT_INT_LT(larch_epoch_compare(first, e), 0);
	TEST_DONE();
}

static void
test_switches(void)
{
	struct larch_epoch *first, *a, *b, *c;
	const struct larch_document *added;
	struct larch_seal *seals = d.to.acknowledgements;
	u_char id[LARCH_HASH_LEN];
	int i;

	TEST_START("a switch needs every new log's word on one transcript");
	a = list_out(first = found("ABC"), "ABD");
	draft_switch(a);
	d.to.count = 2;
	DENIED(add(), "acknowledgement");
	for (i = 0; i < 3; i++) {
		draft_switch(a);
		seals[i] = seals[(i + 1) % 3];
		DENIED(add(), "acknowledgement");
		draft_switch(a);
		larch_acknowledgement_make(&seals[i], d.to.list, id_of('A'),
		    key_of_log("ABD"[i]));
		DENIED(add(), "acknowledgement");
	}
	draft_switch(a);
	d.to.transcript[0] = 0;
	DENIED(add(), "kind of transcript");
	TEST_DONE();

	TEST_START("a switch that is signed again is the same document");
	draft_switch(a);
	seals[1].signature[0] ^= 1;
	DENIED(add(), "acknowledgement");
	memcpy(id, d.id, sizeof(id));
	switch_to(a);
	ASSERT_SAME(id, d.id);
	sign();
	ASSERT_INT_EQ(larch_ledger_add(&ledger, sshbuf_ptr(bytes),
	    sshbuf_len(bytes), &added), 0);
	ASSERT_PTR_EQ(added, NULL);
	sshbuf_mutable_ptr(bytes)[40] = 1;
	ASSERT_INT_EQ(larch_ledger_add(&ledger, sshbuf_ptr(bytes),
	    sshbuf_len(bytes), NULL), SSH_ERR_INVALID_FORMAT);
	TEST_DONE();

	TEST_START("an epoch has one switch into it");
	d.to.transcript[0] = 2;
	for (i = 0; i < 3; i++)
		larch_acknowledgement_make(&seals[i], d.to.list,
		    d.to.transcript, key_of_log("ABD"[i]));
	DENIED(add(), "has one already");
	TEST_DONE();

	TEST_START("two switches out of an epoch leave two live ones");
	a = list_out(first = found("ABC"), "ABD");
	b = move(first, "ABE", &heir);
	switch_to(a);
	ASSERT_PTR_EQ(first->successor, b);
	ASSERT_PTR_EQ(first->exit, b->entry);
	ASSERT_PTR_EQ(ledger.current, b);
	ASSERT_INT_EQ(larch_epoch_is_live(first), 0);
	ASSERT_INT_EQ(larch_epoch_is_live(a) && larch_epoch_is_live(b), 1);
	TEST_DONE();

	TEST_START("a drop needs that epoch's key, on this very list");
	draft_list(a, "ABD");
	drop(b);
	c = add_list();
	ASSERT_INT_EQ(larch_epoch_is_live(b), 1);
	draft_switch(c);
	d.to.ndrops = 0;
	DENIED(add(), "that it drops");
	draft_switch(c);
	larch_drop_sign(d.to.drops[0], d.to.list, &owner);
	DENIED(add(), "that it drops");
	larch_drop_sign(d.to.drops[0], a->list->id, &heir);
	DENIED(add(), "that it drops");
	switch_to(c);
	ASSERT_INT_EQ(larch_epoch_is_live(b), 0);
	TEST_DONE();

	TEST_START("a switch in place can have a rival, but not one in place");
	a = list_out(first = found("A"), "A");
	b = list_out(first, "A");
	move(first, "ABC", &owner);
	switch_to(a);
	draft_switch(b);
	DENIED(add(), "not the current one");
	TEST_DONE();
}

static void
test_completion(void)
{
	struct larch_epoch *first, *e, *stale, *next, *forged;
	const struct larch_document *close;
	u_int i;

	TEST_START("receipts are a quorum's, of the old logs, for the switch");
	e = list_out(first = found("ABCDE"), "ABF");
	draft_receipts(e, "ABC");
	DENIED(add(), "not for the switch");
	switch_to(e);
	draft_receipts(e, "ABC");
	d.receipts.exit[0] ^= 1;
	DENIED(add(), "not for the switch");
	draft_receipts(e, "AB");
	DENIED(add(), "a quorum");
	draft_receipts(e, "ABA");
	DENIED(add(), "a quorum");
	draft_receipts(e, "ABF");
	DENIED(add(), "a quorum");
	draft_receipts(e, "EAC");
	d.receipts.seals[2].signature[0] ^= 1;
	DENIED(add(), "a quorum");
	ASSERT_PTR_EQ(e->receipts, NULL);
	draft_receipts(e, "EAC");
	TAKEN(add());
	ASSERT_SAME(e->receipts->id, d.id);
	TEST_DONE();

	TEST_START("a CLOSE is of a switched epoch, and has true answers");
	stale = list_out(first = found("ABC"), "ABC");
	e = move(first, "ABC", &heir);
	draft_close(stale);
	DENIED(add(), "has no switch");
	draft_close(e);
	answer('A', first);
	answer('B', first);
	memcpy(d.close.answers[1].lists[0], e->list->id, LARCH_HASH_LEN);
	DENIED(add(), "did not give");
	TEST_DONE();

	TEST_START("an answer's lists are in order, so that they can be found");
	draft_close(e);
	answer('A', first);
	answer('A', first);
	d.close.answers[0].count = 2;
	ASSERT_INT_EQ(larch_document_sign(bytes, &d, &heir, NULL),
	    SSH_ERR_INVALID_FORMAT);
	TEST_DONE();

	TEST_START("after a CLOSE, nothing that an old code signs matters");
	forged = move(first, "DEF", &stranger);
	ASSERT_INT_EQ(larch_epoch_matters(e, forged), 1);
	draft_close(e);
	answer('A', first);
	TAKEN(add());
	close = e->close;
	say(forged, LARCH_DOC_CLOSE, NULL);
	ASSERT_INT_EQ(larch_epoch_matters(e, e), 1);
	ASSERT_INT_EQ(larch_epoch_matters(e, forged), 0);
	ASSERT_INT_EQ(larch_epoch_matters(e, stale), 0);
	ASSERT_INT_EQ(larch_epoch_matters(e, first), 0);
	ASSERT_PTR_EQ(larch_ledger_highest(&ledger, NULL), forged);
	ASSERT_PTR_EQ(larch_ledger_highest(&ledger, e), e);
	TEST_DONE();

	TEST_START("a list passes the closure on, and can name no other");
	draft_list(e, "ABC");
	ASSERT_SAME(d.list.previous, e->list->id);
	memcpy(d.list.closure, forged->close->id, LARCH_HASH_LEN);
	DENIED(add(), "closure");
	memcpy(d.list.closure, e->entry->id, LARCH_HASH_LEN);
	DENIED(add(), "closure");
	stale = list_out(e, "ABD");
	next = move(e, "ABC", &heir);
	ASSERT_PTR_EQ(next->closure, close);
	ASSERT_INT_EQ(larch_epoch_matters(next, stale), 1);
	ASSERT_INT_EQ(larch_epoch_matters(next, forged), 0);
	say(next, LARCH_DOC_CLOSE, NULL);
	ASSERT_INT_EQ(larch_epoch_matters(next, stale), 0);
	TEST_DONE();

	/* Reloading skips the signatures, so new nonces make new documents. */
	TEST_START("the answers in a ledger are bounded");
	draft_close(e = found("ABC"));
	for (i = 0; i < 8; i++)
		answer('F', e);
	sign();
	for (i = 0; i < LARCH_MAX_EPOCHS; i++) {
		POKE_U32(sshbuf_mutable_ptr(bytes) + 40, i);
		ASSERT_INT_EQ(larch_ledger_reload(&ledger, sshbuf_ptr(bytes),
		    sshbuf_len(bytes)), 0);
	}
	DENIED(add(), "too many closures");
	TEST_DONE();
}

static void
test_lineage(void)
{
	struct larch_epoch *first, *second, *stale, *rival, *last, *e;
	const struct larch_document **lineage, *added;
	struct larch_ledger copy = { 0 };
	uint32_t i, count;

	TEST_START("a lineage is all that another ledger needs, and no more");
	first = found("ABC");
	say(first, LARCH_DOC_REVOKE, laptop);
	second = move(first, "ABD", &heir);
	draft_receipts(second, "AB");
	TAKEN(add());
	say(second, LARCH_DOC_CLOSE, NULL);
	move(first, "DEF", &stranger);
	rival = move(second, "ABE", &heir);
	/* This list does not name the rival, so only the drop leads there. */
	draft_list(second, "ABC");
	d.list.number = rival->list->list.number;
	memcpy(d.list.previous, second->list->id, LARCH_HASH_LEN);
	stale = add_list();
	draft_list(second, "ABD");
	memcpy(d.list.previous, stale->list->id, LARCH_HASH_LEN);
	drop(rival);
	switch_to(last = add_list());
	say(last, LARCH_DOC_CLOSE, NULL);
	list_out(last, "A");

	ASSERT_INT_EQ(larch_ledger_lineage(&ledger, last, &lineage, &count), 0);
	ASSERT_U32_EQ(count, ledger.count - 4);
	for (i = 0; i < count; i++) {
		ASSERT_INT_EQ(larch_ledger_copy(&copy, lineage[i], &added), 0);
		ASSERT_SAME(added->id, lineage[i]->id);
	}
	ASSERT_INT_EQ(larch_ledger_copy(&copy, lineage[0], &added), 0);
	ASSERT_PTR_EQ(added, NULL);
	ASSERT_SAME((e = copy.current)->list->id, last->list->id);
	ASSERT_PTR_NE(e->close, NULL);
	ASSERT_PTR_NE(e->source->receipts, NULL);
	ASSERT_INT_EQ(larch_ledger_epoch(&copy, rival->list->id)->dropped, 1);
	TEST_DONE();

	TEST_START("a document that is copied must still fit");
	larch_ledger_clear(&copy);
	ASSERT_INT_EQ(larch_ledger_copy(&copy, last->list, &added),
	    LARCH_E_REFUSED);
	ASSERT_PTR_EQ(added, NULL);
	larch_ledger_clear(&copy);
	free(lineage);
	TEST_DONE();
}

void
history_tests(void)
{
	test_lists();
	test_switches();
	test_completion();
	test_lineage();
}

/* SPDX-License-Identifier: ISC */
/* What a log says in its standing, and what a client believes. */

#include "includes.h"

#include <sodium.h>

#include "crypto/hash.h"
#include "world.h"

static const u_char challenge[LARCH_HASH_LEN] = { 7 };
static struct larch_standing s;

/* Every standing that an honest log gives must verify and fit. */
static void
ask(int log)
{
	larch_standing_clear(&s);
	ASSERT_INT_EQ(larch_standing_make(&s, at(log), laptop, challenge,
	    key_of_log(log)), 0);
	ASSERT_INT_EQ(larch_standing_verify(&s, laptop, challenge, id_of(log)),
	    0);
	ASSERT_INT_EQ(larch_standing_fits(&s, &ledger, id_of(log)), 1);
}

static struct larch_epoch_standing *
said(const struct larch_epoch *e)
{
	return &s.epochs[s.nepochs - 1 - e->index];
}

static int
is_sealed(const struct larch_epoch *e)
{
	return !sodium_is_zero((u_char *)&said(e)->seal, sizeof(said(e)->seal));
}

/* The states, as digits, that a client would believe from this log. */
static const char *
believed(int log, const struct larch_epoch *e)
{
	static char states[8];
	uint32_t state, n = 0;

	ask(log);
	for (state = 0; state <= LARCH_EPOCH_ELSEWHERE; state++) {
		said(e)->state = state;
		if (larch_standing_fits(&s, &ledger, id_of(log)))
			states[n++] = '0' + state;
	}
	states[n] = '\0';
	return states;
}

/* Signs a standing again after a change, as a dishonest log could. */
static void
reseal(int log)
{
	struct larch_codec c = LARCH_CODEC_WRITE(bytes);
	u_char digest[HASH_LEN];
	struct hash h;

	sshbuf_reset(bytes);
	larch_codec_standing(&c, &s);
	hash_init(&h, "larch-v2 account");
	hash_string(&h, laptop, sizeof(laptop));
	hash_string(&h, challenge, sizeof(challenge));
	hash_string(&h, sshbuf_ptr(bytes), sshbuf_len(bytes) - sizeof(s.seal));
	hash_final(&h, digest);
	larch_seal_make(&s.seal, LARCH_SEAL_STANDING, digest, key_of_log(log));
}

static void
test_seals(void)
{
	struct larch_epoch *first, *e, *rival;
	struct larch_holding *h;
	struct larch_gone gone;

	TEST_START("only a dealing gives the acknowledgement of a dealt list");
	deal(e = list_out(first = found("ABC"), "ABD"));
	ask('A');
	ASSERT_INT_EQ(is_sealed(e) || is_sealed(first), 0);
	TEST_DONE();

	TEST_START("a log that held an epoch gives a receipt for one exit");
	switch_to(e);
	rival = move(first, "ABE", &owner);
	ask('C');
	ASSERT_INT_EQ(larch_seal_verify(&said(first)->seal, LARCH_SEAL_RECEIPT,
	    e->entry->id, id_of('C')), 0);
	ask('D');
	ASSERT_INT_EQ(is_sealed(first), 0);
	ASSERT_INT_EQ(larch_standing_is_settled(&s, e->list->id), 1);
	ask('A');
	ASSERT_INT_EQ(larch_standing_is_settled(&s, rival->list->id), 0);
	TEST_DONE();

	TEST_START("a restored log gives none, even once it serves again");
	h = hold('A', first);
	h->locked = h->erased = 1;
	ask('A');
	ASSERT_INT_EQ(is_sealed(first), 0);
	ASSERT_U32_EQ(said(first)->locked + said(e)->locked, 0);
	TEST_DONE();

	TEST_START("a standing's gone epochs go into a CLOSE");
	ask('C');
	ASSERT_INT_EQ(larch_standing_answer(&gone, &s), 0);
	ASSERT_U32_EQ(gone.count, 3);
	draft_close(e);
	d.close = (struct larch_close){ 1, &gone };
	TAKEN(add());
	free(gone.lists);
	TEST_DONE();

	TEST_START("so a log cannot spoil the CLOSE with a false seal");
	reseal('C');
	ASSERT_INT_EQ(larch_standing_verify(&s, laptop, challenge, id_of('C')),
	    0);
	s.gone.signature[0] ^= 1;
	reseal('C');
	ASSERT_INT_EQ(larch_standing_verify(&s, laptop, challenge, id_of('C')),
	    SSH_ERR_SIGNATURE_INVALID);
	TEST_DONE();

	TEST_START("a log gives no receipt for a way out of a dropped epoch");
	rival = move(first = found("ABC"), "DEF", &owner);
	draft_list(move(first, "ABC", &owner), "ABC");
	name_key(&heir);
	drop(rival);
	switch_to(add_list());
	move(rival, "ABE", &stranger);
	ask('D');
	ASSERT_U32_EQ(said(rival)->state, LARCH_EPOCH_ERASED);
	ASSERT_INT_EQ(is_sealed(rival), 0);
	TEST_DONE();

	TEST_START("a standing says which epochs are locked");
	deal(e = list_out(first = found("ABC"), "ABC"));
	at('A')->locked = 1;
	ask('A');
	ASSERT_U32_EQ(said(first)->locked, 1);
	ASSERT_U32_EQ(said(e)->locked, 0);
	TEST_DONE();
}

static void
test_fit(void)
{
	struct larch_epoch *first, *low, *e, *high;

	TEST_START("a client believes only the states that the ledger allows");
	low = list_out(first = found("ABC"), "ABD");
	e = list_out(first, "ABD");
	high = list_out(first, "ABD");
	ASSERT_STRING_EQ(believed('A', first), "023");
	ASSERT_STRING_EQ(believed('A', e), "1234");
	ASSERT_STRING_EQ(believed('C', e), "5");
	switch_to(e);
	ASSERT_STRING_EQ(believed('A', first), "23");
	ASSERT_STRING_EQ(believed('A', low), "23");
	ASSERT_STRING_EQ(believed('A', e), "023");
	ASSERT_STRING_EQ(believed('A', high), "123");
	TEST_DONE();

	TEST_START("a standing has every epoch and its exit, and no other");
	ask('A');
	said(first)->exit[0] ^= 1;
	ASSERT_INT_EQ(larch_standing_fits(&s, &ledger, id_of('A')), 0);
	ask('A');
	said(e)->exit[0] = 1;
	ASSERT_INT_EQ(larch_standing_fits(&s, &ledger, id_of('A')), 0);
	ask('A');
	said(high)->list[0] ^= 1;
	ASSERT_INT_EQ(larch_standing_fits(&s, &ledger, id_of('A')), 0);
	ask('A');
	ledger.epochs = e;
	ASSERT_INT_EQ(larch_standing_fits(&s, &ledger, id_of('A')), 0);
	ledger.epochs = high;
	TEST_DONE();

	TEST_START("an account that has had one log has one true standing");
	e = list_out(first = found("A"), "A");
	ASSERT_STRING_EQ(believed('A', first), "0");
	ASSERT_STRING_EQ(believed('A', e), "1");
	list_out(first, "ABC");
	ASSERT_STRING_EQ(believed('A', e), "123");
	say(first, LARCH_DOC_REVOKE, laptop);
	ASSERT_STRING_EQ(believed('A', e), "23");
	TEST_DONE();
}

static int
revokes(const u_char *list)
{
	return larch_standing_revokes(&s, &ledger, list, laptop);
}

static void
test_stops(void)
{
	struct larch_epoch *first, *e;

	TEST_START("a revocation counts in each epoch, with the share erased");
	e = list_out(first = found("ABC"), "ABD");
	say(first, LARCH_DOC_REVOKE, laptop);
	ask('A');
	ASSERT_INT_EQ(revokes(first->list->id), 0);
	ASSERT_PTR_NE(s.stops = malloc(sizeof(laptop)), NULL);
	memcpy(s.stops[s.nstops++], laptop, sizeof(laptop));
	ASSERT_INT_EQ(revokes(first->list->id), 1);
	ASSERT_INT_EQ(revokes(e->list->id), 0);
	TEST_DONE();

	TEST_START("an epoch that is gone needs none, but silence is not that");
	ask('C');
	ASSERT_INT_EQ(revokes(e->list->id), 1);
	ASSERT_INT_EQ(revokes(challenge), 0);
	TEST_DONE();
}

void
standing_tests(void)
{
	test_seals();
	test_fit();
	test_stops();
	larch_standing_clear(&s);
}

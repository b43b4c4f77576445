/* SPDX-License-Identifier: ISC */
/* A log that an account is moving to, or that has never heard of it. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "regress/unittests/larchd/several.h"

static struct party device, owner, heir, stranger, ticket;

static int
introduce(const struct party *key, const struct party *holder)
{
	struct larch_request req = { .route = LARCH_OWNER_INTRODUCE };

	memcpy(larch_introduction_of(&req)->token, holder->token,
	    LARCH_TOKEN_LEN);
	return ask(key, &req);
}

static int
is_absent(const struct party *key)
{
	struct larch_request req = { .route = LARCH_OWNER_ABSENCE };
	const struct larch_absence *a = larch_absence_of(&reply);
	const u_char *log = store.keyring->log_id;

	arc4random_buf(req.challenge, sizeof(req.challenge));
	if (ask(key, &req) != LARCH_OK) {
		IS(reply.error, ERR_CONFLICT);
		return 0;
	}
	ASSERT_INT_EQ(larch_absence_verify(a, key->id, req.challenge, log), 0);
	ASSERT_INT_NE(larch_absence_verify(a, ticket.id, req.challenge, log),
	    0);
	ASSERT_INT_NE(larch_absence_verify(a, key->id, log, log), 0);
	ASSERT_INT_NE(larch_absence_verify(a, key->id, req.challenge,
	    req.challenge), 0);
	return 1;
}

/* Introduces the key, which then brings all the papers. */
static void
arrive(const struct party *key)
{
	uint32_t i;

	IS(invite(&ticket, NULL), OK);
	IS(introduce(key, &ticket), OK);
	for (i = 0; i < papers.count; i++)
		TAKEN(offer(key, papers.documents[i]->bytes));
}

static void
test_invitation(void)
{
	epoch_t e;

	TEST_START("an introduction needs an operator's unused invitation");
	e = new_account(&device, &owner, THREE);
	new_owner(&stranger);
	new_party(&ticket);
	REFUSED(introduce(&stranger, &ticket), ERR_INVITATION, "unknown");
	IS(send_invite(&owner, invite_on(e, &owner, &ticket, now + HOUR)), OK);
	REFUSED(introduce(&stranger, &ticket), ERR_INVITATION, "operator");
	IS(invite(&ticket, NULL), OK);
	IS(enroll(&ticket), OK);
	REFUSED(introduce(&stranger, &ticket), ERR_INVITATION, "already");
	IS(invite(&ticket, NULL), OK);
	now += HOUR;
	REFUSED(introduce(&stranger, &ticket), ERR_INVITATION, "expired");
	ASSERT_INT_EQ(is_absent(&stranger), 1);
	TEST_DONE();

	TEST_START("it spends that once, and not for a key that is known");
	IS(invite(&ticket, NULL), OK);
	IS(introduce(&owner, &ticket), OK);
	IS(introduce(&stranger, &ticket), OK);
	IS(introduce(&stranger, &ticket), OK);
	new_owner(&heir);
	IS(introduce(&heir, &ticket), ERR_INVITATION);
	ASSERT_INT_EQ(is_absent(&stranger), 0);
	look(&stranger);
	ASSERT_U32_EQ(ledger.count, 0);
	TEST_DONE();

	TEST_START("a log denies no key that it has had, or holds shares for");
	ASSERT_INT_EQ(is_absent(&owner), 0);
	e = propose(e, THREE, &owner, &heir);
	ASSERT_INT_EQ(is_absent(&heir), 1);
	IS(deal_in(&owner, e), OK);
	ASSERT_INT_EQ(is_absent(&heir), 0);
	TAKEN(offer(&device, switch_to(e, &owner, &heir, NULL)));
	ASSERT_INT_EQ(is_absent(&owner), 0);
	set_up_old(&device, &owner, 0);
	ASSERT_INT_EQ(is_absent(&owner), 0);
	TEST_DONE();

	TEST_START("a key that was replaced gets no second, empty account");
	new_owner(&heir);
	change_to(new_account(&device, &owner, THREE), THREE, &owner, &heir);
	IS(invite(&ticket, NULL), OK);
	REFUSED(introduce(&owner, &ticket), ERR_CONFLICT, "has or had");
	TEST_DONE();

	TEST_START("nor does a log deny the key that its shares were dealt by");
	new_owner(&stranger);
	e = list_to(draft_to(new_account(&device, &owner, "abc"), THREE),
	    &owner, &stranger);
	arrive(&stranger);
	IS(deal_in(&stranger, e), OK);
	ASSERT_INT_EQ(is_absent(&owner), 0);
	TEST_DONE();
}

static void
test_arrival(void)
{
	epoch_t first, e;

	TEST_START("a new log takes the history, and then its shares");
	first = new_account(&device, &owner, "abc");
	new_owner(&heir);
	e = list_to(draft_to(first, THREE), &owner, &heir);
	arrive(&heir);
	STATE(&heir, first, ELSEWHERE);
	STATE(&heir, e, PENDING);
	IS(ask_about(&device, LARCH_STATUS, NULL), ERR_UNAUTHORIZED);
	service.limits.devices = 0;
	IS(deal_in(&heir, e), ERR_QUOTA);
	service.limits.devices = service_default_limits.devices;
	IS(deal_in(&heir, e), OK);
	IS(may_sign(&device, e), ERR_NOT_FOUND);
	IS(add_an_entry(&device), ERR_CONFLICT);
	TAKEN(offer(&device, switch_to(e, &owner, &heir, NULL)));
	IS(may_sign(&device, e), OK);
	IS(add_an_entry(&device), OK);
	IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL), ERR_UNAUTHORIZED);
	TEST_DONE();

	TEST_START("a list takes no device from another account");
	larch_ledger_clear(&papers);
	new_owner(&owner);
	keep(founding_on(&device, &owner, "abc"));
	e = list_to(draft_to(papers.first, THREE), &owner, &owner);
	arrive(&owner);
	REFUSED(deal_in(&owner, e), ERR_CONFLICT, "another account");
	STATE(&owner, e, PENDING);
	TEST_DONE();

	TEST_START("a stop that came before the shares holds for them");
	first = new_account(&device, &owner, "abc");
	e = list_to(draft_to(first, THREE), &owner, &owner);
	paper(in(e, LARCH_DOC_REVOKE, &device), &owner, NULL);
	arrive(&owner);
	IS(deal_in(&owner, e), OK);
	ASSERT_U64_EQ(rows("shares", &device), 0);
	TAKEN(offer(&owner, switch_to(e, &owner, &owner, NULL)));
	IS(may_sign(&device, e), ERR_REVOKED);
	TEST_DONE();

	TEST_START("a log that missed the first list comes in as a new one");
	new_owner(&owner);
	IS(invite(&device, NULL), OK);
	IS(enroll_on(&device, THREE, NULL), OK);
	IS(keygen(&device, THREE), OK);
	larch_ledger_clear(&papers);
	keep(founding_on(&device, &owner, THREE));
	arrive(&owner);
	STATE(&owner, papers.first, REFUSED);
	e = change_to(papers.first, THREE, &owner, &owner);
	IS(may_presign(&device, e), OK);
	ASSERT_U64_EQ(rows("shares", &device), 1);
	ASSERT_U64_EQ(rows("invitations", &device), 0);
	TEST_DONE();
}

/*
 * A second account with the same lists has no shares, so the log would answer
 * there that their epochs are gone. In a CLOSE, that answer erases them.
 */
static void
test_twins(void)
{
	struct larch_gone gone;
	struct larch_document *close;
	struct sshbuf *list;
	epoch_t first, e;

	TEST_START("an old code cannot erase the shares of the code after it");
	first = new_account(&device, &owner, "u");
	new_owner(&heir);
	e = propose(first, "u", &owner, &heir);
	new_owner(&stranger);
	IS(invite(&ticket, NULL), OK);
	IS(introduce(&stranger, &ticket), OK);
	(void)offer(&stranger, first->list->bytes);
	(void)offer(&stranger, e->list->bytes);
	look(&stranger);
	ASSERT_INT_EQ(larch_standing_answer(&gone, &standing), 0);
	TAKEN(offer(&owner, switch_to(e, &owner, &heir, NULL)));
	close = in(first, LARCH_DOC_CLOSE, NULL);
	close->close = (struct larch_close){ 1, &gone };
	TAKEN(offer(&heir, paper(close, &owner, NULL)));
	free(gone.lists);
	ASSERT_U64_EQ(rows(ARMED, &device), 1);
	TEST_DONE();

	TEST_START("a stranger cannot copy an account's history into his own");
	list = new_account(&device, &owner, THREE)->list->bytes;
	new_owner(&stranger);
	IS(invite(&ticket, NULL), OK);
	IS(introduce(&stranger, &ticket), OK);
	DENIED(offer(&stranger, list), "another account");
	look(&stranger);
	ASSERT_U32_EQ(standing.nepochs, 0);
	TEST_DONE();

	TEST_START("a copy that came before the true account gets no answer");
	new_owner(&owner);
	IS(invite(&device, NULL), OK);
	IS(enroll_on(&device, THREE, NULL), OK);
	IS(keygen(&device, THREE), OK);
	larch_ledger_clear(&papers);
	list = keep(founding_on(&device, &owner, THREE));
	TAKEN(offer(&stranger, list));
	IS(send_confirm(&device, list), OK);
	REFUSED(ask_about(&stranger, LARCH_OWNER_DOCUMENTS, NULL), ERR_CONFLICT,
	    "another account");
	STATE(&owner, papers.first, SERVING);
	TEST_DONE();
}

void
test_introduce(void)
{
	test_invitation();
	test_arrival();
	test_twins();
	larch_ledger_clear(&papers);
}

/* SPDX-License-Identifier: ISC */
/* A watch key can read its account, and can do nothing else. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/log/service/call.h"
#include "larch/owner/legacy.h"
#include "larch/owner/watch.h"
#include "larch/relay/message.h"
#include "regress/unittests/larchd/several.h"

#define DECLARE(name, path, signer, request, reply) \
	extern const struct route_handler route_handler_##name;
#define ROW(name, path, signer, request, reply)	&route_handler_##name,

LARCH_ROUTES(DECLARE)

static const struct route_handler * const handlers[] = { LARCH_ROUTES(ROW) };

static struct party device, owner, heir, watcher, rival, rivals_device;

static struct sshbuf *
watch_of(const struct party *by, const struct party *key)
{
	return signed_by(statement(by, LARCH_DOC_WATCH, NULL), &by->key,
	    &key->key);
}

static int
reads(void)
{
	return ask_about(&watcher, LARCH_OWNER_RECORDS_V2, &device);
}

static int
only_reads(enum larch_route route)
{
	return route == LARCH_OWNER_DOCUMENTS ||
	    route == LARCH_OWNER_DEVICES_V2 || route == LARCH_OWNER_NAMES_V2 ||
	    route == LARCH_OWNER_ENTRIES || route == LARCH_OWNER_RECORDS_V2 ||
	    route == LARCH_OWNER_PIECE || route == LARCH_OWNER_SEEK;
}

/* These take any key at all, and give it nothing of an account. */
static int
takes_strangers(enum larch_route route)
{
	return route == LARCH_IDENTITY || route == LARCH_ENROLL_V2 ||
	    route == LARCH_OWNER_INTRODUCE || route == LARCH_OWNER_ABSENCE;
}

/* This needs no request's body, so it covers routes that are added later. */
static void
test_gate(enum larch_route route)
{
	struct call c = { .store = &store, .handler = handlers[route] };

	ASSERT_INT_EQ(larch_route_signer(route) == LARCH_BY_NOBODY ||
	    (c.handler->flags & ROUTE_NEW_SIGNER), takes_strangers(route));
	if (takes_strangers(route))
		return;
	c.request.route = route;
	memcpy(c.request.signer, watcher.id, sizeof(watcher.id));
	if (only_reads(route)) {
		ASSERT_INT_EQ(call_authenticate(&c, 0), 0);
		ASSERT_INT_EQ(c.handler->flags & ROUTE_WRITES, 0);
		return;
	}
	ASSERT_INT_EQ(call_authenticate(&c, 0), LARCH_E_REFUSED);
	IS(c.reply.error, ERR_UNAUTHORIZED);
}

static void
test_requests(void)
{
	struct larch_request req = { .route = LARCH_OWNER_PIECE_PUT };
	struct sshbuf *revocation = signed_by(statement(&owner,
	    LARCH_DOC_REVOKE, &device), &owner.key, NULL);

	DENIED(offer(&watcher, revocation), "can only read");
	REFUSED(send_invite(&watcher, revocation), ERR_UNAUTHORIZED,
	    "can only read");
	larch_piece_upload_of(&req)->bytes = revocation;
	REFUSED(ask(&watcher, &req), ERR_UNAUTHORIZED, "can only read");
	req = (struct larch_request){ .route = LARCH_OWNER_RUN_BEGIN };
	larch_run_begin_of(&req)->description = (struct run_description){
	    .kind = RUN_DEAL, .nlogs = 1, .quorum = 1 };
	REFUSED(ask(&watcher, &req), ERR_UNAUTHORIZED, "can only read");
	IS(ask_about(&watcher, LARCH_STATUS, NULL), ERR_UNAUTHORIZED);
	IS(sign(&watcher, 0), ERR_UNAUTHORIZED);
	IS(sign(&device, 0), OK);
}

static void
test_one_log(void)
{
	enum larch_route route;

	TEST_START("a watch key reads once the owner has signed for it");
	set_up(&device, &owner, 0, 4);
	set_up(&rivals_device, &rival, 0, 4);
	new_owner(&watcher);
	IS(reads(), ERR_UNAUTHORIZED);
	DENIED(offer(&owner, signed_by(statement(&owner, LARCH_DOC_WATCH, NULL),
	    &device.key, &watcher.key)), "not signed by its epoch's key");
	IS(reads(), ERR_UNAUTHORIZED);
	TAKEN(offer(&owner, watch_of(&owner, &watcher)));
	IS(reads(), OK);
	IS(ask_about(&watcher, LARCH_OWNER_DEVICES_V2, NULL), OK);
	IS(ask_about(&watcher, LARCH_OWNER_NAMES_V2, &device), OK);
	IS(ask_about(&watcher, LARCH_OWNER_ENTRIES, &device), OK);
	IS(ask_about(&watcher, LARCH_OWNER_RECORDS_V2, &rivals_device),
	    ERR_NOT_FOUND);
	look(&watcher);
	TEST_DONE();

	TEST_START("every other route refuses it");
	for (route = 0; route < LARCH_NROUTES; route++)
		test_gate(route);
	test_requests();
	TEST_DONE();

	TEST_START("another account cannot take the key over");
	TAKEN(offer(&rival, watch_of(&rival, &watcher)));
	IS(reads(), OK);
	rekey(&rival, &heir);
	IS(reads(), OK);
	TEST_DONE();

	TEST_START("a list with the same key keeps it, and a rekey ends it");
	TAKEN(offer(&owner,
	    signed_by(next_list_of(&owner), &owner.key, &owner.key)));
	TAKEN(offer(&owner,
	    signed_by(switch_of(&owner), &owner.key, &owner.key)));
	IS(reads(), OK);
	rekey(&owner, &heir);
	IS(reads(), ERR_REVOKED);
	IS(ask_about(&watcher, LARCH_OWNER_DOCUMENTS, NULL), ERR_REVOKED);
	TEST_DONE();
}

static void
test_leaving(void)
{
	epoch_t first, e;
	int rekeys;

	TEST_START("a log that has left shows the way, unless that is a rekey");
	for (rekeys = 0; rekeys < 2; rekeys++) {
		first = new_account(&device, &owner, THREE);
		new_owner(&watcher);
		new_owner(&heir);
		TAKEN(offer(&device, paper(in(first, LARCH_DOC_WATCH, NULL),
		    &owner, &watcher)));
		e = propose(first, "abc", &owner, rekeys ? &heir : &owner);
		IS(reads(), OK);
		TAKEN(offer(&device, switch_to(e, &owner,
		    rekeys ? &heir : &owner, NULL)));
		ASSERT_INT_EQ(reads(), rekeys ? LARCH_ERR_REVOKED : LARCH_OK);
	}
	larch_ledger_clear(&papers);
	TEST_DONE();
}

static void
test_code(void)
{
	struct larch_recovery recovery = {
		.logs = { 1, { { "https://log.example", { 1 } } } }
	};
	struct larch_watch_code code = { 0 }, parsed;
	struct larch_owner full, keys;
	char *text;

	TEST_START("a watch code opens wraps, and has no key of the owner's");
	arc4random_buf(recovery.first_log, sizeof(recovery.first_log));
	arc4random_buf(recovery.secret, sizeof(recovery.secret));
	larch_owner_derive(&full, &recovery);
	larch_watch_code_make(&code, &recovery, &recovery.logs);
	ASSERT_INT_EQ(larch_watch_code_format(&code, &text), 0);
	ASSERT_INT_EQ(larch_watch_code_parse(text, &parsed), 0);
	ASSERT_MEM_EQ(&parsed, &code, sizeof(code));
	ASSERT_INT_NE(larch_recovery_parse(text, &recovery), 0);
	larch_watch_keys(&keys, &parsed);
	ASSERT_MEM_EQ(keys.wrapping_public, full.wrapping_public, 32);
	ASSERT_MEM_EQ(keys.voucher_key, full.voucher_key, LARCH_HASH_LEN);
	ASSERT_MEM_EQ(parsed.owner, full.key.public, LARCH_PUBLIC_LEN);
	ASSERT_PTR_EQ(memmem(&parsed, sizeof(parsed), full.key.secret,
	    LARCH_SEED_LEN), NULL);
	free(text);
	TEST_DONE();
}

void
test_watch(void)
{
	test_one_log();
	test_leaving();
	test_code();
}

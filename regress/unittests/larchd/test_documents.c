/* SPDX-License-Identifier: ISC */
/* What the owner's documents do at the log, and who may bring them. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/log/service/rate.h"
#include "regress/unittests/larchd/owner.h"

static struct party device, owner, other, stranger, heir, guest;
static u_char vouches[LARCH_MAX_VOUCHES][LARCH_HASH_LEN];

static const char *
list(struct larch_document *d)
{
	return offer(&owner, signed_by(d, &owner.key, &owner.key));
}

/* The true first list of the account that test_first_list() makes. */
static struct larch_document *
true_list(void)
{
	struct larch_document *d = first_list_of(&device, &other);
	struct larch_member *m = member_of(d, &other);

	member_of(d, &device)->hourly_limit = 7;
	*m = (struct larch_member){ .flags = LARCH_MEMBER_REVOKED };
	memcpy(m->id, other.id, sizeof(m->id));
	return d;
}

static void
test_first_list(void)
{
	struct larch_document *d;
	struct larch_member *m;

	TEST_START("an old account's first list is its owner's, and is true");
	set_up_old(&device, &owner, 0);
	set_up_old(&other, &owner, 1);
	new_owner(&stranger);
	tamper("UPDATE devices SET hourly_limit = 7 WHERE id = $1",
	    DB_ARGS(DB_ARRAY(device.id)));
	tamper("UPDATE devices SET flags = 2, share = '' WHERE id = $1",
	    DB_ARGS(DB_ARRAY(other.id)));
	DENIED(revoke_device(&owner, &device), "unknown epoch");
	DENIED(offer(&device, signed_by(true_list(), &stranger.key,
	    &stranger.key)), "the account's owner");
	DENIED(offer(&owner, signed_by(true_list(), &owner.key,
	    &stranger.key)), "two signers");
	(d = first_list_of(&device, NULL))->list.members->hourly_limit = 7;
	DENIED(list(d), "leaves out a device");
	member_of(d = true_list(), &other)->flags = 0;
	DENIED(list(d), "leaves out a revocation");
	member_of(d = true_list(), &other)->flags |= LARCH_MEMBER_KEYS;
	DENIED(list(d), "keys to a revoked device");
	member_of(d = true_list(), &device)->flags |= LARCH_MEMBER_REVOKED;
	DENIED(list(d), "changes a revocation");
	member_of(d = true_list(), &device)->hourly_limit = 0;
	DENIED(list(d), "or a limit");
	member_of(d = true_list(), &device)->share[9] ^= 1;
	DENIED(list(d), "wrong X");
	member_of(d = true_list(), &device)->signer[9] ^= 1;
	DENIED(list(d), "device key");
	member_of(d = true_list(), &device)->archive.commitment[9] ^= 1;
	DENIED(list(d), "a commitment");
	member_of(d = true_list(), &device)->archive.wrap[9] ^= 1;
	DENIED(list(d), "or a wrap");
	member_of(d = true_list(), &device)->archive.point[9] ^= 1;
	DENIED(list(d), "no point");
	member_of(d = true_list(), &device)->flags |= LARCH_MEMBER_LIVE;
	DENIED(list(d), "only an upgrade");
	(d = true_list())->list.vouches = (struct larch_vouches){ 1, vouches };
	DENIED(list(d), "only an upgrade");
	d = true_list();
	m = &d->list.members[d->list.count++];
	*m = (struct larch_member){ 0 };
	memset(m->id, 0xff, sizeof(m->id));
	DENIED(list(d), "the account lacks");
	TEST_DONE();

	TEST_START("anyone may carry it, and it is taken once");
	TAKEN(offer(&device, signed_by(true_list(), &owner.key, &owner.key)));
	DENIED(list(true_list()), "another first list");
	look(&owner);
	ASSERT_U32_EQ(ledger.count, 1);
	ASSERT_INT_EQ(larch_standing_stops(&standing, other.id), 1);
	IS(ask_about(&device, LARCH_STATUS, NULL), OK);
	ASSERT_U32_EQ(reply.device.hourly_limit, 7);
	TEST_DONE();

	TEST_START("an old device signs live only after its upgrade");
	IS(may_sign_live(&device, 0), ERR_CONFLICT);
	IS(may_sign_live(&device, 1), ERR_CONFLICT);
	DENIED(offer(&device, signed_by(statement(&owner, LARCH_DOC_UPGRADE,
	    &device), &device.key, NULL)), "epoch's key");
	IS(may_sign_live(&device, 0), ERR_CONFLICT);
	DENIED(state(&owner, statement(&owner, LARCH_DOC_UPGRADE, &other)),
	    "its id alone");
	TAKEN(state(&owner, statement(&owner, LARCH_DOC_UPGRADE, &device)));
	IS(may_sign_live(&device, 0), OK);
	TEST_DONE();

	TEST_START("A and X open in no other row");
	set_up(&guest, &owner, 1, 0);
	tamper("UPDATE devices SET live = (SELECT live FROM devices WHERE "
	    "id = $1) WHERE id = $2",
	    DB_ARGS(DB_ARRAY(device.id), DB_ARRAY(guest.id)));
	IS(may_sign_live(&guest, 0), ERR_STORAGE);
	TEST_DONE();
}

static uint32_t
hourly_limit(void)
{
	IS(ask_about(&device, LARCH_STATUS, NULL), OK);
	return reply.device.hourly_limit;
}

static void
test_statements(void)
{
	struct larch_document *d;
	struct sshbuf *b;

	TEST_START("a statement needs its own epoch, key and device");
	set_up(&guest, &stranger, 0, 10);
	set_up(&device, &owner, 0, 10);
	DENIED(revoke_device(&owner, &guest), "does not have");
	DENIED(offer(&device, signed_by(statement(&stranger, LARCH_DOC_REVOKE,
	    &device), &stranger.key, NULL)), "unknown epoch");
	DENIED(offer(&owner, signed_by(statement(&owner, LARCH_DOC_REVOKE,
	    &device), &stranger.key, NULL)), "epoch's key");
	b = signed_by(statement(&owner, LARCH_DOC_REVOKE, &device), &owner.key,
	    NULL);
	sshbuf_mutable_ptr(b)[sshbuf_len(b) - 9] ^= 1;
	DENIED(offer(&owner, b), "signature");
	sshbuf_mutable_ptr(b)[3]++;
	DENIED(offer(&owner, b), "upgrade larchd");
	ASSERT_INT_EQ(sshbuf_consume_end(b, sshbuf_len(b) - 2), 0);
	DENIED(offer(&owner, b), "malformed");
	IS(sign(&device, 0), OK);
	IS(ask_about(&owner, LARCH_OWNER_NAMES_V2, &guest), ERR_NOT_FOUND);
	IS(ask_about(&owner, LARCH_OWNER_ENTRIES, &guest), ERR_NOT_FOUND);
	IS(ask_about(&owner, LARCH_OWNER_RECORDS_V2, &guest), ERR_NOT_FOUND);
	TEST_DONE();

	TEST_START("a thief cannot bring back an earlier limit");
	b = signed_by(limit_of(&owner, &device, 1, 0), &owner.key, NULL);
	TAKEN(state(&owner, limit_of(&owner, &device, 2, 5)));
	TAKEN(offer(&device, b));
	ASSERT_U32_EQ(hourly_limit(), 5);
	TEST_DONE();

	TEST_START("a revocation acts whoever brings it, and erases all");
	set_up(&other, &owner, 1, 1);
	IS(begin_batch(&device, 10, 1), OK);
	IS(send_chunk(&device, 10, 1), OK);
	d = approval_of(&owner, &device);
	b = signed_by(d, &owner.key, NULL);
	TAKEN(offer(&other, signed_by(statement(&owner, LARCH_DOC_REVOKE,
	    &device), &owner.key, NULL)));
	IS(sign(&device, 1), ERR_REVOKED);
	IS(may_sign_live(&device, 1), ERR_REVOKED);
	ASSERT_U64_EQ(rows("presignatures", &device), 0);
	ASSERT_U64_EQ(rows("batches", &device), 0);
	ASSERT_U64_EQ(rows(ARMED, &device), 0);
	IS(ask_about(&owner, LARCH_OWNER_RECORDS_V2, &device), OK);
	ASSERT_U32_EQ(reply.count, 1);
	IS(ask_about(&owner, LARCH_OWNER_DEVICES_V2, NULL), OK);
	ASSERT_MEM_ZERO_EQ(larch_roster_of(&reply)->shares[0], LARCH_POINT_LEN);
	TEST_DONE();

	TEST_START("nothing undoes it");
	DENIED(offer(&owner, b), "revoked");
	TAKEN(state(&owner, statement(&owner, LARCH_DOC_UPGRADE, &device)));
	ASSERT_U64_EQ(rows(ARMED, &device), 0);
	IS(sign(&device, 1), ERR_REVOKED);
	TEST_DONE();

	TEST_START("the standing names only stops that have erased x");
	look(&owner);
	ASSERT_U32_EQ(standing.nstops, 1);
	ASSERT_INT_EQ(larch_standing_stops(&standing, device.id), 1);
	tamper("UPDATE devices SET share = id WHERE id = $1",
	    DB_ARGS(DB_ARRAY(device.id)));
	look(&owner);
	ASSERT_U32_EQ(standing.nstops, 0);
	IS(ask_about(&owner, LARCH_OWNER_DEVICES_V2, NULL), OK);
	TAKEN(revoke_device(&owner, &device));
	ASSERT_U64_EQ(rows(ARMED, &device), 0);
	TEST_DONE();

	TEST_START("a revoked device may offer, but not read");
	IS(ask_about(&device, LARCH_DOCUMENTS, NULL), ERR_REVOKED);
	DENIED(offer(&device, signed_by(statement(&owner, LARCH_DOC_REVOKE,
	    &other), &owner.key, NULL)), "revoked this device");
	IS(sign(&other, 0), ERR_REVOKED);
	TEST_DONE();

	TEST_START("an account's revoked devices share one budget");
	set_up(&device, &owner, 0, 0);
	set_up(&other, &owner, 1, 0);
	TAKEN(revoke_device(&owner, &device));
	TAKEN(revoke_device(&owner, &other));
	starve(&service.bad_proofs);
	IS(ask_about(&device, LARCH_DOCUMENTS, NULL), ERR_REVOKED);
	DENIED(offer(&device, signed_by(limit_of(&owner, &device, 1, 1),
	    &owner.key, NULL)), "revoked this device");
	DENIED(offer(&other, signed_by(limit_of(&owner, &device, 2, 2),
	    &owner.key, NULL)), "revoked this device");
	look(&owner);
	ASSERT_U32_EQ(larch_epoch_seat(ledger.current,
	    device.id)->member.hourly_limit, 1);
	service_clear(&service);
	service_init(&service, &service_default_limits);
	TEST_DONE();

	TEST_START("a suspended account can stop a device, but add nothing");
	set_up(&device, &owner, 0, 0);
	IS(begin_batch(&device, 0, 1), OK);
	IS(send_chunk(&device, 0, 1), OK);
	tamper("UPDATE accounts SET suspended = 1 WHERE owner = $1",
	    DB_ARGS(DB_ARRAY(owner.id)));
	DENIED(state(&owner, approval_of(&owner, &device)), "suspended");
	IS(invite(&other, &owner), ERR_SUSPENDED);
	TAKEN(revoke_device(&owner, &device));
	TEST_DONE();
}

static const char *
handover(const struct party *carrier, struct larch_document *d)
{
	return offer(carrier, signed_by(d, &owner.key, &heir.key));
}

static int
add_entry(const struct party *p, enum larch_route route, u_char n)
{
	struct larch_request req = { .route = route };

	req.entry.bytes[0] = n;
	return ask(p, &req);
}

static void
test_lists(void)
{
	struct larch_document *d;

	TEST_START("a later list must carry all that the log holds");
	set_up(&guest, &stranger, 0, 0);
	set_up(&device, &owner, 0, 10);
	set_up(&other, &owner, 1, 0);
	new_owner(&heir);
	TAKEN(revoke_device(&owner, &other));
	TAKEN(state(&owner, limit_of(&owner, &device, 1, 50)));
	(d = statement(&owner, LARCH_DOC_UPGRADE, &device))->upgrade =
	    (struct larch_vouches){ 1, vouches };
	TAKEN(state(&owner, d));
	(d = next_list_of(&owner))->list.count--;
	DENIED(handover(&owner, d), "every device");
	member_of(d = next_list_of(&owner), &other)->flags &=
	    ~LARCH_MEMBER_REVOKED;
	DENIED(handover(&owner, d), "every device");
	member_of(d = next_list_of(&owner), &device)->hourly_limit = 0;
	DENIED(handover(&owner, d), "every device");
	(d = next_list_of(&owner))->list.vouches.count = 0;
	DENIED(handover(&owner, d), "the entries");
	(d = next_list_of(&owner))->list.number++;
	DENIED(handover(&owner, d), "number");
	TEST_DONE();

	TEST_START("only the owner begins a rekey, and to no other's key");
	DENIED(handover(&device, next_list_of(&owner)), "only the owner");
	DENIED(offer(&owner, signed_by(next_list_of(&owner), &owner.key,
	    &stranger.key)), "another account");
	TEST_DONE();
}

static void
test_rekey(void)
{
	struct sshbuf *late, *again, *join;
	struct larch_document *d;
	struct party invited, rival;

	TEST_START("while a list waits, the log signs and takes nothing new");
	IS(add_entry(&device, LARCH_ENTRY, 1), OK);
	IS(invite(&invited, &owner), OK);
	IS(enroll(&invited), OK);
	join = signed_by(join_of(&invited), &invited.once, &invited.key);
	TAKEN(handover(&owner, next_list_of(&owner)));
	IS(sign(&device, 0), OK);
	IS(add_entry(&device, LARCH_ENTRY, 1), OK);
	IS(add_entry(&device, LARCH_ENTRY, 2), ERR_CONFLICT);
	IS(add_entry(&device, LARCH_NAME, 2), ERR_CONFLICT);
	IS(send_confirm(&invited, join), ERR_CONFLICT);
	DENIED(offer(&device, join), "rekey is unfinished");
	IS(invite(&guest, &owner), ERR_CONFLICT);
	look(&owner);
	ASSERT_U32_EQ(standing.epochs[0].state, LARCH_EPOCH_WAITING);
	ASSERT_INT_EQ(larch_acknowledgement_verify(&standing.epochs[0].seal,
	    standing.epochs[0].list, NULL, store.keyring->log_id), 0);
	IS(ask_about(&heir, LARCH_OWNER_DOCUMENTS, NULL), ERR_UNAUTHORIZED);
	TEST_DONE();

	TEST_START("a stop or a limit overtakes that list");
	late = signed_by(switch_of(&owner), &owner.key, &heir.key);
	TAKEN(state(&owner, limit_of(&owner, &device, 2, 40)));
	DENIED(offer(&owner, late), "has changed");
	IS(add_entry(&device, LARCH_ENTRY, 2), OK);
	TEST_DONE();

	TEST_START("a switch needs both keys and the acknowledgement");
	TAKEN(handover(&owner, next_list_of(&owner)));
	again = signed_by(switch_of(&owner), &owner.key, &heir.key);
	new_owner(&rival);
	TAKEN(offer(&owner, signed_by(next_list_of(&owner), &owner.key,
	    &rival.key)));
	late = signed_by(switch_of(&owner), &owner.key, &rival.key);
	DENIED(handover(&owner, switch_of(&owner)), "new key's signature");
	DENIED(offer(&owner, signed_by(switch_of(&owner), &rival.key,
	    &rival.key)), "epoch's key");
	(d = switch_of(&owner))->to.acknowledgements[0].signature[9] ^= 1;
	DENIED(offer(&owner, signed_by(d, &owner.key, &rival.key)),
	    "acknowledgement");
	TEST_DONE();

	TEST_START("nor does it take a key that an account has got meanwhile");
	IS(invite(&guest, NULL), OK);
	IS(enroll(&guest), OK);
	IS(confirm(&guest, &rival), OK);
	DENIED(offer(&owner, late), "another account");
	TEST_DONE();

	TEST_START("after the switch only the new key reads or states");
	d = statement(&owner, LARCH_DOC_REVOKE, &device);
	join = signed_by(d, &owner.key, NULL);
	TAKEN(offer(&device, again));
	IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL), ERR_UNAUTHORIZED);
	IS(ask_about(&owner, LARCH_OWNER_RECORDS_V2, &device),
	    ERR_UNAUTHORIZED);
	DENIED(offer(&device, join), "not the current one");
	DENIED(offer(&heir, late), "not the current one");
	DENIED(offer(&device, signed_by(statement(&heir, LARCH_DOC_REVOKE,
	    &device), &owner.key, NULL)), "epoch's key");
	ASSERT_INT_EQ(larch_standing_is_settled(&standing,
	    ledger.current->list->id), 1);
	ASSERT_INT_EQ(larch_seal_verify(&larch_standing_epoch(&standing,
	    ledger.first->list->id)->seal, LARCH_SEAL_RECEIPT,
	    ledger.first->exit->id, store.keyring->log_id), 0);
	TEST_DONE();

	TEST_START("it ends invitations, and changes nothing but the wraps");
	IS(ask_about(&invited, LARCH_STATUS, NULL), ERR_UNAUTHORIZED);
	IS(enroll(&invited), ERR_INVITATION);
	IS(sign(&device, 1), OK);
	IS(may_sign_live(&device, 0), OK);
	IS(may_sign_live(&other, 0), ERR_REVOKED);
	ASSERT_U32_EQ(hourly_limit(), 40);
	ASSERT_U8_EQ(reply.device.wrap[0],
	    (u_char)(device.archive.wrap[0] + 1));
	IS(add_entry(&device, LARCH_ENTRY, 3), OK);
	TEST_DONE();

	TEST_START("entries are kept once, in order, under a quota");
	IS(ask_about(&heir, LARCH_OWNER_ENTRIES, &device), OK);
	ASSERT_U32_EQ(reply.count, 3);
	ASSERT_U8_EQ(reply.entries[1].bytes[0], 2);
	service.limits.names = 3;
	IS(add_entry(&device, LARCH_ENTRY, 4), ERR_QUOTA);
	service.limits.names = service_default_limits.names;
	IS(ask_about(&device, LARCH_ENTRIES, NULL), OK);
	ASSERT_U32_EQ(reply.count, 3);
	TEST_DONE();
}

static void
test_work(void)
{
	struct larch_request req = { .route = LARCH_DOCUMENTS };
	struct exchange x = { .route = LARCH_CHUNK };
	struct larch_document *d;
	struct sshbuf *b;
	uint32_t i;

	TEST_START("a document may exceed other requests, and a page");
	set_up(&device, &owner, 0, 0);
	for (i = 0; i < LARCH_MAX_VOUCHES; i++)
		POKE_U32(vouches[i], i);
	(d = statement(&owner, LARCH_DOC_UPGRADE, &device))->upgrade =
	    (struct larch_vouches){ LARCH_MAX_VOUCHES, vouches };
	ASSERT_SIZE_T_GT(sshbuf_len(b = signed_by(d, &owner.key, NULL)),
	    LARCH_MAX_REQUEST);
	TAKEN(offer(&owner, b));
	ASSERT_U32_EQ(larch_report_of(&reply)->page.count, 1);
	rekey(&owner, &heir);
	look(&device);
	ASSERT_U32_EQ(ledger.count, 4);
	x.request = sshbuf_fromb(b);
	x.reply = sshbuf_new();
	service_handle(&service, &store, &x);
	IS(x.error, ERR_TOO_LARGE);
	sshbuf_free(x.request);
	sshbuf_free(x.reply);
	TEST_DONE();

	TEST_START("reading a large ledger costs more than one request");
	rate_free(service.requests);
	service.requests = rate_new(0, 8);
	IS(ask_about(&device, LARCH_DOCUMENTS, NULL), OK);
	IS(ask_about(&device, LARCH_STATUS, NULL), ERR_RATE);
	TEST_DONE();

	TEST_START("so does each document offered, even if it is refused");
	rate_free(service.requests);
	service.requests = rate_new(0, 1000);
	set_up(&device, &owner, 0, 0);
	b = signed_by(limit_of(&owner, &device, 1, 1), &device.key, NULL);
	rate_free(service.requests);
	service.requests = rate_new(0, 8);
	larch_offer_of(&req)->bundle = (struct larch_bundle){ 1, &b };
	IS(ask(&device, &req), OK);
	IS(ask_about(&device, LARCH_STATUS, NULL), ERR_RATE);
	service_clear(&service);
	service_init(&service, &service_default_limits);
	TEST_DONE();

	TEST_START("a missing or damaged document is an error");
	TAKEN(state(&owner, limit_of(&owner, &device, 1, 1)));
	tamper("UPDATE documents SET seq = 3 WHERE seq = 2 AND account = "
	    "(SELECT number FROM accounts WHERE owner = $1)",
	    DB_ARGS(DB_ARRAY(owner.id)));
	IS(ask_about(&device, LARCH_DOCUMENTS, NULL), ERR_STORAGE);
	tamper("UPDATE documents SET seq = 2, body = id WHERE seq = 3 AND "
	    "account = (SELECT number FROM accounts WHERE owner = $1)",
	    DB_ARGS(DB_ARRAY(owner.id)));
	IS(ask_about(&device, LARCH_DOCUMENTS, NULL), ERR_STORAGE);
	TEST_DONE();
}

void
test_documents(void)
{
	test_first_list();
	test_statements();
	test_lists();
	test_rekey();
	test_work();
}

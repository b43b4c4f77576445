/* SPDX-License-Identifier: ISC */
/* Documents, ledgers, the rules of a change, and a log's standing. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "test_helper.h"

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/owner/standing.h"
#include "tests.h"

#define TAKEN(fault)		ASSERT_STRING_EQ((fault), "")
#define DENIED(fault, part)	ASSERT_STRING_EQ(containing(fault, part), part)

static struct larch_key owner, heir, once, device, log_key;
static u_char log_id[LARCH_HASH_LEN], ids[2][LARCH_ID_LEN] = { { 1 }, { 2 } };
static u_char hashes[LARCH_MAX_VOUCHES][LARCH_HASH_LEN];
static struct larch_member members[3];
static struct larch_ledger ledger;
static const struct larch_keeper keeper = { .ledger = &ledger, .log = log_id };
static struct larch_document d;
static struct sshbuf *bytes;

static const char *
containing(const char *text, const char *part)
{
	return strstr(text, part) != NULL ? part : text;
}

static void
sign(const struct larch_key *first, const struct larch_key *second)
{
	sshbuf_reset(bytes);
	ASSERT_INT_EQ(larch_document_sign(bytes, &d, first, second), 0);
}

static int
parse(size_t len)
{
	struct larch_document *parsed;
	int r;

	if ((r = larch_document_parse(&parsed, sshbuf_ptr(bytes), len)) == 0)
		r = larch_document_verify(parsed);
	larch_document_free(parsed);
	return r;
}

/* As a device does. */
static const char *
add(const struct larch_key *first, const struct larch_key *second)
{
	uint32_t count = ledger.count;
	int r;

	sign(first, second);
	r = larch_ledger_add(&ledger, sshbuf_ptr(bytes), sshbuf_len(bytes),
	    NULL);
	ASSERT_U32_EQ(ledger.count, count + (r == 0));
	return r == 0 ? "" : ledger.fault;
}

/* What a log would say before that. */
static const char *
judge(const struct larch_key *first, const struct larch_key *second)
{
	struct larch_document *parsed;
	const char *fault;

	sign(first, second);
	ASSERT_INT_EQ(larch_document_parse(&parsed, sshbuf_ptr(bytes),
	    sshbuf_len(bytes)), 0);
	fault = larch_change_fault(&keeper, parsed, LARCH_FROM_OWNER);
	larch_document_free(parsed);
	return fault == NULL ? "" : fault;
}

/* The first device has keys, and the second only its id. */
static void
first_list(void)
{
	memset(members, 0, sizeof(members));
	memcpy(members[0].id, ids[0], LARCH_ID_LEN);
	memcpy(members[1].id, ids[1], LARCH_ID_LEN);
	members[0].flags = LARCH_MEMBER_KEYS;
	d = (struct larch_document){ .type = LARCH_DOC_LIST, .list = {
	    .number = 1, .logs = { 1, { { .url = "https://log.invalid" } } },
	    .count = 2, .members = members
	} };
	memcpy(d.list.logs.log[0].id, log_id, sizeof(log_id));
	memcpy(d.list.first_log, log_id, sizeof(log_id));
}

static void
start(void)
{
	larch_ledger_clear(&ledger);
	first_list();
	TAKEN(add(&owner, &owner));
}

static void
statement(enum larch_document_type type, const u_char *id)
{
	d = (struct larch_document){ .type = type };
	memcpy(d.epoch, ledger.current->list->id, sizeof(d.epoch));
	if (id != NULL)
		memcpy(d.device, id, sizeof(d.device));
	if (type == LARCH_DOC_LIMIT)
		d.limit.counter = 1;
	else if (type == LARCH_DOC_INVITE) {
		memcpy(d.invite.key, once.public, sizeof(d.invite.key));
		d.invite.ntokens = 1;
	} else if (type == LARCH_DOC_SWITCH)
		d.to.count = 1;
}

static void
next_list(void)
{
	ASSERT_INT_EQ(larch_change_draft(&d, &ledger, ledger.current, NULL), 0);
	ASSERT_U32_LE(d.list.count, 3);
	memset(members, 0, sizeof(members));
	memcpy(members, d.list.members, d.list.count * sizeof(*members));
	free(d.list.members);
	free(d.list.freezes);
	free(d.list.departures);
	d.list.members = members;
}

static void
switch_to(const struct larch_epoch *e)
{
	statement(LARCH_DOC_SWITCH, NULL);
	memcpy(d.epoch, e->list->epoch, sizeof(d.epoch));
	memcpy(d.to.list, e->list->id, sizeof(d.to.list));
	larch_acknowledgement_make(d.to.acknowledgements, d.to.list, NULL,
	    &log_key);
}

static void
test_form(void)
{
	enum larch_document_type type;
	u_char id[HASH_LEN];
	size_t i, len;
	struct hash h;

	TEST_START("a document has the bytes that the protocol gives");
	start();
	statement(LARCH_DOC_REVOKE, ids[1]);
	sign(&owner, NULL);
	ASSERT_SIZE_T_EQ(sshbuf_len(bytes), 168);
	ASSERT_MEM_EQ(sshbuf_ptr(bytes), "\0\0\0\1\0\0\0\7", 8);
	ASSERT_MEM_EQ(sshbuf_ptr(bytes) + 8, ledger.first->list->id, 32);
	ASSERT_MEM_EQ(sshbuf_ptr(bytes) + 40, d.nonce, 16);
	ASSERT_MEM_EQ(sshbuf_ptr(bytes) + 56, ids[1], 16);
	ASSERT_MEM_EQ(sshbuf_ptr(bytes) + 72, owner.public, 32);
	hash_init(&h, "larch-v2 document");
	hash_string(&h, sshbuf_ptr(bytes), 104);
	hash_final(&h, id);
	ASSERT_SAME(id, d.id);
	ASSERT_INT_EQ(crypto_sign_verify_detached(sshbuf_ptr(bytes) + 104, id,
	    sizeof(id), owner.public), 0);
	TEST_DONE();

	TEST_START("each signing draws a nonce");
	sign(&owner, NULL);
	ASSERT_MEM_NE(id, d.id, sizeof(id));
	TEST_DONE();

	TEST_START("no document survives a cut, an extra byte or a change");
	for (type = LARCH_DOC_LIST; type <= LARCH_DOC_OPEN; type++) {
		if (type == LARCH_DOC_LIST)
			first_list();
		else
			statement(type, ids[0]);
		sign(&owner, type == LARCH_DOC_LIST || type == LARCH_DOC_JOIN ||
		    type == LARCH_DOC_SWITCH ? &heir : NULL);
		len = sshbuf_len(bytes);
		ASSERT_INT_EQ(sshbuf_put_u8(bytes, 0), 0);
		for (i = 0; i <= len + 1; i++)
			ASSERT_INT_EQ(parse(i) == 0, i == len);
		for (i = 0; i < len; i += 3) {
			/* It is the ledger that checks a switch's seals. */
			if (type == LARCH_DOC_SWITCH && i >= len - 228 &&
			    i < len - 132)
				continue;
			sshbuf_mutable_ptr(bytes)[i] ^= 1;
			ASSERT_INT_NE(parse(len), 0);
			sshbuf_mutable_ptr(bytes)[i] ^= 1;
		}
	}
	TEST_DONE();

	TEST_START("a later version or type is named as such");
	sshbuf_mutable_ptr(bytes)[7] = LARCH_DOC_CLOSE + 1;
	ASSERT_INT_EQ(parse(len), LARCH_E_VERSION);
	sshbuf_mutable_ptr(bytes)[7] = LARCH_DOC_OPEN;
	sshbuf_mutable_ptr(bytes)[3] = 2;
	ASSERT_INT_EQ(parse(len), LARCH_E_VERSION);
	TEST_DONE();

	TEST_START("a list names a device once, and by its id or in full");
	for (i = 0; i < 4; i++) {
		first_list();
		members[1].id[0] -= i == 0;
		members[1].flags = i == 1 ? LARCH_MEMBER_LIVE : i == 2 ? 16 : 0;
		members[1].share[0] = i == 3;
		ASSERT_INT_EQ(larch_document_sign(bytes, &d, &owner, &owner),
		    SSH_ERR_INVALID_FORMAT);
	}
	TEST_DONE();
}

static void
test_lists(void)
{
	const struct larch_document *added;
	struct larch_epoch *a, *b;

	TEST_START("a first list has no past, and comes once");
	larch_ledger_clear(&ledger);
	first_list();
	DENIED(add(&owner, &heir), "two signers");
	d.list.number = 2;
	DENIED(add(&owner, &owner), "earlier list");
	first_list();
	d.list.previous[0] = 1;
	DENIED(add(&owner, &owner), "earlier list");
	first_list();
	d.list.first_log[0] ^= 1;
	DENIED(add(&owner, &owner), "or log");
	start();
	ASSERT_INT_EQ(larch_ledger_add(&ledger, sshbuf_ptr(bytes),
	    sshbuf_len(bytes), &added), 0);
	ASSERT_PTR_EQ(added, NULL);
	DENIED(add(&owner, &owner), "another first list");
	TEST_DONE();

	TEST_START("a list's number follows from a list that is known");
	next_list();
	DENIED(add(&heir, &heir), "epoch's key");
	d.list.number = 3;
	DENIED(add(&owner, &heir), "number");
	next_list();
	d.list.previous[0] ^= 1;
	DENIED(add(&owner, &heir), "number");
	next_list();
	d.list.first_log[0] ^= 1;
	DENIED(add(&owner, &heir), "first log");
	next_list();
	TAKEN(add(&owner, &heir));
	a = ledger.epochs;
	next_list();
	ASSERT_U32_EQ(d.list.number, 3);
	TAKEN(add(&owner, &heir));
	ASSERT_PTR_EQ(larch_ledger_highest(&ledger, NULL), b = ledger.epochs);
	ASSERT_INT_EQ(larch_change_is_open(&keeper), 1);
	TEST_DONE();

	TEST_START("a switch needs its list, both keys and that log's seal");
	switch_to(b);
	DENIED(add(&owner, &owner), "new key's signature");
	larch_seal_make(d.to.acknowledgements, LARCH_SEAL_RECEIPT, d.to.list,
	    &log_key);
	DENIED(add(&owner, &heir), "acknowledgement");
	larch_acknowledgement_make(d.to.acknowledgements, d.to.list, NULL,
	    &owner);
	DENIED(add(&owner, &heir), "acknowledgement");
	d.to.list[0] ^= 1;
	DENIED(add(&owner, &heir), "no list");
	ASSERT_PTR_EQ(ledger.current, ledger.first);
	TEST_DONE();

	TEST_START("only the first switch out of an epoch counts");
	switch_to(b);
	TAKEN(add(&owner, &heir));
	switch_to(a);
	DENIED(judge(&owner, &heir), "not the current one");
	DENIED(add(&owner, &heir), "not the current one");
	ASSERT_INT_EQ(larch_epoch_state(&keeper, a), LARCH_EPOCH_REFUSED);
	ASSERT_INT_EQ(larch_epoch_state(&keeper, b), LARCH_EPOCH_SERVING);
	ASSERT_INT_EQ(larch_epoch_state(&keeper, ledger.first),
	    LARCH_EPOCH_ERASED);
	ASSERT_INT_EQ(larch_change_is_open(&keeper), 0);
	TEST_DONE();

	TEST_START("a list out of an epoch stands above that epoch");
	next_list();
	d.list.number = 3;
	memcpy(d.list.previous, a->list->id, LARCH_HASH_LEN);
	DENIED(add(&heir, &heir), "number");
	TEST_DONE();
}

static void
test_statements(void)
{
	u_char id[LARCH_ID_LEN], first[LARCH_HASH_LEN];
	uint32_t i;

	TEST_START("an invitation seats one device, by its one-use key");
	start();
	statement(LARCH_DOC_JOIN, NULL);
	DENIED(add(&once, &device), "without an invitation");
	statement(LARCH_DOC_INVITE, NULL);
	TAKEN(add(&owner, NULL));
	DENIED(add(&owner, NULL), "device that exists");
	next_list();
	ASSERT_U32_EQ(d.list.count, 2);
	statement(LARCH_DOC_JOIN, NULL);
	TAKEN(add(&once, &device));
	DENIED(add(&once, &heir), "a second device");
	larch_key_id(once.public, id);
	ASSERT_U32_EQ(larch_epoch_seat(ledger.current, id)->member.flags,
	    LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE);
	TEST_DONE();

	TEST_START("of two limits with one counter, the higher id holds");
	statement(LARCH_DOC_LIMIT, ids[0]);
	memset(first, 0, sizeof(first));
	for (i = 1; i < 20; i++) {
		d.limit.hourly = i;
		TAKEN(add(&owner, NULL));
		if (memcmp(d.id, first, sizeof(first)) > 0)
			memcpy(first, d.id, sizeof(first));
		ASSERT_U32_EQ(ledger.current->seats[0].member.hourly_limit,
		    larch_ledger_find(&ledger, first)->limit.hourly);
	}
	TEST_DONE();

	TEST_START("vouches are a sorted set, of a bounded size");
	for (i = 0; i < LARCH_MAX_VOUCHES; i++)
		POKE_U32(hashes[i], (i * 7919) % LARCH_MAX_VOUCHES);
	statement(LARCH_DOC_UPGRADE, ids[0]);
	d.upgrade = (struct larch_vouches){ 100, hashes };
	TAKEN(add(&owner, NULL));
	ASSERT_INT_EQ(larch_epoch_vouches(ledger.current, hashes[99]), 1);
	ASSERT_INT_EQ(larch_epoch_vouches(ledger.current, hashes[100]), 0);
	d.upgrade.count = LARCH_MAX_VOUCHES;
	TAKEN(add(&owner, NULL));
	TAKEN(add(&owner, NULL));
	for (i = 0; i < LARCH_MAX_VOUCHES; i++)
		ASSERT_U32_EQ(PEEK_U32(ledger.current->vouches.hash[i]), i);
	hashes[0][9] = 1;
	DENIED(add(&owner, NULL), "too many keys");
	TEST_DONE();
}

static void
test_change(void)
{
	u_char *const fields[] = {
		members[0].signer, members[0].share, members[0].archive.point,
		members[0].archive.commitment
	};
	size_t i;

	TEST_START("a list may change a device's wrap, and nothing else");
	start();
	for (i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		next_list();
		*fields[i] ^= 1;
		DENIED(judge(&owner, &heir), "every device");
	}
	next_list();
	members[0].flags |= LARCH_MEMBER_LIVE;
	DENIED(judge(&owner, &heir), "every device");
	next_list();
	members[d.list.count++].id[0] = 3;
	DENIED(judge(&owner, &heir), "the account lacks");
	next_list();
	members[0].archive.wrap[0] ^= 1;
	TAKEN(judge(&owner, &heir));
	TEST_DONE();

	TEST_START("a waiting list holds up additions, and a stop ends it");
	TAKEN(add(&owner, &heir));
	statement(LARCH_DOC_UPGRADE, ids[0]);
	DENIED(judge(&owner, NULL), "unfinished");
	statement(LARCH_DOC_INVITE, NULL);
	DENIED(judge(&owner, NULL), "unfinished");
	statement(LARCH_DOC_REVOKE, ids[0]);
	TAKEN(judge(&owner, NULL));
	TAKEN(add(&owner, NULL));
	switch_to(ledger.epochs);
	DENIED(judge(&owner, &heir), "has changed");
	TEST_DONE();

	/* Reloading skips the signatures, so new nonces make new documents. */
	TEST_START("the room for lists is bounded");
	next_list();
	sign(&owner, &heir);
	for (i = 2; i < LARCH_MAX_EPOCHS; i++) {
		POKE_U32(sshbuf_mutable_ptr(bytes) + 40, i);
		ASSERT_INT_EQ(larch_ledger_reload(&ledger, sshbuf_ptr(bytes),
		    sshbuf_len(bytes)), 0);
	}
	DENIED(judge(&owner, &heir), "room for lists");
	TEST_DONE();

	TEST_START("an account that is full can still open, rekey and stop");
	start();
	statement(LARCH_DOC_REVOKE, ids[0]);
	sign(&owner, NULL);
	while (ledger.count < LARCH_MAX_DOCUMENTS / 2) {
		POKE_U32(sshbuf_mutable_ptr(bytes) + 40, ledger.count);
		ASSERT_INT_EQ(larch_ledger_reload(&ledger, sshbuf_ptr(bytes),
		    sshbuf_len(bytes)), 0);
	}
	DENIED(judge(&owner, NULL), "room for documents");
	statement(LARCH_DOC_OPEN, NULL);
	TAKEN(judge(&owner, NULL));
	next_list();
	TAKEN(judge(&owner, &heir));
	statement(LARCH_DOC_REVOKE, ids[1]);
	TAKEN(judge(&owner, NULL));
	TAKEN(add(&owner, NULL));
	TEST_DONE();
}

static int
verify_standing(const u_char *asker, const u_char *challenge, const u_char *log)
{
	struct larch_codec c = LARCH_CODEC_READ(sshbuf_fromb(bytes));
	struct larch_standing s = { 0 };
	int r;

	larch_codec_standing(&c, &s);
	if ((r = larch_codec_end(&c)) == 0)
		r = larch_standing_verify(&s, asker, challenge, log);
	larch_standing_clear(&s);
	sshbuf_free(c.buf);
	return r;
}

static void
test_standing(void)
{
	struct larch_codec c = LARCH_CODEC_WRITE(bytes);
	struct larch_standing s = { .nstops = 1 };
	const u_char *challenge = hashes[1];
	size_t i;

	TEST_START("a standing holds for one asker, challenge and log");
	start();
	next_list();
	TAKEN(add(&owner, &heir));
	s.stops = calloc(1, sizeof(*s.stops));
	memcpy(s.stops[0], ids[1], LARCH_ID_LEN);
	ASSERT_INT_EQ(larch_standing_make(&s, &keeper, ids[0], challenge,
	    &log_key), 0);
	sshbuf_reset(bytes);
	larch_codec_standing(&c, &s);
	ASSERT_INT_EQ(verify_standing(ids[0], challenge, log_id), 0);
	ASSERT_INT_NE(verify_standing(ids[1], challenge, log_id), 0);
	ASSERT_INT_NE(verify_standing(ids[0], hashes[2], log_id), 0);
	ASSERT_INT_EQ(verify_standing(ids[0], challenge, hashes[2]),
	    LARCH_E_OTHER_LOG);
	for (i = 0; i < sshbuf_len(bytes); i++) {
		sshbuf_mutable_ptr(bytes)[i] ^= 1;
		ASSERT_INT_NE(verify_standing(ids[0], challenge, log_id), 0);
		sshbuf_mutable_ptr(bytes)[i] ^= 1;
	}
	ASSERT_INT_EQ(larch_standing_stops(&s, ids[1]), 1);
	ASSERT_INT_EQ(larch_standing_stops(&s, ids[0]), 0);
	TEST_DONE();

	TEST_START("it is settled only with one epoch left, and that serving");
	ASSERT_INT_EQ(larch_standing_is_settled(&s, ledger.first->list->id), 0);
	ASSERT_INT_EQ(larch_standing_is_settled(&s, ledger.epochs->list->id),
	    0);
	larch_standing_clear(&s);
	switch_to(ledger.epochs);
	TAKEN(add(&owner, &heir));
	ASSERT_INT_EQ(larch_standing_make(&s, &keeper, ids[0], challenge,
	    &log_key), 0);
	ASSERT_INT_EQ(larch_standing_is_settled(&s, ledger.first->list->id), 0);
	ASSERT_INT_EQ(larch_standing_is_settled(&s, challenge), 0);
	ASSERT_INT_EQ(larch_standing_is_settled(&s, ledger.current->list->id),
	    1);
	larch_standing_clear(&s);
	TEST_DONE();
}

void
ledger_tests(void)
{
	struct larch_key *const keys[] = {
		&owner, &heir, &once, &device, &log_key
	};
	u_char seed[LARCH_SEED_LEN];
	size_t i;

	for (i = 0; i < sizeof(keys) / sizeof(*keys); i++) {
		RANDOM(seed);
		larch_key_from_seed(keys[i], seed);
	}
	larch_log_id(log_key.public, log_id);
	bytes = sshbuf_new();
	test_form();
	test_lists();
	test_statements();
	test_change();
	test_standing();
	larch_ledger_clear(&ledger);
	sshbuf_free(bytes);
}

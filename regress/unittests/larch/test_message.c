/* SPDX-License-Identifier: ISC */
/* Every route's request and reply: whole, cut short, and changed. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "test_helper.h"

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/owner/legacy.h"
#include "larch/owner/message.h"
#include "larch/relay/message.h"
#include "larch/scheme/dealt/message.h"
#include "larch/scheme/live/message.h"
#include "larch/scheme/quorum/message.h"
#include "larch/wire/identity.h"
#include "larch/wire/seek.h"
#include "tests.h"

static struct larch_key key;
static u_char log_id[LARCH_HASH_LEN];
static struct larch_device_info elements[3];	/* the largest kind */
static struct live_ask ask;
static struct sshbuf *documents[2];

static void
make_request(struct larch_request *req, enum larch_route route)
{
	RANDOM(*req);
	req->route = route;
	if (route == LARCH_BATCH) {
		larch_batch_of(req)->first = 7;
		larch_batch_of(req)->count = LARCH_MAX_BATCH;
	} else if (route == LARCH_CHUNK)
		*larch_chunk_of(req) =
		    (struct larch_chunk){ 7, 3, (void *)elements };
	else if (route == LARCH_RUN_BEGIN || route == LARCH_OWNER_RUN_BEGIN)
		larch_run_begin_of(req)->description = (struct run_description){
		    .kind = RUN_DEAL, .nlogs = 1, .quorum = 1 };
	else if (route == LARCH_OWNER_RUN_REPLACE)
		*larch_run_begin_of(req) = (struct larch_run_begin){
		    { .kind = RUN_DEAL, .nlogs = 1, .quorum = 1 },
		    { .nterms = 2 } };
	else if (route == LARCH_OWNER_REPLACE)
		*larch_replace_of(req) =
		    (struct larch_replace){ documents[0], { .nterms = 1 } };
	else if (route == LARCH_RUN_STEP || route == LARCH_OWNER_RUN_STEP)
		larch_run_step_of(req)->input = (struct run_input){
		    .nhellos = 1, .mail = { 1, { { 1, 2, 0, documents[0] } } },
		    .opened = documents[1] };
	else if (route == LARCH_LIVE_ASK)
		larch_live_ask_of(req)->ask = &ask;
	else if (route == LARCH_SIGN) {
		larch_sign_of(req)->record.kind = LARCH_RECORD_DEALT;
		larch_sign_of(req)->proof_len = 9;
		larch_sign_of(req)->proof = (void *)elements;
	} else if (route == LARCH_ENROLL_V2) {
		larch_token_of(req)->logs.count = 3;
		larch_token_of(req)->statement = documents[0];
	} else if (route == LARCH_CONFIRM_V2)
		larch_confirmation_of(req)->document = documents[0];
	else if (route == LARCH_OWNER_PIECE_PUT)
		larch_piece_upload_of(req)->bytes = documents[0];
	else if (route == LARCH_OWNER_PIECES_HELD)
		larch_piece_query_of(req)->count = 3;
	else if (route == LARCH_OWNER_INVITE_V2)
		*larch_invite_request_of(req) =
		    (struct larch_invite_request){ documents[0], { 3, "key" } };
	else if (route == LARCH_DOCUMENTS || route == LARCH_OWNER_DOCUMENTS)
		larch_offer_of(req)->bundle =
		    (struct larch_bundle){ 2, documents };
	else if (route == LARCH_RECORDS ||
	    route == LARCH_RECORDS_V2 || route == LARCH_OWNER_RECORDS_V2 ||
	    route == LARCH_ENTRIES || route == LARCH_OWNER_ENTRIES ||
	    route == LARCH_NAMES_V2 || route == LARCH_OWNER_NAMES_V2) {
		req->page.skip = 7;
		req->page.max = LARCH_MAX_PAGE;
	}
}

/* If these parse, they must encode to the same bytes again. */
static int
get_request(const u_char *p, size_t len, enum larch_route route,
    const u_char *log)
{
	struct sshbuf *b = sshbuf_from(p, len), *again = sshbuf_new();
	struct larch_request req;
	int r;

	if ((r = larch_request_get(b, route, log, &req)) == 0) {
		ASSERT_INT_EQ(larch_request_put(again, &req, log, &key), 0);
		ASSERT_SIZE_T_EQ(sshbuf_len(again), len);
		ASSERT_MEM_EQ(sshbuf_ptr(again), p, len);
	}
	larch_request_clear(&req);
	sshbuf_free(b);
	sshbuf_free(again);
	return r;
}

static int
get_reply(const u_char *p, size_t len, enum larch_route route)
{
	struct sshbuf *b = sshbuf_from(p, len), *again = sshbuf_new();
	struct larch_reply rep;
	int r;

	if ((r = larch_reply_get(b, route, &rep)) == 0) {
		ASSERT_INT_EQ(larch_reply_put(again, &rep), 0);
		ASSERT_SIZE_T_EQ(sshbuf_len(again), len);
		ASSERT_MEM_EQ(sshbuf_ptr(again), p, len);
	}
	larch_reply_clear(&rep);
	sshbuf_free(b);
	sshbuf_free(again);
	return r;
}

static void
test_request(struct sshbuf *b, enum larch_route route)
{
	struct larch_request req;
	size_t i, len;
	u_char *p;

	make_request(&req, route);
	sshbuf_reset(b);
	ASSERT_INT_EQ(larch_request_put(b, &req, log_id, &key), 0);
	p = sshbuf_mutable_ptr(b);
	len = sshbuf_len(b);
	ASSERT_INT_EQ(get_request(p, len, route, log_id), 0);
	ASSERT_INT_NE(get_request(p, len - 1, route, log_id), 0);
	if (route == LARCH_IDENTITY)
		return;
	ASSERT_INT_NE(get_request(p, len, route, key.public), 0);
	for (i = 0; i < LARCH_NROUTES; i++)
		ASSERT_INT_EQ(get_request(p, len, i, log_id) == 0, i == route);
	for (i = 0; i < len; i += 7) {
		p[i] ^= 1;
		ASSERT_INT_EQ(get_request(p, len, route, log_id),
		    SSH_ERR_SIGNATURE_INVALID);
		p[i] ^= 1;
	}
}

static void
test_reply(struct sshbuf *b, enum larch_route route, enum larch_error error)
{
	struct larch_reply rep = {
		.route = route, .error = error, .text = "why", .count = 3
	};
	struct larch_record records[3];
	struct larch_epoch_standing epoch = { .state = LARCH_EPOCH_ERASED };
	struct larch_verdict verdict = { "no" };
	struct quorum_batch_info batch = { .quorum = 6, .count = 9, .left = 1 };
	size_t i, len;
	u_char *p;

	RANDOM(rep.body);
	RANDOM(records);
	for (i = 0; i < 3; i++)
		records[i].kind = LARCH_RECORD_DEALT;
	if (strstr(larch_route_path(route), "records") != NULL)
		rep.records = records;
	else if (route == LARCH_PIECE || route == LARCH_OWNER_PIECE)
		larch_piece_download_of(&rep)->bytes = documents[1];
	else if (route == LARCH_RUN_STEP || route == LARCH_OWNER_RUN_STEP)
		*larch_run_answer_of(&rep) = (struct larch_run_answer){
		    .output.mail = { 1, { { 1, 2, 0, documents[0] } } },
		    .output.part = documents[1], .finished = 1 };
	else if (route == LARCH_QUORUM_PULSE)
		*larch_quorum_pulse_of(&rep) =
		    (struct larch_quorum_pulse){ { .serves = 1 }, 1, &batch };
	else if (route == LARCH_QUORUM_NONCE)
		larch_quorum_nonce_of(&rep)->health =
		    (struct quorum_health){ .serves = 1 };
	else if (route == LARCH_LIVE_OFFER)
		larch_live_offer_of(&rep)->offer = NULL;
	else if (route == LARCH_ENROLL_V2)
		larch_admission_of(&rep)->key.len = 9;
	else if (route == LARCH_DOCUMENTS || route == LARCH_OWNER_DOCUMENTS)
		*larch_report_of(&rep) = (struct larch_report){
		    .standing = { .nepochs = 1, .epochs = &epoch },
		    .nverdicts = 1, .verdicts = &verdict,
		    .page = { 2, documents } };
	else if (route == LARCH_SEEK || route == LARCH_OWNER_SEEK)
		larch_bearings_of(&rep)->floor =
		    (struct larch_floor){ .chain.count = 9, .nstubs = 2 };
	else if (route == LARCH_IDENTITY)
		rep.identity.tls.count = LARCH_MAX_TLS_KEYS;
	else
		*larch_roster_of(&rep) =
		    (struct larch_roster){ elements, (void *)elements };
	sshbuf_reset(b);
	ASSERT_INT_EQ(larch_reply_put(b, &rep), 0);
	len = sshbuf_len(b);
	ASSERT_INT_EQ(sshbuf_put_u8(b, 0), 0);
	p = sshbuf_mutable_ptr(b);
	for (i = 0; i <= len + 1; i++)
		ASSERT_INT_EQ(get_reply(p, i, route) == 0, i == len);
	for (i = 0; i < len; i++) {
		p[i] ^= 0x80;
		get_reply(p, len, route);
		p[i] ^= 0x80;
	}
}

/* Each spoils one number of a pulse that lists a batch of nine. */
static void
test_pulse(struct sshbuf *b)
{
	static const struct { size_t from_end; uint32_t value; } lies[] = {
		{ 4, 0 }, { 4, 10 }, { 8, 10 }, { 12, QUORUM_MAX_BATCH + 1 },
		{ 16, 0 }, { 16, 1 << LARCH_MAX_LOGS },
		{ 52, QUORUM_MAX_BATCHES + 1 }
	};
	struct quorum_batch_info batch = { .quorum = 6, .count = 9, .left = 1 };
	struct larch_reply rep = { .route = LARCH_QUORUM_PULSE };
	size_t i;

	TEST_START("a pulse's counts must fit their batch");
	*larch_quorum_pulse_of(&rep) =
	    (struct larch_quorum_pulse){ .nbatches = 1, .batches = &batch };
	for (i = 0; i < sizeof(lies) / sizeof(*lies); i++) {
		sshbuf_reset(b);
		ASSERT_INT_EQ(larch_reply_put(b, &rep), 0);
		ASSERT_INT_EQ(sshbuf_poke_u32(b,
		    sshbuf_len(b) - lies[i].from_end, lies[i].value), 0);
		ASSERT_INT_NE(get_reply(sshbuf_ptr(b), sshbuf_len(b),
		    rep.route), 0);
	}
	TEST_DONE();
}

static void
test_limits(struct sshbuf *b)
{
	struct larch_request req;
	struct larch_log_ids *logs = &larch_token_of(&req)->logs;
	u_char *p;

	TEST_START("indexes cannot wrap around");
	make_request(&req, LARCH_BATCH);
	larch_batch_of(&req)->first = UINT32_MAX - larch_batch_of(&req)->count +
	    1;
	ASSERT_INT_NE(larch_request_put(b, &req, log_id, &key), 0);
	make_request(&req, LARCH_CHUNK);
	larch_chunk_of(&req)->first = UINT32_MAX - larch_chunk_of(&req)->count +
	    1;
	ASSERT_INT_NE(larch_request_put(b, &req, log_id, &key), 0);
	TEST_DONE();

	TEST_START("an enrolment names 1, 3 or 5 logs, and none twice");
	make_request(&req, LARCH_ENROLL_V2);
	for (logs->count = 1; logs->count <= 7; logs->count++) {
		ASSERT_INT_EQ(larch_request_put(b, &req, log_id, &key) == 0,
		    larch_logs_count_valid(logs->count));
	}
	logs->count = 3;
	memcpy(logs->id[2], logs->id[0], LARCH_HASH_LEN);
	ASSERT_INT_NE(larch_request_put(b, &req, log_id, &key), 0);
	TEST_DONE();

	TEST_START("a bundle's documents share one limit");
	make_request(&req, LARCH_DOCUMENTS);
	ASSERT_INT_EQ(sshbuf_reserve(documents[1], LARCH_MAX_DOCUMENT -
	    sshbuf_len(documents[0]) - sshbuf_len(documents[1]), &p), 0);
	sshbuf_reset(b);
	ASSERT_INT_EQ(larch_request_put(b, &req, log_id, &key), 0);
	ASSERT_INT_EQ(get_request(sshbuf_ptr(b), sshbuf_len(b), req.route,
	    log_id), 0);
	ASSERT_INT_EQ(sshbuf_put_u8(documents[1], 0), 0);
	ASSERT_INT_NE(larch_request_put(b, &req, log_id, &key), 0);
	TEST_DONE();
}

static void
test_kinds(struct sshbuf *b)
{
	struct larch_record record = { .kind = LARCH_RECORD_DEALT };
	struct larch_reply rep = {
		.route = LARCH_RECORDS_V2, .count = 1, .records = &record
	};

	TEST_START("a record of an unknown kind is neither read nor sent");
	sshbuf_reset(b);
	ASSERT_INT_EQ(larch_reply_put(b, &rep), 0);
	/* The kind follows the error and the count. */
	POKE_U32(sshbuf_mutable_ptr(b) + 8, 1000);
	ASSERT_INT_EQ(get_reply(sshbuf_ptr(b), sshbuf_len(b), rep.route),
	    LARCH_E_VERSION);
	record.kind = 1000;
	ASSERT_INT_NE(larch_reply_put(b, &rep), 0);
	rep.route = LARCH_RECORDS;
	ASSERT_INT_NE(larch_reply_put(b, &rep), 0);
	TEST_DONE();
}

static void
test_identity(void)
{
	struct larch_identity id = { .tls = { 2, { { 1 }, { 2 } } } };
	u_char challenge[LARCH_HASH_LEN] = { 1 }, pin[LARCH_HASH_LEN];

	TEST_START("an identity holds for one log, challenge and list");
	larch_log_id(key.public, pin);
	larch_identity_sign(&id, &key, challenge);
	ASSERT_INT_EQ(larch_identity_verify(&id, pin, challenge), 0);
	ASSERT_INT_NE(larch_identity_verify(&id, log_id, challenge), 0);
	ASSERT_INT_NE(larch_identity_verify(&id, pin, log_id), 0);
	id.tls.count++;
	ASSERT_INT_NE(larch_identity_verify(&id, pin, challenge), 0);
	TEST_DONE();
}

void
message_tests(void)
{
	struct sshbuf *b = sshbuf_new();
	enum larch_route route;

	RANDOM(log_id);
	RANDOM(elements);
	larch_key_from_seed(&key, log_id);
	documents[0] = sshbuf_from("first", 5);
	ASSERT_INT_EQ(sshbuf_putf(documents[1] = sshbuf_new(), "second"), 0);
	for (route = 0; route < LARCH_NROUTES; route++) {
		TEST_START(larch_route_path(route));
		ASSERT_INT_EQ(larch_route_lookup(larch_route_path(route)),
		    route);
		test_request(b, route);
		test_reply(b, route, LARCH_OK);
		test_reply(b, route, LARCH_ERR_QUOTA);
		TEST_DONE();
	}
	test_limits(b);
	test_pulse(b);
	test_kinds(b);
	test_identity();
	sshbuf_free(documents[0]);
	sshbuf_free(documents[1]);
	sshbuf_free(b);
}

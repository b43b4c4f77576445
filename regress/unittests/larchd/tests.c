/* SPDX-License-Identifier: ISC */
/*
 * The storage suite. It runs on the empty PostgreSQL database that
 * $LARCHD_TEST_DATABASE names, or else on a scratch SQLite file.
 */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/log/service/rate.h"
#include "larch/log/store/folder.h"
#include "larch/record/point.h"
#include "larch/scheme/dealt/sign.h"
#include "regress/unittests/larchd/owner.h"

struct store store, second;
struct service service;
struct larch_reply reply;
uint64_t now = 1800000000;

void
new_party(struct party *p)
{
	u_char seed[LARCH_SEED_LEN];

	memset(p, 0, sizeof(*p));
	arc4random_buf(seed, sizeof(seed));
	larch_key_from_seed(&p->once, seed);
	arc4random_buf(seed, sizeof(seed));
	larch_key_from_seed(&p->key, seed);
	larch_key_id(p->key.public, p->id);
	arc4random_buf(p->token, sizeof(p->token));
	ASSERT_INT_EQ(larch_archive_keygen(p->archive_key,
	    p->archive.commitment), 0);
	ASSERT_INT_EQ(larch_archive_point(p->archive.point, p->archive_key), 0);
	arc4random_buf(p->archive.wrap, sizeof(p->archive.wrap));
}

void
new_owner(struct party *p)
{
	new_party(p);
	p->is_owner = 1;
}

int
ask(const struct party *p, struct larch_request *req)
{
	struct exchange x = { .route = req->route, .now = now,
	    .request = sshbuf_new(), .reply = sshbuf_new() };

	ASSERT_INT_EQ(larch_request_put(x.request, req, store.keyring->log_id,
	    &p->key), 0);
	service_handle(&service, &store, &x);
	larch_reply_clear(&reply);
	ASSERT_INT_EQ(larch_reply_get(x.reply, req->route, &reply), 0);
	sshbuf_free(x.request);
	sshbuf_free(x.reply);
	return reply.error;
}

int
ask_about(const struct party *p, enum larch_route route,
    const struct party *about)
{
	struct larch_request req = { .route = route };

	if (route == LARCH_RECORDS || route == LARCH_OWNER_RECORDS_V2 ||
	    route == LARCH_OWNER_NAMES_V2 || route == LARCH_ENTRIES ||
	    route == LARCH_OWNER_ENTRIES)
		req.page.max = LARCH_MAX_PAGE;
	if (about != NULL)
		memcpy(req.device, about->id, sizeof(req.device));
	return ask(p, &req);
}

int
begin_batch(const struct party *p, uint32_t first, uint32_t count)
{
	struct larch_request req = { .route = LARCH_BATCH };

	*larch_batch_of(&req) = (struct larch_batch){ first, count, { 0 } };
	memset(larch_batch_of(&req)->seed, 's',
	    sizeof(larch_batch_of(&req)->seed));
	return ask(p, &req);
}

/* Each presignature holds its own index, so that a test can tell it. */
int
send_chunk(const struct party *p, uint32_t first, uint32_t count)
{
	static struct larch_presig presigs[LARCH_MAX_CHUNK];
	struct larch_request req = { .route = LARCH_CHUNK };
	uint32_t i;

	for (i = 0; i < count; i++) {
		POKE_U32(presigs[i].r + 28, first + i);
		memset(presigs[i].c0, 'c', sizeof(presigs[i].c0));
	}
	*larch_chunk_of(&req) = (struct larch_chunk){ first, count, presigs };
	return ask(p, &req);
}

int
sign(const struct party *p, uint32_t index)
{
	struct larch_request req = { .route = LARCH_SIGN };
	struct larch_enrolment e;
	int outcome;

	memcpy(e.log_id, store.keyring->log_id, sizeof(e.log_id));
	memcpy(e.device, p->id, sizeof(e.device));
	memcpy(e.commitment, p->archive.commitment, sizeof(e.commitment));
	larch_sign_of(&req)->record.dealt.index = index;
	ASSERT_INT_EQ(larch_sign_make(larch_sign_of(&req), &e, p->archive_key,
	    "ssh:larch:test", (const u_char *)"", 0), 0);
	if ((outcome = ask(p, &req)) == LARCH_OK)
		ASSERT_U32_EQ(PEEK_U32(larch_answer_of(&reply)->r + 28), index);
	larch_request_clear(&req);
	return outcome;
}

void
tamper(const char *sql, const struct db_value *args)
{
	ASSERT_INT_EQ(db_begin(second.db, DB_WRITE), 0);
	ASSERT_INT_EQ(db_end(second.db, db_run(second.db, sql, args)), 0);
}

void
absent(const char *sql, const void *secret)
{
	struct db_value row[DB_MAX_VALUES + 1];
	int seen = 0;

	ASSERT_INT_EQ(db_query(second.db, sql, NULL), 0);
	for (; db_row(second.db, row) == 0; seen++)
		ASSERT_PTR_EQ(memmem(row[0].data, row[0].len, secret, 32),
		    NULL);
	ASSERT_INT_GT(seen, 0);
}

void
starve(struct rate **rate)
{
	rate_free(*rate);
	*rate = rate_new(0, 1);
}

uint64_t
rows(const char *table, const struct party *device)
{
	char sql[256];
	uint64_t count;

	snprintf(sql, sizeof(sql), "SELECT COUNT(*) FROM %s WHERE device = "
	    "(SELECT number FROM devices WHERE id = $1)", table);
	ASSERT_INT_EQ(db_get(second.db, sql, DB_ARGS(DB_ARRAY(device->id)),
	    DB_INTO(TO_INT(count))), 0);
	return count;
}

/* The maker's thread reads the real clock. The others start from nothing. */
static void
test_live(void)
{
	uint64_t later = now;

	now = time(NULL);
	test_live_setup();
	test_live_sign();
	test_quorum_sign();
	now = later;
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	ASSERT_INT_EQ(store_end(&store, store_empty(&store)), 0);
}

void
tests(void)
{
	const char *location = getenv("LARCHD_TEST_DATABASE");
	const u_char seed[KEYRING_SEED_LEN] = { 1 };
	char file[] = "larchd-test.XXXXXX";
	struct keyring keyring;

	TEST_START("open the database");
	ASSERT_INT_NE(sodium_init(), -1);
	if (location == NULL) {
		ASSERT_INT_EQ(close(mkstemp(file)), 0);
		location = file;
	}
	keyring_init(&keyring, seed);
	store_open(&store, &keyring, location);
	store_open(&second, &keyring, location);
	service_init(&service, &service_default_limits);
	TEST_DONE();

	test_live();
	test_enroll();
	test_documents();
	test_several();
	test_change();
	test_runs();
	test_replace();
	test_introduce();
	test_locked();
	test_forced();
	test_restore();
	test_legacy();
	test_watch();
	test_service();
	test_store();
	test_sqlite();

	forget_documents();
	larch_reply_clear(&reply);
	service_clear(&service);
	db_free(store.db);
	db_free(second.db);
	if (location == file)
		unlink(file);
}

void
benchmarks(void)
{
}

/* SPDX-License-Identifier: ISC */
/* The pieces of legacies: who may store and read them, and how they last. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/log/service/rate.h"
#include "larch/log/store/store-legacy.h"
#include "larch/log/store/store-merge.h"
#include "regress/unittests/larchd/owner.h"

static struct party device, owner, sibling, stranger, other_owner;

/* The log does not parse pieces, so one byte, repeated, makes one. */
static struct sshbuf *
piece_of(u_char byte)
{
	struct sshbuf *b = sshbuf_new();
	u_char *p;

	ASSERT_INT_EQ(sshbuf_reserve(b, LARCH_MAX_PIECE, &p), 0);
	memset(p, byte, LARCH_MAX_PIECE);
	return b;
}

static int
put(const struct party *p, const u_char *id, u_char byte)
{
	struct larch_request req = { .route = LARCH_OWNER_PIECE_PUT };
	int outcome;

	memcpy(req.device, id, sizeof(req.device));
	larch_piece_upload_of(&req)->bytes = piece_of(byte);
	outcome = ask(p, &req);
	larch_request_clear(&req);
	return outcome;
}

static int
get(const struct party *p, const u_char *id, u_char byte)
{
	struct larch_request req = {
		.route = p->is_owner ? LARCH_OWNER_PIECE : LARCH_PIECE
	};
	struct sshbuf *b = piece_of(byte), *got;
	int outcome;

	larch_piece_hash(larch_piece_query_of(&req)->hashes[0], id, b);
	if ((outcome = ask(p, &req)) == LARCH_OK) {
		got = larch_piece_download_of(&reply)->bytes;
		ASSERT_SIZE_T_EQ(sshbuf_len(got), sshbuf_len(b));
		ASSERT_MEM_EQ(sshbuf_ptr(got), sshbuf_ptr(b), sshbuf_len(b));
	}
	sshbuf_free(b);
	return outcome;
}

/* Bit i says whether the log has the device's piece of the byte i. */
static uint32_t
held(const struct party *p)
{
	struct larch_request req = { .route = LARCH_OWNER_PIECES_HELD };
	struct larch_piece_query *q = larch_piece_query_of(&req);
	struct sshbuf *b;

	for (; q->count < 8; q->count++) {
		b = piece_of(q->count);
		larch_piece_hash(q->hashes[q->count], device.id, b);
		sshbuf_free(b);
	}
	IS(ask(p, &req), OK);
	return larch_pieces_held_of(&reply)->mask;
}

static void
copy(struct store *from, struct store *to, int merge)
{
	ASSERT_INT_EQ(db_begin(from->db, DB_SNAPSHOT), 0);
	ASSERT_INT_EQ(store_begin(to, 1), 0);
	ASSERT_INT_EQ(store_end(to, merge ? store_merge(from, to) :
	    store_copy(from, to, 0)), 0);
	ASSERT_INT_EQ(db_end(from->db, 0), 0);
}

static void
empty(void)
{
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	ASSERT_INT_EQ(store_end(&store, store_empty(&store)), 0);
}

static void
damage(void)
{
	tamper("UPDATE legacies SET body = hash", NULL);
	ASSERT_U32_EQ(held(&owner), 0);
}

void
test_legacy(void)
{
	struct store backup = { .db = db_new(":memory:", 0),
	    .keyring = store.keyring };
	u_int quota = service.limits.legacies;
	u_char suffix[1];

	TEST_START("only an owner stores pieces");
	empty();
	set_up(&device, &owner, 0, 1);
	set_up(&sibling, &owner, 1, 1);
	set_up(&stranger, &other_owner, 0, 1);
	IS(put(&device, device.id, 1), ERR_UNAUTHORIZED);
	IS(put(&owner, device.id, 1), OK);
	IS(put(&owner, larch_piece_common, 2), OK);
	ASSERT_U32_EQ(held(&owner), 0x02);
	TEST_DONE();

	TEST_START("a device reads only manifests and its own pieces");
	IS(get(&owner, device.id, 1), OK);
	IS(get(&device, device.id, 1), OK);
	IS(get(&sibling, device.id, 1), ERR_NOT_FOUND);
	IS(get(&sibling, larch_piece_common, 2), OK);
	TEST_DONE();

	TEST_START("another account sees no piece");
	IS(get(&stranger, larch_piece_common, 2), ERR_NOT_FOUND);
	IS(get(&other_owner, device.id, 1), ERR_NOT_FOUND);
	ASSERT_U32_EQ(held(&other_owner), 0);
	TEST_DONE();

	TEST_START("each account has a quota, from which a repeat takes none");
	service.limits.legacies = 1;
	IS(put(&owner, device.id, 3), OK);
	IS(put(&owner, device.id, 4), OK);
	IS(put(&owner, device.id, 5), OK);
	IS(put(&owner, device.id, 6), ERR_QUOTA);
	IS(put(&owner, device.id, 5), OK);
	IS(put(&other_owner, device.id, 6), OK);
	ASSERT_U32_EQ(held(&owner), 0x3a);
	service.limits.legacies = quota;
	TEST_DONE();

	TEST_START("backups keep pieces");
	ASSERT_INT_EQ(store_prepare(&backup), 0);
	copy(&store, &backup, 0);
	empty();
	copy(&backup, &store, 0);
	ASSERT_U32_EQ(held(&owner), 0x3a);
	TEST_DONE();

	TEST_START("a damaged piece counts as missing, and can be sent again");
	damage();
	IS(put(&owner, device.id, 1), OK);
	IS(get(&device, device.id, 1), OK);
	TEST_DONE();

	TEST_START("a restore over a log mends pieces, and keeps newer ones");
	IS(put(&owner, device.id, 7), OK);
	copy(&backup, &store, 1);
	ASSERT_U32_EQ(held(&owner), 0xba);
	ASSERT_U32_EQ(held(&other_owner), 0x40);
	TEST_DONE();

	TEST_START("an upload pays for the rows that its quota adds up");
	for (suffix[0] = 0; suffix[0] < 10; suffix[0]++)
		tamper("INSERT INTO legacies SELECT account, hash || $1, "
		    "device, 0, device FROM legacies",
		    DB_ARGS(DB_ARRAY(suffix)));
	rate_free(service.requests);
	service.requests = rate_new(0, 8);
	IS(put(&owner, device.id, 8), OK);
	IS(put(&owner, device.id, 8), ERR_RATE);
	service_clear(&service);
	service_init(&service, &service_default_limits);
	empty();
	db_free(backup.db);
	TEST_DONE();
}

/* SPDX-License-Identifier: ISC */
/*
 * A restore over a live database, for an account with several logs. Most tests
 * take two moments of one log, and restore each over the other.
 */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/log/store/store-merge.h"
#include "regress/unittests/larchd/several.h"

/* Runs the statement that follows after each of the two restores. */
#define EACH_WAY	for (way = 0; way < 2 && restore_one_way(); way++)

static struct party device, guest, late, owner, heir, ticket;
static struct store earlier, later;
static int way;

static void
copy(struct store *from, struct store *to)
{
	ASSERT_INT_EQ(db_begin(from->db, DB_SNAPSHOT), 0);
	ASSERT_INT_EQ(store_begin(to, 1), 0);
	ASSERT_INT_EQ(store_end(to, store_copy(from, to, 1)), 0);
	ASSERT_INT_EQ(db_end(from->db, 0), 0);
}

/* As "larchd restore --force" does. */
static void
restore(struct store *backup)
{
	int r;

	ASSERT_INT_EQ(db_begin(backup->db, DB_SNAPSHOT), 0);
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	if ((r = store_in_use(&store)) == 0)
		r = store_merge(backup, &store);
	else if (r == DB_NO_ROW)
		r = store_copy(backup, &store, 0);
	if (r == 0)
		r = store_retire(&store, now);
	ASSERT_STRING_EQ(store_end(&store, r) == 0 ? "" : db_error(store.db),
	    "");
	ASSERT_INT_EQ(db_end(backup->db, 0), 0);
}

static int
restore_one_way(void)
{
	if (way == 0)
		copy(&store, &later);
	else
		copy(&earlier, &store);
	restore(way == 0 ? &earlier : &later);
	return 1;
}

static void
empty(void)
{
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	ASSERT_INT_EQ(store_end(&store, store_empty(&store)), 0);
}

static void
has_all_papers(const struct party *key)
{
	uint32_t i;

	look(key);
	for (i = 0; i < papers.count; i++)
		ASSERT_PTR_NE(larch_ledger_find(&ledger,
		    papers.documents[i]->id), NULL);
}

/* The epoch must be locked until then. */
static void
open_for_device(const struct party *key, epoch_t e)
{
	struct larch_document *d;

	ASSERT_U32_EQ(standing_of(key, e)->locked, 1);
	tamper("UPDATE accounts SET confirmed = $1",
	    DB_ARGS(DB_ARRAY(key->id)));
	d = opening_of(key, &device);
	memcpy(d->epoch, e->list->id, sizeof(d->epoch));
	TAKEN(state(key, d));
}

static void
introduce(const struct party *key)
{
	struct larch_request req = { .route = LARCH_OWNER_INTRODUCE };

	IS(invite(&ticket, NULL), OK);
	memcpy(larch_introduction_of(&req)->token, ticket.token,
	    LARCH_TOKEN_LEN);
	IS(ask(key, &req), OK);
	TAKEN(offer(key, papers.first->list->bytes));
}

/* The owner introduces an account of other logs, and brings a list to this. */
static epoch_t
arrive(const struct party *next_owner)
{
	epoch_t first = new_account(&device, &owner, "abc");

	introduce(&owner);
	return propose(first, THREE, &owner, next_owner);
}

/* The log loses the account, and this key later brings its first list back. */
static void
lose_and_introduce(const struct party *key)
{
	copy(&store, &earlier);
	empty();
	now += HOUR;
	introduce(key);
}

static void
has_one_account(void)
{
	uint64_t count;

	ASSERT_INT_EQ(db_get(store.db, "SELECT COUNT(*) FROM accounts", NULL,
	    DB_INTO(TO_INT(count))), 0);
	ASSERT_U64_EQ(count, 1);
}

static void
test_epochs(void)
{
	struct larch_document *d;
	epoch_t first, e;

	TEST_START("a merge keeps statements, and a revoked share stays gone");
	first = new_account(&device, &owner, THREE);
	add_device(first, &owner, &guest);
	add_supply(&device, first);
	copy(&store, &earlier);
	TAKEN(tell(&owner, in(first, LARCH_DOC_REVOKE, &guest)));
	add_device(first, &owner, &late);
	TAKEN(tell(&owner, in(first, LARCH_DOC_FREEZE, &late)));
	(d = in(first, LARCH_DOC_LIMIT, &device))->limit.hourly = 5;
	TAKEN(tell(&owner, d));
	EACH_WAY {
		has_all_papers(&owner);
		ASSERT_U64_EQ(rows("shares", &guest), 0);
		ASSERT_U64_EQ(rows("shares", &late), 1);
		ASSERT_U64_EQ(rows("quorum_batches", &device), 0);
		ASSERT_U32_NE(flags_of(&late) & LARCH_DEVICE_FROZEN, 0);
		IS(may_sign(&device, first), ERR_RESTORED);
		open_for_device(&owner, first);
		IS(may_presign(&device, first), OK);
		IS(may_sign(&guest, first), ERR_REVOKED);
	}
	TEST_DONE();

	TEST_START("a merge keeps a list and the shares that wait for it");
	first = new_account(&device, &owner, THREE);
	copy(&store, &earlier);
	IS(deal_in(&owner, e = propose(first, THREE, &owner, &owner)), OK);
	copy(&store, &later);
	switch_to(e, &owner, &owner, NULL);
	EACH_WAY {
		STATE(&owner, first, SERVING);
		STATE(&owner, e, WAITING);
		ASSERT_U64_EQ(rows("shares", &device), 2);
		IS(deal_in_another(&owner, e), ERR_CONFLICT);
		TAKEN(offer(&device, e->entry->bytes));
		open_for_device(&owner, e);
		IS(may_presign(&device, e), OK);
	}
	TEST_DONE();

	TEST_START("a merge keeps switches, the new key and only new shares");
	first = new_account(&device, &owner, THREE);
	add_device(first, &owner, &guest);
	copy(&store, &earlier);
	new_owner(&heir);
	e = change_to(first, "cdu", &owner, &heir);
	TAKEN(tell(&heir, in(e, LARCH_DOC_REVOKE, &guest)));
	e = change_to(e, "uabcd", &heir, &heir);
	EACH_WAY {
		has_all_papers(&heir);
		STATE(&heir, first, ERASED);
		STATE(&heir, e->source, ERASED);
		ASSERT_U64_EQ(rows("shares", &device), 1);
		ASSERT_U64_EQ(rows("shares", &guest), 0);
		IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL),
		    ERR_UNAUTHORIZED);
		open_for_device(&heir, e);
		IS(may_presign(&device, e), OK);
	}
	TEST_DONE();

	TEST_START("a merge gives no share back to a log that has left");
	first = new_account(&device, &owner, THREE);
	add_paillier_key(&device);
	copy(&store, &earlier);
	change_to(first, "abc", &owner, &owner);
	EACH_WAY {
		has_all_papers(&owner);
		STATE(&owner, first, ERASED);
		ASSERT_U64_EQ(rows("shares", &device), 0);
		ASSERT_U64_EQ(rows("live_keys", &device), 0);
	}
	TEST_DONE();

	TEST_START("of two dealings for one list, the switch's is kept");
	first = new_account(&device, &owner, THREE);
	e = propose(first, THREE, &owner, &owner);
	copy(&store, &later);
	IS(deal_in_another(&owner, e), OK);
	tamper("UPDATE shares SET sealed = epoch WHERE epoch = $1",
	    DB_ARGS(DB_ARRAY(e->list->id)));
	copy(&store, &earlier);
	copy(&later, &store);
	IS(deal_in(&owner, e), OK);
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	EACH_WAY {
		STATE(&owner, e, SERVING);
		open_for_device(&owner, e);
		IS(may_presign(&device, e), OK);
	}
	TEST_DONE();
}

/* The Paillier key of a set-up is as good as the x that it was made with. */
static void
test_x(void)
{
	epoch_t first, e;

	TEST_START("a merge brings no x back from the time of one log");
	first = new_account(&device, &owner, "u");
	add_paillier_key(&device);
	copy(&store, &earlier);
	e = change_to(first, THREE, &owner, &owner);
	EACH_WAY {
		has_all_papers(&owner);
		ASSERT_U64_EQ(rows("(SELECT number AS device FROM devices "
		    "WHERE length(share) > 0) AS s", &device), 0);
		ASSERT_U64_EQ(rows("live_keys", &device), 0);
		open_for_device(&owner, e);
		IS(may_presign(&device, e), OK);
	}
	TEST_DONE();

	TEST_START("a merge keeps a new x, and no set-up from before it");
	first = new_account(&device, &owner, THREE);
	add_paillier_key(&device);
	copy(&store, &earlier);
	e = change_to(first, "u", &owner, &owner);
	EACH_WAY {
		has_all_papers(&owner);
		open_for_device(&owner, e);
		IS(may_sign_live(&device, 0), OK);
		ASSERT_U64_EQ(rows("live_keys", &device), 0);
	}
	TEST_DONE();
}

static void
test_arrivals(void)
{
	epoch_t e;
	int rekeys;

	TEST_START("a merge finds an account that one side has no device of");
	for (rekeys = 0; rekeys < 2; rekeys++) {
		const struct party *key = rekeys ? &heir : &owner;

		new_owner(&heir);
		e = arrive(key);
		copy(&store, &earlier);
		IS(deal_in(&owner, e), OK);
		TAKEN(offer(&owner, switch_to(e, &owner, key, NULL)));
		EACH_WAY {
			has_all_papers(key);
			if (rekeys)
				IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS,
				    NULL), ERR_UNAUTHORIZED);
			open_for_device(key, e);
			IS(may_presign(&device, e), OK);
		}
	}
	TEST_DONE();

	TEST_START("a merge keeps the lists of a log with no device at all");
	empty();
	e = arrive(&owner);
	copy(&store, &earlier);
	e = propose(e->source, THREE, &owner, &owner);
	EACH_WAY {
		has_all_papers(&owner);
		STATE(&owner, e, PENDING);
	}
	TEST_DONE();
}

/* Brings the account back, and has the old code use the log's last answer. */
static void
close_with_answer(epoch_t old, epoch_t e)
{
	struct larch_document *close;
	struct larch_gone gone;

	STATE(&guest, e, REFUSED);
	ASSERT_INT_EQ(larch_standing_answer(&gone, &standing), 0);
	restore(&earlier);
	close = in(old, LARCH_DOC_CLOSE, NULL);
	close->close = (struct larch_close){ 1, &gone };
	TAKEN(offer(&heir, paper(close, &owner, NULL)));
	free(gone.lists);
	STATE(&heir, e, SERVING);
}

static void
test_twins(void)
{
	epoch_t first, rival, e;

	TEST_START("a merge joins an account that came back to its old self");
	empty();
	first = new_account(&device, &owner, THREE);
	lose_and_introduce(&owner);
	new_owner(&heir);
	e = change_to(first, THREE, &owner, &heir);
	EACH_WAY {
		has_one_account();
		has_all_papers(&heir);
		STATE(&heir, first, ERASED);
		ASSERT_U64_EQ(rows("shares", &device), 1);
		IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL),
		    ERR_UNAUTHORIZED);
		open_for_device(&heir, e);
		IS(may_presign(&device, e), OK);
	}
	TEST_DONE();

	TEST_START("a merge leaves a stranger no copy of an account's lists");
	empty();
	first = new_account(&device, &owner, THREE);
	new_owner(&guest);
	lose_and_introduce(&guest);
	EACH_WAY {
		has_one_account();
		STATE(&owner, first, SERVING);
		IS(ask_about(&guest, LARCH_OWNER_DOCUMENTS, NULL),
		    ERR_UNAUTHORIZED);
	}
	TEST_DONE();

	TEST_START("a merge does not let an old code's epoch into the account");
	empty();
	first = new_account(&device, &owner, THREE);
	rival = propose(first, THREE, &owner, &owner);
	new_owner(&heir);
	e = change_to(first, THREE, &owner, &heir);
	lose_and_introduce(&owner);
	TAKEN(offer(&owner, rival->list->bytes));
	IS(deal_in(&owner, rival), OK);
	TAKEN(offer(&owner, switch_to(rival, &owner, &owner, NULL)));
	EACH_WAY {
		IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL),
		    ERR_UNAUTHORIZED);
		has_one_account();
		open_for_device(&heir, e);
		IS(may_presign(&device, e), OK);
	}
	TEST_DONE();

	TEST_START("an answer from while the log had lost an epoch spares it");
	empty();
	first = new_account(&device, &owner, THREE);
	new_owner(&heir);
	e = change_to(first, THREE, &owner, &heir);
	new_owner(&guest);
	lose_and_introduce(&guest);
	TAKEN(offer(&guest, e->list->bytes));
	TAKEN(offer(&guest, e->entry->bytes));
	close_with_answer(first, e);
	TEST_DONE();
}

void
test_forced(void)
{
	TEST_START("make two databases for backups");
	earlier = later = (struct store){ .keyring = store.keyring };
	earlier.db = db_new(":memory:", 0);
	later.db = db_new(":memory:", 0);
	ASSERT_INT_EQ(store_prepare(&earlier), 0);
	ASSERT_INT_EQ(store_prepare(&later), 0);
	empty();
	TEST_DONE();

	test_epochs();
	test_x();
	test_arrivals();
	test_twins();
	db_free(earlier.db);
	db_free(later.db);
	larch_ledger_clear(&papers);
}

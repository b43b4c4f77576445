/* SPDX-License-Identifier: ISC */
/* One of several logs, after it is restored from a backup. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "regress/unittests/larchd/several.h"

static struct party device, guest, owner, heir;
static struct store backup;
static u_char share[LARCH_SCALAR_LEN];

static void
copy(struct store *from, struct store *to, int retire)
{
	ASSERT_INT_EQ(db_begin(from->db, DB_SNAPSHOT), 0);
	ASSERT_INT_EQ(store_begin(to, 1), 0);
	ASSERT_INT_EQ(store_copy(from, to, !retire), 0);
	ASSERT_INT_EQ(store_end(to, retire ? store_retire(to, now) : 0), 0);
	ASSERT_INT_EQ(db_end(from->db, 0), 0);
}

static void
back_up(void)
{
	copy(&store, &backup, 1);
}

static void
restore(void)
{
	copy(&backup, &store, 1);
}

static int
has_receipt(epoch_t e)
{
	const struct larch_seal *seal = &standing_of(&owner, e)->seal;

	return !sodium_is_zero((const u_char *)seal, sizeof(*seal));
}

/* As "larchd confirm-owner" does. */
static void
confirm_key(const struct party *key)
{
	tamper("UPDATE accounts SET confirmed = $2 WHERE owner = $1",
	    DB_ARGS(DB_ARRAY(owner.id), DB_ARRAY(key->id)));
}

static const char *
open_for(epoch_t e, const struct party *named)
{
	struct larch_document *d = opening_of(&owner, named);

	memcpy(d->epoch, e->list->id, sizeof(d->epoch));
	return state(&owner, d);
}

static void
test_cure(void)
{
	epoch_t first, e;

	TEST_START("a move to another database changes nothing");
	first = new_account(&device, &owner, THREE);
	add_device(first, &owner, &guest);
	add_supply(&device, first);
	copy(&store, &backup, 0);
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	ASSERT_INT_EQ(store_end(&store, store_empty(&store)), 0);
	copy(&backup, &store, 0);
	IS(may_presign(&device, first), OK);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 1);
	TEST_DONE();

	TEST_START("a restored log neither signs nor deals, but obeys stops");
	back_up();
	restore();
	ASSERT_U32_EQ(standing_of(&owner, first)->locked, 1);
	ASSERT_INT_EQ(pulse(&device, first).locked, 1);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 0);
	IS(may_presign(&device, first), ERR_RESTORED);
	TAKEN(tell(&owner, in(first, LARCH_DOC_REVOKE, &guest)));
	ASSERT_U64_EQ(rows("shares", &guest), 0);
	e = propose(first, THREE, &owner, &owner);
	IS(deal_out(&owner, e, &device, share), ERR_RESTORED);
	IS(deal_release(&owner, e), ERR_RESTORED);
	TEST_DONE();

	TEST_START("a change of logs cures it, and it gives no receipt");
	IS(deal_in(&owner, e), OK);
	ASSERT_U32_EQ(flags_of(&device), LARCH_DEVICE_RESTORED);
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	IS(may_presign(&device, e), OK);
	IS(may_sign(&guest, e), ERR_REVOKED);
	ASSERT_INT_EQ(has_receipt(first), 0);
	ASSERT_U32_EQ(standing.locked, 0);
	TEST_DONE();

	TEST_START("so it does for a backup from the time of one log");
	first = new_account(&device, &owner, "u");
	back_up();
	e = change_to(first, THREE, &owner, &owner);
	ASSERT_INT_EQ(has_receipt(first), 1);
	restore();
	TAKEN(offer(&owner, e->list->bytes));
	TAKEN(offer(&device, e->entry->bytes));
	ASSERT_U64_EQ(rows(ARMED, &device), 0);
	STATE(&owner, e, REFUSED);
	e = change_to(e, THREE, &owner, &owner);
	IS(may_sign(&device, e), OK);
	ASSERT_INT_EQ(has_receipt(first), 0);
	TEST_DONE();

	TEST_START("shares that waited through a restore are no cure");
	IS(deal_in(&owner, e = propose(e, THREE, &owner, &owner)), OK);
	back_up();
	restore();
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	IS(may_sign(&device, e), ERR_RESTORED);
	ASSERT_U32_EQ(flags_of(&device), LARCH_DEVICE_RESTORED);
	TEST_DONE();

	TEST_START("shares of another dealing than the switch's never serve");
	IS(deal_in_another(&owner, e = propose(e, THREE, &owner, &owner)), OK);
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	STATE(&owner, e, REFUSED);
	ASSERT_U64_EQ(rows("shares", &device), 0);
	TEST_DONE();
}

static void
test_opening(void)
{
	struct larch_document *d;
	char id[2 * LARCH_ID_LEN + 1];
	epoch_t first, e;

	TEST_START("an opening needs the operator to confirm the owner's key");
	first = new_account(&device, &owner, THREE);
	add_device(first, &owner, &guest);
	back_up();
	restore();
	sodium_bin2hex(id, sizeof(id), owner.id, sizeof(owner.id));
	DENIED(open_for(first, &device), "larchd confirm-owner");
	DENIED(open_for(first, &device), id);
	confirm_key(&guest);
	DENIED(open_for(first, &device), "larchd confirm-owner");
	TEST_DONE();

	TEST_START("a confirmation does not outlast the next restore");
	confirm_key(&owner);
	back_up();
	restore();
	DENIED(open_for(first, &device), "larchd confirm-owner");
	confirm_key(&owner);
	TAKEN(open_for(first, &device));
	IS(may_presign(&device, first), OK);
	IS(may_presign(&guest, first), ERR_RESTORED);
	TEST_DONE();

	TEST_START("a device that was not named is dealt only if it is frozen");
	e = propose(first, THREE, &owner, &owner);
	REFUSED(deal_out(&owner, e, &device, share), ERR_CONFLICT,
	    "not been named");
	(d = in(first, LARCH_DOC_FREEZE, &guest))->freeze =
	    LARCH_FREEZE_OPENING;
	TAKEN(tell(&owner, d));
	e = propose(first, THREE, &owner, &owner);
	IS(deal_out(&owner, e, &guest, share), OK);
	IS(deal_in(&owner, e), OK);
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	ASSERT_U32_EQ(flags_of(&guest), LARCH_DEVICE_FROZEN);
	IS(may_sign(&device, e), OK);
	TEST_DONE();

	TEST_START("an opening is for one epoch, and not for one that waits");
	first = e;
	IS(deal_in(&owner, e = propose(first, THREE, &owner, &owner)), OK);
	back_up();
	restore();
	confirm_key(&owner);
	TAKEN(open_for(first, &device));
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	IS(may_presign(&device, e), ERR_RESTORED);
	TAKEN(open_for(e, &device));
	IS(may_presign(&device, e), OK);
	TEST_DONE();

	TEST_START("the key of an epoch that only waits opens nothing");
	new_owner(&heir);
	first = e;
	IS(deal_in(&owner, e = propose(first, "u", &owner, &heir)), OK);
	back_up();
	restore();
	memcpy((d = opening_of(&owner, &device))->epoch, e->list->id,
	    LARCH_HASH_LEN);
	DENIED(offer(&owner, signed_by(d, &heir.key, NULL)), "does not serve");
	TEST_DONE();

	TEST_START("a locked epoch of one log gives its x only when it opens");
	TAKEN(offer(&device, switch_to(e, &owner, &heir, NULL)));
	owner = heir;
	IS(begin_batch(&device, 0, 1), ERR_CONFLICT);
	TAKEN(open_for(e, &device));
	IS(may_sign_live(&device, 0), OK);
	TEST_DONE();
}

static void
test_lost_span(void)
{
	struct larch_gone answer;
	struct larch_document *d;
	epoch_t first, stalled, e;

	TEST_START("a restored log keeps its shares from a switch to it alone");
	first = new_account(&device, &owner, THREE);
	back_up();
	e = change_to(first, "u", &owner, &owner);
	restore();
	TAKEN(offer(&device, e->list->bytes));
	DENIED(offer(&device, e->entry->bytes), "lacks the shares");
	ASSERT_U64_EQ(rows("shares", &device), 1);
	TEST_DONE();

	TEST_START("it erases an epoch on its own word that it is gone");
	first = new_account(&device, &owner, THREE);
	e = propose(first, "abc", &owner, &owner);
	IS(deal_in(&owner, stalled = propose(first, THREE, &owner, &owner)),
	    OK);
	back_up();
	change_to(first, "abd", &owner, &owner);
	STATE(&owner, stalled, ERASED);
	ASSERT_INT_EQ(larch_standing_answer(&answer, &standing), 0);
	restore();
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	STATE(&owner, stalled, WAITING);
	answer.seal.signature[9] ^= 1;
	(d = in(e, LARCH_DOC_CLOSE, NULL))->close =
	    (struct larch_close){ 1, &answer };
	(void)offer(&device, signed_by(d, &owner.key, NULL));
	ASSERT_U64_EQ(rows("shares", &device), 1);
	answer.seal.signature[9] ^= 1;
	TAKEN(offer(&device, signed_by(d, &owner.key, NULL)));
	STATE(&owner, stalled, ERASED);
	ASSERT_U64_EQ(rows("shares", &device), 0);
	free(answer.lists);
	TEST_DONE();
}

void
test_locked(void)
{
	TEST_START("make a database for backups");
	backup = (struct store){ .db = db_new(":memory:", 0),
	    .keyring = store.keyring };
	ASSERT_INT_EQ(store_prepare(&backup), 0);
	ASSERT_INT_EQ(store_begin(&store, 1), 0);
	ASSERT_INT_EQ(store_end(&store, store_empty(&store)), 0);
	TEST_DONE();

	test_cure();
	test_opening();
	test_lost_span();
	db_free(backup.db);
	larch_ledger_clear(&papers);
}

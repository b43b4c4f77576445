/* SPDX-License-Identifier: ISC */
/* What one log does when an account changes its logs. */

#include "includes.h"

#include <string.h>

#include "xmalloc.h"

#include "regress/unittests/larchd/several.h"

static struct party device, guest, owner, heir, rival;
static u_char share[LARCH_SCALAR_LEN];

static int
reads(const struct party *p)
{
	return ask_about(p, LARCH_OWNER_DEVICES_V2, NULL) == LARCH_OK;
}

static void
test_dealing(void)
{
	struct larch_document *d;
	epoch_t first, e;

	TEST_START("a log deals only for a list that carries all it holds");
	first = new_account(&device, &owner, THREE);
	add_device(first, &owner, &guest);
	(d = draft_to(first, "abc"))->list.count--;
	TAKEN(offer(&owner, (e = list_to(d, &owner, &owner))->list->bytes));
	IS(deal_out(&owner, e, &device, share), ERR_CONFLICT);
	e = propose(first, "abc", &owner, &owner);
	IS(deal_out(&owner, e, &device, share), OK);
	ASSERT_MEM_EQ(share, secret_of(&device, first), sizeof(share));
	REFUSED(deal_out(&device, e, &device, share), ERR_CONFLICT, "owner");
	REFUSED(deal_in(&owner, e), ERR_CONFLICT, "takes no shares");
	TEST_DONE();

	TEST_START("a stop or a limit that comes during the run ends it");
	IS(deal_release(&owner, e), OK);
	(d = in(first, LARCH_DOC_LIMIT, &guest))->limit.hourly = 5;
	TAKEN(tell(&owner, d));
	IS(deal_release(&owner, e), ERR_CONFLICT);
	IS(deal_release(&owner, e = propose(first, "abc", &owner, &owner)), OK);
	TAKEN(tell(&owner, in(first, LARCH_DOC_FREEZE, &guest)));
	IS(deal_release(&owner, e), ERR_CONFLICT);
	IS(deal_release(&owner, e = propose(first, "abc", &owner, &owner)), OK);
	TAKEN(tell(&owner, in(first, LARCH_DOC_REVOKE, &guest)));
	IS(deal_release(&owner, e), ERR_CONFLICT);
	e = propose(first, "abc", &owner, &owner);
	IS(deal_out(&owner, e, &guest, share), OK);
	ASSERT_MEM_ZERO_EQ(share, sizeof(share));
	TEST_DONE();

	TEST_START("a log that has left erases, and keeps what audit reads");
	add_supply(&device, first);
	add_paillier_key(&device);
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	STATE(&device, first, ERASED);
	STATE(&owner, e, ELSEWHERE);
	IS(may_presign(&device, first), ERR_NOT_FOUND);
	ASSERT_INT_EQ(pulse(&device, first).serves, 0);
	ASSERT_U64_EQ(rows("shares", &device), 0);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 0);
	ASSERT_U64_EQ(rows("live_keys", &device), 0);
	REFUSED(deal_release(&owner, e), ERR_CONFLICT, "does not serve");
	REFUSED(add_an_entry(&device), ERR_CONFLICT, "at present");
	IS(ask_about(&device, LARCH_ENTRIES, NULL), OK);
	IS(ask_about(&owner, LARCH_OWNER_RECORDS_V2, &device), OK);
	TEST_DONE();

	TEST_START("it follows a later rekey, and can be taken back");
	new_owner(&heir);
	e = change_to(e, "abc", &owner, &heir);
	ASSERT_INT_EQ(reads(&owner), 0);
	e = change_to(e, "ubc", &heir, &heir);
	IS(may_sign(&device, e), OK);
	IS(may_sign(&guest, e), ERR_REVOKED);
	IS(add_an_entry(&device), OK);
	TEST_DONE();
}

static void
test_switch(void)
{
	epoch_t first, lower, e, higher, late;
	struct sshbuf *stop;

	TEST_START("new shares wait for the switch, and destroy no old ones");
	first = new_account(&device, &owner, THREE);
	add_device(first, &owner, &guest);
	add_supply(&device, first);
	add_paillier_key(&device);
	new_owner(&heir);
	lower = propose(first, THREE, &owner, &owner);
	e = list_to(draft_to(first, "cdu"), &owner, &heir);
	TAKEN(offer(&device, e->list->bytes));
	higher = propose(first, THREE, &owner, &owner);
	STATE(&owner, e, PENDING);
	IS(deal_in(&owner, lower), OK);
	IS(deal_in(&owner, e), OK);
	IS(deal_in(&owner, higher), OK);
	STATE(&owner, e, WAITING);
	IS(may_presign(&device, e), ERR_NOT_FOUND);
	IS(may_presign(&device, first), OK);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 1);
	ASSERT_INT_EQ(reads(&heir), 0);
	TEST_DONE();

	TEST_START("meanwhile the log adds nothing, and overwrites nothing");
	REFUSED(add_an_entry(&device), ERR_CONFLICT, "unfinished");
	REFUSED(send_invite(&owner, invite_on(first, &owner, &rival,
	    now + HOUR)), ERR_CONFLICT, "unfinished");
	REFUSED(deal_in(&owner, e), ERR_CONFLICT, "never replaces");
	REFUSED(deal_out(&owner, e, &device, share), ERR_CONFLICT,
	    "never replaces");
	TEST_DONE();

	TEST_START("a revocation erases the share of its own epoch alone");
	TAKEN(tell(&owner, in(higher, LARCH_DOC_REVOKE, &guest)));
	ASSERT_U64_EQ(rows("shares", &guest), 3);
	IS(may_sign(&guest, first), OK);
	TAKEN(tell(&owner, in(first, LARCH_DOC_REVOKE, &guest)));
	ASSERT_U64_EQ(rows("shares", &guest), 2);
	IS(may_sign(&guest, first), ERR_REVOKED);
	TEST_DONE();

	TEST_START("a switch erases its source and the lower attempts");
	stop = paper(in(first, LARCH_DOC_REVOKE, &device), &owner, NULL);
	late = list_to(draft_to(first, THREE), &owner, &owner);
	TAKEN(offer(&device, switch_to(e, &owner, &heir, NULL)));
	STATE(&heir, first, ERASED);
	STATE(&heir, lower, ERASED);
	STATE(&heir, higher, WAITING);
	ASSERT_U64_EQ(rows("shares", &device), 2);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 0);
	ASSERT_U64_EQ(rows("live_keys", &device), 1);
	IS(may_presign(&device, e), OK);
	IS(may_presign(&guest, e), OK);
	IS(may_presign(&device, first), ERR_NOT_FOUND);
	TEST_DONE();

	TEST_START("after it, the old key can neither read nor state");
	ASSERT_INT_EQ(reads(&owner), 0);
	DENIED(offer(&device, stop), "not the current one");
	DENIED(offer(&device, late->list->bytes), "only the owner");
	TAKEN(offer(&heir, late->list->bytes));
	STATE(&heir, late, REFUSED);
	REFUSED(deal_in(&heir, late), ERR_CONFLICT, "takes no shares");
	TEST_DONE();

	TEST_START("a late switch does not bring an erased attempt back");
	TAKEN(offer(&device, switch_to(lower, &owner, &owner, NULL)));
	STATE(&heir, lower, ERASED);
	IS(may_presign(&device, lower), ERR_NOT_FOUND);
	ASSERT_INT_EQ(reads(&owner), 0);
	TEST_DONE();

	TEST_START("the receipt is for the first switch out of the epoch");
	ASSERT_INT_EQ(larch_seal_verify(&standing_of(&heir, first)->seal,
	    LARCH_SEAL_RECEIPT, e->entry->id, store.keyring->log_id), 0);
	TEST_DONE();
}

static void
drop(struct larch_document *d, epoch_t dropped)
{
	d->list.ndrops = 1;
	d->list.drops = xcalloc(1, sizeof(*d->list.drops));
	memcpy(d->list.drops[0], dropped->list->id, LARCH_HASH_LEN);
}

static epoch_t
propose_dropping(epoch_t source, epoch_t dropped, const struct party *key)
{
	struct larch_document *d = draft_to(source, THREE);
	epoch_t e;

	drop(d, dropped);
	TAKEN(offer(key, (e = list_to(d, key, key))->list->bytes));
	return e;
}

static void
limit_in(epoch_t e, const struct party *key, uint32_t hourly)
{
	struct larch_document *d = in(e, LARCH_DOC_LIMIT, &device);

	d->limit = (struct larch_limit){ 1, hourly };
	TAKEN(tell(key, d));
}

static void
test_rivals(void)
{
	epoch_t first, one, two, e;

	TEST_START("two switches out of one epoch leave two owners");
	first = new_account(&device, &owner, THREE);
	add_device(first, &owner, &guest);
	new_owner(&heir);
	new_owner(&rival);
	IS(deal_in(&owner, one = propose(first, THREE, &owner, &heir)), OK);
	IS(deal_in(&owner, two = propose(first, "uab", &owner, &rival)), OK);
	TAKEN(offer(&device, switch_to(one, &owner, &heir, NULL)));
	TAKEN(offer(&device, switch_to(two, &owner, &rival, NULL)));
	IS(may_presign(&device, one), OK);
	IS(may_presign(&device, two), OK);
	ASSERT_INT_EQ(reads(&heir) && reads(&rival) && !reads(&owner), 1);
	TEST_DONE();

	TEST_START("a row has the tightest limit, and any epoch's freeze");
	limit_in(one, &heir, 9);
	limit_in(two, &rival, 20);
	IS(ask_about(&device, LARCH_STATUS, NULL), OK);
	ASSERT_U32_EQ(reply.device.hourly_limit, 9);
	TAKEN(tell(&rival, in(two, LARCH_DOC_FREEZE, &device)));
	IS(may_sign(&device, one), ERR_FROZEN);
	TEST_DONE();

	TEST_START("one epoch's key cannot erase the other's shares");
	TAKEN(tell(&rival, in(two, LARCH_DOC_REVOKE, &guest)));
	IS(may_sign(&guest, two), ERR_NOT_FOUND);
	IS(may_presign(&guest, one), OK);
	look(&heir);
	ASSERT_INT_EQ(larch_standing_revokes(&standing, &ledger, two->list->id,
	    guest.id), 1);
	ASSERT_INT_EQ(larch_standing_revokes(&standing, &ledger, one->list->id,
	    guest.id), 0);
	TEST_DONE();

	TEST_START("a switch that both keys signed drops the rival");
	IS(deal_in(&heir, e = propose_dropping(one, two, &heir)), OK);
	STATE(&heir, two, SERVING);
	TAKEN(offer(&device, switch_to(e, &heir, &heir, &rival)));
	STATE(&heir, two, ERASED);
	ASSERT_INT_EQ(larch_standing_is_settled(&standing, e->list->id), 1);
	ASSERT_U64_EQ(rows("shares", &device), 1);
	IS(may_sign(&device, e), OK);
	ASSERT_INT_EQ(reads(&rival), 0);
	TEST_DONE();
}

static void
test_alone(void)
{
	struct device row;
	u_char x[LARCH_SCALAR_LEN];
	epoch_t e;

	TEST_START("one log deals its x, and keeps it until the switch");
	e = new_account(&device, &owner, "u");
	IS(begin_batch(&device, 0, 4), OK);
	IS(send_chunk(&device, 0, 4), OK);
	TAKEN(state(&owner, approval_of(&owner, &device)));
	add_paillier_key(&device);
	ASSERT_INT_EQ(store_device_named(&store, device.id, &row), 0);
	ASSERT_INT_EQ(store_device_share(&store, &row, x), 0);
	e = propose(e, THREE, &owner, &owner);
	IS(deal_out(&owner, e, &device, share), OK);
	ASSERT_MEM_EQ(share, x, sizeof(x));
	IS(deal_in(&owner, e), OK);
	IS(sign(&device, 0), OK);
	IS(may_sign_live(&device, 0), OK);
	TEST_DONE();

	TEST_START("x then goes, with every batch and the Paillier key");
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	ASSERT_INT_EQ(store_device_share(&store, &row, x), DB_DAMAGED);
	ASSERT_U64_EQ(rows("batches", &device), 0);
	ASSERT_U64_EQ(rows("presignatures", &device), 0);
	ASSERT_U64_EQ(rows("live_keys", &device), 0);
	ASSERT_U64_EQ(rows("records", &device), 1);
	IS(sign(&device, 1), ERR_CONFLICT);
	IS(begin_batch(&device, 4, 4), ERR_CONFLICT);
	IS(may_sign_live(&device, 0), ERR_CONFLICT);
	IS(may_sign(&device, e), OK);
	TEST_DONE();

	TEST_START("back on one log, x comes only with the switch");
	e = new_account(&device, &owner, THREE);
	add_paillier_key(&device);
	IS(deal_in(&owner, e = propose(e, "u", &owner, &owner)), OK);
	IS(may_sign_live(&device, 0), ERR_CONFLICT);
	TAKEN(offer(&device, switch_to(e, &owner, &owner, NULL)));
	IS(may_sign_live(&device, 0), OK);
	IS(may_presign(&device, e), ERR_CONFLICT);
	ASSERT_U64_EQ(rows("live_keys", &device), 0);
	TEST_DONE();

	TEST_START("a rekey in place keeps that x, and its batches");
	IS(begin_batch(&device, 0, 4), OK);
	IS(send_chunk(&device, 0, 4), OK);
	TAKEN(state(&owner, approval_of(&owner, &device)));
	new_owner(&heir);
	e = change_to(e, "u", &owner, &heir);
	ASSERT_U64_EQ(rows("shares", &device), 0);
	IS(sign(&device, 0), OK);
	IS(deal_out(&heir, propose(e, "a", &heir, &heir), &device, share), OK);
	ASSERT_MEM_EQ(share, secret_of(&device, e), sizeof(share));
	TEST_DONE();
}

/*
 * The key of the first epoch deals from a log of its own, which checks nothing.
 * The list gives the device the X and the archive of "forged".
 */
static epoch_t
plant(epoch_t first, const struct party *forged, const struct party *key)
{
	struct larch_document *d;
	struct larch_member *m;
	epoch_t e;

	m = member_of(d = draft_to(first, "a"), &device);
	memcpy(m->share, forged->share, sizeof(m->share));
	m->archive = forged->archive;
	TAKEN(offer(key, (e = list_to(d, &owner, &rival))->list->bytes));
	TAKEN(offer(key, switch_to(e, &owner, &rival, NULL)));
	e = list_to(draft_to(e, "u"), &rival, &rival);
	TAKEN(offer(key, e->list->bytes));
	IS(deal_in_as(key, e, forged), OK);
	TAKEN(offer(key, switch_to(e, &rival, &rival, NULL)));
	return e;
}

static void
test_forgery(void)
{
	struct larch_document *d;
	struct party forged;
	struct device row;
	epoch_t first, planted, e;

	TEST_START("a rival's made-up x lends the true x no archive key");
	new_owner(&heir);
	new_owner(&rival);
	new_account(&forged, &owner, "abc");
	first = new_account(&device, &owner, THREE);
	e = change_to(first, THREE, &owner, &heir);
	planted = plant(first, &forged, &heir);
	IS(may_presign(&device, e), OK);
	d = draft_to(e, "u");
	drop(d, planted);
	TAKEN(offer(&heir, (e = list_to(d, &heir, &heir))->list->bytes));
	IS(deal_in(&heir, e), OK);
	TAKEN(offer(&heir, switch_to(e, &heir, &heir, &rival)));
	IS(may_sign_live(&device, 0), OK);
	ASSERT_INT_EQ(store_device_named(&store, device.id, &row), 0);
	ASSERT_INT_EQ(store_device_share(&store, &row, share), 0);
	ASSERT_MEM_EQ(share, secret_of(&device, e), sizeof(share));
	ASSERT_MEM_EQ(row.info.commitment, device.archive.commitment,
	    LARCH_COMMITMENT_LEN);
	TEST_DONE();

	TEST_START("nor does it keep the true x through a revocation");
	new_owner(&rival);
	plant(first, &forged, &heir);
	IS(may_sign_live(&device, 0), OK);
	TAKEN(tell(&heir, in(e, LARCH_DOC_REVOKE, &device)));
	ASSERT_INT_EQ(store_device_share(&store, &row, share), 0);
	ASSERT_MEM_NE(share, secret_of(&device, e), sizeof(share));
	TEST_DONE();
}

static void
test_old_device(void)
{
	struct larch_document *d;
	epoch_t e;

	TEST_START("a device of version 1 keeps its share until its upgrade");
	set_up_old(&device, &owner, 0);
	larch_ledger_clear(&papers);
	d = first_list_of(&device, NULL);
	strlcpy(d->list.logs.log[0].url, "https://log.invalid/u",
	    sizeof(d->list.logs.log[0].url));
	TAKEN(offer(&owner, paper(d, &owner, &owner)));
	e = change_to(papers.first, THREE, &owner, &owner);
	IS(may_presign(&device, e), OK);
	REFUSED(may_sign(&device, e), ERR_CONFLICT, "not upgraded");
	TAKEN(tell(&owner, in(e, LARCH_DOC_UPGRADE, &device)));
	IS(may_sign(&device, e), OK);
	TEST_DONE();

	TEST_START("the first list of such an account has its one log alone");
	set_up_old(&device, &owner, 0);
	d = first_list_of(&device, NULL);
	d->list.logs = *e->logs;
	memcpy(d->list.first_log, e->logs->log[0].id, LARCH_HASH_LEN);
	DENIED(offer(&owner, signed_by(d, &owner.key, &owner.key)), "alone");
	TEST_DONE();
}

void
test_change(void)
{
	test_dealing();
	test_switch();
	test_rivals();
	test_alone();
	test_forgery();
	test_old_device();
	larch_ledger_clear(&papers);
}

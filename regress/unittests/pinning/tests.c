/* SPDX-License-Identifier: ISC */
/*
 * Which epoch a device pins, and what the owner checks of a device. These lies
 * need an owner's key, past or present, so a lying log alone cannot tell them.
 */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "test_helper.h"

#include "larch/device/follow.h"
#include "larch/device/lapse.h"
#include "larch/device/owned.h"
#include "larch/owner/older.h"
#include "larch/record/archive-key.h"
#include "larch/record/point.h"

static const u_char restore[LARCH_RESTORE_NONCE_LEN] = { 1 };
static struct larch_key log_key;
static struct larch_recovery codes[3];
static struct larch_owner owners[3];
static struct larch_member self;

static void
set_up(void)
{
	struct larch_escrow escrow = { .label = "laptop" };
	struct larch_wrapper wrapper;
	u_char seed[LARCH_SEED_LEN] = { 1 };
	int i;

	larch_key_from_seed(&log_key, seed);
	for (i = 0; i < 3; i++) {
		strlcpy(codes[i].logs.log[0].url, "https://log", LARCH_MAX_URL);
		larch_log_id(log_key.public, codes[i].logs.log[0].id);
		codes[i].logs.count = 1;
		larch_log_id(log_key.public, codes[i].first_log);
		codes[i].secret[0] = i;
		larch_owner_derive(&owners[i], &codes[i]);
	}
	self = (struct larch_member){
		.id = { 1 }, .flags = LARCH_MEMBER_KEYS, .signer = { 2 },
		.share = { 3 }
	};
	larch_owner_wrapper(&owners[0], &wrapper);
	ASSERT_INT_EQ(larch_archive_keygen(escrow.archive_key,
	    self.archive.commitment), 0);
	ASSERT_INT_EQ(larch_archive_point(self.archive.point,
	    escrow.archive_key), 0);
	ASSERT_INT_EQ(larch_wrap(self.archive.wrap, &escrow, &wrapper,
	    self.id), 0);
}

static void
add(struct larch_ledger *l, struct larch_document *d,
    const struct larch_key *first, const struct larch_key *second)
{
	struct sshbuf *b = sshbuf_new();

	if (l->current != NULL)
		memcpy(d->epoch, l->current->list->id, sizeof(d->epoch));
	ASSERT_INT_EQ(larch_document_sign(b, d, first, second), 0);
	ASSERT_INT_EQ(larch_ledger_add(l, sshbuf_ptr(b), sshbuf_len(b), NULL),
	    0);
	sshbuf_free(b);
}

static void
begin(struct larch_ledger *l, int owner, struct larch_member m)
{
	struct larch_document d = { .type = LARCH_DOC_LIST, .list = {
		.number = 1, .logs = codes[0].logs, .count = 1, .members = &m
	} };

	larch_ledger_clear(l);
	memcpy(d.list.first_log, d.list.logs.log[0].id, LARCH_HASH_LEN);
	add(l, &d, &owners[owner].key, &owners[owner].key);
}

static void
rekey(struct larch_ledger *l, int from, int to, struct larch_member m)
{
	struct larch_document list, d = { .type = LARCH_DOC_SWITCH };

	ASSERT_INT_EQ(larch_change_draft(&list, l, l->current, NULL), 0);
	list.list.members[0] = m;
	larch_older_seal(&list, &codes[to], &codes[from]);
	add(l, &list, &owners[from].key, &owners[to].key);
	larch_change_draft_free(&list);
	memcpy(d.to.list, list.id, sizeof(d.to.list));
	d.to.count = 1;
	larch_acknowledgement_make(d.to.acknowledgements, list.id, NULL,
	    &log_key);
	add(l, &d, &owners[from].key, &owners[to].key);
}

static void
open_for(struct larch_ledger *l, int owner, u_char device, u_char nonce)
{
	u_char id[1][LARCH_ID_LEN] = { { device } };
	struct larch_document d = { .type = LARCH_DOC_OPEN, .open = {
		.restore = { nonce }, .count = 1, .devices = id
	} };

	memcpy(d.open.log, codes[0].logs.log[0].id, sizeof(d.open.log));
	add(l, &d, &owners[owner].key, NULL);
}

/* Makes "to" the first documents of "from". */
static void
copy(struct larch_ledger *to, const struct larch_ledger *from, uint32_t count)
{
	const struct sshbuf *b;
	uint32_t i;

	larch_ledger_clear(to);
	for (i = 0; i < count; i++) {
		b = from->documents[i]->bytes;
		ASSERT_INT_EQ(larch_ledger_reload(to, sshbuf_ptr(b),
		    sshbuf_len(b)), 0);
	}
}

/* Does a device that has pinned the end of "saved" reach that of "shown"? */
static int
follows(const struct larch_ledger *saved, const struct larch_ledger *shown)
{
	static const u_char challenge[LARCH_HASH_LEN];
	struct larch_standing standing = { .restored = 1 };
	struct larch_keeper k = {
		.ledger = shown, .log = codes[0].first_log
	};
	struct larch_follow f = {
		.self = self, .log = codes[0].logs.log[0].id, .saved = saved,
		.pinned = saved->current, .shown = shown, .standing = &standing
	};

	memcpy(standing.restore, restore, sizeof(restore));
	ASSERT_INT_EQ(larch_standing_make(&standing, &k, self.signer,
	    challenge, &log_key), 0);
	larch_follow(&f);
	larch_standing_clear(&standing);
	ASSERT_INT_EQ(f.fault == NULL, f.epoch == shown->current);
	return f.fault == NULL;
}

static void
test_own_keys(void)
{
	struct larch_ledger none = { 0 }, saved = { 0 }, shown = { 0 };
	struct larch_member other[4] = { self, self, self, self };
	int i;

	TEST_START("a device pins only lists that have its own keys");
	other[0].id[1] = other[1].signer[1] = other[2].share[1] = 1;
	other[3].archive.point[1] ^= 1;
	begin(&saved, 0, self);
	ASSERT_INT_EQ(follows(&none, &saved), 1);
	for (i = 0; i < 4; i++) {
		begin(&shown, 0, other[i]);
		ASSERT_INT_EQ(follows(&none, &shown), 0);
		copy(&shown, &saved, 1);
		rekey(&shown, 0, 1, other[i]);
		ASSERT_INT_EQ(follows(&saved, &shown), 0);
	}
	copy(&shown, &saved, 1);
	rekey(&shown, 0, 1, self);
	rekey(&shown, 1, 2, self);
	ASSERT_INT_EQ(follows(&saved, &shown), 1);
	larch_ledger_clear(&saved);
	larch_ledger_clear(&shown);
	TEST_DONE();
}

static void
test_going_back(void)
{
	struct larch_ledger saved = { 0 }, shown = { 0 };

	TEST_START("an old code cannot lead a device into a second switch");
	begin(&saved, 0, self);
	open_for(&saved, 0, self.id[0], restore[0]);
	rekey(&saved, 0, 1, self);
	copy(&shown, &saved, 1);
	rekey(&shown, 0, 2, self);
	ASSERT_INT_EQ(follows(&saved, &shown), 0);
	TEST_DONE();

	TEST_START("only a new opening that names the device moves it back");
	copy(&shown, &saved, 2);
	ASSERT_INT_EQ(follows(&saved, &shown), 0);
	open_for(&shown, 0, self.id[0] + 1, restore[0]);
	ASSERT_INT_EQ(follows(&saved, &shown), 0);
	open_for(&shown, 0, self.id[0], restore[0] + 1);
	ASSERT_INT_EQ(follows(&saved, &shown), 0);
	open_for(&shown, 0, self.id[0], restore[0]);
	ASSERT_INT_EQ(follows(&saved, &shown), 1);
	TEST_DONE();

	TEST_START("another first list needs an opening by a known owner");
	begin(&shown, 2, self);
	open_for(&shown, 2, self.id[0], restore[0]);
	ASSERT_INT_EQ(follows(&saved, &shown), 0);
	begin(&shown, 0, self);
	ASSERT_INT_EQ(follows(&saved, &shown), 0);
	open_for(&shown, 0, self.id[0], restore[0]);
	ASSERT_INT_EQ(follows(&saved, &shown), 1);
	larch_ledger_clear(&saved);
	larch_ledger_clear(&shown);
	TEST_DONE();
}

static void
test_older(void)
{
	struct larch_ledger l = { 0 };
	struct larch_recovery code = codes[2];

	TEST_START("only the new code opens the older secret");
	begin(&l, 0, self);
	rekey(&l, 0, 1, self);
	ASSERT_INT_EQ(larch_older_open(&code, l.current->list),
	    LARCH_E_WRONG_KEY);
	ASSERT_MEM_EQ(code.secret, codes[2].secret, sizeof(code.secret));
	code = codes[1];
	ASSERT_INT_EQ(larch_older_open(&code, l.current->list), 0);
	ASSERT_MEM_EQ(code.secret, codes[0].secret, sizeof(code.secret));
	larch_ledger_clear(&l);
	TEST_DONE();
}

/* The faults of a device that the log shows just as it was signed. */
static uint32_t
faults(struct larch_member m)
{
	struct larch_owned o = { .member = m };

	memcpy(o.info.id, m.id, sizeof(m.id));
	memcpy(o.info.wrap, m.archive.wrap, sizeof(o.info.wrap));
	memcpy(o.info.commitment, m.archive.commitment, LARCH_COMMITMENT_LEN);
	memcpy(o.shown_share, m.share, sizeof(m.share));
	larch_owned_examine(&o, owners, 1);
	return o.faults;
}

static void
test_misfit(void)
{
	struct larch_member m[4] = { self, self, self, self };

	TEST_START("the owner checks A and the commitment against the wrap");
	ASSERT_U32_EQ(faults(self), 0);
	m[0].archive.point[1] ^= 1;
	ASSERT_U32_EQ(faults(m[0]), LARCH_OWNED_MISFIT);
	m[1].archive.commitment[LARCH_SALT_LEN] ^= 1;
	ASSERT_U32_EQ(faults(m[1]), LARCH_OWNED_MISFIT);
	m[2].archive.wrap[LARCH_WRAP_LEN - 1] ^= 1;
	ASSERT_U32_EQ(faults(m[2]), LARCH_OWNED_MISFIT);
	TEST_DONE();

	TEST_START("a limit that the log does not apply is a fault");
	m[3].hourly_limit = 5;
	ASSERT_U32_EQ(faults(m[3]), LARCH_OWNED_ALTERED);
	TEST_DONE();
}

static void
limit(struct larch_ledger *l, int owner, const struct larch_epoch *e,
    uint32_t counter, uint32_t hourly)
{
	struct larch_document d = { .type = LARCH_DOC_LIMIT,
	    .device = { 1 }, .limit = { counter, hourly } };
	struct sshbuf *b = sshbuf_new();

	memcpy(d.epoch, e->list->id, sizeof(d.epoch));
	ASSERT_INT_EQ(larch_document_sign(b, &d, &owners[owner].key, NULL), 0);
	ASSERT_INT_EQ(larch_ledger_add(l, sshbuf_ptr(b), sshbuf_len(b), NULL),
	    0);
	sshbuf_free(b);
}

static void
test_lost_limit(void)
{
	struct larch_ledger l = { 0 };

	TEST_START("a limit that was hidden during a rekey stays lost");
	begin(&l, 0, self);
	rekey(&l, 0, 1, self);
	limit(&l, 0, l.first, 10, 50);
	ASSERT_U_INT_EQ(larch_lapses_ever(&l, l.current), LARCH_LAPSE_LIMIT);
	limit(&l, 1, l.current, 11, 0);
	ASSERT_U_INT_EQ(larch_lapses_ever(&l, l.current), 0);
	larch_ledger_clear(&l);
	TEST_DONE();
}

void
tests(void)
{
	ASSERT_INT_NE(sodium_init(), -1);
	set_up();
	test_own_keys();
	test_going_back();
	test_lost_limit();
	test_older();
	test_misfit();
}

void
benchmarks(void)
{
	printf("no benchmarks\n");
}

/* SPDX-License-Identifier: ISC */
/*
 * One log's part in signing with a quorum: what stops it, and when a
 * presignature is deleted. The test deals the batches itself, and plays the
 * quorum's other log. regress/unittests/quorum has the arithmetic.
 */

#include "includes.h"

#include <string.h>
#include <unistd.h>

#include "larch/math/curve.h"
#include "larch/record/point.h"
#include "larch/scheme/quorum/device/query.h"
#include "larch/scheme/quorum/log/ahead.h"
#include "larch/scheme/quorum/log/store.h"
#include "regress/unittests/larchd/live.h"
#include "regress/unittests/larchd/several.h"

/* This log is the second of three, in a quorum with the third. */
#define US	1
#define PEER	2
#define COUNT	4

/* A request, with what the device keeps of it. */
struct attempt {
	struct larch_request request;
	struct live_pending pending;
	struct quorum_leg leg;
	struct scalar y;
};

static struct laptop a;
static struct device row;
static epoch_t epoch;
static struct quorum_tables tables;
static struct quorum_presignature presignatures[COUNT];
static struct quorum_batch batch = {
	.pads = { .quorum = 1 << US | 1 << PEER, .position = US },
	.count = COUNT,
	.presignatures = presignatures
};
static struct attempt first, second_attempt;

#define WRITE(change) do { \
	ASSERT_INT_EQ(store_begin(&store, 1), 0); \
	ASSERT_INT_EQ(store_end(&store, (change)), 0); \
} while (0)

static void
enter(epoch_t e)
{
	epoch = e;
	memcpy(batch.epoch, e->list->id, sizeof(batch.epoch));
	larch_logs_hash(e->logs, a.signer.logs);
}

static void
new_batch(void)
{
	struct quorum_presignature *p;

	arc4random_buf(batch.id, sizeof(batch.id));
	arc4random_buf(batch.pads.key[PEER], LARCH_SEED_LEN);
	for (p = presignatures; p < presignatures + COUNT; p++) {
		scalar_random(&p->kappa);
		ASSERT_INT_EQ(curve_mul(p->r0, &p->kappa, NULL, NULL), 0);
		scalar_random(&p->kappa);
		scalar_random(&p->sigma);
	}
	WRITE(quorum_batch_add(&store, &row, &batch));
}

static void
start(void)
{
	epoch_t e = new_account(&a.device, &a.owner, THREE);

	a.service = &service;
	memcpy(a.pair.log, store.keyring->log_id, sizeof(a.pair.log));
	memcpy(a.pair.device, a.device.id, sizeof(a.pair.device));
	live_signer_init(&a.signer, &a.pair, a.device.archive.point,
	    a.device.share);
	enter(e);
	ASSERT_INT_EQ(store_device_find(&store, a.device.id, 0, &row), 0);
	laptop_set_up(&a);
	quorum_tables_make(&tables, &a.public);
	new_batch();
}

static struct larch_quorum_want
want_of(uint32_t index)
{
	struct larch_quorum_want want = { .place.index = index };

	memcpy(want.place.epoch, batch.epoch, LARCH_HASH_LEN);
	memcpy(want.place.batch, batch.id, LARCH_HASH_LEN);
	memcpy(want.setup, a.public.context, HASH_LEN);
	return want;
}

static int
ask_nonce(struct laptop *l, struct larch_quorum_want want)
{
	struct larch_request req = { .route = LARCH_QUORUM_NONCE };

	*larch_quorum_want_of(&req) = want;
	return laptop_send(l, &req);
}

static int
ask_by_id(enum larch_route route, const u_char id[LARCH_HASH_LEN])
{
	struct larch_request req = { .route = route };

	memcpy(larch_quorum_id_of(&req)->id, id, LARCH_HASH_LEN);
	return laptop_send(&a, &req);
}

static const struct larch_quorum_pulse *
beat(void)
{
	IS(ask_by_id(LARCH_QUORUM_PULSE, batch.epoch), OK);
	return larch_quorum_pulse_of(&reply);
}

/* Fetches a nonce, and makes the request. */
static void
prepare(struct attempt *t, uint32_t index)
{
	const struct quorum_nonce *nonce =
	    &larch_quorum_nonce_of(&reply)->nonce;
	struct larch_quorum_sign *body = larch_quorum_sign_of(&t->request);
	struct larch_record record;
	struct scalar rho;

	t->request.route = LARCH_QUORUM_SIGN;
	body->want = want_of(index);
	scalar_random(&t->y);
	ASSERT_INT_EQ(larch_record_encrypt(&record, &rho, a.signer.archive,
	    &t->y), 0);
	arc4random_buf(&body->claim, sizeof(body->claim));
	memcpy(body->claim.c1, record.live.c1, LARCH_POINT_LEN);
	memcpy(body->claim.c2, record.live.c2, LARCH_POINT_LEN);

	IS(ask_nonce(&a, body->want), OK);
	ASSERT_MEM_EQ(nonce->r0, presignatures[index].r0, LARCH_POINT_LEN);
	quorum_leg_start(&t->leg, &a.public, &tables);
	ASSERT_PTR_EQ(quorum_leg_fault(&t->leg, &body->want.place, nonce),
	    NULL);
	ASSERT_PTR_EQ(live_claim_blind(&body->claim, &t->pending, &a.signer,
	    nonce->r0, &t->y), NULL);
	ASSERT_PTR_EQ(quorum_leg_query(&body->query, &t->leg, &t->pending,
	    &t->y, &rho), NULL);
}

/* With the peer's pad, the answer must open to v (sigma + t kappa). */
static void
check_answer(const struct attempt *t)
{
	const struct quorum_place *place =
	    &larch_quorum_sign_of(&t->request)->want.place;
	const struct quorum_presignature *pre = &presignatures[place->index];
	struct quorum_pads pads = { batch.pads.quorum, PEER, { { 0 } } };
	struct quorum_share peer;
	const struct quorum_share *shares[LARCH_MAX_LOGS] = {
		[US] = &larch_quorum_answer_of(&reply)->share, [PEER] = &peer
	};
	struct scalar found, expected;

	memcpy(pads.key[US], batch.pads.key[PEER], LARCH_SEED_LEN);
	quorum_share_pad(&peer, &scalar_one, &pads, place,
	    t->pending.statement.mu);
	quorum_share_unpad(&found, pads.quorum, US, shares);
	scalar_mul(&found, &found, &t->leg.v_inverse);
	scalar_add(&expected, &t->y, &t->pending.statement.shift);
	scalar_mul(&expected, &expected, &pre->kappa);
	scalar_add(&expected, &expected, &pre->sigma);
	ASSERT_MEM_EQ(&found, &expected, sizeof(found));
	ASSERT_MEM_ZERO_EQ(shares[US]->pad[0], LARCH_SCALAR_LEN);
}

static uint64_t
supply(void)
{
	return rows("quorum_presignatures", &a.device);
}

/* A record, a decryption and a deletion come together, or none does. */
static int
submit(struct attempt *t)
{
	uint64_t records = rows("records", &a.device), before = supply();
	int decryptions = probe.decryptions;
	int answered = laptop_send(&a, &t->request) == LARCH_OK;

	if (answered)
		check_answer(t);
	ASSERT_U64_EQ(rows("records", &a.device), records + answered);
	ASSERT_U64_EQ(supply(), before - answered);
	ASSERT_INT_EQ(probe.decryptions, decryptions + answered);
	return reply.error;
}

static int
sign_with(uint32_t index)
{
	prepare(&first, index);
	return submit(&first);
}

static void
test_set_up(void)
{
	struct live_key key;
	u_char hash[HASH_LEN];
	struct scalar x;
	struct big d;

	TEST_START("a log with no x sets up with zero, and never signs alone");
	start();
	ASSERT_INT_EQ(live_key_get(&store, &row, a.public.context, &key, hash),
	    0);
	BIG_LOAD(&d, key.opening[0]);
	big_to_scalar(&x, &d);
	ASSERT_INT_EQ(scalar_is_zero_var(&x), 1);
	IS(laptop_nonce(&a), ERR_CONFLICT);
	TEST_DONE();
}

static void
see_trade(void)
{
	ASSERT_U64_EQ(rows("records", &a.device), 1);
	ASSERT_U64_EQ(supply(), COUNT - 1);
}

static void
sign_meanwhile(void)
{
	probe.while_checking = NULL;
	IS(submit(&second_attempt), OK);
}

static void
test_once(void)
{
	const struct larch_quorum_answer *answer =
	    larch_quorum_answer_of(&reply);
	struct larch_quorum_sign *body = larch_quorum_sign_of(&first.request);
	struct larch_chain chain = { 0 };
	struct larch_record sent;
	int decryptions;

	TEST_START("a false proof spends nothing");
	prepare(&first, 2);
	body->query.z1[9] ^= 1;
	IS(submit(&first), ERR_PROOF);
	body->query.z1[9] ^= 1;
	TEST_DONE();

	TEST_START("the log decrypts once the record has replaced the row");
	probe.while_decrypting = see_trade;
	IS(submit(&first), OK);
	probe.while_decrypting = NULL;
	live_claim_record(&sent, &body->claim, first.pending.statement.mu);
	sent.time = answer->time;
	memcpy(sent.address, answer->address, sizeof(sent.address));
	larch_chain_add(&chain, &sent);
	ASSERT_INT_EQ(larch_chain_equal(&chain, &answer->chain), 1);
	TEST_DONE();

	TEST_START("a presignature never answers twice");
	IS(submit(&first), ERR_INDEX_USED);
	IS(ask_nonce(&a, want_of(2)), ERR_INDEX_USED);
	TEST_DONE();

	TEST_START("not even to two requests that pass the check at once");
	prepare(&first, 0);
	prepare(&second_attempt, 0);
	decryptions = probe.decryptions;
	probe.while_checking = sign_meanwhile;
	IS(laptop_send(&a, &first.request), ERR_INDEX_USED);
	ASSERT_INT_EQ(probe.decryptions, decryptions + 1);
	ASSERT_U64_EQ(rows("records", &a.device), 2);
	TEST_DONE();

	TEST_START("a record that cannot be stored leaves the presignature");
	prepare(&first, 1);
	laptop_tamper(&a, "INSERT INTO records VALUES ($1, 3, 0, 0, '', '', "
	    "'', '', 0, '')");
	IS(submit(&first), ERR_CONFLICT);
	laptop_tamper(&a, "DELETE FROM records WHERE device = $1 AND "
	    "length(note) = 0");
	IS(submit(&first), OK);
	TEST_DONE();

	TEST_START("a pulse counts indexes that came in any order");
	ASSERT_U32_EQ(beat()->nbatches, 1);
	ASSERT_MEM_EQ(beat()->batches[0].id, batch.id, sizeof(batch.id));
	ASSERT_U32_EQ(beat()->batches[0].quorum, batch.pads.quorum);
	ASSERT_U32_EQ(beat()->batches[0].count, COUNT);
	ASSERT_U32_EQ(beat()->batches[0].next, 3);
	ASSERT_U32_EQ(beat()->batches[0].left, 1);
	ASSERT_U32_EQ(beat()->health.serves, 1);
	ASSERT_U64_EQ(beat()->health.chain.count, 3);
	TEST_DONE();

	TEST_START("a batch goes with its last presignature");
	IS(sign_with(3), OK);
	ASSERT_U64_EQ(rows("quorum_batches", &a.device), 0);
	IS(submit(&first), ERR_NO_PRESIGNATURE);
	TEST_DONE();
}

static void
test_names(void)
{
	static struct laptop other;
	struct larch_quorum_want want;

	TEST_START("a nonce needs its own index, batch, epoch and set-up");
	new_batch();
	IS(ask_nonce(&a, want_of(COUNT)), ERR_NO_PRESIGNATURE);
	IS(ask_nonce(&a, want_of(UINT32_MAX)), ERR_NO_PRESIGNATURE);
	want = want_of(0);
	want.place.batch[0] ^= 1;
	IS(ask_nonce(&a, want), ERR_NO_PRESIGNATURE);
	want = want_of(0);
	want.setup[0] ^= 1;
	IS(ask_nonce(&a, want), ERR_NO_SETUP);
	want = want_of(0);
	want.place.epoch[0] ^= 1;
	IS(ask_nonce(&a, want), ERR_NOT_FOUND);
	laptop_new(&other);
	IS(ask_nonce(&other, want_of(0)), ERR_NOT_FOUND);
	TEST_DONE();

	TEST_START("a batch of another epoch is not offered or listed");
	want = want_of(0);
	batch.epoch[0] ^= 1;
	new_batch();
	batch.epoch[0] ^= 1;
	IS(ask_nonce(&a, want_of(0)), ERR_NO_PRESIGNATURE);
	ASSERT_U32_EQ(beat()->nbatches, 1);
	TEST_DONE();

	TEST_START("it does not answer even if its row is altered");
	tamper("UPDATE quorum_batches SET epoch = $1",
	    DB_ARGS(DB_ARRAY(batch.epoch)));
	IS(ask_nonce(&a, want_of(0)), ERR_NO_PRESIGNATURE);
	TEST_DONE();

	TEST_START("a drop deletes one batch");
	IS(ask_by_id(LARCH_QUORUM_DROP, batch.id), OK);
	IS(ask_by_id(LARCH_QUORUM_DROP, batch.id), OK);
	ASSERT_U64_EQ(supply(), COUNT);
	IS(ask_by_id(LARCH_QUORUM_DROP, want.place.batch), OK);
	ASSERT_U64_EQ(supply(), 0);
	ASSERT_U32_EQ(beat()->nbatches, 0);
	TEST_DONE();

	TEST_START("a copy of a row does not answer under another index");
	new_batch();
	laptop_tamper(&a, "UPDATE quorum_presignatures SET sealed = (SELECT "
	    "sealed FROM quorum_presignatures WHERE device = $1 AND seq = 0) "
	    "WHERE device = $1 AND seq = 3");
	IS(ask_nonce(&a, want_of(3)), ERR_NO_PRESIGNATURE);
	TEST_DONE();

	TEST_START("a presignature answers for its batch's quorum alone");
	laptop_tamper(&a,
	    "UPDATE quorum_batches SET quorum = 3 WHERE device = $1");
	IS(sign_with(0), OK);
	TEST_DONE();
}

static void
test_store_rules(void)
{
	struct quorum_batch theirs = batch;
	u_char secret[LARCH_SCALAR_LEN];
	uint64_t longest;
	int fits;

	TEST_START("a log keeps no batch of a quorum that it is not in");
	theirs.id[0] ^= 1;
	theirs.pads.quorum = 1 << 0 | 1 << PEER;
	ASSERT_INT_EQ(store_begin(&store, 0), 0);
	ASSERT_INT_EQ(store_end(&store,
	    quorum_batch_add(&store, &row, &theirs)), DB_DAMAGED);
	TEST_DONE();

	TEST_START("installing a batch again brings back nothing");
	ASSERT_INT_EQ(store_begin(&store, 0), 0);
	ASSERT_INT_EQ(store_end(&store, quorum_batch_add(&store, &row, &batch)),
	    DB_DUPLICATE);
	ASSERT_U64_EQ(supply(), COUNT - 1);
	TEST_DONE();

	TEST_START("the quota counts unused presignatures");
	ASSERT_INT_EQ(quorum_batch_fits(&store, &row, 7, COUNT + 6, &fits), 0);
	ASSERT_INT_EQ(fits, 1);
	ASSERT_INT_EQ(quorum_batch_fits(&store, &row, 8, COUNT + 6, &fits), 0);
	ASSERT_INT_EQ(fits, 0);
	TEST_DONE();

	TEST_START("a presignature is sealed, in at most 128 bytes");
	scalar_store(secret, &presignatures[1].sigma);
	absent("SELECT sealed FROM quorum_presignatures", secret);
	absent("SELECT sealed FROM quorum_batches", batch.pads.key[PEER]);
	ASSERT_INT_EQ(db_get(second.db, "SELECT CAST(MAX(length(sealed)) AS "
	    "BIGINT) FROM quorum_presignatures", NULL,
	    DB_INTO(TO_INT(longest))), 0);
	ASSERT_U64_LE(longest, 128);
	TEST_DONE();
}

static struct quorum_ahead_counts
counts(const struct service *s)
{
	struct quorum_ahead_counts c;

	quorum_ahead_count(s->schemes[LOG_SCHEME_quorum], &c);
	return c;
}

static void
test_ahead(void)
{
	struct service peer;

	TEST_START("another larchd answers, and prepares the next nonce");
	new_batch();
	prepare(&first, 0);
	service_init(&peer, &service_default_limits);
	quorum_ahead_start(peer.schemes[LOG_SCHEME_quorum], NULL);
	a.service = &peer;
	IS(submit(&first), OK);
	while (counts(&peer).prepared == 0)
		usleep(10000);
	IS(sign_with(1), OK);
	ASSERT_U64_EQ(counts(&peer).late, 1);
	a.service = &service;
	service_clear(&peer);
	TEST_DONE();
}

static void
lock_meanwhile(void)
{
	tamper("UPDATE holdings SET locked = 1", NULL);
}

static void
test_ends(void)
{
	TEST_START("a lock stops a request that is being checked");
	prepare(&first, 2);
	probe.while_checking = lock_meanwhile;
	IS(submit(&first), ERR_RESTORED);
	probe.while_checking = NULL;
	IS(ask_nonce(&a, want_of(2)), ERR_RESTORED);
	ASSERT_U32_EQ(beat()->health.locked, 1);
	tamper("UPDATE holdings SET locked = 0", NULL);
	TEST_DONE();

	TEST_START("presignatures die with their epoch");
	enter(change_to(epoch, "cub", &a.owner, &a.owner));
	ASSERT_U64_EQ(supply(), 0);
	ASSERT_U64_EQ(rows("quorum_batches", &a.device), 0);
	IS(submit(&first), ERR_NOT_FOUND);
	TEST_DONE();

	TEST_START("the set-up goes on in the new epoch");
	new_batch();
	IS(sign_with(1), OK);
	TEST_DONE();

	TEST_START("erasing one epoch leaves another's batches");
	WRITE(quorum_erase(&store, row.number, epoch->source->list->id));
	ASSERT_U64_EQ(supply(), COUNT - 1);
	TEST_DONE();

	TEST_START("a revocation deletes them, and the pulse says why");
	prepare(&first, 0);
	TAKEN(tell(&a.owner, in(epoch, LARCH_DOC_REVOKE, &a.device)));
	ASSERT_U64_EQ(supply(), 0);
	ASSERT_U64_EQ(rows("quorum_batches", &a.device), 0);
	IS(submit(&first), ERR_REVOKED);
	ASSERT_U32_NE(beat()->health.flags & LARCH_DEVICE_REVOKED, 0);
	TEST_DONE();

	TEST_START("a restore drops them");
	start();
	ASSERT_U64_EQ(supply(), COUNT);
	WRITE(store_retire(&store, now));
	ASSERT_U64_EQ(supply(), 0);
	ASSERT_U64_EQ(rows("quorum_batches", &a.device), 0);
	TEST_DONE();
}

void
test_quorum_sign(void)
{
	test_set_up();
	test_once();
	test_names();
	test_store_rules();
	test_ahead();
	test_ends();
	larch_reply_clear(&reply);
}

/* SPDX-License-Identifier: ISC */
/* The routes of a run, at one real log. The test plays the other logs. */

#include "includes.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/log/service/runs.h"
#include "larch/log/store/store-holding.h"
#include "larch/math/curve.h"
#include "larch/math/shamir.h"
#include "larch/relay/message.h"
#include "larch/scheme/quorum/log/store.h"
#include "regress/unittests/larchd/several.h"
#include "regress/unittests/threshold/play.h"

#define US	1	/* our position in THREE */
#define LAST	8	/* the round that ends presigning */

__typeof__(sodium_malloc) __real_sodium_malloc, __wrap_sodium_malloc;
__typeof__(sodium_allocarray) __real_sodium_allocarray,
    __wrap_sodium_allocarray;
__typeof__(sodium_free) __real_sodium_free, __wrap_sodium_free;

/* A run keeps its secrets in libsodium's memory. */
static atomic_int guarded;

static struct party device, guest, owner, stranger, other_owner;
static const struct party *carrier;
static struct session session;
static struct play play;
static struct sharing key;

void *
__wrap_sodium_malloc(const size_t size)
{
	guarded++;
	return __real_sodium_malloc(size);
}

void *
__wrap_sodium_allocarray(size_t count, size_t size)
{
	guarded++;
	return __real_sodium_allocarray(count, size);
}

void
__wrap_sodium_free(void *p)
{
	guarded -= p != NULL;
	__real_sodium_free(p);
}

/* As ask(), but on one connection. */
static int
call(struct larch_request *req)
{
	struct exchange x = { .route = req->route, .now = now,
	    .request = sshbuf_new(), .reply = sshbuf_new(),
	    .session = session };

	ASSERT_INT_EQ(larch_request_put(x.request, req, store.keyring->log_id,
	    &carrier->key), 0);
	service_handle(&service, &store, &x);
	session = x.session;
	larch_reply_clear(&reply);
	ASSERT_INT_EQ(larch_reply_get(x.reply, req->route, &reply), 0);
	sshbuf_free(x.request);
	sshbuf_free(x.reply);
	return reply.error;
}

static int
send_step(const struct run_input *input)
{
	struct larch_request req = {
		.route = carrier->is_owner ? LARCH_OWNER_RUN_STEP :
		    LARCH_RUN_STEP
	};

	larch_run_step_of(&req)->input = *input;
	return call(&req);
}

static int
remote_step(const struct run_input *input, struct run_output *out)
{
	if (send_step(input) != LARCH_OK)
		return -1;
	*out = larch_run_answer_of(&reply)->output;
	memset(&larch_run_answer_of(&reply)->output, 0, sizeof(*out));
	return 0;
}

static int
our_party(void)
{
	return run_party_find(&play.courier.description, store.keyring->log_id);
}

/* Sends the next step to our log alone. */
static int
step_alone(void)
{
	struct run_input input;

	courier_input(&play.courier, our_party(), &input);
	return send_step(&input);
}

/* Begins at our log the run that the others have begun. */
static int
join(const struct party *by)
{
	struct larch_request req = {
		.route = by->is_owner ? LARCH_OWNER_RUN_BEGIN : LARCH_RUN_BEGIN
	};

	carrier = by;
	play.remote = remote_step;
	larch_run_begin_of(&req)->description = play.courier.description;
	if (call(&req) == LARCH_OK)
		play.courier.hellos[our_party()] =
		    larch_run_hello_of(&reply)->hello;
	return reply.error;
}

static void
about(const struct party *d, epoch_t e)
{
	play_clear(&play);
	memcpy(play_device, d->id, sizeof(play_device));
	memset(play_epoch, 0, sizeof(play_epoch));
	if (e != NULL)
		memcpy(play_epoch, e->list->id, sizeof(play_epoch));
}

static int
begin_keygen(const struct party *by, const struct party *d, const char *logs)
{
	about(d, NULL);
	play_keygen(&play, logs);
	return join(by);
}

static int
begin_guest_keygen(epoch_t e)
{
	about(&guest, e);
	play_keygen(&play, THREE);
	return join(&guest);
}

static int
begin_presign(const struct party *by, epoch_t e, uint32_t quorum,
    uint32_t count)
{
	about(&device, e);
	play_presign(&play, &key, quorum, count);
	return join(by);
}

static int
begin_deal(const struct party *by, epoch_t e, uint32_t dealers,
    const char *logs)
{
	about(&device, e);
	play_deal(&play, &key, 1, dealers, logs);
	return join(by);
}

static const struct larch_run_answer *
finish(void)
{
	const struct larch_run_answer *a = larch_run_answer_of(&reply);
	const struct run *other = &play.actors[0].run;

	ASSERT_INT_EQ(play_all(&play), 0);
	ASSERT_U32_EQ(a->finished, 1);
	ASSERT_INT_EQ(run_result_valid(&a->result, other->id,
	    &play.courier.hellos[our_party()]), 1);
	ASSERT_MEM_EQ(a->result.transcript, other->transcript, LARCH_HASH_LEN);
	ASSERT_PTR_EQ(session.lease, NULL);
	return a;
}

static void
find_metric(void *out, const char *name, const char *type, const char *help,
    uint64_t value)
{
	const char **wanted = out;
	static char text[24];

	if (strcmp(name, *wanted) == 0) {
		snprintf(text, sizeof(text), "%llu", (unsigned long long)value);
		*wanted = text;
	}
}

static int
metric(const char *name)
{
	service_measure(&service, find_metric, &name);
	return strtonum(name, 0, 1000000, NULL);
}

/* Enrols "device" by a real run, whose other shares go into "key". */
static epoch_t
enrol(void)
{
	const struct keygen *k;
	size_t i;

	larch_ledger_clear(&papers);
	new_owner(&owner);
	IS(invite(&device, NULL), OK);
	IS(enroll_on(&device, THREE, NULL), OK);
	IS(begin_keygen(&device, &device, key.logs = THREE), OK);
	memcpy(key.point, finish()->result.point, sizeof(key.point));
	for (i = 0; i < 3; i += 2) {
		k = play.actors[i].state;
		ASSERT_MEM_EQ(k->point, key.point, sizeof(key.point));
		memcpy(key.shares[i], k->share, sizeof(k->share));
	}
	memcpy(device.share, key.point, sizeof(key.point));
	IS(send_confirm(&device, keep(founding_on(&device, &owner, THREE))),
	    OK);
	return papers.first;
}

/* The first log's share and ours must take "base" to X. */
static void
check_shares(const struct scalar *first, const struct scalar *ours,
    const u_char *base)
{
	u_char point[LARCH_POINT_LEN];
	struct scalar a, b;

	shamir_weight(&a, 0x03, 0, 0);
	scalar_mul(&a, &a, first);
	shamir_weight(&b, 0x03, US, 0);
	scalar_mul(&b, &b, ours);
	ASSERT_INT_EQ(CURVE_SUM(point, { &a, base }, { &b, base }), 0);
	ASSERT_MEM_EQ(point, key.point, sizeof(point));
}

static void
test_keygen(void)
{
	epoch_t e;

	TEST_START("a key is made only for a device that is enrolling");
	new_account(&stranger, &other_owner, THREE);
	e = enrol();
	REFUSED(begin_keygen(&device, &device, THREE), ERR_CONFLICT, "already");
	REFUSED(begin_keygen(&owner, &device, THREE), ERR_CONFLICT, "itself");
	IS(invite(&guest, NULL), OK);
	IS(enroll_on(&guest, THREE, NULL), OK);
	REFUSED(begin_keygen(&guest, &device, THREE), ERR_CONFLICT, "itself");
	REFUSED(begin_keygen(&guest, &guest, "auc"), ERR_CONFLICT, "logs");
	REFUSED(begin_keygen(&guest, &guest, "abc"), ERR_CONFLICT, "no party");
	TEST_DONE();

	TEST_START("a key is made only for the epoch that the device joins");
	REFUSED(begin_guest_keygen(e), ERR_CONFLICT, "epoch");
	IS(send_invite(&owner, invite_on(e, &owner, &guest, now + 3600)), OK);
	IS(enroll_on(&guest, THREE, NULL), OK);
	REFUSED(begin_guest_keygen(NULL), ERR_CONFLICT, "epoch");
	IS(begin_guest_keygen(e), OK);
	finish();
	IS(begin_guest_keygen(e), OK);
	ASSERT_INT_EQ(play_until(&play, 4), 0);
	e = change_to(e, THREE, &owner, &owner);
	ASSERT_INT_NE(step_alone(), LARCH_OK);
	ASSERT_INT_NE(begin_guest_keygen(e), LARCH_OK);
	TEST_DONE();
}

static void
check_batch(epoch_t e, uint32_t index)
{
	const struct run *other = &play.actors[0].run;
	struct quorum_place place = { .index = index };
	u_char r0[LARCH_POINT_LEN], pad[LARCH_SEED_LEN];
	struct scalar kappa, sigma;
	struct quorum_secrets s;
	struct device d;
	int used;

	memcpy(place.epoch, e->list->id, sizeof(place.epoch));
	memcpy(place.batch, other->id, sizeof(place.batch));
	ASSERT_INT_EQ(store_device_find(&store, device.id, 0, &d), 0);
	ASSERT_INT_EQ(quorum_secrets_get(&store, &d, &place, &s, &used), 0);
	presign_get(play.actors[0].state, index, r0, &kappa, &sigma);
	ASSERT_MEM_EQ(s.presignature.r0, r0, sizeof(r0));
	check_shares(&sigma, &s.presignature.sigma, r0);
	run_pair_secret(pad, other, US, "larch-v2 run pads");
	ASSERT_MEM_EQ(s.pads.key[0], pad, sizeof(pad));
	ASSERT_U32_EQ(s.pads.quorum, 0x03);
	ASSERT_U32_EQ(s.pads.position, US);
}

static void
test_presign(void)
{
	epoch_t e = enrol();
	struct run_input input;

	TEST_START("a log of the quorum installs a batch once, at the end");
	IS(begin_presign(&device, e, 0x03, 3), OK);
	ASSERT_INT_EQ(play_until(&play, LAST), 0);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 0);
	courier_input(&play.courier, US, &input);
	IS(send_step(&input), OK);
	REFUSED(send_step(&input), ERR_CONFLICT, "no run");
	ASSERT_U64_EQ(rows("quorum_batches", &device), 1);
	check_batch(e, 2);
	TEST_DONE();

	TEST_START("another log keeps nothing, and the owner may carry");
	IS(begin_presign(&device, e, 0x05, 1), OK);
	finish();
	ASSERT_U64_EQ(rows("quorum_batches", &device), 1);
	IS(begin_presign(&owner, e, 0x03, 1), OK);
	finish();
	check_batch(e, 0);
	TEST_DONE();

	TEST_START("a batch is for one device, and the logs of its epoch");
	REFUSED(begin_presign(&stranger, e, 0x03, 1), ERR_CONFLICT, "itself");
	IS(begin_presign(&other_owner, e, 0x03, 1), ERR_NOT_FOUND);
	IS(begin_presign(&device, NULL, 0x03, 1), ERR_NOT_FOUND);
	key.logs = "auc";
	REFUSED(begin_presign(&device, e, 0x03, 1), ERR_CONFLICT, "logs");
	key.logs = "bua";
	REFUSED(begin_presign(&device, e, 0x03, 1), ERR_CONFLICT, "logs");
	key.logs = "aubcd";
	REFUSED(begin_presign(&device, e, 0x07, 1), ERR_CONFLICT, "logs");
	key.logs = THREE;
	TEST_DONE();

	TEST_START("a wrong message is refused by name, and ends the run");
	IS(begin_presign(&device, e, 0x03, 1), OK);
	ASSERT_INT_EQ(play_until(&play, 2), 0);
	courier_input(&play.courier, US, &input);
	input.mail.letters[input.mail.count++] = input.mail.letters[1];
	REFUSED(send_step(&input), ERR_CONFLICT,
	    "round 2, log 3: its message is repeated");
	REFUSED(step_alone(), ERR_CONFLICT, "no run");
	TEST_DONE();

	TEST_START("the quota holds at a run's start and at its end");
	service.limits.presignatures = 6;
	IS(begin_presign(&device, e, 0x03, 3), ERR_QUOTA);
	IS(begin_presign(&device, e, 0x03, 2), OK);
	ASSERT_INT_EQ(play_until(&play, LAST), 0);
	service.limits.presignatures = 5;
	IS(step_alone(), ERR_QUOTA);
	service.limits.presignatures = service_default_limits.presignatures;
	TEST_DONE();

	TEST_START("a stop or a switch during the run leaves no batch");
	IS(begin_presign(&owner, e, 0x03, 1), OK);
	ASSERT_INT_EQ(play_until(&play, LAST), 0);
	TAKEN(tell(&owner, in(e, LARCH_DOC_REVOKE, &device)));
	IS(step_alone(), ERR_REVOKED);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 0);
	IS(begin_presign(&device, e = enrol(), 0x03, 1), OK);
	ASSERT_INT_EQ(play_until(&play, LAST), 0);
	change_to(e, THREE, &owner, &owner);
	IS(step_alone(), ERR_NOT_FOUND);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 0);
	TEST_DONE();
}

static void
check_dealt(epoch_t e)
{
	const struct reshare *other = play.actors[0].state;
	struct scalar first, ours;
	struct share share;
	struct device d;

	ASSERT_INT_EQ(store_device_find(&store, device.id, 0, &d), 0);
	ASSERT_INT_EQ(store_share_get(&store, &d, e->list->id, &share), 0);
	scalar_load(&first, other->keys[0].share);
	scalar_load(&ours, share.secret);
	check_shares(&first, &ours, NULL);
}

static void
test_deal(void)
{
	epoch_t first = enrol(), e = propose(first, "cud", &owner, &owner);
	const struct larch_run_answer *a;

	TEST_START("shares go only from a quorum to the list's own logs");
	REFUSED(begin_deal(&device, e, 0x03, "cud"), ERR_CONFLICT, "owner");
	REFUSED(begin_deal(&owner, e, 0x03, "cux"), ERR_CONFLICT, "logs");
	REFUSED(begin_deal(&owner, e, 0x03, "x"), ERR_CONFLICT, "logs");
	key.logs = "xub";
	REFUSED(begin_deal(&owner, e, 0x03, "cud"), ERR_CONFLICT, "quorum");
	key.logs = THREE;
	REFUSED(begin_deal(&owner, e, 0x01, "cud"), ERR_CONFLICT, "quorum");
	REFUSED(begin_deal(&owner, e, 0x07, "cud"), ERR_CONFLICT, "quorum");
	TEST_DONE();

	TEST_START("a log deals, receives and acknowledges");
	IS(begin_deal(&owner, e, 0x03, "cud"), OK);
	a = finish();
	ASSERT_INT_EQ(larch_acknowledgement_verify(&a->acknowledgement,
	    e->list->id, a->result.transcript, store.keyring->log_id), 0);
	check_dealt(e);
	STATE(&owner, e, WAITING);
	TEST_DONE();

	TEST_START("of two runs for one list, only the first is acknowledged");
	e = propose(first, "cud", &owner, &owner);
	IS(begin_deal(&owner, e, 0x05, "cud"), OK);
	ASSERT_INT_EQ(play_until(&play, 2), 0);
	IS(deal_in(&owner, e), OK);
	REFUSED(step_alone(), ERR_CONFLICT, "never replaces");
	TEST_DONE();

	TEST_START("a log that only deals is done after one step");
	e = propose(first, "c", &owner, &owner);
	IS(begin_deal(&owner, e, 0x06, "c"), OK);
	ASSERT_INT_EQ(play_step(&play), 0);
	ASSERT_PTR_EQ(session.lease, NULL);
	ASSERT_INT_EQ(play_all(&play), 0);
	TEST_DONE();

	TEST_START("a stop after the run began keeps the shares in");
	IS(begin_deal(&owner, e, 0x06, "c"), OK);
	TAKEN(tell(&owner, in(first, LARCH_DOC_REVOKE, &device)));
	IS(step_alone(), ERR_CONFLICT);
	ASSERT_PTR_EQ(session.lease, NULL);
	TEST_DONE();
}

/* The log's run must be gone, with all of its memory. */
static void
check_freed(int guarded_before)
{
	play_clear(&play);
	ASSERT_INT_EQ(guarded, guarded_before);
	ASSERT_INT_EQ(metric("runs_open"), 0);
}

static void
test_lifetime(void)
{
	epoch_t e = enrol();
	int i, before, abandoned = metric("runs_abandoned_total");

	play_clear(&play);
	before = guarded;

	TEST_START("a run that is abandoned at any step frees its memory");
	for (i = 0; i <= LAST; i++) {
		IS(begin_presign(&device, e, 0x03, 2), OK);
		ASSERT_INT_EQ(play_until(&play, i), 0);
		ASSERT_INT_EQ(metric("runs_open"), 1);
		session_clear(&session);
		REFUSED(step_alone(), ERR_CONFLICT, "no run");
		check_freed(before);
	}
	ASSERT_INT_EQ(metric("runs_abandoned_total"), abandoned + LAST + 1);
	IS(begin_presign(&device, e, 0x03, 2), OK);
	IS(begin_deal(&owner, propose(e, "c", &owner, &owner), 0x06, "c"), OK);
	ASSERT_INT_EQ(metric("runs_open"), 1);
	session_clear(&session);
	check_freed(before);
	TEST_DONE();

	TEST_START("only the key that began a run may take its steps");
	IS(begin_presign(&device, e, 0x03, 1), OK);
	carrier = &stranger;
	REFUSED(step_alone(), ERR_CONFLICT, "no run");
	carrier = &owner;
	REFUSED(step_alone(), ERR_CONFLICT, "no run");
	carrier = &device;
	finish();
	check_freed(before);
	TEST_DONE();

	TEST_START("a run ends after two idle minutes, or ten in all");
	IS(begin_presign(&device, e, 0x03, 1), OK);
	ASSERT_INT_EQ(session_check_lease(&session, now + 119), 1);
	ASSERT_INT_EQ(session_check_lease(&session, now + 120), 0);
	check_freed(before);
	IS(begin_presign(&device, e, 0x03, 1), OK);
	for (i = 0; i < 5; i++) {
		now += 100;
		ASSERT_INT_EQ(play_step(&play), 0);
	}
	now += 100;
	REFUSED(step_alone(), ERR_CONFLICT, "no run");
	check_freed(before);
	TEST_DONE();
}

static void
test_room(void)
{
	struct session held[RUNS_PER_SIGNER];
	epoch_t e = enrol();
	size_t i;

	TEST_START("a device's open runs do not hold up its owner");
	for (i = 0; i < RUNS_PER_SIGNER; i++) {
		IS(begin_presign(&device, e, 0x03, 1), OK);
		held[i] = session;
		session = (struct session){ 0 };
	}
	IS(begin_presign(&device, e, 0x03, 1), ERR_BUSY);
	IS(begin_presign(&owner, e, 0x03, 1), OK);
	for (i = 0; i < RUNS_PER_SIGNER; i++)
		session_clear(&held[i]);
	TEST_DONE();

	TEST_START("a long step waits for its turn, and the run goes on");
	IS(begin_presign(&device, e, 0x03, 128), OK);
	ASSERT_INT_EQ(runs_enter(service.runs), 0);
	IS(step_alone(), ERR_BUSY);
	runs_leave(service.runs);
	finish();
	TEST_DONE();
}

/* Opens as many runs as it can, each by a signer of its own. */
static int
fill(struct runs *r, struct runs_claim *claims, uint64_t account, int refill)
{
	struct runs_claim *c;

	for (c = claims;; c++) {
		*c = (struct runs_claim){ account, { 0 }, refill };
		arc4random_buf(c->signer, sizeof(c->signer));
		if (runs_open(r, c, 1) != LARCH_OK)
			return c - claims;
	}
}

static void
test_limits(void)
{
	static struct runs_claim claims[RUNS_MAX + 1];
	struct runs *r = runs_new(5);
	int i, n;

	TEST_START("limits on the runs of an account, and of all");
	ASSERT_INT_EQ(n = fill(r, claims, 7, 1), RUNS_PER_ACCOUNT);
	n += fill(r, claims + n, 0, 1);
	ASSERT_INT_EQ(n, RUNS_MAX_REFILLS);
	n += fill(r, claims + n, 0, 0);
	ASSERT_INT_EQ(n, RUNS_MAX);
	for (i = 0; i < n; i++)
		runs_close(r, &claims[i], RUNS_ABANDONED);
	TEST_DONE();

	TEST_START("limits on a signer's work, and on the workers");
	IS(runs_open(r, claims, 100 * RUNS_WORK_BURST), OK);
	runs_close(r, claims, RUNS_ABANDONED);
	IS(runs_open(r, claims, 1), ERR_RATE);
	ASSERT_INT_EQ(runs_enter(r), 0);
	ASSERT_INT_EQ(runs_enter(r), 0);
	ASSERT_INT_EQ(runs_enter(r), -1);
	runs_leave(r);
	ASSERT_INT_EQ(runs_enter(r), 0);
	runs_free(r);
	TEST_DONE();
}

void
test_runs(void)
{
	play_remote = &store.keyring->identity;
	test_keygen();
	test_presign();
	test_deal();
	test_lifetime();
	test_room();
	test_limits();
	session_clear(&session);
	play_clear(&play);
}

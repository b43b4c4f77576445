/* SPDX-License-Identifier: ISC */
/*
 * /v2/live/nonce and /v2/live/sign: the log announces a nonce, checks the proof
 * that uses it, stores the record, and only then decrypts.
 */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/log/service/live-keys.h"
#include "larch/log/service/record.h"
#include "larch/scheme/live/log/shared.h"
#include "larch/scheme/live/log/store.h"
#include "larch/scheme/live/message.h"

/* What a connection keeps from one request to the next. */
struct announced {
	struct live_nonce nonce;
	u_char context[HASH_LEN];
};

struct work {
	struct live_key key;
	struct live_checked checked;
};

static int
read_signer(struct call *c, struct live_signer *signer)
{
	u_char archive[LARCH_POINT_LEN], share[LARCH_POINT_LEN];
	struct live_pair pair;
	int r;

	if ((r = call_live_keys(c, 0, archive, share)) != 0)
		return r;
	live_pair_of(&pair, c);
	live_signer_init(signer, &pair, archive, share);
	return 0;
}

static int
ready(struct call *c)
{
	struct live_signer signer;

	return read_signer(c, &signer);
}

static int
announce(struct call *c, const u_char context[HASH_LEN])
{
	struct announced *a = sodium_malloc(sizeof(*a));

	if (a == NULL || live_nonce_make(&a->nonce) != 0) {
		sodium_free(a);
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	}
	memcpy(a->context, context, sizeof(a->context));
	memcpy(larch_live_nonce_of(&c->reply)->r0, a->nonce.r0,
	    sizeof(a->nonce.r0));
	session_put(&c->exchange->session, log_schemes[LOG_SCHEME_live],
	    c->request.signer, a);
	return 0;
}

static int
route_nonce(struct call *c)
{
	const u_char *context = larch_live_setup_of(&c->request)->hash;
	u_char commit_hash[HASH_LEN];
	uint64_t entries;
	int r;

	if ((r = ready(c)) != 0)
		return r;
	if ((r = live_key_get(c->store, &c->device, context, NULL,
	    commit_hash)) != 0)
		return live_refuse_set_up(c, r);
	if ((r = store_entries_count(c->store, &c->device, &entries)) != 0)
		return r;
	larch_live_nonce_of(&c->reply)->entries = entries;
	return announce(c, context);
}

static int
check_query(struct call *c, struct work *w, struct announced *a)
{
	const struct larch_live_sign *sign = larch_live_sign_of(&c->request);
	struct live_shared *shared = live_shared_of(c);
	u_char commit_hash[HASH_LEN];
	struct live_signer signer;
	const char *fault;
	int r;

	if ((r = read_signer(c, &signer)) != 0)
		return r;
	if ((r = live_key_get(c->store, &c->device, a->context, &w->key,
	    commit_hash)) != 0 ||
	    (r = live_verifier_hold(shared, c->store, commit_hash)) != 0)
		return live_refuse_set_up(c, r);
	fault = live_query_fault(&w->checked, &a->nonce, shared->verifier,
	    &w->key, &signer, &sign->claim, &sign->query);
	live_verifier_release(shared);
	return fault == NULL ? 0 : call_refuse(c, LARCH_ERR_PROOF, "%s", fault);
}

/* The nonce leaves the connection here, whatever becomes of the request. */
static int
check(struct call *c, void *work, struct larch_record *record)
{
	struct work *w = work;
	struct announced *a;
	int r;

	if ((a = session_take(&c->exchange->session,
	    log_schemes[LOG_SCHEME_live], c->request.signer)) == NULL)
		return call_refuse(c, LARCH_ERR_NO_NONCE,
		    "this connection has no unused nonce");
	if ((r = check_query(c, w, a)) == 0)
		live_claim_record(record,
		    &larch_live_sign_of(&c->request)->claim, w->checked.mu);
	sodium_free(a);
	return r;
}

static int
answer(struct call *c, void *work, const struct larch_record *record)
{
	struct larch_live_answer *a = larch_live_answer_of(&c->reply);
	struct work *w = work;

	if (live_answer(a->p, &w->checked) != 0)
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	a->time = record->time;
	memcpy(a->address, record->address, sizeof(a->address));
	a->chain = c->device.info.chain;
	return 0;
}

static int
route_sign(struct call *c)
{
	static const struct recorder recorder = {
		.work_size = sizeof(struct work),
		.ready = ready,
		.check = check,
		.answer = answer,
	};

	return record_and_answer(c, &recorder);
}

ROUTE_HANDLER(LIVE_NONCE) = {
	.run = route_nonce,
};

ROUTE_HANDLER(LIVE_SIGN) = {
	.run = route_sign,
};

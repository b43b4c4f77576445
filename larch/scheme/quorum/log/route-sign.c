/* SPDX-License-Identifier: ISC */
/*
 * /v2/quorum/nonce and /v2/quorum/sign: the log shows a presignature, checks
 * the proof that uses it, trades it for the record, and only then decrypts.
 */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/log/service/holding.h"
#include "larch/log/service/record.h"
#include "larch/scheme/live/log/shared.h"
#include "larch/scheme/live/log/store.h"
#include "larch/scheme/quorum/log/ahead.h"
#include "larch/scheme/quorum/log/health.h"
#include "larch/scheme/quorum/log/store.h"

/* What making a nonce costs a device, in requests. */
#define NONCE_COST	4

struct work {
	struct live_signer signer;
	struct live_key key;
	u_char commit_hash[HASH_LEN];
	struct quorum_secrets secrets;
	struct quorum_recipe recipe;
	struct live_checked checked;
};

static struct quorum_ahead *
ahead_of(const struct call *c)
{
	return c->service->schemes[LOG_SCHEME_quorum];
}

static const struct larch_quorum_sign *
sign_of(const struct call *c)
{
	return larch_quorum_sign_of(&c->request);
}

static int
read_signer(struct call *c, const struct quorum_place *place,
    struct live_signer *signer)
{
	struct holding h;
	int r;

	if ((r = holding_for_signing(c, place->epoch, &h)) != 0)
		return r;
	larch_log_ids_hash(&h.logs, signer->logs);
	memcpy(signer->device, c->device.info.id, sizeof(signer->device));
	memcpy(signer->archive, h.archive, sizeof(signer->archive));
	memcpy(signer->share, h.point, sizeof(signer->share));
	return 0;
}

/* Passes on the error of a search for a presignature. */
static int
no_presignature(struct call *c, int r, int used)
{
	if (r != DB_NO_ROW)
		return r;
	if (used)
		return call_refuse(c, LARCH_ERR_INDEX_USED,
		    "that presignature has been used");
	return call_refuse(c, LARCH_ERR_NO_PRESIGNATURE,
	    "the log does not have that presignature");
}

/* Reads all that the nonce depends on, and gives the nonce. */
static int
find_nonce(struct call *c, struct work *w, const struct larch_quorum_want *want,
    struct quorum_nonce *nonce, int last)
{
	int r, used;

	if ((r = read_signer(c, &want->place, &w->signer)) != 0)
		return r;
	if ((r = live_key_get(c->store, &c->device, want->setup, &w->key,
	    w->commit_hash)) != 0)
		return live_refuse_set_up(c, r);
	if ((r = quorum_secrets_get(c->store, &c->device, &want->place,
	    &w->secrets, &used)) != 0)
		return no_presignature(c, r, used);
	quorum_recipe_make(&w->recipe, &w->key, &want->place,
	    &w->secrets.presignature);
	c->cost += NONCE_COST *
	    quorum_ahead_nonce(ahead_of(c), nonce, &w->recipe, last);
	return 0;
}

static int
route_nonce(struct call *c)
{
	const struct larch_quorum_want *want =
	    larch_quorum_want_of(&c->request);
	struct larch_quorum_nonce *reply = larch_quorum_nonce_of(&c->reply);
	struct work *w = sodium_malloc(sizeof(*w));
	int r;

	if (w == NULL)
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	if ((r = find_nonce(c, w, want, &reply->nonce, 0)) == 0)
		r = quorum_health_read(c, want->place.epoch, &reply->health);
	sodium_free(w);
	return r;
}

static int
ready(struct call *c)
{
	struct live_signer signer;

	return read_signer(c, &sign_of(c)->want.place, &signer);
}

static int
check(struct call *c, void *work, struct larch_record *record)
{
	const struct larch_quorum_sign *sign = sign_of(c);
	struct live_shared *shared = live_shared_of(c);
	struct quorum_nonce nonce;
	struct work *w = work;
	const char *fault;
	int r;

	if ((r = find_nonce(c, w, &sign->want, &nonce, 1)) != 0)
		return r;
	if ((r = live_verifier_hold(shared, c->store, w->commit_hash)) != 0)
		return live_refuse_set_up(c, r);
	fault = quorum_query_fault(&w->checked, shared->verifier, &w->key,
	    &w->secrets.presignature, &w->recipe, nonce.share, &w->signer,
	    &sign->claim, &sign->query);
	live_verifier_release(shared);
	if (fault != NULL)
		return call_refuse(c, LARCH_ERR_PROOF, "%s", fault);
	live_claim_record(record, &sign->claim, w->checked.mu);
	return 0;
}

/* Of several requests that passed the check at once, one finds it here. */
static int
spend(struct call *c, void *work)
{
	struct work *w = work;
	int r, used;

	r = quorum_secrets_take(c->store, &c->device, &sign_of(c)->want.place,
	    &w->secrets, &used);
	return no_presignature(c, r, used);
}

/* A device takes its indexes in order. If there is no next, nothing is lost. */
static void
order_next(struct call *c, struct work *w)
{
	struct quorum_place next = sign_of(c)->want.place;
	int used;

	next.index++;
	if (quorum_secrets_get(c->store, &c->device, &next, &w->secrets,
	    &used) != 0)
		return;
	quorum_recipe_make(&w->recipe, &w->key, &next,
	    &w->secrets.presignature);
	quorum_ahead_order(ahead_of(c), &w->recipe);
}

static int
answer(struct call *c, void *work, const struct larch_record *record)
{
	struct larch_quorum_answer *a = larch_quorum_answer_of(&c->reply);
	struct work *w = work;

	if (quorum_answer(&a->share, &w->checked, &w->secrets.pads,
	    &sign_of(c)->want.place) != 0)
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	a->time = record->time;
	memcpy(a->address, record->address, sizeof(a->address));
	a->chain = c->device.info.chain;
	order_next(c, w);
	return 0;
}

static int
route_sign(struct call *c)
{
	static const struct recorder recorder = {
		.work_size = sizeof(struct work),
		.ready = ready,
		.check = check,
		.spend = spend,
		.answer = answer,
	};

	return record_and_answer(c, &recorder);
}

ROUTE_HANDLER(QUORUM_NONCE) = {
	.run = route_nonce,
};

ROUTE_HANDLER(QUORUM_SIGN) = {
	.run = route_sign,
};

/* SPDX-License-Identifier: ISC */
/* The thief's requests to honest logs, and its use of the dishonest ones. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "log.h"
#include "xmalloc.h"

#include "larch/device/moving.h"
#include "larch/math/curve.h"
#include "larch/math/shamir.h"
#include "larch/record/point.h"
#include "larch/relay/description.h"
#include "larch/scheme/live/device/files.h"
#include "regress/misc/larch-thief/quorum.h"
#include "regress/misc/larchd-liar/loot.h"

/* Any presignature will do if "place" is NULL. */
static struct loot
read_loot(const char *path, const struct quorum_place *place)
{
	FILE *f = fopen(path, "r");
	struct loot loot;

	REQUIRE(f != NULL);
	do
		REQUIRE(fread(&loot, sizeof(loot), 1, f) == 1);
	while (place != NULL && memcmp(&loot.place, place,
	    sizeof(*place)) != 0);
	fclose(f);
	return loot;
}

struct gang *
gang_form(char **args)
{
	struct gang *g = xcalloc(1, sizeof(*g));
	struct live_signer signer;
	struct larch_device *d;
	struct larch_logs logs;
	uint32_t i;

	g->thief = steal_state(args[0], NULL);
	g->device = d = &g->thief->device;
	g->loot = args + 1;
	for (i = 0; g->loot[i] != NULL; i++)
		g->liars |= RUN_BIT(read_loot(g->loot[i], NULL).pads.position);
	REQUIRE(i == d->nlinks / 2);
	g->honest = RUN_FIRST(d->nlinks) & ~g->liars;
	quorum_book_read(&g->book, d);

	larch_device_logs(d, &logs);
	larch_logs_hash(&logs, signer.logs);
	memcpy(signer.device, d->state.enrolment.device, LARCH_ID_LEN);
	memcpy(signer.share, d->state.share, sizeof(signer.share));
	REQUIRE(larch_archive_point(signer.archive, d->state.archive_key) == 0);
	for (i = 0; i < d->nlinks; i++) {
		g->logs[i].thief = g->thief;
		g->logs[i].client = &d->links[i].client;
		g->logs[i].signer = signer;
		REQUIRE(live_public_load(&g->logs[i].public,
		    &d->links[i]) == 0);
		memcpy(g->setups[i], g->logs[i].public.context, HASH_LEN);
	}
	return g;
}

int
gang_send(struct gang *g, uint32_t position, const struct larch_request *req,
    struct larch_reply *rep)
{
	return live_send(&g->logs[position], req, rep);
}

static void
take_pulses(struct gang *g, uint64_t *records, uint32_t *batches)
{
	struct larch_request req = { .route = LARCH_QUORUM_PULSE };
	struct larch_reply rep;
	uint32_t i;

	*records = *batches = 0;
	memcpy(larch_quorum_id_of(&req)->id, g->device->epoch, LARCH_HASH_LEN);
	RUN_FOREACH(i, g->honest) {
		REQUIRE(gang_send(g, i, &req, &rep) == LARCH_OK);
		*records += larch_quorum_pulse_of(&rep)->health.chain.count;
		*batches += larch_quorum_pulse_of(&rep)->nbatches;
		larch_reply_clear(&rep);
	}
}

uint64_t
gang_records(struct gang *g)
{
	uint64_t records;
	uint32_t batches;

	take_pulses(g, &records, &batches);
	return records;
}

uint32_t
gang_batches(struct gang *g)
{
	uint64_t records;
	uint32_t batches;

	take_pulses(g, &records, &batches);
	return batches;
}

/* One log's prover serves here too, given the nonce's E and its context. */
int
heist_fetch(struct heist *h, struct gang *g, uint32_t position)
{
	struct larch_request req = { .route = LARCH_QUORUM_NONCE };
	struct live_thief *t = &g->logs[position];
	const struct quorum_nonce *nonce;
	struct larch_reply rep;
	int error;

	larch_quorum_want_of(&req)->place = h->place;
	memcpy(larch_quorum_want_of(&req)->setup, g->setups[position],
	    HASH_LEN);
	if ((error = gang_send(g, position, &req, &rep)) != LARCH_OK)
		return error;
	nonce = &larch_quorum_nonce_of(&rep)->nonce;
	memcpy(h->claim.r0, nonce->r0, sizeof(nonce->r0));
	memcpy(t->public.parameters.share, nonce->share, sizeof(nonce->share));
	quorum_context(t->public.context, g->setups[position], &h->place,
	    nonce->r0, nonce->share);
	live_tables_make(&t->tables, &t->public);
	return LARCH_OK;
}

void
heist_again(struct heist *h, struct gang *g, const struct heist *earlier)
{
	struct heist old = *earlier;

	*h = (struct heist){ .place = old.place, .quorum = old.quorum };
	attempt_begin(&h->claim, g->logs, old.claim.r0);
}

void
heist_begin(struct heist *h, struct gang *g, uint32_t quorum)
{
	uint32_t i;

	h->quorum = quorum;
	memcpy(h->place.epoch, g->device->epoch, LARCH_HASH_LEN);
	REQUIRE(quorum_supply_take(&g->book.supply, quorum, 0, &h->place) == 0);
	RUN_FOREACH(i, quorum & g->honest)
		REQUIRE(heist_fetch(h, g, i) == LARCH_OK);
	heist_again(h, g, h);
}

void
heist_prove(struct heist *h, struct gang *g, uint32_t position)
{
	struct larch_request *req = &h->requests[position];
	struct larch_quorum_sign *sign = larch_quorum_sign_of(req);

	attempt_prove(&h->claim, &g->logs[position]);
	h->factors[position] = h->claim.pending.factor;
	req->route = LARCH_QUORUM_SIGN;
	sign->want.place = h->place;
	memcpy(sign->want.setup, g->setups[position], HASH_LEN);
	sign->claim = *h->claim.claim;
	sign->query = *h->claim.query;
}

int
heist_send(struct heist *h, struct gang *g, uint32_t position)
{
	struct larch_reply rep;
	int error = gang_send(g, position, &h->requests[position], &rep);

	if (error == LARCH_OK)
		h->shares[position] = larch_quorum_answer_of(&rep)->share;
	return error;
}

/* Adds a log's share of s, with its weight among these logs. */
static void
add_share(struct scalar *s, const struct scalar *share,
    const struct scalar *factor, uint32_t logs, uint32_t position)
{
	struct scalar term;

	shamir_weight(&term, logs, position, 0);
	scalar_mul(&term, &term, share);
	scalar_mul(&term, &term, factor);
	scalar_add(s, s, &term);
}

/* A dishonest log's share of s is (sigma + (y + h/r) kappa) r / (mu k1). */
int
heist_succeeds(const struct heist *h, struct gang *g, uint32_t position)
{
	const struct quorum_share *shares[LARCH_MAX_LOGS];
	struct live_pending pending = h->claim.pending;
	const struct live_statement *st = &pending.statement;
	uint32_t i, logs = g->liars | RUN_BIT(position);
	u_char bytes[LARCH_SCALAR_LEN], sig[2][LARCH_SCALAR_LEN];
	struct quorum_share made_up[LARCH_MAX_LOGS];
	struct scalar s = { { 0 } }, share, factor;
	struct loot loot;

	for (i = 0; i < LARCH_MAX_LOGS; i++)
		shares[i] = &h->shares[i];
	scalar_load(&factor, st->mu);
	scalar_mul(&factor, &factor, &h->claim.k1);
	scalar_invert(&factor, &factor);
	scalar_mul(&factor, &factor, &st->r);
	for (i = 0; g->loot[i] != NULL; i++) {
		loot = read_loot(g->loot[i], &h->place);
		scalar_add(&share, &h->claim.y, &st->shift);
		scalar_mul(&share, &share, &loot.kappa);
		scalar_add(&share, &share, &loot.sigma);
		add_share(&s, &share, &factor, logs, loot.pads.position);
		quorum_share_pad(&made_up[i], &share, &loot.pads, &h->place,
		    st->mu);
		shares[loot.pads.position] = &made_up[i];
	}
	quorum_share_unpad(&share, h->quorum, position, shares);
	add_share(&s, &share, &h->factors[position], logs, position);

	scalar_store(bytes, &s);
	pending.factor = scalar_one;
	REQUIRE(curve_mul(pending.public, &h->claim.y, &scalar_one,
	    h->claim.signer.share) == 0);
	return live_query_finish(sig[0], sig[1], &pending, bytes) == 0;
}

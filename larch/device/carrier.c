/* SPDX-License-Identifier: ISC */
/* Takes each round of a run to all of its logs at once. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/carrier-run.h"
#include "larch/device/parallel.h"
#include "larch/threshold/presign.h"

static void
send_request(struct carrier_party *p, const struct larch_request *req)
{
	struct larch_notice *notice = p->client->notice;

	larch_reply_clear(&p->reply);
	p->notice.text[0] = '\0';
	p->client->notice = &p->notice;
	p->result = larch_exchange(p->client, req, &p->reply);
	p->client->notice = notice;
}

static void
send_begin(void *arg, uint32_t party)
{
	struct carrier_run *r = arg;
	struct larch_request req = {
		.route = r->carrier->by == LARCH_BY_OWNER ?
		    LARCH_OWNER_RUN_BEGIN : LARCH_RUN_BEGIN
	};

	larch_run_begin_of(&req)->description = r->courier.description;
	if (r->carrier->shifts != NULL && party < r->carrier->count) {
		req.route = LARCH_OWNER_RUN_REPLACE;
		larch_run_begin_of(&req)->shift = r->carrier->shifts[party];
	}
	send_request(&r->parties[party], &req);
	explicit_bzero(&req, sizeof(req));
}

static void
send_step(void *arg, uint32_t party)
{
	struct carrier_run *r = arg;
	struct larch_request req = {
		.route = r->carrier->by == LARCH_BY_OWNER ?
		    LARCH_OWNER_RUN_STEP : LARCH_RUN_STEP
	};

	courier_input(&r->courier, party, &larch_run_step_of(&req)->input);
	send_request(&r->parties[party], &req);
}

/* The parties of an exchange are always the first so many. */
static int
exchange(struct carrier_run *r, void (*send_one)(void *, uint32_t))
{
	const struct carrier_party *p;
	uint32_t i;

	r->asked = courier_parties(&r->courier);
	larch_parallel(__builtin_popcount(r->asked), send_one, r);
	RUN_FOREACH(i, r->asked) {
		p = &r->parties[i];
		if (p->result != 0 || p->reply.error != LARCH_OK)
			return carrier_blame_replies(r);
	}
	return 0;
}

static int
blame(struct carrier_run *r, enum run_fault_kind kind, uint32_t party)
{
	const struct run_description *d = &r->courier.description;
	struct run_fault f = { kind, r->courier.round, party };

	if (f.round > run_last_round(d))
		f.round = run_last_round(d);
	return carrier_blame(r, &f);
}

static int
gather_hellos(struct carrier_run *r)
{
	struct courier *c = &r->courier;
	uint32_t i;

	if (exchange(r, send_begin) != 0)
		return -1;
	RUN_FOREACH(i, r->asked) {
		c->hellos[i] = larch_run_hello_of(&r->parties[i].reply)->hello;
		if (!run_hello_valid(&c->hellos[i], &c->description, i))
			return blame(r, RUN_BAD_HELLO, i);
	}
	return 0;
}

static struct larch_run_answer *
answer_of(struct carrier_run *r, uint32_t party)
{
	return larch_run_answer_of(&r->parties[party].reply);
}

static int
carry_step(struct carrier_run *r)
{
	struct run_output outputs[RUN_MAX_PARTIES];
	struct courier *c = &r->courier;
	uint32_t i;

	r->carrier->in_doubt = c->round == run_last_round(&c->description);
	if (exchange(r, send_step) != 0)
		return -1;
	memset(outputs, 0, sizeof(outputs));
	RUN_FOREACH(i, r->asked) {
		outputs[i] = answer_of(r, i)->output;
		memset(&answer_of(r, i)->output, 0, sizeof(outputs[i]));
	}
	if (courier_advance(c, outputs) != 0)
		return carrier_blame(r, &c->fault);
	return 0;
}

static int
same_result(struct carrier_run *r, uint32_t a, uint32_t b)
{
	const struct run_result *x = &answer_of(r, a)->result;
	const struct run_result *y = &answer_of(r, b)->result;

	return memcmp(x->transcript, y->transcript, LARCH_HASH_LEN) == 0 &&
	    memcmp(x->point, y->point, LARCH_POINT_LEN) == 0;
}

/* The honest logs have compared their transcripts, and they are a majority. */
static int
check_results(struct carrier_run *r)
{
	const struct run_description *d = &r->courier.description;
	const struct larch_run_answer *a;
	u_char id[LARCH_HASH_LEN];
	uint32_t i, j, votes;

	run_id(id, d, r->courier.hellos);
	for (i = 0; i < d->nlogs; i++) {
		a = answer_of(r, i);
		if (!a->finished ||
		    !run_result_valid(&a->result, id, &r->courier.hellos[i]) ||
		    (d->kind == RUN_DEAL && larch_acknowledgement_verify(
		    &a->acknowledgement, d->epoch, a->result.transcript,
		    d->logs[i]) != 0))
			return blame(r, RUN_MALFORMED, i);
		for (votes = j = 0; j < d->nlogs; j++)
			votes += same_result(r, i, j);
		if (votes <= d->nlogs / 2)
			return blame(r, RUN_OTHER_TRANSCRIPT, i);
	}
	return 0;
}

static int
carry(struct carrier_run *r)
{
	if (gather_hellos(r) != 0)
		return -1;
	while (courier_parties(&r->courier) != 0) {
		if (carry_step(r) != 0)
			return -1;
	}
	if (check_results(r) != 0)
		return -1;
	r->carrier->in_doubt = 0;
	return 0;
}

/* After a failure it hangs up, so that the logs free the run at once. */
static int
finish(struct carrier_run *r, int result)
{
	struct carrier_party *p;

	for (p = r->parties; p < r->parties + RUN_MAX_PARTIES; p++) {
		larch_reply_clear(&p->reply);
		if (result != 0 && p->client != NULL)
			larch_client_close(p->client);
	}
	courier_clear(&r->courier);
	free(r);
	return result;
}

/* Returns NULL with a notice. "source" is read only in a dealing. */
static struct carrier_run *
prepare(struct larch_carrier *c, enum run_kind kind, uint32_t quorum,
    uint32_t count, struct larch_client *const source[])
{
	struct run_description d = {
		.kind = kind, .nlogs = c->count, .quorum = quorum,
		.count = count
	};
	uint32_t i, dealers = kind == RUN_DEAL ? quorum : 0;
	struct carrier_run *r;
	int party;

	c->suspects = c->source_suspects = 0;
	c->error = LARCH_OK;
	c->in_doubt = 0;
	if (kind != RUN_DEAL)
		memcpy(d.device, c->device, sizeof(d.device));
	memcpy(d.epoch, c->epoch, sizeof(d.epoch));
	for (i = 0; i < LARCH_MAX_LOGS; i++) {
		if (i < c->count)
			memcpy(d.logs[i], c->clients[i]->log->id,
			    LARCH_HASH_LEN);
		if (dealers & RUN_BIT(i))
			memcpy(d.dealers[i], source[i]->log->id,
			    LARCH_HASH_LEN);
	}
	if (!run_description_valid(&d)) {
		larch_warn(c->notice, "These logs cannot make such a run.");
		return NULL;
	}
	if ((r = calloc(1, sizeof(*r))) == NULL) {
		larch_warn(c->notice, "Out of memory.");
		return NULL;
	}
	r->carrier = c;
	r->courier.description = d;
	RUN_FOREACH(i, dealers) {
		if ((party = run_party_find(&d, d.dealers[i])) >= 0)
			r->parties[party].client = source[i];
	}
	for (i = 0; i < c->count; i++)
		r->parties[i].client = c->clients[i];
	return r;
}

int
larch_carry_keygen(struct larch_carrier *c, u_char share[LARCH_POINT_LEN])
{
	struct carrier_run *r = prepare(c, RUN_KEYGEN, 0, 0, NULL);

	if (r == NULL)
		return -1;
	if (carry(r) != 0)
		return finish(r, -1);
	memcpy(share, answer_of(r, 0)->result.point, LARCH_POINT_LEN);
	return finish(r, 0);
}

uint32_t
larch_carry_fit(const struct larch_carrier *c, uint32_t wanted)
{
	uint32_t i, count = wanted < RUN_MAX_BATCH ? wanted : RUN_MAX_BATCH;

	for (i = 0; i < c->count && count != 0; i++)
		count = larch_client_fit(c->clients[i], PRESIGN_WIRE_LEN,
		    count);
	return count;
}

int
larch_carry_presign(struct larch_carrier *c, uint32_t quorum, uint32_t count,
    u_char batch[LARCH_HASH_LEN])
{
	struct carrier_run *r = prepare(c, RUN_PRESIGN, quorum, count, NULL);

	if (r == NULL)
		return -1;
	if (carry(r) != 0)
		return finish(r, -1);
	run_id(batch, &r->courier.description, r->courier.hellos);
	return finish(r, 0);
}

int
larch_carry_deal(struct larch_carrier *c, struct larch_client *const source[],
    uint32_t dealers, u_char transcript[LARCH_HASH_LEN],
    struct larch_seal acknowledgements[LARCH_MAX_LOGS])
{
	struct carrier_run *r = prepare(c, RUN_DEAL, dealers, 0, source);
	uint32_t i;

	if (r == NULL)
		return -1;
	if (carry(r) != 0)
		return finish(r, -1);
	memcpy(transcript, answer_of(r, 0)->result.transcript, LARCH_HASH_LEN);
	for (i = 0; i < c->count; i++)
		acknowledgements[i] = answer_of(r, i)->acknowledgement;
	return finish(r, 0);
}

/* SPDX-License-Identifier: ISC */
/*
 * /v2/run/begin and /v2/run/step, and the owner's two routes like them. A run
 * lives in its connection's session and is never stored, so no restore or
 * replica can make it install its result twice.
 */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "misc.h"

#include "larch/log/service/runs.h"
#include "larch/scheme/quorum/log/run-kind.h"

/* Between two steps the carrier waits for the slowest log. */
#define MAX_IDLE_SECONDS	120
#define MAX_AGE_SECONDS		600

/* In presignatures: the work of any run, and that from which steps are long. */
#define BASE_WORK		16
#define LONG_WORK		128

struct open_run {
	struct session_lease lease;
	struct runs *runs;		/* NULL until it is counted */
	struct runs_claim claim;
	enum runs_end end;
	enum larch_signer by;
	uint64_t begun;
	u_int work;

	const struct quorum_run_kind *kind;
	void *state;
	struct run run;
};

static const struct quorum_run_kind * const kinds[] = {
	[RUN_KEYGEN] = &quorum_run_keygen,
	[RUN_PRESIGN] = &quorum_run_presign,
	[RUN_DEAL] = &quorum_run_deal,
};

static void
release(struct session_lease *lease)
{
	struct open_run *o = (struct open_run *)lease;

	if (o->runs != NULL)
		runs_close(o->runs, &o->claim, o->end);
	o->kind->free(o->state);
	run_clear(&o->run);
	sodium_free(o);
}

static void
renew(struct open_run *o, uint64_t now)
{
	o->lease.until = MINIMUM(now + MAX_IDLE_SECONDS,
	    o->begun + MAX_AGE_SECONDS);
}

static int
admit(struct call *c, struct open_run *o, const struct run_description *d)
{
	enum larch_error error;

	/* So a thief's runs never keep the owner from changing logs. */
	o->claim.account = o->by == LARCH_BY_OWNER ? 0 : c->device.account;
	o->claim.refill = d->kind == RUN_PRESIGN;
	memcpy(o->claim.signer, c->request.signer, sizeof(o->claim.signer));
	if ((error = runs_open(c->service->runs, &o->claim,
	    BASE_WORK + o->work)) != LARCH_OK)
		return call_refuse(c, error, "too many runs");
	o->runs = c->service->runs;
	return 0;
}

static int
start(struct call *c, struct open_run *o, const struct run_description *d)
{
	int r;

	if ((r = o->kind->begin(c, d, &o->state, &o->work)) != 0 ||
	    (r = admit(c, o, d)) != 0)
		return r;
	if (run_begin(&o->run, d, &c->store->keyring->identity,
	    o->kind->protocol, o->state) != 0)
		return call_refuse(c, LARCH_ERR_MALFORMED, "no such run");
	larch_run_hello_of(&c->reply)->hello = o->run.hello;
	return 0;
}

static int
route_begin(struct call *c)
{
	const struct run_description *d =
	    &larch_run_begin_of(&c->request)->description;
	struct open_run *o;
	int r;

	session_set_lease(&c->exchange->session, NULL);
	if (run_party_find(d, c->store->keyring->log_id) < 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "this log is no party to the run");
	if ((o = sodium_malloc(sizeof(*o))) == NULL)
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	*o = (struct open_run){
		.lease.release = release, .end = RUNS_ABANDONED,
		.by = larch_route_signer(c->request.route),
		.begun = c->exchange->now, .kind = kinds[d->kind]
	};
	renew(o, c->exchange->now);
	if ((r = start(c, o, d)) != 0)
		release(&o->lease);
	else
		session_set_lease(&c->exchange->session, &o->lease);
	return r;
}

/* The connection's run, if the same key began it. */
static struct open_run *
find_run(struct call *c)
{
	struct session *session = &c->exchange->session;
	struct open_run *o;

	if (!session_check_lease(session, c->exchange->now) ||
	    session->lease->release != release)
		return NULL;
	o = (struct open_run *)session->lease;
	if (o->by != larch_route_signer(c->request.route) ||
	    memcmp(o->claim.signer, c->request.signer, LARCH_ID_LEN) != 0)
		return NULL;
	return o;
}

static int
take_step(struct call *c, struct open_run *o)
{
	const struct run_input *in = &larch_run_step_of(&c->request)->input;
	struct larch_run_answer *a = larch_run_answer_of(&c->reply);
	const struct run *run = &o->run;
	char text[LARCH_MAX_TEXT + 1];
	int r;

	if (run_step(&o->run, in, &a->output) != 0) {
		run_fault_format(text, &run->fault);
		return call_refuse(c, LARCH_ERR_CONFLICT, "%s", text);
	}
	if (in->round == 0 && o->kind->release != NULL &&
	    (r = o->kind->release(c, run)) != 0)
		return r;
	if (!run->done || run->self >= run->description.nlogs)
		return 0;
	if ((r = o->kind->install(c, run, o->state, a)) != 0)
		return r;
	a->finished = 1;
	memcpy(a->result.transcript, run->transcript, sizeof(run->transcript));
	run_result_sign(&a->result, run->id, &c->store->keyring->identity);
	return 0;
}

static int
route_step(struct call *c)
{
	struct open_run *o = find_run(c);
	int r;

	if (o == NULL)
		return call_refuse(c, LARCH_ERR_CONFLICT, "this connection has "
		    "no run: it has ended, or the connection was lost");
	/* The run stays as it is, and the carrier repeats the request. */
	if (o->work >= LONG_WORK && runs_enter(o->runs) != 0)
		return call_refuse(c, LARCH_ERR_BUSY, "logins come first");
	r = take_step(c, o);
	if (o->work >= LONG_WORK)
		runs_leave(o->runs);
	renew(o, c->exchange->now);
	if (r != 0 || o->run.done) {
		o->end = r != 0 ? RUNS_FAILED : RUNS_COMPLETED;
		session_set_lease(&c->exchange->session, NULL);
	}
	return r;
}

ROUTE_HANDLER(RUN_BEGIN) = {
	.flags = ROUTE_IF_ENROLLING,
	.run = route_begin,
};

ROUTE_HANDLER(RUN_STEP) = {
	.flags = ROUTE_IF_ENROLLING,
	.run = route_step,
};

ROUTE_HANDLER(OWNER_RUN_BEGIN) = {
	.run = route_begin,
};

ROUTE_HANDLER(OWNER_RUN_REPLACE) = {
	.run = route_begin,
};

ROUTE_HANDLER(OWNER_RUN_STEP) = {
	.run = route_step,
};

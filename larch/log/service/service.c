/* SPDX-License-Identifier: ISC */
/* Reads a request, runs its route's handler, and makes the reply. */

#include "includes.h"

#include <string.h>

#include "log.h"
#include "sshbuf.h"

#include "larch/log/service/call.h"
#include "larch/log/service/rate.h"
#include "larch/log/service/runs.h"
#include "larch/log/service/service.h"
#include "larch/log/service/witness.h"

#define BURST_SECONDS	10

/* An exchange costs its signer one more request for each so many bytes. */
#define BYTES_A_REQUEST	65536

#define DECLARE(name, path, signer, request, reply) \
	extern const struct route_handler route_handler_##name;
#define ROW(name, path, signer, request, reply)	&route_handler_##name,

LARCH_ROUTES(DECLARE)

static const struct route_handler * const handlers[LARCH_NROUTES] = {
	LARCH_ROUTES(ROW)
};

const struct limits service_default_limits = {
	.request_rate = 500,
	.login_rate = 50,
	.bad_proofs = 20,
	.setup_rate = 10,
	.presignatures = 2 * LARCH_MAX_BATCH,
	.legacies = 1024,
	.names = LARCH_MAX_NAMES,
	.devices = 32,
};

void
service_init(struct service *s, const struct limits *l)
{
	int i;

	s->limits = *l;
	s->requests = rate_new(l->request_rate,
	    (double)l->request_rate * BURST_SECONDS);
	s->logins = rate_new(l->login_rate,
	    (double)l->login_rate * BURST_SECONDS);
	s->bad_proofs = rate_new(l->bad_proofs / 60.0, l->bad_proofs);
	s->runs = runs_new(l->workers);
	for (i = 0; i < LOG_NSCHEMES; i++) {
		s->schemes[i] = log_schemes[i]->open == NULL ? NULL :
		    log_schemes[i]->open(l);
	}
}

void
service_start(struct service *s, const struct store *store,
    void (*prepare)(void))
{
	int i;

	for (i = 0; i < LOG_NSCHEMES; i++) {
		if (s->schemes[i] != NULL)
			log_schemes[i]->start(s->schemes[i], store, prepare);
	}
}

void
service_measure(const struct service *s, log_scheme_metric *metric, void *out)
{
	int i;

	for (i = 0; i < LOG_NSCHEMES; i++) {
		if (s->schemes[i] != NULL)
			log_schemes[i]->measure(s->schemes[i], metric, out);
	}
	runs_measure(s->runs, metric, out);
}

void
service_clear(struct service *s)
{
	int i;

	for (i = 0; i < LOG_NSCHEMES; i++) {
		if (s->schemes[i] != NULL)
			log_schemes[i]->close(s->schemes[i]);
	}
	rate_free(s->requests);
	rate_free(s->logins);
	rate_free(s->bad_proofs);
	runs_free(s->runs);
}

static int
dispatch(struct call *c, struct exchange *x)
{
	const struct route_handler *route = c->handler;
	int known = larch_route_signer(x->route) != LARCH_BY_NOBODY &&
	    !(route->flags & ROUTE_NEW_SIGNER);
	int r;

	if (sshbuf_len(x->request) > larch_route_max_request(x->route))
		return call_refuse(c, LARCH_ERR_TOO_LARGE, "this route takes "
		    "at most %zu bytes", larch_route_max_request(x->route));
	if ((r = larch_request_get(x->request, x->route,
	    c->store->keyring->log_id, &c->request)) != 0)
		return call_refuse(c, r == SSH_ERR_SIGNATURE_INVALID ?
		    LARCH_ERR_UNAUTHORIZED : LARCH_ERR_MALFORMED,
		    "%s", larch_err(r));
	if (known) {
		if ((r = witness_hear(c)) != 0 ||
		    (r = call_authenticate(c, 0)) != 0)
			return r;
		x->authenticated = 1;
		memcpy(x->signer, c->request.signer, sizeof(x->signer));
		if (!rate_allow(c->service->requests, x->signer, 1))
			return call_refuse(c, LARCH_ERR_RATE, "more than %u "
			    "requests a second",
			    c->service->limits.request_rate);
		if ((r = call_authorize(c, 0)) != 0)
			return r;
	}
	if (route->check != NULL && (r = route->check(c)) != 0)
		return r;
	if (!(route->flags & ROUTE_WRITES))
		return route->run(c);

	if ((r = call_begin(c)) == 0)
		r = route->run(c);
	if ((r = store_end(c->store, r)) == 0 && (route->flags & ROUTE_ERASES))
		db_scrub(c->store->db);
	return r;
}

void
service_refuse(struct exchange *x, enum larch_error error, const char *text)
{
	struct larch_reply reply = { .error = error };
	int r;

	x->error = error;
	strlcpy(x->detail, text, sizeof(x->detail));
	strlcpy(reply.text, text, sizeof(reply.text));
	sshbuf_reset(x->reply);
	if ((r = larch_reply_put(x->reply, &reply)) != 0)
		fatal_fr(r, "encode refusal");
}

void
service_handle(struct service *service, struct store *store,
    struct exchange *x)
{
	struct call c = { .service = service, .store = store, .exchange = x };
	size_t size = sshbuf_len(x->request);
	int r;

	c.handler = handlers[x->route];
	c.reply.route = x->route;
	if ((r = dispatch(&c, x)) == 0 &&
	    (r = larch_reply_put(x->reply, &c.reply)) != 0)
		db_fail(store->db, r, "cannot encode what is stored");
	if (r == LARCH_E_REFUSED)
		service_refuse(x, c.reply.error, c.reply.text);
	else if (r == DB_DUPLICATE)
		service_refuse(x, LARCH_ERR_CONFLICT, "that is already in use");
	else if (r == DB_FULL)
		service_refuse(x, LARCH_ERR_FULL, "the log cannot write");
	else if (r != 0)
		service_refuse(x, LARCH_ERR_STORAGE, r == DB_DOWN ?
		    "the log's database does not answer" :
		    "the log's database is damaged");
	c.cost += (size + sshbuf_len(x->reply)) / BYTES_A_REQUEST;
	if (x->authenticated && c.cost != 0)
		rate_charge(service->requests, x->signer, c.cost);
	/* The cause is for the operator alone. */
	if (r != 0 && r != LARCH_E_REFUSED)
		strlcpy(x->detail, db_error(store->db), sizeof(x->detail));
	larch_request_clear(&c.request);
	larch_reply_clear(&c.reply);
}

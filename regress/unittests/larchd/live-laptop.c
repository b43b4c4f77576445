/* SPDX-License-Identifier: ISC */
/* A device that signs live, and its owner. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "regress/unittests/larchd/live.h"

int
laptop_send_bytes(struct laptop *l, enum larch_route route, struct sshbuf *b)
{
	struct exchange x = { .route = route, .now = now, .request = b,
	    .reply = sshbuf_new(), .session = l->session };

	service_handle(l->service, &store, &x);
	l->session = x.session;
	larch_reply_clear(&reply);
	ASSERT_INT_EQ(larch_reply_get(x.reply, route, &reply), 0);
	sshbuf_free(x.request);
	sshbuf_free(x.reply);
	return reply.error;
}

int
laptop_send(struct laptop *l, const struct larch_request *req)
{
	struct sshbuf *b = sshbuf_new();

	ASSERT_INT_EQ(larch_request_put(b, req, l->pair.log,
	    &l->device.key), 0);
	return laptop_send_bytes(l, req->route, b);
}

void
laptop_invite(struct laptop *l)
{
	session_clear(&l->session);
	memset(l, 0, sizeof(*l));
	l->service = &service;
	new_owner(&l->owner);
	IS(invite(&l->device, NULL), OK);
	memcpy(l->pair.log, store.keyring->log_id, sizeof(l->pair.log));
	memcpy(l->pair.device, l->device.id, sizeof(l->pair.device));
}

void
laptop_enroll(struct laptop *l)
{
	IS(enroll(&l->device), OK);
	live_signer_init(&l->signer, &l->pair, l->device.archive.point,
	    l->device.share);
}

void
laptop_new(struct laptop *l)
{
	laptop_invite(l);
	laptop_enroll(l);
	IS(confirm(&l->device, &l->owner), OK);
}

void
laptop_new_ask(struct laptop *l)
{
	live_ask_from_key(&l->ask, &l->pair, laptop_commit_key());
}

int
laptop_ask(struct laptop *l)
{
	struct larch_request req = { .route = LARCH_LIVE_ASK };

	larch_live_ask_of(&req)->ask = &l->ask;
	return laptop_send(l, &req);
}

int
laptop_poll(struct laptop *l)
{
	struct larch_request req = { .route = LARCH_LIVE_OFFER };

	live_ask_hash(larch_live_setup_of(&req)->hash, &l->ask);
	return laptop_send(l, &req);
}

int
laptop_nonce(struct laptop *l)
{
	struct larch_request req = { .route = LARCH_LIVE_NONCE };

	memcpy(larch_live_setup_of(&req)->hash, l->public.context, HASH_LEN);
	return laptop_send(l, &req);
}

void
laptop_job(struct laptop *l, struct live_job *job)
{
	ASSERT_INT_EQ(live_job_read(job, &store, l->device.id), 0);
	ASSERT_INT_EQ(live_job_compute(job), 0);
}

void
laptop_finish(struct laptop *l, const struct live_job *job)
{
	ASSERT_INT_EQ(live_job_store(job, &store), 0);
	l->public.parameters = job->offer.parameters;
	l->public.device = l->ask.commit;
	memcpy(l->public.context, job->key.context, HASH_LEN);
}

void
laptop_set_up(struct laptop *l)
{
	static struct live_job job;

	laptop_new_ask(l);
	IS(laptop_ask(l), OK);
	laptop_job(l, &job);
	laptop_finish(l, &job);
}

void
laptop_tamper(const struct laptop *l, const char *sql)
{
	struct device d;

	ASSERT_INT_EQ(store_device_find(&second, l->device.id, 0, &d), 0);
	tamper(sql, DB_ARGS(DB_INT(d.number)));
}

void
laptop_suspend(const struct laptop *l)
{
	laptop_tamper(l, "UPDATE accounts SET suspended = 1 WHERE number = "
	    "(SELECT account FROM devices WHERE number = $1)");
}

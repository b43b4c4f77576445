/* SPDX-License-Identifier: ISC */
/* Signs a request, delivers it despite lost replies, and keeps pins fresh. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/device/client.h"
#include "larch/device/clock.h"
#include "larch/device/https.h"
#include "larch/device/memory.h"
#include "larch/wire/identity.h"

#define FIRST_PAUSE_MS	20
#define MAX_PAUSE_MS	500

/* Chunks and pages start small, and grow for as long as they are quick. */
#define MIN_PACE	2048
#define FIRST_PACE	(16 * 1024)
#define QUICK_MS	1000
#define SLOW_MS		5000

/* Every request that holds a secret is smaller than this, except a chunk. */
#define SMALL_REQUEST	4096

/* These messages are large, so on a slow link they need longer. */
static int
seconds_for(const struct larch_client *c, enum larch_route route)
{
	if (c->deadline == 0 && (route == LARCH_CHUNK ||
	    route == LARCH_RECORDS || route == LARCH_RECORDS_V2 ||
	    route == LARCH_OWNER_RECORDS_V2 || route == LARCH_LIVE_ASK ||
	    route == LARCH_LIVE_OFFER || route == LARCH_RUN_STEP ||
	    route == LARCH_OWNER_RUN_STEP))
		return 3 * larch_timeout();
	return larch_timeout();
}

static int
other_key(struct larch_client *c)
{
	return larch_fail(c->notice, "The log at %s has another key than the "
	    "one pinned for it, so nothing was sent. Someone may be "
	    "impersonating it: ask its operator. If the log was set up anew, "
	    "enrol again with a new invitation.", c->log->url);
}

static int
proxy_failed(struct larch_client *c, const struct https_post *post)
{
	const struct https_proxy *proxy = post->proxy;

	if (post->proxy_status == 407)
		return larch_fail(c->notice, "The proxy %s, from $%s, wants a "
		    "valid user name and password (HTTP status 407). Put them "
		    "into $%s, or add the log's host to $no_proxy.",
		    proxy->address, proxy->variable, proxy->variable);
	if (post->proxy_status != 0)
		return larch_fail(c->notice, "The proxy %s, from $%s, did not "
		    "connect to %s (HTTP status %ld). Ask the proxy's "
		    "operator, or add the log's host to $no_proxy.",
		    proxy->address, proxy->variable, c->log->url,
		    post->proxy_status);
	return larch_fail(c->notice, "The proxy %s, from $%s, gave no "
	    "connection to %s: %s. Check $%s, or add the log's host to "
	    "$no_proxy.", proxy->address, proxy->variable, c->log->url,
	    post->failure, proxy->variable);
}

static int
no_answer(struct larch_client *c, const struct https_post *post, int seconds)
{
	c->unreachable = 1;
	if (larch_cancel_wait(c->cancel, 0))
		return larch_fail(c->notice, "The log at %s did not answer in "
		    "time.", c->log->url);
	if (post->proxy != NULL)
		return proxy_failed(c, post);
	if (post->timed_out)
		return larch_fail(c->notice, "The log at %s did not answer "
		    "within %d seconds. Check your network and try again, or "
		    "ask its operator.", c->log->url, seconds);
	return larch_fail(c->notice, "Cannot reach the log at %s: %s. Check "
	    "your network and try again, or ask its operator whether larchd "
	    "is running.", c->log->url, post->failure);
}

static int
not_a_reply(struct larch_client *c, const struct https_post *post)
{
	return larch_fail(c->notice, "The log at %s sent something that is "
	    "not a larch reply (HTTP status %ld). Try again, or ask its "
	    "operator.", c->log->url, post->status);
}

static int
take_identity(struct larch_client *c, const struct larch_identity *identity,
    const u_char challenge[LARCH_HASH_LEN], u_char *learnt)
{
	u_char id[LARCH_HASH_LEN];

	larch_log_id(identity->public, id);
	if (larch_identity_verify(identity, learnt != NULL ? id : c->log->id,
	    challenge) != 0)
		return other_key(c);
	if (learnt != NULL)
		memcpy(learnt, id, sizeof(id));
	*c->pins = identity->tls;
	c->recheck_pins = 0;
	return 0;
}

/*
 * Sets the pins to what the log's identity key vouches for. Returns the
 * result of the post, or HTTPS_CANCELLED with a notice. Unless "learnt" is
 * NULL, any identity will do, and its id is stored there.
 */
static enum https_result
fetch_pins(struct larch_client *c, struct https_post *outer, u_char *learnt)
{
	struct larch_request req = { .route = LARCH_IDENTITY };
	struct larch_reply rep;
	struct sshbuf *request = sshbuf_new();
	struct https_post post = {
		.path = larch_route_path(req.route), .request = request,
		.reply = outer->reply, .timeout_ms = outer->timeout_ms,
		.cancel = c->cancel
	};
	enum https_result result = HTTPS_CANCELLED;

	randombytes_buf(req.challenge, sizeof(req.challenge));
	if (request == NULL ||
	    larch_request_put(request, &req, NULL, NULL) != 0)
		larch_warn(c->notice, "Out of memory.");
	else if (https_post(c->https, &post) != HTTPS_OK) {
		outer->failure = post.failure;
		outer->timed_out = post.timed_out;
		outer->proxy = post.proxy;
		outer->proxy_status = post.proxy_status;
		result = HTTPS_UNSENT;
	} else if (larch_reply_get(post.reply, req.route, &rep) != 0 ||
	    rep.error != LARCH_OK) {
		/* Anyone may have sent this, so none of it is shown. */
		if (post.status == 429 || post.status == 503) {
			outer->failure = "it is busy";
			outer->timed_out = 0;
			outer->proxy = NULL;
			result = HTTPS_LOST;
		} else if (learnt != NULL)
			not_a_reply(c, &post);
		else
			other_key(c);
	} else if (take_identity(c, &rep.identity, req.challenge, learnt) == 0)
		result = HTTPS_OK;
	sshbuf_free(request);
	return result;
}

static enum https_result
post_pinned(struct larch_client *c, struct https_post *post, int64_t deadline)
{
	enum https_result result;

	post->timeout_ms = deadline - larch_now_ms();
	if (c->pins->count != 0 && !c->recheck_pins &&
	    (result = https_post(c->https, post)) != HTTPS_OTHER_KEY)
		return result;
	post->timeout_ms = deadline - larch_now_ms();
	if ((result = fetch_pins(c, post, NULL)) != HTTPS_OK)
		return result;
	post->timeout_ms = deadline - larch_now_ms();
	return https_post(c->https, post);
}

static int
passing(enum larch_error error)
{
	return error == LARCH_ERR_BUSY || error == LARCH_ERR_STORAGE ||
	    error == LARCH_ERR_RATE;
}

static int
deliver(struct larch_client *c, struct https_post *post, enum larch_route route,
    struct larch_reply *rep)
{
	int seconds = seconds_for(c, route), pause = FIRST_PAUSE_MS, last;
	int64_t deadline = c->deadline != 0 ? c->deadline :
	    larch_deadline_ms(seconds);
	enum https_result result;

	for (;;) {
		result = post_pinned(c, post, deadline);
		last = larch_now_ms() + pause + MAX_PAUSE_MS >= deadline;
		if (result == HTTPS_CANCELLED)
			return -1;
		if (result == HTTPS_OTHER_KEY)
			return other_key(c);
		if (result != HTTPS_OK) {
			/* A log that is plainly down is not waited for. */
			if (last || (result == HTTPS_UNSENT &&
			    pause == FIRST_PAUSE_MS))
				return no_answer(c, post, seconds);
		} else if (larch_reply_get(post->reply, route, rep) != 0) {
			if (last || post->status < 500)
				return not_a_reply(c, post);
		} else if (last || !passing(rep->error))
			return 0;
		if (larch_cancel_wait(c->cancel, pause))
			return no_answer(c, post, seconds);
		pause = 2 * pause < MAX_PAUSE_MS ? 2 * pause : MAX_PAUSE_MS;
	}
}

static size_t
pace(const struct larch_client *c)
{
	return c->pace != 0 ? c->pace : FIRST_PACE;
}

static void
adjust_pace(struct larch_client *c, size_t bytes, int64_t ms)
{
	/* A small exchange says nothing about the speed of the link. */
	if (bytes < pace(c) / 2)
		return;
	if (ms < QUICK_MS && pace(c) < LARCH_MAX_REPLY)
		c->pace = 4 * pace(c);
	else if (ms > SLOW_MS && pace(c) > MIN_PACE)
		c->pace = pace(c) / 2;
}

uint32_t
larch_client_fit(const struct larch_client *c, size_t size, uint32_t max)
{
	size_t count = pace(c) / size;

	return count < 1 ? 1 : count < max ? count : max;
}

static int
open_https(struct larch_client *c)
{
	c->unreachable = 0;
	if (c->https == NULL && (c->https = https_new(c->log->url)) == NULL)
		return larch_fail(c->notice, "Cannot set up libcurl, which "
		    "must be 7.80 or later and have TLS 1.3.");
	return 0;
}

int
larch_client_learn(struct larch_client *c, u_char id[LARCH_HASH_LEN])
{
	struct https_post post = {
		.timeout_ms = c->deadline != 0 ? c->deadline - larch_now_ms() :
		    1000L * larch_timeout()
	};
	enum https_result result;

	if (open_https(c) != 0)
		return -1;
	if ((post.reply = sshbuf_new()) == NULL)
		return larch_fail(c->notice, "Out of memory.");
	result = fetch_pins(c, &post, id);
	sshbuf_free(post.reply);
	if (result == HTTPS_OK)
		return 0;
	return result == HTTPS_CANCELLED ? -1 :
	    no_answer(c, &post, larch_timeout());
}

int
larch_exchange(struct larch_client *c, const struct larch_request *req,
    struct larch_reply *rep)
{
	struct sshbuf *request = larch_memory_buffer(
	    req->route == LARCH_CHUNK ? LARCH_MAX_REQUEST : SMALL_REQUEST);
	struct https_post post = {
		.path = larch_route_path(req->route), .request = request,
		.reply = sshbuf_new(), .pins = c->pins, .head = &c->head,
		.before_send = c->before_send, .arg = c->arg,
		.cancel = c->cancel
	};
	int64_t start = larch_now_ms();
	int r = SSH_ERR_ALLOC_FAIL;

	memset(rep, 0, sizeof(*rep));
	if (open_https(c) != 0)
		r = -1;
	else if (request == NULL || post.reply == NULL ||
	    (r = larch_request_put(request, req, c->log->id, c->key)) != 0)
		r = larch_fail(c->notice, "Cannot make a request: %s.",
		    larch_err(r));
	else if ((r = deliver(c, &post, req->route, rep)) == 0)
		adjust_pace(c, sshbuf_len(request) + sshbuf_len(post.reply),
		    larch_now_ms() - start);
	if (r == 0 && rep->error != LARCH_OK)
		c->refusal = rep->error;
	sshbuf_free(request);
	sshbuf_free(post.reply);
	return r;
}

int
larch_call(struct larch_client *c, const struct larch_request *req,
    struct larch_reply *rep)
{
	struct larch_reply empty;

	if (rep == NULL)
		rep = &empty;
	if (larch_exchange(c, req, rep) != 0)
		return -1;
	return rep->error == LARCH_OK ? 0 : larch_refused(c, rep);
}

int
larch_call_either(struct larch_client *c, struct larch_request *req,
    enum larch_route older, struct larch_reply *rep)
{
	if (!c->old_log) {
		if (larch_exchange(c, req, rep) != 0)
			return -1;
		if (rep->error == LARCH_OK)
			return 0;
		if (rep->error != LARCH_ERR_NOT_FOUND)
			return larch_refused(c, rep);
		c->old_log = 1;
	}
	req->route = older;
	return larch_call(c, req, rep);
}

void
larch_client_close(struct larch_client *c)
{
	https_free(c->https);
	c->https = NULL;
}

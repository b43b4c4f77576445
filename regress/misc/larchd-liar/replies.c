/* SPDX-License-Identifier: ISC */
/*
 * Lies that suit any route. WHERE is its path.
 *
 *	refuse		with the error NUMBER
 *	truncate	the reply lacks its last byte
 *	replay		it is the route's last honest reply
 *	forget		it is true, but the transaction was rolled back
 *	delay		it is NUMBER milliseconds late
 *	hang		it is held back for as long as the lie lasts
 *	drip		the same, but a byte of it leaves now and then
 */

#include "includes.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>

#include "log.h"
#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/log/service/service.h"
#include "larch/log/store/store.h"
#include "regress/misc/larchd-liar/lies.h"

#define TICK_US	100000

WRAP(service_handle);
WRAP(store_end);
WRAP(evhttp_send_reply);

/* A reply that is being held back. */
struct held {
	struct evhttp_request *http;
	struct event_base *base;
	int status;
	struct evbuffer *rest;		/* NULL unless it drips */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sshbuf *last_replies[LARCH_NROUTES];

static _Thread_local const char *serving;	/* the request's path */

static void
replace(struct sshbuf *to, const struct sshbuf *from)
{
	sshbuf_reset(to);
	if (sshbuf_putb(to, from) != 0)
		fatal_f("out of memory");
}

static void
replay_or_keep(struct exchange *x)
{
	struct sshbuf **last = &last_replies[x->route];

	pthread_mutex_lock(&lock);
	if (*last != NULL && lie_on_route("replay", serving, NULL))
		replace(x->reply, *last);
	else if (x->error == LARCH_OK) {
		if (*last == NULL && (*last = sshbuf_new()) == NULL)
			fatal_f("out of memory");
		replace(*last, x->reply);
	}
	pthread_mutex_unlock(&lock);
}

void
__wrap_service_handle(struct service *s, struct store *store,
    struct exchange *x)
{
	uint32_t error, ms;

	/* An honest log would lock itself on seeing a record that it forgot. */
	memset(&x->shown, 0, sizeof(x->shown));
	serving = larch_route_path(x->route);
	if (lie_on_route("delay", serving, &ms))
		poll(NULL, 0, (int)ms);
	if (lie_on_route("refuse", serving, &error))
		service_refuse(x, error, "it is the other logs that lie");
	else
		__real_service_handle(s, store, x);
	replay_or_keep(x);
	if (lie_on_route("truncate", serving, NULL) &&
	    sshbuf_consume_end(x->reply, 1) != 0)
		fatal_f("the reply is empty");
	serving = NULL;
}

int
__wrap_store_end(struct store *store, int r)
{
	if (r != 0 || serving == NULL || !lie_on_route("forget", serving, NULL))
		return __real_store_end(store, r);
	(void)__real_store_end(store, LARCH_E_REFUSED);
	return 0;
}

static int
holds(struct evhttp_request *http, const char *how)
{
	const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(http);

	return evhttp_request_get_connection(http) != NULL && uri != NULL &&
	    lie_on_route(how, evhttp_uri_get_path(uri), NULL);
}

/* The last byte stays, so that even a short reply never ends. */
static void
drip(struct held *h)
{
	struct evbuffer *byte = evbuffer_new();

	if (byte == NULL)
		fatal_f("out of memory");
	if (evbuffer_get_length(h->rest) > 1)
		evbuffer_remove_buffer(h->rest, byte, 1);
	evhttp_send_reply_chunk(h->http, byte);
	evbuffer_free(byte);
}

static void
tick(evutil_socket_t fd, short what, void *arg)
{
	const struct timeval pause = { .tv_usec = TICK_US };
	struct held *h = arg;

	if (holds(h->http, h->rest == NULL ? "hang" : "drip")) {
		if (h->rest != NULL)
			drip(h);
		if (event_base_once(h->base, -1, EV_TIMEOUT, tick, h,
		    &pause) != 0)
			fatal_f("cannot set a timer");
		return;
	}
	if (h->rest == NULL)
		__real_evhttp_send_reply(h->http, h->status, NULL, NULL);
	else {
		evhttp_send_reply_chunk(h->http, h->rest);
		evhttp_send_reply_end(h->http);
		evbuffer_free(h->rest);
	}
	free(h);
}

void
__wrap_evhttp_send_reply(struct evhttp_request *http, int status,
    const char *reason, struct evbuffer *body)
{
	int drips = holds(http, "drip");
	struct held *h;

	if (!drips && !holds(http, "hang")) {
		__real_evhttp_send_reply(http, status, reason, body);
		return;
	}
	h = xcalloc(1, sizeof(*h));
	h->http = http;
	h->base = evhttp_connection_get_base(
	    evhttp_request_get_connection(http));
	h->status = status;
	if (drips) {
		if ((h->rest = evbuffer_new()) == NULL ||
		    evbuffer_add_buffer(h->rest,
		    evhttp_request_get_output_buffer(http)) != 0)
			fatal_f("out of memory");
		evhttp_send_reply_start(http, status, reason);
	}
	tick(-1, 0, h);
}

/* SPDX-License-Identifier: ISC */
/* Keeps slow and idle connections from starving the rest. */

#include "includes.h"

#include <sys/socket.h>

#include <arpa/inet.h>
#include <netinet/in.h>

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>

#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/log/net/conn.h"

/* Bounds what a client can send ahead of the reply that it awaits. */
#define MAX_UNREAD	(LARCH_MAX_LARGE_REQUEST + 16384)

/* A connection that moves this many bytes a second is slow, but not stuck. */
#define MIN_RATE	1000
/* More than a reply and the next request take, with TLS's overhead. */
#define MAX_EXCHANGE \
	(2 * (uint64_t)(LARCH_MAX_REPLY + LARCH_MAX_LARGE_REQUEST))

/* An IPv4 address, or an IPv6 /64, since one machine often has a whole /64. */
struct source {
	LIST_ENTRY(source) link;
	u_char prefix[LARCH_ADDRESS_LEN];
	u_int open, in_service;
};

static struct source *
source_of(struct conns *all, const struct conn *c, int ipv6)
{
	u_char prefix[LARCH_ADDRESS_LEN] = { 0 };
	struct source *s;

	memcpy(prefix, c->address, ipv6 ? 8 : sizeof(prefix));
	LIST_FOREACH(s, &all->sources, link) {
		if (memcmp(s->prefix, prefix, sizeof(prefix)) == 0)
			return s;
	}
	s = xcalloc(1, sizeof(*s));
	memcpy(s->prefix, prefix, sizeof(prefix));
	LIST_INSERT_HEAD(&all->sources, s, link);
	return s;
}

static void
set_in_service(struct conn *c, int yes)
{
	c->source->in_service += yes - c->in_service;
	c->all->in_service += yes - c->in_service;
	c->in_service = yes;
}

static void
uncount(struct conn *c)
{
	if (c->source == NULL)
		return;
	set_in_service(c, 0);
	evtimer_del(c->timer);
	TAILQ_REMOVE(&c->all->list, c, link);
	c->all->open--;
	if (--c->source->open == 0) {
		LIST_REMOVE(c->source, link);
		free(c->source);
	}
	c->source = NULL;
}

/* Shuts the socket down. evhttp then sees its end, and frees the connection. */
static void
drop(struct conn *c)
{
	uncount(c);
	(void)shutdown(SSL_get_fd(c->ssl), SHUT_RDWR);
	bufferevent_setwatermark(c->bev, EV_READ, 0, 0);
}

/*
 * Drops a connection whose input buffer is full. No valid request is that
 * large, and evhttp would wait for ever.
 */
static void
on_input(struct evbuffer *input, const struct evbuffer_cb_info *info, void *ctx)
{
	struct conn *c = ctx;

	if (info->n_added > 0 && evbuffer_get_length(input) >= MAX_UNREAD &&
	    c->source != NULL)
		drop(c);
}

/* Drops the longest waiting connection of the source that has the most. */
static void
make_room(struct conns *all)
{
	struct conn *c, *victim = NULL;

	TAILQ_FOREACH(c, &all->list, link) {
		if (!c->in_service &&
		    (victim == NULL || c->source->open > victim->source->open))
			victim = c;
	}
	if (victim != NULL) {
		all->displaced++;
		drop(victim);
	}
}

static void
admit(struct conn *c)
{
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} peer = { .v6 = { 0 } };
	struct conns *all = c->all;
	socklen_t len = sizeof(peer);
	int ipv6 = 0, fd = SSL_get_fd(c->ssl);

	if (getpeername(fd, &peer.any, &len) == -1) {
		drop(c);
		return;
	}
	if (peer.any.sa_family == AF_INET) {
		memset(c->address + 10, 0xff, 2);
		memcpy(c->address + 12, &peer.v4.sin_addr, 4);
	} else {
		memcpy(c->address, &peer.v6.sin6_addr, sizeof(c->address));
		ipv6 = !IN6_IS_ADDR_V4MAPPED(&peer.v6.sin6_addr);
	}
	inet_ntop(ipv6 ? AF_INET6 : AF_INET, c->address + (ipv6 ? 0 : 12),
	    c->name, sizeof(c->name));
	set_nodelay(fd);

	if (all->open >= all->max)
		make_room(all);
	all->accepted++;
	all->open++;
	c->source = source_of(all, c, ipv6);
	c->source->open++;
	TAILQ_INSERT_TAIL(&all->list, c, link);
	conn_wait(c);
}

static uint64_t
bytes_moved(const struct conn *c)
{
	return BIO_number_read(SSL_get_rbio(c->ssl)) +
	    BIO_number_written(SSL_get_wbio(c->ssl));
}

static void
start_timer(struct conn *c)
{
	struct timeval timeout = { .tv_sec = c->all->timeout };

	c->bytes_at_timer = bytes_moved(c);
	evtimer_add(c->timer, &timeout);
}

/* A large request or reply on a slow link gets more time while it moves. */
static int
is_progressing(const struct conn *c)
{
	uint64_t now = bytes_moved(c);

	return now - c->bytes_at_wait <= MAX_EXCHANGE &&
	    now - c->bytes_at_timer >= (uint64_t)MIN_RATE * c->all->timeout;
}

static void
on_timer(evutil_socket_t fd, short what, void *ctx)
{
	struct conn *c = ctx;

	if (c->source == NULL)
		admit(c);
	else if (session_check_lease(&c->session, time(NULL)) ||
	    is_progressing(c))
		start_timer(c);
	else {
		c->all->timed_out++;
		drop(c);
	}
}

/* evhttp has no callback for every connection's end, but it frees the SSL. */
static void
on_ssl_free(void *ssl, void *ptr, CRYPTO_EX_DATA *data, int index, long argl,
    void *argp)
{
	struct conn *c = ptr;

	if (c == NULL)
		return;
	uncount(c);
	session_clear(&c->session);
	event_free(c->timer);
	free(c);
}

void
conns_init(struct conns *all, const struct tls *tls, u_int max, u_int timeout)
{
	*all = (struct conns){ .tls = tls, .max = max, .timeout = timeout };
	TAILQ_INIT(&all->list);
	LIST_INIT(&all->sources);
	if ((all->ssl_index = SSL_get_ex_new_index(0, NULL, NULL, NULL,
	    on_ssl_free)) == -1)
		fatal_f("out of memory");
}

struct bufferevent *
conn_new(struct event_base *base, void *ctx)
{
	struct conn *c = xcalloc(1, sizeof(*c));

	c->all = ctx;
	/*
	 * Failure is fatal: if we returned NULL, evhttp would go on without
	 * TLS.
	 */
	if ((c->ssl = SSL_new(c->all->tls->ctx)) == NULL ||
	    (c->timer = evtimer_new(base, on_timer, c)) == NULL ||
	    !SSL_set_ex_data(c->ssl, c->all->ssl_index, c) ||
	    (c->bev = bufferevent_openssl_socket_new(base, -1, c->ssl,
	    BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)) == NULL ||
	    evbuffer_add_cb(bufferevent_get_input(c->bev), on_input, c) == NULL)
		fatal_f("out of memory");
	bufferevent_openssl_set_allow_dirty_shutdown(c->bev, 1);
	bufferevent_setwatermark(c->bev, EV_READ, 0, MAX_UNREAD);
	/* evhttp attaches the socket after we return; the timer admits it. */
	event_active(c->timer, EV_TIMEOUT, 0);
	return c->bev;
}

struct conn *
conn_of(struct conns *all, struct evhttp_request *req)
{
	struct evhttp_connection *hc = evhttp_request_get_connection(req);
	struct conn *c;

	if (hc == NULL)
		return NULL;
	c = SSL_get_ex_data(bufferevent_openssl_get_ssl(
	    evhttp_connection_get_bufferevent(hc)), all->ssl_index);
	return c->source != NULL ? c : NULL;
}

int
conn_serve(struct conn *c)
{
	if (c->all->in_service >= c->all->max / 2 ||
	    c->source->in_service >= c->all->max / 4)
		return -1;
	set_in_service(c, 1);
	evtimer_del(c->timer);
	return 0;
}

void
conn_wait(struct conn *c)
{
	set_in_service(c, 0);
	(void)session_check_lease(&c->session, time(NULL));
	start_timer(c);
	c->bytes_at_wait = c->bytes_at_timer;
	TAILQ_REMOVE(&c->all->list, c, link);
	TAILQ_INSERT_TAIL(&c->all->list, c, link);
}

/* SPDX-License-Identifier: ISC */
/* Keeps slow and idle connections from starving the rest. */

#include "includes.h"

#include <sys/socket.h>

#include <arpa/inet.h>
#include <netinet/in.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>

#include "log.h"
#include "match.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/log/net/conn.h"
#include "larch/log/net/proxy.h"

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

/* As much of a balancer's PROXY header as has come. */
struct preamble {
	struct event *readable;
	u_char bytes[PROXY_MAX_HEADER];
	size_t len;
};

static int
is_ipv6(const struct conn *c)
{
	struct in6_addr address;

	memcpy(&address, c->address, sizeof(address));
	return !IN6_IS_ADDR_V4MAPPED(&address);
}

static struct source *
source_of(struct conns *all, const struct conn *c)
{
	u_char prefix[LARCH_ADDRESS_LEN] = { 0 };
	struct source *s;

	memcpy(prefix, c->address, is_ipv6(c) ? 8 : sizeof(prefix));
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

/* Names the connection by its address, and counts it with that source. */
static void
join_source(struct conn *c)
{
	if (is_ipv6(c))
		inet_ntop(AF_INET6, c->address, c->name, sizeof(c->name));
	else
		inet_ntop(AF_INET, c->address + 12, c->name, sizeof(c->name));
	c->source = source_of(c->all, c);
	c->source->open++;
}

static void
leave_source(struct conn *c)
{
	if (--c->source->open == 0) {
		LIST_REMOVE(c->source, link);
		free(c->source);
	}
	c->source = NULL;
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
	leave_source(c);
}

static void
free_preamble(struct conn *c)
{
	if (c->preamble != NULL)
		event_free(c->preamble->readable);
	free(c->preamble);
	c->preamble = NULL;
}

/* Hands the socket back to TLS, if a PROXY header was holding that up. */
static void
end_preamble(struct conn *c)
{
	if (c->preamble == NULL)
		return;
	free_preamble(c);
	bufferevent_enable(c->bev, EV_READ);
}

/* Shuts the socket down. evhttp then sees its end, and frees the connection. */
static void
drop(struct conn *c)
{
	uncount(c);
	(void)shutdown(SSL_get_fd(c->ssl), SHUT_RDWR);
	bufferevent_setwatermark(c->bev, EV_READ, 0, 0);
	end_preamble(c);
}

/* It peeks first, so that what follows the header stays there for TLS. */
static void
on_preamble(evutil_socket_t fd, short what, void *ctx)
{
	struct conn *c = ctx;
	struct preamble *p = c->preamble;
	struct proxy_header header;
	enum proxy_result result;
	ssize_t n;

	n = recv(fd, p->bytes + p->len, sizeof(p->bytes) - p->len, MSG_PEEK);
	if (n == -1 && (errno == EAGAIN || errno == EINTR))
		return;
	if (n <= 0) {
		drop(c);
		return;
	}
	if ((result = proxy_parse(&header, p->bytes, p->len + n)) == PROXY_DONE)
		n = header.len - p->len;
	if (result == PROXY_BAD)
		error("%s is in --proxy-protocol-from, but sent no valid PROXY "
		    "header", c->name);
	if (result == PROXY_BAD || recv(fd, p->bytes + p->len, n, 0) != n) {
		drop(c);
		return;
	}
	p->len += n;
	if (result == PROXY_MORE)
		return;
	if (header.has_address) {
		leave_source(c);
		memcpy(c->address, header.address, sizeof(c->address));
		join_source(c);
	}
	end_preamble(c);
}

/* The loop has not polled this socket yet, so TLS has read nothing from it. */
static void
start_preamble(struct conn *c, int fd)
{
	bufferevent_disable(c->bev, EV_READ | EV_WRITE);
	c->preamble = xcalloc(1, sizeof(*c->preamble));
	if ((c->preamble->readable = event_new(bufferevent_get_base(c->bev), fd,
	    EV_READ | EV_PERSIST, on_preamble, c)) == NULL)
		fatal_f("out of memory");
	if (event_add(c->preamble->readable, NULL) == -1)
		drop(c);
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
	int fd = SSL_get_fd(c->ssl);

	if (getpeername(fd, &peer.any, &len) == -1) {
		drop(c);
		return;
	}
	if (peer.any.sa_family == AF_INET) {
		memset(c->address + 10, 0xff, 2);
		memcpy(c->address + 12, &peer.v4.sin_addr, 4);
	} else
		memcpy(c->address, &peer.v6.sin6_addr, sizeof(c->address));
	set_nodelay(fd);

	if (all->open >= all->max)
		make_room(all);
	all->accepted++;
	all->open++;
	join_source(c);
	TAILQ_INSERT_TAIL(&all->list, c, link);
	conn_wait(c);
	if (all->proxy_from != NULL &&
	    addr_match_cidr_list(c->name, all->proxy_from) == 1)
		start_preamble(c, fd);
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
	free_preamble(c);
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

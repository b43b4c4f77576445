/* SPDX-License-Identifier: ISC */
/*
 * Keeps slow and idle connections from starving the rest. Each has a deadline
 * for its next request, which is put off while data keeps moving, or while its
 * session has a lease. A newcomer displaces one when there is no room.
 *
 * A balancer's connection counts as the balancer's until its PROXY header has
 * come, and from then on as that of the client that the header names.
 */

#ifndef LARCH_LOG_NET_CONN_H
#define LARCH_LOG_NET_CONN_H

#include "openbsd-compat/sys-queue.h"

#include "larch/log/net/tls.h"
#include "larch/log/service/session.h"

struct event_base;
struct evhttp_request;

struct conn {
	u_char address[LARCH_ADDRESS_LEN];
	char name[INET6_ADDRSTRLEN];
	struct session session;	/* empty while a request has it */

	/* Private. */
	TAILQ_ENTRY(conn) link;
	struct conns *all;
	struct source *source;	/* NULL unless it is counted */
	struct event *timer;
	struct preamble *preamble;	/* while a PROXY header is due */
	SSL *ssl;
	struct bufferevent *bev;
	uint64_t bytes_at_wait, bytes_at_timer;	/* totals at each start */
	int in_service;
};

struct conns {
	const struct tls *tls;
	const char *proxy_from;		/* balancers, in CIDR; or NULL */
	u_int max, timeout;

	u_int open, in_service;
	uint64_t accepted, displaced, timed_out;

	/* Private. */
	TAILQ_HEAD(, conn) list;	/* the longest waiting first */
	LIST_HEAD(, source) sources;
	int ssl_index;
};

void	conns_init(struct conns *, const struct tls *, u_int max,
	    u_int timeout);

/* For evhttp_set_bevcb(), with a struct conns. */
struct bufferevent *conn_new(struct event_base *, void *);

/* NULL if the connection is gone or going. */
struct conn *conn_of(struct conns *, struct evhttp_request *);

/*
 * Protects a connection while its request is served. Returns -1 if too many
 * are already, in all or from its source.
 */
int	conn_serve(struct conn *);

/* Starts the wait for its next request. */
void	conn_wait(struct conn *);

#endif /* LARCH_LOG_NET_CONN_H */

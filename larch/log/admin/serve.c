/* SPDX-License-Identifier: ISC */
/* "larchd serve": starting, periodic upkeep, and stopping. */

#include "includes.h"

#include <sys/resource.h>
#include <sys/socket.h>

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <event2/thread.h>

#include "canohost.h"
#include "log.h"
#include "match.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/log/admin/larchd.h"
#include "larch/log/net/memory.h"
#include "larch/log/net/output.h"
#include "larch/log/net/server.h"

#define MAX_HEADERS	8192
#define BACKLOG		512
#define TICK_MS		1000
#define STOP_TICK_MS	50	/* also lets the last replies leave */

/*
 * Announces our TLS key to every larchd on this database. That also shows
 * whether the database works.
 */
struct upkeep {
	struct job job;
	u_char pin[LARCH_HASH_LEN];
	u_char announced[LARCH_HASH_LEN];
	char error[1024];
	int running, result, rolled_back;
	uint64_t locked;
};

static struct server server;
static struct upkeep upkeep;
static struct evhttp_bound_socket *bound, *monitor_bound;
static struct event *ticker;

static void
upkeep_work(struct job *job, struct store *store)
{
	int r = store_upkeep(store, &upkeep.rolled_back);

	if (r == 0)
		r = store_accounts_locked(store, &upkeep.locked);
	if (r == 0 &&
	    memcmp(upkeep.announced, upkeep.pin, sizeof(upkeep.pin)) != 0)
		r = store_tls_withdraw(store, upkeep.announced);
	if (r == 0) {
		memcpy(upkeep.announced, upkeep.pin, sizeof(upkeep.pin));
		r = store_tls_announce(store, upkeep.pin, time(NULL));
	}
	upkeep.result = r;
	strlcpy(upkeep.error, db_error(store->db), sizeof(upkeep.error));
}

static void
upkeep_done(struct job *job)
{
	if (upkeep.result != 0 && server.metrics.database_up)
		error("the database has failed: %s", upkeep.error);
	else if (upkeep.result == 0 && !server.metrics.database_up)
		logit("the database works again");
	server.metrics.database_up = upkeep.result == 0;
	if (upkeep.rolled_back && !server.metrics.rolled_back)
		error("the log has gone back in time, so as after a restore no "
		    "device signs until its owner runs \"ssh-larch approve "
		    "--owner --restored\" or approves a refill; tell the "
		    "owners, then run \"larchd acknowledge\"");
	server.metrics.rolled_back = upkeep.rolled_back;
	server.metrics.locked = upkeep.locked;
	upkeep.running = 0;
}

static void
upkeep_start(void)
{
	if (upkeep.running || server.stopping)
		return;
	upkeep.running = 1;
	memcpy(upkeep.pin, server.tls.pin, sizeof(upkeep.pin));
	pool_submit(server.pool, &upkeep.job);
}

static void
reload(evutil_socket_t sig, short what, void *ctx)
{
	if (tls_load(&server.tls) == 0)
		logit("loaded the TLS key in %s", server.tls.key);
	upkeep_start();
}

static void
tick_every(int ms)
{
	struct timeval tv = { ms / 1000, ms % 1000 * 1000L };

	event_add(ticker, &tv);
}

/* If this line is dropped too, the next tick tries again. */
static void
report_dropped_lines(void)
{
	static uint64_t reported;
	uint64_t dropped = output_dropped();

	if (dropped == reported)
		return;
	error("standard error was not read: %llu lines dropped so far",
	    (unsigned long long)dropped);
	reported = dropped;
}

static void
tick(evutil_socket_t fd, short what, void *ctx)
{
	static int quiet;

	if (server.stopping) {
		if (pool_pending(server.pool) == 0 && quiet++)
			event_base_loopbreak(server.base);
		return;
	}
	evconnlistener_enable(evhttp_bound_socket_get_listener(bound));
	if (monitor_bound != NULL)
		evconnlistener_enable(
		    evhttp_bound_socket_get_listener(monitor_bound));
	report_dropped_lines();
	if (tls_changed(&server.tls))
		reload(0, 0, NULL);
	upkeep_start();
}

static void
stop(evutil_socket_t sig, short what, void *ctx)
{
	if (server.stopping)
		return;
	logit("stopping on signal %d", (int)sig);
	server.stopping = 1;
	evhttp_del_accept_socket(server.http, bound);
	tick_every(STOP_TICK_MS);
}

/* With no descriptor left, accept() would spin. The next tick resumes it. */
static void
accept_failed(struct evconnlistener *listener, void *ctx)
{
	error("cannot accept a connection: %s", strerror(errno));
	evconnlistener_disable(listener);
}

static void
library_message(int severity, const char *text)
{
	error("libevent: %s", text);
}

static int
listen_on(const char *option, const char *where)
{
	struct addrinfo *ai, hints = { .ai_socktype = SOCK_STREAM,
	    .ai_flags = AI_PASSIVE | AI_NUMERICSERV };
	char *copy = xstrdup(where), *port = copy, *host = hpdelim(&port);
	int fd, r;

	if (host == NULL || port == NULL || a2port(port) == -1)
		fatal("%s takes ADDR:PORT, such as 127.0.0.1:8443 or "
		    "[::]:8443", option);
	host = cleanhostname(host);
	if ((r = getaddrinfo(*host != '\0' ? host : NULL, port, &hints,
	    &ai)) != 0)
		fatal("cannot listen on %s: %s", where, ssh_gai_strerror(r));
	if ((fd = socket(ai->ai_family, SOCK_STREAM, 0)) == -1 ||
	    set_reuseaddr(fd) == -1 || set_nonblock(fd) == -1 ||
	    bind(fd, ai->ai_addr, ai->ai_addrlen) == -1 ||
	    listen(fd, BACKLOG) == -1)
		fatal("cannot listen on %s: %s", where, strerror(errno));
	freeaddrinfo(ai);
	free(copy);
	return fd;
}

/*
 * How many connections fit into the limit on descriptors. Some are kept back
 * for the database, and for connections that are accepted but not yet counted.
 */
static u_int
connections_possible(const struct options *o)
{
	rlim_t reserve = 64 + 4 * (rlim_t)o->workers + BACKLOG;
	struct rlimit rl;

	if (getrlimit(RLIMIT_NOFILE, &rl) == -1)
		fatal("getrlimit: %s", strerror(errno));
	rl.rlim_cur = rl.rlim_max;
	if (setrlimit(RLIMIT_NOFILE, &rl) == -1)
		(void)getrlimit(RLIMIT_NOFILE, &rl);
	if (rl.rlim_cur >= reserve + o->connections)
		return o->connections;
	if (rl.rlim_cur < reserve + 4)
		fatal("the limit on open files must be at least %llu",
		    (unsigned long long)reserve + 4);
	logit("the limit on open files allows only %llu connections",
	    (unsigned long long)(rl.rlim_cur - reserve));
	return rl.rlim_cur - reserve;
}

static void
start_http(int fd)
{
	if ((server.http = evhttp_new(server.base)) == NULL ||
	    (bound = evhttp_accept_socket_with_handle(server.http, fd)) == NULL)
		fatal_f("out of memory");
	evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound),
	    accept_failed);
	evhttp_set_bevcb(server.http, conn_new, &server.conns);
	evhttp_set_gencb(server.http, http_request, &server);
	evhttp_set_allowed_methods(server.http,
	    EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST);
	evhttp_set_max_headers_size(server.http, MAX_HEADERS);
	evhttp_set_max_body_size(server.http, LARCH_MAX_LARGE_REQUEST);
	/* Read an oversized body to its end, so its sender sees the refusal. */
	evhttp_set_flags(server.http, EVHTTP_SERVER_LINGERING_CLOSE);
}

/* Plain HTTP, for Prometheus and for a balancer's health check. */
static void
start_monitor(int fd, u_int timeout)
{
	if ((server.monitor = evhttp_new(server.base)) == NULL ||
	    (monitor_bound = evhttp_accept_socket_with_handle(server.monitor,
	    fd)) == NULL)
		fatal_f("out of memory");
	evconnlistener_set_error_cb(
	    evhttp_bound_socket_get_listener(monitor_bound), accept_failed);
	evhttp_set_gencb(server.monitor, http_monitor_request, &server);
	evhttp_set_allowed_methods(server.monitor,
	    EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(server.monitor, MAX_HEADERS);
	evhttp_set_max_body_size(server.monitor, 0);
	evhttp_set_timeout(server.monitor, timeout);
}

static struct event *
on_signal(int sig, event_callback_fn fn)
{
	struct event *ev = evsignal_new(server.base, sig, fn, NULL);

	if (ev == NULL || event_add(ev, NULL) == -1)
		fatal_f("cannot catch signal %d", sig);
	return ev;
}

static void
run(const struct options *o, int fd, int monitor_fd)
{
	struct event *signals[3];
	char *address = get_local_ipaddr(fd);
	size_t i;

	event_set_log_callback(library_message);
	if (evthread_use_pthreads() == -1 ||
	    (server.base = event_base_new()) == NULL ||
	    (ticker = event_new(server.base, -1, EV_PERSIST, tick,
	    NULL)) == NULL)
		fatal("cannot start the event loop");
	signals[0] = on_signal(SIGTERM, stop);
	signals[1] = on_signal(SIGINT, stop);
	signals[2] = on_signal(SIGHUP, reload);
	conns_init(&server.conns, &server.tls, connections_possible(o),
	    o->timeout);
	server.conns.proxy_from = o->proxy_from;
	server.pool = pool_new(server.base, o->workers, &server.folder.store);
	start_http(fd);
	if (monitor_fd != -1)
		start_monitor(monitor_fd, o->timeout);
	tick_every(TICK_MS);
	logit("listening on %s port %d as user %u with %u workers on %s",
	    address, get_local_port(fd), (u_int)geteuid(), o->workers,
	    db_is_url(server.folder.database) ? "PostgreSQL" : "SQLite");
	free(address);

	if (event_base_dispatch(server.base) == -1)
		fatal("the event loop failed");

	pool_free(server.pool);
	evhttp_free(server.http);
	if (server.monitor != NULL)
		evhttp_free(server.monitor);
	for (i = 0; i < sizeof(signals) / sizeof(struct event *); i++)
		event_free(signals[i]);
	event_free(ticker);
	event_base_free(server.base);
}

void
larchd_serve(const struct options *o)
{
	struct store *store = &server.folder.store;
	char *own, *address;
	int fd, monitor_fd = -1;

	if ((o->cert == NULL) != (o->key == NULL))
		fatal("--cert and --key go together");
	if (o->metrics_from != NULL &&
	    addr_match_cidr_list(NULL, o->metrics_from) == -1)
		fatal("--metrics-from takes a list such as 10.0.0.0/8,::1");
	if (o->proxy_from != NULL &&
	    addr_match_cidr_list(NULL, o->proxy_from) == -1)
		fatal("--proxy-protocol-from takes a list such as "
		    "10.0.0.0/8,::1");
	server.metrics_from = o->metrics_from;
	/* Bind before giving up root, which port 443 needs. */
	fd = listen_on("--listen", o->listen);
	if (o->metrics_listen != NULL)
		monitor_fd = listen_on("--metrics-listen", o->metrics_listen);
	memory_lock(&server.folder.keyring, sizeof(server.folder.keyring));
	folder_open(&server.folder, o->state, o->database, o->user,
	    FOLDER_CREATE);

	own = folder_file(&server.folder, FOLDER_TLS);
	if (o->cert == NULL && access(own, F_OK) == -1) {
		address = get_local_ipaddr(fd);
		tls_generate(own, 0, address, NULL);
		free(address);
	}
	server.tls.cert = o->cert != NULL ? o->cert : own;
	server.tls.key = o->key != NULL ? o->key : own;
	if (tls_load(&server.tls) != 0)
		cleanup_exit(1);

	upkeep.job.work = upkeep_work;
	upkeep.job.done = upkeep_done;
	memcpy(upkeep.pin, server.tls.pin, sizeof(upkeep.pin));
	memcpy(upkeep.announced, upkeep.pin, sizeof(upkeep.pin));
	server.metrics.database_up = 1;
	upkeep_work(NULL, store);
	upkeep_done(NULL);
	/* From here on only the workers need the database. */
	db_idle(store->db);

	service_init(&server.service, &o->limits);
	service_start(&server.service, store, memory_lock_stack);
	run(o, fd, monitor_fd);
	service_clear(&server.service);
	SSL_CTX_free(server.tls.ctx);
	folder_close(&server.folder);
	free(own);
	logit("stopped");
}

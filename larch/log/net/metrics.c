/* SPDX-License-Identifier: ISC */
/* Totals for Prometheus. None is about any account, device or address. */

#include "includes.h"

#include <inttypes.h>

#include <event2/buffer.h>

#include "larch/log/net/metrics.h"
#include "larch/log/net/output.h"

static const char * const outcomes[METRICS_OUTCOMES] = {
	[LARCH_OK] = "ok",
	[LARCH_ERR_MALFORMED] = "malformed",
	[LARCH_ERR_TOO_LARGE] = "too_large",
	[LARCH_ERR_UNAUTHORIZED] = "unauthorized",
	[LARCH_ERR_INVITATION] = "invitation",
	[LARCH_ERR_REVOKED] = "revoked",
	[LARCH_ERR_SUSPENDED] = "suspended",
	[LARCH_ERR_RESTORED] = "restored",
	[LARCH_ERR_NO_PRESIGNATURE] = "no_presignature",
	[LARCH_ERR_INDEX_USED] = "index_used",
	[LARCH_ERR_PROOF] = "proof",
	[LARCH_ERR_RATE] = "rate",
	[LARCH_ERR_HOURLY_LIMIT] = "hourly_limit",
	[LARCH_ERR_QUOTA] = "quota",
	[LARCH_ERR_BUSY] = "busy",
	[LARCH_ERR_FULL] = "full",
	[LARCH_ERR_STORAGE] = "storage",
	[LARCH_ERR_NOT_FOUND] = "not_found",
	[LARCH_ERR_CONFLICT] = "conflict",
	[LARCH_ERR_NO_SETUP] = "no_setup",
	[LARCH_ERR_NO_NONCE] = "no_nonce",
	[LARCH_ERR_FROZEN] = "frozen",
};

/* The last bucket has no bound. */
static const double bounds[METRICS_BUCKETS - 1] = {
	0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5
};

const char *
metrics_outcome_name(enum larch_error error)
{
	return outcomes[error];
}

void
metrics_count(struct metrics *m, enum larch_route route, enum larch_error error,
    double seconds)
{
	int i;

	m->requests[route][error]++;
	if ((route != LARCH_SIGN && route != LARCH_LIVE_SIGN) ||
	    error != LARCH_OK)
		return;
	m->sign_seconds += seconds;
	for (i = 0; i < METRICS_BUCKETS; i++) {
		if (i == METRICS_BUCKETS - 1 || seconds <= bounds[i])
			m->sign_buckets[i]++;
	}
}

static void
heading(struct evbuffer *out, const char *name, const char *type,
    const char *help)
{
	evbuffer_add_printf(out, "# HELP larchd_%s %s\n# TYPE larchd_%s %s\n",
	    name, help, name, type);
}

static void
single(void *out, const char *name, const char *type, const char *help,
    uint64_t value)
{
	heading(out, name, type, help);
	evbuffer_add_printf(out, "larchd_%s %" PRIu64 "\n", name, value);
}

/* Zeros too: Prometheus sees no increase in a series that starts at 1. */
static void
print_requests(const struct metrics *m, struct evbuffer *out)
{
	int route, i;

	heading(out, "requests_total", "counter", "Requests answered.");
	for (route = 0; route < LARCH_NROUTES; route++) {
		for (i = 0; i < METRICS_OUTCOMES; i++) {
			evbuffer_add_printf(out, "larchd_requests_total"
			    "{route=\"%s\",outcome=\"%s\"} %" PRIu64 "\n",
			    larch_route_path(route), outcomes[i],
			    m->requests[route][i]);
		}
	}
}

static void
print_histogram(const struct metrics *m, struct evbuffer *out)
{
	int i;

	heading(out, "sign_seconds", "histogram",
	    "From a request for a signature to its share.");
	for (i = 0; i < METRICS_BUCKETS - 1; i++) {
		evbuffer_add_printf(out, "larchd_sign_seconds_bucket"
		    "{le=\"%g\"} %" PRIu64 "\n", bounds[i], m->sign_buckets[i]);
	}
	evbuffer_add_printf(out,
	    "larchd_sign_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n"
	    "larchd_sign_seconds_sum %f\n"
	    "larchd_sign_seconds_count %" PRIu64 "\n",
	    m->sign_buckets[i], m->sign_seconds, m->sign_buckets[i]);
}

void
metrics_print(const struct metrics *m, const struct conns *c,
    const struct service *service, struct evbuffer *out)
{
	print_requests(m, out);
	print_histogram(m, out);
	single(out, "database_up", "gauge",
	    "Whether the last check of the database passed.", m->database_up);
	single(out, "log_lines_dropped_total", "counter",
	    "Lines that standard error had no room for.", output_dropped());
	single(out, "rolled_back", "gauge",
	    "Whether the log has gone back in time, unacknowledged.",
	    m->rolled_back);
	single(out, "accounts_locked", "gauge",
	    "Accounts that no owner has opened since a restore.", m->locked);
	single(out, "requests_in_service", "gauge",
	    "Requests that wait for a worker or have one.", c->in_service);
	single(out, "connections", "gauge", "Open connections.", c->open);
	single(out, "connections_total", "counter", "Connections accepted.",
	    c->accepted);
	single(out, "connections_displaced_total", "counter",
	    "Connections closed to make room.", c->displaced);
	single(out, "connections_timed_out_total", "counter",
	    "Connections closed as slow or idle.", c->timed_out);
	service_measure(service, single, out);
}

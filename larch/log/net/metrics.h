/* SPDX-License-Identifier: ISC */
/* Totals for Prometheus. None is about any account, device or address. */

#ifndef LARCH_LOG_NET_METRICS_H
#define LARCH_LOG_NET_METRICS_H

#include "larch/log/net/conn.h"
#include "larch/log/service/service.h"

#define METRICS_OUTCOMES	(LARCH_ERR_FROZEN + 1)
#define METRICS_BUCKETS		10

struct evbuffer;

struct metrics {
	uint64_t requests[LARCH_NROUTES][METRICS_OUTCOMES];
	uint64_t sign_buckets[METRICS_BUCKETS];
	double sign_seconds;
	int database_up, rolled_back;
	uint64_t locked;	/* accounts */
};

/* One word, for logs too. */
const char *metrics_outcome_name(enum larch_error);

void	metrics_count(struct metrics *, enum larch_route, enum larch_error,
	    double seconds);
void	metrics_print(const struct metrics *, const struct conns *,
	    const struct service *, struct evbuffer *);

#endif /* LARCH_LOG_NET_METRICS_H */

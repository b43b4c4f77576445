/* SPDX-License-Identifier: ISC */
/* The row for signing with a quorum, in the log's table of schemes. */

#include "includes.h"

#include "larch/log/store/scheme.h"
#include "larch/scheme/quorum/log/ahead.h"
#include "larch/scheme/quorum/log/store.h"
#include "larch/scheme/quorum/log/tally.h"

/* A device learns its supply from a pulse. */
static int
describe(struct store *s, const struct device *d, struct larch_device_info *out)
{
	return 0;
}

/* Batches are made only for a device that has confirmed. */
static int
confirm(struct call *c)
{
	return 0;
}

static int
erase(struct store *s, uint64_t device)
{
	return quorum_erase(s, device, NULL);
}

/* Retiring a log empties the tables below, which is all that is needed. */
static int
retire(struct store *s)
{
	return 0;
}

static void *
open_shared(const struct limits *limits)
{
	return quorum_ahead_new();
}

static void
start(void *ahead, const struct store *s, void (*prepare)(void))
{
	quorum_ahead_start(ahead, prepare);
}

static void
measure(void *ahead, log_scheme_metric *metric, void *out)
{
	struct quorum_ahead_counts counts;

	quorum_ahead_count(ahead, &counts);
	metric(out, "quorum_nonces_prepared_total", "counter",
	    "Nonces made before they were asked for.", counts.prepared);
	metric(out, "quorum_nonces_late_total", "counter",
	    "Nonces made while a request waited.", counts.late);
	metric(out, "quorum_tables_made_total", "counter",
	    "Times that a device's tables had to be made.", counts.provers);
}

static void
close_shared(void *ahead)
{
	quorum_ahead_free(ahead);
}

static const char * const tables[] = {
	"quorum_batches", "quorum_presignatures", NULL
};

LOG_SCHEME(quorum) = {
	.tables = tables,
	.describe = describe,
	.supply = quorum_tally,
	.confirm = confirm,
	.erase = erase,
	.erase_epoch = quorum_erase,
	.retire = retire,
	.open = open_shared,
	.start = start,
	.measure = measure,
	.close = close_shared,
};

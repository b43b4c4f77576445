/* SPDX-License-Identifier: ISC */
/* The live scheme's row in the log's table of schemes. */

#include "includes.h"

#include <sodium.h>

#include "larch/scheme/live/log/maker.h"
#include "larch/scheme/live/log/shared.h"
#include "larch/scheme/live/log/store.h"

static int
describe(struct store *s, const struct device *d, struct larch_device_info *out)
{
	return 0;
}

static int
supply(struct store *s, const struct device *d, struct log_supply *sum)
{
	sum->live += d->armed && d->live;
	return 0;
}

/* A device may set up before or after it confirms. */
static int
confirm(struct call *c)
{
	return 0;
}

/* No nonce is stored, so going back in time cannot make one answer twice. */
static int
retire(struct store *s)
{
	return 0;
}

static void
start(void *ctx, const struct store *s, void (*prepare)(void))
{
	struct live_shared *shared = ctx;

	live_maker_start(shared->maker, s, prepare);
}

static void
measure(void *ctx, log_scheme_metric *metric, void *out)
{
	struct live_shared *shared = ctx;
	struct live_maker_counts counts;

	live_maker_count(shared->maker, &counts);
	metric(out, "live_keys_waiting", "gauge",
	    "Devices that are queued for a Paillier key.", counts.waiting);
	metric(out, "live_keys_made_total", "counter",
	    "Paillier keys made and stored.", counts.made);
	metric(out, "live_keys_failed_total", "counter",
	    "Paillier keys that could not be made or stored.", counts.failed);
}

/* Backups leave out the offers, which are large. A device asks again. */
static const char * const tables[] = { "live_asks", NULL };
static const char * const kept_tables[] = {
	"live_commitment", "live_keys", NULL
};

LOG_SCHEME(live) = {
	.tables = tables,
	.kept_tables = kept_tables,
	.describe = describe,
	.supply = supply,
	.confirm = confirm,
	.erase = live_erase,
	.retire = retire,
	.hang_up = sodium_free,
	.open = live_shared_new,
	.start = start,
	.measure = measure,
	.close = live_shared_free,
};

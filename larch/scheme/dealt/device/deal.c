/* SPDX-License-Identifier: ISC */
/* Deals a batch of presignatures and uploads the log's half. */

#include "includes.h"

#include <sys/file.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "larch/base/error.h"
#include "larch/device/alarm.h"
#include "larch/device/file.h"
#include "larch/device/memory.h"
#include "larch/device/sync.h"
#include "larch/scheme/dealt/device/deal.h"
#include "larch/scheme/dealt/ecdsa.h"

#define REFILL_LOCK	"larch.refill"

struct dealing {
	struct larch_device *device;
	larch_deal_progress *progress;
	struct larch_held_batch held;
	struct larch_batch batch;	/* with the log's seed */
	struct larch_chunk chunk;	/* the one that was dealt last */
	uint32_t sent;
	struct larch_presig presigs[LARCH_MAX_CHUNK];
};

static struct dealing *
dealing_new(struct larch_device *d, uint32_t count,
    larch_deal_progress *progress)
{
	struct dealing *g = larch_memory_calloc(1, sizeof(*g));

	if (g == NULL) {
		larch_warn(d->notice, "Out of memory.");
		return NULL;
	}
	g->device = d;
	g->progress = progress;
	g->held.count = g->batch.count = count;
	g->chunk.presigs = g->presigs;
	randombytes_buf(g->batch.seed, sizeof(g->batch.seed));
	randombytes_buf(g->held.seed, sizeof(g->held.seed));
	return g;
}

/* Makes the log drop any batch that is not approved, and expect ours. */
static int
announce(struct dealing *g, uint32_t first)
{
	struct larch_request req = { .route = LARCH_BATCH };
	int r;

	g->held.first = g->batch.first = first;
	larch_batch_digest_start(g->held.digest, &g->batch);
	*larch_batch_of(&req) = g->batch;
	r = larch_call(&g->device->links[0].client, &req, NULL);
	larch_request_clear(&req);
	return r;
}

static int
deal_chunk(struct dealing *g, uint32_t count)
{
	int r;

	g->chunk.first = g->batch.first + g->sent;
	g->chunk.count = count;
	if ((r = larch_deal(&g->chunk, g->batch.seed, g->held.seed)) != 0)
		return larch_fail(g->device->notice, "Cannot deal: %s.",
		    larch_err(r));
	larch_batch_digest_add(g->held.digest, &g->chunk);
	return 0;
}

static int
send_chunk(struct dealing *g)
{
	struct larch_request req = { .route = LARCH_CHUNK };

	*larch_chunk_of(&req) = g->chunk;
	if (larch_call(&g->device->links[0].client, &req, NULL) != 0)
		return -1;
	g->sent += g->chunk.count;
	g->progress(g->sent, g->batch.count);
	return 0;
}

/* Deals and sends chunks until the log has "total" presignatures. */
static int
upload(struct dealing *g, uint32_t total)
{
	uint32_t count;

	while (g->sent < total) {
		count = larch_client_fit(&g->device->links[0].client,
		    sizeof(*g->presigs), LARCH_MAX_CHUNK);
		if (count > total - g->sent)
			count = total - g->sent;
		if (deal_chunk(g, count) != 0 || send_chunk(g) != 0)
			return -1;
	}
	return 0;
}

int
larch_deal_first(struct larch_device *d, uint32_t count,
    larch_deal_progress *progress)
{
	struct larch_supply *supply = &d->state.dealt;
	struct dealing *g = dealing_new(d, count, progress);
	int r = -1;

	if (g != NULL && announce(g, 0) == 0 && upload(g, count) == 0) {
		supply->batches[0] = g->held;
		supply->batches[0].approved = 1;
		supply->nbatches = 1;
		r = 0;
	}
	freezero(g, sizeof(*g));
	return r;
}

/*
 * Forgets the batch that waited, and sets *first to the lowest index that a
 * new one can start at.
 */
static int
make_room(struct larch_device *d, uint32_t *first)
{
	struct larch_supply *s = &d->state.dealt;
	const struct larch_held_batch *last;

	if (larch_supply_pending(s) != NULL)
		s->nbatches--;
	if (s->nbatches == LARCH_MAX_BATCHES)
		return larch_fail(d->notice, "This device already holds %d "
		    "batches. Refill when it has spent one.", s->nbatches);
	*first = s->next;
	if (s->nbatches != 0) {
		last = &s->batches[s->nbatches - 1];
		if (last->first + last->count > *first)
			*first = last->first + last->count;
	}
	return 0;
}

/* The log would mix the chunks of two refills into one useless batch. */
static int
exclude_other_refills(struct larch_device *d, int *fdp)
{
	if ((*fdp = larch_file_open(d->dir, REFILL_LOCK)) != -1 &&
	    flock(*fdp, LOCK_EX | LOCK_NB) == 0)
		return 0;
	if (errno != EWOULDBLOCK)
		return larch_device_unwritable(d, SSH_ERR_SYSTEM_ERROR);
	return larch_fail(d->notice, "Another refill of %s is running. Wait "
	    "for it to end.", d->home);
}

static int
start_refill(struct dealing *g, int *refill_lock)
{
	struct larch_device *d = g->device;
	struct larch_device_info info;
	uint32_t first;

	if (larch_device_acquire(d) != 0 ||
	    exclude_other_refills(d, refill_lock) != 0 ||
	    larch_sync(d->links, &info) != 0 || larch_device_save(d,
	    LARCH_STATE) != 0)
		return -1;
	larch_warn_alarms(d, d->notice);
	if (make_room(d, &first) != 0 ||
	    announce(g, first > info.end ? first : info.end) != 0)
		return -1;
	larch_device_unlock(d);
	return 0;
}

/*
 * The log reports a batch once it is whole. A login would raise the alarm if
 * the state lacked it then, and would wipe it from the state before then. So
 * the batch is saved, and its last presignature sent, under one lock.
 */
static int
finish_refill(struct dealing *g)
{
	struct larch_device *d = g->device;
	struct larch_supply *s = &d->state.dealt;
	uint32_t first;

	if (deal_chunk(g, 1) != 0 || larch_device_acquire(d) != 0 ||
	    make_room(d, &first) != 0)
		return -1;
	if (first > g->held.first)
		return larch_fail(d->notice, "Another batch was approved "
		    "during this refill. Run it again if you need more.");
	s->batches[s->nbatches++] = g->held;
	if (larch_device_save(d, LARCH_STATE) != 0)
		return -1;
	return send_chunk(g);
}

int
larch_deal_refill(struct larch_device *d, uint32_t count,
    larch_deal_progress *progress, u_char digest[LARCH_HASH_LEN])
{
	struct dealing *g = dealing_new(d, count, progress);
	int r = -1, refill_lock = -1;

	if (g != NULL && start_refill(g, &refill_lock) == 0 &&
	    upload(g, count - 1) == 0 && finish_refill(g) == 0) {
		memcpy(digest, g->held.digest, LARCH_HASH_LEN);
		r = 0;
	}
	larch_device_unlock(d);
	if (refill_lock != -1)
		close(refill_lock);
	freezero(g, sizeof(*g));
	return r;
}

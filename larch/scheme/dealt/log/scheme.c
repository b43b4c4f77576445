/* SPDX-License-Identifier: ISC */
/*
 * The dealt scheme at the log: receiving and approving batches, and its row in
 * the table of schemes.
 *
 * Whoever deals a presignature can learn x with it. So a new batch lies beyond
 * the device's "end", where it cannot sign, until the owner approves it.
 */

#include "includes.h"

#include <string.h>

#include "larch/log/service/call.h"
#include "larch/scheme/dealt/log/store.h"
#include "larch/scheme/dealt/message.h"

static void
stamp(const struct call *c, struct dealt_batch *b)
{
	b->time = c->exchange->now;
	memcpy(b->address, c->exchange->address, sizeof(b->address));
}

static int
route_batch(struct call *c)
{
	const struct larch_batch *req = larch_batch_of(&c->request);
	const struct larch_device_info *info = &c->device.info;
	struct dealt_batch b = { .first = req->first, .count = req->count };
	int r;

	if ((r = call_require_x(c)) != 0)
		return r;
	if (b.first < info->end || b.first + b.count > UINT32_MAX)
		return call_refuse(c, LARCH_ERR_CONFLICT, "a batch must lie "
		    "between the indexes %u and %u", info->end, UINT32_MAX - 1);
	if (info->end - info->next + b.count > c->service->limits.presignatures)
		return call_refuse(c, LARCH_ERR_QUOTA,
		    "a device may hold at most "
		    "%u unused presignatures, and this one has %u",
		    c->service->limits.presignatures, info->end - info->next);
	stamp(c, &b);
	larch_batch_digest_start(b.digest, req);
	return dealt_batch_add(c->store, &c->device, &b, req->seed);
}

static int
route_chunk(struct call *c)
{
	const struct larch_chunk *req = larch_chunk_of(&c->request);
	u_char digest[LARCH_HASH_LEN];
	struct dealt_batch b;
	int r;

	if ((r = dealt_batch_newest(c->store, &c->device, &b)) == DB_NO_ROW)
		return call_refuse(c, LARCH_ERR_NOT_FOUND,
		    "no batch has begun");
	if (r != 0)
		return r;
	if (req->first != b.first + b.received ||
	    req->count > b.count - b.received) {
		/* The last chunk may come again, if its reply was lost. */
		memcpy(digest, b.previous, sizeof(digest));
		larch_batch_digest_add(digest, req);
		if (timingsafe_bcmp(digest, b.digest, sizeof(digest)) == 0)
			return 0;
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "these presignatures do not continue the batch");
	}
	memcpy(b.previous, b.digest, sizeof(b.previous));
	larch_batch_digest_add(b.digest, req);
	b.received += req->count;
	stamp(c, &b);
	if ((r = dealt_chunk_add(c->store, &c->device, req)) != 0)
		return r;
	return dealt_batch_save(c->store, &c->device, &b);
}

/* Makes the newest batch usable, if it is whole and not approved yet. */
static int
approve(struct store *s, struct device *d)
{
	struct dealt_batch b;
	int r;

	if ((r = dealt_batch_newest(s, d, &b)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (b.approved || b.received != b.count)
		return 0;
	if (b.first > d->info.end) {
		d->info.next = b.first;
		memset(d->last_request, 0, sizeof(d->last_request));
		if ((r = dealt_forget(s, d->number, b.first, b.first)) != 0)
			return r;
	}
	d->info.end = b.first + b.count;
	b.approved = 1;
	return dealt_batch_save(s, d, &b);
}

/* Forgets the last request too, as its presignature is no longer there. */
static int
route_erase(struct call *c)
{
	struct device *d = &c->device;
	int r;

	if ((r = dealt_forget(c->store, d->number, INT64_MAX, INT64_MAX)) != 0)
		return r;
	d->info.next = d->info.end;
	memset(d->last_request, 0, sizeof(d->last_request));
	return store_device_save(c->store, d);
}

ROUTE_HANDLER(BATCH) = {
	.flags = ROUTE_WRITES | ROUTE_IF_ENROLLING,
	.run = route_batch,
};

ROUTE_HANDLER(CHUNK) = {
	.flags = ROUTE_WRITES | ROUTE_IF_ENROLLING,
	.run = route_chunk,
};

ROUTE_HANDLER(DEALT_ERASE) = {
	.flags = ROUTE_WRITES | ROUTE_IF_SUSPENDED | ROUTE_ERASES,
	.run = route_erase,
};

static int
describe(struct store *s, const struct device *d, struct larch_device_info *out)
{
	struct dealt_batch b;
	int r;

	if ((r = dealt_batch_newest(s, d, &b)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (!b.approved && b.received == b.count) {
		out->pending.count = b.count;
		out->pending.time = b.time;
		memcpy(out->pending.digest, b.digest, sizeof(b.digest));
		memcpy(out->pending.address, b.address, sizeof(b.address));
		return 0;
	}
	/* The device checks that it dealt the batch that was approved last. */
	r = dealt_batch_approved(s, d, out->pending.digest);
	return r == DB_NO_ROW ? 0 : r;
}

static int
supply(struct store *s, const struct device *d, struct log_supply *sum)
{
	sum->dealt += d->info.end - d->info.next;
	return 0;
}

/* The invitation stands in for the owner's approval of a first batch. */
static int
confirm(struct call *c)
{
	struct dealt_batch b;
	int r;

	if ((r = dealt_batch_newest(c->store, &c->device, &b)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (b.received != b.count)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "the presignatures have not all arrived");
	return approve(c->store, &c->device);
}

static int
erase(struct store *s, uint64_t device)
{
	int r;

	if ((r = dealt_forget(s, device, INT64_MAX, INT64_MAX)) != 0)
		return r;
	return db_run(s->db, "UPDATE devices SET next_index = end_index "
	    "WHERE number = $1", DB_ARGS(DB_INT(device)));
}

static int
retire(struct store *s)
{
	return db_run(s->db, "UPDATE devices SET next_index = end_index", NULL);
}

static const char * const tables[] = { "batches", "presignatures", NULL };

LOG_SCHEME(dealt) = {
	.tables = tables,
	.describe = describe,
	.supply = supply,
	.confirm = confirm,
	.approve = approve,
	.erase = erase,
	.retire = retire,
};

/* SPDX-License-Identifier: ISC */
/* Appends a record, commits it, and only then answers. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "log.h"

#include "larch/log/service/rate.h"
#include "larch/log/service/record.h"
#include "larch/log/service/witness.h"
#include "larch/log/store/store-waymark.h"

#define HOUR	3600

static int
is_repeat(const struct call *c, const struct recorder *recorder)
{
	return recorder->repeats && timingsafe_bcmp(c->request.digest,
	    c->device.last_request, sizeof(c->request.digest)) == 0;
}

/* The device's nth newest record. */
static int
recent_record(struct call *c, uint64_t n, struct larch_record *record)
{
	uint32_t found;
	int r;

	if ((r = store_records(c->store, &c->device,
	    c->device.info.chain.count - n, 1, record, &found)) != 0)
		return r;
	return found ? 0 :
	    db_fail(c->store->db, DB_DAMAGED, "a record is missing");
}

/* Its time, or if it was pruned, the latest that its time can have been. */
static int
recent_time(struct call *c, uint64_t n, uint64_t *when)
{
	struct larch_record record;
	struct waymark w;
	int r, found = recent_record(c, n, &record);

	if ((r = store_floor(c->store, &c->device, &w)) != 0)
		return r;
	if (c->device.info.chain.count - n < w.at.chain.count)
		*when = w.latest;
	else if ((r = found) == 0)
		*when = record.time;
	return r;
}

static int
check_hourly_limit(struct call *c)
{
	const struct larch_device_info *info = &c->device.info;
	uint64_t wait, oldest = 0, now = c->exchange->now;
	int r;

	if (info->hourly_limit == 0 || info->chain.count < info->hourly_limit)
		return 0;
	if ((r = recent_time(c, info->hourly_limit, &oldest)) != 0)
		return r;
	/* A record from the future would lock the device out until then. */
	if (oldest + HOUR <= now || oldest > now + CALL_CLOCK_SKEW)
		return 0;
	wait = oldest + HOUR - now;
	return call_refuse(c, LARCH_ERR_HOURLY_LIMIT, "the limit is %u an "
	    "hour; the next is possible in %llu min", info->hourly_limit,
	    (unsigned long long)(wait + 59) / 60);
}

static int
may_record(struct call *c, const struct recorder *recorder)
{
	int r;

	if ((r = call_require_unfrozen(c)) != 0 ||
	    (r = recorder->ready(c)) != 0)
		return r;
	return check_hourly_limit(c);
}

/* The proof comes last, as it alone is costly. */
static int
check(struct call *c, const struct recorder *recorder, void *work,
    struct larch_record *record)
{
	const struct service *service = c->service;
	const u_char *id = c->device.info.id;
	int r;

	if ((r = may_record(c, recorder)) != 0)
		return r;
	if (!rate_allow(service->bad_proofs, id, 0))
		return call_refuse(c, LARCH_ERR_RATE, "more than %u invalid "
		    "proofs a minute", service->limits.bad_proofs);
	if (!rate_allow(service->logins, id, 1))
		return call_refuse(c, LARCH_ERR_RATE, "more than %u "
		    "signatures a second", service->limits.login_rate);
	r = recorder->check(c, work, record);
	if (r == LARCH_E_REFUSED && c->reply.error == LARCH_ERR_PROOF)
		(void)rate_allow(service->bad_proofs, id, 1);
	return r;
}

static int
append(struct call *c, struct larch_record *record)
{
	struct device *d = &c->device;
	int r;

	record->time = d->info.last_used = c->exchange->now;
	memcpy(record->address, c->exchange->address, sizeof(record->address));
	larch_chain_add(&d->info.chain, record);
	memcpy(d->last_request, c->request.digest, sizeof(d->last_request));
	if ((r = store_record_add(c->store, d, record)) != 0 ||
	    d->info.chain.count % LARCH_WAYMARK_STEP != 0)
		return r;
	return store_waymarks_extend(c->store, d);
}

/* The part that runs with the device locked. */
static int
write_record(struct call *c, const struct recorder *recorder, void *work,
    struct larch_record *record, int proven)
{
	int r, repeat = is_repeat(c, recorder);

	if (!repeat && (r = may_record(c, recorder)) != 0)
		return r;
	/*
	 * The proof was skipped because the request was a repeat. Now it is
	 * not, so the database must have gone back in time.
	 */
	if (!repeat && !proven)
		return call_refuse(c, LARCH_ERR_BUSY,
		    "the database has changed");
	if (recorder->spend != NULL && (r = recorder->spend(c, work)) != 0)
		return r;
	if ((r = repeat ? recent_record(c, 1, record) : append(c, record)) != 0)
		return r;
	/*
	 * A repeat writes too. The first commit may be visible without having
	 * reached the disk or the standby, and this one waits for both.
	 */
	return store_device_save(c->store, &c->device);
}

/* libsodium keeps it out of swap, and wipes it when it is freed. */
static void *
new_work(size_t size)
{
	void *work = sodium_malloc(size);

	if (work == NULL)
		fatal_f("out of memory");
	return memset(work, 0, size);
}

int
record_and_answer(struct call *c, const struct recorder *recorder)
{
	struct larch_record record = { 0 };
	struct larch_head head = { 0 };
	void *work = new_work(recorder->work_size);
	int r, is_new = !is_repeat(c, recorder);

	if (is_new && (r = check(c, recorder, work, &record)) != 0)
		goto out;
	if ((r = call_begin(c)) == 0 &&
	    (r = write_record(c, recorder, work, &record, is_new)) == 0)
		r = witness_sign(c, &record, &head);
	if ((r = store_end(c->store, r)) != 0)
		goto out;
	c->exchange->head = head;
	r = recorder->answer(c, work, &record);
 out:
	sodium_free(work);
	return r;
}

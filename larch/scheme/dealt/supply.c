/* SPDX-License-Identifier: ISC */
/* Counts a device's presignatures, and compares them with the log's. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/base/codec.h"
#include "larch/scheme/dealt/supply.h"

/* A supply is low at a tenth of the newest batch, within these bounds. */
#define LOW_MIN		25
#define LOW_MAX		1000

/* The most indexes that are given up when a copy has been ahead of us. */
#define MAX_MARGIN	256

static uint32_t
end_of(const struct larch_held_batch *batch)
{
	return batch->first + batch->count;
}

void
larch_supply_fields(struct larch_codec *c, struct larch_supply *s)
{
	struct larch_held_batch *batch;
	uint32_t i, end = 0;

	larch_codec_u32(c, &s->next);
	larch_codec_range(c, &s->nbatches, 0, LARCH_MAX_BATCHES);
	for (i = 0; i < s->nbatches; i++) {
		batch = &s->batches[i];
		larch_codec_range(c, &batch->first, end, UINT32_MAX);
		larch_codec_range(c, &batch->count, 1,
		    UINT32_MAX - batch->first);
		larch_codec_range(c, &batch->approved, i + 1 < s->nbatches, 1);
		larch_codec_fixed(c, batch->seed);
		larch_codec_fixed(c, batch->digest);
		end = end_of(batch);
	}
}

static uint32_t
usable(const struct larch_supply *s, const struct larch_held_batch *batch)
{
	if (!batch->approved || s->next >= end_of(batch))
		return 0;
	return s->next > batch->first ? end_of(batch) - s->next : batch->count;
}

void
larch_supply_erase(struct larch_supply *s)
{
	explicit_bzero(s->batches, sizeof(s->batches));
	s->nbatches = 0;
}

uint32_t
larch_supply_left(const struct larch_supply *s)
{
	uint32_t i, left = 0;

	for (i = 0; i < s->nbatches; i++)
		left += usable(s, &s->batches[i]);
	return left;
}

const struct larch_held_batch *
larch_supply_peek(const struct larch_supply *s, uint32_t *index)
{
	const struct larch_held_batch *batch;
	uint32_t left;

	for (batch = s->batches; batch < s->batches + s->nbatches; batch++) {
		if ((left = usable(s, batch)) != 0) {
			*index = end_of(batch) - left;
			return batch;
		}
	}
	return NULL;
}

const struct larch_held_batch *
larch_supply_pending(const struct larch_supply *s)
{
	if (s->nbatches == 0 || s->batches[s->nbatches - 1].approved)
		return NULL;
	return &s->batches[s->nbatches - 1];
}

int
larch_supply_waits(const struct larch_supply *s,
    const struct larch_device_info *info)
{
	const struct larch_held_batch *ours = larch_supply_pending(s);

	return ours != NULL && info->pending.count != 0 &&
	    memcmp(ours->digest, info->pending.digest,
	    sizeof(ours->digest)) == 0;
}

int
larch_supply_low(const struct larch_supply *s)
{
	uint32_t i, newest = 0, left = larch_supply_left(s);

	for (i = 0; i < s->nbatches && s->batches[i].approved; i++)
		newest = s->batches[i].count;
	return left <= LOW_MIN || (left <= LOW_MAX && left <= newest / 10);
}

/* A digest that is not known matches any other. */
static int
matches(const struct larch_batch_mark *mark, uint32_t end,
    const u_char digest[LARCH_HASH_LEN])
{
	return mark->end == end &&
	    (sodium_is_zero(mark->digest, LARCH_HASH_LEN) ||
	    sodium_is_zero(digest, LARCH_HASH_LEN) ||
	    memcmp(mark->digest, digest, LARCH_HASH_LEN) == 0);
}

/*
 * A restore retires every batch, even those that the log forgot. The owner may
 * clear the flag before this device has seen it, but that brings no batch back.
 */
static int
all_retired(const struct larch_device_info *info)
{
	return (info->flags & LARCH_DEVICE_RESTORED) ||
	    (info->restored != 0 && info->next >= info->end);
}

/* Can the log's newest batch be one that we spent and then wiped? */
static int
may_be_wiped(const struct larch_supply *s, const struct larch_device_info *info)
{
	if (info->end > s->next)
		return 0;
	/* A restore takes the log back to an older batch. */
	if (s->known.end == 0 || all_retired(info))
		return 1;
	/* An older program spends batches without updating "known". */
	return info->end == s->next && info->next == info->end;
}

/* Returns 1 if the newest approved batch is new to us and is not ours. */
static int
follow_approval(struct larch_supply *s, const struct larch_device_info *info)
{
	struct larch_batch_mark newest = { .end = info->end };
	struct larch_held_batch *batch;
	int foreign;

	if (info->pending.count == 0)
		memcpy(newest.digest, info->pending.digest, LARCH_HASH_LEN);
	for (batch = s->batches; batch < s->batches + s->nbatches; batch++) {
		if (matches(&newest, end_of(batch), batch->digest)) {
			batch->approved = 1;
			s->known.end = newest.end;
			memcpy(s->known.digest, batch->digest, LARCH_HASH_LEN);
			return 0;
		}
	}
	if (matches(&newest, s->known.end, s->known.digest))
		return 0;
	foreign = !may_be_wiped(s, info);
	s->known = newest;
	return foreign;
}

static void
follow_counter(struct larch_supply *s, const struct larch_device_info *info)
{
	uint32_t i, margin, end = 0;

	for (i = 0; i < s->nbatches && s->batches[i].approved; i++)
		end = end_of(&s->batches[i]);
	if (s->next >= end)
		return;
	if (all_retired(info) || info->next >= end)
		s->next = end;
	else if (info->next > s->next) {
		/*
		 * A copy of this folder has been ahead of us: a thief's, or
		 * our own before we were restored from a backup. The log's
		 * counter leaves out the requests that it refused, though it
		 * saw their masks. So skip some more, but not the whole supply.
		 */
		s->next = info->next;
		margin = larch_supply_left(s) / 10;
		s->next += margin < MAX_MARGIN ? margin : MAX_MARGIN;
	}
}

static void
wipe_unusable(struct larch_supply *s, const struct larch_device_info *info)
{
	const struct larch_held_batch *batch;
	uint32_t kept = 0;
	int waits = larch_supply_waits(s, info);

	for (batch = s->batches; batch < s->batches + s->nbatches; batch++) {
		if (batch->approved ? end_of(batch) > s->next : waits)
			memmove(&s->batches[kept++], batch, sizeof(*batch));
	}
	explicit_bzero(s->batches + kept,
	    (s->nbatches - kept) * sizeof(*batch));
	s->nbatches = kept;
}

int
larch_supply_follow(struct larch_supply *s,
    const struct larch_device_info *info)
{
	int foreign = info->pending.count != 0 && !larch_supply_waits(s, info);

	foreign |= follow_approval(s, info);
	follow_counter(s, info);
	wipe_unusable(s, info);
	return foreign;
}

/* SPDX-License-Identifier: ISC */
/* Counts and hands out the indexes of presignatures. */

#include "includes.h"

#include <string.h>

#include "larch/device/round.h"
#include "larch/scheme/quorum/device/supply.h"

/* A login that took an index has used it by then, or has given up. */
#define IN_USE_SECONDS	600

uint32_t
quorum_after(uint32_t quorum, uint32_t n)
{
	while (++quorum < LARCH_BIT(n)) {
		if (larch_count_logs(quorum) == n / 2 + 1)
			return quorum;
	}
	return 0;
}

void
quorum_supply_fields(struct larch_codec *c, struct quorum_supply *s)
{
	struct quorum_stock *stock;
	uint32_t i;

	larch_codec_range(c, &s->count, 0, QUORUM_MAX_STOCKS);
	for (i = 0; c->error == 0 && i < s->count; i++) {
		stock = &s->stocks[i];
		larch_codec_fixed(c, stock->id);
		larch_codec_u32(c, &stock->quorum);
		larch_codec_range(c, &stock->count, 1, QUORUM_MAX_BATCH);
		larch_codec_range(c, &stock->next, 0, stock->count);
		larch_codec_u64(c, &stock->taken);
	}
}

uint32_t
quorum_supply_left(const struct quorum_supply *s, uint32_t quorum)
{
	uint32_t i, left = 0;

	for (i = 0; i < s->count; i++) {
		if (s->stocks[i].quorum == quorum)
			left += s->stocks[i].count - s->stocks[i].next;
	}
	return left;
}

uint32_t
quorum_supply_least(const struct quorum_supply *s, uint32_t n, uint32_t logs)
{
	uint32_t quorum, left, least = UINT32_MAX;

	QUORUM_EACH(quorum, n) {
		if ((quorum & logs) == logs &&
		    (left = quorum_supply_left(s, quorum)) < least)
			least = left;
	}
	return least;
}

int
quorum_supply_take(struct quorum_supply *s, uint32_t quorum, uint64_t now,
    struct quorum_place *place)
{
	struct quorum_stock *stock;

	for (stock = s->stocks; stock < s->stocks + s->count; stock++) {
		if (stock->quorum != quorum || stock->next == stock->count)
			continue;
		memcpy(place->batch, stock->id, sizeof(place->batch));
		place->index = stock->next++;
		stock->taken = now;
		return 0;
	}
	return -1;
}

static const struct quorum_stock *
find(const struct quorum_supply *s, const u_char id[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < s->count; i++) {
		if (memcmp(s->stocks[i].id, id, LARCH_HASH_LEN) == 0)
			return &s->stocks[i];
	}
	return NULL;
}

int
quorum_supply_add(struct quorum_supply *s, const u_char id[LARCH_HASH_LEN],
    uint32_t quorum, uint32_t count)
{
	struct quorum_stock stock = { .quorum = quorum, .count = count };

	if (find(s, id) != NULL)
		return 0;
	if (s->count == QUORUM_MAX_STOCKS)
		return -1;
	memcpy(stock.id, id, sizeof(stock.id));
	s->stocks[s->count++] = stock;
	return 0;
}

/* A batch counts as listed only with the same quorum and size. */
static const struct quorum_batch_info *
listed(const struct larch_quorum_pulse *pulse, const struct quorum_stock *stock)
{
	const struct quorum_batch_info *b;
	uint32_t i;

	for (i = 0; i < pulse->nbatches; i++) {
		b = &pulse->batches[i];
		if (memcmp(b->id, stock->id, sizeof(b->id)) == 0 &&
		    b->quorum == stock->quorum && b->count == stock->count)
			return b;
	}
	return NULL;
}

void
quorum_supply_heed(struct quorum_supply *s, uint32_t position,
    const struct larch_quorum_pulse *pulse)
{
	const struct quorum_batch_info *b;
	struct quorum_stock *stock;

	for (stock = s->stocks; stock < s->stocks + s->count; stock++) {
		if (!QUORUM_HAS(stock->quorum, position))
			continue;
		if ((b = listed(pulse, stock)) == NULL ||
		    b->next >= stock->count)
			stock->next = stock->count;
		else if (b->next > stock->next)
			stock->next = b->next;
	}
}

/* Returns those of the logs that were heard and list the batch. */
static uint32_t
listers(const struct quorum_stock *stock, uint32_t heard,
    const struct larch_quorum_pulse *const pulses[LARCH_MAX_LOGS])
{
	uint32_t i, logs = 0;

	for (i = 0; i < LARCH_MAX_LOGS; i++) {
		if (QUORUM_HAS(heard & stock->quorum, i) &&
		    listed(pulses[i], stock) != NULL)
			logs |= LARCH_BIT(i);
	}
	return logs;
}

static void
adopt(struct quorum_supply *s, uint32_t n, uint32_t heard,
    const struct larch_quorum_pulse *const pulses[LARCH_MAX_LOGS],
    const struct quorum_batch_info *b)
{
	struct quorum_stock stock = { .quorum = b->quorum, .count = b->count };

	memcpy(stock.id, b->id, sizeof(stock.id));
	if (larch_count_logs(b->quorum) == n / 2 + 1 && b->count != 0 &&
	    b->count <= QUORUM_MAX_BATCH &&
	    listers(&stock, heard, pulses) == b->quorum)
		(void)quorum_supply_add(s, b->id, b->quorum, b->count);
}

void
quorum_supply_follow(struct quorum_supply *s, uint32_t n, uint32_t heard,
    const struct larch_quorum_pulse *const pulses[LARCH_MAX_LOGS])
{
	uint32_t i, j, kept = 0;

	for (i = 0; i < s->count; i++) {
		if ((s->stocks[i].quorum & ~heard) != 0 ||
		    listers(&s->stocks[i], heard, pulses) != 0)
			s->stocks[kept++] = s->stocks[i];
	}
	s->count = kept;
	for (i = 0; i < n; i++) {
		for (j = 0; QUORUM_HAS(heard, i) && j < pulses[i]->nbatches;
		    j++)
			adopt(s, n, heard, pulses, &pulses[i]->batches[j]);
	}
	for (i = 0; i < n; i++) {
		if (QUORUM_HAS(heard, i))
			quorum_supply_heed(s, i, pulses[i]);
	}
}

int
quorum_supply_is_waste(const struct quorum_supply *s, uint32_t heard,
    const struct quorum_batch_info *b, uint64_t now)
{
	const struct quorum_stock *stock = find(s, b->id);

	if ((b->quorum & ~heard) != 0)
		return 0;
	if (stock == NULL)
		return s->count < QUORUM_MAX_STOCKS;
	return stock->next == stock->count &&
	    now - stock->taken > IN_USE_SECONDS;
}

/* SPDX-License-Identifier: ISC */
/* The description of a run, and what follows from it. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "crypto/hash.h"
#include "larch/relay/description.h"

/* Lists the parties' ids, and returns their number. */
static uint32_t
list_parties(const u_char *ids[RUN_MAX_PARTIES],
    const struct run_description *d)
{
	uint32_t i, j, n;

	for (n = 0; n < d->nlogs; n++)
		ids[n] = d->logs[n];
	for (i = 0; d->kind == RUN_DEAL && i < LARCH_MAX_LOGS; i++) {
		if (!(d->quorum & RUN_BIT(i)))
			continue;
		for (j = 0; j < n; j++) {
			if (memcmp(ids[j], d->dealers[i], LARCH_HASH_LEN) == 0)
				break;
		}
		if (j == n)
			ids[n++] = d->dealers[i];
	}
	return n;
}

static int
distinct(const u_char (*ids)[LARCH_HASH_LEN], uint32_t mask)
{
	uint32_t i, j;

	RUN_FOREACH(i, mask) {
		RUN_FOREACH(j, mask & RUN_FIRST(i)) {
			if (memcmp(ids[i], ids[j], LARCH_HASH_LEN) == 0)
				return 0;
		}
	}
	return 1;
}

int
run_description_valid(const struct run_description *d)
{
	uint32_t size = __builtin_popcount(d->quorum);

	if (d->nlogs > LARCH_MAX_LOGS || d->nlogs % 2 == 0 ||
	    !distinct(d->logs, RUN_FIRST(d->nlogs)))
		return 0;
	switch (d->kind) {
	case RUN_KEYGEN:
		return d->nlogs > 1 && d->quorum == 0 && d->count == 0;
	case RUN_PRESIGN:
		return d->nlogs > 1 && d->quorum < RUN_BIT(d->nlogs) &&
		    size == d->nlogs / 2 + 1 && d->count >= 1 &&
		    d->count <= RUN_MAX_BATCH;
	case RUN_DEAL:
		return size >= 1 && size <= RUN_MAX_DEALERS &&
		    d->quorum < RUN_BIT(2 * size - 1) && d->count == 0 &&
		    distinct(d->dealers, d->quorum) &&
		    sodium_is_zero(d->device, sizeof(d->device));
	}
	return 0;
}

void
run_description_code(struct larch_codec *c, struct run_description *d)
{
	uint32_t i, kind = d->kind;

	larch_codec_range(c, &kind, RUN_KEYGEN, RUN_DEAL);
	d->kind = kind;
	larch_codec_fixed(c, d->device);
	larch_codec_fixed(c, d->epoch);
	larch_codec_range(c, &d->nlogs, 1, LARCH_MAX_LOGS);
	larch_codec_bytes(c, d->logs, d->nlogs * sizeof(d->logs[0]));
	larch_codec_range(c, &d->quorum, 0, RUN_FIRST(LARCH_MAX_LOGS));
	larch_codec_u32(c, &d->count);
	for (i = 0; d->kind == RUN_DEAL && i < LARCH_MAX_LOGS; i++) {
		if (d->quorum & RUN_BIT(i))
			larch_codec_fixed(c, d->dealers[i]);
	}
	larch_codec_require(c, run_description_valid(d));
}

void
run_description_hash(u_char out[LARCH_HASH_LEN],
    const struct run_description *d)
{
	const uint32_t numbers[] = {
		htonl(d->kind), htonl(d->quorum), htonl(d->count)
	};
	struct hash h;
	uint32_t i;

	hash_init(&h, "larch-v2 run description");
	hash_string(&h, numbers, sizeof(numbers));
	hash_string(&h, d->device, sizeof(d->device));
	hash_string(&h, d->epoch, sizeof(d->epoch));
	hash_string(&h, d->logs, d->nlogs * sizeof(d->logs[0]));
	RUN_FOREACH(i, d->kind == RUN_DEAL ? d->quorum : 0)
		hash_string(&h, d->dealers[i], sizeof(d->dealers[i]));
	hash_final(&h, out);
}

uint32_t
run_parties(const struct run_description *d)
{
	const u_char *ids[RUN_MAX_PARTIES];

	return list_parties(ids, d);
}

const u_char *
run_party_id(const struct run_description *d, uint32_t party)
{
	const u_char *ids[RUN_MAX_PARTIES];

	return party < list_parties(ids, d) ? ids[party] : NULL;
}

int
run_party_find(const struct run_description *d, const u_char id[LARCH_HASH_LEN])
{
	const u_char *ids[RUN_MAX_PARTIES];
	uint32_t i, n = list_parties(ids, d);

	for (i = 0; i < n; i++) {
		if (memcmp(ids[i], id, LARCH_HASH_LEN) == 0)
			return (int)i;
	}
	return -1;
}

uint32_t
run_last_round(const struct run_description *d)
{
	return d->kind == RUN_PRESIGN ? 8 : d->kind == RUN_KEYGEN ? 4 : 2;
}

uint32_t
run_writers(const struct run_description *d, uint32_t round)
{
	uint32_t i, dealers = 0;
	int party;

	if (round == 0 || round > run_last_round(d))
		return 0;
	if (d->kind != RUN_DEAL || round != 1)
		return RUN_FIRST(d->nlogs);
	RUN_FOREACH(i, d->quorum) {
		if ((party = run_party_find(d, d->dealers[i])) >= 0)
			dealers |= RUN_BIT(party);
	}
	return dealers;
}

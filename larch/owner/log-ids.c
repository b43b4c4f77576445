/* SPDX-License-Identifier: ISC */
/* The logs of a list, by their ids alone. */

#include "includes.h"

#include <string.h>

#include "larch/owner/message.h"

void
larch_log_ids_of(struct larch_log_ids *ids, const struct larch_logs *logs)
{
	uint32_t i;

	memset(ids, 0, sizeof(*ids));
	ids->count = logs->count;
	for (i = 0; i < logs->count; i++)
		memcpy(ids->id[i], logs->log[i].id, LARCH_HASH_LEN);
}

int
larch_log_ids_equal(const struct larch_log_ids *a,
    const struct larch_log_ids *b)
{
	return a->count == b->count &&
	    memcmp(a->id, b->id, a->count * sizeof(*a->id)) == 0;
}

int
larch_log_ids_find(const struct larch_log_ids *ids,
    const u_char id[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < ids->count; i++) {
		if (memcmp(ids->id[i], id, LARCH_HASH_LEN) == 0)
			return i;
	}
	return -1;
}

void
larch_log_ids_hash(const struct larch_log_ids *ids, u_char out[LARCH_HASH_LEN])
{
	struct larch_logs logs = { .count = ids->count };
	uint32_t i;

	for (i = 0; i < ids->count; i++)
		memcpy(logs.log[i].id, ids->id[i], LARCH_HASH_LEN);
	larch_logs_hash(&logs, out);
}

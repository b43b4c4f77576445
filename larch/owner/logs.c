/* SPDX-License-Identifier: ISC */
/* The logs of an account. */

#include "includes.h"

#include <string.h>

#include "larch/owner/logs.h"

int
larch_logs_find(const struct larch_logs *logs, const u_char id[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < logs->count; i++) {
		if (memcmp(logs->log[i].id, id, LARCH_HASH_LEN) == 0)
			return i;
	}
	return -1;
}

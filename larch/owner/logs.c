/* SPDX-License-Identifier: ISC */
/* Checks, searches and names a list of logs. */

#include "includes.h"

#include <string.h>

#include "crypto/hash.h"
#include "larch/owner/logs.h"

#define SCHEME		"https://"
#define URL_CHARS	"abcdefghijklmnopqrstuvwxyz" \
			"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/[]%"

int
larch_url_valid(const char *url)
{
	size_t len = strlen(url), skip = strlen(SCHEME);

	return len > skip && len <= LARCH_MAX_URL &&
	    strncmp(url, SCHEME, skip) == 0 && strspn(url, URL_CHARS) == len &&
	    url[skip] != '/' && url[skip] != ':' && url[len - 1] != '/';
}

int
larch_logs_count_valid(uint32_t count)
{
	return count % 2 == 1 && count <= LARCH_MAX_LOGS;
}

int
larch_logs_valid(const struct larch_logs *logs)
{
	uint32_t i, j;

	if (!larch_logs_count_valid(logs->count))
		return 0;
	for (i = 0; i < logs->count; i++) {
		if (!larch_url_valid(logs->log[i].url) ||
		    larch_logs_find(logs, logs->log[i].id) != (int)i)
			return 0;
		for (j = 0; j < i; j++) {
			if (strcmp(logs->log[i].url, logs->log[j].url) == 0)
				return 0;
		}
	}
	return 1;
}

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

u_int
larch_logs_quorum(const struct larch_logs *logs)
{
	return logs->count / 2 + 1;
}

void
larch_logs_hash(const struct larch_logs *logs, u_char out[LARCH_HASH_LEN])
{
	struct hash h;
	uint32_t i;

	hash_init(&h, "larch-v2 logs");
	for (i = 0; i < logs->count; i++)
		hash_string(&h, logs->log[i].id, LARCH_HASH_LEN);
	hash_final(&h, out);
}

int
larch_logs_same(const struct larch_logs *a, const struct larch_logs *b)
{
	uint32_t i;

	if (a->count != b->count)
		return 0;
	for (i = 0; i < a->count; i++) {
		if (memcmp(a->log[i].id, b->log[i].id, LARCH_HASH_LEN) != 0)
			return 0;
	}
	return 1;
}

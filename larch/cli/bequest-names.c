/* SPDX-License-Identifier: ISC */
/* Decides which file each inherited key gets. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include <sodium.h>

#include "larch/cli/bequest.h"
#include "util/printable.h"

/* Only a key that was renamed has this character in its file's name. */
#define MARK		'~'
#define SUFFIX_BYTES	8

static const char * const reserved[] = {
	"device", "enrolling", "enrolling.seed", "keys", "lock", "log", "sent",
	NULL
};

/* Some file systems ignore case. */
static int
is_safe(const char *file)
{
	const char * const *name;

	for (name = reserved; *name != NULL; name++) {
		if (strcasecmp(file, *name) == 0)
			return 0;
	}
	return printable_is(file) && file[0] != '.' &&
	    strchr(file, '/') == NULL && strchr(file, MARK) == NULL &&
	    strstr(file, "${") == NULL &&
	    strncasecmp(file, "larch.", strlen("larch.")) != 0;
}

static int
is_file_of(const char *file, const char *private)
{
	size_t len = strlen(private);

	return strncasecmp(file, private, len) == 0 &&
	    (file[len] == '\0' || strcasecmp(file + len, ".pub") == 0);
}

static int
may_keep_file(const struct larch_estate_key *key,
    const struct larch_estate_key *keys, size_t count)
{
	const struct larch_estate_key *other;

	for (other = keys; other < keys + count; other++) {
		if (other != key && (is_file_of(key->file, other->file) ||
		    is_file_of(other->file, key->file)) &&
		    !larch_estate_precedes(key, other))
			return 0;
	}
	return is_safe(key->file);
}

/* The name depends on the key alone, so every run picks the same one. */
static void
rename_key(struct larch_estate_key *key)
{
	char suffix[1 + 2 * SUFFIX_BYTES + 1] = { MARK }, *p;

	sodium_bin2hex(suffix + 1, sizeof(suffix) - 1, key->known.fingerprint,
	    SUFFIX_BYTES);
	larch_key_file_name(key->file, key->known.entry.name);
	key->file[sizeof(key->file) - sizeof(suffix)] = '\0';
	for (p = key->file; *p != '\0'; p++) {
		if ((u_char)*p >= 0x80)
			*p = '_';
	}
	strlcat(key->file, suffix, sizeof(key->file));
}

void
bequest_name_files(struct larch_estate *e)
{
	struct larch_estate_key *keys = e->keys;
	size_t i, count = e->count;

	for (i = 0; i < count; i++) {
		if (keys[i].file[0] == '\0')
			larch_key_file_name(keys[i].file,
			    keys[i].known.entry.name);
	}
	for (i = 0; i < count; i++)
		keys[i].renamed = !may_keep_file(&keys[i], keys, count);
	for (i = 0; i < count; i++) {
		if (keys[i].renamed)
			rename_key(&keys[i]);
	}
}

/* SPDX-License-Identifier: ISC */
/* Writes the files and the configuration of inherited keys. */

#include "includes.h"

#include <sys/stat.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ssherr.h"
#include "xmalloc.h"

#include "larch/cli/bequest.h"
#include "larch/cli/keyfile.h"
#include "larch/cli/stanza.h"
#include "larch/device/keylist.h"
#include "larch/device/memory.h"
#include "util/atomicfile.h"

/* Each key is written under this name first, under the folder's lock. */
#define DRAFT	"larch.key"

struct paths {
	char *private, *public;
};

static struct paths
paths_of(const char *home, const char *file)
{
	struct paths p;

	xasprintf(&p.private, "%s/%s", home, file);
	xasprintf(&p.public, "%s.pub", p.private);
	return p;
}

static void
paths_free(struct paths *p)
{
	free(p->private);
	free(p->public);
}

static int
exists(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0;
}

/* A copy of the old device's file has the same public key, but an old y. */
static int
require_ours(struct cli *cli, const char *path,
    const struct larch_estate_key *key, int installed)
{
	struct keyfile found;

	if (!exists(path) ||
	    (installed && keyfile_read(&found, path, &cli->device) == NULL &&
	    memcmp(found.public, key->known.public, LARCH_POINT_LEN) == 0))
		return 0;
	return larch_fail(&cli->notice, "%s already exists, and was left as it "
	    "is. Move it away.", path);
}

static int
find_home(struct cli *cli, char home[PATH_MAX])
{
	if (realpath(cli->device.home, home) == NULL)
		return larch_device_unwritable(&cli->device,
		    SSH_ERR_SYSTEM_ERROR);
	if (!stanza_can_name(home))
		return larch_fail(&cli->notice, "ssh_config cannot name a file "
		    "whose full path has \"${\" or a control character. Set "
		    "$LARCH_HOME to another folder.");
	return 0;
}

int
bequest_check(struct cli *cli, const struct larch_estate *e, int installed,
    size_t *missing)
{
	char home[PATH_MAX];
	struct paths p;
	size_t i;
	int r = find_home(cli, home);

	for (*missing = i = 0; r == 0 && i < e->count; i++) {
		p = paths_of(home, e->keys[i].file);
		if ((r = require_ours(cli, p.private, &e->keys[i],
		    installed)) == 0)
			r = require_ours(cli, p.public, &e->keys[i], installed);
		*missing += !exists(p.private);
		paths_free(&p);
	}
	return r;
}

static int
write_key(struct cli *cli, const char *home, const struct paths *to,
    const struct larch_estate_key *key, const char *passphrase)
{
	struct larch_new_key k = { .entry = key->known.entry };
	struct paths draft = paths_of(home, DRAFT);
	struct larch_device *d = &cli->device;
	int r;

	larch_memory_lock(&k, sizeof(k));
	memcpy(k.public, key->known.public, sizeof(k.public));
	k.handle.type = k.entry.type == LARCH_KEY_ECDSA ? LARCH_KEY_ECDSA :
	    LARCH_KEY_SK;
	memcpy(k.handle.device, d->state.enrolment.device, LARCH_ID_LEN);
	memcpy(k.handle.y, key->y, sizeof(k.handle.y));
	strlcpy(k.handle.home, home, sizeof(k.handle.home));
	unlink(draft.private);
	unlink(draft.public);
	if ((r = keyfile_write(cli, draft.private, &k, passphrase)) == 0 &&
	    (rename(draft.public, to->public) == -1 ||
	    rename(draft.private, to->private) == -1))
		r = larch_device_unwritable(d, SSH_ERR_SYSTEM_ERROR);
	explicit_bzero(&k, sizeof(k));
	paths_free(&draft);
	return r;
}

static int
list_key(struct cli *cli, const char *path, const struct larch_known_key *key)
{
	struct larch_listed_key listed = { .name = "" };

	strlcpy(listed.name, key->entry.name, sizeof(listed.name));
	strlcpy(listed.fingerprint, format_fingerprint(key->fingerprint).s,
	    sizeof(listed.fingerprint));
	strlcpy(listed.path, path, sizeof(listed.path));
	return larch_keylist_add(&cli->device, &listed);
}

static void
print_config(const char *home, const struct larch_estate *e)
{
	const struct larch_key_entry *entry;
	struct paths p;
	size_t i;

	for (i = 0; i < e->count; i++) {
		entry = &e->keys[i].known.entry;
		p = paths_of(home, e->keys[i].file);
		stanza_print(entry->name, p.private,
		    entry->type == LARCH_KEY_ECDSA);
		paths_free(&p);
	}
}

int
bequest_write(struct cli *cli, const struct larch_estate *e,
    const char *passphrase)
{
	struct larch_device *d = &cli->device;
	char home[PATH_MAX];
	struct paths p;
	size_t i;
	int r;

	if ((r = find_home(cli, home)) == 0)
		r = larch_device_lock(d);
	for (i = 0; r == 0 && i < e->count; i++) {
		p = paths_of(home, e->keys[i].file);
		if (exists(p.private) || (r = write_key(cli, home, &p,
		    &e->keys[i], passphrase)) == 0)
			r = list_key(cli, p.private, &e->keys[i].known);
		paths_free(&p);
	}
	if (r == 0 && atomicfile_sync(d->dir) == -1)
		r = larch_device_unwritable(d, SSH_ERR_SYSTEM_ERROR);
	larch_device_unlock(d);
	if (r == 0)
		print_config(home, e);
	return r;
}

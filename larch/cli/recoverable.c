/* SPDX-License-Identifier: ISC */
/* Seals the keys of a device that is becoming recoverable. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "sshbuf.h"
#include "ssherr.h"
#include "sshkey.h"
#include "xmalloc.h"

#include "larch/cli/keyfile.h"
#include "larch/cli/prompt.h"
#include "larch/cli/recoverable.h"
#include "larch/device/keylist.h"
#include "larch/device/memory.h"
#include "larch/device/recoverable.h"
#include "larch/math/curve.h"
#include "util/printable.h"

struct sealing {
	struct cli *cli;
	struct larch_entries kept;
	size_t count, missed;
	struct larch_deed *deeds;
	struct keyfile *keys;		/* one for each deed */
};

static int
load_private(struct sshkey **key, const char *path)
{
	struct sshbuf *b = NULL;
	char *passphrase;
	int r;

	if ((r = sshbuf_load_file(path, &b)) != 0)
		return r;
	if ((r = sshkey_parse_private_fileblob(b, "", key, NULL)) ==
	    SSH_ERR_KEY_WRONG_PASSPHRASE &&
	    (passphrase = prompt_passphrase_of(path)) != NULL) {
		r = sshkey_parse_private_fileblob(b, passphrase, key, NULL);
		freezero(passphrase, strlen(passphrase));
	}
	sshbuf_free(b);
	return r;
}

/* Does the file's y, with this device's X, give the file's public key? */
static int
take_share(struct larch_deed *deed, const struct sshkey *key,
    const struct keyfile *file, const struct larch_device *d)
{
	const struct sshbuf *bytes = key->sk_key_handle;
	u_char public[LARCH_POINT_LEN];
	struct larch_handle handle;
	struct scalar y;
	int fits;

	if (bytes == NULL || larch_handle_parse(sshbuf_ptr(bytes),
	    sshbuf_len(bytes), &handle) != 0)
		return 0;
	scalar_load(&y, handle.y);
	if ((fits = curve_mul(public, &y, &scalar_one, d->state.share) == 0 &&
	    memcmp(public, file->public, sizeof(public)) == 0))
		memcpy(deed->y, handle.y, sizeof(deed->y));
	explicit_bzero(&handle, sizeof(handle));
	explicit_bzero(&y, sizeof(y));
	return fits;
}

static int
is_covered(const struct sealing *s, const struct keyfile *file)
{
	size_t i;

	for (i = 0; i < s->count; i++) {
		if (memcmp(s->keys[i].public, file->public,
		    sizeof(file->public)) == 0)
			return 1;
	}
	return larch_recoverable_has(&s->kept, file->public);
}

/* Returns NULL, or a phrase that says why the key cannot be sealed. */
static const char *
draft_deed(struct sealing *s, const struct keyfile *file, const char *path)
{
	const size_t prefix = strlen(LARCH_APPLICATION_PREFIX);
	struct larch_deed *deed = &s->deeds[s->count];
	struct sshkey *key = NULL;
	const char *fault = NULL;
	int r;

	if ((r = load_private(&key, path)) != 0)
		return r == SSH_ERR_KEY_WRONG_PASSPHRASE ?
		    "its passphrase was not given" : larch_err(r);
	if (key->sk_application == NULL ||
	    strlen(key->sk_application) <= prefix ||
	    !take_share(deed, key, file, &s->cli->device))
		fault = "it is not a key of this device";
	else {
		larch_recoverable_set_file(deed, path,
		    key->sk_application + prefix, &s->cli->notice);
		s->keys[s->count++] = *file;
	}
	sshkey_free(key);
	return fault;
}

static void
consider(struct sealing *s, const char *path)
{
	struct keyfile file;
	const char *fault;
	char *safe;

	if ((fault = keyfile_read(&file, path, &s->cli->device)) == NULL &&
	    (is_covered(s, &file) ||
	    (fault = draft_deed(s, &file, path)) == NULL))
		return;
	safe = printable_copy(path);
	larch_warn(&s->cli->notice, "The key in %s is not recoverable: %s.",
	    safe, fault);
	free(safe);
	s->missed++;
}

/* The user may have deleted a listed key, or moved it and named it instead. */
static void
consider_listed(struct sealing *s, const struct larch_listed_key *listed)
{
	char *safe;

	if (access(listed->path, F_OK) == 0) {
		consider(s, listed->path);
		return;
	}
	safe = printable_copy(listed->path);
	larch_warn(&s->cli->notice, "%s is gone. If you moved that key, it is "
	    "sealed only when you name its file in this command.", safe);
	free(safe);
}

/* The papers are fetched last, as typing passphrases takes a while. */
static int
deposit(struct sealing *s)
{
	struct larch_device *d = &s->cli->device;
	struct larch_papers papers = { 0 };
	size_t i;
	int r;

	if ((r = larch_papers_refresh(&papers, d)) == 0)
		r = larch_recoverable_deposit(d, &papers, s->deeds, s->count);
	larch_papers_clear(&papers);
	for (i = 0; r == 0 && i < s->count; i++)
		printf("Sealed %s for the owner.\n", s->keys[i].fingerprint.s);
	return r;
}

int
recoverable_upgrade(struct cli *cli)
{
	struct larch_device *d = &cli->device;
	struct sealing s = { .cli = cli };
	struct larch_keylist list;
	size_t i, room;
	int r;

	if (larch_recoverable_choose(d) != 0 ||
	    larch_entries_load(&s.kept, d) != 0)
		return -1;
	larch_keylist_load(d, &list);
	for (room = list.count + 1, i = 0; cli->args[i] != NULL; i++)
		room++;
	s.keys = xcalloc(room, sizeof(*s.keys));
	if ((s.deeds = larch_memory_calloc(room, sizeof(*s.deeds))) == NULL)
		fatal_f("out of memory");
	for (i = 0; cli->args[i] != NULL; i++)
		consider(&s, cli->args[i]);
	for (i = 0; i < list.count; i++)
		consider_listed(&s, &list.entries[i]);
	if ((r = deposit(&s)) == 0 && s.missed == 0)
		puts("This device is recoverable: if it is lost, \"ssh-larch "
		    "replace\" moves its keys.");
	else
		r = larch_fail(&cli->notice, "Not every key is recoverable "
		    "yet: run the same command again.");
	freezero(s.deeds, room * sizeof(*s.deeds));
	free(s.keys);
	free(s.kept.kept);
	free(list.entries);
	return r;
}

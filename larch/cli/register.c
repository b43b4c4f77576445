/* SPDX-License-Identifier: ISC */
/* ssh-larch register: makes a split key, and prints its configuration. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "xmalloc.h"

#include "larch/cli/keyfile.h"
#include "larch/cli/prompt.h"
#include "larch/cli/register.h"
#include "larch/cli/stanza.h"
#include "larch/device/memory.h"
#include "larch/device/recoverable.h"
#include "util/printable.h"

static char *
private_path(struct cli *cli, const char *name)
{
	const char *given = cli->option[OPT_FILE];
	char *path, file[LARCH_MAX_KEY_FILE + 1];

	if (given != NULL)
		return xstrdup(given);
	larch_key_file_name(file, name);
	xasprintf(&path, "%s/%s", cli->device.home, file);
	return path;
}

/* Standard output can be appended to ssh_config as it is. */
static void
print_config(const char *name, const char *fingerprint, const char *path,
    int plain)
{
	char *safe = printable_copy(path);

	fprintf(stderr, "Wrote the split key %s.\nAdd %s.pub to the server's "
	    "authorized_keys,\nand these lines to ~/.ssh/config:\n\n",
	    fingerprint, safe);
	if (!stanza_print(name, path, plain)) {
		fflush(stdout);
		fputs("\nThe key's name is not a host's, so those lines are "
		    "comments. To use them,\nfill in the host and remove the "
		    "first # of each.\n", stderr);
	}
	free(safe);
}

/* Returns 0, 1 if the key was written but not listed, or -1. */
static int
make_key(struct cli *cli, struct larch_new_key *key, const char *path,
    const char *passphrase, struct larch_listed_key *listed)
{
	struct larch_device *d = &cli->device;

	key->path = path;
	if (larch_device_acquire(d) != 0 || larch_new_key_make(key, d) != 0 ||
	    keyfile_write(cli, path, key, passphrase) != 0)
		return -1;
	memset(listed, 0, sizeof(*listed));
	strlcpy(listed->name, key->entry.name, sizeof(listed->name));
	strlcpy(listed->fingerprint, keyfile_fingerprint(&key->entry).s,
	    sizeof(listed->fingerprint));
	if (realpath(path, listed->path) == NULL)
		fatal_f("cannot find the key that was written");
	return larch_keylist_add(d, listed) != 0;
}

static int
register_key(struct cli *cli, struct larch_new_key *key, const char *path)
{
	struct larch_device *d = &cli->device;
	struct larch_listed_key listed;
	char *passphrase;
	int r;

	if (larch_device_load(d, LARCH_STATE) != 0 ||
	    keyfile_check_free(cli, path) != 0 ||
	    (key->entry.type == LARCH_KEY_ECDSA &&
	    larch_new_key_check(d, key->entry.type) != 0) ||
	    (passphrase = prompt_passphrase(cli)) == NULL)
		return -1;
	if ((r = make_key(cli, key, path, passphrase, &listed)) != -1)
		print_config(listed.name, listed.fingerprint, listed.path,
		    key->entry.type == LARCH_KEY_ECDSA);
	freezero(passphrase, strlen(passphrase));
	return r == -1 ? -1 : 0;
}

/* The key's usual path, with a number after it if that is taken. */
static char *
free_path(struct cli *cli, const char *name)
{
	char *usual = private_path(cli, name), *path = xstrdup(usual), *public;
	int number, taken;

	for (number = 2;; number++) {
		xasprintf(&public, "%s.pub", path);
		taken = access(path, F_OK) == 0 || access(public, F_OK) == 0;
		free(public);
		if (!taken)
			break;
		free(path);
		xasprintf(&path, "%s-%d", usual, number);
	}
	free(usual);
	return path;
}

int
register_unattended(struct cli *cli, const char *name, enum larch_key_type type,
    const char *passphrase, struct larch_listed_key *listed)
{
	struct larch_new_key key = { .entry.type = type };
	char *path = free_path(cli, name);
	int r;

	larch_memory_lock(&key, sizeof(key));
	strlcpy(key.entry.name, name, sizeof(key.entry.name));
	if ((r = keyfile_check_free(cli, path)) == 0)
		r = make_key(cli, &key, path, passphrase, listed);
	larch_device_unlock(&cli->device);
	explicit_bzero(&key, sizeof(key));
	free(path);
	return r == 0 ? 0 : -1;
}

/* A shell keeps the curly quotes that word processors put for ' and ". */
static int
in_curly_quotes(const char *text)
{
	return text != NULL && (strncmp(text, "\xe2\x80\x98", 3) == 0 ||
	    strncmp(text, "\xe2\x80\x9c", 3) == 0);
}

static int
check_options(struct cli *cli)
{
	const char *file = cli->option[OPT_FILE];

	if (in_curly_quotes(cli->args[0]) || in_curly_quotes(file) ||
	    in_curly_quotes(cli->option[OPT_PASSPHRASE]))
		return larch_fail(&cli->notice, "An argument begins with a "
		    "curly quote, which the shell does not remove. Type ' or "
		    "\" in its place.");
	if (file != NULL && !printable_is(file))
		return larch_fail(&cli->notice, "-f takes a path in UTF-8 with "
		    "no tab, control character or invisible one.");
	return 0;
}

static int
read_entry(struct cli *cli, struct larch_key_entry *entry)
{
	const char *name = cli->args[0], *type = cli->option[OPT_TYPE];
	size_t len = strlcpy(entry->name, name, sizeof(entry->name));

	if (len == 0 || len > LARCH_MAX_NAME || !printable_is(name) ||
	    name[0] == ' ' || name[len - 1] == ' ')
		return larch_fail(&cli->notice, "A key's name is 1 to %d bytes "
		    "of printable text with no space at either end, such as "
		    "the host's name.", LARCH_MAX_NAME);
	if (type == NULL || strcasecmp(type, "sk") == 0)
		entry->type = LARCH_KEY_SK;
	else if (strcasecmp(type, "ecdsa") == 0)
		entry->type = LARCH_KEY_ECDSA;
	else
		return larch_fail(&cli->notice, "--type takes sk, or ecdsa for "
		    "a server or program that knows no sk- keys.");
	return 0;
}

int
cli_register(struct cli *cli)
{
	struct larch_new_key key = { .public = { 0 } };
	char *path;
	int r;

	larch_memory_lock(&key, sizeof(key));
	if (read_entry(cli, &key.entry) != 0 || check_options(cli) != 0)
		return -1;
	path = private_path(cli, key.entry.name);
	r = register_key(cli, &key, path);
	explicit_bzero(&key, sizeof(key));
	free(path);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* The user's hosts and the device's keys. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "authfile.h"
#include "digest.h"
#include "log.h"
#include "misc.h"
#include "sshbuf.h"
#include "sshkey.h"
#include "xmalloc.h"

#include "larch/cli/fleet/fleet.h"
#include "larch/cli/format.h"

#define MAX_NAME_WIDTH	40

int
fleet_open(struct fleet *f, struct cli *cli)
{
	const char *config = cli->option[OPT_CONFIG];

	memset(f, 0, sizeof(*f));
	f->cli = cli;
	if (hosts_runner_open(&f->runner, config, cli->device.home,
	    &cli->notice) != 0)
		return -1;
	if (config != NULL && strcasecmp(config, "none") == 0)
		return larch_fail(&cli->notice, "-F takes a file here. For one "
		    "that is called none, write ./none.");
	if (hosts_config_read(&f->config, config, &cli->notice) != 0 ||
	    larch_device_load(&cli->device, LARCH_STATE) != 0)
		return -1;
	fleet_reload_keys(f);
	return 0;
}

void
fleet_close(struct fleet *f)
{
	hosts_runner_close(&f->runner);
	hosts_config_clear(&f->config);
	free(f->keys.entries);
}

void
fleet_reload_keys(struct fleet *f)
{
	free(f->keys.entries);
	larch_keylist_load(&f->cli->device, &f->keys);
}

const struct larch_listed_key *
fleet_key(const struct fleet *f, const char *fingerprint)
{
	uint32_t i;

	for (i = 0; i < f->keys.count; i++) {
		if (strcmp(f->keys.entries[i].fingerprint, fingerprint) == 0)
			return &f->keys.entries[i];
	}
	return NULL;
}

char *
fleet_public_key(const struct larch_listed_key *listed, int *plain)
{
	struct sshkey *key = NULL;
	struct sshbuf *b = sshbuf_new();
	char *fingerprint, *line = NULL;

	if (b != NULL && access(listed->path, F_OK) == 0 &&
	    sshkey_load_public(listed->path, &key, NULL) == 0) {
		if ((fingerprint = sshkey_fingerprint(key, SSH_DIGEST_SHA256,
		    SSH_FP_BASE64)) == NULL || sshkey_format_text(key, b) != 0)
			fatal_f("out of memory");
		if (strcmp(fingerprint, listed->fingerprint) == 0)
			xasprintf(&line, "%.*s larch:%s", (int)sshbuf_len(b),
			    (const char *)sshbuf_ptr(b), listed->name);
		*plain = sshkey_type_plain(key->type) == KEY_ECDSA;
		free(fingerprint);
	}
	sshkey_free(key);
	sshbuf_free(b);
	return line;
}

void
fleet_print(const char *indent, const char *text)
{
	fputs(indent, stdout);
	format_put_column(text, 0);
	putchar('\n');
}

int
fleet_name_width(const struct hosts_table *t)
{
	size_t i, width = strlen("HOST");

	for (i = 0; i < t->n; i++)
		width = MAXIMUM(width, strlen(t->rows[i].name));
	return (int)MINIMUM(width, MAX_NAME_WIDTH);
}

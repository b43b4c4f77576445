/* SPDX-License-Identifier: ISC */
/* ssh-larch upgrade: gives a device of version 1 live signing. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "larch/cli/format.h"
#include "larch/cli/keyfile.h"
#include "larch/cli/progress.h"
#include "larch/cli/prompt.h"
#include "larch/cli/recoverable.h"
#include "larch/cli/roster.h"
#include "larch/device/alarm.h"
#include "larch/device/keylist.h"
#include "larch/device/upgrade.h"
#include "larch/scheme/dealt/device/erase.h"
#include "larch/scheme/live/device/pairing.h"
#include "util/printable.h"

#define NAME_WIDTH	13

static void
print_key(const char *name, const char *fingerprint, const char *path)
{
	fputs("  ", stdout);
	format_put_column(name, NAME_WIDTH);
	putchar(' ');
	format_put_column(fingerprint, 0);
	putchar(' ');
	format_put_column(path, 0);
	putchar('\n');
}

/* Prints the key if the owner is to sign for it. */
static int
propose(struct larch_upgrade *u, const struct keyfile *key, const char *path)
{
	int r;

	if (key->plain)
		return 0;
	if ((r = larch_upgrade_propose(u, key->name, key->public)) != 1)
		return r;
	if (u->count == 1)
		puts("The owner signs for the names of these keys:");
	print_key(key->name, key->fingerprint.s, path);
	return 0;
}

/* Was it named on the command line, or signed for by an earlier run? */
static int
is_covered(const struct larch_upgrade *u, const char *fingerprint)
{
	const struct larch_known_key *known = u->catalog.keys;
	uint32_t i;

	for (i = 0; i < u->count; i++) {
		if (strcmp(keyfile_fingerprint(&u->entries[i]).s,
		    fingerprint) == 0)
			return 1;
	}
	for (i = 0; i < u->catalog.nkeys; i++) {
		if (strcmp(format_fingerprint(known[i].fingerprint).s,
		    fingerprint) == 0)
			return 1;
	}
	return 0;
}

static int
propose_files(struct cli *cli, struct larch_upgrade *u)
{
	struct keyfile key;
	const char *fault;
	char **path, *safe;

	for (path = cli->args; *path != NULL; path++) {
		if ((fault = keyfile_read(&key, *path, &cli->device)) == NULL) {
			if (propose(u, &key, *path) != 0)
				return -1;
			continue;
		}
		/* The recovery code may have been given here by mistake. */
		safe = printable_copy(strcasestr(*path, "recovery-") != NULL ?
		    "an argument" : *path);
		larch_warn(&cli->notice, "Cannot use %s as a key file: %s. "
		    "Nothing was changed.", safe, fault);
		free(safe);
		return -1;
	}
	return 0;
}

/* The list is only a hint, so a file counts if it still has the listed key. */
static int
read_listed(struct cli *cli, const struct larch_listed_key *listed,
    struct keyfile *key)
{
	return keyfile_read(key, listed->path, &cli->device) == NULL &&
	    strcmp(key->fingerprint.s, listed->fingerprint) == 0;
}

static void
print_missing(struct cli *cli, const struct larch_upgrade *u,
    const struct larch_keylist *list)
{
	const struct larch_listed_key *listed;
	struct keyfile key;
	uint32_t i, missing = 0;

	for (i = 0; i < list->count; i++) {
		listed = &list->entries[i];
		if (read_listed(cli, listed, &key) ||
		    is_covered(u, listed->fingerprint))
			continue;
		if (missing++ == 0)
			puts("These keys are no longer in their files. Each "
			    "signs live only once you\nrun \"ssh-larch upgrade "
			    "--owner FILE\" with its file:");
		print_key(listed->name, listed->fingerprint, listed->path);
	}
}

static int
propose_listed(struct cli *cli, struct larch_upgrade *u)
{
	struct larch_keylist list;
	struct keyfile key;
	uint32_t i;
	int r = 0;

	larch_keylist_load(&cli->device, &list);
	for (i = 0; r == 0 && i < list.count; i++) {
		if (read_listed(cli, &list.entries[i], &key))
			r = propose(u, &key, list.entries[i].path);
	}
	if (r == 0)
		print_missing(cli, u, &list);
	free(list.entries);
	return r;
}

static int
get_consent(struct cli *cli, const struct larch_upgrade *u, int erases)
{
	uint32_t left = larch_supply_left(&cli->device.state.dealt);

	if (!u->allowed)
		puts("The owner lets this device sign live, with no end to its "
		    "signatures.");
	if (erases)
		printf("Its %u presignature%s will be erased, with any that "
		    "wait for approval.\n", left, left == 1 ? "" : "s");
	if (cli_flush(cli) != 0)
		return -1;
	/* A thief's copy of the device would be upgraded too. */
	larch_warn_alarms(&cli->device, &cli->notice);
	cli_tell(&cli->notice);
	if (cli->option[OPT_YES] != NULL ||
	    (u->allowed && u->count == 0 && !erases))
		return 0;
	if (!prompt_possible())
		return larch_fail(&cli->notice, "There is no terminal to ask "
		    "on, so the device was not upgraded. If all of that is "
		    "right, run the command again with --yes.");
	if (!prompt_agreed(u->count != 0 ? "Are these your keys, and shall the "
	    "upgrade go ahead?" : "Shall the upgrade go ahead?"))
		return larch_fail(&cli->notice, "The device was not upgraded.");
	return 0;
}

static int
set_up(struct cli *cli)
{
	if (cli->device.nlinks > 1)
		return progress_provision(cli, 0);
	return larch_live_is_set_up(cli->device.links) ? 0 :
	    progress_set_up_live(cli);
}

static int
carry_out(struct cli *cli, struct larch_upgrade *u)
{
	struct larch_device *d = &cli->device;
	int erase = cli->option[OPT_KEEP_PRESIGNATURES] == NULL;

	if (propose_files(cli, u) != 0 || propose_listed(cli, u) != 0 ||
	    get_consent(cli, u, erase && d->state.dealt.nbatches != 0) != 0)
		return -1;
	/* The presignatures go last, so that the device can always log in. */
	if (larch_upgrade_finish(u) != 0 || set_up(cli) != 0 ||
	    (erase && d->state.dealt.nbatches != 0 &&
	    larch_dealt_erase(d) != 0))
		return larch_fail(&cli->notice, "The upgrade is not complete: "
		    "run the same command again.");
	printf("Device %s signs live%s. Its public keys are unchanged.\n",
	    format_id(d->state.enrolment.device).s,
	    larch_supply_left(&d->state.dealt) != 0 ?
	    " once its presignatures are spent" : "");
	return cli->option[OPT_RECOVERABLE] != NULL ?
	    recoverable_upgrade(cli) : 0;
}

static int
upgrade(struct cli *cli, struct larch_session *s)
{
	struct larch_upgrade u;
	int r;

	if ((r = larch_upgrade_start(&u, s, &cli->device)) == 0)
		r = carry_out(cli, &u);
	larch_upgrade_clear(&u);
	return r;
}

int
cli_upgrade(struct cli *cli)
{
	if (larch_device_load(&cli->device, LARCH_STATE) != 0)
		return -1;
	return roster_run(cli, upgrade);
}

/* SPDX-License-Identifier: ISC */
/*
 * ssh-larch replace: moves a lost device's keys to this machine. Standard
 * output gets only lines for ssh_config, so that it can be appended to one.
 */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/cli/bequest.h"
#include "larch/cli/changing.h"
#include "larch/cli/format.h"
#include "larch/cli/progress.h"
#include "larch/cli/prompt.h"
#include "larch/cli/roster.h"
#include "larch/device/replacement.h"
#include "util/printable.h"

static void
show_key(const char *name, const u_char *fingerprint)
{
	char *safe = printable_copy(name);

	fprintf(stderr, "  %-13s %s", safe, fingerprint == NULL ? "" :
	    format_fingerprint(fingerprint).s);
	free(safe);
}

static void
show_keys(const struct larch_replacement *r)
{
	u_int quorum = larch_logs_quorum(r->session->epoch->logs);
	const struct larch_estate_key *key;
	size_t i;

	if (r->estate.count == 0)
		fputs("It has no recoverable keys.\n", stderr);
	else
		fputs("These keys move here. One that you do not know may be "
		    "a thief's:\n", stderr);
	for (i = 0; i < r->estate.count; i++) {
		key = &r->estate.keys[i];
		show_key(key->known.entry.name, key->known.fingerprint);
		fprintf(stderr, " %s%s%s\n", key->file,
		    key->renamed ? " [renamed]" : "",
		    key->holders < quorum ? " [most logs do not have it]" : "");
	}
}

static void
show_lost_key(size_t *count, const char *name, const u_char *fingerprint)
{
	if ((*count)++ == 0)
		fputs("WARNING: these keys were never sealed for the owner, "
		    "and will be lost:\n", stderr);
	show_key(name, fingerprint);
	fputc('\n', stderr);
}

/* A key of version 1 that the owner never signed for has only a name. */
static int
is_only_a_name(const struct larch_catalog *c, const struct larch_known_name *n)
{
	size_t i;

	for (i = 0; i < c->nkeys; i++) {
		if (strcmp(c->keys[i].entry.name, n->name) == 0)
			return 0;
	}
	return n == c->names || strcmp(n[-1].name, n->name) != 0;
}

static void
show_lost_keys(const struct larch_estate *e)
{
	const struct larch_catalog *c = &e->catalog;
	size_t i, count = 0;

	for (i = 0; i < c->nkeys; i++) {
		if (larch_estate_find(e, c->keys[i].public) == NULL)
			show_lost_key(&count, c->keys[i].entry.name,
			    c->keys[i].fingerprint);
	}
	for (i = 0; i < c->nnames; i++) {
		if (is_only_a_name(c, &c->names[i]))
			show_lost_key(&count, c->names[i].name, NULL);
	}
}

static void
show_plan(const struct larch_replacement *r)
{
	char *label = printable_copy(larch_session_device(r->session,
	    r->old)->escrow.label);

	fprintf(stderr, "%s device %s (%s).\n", r->switched ?
	    "Finishing the replacement of" : "This machine is to replace",
	    format_id(r->old).s, label);
	free(label);
	show_keys(r);
	if (r->switched)
		return;
	show_lost_keys(&r->estate);
	if (r->refills != LARCH_REFILLS_NONE)
		fprintf(stderr, "WARNING: that device %s a batch of "
		    "presignatures beyond its first.\nWhoever dealt one can "
		    "have worked out these keys, and keeps them. Unless it "
		    "was\nyou, on a clean machine, revoke the device and make "
		    "new keys instead.\n",
		    r->refills == LARCH_REFILLS_SOME ? "had" : "may have had");
	changing_show_losses(stderr, &r->change);
	fputs("The old device is cut off for good, and open invitations end.\n",
	    stderr);
}

static int
get_consent(struct cli *cli)
{
	if (cli->option[OPT_YES] != NULL)
		return 0;
	if (!prompt_possible())
		return larch_fail(&cli->notice, "Nothing was changed: there is "
		    "no terminal to ask on. To agree, add --yes.");
	return prompt_agreed("Go ahead?") ? 0 :
	    larch_fail(&cli->notice, "Nothing was changed.");
}

/* The old device and its heir may well have the same label. */
static int
find_old(struct cli *cli, struct larch_replacement *r)
{
	const struct larch_owned *o = NULL;

	if (larch_replacement_begun(r->session, r->device, r->old))
		o = larch_session_device(r->session, r->old);
	if ((o == NULL || !roster_matches(o, cli->args[0])) &&
	    (o = roster_find(r->session, cli->args[0])) == NULL)
		return -1;
	memcpy(r->old, o->info.id, sizeof(r->old));
	return 0;
}

static int
prepare(struct cli *cli, struct larch_replacement *r, size_t *missing)
{
	if (cli_read_label(cli, r->label) != 0 || find_old(cli, r) != 0)
		return -1;
	if (larch_replacement_start(r) != 0)
		return r->switched || r->change.session == NULL ? -1 :
		    larch_fail(&cli->notice, "Nothing was changed. To stop a "
		    "missing device meanwhile, run \"ssh-larch freeze "
		    "--owner\".");
	bequest_name_files(&r->estate);
	if (bequest_check(cli, &r->estate, r->installed, missing) != 0)
		return -1;
	if (!r->switched)
		larch_change_lacks_code(&r->change, &cli->notice);
	cli_tell(&cli->notice);
	show_plan(r);
	return get_consent(cli);
}

static int
carry_out(struct cli *cli, struct larch_replacement *r, uint32_t target,
    const char *passphrase)
{
	if (larch_replacement_switch(r) != 0 ||
	    larch_replacement_install(r) != 0 ||
	    progress_provision(cli, target) != 0 ||
	    larch_replacement_enter(r) != 0 ||
	    bequest_write(cli, &r->estate, passphrase) != 0 ||
	    cli_flush(cli) != 0 || !r->complete)
		return larch_fail(&cli->notice, "The replacement is not "
		    "complete: run the same command again.");
	fprintf(stderr, "\nDevice %s has replaced %s,\nwhich can no longer "
	    "sign. ", format_id(r->heir).s, format_id(r->old).s);
	fputs(r->estate.count == 0 ? "Next: ssh-larch register NAME\n" :
	    "No server needs a change: add the printed lines to\n"
	    "~/.ssh/config, and log in as before.\n", stderr);
	return 0;
}

static int
replace(struct cli *cli, struct larch_session *s)
{
	struct larch_replacement r = { .session = s, .device = &cli->device };
	char *passphrase = NULL;
	uint32_t target;
	size_t missing;
	int ret = -1;

	if (changing_target(cli, &target) == 0 &&
	    prepare(cli, &r, &missing) == 0 && (passphrase = missing == 0 ?
	    xstrdup("") : prompt_passphrase(cli)) != NULL) {
		ret = carry_out(cli, &r, target, passphrase);
		freezero(passphrase, strlen(passphrase));
	}
	larch_replacement_clear(&r);
	return ret;
}

int
cli_replace(struct cli *cli)
{
	return roster_run(cli, replace);
}

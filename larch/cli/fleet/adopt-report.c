/* SPDX-License-Identifier: ISC */
/* The closing table of ssh-larch adopt. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/cli/fleet/adopt-report.h"
#include "larch/cli/format.h"

static int
is_unfinished(const struct adoption *h)
{
	return h->fault.text[0] != '\0';
}

static const char *
key_type(const struct adopter *a, const struct adoption *h)
{
	if (h->public == NULL && !(a->dry_run && h->stage >= ADOPTION_SEEN))
		return "-";
	return h->plain ? "ecdsa" : "sk";
}

static const char *
logins(const struct adopter *a, const struct adoption *h)
{
	if (h->stage == ADOPTION_RECORDED)
		return "recorded";
	if (h->by_hand || (a->dry_run && h->barred))
		return "by hand";
	return is_unfinished(h) ? "FAILED" : "to adopt";
}

static const char *
old_key(const struct adopter *a, const struct adoption *h)
{
	if (h->retired || (h->old.listed && !h->barred &&
	    hosts_authorized_find(&h->authorized, h->old.fingerprint) == NULL))
		return "retired";
	return a->dry_run && a->retire && h->old.listed ? "to retire" : "kept";
}

static size_t
count_others(const struct adopter *a, const struct adoption *h)
{
	size_t i, n = 0;

	for (i = 0; i < h->authorized.n; i++) {
		n += fleet_key(&a->fleet,
		    h->authorized.keys[i].fingerprint) == NULL;
	}
	return n;
}

static void
print_row(const struct adopter *a, const struct adoption *h, int width)
{
	format_put_column(h->where->name, width);
	printf("  %-5s  %-8s  ", key_type(a, h), logins(a, h));
	if (h->stage == ADOPTION_NEW)
		puts("-");
	else if (h->old.fingerprint[0] == '\0')
		puts("none");
	else {
		printf("%-9s ", old_key(a, h));
		fleet_print("", h->old.fingerprint);
	}
}

/* The key logs in, so the user can finish the job with an editor. */
static void
print_blocks(struct adoption *h)
{
	struct hosts_edit edit = { 0 };
	size_t i;

	adoption_add_key_block(&edit, h, h->where, &h->fault);
	if (h->narrowed)
		adoption_add_narrow_block(&edit, h);
	puts("Put these lines at its top yourself, and run this command "
	    "again:\n");
	for (i = 0; i < edit.n; i++)
		fputs(edit.blocks[i].text, stdout);
	hosts_edit_clear(&edit);
}

static void
print_details(struct adoption *h)
{
	size_t i;

	for (i = 0; i < h->naliases && h->retired; i++) {
		putchar('\n');
		format_put_column(h->aliases[i]->name, 0);
		fleet_print(" is the same account, and now has the key of ",
		    h->where->name);
	}
	if (!is_unfinished(h))
		return;
	putchar('\n');
	format_put_column(h->where->name, 0);
	fleet_print(": ", h->fault.text);
	if (h->by_hand)
		fleet_print("\n", h->public);
	if (h->stage == ADOPTION_TRIED)
		print_blocks(h);
}

static void
print_advice(const struct adopter *a)
{
	const struct adoption *h;
	int kept = 0, others = 0, plain = 0;

	for (h = a->hosts; h < a->hosts + a->n; h++) {
		if (h->stage != ADOPTION_RECORDED)
			continue;
		kept |= hosts_authorized_find(&h->authorized,
		    h->old.fingerprint) != NULL;
		others |= count_others(a, h) > 0;
		plain |= h->plain;
	}
	if (a->backup != NULL)
		fleet_print("\nThe earlier configuration is in ", a->backup);
	if (a->made_key && a->passphrase == NULL)
		puts("\nThe new keys have no passphrase. \"ssh-keygen -p\" "
		    "adds one.");
	if (plain)
		puts("\nFor an ecdsa key, a stock ssh needs the line that the "
		    "configuration has in a\ncomment.");
	if (kept && !a->retire)
		puts("\nAn old key that is kept can still log in, with no "
		    "record. To remove it, run\nthis command again with "
		    "--retire.");
	else if (others)
		puts("\nOther keys can still log in. \"ssh-larch coverage\" "
		    "lists them.");
	if (a->dry_run)
		puts("\nThis was a dry run, and nothing was changed.");
}

int
adopt_report(struct adopter *a, int width)
{
	struct adoption *h;
	size_t unfinished = 0;

	printf("%-*s  %-5s  %-8s  %s\n", width, "HOST", "KEY", "LOGINS",
	    "OLD KEY");
	for (h = a->hosts; h < a->hosts + a->n; h++) {
		print_row(a, h, width);
		unfinished += is_unfinished(h);
	}
	for (h = a->hosts; h < a->hosts + a->n; h++)
		print_details(h);
	print_advice(a);
	if (unfinished > 0)
		larch_warn(&a->fleet.cli->notice, "Not finished: %zu of %zu. "
		    "It is safe to run the command again.", unfinished, a->n);
	return unfinished > 0;
}

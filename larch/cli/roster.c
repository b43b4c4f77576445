/* SPDX-License-Identifier: ISC */
/* Opens an account with its recovery code, and finds its devices. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "larch/cli/format.h"
#include "larch/cli/prompt.h"
#include "larch/cli/roster.h"
#include "util/printable.h"

#define MIN_PREFIX	4

/*
 * The device is loaded before the log is asked. A login in between could
 * otherwise make its chain longer than the log's, as if records were missing.
 */
int
roster_open(struct larch_session *s, struct cli *cli)
{
	struct larch_recovery code;
	int r;

	memset(s, 0, sizeof(*s));
	if ((r = prompt_recovery(cli, &code)) == 0)
		r = larch_session_open(s, &code,
		    cli_try_device(cli) ? &cli->device : NULL, &cli->notice);
	explicit_bzero(&code, sizeof(code));
	return r;
}

int
roster_run(struct cli *cli, int (*action)(struct cli *, struct larch_session *))
{
	struct larch_session s;
	int r;

	if ((r = roster_open(&s, cli)) == 0) {
		larch_session_warn(&s, &cli->notice);
		cli_tell(&cli->notice);
		r = action(cli, &s);
	}
	larch_session_close(&s);
	return r;
}

int
roster_matches(const struct larch_owned *o, const char *what)
{
	size_t len = strlen(what);

	return (len >= MIN_PREFIX &&
	    strncasecmp(format_id(o->info.id).s, what, len) == 0) ||
	    (len != 0 && strcmp(o->escrow.label, what) == 0);
}

/* A thief may enrol under any label, so a whole id outranks labels. */
struct larch_owned *
roster_find(struct larch_session *s, const char *what)
{
	struct larch_owned *o, *found = NULL;
	size_t len = strlen(what), matches = 0;
	char *safe;

	for (o = s->devices; o < s->devices + s->count; o++) {
		struct formatted id = format_id(o->info.id);

		if (strcasecmp(id.s, what) == 0)
			return o;
		if (roster_matches(o, what)) {
			found = o;
			matches++;
		}
	}
	if (matches == 1)
		return found;
	safe = printable_copy(what);
	/* A long argument could be the recovery code, given by mistake. */
	larch_warn(s->notice, "%s device of this account at %s is "
	    "called \"%s\". Take its id from \"ssh-larch devices --owner\".",
	    matches == 0 ? "No" : "More than one",
	    larch_session_log(s, 0)->log.url,
	    len <= LARCH_MAX_LABEL ? safe : "...");
	free(safe);
	return NULL;
}

void
roster_print(const char *before, const struct larch_owned *o)
{
	printf("%s%s (", before, format_id(o->info.id).s);
	format_put_column(o->escrow.label, 0);
	putchar(')');
}

void
roster_print_loss(const struct larch_session *s)
{
	printf("The log was restored from a backup. It may have lost all that "
	    "happened\nfrom %s to %s, revocations too.\nDo not approve a "
	    "device that you had revoked: revoke it again.\n",
	    s->lost_from == 0 ? "the time of the backup" :
	    format_local_time(s->lost_from).s,
	    format_local_time(s->lost_until).s);
}

const char *
roster_state(const struct larch_device_info *info)
{
	if (info->flags & LARCH_DEVICE_REVOKED)
		return "revoked";
	if (info->flags & LARCH_DEVICE_SUSPENDED)
		return "suspended";
	if (info->flags & LARCH_DEVICE_FROZEN)
		return "frozen";
	return (info->flags & LARCH_DEVICE_RESTORED) ? "restored" : "active";
}

/* SPDX-License-Identifier: ISC */
/* ssh-larch devices: lists the account's devices. */

#include "includes.h"

#include <stdio.h>

#include "larch/cli/format.h"
#include "larch/cli/roster.h"
#include "larch/owner/succession.h"
#include "util/jsonout.h"
#include "util/rfc3339.h"

static uint32_t
left(const struct larch_device_info *info)
{
	if ((info->flags & LARCH_DEVICE_REVOKED) || info->next > info->end)
		return 0;
	return info->end - info->next;
}

static void
print_device_json(const struct larch_owned *o)
{
	const struct larch_device_info *info = &o->info;
	json_t *row = jsonout_pack("{ss}", "device", format_id(info->id).s);

	jsonout_untrusted(row, "label", o->readable ? o->escrow.label : NULL);
	jsonout_text(row, "state", roster_state(info));
	jsonout_text(row, "enrolled", rfc3339_format(info->enrolled).s);
	jsonout_text(row, "last_used", info->last_used == 0 ? NULL :
	    rfc3339_format(info->last_used).s);
	jsonout_set(row, "records", json_integer(info->chain.count));
	jsonout_set(row, "presignatures", json_integer(left(info)));
	jsonout_set(row, "pending", json_integer(info->pending.count));
	jsonout_set(row, "hourly_limit", json_integer(info->hourly_limit));
	jsonout_text(row, "replaces", larch_member_is_heir(&o->member) ?
	    format_id(o->member.replaces.device).s : NULL);
	jsonout_print(row, JSON_COMPACT);
}

static void
print_device_row(const struct larch_owned *o)
{
	const struct larch_device_info *info = &o->info;

	printf("%s  %-9s  %-10.10s  %-16.16s  %7llu  %7u  ",
	    format_id(info->id).s, roster_state(info),
	    format_local_time(info->enrolled).s,
	    info->last_used == 0 ? "never" :
	    format_local_time(info->last_used).s,
	    (unsigned long long)info->chain.count, left(info));
	format_put_column(o->readable ? o->escrow.label :
	    "(not enrolled under this recovery code)", 0);
	if (larch_member_is_heir(&o->member))
		printf(" [replaces %.8s]",
		    format_id(o->member.replaces.device).s);
	if (info->hourly_limit != 0)
		printf(" [%u logins per hour]", info->hourly_limit);
	if (info->pending.count != 0)
		printf(" [%u presignatures await approval]",
		    info->pending.count);
	putchar('\n');
}

/* If no device has seen the join, only the owner can tell that it exists. */
static void
warn_of_invitations(struct cli *cli, const struct larch_epoch *e)
{
	uint32_t i, unused = 0;

	for (i = 0; i < e->nseats; i++)
		unused += e->seats[i].invited;
	if (unused != 0)
		larch_warn(&cli->notice, "The log says that %u invitation%s "
		    "not been used. If you enrolled a device that is not "
		    "listed, the log is hiding it.", unused,
		    unused == 1 ? " has" : "s have");
}

static void
warn_of_silence(struct cli *cli, const struct larch_session *s)
{
	const struct larch_contact *c;
	int silence = 0;

	LARCH_EACH_CONTACT(c, &s->survey) {
		if ((!c->needed && !c->unnamed) ||
		    c->state >= LARCH_CONTACT_ABSENT)
			continue;
		larch_contact_explain(c, &cli->notice);
		silence = 1;
	}
	if (silence)
		larch_warn(&cli->notice, "The list is what the other logs "
		    "show.");
}

static int
devices(struct cli *cli, struct larch_session *s)
{
	int json = cli->option[OPT_JSON] != NULL;
	const struct larch_owned *o;

	if (!json)
		printf("%-32s  %-9s  %-10s  %-16s  %7s  %7s  %s\n", "DEVICE",
		    "STATE", "ENROLLED", "LAST USED", "RECORDS", "LEFT",
		    "LABEL");
	for (o = s->devices; o < s->devices + s->count; o++) {
		/* A warning has named those that the log does not show. */
		if (!(o->faults & LARCH_OWNED_HIDDEN))
			(json ? print_device_json : print_device_row)(o);
	}
	if (!json)
		warn_of_invitations(cli, s->epoch);
	warn_of_silence(cli, s);
	return 0;
}

int
cli_devices(struct cli *cli)
{
	return roster_run(cli, devices);
}

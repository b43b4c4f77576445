/* SPDX-License-Identifier: ISC */
/* ssh-larch approve --restored: brings devices back after the log's restore. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/cli/format.h"
#include "larch/cli/prompt.h"
#include "larch/cli/restored.h"
#include "larch/cli/roster.h"
#include "larch/device/order.h"
#include "util/printable.h"

/* The devices that are to come back. */
struct choice {
	u_char (*ids)[LARCH_ID_LEN];
	uint32_t count;
};

/* Returns NULL for a device that waits to be brought back. */
static const char *
obstacle(const struct larch_owned *o)
{
	if (o->faults & LARCH_OWNED_HIDDEN)
		return "is not in the backup, and has lost its keys";
	if ((o->info.flags & LARCH_DEVICE_REVOKED) ||
	    (o->member.flags & LARCH_MEMBER_REVOKED))
		return "is revoked";
	if (o->faults != 0)
		return "is not as the owner signed it";
	return (o->info.flags & LARCH_DEVICE_RESTORED) ? NULL : "is not frozen";
}

static uint32_t
count_frozen(const struct larch_session *s)
{
	uint32_t i, n = 0;

	for (i = 0; i < s->count; i++)
		n += obstacle(&s->devices[i]) == NULL;
	return n;
}

static void
show(const struct larch_session *s)
{
	const struct larch_owned *o;

	roster_print_loss(s);
	putchar('\n');
	for (o = s->devices; o < s->devices + s->count; o++) {
		roster_print("  ", o);
		if (obstacle(o) != NULL)
			printf(" %s\n", obstacle(o));
		else
			printf(" is frozen; last used %s\n",
			    o->info.last_used == 0 ? "never" :
			    format_local_time(o->info.last_used).s);
	}
	puts("\nA device that was enrolled after the backup has lost its keys, "
	    "and must enrol again.\nDevices hand lost revocations back to the "
	    "log when \"ssh-larch status\" runs on them.\n");
	fflush(stdout);
}

static void
choose(struct choice *c, const struct larch_owned *o)
{
	uint32_t i;

	for (i = 0; i < c->count; i++) {
		if (memcmp(c->ids[i], o->info.id, LARCH_ID_LEN) == 0)
			return;
	}
	memcpy(c->ids[c->count++], o->info.id, LARCH_ID_LEN);
}

/* A device that is back already is no error, so the command can be repeated. */
static int
choose_named(struct cli *cli, struct larch_session *s, struct choice *c)
{
	const struct larch_owned *o;
	char **arg;

	for (arg = cli->args; *arg != NULL; arg++) {
		if ((o = roster_find(s, *arg)) == NULL)
			return -1;
		if (o->faults != 0 || (o->info.flags & LARCH_DEVICE_REVOKED))
			return larch_fail(&cli->notice, "Not approved: device "
			    "%s %s.", format_id(o->info.id).s, obstacle(o));
		choose(c, o);
	}
	return 0;
}

static void
choose_by_asking(const struct larch_session *s, struct choice *c)
{
	const struct larch_owned *o;
	char *label, *question;

	for (o = s->devices; o < s->devices + s->count; o++) {
		if (obstacle(o) != NULL)
			continue;
		label = printable_copy(o->escrow.label);
		xasprintf(&question, "Is device %s (%s) still yours alone?",
		    format_id(o->info.id).s, label);
		if (prompt_agreed(question))
			choose(c, o);
		free(question);
		free(label);
	}
}

/* With no device to bring back, the account still needs unlocking to go on. */
static int
choose_devices(struct cli *cli, struct larch_session *s, struct choice *c)
{
	if (cli->args[0] != NULL)
		return choose_named(cli, s, c);
	if (!prompt_possible())
		return count_frozen(s) == 0 ? 0 : larch_fail(&cli->notice,
		    "Not approved: there is no terminal to ask on. Name the "
		    "devices that are still yours: \"ssh-larch approve --owner "
		    "--restored DEVICE...\".");
	choose_by_asking(s, c);
	if (c->count != 0 || count_frozen(s) == 0 ||
	    (larch_session_log(s, 0)->mirror.standing.locked &&
	    prompt_agreed("Unlock the account for new devices, and leave all "
	    "of these frozen?")))
		return 0;
	return larch_fail(&cli->notice, "Not approved.");
}

static void
report(const struct larch_session *s, const struct choice *c)
{
	const struct larch_owned *o;
	uint32_t i;

	puts("The account is unlocked.");
	for (i = 0; i < c->count; i++) {
		o = larch_session_device(s, c->ids[i]);
		roster_print("Device ", o);
		puts((o->member.flags & LARCH_MEMBER_LIVE) ?
		    " can sign again." : " is back, with no presignatures. On "
		    "it, run \"ssh-larch upgrade --owner\".");
	}
	for (o = s->devices; o < s->devices + s->count; o++) {
		if (obstacle(o) != NULL)
			continue;
		roster_print("Device ", o);
		puts(" stays frozen. Revoke it, or name it later.");
	}
}

static int
approve(struct cli *cli, struct larch_session *s)
{
	struct choice c = { 0 };
	int r;

	if (s->lost_until == 0 && !larch_session_log(s,
	    0)->mirror.standing.locked)
		return larch_fail(&cli->notice, "The log at %s has not been "
		    "restored, so there is nothing to approve.",
		    s->code.logs.log[0].url);
	if (larch_order_recall(s) != 0)
		return -1;
	show(s);
	if (cli->args[0] == NULL && !larch_session_log(s,
	    0)->mirror.standing.locked &&
	    count_frozen(s) == 0) {
		puts("No device waits for approval.");
		return 0;
	}
	c.ids = xcalloc(s->count + 1, sizeof(*c.ids));
	if ((r = choose_devices(cli, s, &c)) == 0 &&
	    (r = larch_order_open(s, c.ids, c.count)) == 0)
		report(s, &c);
	free(c.ids);
	return r;
}

/* The session's warnings come last, when the account is no longer locked. */
int
restored_approve(struct cli *cli)
{
	struct larch_session s;
	int r;

	if ((r = roster_open(&s, cli)) == 0) {
		cli_tell(&cli->notice);
		r = approve(cli, &s);
		cli_tell(&cli->notice);
		larch_session_warn(&s, &cli->notice);
	}
	larch_session_close(&s);
	return r;
}

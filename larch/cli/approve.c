/* SPDX-License-Identifier: ISC */
/* ssh-larch approve: lets a device use the presignatures that it has dealt. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/cli/deal.h"
#include "larch/cli/format.h"
#include "larch/cli/prompt.h"
#include "larch/cli/restored.h"
#include "larch/cli/roster.h"
#include "larch/device/alarm.h"
#include "larch/device/order.h"

static int
is_here(const struct larch_session *s, const struct larch_owned *o)
{
	return s->here != NULL && memcmp(o->info.id,
	    s->here->state.enrolment.device, LARCH_ID_LEN) == 0;
}

/*
 * Finds a device whose batch waits for approval: the one named, or else this
 * one, or else the only one.
 */
static struct larch_owned *
find_waiting(struct cli *cli, struct larch_session *s)
{
	struct larch_owned *o, *named = NULL, *found = NULL;
	size_t waiting = 0;

	if (cli->args[0] != NULL &&
	    (named = roster_find(s, cli->args[0])) == NULL)
		return NULL;
	for (o = s->devices; o < s->devices + s->count; o++) {
		if (o->info.pending.count == 0 || (named != NULL && o != named))
			continue;
		if (is_here(s, o))
			return o;
		found = o;
		waiting++;
	}
	if (waiting == 0)
		larch_warn(&cli->notice, "No batch waits for approval at %s. "
		    "Run \"ssh-larch refill\" on the device first.",
		    s->code.logs.log[0].url);
	else if (waiting > 1)
		larch_warn(&cli->notice, "Several devices have a batch that "
		    "waits. Name one from \"ssh-larch devices --owner\".");
	return waiting == 1 ? found : NULL;
}

static void
describe_batch(const struct larch_session *s, const struct larch_owned *o)
{
	const struct larch_device_info *info = &o->info;

	printf("Batch:     %s, %u presignatures\n",
	    format_hex(info->pending.digest, BATCH_NAME_LEN).s,
	    info->pending.count);
	roster_print("Device:    ", o);
	printf("\nUploaded:  %s from %s\n\n"
	    "Approving trusts that this device was yours alone when it dealt "
	    "the batch.\nWhoever dealt it could work out the device's keys, "
	    "and then log in with no record.\n",
	    format_local_time(info->pending.time).s,
	    format_address(info->pending.address).s);
	if (info->flags & LARCH_DEVICE_RESTORED)
		roster_print_loss(s);
}

static int
wrong_batch(struct cli *cli, const struct larch_session *s,
    const char *expected)
{
	return larch_fail(&cli->notice, "Not approved: the batch that waits at "
	    "%s is not the one that %s. Someone else may hold the device's "
	    "state: run \"ssh-larch audit --owner\".", s->code.logs.log[0].url,
	    expected);
}

/* The owner vouches for a batch by naming it, or else at a terminal. */
static int
check_batch(struct cli *cli, const struct larch_session *s,
    const struct larch_owned *o)
{
	const char *named = cli->args[0] != NULL ? cli->args[1] : NULL;
	struct formatted batch = format_hex(o->info.pending.digest,
	    BATCH_NAME_LEN);
	char question[sizeof(batch.s) + 64];
	int here = is_here(s, o);

	if (here) {
		larch_warn_alarms(&cli->device, &cli->notice);
		cli_tell(&cli->notice);
		if (!larch_supply_waits(&cli->device.state.dealt, &o->info))
			return wrong_batch(cli, s, "this device dealt");
	}
	if (named != NULL)
		return strcasecmp(named, batch.s) == 0 ? 0 :
		    wrong_batch(cli, s, "you named");
	if (!prompt_possible())
		return larch_fail(&cli->notice, "Not approved: there is no "
		    "terminal to ask on. Run \"ssh-larch approve --owner "
		    "DEVICE BATCH\" as \"ssh-larch refill\" printed it on "
		    "your device.");
	snprintf(question, sizeof(question), "Did \"ssh-larch refill\" on your "
	    "device show batch %s?", batch.s);
	return here || prompt_agreed(question) ? 0 :
	    larch_fail(&cli->notice, "Not approved.");
}

static int
approve(struct cli *cli, struct larch_session *s)
{
	const struct larch_owned *o;

	if ((s->lost_until != 0 && larch_order_recall(s) != 0) ||
	    (o = find_waiting(cli, s)) == NULL)
		return -1;
	describe_batch(s, o);
	if (check_batch(cli, s, o) != 0 ||
	    larch_order_approve(s, o->info.id, o->info.pending.digest) != 0)
		return -1;
	puts("\nApproved.");
	return 0;
}

int
cli_approve(struct cli *cli)
{
	if (cli->option[OPT_RESTORED] != NULL)
		return restored_approve(cli);
	if (cli->args[0] != NULL && cli->args[1] != NULL &&
	    cli->args[2] != NULL) {
		larch_warn(&cli->notice, "Too many arguments: approve takes "
		    "one device and its batch, or --restored and devices. The "
		    "recovery code is asked for, never an argument.");
		return EXIT_USAGE;
	}
	return roster_run(cli, approve);
}

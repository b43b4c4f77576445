/* SPDX-License-Identifier: ISC */
/* ssh-larch enroll: takes an invitation, and shows the new recovery code. */

#include "includes.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "larch/cli/deal.h"
#include "larch/cli/format.h"
#include "larch/cli/handover.h"
#include "larch/cli/progress.h"
#include "larch/cli/prompt.h"
#include "larch/device/memory.h"
#include "larch/device/newcomer.h"
#include "larch/scheme/live/device/pairing.h"
#include "util/printable.h"

static int
read_label(struct cli *cli, char label[LARCH_MAX_LABEL + 1])
{
	const char *given = cli->option[OPT_LABEL];

	if (given == NULL)
		gethostname(label, LARCH_MAX_LABEL);
	else if (!printable_is(given) ||
	    strlcpy(label, given, LARCH_MAX_LABEL + 1) > LARCH_MAX_LABEL)
		return larch_fail(&cli->notice, "--label takes at most %d "
		    "bytes of printable text.", LARCH_MAX_LABEL);
	return 0;
}

/* The code is NULL if this run makes none. */
static int
show(struct cli *cli, const struct larch_recovery *code)
{
	const struct larch_state *s = &cli->device.state;
	json_t *json = NULL;

	if (cli->option[OPT_JSON] != NULL)
		json = jsonout_pack("{ss ss sI sb sn}",
		    "device", format_id(s->enrolment.device).s,
		    "log", cli->device.links[0].view.log.url,
		    "presignatures", (json_int_t)larch_supply_left(&s->dealt),
		    "live", larch_live_is_set_up(cli->device.links),
		    "recovery_code");
	if (code != NULL)
		return handover_recovery(cli, code, json);
	if (json != NULL)
		jsonout_print(json, JSON_COMPACT);
	return cli_flush(cli);
}

static void
print_summary(const struct larch_device *d)
{
	uint32_t left = larch_supply_left(&d->state.dealt);

	printf("Enrolled device %s with %s",
	    format_id(d->state.enrolment.device).s, d->links[0].view.log.url);
	if (left != 0)
		printf(", with %u presignature%s", left, left == 1 ? "" : "s");
	puts(".\nNext, make a key for a host: ssh-larch register NAME");
}

static int
start_afresh(struct cli *cli, struct larch_newcomer *n, uint32_t presignatures)
{
	int founds = n->invitation.inviter == LARCH_INVITER_OPERATOR;

	cli_tell(&cli->notice);
	if ((founds && handover_check(cli) != 0) ||
	    larch_newcomer_admit(n) != 0)
		return -1;
	if ((presignatures != 0 && deal_first(cli, presignatures) != 0) ||
	    progress_set_up_live(cli) != 0 || larch_newcomer_save(n) != 0 ||
	    show(cli, founds ? &n->code : NULL) != 0 ||
	    larch_newcomer_confirm(n) != 0)
		return larch_fail(&cli->notice, "The enrolment is not "
		    "complete: run the same command again.");
	return 0;
}

static int
enroll(struct cli *cli, struct larch_newcomer *n)
{
	uint32_t presignatures = 0;
	int r;

	if ((cli->option[OPT_PRESIGNATURES] != NULL &&
	    deal_count(cli, &presignatures) != 0) ||
	    read_label(cli, n->escrow.label) != 0 ||
	    prompt_invitation(cli, &n->invitation) != 0)
		return -1;
	if ((r = larch_newcomer_resume(n)) == 1) {
		larch_warn(&cli->notice, "The interrupted enrolment had "
		    "succeeded. Any recovery code that it showed is valid.");
		r = show(cli, NULL);
	} else if (r == 0)
		r = start_afresh(cli, n, presignatures);
	if (r != 0 || larch_newcomer_settle(n) != 0)
		return -1;
	if (cli->option[OPT_JSON] == NULL)
		print_summary(&cli->device);
	return 0;
}

int
cli_enroll(struct cli *cli)
{
	struct larch_newcomer n = { .device = &cli->device };
	int r;

	larch_memory_lock(&n, sizeof(n));
	signal(SIGPIPE, SIG_IGN);
	r = enroll(cli, &n);
	larch_newcomer_clear(&n);
	return r;
}

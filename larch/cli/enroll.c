/* SPDX-License-Identifier: ISC */
/* ssh-larch enroll: takes invitations, and shows the new recovery code. */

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
#include "larch/device/recoverable.h"
#include "larch/scheme/live/device/pairing.h"
#include "larch/scheme/quorum/device/provision.h"

#define ANSWER_SECONDS	30

/* Leaves 0 if one log is to deal none. */
static int
read_presignatures(struct cli *cli, const struct larch_newcomer *n,
    uint32_t *count)
{
	*count = n->logs.count > 1 ? LARCH_QUORUM_TARGET : 0;
	if (cli->option[OPT_PRESIGNATURES] != NULL &&
	    deal_count(cli, count) != 0)
		return -1;
	if (n->logs.count > 1 && *count > LARCH_QUORUM_MAX_TARGET)
		return larch_fail(&cli->notice, "With several logs, "
		    "--presignatures takes at most %d for each quorum.",
		    LARCH_QUORUM_MAX_TARGET);
	return 0;
}

/*
 * The code is NULL if this run makes none. Several logs are set up only after
 * the code has been shown, so for them this says what success will bring.
 */
static int
show(struct cli *cli, const struct larch_recovery *code, uint32_t target)
{
	const struct larch_device *d = &cli->device;
	const struct larch_link *link;
	json_t *json = NULL, *logs;

	if (cli->option[OPT_JSON] != NULL) {
		logs = jsonout_pack("[]");
		LARCH_EACH_LINK(link, d)
			jsonout_append(logs,
			    jsonout_pack("s", link->view.log.url));
		json = jsonout_pack("{ss ss so sI sb sn}",
		    "device", format_id(d->state.enrolment.device).s,
		    "log", d->links[0].view.log.url, "logs", logs,
		    "presignatures", (json_int_t)(d->nlinks > 1 ? target :
		    larch_supply_left(&d->state.dealt)),
		    "live", d->nlinks > 1 || larch_live_is_set_up(d->links),
		    "recovery_code");
	}
	if (code != NULL)
		return handover_recovery(cli, code, json);
	if (json != NULL)
		jsonout_print(json, JSON_COMPACT);
	return cli_flush(cli);
}

static void
print_summary(const struct larch_device *d)
{
	uint32_t i, left = larch_supply_left(&d->state.dealt);

	printf("Enrolled device %s", format_id(d->state.enrolment.device).s);
	for (i = 0; i < d->nlinks; i++)
		printf("%s %s", i == 0 ? " with" : i + 1 < d->nlinks ? "," :
		    " and", d->links[i].view.log.url);
	if (left != 0)
		printf(", with %u presignature%s", left, left == 1 ? "" : "s");
	puts(".\nNext, make a key for a host: ssh-larch register NAME");
}

static int
incomplete(struct cli *cli)
{
	return larch_fail(&cli->notice, "The enrolment is not complete: run "
	    "the same command again.");
}

static int
set_up_one_log(struct cli *cli, uint32_t presignatures)
{
	if (presignatures != 0 && deal_first(cli, presignatures) != 0)
		return -1;
	return progress_set_up_live(cli);
}

static int
start_afresh(struct cli *cli, struct larch_newcomer *n, uint32_t presignatures)
{
	int founds = n->owners == NULL;

	cli_tell(&cli->notice);
	if ((founds && handover_check(cli) != 0) ||
	    larch_newcomer_admit(n) != 0)
		return -1;
	if ((n->logs.count == 1 && set_up_one_log(cli, presignatures) != 0) ||
	    larch_newcomer_save(n) != 0 ||
	    show(cli, founds ? &n->code : NULL, presignatures) != 0)
		return incomplete(cli);
	return 0;
}

/* Asks only if a person seems to be there. Silence is no. */
static int
offer_recovery(struct cli *cli)
{
	if (cli->option[OPT_JSON] != NULL || !isatty(STDIN_FILENO))
		return 0;
	if (prompt_agreed_within("If this machine is lost, the recovery code "
	    "can move its keys to a new one.\nBut then whoever finds that "
	    "code can take the keys too.\nMake this device recoverable?",
	    ANSWER_SECONDS))
		return larch_recoverable_choose(&cli->device);
	return 0;
}

static int
enroll(struct cli *cli, struct larch_newcomer *n)
{
	struct larch_device *d = &cli->device;
	uint32_t presignatures;
	int r;

	if (cli_read_label(cli, n->escrow.label) != 0 ||
	    prompt_invitations(cli, n->invitations, &n->count) != 0 ||
	    larch_newcomer_check(n) != 0 ||
	    read_presignatures(cli, n, &presignatures) != 0)
		return -1;
	if ((r = larch_newcomer_resume(n)) == 1) {
		larch_warn(&cli->notice, "%s Any recovery code that it showed "
		    "is valid.", d->nlinks > 1 ? "Finishing the interrupted "
		    "enrolment." : "The interrupted enrolment had succeeded.");
		r = show(cli, NULL, presignatures);
	} else if (r == 0)
		r = start_afresh(cli, n, presignatures);
	if (r != 0)
		return -1;
	if (larch_newcomer_confirm(n) != 0 ||
	    (d->nlinks > 1 && progress_provision(cli, presignatures) != 0))
		return incomplete(cli);
	if (cli->option[OPT_RECOVERABLE] != NULL &&
	    larch_recoverable_choose(d) != 0)
		return incomplete(cli);
	if (larch_newcomer_settle(n) != 0)
		return -1;
	/* Nothing waits for the answer, should a script never give one. */
	larch_device_unlock(d);
	if (larch_recoverable_is(d) == 0 && offer_recovery(cli) != 0)
		return -1;
	if (cli->option[OPT_JSON] == NULL)
		print_summary(d);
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

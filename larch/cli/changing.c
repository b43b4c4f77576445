/* SPDX-License-Identifier: ISC */
/* Shows the owner a change of logs, gets consent, and reports the outcome. */

#include "includes.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "misc.h"

#include "larch/cli/changing.h"
#include "larch/cli/format.h"
#include "larch/cli/handover.h"
#include "larch/cli/progress.h"
#include "larch/cli/prompt.h"
#include "larch/scheme/quorum/device/provision.h"
#include "util/printable.h"

/* With --json, standard output holds the object alone. */
static FILE *
prose(const struct cli *cli)
{
	return cli->option[OPT_JSON] != NULL ? stderr : stdout;
}

int
changing_target(struct cli *cli, uint32_t *target)
{
	const char *text = cli->option[OPT_PRESIGNATURES], *why = NULL;

	*target = text == NULL ? 0 :
	    strtonum(text, 1, LARCH_QUORUM_MAX_TARGET, &why);
	return why == NULL ? 0 : larch_fail(&cli->notice, "--presignatures "
	    "takes a number from 1 to %d, for each quorum.",
	    LARCH_QUORUM_MAX_TARGET);
}

/* Standard input has one code, so a further one takes a terminal. */
static int
ask_for_codes(struct cli *cli, struct larch_change *c)
{
	struct larch_recovery code;
	int r = 0;

	while (r == 0 && larch_change_lacks_code(c, &cli->notice)) {
		if (!prompt_possible()) {
			larch_warn(&cli->notice, "To give that code, run this "
			    "command on a terminal.");
			break;
		}
		cli_tell(&cli->notice);
		if (!prompt_agreed("Do you have another code to give?"))
			break;
		if ((r = prompt_recovery(cli, &code)) == 0)
			r = larch_change_add_code(c, &code);
		explicit_bzero(&code, sizeof(code));
	}
	return r;
}

static void
print_device(FILE *out, const u_char id[LARCH_ID_LEN], const char *label)
{
	char *safe = printable_copy(label);

	fprintf(out, "Device %s (%s) ", format_id(id).s, safe);
	free(safe);
}

/* Its presignatures were dealt for one log, and do not outlive that. */
static void
show_not_upgraded(FILE *out, const struct larch_change *c)
{
	const struct larch_session *s = c->session;
	const struct larch_owned *o;

	for (o = s->devices; !c->in_place && o < s->devices + s->count; o++) {
		if ((o->member.flags & (LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE |
		    LARCH_MEMBER_REVOKED)) != LARCH_MEMBER_KEYS)
			continue;
		print_device(out, o->member.id, o->escrow.label);
		fputs("is not upgraded. It keeps its keys, but cannot\nsign "
		    "until \"ssh-larch upgrade --owner\" is run on it.\n", out);
	}
}

static void
show_losses(FILE *out, const struct larch_change *c)
{
	const struct larch_loss *loss;

	for (loss = c->losses; loss < c->losses + c->nlosses; loss++) {
		print_device(out, loss->id, loss->label);
		if (loss->list == 0)
			fputs("is known by its id alone", out);
		else
			fprintf(out, "is only in list %u, which is dropped",
			    loss->list);
		fputs(".\nIt will be revoked, and its keys lost.\n", out);
	}
}

/* Returns whether any list that is in force is dropped. */
static int
show_drops(FILE *out, const struct larch_change *c)
{
	const struct larch_epoch *e;
	int any = 0;

	for (e = c->session->survey.ledger.epochs; e != NULL; e = e->next) {
		if (!larch_epoch_is_switched(e) || !larch_change_drops(c, e))
			continue;
		fprintf(out, "List %u, which another change put into force, is "
		    "dropped.\n", e->list->list.number);
		if (!larch_change_sees_into(c->session, e))
			fputs("Too few of its logs have answered, so it may "
			    "have devices that are not shown.\n", out);
		any = 1;
	}
	return any;
}

int
changing_show_losses(FILE *out, const struct larch_change *c)
{
	show_losses(out, c);
	return show_drops(out, c) || c->nlosses != 0;
}

static void
show_write_offs(FILE *out, const struct larch_change *c)
{
	uint32_t i;

	for (i = 0; i < c->nwrite_offs; i++)
		fprintf(out, "The log at %s stays written off, so audits and "
		    "revocations\nwill not wait for it. Agree only if it was "
		    "you who wrote it off.\n", larch_change_find_log(c->session,
		    c->write_offs[i].log)->url);
}

static void
show_logs(FILE *out, const struct larch_change *c)
{
	const struct larch_logs *old = c->session->epoch->logs;
	const struct larch_logs *logs = &c->code.logs;
	uint32_t i;

	for (i = 0; i < logs->count; i++)
		fprintf(out, "  %-7s %s\n", larch_logs_find(old,
		    logs->log[i].id) == -1 ? "joins" : "stays",
		    logs->log[i].url);
	for (i = 0; i < old->count; i++) {
		if (larch_logs_find(logs, old->log[i].id) == -1)
			fprintf(out, "  %-7s %s\n", "leaves", old->log[i].url);
	}
	if (logs->count == 1)
		fputs("Every login will need that log.\n", out);
	else
		fprintf(out, "A login will need any %u of the %u logs.\n",
		    larch_logs_quorum(logs), logs->count);
	fputs("Public keys stay the same, and open invitations end.\n", out);
}

static int
code_names(const struct larch_recovery *code, const struct larch_log *log)
{
	const struct larch_log *named = code->logs.log;

	for (; named < code->logs.log + code->logs.count; named++) {
		if (strcmp(named->url, log->url) == 0 ||
		    memcmp(named->id, log->id, sizeof(log->id)) == 0)
			return 1;
	}
	return 0;
}

/*
 * Whoever had the code may have moved the account to logs of his own, and a
 * rekey keeps the logs. Returns whether they differ from the code's.
 */
static int
show_move(FILE *out, const struct larch_change *c)
{
	const struct larch_logs *logs = &c->code.logs;
	int moved = logs->count != c->session->code.logs.count;
	uint32_t i;

	for (i = 0; i < logs->count; i++)
		moved |= !code_names(&c->session->code, &logs->log[i]);
	if (!moved)
		return 0;
	fputs("The account has moved since this code was shown. Its logs are "
	    "now\n", out);
	for (i = 0; i < logs->count; i++)
		fprintf(out, "  %s\n", logs->log[i].url);
	fputs("Agree only if it was you who moved it. Otherwise remove its "
	    "keys from your\nservers, as those logs hold the shares.\n", out);
	return 1;
}

static int
get_consent(struct cli *cli, const struct larch_change *c,
    enum changing_purpose purpose)
{
	FILE *out = prose(cli);
	int must_ask;

	if (purpose == CHANGING_LOGS)
		show_not_upgraded(out, c);
	must_ask = changing_show_losses(out, c);
	if (purpose == CHANGING_CODE) {
		show_write_offs(out, c);
		must_ask |= show_move(out, c) || c->nwrite_offs != 0;
	}
	if (purpose == CHANGING_LOGS) {
		show_logs(out, c);
		must_ask = 1;
	}
	if (!must_ask || cli->option[OPT_YES] != NULL)
		return 0;
	if (!prompt_possible())
		return larch_fail(&cli->notice, "Nothing was changed: there is "
		    "no terminal to ask on. To agree, %s.",
		    purpose != CHANGING_RESTORED ? "add --yes" : "run "
		    "\"ssh-larch logs set --owner --yes\" with the addresses "
		    "of the logs");
	return prompt_agreed("Make this change?") ? 0 :
	    larch_fail(&cli->notice, "Nothing was changed.");
}

static int
hand_over(struct cli *cli, const struct larch_change *c, int is_new)
{
	int json = cli->option[OPT_JSON] != NULL;

	signal(SIGPIPE, SIG_IGN);
	if (handover_recovery(cli, &c->code,
	    json ? jsonout_pack("{}") : NULL) != 0)
		return -1;
	if (!json && is_new)
		printf("Keep the old code too, until this command says that "
		    "%s.\n", c->rekeys ? "it no longer works" :
		    "the change is complete");
	fflush(stdout);
	return 0;
}

int
changing_provision(struct cli *cli, const struct larch_session *s)
{
	const struct larch_seat *seat;
	uint32_t target;

	if (s->here == NULL || larch_ledger_is_in_place(&s->survey.ledger) ||
	    (seat = larch_epoch_seat(s->epoch,
	    s->here->state.enrolment.device)) == NULL ||
	    (seat->member.flags & (LARCH_MEMBER_LIVE | LARCH_MEMBER_REVOKED |
	    LARCH_MEMBER_FROZEN)) != LARCH_MEMBER_LIVE)
		return 0;
	if (changing_target(cli, &target) != 0)
		return -1;
	if (progress_provision(cli, target) != 0)
		return larch_fail(&cli->notice, "This device is not ready for "
		    "its logs yet. Run \"ssh-larch status\" to try again.");
	return 0;
}

static void
announce(const struct cli *cli, const struct larch_change *c,
    enum changing_purpose purpose)
{
	if (cli->option[OPT_JSON] != NULL)
		return;
	if (purpose == CHANGING_CODE)
		puts("The old code, and invitations made with it, no longer "
		    "work.");
	else if (purpose == CHANGING_RESTORED)
		printf("All %u logs serve the account again.\n",
		    c->code.logs.count);
	else
		puts("The change is complete. The old code has the same secret "
		    "as the new one, but\nother addresses, so keep the new one "
		    "and destroy the old.");
}

/* A log that has left may never answer, which is why it was replaced. */
static int
conclude(struct cli *cli, const struct larch_change *c,
    enum changing_purpose purpose, enum larch_change_result result)
{
	if (result == LARCH_CHANGE_UNCONFIRMED)
		return -1;
	if (result == LARCH_CHANGE_COMPLETE)
		announce(cli, c, purpose);
	else if (c->rekeys)
		larch_warn(&cli->notice, "Use the new code from now on. The "
		    "old one may still work at logs that have not confirmed.");
	cli_tell(&cli->notice);
	if (changing_provision(cli, c->session) != 0)
		return -1;
	return result == LARCH_CHANGE_COMPLETE ||
	    (result == LARCH_CHANGE_LEAVERS_SILENT && !c->rekeys) ? 0 : -1;
}

int
changing_run(struct cli *cli, struct larch_change *c,
    enum changing_purpose purpose)
{
	uint32_t target;

	if (changing_target(cli, &target) != 0 || larch_change_reach(c) != 0 ||
	    ask_for_codes(cli, c) != 0)
		return -1;
	if (!larch_change_is_needed(c)) {
		if (purpose == CHANGING_LOGS) {
			fputs("The account has these logs already.\n",
			    prose(cli));
			if (hand_over(cli, c, 0) != 0)
				return -1;
		}
		return conclude(cli, c, purpose,
		    larch_change_finish(c->session));
	}
	if (larch_change_plan(c) != 0)
		return -1;
	cli_tell(&cli->notice);
	if (get_consent(cli, c, purpose) != 0 ||
	    larch_change_introduce(c) != 0 ||
	    (purpose != CHANGING_RESTORED && hand_over(cli, c, 1) != 0))
		return -1;
	return conclude(cli, c, purpose, larch_change_run(c));
}

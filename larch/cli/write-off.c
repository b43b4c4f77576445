/* SPDX-License-Identifier: ISC */
/* ssh-larch logs write-off: gives up on a log that is gone for good. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/cli/prompt.h"
#include "larch/cli/roster.h"
#include "larch/device/change-finish.h"
#include "larch/device/legacy.h"
#include "larch/device/order.h"

#define SCHEME	"https://"

/* People leave out the scheme, or add a slash. */
static int
is_address(const char *url, const char *typed)
{
	size_t len;

	if (strncasecmp(typed, SCHEME, strlen(SCHEME)) == 0)
		typed += strlen(SCHEME);
	for (len = strlen(typed); len > 0 && typed[len - 1] == '/'; len--)
		continue;
	url += strlen(SCHEME);
	return strlen(url) == len && strncasecmp(url, typed, len) == 0;
}

/* A log that LINGERS has left the account, but answers and is still awaited. */
enum finding { NOT_LISTED, NOT_AWAITED, LINGERS, ANSWERS, MISSING };

static enum finding
judge_log(const struct larch_session *s, const struct larch_epoch *e,
    const struct larch_log *log)
{
	if (!larch_survey_awaits(&s->survey, e, log->id))
		return NOT_AWAITED;
	if (!larch_survey_is_proper(&s->survey, log->id))
		return MISSING;
	return larch_epoch_descends(e, s->epoch) ? ANSWERS : LINGERS;
}

/* A log that was set up anew has the same address as the one that is gone. */
static enum finding
find_log(const struct larch_session *s, const char *typed,
    struct larch_log *found)
{
	enum finding best = NOT_LISTED, finding;
	const struct larch_epoch *e;
	const struct larch_log *log;

	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		for (log = e->logs->log; log < e->logs->log + e->logs->count;
		    log++) {
			if (!is_address(log->url, typed))
				continue;
			if ((finding = judge_log(s, e, log)) > best) {
				best = finding;
				*found = *log;
			}
		}
	}
	return best;
}

static int
leaves_a_quorum(const struct larch_session *s, const struct larch_log *gone)
{
	const struct larch_logs *logs = s->epoch->logs;
	u_int i, left = 0;

	for (i = 0; i < logs->count; i++) {
		if (memcmp(logs->log[i].id, gone->id, sizeof(gone->id)) != 0 &&
		    larch_survey_departure(&s->survey, s->epoch,
		    logs->log[i].id) == NULL)
			left |= 1U << i;
	}
	return larch_survey_is_quorum(s->epoch, left);
}

/* The argument is not repeated, as it could be the recovery code. */
static int
not_listed(const struct larch_session *s)
{
	uint32_t i;

	larch_warn(s->notice, "No list of this account has a log at that "
	    "address. Its current logs are at");
	for (i = 0; i < s->epoch->logs->count; i++)
		larch_warn(s->notice, "%s%c", s->epoch->logs->log[i].url,
		    i + 1 < s->epoch->logs->count ? ',' : '.');
	return -1;
}

static int
get_consent(struct cli *cli, const struct larch_log *log)
{
	printf("Writing off the log at %s means that commands and audits no "
	    "longer\nwait for it. Records that only it holds stay unread. If "
	    "it is not really gone,\nit may not learn of revocations, and "
	    "keeps its shares of your keys.\n", log->url);
	if (cli_flush(cli) != 0)
		return -1;
	if (cli->option[OPT_YES] != NULL)
		return 0;
	if (!prompt_possible())
		return larch_fail(&cli->notice, "There is no terminal to ask "
		    "on, so the log was not written off. If it is gone for "
		    "good, run the command again with --yes.");
	if (!prompt_agreed("Is that log gone for good?"))
		return larch_fail(&cli->notice, "The log was not written off.");
	return 0;
}

static int
write_off(struct cli *cli, struct larch_session *s)
{
	enum finding finding;
	struct larch_log log;

	/*
	 * A log that has left may answer, and yet keep its shares or withhold
	 * its records. It gets one more chance to leave in good order.
	 */
	if ((finding = find_log(s, cli->args[0], &log)) == LINGERS) {
		larch_legacies_move(s);
		cli_tell(&cli->notice);
		if (larch_session_refresh(s) != 0)
			return -1;
		finding = find_log(s, cli->args[0], &log);
	}
	switch (finding) {
	case NOT_LISTED:
		return not_listed(s);
	case ANSWERS:
		return larch_fail(&cli->notice, "The log at %s answers, so it "
		    "was not written off. To leave it, run \"ssh-larch logs "
		    "set --owner\" without it.", log.url);
	case NOT_AWAITED:
		printf("Nothing waits for the log at %s any more.\n", log.url);
		break;
	case LINGERS:
	case MISSING:
		if (!leaves_a_quorum(s, &log))
			return larch_fail(&cli->notice, "Without the log at "
			    "%s, too few of the account's logs would be left "
			    "to sign, so it was not written off. Bring it "
			    "back, if need be from a backup.", log.url);
		if (get_consent(cli, &log) != 0 ||
		    larch_order_write_off(s, log.id) != 0)
			return -1;
		printf("Wrote off the log at %s.\n", log.url);
		break;
	}
	if (larch_logs_find(s->epoch->logs, log.id) != -1)
		larch_warn(&cli->notice, "It is still one of the account's "
		    "logs, so there is no refill. Replace it soon, with "
		    "\"ssh-larch logs set --owner\".");
	if (larch_change_is_unfinished(s) &&
	    larch_change_finish(s) == LARCH_CHANGE_COMPLETE)
		puts("The change of logs is complete.");
	return 0;
}

int
cli_write_off(struct cli *cli)
{
	return roster_run(cli, write_off);
}

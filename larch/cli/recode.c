/* SPDX-License-Identifier: ISC */
/* ssh-larch rekey: replaces the recovery code, or finishes doing so. */

#include "includes.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "larch/cli/handover.h"
#include "larch/cli/prompt.h"
#include "larch/cli/roster.h"
#include "larch/device/rekey.h"

/* The new code is shown before the log sees its list, so it cannot be lost. */
static int
rekey(struct cli *cli, struct larch_session *s)
{
	struct larch_recovery code;
	int r, json = cli->option[OPT_JSON] != NULL;

	larch_session_warn(s, &cli->notice);
	if (larch_epoch_is_changing(&s->survey.ledger, s->epoch))
		larch_warn(&cli->notice, "This run does so with yet another "
		    "code. Keep them all until it is done, and then only that "
		    "one.");
	cli_tell(&cli->notice);
	signal(SIGPIPE, SIG_IGN);
	if ((r = larch_rekey_draw(s, &code)) == 0 &&
	    (r = handover_recovery(cli, &code,
	    json ? jsonout_pack("{}") : NULL)) == 0) {
		if (!json) {
			puts("Keep the old code too, until this command says "
			    "that it no longer works.");
			fflush(stdout);
		}
		if ((r = larch_rekey(s, &code)) == 0 && !json)
			puts("The old code, and invitations made with it, no "
			    "longer work.");
	}
	explicit_bzero(&code, sizeof(code));
	return r;
}

/* The log knows one code of an interrupted rekey, and it was not the first. */
static int
retry_with_other(struct cli *cli, struct larch_session *s)
{
	struct larch_recovery first = s->code;
	struct larch_notice before;
	int r;

	larch_warn(&cli->notice, "If a rekey was interrupted, the other of its "
	    "two codes is in force: the new one if you gave the old, and the "
	    "old one if you gave the new.");
	if (!isatty(STDIN_FILENO) || !prompt_possible())
		r = -1;
	else {
		larch_warn(&cli->notice, "Give that one now.");
		cli_tell(&cli->notice);
		larch_session_close(s);
		r = roster_open(s, cli);
	}
	before = cli->notice;
	if (r == 0 && larch_rekey_check(s, &first) == 0)
		larch_warn(&cli->notice, "That rekey is complete. Keep the "
		    "code that you gave last; the first no longer works.");
	else if (r == 0) {
		cli->notice = before;
		r = rekey(cli, s);
	}
	explicit_bzero(&first, sizeof(first));
	return r;
}

int
cli_rekey(struct cli *cli)
{
	struct larch_session s;
	int r;

	if (handover_check(cli) != 0)
		return -1;
	if ((r = roster_open(&s, cli)) == 0)
		r = rekey(cli, &s);
	else if (s.unauthorized)
		r = retry_with_other(cli, &s);
	larch_session_close(&s);
	return r;
}

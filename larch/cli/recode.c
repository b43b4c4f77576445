/* SPDX-License-Identifier: ISC */
/* ssh-larch rekey: replaces the recovery code, or finishes doing so. */

#include "includes.h"

#include <string.h>
#include <unistd.h>

#include "larch/cli/changing.h"
#include "larch/cli/handover.h"
#include "larch/cli/prompt.h"
#include "larch/cli/roster.h"

static int
rekey(struct cli *cli, struct larch_session *s)
{
	struct larch_change c;
	int r;

	larch_session_warn(s, &cli->notice);
	if (larch_epoch_is_changing(&s->survey.ledger, s->epoch))
		larch_warn(&cli->notice, "This run does so with yet another "
		    "code. Keep them all until it is done, and then only that "
		    "one.");
	cli_tell(&cli->notice);
	larch_change_start(&c, s, s->epoch->logs, 1);
	r = changing_run(cli, &c, CHANGING_CODE);
	larch_change_clear(&c);
	return r;
}

/* Did a rekey lead from the code with this key to the session's? */
static int
follows(const struct larch_session *s, const u_char key[LARCH_PUBLIC_LEN])
{
	return s->epoch->source != NULL &&
	    memcmp(s->epoch->source->key, key, LARCH_PUBLIC_LEN) == 0;
}

/* If the logs do not confirm the interrupted rekey, another one may succeed. */
static int
finish_or_rekey(struct cli *cli, struct larch_session *s,
    const u_char first[LARCH_PUBLIC_LEN])
{
	enum larch_change_result result = LARCH_CHANGE_UNCONFIRMED;
	struct larch_notice before = cli->notice;

	if (follows(s, first))
		result = larch_change_finish(s);
	if (result == LARCH_CHANGE_UNCONFIRMED) {
		cli->notice = before;
		return larch_session_refresh(s) != 0 ? -1 : rekey(cli, s);
	}
	larch_warn(&cli->notice, "%s Keep the code that you gave last%s.",
	    result == LARCH_CHANGE_COMPLETE ? "That rekey is complete." :
	    "That rekey is in force.", result == LARCH_CHANGE_COMPLETE ?
	    "; the first no longer works" : "");
	return changing_provision(cli, s) == 0 &&
	    result == LARCH_CHANGE_COMPLETE ? 0 : -1;
}

/* The logs know one code of an interrupted rekey, and it was not the first. */
static int
retry_with_other(struct cli *cli, struct larch_session *s)
{
	u_char first[LARCH_PUBLIC_LEN];

	memcpy(first, s->owner.key.public, sizeof(first));
	larch_warn(&cli->notice, "If a rekey was interrupted, the other of its "
	    "two codes is in force: the new one if you gave the old, and the "
	    "old one if you gave the new.");
	if (!isatty(STDIN_FILENO) || !prompt_possible())
		return -1;
	larch_warn(&cli->notice, "Give that one now.");
	cli_tell(&cli->notice);
	larch_session_close(s);
	return roster_open(s, cli) != 0 ? -1 : finish_or_rekey(cli, s, first);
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

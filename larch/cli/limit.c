/* SPDX-License-Identifier: ISC */
/* ssh-larch limit: sets how often a device may log in. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "larch/cli/roster.h"
#include "larch/device/order.h"

#define MAX_LIMIT	1000000

static int
limit(struct cli *cli, struct larch_session *s)
{
	const struct larch_owned *o;
	u_char id[LARCH_ID_LEN];
	uint32_t hourly = 0;

	/* 0 could mean "no logins" or "no limit", so it is refused. */
	if (strcasecmp(cli->args[1], "none") != 0 &&
	    (hourly = strtonum(cli->args[1], 1, MAX_LIMIT, NULL)) == 0)
		return larch_fail(&cli->notice, "The limit is a number from 1 "
		    "to %d, or \"none\". To stop all logins, freeze the "
		    "device.", MAX_LIMIT);
	if ((o = roster_find(s, cli->args[0])) == NULL)
		return -1;
	memcpy(id, o->info.id, sizeof(id));
	if (larch_order_limit(s, id, hourly) != 0)
		return -1;
	roster_print("Device ", larch_session_device(s, id));
	if (hourly == 0)
		puts(" has no limit.");
	else
		printf(" may log in %u time%s per hour.\n", hourly,
		    hourly == 1 ? "" : "s");
	return 0;
}

int
cli_limit(struct cli *cli)
{
	return roster_run(cli, limit);
}

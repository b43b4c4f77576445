/* SPDX-License-Identifier: ISC */
/* ssh-larch revoke: stops a device for good. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/cli/format.h"
#include "larch/cli/roster.h"
#include "larch/device/order.h"

static int
revoke_device(struct cli *cli, struct larch_session *s)
{
	const struct larch_owned *o = roster_find(s, cli->args[0]);
	u_char id[LARCH_ID_LEN];

	if (o == NULL)
		return -1;
	memcpy(id, o->info.id, sizeof(id));
	if (larch_order_revoke(s, id) != 0)
		return -1;
	roster_print("Revoked device ", larch_session_device(s, id));
	printf(".\nIts keys can no longer sign. Sessions that are already "
	    "open stay open; to see where:\n\n"
	    "    ssh-larch audit --owner --device %s\n", format_id(id).s);
	puts("\nThat is for good. For a device that is only missing, use "
	    "\"ssh-larch freeze\"\nfirst, as that destroys no key.");
	return 0;
}

int
cli_revoke(struct cli *cli)
{
	return roster_run(cli, revoke_device);
}

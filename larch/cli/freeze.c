/* SPDX-License-Identifier: ISC */
/* ssh-larch freeze and thaw: stop a device for now, and let it sign again. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/cli/format.h"
#include "larch/cli/roster.h"
#include "larch/device/freeze.h"

static int
freeze(struct cli *cli, struct larch_session *s)
{
	const struct larch_owned *o = roster_find(s, cli->args[0]);
	u_char id[LARCH_ID_LEN];

	if (o == NULL)
		return -1;
	memcpy(id, o->info.id, sizeof(id));
	if (larch_freeze_device(s, id) != 0)
		return -1;
	roster_print("Froze device ", larch_session_device(s, id));
	puts(".\nIt cannot sign or add keys. Sessions that are already open "
	    "stay open.\n");
	printf("To see where it was used:  ssh-larch audit --owner --device "
	    "%s\n", format_id(id).s);
	printf("If it turns up:            ssh-larch thaw --owner %s\n",
	    format_id(id).s);
	printf("To move its keys:          ssh-larch replace --owner %s\n",
	    format_id(id).s);
	return 0;
}

static int
thaw(struct cli *cli, struct larch_session *s)
{
	const struct larch_owned *o = roster_find(s, cli->args[0]);
	u_char id[LARCH_ID_LEN];
	int was_frozen;

	if (o == NULL)
		return -1;
	memcpy(id, o->info.id, sizeof(id));
	was_frozen = o->member.flags & LARCH_MEMBER_FROZEN;
	if (larch_thaw_device(s, id) != 0)
		return -1;
	roster_print("Device ", larch_session_device(s, id));
	puts(was_frozen ? " can sign again." : " is not frozen.");
	return 0;
}

int
cli_freeze(struct cli *cli)
{
	return roster_run(cli, freeze);
}

int
cli_thaw(struct cli *cli)
{
	return roster_run(cli, thaw);
}

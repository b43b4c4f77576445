/* SPDX-License-Identifier: ISC */
/* What the commands of ssh-larch share. */

#include "includes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "larch/cli/cli.h"
#include "util/printable.h"

void
cli_tell(struct larch_notice *notice)
{
	if (notice->text[0] == '\0')
		return;
	fflush(stdout);
	fprintf(stderr, "ssh-larch: %s\n", notice->text);
	notice->text[0] = '\0';
}

int
cli_flush(struct cli *cli)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		return larch_fail(&cli->notice, "Cannot write the output: %s.",
		    strerror(errno));
	return 0;
}

int
cli_read_label(struct cli *cli, char label[LARCH_MAX_LABEL + 1])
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

int
cli_try_device(struct cli *cli)
{
	struct larch_notice saved = cli->notice;
	int r = larch_device_load(&cli->device, LARCH_STATE);

	cli->notice = saved;
	return r == 0;
}

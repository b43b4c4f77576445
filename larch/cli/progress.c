/* SPDX-License-Identifier: ISC */
/* Shows the progress of the steps that take seconds. */

#include "includes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "larch/cli/progress.h"
#include "larch/scheme/live/device/pairing.h"
#include "larch/scheme/quorum/device/provision.h"

#define BAR		"####################"
#define COLUMNS		79	/* a line that wraps cannot be drawn again */
#define LIVE_TITLE	"Setting up live signing"

/* The bar is on the screen, and its line has not been ended. */
static int shown;

void
progress_show(const char *title, uint32_t done, uint32_t total,
    const char *detail)
{
	char line[COLUMNS + 1];

	if (!(shown = isatty(STDERR_FILENO)))
		return;
	snprintf(line, sizeof(line), "%s [%-*.*s] %3u%% %s", title,
	    (int)strlen(BAR), (int)(strlen(BAR) * done / total), BAR,
	    100 * done / total, detail);
	fprintf(stderr, "\r%-*s", COLUMNS, line);
}

void
progress_end(void)
{
	if (shown)
		fputc('\n', stderr);
	shown = 0;
}

static void
live_step(uint32_t step, uint32_t steps, const char *doing)
{
	progress_show(LIVE_TITLE, step, steps + 1, doing);
}

int
progress_set_up_live(struct cli *cli)
{
	int r;

	if ((r = larch_live_set_up(cli->device.links, live_step)) == 0)
		progress_show(LIVE_TITLE, 1, 1, "");
	progress_end();
	return r;
}

static void
provision_step(uint32_t done, uint32_t total, const char *doing)
{
	progress_show("Preparing to sign", done, total, doing);
}

int
progress_provision(struct cli *cli, uint32_t target)
{
	int r = larch_quorum_provision(&cli->device, target, provision_step);

	progress_end();
	return r;
}

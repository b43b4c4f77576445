/* SPDX-License-Identifier: ISC */
/* The options and the output of dealing; ssh-larch refill. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "larch/cli/deal.h"
#include "larch/cli/format.h"
#include "larch/cli/progress.h"
#include "larch/device/papers.h"
#include "larch/scheme/dealt/device/deal.h"
#include "larch/scheme/quorum/device/provision.h"

#define DEFAULT_COUNT	50000

int
deal_count(struct cli *cli, uint32_t *count)
{
	const char *text = cli->option[OPT_PRESIGNATURES];

	*count = text == NULL ? DEFAULT_COUNT :
	    strtonum(text, 1, LARCH_MAX_BATCH, NULL);
	if (*count == 0)
		return larch_fail(&cli->notice, "--presignatures takes a "
		    "number from 1 to %d, in digits only.", LARCH_MAX_BATCH);
	return 0;
}

static void
progress(uint32_t done, uint32_t count)
{
	progress_show("Dealing presignatures", done, count, "");
}

int
deal_first(struct cli *cli, uint32_t count)
{
	int r = larch_deal_first(&cli->device, count, progress);

	progress_end();
	return r;
}

/* A device that is behind learns of a change of logs first. */
static int
follow_logs(struct cli *cli)
{
	struct larch_notice before = cli->notice;
	struct larch_papers papers = { 0 };

	if (larch_device_load(&cli->device, LARCH_STATE) != 0)
		return -1;
	if (cli->device.nlinks > 1 &&
	    larch_papers_refresh(&papers, &cli->device) != 0)
		cli->notice = before;
	larch_papers_clear(&papers);
	return 0;
}

static int
refill_quorums(struct cli *cli, uint32_t target)
{
	int r = progress_provision(cli, target);

	if (r == 0)
		printf("Each quorum of the %u logs has at least %u "
		    "presignatures.\n", cli->device.nlinks,
		    larch_quorum_left(&cli->device));
	return r;
}

int
cli_refill(struct cli *cli)
{
	const struct larch_state *s = &cli->device.state;
	u_char digest[LARCH_HASH_LEN];
	uint32_t count;
	int r;

	if (deal_count(cli, &count) != 0 || follow_logs(cli) != 0)
		return -1;
	if (cli->device.nlinks > 1)
		return refill_quorums(cli,
		    cli->option[OPT_PRESIGNATURES] != NULL ? count : 0);
	r = larch_deal_refill(&cli->device, count, progress, digest);
	progress_end();
	if (r != 0)
		return -1;
	printf("Uploaded batch %s of %u presignatures to %s.\n"
	    "It stays unused until the owner runs, on any machine:\n\n"
	    "    ssh-larch approve --owner %s %s\n",
	    format_hex(digest, BATCH_NAME_LEN).s, count,
	    cli->device.links[0].view.log.url, format_id(s->enrolment.device).s,
	    format_hex(digest, BATCH_NAME_LEN).s);
	return 0;
}

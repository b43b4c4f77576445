/* SPDX-License-Identifier: ISC */
/* What the kinds of run share. */

#include "includes.h"

#include <string.h>

#include "larch/scheme/quorum/log/run-kind.h"

void
quorum_run_logs(struct larch_log_ids *logs, const struct run_description *d)
{
	memset(logs, 0, sizeof(*logs));
	logs->count = d->nlogs;
	memcpy(logs->id, d->logs, d->nlogs * sizeof(d->logs[0]));
}

int
quorum_run_require_logs(struct call *c, const struct run_description *d,
    const struct larch_log_ids *logs)
{
	if (logs->count != d->nlogs ||
	    memcmp(logs->id, d->logs, d->nlogs * sizeof(d->logs[0])) != 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "the run's logs are not those of its epoch");
	return 0;
}

/* SPDX-License-Identifier: ISC */
/* How a device's logs stand, for "status" and "logs". */

#ifndef LARCH_CLI_LOGS_H
#define LARCH_CLI_LOGS_H

#include "larch/cli/cli.h"
#include "larch/scheme/quorum/device/upkeep.h"

/*
 * Loads the device and asks its logs, however many it has. The notice gets each
 * fault and alarm, and a warning if the supply is low. Returns 0 if enough logs
 * have answered, 1 if too few have, and -1 if there is nothing to report.
 */
int	logs_ask(struct cli *, enum larch_upkeep_mode,
	    struct larch_upkeep_report *);

#endif /* LARCH_CLI_LOGS_H */

/* SPDX-License-Identifier: ISC */
/*
 * The dialogue of a change of logs, which "logs set", "rekey" and "approve
 * --restored" share. Functions return 0, or -1 with a notice.
 */

#ifndef LARCH_CLI_CHANGING_H
#define LARCH_CLI_CHANGING_H

#include <stdio.h>

#include "larch/cli/cli.h"
#include "larch/device/change-run.h"

enum changing_purpose {
	CHANGING_LOGS,		/* always asks, and shows the new code */
	CHANGING_CODE,		/* asks only if something would be lost */
	CHANGING_RESTORED	/* the same, and the code stays as it is */
};

/*
 * Takes a change that has been started. It shows the plan, gets consent, hands
 * over the code, makes the change and prepares this machine's device. If the
 * account needs no new list, it only finishes the last change.
 */
int	changing_run(struct cli *, struct larch_change *,
	    enum changing_purpose);

/* Reads --presignatures, and gives 0 without it. */
int	changing_target(struct cli *, uint32_t *);

/* Prints the devices and lists that a plan drops. Returns 1 if it has any. */
int	changing_show_losses(FILE *, const struct larch_change *);

/* Sets up this machine's device, if it has one, with the session's logs. */
int	changing_provision(struct cli *, const struct larch_session *);

#endif /* LARCH_CLI_CHANGING_H */

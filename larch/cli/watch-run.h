/* SPDX-License-Identifier: ISC */
/*
 * Hands a watcher's event to another program. The caller ignores SIGPIPE.
 *
 * Functions return 0 if the program exits with 0 in time, or -1 with a notice.
 */

#ifndef LARCH_CLI_WATCH_RUN_H
#define LARCH_CLI_WATCH_RUN_H

#include "larch/cli/watch-event.h"

/*
 * Runs the user's command by /bin/sh. No part of the event goes into the
 * command: it gets the JSON as its input, $LARCH_EVENT and $LARCH_MESSAGE.
 */
int	watch_run_command(const char *command, const struct watch_event *,
	    struct larch_notice *);

/* Raises a desktop notification. */
int	watch_run_notifier(const struct watch_event *, struct larch_notice *);

#endif /* LARCH_CLI_WATCH_RUN_H */

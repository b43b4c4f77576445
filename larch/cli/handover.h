/* SPDX-License-Identifier: ISC */
/*
 * Hands a new recovery code to the user, on standard output. There is no other
 * copy, so nothing may come to depend on the code unless this succeeds.
 * Functions return 0, or -1 with a notice.
 */

#ifndef LARCH_CLI_HANDOVER_H
#define LARCH_CLI_HANDOVER_H

#include "larch/cli/cli.h"
#include "util/jsonout.h"

/* Refuses an output that discards what it is given. Call it before any work. */
int	handover_check(struct cli *);

/*
 * Prints the code with advice on keeping it or, given a JSON object, as a field
 * of that object, which it releases. A file is made private and synced, and a
 * pipe whose reader leaves without reading is a failure. Ignore SIGPIPE first.
 */
int	handover_recovery(struct cli *, const struct larch_recovery *,
	    json_t *);

/* Returns 1 if standard output's pipe is closed with something unread. */
int	handover_reader_left(void);

#endif /* LARCH_CLI_HANDOVER_H */

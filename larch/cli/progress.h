/* SPDX-License-Identifier: ISC */
/* Progress bars. They appear only if standard error is a terminal. */

#ifndef LARCH_CLI_PROGRESS_H
#define LARCH_CLI_PROGRESS_H

#include "larch/cli/cli.h"

/* Draws the bar again in place. The detail, which may be empty, follows it. */
void	progress_show(const char *title, uint32_t done, uint32_t total,
	    const char *detail);

/* Ends the bar's line, if there is one. */
void	progress_end(void);

/* Sets up live signing with a bar. Returns 0, or -1 with a notice. */
int	progress_set_up_live(struct cli *);

/* The same for larch_quorum_provision(). */
int	progress_provision(struct cli *, uint32_t target);

#endif /* LARCH_CLI_PROGRESS_H */

/* SPDX-License-Identifier: ISC */
/*
 * Asks the user for secrets and for consent. Questions go to the terminal
 * itself, so redirecting the output hides none. Silence is never yes.
 */

#ifndef LARCH_CLI_PROMPT_H
#define LARCH_CLI_PROMPT_H

#include "larch/cli/cli.h"

/*
 * These take the code from standard input if that has any, and otherwise ask
 * on the terminal. The arguments come first for invitations. They return 0,
 * or -1 with a notice. The caller wipes the result.
 */
int	prompt_recovery(struct cli *, struct larch_recovery *);
int	prompt_watch_code(struct cli *, struct larch_watch_code *);
int	prompt_invitations(struct cli *,
	    struct larch_invitation [LARCH_MAX_LOGS], u_int *count);

/* A passphrase for a new key, to be wiped and freed; or NULL with a notice. */
char	*prompt_passphrase(struct cli *);

/* The same for the key in this file. NULL, with no notice, if none is given. */
char	*prompt_passphrase_of(const char *path);

/* Is there a terminal, with this process in its foreground? */
int	prompt_possible(void);

/* Returns 1 only if the user types "yes" or "y" on the terminal. */
int	prompt_agreed(const char *question);

/* The same, but it returns 0 if no answer has come after so many seconds. */
int	prompt_agreed_within(const char *question, int seconds);

#endif /* LARCH_CLI_PROMPT_H */

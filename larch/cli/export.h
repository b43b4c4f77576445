/* SPDX-License-Identifier: ISC */
/*
 * Makes what is printed on standard output durable, as far as can be known.
 * Given a path, it sends the output to a new private file there, which appears
 * whole or not at all.
 *
 * Functions return 0, or -1 with the notice. Start with a zeroed structure, and
 * end it whatever happens.
 */

#ifndef LARCH_CLI_EXPORT_H
#define LARCH_CLI_EXPORT_H

#include "larch/cli/cli.h"

struct export {
	const char *path;	/* or NULL */
	char *scratch;
	int fleeting;		/* a terminal or /dev/null: it keeps nothing */
};

/* Looks at the destination, and refuses a path that is taken. */
int	export_check(struct export *, struct cli *, const char *path);

/* Call it before anything is printed. Standard output does not come back. */
int	export_begin(struct export *, struct cli *);

/*
 * Writes the output out, and syncs a file. Of a pipe it can tell only that the
 * reader has not left it unread. Ignore SIGPIPE first.
 */
int	export_commit(struct export *, struct cli *);

/* Removes a file that was not committed. */
void	export_end(struct export *);

#endif /* LARCH_CLI_EXPORT_H */

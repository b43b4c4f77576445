/* SPDX-License-Identifier: ISC */
/*
 * The user's choice to make the loaded device recoverable. Functions return 0,
 * or -1 with a notice.
 */

#ifndef LARCH_CLI_RECOVERABLE_H
#define LARCH_CLI_RECOVERABLE_H

#include "larch/cli/cli.h"

/*
 * Records the choice, and seals the keys that the device lists and those in the
 * files that are the command's arguments. It may ask for their passphrases. One
 * that cannot be read is named and makes it fail, but holds up no other.
 */
int	recoverable_upgrade(struct cli *);

#endif /* LARCH_CLI_RECOVERABLE_H */

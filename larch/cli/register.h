/* SPDX-License-Identifier: ISC */
/* Registers a key for another command. */

#ifndef LARCH_CLI_REGISTER_H
#define LARCH_CLI_REGISTER_H

#include "larch/cli/cli.h"
#include "larch/device/keylist.h"

/*
 * Makes a key as "register" does, under a free name in the device's folder, and
 * prints nothing. The name is printable and at most LARCH_MAX_NAME bytes long.
 * It takes and releases the device's lock. Returns 0, or -1 with a notice.
 */
int	register_unattended(struct cli *, const char *name, enum larch_key_type,
	    const char *passphrase, struct larch_listed_key *);

#endif /* LARCH_CLI_REGISTER_H */

/* SPDX-License-Identifier: ISC */
/*
 * Writes the keys that a device has inherited into its folder. No file that
 * the user has there is replaced. Functions return 0, or -1 with a notice.
 */

#ifndef LARCH_CLI_BEQUEST_H
#define LARCH_CLI_BEQUEST_H

#include "larch/cli/cli.h"
#include "larch/device/estate.h"

/*
 * Call this first, and once. A deed's file name may be a thief's, so a key is
 * renamed unless that name is safe in the folder, and is certain not to have
 * been another key's before.
 */
void	bequest_name_files(struct larch_estate *);

/*
 * Fails if a file is in the way. If the folder has its device already, the
 * files that an earlier run wrote are not. Sets how many keys lack a file.
 */
int	bequest_check(struct cli *, const struct larch_estate *, int installed,
	    size_t *missing);

/*
 * After that check, and with the device loaded: writes each key that lacks a
 * file, lists them all, and prints their configuration on standard output. A
 * key's private file appears whole, and last.
 */
int	bequest_write(struct cli *, const struct larch_estate *,
	    const char *passphrase);

#endif /* LARCH_CLI_BEQUEST_H */

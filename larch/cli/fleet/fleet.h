/* SPDX-License-Identifier: ISC */
/* What adopt, coverage and add share: the hosts and the device's keys. */

#ifndef LARCH_CLI_FLEET_FLEET_H
#define LARCH_CLI_FLEET_FLEET_H

#include "larch/cli/cli.h"
#include "larch/device/keylist.h"
#include "larch/hosts/config.h"
#include "larch/hosts/settings.h"

struct fleet {
	struct cli *cli;
	struct hosts_runner runner;
	struct hosts_config config;
	struct larch_keylist keys;
};

/*
 * Reads the file of -F, and loads the device. Returns 0, or -1 with a notice;
 * close it either way. Call it before anything else loads the device.
 */
int	fleet_open(struct fleet *, struct cli *);
void	fleet_close(struct fleet *);

/* Reads the list of keys again. Pointers into the old one become invalid. */
void	fleet_reload_keys(struct fleet *);

/* The device's key with this fingerprint, or NULL. */
const struct larch_listed_key *fleet_key(const struct fleet *,
	    const char *fingerprint);

/*
 * The key as authorized_keys holds it, to be freed; or NULL if its file has
 * gone or holds another key.
 */
char	*fleet_public_key(const struct larch_listed_key *, int *plain);

/* Prints text that may come from a host or a file, and a newline. */
void	fleet_print(const char *indent, const char *text);

/* The width of a column that holds the table's names. */
int	fleet_name_width(const struct hosts_table *);

#endif /* LARCH_CLI_FLEET_FLEET_H */

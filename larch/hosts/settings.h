/* SPDX-License-Identifier: ISC */
/*
 * What the configuration means for a destination. Only "ssh -G" decides that:
 * nothing here interprets ssh_config.
 */

#ifndef LARCH_HOSTS_SETTINGS_H
#define LARCH_HOSTS_SETTINGS_H

#include "larch/hosts/runner.h"

struct hosts_settings {
	char *name;		/* as it was given */
	char *destination;	/* the same, less a user that is implied */
	struct hosts_list lines;	/* of "ssh -G"; none if that failed */
	struct larch_notice fault;	/* and why it did */
};

struct hosts_table {
	struct hosts_settings *rows;
	size_t n;
};

/* Asks ssh about one destination, with these lines before that file's. */
void	hosts_settings_ask(struct hosts_settings *, const struct hosts_runner *,
	    const char *config, const struct hosts_list *lines,
	    const char *name);
void	hosts_settings_clear(struct hosts_settings *);

/*
 * Asks about every name, in parallel, under the runner's configuration. Names
 * that differ only in an implied user, or in case, get one row between them.
 */
void	hosts_table_load(struct hosts_table *, const struct hosts_runner *,
	    const struct hosts_list *names);
void	hosts_table_clear(struct hosts_table *);

/* The first value of a keyword, which is in lower case; "" if it has none. */
const char *hosts_setting(const struct hosts_settings *, const char *keyword);

/* Do both lead to the same user, host name and port? */
int	hosts_same_account(const struct hosts_settings *,
	    const struct hosts_settings *);

/* Do they also have the same destination, but for case? */
int	hosts_same_destination(const struct hosts_settings *,
	    const struct hosts_settings *);

/* Which IdentityFile, from 1, names the file with this real path? 0 if none. */
int	hosts_key_rank(const struct hosts_settings *, const char *path);

/* The part of a destination after any "user@". */
const char *hosts_host_part(const char *destination);

#endif /* LARCH_HOSTS_SETTINGS_H */

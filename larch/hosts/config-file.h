/* SPDX-License-Identifier: ISC */
/*
 * Replaces the contents of an ssh_config in one step, and keeps its mode, its
 * owner and any symbolic link to it. Functions return 0, or -1 with a notice.
 */

#ifndef LARCH_HOSTS_CONFIG_FILE_H
#define LARCH_HOSTS_CONFIG_FILE_H

#include "larch/hosts/config.h"

/* The caller frees the text, which is empty if the file does not exist. */
int	hosts_config_load(const struct hosts_config *, char **text,
	    struct larch_notice *);

/*
 * Fails if the file no longer holds "old". If *backup is NULL and the file
 * exists, a copy is made first, and *backup gets its path, to be freed.
 */
int	hosts_config_replace(const struct hosts_config *, const char *old,
	    const char *text, char **backup, struct larch_notice *);

#endif /* LARCH_HOSTS_CONFIG_FILE_H */

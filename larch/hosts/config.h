/* SPDX-License-Identifier: ISC */
/* Finds the hosts that an ssh_config names, in it and in what it includes. */

#ifndef LARCH_HOSTS_CONFIG_H
#define LARCH_HOSTS_CONFIG_H

#include "larch/device/notice.h"
#include "larch/hosts/list.h"

struct hosts_config {
	char *path;			/* which may be a link, or not exist */
	struct hosts_list names;	/* HOST or USER@HOST */
	struct hosts_list includes;	/* the patterns, as full paths */
};

/*
 * Reads the file, or ~/.ssh/config for NULL, which alone may be missing. A name
 * counts if it is no pattern, and follows "Host" or "Match originalhost". An
 * Include whose path depends on the host is passed over. Returns 0, or -1 with
 * a notice; clear it either way.
 */
int	hosts_config_read(struct hosts_config *, const char *path,
	    struct larch_notice *);
void	hosts_config_clear(struct hosts_config *);

/* Is this HOST or USER@HOST, with nothing that a pattern or ssh would read? */
int	hosts_config_is_concrete(const char *name);

/*
 * Spells one argument of a line; the caller frees it. Set "has_tokens" where
 * ssh expands "%".
 */
char	*hosts_config_quote(const char *, int has_tokens);

#endif /* LARCH_HOSTS_CONFIG_H */

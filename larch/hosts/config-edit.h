/* SPDX-License-Identifier: ISC */
/*
 * Adds blocks to the top of an ssh_config, and takes them out again.
 *
 * ssh keeps the first value that it reads, so a block at the top acts just as
 * its lines would after -o, whatever follows it. Each block ends in "Match
 * all", so the rest of the file keeps its meaning and its every byte.
 *
 * Nothing is written until "ssh -G" has confirmed that: for the block's
 * destination, and for every other host that the file names.
 */

#ifndef LARCH_HOSTS_CONFIG_EDIT_H
#define LARCH_HOSTS_CONFIG_EDIT_H

#include "larch/hosts/config.h"
#include "larch/hosts/settings.h"

struct hosts_block {
	const struct hosts_settings *where;
	struct hosts_list lines;	/* such as "IdentitiesOnly yes" */
	char *text;			/* as the file will hold it */
	/* Neighbours with the same notice are applied all or none. */
	struct larch_notice *fault;
};

/* Starts zeroed. */
struct hosts_edit {
	struct hosts_block *blocks;
	size_t n;
	int remove;		/* the blocks are to be taken out */
};

/*
 * The text of a block, to be freed. The heading becomes a comment above it, and
 * the remark, unless it is NULL, one below its lines.
 */
char	*hosts_block_text(const struct hosts_settings *, const char *heading,
	    const struct hosts_list *lines, const char *remark);

/* Does the file hold that text? */
int	hosts_block_present(const struct hosts_config *, const char *text);

/* Takes the text, and copies the lines. The rest must outlive the edit. */
void	hosts_edit_add(struct hosts_edit *, const struct hosts_settings *,
	    const struct hosts_list *lines, char *text,
	    struct larch_notice *fault);

/*
 * Applies the blocks that pass the check, and explains each of the others in
 * its notice. A block that the file already holds
 * is left out. "backup" is as for hosts_config_replace().
 */
void	hosts_edit_apply(const struct hosts_edit *, const struct hosts_config *,
	    const struct hosts_runner *, char **backup);
void	hosts_edit_clear(struct hosts_edit *);

#endif /* LARCH_HOSTS_CONFIG_EDIT_H */

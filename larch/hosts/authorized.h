/* SPDX-License-Identifier: ISC */
/*
 * Reads and changes .ssh/authorized_keys in the folder that a login starts in.
 * Lines are parsed here, and reach the host's sh only as quoted text.
 *
 * Functions return 0, or -1 with a notice. After a change they read the file
 * again, and succeed only if it shows the change.
 */

#ifndef LARCH_HOSTS_AUTHORIZED_H
#define LARCH_HOSTS_AUTHORIZED_H

#include "larch/hosts/shell.h"

#define HOSTS_AUTHORIZED	".ssh/authorized_keys"

struct hosts_key {
	size_t number;		/* of its line, from 1 */
	char *line;		/* exactly, without "\n" */
	char *options, *comment;	/* "" if there are none */
	char *fingerprint;
	const char *type;
	int authority;		/* it vouches for certificates */
	int claims_split;	/* an sk key whose application is larch's */
	int is_token;		/* any other sk key */
};

/* The lines that hold a key. It starts zeroed. */
struct hosts_authorized {
	struct hosts_key *keys;
	size_t n;
	size_t unreadable;	/* lines that are neither a key nor a comment */
};

/* A file that is missing is empty. */
int	hosts_authorized_read(struct hosts_authorized *, struct hosts_shell *,
	    struct larch_notice *);
void	hosts_authorized_clear(struct hosts_authorized *);

/* The first line that lets this key itself log in, or NULL. */
const struct hosts_key *hosts_authorized_find(const struct hosts_authorized *,
	    const char *fingerprint);

/*
 * Appends a public key, as in its .pub file: once for each line of the key
 * "like", with that line's options, or else once with none. No byte that is in
 * the file is written again, so no failure can harm one.
 */
int	hosts_authorized_add(struct hosts_authorized *, struct hosts_shell *,
	    const char *public, const char *fingerprint, const char *like,
	    struct larch_notice *);

/*
 * Removes the lines of a key, by renaming a whole new file into place. Unless
 * "keep" is NULL, the host goes ahead only if that file has a line of that key.
 */
int	hosts_authorized_remove(struct hosts_authorized *, struct hosts_shell *,
	    const char *fingerprint, const char *keep, struct larch_notice *);

#endif /* LARCH_HOSTS_AUTHORIZED_H */

/* SPDX-License-Identifier: ISC */
/* Bytes as text that survives being copied by hand: a word, then base 32. */

#ifndef LARCH_BASE_ARMOR_H
#define LARCH_BASE_ARMOR_H

#include <sys/types.h>

#include "larch/base/error.h"

struct sshbuf;

/*
 * The word is in lower case. A checksum is added, and a dash after each
 * "group" digits unless that is 0.
 */
int	larch_armor_encode(const char *word, const struct sshbuf *,
	    size_t group, char **textp);

/*
 * Fills the buffer. SSH_ERR_INVALID_FORMAT if the word is missing, and
 * LARCH_E_CHECKSUM for any other mistake.
 */
int	larch_armor_decode(const char *word, const char *text, struct sshbuf *);

/* Where the word next starts in the text, however it is spaced, or NULL. */
const char *larch_armor_find(const char *word, const char *text);

/* What follows the word, or NULL unless the text begins with it. */
const char *larch_armor_skip(const char *word, const char *text);

#endif /* LARCH_BASE_ARMOR_H */

/* SPDX-License-Identifier: ISC */
/*
 * A label is the operator's name for an account, such as an email address. It
 * stays at the log: no reply, request line or metric holds one.
 *
 * Commands take a label where they take a number or an id, so a label may look
 * like neither. Two labels are the same if strcasecmp() says so. Pure.
 */

#ifndef LARCH_LOG_ADMIN_LABEL_H
#define LARCH_LOG_ADMIN_LABEL_H

#include "larch/log/store/store.h"

/* An invitation's id is this many bytes from the start of its token's hash. */
#define LABEL_INVITATION_ID_LEN	8

/*
 * Drops white space at both ends of the text, and turns each run of spaces,
 * tabs and no-break spaces within it into one space.
 */
void	label_tidy(char *text);

/*
 * Copies the tidied text and returns NULL. If that is no label, it returns a
 * phrase that goes after "the label", and leaves the copy empty.
 */
const char *label_read(char label[STORE_MAX_LABEL + 1], const char *text);

#endif /* LARCH_LOG_ADMIN_LABEL_H */

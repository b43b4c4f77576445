/* SPDX-License-Identifier: ISC */
/*
 * Finds what the operator means by a label, a number or an id. These exit with
 * a message if they fail.
 *
 * The database lets two accounts have one label, since a restore can bring that
 * about. So a command that gives out a label must first look for its holder, in
 * the same structural transaction.
 */

#ifndef LARCH_LOG_ADMIN_LOOKUP_H
#define LARCH_LOG_ADMIN_LOOKUP_H

#include "larch/log/store/store.h"

struct labels {
	struct label_holder *holders;	/* the caller frees them */
	size_t count;
};

struct account_name {
	char s[STORE_MAX_LABEL + 32];
};

/* Returns 1 if the text is "len" bytes in hexadecimal, however spaced. */
int	lookup_hex(const char *text, u_char *out, size_t len);

void	lookup_labels(struct store *, struct labels *);

/*
 * Returns a holder of the label other than the account "but", or NULL. With 0
 * for "but", any holder will do.
 */
const struct label_holder *lookup_holder(const struct labels *,
	    const char *label, uint64_t but);

/* Says that a label is taken, and how to free it. */
void	lookup_refuse_taken(const struct label_holder *)
	    __attribute__((noreturn));

/* By its label, its number, or the id of one of its devices. */
void	lookup_account(struct store *, const char *operand,
	    struct account_row *);

/* For messages: the number, and then any label in brackets. */
struct account_name lookup_name(const struct account_row *);

#endif /* LARCH_LOG_ADMIN_LOOKUP_H */

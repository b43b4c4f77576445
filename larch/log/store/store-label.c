/* SPDX-License-Identifier: ISC */
/* Storing the labels by which the operator knows accounts. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/store/store.h"

static int
by_label(const void *a, const void *b)
{
	const struct label_holder *x = a, *y = b;
	int order = strcasecmp(x->label, y->label);

	return order != 0 ? order :
	    (x->account > y->account) - (x->account < y->account);
}

int
store_labels(struct store *s, uint64_t now, struct label_holder **listp,
    size_t *count)
{
	struct label_holder h;
	size_t len, room = 0;
	int r;

	*listp = NULL;
	*count = 0;
	r = db_query(s->db, "SELECT number, label FROM accounts "
	    "WHERE length(label) > 0 UNION ALL SELECT account, label "
	    "FROM invitations WHERE length(label) > 0 AND "
	    "(expires > $1 OR (device <> 0 AND expires > $2))",
	    DB_ARGS(DB_INT(now), DB_INT(now - INVITATION_GRACE)));
	while (r == 0 && (r = db_fetch(s->db, DB_INTO(TO_INT(h.account),
	    TO_TEXT(h.label, len)))) == 0) {
		h.label[len] = '\0';
		if (*count == room) {
			room = 2 * room + 16;
			*listp = xreallocarray(*listp, room, sizeof(h));
		}
		(*listp)[(*count)++] = h;
	}
	if (*count != 0)
		qsort(*listp, *count, sizeof(h), by_label);
	return r == DB_NO_ROW ? 0 : r;
}

int
store_label_set(struct store *s, uint64_t account, const char *label,
    uint64_t when)
{
	return db_run(s->db, "UPDATE accounts SET label = $2, labelled = $3 "
	    "WHERE number = $1 AND labelled < $3",
	    DB_ARGS(DB_INT(account), DB_TEXT(label), DB_INT(when)));
}

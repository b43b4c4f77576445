/* SPDX-License-Identifier: ISC */
/* Finds what the operator means by a label, a number or an id. */

#include "includes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sodium.h>

#include "log.h"

#include "larch/log/admin/label.h"
#include "larch/log/admin/lookup.h"

int
lookup_hex(const char *text, u_char *out, size_t len)
{
	size_t found;

	return sodium_hex2bin(out, len, text, strlen(text), " \t\r\n", &found,
	    NULL) == 0 && found == len;
}

void
lookup_labels(struct store *s, struct labels *l)
{
	if (store_labels(s, time(NULL), &l->holders, &l->count) != 0)
		fatal("%s", db_error(s->db));
}

static int
compare(const void *label, const void *holder)
{
	return strcasecmp(label, ((const struct label_holder *)holder)->label);
}

const struct label_holder *
lookup_holder(const struct labels *l, const char *label, uint64_t but)
{
	const struct label_holder *h;

	if (l->count == 0 || (h = bsearch(label, l->holders, l->count,
	    sizeof(*h), compare)) == NULL)
		return NULL;
	while (h != l->holders && compare(label, h - 1) == 0)
		h--;
	for (; h != l->holders + l->count && compare(label, h) == 0; h++) {
		if (but == 0 || h->account != but)
			return h;
	}
	return NULL;
}

void
lookup_refuse_taken(const struct label_holder *h)
{
	if (h->account == 0)
		fatal("an open invitation has the label \"%s\"; choose "
		    "another, or end that one with \"larchd cancel\"",
		    h->label);
	fatal("account %" PRIu64 " has the label \"%s\"; choose another, or "
	    "change that one with \"larchd label\"", h->account, h->label);
}

/* Returns 0 if nothing has the label. */
static uint64_t
number_of(struct store *s, const char *label)
{
	const struct label_holder *h, *other;
	struct labels labels;
	uint64_t number = 0;

	lookup_labels(s, &labels);
	if ((h = lookup_holder(&labels, label, 0)) != NULL) {
		if ((number = h->account) == 0)
			fatal("\"%s\" has no account yet, only an open "
			    "invitation; \"larchd cancel\" ends that",
			    h->label);
		if ((other = lookup_holder(&labels, label, number)) != NULL)
			fatal("accounts %" PRIu64 " and %" PRIu64 " both have "
			    "the label \"%s\"; give a number, and change one "
			    "label with \"larchd label\"", number,
			    other->account, h->label);
	}
	free(labels.holders);
	return number;
}

void
lookup_account(struct store *s, const char *operand, struct account_row *a)
{
	char label[STORE_MAX_LABEL + 1];
	u_char id[LARCH_ID_LEN];
	struct device d;
	int r;

	if (lookup_hex(operand, id, sizeof(id))) {
		if ((r = store_device_named(s, id, &d)) == 0)
			r = store_account_get(s, d.account, a);
	} else if (label_read(label, operand) == NULL)
		r = store_account_get(s, number_of(s, label), a);
	else
		r = store_account_get(s, strtonum(operand, 1, INT64_MAX, NULL),
		    a);
	if (r == DB_NO_ROW)
		fatal("there is no account or device \"%s\"; \"larchd "
		    "accounts\" lists the accounts", operand);
	if (r != 0)
		fatal("%s", db_error(s->db));
}

struct account_name
lookup_name(const struct account_row *a)
{
	struct account_name name;

	if (*a->label == '\0')
		snprintf(name.s, sizeof(name.s), "%" PRIu64, a->number);
	else
		snprintf(name.s, sizeof(name.s), "%" PRIu64 " (%s)", a->number,
		    a->label);
	return name;
}

/* SPDX-License-Identifier: ISC */
/* Keeps an account's documents, and checks who may sign each. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/owner/apply.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

static int
apply(struct larch_ledger *l, const struct larch_document *d, int verify)
{
	struct larch_epoch *e;

	if (larch_document_is_first_list(d))
		return larch_apply_history(l, d, NULL, verify);
	if ((e = larch_ledger_epoch(l, d->epoch)) == NULL)
		return larch_ledger_refuse(l,
		    "a document is of an unknown epoch");
	if (d->type != LARCH_DOC_JOIN && !SAME(d->signer[0], e->key))
		return larch_ledger_refuse(l,
		    "a document is not signed by its epoch's key");
	if (larch_document_is_history(d))
		return larch_apply_history(l, d, e, verify);
	return larch_apply_statement(l, d, e);
}

/* Takes over the document only if it succeeds. */
static int
append(struct larch_ledger *l, struct larch_document *d, int verify)
{
	struct larch_document **documents;
	int r;

	if (l->count >= LARCH_MAX_DOCUMENTS ||
	    sshbuf_len(d->bytes) > LARCH_MAX_LEDGER - l->size)
		return larch_ledger_refuse(l,
		    "the account has too many documents");
	if ((documents = reallocarray(l->documents, l->count + 1,
	    sizeof(*documents))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	l->documents = documents;
	if ((r = apply(l, d, verify)) != 0)
		return r;
	documents[l->count++] = d;
	l->size += sshbuf_len(d->bytes);
	return 0;
}

static int
explain(struct larch_ledger *l, int r)
{
	if (r != 0 && r != LARCH_E_REFUSED)
		l->fault = larch_err(r);
	return r;
}

int
larch_ledger_take(struct larch_ledger *l, struct larch_document *d,
    const struct larch_document **added)
{
	int r = 0;

	if (larch_ledger_find(l, d->id) != NULL ||
	    (r = larch_document_verify(d)) != 0 ||
	    (r = append(l, d, 1)) != 0) {
		larch_document_free(d);
		d = NULL;
	}
	if (added != NULL)
		*added = d;
	return explain(l, r);
}

int
larch_ledger_add(struct larch_ledger *l, const u_char *p, size_t len,
    const struct larch_document **added)
{
	struct larch_document *d;
	int r;

	if (added != NULL)
		*added = NULL;
	if ((r = larch_document_parse(&d, p, len)) != 0)
		return explain(l, r);
	return larch_ledger_take(l, d, added);
}

int
larch_ledger_reload(struct larch_ledger *l, const u_char *p, size_t len)
{
	struct larch_document *d;
	int r;

	if ((r = larch_document_parse(&d, p, len)) == 0 &&
	    (r = append(l, d, 0)) != 0)
		larch_document_free(d);
	return explain(l, r);
}

int
larch_ledger_copy(struct larch_ledger *l, const struct larch_document *d,
    const struct larch_document **added)
{
	int r;

	if (added != NULL)
		*added = NULL;
	if (larch_ledger_find(l, d->id) != NULL)
		return 0;
	if ((r = larch_ledger_reload(l, sshbuf_ptr(d->bytes),
	    sshbuf_len(d->bytes))) == 0 && added != NULL)
		*added = l->documents[l->count - 1];
	return r;
}

void
larch_ledger_clear(struct larch_ledger *l)
{
	struct larch_epoch *e;

	while ((e = l->epochs) != NULL) {
		l->epochs = e->next;
		larch_epoch_clear(e);
		free(e);
	}
	while (l->count > 0)
		larch_document_free(l->documents[--l->count]);
	free(l->documents);
	memset(l, 0, sizeof(*l));
}

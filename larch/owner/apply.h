/* SPDX-License-Identifier: ISC */
/*
 * The inside of a ledger: how each document changes its epochs. Only ledger.c
 * may call the two larch_apply_ functions, which change nothing if they fail.
 * It has found the document's epoch, and has checked that its key signed.
 */

#ifndef LARCH_OWNER_APPLY_H
#define LARCH_OWNER_APPLY_H

#include "larch/owner/ledger.h"

/* The epoch is NULL for a first list. Seals are checked if "verify" is set. */
int	larch_apply_history(struct larch_ledger *,
	    const struct larch_document *, struct larch_epoch *, int verify);

int	larch_apply_statement(struct larch_ledger *,
	    const struct larch_document *, struct larch_epoch *);

/* Gives a new epoch the devices and all else that its list carries. */
int	larch_epoch_populate(struct larch_ledger *, struct larch_epoch *);

/* Frees those. */
void	larch_epoch_clear(struct larch_epoch *);

/* Sets the ledger's fault, and returns LARCH_E_REFUSED. */
int	larch_ledger_refuse(struct larch_ledger *, const char *fault);

#endif /* LARCH_OWNER_APPLY_H */

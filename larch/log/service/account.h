/* SPDX-License-Identifier: ISC */
/*
 * An account as one call sees it, and the rules by which the log takes its
 * documents. Functions return what a handler does: see call.h.
 */

#ifndef LARCH_LOG_SERVICE_ACCOUNT_H
#define LARCH_LOG_SERVICE_ACCOUNT_H

#include "larch/log/service/call.h"
#include "larch/log/store/store-follow.h"

/*
 * Reads the account of whoever signed the call, and charges them for the work.
 * A large ledger takes a while. So load it once with nothing locked, and again
 * in the transaction, which then reads only what is new.
 */
int	account_load(struct call *, struct account *);

/*
 * Runs "step" in a structural transaction, for which it authorizes the call and
 * loads the account again.
 */
int	account_change(struct call *, struct account *,
	    int (*step)(struct call *, struct account *));

/* The same with an account of its own, which it loads first and then clears. */
int	account_run(struct call *,
	    int (*step)(struct call *, struct account *));

/*
 * Loads the account, and begins such a transaction for the caller. Call
 * store_end() afterwards, even if this fails.
 */
int	account_begin(struct call *, struct account *);

/* Sets "fault" if the account was introduced, and another has this list. */
int	account_check_twin(struct call *, const struct account *,
	    const struct larch_document *first, const char **fault);

/* Does this epoch of the account's ledger serve at this log? */
int	account_serves(const struct call *, const struct account *,
	    const struct larch_epoch *);

/* Refuses if the account is suspended, locked, changing or idle. */
int	account_require_open(struct call *, const struct account_row *);

/*
 * In a step of account_change(): checks a parsed document, stores it and gives
 * it its effect. It takes the document over. A document that is refused changes
 * nothing, and the result is then 0, with a phrase in "fault". That is NULL if
 * the log now holds the document. The call's device may be out of date after.
 */
int	account_offer(struct call *, struct account *, struct larch_document *,
	    const char **fault);

/* The same, but a document that is refused fails the whole call. */
int	account_take(struct call *, struct account *, struct larch_document *);

void	account_clear(struct account *);

#endif /* LARCH_LOG_SERVICE_ACCOUNT_H */

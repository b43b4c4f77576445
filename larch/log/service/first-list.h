/* SPDX-License-Identifier: ISC */
/* The check of a first list against an account that version 1 made. */

#ifndef LARCH_LOG_SERVICE_FIRST_LIST_H
#define LARCH_LOG_SERVICE_FIRST_LIST_H

#include "larch/log/service/account.h"

/*
 * Such a list may only describe the account's rows. Returns 0 or an error of
 * the database, and sets "fault" if the list must be refused.
 */
int	first_list_check(struct call *, const struct account *,
	    const struct larch_document *, const char **fault);

#endif /* LARCH_LOG_SERVICE_FIRST_LIST_H */

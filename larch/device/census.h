/* SPDX-License-Identifier: ISC */
/*
 * Works out an account's devices from its logs' rosters and a trusted ledger,
 * and makes the first list of an account from version 1. Pure.
 */

#ifndef LARCH_DEVICE_CENSUS_H
#define LARCH_DEVICE_CENSUS_H

#include "larch/device/survey.h"

/*
 * Replaces a contact's devices and lost span with those of its latest answer.
 * The epoch is the survey's anchor, or NULL if the account has no list yet.
 * Every device is then unlisted. Returns 0 or SSH_ERR_ALLOC_FAIL.
 */
int	larch_census(struct larch_contact *, const struct larch_survey *,
	    const struct larch_epoch *) __attribute__((warn_unused_result));

/*
 * After that, makes one array of the anchor's devices from all the contacts.
 * Free it with freezero(). Returns NULL if there is no memory.
 */
struct larch_owned *larch_census_of_logs(uint32_t *count,
	    const struct larch_survey *);

/* Drafts a first list. The caller frees its members. Returns 0 or an error. */
int	larch_census_first_list(struct larch_document *,
	    const struct larch_owned *, uint32_t count,
	    const struct larch_log *) __attribute__((warn_unused_result));

#endif /* LARCH_DEVICE_CENSUS_H */

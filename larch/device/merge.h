/* SPDX-License-Identifier: ISC */
/*
 * The pure half of a survey: finds the anchor, makes one ledger of what the
 * logs and the papers hold, and works out what each log lacks.
 */

#ifndef LARCH_DEVICE_MERGE_H
#define LARCH_DEVICE_MERGE_H

#include "larch/device/survey.h"

struct larch_merged {
	struct larch_ledger ledger;
	const struct larch_epoch *anchor;	/* NULL, with an empty ledger */
	int overflow, has_rival;		/* as in the survey */
	u_char rival[LARCH_ID_LEN];
};

/*
 * Merges the survey's mirrors, its papers and its present ledger. Returns 0 or
 * SSH_ERR_ALLOC_FAIL. The caller clears the new ledger in either case.
 */
int	larch_merge(struct larch_merged *, const struct larch_survey *)
	    __attribute__((warn_unused_result));

/*
 * Finds the documents that this log lacks and would take. They are borrowed
 * from the survey, and the caller frees the array. It fails as above.
 */
int	larch_merge_lacking(struct larch_load *, const struct larch_survey *,
	    const struct larch_contact *) __attribute__((warn_unused_result));

#endif /* LARCH_DEVICE_MERGE_H */

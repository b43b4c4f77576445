/* SPDX-License-Identifier: ISC */
/*
 * The rules by which a device pins an epoch and moves its pin. Pure.
 *
 * They keep a log from leading a device into an account that it has made up, or
 * back into an epoch whose recovery code was replaced.
 */

#ifndef LARCH_DEVICE_FOLLOW_H
#define LARCH_DEVICE_FOLLOW_H

#include "larch/device/survey.h"

/* For a device with one log, whose documents are the account's. */
struct larch_follow {
	/* The device's id, signer, X and A. */
	struct larch_member self;
	const u_char *log;			/* the log's id */
	const struct larch_ledger *saved;
	const struct larch_epoch *pinned;	/* in "saved", or NULL */
	const struct larch_ledger *shown;	/* by the log */
	const struct larch_standing *standing;	/* verified, and fits "shown" */

	/* The results. */
	const struct larch_epoch *epoch;	/* in "shown", or NULL */
	int afresh;		/* an opening has set the old pin aside */
	const char *fault;	/* why that is not the serving epoch */
};

void	larch_follow(struct larch_follow *);

/*
 * For any number of logs. Starts at the survey's anchor, which is the pin, and
 * follows each switch for which a quorum of the old logs gave receipts. Returns
 * where that ends. Sets the fault if a list that leaves the device out ends it.
 */
const struct larch_epoch *larch_follow_receipts(const struct larch_survey *,
	    const struct larch_member *self, const char **fault);

/* Does the epoch have this device with its own signer, X and A? */
int	larch_follow_has_keys(const struct larch_member *self,
	    const struct larch_epoch *);

#endif /* LARCH_DEVICE_FOLLOW_H */

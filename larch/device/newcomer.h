/* SPDX-License-Identifier: ISC */
/*
 * Enrols a device. The steps, in order and from the second on under the
 * folder's lock, are
 *
 *	larch_newcomer_check()		checks the invitations, and asks no log
 *	larch_newcomer_resume()		finds what an earlier attempt left
 *	larch_newcomer_admit()		gets X and the archive key
 *					(with one log, the caller sets up)
 *	larch_newcomer_save()		signs the document, and saves all
 *					(the caller shows any recovery code)
 *	larch_newcomer_confirm()	spends the invitations
 *					(with several logs, the caller sets up)
 *	larch_newcomer_settle()		makes it the folder's device
 *
 * Until the confirmation, a second attempt starts again. The recovery code must
 * be in the user's hands before then, as there is no other copy.
 *
 * Functions return 0, or -1 with the device's notice, unless they say more.
 */

#ifndef LARCH_DEVICE_NEWCOMER_H
#define LARCH_DEVICE_NEWCOMER_H

#include "larch/device/attempt.h"
#include "larch/owner/ledger.h"
#include "larch/owner/owner.h"

/* It holds secrets, so clear it whatever happens. */
struct larch_newcomer {
	/* The caller sets these and the escrow's label, and zeroes the rest. */
	struct larch_device *device;
	u_int count;
	struct larch_invitation invitations[LARCH_MAX_LOGS];
	struct larch_escrow escrow;

	/* The check sets these. The invitation is NULL for a new account. */
	const struct larch_invitation *owners;
	struct larch_logs logs;
	struct larch_tokens tokens;

	struct larch_attempt attempt;
	struct larch_recovery code;	/* if the account is new */
	struct larch_ledger ledger;
	struct sshbuf *document;	/* the first list, or the join */
};

int	larch_newcomer_check(struct larch_newcomer *);

/*
 * Makes and locks the folder. Returns 1 if an earlier attempt may have been
 * confirmed, and is loaded. Go on with that one from its confirmation.
 */
int	larch_newcomer_resume(struct larch_newcomer *);

int	larch_newcomer_admit(struct larch_newcomer *);
int	larch_newcomer_save(struct larch_newcomer *);
int	larch_newcomer_confirm(struct larch_newcomer *);

/* Leaves the device loaded. It warns if the logs' documents are amiss. */
int	larch_newcomer_settle(struct larch_newcomer *);

void	larch_newcomer_clear(struct larch_newcomer *);

#endif /* LARCH_DEVICE_NEWCOMER_H */

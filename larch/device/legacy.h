/* SPDX-License-Identifier: ISC */
/*
 * Carries records through a change of logs. What a log held when it left the
 * account is its legacy (see owner/legacy.h), and every current log keeps a
 * copy, so that the old log can be shut down.
 */

#ifndef LARCH_DEVICE_LEGACY_H
#define LARCH_DEVICE_LEGACY_H

#include "larch/device/depots.h"
#include "larch/device/owner-session.h"

/*
 * Makes a legacy of each log that has left and erased its shares, gives it to
 * every log of the session's epoch, and only then signs its departure. It also
 * copies older legacies to the logs that lack them. One that fails does not
 * stop the others, and a second call goes on where the first stopped.
 *
 * Call it after the switch, with the new epoch as the session's. It does
 * nothing for an account that has had only one log. It may refresh the session.
 *
 * Returns 0 if nothing is left to move. Otherwise it returns -1, and the
 * session's notice names each log that must not be shut down yet, and why.
 */
int	larch_legacies_move(struct larch_session *);

/* May the logs of this epoch hold records of the anchor's account? */
int	larch_legacy_concerns(const struct larch_epoch *anchor,
	    const struct larch_epoch *);

/* Gives the log with this id, at its address in the newest list that has it. */
void	larch_legacy_log(struct larch_log *, const struct larch_ledger *,
	    const u_char id[LARCH_HASH_LEN]);

/*
 * Replaces the depots with the logs that have answered the survey. Those that
 * are leaving count too, as they may have the only copy of an older legacy.
 * Returns 0, or -1 if there is no memory.
 */
int	larch_legacy_depots(struct larch_depots *, const struct larch_survey *);

#endif /* LARCH_DEVICE_LEGACY_H */

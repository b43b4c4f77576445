/* SPDX-License-Identifier: ISC */
/*
 * The steps of a change of logs that follow its switch: the receipts, a first
 * supply for devices that are off, the records of logs that have left, and the
 * statement that closes the change.
 *
 * They can be run again after a crash, or once a missing log is back or has
 * been written off. They sign no list and no switch, and ask the user nothing.
 */

#ifndef LARCH_DEVICE_CHANGE_FINISH_H
#define LARCH_DEVICE_CHANGE_FINISH_H

#include "larch/device/owner-session.h"

enum larch_change_result {
	LARCH_CHANGE_COMPLETE,		/* every other epoch is gone */
	LARCH_CHANGE_LEAVERS_SILENT,	/* only logs that left are missing */
	LARCH_CHANGE_IN_FORCE,		/* a quorum serves, but more is amiss */
	LARCH_CHANGE_UNCONFIRMED	/* no quorum is known to serve */
};

/*
 * Did a change lead to the session's epoch, and is it still to be closed? An
 * account that has only ever had one and the same log has nothing to close.
 */
int	larch_change_is_unfinished(const struct larch_session *);

/*
 * Takes the change that led to the session's epoch as far as the logs allow,
 * and refreshes the session. Unless the change is complete, the session's
 * notice then names the logs that are missing, what that leaves open, and the
 * cure. It may hold warnings in any case.
 */
enum larch_change_result larch_change_finish(struct larch_session *);

#endif /* LARCH_DEVICE_CHANGE_FINISH_H */

/* SPDX-License-Identifier: ISC */
/*
 * Carries out a change of logs that has been planned and agreed to.
 *
 * Until the switch is signed, the old logs keep their shares and go on signing,
 * and the old code stays in force. A run that stops before then leaves a list
 * behind, which the next run replaces with a higher one.
 */

#ifndef LARCH_DEVICE_CHANGE_RUN_H
#define LARCH_DEVICE_CHANGE_RUN_H

#include "larch/device/change-finish.h"
#include "larch/device/change-plan.h"

/*
 * Spends the invitations of logs that do not have the account yet. A later run
 * may give the same ones again. Returns 0, or -1 with the session's notice.
 */
int	larch_change_introduce(struct larch_change *);

/*
 * The account may soon answer only to the plan's code, so the user must have
 * that safely before this is called. After the switch it is the session's code.
 * Unless the change is complete, the notice says why, and which code to use.
 */
enum larch_change_result larch_change_run(struct larch_change *);

#endif /* LARCH_DEVICE_CHANGE_RUN_H */

/* SPDX-License-Identifier: ISC */
/* Lets the owner invite another device into the account. */

#ifndef LARCH_DEVICE_INVITE_H
#define LARCH_DEVICE_INVITE_H

#include "larch/device/owner-session.h"

/*
 * Makes an invitation and has the logs open it. Sets the time by which it must
 * be used. Returns 0 if a quorum did, and the notice then names the others.
 * Otherwise it returns -1 with a notice. The caller wipes the invitation.
 */
int	larch_invite(struct larch_session *, struct larch_invitation *,
	    uint64_t *expires);

#endif /* LARCH_DEVICE_INVITE_H */

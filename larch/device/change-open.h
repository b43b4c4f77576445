/* SPDX-License-Identifier: ISC */
/*
 * Opens an epoch of several logs when so many have been restored that too few
 * are left to deal. It is the last resort, as they may all have forgotten the
 * same revocation. So every device that the owner does not name is frozen.
 *
 * These ask the user nothing. They return 0, or -1 with the session's notice.
 */

#ifndef LARCH_DEVICE_CHANGE_OPEN_H
#define LARCH_DEVICE_CHANGE_OPEN_H

#include "larch/device/owner-session.h"

/* The positions of the session's logs that serve its epoch, but locked. */
u_int	larch_change_locked(const struct larch_session *);

/*
 * Freezes the devices that are not named, thaws the named ones, and opens the
 * locked logs. It succeeds if a quorum then serves, and the notice still names
 * each log that refused.
 */
int	larch_change_open(struct larch_session *, u_char (*ids)[LARCH_ID_LEN],
	    uint32_t count);

/*
 * Lifts the freezes that an opening has put on these devices, and no other. It
 * opens no log, and works with one log too.
 */
int	larch_change_thaw(struct larch_session *, u_char (*ids)[LARCH_ID_LEN],
	    uint32_t count);

#endif /* LARCH_DEVICE_CHANGE_OPEN_H */

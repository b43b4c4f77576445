/* SPDX-License-Identifier: ISC */
/*
 * Tells an account's logs to let its watch key read.
 *
 * Functions return 0, or -1 with the session's notice.
 */

#ifndef LARCH_DEVICE_WATCH_GRANT_H
#define LARCH_DEVICE_WATCH_GRANT_H

#include "larch/device/owner-session.h"

/*
 * Signs a WATCH in an epoch that has the session's key, and offers it to the
 * logs without a refresh. The document gets its id.
 */
int	larch_watch_offer(struct larch_session *, const struct larch_epoch *,
	    struct larch_document *);

/*
 * Gives the watch code once a quorum of the logs will answer to it, and names
 * each other log. It signs only if it must. The caller wipes the code.
 */
int	larch_watch_grant(struct larch_session *, struct larch_watch_code *);

#endif /* LARCH_DEVICE_WATCH_GRANT_H */

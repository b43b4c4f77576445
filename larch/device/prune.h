/* SPDX-License-Identifier: ISC */
/*
 * A prune: an owner's audit of the oldest records, and then the statement that
 * lets the logs drop them.
 *
 * Aim, take every login with larch_audit_next(), make the cuts, and order them.
 * Order them only once those logins are safely stored, as they are then lost to
 * the logs for good.
 *
 * Functions return 0, or -1 with the session's notice.
 */

#ifndef LARCH_DEVICE_PRUNE_H
#define LARCH_DEVICE_PRUNE_H

#include "larch/device/audit.h"

/*
 * Takes an audit with only its device and session set. It then gives just the
 * logins that have a copy to be dropped: those before the time, in each chain
 * up to the first that is not.
 */
int	larch_prune_aim(struct larch_audit *, uint64_t before);

/* Fails if one of the current logs was not read. It may be asked early too. */
int	larch_prune_require_read(const struct larch_audit *);

/*
 * Makes the cuts for all that was read, of which there may be none. A chain
 * that is broken or was not read to its end gets none. The caller frees the
 * array, even after a failure.
 */
int	larch_prune_cuts(const struct larch_audit *, struct larch_cuts *);

/*
 * Signs the cuts, and succeeds only if every current log says that it has
 * dropped its records. It refreshes the session, which ends the audit.
 */
int	larch_prune_order(struct larch_session *, const struct larch_cuts *);

#endif /* LARCH_DEVICE_PRUNE_H */

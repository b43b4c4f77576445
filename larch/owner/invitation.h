/* SPDX-License-Identifier: ISC */
/*
 * An owner's invitation, from both ends. Pure.
 *
 * Its secret gives a token for each log, a one-use key that signs the
 * new device's X, and a key that seals the device's archive key. The archive
 * key itself is not in the invitation. The log keeps the sealed copy only until
 * the invitation is spent, so an old invitation that is found opens nothing.
 *
 * Functions that return int return 0 or a code of larch/base/error.h.
 */

#ifndef LARCH_OWNER_INVITATION_H
#define LARCH_OWNER_INVITATION_H

#include "larch/owner/message.h"
#include "larch/owner/owner.h"

/*
 * Draws an invitation into the epoch, with the new device's archive key. Sets
 * the type and body of the statement that the owner must then sign, and the
 * sealed key for the logs. With several logs, set the statement's "expires"
 * before signing it. The caller wipes the invitation.
 */
int	larch_invitation_draw(struct larch_invitation *,
	    struct larch_document *, struct larch_sealed_key *,
	    const struct larch_logs *, const u_char epoch[LARCH_HASH_LEN],
	    const struct larch_owner *) __attribute__((warn_unused_result));

/* The id that the invited device will have. */
void	larch_invitation_device(const struct larch_invitation *,
	    u_char device[LARCH_ID_LEN]);

/*
 * Finds the owner's statement in the epoch that the invitation names, opens the
 * archive key and checks it against that statement. Returns NULL, or a phrase
 * that says what the log got wrong. The caller wipes the key.
 */
const char *larch_invitation_accept(u_char key[LARCH_ARCHIVE_KEY_LEN],
	    u_char commitment[LARCH_COMMITMENT_LEN],
	    const struct larch_invitation *, const struct larch_ledger *,
	    const struct larch_sealed_key *);

/* Appends the join of the device that has this key, X, label and archive. */
int	larch_invitation_join(struct sshbuf *, const struct larch_invitation *,
	    const struct larch_key *device, const u_char share[LARCH_POINT_LEN],
	    const struct larch_escrow *) __attribute__((warn_unused_result));

/*
 * The owner wraps an archive key before its device has a label. This sets an
 * empty label to the one in the device's join, if the archive key opens that.
 */
void	larch_invitation_label(struct larch_escrow *,
	    const struct larch_ledger *, const u_char device[LARCH_ID_LEN]);

#endif /* LARCH_OWNER_INVITATION_H */

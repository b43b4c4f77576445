/* SPDX-License-Identifier: ISC */
/*
 * Watch codes, and the statement that lets their key read at the logs. Pure.
 *
 * A watch code has the owner's wrapping and voucher keys, so its holder can
 * open every wrap and make new ones. Protect nothing that can sign under those
 * two keys, or under an archive key. It lacks the recovery secret.
 *
 * The watch key derives from that secret. So an account has one watch key, and
 * only a rekey ends it.
 */

#ifndef LARCH_OWNER_WATCH_H
#define LARCH_OWNER_WATCH_H

#include "larch/owner/ledger.h"
#include "larch/owner/owner.h"

/* The logs are those at which a watcher will start, with their ids. */
void	larch_watch_code_make(struct larch_watch_code *,
	    const struct larch_recovery *, const struct larch_logs *);

/* The owner's keys, but with the watch key in place of the signing key. */
void	larch_watch_keys(struct larch_owner *, const struct larch_watch_code *);

/* Makes the WATCH of an epoch, and appends it as larch_document_sign() does. */
int	larch_watch_sign(struct sshbuf *, struct larch_document *,
	    const u_char epoch[LARCH_HASH_LEN], const struct larch_recovery *);

/*
 * The WATCH in force in an epoch, or NULL. It is the epoch's own, or else its
 * source's if that has the same owner's key.
 */
const struct larch_document *larch_epoch_watch(const struct larch_epoch *);

#endif /* LARCH_OWNER_WATCH_H */

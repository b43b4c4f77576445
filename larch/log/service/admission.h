/* SPDX-License-Identifier: ISC */
/*
 * How the statements of an enrolment take effect: an invite opens an
 * invitation, and a join or a first list admits its device.
 *
 * With several logs, one may be away for either step, so it also acts on such a
 * statement when a client carries it there. Functions return what a handler
 * does, and belong in a step of account_change().
 */

#ifndef LARCH_LOG_SERVICE_ADMISSION_H
#define LARCH_LOG_SERVICE_ADMISSION_H

#include "larch/log/service/account.h"

/* An owner's invitation that ends later was made by a clock that ran fast. */
uint64_t admission_latest_expiry(const struct call *);

/* Refuses unless the account can take a device on top of "promised" more. */
int	admission_require_room(struct call *, const struct account_row *,
	    uint64_t promised);

/* Refuses if any device has this as its id, or as the id of its key. */
int	admission_require_unused(struct call *, const u_char id[LARCH_ID_LEN]);

/*
 * Opens the invitation of an invite that the ledger has, and fills in "inv",
 * whose sealed key the caller sets first. It refuses if the device has joined
 * or is revoked. Unless the owner has just sent it, it also refuses one that
 * may have been spent before the log was restored.
 */
int	admission_invite(struct call *, const struct account *,
	    const struct larch_document *, int from_owner,
	    struct invitation *inv);

/* The same for an invite that was only carried. It never refuses. */
int	admission_carried_invite(struct call *, const struct account *,
	    const struct larch_document *);

/* Sets "fault" unless the log may take this join. It never refuses. */
int	admission_check_join(struct call *, const struct account *,
	    const struct larch_document *, const char **fault);

/* For a join that the ledger has taken: admits the device, if it is waiting. */
int	admission_carried_join(struct call *, struct account *,
	    const struct larch_document *);

/*
 * Makes an enrolling device what its seat in the epoch says, and spends its
 * invitation. Refuses unless the seat has the device's key and its X, and the
 * epoch has its logs. Call store_follow() afterwards.
 */
int	admission_admit(struct call *, struct account *,
	    const struct larch_epoch *, struct device *);

/* Reads a document of this type from a request of enrolment, or refuses. */
int	admission_parse(struct call *, const struct sshbuf *,
	    enum larch_document_type, struct larch_document **);

#endif /* LARCH_LOG_SERVICE_ADMISSION_H */

/* SPDX-License-Identifier: ISC */
/*
 * Plays an account with several logs. The log of common.h is one of them, and
 * the others are only keys. Runs are left out: their results go straight to
 * holding.h, as a run's last round would send them.
 */

#ifndef REGRESS_LARCHD_SEVERAL_H
#define REGRESS_LARCHD_SEVERAL_H

#include "larch/log/service/holding.h"
#include "regress/unittests/larchd/owner.h"

/* Logs are spelt as letters. "u" is the one under test. */
#define THREE	"aub"

typedef const struct larch_epoch *epoch_t;

/* Every document that these functions have signed since new_account(). */
extern struct larch_ledger papers;

struct larch_log_ids ids_of(const char *logs);

/* The secret that the log is given as its share of a device in an epoch. */
const u_char *secret_of(const struct party *device, epoch_t);

/* These return the outcome of one step of an enrolment. */
int	enroll_on(struct party *device, const char *logs,
	    struct sshbuf *statement);
int	keygen(struct party *device, const char *logs);
struct sshbuf *founding_on(const struct party *device,
	    const struct party *owner, const char *logs);

/* Makes both parties. If "u" is not among the logs, the log is not told. */
epoch_t	new_account(struct party *device, struct party *owner,
	    const char *logs);

/* Adds a document to the papers, which it must fit. */
struct sshbuf *keep(struct sshbuf *);
/* Signs a document, and keeps it. */
struct sshbuf *paper(struct larch_document *, const struct party *,
	    const struct party *second);
/* Starts a document of an epoch, which lasts until the next call. */
struct larch_document *in(epoch_t, enum larch_document_type,
	    const struct party *device);
/* Signs it as a paper, and returns the log's verdict. */
const char *tell(const struct party *owner, struct larch_document *);

/* Makes the device, and signs its invite. */
struct sshbuf *invite_on(epoch_t, const struct party *owner,
	    struct party *device, uint64_t expires);
struct sshbuf *join_on(epoch_t, const struct party *device);
void	add_device(epoch_t, const struct party *owner, struct party *device);

/* Starts a list with all that the papers have. list_to() signs and frees it. */
struct larch_document *draft_to(epoch_t source, const char *logs);
epoch_t	list_to(struct larch_document *, const struct party *owner,
	    const struct party *heir);
/* The same for a plain draft, which the log must take from the owner. */
epoch_t	propose(epoch_t source, const char *logs, const struct party *owner,
	    const struct party *heir);
/* "dropped" owns the list's one drop, or is NULL. */
struct sshbuf *switch_to(epoch_t, const struct party *owner,
	    const struct party *heir, const struct party *dropped);

/* These return the outcome. A switch has the transcript of deal_in(). */
int	deal_in(const struct party *owner, epoch_t);
int	deal_in_another(const struct party *owner, epoch_t);
/* Gives every member the x of this other device. */
int	deal_in_as(const struct party *owner, epoch_t, const struct party *);
int	deal_out(const struct party *owner, epoch_t, const struct party *device,
	    u_char share[LARCH_SCALAR_LEN]);
int	deal_release(const struct party *owner, epoch_t);

/* Proposes, deals and switches. */
epoch_t	change_to(epoch_t source, const char *logs, const struct party *owner,
	    const struct party *heir);

/* The outcome of asking for the share, which must be the right one if given. */
int	may_presign(const struct party *device, epoch_t);
int	may_sign(const struct party *device, epoch_t);
struct holding_pulse pulse(const struct party *device, epoch_t);

/* What the log's standing says of the epoch. */
const struct larch_epoch_standing *standing_of(const struct party *, epoch_t);
#define STATE(asker, epoch, expected) \
	ASSERT_U32_EQ(standing_of((asker), (epoch))->state, \
	    LARCH_EPOCH_##expected)

/* Stands in for a batch of presignatures, and for a Paillier key. */
void	add_supply(const struct party *device, epoch_t);
void	add_paillier_key(const struct party *device);

int	add_an_entry(const struct party *device);
uint32_t flags_of(const struct party *device);

#define REFUSED(outcome, error, part) do { \
	IS((outcome), error); \
	DENIED(reply.text, (part)); \
} while (0)

#endif /* REGRESS_LARCHD_SEVERAL_H */

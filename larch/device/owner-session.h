/* SPDX-License-Identifier: ISC */
/*
 * The owner's session with an account's logs: the account as its documents give
 * it, held against what each log shows, and the signing of statements.
 *
 * A session holds the recovery secret and every archive key, so close it
 * whatever happens. It points into itself, so do not copy it. Each call that
 * asks the logs replaces the devices and the ledger, with its epochs.
 *
 * With several logs, a call succeeds although some logs have not answered. To
 * tell the user that something is done, use completion.h.
 *
 * Functions return 0, or -1 with a notice, unless they say more.
 */

#ifndef LARCH_DEVICE_OWNER_SESSION_H
#define LARCH_DEVICE_OWNER_SESSION_H

#include "larch/device/papers.h"

struct larch_session {
	struct larch_recovery code;
	struct larch_owner owner;
	struct larch_notice *notice;

	/* It has the ledger, and each log's client, standing and roster. */
	struct larch_survey survey;
	const struct larch_epoch *epoch;	/* the survey's anchor */
	int unauthorized;	/* it failed because logs refuse this code */

	/*
	 * With one log, that log's roster. With several, the epoch's devices,
	 * each as the log that has most of its records shows it. A device is
	 * then hidden only if no log shows it.
	 */
	uint32_t count;
	struct larch_owned *devices;

	/* This machine's device if it is of this account, or else NULL. */
	struct larch_device *here;
	struct larch_papers papers;
	int papers_damaged;

	/*
	 * What happened between these times may have been lost in a restore of
	 * one of the epoch's logs. The start is the last sign of life that such
	 * a log still shows, or 0 if it shows none. The end is 0 if none was
	 * ever restored.
	 */
	uint64_t lost_from, lost_until;
};

/*
 * "local" is this machine's device, loaded, or NULL. It may be of any account,
 * and must outlive the session, which may move it to other logs. A version 1
 * account gets its first list here. After a success the session has an epoch.
 */
int	larch_session_open(struct larch_session *,
	    const struct larch_recovery *, struct larch_device *local,
	    struct larch_notice *);

/*
 * Starts a session that can only read, with a code that must outlive it. It
 * sends nothing: give its survey the logs to start at, and refresh it.
 */
void	larch_session_watch(struct larch_session *,
	    const struct larch_watch_code *, struct larch_notice *);

/* Surveys the logs again, in at least two rounds, and saves the papers. */
int	larch_session_refresh(struct larch_session *);
void	larch_session_close(struct larch_session *);

/*
 * The contact for the log at this position in the epoch's list. It is never
 * NULL, but that of a log which was written off is not asked.
 */
struct larch_contact *larch_session_log(const struct larch_session *,
	    uint32_t position);

/* Returns NULL if neither the documents nor the log have that device. */
struct larch_owned *larch_session_device(const struct larch_session *,
	    const u_char id[LARCH_ID_LEN]);

/*
 * Is this epoch, of any ledger, the owner's or one that follows from it? Only
 * the holder of the code can have signed such an epoch. NULL is not.
 */
int	larch_session_trusts(const struct larch_session *,
	    const struct larch_epoch *);

/*
 * Adds to the notice all that is amiss with the account, except the lost span
 * and logs that did not answer. Returns 1 if any of it is an alarm, or else 0.
 */
int	larch_session_warn(const struct larch_session *, struct larch_notice *);

/*
 * Takes a statement with its type and body set. Puts it into the session's
 * epoch, signs it and appends it to the buffer, for a route that carries it.
 */
int	larch_session_sign(struct larch_session *, struct larch_document *,
	    struct sshbuf *);

/* The same in another epoch. It fails if the session lacks that epoch's key. */
int	larch_session_sign_in(struct larch_session *,
	    const struct larch_epoch *, struct larch_document *,
	    struct sshbuf *);

/*
 * Adds a signed document to the ledger, and sends nothing. Each refresh then
 * carries it to the logs that lack it, and saves it in the papers. But where an
 * epoch has one log, only what that log shows outlasts a refresh.
 */
int	larch_session_add(struct larch_session *, const struct sshbuf *);

/*
 * Adds a signed document and offers it to the logs, without a refresh. It fails
 * if none of them says that it takes the document. For a switch to a new code,
 * offer it, move to that code and refresh, whatever the offer returned.
 */
int	larch_session_offer(struct larch_session *, const struct sshbuf *);

/*
 * Refreshes, and succeeds if a log with a sound answer shows the document. A
 * sole log has then shown it in two standings, the second with nothing new.
 */
int	larch_session_confirm(struct larch_session *,
	    const u_char document[LARCH_HASH_LEN]);

/* After that, fails unless a quorum of the epoch's logs show the document. */
int	larch_session_require_quorum(struct larch_session *,
	    const u_char document[LARCH_HASH_LEN]);

/* Offers a signed document, and confirms it. */
int	larch_session_spread(struct larch_session *, const struct sshbuf *);

/* Signs a statement in the session's epoch, and spreads it. */
int	larch_session_state(struct larch_session *, struct larch_document *);

/*
 * A log may show a commit that has not reached its disk or its standby. Call
 * this before reporting as done what the logs have only been seen to hold. It
 * refreshes the session.
 */
int	larch_session_flush(struct larch_session *);

/* A request or a few to one of the epoch's logs. It returns 0 or -1. */
typedef int larch_session_task(void *, uint32_t position,
	    struct larch_client *);

/*
 * Runs the task in parallel for each of the epoch's logs that has answered,
 * under a deadline if there are several. It succeeds if it does at a quorum.
 * The notice names each other log, and says why. If "done" is not NULL, it is
 * set to the positions at which the task succeeded, as a bit mask.
 */
int	larch_session_each(struct larch_session *, larch_session_task *, void *,
	    u_int *done);

/*
 * Gives one log the lineage of an epoch in the session's ledger, and succeeds
 * once that log shows the epoch's list. For a log that is in no list yet, get
 * the contact from larch_survey_reach(), and introduce the account first. It
 * does not refresh, so pointers into the session stay good.
 */
int	larch_session_give_lineage(struct larch_session *,
	    struct larch_contact *, const struct larch_epoch *);

/*
 * Makes this the session's code, and sends nothing. The next refresh looks for
 * that code's epoch. The keys of the earlier code stay in the survey.
 */
int	larch_session_recode(struct larch_session *,
	    const struct larch_recovery *);

/*
 * Pins this machine's device to the session's epoch, even if that is not above
 * its pin. It is for an owner who has accepted a restore. With no device here,
 * it does nothing.
 */
int	larch_session_pin(struct larch_session *);

#endif /* LARCH_DEVICE_OWNER_SESSION_H */

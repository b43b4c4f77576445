/* SPDX-License-Identifier: ISC */
/*
 * The shares that a log holds in an account's epochs: when a handler may use
 * them, and how a run's result becomes one.
 *
 * Functions return what a handler does: see call.h. The call's signer must be
 * authenticated. A check is true only of its moment, so repeat it after
 * call_begin(), in the transaction that depends on it. A stop or a switch locks
 * each device that it affects, and so waits for that transaction.
 *
 * A log's position counts from 0, in the order of the epoch's list.
 */

#ifndef LARCH_LOG_SERVICE_HOLDING_H
#define LARCH_LOG_SERVICE_HOLDING_H

#include "larch/log/service/call.h"

/* What is public about one device's share in one epoch. */
struct holding {
	struct larch_log_ids logs;
	uint32_t position;			/* this log's */
	u_char archive[LARCH_POINT_LEN];	/* A */
	u_char point[LARCH_POINT_LEN];		/* X */
};

/*
 * The next three read a few rows and no ledger. They are about the call's
 * device, which an owner's route gets from ROUTE_NAMES_DEVICE or from
 * store_device_of().
 */

struct holding_pulse {
	int serves, locked;	/* both 0 for an epoch that is not held */
	uint32_t documents;	/* of the account */
};

/* Never refuses. It knows only epochs whose shares came from a run. */
int	holding_pulse(struct call *, const u_char epoch[LARCH_HASH_LEN],
	    struct holding_pulse *);

/*
 * For presigning. Refuses unless the epoch has several logs, serves here and is
 * unlocked, and the device is confirmed, neither revoked nor frozen, and has a
 * share in it. An epoch that does not serve is LARCH_ERR_NOT_FOUND, and a
 * locked one LARCH_ERR_RESTORED. "share" may be NULL; the caller wipes it.
 */
int	holding_for_presigning(struct call *,
	    const u_char epoch[LARCH_HASH_LEN], struct holding *,
	    u_char share[LARCH_SCALAR_LEN]) __attribute__((warn_unused_result));

/* For signing: the same, and the device must be upgraded too. */
int	holding_for_signing(struct call *, const u_char epoch[LARCH_HASH_LEN],
	    struct holding *) __attribute__((warn_unused_result));

/*
 * For key generation, on a route with ROUTE_IF_ENROLLING. Refuses unless the
 * call's device is enrolling, and named these logs in this order when it began.
 * The epoch must be that of its invitation, or zeros for an account's first
 * device.
 */
int	holding_keygen_check(struct call *, const u_char epoch[LARCH_HASH_LEN],
	    const struct larch_log_ids *) __attribute__((warn_unused_result));

/*
 * Checks that again and stores the share, in a transaction of its own. It
 * replaces the share of an earlier run, as no document names that one yet.
 */
int	holding_keygen_install(struct call *,
	    const u_char epoch[LARCH_HASH_LEN], const struct larch_log_ids *,
	    const u_char share[LARCH_SCALAR_LEN],
	    const u_char point[LARCH_POINT_LEN])
	    __attribute__((warn_unused_result));

/* A change of logs deals a share for each unrevoked member of its list. */
struct holding_member {
	u_char id[LARCH_ID_LEN];
	u_char point[LARCH_POINT_LEN];		/* X */
	u_char share[LARCH_SCALAR_LEN];		/* secret, and not weighted */
};

struct holding_deal {
	u_char list[LARCH_HASH_LEN];		/* the new epoch */
	struct larch_log_ids from, to;		/* the source's, and the new */
	uint32_t count;				/* may be 0 */
	struct holding_member *members;		/* in the order of their ids */

	/*
	 * The member that replaces a device, or NULL. It is dealt that device's
	 * x, so it has that device's X, and its own X is here.
	 */
	struct holding_member *heir;
	u_char heir_point[LARCH_POINT_LEN];
};

/*
 * Reads a dealing off the ledger of the call's account, outside any
 * transaction. Clear it afterwards, even if this fails.
 *
 * If the list names this log, it refuses unless the log is still waiting for
 * its shares. If "dealer" is set, it refuses unless the log may deal for that
 * list, and gives each member this log's share in the source (x itself, if that
 * has one log). Otherwise the shares are zero.
 */
int	holding_deal_begin(struct call *, const u_char list[LARCH_HASH_LEN],
	    int dealer, struct holding_deal *)
	    __attribute__((warn_unused_result));

/*
 * A dealer calls this just before its shares leave, outside any transaction. It
 * refuses if a stop, a switch or a restore has come since the run began.
 */
int	holding_deal_release(struct call *, const u_char list[LARCH_HASH_LEN])
	    __attribute__((warn_unused_result));

/*
 * Stores the members' shares, which the caller has replaced with those that
 * this log received, in a transaction of its own. It never overwrites. Only
 * after it succeeds may the log acknowledge the list and the transcript.
 */
int	holding_deal_install(struct call *, const struct holding_deal *,
	    const u_char transcript[LARCH_HASH_LEN])
	    __attribute__((warn_unused_result));

/* Wipes and frees the members. */
void	holding_deal_clear(struct holding_deal *);

#endif /* LARCH_LOG_SERVICE_HOLDING_H */

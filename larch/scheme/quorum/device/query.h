/* SPDX-License-Identifier: ISC */
/*
 * The device's arithmetic for a signature with a quorum of logs. The work for
 * one log is a "leg". The steps are
 *
 *	quorum_leg_start()	for each log: half of the work, which needs
 *				nothing from the log but its set-up
 *	quorum_leg_fault()	for each log: checks its nonce, and does nearly
 *				all the rest
 *	live_claim_blind()	once, with R0: completes the claim
 *	quorum_leg_query()	for each log: gives its query
 *	quorum_finish()		turns the answers into the signature
 *
 * Legs share nothing that changes, so each may run in a thread of its own.
 *
 * A leg holds its own v. Two queries with one v, to one log or to two, give
 * away the key's share y. So never copy a leg, store one, or let one live
 * through a fork(). A leg that was only started can still take any nonce of its
 * log. After any later step it has to be started again.
 *
 * It runs in constant time, as far as curve.h does. The caller wipes every
 * structure but the tables.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_QUERY_H
#define LARCH_SCHEME_QUORUM_DEVICE_QUERY_H

#include "larch/scheme/live/device/query.h"
#include "larch/scheme/quorum/share.h"

/*
 * The powers for one set-up. They are public, take about 620 KiB, hold no
 * pointer, and suit only this kind of machine. Keep them as live_tables are.
 */
struct quorum_tables {
	struct live_bases theirs;
	struct quorum_commit_tables ours;
};

/* It takes about 110 KiB, which is too much for a thread's stack. */
struct quorum_leg {
	enum {
		QUORUM_LEG_SPENT, QUORUM_LEG_STARTED, QUORUM_LEG_CHECKED,
		QUORUM_LEG_ASKED
	} step;
	const struct quorum_tables *tables;
	struct live_draft draft;
	u_char r0[LARCH_POINT_LEN], context[HASH_LEN];
	struct scalar v_inverse;
	mp_limb_t powers[LIVE_SHARE_LIMBS];	/* of E */
};

/* The parameters must come from live_offer_fault(). */
void	quorum_tables_make(struct quorum_tables *, const struct live_public *);

/* The parameters and the tables must outlive the leg. */
void	quorum_leg_start(struct quorum_leg *, const struct live_public *,
	    const struct quorum_tables *);

/*
 * Takes the nonce that the log sent for this place. Returns NULL, or a phrase
 * that names the log's fault, and then the leg is spent.
 */
const char *quorum_leg_fault(struct quorum_leg *, const struct quorum_place *,
	    const struct quorum_nonce *);

/*
 * "pending" comes from live_claim_blind(), and rho is that of the claim's
 * record. Returns NULL, or a phrase that names the fault. It refuses a claim
 * whose R0 is not the one that this log sent, so make every query before any is
 * sent. The leg makes no second query, whatever happens.
 */
const char *quorum_leg_query(struct live_query *, struct quorum_leg *,
	    const struct live_pending *, const struct scalar *y,
	    const struct scalar *rho);

/*
 * Both arrays are indexed by position, and are read only for the quorum's logs.
 * Gives the signature only if it verifies under X + yG. Otherwise it returns an
 * error, and r and s are zero. It cannot tell which log was at fault.
 */
int	quorum_finish(u_char r[LARCH_SCALAR_LEN], u_char s[LARCH_SCALAR_LEN],
	    const struct live_pending *, uint32_t quorum,
	    const struct quorum_leg *const [LARCH_MAX_LOGS],
	    const struct quorum_share *const [LARCH_MAX_LOGS])
	    __attribute__((warn_unused_result));

#endif /* LARCH_SCHEME_QUORUM_DEVICE_QUERY_H */

/* SPDX-License-Identifier: ISC */
/*
 * Plans a change of logs. Moving to other logs, replacing the recovery code and
 * bringing back a restored log are all such a change: the owner signs a new
 * list, the old logs deal their shares to it, and the owner signs the switch.
 *
 * Nothing here signs a document or spends an invitation. Call the functions in
 * their order, show the plan to the owner, and then go on to change-run.h. The
 * new list loses nothing that the plan does not show.
 *
 * A plan holds secrets, so clear it whatever happens. Functions return 0, or -1
 * with the session's notice, unless they say more.
 */

#ifndef LARCH_DEVICE_CHANGE_PLAN_H
#define LARCH_DEVICE_CHANGE_PLAN_H

#include "larch/device/owner-session.h"
#include "larch/owner/succession.h"

#define LARCH_MAX_FURTHER_CODES	8

/* A device that the new list revokes, as it cannot carry its share. */
struct larch_loss {
	u_char id[LARCH_ID_LEN];
	char label[LARCH_MAX_LABEL + 1];
	/* The dropped list that alone has it, or 0 if it has no known keys. */
	uint32_t list;
};

/* A device that the new list has in the place of a frozen one. */
struct larch_heir {
	struct larch_member member;	/* without its wrap and its limit */
	struct larch_escrow escrow;
	struct scalar shift;
	struct larch_vouches vouches;	/* for its keys of version 1 */
};

struct larch_change {
	struct larch_session *session;
	struct larch_recovery code;	/* the new one, with the new logs */
	struct larch_owner owner;	/* its keys */
	int rekeys;
	const struct larch_heir *heir;	/* the caller may set it */

	/* The caller may add an operator's invitation for each new log. */
	u_int invited;			/* positions, as a mask */
	u_char tokens[LARCH_MAX_LOGS][LARCH_TOKEN_LEN];

	struct larch_contact *contacts[LARCH_MAX_LOGS];
	/* The keys of the codes that the owner gave after the first. */
	u_int nfurther;
	u_char further[LARCH_MAX_FURTHER_CODES][LARCH_PUBLIC_LEN];

	/* larch_change_plan() sets the rest. */
	u_char source[LARCH_HASH_LEN];
	int in_place;
	uint32_t nlosses;
	struct larch_loss *losses;
	uint32_t nwrite_offs;
	struct larch_departure write_offs[LARCH_MAX_DEPARTURES];
};

/* Starts a change to these logs. A rekey draws a new secret. */
void	larch_change_start(struct larch_change *, struct larch_session *,
	    const struct larch_logs *, int rekeys);

/* Asks the new logs, and those that were written off. They may be silent. */
int	larch_change_reach(struct larch_change *);

/*
 * Does a log or an epoch answer only to a code that the session lacks? If so,
 * this says which in the notice, and returns 1. The change can go on without
 * that code, but cannot be completed.
 */
int	larch_change_lacks_code(const struct larch_change *,
	    struct larch_notice *);
int	larch_change_add_code(struct larch_change *,
	    const struct larch_recovery *);

/* Returns 0 if the account has these logs, and no new list is called for. */
int	larch_change_is_needed(const struct larch_change *);

/* Checks that the change can be made, and works out what it would lose. */
int	larch_change_plan(struct larch_change *);

void	larch_change_clear(struct larch_change *);

/* The rest is about epochs of the session's ledger. */

/* The owner's keys for the epoch, or NULL. They last until a refresh. */
const struct larch_owner *larch_change_keys(const struct larch_change *,
	    const struct larch_epoch *);

/*
 * Is the epoch's key that of a code which the owner has given or drawn in this
 * run? An older key may be a thief's, so its orders are not followed.
 */
int	larch_change_obeys(const struct larch_change *,
	    const struct larch_epoch *);

/* Have enough of the epoch's logs answered for all its devices to be known? */
int	larch_change_sees_into(const struct larch_session *,
	    const struct larch_epoch *);

/* Will the new list name the epoch, so that its switch erases it? */
int	larch_change_drops(const struct larch_change *,
	    const struct larch_epoch *);

/* Is the device among the plan's losses? */
int	larch_change_loses(const struct larch_change *,
	    const u_char device[LARCH_ID_LEN]);

/* The log with this id in the highest list that names it, or NULL. */
const struct larch_log *larch_change_find_log(const struct larch_session *,
	    const u_char id[LARCH_HASH_LEN]);

#endif /* LARCH_DEVICE_CHANGE_PLAN_H */

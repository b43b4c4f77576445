/* SPDX-License-Identifier: ISC */
/*
 * A survey asks all of an account's logs what they hold, on behalf of a device
 * or the owner. It merges their documents into one ledger, gives each log what
 * it lacks, and asks them all again until a round shows nothing new.
 *
 * Everything is judged from the anchor. For the owner that is the highest
 * switched epoch with the owner's key that no quorum of its logs reports gone,
 * or else a later one that some log still serves. For a device it is the pinned
 * epoch. A dishonest log can withhold its own answer, but cannot delay the
 * others for long or crowd out their documents.
 *
 * Each run replaces the ledger, so keep ids and not pointers across one.
 * Contacts last until the survey is cleared.
 */

#ifndef LARCH_DEVICE_SURVEY_H
#define LARCH_DEVICE_SURVEY_H

#include "larch/device/contact.h"

#define LARCH_MAX_CONTACTS	40

struct larch_survey {
	/* The caller sets these, and zeroes the rest. All are borrowed. */
	struct larch_notice *notice;
	const struct larch_ledger *saved;	/* local papers, or NULL */
	const struct larch_recovery *code;	/* the owner's, or NULL */
	const struct larch_key *key;		/* or else the device's */
	u_char pin[LARCH_HASH_LEN];		/* its epoch, or zeros */
	/* If set, its keys stand in for the code's, and nothing is carried. */
	const struct larch_watch_code *watch;
	int narrow;	/* ask only the logs of the anchor and what follows */
	int patience_ms;	/* for one of several logs; 0 for the usual */

	/* The anchor's lineage, and the documents of the epochs that matter. */
	struct larch_ledger ledger;
	const struct larch_epoch *anchor;	/* NULL if none was found */

	uint32_t ncontacts;
	struct larch_contact *contacts[LARCH_MAX_CONTACTS];
	/* The one log that was to be asked, or NULL if there are several. */
	struct larch_contact *sole;

	/* The keys of the code, and then of each earlier one. */
	struct larch_owner *owners;
	u_char (*secrets)[LARCH_SECRET_LEN];
	size_t nowners;

	/* There were too many documents, logs or rounds to see everything. */
	int overflow;
	/* An alarm: two devices have used the invitation with this id. */
	int has_rival;
	u_char rival[LARCH_ID_LEN];
};

#define LARCH_EACH_CONTACT(c, s) \
	for (uint32_t c##_at = 0; c##_at < (s)->ncontacts && \
	    ((c) = (s)->contacts[c##_at], 1); c##_at++)

/*
 * Gives a log to start from. A device passes its link's client, which must
 * outlive the survey, and the owner passes NULL. Returns the contact, or NULL
 * with a notice.
 */
struct larch_contact *larch_survey_start_at(struct larch_survey *,
	    const struct larch_log *, struct larch_client *);

/*
 * Returns 0 if any log has answered, and then there may still be no anchor.
 * Otherwise it returns -1, and the notice says why for each log.
 */
int	larch_survey_run(struct larch_survey *);

/*
 * The contact with the best answer from the log with this id. It is NULL only
 * for a log that the survey had no reason to ask, as after its departure.
 */
struct larch_contact *larch_survey_contact(const struct larch_survey *,
	    const u_char log[LARCH_HASH_LEN]);

/*
 * Finds or adds a contact for a log that need not be in any list, and has later
 * runs ask it too. It sends nothing. A new contact signs with the code's key.
 * Returns NULL with a notice if there is no room.
 */
struct larch_contact *larch_survey_reach(struct larch_survey *,
	    const struct larch_log *);

/* The owner's keys with this public key, or NULL. They last until a run. */
const struct larch_owner *larch_survey_owner(const struct larch_survey *,
	    const u_char key[LARCH_PUBLIC_LEN]);

/* Adds a code's keys, after the others. Returns 0, or -1 with a notice. */
int	larch_survey_add_code(struct larch_survey *,
	    const struct larch_recovery *);

/* Does a quorum of the anchor's logs refuse the key? With none, does any? */
int	larch_survey_is_unauthorized(const struct larch_survey *);

/* Is this log of that epoch no longer waited for? Returns why, or NULL. */
const struct larch_departure *larch_survey_departure(
	    const struct larch_survey *, const struct larch_epoch *,
	    const u_char log[LARCH_HASH_LEN]);

/*
 * Must this log of that epoch be asked? A closure ends that for earlier epochs,
 * except at a log that has left and has no departure, as when its write-off has
 * ended. The survey must have an anchor.
 */
int	larch_survey_awaits(const struct larch_survey *,
	    const struct larch_epoch *, const u_char log[LARCH_HASH_LEN]);

/*
 * Has this log of that epoch just shown that it holds nothing there? It may
 * have said so, or signed that it never knew the owner, or not know the list.
 */
int	larch_survey_is_gone_at(const struct larch_survey *,
	    const struct larch_epoch *, const u_char log[LARCH_HASH_LEN]);

/* Is it so at each of the epoch's logs that has not departed? */
int	larch_survey_is_gone(const struct larch_survey *,
	    const struct larch_epoch *);

/*
 * Does this log answer as an honest one would? It does not if it is silent or
 * false, ignores a stop or a switch, or alone shows an old code's lists. The
 * survey must have an anchor.
 */
int	larch_survey_is_proper(const struct larch_survey *,
	    const u_char log[LARCH_HASH_LEN]);

/* The positions of the epoch's logs that serve it unlocked, as a bit mask. */
u_int	larch_survey_serving(const struct larch_survey *,
	    const struct larch_epoch *);

/* Are there a quorum of the epoch's logs in this mask? */
int	larch_survey_is_quorum(const struct larch_epoch *, u_int mask);

/*
 * Offers a document, in parallel, to each log that has answered and knows its
 * epoch. With NULL it offers each its own last document, which makes it commit.
 * Returns how many say that they hold it. Each that does not has its verdict.
 */
u_int	larch_survey_offer(struct larch_survey *,
	    const struct larch_document *);

/* The same for one log. Returns 0, or -1 with the verdict as the notice. */
int	larch_survey_offer_to(struct larch_survey *, struct larch_contact *,
	    const struct larch_document *);

/*
 * Carries a load to one log and reads its answer, without merging that. Returns
 * 0 if the log has answered, or -1 with a notice.
 */
int	larch_survey_deliver(struct larch_survey *, struct larch_contact *,
	    const struct larch_load *);

/*
 * Warns of each log that gave a false answer or is locked, of a second live
 * epoch and of a rival device. With "silent" it also names the logs that did
 * not answer. Returns 1 if there is an alarm. It leaves a sole log's answer to
 * the caller.
 */
int	larch_survey_warn(const struct larch_survey *, int silent,
	    struct larch_notice *);

/* Frees and wipes everything. */
void	larch_survey_clear(struct larch_survey *);

#endif /* LARCH_DEVICE_SURVEY_H */

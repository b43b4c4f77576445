/* SPDX-License-Identifier: ISC */
/* The state of each epoch at a log, and what the log takes in each state. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/owner/change.h"
#include "larch/owner/cut.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* An epoch takes this many RECEIPTS, and as many CLOSE, but from the owner. */
#define MAX_CARRIED	4

#define NOT_CURRENT	"the document's epoch is not the current one"
#define NO_ROOM		"the account has used up its room for documents"
#define LOCKED		"the log was restored from a backup; run \"ssh-larch " \
			"approve --owner --restored\""

int
larch_state_is_gone(enum larch_epoch_state state)
{
	return state == LARCH_EPOCH_ERASED || state == LARCH_EPOCH_REFUSED ||
	    state == LARCH_EPOCH_ELSEWHERE;
}

static const struct larch_holding *
find_holding(const struct larch_keeper *k, const struct larch_epoch *e)
{
	uint32_t i;

	for (i = 0; i < k->nholdings; i++) {
		if (SAME(k->holdings[i].list, e->list->id))
			return &k->holdings[i];
	}
	return NULL;
}

/* Has the log ever had shares in this epoch, which names it? */
static int
was_held(const struct larch_keeper *k, const struct larch_epoch *e)
{
	if (find_holding(k, e) != NULL)
		return 1;
	while (e->in_place)
		e = e->source;
	return find_holding(k, e) != NULL ||
	    (e->source == NULL && !k->introduced);
}

int
larch_change_erases(const struct larch_ledger *l, const struct larch_epoch *e,
    const u_char log[LARCH_HASH_LEN])
{
	int position = larch_logs_find(e->logs, log);

	if (larch_epoch_is_ended(e) ||
	    (position >= 0 && (e->answered & 1U << position)))
		return 1;
	/* A higher attempt stays, as the owner may be about to switch to it. */
	return !larch_epoch_is_switched(e) && e->source->exit != NULL &&
	    larch_epoch_compare(e, e->source->highest_successor) < 0;
}

enum larch_epoch_state
larch_epoch_state(const struct larch_keeper *k, const struct larch_epoch *e)
{
	const struct larch_holding *h = find_holding(k, e);
	int switched = larch_epoch_is_switched(e);
	int erased = (h != NULL && h->erased) ||
	    larch_change_erases(k->ledger, e, k->log);

	if (larch_logs_find(e->logs, k->log) < 0)
		return LARCH_EPOCH_ELSEWHERE;
	/* Until its switch, an epoch in place has only its source's shares. */
	if (e->in_place && !switched)
		return !erased && !e->overtaken &&
		    larch_epoch_state(k, e->source) == LARCH_EPOCH_SERVING ?
		    LARCH_EPOCH_WAITING : LARCH_EPOCH_REFUSED;
	if (!was_held(k, e))
		return erased || switched || larch_epoch_is_ended(e->source) ?
		    LARCH_EPOCH_REFUSED : LARCH_EPOCH_PENDING;
	if (erased)
		return LARCH_EPOCH_ERASED;
	return switched ? LARCH_EPOCH_SERVING : LARCH_EPOCH_WAITING;
}

int
larch_epoch_is_locked(const struct larch_keeper *k, const struct larch_epoch *e)
{
	const struct larch_holding *h = find_holding(k, e);

	if (h != NULL)
		return h->locked != 0;
	return k->locked && larch_logs_find(e->logs, k->log) >= 0 &&
	    was_held(k, e);
}

static int
serves(const struct larch_keeper *k, const struct larch_epoch *e)
{
	return larch_epoch_state(k, e) == LARCH_EPOCH_SERVING;
}

int
larch_change_is_open(const struct larch_keeper *k)
{
	const struct larch_epoch *e;

	for (e = k->ledger->epochs; e != NULL; e = e->next) {
		if (larch_epoch_is_live(e) && serves(k, e) &&
		    larch_epoch_is_changing(k->ledger, e))
			return 1;
	}
	return 0;
}

/* The highest serving epoch whose key is not among those found so far. */
static const struct larch_epoch *
next_owner(const struct larch_keeper *k, const struct larch_epoch **found,
    u_int count)
{
	const struct larch_epoch *e, *best = NULL;
	u_int i;

	for (e = k->ledger->epochs; e != NULL; e = e->next) {
		for (i = 0; i < count; i++) {
			if (memcmp(found[i]->key, e->key,
			    LARCH_PUBLIC_LEN) == 0)
				break;
		}
		if (i == count && larch_epoch_is_live(e) && serves(k, e) &&
		    (best == NULL || larch_epoch_compare(e, best) > 0))
			best = e;
	}
	return best;
}

/*
 * Only the first switch that leaves or drops an epoch counts, so that an old
 * code cannot take a log back by signing another way out of it.
 */
static const struct larch_epoch *
last_owner(const struct larch_ledger *l, const u_char present[LARCH_ID_LEN])
{
	const struct larch_epoch *e, *best = NULL;
	u_char id[LARCH_ID_LEN];

	for (e = l->epochs; e != NULL; e = e->next) {
		larch_key_id(e->key, id);
		if (SAME(id, present) && larch_epoch_is_switched(e) &&
		    (best == NULL || larch_epoch_compare(e, best) > 0))
			best = e;
	}
	while (best != NULL && best->heir != NULL)
		best = best->heir;
	return best;
}

u_int
larch_change_owners(const struct larch_epoch **out, u_int max,
    const struct larch_keeper *k, const u_char present[LARCH_ID_LEN])
{
	const struct larch_epoch *e;
	u_int count = 0;

	while (count < max && (e = next_owner(k, out, count)) != NULL)
		out[count++] = e;
	if (count == 0 && max != 0 &&
	    (e = last_owner(k->ledger, present)) != NULL)
		out[count++] = e;
	return count;
}

/* Does the document stop a device that is not yet stopped in that way? */
static int
is_new_stop(const struct larch_epoch *e, const struct larch_document *d)
{
	const struct larch_seat *seat = larch_epoch_seat(e, d->device);

	if (seat == NULL || (seat->member.flags & LARCH_MEMBER_REVOKED))
		return 0;
	return d->type == LARCH_DOC_REVOKE || (d->type == LARCH_DOC_FREEZE &&
	    !(seat->member.flags & LARCH_MEMBER_FROZEN));
}

/*
 * An account that is otherwise full can still begin a change and be opened.
 * One that is full of lists can still finish that change, and the last eighth
 * of the room is for switches and stops.
 */
static int
has_room(const struct larch_ledger *l, const struct larch_document *d)
{
	u_int eighths = 4;

	if (d->type == LARCH_DOC_LIST || d->type == LARCH_DOC_OPEN)
		eighths = 6;
	else if (larch_document_is_history(d) || d->type == LARCH_DOC_DEPART)
		eighths = 7;
	return l->count < LARCH_MAX_DOCUMENTS / 8 * eighths &&
	    l->size + sshbuf_len(d->bytes) <= LARCH_MAX_LEDGER / 8 * eighths;
}

static const char *
first_list_fault(const struct larch_keeper *k, const struct larch_list *list,
    enum larch_bearer bearer)
{
	if (k->introduced)
		return bearer == LARCH_FROM_OWNER ? NULL :
		    "only the owner can bring an account's history";
	return larch_logs_find(&list->logs, k->log) >= 0 ? NULL :
	    "the list is for another log";
}

/* No change in place can follow once the one log has given up the source. */
static int
is_too_late(const struct larch_keeper *k, const struct larch_epoch *source)
{
	enum larch_epoch_state state = larch_epoch_state(k, source);

	return state == LARCH_EPOCH_ERASED ||
	    (state != LARCH_EPOCH_ELSEWHERE && larch_epoch_is_ended(source));
}

/*
 * With several logs, devices carry a list to the logs that missed it. One log
 * misses none, so there a list from a device could only be one that the owner
 * gave up, and would let a thief hold up the account.
 */
static const char *
list_fault(const struct larch_keeper *k, const struct larch_document *d,
    const struct larch_epoch *source, enum larch_bearer bearer)
{
	int in_place = larch_list_is_in_place(&d->list, source);
	int serving = serves(k, source);

	if (!larch_epoch_is_switched(source) ||
	    (in_place && is_too_late(k, source)))
		return NOT_CURRENT;
	if (!has_room(k->ledger, d))
		return NO_ROOM;
	if (k->ledger->epochs->index + 1 >= LARCH_MAX_EPOCHS)
		return "the account has used up its room for lists";
	if (bearer != LARCH_FROM_OWNER &&
	    (!serving || source->logs->count == 1))
		return "only the owner can begin a rekey or a change of logs";
	if (!in_place || !serving)
		return NULL;
	return larch_epoch_is_locked(k, source) ? LOCKED :
	    larch_change_carry_fault(source, &d->list);
}

static const char *
switch_fault(const struct larch_keeper *k, const struct larch_document *d,
    const struct larch_epoch *source)
{
	const struct larch_epoch *e = larch_ledger_epoch(k->ledger, d->to.list);
	enum larch_epoch_state state;

	if (e == NULL)
		return "the log does not have the switch's list";
	if (e->in_place && is_too_late(k, source))
		return NOT_CURRENT;
	state = larch_epoch_state(k, e);
	if (!serves(k, source) || state == LARCH_EPOCH_WAITING ||
	    state == LARCH_EPOCH_ELSEWHERE)
		return NULL;
	if (e->in_place)
		return "the account has changed since the switch's list";
	/*
	 * Obeying would erase a share that could replace the lost one. An
	 * opening lifts the lock, but does not bring that one back.
	 */
	if (e->logs->count == 1 && (state == LARCH_EPOCH_PENDING ||
	    larch_epoch_is_locked(k, source)))
		return "the log was restored from a backup that lacks the "
		    "shares for this switch";
	return NULL;
}

/*
 * An old code can sign these without end, and any device can bring them. An
 * epoch that has ended needs only one RECEIPTS, for a device that was off.
 */
static const char *
completion_fault(const struct larch_ledger *l, const struct larch_document *d,
    const struct larch_epoch *e, enum larch_bearer bearer)
{
	uint32_t i, count = 0;

	if (bearer != LARCH_FROM_OWNER && larch_epoch_is_ended(e) &&
	    (d->type == LARCH_DOC_CLOSE || e->receipts != NULL))
		return NOT_CURRENT;
	for (i = 0; i < l->count; i++)
		count += l->documents[i]->type == d->type &&
		    SAME(l->documents[i]->epoch, d->epoch);
	if (bearer != LARCH_FROM_OWNER && count >= MAX_CARRIED)
		return "the epoch has enough documents of that kind";
	return has_room(l, d) ? NULL : NO_ROOM;
}

/* Does the list show that its signer had this addition? */
static int
is_carried(const struct larch_list *list, const struct larch_document *d)
{
	const struct larch_member *m;
	u_char id[LARCH_ID_LEN];

	if (d->type == LARCH_DOC_PRUNE)
		return larch_cuts_cover(&list->cuts, &d->prune);
	if (d->type == LARCH_DOC_UPGRADE)
		return (m = larch_list_member(list, d->device)) != NULL &&
		    (m->flags & LARCH_MEMBER_LIVE);
	larch_key_id(d->type == LARCH_DOC_INVITE ? d->invite.key :
	    d->signer[0], id);
	return larch_list_member(list, id) != NULL;
}

/*
 * What is added during a change would be lost at its switch. But one of several
 * logs may see a list before a device that the list has, and it must catch up
 * or it could never deal.
 */
static const char *
addition_fault(const struct larch_ledger *l, const struct larch_document *d,
    const struct larch_epoch *e)
{
	const struct larch_epoch *next = larch_epoch_attempt(l, e);

	if (next == NULL ||
	    (e->logs->count > 1 && is_carried(&next->list->list, d)))
		return NULL;
	if (next->in_place)
		return "a rekey is unfinished; run \"ssh-larch rekey --owner\"";
	return "a rekey or a change of logs is unfinished; run \"ssh-larch "
	    "rekey --owner\" or \"ssh-larch logs set --owner\" again";
}

static const char *
statement_fault(const struct larch_keeper *k, const struct larch_document *d,
    const struct larch_epoch *e)
{
	/* A statement in the source overtakes a list in place instead. */
	if (larch_state_is_gone(larch_epoch_state(k, e)) ||
	    (e->in_place && !larch_epoch_is_switched(e)))
		return NOT_CURRENT;
	if (!is_new_stop(e, d) && !has_room(k->ledger, d))
		return NO_ROOM;
	if (d->type == LARCH_DOC_APPROVE && e->logs->count != 1)
		return "an account with several logs has no dealt batches";
	if (d->type == LARCH_DOC_INVITE || d->type == LARCH_DOC_JOIN ||
	    d->type == LARCH_DOC_UPGRADE || d->type == LARCH_DOC_PRUNE)
		return addition_fault(k->ledger, d, e);
	return NULL;
}

const char *
larch_change_fault(const struct larch_keeper *k, const struct larch_document *d,
    enum larch_bearer bearer)
{
	const struct larch_epoch *e = larch_ledger_epoch(k->ledger, d->epoch);

	if (larch_document_is_first_list(d))
		return first_list_fault(k, &d->list, bearer);
	/* The ledger refuses anything else of an unknown epoch. */
	if (e == NULL)
		return NULL;
	switch (d->type) {
	case LARCH_DOC_LIST:
		return list_fault(k, d, e, bearer);
	case LARCH_DOC_SWITCH:
		return switch_fault(k, d, e);
	case LARCH_DOC_RECEIPTS:
	case LARCH_DOC_CLOSE:
		return completion_fault(k->ledger, d, e, bearer);
	default:
		return statement_fault(k, d, e);
	}
}

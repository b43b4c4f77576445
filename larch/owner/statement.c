/* SPDX-License-Identifier: ISC */
/* Works out an epoch's devices from its list and its statements. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "ssherr.h"

#include "larch/owner/apply.h"
#include "larch/owner/cut.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

static int
compare_hashes(const void *a, const void *b)
{
	return memcmp(a, b, LARCH_HASH_LEN);
}

int
larch_epoch_vouches(const struct larch_epoch *e,
    const u_char hash[LARCH_HASH_LEN])
{
	return e->vouches.count != 0 && bsearch(hash, e->vouches.hash,
	    e->vouches.count, LARCH_HASH_LEN, compare_hashes) != NULL;
}

/* Where a hash is in the sorted array, or where it belongs. */
static uint32_t
vouch_position(const struct larch_vouches *v, const u_char hash[LARCH_HASH_LEN])
{
	uint32_t middle, low = 0, high = v->count;

	while (low < high) {
		middle = low + (high - low) / 2;
		if (compare_hashes(v->hash[middle], hash) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* An upgrade that is run again repeats its hashes, which then take no room. */
static int
add_vouches(struct larch_ledger *l, struct larch_epoch *e,
    const struct larch_vouches *more)
{
	struct larch_vouches *v = &e->vouches;
	uint32_t i, at, fresh = 0;
	void *p;

	for (i = 0; i < more->count; i++)
		fresh += !larch_epoch_vouches(e, more->hash[i]);
	if (fresh == 0)
		return 0;
	if (fresh > LARCH_MAX_VOUCHES - v->count)
		return larch_ledger_refuse(l, "the account has too many keys "
		    "of version 1");
	if ((p = reallocarray(v->hash, v->count + fresh,
	    LARCH_HASH_LEN)) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	v->hash = p;
	for (i = 0; i < more->count; i++) {
		at = vouch_position(v, more->hash[i]);
		if (at < v->count && SAME(v->hash[at], more->hash[i]))
			continue;
		memmove(v->hash + at + 1, v->hash + at,
		    (size_t)(v->count++ - at) * LARCH_HASH_LEN);
		memcpy(v->hash[at], more->hash[i], LARCH_HASH_LEN);
	}
	return 0;
}

static int
apply_invite(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e)
{
	struct larch_seat seat = { .invited = 1, .invite = d }, *seats;

	if (d->invite.ntokens != e->logs->count)
		return larch_ledger_refuse(l, "an invitation does not have a "
		    "token for each log");
	larch_key_id(d->invite.key, seat.member.id);
	seat.member.archive = d->invite.archive;
	if (larch_epoch_seat(e, seat.member.id) != NULL)
		return larch_ledger_refuse(l, "an invitation is for a device "
		    "that exists");
	if (e->nseats >= LARCH_MAX_DEVICES)
		return larch_ledger_refuse(l, "the account has too many "
		    "devices and old invitations; a rekey drops the "
		    "invitations");
	if ((seats = reallocarray(e->seats, e->nseats + 1,
	    sizeof(seat))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	e->seats = seats;
	seats[e->nseats++] = seat;
	return 0;
}

static int
apply_join(struct larch_ledger *l, const struct larch_document *d,
    const struct larch_epoch *e)
{
	u_char id[LARCH_ID_LEN];
	struct larch_seat *seat;

	larch_key_id(d->signer[0], id);
	if ((seat = larch_epoch_seat(e, id)) == NULL || seat->invite == NULL ||
	    !SAME(seat->invite->invite.key, d->signer[0]))
		return larch_ledger_refuse(l, "a device joins without an "
		    "invitation");
	if (!seat->invited)
		return larch_ledger_refuse(l, "a second device has used one "
		    "invitation");
	seat->invited = 0;
	seat->member.flags |= LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE;
	larch_key_id(d->signer[1], seat->member.signer);
	memcpy(seat->member.share, d->join.share, LARCH_POINT_LEN);
	return 0;
}

static int
apply_upgrade(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e, struct larch_seat *seat)
{
	int r;

	if (!(seat->member.flags & LARCH_MEMBER_KEYS))
		return larch_ledger_refuse(l, "an upgrade is for a device "
		    "that the list names by its id alone");
	if ((r = add_vouches(l, e, &d->upgrade)) == 0)
		seat->member.flags |= LARCH_MEMBER_LIVE;
	return r;
}

static void
apply_limit(const struct larch_document *d, struct larch_seat *seat)
{
	const struct larch_document *old = seat->limit;

	if (old == NULL || d->limit.counter > old->limit.counter ||
	    (d->limit.counter == old->limit.counter &&
	    memcmp(d->id, old->id, sizeof(d->id)) > 0)) {
		seat->limit = d;
		seat->member.hourly_limit = d->limit.hourly;
	}
}

static int
add_freeze(struct larch_ledger *l, struct larch_epoch *e,
    const struct larch_freeze *f)
{
	struct larch_freeze *freezes;
	struct larch_seat *seat;

	if ((seat = larch_epoch_seat(e, f->device)) == NULL)
		return larch_ledger_refuse(l, "a freeze names a device that "
		    "its epoch does not have");
	if (e->nfreezes >= LARCH_MAX_FREEZES)
		return larch_ledger_refuse(l, "the account has too many "
		    "freezes");
	if ((freezes = reallocarray(e->freezes, e->nfreezes + 1,
	    sizeof(*f))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	e->freezes = freezes;
	freezes[e->nfreezes++] = *f;
	seat->member.flags |= LARCH_MEMBER_FROZEN;
	return 0;
}

static int
apply_freeze(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e)
{
	struct larch_freeze f = { .reason = d->freeze };

	memcpy(f.device, d->device, sizeof(f.device));
	memcpy(f.id, d->id, sizeof(f.id));
	return add_freeze(l, e, &f);
}

/* The device of a freeze that this epoch has or had, or NULL. */
static const u_char *
frozen_device(const struct larch_ledger *l, const struct larch_epoch *e,
    const u_char id[LARCH_HASH_LEN])
{
	const struct larch_list *list = &e->list->list;
	const struct larch_document *d;
	uint32_t i;

	for (i = 0; i < list->nfreezes; i++) {
		if (SAME(list->freezes[i].id, id))
			return list->freezes[i].device;
	}
	if ((d = larch_ledger_find(l, id)) != NULL &&
	    d->type == LARCH_DOC_FREEZE && SAME(d->epoch, e->list->id))
		return d->device;
	return NULL;
}

/* A second thaw of one freeze is taken too, as it may come first elsewhere. */
static int
apply_thaw(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e)
{
	const struct larch_freeze *f;
	struct larch_seat *seat;
	const u_char *device;
	uint32_t i, kept = 0;

	if ((device = frozen_device(l, e, d->thaw)) == NULL)
		return larch_ledger_refuse(l, "a thaw names a freeze that its "
		    "epoch does not have");
	seat = larch_epoch_seat(e, device);
	seat->member.flags &= ~LARCH_MEMBER_FROZEN;
	for (i = 0; i < e->nfreezes; i++) {
		f = &e->freezes[i];
		if (SAME(f->device, device)) {
			if (SAME(f->id, d->thaw))
				continue;
			seat->member.flags |= LARCH_MEMBER_FROZEN;
		}
		e->freezes[kept++] = *f;
	}
	e->nfreezes = kept;
	return 0;
}

/* One that differs from an earlier one only in its reach takes no room. */
static int
add_departure(struct larch_ledger *l, struct larch_epoch *e,
    const struct larch_departure *d)
{
	struct larch_departure *old;
	uint32_t i;

	for (i = 0; i < e->ndepartures; i++) {
		old = &e->departures[i];
		if (!SAME(old->log, d->log) ||
		    !SAME(old->manifest, d->manifest))
			continue;
		if (d->through > old->through)
			old->through = d->through;
		return 0;
	}
	if (e->ndepartures >= LARCH_MAX_DEPARTURES)
		return larch_ledger_refuse(l, "too many logs have left the "
		    "account");
	if ((old = reallocarray(e->departures, e->ndepartures + 1,
	    sizeof(*d))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	e->departures = old;
	e->departures[e->ndepartures++] = *d;
	return 0;
}

static int
add_cuts(struct larch_ledger *l, struct larch_epoch *e,
    const struct larch_cuts *more)
{
	int r = larch_cuts_merge(&e->cuts, more);

	return r != SSH_ERR_NO_BUFFER_SPACE ? r : larch_ledger_refuse(l,
	    "the records of too many devices and logs have been pruned");
}

/* A statement that names one device. */
static int
apply_to_device(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e)
{
	struct larch_seat *seat;

	if ((seat = larch_epoch_seat(e, d->device)) == NULL)
		return larch_ledger_refuse(l, "a statement names a device "
		    "that its epoch does not have");
	if (d->type == LARCH_DOC_UPGRADE)
		return apply_upgrade(l, d, e, seat);
	if (d->type == LARCH_DOC_REVOKE)
		seat->member.flags |= LARCH_MEMBER_REVOKED;
	else if (d->type == LARCH_DOC_LIMIT)
		apply_limit(d, seat);
	return 0;
}

/*
 * If a statement has changed what a list must carry (r is 0), the lists that
 * wait to replace its epoch in place are out of date. Marks them. Returns r.
 */
static int
overtake(struct larch_ledger *l, const struct larch_epoch *source, int r)
{
	struct larch_epoch *e;

	for (e = l->epochs; r == 0 && e != NULL; e = e->next) {
		if (e->source == source && e->in_place && e->entry == NULL)
			e->overtaken = 1;
	}
	return r;
}

int
larch_apply_statement(struct larch_ledger *l, const struct larch_document *d,
    struct larch_epoch *e)
{
	switch (d->type) {
	case LARCH_DOC_INVITE:
		return overtake(l, e, apply_invite(l, d, e));
	case LARCH_DOC_JOIN:
		return overtake(l, e, apply_join(l, d, e));
	case LARCH_DOC_UPGRADE:
	case LARCH_DOC_REVOKE:
	case LARCH_DOC_LIMIT:
		return overtake(l, e, apply_to_device(l, d, e));
	case LARCH_DOC_FREEZE:
		return overtake(l, e, apply_freeze(l, d, e));
	case LARCH_DOC_THAW:
		return overtake(l, e, apply_thaw(l, d, e));
	case LARCH_DOC_DEPART:
		return overtake(l, e, add_departure(l, e, &d->depart));
	case LARCH_DOC_PRUNE:
		return overtake(l, e, add_cuts(l, e, &d->prune));
	case LARCH_DOC_APPROVE:
		return apply_to_device(l, d, e);
	case LARCH_DOC_OPEN:
		return 0;
	case LARCH_DOC_WATCH:
		/* Of two, the higher id holds, in whatever order they come. */
		if (e->watch == NULL ||
		    memcmp(d->id, e->watch->id, sizeof(d->id)) > 0)
			e->watch = d;
		return 0;
	default:
		return SSH_ERR_INVALID_ARGUMENT;
	}
}

int
larch_epoch_populate(struct larch_ledger *l, struct larch_epoch *e)
{
	const struct larch_list *list = &e->list->list;
	uint32_t i;
	int r;

	if ((e->seats = calloc(list->count + 1, sizeof(*e->seats))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	for (i = 0; i < list->count; i++)
		e->seats[e->nseats++].member = list->members[i];
	r = add_vouches(l, e, &list->vouches);
	for (i = 0; r == 0 && i < list->nfreezes; i++)
		r = add_freeze(l, e, &list->freezes[i]);
	for (i = 0; r == 0 && i < list->ndepartures; i++)
		r = add_departure(l, e, &list->departures[i]);
	return r != 0 ? r : add_cuts(l, e, &list->cuts);
}

void
larch_epoch_clear(struct larch_epoch *e)
{
	free(e->seats);
	free(e->freezes);
	free(e->departures);
	free(e->cuts.cut);
	free(e->vouches.hash);
}

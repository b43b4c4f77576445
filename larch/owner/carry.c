/* SPDX-License-Identifier: ISC */
/* What a list must carry over from its source: the check, and a first draft. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "ssherr.h"

#include "larch/owner/change.h"
#include "larch/owner/cut.h"
#include "larch/owner/succession.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

static int
compare_members(const void *a, const void *b)
{
	return memcmp(((const struct larch_member *)a)->id,
	    ((const struct larch_member *)b)->id, LARCH_ID_LEN);
}

void
larch_members_sort(struct larch_member *members, uint32_t count)
{
	if (count != 0)
		qsort(members, count, sizeof(*members), compare_members);
}

/* The wrap may differ, as it is sealed for the new key. */
static int
is_unchanged(const struct larch_member *m, const struct larch_member *old)
{
	return ((m->flags ^ old->flags) & ~LARCH_MEMBER_FROZEN) == 0 &&
	    m->hourly_limit == old->hourly_limit &&
	    SAME(m->signer, old->signer) && SAME(m->share, old->share) &&
	    SAME(m->replaces.device, old->replaces.device) &&
	    SAME(m->replaces.shift, old->replaces.shift) &&
	    SAME(m->archive.point, old->archive.point) &&
	    SAME(m->archive.commitment, old->archive.commitment);
}

/* The list revokes the old device, which this log must have frozen. */
static const char *
heir_fault(const struct larch_epoch *e, const struct larch_list *list,
    const struct larch_member *heir)
{
	const struct larch_seat *seat = larch_epoch_seat(e,
	    heir->replaces.device);
	const struct larch_member *m = larch_list_member(list,
	    heir->replaces.device);
	struct larch_member revoked;

	if (seat == NULL || !(seat->member.flags & LARCH_MEMBER_KEYS) ||
	    (seat->member.flags & LARCH_MEMBER_REVOKED))
		return "the list replaces a device that is unknown or revoked";
	if (!(seat->member.flags & LARCH_MEMBER_FROZEN))
		return "the list replaces a device that is not frozen";
	revoked = seat->member;
	revoked.flags |= LARCH_MEMBER_REVOKED;
	if (m == NULL || !is_unchanged(m, &revoked))
		return "the list does not revoke the device that it replaces";
	if (larch_epoch_seat(e, heir->id) != NULL ||
	    !(heir->flags & LARCH_MEMBER_KEYS) ||
	    heir->hourly_limit != m->hourly_limit)
		return "a replacement must be a new device with the same limit";
	return NULL;
}

/*
 * Invitations that nobody has used end with their epoch. A list that is dealt
 * may revoke any device, even one that this log lacks, since no share is then
 * needed. That is how an account gets past logs that disagree on a device.
 */
static const char *
members_fault(const struct larch_epoch *e, const struct larch_list *list,
    const struct larch_member *heir, int in_place)
{
	const struct larch_member *m;
	const struct larch_seat *seat;
	uint32_t i;

	for (i = 0; i < e->nseats; i++) {
		seat = &e->seats[i];
		if (seat->invited || (heir != NULL &&
		    SAME(heir->replaces.device, seat->member.id)))
			continue;
		if ((m = larch_list_member(list, seat->member.id)) == NULL ||
		    (!is_unchanged(m, &seat->member) &&
		    (in_place || !(m->flags & LARCH_MEMBER_REVOKED))))
			return "the list does not carry every device with its "
			    "revocation and limit";
	}
	for (i = 0; i < list->count; i++) {
		m = &list->members[i];
		if (m == heir ||
		    (!in_place && (m->flags & LARCH_MEMBER_REVOKED)))
			continue;
		if ((seat = larch_epoch_seat(e, m->id)) == NULL ||
		    seat->invited)
			return "the list has a device that the account lacks";
		if (!in_place && !(m->flags & LARCH_MEMBER_KEYS))
			return "the list names a device by its id alone, and "
			    "does not revoke it";
	}
	return NULL;
}

/* A freeze has no work left once its device is revoked or left out. */
static int
needs_freeze(const struct larch_list *list, const struct larch_freeze *f)
{
	const struct larch_member *m = larch_list_member(list, f->device);

	return m != NULL && !(m->flags & LARCH_MEMBER_REVOKED);
}

static int
has_freeze(const struct larch_list *list, const struct larch_freeze *f)
{
	uint32_t i;

	for (i = 0; i < list->nfreezes; i++) {
		if (SAME(list->freezes[i].id, f->id) &&
		    SAME(list->freezes[i].device, f->device) &&
		    list->freezes[i].reason == f->reason)
			return 1;
	}
	return 0;
}

static int
has_legacy(const struct larch_list *list, const struct larch_departure *d)
{
	uint32_t i;

	for (i = 0; i < list->ndepartures; i++) {
		if (SAME(list->departures[i].log, d->log) &&
		    SAME(list->departures[i].manifest, d->manifest))
			return 1;
	}
	return 0;
}

/* An epoch's vouches are sorted, and the list must keep that order. */
static int
has_vouches(const struct larch_list *list, const struct larch_vouches *old,
    int exactly)
{
	uint32_t i, found = 0;

	for (i = 0; i < list->vouches.count && found < old->count; i++)
		found += SAME(list->vouches.hash[i], old->hash[found]);
	return found == old->count &&
	    (!exactly || list->vouches.count == found);
}

const char *
larch_change_carry_fault(const struct larch_epoch *e,
    const struct larch_list *list)
{
	int in_place = larch_list_is_in_place(list, e);
	const struct larch_member *heir = larch_list_heir(list, e);
	const char *fault;
	uint32_t i;

	if ((heir != NULL && (fault = heir_fault(e, list, heir)) != NULL) ||
	    (fault = members_fault(e, list, heir, in_place)) != NULL)
		return fault;
	for (i = 0; i < e->nfreezes; i++) {
		if (needs_freeze(list, &e->freezes[i]) &&
		    !has_freeze(list, &e->freezes[i]))
			return "the list does not carry every freeze";
	}
	if (!has_vouches(list, &e->vouches, in_place && heir == NULL))
		return "the list does not carry the entries that the owner "
		    "signed";
	for (i = 0; i < e->ndepartures; i++) {
		if (larch_departure_is_legacy(&e->departures[i]) &&
		    !has_legacy(list, &e->departures[i]))
			return "the list does not carry the records of every "
			    "log that has left";
	}
	if (!larch_cuts_cover(&list->cuts, &e->cuts))
		return "the list does not carry every prune";
	return NULL;
}

static void
draft_contents(struct larch_list *list, const struct larch_epoch *e)
{
	struct larch_departure *departure;
	uint32_t i;

	for (i = 0; i < e->nseats; i++) {
		if (!e->seats[i].invited)
			list->members[list->count++] = e->seats[i].member;
	}
	larch_members_sort(list->members, list->count);
	for (i = 0; i < e->nfreezes; i++) {
		if (needs_freeze(list, &e->freezes[i]))
			list->freezes[list->nfreezes++] = e->freezes[i];
	}
	/* No departure that is carried may cover this list or a later one. */
	for (i = 0; i < e->ndepartures; i++) {
		departure = &list->departures[list->ndepartures++];
		*departure = e->departures[i];
		if (departure->through >= list->number)
			departure->through = list->number - 1;
	}
	list->cuts = e->cuts;
	list->vouches = e->vouches;
}

/*
 * A log never stores a list in place that it refuses, though the signer may
 * have saved it. A list that named it as the previous one would fail as well.
 */
static int
has_failed(const struct larch_epoch *e)
{
	return e->in_place && !larch_epoch_is_switched(e) &&
	    (e->overtaken || larch_epoch_is_ended(e->source) ||
	    larch_change_carry_fault(e->source, &e->list->list) != NULL);
}

static const struct larch_epoch *
find_previous(const struct larch_ledger *l, const struct larch_epoch *source,
    const struct larch_epoch *anchor)
{
	const struct larch_epoch *e, *best = source;

	for (e = l->epochs; e != NULL; e = e->next) {
		if (larch_epoch_compare(e, best) > 0 &&
		    larch_epoch_matters(anchor, e) && !has_failed(e))
			best = e;
	}
	return best;
}

int
larch_change_draft(struct larch_document *d, const struct larch_ledger *l,
    const struct larch_epoch *source, const struct larch_epoch *anchor)
{
	const struct larch_epoch *highest = find_previous(l, source, anchor);
	const struct larch_document *closure = source->closure;
	struct larch_list *list = &d->list;

	if (anchor != NULL && anchor->closure != NULL &&
	    larch_epoch_matters(anchor, source))
		closure = anchor->closure;

	memset(d, 0, sizeof(*d));
	d->type = LARCH_DOC_LIST;
	memcpy(d->epoch, source->list->id, sizeof(d->epoch));
	list->number = highest->list->list.number + 1;
	memcpy(list->previous, highest->list->id, sizeof(list->previous));
	memcpy(list->first_log, source->list->list.first_log, LARCH_HASH_LEN);
	list->logs = *source->logs;
	if (closure != NULL)
		memcpy(list->closure, closure->id, sizeof(list->closure));
	if ((list->members = calloc(source->nseats + 1,
	    sizeof(*list->members))) == NULL ||
	    (list->freezes = calloc(source->nfreezes + 1,
	    sizeof(*list->freezes))) == NULL ||
	    (list->departures = calloc(source->ndepartures + 1,
	    sizeof(*list->departures))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	draft_contents(list, source);
	return 0;
}

void
larch_change_draft_free(struct larch_document *d)
{
	free(d->list.members);
	free(d->list.freezes);
	free(d->list.departures);
	free(d->list.drops);
	memset(&d->list, 0, sizeof(d->list));
}

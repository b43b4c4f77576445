/* SPDX-License-Identifier: ISC */
/* Matches the devices that a log shows with those that the owner signed for. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/census.h"
#include "larch/device/memory.h"
#include "larch/owner/invitation.h"
#include "larch/record/point.h"

static uint32_t
add_shown(struct larch_owned *devices, const struct larch_reply *rep,
    const struct larch_epoch *e)
{
	const struct larch_roster *roster = larch_roster_of(rep);
	const struct larch_seat *seat;
	struct larch_owned *o;
	uint32_t i;

	for (i = 0; i < rep->count; i++) {
		o = &devices[i];
		o->info = roster->devices[i];
		memcpy(o->shown_share, roster->shares[i], LARCH_POINT_LEN);
		seat = e == NULL ? NULL : larch_epoch_seat(e, o->info.id);
		if (seat == NULL || seat->invited ||
		    larch_owned_find(devices, i, o->info.id) != NULL)
			o->faults = LARCH_OWNED_UNLISTED;
		else
			o->member = seat->member;
		/* One of several logs has no x, and so no X to show. */
		if (e != NULL && e->logs->count > 1)
			memcpy(o->shown_share, o->member.share,
			    LARCH_POINT_LEN);
	}
	return i;
}

static uint32_t
add_hidden(struct larch_owned *devices, uint32_t count,
    const struct larch_epoch *e)
{
	const struct larch_seat *seat;
	struct larch_owned *o;

	for (seat = e->seats; seat < e->seats + e->nseats; seat++) {
		if (seat->invited ||
		    larch_owned_find(devices, count, seat->member.id) != NULL)
			continue;
		o = &devices[count++];
		o->member = seat->member;
		o->faults = LARCH_OWNED_HIDDEN;
		memcpy(o->info.id, seat->member.id, sizeof(o->info.id));
		if (seat->member.flags & LARCH_MEMBER_REVOKED)
			o->info.flags = LARCH_DEVICE_REVOKED;
	}
	return count;
}

static int
is_in_any_epoch(const struct larch_ledger *l, const u_char id[LARCH_ID_LEN])
{
	const struct larch_seat *seat;
	const struct larch_epoch *e;

	for (e = l->epochs; e != NULL; e = e->next) {
		if ((seat = larch_epoch_seat(e, id)) != NULL && !seat->invited)
			return 1;
	}
	return 0;
}

/*
 * After a change of logs, a log may rightly have the devices of other epochs.
 * While another epoch is not gone there, its rows follow that one too.
 */
static void
excuse(struct larch_owned *o, const struct larch_contact *c,
    const struct larch_epoch *e)
{
	const struct larch_mirror *m = &c->mirror;

	if (!larch_standing_is_settled(&m->standing, e->list->id) ||
	    m->standing.locked)
		o->faults &= ~(LARCH_OWNED_ALTERED | LARCH_OWNED_UNSTOPPED);
	o->foreign = (o->faults & LARCH_OWNED_UNLISTED) &&
	    larch_epoch_seat(e, o->info.id) == NULL &&
	    is_in_any_epoch(&m->ledger, o->info.id);
}

static void
note_sign_of_life(struct larch_contact *c, uint64_t when)
{
	if (when > c->lost_from && when <= c->lost_until)
		c->lost_from = when;
}

int
larch_census(struct larch_contact *c, const struct larch_survey *s,
    const struct larch_epoch *e)
{
	struct larch_owned *o;

	freezero(c->devices, c->count * sizeof(*c->devices));
	c->devices = NULL;
	c->lost_from = c->lost_until = c->count = 0;
	if (c->state != LARCH_CONTACT_ANSWERED)
		return 0;
	if ((c->devices = larch_memory_calloc(c->roster.count + 1 +
	    (e == NULL ? 0 : e->nseats), sizeof(*c->devices))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	c->count = add_shown(c->devices, &c->roster, e);
	if (e != NULL)
		c->count = add_hidden(c->devices, c->count, e);
	c->lost_until = c->mirror.standing.restored;
	for (o = c->devices; o < c->devices + c->count; o++) {
		if (o->faults == 0 &&
		    (o->member.flags & LARCH_MEMBER_REVOKED) &&
		    !larch_standing_stops(&c->mirror.standing, o->info.id))
			o->faults = LARCH_OWNED_UNSTOPPED;
		larch_owned_examine(o, s->owners, s->nowners);
		if (o->readable)
			larch_invitation_label(&o->escrow, &s->ledger,
			    o->info.id);
		if (e != NULL && !larch_ledger_is_in_place(&s->ledger))
			excuse(o, c, e);
		note_sign_of_life(c, o->info.enrolled);
		note_sign_of_life(c, o->info.last_used);
	}
	return 0;
}

/* A log that shows a device as it should is believed before any other. */
static int
credit(const struct larch_owned *o, const struct larch_contact *c,
    const struct larch_epoch *e)
{
	return 4 * !(o->faults & LARCH_OWNED_HIDDEN) +
	    2 * larch_contact_serves(c, e) + (o->faults == 0);
}

static const struct larch_owned *
best_shown(const struct larch_survey *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_owned *o, *best = NULL;
	const struct larch_contact *c;
	int score, high = 0;

	LARCH_EACH_CONTACT(c, s) {
		if ((o = larch_owned_find(c->devices, c->count, id)) == NULL)
			continue;
		score = credit(o, c, s->anchor);
		if (best == NULL || score > high || (score == high &&
		    o->info.chain.count > best->info.chain.count)) {
			best = o;
			high = score;
		}
	}
	return best;
}

/* The log that shows most records must not be able to deny the latest. */
static uint64_t
last_used(const struct larch_survey *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_contact *c;
	const struct larch_owned *o;
	uint64_t when = 0;

	LARCH_EACH_CONTACT(c, s) {
		if ((o = larch_owned_find(c->devices, c->count, id)) != NULL &&
		    o->info.last_used > when)
			when = o->info.last_used;
	}
	return when;
}

/* One log's word must not change what the owner has signed. */
static void
take_owners_word(struct larch_owned *o)
{
	o->faults &= LARCH_OWNED_HIDDEN | LARCH_OWNED_MISFIT;
	o->info.hourly_limit = o->member.hourly_limit;
	o->info.flags &= ~(LARCH_DEVICE_REVOKED | LARCH_DEVICE_FROZEN);
	if (o->member.flags & LARCH_MEMBER_REVOKED)
		o->info.flags |= LARCH_DEVICE_REVOKED;
	if (o->member.flags & LARCH_MEMBER_FROZEN)
		o->info.flags |= LARCH_DEVICE_FROZEN;
}

struct larch_owned *
larch_census_of_logs(uint32_t *count, const struct larch_survey *s)
{
	const struct larch_epoch *e = s->anchor;
	const struct larch_owned *best;
	struct larch_owned *devices;
	uint32_t i;

	*count = 0;
	if ((devices = larch_memory_calloc(e->nseats + 1,
	    sizeof(*devices))) == NULL)
		return NULL;
	for (i = 0; i < e->nseats; i++) {
		if (e->seats[i].invited ||
		    (best = best_shown(s, e->seats[i].member.id)) == NULL)
			continue;
		devices[*count] = *best;
		devices[*count].info.last_used = last_used(s, best->info.id);
		take_owners_word(&devices[(*count)++]);
	}
	return devices;
}

/* A comes from the wrap, since a thief could state one of his own. */
static int
first_member(struct larch_member *m, const struct larch_owned *o)
{
	memcpy(m->id, o->info.id, sizeof(m->id));
	m->hourly_limit = o->info.hourly_limit;
	if (o->info.flags & LARCH_DEVICE_REVOKED)
		m->flags = LARCH_MEMBER_REVOKED;
	/* One damaged x must not keep the owner from signing any list. */
	if (m->flags != 0 || !o->readable ||
	    sodium_is_zero(o->shown_share, sizeof(o->shown_share)))
		return 0;
	m->flags = LARCH_MEMBER_KEYS;
	memcpy(m->signer, o->info.id, sizeof(m->signer));
	memcpy(m->share, o->shown_share, sizeof(m->share));
	memcpy(m->archive.commitment, o->info.commitment,
	    sizeof(m->archive.commitment));
	memcpy(m->archive.wrap, o->info.wrap, sizeof(m->archive.wrap));
	return larch_archive_point(m->archive.point, o->escrow.archive_key);
}

int
larch_census_first_list(struct larch_document *d,
    const struct larch_owned *devices, uint32_t count,
    const struct larch_log *log)
{
	struct larch_list *list = &d->list;
	int r = 0;

	memset(d, 0, sizeof(*d));
	d->type = LARCH_DOC_LIST;
	list->number = 1;
	list->logs = (struct larch_logs){ 1, { *log } };
	memcpy(list->first_log, log->id, sizeof(list->first_log));
	if ((list->members = calloc(count + 1, sizeof(*list->members))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	for (; r == 0 && list->count < count; list->count++)
		r = first_member(&list->members[list->count],
		    &devices[list->count]);
	larch_members_sort(list->members, list->count);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Matches the devices that a log shows with those that the owner signed for. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/census.h"
#include "larch/device/memory.h"
#include "larch/owner/invitation.h"
#include "larch/owner/older.h"
#include "larch/record/point.h"

/* The keys of this code, and then of each that came before it. */
static struct larch_owner *
derive_keys(size_t *nkeys, const struct larch_ledger *l,
    const struct larch_recovery *newest)
{
	struct larch_recovery code = *newest;
	const struct larch_epoch *e;
	struct larch_owner *keys;
	size_t room = 1;

	for (e = l->current; e != NULL; e = e->source)
		room++;
	*nkeys = 0;
	if ((keys = larch_memory_calloc(room, sizeof(*keys))) != NULL) {
		larch_owner_derive(&keys[(*nkeys)++], &code);
		for (e = l->current; e != NULL && e->source != NULL &&
		    larch_older_open(&code, e->list) == 0; e = e->source)
			larch_owner_derive(&keys[(*nkeys)++], &code);
	}
	explicit_bzero(&code, sizeof(code));
	return keys;
}

static int
is_among(const struct larch_owned *devices, uint32_t count,
    const u_char id[LARCH_ID_LEN])
{
	while (count-- > 0) {
		if (memcmp(devices[count].info.id, id, LARCH_ID_LEN) == 0)
			return 1;
	}
	return 0;
}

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
		    is_among(devices, i, o->info.id))
			o->faults = LARCH_OWNED_UNLISTED;
		else
			o->member = seat->member;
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
		if (seat->invited || is_among(devices, count, seat->member.id))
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

struct larch_owned *
larch_census(uint32_t *count, const struct larch_reply *rep,
    const struct larch_ledger *l, const struct larch_standing *standing,
    const struct larch_recovery *code)
{
	const struct larch_epoch *e = l->current;
	struct larch_owned *devices, *o;
	struct larch_owner *keys;
	size_t nkeys;

	*count = 0;
	if ((keys = derive_keys(&nkeys, l, code)) == NULL)
		return NULL;
	if ((devices = larch_memory_calloc(rep->count + 1 +
	    (e == NULL ? 0 : e->nseats), sizeof(*devices))) == NULL)
		goto out;
	*count = add_shown(devices, rep, e);
	if (e != NULL)
		*count = add_hidden(devices, *count, e);
	for (o = devices; o < devices + *count; o++) {
		if (o->faults == 0 &&
		    (o->member.flags & LARCH_MEMBER_REVOKED) &&
		    !larch_standing_stops(standing, o->info.id))
			o->faults = LARCH_OWNED_UNSTOPPED;
		larch_owned_examine(o, keys, nkeys);
		if (o->readable)
			larch_invitation_label(&o->escrow, l, o->info.id);
	}
 out:
	freezero(keys, nkeys * sizeof(*keys));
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

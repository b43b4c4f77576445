/* SPDX-License-Identifier: ISC */
/* Finds the revocations, limits and devices that a log leaves out. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/device/lapse.h"
#include "larch/owner/succession.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/*
 * Counters are times, so one that is as high in any epoch replaces a limit. The
 * newest limit counts only if the lists since then have carried it.
 */
static int
lacks_limit(const struct larch_seat *ours, const struct larch_seat *theirs,
    const struct larch_epoch *shown)
{
	uint32_t hourly = theirs->member.hourly_limit;
	int superseded = 0;

	if (ours->limit == NULL || ours->member.hourly_limit == 0 ||
	    (hourly != 0 && hourly <= ours->member.hourly_limit))
		return 0;
	for (; shown != NULL; shown = shown->source) {
		theirs = larch_epoch_seat(shown, ours->member.id);
		if (theirs == NULL || theirs->limit == NULL)
			continue;
		if (theirs->limit->limit.counter >=
		    ours->limit->limit.counter &&
		    (superseded || theirs->member.hourly_limit == hourly))
			return 0;
		superseded = 1;
	}
	return 1;
}

static u_int
lapse_of(const struct larch_epoch *saved, const struct larch_epoch *shown,
    const u_char id[LARCH_ID_LEN])
{
	const struct larch_seat *ours = larch_epoch_seat(saved, id);
	const struct larch_seat *theirs = larch_epoch_seat(shown, id);

	if (ours == NULL)
		return 0;
	if (theirs == NULL || (theirs->invited && !ours->invited)) {
		if (SAME(saved->list->id, shown->list->id))
			return LARCH_LAPSE_SEAT;
		/* An unused invitation rightly ends with its epoch. */
		return ours->invited ? 0 : LARCH_LAPSE_DROPPED;
	}
	if (theirs->member.flags & LARCH_MEMBER_REVOKED)
		return 0;
	if ((ours->member.flags & theirs->member.flags & LARCH_MEMBER_KEYS) &&
	    (!SAME(ours->member.signer, theirs->member.signer) ||
	    !SAME(ours->member.share, theirs->member.share)))
		return LARCH_LAPSE_KEYS;
	/* A replacement revokes only at its switch, and a freeze will do. */
	if (larch_epoch_replaces(saved, id) &&
	    (!larch_epoch_is_switched(saved) ||
	    (theirs->member.flags & LARCH_MEMBER_FROZEN)))
		return 0;
	if (ours->member.flags & LARCH_MEMBER_REVOKED)
		return LARCH_LAPSE_STOP;
	return lacks_limit(ours, theirs, shown) ? LARCH_LAPSE_LIMIT : 0;
}

u_int
larch_lapses(const struct larch_epoch *saved, const struct larch_epoch *shown)
{
	u_int lapses = 0;
	uint32_t i;

	for (i = 0; saved != NULL && i < saved->nseats; i++)
		lapses |= lapse_of(saved, shown, saved->seats[i].member.id);
	return lapses;
}

/* Only an epoch that has served, and was not dropped, can lose a device. */
static u_int
counted(const struct larch_epoch *e)
{
	if (larch_epoch_is_switched(e) && !e->dropped)
		return ~0U;
	return LARCH_LAPSE_STOP | LARCH_LAPSE_LIMIT;
}

u_int
larch_lapses_ever(const struct larch_ledger *saved,
    const struct larch_epoch *shown)
{
	const struct larch_epoch *e;
	u_int lapses = 0;

	for (e = saved->epochs; e != NULL; e = e->next)
		lapses |= larch_lapses(e, shown) & counted(e);
	return lapses;
}

static void
warn_of(u_int lapse, const u_char id[LARCH_ID_LEN], const char *url,
    struct larch_notice *notice)
{
	char hex[2 * LARCH_ID_LEN + 1];

	sodium_bin2hex(hex, sizeof(hex), id, LARCH_ID_LEN);
	if (lapse == LARCH_LAPSE_STOP)
		larch_warn(notice, "WARNING: the log at %s has lost the "
		    "revocation of device %s. If you did revoke it, do so "
		    "again.", url, hex);
	else if (lapse == LARCH_LAPSE_LIMIT)
		larch_warn(notice, "WARNING: the log at %s has lost the limit "
		    "of device %s. Set it again, or lift it, with \"ssh-larch "
		    "limit --owner\".", url, hex);
	else if (lapse == LARCH_LAPSE_KEYS)
		larch_warn(notice, "WARNING: the log at %s has another device "
		    "in the place of %s. Revoke it.", url, hex);
	else
		larch_warn(notice, "WARNING: the log at %s leaves device %s "
		    "out of the account, so its records cannot be read.", url,
		    hex);
}

void
larch_lapses_warn(const struct larch_ledger *saved,
    const struct larch_epoch *shown, const char *url,
    struct larch_notice *notice)
{
	const struct larch_epoch *e, *newest;
	const u_char *id;
	u_int lapse;
	uint32_t i;

	for (e = saved->epochs; e != NULL; e = e->next) {
		for (i = 0; i < e->nseats; i++) {
			id = e->seats[i].member.id;
			lapse = lapse_of(e, shown, id) & counted(e);
			if (lapse == 0)
				continue;
			newest = saved->epochs;
			while (!(lapse_of(newest, shown, id) &
			    counted(newest) & lapse))
				newest = newest->next;
			if (newest == e)
				warn_of(lapse, id, url, notice);
		}
	}
}

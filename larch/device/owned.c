/* SPDX-License-Identifier: ISC */
/* Holds what the log shows of a device against what the owner signed. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/device/owned.h"
#include "larch/record/archive-key.h"
#include "larch/record/point.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

struct larch_owned *
larch_owned_find(struct larch_owned *devices, uint32_t count,
    const u_char id[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < count; i++) {
		if (SAME(devices[i].info.id, id))
			return &devices[i];
	}
	return NULL;
}

static int
open_wrap(struct larch_owned *o, const u_char wrap[LARCH_WRAP_LEN],
    const u_char commitment[LARCH_COMMITMENT_LEN],
    const struct larch_owner *keys, size_t nkeys)
{
	size_t i;

	for (i = 0; i < nkeys; i++) {
		if (larch_unwrap(&o->escrow, wrap, &keys[i], o->info.id) == 0)
			return larch_archive_check(o->escrow.archive_key,
			    commitment) == 0;
	}
	return 0;
}

static int
fits_point(const struct larch_owned *o)
{
	u_char point[LARCH_POINT_LEN];

	return larch_archive_point(point, o->escrow.archive_key) == 0 &&
	    SAME(point, o->member.archive.point);
}

/* Revoking erases x, after which the log shows no X. */
static int
is_altered(const struct larch_owned *o)
{
	const struct larch_member *m = &o->member;
	int revoked = o->info.flags & LARCH_DEVICE_REVOKED;

	if (!revoked && o->info.hourly_limit != m->hourly_limit)
		return 1;
	return (m->flags & LARCH_MEMBER_KEYS) &&
	    (!SAME(o->info.commitment, m->archive.commitment) ||
	    !SAME(o->info.wrap, m->archive.wrap) ||
	    (!revoked && !SAME(o->shown_share, m->share)));
}

void
larch_owned_examine(struct larch_owned *o, const struct larch_owner *keys,
    size_t nkeys)
{
	const struct larch_archive_public *archive = &o->member.archive;

	if (!(o->member.flags & LARCH_MEMBER_KEYS))
		o->readable = open_wrap(o, o->info.wrap, o->info.commitment,
		    keys, nkeys);
	else if (!(o->readable = open_wrap(o, archive->wrap,
	    archive->commitment, keys, nkeys)) || !fits_point(o))
		o->faults |= LARCH_OWNED_MISFIT;
	if (o->faults & (LARCH_OWNED_HIDDEN | LARCH_OWNED_UNLISTED))
		return;
	if (is_altered(o))
		o->faults |= LARCH_OWNED_ALTERED;
	if ((o->member.flags & LARCH_MEMBER_REVOKED) &&
	    !(o->info.flags & LARCH_DEVICE_REVOKED))
		o->faults |= LARCH_OWNED_UNSTOPPED;
}

void
larch_owned_warn(const struct larch_owned *o, const char *url,
    struct larch_notice *notice)
{
	char id[2 * LARCH_ID_LEN + 1];

	sodium_bin2hex(id, sizeof(id), o->info.id, sizeof(o->info.id));
	if (o->faults & LARCH_OWNED_HIDDEN)
		larch_warn(notice, "WARNING: the log at %s does not show "
		    "device %s of this account, so its records cannot be read.",
		    url, id);
	if (o->faults & LARCH_OWNED_UNLISTED)
		larch_warn(notice, "WARNING: the log at %s shows a device %s "
		    "that the owner never signed for.", url, id);
	if (o->faults & LARCH_OWNED_MISFIT)
		larch_warn(notice, "WARNING: the records of device %s are made "
		    "for another key than the one wrapped for the owner. "
		    "Revoke it.", id);
	if (o->faults & LARCH_OWNED_ALTERED)
		larch_warn(notice, "WARNING: the log at %s has other keys or "
		    "another limit for device %s than the owner signed.", url,
		    id);
	if (o->faults & LARCH_OWNED_UNSTOPPED)
		larch_warn(notice, "WARNING: the log at %s does not obey the "
		    "revocation of device %s. Remove that device's keys from "
		    "your servers.", url, id);
}

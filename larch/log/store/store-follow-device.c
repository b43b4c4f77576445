/* SPDX-License-Identifier: ISC */
/* Makes one device's row and shares follow its seats in the epochs. */

#include "includes.h"

#include <string.h>

#include "larch/log/store/store-follow.h"
#include "larch/log/store/store-waymark.h"
#include "larch/owner/cut.h"

/* What the epochs that serve here say of the device, taken together. */
struct verdict {
	int seated, active, revoked, frozen;
	uint32_t hourly_limit;
	const struct larch_epoch *highest;	/* that has its wrap */

	/* Its member in each kind of epoch, if there is one. */
	const struct larch_member *keeper;	/* that has the row's x */
	const struct larch_member *giver;	/* that has an x for the row */
	const struct larch_member *upgraded;	/* of several logs */
	int keeps_x;
	u_char x[LARCH_SCALAR_LEN];		/* the giver's */
};

/* Has the account been on this log alone, from its start up to this epoch? */
static int
is_original(const struct larch_epoch *e)
{
	while (e->in_place)
		e = e->source;
	return e->source == NULL && e->logs->count == 1;
}

static void
hear_terms(struct verdict *v, const struct larch_epoch *e,
    const struct larch_member *m)
{
	v->seated = 1;
	v->frozen |= (m->flags & LARCH_MEMBER_FROZEN) != 0;
	v->revoked |= (m->flags & LARCH_MEMBER_REVOKED) != 0;
	if (m->hourly_limit != 0 &&
	    (v->hourly_limit == 0 || m->hourly_limit < v->hourly_limit))
		v->hourly_limit = m->hourly_limit;
	if ((m->flags & LARCH_MEMBER_KEYS) &&
	    (v->highest == NULL || larch_epoch_compare(e, v->highest) > 0))
		v->highest = e;
}

/*
 * Whoever has the owner's key can deal a made-up x under a device's id. That
 * epoch must not keep the true x alive, or lend it an archive key.
 */
static int
hear_x(struct store *s, const struct device *d, struct verdict *v,
    const struct larch_epoch *e, const struct larch_member *m)
{
	int r, fits = 1;

	if (!d->armed)
		return 0;
	/* A damaged x stays, for a restore to mend. */
	if (!is_original(e) && (r = store_device_fits(s, d, m, &fits)) != 0) {
		if (r != DB_DAMAGED)
			return r;
		fits = 1;
	}
	if (fits) {
		v->keeps_x = 1;
		v->keeper = m;
	}
	return 0;
}

/* For a seat that is not revoked. A damaged share must not hold up a switch. */
static int
hear_share(struct store *s, const struct device *d, struct verdict *v,
    const struct kept_epoch *k, const struct larch_member *m)
{
	int alone = k->epoch->logs->count == 1;
	struct share share;
	int r, fits;

	r = store_share_get(s, d, k->epoch->list->id, &share);
	if (r != 0 && r != DB_NO_ROW && r != DB_DAMAGED)
		return r;
	fits = r == 0 && memcmp(share.point, m->share, LARCH_POINT_LEN) == 0 &&
	    memcmp(d->signer, m->signer, LARCH_ID_LEN) == 0;
	if (fits && alone && !k->locked) {
		memcpy(v->x, share.secret, sizeof(v->x));
		v->giver = m;
	}
	explicit_bzero(&share, sizeof(share));
	/* Only a share that was dealt apart from a revocation outlasts it. */
	if (!fits && (d->info.flags & LARCH_DEVICE_REVOKED))
		return 0;
	v->active = 1;
	if (fits && !alone && (m->flags & LARCH_MEMBER_LIVE))
		v->upgraded = m;
	return alone ? hear_x(s, d, v, k->epoch, m) : 0;
}

static int
hear(struct store *s, const struct device *d, struct verdict *v,
    const struct kept_epoch *k)
{
	const struct larch_seat *seat = larch_epoch_seat(k->epoch, d->info.id);

	/* A restore can bring a row whose documents are still to come. */
	if (seat == NULL) {
		v->keeps_x |= d->armed && k->serves && is_original(k->epoch);
		return 0;
	}
	if (k->serves)
		hear_terms(v, k->epoch, &seat->member);
	if (seat->member.flags & LARCH_MEMBER_REVOKED)
		return store_share_erase(s, d->number, k->epoch->list->id);
	return k->serves ? hear_share(s, d, v, k, &seat->member) : 0;
}

/* The member whose x the row is to have, or NULL. */
static const struct larch_member *
member_with_x(const struct verdict *v)
{
	return v->keeps_x ? v->keeper : v->giver;
}

static int
save_terms(struct store *s, struct device *d, const struct verdict *v)
{
	const struct larch_member *m = member_with_x(v);
	struct larch_device_info *info = &d->info;

	if (!v->seated)
		return 0;
	if (v->active)
		info->flags &= ~LARCH_DEVICE_REVOKED;
	else if (v->revoked)
		info->flags |= LARCH_DEVICE_REVOKED;
	info->flags &= ~LARCH_DEVICE_FROZEN;
	if (v->frozen)
		info->flags |= LARCH_DEVICE_FROZEN;
	info->hourly_limit = v->hourly_limit;
	if (v->highest != NULL)
		memcpy(info->wrap, larch_epoch_seat(v->highest,
		    info->id)->member.archive.wrap, sizeof(info->wrap));
	if (m != NULL && (m->flags & LARCH_MEMBER_KEYS))
		memcpy(info->commitment, m->archive.commitment,
		    sizeof(info->commitment));
	return store_device_save(s, d);
}

static int
settle_x(struct store *s, struct device *d, const struct verdict *v)
{
	int r;

	if (!(d->info.flags & LARCH_DEVICE_REVOKED)) {
		if (v->keeps_x)
			return 0;
		if (v->giver != NULL)
			return store_device_arm(s, d, v->x);
	}
	if (!d->armed && (r = store_share_any(s, d->number)) != DB_NO_ROW)
		return r;
	return store_device_disarm(s, d);
}

/* Live signing uses the row's x, so A and X come from the epoch of that x. */
static int
settle_live(struct store *s, const struct device *d, const struct verdict *v)
{
	const struct larch_member *m = d->armed ? member_with_x(v) :
	    v->upgraded;
	u_char archive[LARCH_POINT_LEN], share[LARCH_POINT_LEN];
	int r, fits = 1;

	if (m == NULL || !(m->flags & LARCH_MEMBER_LIVE))
		return d->live && v->seated ?
		    store_device_set_live(s, d, NULL) : 0;
	r = d->live ? store_device_live_keys(s, d, archive, share) : DB_NO_ROW;
	if (r == 0 && memcmp(share, m->share, sizeof(share)) == 0 &&
	    memcmp(archive, m->archive.point, sizeof(archive)) == 0)
		return 0;
	if ((r != 0 && r != DB_NO_ROW && r != DB_DAMAGED) ||
	    (d->armed && (r = store_device_fits(s, d, m, &fits)) != 0))
		return r;
	return store_device_set_live(s, d, fits ? m : NULL);
}

static int
obey_cut(struct store *s, struct device *d, const struct kept_epoch *k)
{
	const struct larch_cut *cut = larch_epoch_cut(k->epoch, d->info.id,
	    s->keyring->log_id);

	return k->serves && cut != NULL ? store_prune(s, d, cut) : 0;
}

int
store_follow_device(struct store *s, struct device *d,
    const struct kept_epoch *kept, uint32_t count)
{
	struct verdict v = { 0 };
	uint32_t i;
	int r = 0;

	for (i = 0; r == 0 && i < count; i++)
		r = obey_cut(s, d, &kept[i]);
	for (i = 0; r == 0 && i < count; i++)
		r = hear(s, d, &v, &kept[i]);
	if (r == 0 && (r = save_terms(s, d, &v)) == 0 &&
	    (r = settle_x(s, d, &v)) == 0)
		r = settle_live(s, d, &v);
	explicit_bzero(&v, sizeof(v));
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Opens an owner's invitations, and admits the devices that use them. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/log/service/admission.h"

/* How long an owner's invitation lasts. The operator's has --expires. */
#define INVITATION_LIFETIME	3600

uint64_t
admission_latest_expiry(const struct call *c)
{
	return c->exchange->now + INVITATION_LIFETIME + CALL_CLOCK_SKEW;
}

int
admission_require_room(struct call *c, const struct account_row *a,
    uint64_t promised)
{
	struct device *list;
	uint32_t i, count, active = 0;
	int r;

	if ((r = account_require_open(c, a)) != 0)
		return r;
	r = store_devices(c->store, a->number, &list, &count);
	for (i = 0; i < count; i++)
		active += !(list[i].info.flags & LARCH_DEVICE_REVOKED);
	free(list);
	if (r == 0 && active + promised >= c->service->limits.devices)
		return call_refuse(c, LARCH_ERR_QUOTA, "an account may have at "
		    "most %u devices and open invitations",
		    c->service->limits.devices);
	if (r == 0 && count >= LARCH_MAX_DEVICES)
		return call_refuse(c, LARCH_ERR_QUOTA, "an account may have at "
		    "most %u devices, revoked ones included",
		    LARCH_MAX_DEVICES);
	return r;
}

/* The log finds a device by either its id or its key, so both are unique. */
int
admission_require_unused(struct call *c, const u_char id[LARCH_ID_LEN])
{
	struct device d;
	int r;

	if ((r = store_device_named(c->store, id, &d)) == 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "another device has this key");
	return r == DB_NO_ROW ? 0 : r;
}

int
admission_parse(struct call *c, const struct sshbuf *bytes,
    enum larch_document_type type, struct larch_document **d)
{
	int r = larch_document_parse(d, sshbuf_ptr(bytes), sshbuf_len(bytes));

	if (r != 0)
		return call_refuse(c, LARCH_ERR_MALFORMED,
		    "cannot read the document: %s", larch_err(r));
	if ((*d)->type == type)
		return 0;
	larch_document_free(*d);
	return call_refuse(c, LARCH_ERR_MALFORMED,
	    "the document is of the wrong type for this step");
}

/*
 * With several logs the owner signs the end of the invitation. One that a log
 * opened before its restore ends no later than a lifetime after that.
 */
static int
check_expiry(struct call *c, const struct account *a, uint64_t expires,
    int from_owner)
{
	if (c->exchange->now >= expires)
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation has expired");
	if (expires > admission_latest_expiry(c))
		return call_refuse(c, LARCH_ERR_INVITATION, "the invitation "
		    "lasts more than an hour; check the owner's clock");
	if (!from_owner && a->row.restored != 0 &&
	    expires <= a->row.restored + INVITATION_LIFETIME + CALL_CLOCK_SKEW)
		return call_refuse(c, LARCH_ERR_INVITATION, "the log has just "
		    "been restored from a backup; ask for a new invitation");
	return 0;
}

int
admission_invite(struct call *c, const struct account *a,
    const struct larch_document *d, int from_owner, struct invitation *inv)
{
	const struct larch_epoch *e = larch_ledger_epoch(&a->ledger, d->epoch);
	const struct larch_seat *seat;
	uint64_t now = c->exchange->now, open;
	int r, position = larch_logs_find(e->logs, c->store->keyring->log_id);

	larch_key_id(d->invite.key, inv->id);
	seat = larch_epoch_seat(e, inv->id);
	if (!account_serves(c, a, e) || !seat->invited ||
	    (seat->member.flags & LARCH_MEMBER_REVOKED))
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "that invitation has ended");
	memcpy(inv->token, d->invite.tokens[position], sizeof(inv->token));
	inv->account = a->row.number;
	inv->expires = e->logs->count == 1 ? now + INVITATION_LIFETIME :
	    d->invite.expires;
	if ((e->logs->count > 1 &&
	    (r = check_expiry(c, a, inv->expires, from_owner)) != 0) ||
	    (r = store_invitations_count(c->store, inv->account, now,
	    admission_latest_expiry(c), &open)) != 0 ||
	    (r = admission_require_room(c, &a->row, open)) != 0 ||
	    (r = admission_require_unused(c, inv->id)) != 0)
		return r;
	if ((r = store_invitation_find(c->store, inv->token,
	    &(struct invitation){ 0 })) == 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "that token is in use");
	return r != DB_NO_ROW ? r : store_invitation_add(c->store, inv, now);
}

/* The statement stays even if it opens nothing, as a stop may name its seat. */
int
admission_carried_invite(struct call *c, const struct account *a,
    const struct larch_document *d)
{
	struct invitation inv = { 0 };
	int r;

	if (d->invite.ntokens == 1)
		return 0;
	if ((r = admission_invite(c, a, d, 0, &inv)) != LARCH_E_REFUSED)
		return r;
	c->reply.error = LARCH_OK;
	c->reply.text[0] = '\0';
	return 0;
}

/* Sets "fits" if the device enrolled for this epoch's logs, key and X. */
static int
enrolment_fits(struct call *c, const struct larch_epoch *e,
    const struct device *d, const struct larch_member *m, int *fits)
{
	struct larch_log_ids logs;
	struct share share;
	int r;

	*fits = 0;
	if (e->logs->count == 1)
		return d->armed ? store_device_fits(c->store, d, m, fits) : 0;
	if ((r = store_share_get(c->store, d, share_no_epoch, &share)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	larch_log_ids_of(&logs, e->logs);
	/* Until key generation ends X is zero, which is no point. */
	*fits = share.point[0] != 0 &&
	    larch_log_ids_equal(&logs, &share.logs) &&
	    memcmp(share.point, m->share, sizeof(share.point)) == 0 &&
	    memcmp(d->signer, m->signer, sizeof(d->signer)) == 0;
	explicit_bzero(&share, sizeof(share));
	return 0;
}

/* Finds the enrolling device that a carried join is for, or gives DB_NO_ROW. */
static int
find_joiner(struct call *c, const struct account *a,
    const struct larch_document *join, struct device *d)
{
	const struct larch_epoch *e =
	    larch_ledger_epoch(&a->ledger, join->epoch);
	struct larch_member m = { 0 };
	struct invitation inv;
	int r, fits;

	if (e == NULL || e->logs->count == 1 || !account_serves(c, a, e))
		return DB_NO_ROW;
	larch_key_id(join->signer[0], m.id);
	larch_key_id(join->signer[1], m.signer);
	memcpy(m.share, join->join.share, sizeof(m.share));
	if ((r = store_device_find(c->store, m.signer, 1, d)) != 0 ||
	    (r = store_invitation_of(c->store, d, &inv)) != 0)
		return r;
	if (inv.account != a->row.number ||
	    memcmp(inv.id, m.id, sizeof(m.id)) != 0 ||
	    c->exchange->now >= inv.expires + INVITATION_KEPT)
		return DB_NO_ROW;
	if ((r = enrolment_fits(c, e, d, &m, &fits)) != 0)
		return r;
	return fits ? 0 : DB_NO_ROW;
}

/*
 * Whoever finds an unused invitation can sign its join, even years later. The
 * account would then have for good a member that has no share here. So a log
 * takes only a join whose enrolment it saw, unless it has been restored.
 */
int
admission_check_join(struct call *c, const struct account *a,
    const struct larch_document *join, const char **fault)
{
	struct device d;
	int r;

	if (c->request.route == LARCH_CONFIRM_V2 || a->row.restored != 0)
		return 0;
	if ((r = find_joiner(c, a, join, &d)) != DB_NO_ROW)
		return r;
	*fault = "only a restored log takes a join that is carried, unless "
	    "that device is enrolling there";
	return 0;
}

int
admission_carried_join(struct call *c, struct account *a,
    const struct larch_document *join)
{
	struct device d;
	int r;

	if ((r = find_joiner(c, a, join, &d)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	return admission_admit(c, a,
	    larch_ledger_epoch(&a->ledger, join->epoch), &d);
}

/* The share that key generation left now belongs to the epoch. */
static int
move_share(struct call *c, const struct larch_epoch *e, const struct device *d,
    const struct larch_member *m)
{
	struct share share;
	int r;

	if ((r = store_share_get(c->store, d, share_no_epoch, &share)) != 0)
		return r;
	memcpy(share.archive, m->archive.point, sizeof(share.archive));
	if ((r = store_share_add(c->store, d, e->list->id, &share)) == 0)
		r = store_share_erase(c->store, d->number, share_no_epoch);
	explicit_bzero(&share, sizeof(share));
	return r;
}

int
admission_admit(struct call *c, struct account *a, const struct larch_epoch *e,
    struct device *d)
{
	const struct larch_seat *seat = larch_epoch_seat(e, d->info.id);
	struct invitation inv;
	int r, fits = 0;

	if (seat != NULL && account_serves(c, a, e) &&
	    (r = enrolment_fits(c, e, d, &seat->member, &fits)) != 0)
		return r;
	if (!fits)
		return call_refuse(c, LARCH_ERR_CONFLICT, "the document has a "
		    "wrong X or device key, or other logs than the enrolment");
	if ((r = store_invitation_of(c->store, d, &inv)) != 0 ||
	    (r = store_invitation_spend(c->store, &inv)) != 0 ||
	    (e->logs->count > 1 &&
	    (r = move_share(c, e, d, &seat->member)) != 0))
		return r;
	/* The invitation's row held the sealed archive key. */
	a->erased |= inv.account != 0;
	d->account = a->row.number;
	d->info.flags &= ~LARCH_DEVICE_ENROLLING;
	memcpy(d->info.commitment, seat->member.archive.commitment,
	    sizeof(d->info.commitment));
	return store_device_save(c->store, d);
}

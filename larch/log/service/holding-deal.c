/* SPDX-License-Identifier: ISC */
/* Says when a log may deal shares for a new list, and when it takes them. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "log.h"

#include "larch/log/service/account.h"
#include "larch/log/service/holding.h"
#include "larch/math/curve.h"
#include "larch/owner/succession.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* So many members cost the signer one request. */
#define DEVICES_A_REQUEST	2

#define refuse(c, ...)	call_refuse((c), LARCH_ERR_CONFLICT, __VA_ARGS__)

static int
is_dealt_to(const struct larch_member *m)
{
	return !(m->flags & LARCH_MEMBER_REVOKED);
}

/* The member whose x is dealt to this one. NULL if the list lacks it. */
static const struct larch_member *
giver_of(const struct larch_epoch *e, const struct larch_member *m)
{
	return larch_member_is_heir(m) && m == larch_epoch_heir(e) ?
	    larch_epoch_forebear(e, m) : m;
}

static int
check_list(struct call *c, const struct larch_epoch *e)
{
	const struct larch_list *list;
	const struct larch_member *m;

	if (larch_route_signer(c->request.route) != LARCH_BY_OWNER)
		return refuse(c, "only the owner can change the logs");
	if (e == NULL)
		return call_refuse(c, LARCH_ERR_NOT_FOUND,
		    "the log does not have that list");
	if (e->source == NULL || e->in_place)
		return refuse(c, "no shares are dealt for that list");
	list = &e->list->list;
	c->cost += list->count / DEVICES_A_REQUEST;
	for (m = list->members; m < list->members + list->count; m++) {
		if (giver_of(e, m) == NULL)
			return refuse(c, "the list replaces a device that it "
			    "does not have");
		if (is_dealt_to(m) && (!(m->flags & LARCH_MEMBER_KEYS) ||
		    !curve_is_point(m->share) ||
		    !curve_is_point(m->archive.point)))
			return refuse(c, "the list has a device with no X or "
			    "no A; revoke that device");
	}
	return 0;
}

/*
 * Begins a transaction, and finds the list's epoch in it. Call store_end() and
 * account_clear() afterwards, even if this fails.
 */
static int
begin(struct call *c, struct account *a, const u_char list[LARCH_HASH_LEN],
    const struct larch_epoch **e)
{
	int r;

	if ((r = account_begin(c, a)) != 0)
		return r;
	return check_list(c, *e = larch_ledger_epoch(&a->ledger, list));
}

static int
may_receive(struct call *c, const struct account *a,
    const struct larch_epoch *e)
{
	const struct larch_keeper k = store_keeper(c->store, a);
	const struct larch_list *list = &e->list->list;
	uint32_t i, active = 0;

	switch (larch_epoch_state(&k, e)) {
	case LARCH_EPOCH_PENDING:
		break;
	case LARCH_EPOCH_WAITING:
	case LARCH_EPOCH_SERVING:
		return refuse(c, "the log already has its shares for that "
		    "list, and never replaces them");
	default:
		return refuse(c, "the log takes no shares for that list");
	}
	for (i = 0; i < list->count; i++)
		active += is_dealt_to(&list->members[i]);
	if (active > c->service->limits.devices)
		return call_refuse(c, LARCH_ERR_QUOTA, "an account may have at "
		    "most %u devices", c->service->limits.devices);
	return 0;
}

static int
freezes(const struct larch_list *list, const u_char device[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < list->nfreezes; i++) {
		if (SAME(list->freezes[i].device, device))
			return 1;
	}
	return 0;
}

/* DB_NO_ROW unless the device has a share of the member's X in the source. */
static int
read_share(struct store *s, const struct larch_epoch *source,
    const struct device *d, const struct larch_member *m,
    u_char secret[LARCH_SCALAR_LEN])
{
	struct share share;
	int r, fits = 0;

	if (source->logs->count == 1) {
		if (d->armed && (r = store_device_fits(s, d, m, &fits)) != 0)
			return r;
		return fits ? store_device_share(s, d, secret) : DB_NO_ROW;
	}
	if ((r = store_share_get(s, d, source->list->id, &share)) != 0)
		return r;
	if ((fits = SAME(share.point, m->share)))
		memcpy(secret, share.secret, sizeof(share.secret));
	explicit_bzero(&share, sizeof(share));
	return fits ? 0 : DB_NO_ROW;
}

static int
deal_member(struct call *c, const struct account *a,
    const struct larch_epoch *e, const struct larch_member *m,
    u_char secret[LARCH_SCALAR_LEN])
{
	const struct larch_member *giver = giver_of(e, m);
	struct device d;
	char id[2 * LARCH_ID_LEN + 1];
	int r;

	sodium_bin2hex(id, sizeof(id), giver->id, sizeof(giver->id));
	if ((r = store_device_of(c->store, a->row.number, giver->id, 0,
	    &d)) == 0)
		r = read_share(c->store, e->source, &d, giver, secret);
	if (r == DB_NO_ROW)
		return refuse(c, "the log has no share of device %s", id);
	/* The span that the restore lost may have held its revocation. */
	if (r == 0 && giver == m && (d.info.flags & LARCH_DEVICE_RESTORED) &&
	    !freezes(&e->list->list, m->id))
		return refuse(c, "device %s has not been named since the log "
		    "was restored; revoke it, or run \"ssh-larch approve "
		    "--owner --restored\"", id);
	return r;
}

/* Checks that the log may deal. Unless "out" is NULL, it gets the shares. */
static int
may_deal(struct call *c, const struct account *a, const struct larch_epoch *e,
    struct holding_member *out)
{
	const struct larch_keeper k = store_keeper(c->store, a);
	const struct larch_list *list = &e->list->list;
	u_char unused[LARCH_SCALAR_LEN];
	const char *fault;
	uint32_t i;
	int r = 0;

	if (!account_serves(c, a, e->source))
		return refuse(c, "the list is out of an epoch that does not "
		    "serve at this log");
	if (larch_epoch_is_locked(&k, e->source))
		return call_refuse(c, LARCH_ERR_RESTORED, "the log was "
		    "restored from a backup, and so does not deal");
	if ((fault = larch_change_carry_fault(e->source, list)) != NULL)
		return refuse(c, "%s", fault);
	for (i = 0; r == 0 && i < list->count; i++) {
		if (is_dealt_to(&list->members[i]))
			r = deal_member(c, a, e, &list->members[i],
			    out != NULL ? (out++)->share : unused);
	}
	explicit_bzero(unused, sizeof(unused));
	return r;
}

static void
describe(struct holding_deal *deal, const struct larch_epoch *e)
{
	const struct larch_list *list = &e->list->list;
	const struct larch_member *m, *heir = larch_epoch_heir(e);
	struct holding_member *out;

	memcpy(deal->list, e->list->id, sizeof(deal->list));
	larch_log_ids_of(&deal->from, e->source->logs);
	larch_log_ids_of(&deal->to, e->logs);
	if ((deal->members = sodium_allocarray(list->count + 1,
	    sizeof(*out))) == NULL)
		fatal_f("out of memory");
	for (m = list->members; m < list->members + list->count; m++) {
		if (!is_dealt_to(m))
			continue;
		out = memset(&deal->members[deal->count++], 0, sizeof(*out));
		memcpy(out->id, m->id, sizeof(out->id));
		memcpy(out->point, giver_of(e, m)->share, sizeof(out->point));
		if (m == heir) {
			deal->heir = out;
			memcpy(deal->heir_point, m->share, sizeof(m->share));
		}
	}
}

int
holding_deal_begin(struct call *c, const u_char list[LARCH_HASH_LEN],
    int dealer, struct holding_deal *deal)
{
	const u_char *log = c->store->keyring->log_id;
	const struct larch_epoch *e;
	struct account a = { 0 };
	int r;

	memset(deal, 0, sizeof(*deal));
	if ((r = begin(c, &a, list, &e)) == 0) {
		describe(deal, e);
		if (!dealer || larch_logs_find(e->logs, log) != -1)
			r = may_receive(c, &a, e);
		if (r == 0 && dealer)
			r = may_deal(c, &a, e, deal->members);
	}
	account_clear(&a);
	return store_end(c->store, r);
}

int
holding_deal_release(struct call *c, const u_char list[LARCH_HASH_LEN])
{
	const struct larch_epoch *e;
	struct account a = { 0 };
	int r;

	if ((r = begin(c, &a, list, &e)) == 0)
		r = may_deal(c, &a, e, NULL);
	account_clear(&a);
	return store_end(c->store, r);
}

/*
 * Makes sure that no row has this as its id or its key. The member's own
 * enrolment may have been finished at the other logs alone, and then gives way.
 */
static int
vacate(struct call *c, const struct account *a, const u_char id[LARCH_ID_LEN])
{
	struct invitation inv;
	struct device d;
	int r;

	if ((r = store_device_named(c->store, id, &d)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (!(d.info.flags & LARCH_DEVICE_ENROLLING) ||
	    (d.account != 0 && d.account != a->row.number))
		return DB_DUPLICATE;
	if ((r = store_invitation_of(c->store, &d, &inv)) != 0)
		return r;
	return store_invitation_cancel(c->store, &inv);
}

/* Finds or makes the member's row. DB_DUPLICATE if another is in the way. */
static int
find_row(struct call *c, const struct account *a, const struct larch_member *m,
    struct device *d, uint32_t *rows)
{
	/* A device that is known by its id alone signs with that key. */
	const u_char *signer = (m->flags & LARCH_MEMBER_KEYS) ? m->signer :
	    m->id;
	int r;

	if ((r = store_device_of(c->store, a->row.number, m->id, 1, d)) == 0)
		return SAME(d->signer, signer) ? 0 : DB_DUPLICATE;
	if (r != DB_NO_ROW || (r = vacate(c, a, m->id)) != 0 ||
	    (r = vacate(c, a, signer)) != 0)
		return r;
	if (++*rows > LARCH_MAX_DEVICES)
		return call_refuse(c, LARCH_ERR_QUOTA, "an account may have at "
		    "most %u devices, revoked ones included",
		    LARCH_MAX_DEVICES);
	*d = (struct device){ .account = a->row.number };
	memcpy(d->signer, signer, sizeof(d->signer));
	memcpy(d->info.id, m->id, sizeof(d->info.id));
	memcpy(d->info.commitment, m->archive.commitment,
	    sizeof(d->info.commitment));
	memcpy(d->info.wrap, m->archive.wrap, sizeof(d->info.wrap));
	d->info.flags = is_dealt_to(m) ? 0 : LARCH_DEVICE_REVOKED;
	d->info.enrolled = c->exchange->now;
	return store_device_add(c->store, d, NULL);
}

/* "got" is NULL for a revoked member, whose row only tells it that it is. */
static int
install_member(struct call *c, const struct account *a,
    const struct larch_epoch *e, const struct larch_member *m,
    const struct holding_member *got, uint32_t *rows)
{
	struct share share;
	struct device d;
	int r;

	if ((r = find_row(c, a, m, &d, rows)) == DB_DUPLICATE)
		return got == NULL ? 0 : refuse(c, "another account at this "
		    "log has one of the list's devices");
	if (r != 0 || got == NULL)
		return r;
	larch_log_ids_of(&share.logs, e->logs);
	memcpy(share.archive, m->archive.point, sizeof(share.archive));
	memcpy(share.point, m->share, sizeof(share.point));
	memcpy(share.secret, got->share, sizeof(share.secret));
	r = store_share_add(c->store, &d, e->list->id, &share);
	explicit_bzero(&share, sizeof(share));
	return r;
}

/* Following the ledger then erases those that a statement has revoked since. */
static int
install(struct call *c, struct account *a, const struct larch_epoch *e,
    const struct holding_deal *deal, const u_char transcript[LARCH_HASH_LEN])
{
	const struct larch_list *list = &e->list->list;
	const struct holding_member *got = deal->members;
	const struct larch_member *m;
	struct holding_row h = { 0 };
	struct device *devices;
	uint32_t rows;
	int r;

	r = store_devices(c->store, a->row.number, &devices, &rows);
	free(devices);
	for (m = list->members; r == 0 && m < list->members + list->count; m++)
		r = install_member(c, a, e, m, is_dealt_to(m) ? got++ : NULL,
		    &rows);
	memcpy(h.transcript, transcript, sizeof(h.transcript));
	if (r != 0 || (r = store_holding_add(c->store, a->row.number,
	    e->list->id, &h)) != 0)
		return r;
	return store_follow(c->store, a, NULL);
}

int
holding_deal_install(struct call *c, const struct holding_deal *deal,
    const u_char transcript[LARCH_HASH_LEN])
{
	const struct larch_epoch *e;
	struct account a = { 0 };
	int r;

	if ((r = begin(c, &a, deal->list, &e)) == 0 &&
	    (r = may_receive(c, &a, e)) == 0)
		r = install(c, &a, e, deal, transcript);
	account_clear(&a);
	if ((r = store_end(c->store, r)) == 0)
		db_scrub(c->store->db);
	return r;
}

void
holding_deal_clear(struct holding_deal *deal)
{
	sodium_free(deal->members);
	memset(deal, 0, sizeof(*deal));
}

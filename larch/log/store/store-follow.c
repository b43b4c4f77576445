/* SPDX-License-Identifier: ISC */
/* Makes an account's holdings, keys, lock and invitations follow its ledger. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/store/store-follow.h"
#include "larch/log/store/store-watch.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* More epochs than this with different keys cannot be an honest owner's. */
#define MAX_OWNERS	64

struct follower {
	struct store *store;
	struct account *account;
	uint64_t number;
	struct kept_epoch *kept;
	uint32_t nkept, nserving;
};

struct larch_keeper
store_keeper(const struct store *s, const struct account *a)
{
	return (struct larch_keeper){
		.ledger = &a->ledger,
		.log = s->keyring->log_id,
		.nholdings = a->nholdings,
		.holdings = a->holdings,
		.locked = a->row.locked != 0,
		.introduced = a->row.introduced != 0,
	};
}

static int
reload_holdings(struct follower *f)
{
	return store_holdings(f->store, f->number, &f->account->holdings,
	    &f->account->nholdings);
}

static int
has_holding(const struct account *a, const struct larch_epoch *e)
{
	uint32_t i;

	for (i = 0; i < a->nholdings; i++) {
		if (SAME(a->holdings[i].list, e->list->id))
			return 1;
	}
	return 0;
}

/*
 * A restore can make a log forget a dealing and take another for the same list.
 * Its shares then do not fit those of the logs that the switch names.
 */
static int
begin_serving(struct follower *f, const struct larch_epoch *e)
{
	struct holding_row h;
	int r;

	if ((r = store_holding_get(f->store, f->number, e->list->id,
	    &h)) != 0 || h.serves)
		return r;
	if (e->entry == NULL || e->logs->count == 1 ||
	    SAME(h.transcript, e->entry->to.transcript))
		return store_holding_serve(f->store, f->number, e->list->id);
	return store_holding_discard(f->store, f->number, e->list->id);
}

static int
follow_holdings(struct follower *f)
{
	const struct larch_holding *h;
	const struct larch_epoch *e;
	struct larch_keeper k;
	enum larch_epoch_state state;
	int r;

	if ((r = reload_holdings(f)) != 0 || f->account->nholdings == 0)
		return r;
	k = store_keeper(f->store, f->account);
	for (h = k.holdings; r == 0 && h < k.holdings + k.nholdings; h++) {
		if (h->erased ||
		    (e = larch_ledger_epoch(k.ledger, h->list)) == NULL)
			continue;
		if ((state = larch_epoch_state(&k, e)) == LARCH_EPOCH_SERVING)
			r = begin_serving(f, e);
		else if (larch_state_is_gone(state))
			r = store_holding_erase(f->store, f->number, h->list);
	}
	return r != 0 ? r : reload_holdings(f);
}

static void
find_kept(struct follower *f)
{
	const struct larch_keeper k = store_keeper(f->store, f->account);
	const struct larch_epoch *e;
	enum larch_epoch_state state;

	for (e = k.ledger->epochs; e != NULL; e = e->next) {
		if (larch_state_is_gone(state = larch_epoch_state(&k, e)))
			continue;
		f->kept = xreallocarray(f->kept, f->nkept + 1,
		    sizeof(*f->kept));
		f->kept[f->nkept++] = (struct kept_epoch){ e,
		    state == LARCH_EPOCH_SERVING,
		    larch_epoch_is_locked(&k, e) };
		f->nserving += state == LARCH_EPOCH_SERVING;
	}
}

/*
 * An epoch with no holding has the account's lock. Such a one must keep it when
 * the account unlocks, or the log could give receipts for two rival switches.
 */
static int
keep_old_locks(struct follower *f)
{
	static const struct holding_row old = { .erased = 1, .locked = 1 };
	const struct larch_keeper k = store_keeper(f->store, f->account);
	const struct larch_epoch *e;
	int r = 0;

	for (e = k.ledger->epochs; r == 0 && e != NULL; e = e->next) {
		if (!has_holding(f->account, e) &&
		    larch_epoch_state(&k, e) == LARCH_EPOCH_ERASED)
			r = store_holding_add(f->store, f->number, e->list->id,
			    &old);
	}
	return r != 0 ? r : reload_holdings(f);
}

/*
 * Shares that were dealt since the restore came with every stop that their
 * dealers knew. Once only such shares serve, the restore has left no doubt.
 */
static int
follow_lock(struct follower *f)
{
	struct account_row *row = &f->account->row;
	uint32_t i, dealt = 0, locked = 0;
	uint64_t marked;
	int r;

	if (row->restored == 0 || f->nserving == 0)
		return 0;
	for (i = 0; i < f->nkept; i++) {
		if (!f->kept[i].serves)
			continue;
		dealt += has_holding(f->account, f->kept[i].epoch);
		locked += f->kept[i].locked;
	}
	if (locked == f->nserving)
		row->locked = 1;
	if (dealt != f->nserving)
		return 0;
	if ((r = store_holdings_restored(f->store, f->number, &marked)) != 0 ||
	    marked != 0 || (row->locked && (r = keep_old_locks(f)) != 0))
		return r;
	row->locked = 0;
	return store_devices_release(f->store, f->number);
}

static int
note_key(struct follower *f, const struct larch_epoch *e)
{
	u_char id[LARCH_ID_LEN];

	larch_key_id(e->key, id);
	return store_owner_note(f->store, f->number, id, 0);
}

/*
 * The keys of held epochs are noted too, so that the log never denies them. So
 * is the key that dealt one, as another may have introduced the account.
 */
static int
note_owners(struct follower *f)
{
	const struct larch_keeper k = store_keeper(f->store, f->account);
	const struct larch_epoch *e;
	uint32_t i;
	int r;

	r = store_owner_note(f->store, f->number, f->account->row.owner, 0);
	for (i = 0; r == 0 && i < f->nkept; i++) {
		e = f->kept[i].epoch;
		if (larch_epoch_state(&k, e) == LARCH_EPOCH_PENDING)
			continue;
		if ((r = note_key(f, e)) == 0 && !f->kept[i].serves)
			r = note_key(f, e->source);
	}
	return r;
}

/* The row gets the highest epoch's key. No key is active in two accounts. */
static int
follow_owners(struct follower *f)
{
	const struct larch_keeper k = store_keeper(f->store, f->account);
	const struct larch_epoch *epochs[MAX_OWNERS];
	struct account_row *row = &f->account->row, other;
	u_char id[LARCH_ID_LEN];
	u_int n = larch_change_owners(epochs, MAX_OWNERS, &k, row->owner);
	int r;

	if ((r = store_owners_retire(f->store, f->number)) != 0 ||
	    (r = note_owners(f)) != 0 ||
	    (r = store_watch_follow(f->store, f->number, epochs, n)) != 0)
		return r;
	while (n-- > 0) {
		larch_key_id(epochs[n]->key, id);
		r = store_account_find(f->store, id, &other);
		if (r == 0 && other.number != f->number)
			continue;
		if ((r != 0 && r != DB_NO_ROW) ||
		    (r = store_owner_note(f->store, f->number, id, 1)) != 0)
			return r;
		memcpy(row->owner, id, sizeof(id));
	}
	return 0;
}

static int
is_invited(const struct follower *f, const u_char id[LARCH_ID_LEN])
{
	const struct larch_seat *seat;
	uint32_t i;

	for (i = 0; i < f->nkept; i++) {
		if (f->kept[i].serves &&
		    (seat = larch_epoch_seat(f->kept[i].epoch, id)) != NULL &&
		    seat->invite != NULL &&
		    !(seat->member.flags & LARCH_MEMBER_REVOKED))
			return 1;
	}
	return 0;
}

/* An invitation ends with its epoch, or when its device is revoked. */
static int
follow_invitations(struct follower *f)
{
	struct invitation inv = { 0 };
	int r;

	while ((r = store_invitation_next(f->store, f->number, &inv)) == 0) {
		if (!is_invited(f, inv.id) &&
		    (r = store_invitation_cancel(f->store, &inv)) != 0)
			return r;
	}
	return r == DB_NO_ROW ? 0 : r;
}

static int
follow_account(struct follower *f)
{
	struct account *a = f->account;
	struct larch_keeper k;
	int r;

	if (a->ledger.first == NULL)
		return store_account_save(f->store, &a->row);
	if ((r = follow_holdings(f)) != 0)
		return r;
	find_kept(f);
	a->followed += f->nkept;
	if ((r = follow_lock(f)) != 0 || (r = follow_owners(f)) != 0 ||
	    (r = follow_invitations(f)) != 0)
		return r;
	k = store_keeper(f->store, a);
	a->row.changing = larch_change_is_open(&k);
	a->row.idle = f->nserving == 0;
	return store_account_save(f->store, &a->row);
}

static int
follow_device(struct follower *f, const u_char id[LARCH_ID_LEN])
{
	struct device d;
	int r;

	if ((r = store_device_of(f->store, f->number, id, 1, &d)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	f->account->followed += f->nkept > 0 ? f->nkept : 1;
	return store_follow_device(f->store, &d, f->kept, f->nkept);
}

static int
follow_devices(struct follower *f)
{
	struct device *list;
	uint32_t i, count;
	int r;

	r = store_devices(f->store, f->number, &list, &count);
	for (i = 0; r == 0 && i < count; i++)
		r = follow_device(f, list[i].info.id);
	free(list);
	return r;
}

int
store_follow_account(struct store *s, struct account *a)
{
	struct follower f = { .store = s, .account = a,
	    .number = a->row.number };
	int r = follow_account(&f);

	free(f.kept);
	return r;
}

int
store_follow(struct store *s, struct account *a, const u_char *device)
{
	struct follower f = { .store = s, .account = a,
	    .number = a->row.number };
	int r;

	if ((r = follow_account(&f)) == 0 && a->ledger.first != NULL)
		r = device == NULL ? follow_devices(&f) :
		    follow_device(&f, device);
	free(f.kept);
	return r;
}

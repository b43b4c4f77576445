/* SPDX-License-Identifier: ISC */
/* Finds the devices that an account's standing may name as stopped. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/service/stops.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* So many rows or revoked seats cost the signer one request. */
#define DEVICES_A_REQUEST	16

struct search {
	const struct account *account;
	struct larch_keeper keeper;
	struct device *rows;
	uint32_t nrows;
	struct share_name *leftovers;
	uint32_t nleftovers, nseats;
	struct larch_standing *out;
};

static int
revokes(const struct larch_epoch *e, const u_char id[LARCH_ID_LEN])
{
	const struct larch_seat *seat = larch_epoch_seat(e, id);

	return seat != NULL && (seat->member.flags & LARCH_MEMBER_REVOKED);
}

/* Keeps the shares that should have been erased, which is normally none. */
static void
keep_leftovers(struct search *s, uint32_t count)
{
	const struct larch_epoch *e;
	uint32_t i;

	for (i = 0; i < count; i++) {
		e = larch_ledger_epoch(&s->account->ledger,
		    s->leftovers[i].epoch);
		if (e != NULL && revokes(e, s->leftovers[i].device))
			s->leftovers[s->nleftovers++] = s->leftovers[i];
	}
}

/* A row may have x for one epoch while a waiting epoch revokes it. */
static int
needs_x(const struct search *s, const struct device *d)
{
	const struct larch_epoch *e;

	if (d->info.flags & LARCH_DEVICE_REVOKED)
		return 0;
	for (e = s->account->ledger.epochs; e != NULL; e = e->next) {
		if (e->logs->count == 1 && !revokes(e, d->info.id) &&
		    larch_epoch_state(&s->keeper, e) == LARCH_EPOCH_SERVING)
			return 1;
	}
	return 0;
}

/* A device with no row never joined, or a restore lost it. It has no share. */
static void
add(struct search *s, const u_char id[LARCH_ID_LEN])
{
	uint32_t i;

	if (s->out->nstops == LARCH_MAX_DEVICES ||
	    larch_standing_stops(s->out, id))
		return;
	for (i = 0; i < s->nleftovers; i++) {
		if (SAME(s->leftovers[i].device, id))
			return;
	}
	for (i = 0; i < s->nrows; i++) {
		if (SAME(s->rows[i].info.id, id) && s->rows[i].armed &&
		    !needs_x(s, &s->rows[i]))
			return;
	}
	memcpy(s->out->stops[s->out->nstops++], id, LARCH_ID_LEN);
}

static void
add_seats(struct search *s, enum larch_epoch_state state)
{
	const struct larch_epoch *e;
	uint32_t i;

	for (e = s->account->ledger.epochs; e != NULL; e = e->next) {
		if (larch_epoch_state(&s->keeper, e) != state)
			continue;
		for (i = 0; i < e->nseats; i++) {
			if (!(e->seats[i].member.flags & LARCH_MEMBER_REVOKED))
				continue;
			add(s, e->seats[i].member.id);
			s->nseats++;
		}
	}
}

/* The order keeps a list that was never dealt from crowding out real stops. */
int
stops_find(struct call *c, const struct account *a, struct larch_standing *out)
{
	struct search s = { .account = a, .out = out,
	    .keeper = store_keeper(c->store, a) };
	uint32_t i, nshares;
	int r;

	if ((r = store_devices(c->store, a->row.number, &s.rows,
	    &s.nrows)) != 0 || (r = store_share_names(c->store, a->row.number,
	    &s.leftovers, &nshares)) != 0)
		goto out;
	keep_leftovers(&s, nshares);
	out->stops = xcalloc(LARCH_MAX_DEVICES, sizeof(*out->stops));
	for (i = 0; i < s.nrows; i++) {
		if (s.rows[i].info.flags & LARCH_DEVICE_REVOKED)
			add(&s, s.rows[i].info.id);
	}
	add_seats(&s, LARCH_EPOCH_SERVING);
	add_seats(&s, LARCH_EPOCH_WAITING);
	add_seats(&s, LARCH_EPOCH_PENDING);
	c->cost += (s.nrows + s.nseats) / DEVICES_A_REQUEST;
 out:
	free(s.rows);
	free(s.leftovers);
	return r;
}

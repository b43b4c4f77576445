/* SPDX-License-Identifier: ISC */
/* Makes the owner's statements about devices, and checks that they act. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "larch/device/order.h"

static int
disobeyed(struct larch_session *s, const char *what)
{
	return larch_fail(s->client.notice, "WARNING: the log at %s has not "
	    "confirmed that %s. Run the command again, and ask its operator.",
	    s->code.logs.log[0].url, what);
}

/* Returns NULL, with a notice, if no statement can name the device. */
static const struct larch_seat *
address(struct larch_session *s, struct larch_document *d,
    const u_char id[LARCH_ID_LEN])
{
	const struct larch_epoch *e = s->mirror.ledger.current;
	const struct larch_seat *seat;

	memcpy(d->device, id, sizeof(d->device));
	if (e != NULL && (seat = larch_epoch_seat(e, id)) != NULL)
		return seat;
	larch_warn(s->client.notice, "The owner never signed for that device, "
	    "so nothing can be ordered for it. Ask the operator of the log at "
	    "%s why it is there.", s->code.logs.log[0].url);
	return NULL;
}

static int
is_revoked(const struct larch_seat *seat)
{
	return seat != NULL && (seat->member.flags & LARCH_MEMBER_REVOKED);
}

/* The stop must be obeyed now, and hold in any epoch that may yet serve. */
static int
is_stopped(const struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_ledger *l = &s->mirror.ledger;
	const struct larch_owned *o = larch_session_device(s, id);
	const struct larch_epoch *e;

	for (e = l->epochs; e != NULL; e = e->next) {
		if (!larch_standing_is_gone(&s->mirror.standing, e->list->id) &&
		    !is_revoked(larch_epoch_seat(e, id)))
			return 0;
	}
	return s->mirror.fault == NULL && o != NULL &&
	    !(o->faults & LARCH_OWNED_UNSTOPPED) &&
	    larch_standing_stops(&s->mirror.standing, id);
}

int
larch_order_revoke(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	struct larch_document d = { .type = LARCH_DOC_REVOKE };
	const struct larch_seat *seat;
	int r;

	if ((seat = address(s, &d, id)) == NULL)
		return -1;
	r = is_revoked(seat) ? larch_session_flush(s) :
	    larch_session_state(s, &d);
	if (r == 0 && (is_stopped(s, d.device) ||
	    disobeyed(s, "it has stopped the device") == 0))
		return 0;
	return larch_fail(s->client.notice, "The revocation is not complete: "
	    "the device's keys may still sign. If it was stolen, remove its "
	    "keys from your servers.");
}

/* The counter is the time, so a limit that a restore lost cannot beat it. */
static uint32_t
next_counter(const struct larch_session *s, const struct larch_seat *seat)
{
	const uint32_t highest = UINT32_MAX - LARCH_MAX_DOCUMENTS;
	uint32_t last = seat->limit == NULL ? 0 : seat->limit->limit.counter;
	const struct larch_seat *saved;
	const struct larch_epoch *e;
	int64_t now = time(NULL);

	/* A lost limit may have been signed while the clock was ahead. */
	for (e = s->papers.ledger.epochs; e != NULL; e = e->next) {
		saved = larch_epoch_seat(e, seat->member.id);
		if (saved != NULL && saved->limit != NULL &&
		    saved->limit->limit.counter > last &&
		    saved->limit->limit.counter <= highest)
			last = saved->limit->limit.counter;
	}
	return now > last && now <= highest ? now : last + 1;
}

int
larch_order_limit(struct larch_session *s, const u_char id[LARCH_ID_LEN],
    uint32_t hourly)
{
	struct larch_document d = { .type = LARCH_DOC_LIMIT };
	const struct larch_seat *seat;
	const struct larch_owned *o;

	if ((seat = address(s, &d, id)) == NULL)
		return -1;
	d.limit.counter = next_counter(s, seat);
	d.limit.hourly = hourly;
	if (larch_session_state(s, &d) != 0)
		return -1;
	if ((o = larch_session_device(s, d.device)) == NULL ||
	    o->member.hourly_limit != hourly || o->info.hourly_limit != hourly)
		return disobeyed(s, "this limit is in force");
	return 0;
}

int
larch_order_approve(struct larch_session *s, const u_char id[LARCH_ID_LEN],
    const u_char batch[LARCH_HASH_LEN])
{
	struct larch_document d = { .type = LARCH_DOC_APPROVE };

	if (address(s, &d, id) == NULL)
		return -1;
	memcpy(d.approve.batch, batch, sizeof(d.approve.batch));
	memcpy(d.approve.restore, s->mirror.standing.restore,
	    sizeof(d.approve.restore));
	return larch_session_state(s, &d);
}

/* Does this machine's device know of a revocation that the owner signed? */
static int
was_revoked(const struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_epoch *e;

	for (e = s->papers.ledger.epochs; e != NULL; e = e->next) {
		if (larch_session_trusts(s, e) &&
		    is_revoked(larch_epoch_seat(e, id)))
			return 1;
	}
	return 0;
}

/* The limit in a pinned epoch that the log has lost, if it is the tighter. */
static uint32_t
lost_limit(const struct larch_session *s, const struct larch_member *m)
{
	const struct larch_epoch *e = s->papers.epoch;
	const struct larch_seat *seat;

	if (!s->mirror.standing.locked || !larch_session_trusts(s, e) ||
	    larch_ledger_epoch(&s->mirror.ledger, e->list->id) ==
	    s->mirror.ledger.current ||
	    (seat = larch_epoch_seat(e, m->id)) == NULL ||
	    (m->hourly_limit != 0 &&
	    m->hourly_limit <= seat->member.hourly_limit))
		return 0;
	return seat->member.hourly_limit;
}

int
larch_order_recall(struct larch_session *s)
{
	struct larch_member m;
	uint32_t i, hourly;

	/* An order renews the array, but a device keeps its place in it. */
	for (i = 0; i < s->count; i++) {
		m = s->devices[i].member;
		if (s->devices[i].faults & LARCH_OWNED_UNLISTED ||
		    m.flags & LARCH_MEMBER_REVOKED)
			continue;
		if (was_revoked(s, m.id)) {
			if (larch_order_revoke(s, m.id) != 0)
				return -1;
		} else if (!(s->devices[i].faults & LARCH_OWNED_HIDDEN) &&
		    (hourly = lost_limit(s, &m)) != 0 &&
		    larch_order_limit(s, m.id, hourly) != 0)
			return -1;
	}
	return 0;
}

/* Counts the devices that the log shows as neither frozen nor revoked. */
static uint32_t
count_signing(const struct larch_session *s)
{
	const struct larch_owned *o;
	uint32_t n = 0;

	for (o = s->devices; o < s->devices + s->count; o++)
		n += !(o->faults & LARCH_OWNED_HIDDEN) && !(o->info.flags &
		    (LARCH_DEVICE_RESTORED | LARCH_DEVICE_REVOKED));
	return n;
}

static int
is_frozen(const struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_owned *o = larch_session_device(s, id);

	return o == NULL || (o->info.flags & LARCH_DEVICE_RESTORED);
}

int
larch_order_open(struct larch_session *s, u_char (*ids)[LARCH_ID_LEN],
    uint32_t count)
{
	struct larch_document d = {
		.type = LARCH_DOC_OPEN,
		.open = { .count = count, .devices = ids }
	};
	uint32_t i, expected = count_signing(s);

	for (i = 0; i < count; i++)
		expected += is_frozen(s, ids[i]);
	memcpy(d.open.log, s->code.logs.log[0].id, sizeof(d.open.log));
	memcpy(d.open.restore, s->mirror.standing.restore,
	    sizeof(d.open.restore));
	if (larch_session_state(s, &d) != 0)
		return -1;
	if (s->mirror.standing.locked)
		return disobeyed(s, "it has unlocked the account");
	for (i = 0; i < count; i++) {
		if (is_frozen(s, ids[i]))
			return disobeyed(s, "those devices can sign again");
	}
	if (count_signing(s) > expected)
		return disobeyed(s, "the other devices stay frozen");
	return 0;
}

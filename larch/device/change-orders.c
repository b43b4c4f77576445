/* SPDX-License-Identifier: ISC */
/* Signs the stops and limits of the epochs that a change erases once more. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/device/change-orders.h"
#include "larch/device/watch-grant.h"
#include "larch/owner/watch.h"

const struct larch_freeze *
larch_change_freeze_of(const struct larch_epoch *e,
    const u_char device[LARCH_ID_LEN], enum larch_freeze_reason reason)
{
	uint32_t i;

	for (i = 0; i < e->nfreezes; i++) {
		if (e->freezes[i].reason == reason &&
		    memcmp(e->freezes[i].device, device, LARCH_ID_LEN) == 0)
			return &e->freezes[i];
	}
	return NULL;
}

static int
sign_in(const struct larch_change *c, const struct larch_epoch *e,
    struct larch_document *d)
{
	struct sshbuf *b = sshbuf_new();
	int r;

	memcpy(d->epoch, e->list->id, sizeof(d->epoch));
	if ((r = b == NULL ? SSH_ERR_ALLOC_FAIL : larch_document_sign(b, d,
	    &larch_change_keys(c, e)->key, NULL)) != 0)
		r = larch_fail(c->session->notice, "Cannot sign a statement: "
		    "%s.", larch_err(r));
	else
		r = larch_session_offer(c->session, b);
	sshbuf_free(b);
	return r;
}

/* Of two epochs that knew nothing of each other, the tighter limit holds. */
static int
limit_wins(const struct larch_document *d, const struct larch_epoch *from,
    const struct larch_epoch *to)
{
	const struct larch_seat *seat = larch_epoch_seat(to, d->device);
	uint32_t old = seat->member.hourly_limit, hourly = d->limit.hourly;

	if (larch_epoch_seat(from, d->device)->limit != d || hourly == old ||
	    (seat->limit != NULL &&
	    seat->limit->limit.counter >= d->limit.counter))
		return 0;
	return from == to->source || (hourly != 0 && (old == 0 ||
	    hourly < old));
}

/* A revocation is for good. The rest may have been lifted in a later epoch. */
static int
is_lacking(const struct larch_change *c, const struct larch_document *d,
    const struct larch_epoch *to)
{
	const struct larch_session *s = c->session;
	const struct larch_epoch *from;
	const struct larch_seat *seat;

	if ((d->type != LARCH_DOC_REVOKE && d->type != LARCH_DOC_FREEZE &&
	    d->type != LARCH_DOC_LIMIT) ||
	    (from = larch_ledger_epoch(&s->survey.ledger, d->epoch)) == to ||
	    !larch_change_obeys(c, from) ||
	    (seat = larch_epoch_seat(to, d->device)) == NULL ||
	    (seat->member.flags & LARCH_MEMBER_REVOKED))
		return 0;
	if (d->type == LARCH_DOC_REVOKE)
		return 1;
	if (!larch_epoch_is_live(from))
		return 0;
	if (d->type == LARCH_DOC_LIMIT)
		return limit_wins(d, from, to);
	return larch_change_freeze_of(from, d->device, d->freeze) != NULL &&
	    larch_change_freeze_of(to, d->device, d->freeze) == NULL;
}

/*
 * A sole log remembers in its own rows which devices an opening left frozen.
 * Other logs can learn that only from a statement.
 */
static int
freeze_unnamed(const struct larch_change *c, const struct larch_epoch *to)
{
	const struct larch_session *s = c->session;
	const struct larch_owned *o;
	const struct larch_seat *seat;
	int count = 0;

	for (o = s->devices; o < s->devices + s->count; o++) {
		struct larch_document d = {
			.type = LARCH_DOC_FREEZE, .freeze = LARCH_FREEZE_OPENING
		};

		if (!(o->info.flags & LARCH_DEVICE_RESTORED) ||
		    (seat = larch_epoch_seat(to, o->info.id)) == NULL ||
		    (seat->member.flags &
		    (LARCH_MEMBER_REVOKED | LARCH_MEMBER_FROZEN)))
			continue;
		memcpy(d.device, o->info.id, sizeof(d.device));
		if (sign_in(c, to, &d) != 0)
			return -1;
		count++;
	}
	return count;
}

int
larch_change_carry_orders(const struct larch_change *c,
    const struct larch_epoch *to)
{
	const struct larch_session *s = c->session;
	const struct larch_ledger *l = &s->survey.ledger;
	uint32_t i, known = l->count;
	struct larch_document d;
	int count = 0;

	if (!c->in_place && s->epoch->logs->count == 1 &&
	    (count = freeze_unnamed(c, to)) == -1)
		return -1;
	/* New logs get no statement of an earlier epoch, so repeat this one. */
	if (to != s->epoch && to->watch == NULL &&
	    larch_epoch_watch(to) != NULL) {
		if (larch_watch_offer(c->session, to, &d) != 0)
			return -1;
		count++;
	}
	for (i = 0; i < known; i++) {
		if (!is_lacking(c, l->documents[i], to))
			continue;
		d = *l->documents[i];
		d.bytes = NULL;
		if (sign_in(c, to, &d) != 0)
			return -1;
		count++;
	}
	return count;
}

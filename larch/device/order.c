/* SPDX-License-Identifier: ISC */
/* Makes the owner's statements about devices, and checks that they act. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/device/completion.h"
#include "larch/device/order.h"
#include "larch/owner/succession.h"

/* How often to sign again for lists that appear while an order is spread. */
#define MAX_TRIES	3

static int
disobeyed(struct larch_session *s, const char *what)
{
	return larch_fail(s->notice, "WARNING: the log at %s has not "
	    "confirmed that %s. Run the command again, and ask its operator.",
	    larch_session_log(s, 0)->log.url, what);
}

/* Returns NULL, with a notice, if no statement can name the device. */
static const struct larch_seat *
address(struct larch_session *s, struct larch_document *d,
    const u_char id[LARCH_ID_LEN])
{
	const struct larch_seat *seat;

	memcpy(d->device, id, sizeof(d->device));
	if ((seat = larch_epoch_seat(s->epoch, id)) != NULL)
		return seat;
	larch_warn(s->notice, "The owner never signed for that device, "
	    "so nothing can be ordered for it. Ask the operator of the log at "
	    "%s why it is there.", larch_session_log(s, 0)->log.url);
	return NULL;
}

static int
is_revoked(const struct larch_seat *seat)
{
	return seat != NULL && (seat->member.flags & LARCH_MEMBER_REVOKED);
}

static uint32_t
highest_counter(const struct larch_ledger *l, const u_char id[LARCH_ID_LEN],
    uint32_t last, uint32_t highest)
{
	const struct larch_seat *seat;
	const struct larch_epoch *e;

	for (e = l->epochs; e != NULL; e = e->next) {
		seat = larch_epoch_seat(e, id);
		if (seat != NULL && seat->limit != NULL &&
		    seat->limit->limit.counter > last &&
		    seat->limit->limit.counter <= highest)
			last = seat->limit->limit.counter;
	}
	return last;
}

/* The counter is the time, so a limit that a restore lost cannot beat it. */
static uint32_t
next_counter(const struct larch_session *s, const struct larch_seat *seat)
{
	const uint32_t highest = UINT32_MAX - LARCH_MAX_DOCUMENTS;
	uint32_t last = seat->limit == NULL ? 0 : seat->limit->limit.counter;
	int64_t now = time(NULL);

	/* A lost limit may have been signed while the clock was ahead. */
	last = highest_counter(&s->papers.ledger, seat->member.id, last,
	    highest);
	return now > last && now <= highest ? now : last + 1;
}

static int
has_freeze(const struct larch_epoch *e, const struct larch_document *d)
{
	uint32_t i;

	for (i = 0; i < e->nfreezes; i++) {
		if (memcmp(e->freezes[i].device, d->device,
		    LARCH_ID_LEN) == 0 &&
		    e->freezes[i].reason == d->freeze)
			return 1;
	}
	return 0;
}

/*
 * A statement in its source overtakes a list in place, so that needs none. The
 * session's own epoch always gets a limit, as one that is signed anew also
 * replaces any that a log has lost.
 */
static int
lacks_order(const struct larch_session *s, const struct larch_epoch *e,
    const struct larch_document *d)
{
	const struct larch_seat *seat = larch_epoch_seat(e, d->device);

	if (seat == NULL || (e != s->epoch && (is_revoked(seat) ||
	    !larch_epoch_matters(s->epoch, e) ||
	    (e->in_place && !larch_epoch_is_switched(e)) ||
	    larch_survey_owner(&s->survey, e->key) == NULL ||
	    s->survey.sole != NULL || larch_survey_is_gone(&s->survey, e))))
		return 0;
	if (d->type == LARCH_DOC_LIMIT)
		return e == s->epoch ||
		    seat->member.hourly_limit != d->limit.hourly;
	return d->type == LARCH_DOC_FREEZE ? !has_freeze(e, d) :
	    !is_revoked(seat);
}

/*
 * With several logs, each that refuses the offer is named by the report. The
 * statement stays in the ledger, for the refresh and the papers to carry.
 */
static int
order_in(struct larch_session *s, const struct larch_epoch *e,
    struct larch_document *d)
{
	struct sshbuf *b;
	int r;

	if ((b = sshbuf_new()) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	if (d->type == LARCH_DOC_LIMIT)
		d->limit.counter = next_counter(s,
		    larch_epoch_seat(e, d->device));
	if ((r = larch_session_sign_in(s, e, d, b)) == 0) {
		if (s->survey.sole != NULL)
			r = larch_session_spread(s, b);
		else if ((r = larch_session_add(s, b)) == 0)
			larch_survey_offer(&s->survey,
			    larch_ledger_find(&s->survey.ledger, d->id));
	}
	sshbuf_free(b);
	return r;
}

static int
order_in_each(struct larch_session *s, struct larch_document *d)
{
	const struct larch_epoch *e;

	if (lacks_order(s, s->epoch, d) && order_in(s, s->epoch, d) != 0)
		return -1;
	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (e != s->epoch && lacks_order(s, e, d) &&
		    order_in(s, e, d) != 0)
			return -1;
	}
	return 0;
}

/* Has the last refresh shown an epoch that still lacks the order? */
static int
is_lacking(const struct larch_session *s, const struct larch_document *d,
    const u_char signed_in[LARCH_HASH_LEN])
{
	const struct larch_epoch *e;

	if (memcmp(s->epoch->list->id, signed_in, LARCH_HASH_LEN) != 0)
		return 1;
	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (e != s->epoch && lacks_order(s, e, d))
			return 1;
	}
	return 0;
}

int
larch_order_everywhere(struct larch_session *s,
    const struct larch_document *order)
{
	struct larch_document d = *order;
	u_char epoch[LARCH_HASH_LEN];
	int tries = 0;

	if (s->survey.sole != NULL)
		return lacks_order(s, s->epoch, &d) ?
		    order_in(s, s->epoch, &d) : larch_session_flush(s);
	do {
		memcpy(epoch, s->epoch->list->id, sizeof(epoch));
		/* What the logs hold already must have reached their disks. */
		if (!lacks_order(s, s->epoch, &d))
			larch_survey_offer(&s->survey, NULL);
		if (order_in_each(s, &d) != 0 || larch_session_refresh(s) != 0)
			return -1;
	} while (++tries < MAX_TRIES && is_lacking(s, &d, epoch));
	return 0;
}

/* A sole log's failure is told in the caller's own words. */
static int
report(struct larch_session *s, int complete, const struct larch_notice *said,
    const char *what)
{
	if (!complete && s->survey.sole != NULL)
		return disobeyed(s, what);
	if (said->text[0] != '\0')
		larch_warn(s->notice, "%s", said->text);
	return complete ? 0 : -1;
}

int
larch_order_require_unreplaced(struct larch_session *s,
    const u_char id[LARCH_ID_LEN])
{
	const struct larch_member *m = larch_epoch_keyholder(s->epoch, id);
	char hex[2 * LARCH_ID_LEN + 1];

	if (m == NULL)
		return 0;
	return larch_fail(s->notice, "That device has been replaced, and its "
	    "keys now sign on device %s. If it is the keys that you mean, name "
	    "that device instead.", sodium_bin2hex(hex, sizeof(hex), m->id,
	    sizeof(m->id)));
}

static int
revoke_everywhere(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	struct larch_document d = { .type = LARCH_DOC_REVOKE };
	struct larch_notice said = { "" };
	struct larch_completion done;

	memcpy(d.device, id, sizeof(d.device));
	if (larch_order_everywhere(s, &d) != 0)
		return -1;
	return report(s, larch_completion_of_revocation(&done, &s->survey,
	    d.device, &said), &said, "it has stopped the device");
}

/* An heir in a list that may yet serve has shares of the same keys. */
static const struct larch_member *
waiting_heir(const struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_member *m;
	const struct larch_epoch *e;

	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (e != s->epoch && larch_epoch_matters(s->epoch, e) &&
		    !larch_survey_is_gone(&s->survey, e) &&
		    (m = larch_epoch_keyholder(e, id)) != NULL)
			return m;
	}
	return NULL;
}

static int
revoke_with_heirs(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_member *m;
	int tries, r = revoke_everywhere(s, id);

	for (tries = 0; (m = waiting_heir(s, id)) != NULL; tries++) {
		if (tries == MAX_TRIES ||
		    larch_order_require_unreplaced(s, id) != 0 ||
		    revoke_everywhere(s, m->id) != 0)
			return -1;
	}
	return r;
}

int
larch_order_revoke(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	struct larch_document d = { .type = LARCH_DOC_REVOKE };

	if (address(s, &d, id) == NULL ||
	    larch_order_require_unreplaced(s, d.device) != 0)
		return -1;
	if (revoke_with_heirs(s, d.device) == 0 &&
	    larch_order_require_unreplaced(s, d.device) == 0)
		return 0;
	return larch_fail(s->notice, "The revocation is not complete: the "
	    "device's keys may still sign. If it was stolen, remove its keys "
	    "from your servers.");
}

/* Another command may have set a limit that counts above this one. */
static int
shows_limit(const struct larch_session *s, const struct larch_document *d)
{
	const struct larch_owned *o = larch_session_device(s, d->device);

	return o != NULL && o->member.hourly_limit == d->limit.hourly &&
	    o->info.hourly_limit == d->limit.hourly;
}

int
larch_order_limit(struct larch_session *s, const u_char id[LARCH_ID_LEN],
    uint32_t hourly)
{
	struct larch_document d = { .type = LARCH_DOC_LIMIT };
	struct larch_notice said = { "" };
	struct larch_completion done;

	d.limit.hourly = hourly;
	if (address(s, &d, id) == NULL || larch_order_everywhere(s, &d) != 0)
		return -1;
	if (report(s, larch_completion_of_limit(&done, &s->survey, d.device,
	    &said) && shows_limit(s, &d), &said, "this limit is in force") == 0)
		return 0;
	return s->survey.sole != NULL ? -1 :
	    larch_fail(s->notice, "The change of the limit is not complete.");
}

int
larch_order_write_off(struct larch_session *s, const u_char log[LARCH_HASH_LEN])
{
	struct larch_document d = { .type = LARCH_DOC_DEPART };

	memcpy(d.depart.log, log, sizeof(d.depart.log));
	d.depart.through = larch_ledger_highest(&s->survey.ledger,
	    s->epoch)->list->list.number;
	if (larch_session_state(s, &d) != 0)
		return -1;
	return larch_session_require_quorum(s, d.id);
}

int
larch_order_approve(struct larch_session *s, const u_char id[LARCH_ID_LEN],
    const u_char batch[LARCH_HASH_LEN])
{
	struct larch_document d = { .type = LARCH_DOC_APPROVE };

	if (address(s, &d, id) == NULL)
		return -1;
	memcpy(d.approve.batch, batch, sizeof(d.approve.batch));
	memcpy(d.approve.restore,
	    larch_session_log(s, 0)->mirror.standing.restore,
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
		    is_revoked(larch_epoch_seat(e, id)) &&
		    !larch_epoch_replaces(e, id))
			return 1;
	}
	return 0;
}

/* After a lost replacement the old x is the only one, so it must not go. */
static int
freeze_if_replaced(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	struct larch_document d = {
		.type = LARCH_DOC_FREEZE, .freeze = LARCH_FREEZE_OWNER
	};
	const struct larch_epoch *e = s->papers.ledger.epochs;

	while (e != NULL && !(larch_session_trusts(s, e) &&
	    larch_epoch_is_switched(e) && larch_epoch_replaces(e, id)))
		e = e->next;
	memcpy(d.device, id, sizeof(d.device));
	return e == NULL ? 0 : larch_order_everywhere(s, &d);
}

/* The limit in a pinned epoch that the log has lost, if it is the tighter. */
static uint32_t
lost_limit(const struct larch_session *s, const struct larch_member *m)
{
	const struct larch_epoch *e = s->papers.epoch;
	const struct larch_seat *seat;

	if (s->survey.sole == NULL || !s->survey.sole->mirror.standing.locked ||
	    !larch_session_trusts(s, e) ||
	    larch_ledger_epoch(&s->survey.ledger, e->list->id) == s->epoch ||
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
		if (freeze_if_replaced(s, m.id) != 0)
			return -1;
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
	const struct larch_contact *c = larch_session_log(s, 0);
	uint32_t i, expected = count_signing(s);

	for (i = 0; i < count; i++)
		expected += is_frozen(s, ids[i]);
	memcpy(d.open.log, c->log.id, sizeof(d.open.log));
	memcpy(d.open.restore, c->mirror.standing.restore,
	    sizeof(d.open.restore));
	if (larch_session_state(s, &d) != 0)
		return -1;
	if (c->mirror.standing.locked)
		return disobeyed(s, "it has unlocked the account");
	for (i = 0; i < count; i++) {
		if (is_frozen(s, ids[i]))
			return disobeyed(s, "those devices can sign again");
	}
	if (count_signing(s) > expected)
		return disobeyed(s, "the other devices stay frozen");
	return 0;
}

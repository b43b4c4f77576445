/* SPDX-License-Identifier: ISC */
/* Opens restored logs, and freezes and thaws devices on that account. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/device/change-open.h"
#include "larch/device/change-orders.h"
#include "larch/device/parallel.h"

struct opening {
	struct larch_session *session;
	u_char (*ids)[LARCH_ID_LEN];
	uint32_t count;
	struct sshbuf *documents[LARCH_MAX_LOGS];	/* NULL for none */
	struct larch_notice refusals[LARCH_MAX_LOGS];
};

u_int
larch_change_locked(const struct larch_session *s)
{
	const struct larch_epoch_standing *said;
	u_int i, mask = 0;

	for (i = 0; i < s->epoch->logs->count; i++) {
		said = larch_contact_says(larch_session_log(s, i), s->epoch);
		if (said != NULL && said->state == LARCH_EPOCH_SERVING &&
		    said->locked)
			mask |= 1u << i;
	}
	return mask;
}

static int
is_named(const struct opening *o, const u_char id[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < o->count; i++) {
		if (memcmp(o->ids[i], id, LARCH_ID_LEN) == 0)
			return 1;
	}
	return 0;
}

static int
offer_in(struct larch_session *s, const struct larch_epoch *e,
    struct larch_document *d)
{
	struct sshbuf *b;
	int r;

	if ((b = sshbuf_new()) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	if ((r = larch_session_sign_in(s, e, d, b)) == 0)
		r = larch_session_offer(s, b);
	sshbuf_free(b);
	return r;
}

static int
freeze_others(const struct opening *o)
{
	const struct larch_epoch *e = o->session->epoch;
	const struct larch_member *m;
	uint32_t i;

	for (i = 0; i < e->nseats; i++) {
		struct larch_document d = {
			.type = LARCH_DOC_FREEZE, .freeze = LARCH_FREEZE_OPENING
		};

		m = &e->seats[i].member;
		memcpy(d.device, m->id, sizeof(d.device));
		if (!(m->flags & LARCH_MEMBER_REVOKED) && !is_named(o, m->id) &&
		    larch_change_freeze_of(e, m->id, d.freeze) == NULL &&
		    offer_in(o->session, e, &d) != 0)
			return -1;
	}
	return 0;
}

/* Returns how many freezes it lifted, or -1. */
static int
thaw_named(const struct opening *o)
{
	const struct larch_epoch *e = o->session->epoch;
	const struct larch_freeze *f;
	uint32_t i;
	int count = 0;

	for (i = 0; i < o->count; i++) {
		while ((f = larch_change_freeze_of(e, o->ids[i],
		    LARCH_FREEZE_OPENING)) != NULL) {
			struct larch_document d = { .type = LARCH_DOC_THAW };

			memcpy(d.thaw, f->id, sizeof(d.thaw));
			if (offer_in(o->session, e, &d) != 0)
				return -1;
			count++;
		}
	}
	return count;
}

static void
offer_opening(void *arg, uint32_t i)
{
	struct opening *o = arg;
	struct larch_contact *k = larch_session_log(o->session, i);
	struct larch_notice *shared = k->client->notice;

	if (o->documents[i] == NULL)
		return;
	k->client->notice = &o->refusals[i];
	larch_mirror_offer(&k->mirror, o->documents[i]);
	k->client->notice = shared;
}

/*
 * Each opening goes to its own log alone, and not into the ledger. One that is
 * refused must not count later, when the owner may name other devices.
 */
static int
open_logs(struct opening *o, u_int logs)
{
	struct larch_session *s = o->session;
	uint32_t i, n = s->epoch->logs->count;
	int r = 0;

	for (i = 0; r == 0 && i < n; i++) {
		struct larch_document d = {
			.type = LARCH_DOC_OPEN,
			.open = { .count = o->count, .devices = o->ids }
		};

		if (!(logs & 1u << i))
			continue;
		memcpy(d.open.log, s->epoch->logs->log[i].id, LARCH_HASH_LEN);
		memcpy(d.open.restore, larch_session_log(s,
		    i)->mirror.standing.restore, sizeof(d.open.restore));
		r = (o->documents[i] = sshbuf_new()) == NULL ?
		    larch_fail(s->notice, "Out of memory.") :
		    larch_session_sign(s, &d, o->documents[i]);
	}
	if (r == 0)
		larch_parallel(n, offer_opening, o);
	for (i = 0; i < n; i++) {
		sshbuf_free(o->documents[i]);
		if (o->refusals[i].text[0] != '\0')
			larch_warn(s->notice, "%s", o->refusals[i].text);
	}
	return r != 0 ? -1 : larch_session_refresh(s);
}

/* Logs that were opened earlier, for other devices than these. */
static u_int
opened_without(const struct opening *o)
{
	const struct larch_session *s = o->session;
	u_int i, mask = 0, serving = larch_survey_serving(&s->survey, s->epoch);
	const struct larch_contact *k;
	const struct larch_owned *shown;

	for (i = 0; s->epoch->logs->count > 1 && i < s->epoch->logs->count;
	    i++) {
		k = larch_session_log(s, i);
		for (shown = k->devices; shown < k->devices + k->count;
		    shown++) {
			if ((shown->info.flags & LARCH_DEVICE_RESTORED) &&
			    is_named(o, shown->info.id))
				mask |= 1u << i;
		}
	}
	return mask & serving;
}

int
larch_change_open(struct larch_session *s, u_char (*ids)[LARCH_ID_LEN],
    uint32_t count)
{
	struct opening o = { .session = s, .ids = ids, .count = count };

	if (freeze_others(&o) != 0 || thaw_named(&o) == -1 ||
	    open_logs(&o, larch_change_locked(s) | opened_without(&o)) != 0)
		return -1;
	if (larch_survey_is_quorum(s->epoch,
	    larch_survey_serving(&s->survey, s->epoch)))
		return 0;
	return larch_fail(s->notice, "The account stays locked, as fewer than "
	    "%u of its logs are open. When the operators have confirmed your "
	    "key, run this command again.", larch_logs_quorum(s->epoch->logs));
}

int
larch_change_thaw(struct larch_session *s, u_char (*ids)[LARCH_ID_LEN],
    uint32_t count)
{
	struct opening o = { .session = s, .ids = ids, .count = count };
	u_int logs = opened_without(&o);
	int thawed = thaw_named(&o);

	if (thawed == -1)
		return -1;
	return thawed == 0 && logs == 0 ? 0 : open_logs(&o, logs);
}

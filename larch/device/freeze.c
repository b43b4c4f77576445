/* SPDX-License-Identifier: ISC */
/* Freezes and thaws a device, and checks that the logs obey. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/device/change-orders.h"
#include "larch/device/completion.h"
#include "larch/device/freeze.h"
#include "larch/device/order.h"

#define STOPPED	(LARCH_DEVICE_FROZEN | LARCH_DEVICE_REVOKED)

static int
require_unrevoked(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_seat *seat = larch_epoch_seat(s->epoch, id);

	if (seat == NULL)
		return larch_fail(s->notice, "The owner never signed for that "
		    "device, so nothing can be ordered for it.");
	if (larch_order_require_unreplaced(s, id) != 0)
		return -1;
	if (seat->member.flags & LARCH_MEMBER_REVOKED)
		return larch_fail(s->notice, "That device has been revoked, "
		    "which is for good.");
	return 0;
}

/* The device as a log that serves the session's epoch shows it, or NULL. */
static const struct larch_owned *
shown_at(const struct larch_session *s, uint32_t position,
    const u_char id[LARCH_ID_LEN])
{
	const struct larch_contact *c = larch_session_log(s, position);
	const struct larch_owned *o = larch_owned_find(c->devices, c->count,
	    id);

	return larch_contact_serves(c, s->epoch) && o != NULL &&
	    !(o->faults & LARCH_OWNED_HIDDEN) ? o : NULL;
}

/* A log may hold the statement and yet show the device as able to sign. */
static int
require_stopped(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_owned *o;
	uint32_t i;
	int r = 0;

	for (i = 0; i < s->epoch->logs->count; i++) {
		if ((o = shown_at(s, i, id)) != NULL &&
		    !(o->info.flags & STOPPED))
			r = larch_fail(s->notice, "WARNING: the log at %s does "
			    "not show the device as frozen.",
			    larch_session_log(s, i)->log.url);
	}
	return r;
}

int
larch_freeze_device(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	struct larch_document d = {
		.type = LARCH_DOC_FREEZE, .freeze = LARCH_FREEZE_OWNER
	};
	struct larch_completion done;

	memcpy(d.device, id, sizeof(d.device));
	if (require_unrevoked(s, d.device) != 0)
		return -1;
	if (larch_order_everywhere(s, &d) == 0 &&
	    larch_completion_of_freeze(&done, &s->survey, d.device,
	    s->notice) && require_stopped(s, d.device) == 0)
		return require_unrevoked(s, d.device);
	return larch_fail(s->notice, "The freeze is not complete: the device's "
	    "keys may still sign. Run the command again.");
}

/* A statement in its source overtakes a list in place, so that needs none. */
static int
takes_thaw(const struct larch_session *s, const struct larch_epoch *e)
{
	return e == s->epoch || (s->survey.sole == NULL &&
	    larch_epoch_matters(s->epoch, e) &&
	    (!e->in_place || larch_epoch_is_switched(e)) &&
	    larch_survey_owner(&s->survey, e->key) != NULL &&
	    !larch_survey_is_gone(&s->survey, e));
}

static int
thaw_in(struct larch_session *s, const struct larch_epoch *e,
    const u_char id[LARCH_ID_LEN])
{
	struct larch_document d = { .type = LARCH_DOC_THAW };
	const struct larch_freeze *f;
	struct sshbuf *b;
	int r = 0;

	if ((b = sshbuf_new()) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	while (r == 0 &&
	    (f = larch_change_freeze_of(e, id, LARCH_FREEZE_OWNER)) != NULL) {
		memcpy(d.thaw, f->id, sizeof(d.thaw));
		sshbuf_reset(b);
		if ((r = larch_session_sign_in(s, e, &d, b)) == 0)
			r = e == s->epoch ? larch_session_offer(s, b) :
			    larch_session_add(s, b);
	}
	sshbuf_free(b);
	return r;
}

static int
require_signing(struct larch_session *s, const u_char id[LARCH_ID_LEN])
{
	const struct larch_contact *c;
	const struct larch_owned *o;
	u_int i, signing = 0;
	int restored = larch_change_freeze_of(s->epoch, id,
	    LARCH_FREEZE_OPENING) != NULL;

	for (i = 0; i < s->epoch->logs->count; i++) {
		c = larch_session_log(s, i);
		o = shown_at(s, i, id);
		if (o != NULL &&
		    !(o->info.flags & (STOPPED | LARCH_DEVICE_RESTORED))) {
			signing |= 1U << i;
			continue;
		}
		larch_warn(s->notice, "The log at %s has not confirmed that "
		    "the device can sign.", c->log.url);
		if (!larch_contact_is_sound(c))
			larch_contact_explain(c, s->notice);
		else if (c->mirror.standing.locked ||
		    (o != NULL && (o->info.flags & LARCH_DEVICE_RESTORED)))
			restored = 1;
	}
	if (larch_survey_is_quorum(s->epoch, signing))
		return 0;
	return larch_fail(s->notice, restored ? "A restore has stopped it. Run "
	    "\"ssh-larch approve --owner --restored\" and name it." :
	    "Run the command again.");
}

int
larch_thaw_device(struct larch_session *s, const u_char device[LARCH_ID_LEN])
{
	const struct larch_epoch *e;
	u_char id[LARCH_ID_LEN];

	memcpy(id, device, sizeof(id));
	if (require_unrevoked(s, id) != 0)
		return -1;
	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (takes_thaw(s, e) && thaw_in(s, e, id) != 0)
			return -1;
	}
	if (larch_session_flush(s) != 0 || require_unrevoked(s, id) != 0)
		return -1;
	return require_signing(s, id);
}

/* SPDX-License-Identifier: ISC */
/* Tells the owner what is amiss with the account and with each of its logs. */

#include "includes.h"

#include <sodium.h>

#include "larch/device/lapse.h"
#include "larch/device/owner-session.h"
#include "larch/owner/succession.h"

/* Has the owner ever signed that the log was restored? */
static int
was_opened(const struct larch_ledger *l)
{
	const struct larch_document *d;
	uint32_t i;

	for (i = 0; i < l->count; i++) {
		d = l->documents[i];
		if (d->type == LARCH_DOC_OPEN ||
		    (d->type == LARCH_DOC_APPROVE && !sodium_is_zero(
		    d->approve.restore, sizeof(d->approve.restore))))
			return 1;
	}
	return 0;
}

/* Only a log that the account has always had must know a revoked device. */
static int
is_excused(const struct larch_session *s, const struct larch_owned *o)
{
	return o->foreign || (o->faults == LARCH_OWNED_HIDDEN &&
	    (o->member.flags & LARCH_MEMBER_REVOKED) &&
	    !larch_ledger_is_in_place(&s->survey.ledger));
}

/*
 * A restore can lose a device for good. Once the owner has accepted the restore
 * and revoked that device, it is still named but is no longer an alarm.
 */
static int
warn_of_devices(const struct larch_session *s, const struct larch_contact *c,
    struct larch_notice *notice)
{
	const struct larch_owned *o;
	int alarm = 0, lost = 0, opened = was_opened(&c->mirror.ledger);

	for (o = c->devices; o < c->devices + c->count; o++) {
		if (is_excused(s, o))
			continue;
		larch_owned_warn(o, c->log.url, notice);
		if (o->faults == LARCH_OWNED_HIDDEN && opened &&
		    (o->member.flags & LARCH_MEMBER_REVOKED))
			continue;
		alarm |= o->faults != 0;
		lost |= o->faults & LARCH_OWNED_HIDDEN;
	}
	if (lost && c->lost_until != 0 && s->epoch->logs->count == 1)
		larch_warn(notice, "A device that was enrolled after the log's "
		    "backup has lost its keys: revoke it, and enrol it again.");
	return alarm;
}

/*
 * This holds whether or not the log says that it is locked. A device that was
 * lost with its epoch is no alarm once the owner has accepted the restore.
 */
static int
warn_of_lapses(const struct larch_session *s, const struct larch_contact *c,
    struct larch_notice *notice)
{
	const struct larch_ledger *saved = &s->papers.ledger;
	const struct larch_epoch *e = saved->epochs;
	u_int lapses;

	if (s->here == NULL || saved->first == NULL)
		return 0;
	/* A thief may have put an account of his own in the folder. */
	while (e != NULL && !larch_session_trusts(s, e))
		e = e->next;
	if (e == NULL && larch_ledger_epoch(&s->survey.ledger,
	    saved->first->list->id) == NULL)
		return 0;
	lapses = larch_lapses_ever(saved, s->epoch);
	larch_lapses_warn(saved, s->epoch, c->log.url, notice);
	if (was_opened(&c->mirror.ledger))
		lapses &= ~LARCH_LAPSE_DROPPED;
	return lapses != 0;
}

static int
warn_of_sole_log(const struct larch_session *s, const struct larch_contact *c,
    struct larch_notice *notice)
{
	const char *url = c->log.url, *fault = c->mirror.fault;
	int alarm = warn_of_devices(s, c, notice);

	alarm |= warn_of_lapses(s, c, notice);
	alarm |= larch_papers_warn_rewound(&s->papers, url, notice);
	if (fault == NULL && s->papers.footing == LARCH_FOOTING_FALSE)
		fault = s->papers.fault;
	if (fault != NULL)
		larch_warn(notice, "WARNING: the log at %s gives a false "
		    "account of what the owner signed: %s. Ask its operator.",
		    url, fault);
	if (c->mirror.standing.locked)
		larch_warn(notice, "The log at %s was restored from a backup, "
		    "and signs nothing for this account until you run "
		    "\"ssh-larch approve --owner --restored\".", url);
	else if (larch_epoch_is_changing(&s->survey.ledger, s->epoch) &&
	    !larch_papers_warn_replacing(&s->survey.ledger, s->epoch, notice))
		larch_warn(notice, "A change of the recovery code is "
		    "unfinished, so the code that you gave is still the one in "
		    "force. Nothing can be added to the account until you run "
		    "\"ssh-larch rekey --owner\" again.");
	return alarm || fault != NULL;
}

/* Was it revoked with this code, in an epoch other than the session's? */
static int
is_revoked_elsewhere(const struct larch_session *s, const struct larch_owned *o)
{
	const struct larch_seat *seat;
	const struct larch_epoch *e;

	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (larch_session_trusts(s, e) && (larch_epoch_is_switched(e) ||
		    !larch_epoch_replaces(e, o->info.id)) &&
		    (seat = larch_epoch_seat(e, o->info.id)) != NULL &&
		    (seat->member.flags & LARCH_MEMBER_REVOKED))
			return !(o->member.flags & LARCH_MEMBER_REVOKED);
	}
	return 0;
}

/* A revocation that is not complete can be overtaken by a change of logs. */
static int
warn_of_lost_stops(const struct larch_session *s, struct larch_notice *notice)
{
	char id[2 * LARCH_ID_LEN + 1];
	const struct larch_owned *o;
	int alarm = 0;

	for (o = s->devices; o < s->devices + s->count; o++) {
		if (!is_revoked_elsewhere(s, o))
			continue;
		sodium_bin2hex(id, sizeof(id), o->info.id, sizeof(o->info.id));
		larch_warn(notice, "WARNING: device %s was revoked in another "
		    "of the account's lists, but not in the current one. "
		    "Revoke it again.", id);
		alarm = 1;
	}
	return alarm;
}

static int
warn_of_several(const struct larch_session *s, struct larch_notice *notice)
{
	int alarm = larch_survey_warn(&s->survey, 0, notice);
	const struct larch_contact *c;
	uint32_t i;

	for (i = 0; i < s->epoch->logs->count; i++) {
		if (larch_contact_serves(c = larch_session_log(s, i), s->epoch))
			alarm |= warn_of_devices(s, c, notice);
	}
	alarm |= warn_of_lost_stops(s, notice);
	if (larch_epoch_is_changing(&s->survey.ledger, s->epoch) &&
	    !larch_papers_warn_replacing(&s->survey.ledger, s->epoch, notice))
		larch_warn(notice, "A change of the logs or of the recovery "
		    "code is unfinished. Nothing can be added to the account "
		    "until you run \"ssh-larch logs set --owner\" or "
		    "\"ssh-larch rekey --owner\" again.");
	return alarm;
}

int
larch_session_warn(const struct larch_session *s, struct larch_notice *notice)
{
	int alarm;

	if (s->epoch == NULL)
		return 0;
	alarm = s->survey.sole != NULL ?
	    warn_of_sole_log(s, s->survey.sole, notice) :
	    warn_of_several(s, notice);
	return alarm || (s->here != NULL && s->papers_damaged);
}

/* SPDX-License-Identifier: ISC */
/* Reads the answers that a survey has gathered, and says what is amiss. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/lapse.h"
#include "larch/device/merge.h"

static int
rank(const struct larch_contact *c)
{
	return 4 * c->state + 2 * larch_contact_is_sound(c) + !!c->needed;
}

struct larch_contact *
larch_survey_contact(const struct larch_survey *s,
    const u_char log[LARCH_HASH_LEN])
{
	struct larch_contact *c, *best = NULL;

	LARCH_EACH_CONTACT(c, s) {
		if (memcmp(c->log.id, log, LARCH_HASH_LEN) == 0 &&
		    (best == NULL || rank(c) > rank(best)))
			best = c;
	}
	return best;
}

const struct larch_departure *
larch_survey_departure(const struct larch_survey *s,
    const struct larch_epoch *e, const u_char log[LARCH_HASH_LEN])
{
	return s->anchor == NULL ? NULL :
	    larch_epoch_departure(s->anchor, log, e->list->list.number);
}

int
larch_survey_awaits(const struct larch_survey *s, const struct larch_epoch *e,
    const u_char log[LARCH_HASH_LEN])
{
	if (larch_survey_departure(s, e, log) != NULL)
		return 0;
	return larch_epoch_matters(s->anchor, e) ||
	    (larch_epoch_descends(s->anchor, e) &&
	    larch_logs_find(s->anchor->logs, log) == -1);
}

/*
 * An absence speaks only of the keys that asked. A log that has been dealt to
 * knows the source's key until the switch, and then the epoch's own.
 */
static int
absence_covers(const struct larch_survey *s, const struct larch_epoch *e)
{
	return (e->source == NULL ||
	    larch_survey_owner(s, e->source->key) != NULL) &&
	    (!larch_epoch_is_switched(e) ||
	    larch_survey_owner(s, e->key) != NULL);
}

int
larch_survey_is_gone_at(const struct larch_survey *s,
    const struct larch_epoch *e, const u_char log[LARCH_HASH_LEN])
{
	const struct larch_contact *c = larch_survey_contact(s, log);
	const struct larch_epoch_standing *said = larch_contact_says(c, e);

	if (said != NULL)
		return larch_state_is_gone(said->state);
	if (c == NULL)
		return 0;
	if (c->state == LARCH_CONTACT_ABSENT)
		return absence_covers(s, e);
	/*
	 * It was offered the lists that may yet serve, and must know them. If
	 * it shows none at all, another account there may have them.
	 */
	return larch_contact_is_sound(c) && c->mirror.ledger.first != NULL &&
	    s->anchor != NULL && !larch_epoch_descends(e, s->anchor);
}

int
larch_survey_is_gone(const struct larch_survey *s, const struct larch_epoch *e)
{
	const struct larch_log *log = e->logs->log;

	for (; log < e->logs->log + e->logs->count; log++) {
		if (larch_survey_departure(s, e, log->id) == NULL &&
		    !larch_survey_is_gone_at(s, e, log->id))
			return 0;
	}
	return 1;
}

u_int
larch_survey_serving(const struct larch_survey *s, const struct larch_epoch *e)
{
	u_int i, mask = 0;

	for (i = 0; i < e->logs->count; i++) {
		if (larch_contact_serves(larch_survey_contact(s,
		    e->logs->log[i].id), e))
			mask |= 1U << i;
	}
	return mask;
}

int
larch_survey_is_quorum(const struct larch_epoch *e, u_int mask)
{
	return (u_int)__builtin_popcount(mask) >= larch_logs_quorum(e->logs);
}

/* The log has been offered these, so one that still lacks any is defiant. */
static int
ignores_orders(const struct larch_survey *s, const struct larch_contact *c)
{
	enum larch_document_type type;
	struct larch_load load;
	int ignores = 0;
	uint32_t i;

	if (larch_merge_lacking(&load, s, c) != 0)
		load.count = 0;
	for (i = 0; i < load.count; i++) {
		type = load.documents[i]->type;
		ignores |= type == LARCH_DOC_SWITCH ||
		    type == LARCH_DOC_REVOKE || type == LARCH_DOC_FREEZE;
	}
	free(load.documents);
	return ignores;
}

/* Do enough other logs of its epoch answer, and none of them have it? */
static int
is_alone_with(const struct larch_survey *s, const struct larch_contact *c,
    const struct larch_epoch *e, const struct larch_document *d)
{
	const struct larch_contact *other;
	u_int i, lacking = 0;

	for (i = 0; i < e->logs->count; i++) {
		other = larch_survey_contact(s, e->logs->log[i].id);
		if (other == c || !larch_contact_is_sound(other))
			continue;
		if (larch_ledger_find(&other->mirror.ledger, d->id) != NULL)
			return 0;
		lacking++;
	}
	return lacking != 0 && lacking + 1 >= larch_logs_quorum(e->logs);
}

/*
 * Does this log alone show a list out of an epoch that has ended, or a flood of
 * documents in one? That is how an old code holds up a change.
 */
static int
has_stray_document(const struct larch_survey *s, const struct larch_contact *c)
{
	const struct larch_ledger *l = &c->mirror.ledger;
	const struct larch_epoch *e, *next;
	const struct larch_document *d;
	uint32_t i;

	for (i = 0; i < l->count; i++) {
		d = l->documents[i];
		if ((d->type != LARCH_DOC_LIST && !s->overflow) ||
		    (e = larch_ledger_epoch(&s->ledger, d->epoch)) == NULL ||
		    !larch_epoch_is_ended(e) ||
		    !larch_epoch_matters(s->anchor, e))
			continue;
		next = larch_ledger_epoch(&s->ledger, d->id);
		if (next != NULL && (larch_survey_is_gone(s, next) ||
		    larch_epoch_descends(s->anchor, next)))
			continue;
		if (is_alone_with(s, c, e, d))
			return 1;
	}
	return 0;
}

int
larch_survey_is_proper(const struct larch_survey *s,
    const u_char log[LARCH_HASH_LEN])
{
	const struct larch_contact *c = larch_survey_contact(s, log);

	if (c != NULL && c->state == LARCH_CONTACT_ABSENT)
		return larch_logs_find(s->anchor->logs, log) == -1;
	return larch_contact_is_sound(c) && !ignores_orders(s, c) &&
	    !has_stray_document(s, c);
}

static int
refuses_key(const struct larch_contact *c)
{
	return c != NULL && c->state == LARCH_CONTACT_REFUSED &&
	    c->mirror.refusal == LARCH_ERR_UNAUTHORIZED;
}

int
larch_survey_is_unauthorized(const struct larch_survey *s)
{
	const struct larch_contact *c;
	u_int i, mask = 0;

	if (s->anchor == NULL) {
		LARCH_EACH_CONTACT(c, s)
			mask |= refuses_key(c) ||
			    c->state == LARCH_CONTACT_ABSENT;
		return mask;
	}
	for (i = 0; i < s->anchor->logs->count; i++) {
		if (refuses_key(larch_survey_contact(s,
		    s->anchor->logs->log[i].id)))
			mask |= 1U << i;
	}
	return larch_survey_is_quorum(s->anchor, mask);
}

/* For a log of the anchor with a sound answer. Returns 1 for an alarm. */
static int
warn_of_member(const struct larch_survey *s, const struct larch_contact *c,
    struct larch_notice *notice)
{
	const struct larch_epoch_standing *said =
	    larch_contact_says(c, s->anchor);
	const struct larch_epoch *its =
	    larch_ledger_epoch(&c->mirror.ledger, s->anchor->list->id);
	u_int lapses;

	if (larch_epoch_is_ended(s->anchor))
		return 0;
	if (c->mirror.standing.locked || (said != NULL && said->locked))
		larch_warn(notice, "The log at %s was restored from a backup, "
		    "and signs nothing for this account until you run "
		    "\"ssh-larch approve --owner --restored\".", c->log.url);
	else if (!larch_contact_serves(c, s->anchor))
		larch_warn(notice, "The log at %s does not serve this "
		    "account's current list. Run \"ssh-larch approve --owner "
		    "--restored\" to give it new shares.", c->log.url);
	if (said == NULL || its == NULL || larch_state_is_gone(said->state))
		return 0;
	/* The survey has offered it these, so it has had its chance. */
	lapses = larch_lapses(s->anchor, its) &
	    (LARCH_LAPSE_STOP | LARCH_LAPSE_LIMIT);
	if (lapses != 0)
		larch_warn(notice, "WARNING: the log at %s does not take a %s "
		    "that the owner signed. Ask its operator.", c->log.url,
		    (lapses & LARCH_LAPSE_STOP) ? "revocation" : "limit");
	return lapses != 0;
}

/* Its backup may be from before the account came to it. */
static int
has_lost_account(const struct larch_survey *s, const struct larch_contact *c)
{
	return c->state == LARCH_CONTACT_ABSENT && s->anchor != NULL &&
	    !larch_epoch_is_ended(s->anchor) &&
	    larch_logs_find(s->anchor->logs, c->log.id) != -1;
}

static int
warn_of_logs(const struct larch_survey *s, int silent,
    struct larch_notice *notice)
{
	const struct larch_contact *c;
	int alarm = 0;

	LARCH_EACH_CONTACT(c, s) {
		if (!c->unnamed &&
		    (!c->needed || c != larch_survey_contact(s, c->log.id)))
			continue;
		if (larch_contact_is_sound(c) && s->code != NULL &&
		    has_stray_document(s, c))
			larch_warn(notice, "The log at %s alone shows "
			    "documents of a list that has been replaced. If "
			    "they hold up a change and are not yours, write "
			    "that log off.", c->log.url);
		if (has_lost_account(s, c))
			larch_warn(notice, "The log at %s does not have this "
			    "account any more, perhaps after a restore. Get an "
			    "invitation from its operator, and give it to "
			    "\"ssh-larch logs set --owner\" with the addresses "
			    "of the other logs.", c->log.url);
		else if (c->state != LARCH_CONTACT_ANSWERED) {
			if (silent)
				larch_contact_explain(c, notice);
		} else if (c->mirror.fault != NULL) {
			larch_contact_explain(c, notice);
			alarm = 1;
		} else if (s->anchor != NULL &&
		    larch_logs_find(s->anchor->logs, c->log.id) != -1)
			alarm |= warn_of_member(s, c, notice);
	}
	return alarm;
}

static int
warn_of_second_epoch(const struct larch_survey *s, struct larch_notice *notice)
{
	const struct larch_epoch *e;

	for (e = s->ledger.epochs; e != NULL; e = e->next) {
		if (larch_epoch_is_live(e) &&
		    larch_epoch_matters(s->anchor, e) &&
		    !larch_epoch_descends(e, s->anchor) &&
		    !larch_survey_is_gone(s, e))
			break;
	}
	if (e != NULL)
		larch_warn(notice, "WARNING: two changes of this account's "
		    "logs have both taken effect, so a second list can sign "
		    "too. It is number %u, with the log at %s. Run \"ssh-larch "
		    "logs set --owner\" to drop it. If it is not yours, "
		    "someone else has had the recovery code.",
		    e->list->list.number, e->logs->log[0].url);
	return e != NULL;
}

int
larch_survey_warn(const struct larch_survey *s, int silent,
    struct larch_notice *notice)
{
	char id[2 * LARCH_ID_LEN + 1];
	int alarm;

	if (s->sole != NULL)
		return 0;
	alarm = warn_of_logs(s, silent, notice);
	alarm |= warn_of_second_epoch(s, notice);
	if (s->has_rival)
		larch_warn(notice, "WARNING: two devices have used one "
		    "invitation, and both claim to be device %s. Revoke it.",
		    sodium_bin2hex(id, sizeof(id), s->rival, sizeof(s->rival)));
	if (s->overflow)
		larch_warn(notice, "WARNING: the logs show more lists and "
		    "documents than can be checked, so someone else may have "
		    "a recovery code of this account.");
	return alarm || s->has_rival || s->overflow;
}

/* SPDX-License-Identifier: ISC */
/* Checks that a change of logs can be made, and finds what it would lose. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/change-plan.h"
#include "larch/device/lapse.h"
#include "larch/device/memory.h"
#include "larch/owner/invitation.h"

#define SAME_KEY(a, b)	(memcmp((a), (b), LARCH_PUBLIC_LEN) == 0)

void
larch_change_start(struct larch_change *c, struct larch_session *s,
    const struct larch_logs *logs, int rekeys)
{
	memset(c, 0, sizeof(*c));
	larch_memory_lock(c, sizeof(*c));
	c->session = s;
	c->code = s->code;
	c->code.logs = *logs;
	if ((c->rekeys = rekeys))
		randombytes_buf(c->code.secret, sizeof(c->code.secret));
	larch_owner_derive(&c->owner, &c->code);
}

void
larch_change_clear(struct larch_change *c)
{
	free(c->losses);
	explicit_bzero(c, sizeof(*c));
}

const struct larch_owner *
larch_change_keys(const struct larch_change *c, const struct larch_epoch *e)
{
	return SAME_KEY(e->key, c->owner.key.public) ? &c->owner :
	    larch_survey_owner(&c->session->survey, e->key);
}

int
larch_change_obeys(const struct larch_change *c, const struct larch_epoch *e)
{
	u_int i;

	for (i = 0; i < c->nfurther; i++) {
		if (SAME_KEY(e->key, c->further[i]))
			return 1;
	}
	return SAME_KEY(e->key, c->session->owner.key.public) ||
	    SAME_KEY(e->key, c->owner.key.public);
}

/* Could the epoch sign beside the session's, now or after a late switch? */
static int
is_rival(const struct larch_session *s, const struct larch_epoch *e)
{
	return larch_epoch_matters(s->epoch, e) && !larch_epoch_is_ended(e) &&
	    !larch_epoch_descends(s->epoch, e);
}

static int
has_answered(const struct larch_contact *k)
{
	return k != NULL && (larch_contact_is_sound(k) ||
	    k->state == LARCH_CONTACT_ABSENT);
}

/* A device joins at every log, so any quorum has an honest one that knows. */
int
larch_change_sees_into(const struct larch_session *s,
    const struct larch_epoch *e)
{
	const u_char *id;
	u_int i, heard = 0;

	for (i = 0; i < e->logs->count; i++) {
		id = e->logs->log[i].id;
		if (has_answered(larch_survey_contact(&s->survey, id)) ||
		    larch_survey_departure(&s->survey, e, id) != NULL)
			heard |= 1u << i;
	}
	return larch_survey_is_quorum(e, heard);
}

/*
 * The owner's own attempts are dropped even if they are gone, so that a switch
 * which is still on its way starts nothing. But one whose logs are silent may
 * be in force there, with devices that the owner should first be shown. An
 * attempt in place has no shares, and its one log refuses a late switch.
 */
int
larch_change_drops(const struct larch_change *c, const struct larch_epoch *e)
{
	const struct larch_session *s = c->session;

	if (!is_rival(s, e) || larch_change_keys(c, e) == NULL)
		return 0;
	if (larch_epoch_is_switched(e))
		return 1;
	return !e->in_place && larch_change_sees_into(s, e) &&
	    (larch_change_obeys(c, e) || !larch_survey_is_gone(&s->survey, e));
}

int
larch_change_loses(const struct larch_change *c,
    const u_char device[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < c->nlosses; i++) {
		if (memcmp(c->losses[i].id, device, LARCH_ID_LEN) == 0)
			return 1;
	}
	return 0;
}

const struct larch_log *
larch_change_find_log(const struct larch_session *s,
    const u_char id[LARCH_HASH_LEN])
{
	const struct larch_epoch *e, *best = NULL;

	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (larch_logs_find(e->logs, id) != -1 &&
		    (best == NULL || larch_epoch_compare(e, best) > 0))
			best = e;
	}
	return best == NULL ? NULL :
	    &best->logs->log[larch_logs_find(best->logs, id)];
}

/* Whoever had the old code may have written off a log to hide its records. */
static int
reach_write_offs(struct larch_session *s, int *unasked)
{
	const struct larch_departure *d = s->epoch->departures;
	const struct larch_log *log;
	struct larch_contact *k;

	for (; d < s->epoch->departures + s->epoch->ndepartures; d++) {
		if (larch_departure_is_legacy(d) ||
		    (log = larch_change_find_log(s, d->log)) == NULL)
			continue;
		if ((k = larch_survey_reach(&s->survey, log)) == NULL)
			return -1;
		*unasked |= !has_answered(k);
	}
	return 0;
}

int
larch_change_reach(struct larch_change *c)
{
	struct larch_session *s = c->session;
	int unasked = 0;
	uint32_t i;

	for (i = 0; i < c->code.logs.count; i++) {
		if ((c->contacts[i] = larch_survey_reach(&s->survey,
		    &c->code.logs.log[i])) == NULL)
			return -1;
		unasked |= c->contacts[i]->state == LARCH_CONTACT_UNASKED;
	}
	if (c->rekeys && reach_write_offs(s, &unasked) != 0)
		return -1;
	return unasked ? larch_session_refresh(s) : 0;
}

/* Does a log say that it holds the epoch, or that it still may come to? */
static int
is_held(const struct larch_session *s, const struct larch_epoch *e)
{
	const struct larch_epoch_standing *said;
	const struct larch_contact *k;

	LARCH_EACH_CONTACT(k, &s->survey) {
		if ((said = larch_contact_says(k, e)) != NULL &&
		    !larch_state_is_gone(said->state))
			return 1;
	}
	return 0;
}

/* A switch erases the unswitched attempts out of its source without a key. */
static int
needs_drop(const struct larch_session *s, const struct larch_epoch *e)
{
	if (!is_rival(s, e))
		return 0;
	if (larch_epoch_is_switched(e))
		return !larch_survey_is_gone(&s->survey, e);
	return e->source != s->epoch && is_held(s, e);
}

int
larch_change_lacks_code(const struct larch_change *c,
    struct larch_notice *notice)
{
	const struct larch_session *s = c->session;
	const struct larch_contact *k;
	const struct larch_epoch *e;

	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (!needs_drop(s, e) || larch_change_keys(c, e) != NULL)
			continue;
		larch_warn(notice, "List %u of this account was signed for "
		    "another recovery code, as an interrupted rekey shows one. "
		    "Only that code can drop it.", e->list->list.number);
		return 1;
	}
	LARCH_EACH_CONTACT(k, &s->survey) {
		if (!k->needed || k->state != LARCH_CONTACT_REFUSED ||
		    k->mirror.refusal != LARCH_ERR_UNAUTHORIZED)
			continue;
		larch_warn(notice, "The log at %s answers only to another "
		    "recovery code, as an interrupted rekey shows one.",
		    k->log.url);
		return 1;
	}
	return 0;
}

int
larch_change_add_code(struct larch_change *c, const struct larch_recovery *code)
{
	struct larch_session *s = c->session;
	struct larch_owner owner;
	u_char key[LARCH_PUBLIC_LEN];

	larch_owner_derive(&owner, code);
	memcpy(key, owner.key.public, sizeof(key));
	explicit_bzero(&owner, sizeof(owner));
	if (memcmp(code->first_log, s->code.first_log, LARCH_HASH_LEN) != 0)
		return larch_fail(s->notice, "That code is of another "
		    "account.");
	if (larch_survey_owner(&s->survey, key) != NULL)
		return 0;
	if (c->nfurther == LARCH_MAX_FURTHER_CODES)
		return larch_fail(s->notice, "One run takes at most %d further "
		    "codes.", LARCH_MAX_FURTHER_CODES);
	memcpy(c->further[c->nfurther++], key, sizeof(key));
	if (larch_survey_add_code(&s->survey, code) != 0)
		return -1;
	return larch_session_refresh(s);
}

int
larch_change_is_needed(const struct larch_change *c)
{
	const struct larch_session *s = c->session;
	const struct larch_epoch *e = s->epoch;
	uint32_t i;

	if (c->rekeys || !larch_logs_same(&c->code.logs, e->logs) ||
	    larch_epoch_is_changing(&s->survey.ledger, e))
		return 1;
	/* A log that is only silent is not cured by a new list. */
	for (i = 0; i < e->logs->count; i++) {
		if (strcmp(c->code.logs.log[i].url, e->logs->log[i].url) != 0 ||
		    (has_answered(c->contacts[i]) &&
		    !larch_contact_serves(c->contacts[i], e)))
			return 1;
	}
	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (needs_drop(s, e) && larch_change_drops(c, e))
			return 1;
	}
	return 0;
}

static const char *
unchanged(const struct larch_change *c)
{
	if (c->heir != NULL)
		return "The device was not replaced";
	return c->rekeys ? "The code was not changed" :
	    "The logs were not changed";
}

/* A sole log could leave out a device or a revocation, and then deal. */
static int
check_sole_source(const struct larch_change *c)
{
	struct larch_session *s = c->session;
	const struct larch_contact *k = larch_session_log(s, 0);

	if (k->state == LARCH_CONTACT_ANSWERED && k->mirror.standing.locked)
		return larch_fail(s->notice, "The %s cannot be changed while "
		    "the account is locked. Run \"ssh-larch approve --owner "
		    "--restored\" first.", c->rekeys ? "code" : "logs");
	if (!larch_contact_serves(k, s->epoch)) {
		if (k->state != LARCH_CONTACT_ANSWERED)
			larch_contact_explain(k, s->notice);
		return larch_fail(s->notice, "%s, since this log could not "
		    "confirm it.", unchanged(c));
	}
	if (larch_lapses(larch_ledger_epoch(&s->papers.ledger, c->source),
	    s->epoch) & ~LARCH_LAPSE_LIMIT)
		return larch_fail(s->notice, "%s, since the new list would "
		    "lack a device or a revocation that this log leaves out. "
		    "If the code has leaked, change it on a machine that is "
		    "not one of your devices.", unchanged(c));
	return 0;
}

static int
check_dealers(const struct larch_change *c)
{
	struct larch_session *s = c->session;
	const struct larch_logs *logs = s->epoch->logs;
	u_int serving = larch_survey_serving(&s->survey, s->epoch);
	const struct larch_contact *k;
	int restored = 0;
	uint32_t i;

	if (larch_survey_is_quorum(s->epoch, serving))
		return 0;
	larch_warn(s->notice, "%s: that takes %u of the account's %u logs to "
	    "hand over their shares.", unchanged(c), larch_logs_quorum(logs),
	    logs->count);
	for (i = 0; i < logs->count; i++) {
		if (!larch_contact_is_sound(k = larch_session_log(s, i)))
			larch_contact_explain(k, s->notice);
		else
			restored |= !(serving & 1u << i);
	}
	if (restored)
		larch_warn(s->notice, "For logs that were restored, run "
		    "\"ssh-larch approve --owner --restored\" first.");
	return -1;
}

static int
check_receivers(const struct larch_change *c)
{
	struct larch_session *s = c->session;
	const struct larch_contact *k;
	int away = 0, uninvited = 0;
	uint32_t i;

	for (i = 0; i < c->code.logs.count; i++) {
		if (!has_answered(k = c->contacts[i])) {
			larch_contact_explain(k, s->notice);
			away = 1;
		} else if (k->state == LARCH_CONTACT_ABSENT &&
		    !(c->invited & 1u << i)) {
			larch_warn(s->notice, "The log at %s does not have "
			    "this account, so it needs an invitation from its "
			    "operator.", k->log.url);
			uninvited = 1;
		}
	}
	if (!away && !uninvited)
		return 0;
	larch_warn(s->notice, "%s, as that needs every log of the new list.",
	    unchanged(c));
	if (away)
		larch_warn(s->notice, "Try again when it is back.");
	return larch_fail(s->notice, "To replace a log, run \"ssh-larch logs "
	    "set --owner\" with the addresses of those that stay and an "
	    "invitation from a new one.");
}

static void
add_loss(struct larch_change *c, const u_char id[LARCH_ID_LEN],
    const char *label, uint32_t list)
{
	struct larch_loss *loss = &c->losses[c->nlosses];

	if (c->nlosses == LARCH_MAX_DEVICES || larch_change_loses(c, id))
		return;
	memcpy(loss->id, id, sizeof(loss->id));
	strlcpy(loss->label, label, sizeof(loss->label));
	loss->list = list;
	c->nlosses++;
}

/* Dealing checks each share against its X, and so needs both. */
static int
check_members(struct larch_change *c)
{
	struct larch_session *s = c->session;
	const struct larch_owned *o;
	char id[2 * LARCH_ID_LEN + 1];

	for (o = s->devices; o < s->devices + s->count; o++) {
		if ((o->faults & LARCH_OWNED_UNLISTED) ||
		    (o->member.flags & LARCH_MEMBER_REVOKED))
			continue;
		if (!(o->member.flags & LARCH_MEMBER_KEYS))
			add_loss(c, o->member.id, o->escrow.label, 0);
		else if (o->faults & LARCH_OWNED_HIDDEN)
			return larch_fail(s->notice, "%s, since no log has a "
			    "share for device %s. Revoke it first.",
			    unchanged(c), sodium_bin2hex(id, sizeof(id),
			    o->member.id, LARCH_ID_LEN));
	}
	return 0;
}

static void
add_stranded(struct larch_change *c, const struct larch_epoch *e,
    const struct larch_member *m)
{
	struct larch_escrow escrow;

	if (larch_unwrap(&escrow, m->archive.wrap, larch_change_keys(c, e),
	    m->id) == 0)
		larch_invitation_label(&escrow, &c->session->survey.ledger,
		    m->id);
	else
		escrow.label[0] = '\0';
	add_loss(c, m->id, escrow.label, e->list->list.number);
	explicit_bzero(&escrow, sizeof(escrow));
}

static void
compare_dropped(struct larch_change *c, const struct larch_epoch *e)
{
	struct larch_session *s = c->session;
	const struct larch_seat *seat, *kept;
	char id[2 * LARCH_ID_LEN + 1];

	for (seat = e->seats; seat < e->seats + e->nseats; seat++) {
		kept = larch_epoch_seat(s->epoch, seat->member.id);
		if (seat->invited)
			continue;
		if (kept == NULL || kept->invited) {
			if (!(seat->member.flags & LARCH_MEMBER_REVOKED))
				add_stranded(c, e, &seat->member);
		} else if (!larch_change_obeys(c, e) && (seat->member.flags &
		    ~kept->member.flags & LARCH_MEMBER_REVOKED))
			larch_warn(s->notice, "An older code revoked device %s "
			    "in list %u, which this change drops. If that was "
			    "you, revoke it again.", sodium_bin2hex(id,
			    sizeof(id), seat->member.id, LARCH_ID_LEN),
			    e->list->list.number);
	}
}

/* Devices under the owner's own keys come first, in case room runs out. */
static void
find_stranded(struct larch_change *c)
{
	const struct larch_epoch *e;
	int obeyed;

	for (obeyed = 1; obeyed >= 0; obeyed--) {
		for (e = c->session->survey.ledger.epochs; e != NULL;
		    e = e->next) {
			if (larch_change_obeys(c, e) == obeyed &&
			    larch_epoch_is_switched(e) &&
			    larch_change_drops(c, e))
				compare_dropped(c, e);
		}
	}
}

/* A write-off that is left out ends, and its log is waited for again. */
static void
find_write_offs(struct larch_change *c)
{
	const struct larch_session *s = c->session;
	const struct larch_departure *d = s->epoch->departures;

	for (; d < s->epoch->departures + s->epoch->ndepartures; d++) {
		if (!larch_departure_is_legacy(d) &&
		    larch_change_find_log(s, d->log) != NULL &&
		    !has_answered(larch_survey_contact(&s->survey, d->log)))
			c->write_offs[c->nwrite_offs++] = *d;
	}
}

int
larch_change_plan(struct larch_change *c)
{
	struct larch_session *s = c->session;
	const struct larch_logs *old = s->epoch->logs;

	memcpy(c->source, s->epoch->list->id, sizeof(c->source));
	c->in_place = old->count == 1 && larch_logs_same(old, &c->code.logs);
	if ((old->count == 1 ? check_sole_source(c) : check_dealers(c)) != 0 ||
	    check_receivers(c) != 0)
		return -1;
	if ((c->losses = calloc(LARCH_MAX_DEVICES, sizeof(*c->losses))) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	if (!c->in_place && check_members(c) != 0)
		return -1;
	find_stranded(c);
	find_write_offs(c);
	return 0;
}

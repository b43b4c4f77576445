/* SPDX-License-Identifier: ISC */
/* Opens an account for its owner, and keeps the session up to date. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/device/census.h"
#include "larch/device/memory.h"
#include "larch/device/owner-session.h"

static int
is_owners(const struct larch_session *s, const struct larch_epoch *e)
{
	return memcmp(e->key, s->owner.key.public, LARCH_PUBLIC_LEN) == 0;
}

struct larch_owned *
larch_session_device(const struct larch_session *s,
    const u_char id[LARCH_ID_LEN])
{
	return larch_owned_find(s->devices, s->count, id);
}

/* Without an epoch, as after a failure, the code's addresses stand in. */
struct larch_contact *
larch_session_log(const struct larch_session *s, uint32_t position)
{
	struct larch_contact *c = s->epoch == NULL ? NULL :
	    larch_survey_contact(&s->survey, s->epoch->logs->log[position].id);

	return c != NULL ? c : s->survey.contacts[0];
}

/* A log with no list at all has an account of version 1, if the code fits. */
static int
awaits_first_list(const struct larch_session *s)
{
	const struct larch_contact *c = s->survey.sole;

	return larch_recovery_is_first(&s->code) && larch_contact_is_sound(c) &&
	    c->mirror.ledger.first == NULL;
}

static int
shows_anchor(const struct larch_survey *survey)
{
	const struct larch_contact *c;

	LARCH_EACH_CONTACT(c, survey) {
		if (c->state == LARCH_CONTACT_ANSWERED &&
		    larch_ledger_epoch(&c->mirror.ledger,
		    survey->anchor->list->id) != NULL)
			return 1;
	}
	return 0;
}

/* A dishonest log may go on answering to a code that was replaced. */
static int
check_anchor(struct larch_session *s)
{
	const struct larch_survey *survey = &s->survey;
	const struct larch_contact *c;

	if (survey->anchor != NULL && !s->unauthorized &&
	    !larch_epoch_is_ended(survey->anchor) && shows_anchor(survey))
		return 0;
	if (survey->sole != NULL)
		return larch_fail(s->notice, "WARNING: the log at %s answers "
		    "to this recovery code, but its list of the account's "
		    "devices is not signed with that code. If the code was "
		    "replaced, use the newer one. Otherwise do not trust this "
		    "log.", survey->sole->log.url);
	s->unauthorized |= survey->anchor != NULL &&
	    larch_epoch_is_ended(survey->anchor);
	larch_warn(s->notice, s->unauthorized ? "This recovery code is not the "
	    "one in force. If it was replaced, use the newer one." :
	    "No log that answers shows a list in force for this recovery "
	    "code.");
	LARCH_EACH_CONTACT(c, survey) {
		if (c->state != LARCH_CONTACT_UNASKED)
			larch_contact_explain(c, s->notice);
	}
	return -1;
}

static void
find_lost_span(struct larch_session *s)
{
	uint32_t i, count = s->epoch == NULL ? 1 : s->epoch->logs->count;
	const struct larch_contact *c;

	s->lost_from = s->lost_until = 0;
	for (i = 0; i < count; i++) {
		if ((c = larch_session_log(s, i))->lost_until == 0)
			continue;
		if (s->lost_until == 0 || c->lost_from < s->lost_from)
			s->lost_from = c->lost_from;
		if (c->lost_until > s->lost_until)
			s->lost_until = c->lost_until;
	}
}

static int
take_rosters(struct larch_session *s)
{
	struct larch_contact *c;

	LARCH_EACH_CONTACT(c, &s->survey) {
		if (larch_census(c, &s->survey, s->epoch) != 0)
			return larch_fail(s->notice, "Out of memory.");
	}
	freezero(s->devices, s->count * sizeof(*s->devices));
	s->count = 0;
	c = larch_session_log(s, 0);
	if (s->epoch != NULL && (s->epoch->logs->count > 1 || c->count == 0))
		s->devices = larch_census_of_logs(&s->count, &s->survey);
	else if ((s->devices = larch_memory_calloc(c->count + 1,
	    sizeof(*s->devices))) != NULL)
		memcpy(s->devices, c->devices,
		    (s->count = c->count) * sizeof(*s->devices));
	find_lost_span(s);
	return s->devices != NULL ? 0 : larch_fail(s->notice, "Out of memory.");
}

/* After a success, the session has no epoch only if it awaits a first list. */
static int
take_survey(struct larch_session *s)
{
	int r = larch_survey_run(&s->survey);

	s->epoch = s->survey.anchor;
	s->unauthorized = larch_survey_is_unauthorized(&s->survey);
	if (r != 0)
		return -1;
	if (awaits_first_list(s))
		s->epoch = NULL;
	else if (check_anchor(s) != 0)
		return -1;
	return take_rosters(s);
}

static int
keep_papers(struct larch_session *s, int afresh)
{
	if (s->here == NULL || s->papers_damaged)
		return 0;
	return larch_papers_follow(&s->papers, s->here, &s->survey, afresh);
}

static int
lost_list(struct larch_session *s)
{
	return larch_fail(s->notice, "WARNING: the log at %s has lost this "
	    "account's list of devices, and does not take it back. Ask its "
	    "operator.", larch_session_log(s, 0)->log.url);
}

int
larch_session_refresh(struct larch_session *s)
{
	if (take_survey(s) == 0)
		return s->epoch == NULL ? lost_list(s) : keep_papers(s, 0);
	/* What was signed must outlast logs that have all just gone silent. */
	if (s->epoch != NULL && s->survey.sole == NULL && !s->unauthorized)
		keep_papers(s, 0);
	return -1;
}

int
larch_session_pin(struct larch_session *s)
{
	return keep_papers(s, 1);
}

int
larch_session_trusts(const struct larch_session *s, const struct larch_epoch *e)
{
	while (e != NULL && !is_owners(s, e))
		e = e->source;
	return e != NULL;
}

/* Does a list in this device's papers bear the owner's signature? */
static int
papers_are_owners(const struct larch_session *s)
{
	const struct larch_epoch *e = s->papers.ledger.epochs;

	while (e != NULL && !is_owners(s, e))
		e = e->next;
	return e != NULL;
}

/*
 * A restored log may have lost the switch to this very code. If it is the only
 * one, just the device can hand that back. What fails here fails again with the
 * owner's key, so it is not reported.
 */
static void
carry_as_device(struct larch_session *s, struct larch_device *d)
{
	struct larch_notice ignored = { "" };
	struct larch_survey survey = {
		.notice = &ignored, .saved = &s->papers.ledger, .key = &d->key
	};

	memcpy(survey.pin, s->papers.epoch->list->id, sizeof(survey.pin));
	if (larch_survey_start_at(&survey, &s->code.logs.log[0], NULL) != NULL)
		larch_survey_run(&survey);
	larch_survey_clear(&survey);
}

/* A device of version 1 does not know its owner, but its wrap shows it. */
static int
wrap_is_owners(struct larch_session *s, struct larch_contact *c,
    struct larch_device *d)
{
	struct larch_request req = { .route = LARCH_STATUS };
	struct larch_notice before = *s->notice;
	struct larch_escrow escrow;
	struct larch_reply rep;
	int r;

	c->client->key = &d->key;
	r = larch_call(c->client, &req, &rep) == 0 && larch_unwrap(&escrow,
	    rep.device.wrap, &s->owner, d->state.enrolment.device) == 0;
	c->client->key = &c->key;
	*s->notice = before;
	explicit_bzero(&escrow, sizeof(escrow));
	larch_reply_clear(&rep);
	return r;
}

/* The first list fixes what the log says now, so check what can be checked. */
static int
check_first_list(struct larch_session *s, struct larch_contact *c)
{
	const struct larch_state *state;
	const struct larch_owned *o;

	if (s->here == NULL)
		return 0;
	state = &s->here->state;
	/* Even a locked log takes back a first list, so none can be lost. */
	if (s->papers.epoch != NULL)
		return lost_list(s);
	if ((o = larch_session_device(s, state->enrolment.device)) == NULL)
		return larch_fail(s->notice, "WARNING: the log at %s "
		    "does not show this device among those of its account, so "
		    "it may hide others too. Nothing was signed. Ask its "
		    "operator.", c->log.url);
	if (!(o->info.flags & LARCH_DEVICE_REVOKED) &&
	    (memcmp(o->shown_share, state->share, LARCH_POINT_LEN) != 0 ||
	    memcmp(o->info.commitment, state->enrolment.commitment,
	    LARCH_COMMITMENT_LEN) != 0))
		return larch_fail(s->notice, "WARNING: the log at %s "
		    "shows other keys for this device than it has. Nothing "
		    "was signed. Ask its operator.", c->log.url);
	return 0;
}

static int
sign_first_list(struct larch_session *s, struct larch_contact *c)
{
	struct larch_notice *notice = s->notice, before = *notice;
	struct larch_document list = { 0 };
	struct sshbuf *b = sshbuf_new();
	int r = SSH_ERR_ALLOC_FAIL;

	if (b != NULL && (r = larch_census_first_list(&list, s->devices,
	    s->count, &c->log)) == 0)
		r = larch_document_sign(b, &list, &s->owner.key, &s->owner.key);
	free(list.list.members);
	if (r != 0) {
		sshbuf_free(b);
		return larch_fail(notice, "Cannot sign the list of devices "
		    "that the log at %s gave: %s.", c->log.url,
		    larch_err(r));
	}
	/* If another command was quicker, its list serves as well. */
	larch_mirror_offer(&c->mirror, b);
	sshbuf_free(b);
	if (take_survey(s) != 0)
		return -1;
	if (s->epoch == NULL)
		return larch_fail(notice, "The log at %s did not keep the "
		    "account's list of devices. Try again.", c->log.url);
	*notice = before;
	larch_warn(notice, "Signed this account's first list, of %u device%s. "
	    "That happens only once: from now on, the log cannot hide one of "
	    "them unnoticed.", s->count, s->count == 1 ? "" : "s");
	return 0;
}

int
larch_session_recode(struct larch_session *s, const struct larch_recovery *code)
{
	uint32_t i;

	s->code = *code;
	larch_owner_derive(&s->owner, &s->code);
	for (i = 0; i < s->code.logs.count; i++) {
		if (larch_survey_start_at(&s->survey, &s->code.logs.log[i],
		    NULL) == NULL)
			return -1;
	}
	return 0;
}

/* The papers of a device that plainly has other logs are left unread. */
static int
may_be_related(const struct larch_device *d, const struct larch_recovery *code)
{
	return d != NULL && (d->nlinks > 1 || !larch_recovery_is_first(code) ||
	    memcmp(d->links[0].view.log.id, code->first_log,
	    LARCH_HASH_LEN) == 0);
}

/* The device may not have heard of the last rekey, or have no papers yet. */
static int
is_of_account(struct larch_session *s, struct larch_device *d)
{
	const struct larch_epoch *first = s->papers.ledger.first;

	if (papers_are_owners(s) || (first != NULL &&
	    larch_ledger_epoch(&s->survey.ledger, first->list->id) != NULL))
		return 1;
	return larch_session_device(s, d->state.enrolment.device) != NULL ||
	    (first == NULL && s->survey.sole != NULL &&
	    wrap_is_owners(s, s->survey.sole, d));
}

int
larch_session_open(struct larch_session *s, const struct larch_recovery *code,
    struct larch_device *local, struct larch_notice *notice)
{
	const struct larch_ledger *saved = &s->papers.ledger;
	struct larch_contact *c;

	memset(s, 0, sizeof(*s));
	larch_memory_lock(s, sizeof(*s));
	s->notice = notice;
	s->survey = (struct larch_survey){
		.notice = notice, .saved = saved, .code = &s->code
	};
	if (larch_session_recode(s, code) != 0)
		return -1;
	if (!may_be_related(local, code))
		local = NULL;
	/* A damaged folder must not keep the owner from revoking a device. */
	if (local != NULL)
		s->papers_damaged = larch_papers_load(&s->papers, local) != 0;
	if (papers_are_owners(s) && code->logs.count == 1 &&
	    saved->current->in_place)
		carry_as_device(s, local);
	if (take_survey(s) != 0)
		return -1;
	if (local != NULL && is_of_account(s, local))
		s->here = local;
	if (s->epoch != NULL)
		return keep_papers(s, 0);
	/* The wrap is the log's word too, and the first list is for good. */
	if (local != NULL && s->here == NULL)
		larch_warn(notice, "The log says that the device in %s is not "
		    "of this account. If it is, the log is hiding it.",
		    local->home);
	c = s->survey.sole;
	if (check_first_list(s, c) != 0 || sign_first_list(s, c) != 0)
		return -1;
	return keep_papers(s, 0);
}

void
larch_session_watch(struct larch_session *s,
    const struct larch_watch_code *code, struct larch_notice *notice)
{
	memset(s, 0, sizeof(*s));
	s->notice = notice;
	s->survey = (struct larch_survey){
		.notice = notice, .code = &s->code, .watch = code
	};
	memcpy(s->owner.key.public, code->owner, sizeof(code->owner));
}

void
larch_session_close(struct larch_session *s)
{
	larch_survey_clear(&s->survey);
	larch_papers_clear(&s->papers);
	freezero(s->devices, s->count * sizeof(*s->devices));
	explicit_bzero(s, sizeof(*s));
}

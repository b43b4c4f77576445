/* SPDX-License-Identifier: ISC */
/* Signs the owner's documents, and sees that the logs get them. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/device/clock.h"
#include "larch/device/owner-session.h"
#include "larch/device/parallel.h"

int
larch_session_sign_in(struct larch_session *s, const struct larch_epoch *e,
    struct larch_document *d, struct sshbuf *b)
{
	const struct larch_owner *owner;
	int r = LARCH_E_WRONG_KEY;

	if (e != NULL &&
	    (owner = larch_survey_owner(&s->survey, e->key)) != NULL) {
		memcpy(d->epoch, e->list->id, sizeof(d->epoch));
		r = larch_document_sign(b, d, &owner->key, NULL);
	}
	return r == 0 ? 0 : larch_fail(s->notice, "Cannot sign a statement: "
	    "%s.", larch_err(r));
}

int
larch_session_sign(struct larch_session *s, struct larch_document *d,
    struct sshbuf *b)
{
	return larch_session_sign_in(s, s->epoch, d, b);
}

/* Returns the ledger's copy of the document, or NULL with a notice. */
static const struct larch_document *
add(struct larch_session *s, const struct sshbuf *b)
{
	struct larch_ledger *l = &s->survey.ledger;
	u_char id[LARCH_HASH_LEN];
	struct larch_document *d;
	int r;

	if ((r = larch_document_parse(&d, sshbuf_ptr(b), sshbuf_len(b))) == 0) {
		memcpy(id, d->id, sizeof(id));
		if ((r = larch_ledger_take(l, d, NULL)) == 0)
			return larch_ledger_find(l, id);
	}
	larch_warn(s->notice, "The account cannot take what was signed: %s.",
	    r == LARCH_E_REFUSED ? l->fault : larch_err(r));
	return NULL;
}

int
larch_session_add(struct larch_session *s, const struct sshbuf *b)
{
	return add(s, b) == NULL ? -1 : 0;
}

static int
offer(struct larch_session *s, const struct larch_document *d)
{
	const struct larch_contact *c;
	int explained = 0;

	if (larch_survey_offer(&s->survey, d) != 0)
		return 0;
	LARCH_EACH_CONTACT(c, &s->survey) {
		if (c->verdict.text[0] != '\0')
			explained = larch_fail(s->notice, "%s",
			    c->verdict.text);
	}
	return explained ? -1 : larch_fail(s->notice, "No log that could take "
	    "that has answered.");
}

int
larch_session_offer(struct larch_session *s, const struct sshbuf *b)
{
	const struct larch_document *d = add(s, b);

	return d == NULL ? -1 : offer(s, d);
}

static int
unconfirmed(struct larch_session *s, const struct larch_contact *c)
{
	return larch_fail(s->notice, "The log at %s has not confirmed that: "
	    "%s. Take it as not done, and ask its operator.", c->log.url,
	    c->mirror.fault != NULL ? c->mirror.fault :
	    "it does not show what you signed");
}

static int
shows(const struct larch_contact *c, const u_char id[LARCH_HASH_LEN])
{
	return larch_contact_is_sound(c) &&
	    larch_ledger_find(&c->mirror.ledger, id) != NULL;
}

int
larch_session_confirm(struct larch_session *s, const u_char id[LARCH_HASH_LEN])
{
	u_char wanted[LARCH_HASH_LEN];
	const struct larch_contact *c;

	memcpy(wanted, id, sizeof(wanted));
	if (larch_session_refresh(s) != 0)
		return -1;
	LARCH_EACH_CONTACT(c, &s->survey) {
		if (shows(c, wanted))
			return 0;
	}
	LARCH_EACH_CONTACT(c, &s->survey) {
		if (c->state == LARCH_CONTACT_ANSWERED)
			unconfirmed(s, c);
	}
	return -1;
}

int
larch_session_require_quorum(struct larch_session *s,
    const u_char id[LARCH_HASH_LEN])
{
	const struct larch_contact *c;
	u_int i, mask = 0;

	for (i = 0; i < s->epoch->logs->count; i++)
		mask |= shows(larch_session_log(s, i), id) << i;
	if (larch_survey_is_quorum(s->epoch, mask))
		return 0;
	larch_warn(s->notice, "Too few logs have confirmed that.");
	for (i = 0; i < s->epoch->logs->count; i++) {
		if ((c = larch_session_log(s, i))->state !=
		    LARCH_CONTACT_ANSWERED)
			larch_contact_explain(c, s->notice);
		else if (!shows(c, id))
			unconfirmed(s, c);
	}
	return -1;
}

int
larch_session_spread(struct larch_session *s, const struct sshbuf *b)
{
	const struct larch_document *d = add(s, b);

	if (d == NULL || offer(s, d) != 0)
		return -1;
	return larch_session_confirm(s, d->id);
}

int
larch_session_state(struct larch_session *s, struct larch_document *d)
{
	struct sshbuf *b;
	int r;

	if ((b = sshbuf_new()) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	if ((r = larch_session_sign(s, d, b)) == 0)
		r = larch_session_spread(s, b);
	sshbuf_free(b);
	return r;
}

/*
 * A log commits every offer, even of a document that it holds already. A
 * failover may come before that commit, so the account is then read again.
 */
int
larch_session_flush(struct larch_session *s)
{
	const struct larch_ledger *l = &larch_session_log(s, 0)->mirror.ledger;

	if (offer(s, NULL) != 0)
		return -1;
	return s->survey.sole == NULL ? larch_session_refresh(s) :
	    larch_session_confirm(s, l->documents[l->count - 1]->id);
}

struct tasks {
	struct larch_session *session;
	larch_session_task *run;
	void *arg;
	int done[LARCH_MAX_LOGS];
	struct larch_notice notices[LARCH_MAX_LOGS];
};

static void
run_task(void *arg, uint32_t i)
{
	struct tasks *t = arg;
	struct larch_contact *c = larch_session_log(t->session, i);

	if (c->state != LARCH_CONTACT_ANSWERED) {
		larch_contact_explain(c, &t->notices[i]);
		return;
	}
	c->client->notice = &t->notices[i];
	if (t->session->epoch->logs->count > 1)
		c->client->deadline = larch_deadline_ms(2 * larch_timeout());
	t->done[i] = t->run(t->arg, i, c->client) == 0;
	c->client->notice = t->session->notice;
	c->client->deadline = 0;
}

int
larch_session_each(struct larch_session *s, larch_session_task *run, void *arg,
    u_int *done)
{
	const struct larch_logs *logs = s->epoch->logs;
	struct tasks t = { .session = s, .run = run, .arg = arg };
	u_int i, mask = 0;

	larch_parallel(logs->count, run_task, &t);
	for (i = 0; i < logs->count; i++) {
		mask |= t.done[i] << i;
		if (!t.done[i] && logs->count > 1)
			larch_warn(s->notice, "The log at %s has not confirmed "
			    "that.", logs->log[i].url);
		if (t.notices[i].text[0] != '\0')
			larch_warn(s->notice, "%s", t.notices[i].text);
	}
	if (done != NULL)
		*done = mask;
	return larch_survey_is_quorum(s->epoch, mask) ? 0 : -1;
}

int
larch_session_give_lineage(struct larch_session *s, struct larch_contact *c,
    const struct larch_epoch *e)
{
	const struct larch_ledger *its = &c->mirror.ledger;
	struct larch_load load;
	uint32_t i, count;
	int r;

	if (larch_ledger_lineage(&s->survey.ledger, e, &load.documents,
	    &count) != 0)
		return larch_fail(s->notice, "Out of memory.");
	for (load.count = i = 0; i < count; i++) {
		if (larch_ledger_find(its, load.documents[i]->id) == NULL)
			load.documents[load.count++] = load.documents[i];
	}
	r = larch_survey_deliver(&s->survey, c, &load);
	/* An offer of the first that it lacks brings the log's own reason. */
	for (i = 0; r == 0 && larch_ledger_epoch(its, e->list->id) == NULL;
	    i++) {
		if (i == load.count)
			r = unconfirmed(s, c);
		else if (larch_ledger_find(its, load.documents[i]->id) == NULL)
			r = larch_survey_offer_to(&s->survey, c,
			    load.documents[i]) != 0 ? -1 : unconfirmed(s, c);
	}
	free(load.documents);
	return r == 0 && c->mirror.fault != NULL ? unconfirmed(s, c) : r;
}

/* SPDX-License-Identifier: ISC */
/* Takes a change of logs from its list, through the dealing, to its switch. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/device/carrier.h"
#include "larch/device/change-list.h"
#include "larch/device/change-orders.h"
#include "larch/device/change-run.h"

#define MAX_LISTS	4	/* in one run */
#define MAX_LOOKS	4	/* for orders that arrive during the change */

/* What a step returns if a higher list may succeed where this one did not. */
#define AGAIN		1

struct run {
	struct larch_change *change;
	struct larch_session *session;
	struct sshbuf *document;
	struct larch_switch to;
	struct larch_shift shifts[LARCH_MAX_LOGS];	/* for an heir */
	int listed;		/* a log may have seen a list */
	uint32_t tried;		/* a bit for each quorum that failed to deal */
	u_int suspects;		/* the old logs that those failures named */
};

int
larch_change_introduce(struct larch_change *c)
{
	struct larch_request req = { .route = LARCH_OWNER_INTRODUCE };
	struct larch_session *s = c->session;
	struct larch_contact *k;
	int r = 0, introduced = 0;
	uint32_t i;

	for (i = 0; r == 0 && i < c->code.logs.count; i++) {
		if ((k = c->contacts[i])->state != LARCH_CONTACT_ABSENT)
			continue;
		memcpy(larch_introduction_of(&req)->token, c->tokens[i],
		    LARCH_TOKEN_LEN);
		k->key = s->owner.key;
		r = larch_call(k->client, &req, NULL);
		introduced = 1;
	}
	explicit_bzero(&req, sizeof(req));
	if (r != 0)
		return larch_fail(s->notice, "The logs were not changed. The "
		    "invitations of the other logs can be given again.");
	return introduced ? larch_session_refresh(s) : 0;
}

static const struct larch_epoch *
new_epoch(const struct run *run)
{
	return larch_ledger_epoch(&run->session->survey.ledger, run->to.list);
}

/* The plan holds only while the epoch that it was made for is the account's. */
static int
check_source(const struct run *run)
{
	const struct larch_epoch *e = run->session->epoch;

	if (memcmp(e->list->id, run->change->source, LARCH_HASH_LEN) == 0)
		return 0;
	return larch_fail(run->session->notice, "Another change has just "
	    "taken effect.");
}

static int
look_again(const struct run *run)
{
	return larch_session_refresh(run->session) != 0 ? -1 :
	    check_source(run);
}

static int
offer_list(struct run *run)
{
	struct larch_session *s = run->session;
	int r;

	if (check_source(run) != 0 ||
	    (r = larch_change_carry_orders(run->change, s->epoch)) == -1 ||
	    (r != 0 && look_again(run) != 0))
		return -1;
	sshbuf_reset(run->document);
	if (larch_change_sign_list(run->change, run->document,
	    run->to.list) != 0)
		return -1;
	run->listed = 1;
	return larch_session_offer(s, run->document);
}

/* A log that stays alone has its shares already, and acknowledges at once. */
static int
await_in_place(struct run *run)
{
	const struct larch_contact *k = run->change->contacts[0];
	const struct larch_epoch_standing *said;
	struct larch_session *s = run->session;

	if (larch_session_confirm(s, run->to.list) != 0)
		return -1;
	said = larch_contact_says(k, new_epoch(run));
	if (said != NULL && said->state == LARCH_EPOCH_REFUSED)
		return larch_fail(s->notice, "The account changed during the "
		    "%s.", run->change->rekeys ? "rekey" : "change");
	if (said == NULL || said->state != LARCH_EPOCH_WAITING ||
	    larch_acknowledgement_verify(&said->seal, run->to.list, NULL,
	    run->change->code.logs.log[0].id) != 0)
		return larch_fail(s->notice, "The log at %s did not "
		    "acknowledge the new code's list.", k->log.url);
	run->to.acknowledgements[0] = said->seal;
	return 0;
}

/* Returns 0 if no quorum is left. Those without a suspect come first. */
static u_int
next_dealers(const struct run *run)
{
	const struct larch_session *s = run->session;
	u_int serving = larch_survey_serving(&s->survey, s->epoch);
	u_int mask, last_resort = 0;

	for (mask = 1; mask <= serving; mask++) {
		if ((mask & ~serving) != 0 || (run->tried & 1u << mask) ||
		    (u_int)__builtin_popcount(mask) !=
		    larch_logs_quorum(s->epoch->logs))
			continue;
		if ((mask & run->suspects) == 0)
			return mask;
		last_resort = mask;
	}
	return last_resort;
}

/* Other dealers cannot help if a new log is silent, or is alone at fault. */
static int
is_hopeless(const struct larch_carrier *carrier)
{
	uint32_t i;

	for (i = 0; i < carrier->count; i++) {
		if ((carrier->suspects & 1u << i) &&
		    carrier->clients[i]->unreachable)
			return 1;
	}
	return carrier->suspects != 0 && carrier->source_suspects == 0;
}

/* Dealers refuse a list that lacks an order which came after it was signed. */
static int
is_outdated(const struct run *run)
{
	const struct larch_epoch *e;

	return look_again(run) == 0 && (e = new_epoch(run)) != NULL &&
	    larch_change_carry_fault(e->source, &e->list->list) != NULL;
}

static int
deal(struct run *run)
{
	struct larch_session *s = run->session;
	struct larch_client *source[LARCH_MAX_LOGS];
	struct larch_notice why;
	struct larch_carrier carrier = {
		.count = run->to.count, .by = LARCH_BY_OWNER, .notice = &why
	};
	u_int i, dealers;

	memcpy(carrier.epoch, run->to.list, sizeof(carrier.epoch));
	if (run->change->heir != NULL)
		carrier.shifts = run->shifts;
	for (i = 0; i < carrier.count; i++)
		carrier.clients[i] = run->change->contacts[i]->client;
	for (i = 0; i < s->epoch->logs->count; i++)
		source[i] = larch_session_log(s, i)->client;
	while ((dealers = next_dealers(run)) != 0) {
		why.text[0] = '\0';
		if (larch_carry_deal(&carrier, source, dealers,
		    run->to.transcript, run->to.acknowledgements) == 0)
			return 0;
		if (strstr(s->notice->text, why.text) == NULL)
			larch_warn(s->notice, "%s", why.text);
		if (is_hopeless(&carrier))
			return -1;
		run->tried |= 1u << dealers;
		run->suspects |= carrier.source_suspects;
		if (carrier.in_doubt)
			return next_dealers(run) != 0 ? AGAIN : -1;
	}
	if (!is_outdated(run))
		return -1;
	run->tried = run->suspects = 0;
	return AGAIN;
}

static int
give_lineage(const struct run *run)
{
	uint32_t i;

	for (i = 0; i < run->to.count; i++) {
		if (larch_session_give_lineage(run->session,
		    run->change->contacts[i], new_epoch(run)) != 0)
			return -1;
	}
	return 0;
}

/* The log must hold its shares still, and every order in the new epoch. */
static int
check_waiting(const struct run *run, const struct larch_contact *k)
{
	const struct larch_epoch_standing *said = larch_contact_says(k,
	    new_epoch(run));
	const struct larch_ledger *l = &run->session->survey.ledger;
	struct larch_notice *notice = run->session->notice;
	uint32_t i;

	if (!larch_contact_is_sound(k)) {
		larch_contact_explain(k, notice);
		return -1;
	}
	if (said == NULL || said->state != LARCH_EPOCH_WAITING || said->locked)
		return larch_fail(notice, "The log at %s no longer holds the "
		    "shares that it was just given.", k->log.url);
	for (i = 0; i < l->count; i++) {
		if (!larch_document_is_history(l->documents[i]) && memcmp(
		    l->documents[i]->epoch, run->to.list,
		    LARCH_HASH_LEN) == 0 &&
		    larch_ledger_find(&k->mirror.ledger,
		    l->documents[i]->id) == NULL)
			return larch_fail(notice, "The log at %s does not take "
			    "a revocation, freeze or limit in the new list.",
			    k->log.url);
	}
	return 0;
}

/* The old logs went on taking orders while they dealt. */
static int
catch_up(const struct run *run)
{
	int look, count = 1;
	uint32_t i;

	for (look = 0; count != 0; look++) {
		if (look_again(run) != 0)
			return -1;
		if (look == MAX_LOOKS || new_epoch(run) == NULL)
			return larch_fail(run->session->notice, "The account "
			    "keeps changing. Someone else may be using the "
			    "recovery code.");
		if ((count = larch_change_carry_orders(run->change,
		    new_epoch(run))) == -1)
			return -1;
	}
	for (i = 0; i < run->to.count; i++) {
		if (check_waiting(run, run->change->contacts[i]) != 0)
			return -1;
	}
	return 0;
}

/* On success, every new log has acknowledged the list. */
static int
hand_over(struct run *run)
{
	int lists, r = AGAIN;

	if (run->change->in_place)
		return offer_list(run) != 0 ? -1 : await_in_place(run);
	for (lists = 0; r == AGAIN && lists < MAX_LISTS; lists++) {
		if (offer_list(run) != 0 || give_lineage(run) != 0)
			return -1;
		r = deal(run);
	}
	if (r != 0)
		return -1;
	if (run->tried != 0)
		larch_warn(run->session->notice, "Other logs dealt instead.");
	return catch_up(run);
}

/*
 * The switch of an earlier attempt may arrive late, and win. One of several
 * logs must not be able to claim that, or the owner would give up a good code.
 */
static void
explain_unswitched(const struct run *run)
{
	struct larch_session *s = run->session;

	if (run->change->heir != NULL)
		return;
	if (s->unauthorized || (run->change->in_place &&
	    run->change->contacts[0]->mirror.refusal == LARCH_ERR_UNAUTHORIZED))
		larch_warn(s->notice, "An earlier rekey has just taken effect. "
		    "Use the code that it showed, and not the one shown now.");
	else if (run->change->rekeys)
		larch_warn(s->notice, "This run did not replace the old code. "
		    "Keep every code, and run \"ssh-larch rekey --owner\" "
		    "again with the old one.");
	else
		larch_warn(s->notice, "The logs were not changed, and the old "
		    "ones go on signing. Keep every code, and run this command "
		    "again with the old one.%s", !run->listed ? "" : " Until a "
		    "change is finished, no device or key can be added.");
}

/* One log takes the switch of a replacement only together with the shift. */
static int
send_shift(const struct run *run)
{
	struct larch_request req = { .route = LARCH_OWNER_REPLACE };
	int r;

	if (run->change->heir == NULL || !run->change->in_place)
		return 0;
	larch_replace_of(&req)->document = run->document;
	larch_replace_of(&req)->shift = run->shifts[0];
	r = larch_call(run->change->contacts[0]->client, &req, NULL);
	explicit_bzero(&req, sizeof(req));
	return r;
}

/*
 * The replies to the switch decide nothing. If one is lost, the log refuses the
 * old key's repeat, so only the new key's standings tell what has happened.
 */
static enum larch_change_result
deliver(const struct run *run)
{
	struct larch_session *s = run->session;
	struct larch_notice before = *s->notice, offer;
	enum larch_change_result result = LARCH_CHANGE_UNCONFIRMED;

	if (send_shift(run) != 0)
		return result;
	larch_session_offer(s, run->document);
	offer = run->change->contacts[0]->mirror.refusal ==
	    LARCH_ERR_UNAUTHORIZED ? before : *s->notice;
	*s->notice = before;
	if (larch_session_recode(s, &run->change->code) != 0 ||
	    larch_session_refresh(s) != 0) {
		if (strcmp(offer.text, before.text) != 0)
			*s->notice = offer;
	} else if (memcmp(s->epoch->list->id, run->to.list,
	    LARCH_HASH_LEN) != 0)
		larch_warn(s->notice, "The logs do not show the new list as "
		    "the one in force.");
	else
		result = larch_change_finish(s);
	if (result == LARCH_CHANGE_UNCONFIRMED && run->change->heir == NULL)
		larch_warn(s->notice, "The change is not complete. Keep every "
		    "code, and run %s again with the old one: it will say "
		    "whether that is still in force.", run->change->rekeys ?
		    "\"ssh-larch rekey --owner\"" : "this command");
	return result;
}

enum larch_change_result
larch_change_run(struct larch_change *c)
{
	enum larch_change_result result = LARCH_CHANGE_UNCONFIRMED;
	struct run run = {
		.change = c, .session = c->session,
		.to.count = c->code.logs.count
	};
	int r;

	if ((run.document = sshbuf_new()) == NULL)
		r = larch_fail(c->session->notice, "Out of memory.");
	else if (c->heir != NULL && (r = larch_shift_deal(run.shifts,
	    run.to.count, &c->heir->shift)) != 0)
		r = larch_fail(c->session->notice, "Cannot deal the new "
		    "device's share: %s.", larch_err(r));
	else if ((r = hand_over(&run)) == 0) {
		sshbuf_reset(run.document);
		r = larch_change_sign_switch(c, &run.to, run.document);
	}
	if (r == 0)
		result = deliver(&run);
	else
		explain_unswitched(&run);
	sshbuf_free(run.document);
	explicit_bzero(&run, sizeof(run));
	return result;
}

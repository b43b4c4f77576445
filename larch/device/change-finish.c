/* SPDX-License-Identifier: ISC */
/* Takes a change of logs from its switch to its close. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/device/carrier.h"
#include "larch/device/change-finish.h"
#include "larch/device/completion.h"
#include "larch/device/estate.h"
#include "larch/device/legacy.h"

/* Presignatures of each quorum, for logins until the device can refill. */
#define FIRST_SUPPLY	64

int
larch_change_is_unfinished(const struct larch_session *s)
{
	return s->epoch->source != NULL && s->epoch->close == NULL &&
	    !larch_ledger_is_in_place(&s->survey.ledger);
}

/* Finds a log's receipt for the switch to this epoch, or returns NULL. */
static const struct larch_seal *
receipt_of(const struct larch_session *s, const struct larch_epoch *e,
    const struct larch_log *log)
{
	const struct larch_epoch_standing *said = larch_contact_says(
	    larch_survey_contact(&s->survey, log->id), e->source);

	return said != NULL && larch_seal_verify(&said->seal,
	    LARCH_SEAL_RECEIPT, e->entry->id, log->id) == 0 ? &said->seal :
	    NULL;
}

/* A log that has always been alone gives devices its receipts itself. */
static enum larch_change_result
finish_in_place(struct larch_session *s)
{
	const struct larch_contact *k = larch_session_log(s, 0);
	const struct larch_epoch *e = s->epoch;

	if (!larch_contact_is_sound(k) ||
	    !larch_standing_is_settled(&k->mirror.standing, e->list->id) ||
	    (e->source != NULL && receipt_of(s, e, &e->logs->log[0]) == NULL)) {
		larch_warn(s->notice, "The log at %s has not confirmed that it "
		    "obeys the new %s and no other.", k->log.url,
		    larch_epoch_heir(e) != NULL ? "list" : "code");
		return LARCH_CHANGE_UNCONFIRMED;
	}
	return larch_session_flush(s) == 0 ? LARCH_CHANGE_COMPLETE :
	    LARCH_CHANGE_UNCONFIRMED;
}

static int
gather_receipts(struct larch_session *s, const struct larch_epoch *e)
{
	struct larch_document d = { .type = LARCH_DOC_RECEIPTS };
	const struct larch_logs *old = e->source->logs;
	const struct larch_seal *seal;
	struct sshbuf *b;
	uint32_t i;
	int r;

	memcpy(d.receipts.exit, e->entry->id, sizeof(d.receipts.exit));
	for (i = 0; i < old->count; i++) {
		if ((seal = receipt_of(s, e, &old->log[i])) != NULL)
			d.receipts.seals[d.receipts.count++] = *seal;
	}
	if (d.receipts.count < larch_logs_quorum(old))
		return -1;
	if ((b = sshbuf_new()) == NULL)
		return larch_fail(s->notice, "Out of memory.");
	if ((r = larch_session_sign_in(s, e, &d, b)) == 0)
		r = larch_session_offer(s, b);
	sshbuf_free(b);
	return r;
}

/* A device that was off needs the receipts of earlier switches too. */
static void
store_receipts(struct larch_session *s)
{
	const struct larch_epoch *e;

	for (e = s->epoch; e->source != NULL; e = e->source) {
		if (e->receipts == NULL && gather_receipts(s, e) != 0 &&
		    e == s->epoch)
			larch_warn(s->notice, "Too few of the old logs have "
			    "given a receipt for this change, so other devices "
			    "cannot follow it yet. A device also follows when "
			    "\"ssh-larch devices --owner\" is run on it.");
	}
}

static int
supply_device(struct larch_carrier *carrier, const struct larch_logs *logs)
{
	u_char batch[LARCH_HASH_LEN];
	uint32_t quorum;

	for (quorum = 1; quorum < 1u << logs->count; quorum++) {
		if ((u_int)__builtin_popcount(quorum) ==
		    larch_logs_quorum(logs) && larch_carry_presign(carrier,
		    quorum, FIRST_SUPPLY, batch) != 0)
			return -1;
	}
	return 0;
}

static int
needs_supply(const struct larch_session *s, const struct larch_seat *seat)
{
	return !seat->invited && !(seat->member.flags &
	    (LARCH_MEMBER_REVOKED | LARCH_MEMBER_FROZEN)) &&
	    (s->here == NULL || memcmp(seat->member.id,
	    s->here->state.enrolment.device, LARCH_ID_LEN) != 0);
}

/*
 * Presignatures take every log. Without these, a device that is switched on
 * while one of the new logs is down could not log in.
 */
static void
supply_others(struct larch_session *s)
{
	const struct larch_epoch *e = s->epoch;
	struct larch_notice why = { 0 };
	struct larch_carrier carrier = {
		.count = e->logs->count, .by = LARCH_BY_OWNER, .notice = &why
	};
	uint32_t i;

	if (carrier.count == 1 ||
	    larch_survey_serving(&s->survey, e) != (1u << carrier.count) - 1)
		return;
	memcpy(carrier.epoch, e->list->id, sizeof(carrier.epoch));
	for (i = 0; i < carrier.count; i++)
		carrier.clients[i] = larch_session_log(s, i)->client;
	for (i = 0; i < e->nseats; i++) {
		if (!needs_supply(s, &e->seats[i]))
			continue;
		memcpy(carrier.device, e->seats[i].member.id, LARCH_ID_LEN);
		if (supply_device(&carrier, e->logs) == 0)
			continue;
		larch_warn(s->notice, "%s Other devices may therefore need "
		    "every log for their next login.", why.text);
		return;
	}
}

static int
sign_close(struct larch_session *s)
{
	struct larch_gone answers[LARCH_MAX_CONTACTS];
	struct larch_document d = {
		.type = LARCH_DOC_CLOSE, .close.answers = answers
	};
	const struct larch_contact *k;
	int r = 0;

	LARCH_EACH_CONTACT(k, &s->survey) {
		/* A log that has two addresses answers once. */
		if (r == 0 && k->needed && larch_contact_is_sound(k) &&
		    k == larch_survey_contact(&s->survey, k->log.id) &&
		    (r = larch_standing_answer(&answers[d.close.count],
		    &k->mirror.standing)) == 0)
			d.close.count++;
	}
	r = r == 0 ? larch_session_state(s, &d) :
	    larch_fail(s->notice, "Cannot close the change: %s.", larch_err(r));
	while (d.close.count > 0)
		free(answers[--d.close.count].lists);
	return r;
}

/* Clients that hear from any quorum must find the CLOSE at an honest log. */
static int
check_closed(struct larch_session *s)
{
	const struct larch_contact *k;
	const struct larch_epoch *e;
	uint32_t i;
	int r = 0;

	for (i = 0; i < s->epoch->logs->count; i++) {
		if (!(k = larch_session_log(s, i))->needed)
			continue;
		e = larch_ledger_epoch(&k->mirror.ledger, s->epoch->list->id);
		if (!larch_contact_is_sound(k) || e == NULL || e->close == NULL)
			r = larch_fail(s->notice, "The log at %s has not "
			    "confirmed the end of the change.", k->log.url);
	}
	return r;
}

static enum larch_change_result
incomplete(struct larch_session *s, const struct larch_completion *state)
{
	if (!state->in_force)
		return LARCH_CHANGE_UNCONFIRMED;
	larch_warn(s->notice, "The new list is in force, but the change is not "
	    "complete. To finish it, run \"ssh-larch logs set --owner\" with "
	    "the addresses of the account's logs.");
	return state->only_leavers ? LARCH_CHANGE_LEAVERS_SILENT :
	    LARCH_CHANGE_IN_FORCE;
}

enum larch_change_result
larch_change_finish(struct larch_session *s)
{
	struct larch_completion state;
	struct larch_notice moving, before;
	u_char list[LARCH_HASH_LEN];
	int unmoved, complete;

	if (larch_ledger_is_in_place(&s->survey.ledger))
		return finish_in_place(s);
	memcpy(list, s->epoch->list->id, sizeof(list));
	if (larch_change_is_unfinished(s)) {
		store_receipts(s);
		supply_others(s);
		larch_estates_spread(s);
	}
	before = *s->notice;
	s->notice->text[0] = '\0';
	unmoved = larch_legacies_move(s) != 0;
	moving = *s->notice;
	*s->notice = before;
	if (larch_session_flush(s) != 0)
		return LARCH_CHANGE_UNCONFIRMED;
	if (memcmp(list, s->epoch->list->id, sizeof(list)) != 0) {
		larch_warn(s->notice, "Another change has just taken effect.");
		return LARCH_CHANGE_UNCONFIRMED;
	}
	complete = larch_completion_of_switch(&state, &s->survey, s->notice);
	if (moving.text[0] != '\0')
		larch_warn(s->notice, "%s", moving.text);
	if (!complete)
		return incomplete(s, &state);
	/* After a CLOSE nobody asks the logs that have left for records. */
	if (unmoved || (larch_change_is_unfinished(s) && sign_close(s) != 0) ||
	    (s->epoch->source != NULL && check_closed(s) != 0))
		return incomplete(s, &state);
	return LARCH_CHANGE_COMPLETE;
}

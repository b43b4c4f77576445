/* SPDX-License-Identifier: ISC */
/* Takes an account from one recovery code to the next. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/device/lapse.h"
#include "larch/device/rekey.h"
#include "larch/owner/older.h"

int
larch_rekey_draw(struct larch_session *s, struct larch_recovery *code)
{
	const struct larch_epoch *e = s->epoch;

	if (larch_session_log(s, 0)->mirror.standing.locked)
		return larch_fail(s->notice, "The code cannot be "
		    "changed while the account is locked. Run \"ssh-larch "
		    "approve --owner --restored\" first.");
	if (larch_session_log(s, 0)->mirror.fault != NULL || e == NULL ||
	    memcmp(e->key, s->owner.key.public, LARCH_PUBLIC_LEN) != 0)
		return larch_fail(s->notice, "The code was not changed, "
		    "since this log could not confirm it.");
	if (larch_lapses(larch_ledger_epoch(&s->papers.ledger, e->list->id),
	    e) & ~LARCH_LAPSE_LIMIT)
		return larch_fail(s->notice, "The code was not changed, "
		    "since the new list would lack a device or a revocation "
		    "that this log leaves out. If the code has leaked, change "
		    "it on a machine that is not one of your devices.");
	*code = s->code;
	randombytes_buf(code->secret, sizeof(code->secret));
	return 0;
}

/* A wrap that does not open is carried as it is. */
static int
rewrap(struct larch_session *s, struct larch_list *list,
    const struct larch_owner *next)
{
	struct larch_wrapper wrapper;
	const struct larch_owned *o;
	struct larch_member *m;
	int r = 0;

	for (m = list->members; r == 0 && m < list->members + list->count;
	    m++) {
		if (!(m->flags & LARCH_MEMBER_KEYS) ||
		    (o = larch_session_device(s, m->id)) == NULL ||
		    !o->readable)
			continue;
		larch_owner_wrapper(next, &wrapper);
		r = larch_wrap(m->archive.wrap, &o->escrow, &wrapper, m->id);
	}
	explicit_bzero(&wrapper, sizeof(wrapper));
	return r;
}

static int
cannot_sign(struct larch_session *s, int r)
{
	return larch_fail(s->notice, "Cannot sign the change: %s.",
	    larch_err(r));
}

static int
offer_list(struct larch_session *s, const struct larch_recovery *code,
    const struct larch_owner *next, struct sshbuf *b, u_char id[LARCH_HASH_LEN])
{
	struct larch_document d;
	int r;

	if ((r = larch_change_draft(&d, &s->survey.ledger,
	    s->epoch, NULL)) == 0 &&
	    (r = rewrap(s, &d.list, next)) == 0) {
		d.list.logs = code->logs;
		larch_older_seal(&d, code, &s->code);
		r = larch_document_sign(b, &d, &s->owner.key, &next->key);
	}
	larch_change_draft_free(&d);
	if (r != 0)
		return cannot_sign(s, r);
	memcpy(id, d.id, LARCH_HASH_LEN);
	if (larch_mirror_offer(&larch_session_log(s, 0)->mirror, b) != 0)
		return -1;
	return larch_session_confirm(s, id);
}

/* The old epoch is erased at the switch, so the log must hold the new one. */
static int
sign_switch(struct larch_session *s, const struct larch_owner *next,
    const u_char list[LARCH_HASH_LEN], struct sshbuf *b)
{
	const struct larch_epoch_standing *said =
	    larch_standing_epoch(&larch_session_log(s, 0)->mirror.standing,
	    list);
	struct larch_document d = { .type = LARCH_DOC_SWITCH };
	int r;

	if (said != NULL && said->state == LARCH_EPOCH_REFUSED)
		return larch_fail(s->notice, "The account changed "
		    "during the rekey.");
	if (said == NULL || said->state != LARCH_EPOCH_WAITING ||
	    larch_acknowledgement_verify(&said->seal, list, NULL,
	    s->code.logs.log[0].id) != 0)
		return larch_fail(s->notice, "The log at %s did not "
		    "acknowledge the new code's list.",
		    s->code.logs.log[0].url);
	memcpy(d.epoch, s->epoch->list->id, sizeof(d.epoch));
	memcpy(d.to.list, list, sizeof(d.to.list));
	d.to.count = 1;
	d.to.acknowledgements[0] = said->seal;
	sshbuf_reset(b);
	if ((r = larch_document_sign(b, &d, &s->owner.key, &next->key)) != 0)
		return cannot_sign(s, r);
	return 0;
}

int
larch_rekey_check(struct larch_session *s, const struct larch_recovery *older)
{
	const struct larch_epoch *e = s->epoch;
	const struct larch_epoch_standing *said;
	struct larch_owner was;
	int follows;

	larch_owner_derive(&was, older);
	follows = e != NULL && e->source != NULL &&
	    memcmp(e->source->key, was.key.public, LARCH_PUBLIC_LEN) == 0;
	explicit_bzero(&was, sizeof(was));
	if (follows && larch_session_log(s, 0)->mirror.fault == NULL &&
	    larch_standing_is_settled(&larch_session_log(s, 0)->mirror.standing,
	    e->list->id) &&
	    (said = larch_standing_epoch(&larch_session_log(s,
	    0)->mirror.standing, e->source->list->id)) != NULL &&
	    larch_seal_verify(&said->seal, LARCH_SEAL_RECEIPT,
	    e->source->exit->id, s->code.logs.log[0].id) == 0)
		return larch_session_flush(s);
	return larch_fail(s->notice, "The log at %s has not confirmed "
	    "that it obeys the new code and no other.",
	    s->code.logs.log[0].url);
}

/*
 * The reply to the switch decides nothing. If it is lost, the log refuses the
 * old key's repeat, so only the new key's standings tell what has happened.
 */
static int
finish(struct larch_session *s, const struct larch_recovery *code,
    const struct sshbuf *b)
{
	struct larch_notice *notice = s->notice, before = *notice, offer;
	struct larch_recovery older = s->code;
	int r;

	larch_mirror_offer(&larch_session_log(s, 0)->mirror, b);
	offer = larch_session_log(s,
	    0)->mirror.refusal == LARCH_ERR_UNAUTHORIZED ? before : *notice;
	*notice = before;
	if ((r = larch_session_recode(s, code)) == 0 &&
	    (r = larch_session_refresh(s)) == 0)
		r = larch_rekey_check(s, &older);
	else if (strcmp(offer.text, before.text) != 0)
		*notice = offer;
	explicit_bzero(&older, sizeof(older));
	if (r != 0)
		larch_warn(notice, "The change is not complete. Keep every "
		    "code, and run \"ssh-larch rekey --owner\" again with the "
		    "old one: it will say whether that is still in force.");
	return r;
}

/* The switch of an earlier attempt may arrive late, and win. */
static void
explain_unswitched(struct larch_session *s)
{
	if (larch_session_log(s, 0)->mirror.refusal == LARCH_ERR_UNAUTHORIZED)
		larch_warn(s->notice, "An earlier rekey has just taken "
		    "effect. Use the code that it showed, and not the one "
		    "shown now.");
	else
		larch_warn(s->notice, "This run did not replace the old "
		    "code. Keep every code, and run \"ssh-larch rekey "
		    "--owner\" again with the old one.");
}

int
larch_rekey(struct larch_session *s, const struct larch_recovery *code)
{
	struct sshbuf *b = sshbuf_new();
	struct larch_owner next;
	u_char list[LARCH_HASH_LEN];
	int r;

	larch_owner_derive(&next, code);
	if ((r = b == NULL ? cannot_sign(s, SSH_ERR_ALLOC_FAIL) :
	    offer_list(s, code, &next, b, list)) == 0 &&
	    (r = sign_switch(s, &next, list, b)) == 0)
		r = finish(s, code, b);
	else
		explain_unswitched(s);
	explicit_bzero(&next, sizeof(next));
	sshbuf_free(b);
	return r;
}

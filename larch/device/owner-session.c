/* SPDX-License-Identifier: ISC */
/* Opens an account for its owner, and sees statements through. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/device/census.h"
#include "larch/device/lapse.h"
#include "larch/device/memory.h"
#include "larch/device/owner-session.h"

/* How often to ask again while others keep adding documents. */
#define MAX_ROUNDS	8

static int
is_owners(const struct larch_session *s, const struct larch_epoch *e)
{
	return memcmp(e->key, s->owner.key.public, LARCH_PUBLIC_LEN) == 0;
}

struct larch_owned *
larch_session_device(const struct larch_session *s,
    const u_char id[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < s->count; i++) {
		if (memcmp(s->devices[i].info.id, id, LARCH_ID_LEN) == 0)
			return &s->devices[i];
	}
	return NULL;
}

static int
read_documents(struct larch_session *s)
{
	const struct larch_epoch *e;

	if (larch_mirror_update(&s->mirror) != 0)
		return -1;
	e = s->mirror.ledger.current;
	if (e == NULL ? s->mirror.fault == NULL : is_owners(s, e))
		return 0;
	return larch_fail(s->client.notice, "WARNING: the log at %s answers to "
	    "this recovery code, but its list of the account's devices is not "
	    "signed with that code. If the code was replaced, use the newer "
	    "one. Otherwise do not trust this log.", s->code.logs.log[0].url);
}

static void
note_sign_of_life(struct larch_session *s, uint64_t when)
{
	if (when > s->lost_from && when <= s->lost_until)
		s->lost_from = when;
}

static int
take_roster(struct larch_session *s, const struct larch_reply *rep)
{
	uint32_t i;

	freezero(s->devices, s->count * sizeof(*s->devices));
	if ((s->devices = larch_census(&s->count, rep, &s->mirror.ledger,
	    &s->mirror.standing, &s->code)) == NULL)
		return larch_fail(s->client.notice, "Out of memory.");
	s->lost_from = 0;
	s->lost_until = s->mirror.standing.restored;
	for (i = 0; i < s->count; i++) {
		note_sign_of_life(s, s->devices[i].info.enrolled);
		note_sign_of_life(s, s->devices[i].info.last_used);
	}
	return 0;
}

/*
 * Given one standing, reads the devices and then another standing, until that
 * shows nothing new. Devices and documents are then of the same moment.
 */
static int
settle(struct larch_session *s)
{
	struct larch_request req = { .route = LARCH_OWNER_DEVICES_V2 };
	struct larch_reply rep;
	uint32_t known;
	int round, r;

	for (round = 0; round < MAX_ROUNDS; round++) {
		known = s->mirror.read;
		if (larch_call(&s->client, &req, &rep) != 0)
			return -1;
		if ((r = read_documents(s)) == 0 && s->mirror.read == known)
			r = take_roster(s, &rep);
		larch_reply_clear(&rep);
		if (r != 0 || s->mirror.read == known)
			return r;
	}
	return larch_fail(s->client.notice, "The account at %s keeps changing. "
	    "Try again. If it goes on, someone else is using the recovery "
	    "code.", s->code.logs.log[0].url);
}

static int
keep_papers(struct larch_session *s)
{
	if (s->here == NULL || s->papers_damaged)
		return 0;
	return larch_papers_follow(&s->papers, s->here, &s->mirror);
}

int
larch_session_refresh(struct larch_session *s)
{
	if (read_documents(s) != 0 || settle(s) != 0)
		return -1;
	return keep_papers(s);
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
 * A restored log may have lost the switch to this very code. Only the device
 * can then hand it back. What fails here fails again with the owner's key.
 */
static void
carry_as_device(struct larch_session *s, struct larch_device *d)
{
	struct larch_mirror m = { .client = &s->client };
	struct larch_notice before = *s->client.notice;
	int offered;

	s->client.key = &d->key;
	if (larch_mirror_update(&m) == 0 || m.refusal == LARCH_ERR_REVOKED)
		larch_mirror_carry(&m, &s->papers.ledger, &offered);
	s->client.key = &s->owner.key;
	*s->client.notice = before;
	larch_mirror_clear(&m);
}

static int
carry_as_owner(struct larch_session *s)
{
	int offered;

	if (larch_mirror_carry(&s->mirror, &s->papers.ledger, &offered) != 0)
		return -1;
	return offered ? read_documents(s) : 0;
}

/* A device of version 1 does not know its owner, but its wrap shows it. */
static int
wrap_is_owners(struct larch_session *s, struct larch_device *d)
{
	struct larch_request req = { .route = LARCH_STATUS };
	struct larch_notice before = *s->client.notice;
	struct larch_escrow escrow;
	struct larch_reply rep;
	int r;

	s->client.key = &d->key;
	r = larch_call(&s->client, &req, &rep) == 0 && larch_unwrap(&escrow,
	    rep.device.wrap, &s->owner, d->state.enrolment.device) == 0;
	s->client.key = &s->owner.key;
	*s->client.notice = before;
	explicit_bzero(&escrow, sizeof(escrow));
	larch_reply_clear(&rep);
	return r;
}

/* The first list fixes what the log says now, so check what can be checked. */
static int
check_first_list(struct larch_session *s)
{
	const struct larch_state *state;
	const struct larch_owned *o;

	if (s->here == NULL)
		return 0;
	state = &s->here->state;
	/* Even a locked log takes back a first list that this code leads to. */
	if (papers_are_owners(s) ||
	    (s->papers.epoch != NULL && !s->mirror.standing.locked))
		return larch_fail(s->client.notice, "WARNING: the log at %s "
		    "has lost this account's list of devices, and does not "
		    "take it back. Ask its operator.", s->code.logs.log[0].url);
	if ((o = larch_session_device(s, state->enrolment.device)) == NULL)
		return larch_fail(s->client.notice, "WARNING: the log at %s "
		    "does not show this device among those of its account, so "
		    "it may hide others too. Nothing was signed. Ask its "
		    "operator.", s->code.logs.log[0].url);
	if (!(o->info.flags & LARCH_DEVICE_REVOKED) &&
	    (memcmp(o->shown_share, state->share, LARCH_POINT_LEN) != 0 ||
	    memcmp(o->info.commitment, state->enrolment.commitment,
	    LARCH_COMMITMENT_LEN) != 0))
		return larch_fail(s->client.notice, "WARNING: the log at %s "
		    "shows other keys for this device than it has. Nothing "
		    "was signed. Ask its operator.", s->code.logs.log[0].url);
	return 0;
}

static int
sign_first_list(struct larch_session *s)
{
	struct larch_notice *notice = s->client.notice, before = *notice;
	struct larch_document list = { 0 };
	struct sshbuf *b = sshbuf_new();
	int r = SSH_ERR_ALLOC_FAIL;

	if (b != NULL && (r = larch_census_first_list(&list, s->devices,
	    s->count, &s->code.logs.log[0])) == 0)
		r = larch_document_sign(b, &list, &s->owner.key, &s->owner.key);
	free(list.list.members);
	if (r != 0) {
		sshbuf_free(b);
		return larch_fail(notice, "Cannot sign the list of devices "
		    "that the log at %s gave: %s.", s->code.logs.log[0].url,
		    larch_err(r));
	}
	/* If another command was quicker, its list serves as well. */
	larch_mirror_offer(&s->mirror, b);
	sshbuf_free(b);
	if (read_documents(s) != 0 || settle(s) != 0)
		return -1;
	if (s->mirror.ledger.current == NULL)
		return larch_fail(notice, "The log at %s did not keep the "
		    "account's list of devices. Try again.",
		    s->code.logs.log[0].url);
	*notice = before;
	larch_warn(notice, "Signed this account's first list, of %u device%s. "
	    "That happens only once: from now on, the log cannot hide one of "
	    "them unnoticed.", s->count, s->count == 1 ? "" : "s");
	return 0;
}

int
larch_session_open(struct larch_session *s, const struct larch_recovery *code,
    struct larch_device *local, struct larch_notice *notice)
{
	memset(s, 0, sizeof(*s));
	larch_memory_lock(s, sizeof(*s));
	s->code = *code;
	larch_owner_derive(&s->owner, code);
	s->client = (struct larch_client){
		.log = &s->code.logs.log[0], .key = &s->owner.key,
		.pins = &s->pins, .notice = notice
	};
	s->mirror.client = &s->client;
	s->mirror.as_owner = 1;

	if (local != NULL && memcmp(local->links[0].view.log.id,
	    code->logs.log[0].id, LARCH_HASH_LEN) != 0)
		local = NULL;
	/* A damaged folder must not keep the owner from revoking a device. */
	if (local != NULL)
		s->papers_damaged = larch_papers_load(&s->papers, local) != 0;
	if (papers_are_owners(s)) {
		s->here = local;
		if (s->papers.ledger.current != s->papers.ledger.first)
			carry_as_device(s, local);
	}
	if (read_documents(s) != 0)
		return -1;
	/* The device may not have heard of the last rekey yet. */
	if (s->papers.epoch != NULL && larch_ledger_epoch(&s->mirror.ledger,
	    s->papers.ledger.first->list->id) != NULL)
		s->here = local;
	if ((s->here != NULL && carry_as_owner(s) != 0) || settle(s) != 0)
		return -1;
	if (s->here == NULL && local != NULL &&
	    (larch_session_device(s, local->state.enrolment.device) != NULL ||
	    (s->papers.epoch == NULL && wrap_is_owners(s, local))))
		s->here = local;
	/* The wrap is the log's word too, and the first list is for good. */
	if (s->mirror.ledger.current == NULL && local != NULL &&
	    s->here == NULL)
		larch_warn(notice, "The log says that the device in %s is not "
		    "of this account. If it is, the log is hiding it.",
		    local->home);
	if (s->mirror.ledger.current == NULL &&
	    (check_first_list(s) != 0 || sign_first_list(s) != 0))
		return -1;
	return keep_papers(s);
}

void
larch_session_close(struct larch_session *s)
{
	larch_client_close(&s->client);
	larch_mirror_clear(&s->mirror);
	larch_papers_clear(&s->papers);
	freezero(s->devices, s->count * sizeof(*s->devices));
	explicit_bzero(s, sizeof(*s));
}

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

/*
 * A restore can lose a device for good. Once the owner has accepted the restore
 * and revoked that device, it is still named but is no longer an alarm.
 */
static int
warn_of_devices(const struct larch_session *s, struct larch_notice *notice)
{
	const struct larch_owned *o;
	int alarm = 0, lost = 0, opened = was_opened(&s->mirror.ledger);

	for (o = s->devices; o < s->devices + s->count; o++) {
		larch_owned_warn(o, s->code.logs.log[0].url, notice);
		if (o->faults == LARCH_OWNED_HIDDEN && opened &&
		    (o->member.flags & LARCH_MEMBER_REVOKED))
			continue;
		alarm |= o->faults != 0;
		lost |= o->faults & LARCH_OWNED_HIDDEN;
	}
	if (lost && s->lost_until != 0)
		larch_warn(notice, "A device that was enrolled after the log's "
		    "backup has lost its keys: revoke it, and enrol it again.");
	return alarm;
}

/*
 * This holds whether or not the log says that it is locked. A device that was
 * lost with its epoch is no alarm once the owner has accepted the restore.
 */
static int
warn_of_lapses(const struct larch_session *s, struct larch_notice *notice)
{
	const struct larch_ledger *shown = &s->mirror.ledger;
	const struct larch_ledger *saved = &s->papers.ledger;
	u_int lapses;

	if (s->here == NULL || shown->current == NULL || saved->first == NULL)
		return 0;
	/* A thief may have put an account of his own in the folder. */
	if (!papers_are_owners(s) &&
	    larch_ledger_epoch(shown, saved->first->list->id) == NULL)
		return 0;
	lapses = larch_lapses_ever(saved, shown->current);
	larch_lapses_warn(saved, shown->current, s->code.logs.log[0].url,
	    notice);
	if (was_opened(shown))
		lapses &= ~LARCH_LAPSE_DROPPED;
	return lapses != 0;
}

int
larch_session_warn(const struct larch_session *s, struct larch_notice *notice)
{
	const char *url = s->code.logs.log[0].url, *fault = s->mirror.fault;
	int alarm = warn_of_devices(s, notice);

	alarm |= warn_of_lapses(s, notice);
	alarm |= larch_papers_warn_rewound(&s->papers, url, notice);
	if (fault == NULL && s->papers.footing == LARCH_FOOTING_FALSE)
		fault = s->papers.fault;
	if (fault != NULL)
		larch_warn(notice, "WARNING: the log at %s gives a false "
		    "account of what the owner signed: %s. Ask its operator.",
		    url, fault);
	if (s->mirror.standing.locked)
		larch_warn(notice, "The log at %s was restored from a backup, "
		    "and signs nothing for this account until you run "
		    "\"ssh-larch approve --owner --restored\".", url);
	else if (s->mirror.ledger.current != NULL &&
	    larch_epoch_is_changing(&s->mirror.ledger,
	    s->mirror.ledger.current))
		larch_warn(notice, "A change of the recovery code is "
		    "unfinished, so the code that you gave is still the one in "
		    "force. Nothing can be added to the account until you run "
		    "\"ssh-larch rekey --owner\" again.");
	return alarm || fault != NULL || (s->here != NULL && s->papers_damaged);
}

int
larch_session_sign(struct larch_session *s, struct larch_document *d,
    struct sshbuf *b)
{
	const struct larch_epoch *e = s->mirror.ledger.current;
	int r = SSH_ERR_INVALID_ARGUMENT;

	if (e != NULL) {
		memcpy(d->epoch, e->list->id, sizeof(d->epoch));
		r = larch_document_sign(b, d, &s->owner.key, NULL);
	}
	return r == 0 ? 0 : larch_fail(s->client.notice, "Cannot sign a "
	    "statement: %s.", larch_err(r));
}

static int
unconfirmed(struct larch_session *s, const char *why)
{
	return larch_fail(s->client.notice, "The log at %s has not confirmed "
	    "that: %s. Take it as not done, and ask its operator.",
	    s->code.logs.log[0].url, why);
}

static int
check_held(struct larch_session *s, const u_char id[LARCH_HASH_LEN])
{
	if (s->mirror.fault != NULL)
		return unconfirmed(s, s->mirror.fault);
	if (larch_ledger_find(&s->mirror.ledger, id) == NULL)
		return unconfirmed(s, "it does not show what you signed");
	return 0;
}

int
larch_session_confirm(struct larch_session *s, const u_char id[LARCH_HASH_LEN])
{
	if (larch_session_refresh(s) != 0)
		return -1;
	return check_held(s, id);
}

/*
 * The log commits every offer, even of a document that it holds already. A
 * failover may come before that commit, so the account is then read again.
 */
int
larch_session_flush(struct larch_session *s)
{
	const struct larch_ledger *l = &s->mirror.ledger;
	const struct larch_document *last = l->documents[l->count - 1];
	u_char id[LARCH_HASH_LEN];

	memcpy(id, last->id, sizeof(id));
	if (larch_mirror_offer(&s->mirror, last->bytes) != 0)
		return -1;
	return larch_session_confirm(s, id);
}

int
larch_session_state(struct larch_session *s, struct larch_document *d)
{
	struct sshbuf *b;
	int r;

	if ((b = sshbuf_new()) == NULL)
		return larch_fail(s->client.notice, "Out of memory.");
	if ((r = larch_session_sign(s, d, b)) == 0 &&
	    (r = larch_mirror_offer(&s->mirror, b)) == 0)
		r = larch_session_confirm(s, d->id);
	sshbuf_free(b);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* The steps of an enrolment, into a new account or the owner's. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/base/error.h"
#include "larch/device/admission.h"
#include "larch/device/home.h"
#include "larch/device/moving.h"
#include "larch/device/newcomer.h"
#include "larch/device/papers.h"
#include "larch/owner/invitation.h"
#include "larch/record/point.h"

#define UNSPENT	"No invitation was spent."

static int
add_operators(struct larch_newcomer *n, const struct larch_invitation *inv)
{
	const struct larch_log *log = &inv->logs.log[0];
	struct larch_notice *notice = n->device->notice;
	uint32_t i;

	if (inv->inviter != LARCH_INVITER_OPERATOR)
		return larch_fail(notice, "An invitation from \"ssh-larch "
		    "invite\" covers all of its account's logs. Give it alone. "
		    UNSPENT);
	for (i = 0; i < n->logs.count; i++) {
		if (strcmp(n->logs.log[i].url, log->url) == 0 ||
		    memcmp(n->logs.log[i].id, log->id, sizeof(log->id)) == 0)
			return larch_fail(notice, "The log at %s is there "
			    "twice. Give one invitation from each of 1, 3 or 5 "
			    "different logs. " UNSPENT, log->url);
	}
	larch_invitation_token(n->tokens.token[i], inv, log->id);
	n->logs.log[n->logs.count++] = *log;
	return 0;
}

int
larch_newcomer_check(struct larch_newcomer *n)
{
	const struct larch_invitation *inv = n->invitations;
	uint32_t i;

	if (inv->inviter == LARCH_INVITER_OLD_OWNER)
		return larch_fail(n->device->notice, "That invitation was made "
		    "by an older ssh-larch, and can no longer be used. Upgrade "
		    "ssh-larch where it was made, and run \"ssh-larch invite "
		    "--owner\" again. That works on this machine too.");
	if (n->count == 1 && inv->inviter == LARCH_INVITER_OWNER) {
		n->owners = inv;
		n->logs = inv->logs;
		for (i = 0; i < n->logs.count; i++)
			larch_invitation_token(n->tokens.token[i], inv,
			    n->logs.log[i].id);
	}
	for (i = 0; n->owners == NULL && i < n->count; i++) {
		if (add_operators(n, &inv[i]) != 0)
			return -1;
	}
	n->tokens.count = n->logs.count;
	if (!larch_logs_count_valid(n->logs.count))
		return larch_fail(n->device->notice, "An account has 1, 3 or 5 "
		    "logs, and there are invitations from %u. " UNSPENT,
		    n->logs.count);
	return 0;
}

static int
interrupted(struct larch_device *d, const char *which)
{
	return larch_fail(d->notice, "An enrolment with %s was interrupted. "
	    "To give it up, move %s away or set $LARCH_HOME to another folder.",
	    which, d->home);
}

/* Did an earlier attempt die after its one log confirmed it? */
static int
was_confirmed(struct larch_device *d)
{
	struct larch_request req = { .route = LARCH_STATUS };
	struct larch_client *client = &d->links[0].client;
	struct larch_reply rep;

	if (larch_exchange(client, &req, &rep) != 0 ||
	    (rep.error != LARCH_OK && rep.error != LARCH_ERR_UNAUTHORIZED &&
	    larch_refused(client, &rep) != 0))
		return interrupted(d, "that log");
	return rep.error == LARCH_OK &&
	    !(rep.device.flags & LARCH_DEVICE_ENROLLING);
}

/* Finds the device's join in its papers, or else the first list. */
static int
recall_document(struct larch_newcomer *n)
{
	struct larch_papers papers = { 0 };
	const struct larch_document *d;
	const struct larch_ledger *l = &papers.ledger;
	uint32_t i;
	int r = larch_papers_load(&papers, n->device);

	for (i = 0; r == 0 && i < l->count; i++) {
		d = l->documents[i];
		if (i != 0 && (d->type != LARCH_DOC_JOIN || memcmp(d->signer[1],
		    n->device->key.public, LARCH_PUBLIC_LEN) != 0))
			continue;
		sshbuf_reset(n->document);
		if (sshbuf_putb(n->document, d->bytes) != 0)
			r = larch_fail(n->device->notice, "Out of memory.");
	}
	larch_papers_clear(&papers);
	return r;
}

/*
 * Several logs are not asked. One could claim to have confirmed an attempt
 * whose code was never shown, or deny one that the others have confirmed.
 */
static int
was_binding(struct larch_newcomer *n)
{
	const struct larch_attempt *a = &n->attempt;

	if (!a->binding)
		return 0;
	if (a->tokens.count != n->tokens.count ||
	    larch_attempt_shares(a, &n->tokens) != a->tokens.count) {
		interrupted(n->device, "other invitations");
		return larch_fail(n->device->notice, "To finish it, give those "
		    "invitations again.");
	}
	return recall_document(n) == 0 ? 1 : -1;
}

int
larch_newcomer_resume(struct larch_newcomer *n)
{
	struct larch_device *d = n->device;
	struct larch_notice before = *d->notice;
	int r;

	if ((n->document = sshbuf_new()) == NULL)
		return larch_fail(d->notice, "Out of memory.");
	if (larch_home_claim(d) != 0 || larch_attempt_load(&n->attempt, d) != 0)
		return -1;
	if (!larch_device_has(d, LARCH_UNCONFIRMED))
		return 0;
	/* An attempt that had not saved everything had shown no code. */
	if (larch_device_load(d, LARCH_UNCONFIRMED) != 0) {
		if (n->attempt.binding)
			return -1;
		*d->notice = before;
		return 0;
	}
	if ((r = n->attempt.tokens.count > 1 ? was_binding(n) :
	    was_confirmed(d)) == 0)
		larch_warn(d->notice, "Starting again: any recovery code that "
		    "the interrupted run showed is void.");
	return r;
}

static int
make_device(struct larch_newcomer *n)
{
	struct larch_device *d = n->device;
	struct larch_state *s = &d->state;
	struct larch_link *link;

	d->loaded = 0;
	memset(s, 0, sizeof(*s));
	LARCH_EACH_LINK(link, d)
		larch_link_close(link);
	if (larch_attempt_begin(&n->attempt, d, &n->tokens, s->key_seed) != 0)
		return -1;
	larch_key_from_seed(&d->key, s->key_seed);
	memcpy(s->enrolment.log_id, n->logs.log[0].id, LARCH_HASH_LEN);
	if (n->owners != NULL)
		larch_invitation_device(n->owners, s->enrolment.device);
	else
		larch_key_id(d->key.public, s->enrolment.device);
	return larch_links_open(d, &n->logs);
}

int
larch_newcomer_admit(struct larch_newcomer *n)
{
	if (make_device(n) != 0)
		return -1;
	return larch_admission(n->device, &n->tokens, n->owners, &n->ledger);
}

/* Draws the recovery code, and signs a list of this device alone with it. */
static int
found_account(struct larch_newcomer *n)
{
	const struct larch_state *s = &n->device->state;
	struct larch_member m = {
		.flags = LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE
	};
	struct larch_document d = {
		.type = LARCH_DOC_LIST,
		.list = {
			.number = 1, .logs = n->logs, .count = 1, .members = &m
		}
	};
	struct larch_wrapper wrapper;
	struct larch_owner owner;
	int r;

	n->code.logs = n->logs;
	memcpy(n->code.first_log, n->logs.log[0].id, LARCH_HASH_LEN);
	randombytes_buf(n->code.secret, sizeof(n->code.secret));
	larch_owner_derive(&owner, &n->code);
	larch_owner_wrapper(&owner, &wrapper);

	memcpy(d.list.first_log, n->code.first_log, sizeof(d.list.first_log));
	memcpy(m.id, s->enrolment.device, sizeof(m.id));
	memcpy(m.signer, m.id, sizeof(m.signer));
	memcpy(m.share, s->share, sizeof(m.share));
	memcpy(m.archive.commitment, s->enrolment.commitment,
	    sizeof(m.archive.commitment));
	if ((r = larch_archive_point(m.archive.point, s->archive_key)) == 0 &&
	    (r = larch_wrap(m.archive.wrap, &n->escrow, &wrapper, m.id)) == 0)
		r = larch_document_sign(n->document, &d, &owner.key,
		    &owner.key);
	explicit_bzero(&owner, sizeof(owner));
	explicit_bzero(&wrapper, sizeof(wrapper));
	return r;
}

int
larch_newcomer_save(struct larch_newcomer *n)
{
	struct larch_device *d = n->device;
	const u_char *epoch;
	int r;

	memcpy(n->escrow.archive_key, d->state.archive_key,
	    sizeof(n->escrow.archive_key));
	r = n->owners == NULL ? found_account(n) : larch_invitation_join(
	    n->document, n->owners, &d->key, d->state.share, &n->escrow);
	if (r != 0 || (r = larch_ledger_add(&n->ledger, sshbuf_ptr(n->document),
	    sshbuf_len(n->document), NULL)) != 0)
		return larch_fail(d->notice, "Cannot sign for this device: %s.",
		    larch_err(r));
	epoch = n->owners != NULL ? n->owners->epoch :
	    n->ledger.first->list->id;
	if (larch_home_fill(d) != 0 || larch_links_save(d, epoch) != 0)
		return -1;
	return larch_papers_pin(d, &n->ledger, epoch);
}

int
larch_newcomer_confirm(struct larch_newcomer *n)
{
	struct larch_request req = { .route = LARCH_CONFIRM_V2 };
	struct larch_device *d = n->device;
	struct larch_link *link;

	/* One log has just said that it confirmed the earlier attempt. */
	if (sshbuf_len(n->document) == 0)
		return 0;
	if (d->nlinks > 1 && larch_attempt_bind(&n->attempt, d) != 0)
		return -1;
	larch_confirmation_of(&req)->document = n->document;
	LARCH_EACH_LINK(link, d) {
		if (larch_call(&link->client, &req, NULL) != 0)
			return -1;
	}
	return 0;
}

int
larch_newcomer_settle(struct larch_newcomer *n)
{
	struct larch_device *d = n->device;
	struct larch_papers papers = { 0 };

	if (larch_home_commit(d) != 0 || larch_device_load(d, LARCH_STATE) != 0)
		return -1;
	/* The device is enrolled, so whatever goes wrong now is a warning. */
	if (larch_papers_refresh(&papers, d) == 0)
		larch_papers_warn(&papers, d);
	larch_papers_clear(&papers);
	return 0;
}

void
larch_newcomer_clear(struct larch_newcomer *n)
{
	larch_ledger_clear(&n->ledger);
	sshbuf_free(n->document);
	explicit_bzero(n, sizeof(*n));
}

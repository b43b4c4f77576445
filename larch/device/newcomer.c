/* SPDX-License-Identifier: ISC */
/* The steps of an enrolment, into a new account or the owner's. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/base/error.h"
#include "larch/device/home.h"
#include "larch/device/newcomer.h"
#include "larch/device/papers.h"
#include "larch/owner/invitation.h"
#include "larch/record/point.h"

static int
is_invited(const struct larch_newcomer *n)
{
	return n->invitation.inviter == LARCH_INVITER_OWNER;
}

/* Did an earlier attempt die after the log confirmed it? Returns 1 if so. */
static int
was_confirmed(struct larch_device *d)
{
	struct larch_request req = { .route = LARCH_STATUS };
	struct larch_notice before = *d->notice;
	struct larch_reply rep;

	if (!larch_device_has(d, LARCH_UNCONFIRMED))
		return 0;
	/* An attempt that had not saved everything had shown no code. */
	if (larch_device_load(d, LARCH_UNCONFIRMED) != 0) {
		*d->notice = before;
		return 0;
	}
	if (larch_exchange(&d->links[0].client, &req, &rep) != 0 ||
	    (rep.error != LARCH_OK && rep.error != LARCH_ERR_UNAUTHORIZED &&
	    larch_refused(&d->links[0].client, &rep) != 0))
		return larch_fail(d->notice, "An enrolment with that log was "
		    "interrupted. To give it up, move %s away or set "
		    "$LARCH_HOME to another folder.", d->home);
	if (rep.error == LARCH_OK &&
	    !(rep.device.flags & LARCH_DEVICE_ENROLLING))
		return 1;
	larch_client_close(&d->links[0].client);
	larch_warn(d->notice, "Starting again: any recovery code that the "
	    "interrupted run showed is void.");
	return 0;
}

int
larch_newcomer_resume(struct larch_newcomer *n)
{
	if (larch_home_claim(n->device) != 0)
		return -1;
	return was_confirmed(n->device);
}

static int
make_device_key(struct larch_newcomer *n)
{
	const struct larch_invitation *inv = &n->invitation;
	struct larch_device *d = n->device;
	struct larch_state *s = &d->state;
	u_char seed[LARCH_SEED_LEN], token[LARCH_TOKEN_LEN];

	if (larch_home_seed(d, seed) != 0)
		return -1;
	d->loaded = 0;
	memset(s, 0, sizeof(*s));
	d->links[0].view = (struct larch_log_view){ .log = inv->logs.log[0] };
	d->links[0].dir = d->dir;
	/* Each invitation gets its own key, so two logs cannot link them. */
	larch_invitation_token(token, inv, inv->logs.log[0].id);
	larch_derive(s->key_seed, sizeof(s->key_seed), "larch-v1 device key",
	    seed, sizeof(seed), token, sizeof(token));
	explicit_bzero(token, sizeof(token));
	explicit_bzero(seed, sizeof(seed));
	larch_key_from_seed(&d->key, s->key_seed);
	memcpy(s->enrolment.log_id, inv->logs.log[0].id, LARCH_HASH_LEN);
	if (is_invited(n))
		larch_invitation_device(inv, s->enrolment.device);
	else
		larch_key_id(d->key.public, s->enrolment.device);
	return 0;
}

static int
ask_admission(struct larch_newcomer *n, struct larch_reply *rep)
{
	struct larch_request req = { .route = LARCH_ENROLL_V2 };
	const struct larch_admission *given = larch_admission_of(rep);
	struct larch_device *d = n->device;
	struct larch_state *s = &d->state;
	int r;

	larch_invitation_token(larch_token_of(&req)->token, &n->invitation,
	    d->links[0].view.log.id);
	r = larch_exchange(&d->links[0].client, &req, rep);
	larch_request_clear(&req);
	if (r != 0)
		return -1;
	if (rep->error == LARCH_ERR_NOT_FOUND)
		return larch_fail(d->notice, "The log at %s is too old to "
		    "enrol this device. Ask its operator to upgrade larchd.",
		    n->device->links[0].view.log.url);
	if (rep->error != LARCH_OK)
		return larch_refused(&d->links[0].client, rep);
	if (memcmp(given->device, s->enrolment.device, LARCH_ID_LEN) != 0 ||
	    larch_share_verify(&given->share, n->device->links[0].view.log.id,
	    s->enrolment.device) != 0)
		return larch_fail(d->notice, "The log at %s did not prove "
		    "that it knows its key share. It is faulty or dishonest: "
		    "tell its operator.", n->device->links[0].view.log.url);
	memcpy(s->share, given->share.point, sizeof(s->share));
	return 0;
}

static int
take_archive_key(struct larch_newcomer *n, const struct larch_sealed_key *key)
{
	struct larch_device *d = n->device;
	struct larch_state *s = &d->state;
	const char *fault;

	n->mirror.client = &d->links[0].client;
	if (larch_mirror_update(&n->mirror) != 0)
		return -1;
	if ((fault = n->mirror.fault) == NULL &&
	    (fault = larch_invitation_accept(s->archive_key,
	    s->enrolment.commitment, &n->invitation, &n->mirror.ledger,
	    key)) == NULL)
		return 0;
	return larch_fail(d->notice, "The log at %s does not bear out this "
	    "invitation: %s. Make a new one with \"ssh-larch invite --owner\". "
	    "If that fails too, do not trust this log.",
	    n->device->links[0].view.log.url, fault);
}

static int
draw_archive_key(struct larch_device *d)
{
	int r;

	if ((r = larch_archive_keygen(d->state.archive_key,
	    d->state.enrolment.commitment)) != 0)
		return larch_fail(d->notice, "Cannot make keys: %s.",
		    larch_err(r));
	return 0;
}

int
larch_newcomer_admit(struct larch_newcomer *n)
{
	struct larch_reply rep;

	if (n->invitation.inviter == LARCH_INVITER_OLD_OWNER)
		return larch_fail(n->device->notice, "That invitation was made "
		    "by an older ssh-larch, and can no longer be used. Upgrade "
		    "ssh-larch where it was made, and run \"ssh-larch invite "
		    "--owner\" again. That works on this machine too.");
	if (make_device_key(n) != 0 || ask_admission(n, &rep) != 0)
		return -1;
	if (is_invited(n))
		return take_archive_key(n, &larch_admission_of(&rep)->key);
	return draw_archive_key(n->device);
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
			.number = 1, .logs = n->invitation.logs,
			.count = 1, .members = &m
		}
	};
	struct larch_wrapper wrapper;
	struct larch_owner owner;
	int r;

	n->code.logs = d.list.logs;
	memcpy(n->code.first_log, d.list.logs.log[0].id, LARCH_HASH_LEN);
	randombytes_buf(n->code.secret, sizeof(n->code.secret));
	larch_owner_derive(&owner, &n->code);
	larch_owner_wrapper(&owner, &wrapper);

	memcpy(d.list.first_log, n->device->links[0].view.log.id,
	    sizeof(d.list.first_log));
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
	struct larch_ledger *ledger = &n->mirror.ledger;
	struct larch_device *d = n->device;
	int r;

	memcpy(n->escrow.archive_key, d->state.archive_key,
	    sizeof(n->escrow.archive_key));
	if ((n->document = sshbuf_new()) == NULL)
		r = SSH_ERR_ALLOC_FAIL;
	else if (is_invited(n))
		r = larch_invitation_join(n->document, &n->invitation, &d->key,
		    d->state.share, &n->escrow);
	else
		r = found_account(n);
	if (r != 0 || (r = larch_ledger_add(ledger, sshbuf_ptr(n->document),
	    sshbuf_len(n->document), NULL)) != 0)
		return larch_fail(d->notice, "Cannot sign for this device: %s.",
		    larch_err(r));
	if (larch_home_fill(d) != 0)
		return -1;
	return larch_papers_pin(d, ledger, ledger->current->list->id);
}

int
larch_newcomer_confirm(struct larch_newcomer *n)
{
	struct larch_request req = { .route = LARCH_CONFIRM_V2 };

	larch_confirmation_of(&req)->document = n->document;
	return larch_call(&n->device->links[0].client, &req, NULL);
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
	larch_mirror_clear(&n->mirror);
	sshbuf_free(n->document);
	explicit_bzero(n, sizeof(*n));
}

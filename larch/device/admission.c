/* SPDX-License-Identifier: ISC */
/* Has each log admit a new device, and checks what the logs give it. */

#include "includes.h"

#include <string.h>

#include "larch/device/admission.h"
#include "larch/device/carrier.h"
#include "larch/device/mirror.h"
#include "larch/device/moving.h"
#include "larch/owner/invitation.h"

struct candidacy {
	struct larch_device *device;
	const struct larch_tokens *tokens;
	const struct larch_invitation *owners;

	/* For each link. */
	struct larch_reply replies[LARCH_MAX_LOGS];
	struct larch_mirror mirrors[LARCH_MAX_LOGS];
};

/* A refusal is left in the reply. The statement may be NULL. */
static int
ask(struct candidacy *c, uint32_t i, struct sshbuf *statement)
{
	struct larch_request req = { .route = LARCH_ENROLL_V2 };
	struct larch_token *token = larch_token_of(&req);
	struct larch_device *d = c->device;
	struct larch_logs logs;
	int r;

	memcpy(token->token, c->tokens->token[i], sizeof(token->token));
	larch_device_logs(d, &logs);
	if (logs.count > 1)
		larch_log_ids_of(&token->logs, &logs);
	token->statement = statement;
	r = larch_exchange(&d->links[i].client, &req, &c->replies[i]);
	explicit_bzero(&req, sizeof(req));
	return r;
}

static int
check_reply(struct candidacy *c, uint32_t i)
{
	const struct larch_reply *rep = &c->replies[i];
	const struct larch_admission *given = larch_admission_of(rep);
	struct larch_device *d = c->device;
	const struct larch_log *log = &d->links[i].view.log;

	if (rep->error == LARCH_ERR_NOT_FOUND)
		return larch_fail(d->notice, "The log at %s is too old to "
		    "enrol this device. Ask its operator to upgrade larchd.",
		    log->url);
	if (rep->error != LARCH_OK)
		return larch_refused(&d->links[i].client, rep);
	if (memcmp(given->device, d->state.enrolment.device,
	    LARCH_ID_LEN) != 0 || (d->nlinks == 1 && larch_share_verify(
	    &given->share, log->id, given->device) != 0))
		return larch_fail(d->notice, "The log at %s did not prove "
		    "that it knows its key share. It is faulty or dishonest: "
		    "tell its operator.", log->url);
	return 0;
}

/* The owner's statement of this invitation, as any log has shown it. */
static struct sshbuf *
find_statement(const struct candidacy *c)
{
	const struct larch_device *d = c->device;
	const struct larch_epoch *e;
	const struct larch_seat *seat;
	uint32_t i;

	for (i = 0; i < d->nlinks; i++) {
		if ((e = larch_ledger_epoch(&c->mirrors[i].ledger,
		    c->owners->epoch)) != NULL && (seat = larch_epoch_seat(e,
		    d->state.enrolment.device)) != NULL && seat->invite != NULL)
			return seat->invite->bytes;
	}
	return NULL;
}

static int
enter(struct candidacy *c, uint32_t i)
{
	if (check_reply(c, i) != 0)
		return -1;
	c->mirrors[i].client = &c->device->links[i].client;
	return c->owners == NULL ? 0 : larch_mirror_update(&c->mirrors[i]);
}

/* A log that was away when the owner invited is shown the statement. */
static int
enter_all(struct candidacy *c)
{
	struct sshbuf *statement;
	uint32_t i, n = c->device->nlinks, unaware = 0;

	for (i = 0; i < n; i++) {
		if (ask(c, i, NULL) != 0)
			return -1;
		if (c->owners != NULL &&
		    c->replies[i].error == LARCH_ERR_INVITATION)
			unaware |= 1U << i;
		else if (enter(c, i) != 0)
			return -1;
	}
	for (i = 0; i < n; i++) {
		if (!(unaware & 1U << i))
			continue;
		if (((statement = find_statement(c)) != NULL &&
		    ask(c, i, statement) != 0) || enter(c, i) != 0)
			return -1;
	}
	return 0;
}

/* Holds one log's documents against the invitation, with any sealed key. */
static int
accept_at(struct candidacy *c, uint32_t i)
{
	const struct larch_mirror *m = &c->mirrors[i];
	struct larch_device *d = c->device;
	const char *fault = m->fault;
	uint32_t j;

	for (j = 0; m->fault == NULL && j < d->nlinks; j++) {
		if ((fault = larch_invitation_accept(d->state.archive_key,
		    d->state.enrolment.commitment, c->owners, &m->ledger,
		    &larch_admission_of(&c->replies[j])->key)) == NULL)
			return 0;
	}
	return larch_fail(d->notice, "The log at %s does not bear out this "
	    "invitation: %s. Make a new one with \"ssh-larch invite --owner\". "
	    "If that fails too, do not trust this log.",
	    d->links[i].view.log.url, fault);
}

/* The shortest ledger is kept, so that no log can pad the device's papers. */
static int
accept_invitation(struct candidacy *c, struct larch_ledger *ledger)
{
	struct larch_ledger *shortest = &c->mirrors[0].ledger;
	uint32_t i;

	for (i = 0; i < c->device->nlinks; i++) {
		if (accept_at(c, i) != 0)
			return -1;
		if (c->mirrors[i].ledger.size < shortest->size)
			shortest = &c->mirrors[i].ledger;
	}
	*ledger = *shortest;
	memset(shortest, 0, sizeof(*shortest));
	return 0;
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

/* One log has drawn x already. Several make it together. */
static int
take_share(struct candidacy *c)
{
	struct larch_device *d = c->device;
	struct larch_carrier carrier = {
		.by = LARCH_BY_DEVICE, .notice = d->notice
	};

	if (d->nlinks == 1) {
		memcpy(d->state.share, larch_admission_of(c->replies)->
		    share.point, sizeof(d->state.share));
		return 0;
	}
	for (; carrier.count < d->nlinks; carrier.count++)
		carrier.clients[carrier.count] =
		    &d->links[carrier.count].client;
	memcpy(carrier.device, d->state.enrolment.device, LARCH_ID_LEN);
	if (c->owners != NULL)
		memcpy(carrier.epoch, c->owners->epoch, sizeof(carrier.epoch));
	return larch_carry_keygen(&carrier, d->state.share);
}

int
larch_admission(struct larch_device *d, const struct larch_tokens *tokens,
    const struct larch_invitation *owners, struct larch_ledger *ledger)
{
	struct candidacy c = {
		.device = d, .tokens = tokens, .owners = owners
	};
	uint32_t i;
	int r;

	if ((r = enter_all(&c)) == 0 && (r = owners != NULL ?
	    accept_invitation(&c, ledger) : draw_archive_key(d)) == 0)
		r = take_share(&c);
	for (i = 0; i < d->nlinks; i++)
		larch_mirror_clear(&c.mirrors[i]);
	return r;
}

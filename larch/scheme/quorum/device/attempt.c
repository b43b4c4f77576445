/* SPDX-License-Identifier: ISC */
/* The requests of one try at a signature with a quorum. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/memory.h"
#include "larch/device/usage.h"
#include "larch/record/point.h"
#include "larch/scheme/live/device/files.h"
#include "larch/scheme/quorum/device/attempt.h"
#include "larch/scheme/quorum/device/pulse.h"

void
quorum_line_open(struct quorum_line *line, const struct larch_link *link,
    const struct larch_cancel *cancel, int64_t deadline)
{
	line->pins = link->view.pins;
	line->client = (struct larch_client){
		.log = &link->view.log, .key = link->client.key,
		.pins = &line->pins, .notice = &line->notice,
		.cancel = cancel, .deadline = deadline,
		.head = link->client.head
	};
}

void
quorum_line_close(struct quorum_line *line, struct larch_link *link, int keep)
{
	larch_head_keep_newer(&link->client.head, &line->client.head);
	if (keep) {
		larch_client_close(&link->client);
		link->client.https = line->client.https;
		link->view.pins = line->pins;
		line->client.https = NULL;
	}
	larch_client_close(&line->client);
}

static size_t
attempt_size(uint32_t quorum)
{
	return sizeof(struct quorum_attempt) +
	    larch_count_logs(quorum) * sizeof(struct quorum_part);
}

struct quorum_attempt *
quorum_attempt_new(const struct quorum_task *task, uint32_t quorum,
    const struct quorum_place *place)
{
	struct quorum_attempt *a;
	struct quorum_part *part;
	uint32_t i;

	if ((a = larch_memory_calloc(1, attempt_size(quorum))) == NULL)
		return NULL;
	a->task = task;
	a->quorum = quorum;
	a->place = *place;
	for (i = 0; i < LARCH_MAX_LOGS; i++) {
		if (!QUORUM_HAS(quorum, i))
			continue;
		part = &a->parts[a->nparts++];
		part->attempt = a;
		part->position = i;
		if ((part->tables = malloc(sizeof(*part->tables))) == NULL) {
			quorum_attempt_free(a);
			return NULL;
		}
	}
	return a;
}

void
quorum_attempt_free(struct quorum_attempt *a)
{
	uint32_t i;

	for (i = 0; i < a->nparts; i++)
		free(a->parts[i].tables);
	freezero(a, attempt_size(a->quorum));
}

void
quorum_tables_get(struct quorum_tables *tables, const struct live_public *setup,
    const struct larch_link *link)
{
	if (live_tables_load(tables, sizeof(*tables), setup, link->dir))
		return;
	quorum_tables_make(tables, setup);
	live_tables_save(tables, sizeof(*tables), setup, link->dir);
}

void
quorum_part_prepare(struct quorum_part *part)
{
	const struct quorum_task *task = part->attempt->task;
	const struct live_public *setup = &task->setups[part->position];

	quorum_tables_get(part->tables, setup,
	    &task->login->device.links[part->position]);
	quorum_leg_start(&part->leg, setup, part->tables);
}

static void
name_nonce(struct larch_quorum_want *want, const struct quorum_part *part)
{
	want->place = part->attempt->place;
	memcpy(want->setup, part->attempt->task->setups[part->position].context,
	    sizeof(want->setup));
}

static enum quorum_fault
exchange(struct quorum_part *part, const struct larch_request *req)
{
	if (larch_exchange(&part->line.client, req, &part->reply) != 0) {
		part->reply.error = LARCH_OK;
		return QUORUM_DOWN;
	}
	return part->reply.error == LARCH_OK ? QUORUM_WELL :
	    quorum_refused(&part->line.client, &part->reply);
}

enum quorum_fault
quorum_part_fetch(struct quorum_part *part)
{
	struct larch_request req = { .route = LARCH_QUORUM_NONCE };

	name_nonce(larch_quorum_want_of(&req), part);
	return exchange(part, &req);
}

static const struct quorum_nonce *
nonce_of(const struct quorum_part *part)
{
	return &larch_quorum_nonce_of(&part->reply)->nonce;
}

enum quorum_fault
quorum_part_check(struct quorum_part *part)
{
	const char *fault = quorum_leg_fault(&part->leg, &part->attempt->place,
	    nonce_of(part));

	if (fault == NULL)
		return QUORUM_WELL;
	larch_warn(&part->line.notice, "The log at %s sent a nonce that this "
	    "device refuses: %s. It is faulty or dishonest: tell its operator.",
	    part->line.client.log->url, fault);
	return QUORUM_LYING;
}

int
quorum_attempt_agrees(const struct quorum_attempt *a)
{
	uint32_t i;

	for (i = 1; i < a->nparts; i++) {
		if (memcmp(nonce_of(&a->parts[i])->r0, nonce_of(a->parts)->r0,
		    LARCH_POINT_LEN) != 0)
			return 0;
	}
	return 1;
}

/* Returns NULL, or a phrase that names the fault. */
static const char *
make_queries(struct quorum_attempt *a, struct scalar *rho)
{
	const struct quorum_task *task = a->task;
	struct larch_quorum_sign *sign;
	struct quorum_part *part;
	struct live_claim claim;
	const char *fault;
	int r;

	if ((r = larch_record_encrypt(&a->record, rho, task->signer.archive,
	    &task->y)) != 0)
		return larch_err(r);
	larch_note_seal(&task->archive, &a->record, &task->login->note);
	memcpy(claim.c1, a->record.live.c1, sizeof(claim.c1));
	memcpy(claim.c2, a->record.live.c2, sizeof(claim.c2));
	memcpy(claim.note, a->record.note, sizeof(claim.note));
	memcpy(claim.h, task->login->digest, sizeof(claim.h));
	if ((fault = live_claim_blind(&claim, &a->pending, &task->signer,
	    nonce_of(a->parts)->r0, &task->y)) != NULL)
		return fault;
	live_claim_record(&a->record, &claim, a->pending.statement.mu);
	for (part = a->parts; part < a->parts + a->nparts; part++) {
		part->request.route = LARCH_QUORUM_SIGN;
		sign = larch_quorum_sign_of(&part->request);
		name_nonce(&sign->want, part);
		sign->claim = claim;
		if ((fault = quorum_leg_query(&sign->query, &part->leg,
		    &a->pending, &task->y, rho)) != NULL)
			return fault;
	}
	return NULL;
}

int
quorum_attempt_claim(struct quorum_attempt *a, struct larch_notice *notice)
{
	struct scalar rho;
	const char *fault = make_queries(a, &rho);

	explicit_bzero(&rho, sizeof(rho));
	if (fault != NULL)
		return larch_fail(notice, "Cannot sign this: %s.", fault);
	return larch_device_sending_with(&a->task->login->device, notice,
	    &a->record);
}

enum quorum_fault
quorum_part_sign(struct quorum_part *part)
{
	return exchange(part, &part->request);
}

int
quorum_attempt_finish(const struct quorum_attempt *a,
    struct larch_signature *sig)
{
	const struct quorum_share *shares[LARCH_MAX_LOGS] = { NULL };
	const struct quorum_leg *legs[LARCH_MAX_LOGS] = { NULL };
	const struct quorum_part *part;

	for (part = a->parts; part < a->parts + a->nparts; part++) {
		legs[part->position] = &part->leg;
		shares[part->position] =
		    &larch_quorum_answer_of(&part->reply)->share;
	}
	return quorum_finish(sig->r, sig->s, &a->pending, a->quorum, legs,
	    shares) == 0 ? 0 : -1;
}

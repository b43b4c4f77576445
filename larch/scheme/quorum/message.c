/* SPDX-License-Identifier: ISC */
/* The formats of the messages by which a device signs with a quorum. */

#include "includes.h"

#include <stdlib.h>

#include "larch/scheme/quorum/message.h"

static void
code_health(struct larch_codec *c, struct quorum_health *health)
{
	larch_codec_range(c, &health->serves, 0, 1);
	larch_codec_range(c, &health->locked, 0, 1);
	larch_codec_u32(c, &health->flags);
	larch_codec_u32(c, &health->documents);
	larch_codec_u32(c, &health->entries);
	larch_codec_chain(c, &health->chain);
}

static void
code_batch(struct larch_codec *c, struct quorum_batch_info *batch)
{
	larch_codec_fixed(c, batch->id);
	larch_codec_range(c, &batch->quorum, 1, (1U << LARCH_MAX_LOGS) - 1);
	larch_codec_range(c, &batch->count, 1, QUORUM_MAX_BATCH);
	larch_codec_range(c, &batch->next, 0, batch->count);
	larch_codec_range(c, &batch->left, 1, batch->count);
}

static void
code_want(struct larch_codec *c, struct larch_quorum_want *want)
{
	larch_codec_fixed(c, want->place.epoch);
	larch_codec_fixed(c, want->place.batch);
	larch_codec_u32(c, &want->place.index);
	larch_codec_fixed(c, want->setup);
}

static void
id_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, larch_quorum_id_of(req)->id);
}

LARCH_REQUEST_FORMAT(quorum_id) = { id_request, NULL };

static void
pulse_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_quorum_pulse *pulse = larch_quorum_pulse_of(rep);
	uint32_t i;

	code_health(c, &pulse->health);
	pulse->batches = larch_codec_array(c, pulse->batches, &pulse->nbatches,
	    QUORUM_MAX_BATCHES, sizeof(*pulse->batches));
	for (i = 0; c->error == 0 && i < pulse->nbatches; i++)
		code_batch(c, &pulse->batches[i]);
}

static void
pulse_release(struct larch_reply *rep)
{
	free(larch_quorum_pulse_of(rep)->batches);
}

LARCH_REPLY_FORMAT(quorum_pulse) = { pulse_reply, pulse_release };

static void
want_request(struct larch_codec *c, struct larch_request *req)
{
	code_want(c, larch_quorum_want_of(req));
}

LARCH_REQUEST_FORMAT(quorum_want) = { want_request, NULL };

static void
nonce_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_quorum_nonce *body = larch_quorum_nonce_of(rep);

	larch_codec_fixed(c, body->nonce);
	code_health(c, &body->health);
}

LARCH_REPLY_FORMAT(quorum_nonce) = { nonce_reply, NULL };

static void
sign_request(struct larch_codec *c, struct larch_request *req)
{
	struct larch_quorum_sign *sign = larch_quorum_sign_of(req);

	code_want(c, &sign->want);
	larch_codec_fixed(c, sign->claim);
	larch_codec_fixed(c, sign->query);
}

LARCH_REQUEST_FORMAT(quorum_sign) = { sign_request, NULL };

static void
answer_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_quorum_answer *answer = larch_quorum_answer_of(rep);

	larch_codec_fixed(c, answer->share);
	larch_codec_u64(c, &answer->time);
	larch_codec_fixed(c, answer->address);
	larch_codec_chain(c, &answer->chain);
}

LARCH_REPLY_FORMAT(quorum_answer) = { answer_reply, NULL };

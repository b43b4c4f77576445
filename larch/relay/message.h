/* SPDX-License-Identifier: ISC */
/*
 * The messages between a carrier and one log. The carrier sends a description
 * to LARCH_RUN_BEGIN, and then each step to LARCH_RUN_STEP, all on one
 * connection. The owner has two routes of the same forms.
 *
 * Reading allocates the buffers, and clearing the request or the reply frees
 * them. When writing, a NULL buffer counts as an empty one.
 */

#ifndef LARCH_RELAY_MESSAGE_H
#define LARCH_RELAY_MESSAGE_H

#include "larch/owner/seal.h"
#include "larch/owner/succession.h"
#include "larch/relay/run.h"
#include "larch/wire/message.h"

/* A dealer's commitments are the largest part, and their set the opening. */
#define RUN_MAX_PART \
	(LARCH_MAX_DEVICES * RUN_MAX_DEALERS * LARCH_POINT_LEN)
#define RUN_MAX_OPENED	(RUN_MAX_DEALERS * (4 + RUN_MAX_PART))

struct larch_run_begin {
	struct run_description description;
	struct larch_shift shift;	/* only for LARCH_OWNER_RUN_REPLACE */
};

struct larch_run_hello {
	struct run_hello hello;
};

struct larch_run_step {
	struct run_input input;
};

struct larch_run_answer {
	struct run_output output;

	/* The answer to the last round has the rest. */
	uint32_t finished;
	struct run_result result;
	struct larch_seal acknowledgement;	/* of a dealing, or zero */
};

LARCH_BODY(run_begin, request);
LARCH_BODY(run_hello, reply);
LARCH_BODY(run_step, request);
LARCH_BODY(run_answer, reply);

#endif /* LARCH_RELAY_MESSAGE_H */

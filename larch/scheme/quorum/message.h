/* SPDX-License-Identifier: ISC */
/*
 * The messages by which a device signs with a quorum of logs. Reading one
 * checks its length and its counts alone.
 *
 * The device sends LARCH_QUORUM_NONCE and then LARCH_QUORUM_SIGN to each log of
 * the quorum. The log keeps nothing between the two, so they need not share a
 * connection, and a nonce that is never used spends nothing. Both may be
 * refused with
 *
 *	LARCH_ERR_NO_SETUP		the log lacks that set-up
 *	LARCH_ERR_NO_PRESIGNATURE	it lacks the batch, or that is shorter
 *	LARCH_ERR_INDEX_USED		the presignature has answered, perhaps
 *					to these very bytes
 *	LARCH_ERR_RESTORED		the epoch is locked
 *	LARCH_ERR_NOT_FOUND		the epoch does not serve there
 *
 * LARCH_QUORUM_PULSE only reads, and is answered for a stopped device too.
 * LARCH_QUORUM_DROP deletes a batch, and succeeds if there is none.
 */

#ifndef LARCH_SCHEME_QUORUM_MESSAGE_H
#define LARCH_SCHEME_QUORUM_MESSAGE_H

#include "larch/scheme/live/message.h"
#include "larch/scheme/quorum/share.h"

#define QUORUM_MAX_BATCH	2048	/* presignatures in a batch */
#define QUORUM_MAX_BATCHES	1024	/* of a device, at one log */

/* How a device stands at a log, in one epoch. */
struct quorum_health {
	uint32_t serves, locked;	/* each is 0 or 1 */
	uint32_t flags;			/* LARCH_DEVICE_* */
	uint32_t documents;		/* of the account */
	uint32_t entries;		/* of the device */
	struct larch_chain chain;
};

/* A batch is listed until its last presignature is used, or it is dropped. */
struct quorum_batch_info {
	u_char id[LARCH_HASH_LEN];
	uint32_t quorum;
	uint32_t count;			/* its indexes are those below this */
	uint32_t next;			/* above the highest that was used */
	uint32_t left;			/* unused, below "next" too */
};

/* The request of a pulse names an epoch, and that of a drop names a batch. */
struct larch_quorum_id {
	u_char id[LARCH_HASH_LEN];
};

/* Reading allocates the batches, and larch_reply_clear() frees them. */
struct larch_quorum_pulse {
	struct quorum_health health;
	uint32_t nbatches;
	struct quorum_batch_info *batches;	/* of the epoch, oldest first */
};

/* The request for a nonce. */
struct larch_quorum_want {
	struct quorum_place place;
	u_char setup[HASH_LEN];		/* the context in live_public */
};

struct larch_quorum_nonce {
	struct quorum_nonce nonce;
	struct quorum_health health;
};

struct larch_quorum_sign {
	struct larch_quorum_want want;	/* as for the nonce */
	struct live_claim claim;	/* the same for every log */
	struct live_query query;
};

struct larch_quorum_answer {
	struct quorum_share share;
	uint64_t time;			/* as in the new record */
	u_char address[LARCH_ADDRESS_LEN];
	struct larch_chain chain;	/* with the new record */
};

LARCH_BODY(quorum_id, request);
LARCH_BODY(quorum_pulse, reply);
LARCH_BODY(quorum_want, request);
LARCH_BODY(quorum_nonce, reply);
LARCH_BODY(quorum_sign, request);
LARCH_BODY(quorum_answer, reply);

#endif /* LARCH_SCHEME_QUORUM_MESSAGE_H */

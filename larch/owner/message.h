/* SPDX-License-Identifier: ISC */
/*
 * The requests and replies that carry an account's documents. Reading one
 * checks only lengths: give each document to a ledger, and verify the standing,
 * before believing either.
 *
 * A message that is being sent only borrows its buffers and arrays. One that
 * was read owns them, until larch_request_clear() or larch_reply_clear().
 */

#ifndef LARCH_OWNER_MESSAGE_H
#define LARCH_OWNER_MESSAGE_H

#include "larch/owner/standing.h"
#include "larch/wire/message.h"

#define LARCH_MAX_OFFER		64	/* documents in one request */
#define LARCH_MAX_SEALED_KEY	256	/* bytes */

/* The documents of one bundle take at most LARCH_MAX_DOCUMENT bytes in all. */
struct larch_bundle {
	uint32_t count;
	struct sshbuf **documents;
};

/* A new device's archive key, sealed under a key that its invitation holds. */
struct larch_sealed_key {
	uint32_t len;
	u_char bytes[LARCH_MAX_SEALED_KEY];
};

/* The logs of a list, by their ids alone and in the list's order. */
struct larch_log_ids {
	uint32_t count;
	u_char id[LARCH_MAX_LOGS][LARCH_HASH_LEN];
};

void	larch_log_ids_of(struct larch_log_ids *, const struct larch_logs *);
int	larch_log_ids_equal(const struct larch_log_ids *,
	    const struct larch_log_ids *);
/* The same hash as larch_logs_hash(). */
void	larch_log_ids_hash(const struct larch_log_ids *,
	    u_char out[LARCH_HASH_LEN]);
/* Returns the log's position, or -1. */
int	larch_log_ids_find(const struct larch_log_ids *,
	    const u_char id[LARCH_HASH_LEN]);

/*
 * The request of LARCH_ENROLL_V2. No logs stands for the one that is asked. The
 * owner's statement is for a log that was away when the owner invited.
 */
struct larch_token {
	u_char token[LARCH_TOKEN_LEN];
	struct larch_log_ids logs;
	struct sshbuf *statement;	/* or NULL */
};

/*
 * Its reply. The share's proof is for the device's id. With several logs the
 * share is all zero, as key generation is still to come, and a log that learnt
 * of the invitation from its statement alone has no sealed key.
 */
struct larch_admission {
	struct larch_share share;
	u_char device[LARCH_ID_LEN];
	struct larch_sealed_key key;	/* empty unless an owner invited */
};

/* The request of LARCH_CONFIRM_V2: a first list, or a join. */
struct larch_confirmation {
	struct sshbuf *document;
};

/* The request of LARCH_OWNER_INVITE_V2. Its reply has "expires". */
struct larch_invite_request {
	struct sshbuf *statement;
	struct larch_sealed_key key;
};

/* The request of LARCH_DOCUMENTS and LARCH_OWNER_DOCUMENTS. */
struct larch_offer {
	struct larch_bundle bundle;	/* in the order of a ledger */
	uint32_t skip;			/* documents to leave out of the page */
	u_char challenge[LARCH_HASH_LEN];
};

/* Empty if the log now holds the document. Otherwise it says why not. */
struct larch_verdict {
	char text[LARCH_MAX_TEXT + 1];
};

/*
 * Their reply, as things stand after the offer. Ask for more while "skip" and
 * the page's count add up to less than the standing's number of documents.
 */
struct larch_report {
	struct larch_standing standing;
	uint32_t nverdicts;
	struct larch_verdict *verdicts;	/* one for each document offered */
	struct larch_bundle page;
};

/*
 * The reply of LARCH_OWNER_DEVICES_V2: two arrays, each as long as the reply's
 * count. An X is zero unless this log alone has its x.
 */
struct larch_roster {
	struct larch_device_info *devices;
	u_char (*shares)[LARCH_POINT_LEN];
};

/* The request of LARCH_OWNER_INTRODUCE. Its reply is empty. */
struct larch_introduction {
	u_char token[LARCH_TOKEN_LEN];	/* of an operator's invitation */
};

/*
 * The reply of LARCH_OWNER_ABSENCE, whose request has "challenge": the log's
 * word that the key which asked has never been an owner's there. A log that
 * knows the key refuses with LARCH_ERR_CONFLICT.
 */
struct larch_absence {
	struct larch_seal seal;
};

/* "asker" is the id of the key that signed the request. */
void	larch_absence_make(struct larch_absence *,
	    const u_char asker[LARCH_ID_LEN],
	    const u_char challenge[LARCH_HASH_LEN],
	    const struct larch_key *log);

/* Returns 0 only if the log with this id made it. */
int	larch_absence_verify(const struct larch_absence *,
	    const u_char asker[LARCH_ID_LEN],
	    const u_char challenge[LARCH_HASH_LEN],
	    const u_char log[LARCH_HASH_LEN])
	    __attribute__((warn_unused_result));

LARCH_BODY(introduction, request);
LARCH_BODY(absence, reply);
LARCH_BODY(token, request);
LARCH_BODY(admission, reply);
LARCH_BODY(confirmation, request);
LARCH_BODY(invite_request, request);
LARCH_BODY(offer, request);
LARCH_BODY(report, reply);
LARCH_BODY(roster, reply);

#endif /* LARCH_OWNER_MESSAGE_H */

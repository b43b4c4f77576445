/* SPDX-License-Identifier: ISC */
/*
 * The signed documents that say who belongs to an account: lists, switches and
 * the owner's statements. PROTOCOL.larch gives their bytes.
 *
 * A document with good signatures shows only that its own keys signed it.
 * Whether those keys had the right to is for ledger.h to say, so act on no
 * document that a ledger has not taken.
 */

#ifndef LARCH_OWNER_DOCUMENT_H
#define LARCH_OWNER_DOCUMENT_H

#include "larch/owner/code.h"
#include "larch/owner/seal.h"
#include "larch/record/chain.h"

#define LARCH_MAX_DOCUMENT	(768 * 1024)
#define LARCH_MAX_VOUCHES	8192
#define LARCH_MAX_FREEZES	1024	/* in force in one epoch */
#define LARCH_MAX_DEPARTURES	256	/* in one epoch */
#define LARCH_MAX_CUTS		512	/* in one epoch */
#define LARCH_MAX_DROPS		64	/* in one list */
#define LARCH_MAX_ANSWERS	64	/* in one CLOSE */

/* With more, a standing and the largest document would not fit one reply. */
#define LARCH_MAX_EPOCHS	1024

#define LARCH_DOCUMENT_NONCE_LEN 16
#define LARCH_RESTORE_NONCE_LEN	16
#define LARCH_SEALED_LABEL_LEN	120
#define LARCH_SEALED_SHIFT_LEN	80
#define LARCH_OLDER_LEN		(24 + LARCH_SECRET_LEN + 16)

struct sshbuf;

/*
 * The numbers are stored. Lists, switches, RECEIPTS and CLOSE are an account's
 * history, and the others are statements.
 */
enum larch_document_type {
	LARCH_DOC_LIST = 1,
	LARCH_DOC_SWITCH = 2,
	LARCH_DOC_INVITE = 3,
	LARCH_DOC_JOIN = 4,
	LARCH_DOC_UPGRADE = 5,
	LARCH_DOC_APPROVE = 6,
	LARCH_DOC_REVOKE = 7,
	LARCH_DOC_LIMIT = 8,
	LARCH_DOC_OPEN = 9,
	LARCH_DOC_FREEZE = 10,
	LARCH_DOC_THAW = 11,
	LARCH_DOC_DEPART = 12,
	LARCH_DOC_RECEIPTS = 13,
	LARCH_DOC_CLOSE = 14,
	LARCH_DOC_WATCH = 20,	/* its second signer is the watch key */
	LARCH_DOC_PRUNE = 30
};

#define LARCH_MEMBER_KEYS	0x01	/* the list has its X and archive */
#define LARCH_MEMBER_LIVE	0x02	/* it may sign live */
#define LARCH_MEMBER_REVOKED	0x04
#define LARCH_MEMBER_FROZEN	0x08	/* set by a ledger, and never encoded */

/* What the owner fixes about a device's records. */
struct larch_archive_public {
	u_char point[LARCH_POINT_LEN];		/* A */
	u_char commitment[LARCH_COMMITMENT_LEN];
	u_char wrap[LARCH_WRAP_LEN];
};

/* Which device a member replaced: see succession.h. All zero if none. */
struct larch_succession {
	u_char device[LARCH_ID_LEN];
	u_char shift[LARCH_SEALED_SHIFT_LEN];	/* sealed for the owner */
};

/* A device, as a list names it. */
struct larch_member {
	u_char id[LARCH_ID_LEN];
	uint32_t flags;
	uint32_t hourly_limit;			/* 0 for none */
	/* These are zero without LARCH_MEMBER_KEYS. */
	u_char signer[LARCH_ID_LEN];		/* the id of its own key */
	u_char share[LARCH_POINT_LEN];		/* X */
	struct larch_archive_public archive;
	struct larch_succession replaces;
};

/* The hashes of the entries of version 1 keys that the owner has seen. */
struct larch_vouches {
	uint32_t count;
	u_char (*hash)[LARCH_HASH_LEN];
};

enum larch_freeze_reason {
	LARCH_FREEZE_OWNER = 1,
	LARCH_FREEZE_OPENING = 2	/* an opening did not name the device */
};

/* A freeze that is in force. It keeps its id from one epoch to the next. */
struct larch_freeze {
	u_char device[LARCH_ID_LEN];
	u_char id[LARCH_HASH_LEN];		/* of its FREEZE statement */
	uint32_t reason;			/* enum larch_freeze_reason */
};

/*
 * Clients no longer wait for this log, in lists up to a number. It is either a
 * write-off, or a legacy: the current logs hold a copy of its records.
 */
struct larch_departure {
	u_char log[LARCH_HASH_LEN];
	uint32_t through;
	u_char manifest[LARCH_HASH_LEN];	/* zeros for a write-off */
};

/* The owner has exported one device's records in one place, up to a head. */
struct larch_cut {
	u_char device[LARCH_ID_LEN];
	u_char place[LARCH_HASH_LEN];	/* a log's id, or a legacy's index */
	uint32_t counter;		/* of two, the higher holds */
	struct larch_chain chain;
	uint64_t latest;		/* the latest time in those records */
	uint64_t logins;		/* the device's pruned ones, in all */
};

struct larch_cuts {
	uint32_t count;
	struct larch_cut *cut;		/* in the order of larch_cut_order() */
};

/*
 * A list starts an epoch, which is named by the document's id. The document's
 * own "epoch" is the one to be replaced, or zero in an account's first list.
 * The old epoch's key signs first, and then the new one's. In a first list they
 * are the same key.
 */
struct larch_list {
	uint32_t number;			/* 1 for the first */
	u_char previous[LARCH_HASH_LEN];	/* the highest list known */
	u_char first_log[LARCH_HASH_LEN];	/* the owner's keys use it */
	struct larch_logs logs;
	uint32_t ndrops;
	u_char (*drops)[LARCH_HASH_LEN];	/* its switch erases these */
	u_char closure[LARCH_HASH_LEN];		/* a CLOSE's id, or zeros */
	uint32_t count;
	struct larch_member *members;		/* in the order of their ids */
	uint32_t nfreezes;
	struct larch_freeze *freezes;
	uint32_t ndepartures;
	struct larch_departure *departures;
	struct larch_cuts cuts;
	struct larch_vouches vouches;
	u_char older[LARCH_OLDER_LEN];		/* the last secret, sealed */
};

/*
 * Its epoch and its signers are those of its list's document.
 *
 * It has no nonce, and its id leaves out the acknowledgements and the drops'
 * signatures, which a ledger checks. So a switch that is signed again after a
 * crash is the same document, and the logs' receipts for it add up.
 */
struct larch_switch {
	u_char list[LARCH_HASH_LEN];
	u_char transcript[LARCH_HASH_LEN];	/* zeros for a list in place */
	uint32_t count;			/* one for each new log, in order */
	struct larch_seal acknowledgements[LARCH_MAX_LOGS];
	uint32_t ndrops;		/* one for each drop, in order */
	u_char (*drops)[LARCH_SIGNATURE_LEN];	/* by larch_drop_sign() */
};

/* The new device's id is that of the one-use key. */
struct larch_invite {
	u_char key[LARCH_PUBLIC_LEN];
	uint32_t ntokens;			/* one for each log, in order */
	u_char tokens[LARCH_MAX_LOGS][LARCH_HASH_LEN];	/* their hashes */
	uint64_t expires;		/* 0 if there is only one log */
	struct larch_archive_public archive;
};

/* Its signers are the invitation's one-use key, and then the device's own. */
struct larch_join {
	u_char share[LARCH_POINT_LEN];
	u_char label[LARCH_SEALED_LABEL_LEN];	/* see invitation.h */
};

/* It also lets the device sign again after the restore that it names. */
struct larch_approve {
	u_char batch[LARCH_HASH_LEN];
	u_char restore[LARCH_RESTORE_NONCE_LEN];
};

/* Of two, the higher counter holds, and then the higher document id. */
struct larch_limit {
	uint32_t counter, hourly;
};

/* Devices that no opening of this restore names stay frozen. */
struct larch_open {
	u_char log[LARCH_HASH_LEN];
	u_char restore[LARCH_RESTORE_NONCE_LEN];
	uint32_t count;
	u_char (*devices)[LARCH_ID_LEN];
};

/*
 * Shows a device that a quorum of the old logs obeyed a switch. It belongs to
 * the epoch that was switched to.
 */
struct larch_receipts {
	u_char exit[LARCH_HASH_LEN];		/* the switch's id */
	uint32_t count;
	struct larch_seal seals[LARCH_MAX_LOGS];	/* in any order */
};

/* The epochs that one log has said are gone. See larch_standing_answer(). */
struct larch_gone {
	struct larch_seal seal;
	uint32_t count;
	u_char (*lists)[LARCH_HASH_LEN];	/* in ascending order */
	u_char log[LARCH_HASH_LEN];		/* parsing sets this */
};

/* The owner saw every epoch but this one gone, on these answers. */
struct larch_close {
	uint32_t count;
	struct larch_gone *answers;
};

struct larch_document {
	enum larch_document_type type;
	u_char epoch[LARCH_HASH_LEN];
	u_char device[LARCH_ID_LEN];	/* if it is about one device */
	union {
		struct larch_list list;
		struct larch_switch to;
		struct larch_invite invite;
		struct larch_join join;
		struct larch_vouches upgrade;
		struct larch_approve approve;
		struct larch_limit limit;
		struct larch_open open;
		uint32_t freeze;		/* enum larch_freeze_reason */
		u_char thaw[LARCH_HASH_LEN];	/* the freeze's id */
		struct larch_departure depart;
		struct larch_cuts prune;
		struct larch_receipts receipts;
		struct larch_close close;
	};

	/* Signing and parsing set the rest. */
	u_char nonce[LARCH_DOCUMENT_NONCE_LEN];
	u_char signer[2][LARCH_PUBLIC_LEN];
	u_char id[LARCH_HASH_LEN];	/* covers no signature */
	struct sshbuf *bytes;		/* after parsing: the whole document */
};

/*
 * Appends the document to the buffer, and sets its id and nonce. Lists,
 * switches, joins and WATCH take a second key, and for the others it is NULL.
 * The arrays stay the caller's, so do not free such a document.
 */
int	larch_document_sign(struct sshbuf *, struct larch_document *,
	    const struct larch_key *, const struct larch_key *second);

/*
 * Checks the form alone. A document of a later release is LARCH_E_VERSION.
 * The result holds a copy of the bytes.
 */
int	larch_document_parse(struct larch_document **, const u_char *, size_t);

/* Checks the signatures of a parsed document. */
int	larch_document_verify(const struct larch_document *)
	    __attribute__((warn_unused_result));

void	larch_document_free(struct larch_document *);

/* Is it a list, a switch, RECEIPTS or CLOSE? */
int	larch_document_is_history(const struct larch_document *);

int	larch_document_is_first_list(const struct larch_document *);

/* Returns NULL if the list does not have this device. */
const struct larch_member *larch_list_member(const struct larch_list *,
	    const u_char device[LARCH_ID_LEN]);

int	larch_departure_is_legacy(const struct larch_departure *);

#endif /* LARCH_OWNER_DOCUMENT_H */

/* SPDX-License-Identifier: ISC */
/*
 * A legacy: the records, names and entries that a log held when it left an
 * account. The account's other logs keep it, and are trusted for nothing.
 *
 * It is a tree of pieces, each named by its hash. The owner's departure names
 * the manifest, the manifest names an index for each device, and an index names
 * that device's other pieces. So a reader can check each piece before using it,
 * and ask another log for one that is wrong. Believe a piece only if its hash
 * came from such a departure, or from a piece that did.
 *
 * Pure. Functions return 0 or a code of larch/base/error.h.
 */

#ifndef LARCH_OWNER_LEGACY_H
#define LARCH_OWNER_LEGACY_H

#include "larch/wire/message.h"

#define LARCH_MAX_PIECE		(200 * 1024)	/* bytes */
#define LARCH_PIECE_ITEMS	256	/* records, names or entries in one */
#define LARCH_MAX_PIECES	6144	/* that an index names */
#define LARCH_MAX_PIECE_QUERY	32	/* hashes in one request */

/* The numbers are stored. */
enum larch_piece_kind {
	LARCH_PIECE_MANIFEST = 1,
	LARCH_PIECE_INDEX = 2,
	LARCH_PIECE_NAMES = 3,
	LARCH_PIECE_ENTRIES = 4,
	LARCH_PIECE_RECORDS = 5
};

struct larch_manifest_row {
	u_char device[LARCH_ID_LEN];
	u_char index[LARCH_HASH_LEN];
};

struct larch_piece {
	enum larch_piece_kind kind;
	uint32_t count;			/* of the array's elements */
	union {
		void *items;
		struct larch_manifest_row *rows;
		u_char (*hashes)[LARCH_HASH_LEN];	/* of an index */
		struct larch_sealed_name *names;
		struct larch_sealed_entry *entries;
		struct larch_record *records;
	};
	struct {
		u_char log[LARCH_HASH_LEN];	/* the one that left */
		uint64_t restored;		/* when it last was, or 0 */
	} manifest;
	struct {
		struct larch_chain chain;	/* up to the last record */
		uint32_t broken;	/* the log had claimed another chain */
		uint64_t enrolled;
		uint32_t catalog;	/* how many pieces precede records */
		struct larch_chain floor;	/* of those pruned before */
		uint64_t latest;	/* the latest time in the records */
	} index;
};

/* What a manifest has for a device's id, as it belongs to all of them. */
extern const u_char larch_piece_common[LARCH_ID_LEN];

/* A piece's name. It also fixes which device may read the piece. */
void	larch_piece_hash(u_char [LARCH_HASH_LEN],
	    const u_char device[LARCH_ID_LEN], const struct sshbuf *);

int	larch_piece_put(struct sshbuf *, const struct larch_piece *)
	    __attribute__((warn_unused_result));

/* Consumes the buffer. Clear the piece after a success. */
int	larch_piece_get(struct sshbuf *, struct larch_piece *)
	    __attribute__((warn_unused_result));

/*
 * Every piece of records but the last is full. Given an index, returns the
 * position of the first piece of records that holds one above "count", or else
 * the index's own count.
 */
uint32_t larch_piece_after(const struct larch_piece *, uint64_t count);

/* Frees the array, and zeroes the piece. */
void	larch_piece_clear(struct larch_piece *);

/*
 * The messages. One that is being sent borrows its buffer, and one that was
 * read owns it.
 */

/* The request of LARCH_OWNER_PIECE_PUT, which also has "device". */
struct larch_piece_upload {
	struct sshbuf *bytes;
};

/* The request of LARCH_OWNER_PIECES_HELD, or with one hash of LARCH_PIECE. */
struct larch_piece_query {
	uint32_t count;
	u_char hashes[LARCH_MAX_PIECE_QUERY][LARCH_HASH_LEN];
};

/* The reply of LARCH_OWNER_PIECES_HELD: bit i is for the query's hash i. */
struct larch_pieces_held {
	uint32_t mask;
};

/* The reply of LARCH_PIECE and LARCH_OWNER_PIECE. */
struct larch_piece_download {
	struct sshbuf *bytes;
};

LARCH_BODY(piece_upload, request);
LARCH_BODY(piece_query, request);
LARCH_BODY(pieces_held, reply);
LARCH_BODY(piece_download, reply);

#endif /* LARCH_OWNER_LEGACY_H */

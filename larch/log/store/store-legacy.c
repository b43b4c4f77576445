/* SPDX-License-Identifier: ISC */
/* Storing the pieces of legacies. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/log/store/store-legacy.h"

int
store_piece_put(struct store *s, uint64_t account,
    const u_char device[LARCH_ID_LEN], const struct sshbuf *bytes)
{
	u_char hash[LARCH_HASH_LEN];
	int r;

	larch_piece_hash(hash, device, bytes);
	if ((r = db_run(s->db, "DELETE FROM legacies WHERE account = $1 AND "
	    "hash = $2", DB_ARGS(DB_INT(account), DB_ARRAY(hash)))) != 0)
		return r;
	return db_run(s->db, "INSERT INTO legacies VALUES ($1, $2, $3, $4, $5)",
	    DB_ARGS(DB_INT(account), DB_ARRAY(hash),
	    DB_BYTES(device, LARCH_ID_LEN), DB_INT(sshbuf_len(bytes)),
	    DB_BYTES(sshbuf_ptr(bytes), sshbuf_len(bytes))));
}

/* Reads a row's device and body. A malformed row counts as a missing one. */
static int
read_piece(struct store *s, const struct db_value *row,
    u_char device[LARCH_ID_LEN], struct sshbuf *bytes)
{
	if (row[0].type != DB_BLOB || row[0].len != LARCH_ID_LEN ||
	    row[1].type != DB_BLOB || row[1].len > LARCH_MAX_PIECE)
		return DB_NO_ROW;
	memcpy(device, row[0].data, LARCH_ID_LEN);
	if (bytes == NULL || sshbuf_put(bytes, row[1].data, row[1].len) != 0)
		return db_fail(s->db, DB_DOWN, "out of memory");
	return 0;
}

int
store_piece_get(struct store *s, uint64_t account,
    const u_char hash[LARCH_HASH_LEN], u_char device[LARCH_ID_LEN],
    struct sshbuf *bytes)
{
	struct db_value row[DB_MAX_VALUES + 1];
	int r;

	if ((r = db_query(s->db, "SELECT device, body FROM legacies WHERE "
	    "account = $1 AND hash = $2", DB_ARGS(DB_INT(account),
	    DB_BYTES(hash, LARCH_HASH_LEN)))) == 0 &&
	    (r = db_row(s->db, row)) == 0)
		r = read_piece(s, row, device, bytes);
	db_finish(s->db);
	return r;
}

static int
fits(const void *hash, const u_char device[LARCH_ID_LEN],
    const struct sshbuf *bytes)
{
	u_char found[LARCH_HASH_LEN];

	larch_piece_hash(found, device, bytes);
	return memcmp(found, hash, sizeof(found)) == 0;
}

int
store_piece_check(struct store *s, uint64_t account,
    const u_char hash[LARCH_HASH_LEN])
{
	struct sshbuf *bytes = sshbuf_new();
	u_char device[LARCH_ID_LEN];
	int r;

	if ((r = store_piece_get(s, account, hash, device, bytes)) == 0 &&
	    !fits(hash, device, bytes))
		r = DB_NO_ROW;
	sshbuf_free(bytes);
	return r;
}

int
store_pieces_size(struct store *s, uint64_t account, uint64_t *size,
    uint64_t *count)
{
	return db_get(s->db, "SELECT CAST(COALESCE(SUM(size + $2), 0) AS "
	    "BIGINT), COUNT(*) FROM legacies WHERE account = $1",
	    DB_ARGS(DB_INT(account), DB_INT(STORE_PIECE_OVERHEAD)),
	    DB_INTO(TO_INT(*size), TO_INT(*count)));
}

int
store_pieces_prune(struct store *s, uint64_t account,
    const struct larch_cut *cut, uint32_t *count)
{
	struct sshbuf *bytes = sshbuf_new();
	u_char device[LARCH_ID_LEN];
	struct larch_piece p;
	uint32_t i, end;
	int r;

	*count = 0;
	if ((r = store_piece_get(s, account, cut->place, device, bytes)) == 0 &&
	    fits(cut->place, cut->device, bytes) &&
	    larch_piece_get(bytes, &p) == 0) {
		end = p.kind != LARCH_PIECE_INDEX ? 0 :
		    larch_piece_after(&p, cut->chain.count);
		for (i = p.index.catalog; r == 0 && i < end; i++, (*count)++)
			r = db_run(s->db, "DELETE FROM legacies WHERE "
			    "account = $1 AND hash = $2",
			    DB_ARGS(DB_INT(account), DB_ARRAY(p.hashes[i])));
		larch_piece_clear(&p);
	}
	sshbuf_free(bytes);
	return r == DB_NO_ROW ? 0 : r;
}

static int
merge_piece(struct store *log, uint64_t account, const struct db_value *row)
{
	struct sshbuf *bytes = sshbuf_new();
	u_char device[LARCH_ID_LEN];
	int r;

	if ((r = read_piece(log, row, device, bytes)) == 0 &&
	    row[2].len == LARCH_HASH_LEN && fits(row[2].data, device, bytes))
		r = store_piece_put(log, account, device, bytes);
	sshbuf_free(bytes);
	return r == DB_NO_ROW ? 0 : r;
}

int
store_pieces_merge(struct store *backup, uint64_t from, struct store *log,
    uint64_t to)
{
	struct db_value row[DB_MAX_VALUES + 1];
	int r, written = 0;

	r = db_query(backup->db, "SELECT device, body, hash FROM legacies "
	    "WHERE account = $1", DB_ARGS(DB_INT(from)));
	while (r == 0 && written == 0 && (r = db_row(backup->db, row)) == 0)
		written = merge_piece(log, to, row);
	if (r != 0 && r != DB_NO_ROW)
		written = db_fail(log->db, r, "%s", db_error(backup->db));
	db_finish(backup->db);
	return written;
}

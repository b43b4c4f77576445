/* SPDX-License-Identifier: ISC */
/*
 * The tables of presignatures. Each has a row of its own, so that it can be
 * deleted alone. The row is sealed under a key of its batch, with its index as
 * the nonce, which keeps it at 113 bytes.
 */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/math/curve.h"
#include "larch/scheme/quorum/log/store.h"

#define NONCE_LEN	crypto_aead_chacha20poly1305_ietf_NPUBBYTES

/* A presignature and a batch's secrets, as they are sealed. */
struct row {
	u_char r0[CURVE_COMPRESSED_LEN];
	u_char kappa[LARCH_SCALAR_LEN], sigma[LARCH_SCALAR_LEN];
};

struct keys {
	u_char quorum, position;
	u_char pad[LARCH_MAX_LOGS][LARCH_SEED_LEN];
	u_char rows[crypto_aead_chacha20poly1305_ietf_KEYBYTES];
};

_Static_assert(QUORUM_STORED_LEN == sizeof(struct row) +
    crypto_aead_chacha20poly1305_ietf_ABYTES, "the size is as stated");

/* A batch's keys open for no other device, epoch or batch. */
struct owner {
	u_char device[LARCH_ID_LEN];
	u_char epoch[LARCH_HASH_LEN], batch[LARCH_HASH_LEN];
};

static struct keyring_slot
keys_slot(struct owner *owner, const struct device *d,
    const u_char epoch[LARCH_HASH_LEN], const u_char batch[LARCH_HASH_LEN])
{
	memcpy(owner->device, d->info.id, sizeof(owner->device));
	memcpy(owner->epoch, epoch, sizeof(owner->epoch));
	memcpy(owner->batch, batch, sizeof(owner->batch));
	return (struct keyring_slot){ "quorum batch", (const u_char *)owner,
	    sizeof(*owner), 0 };
}

static void
seal_row(u_char sealed[QUORUM_STORED_LEN], const struct keys *keys,
    uint32_t index, const struct quorum_presignature *pre)
{
	u_char nonce[NONCE_LEN] = { 0 };
	struct row row;

	POKE_U32(nonce, index);
	curve_compress(row.r0, pre->r0);
	scalar_store(row.kappa, &pre->kappa);
	scalar_store(row.sigma, &pre->sigma);
	crypto_aead_chacha20poly1305_ietf_encrypt(sealed, NULL, (u_char *)&row,
	    sizeof(row), NULL, 0, NULL, nonce, keys->rows);
	explicit_bzero(&row, sizeof(row));
}

/* Returns 1 if it opens. */
static int
open_row(struct quorum_presignature *pre, const struct keys *keys,
    uint32_t index, const u_char sealed[QUORUM_STORED_LEN])
{
	u_char nonce[NONCE_LEN] = { 0 };
	struct row row;
	int ok;

	POKE_U32(nonce, index);
	ok = crypto_aead_chacha20poly1305_ietf_decrypt((u_char *)&row, NULL,
	    NULL, sealed, QUORUM_STORED_LEN, NULL, 0, nonce, keys->rows) == 0 &&
	    curve_expand(pre->r0, row.r0) == 0;
	if (ok) {
		scalar_load(&pre->kappa, row.kappa);
		scalar_load(&pre->sigma, row.sigma);
	}
	explicit_bzero(&row, sizeof(row));
	return ok;
}

int
quorum_batch_fits(struct store *s, const struct device *d, uint32_t count,
    uint64_t limit, int *fits)
{
	uint64_t batches, unused;
	int r;

	/* PostgreSQL's sum of BIGINTs has a wider type. */
	r = db_get(s->db, "SELECT COUNT(*), "
	    "CAST(COALESCE(SUM(unused), 0) AS BIGINT) "
	    "FROM quorum_batches WHERE device = $1", DB_ARGS(DB_INT(d->number)),
	    DB_INTO(TO_INT(batches), TO_INT(unused)));
	*fits = r == 0 && batches < QUORUM_MAX_BATCHES &&
	    unused + count <= limit;
	return r;
}

static int
add_rows(struct store *s, const struct device *d, const struct quorum_batch *b,
    uint64_t number, const struct keys *keys)
{
	u_char sealed[QUORUM_STORED_LEN];
	uint32_t i;
	int r = 0;

	for (i = 0; r == 0 && i < b->count; i++) {
		seal_row(sealed, keys, i, &b->presignatures[i]);
		r = db_run(s->db,
		    "INSERT INTO quorum_presignatures VALUES ($1, $2, $3, $4)",
		    DB_ARGS(DB_INT(d->number), DB_INT(number), DB_INT(i),
		    DB_ARRAY(sealed)));
	}
	return r;
}

static int
is_ours(const struct quorum_batch *b)
{
	return b->count >= 1 && b->count <= QUORUM_MAX_BATCH &&
	    b->pads.quorum >> LARCH_MAX_LOGS == 0 &&
	    b->pads.position < LARCH_MAX_LOGS &&
	    QUORUM_HAS(b->pads.quorum, b->pads.position);
}

int
quorum_batch_add(struct store *s, const struct device *d,
    const struct quorum_batch *b)
{
	u_char sealed[sizeof(struct keys) + KEYRING_OVERHEAD];
	struct owner owner;
	const struct keyring_slot slot = keys_slot(&owner, d, b->epoch, b->id);
	struct keys keys;
	uint64_t number;
	int r;

	if (!is_ours(b))
		return db_fail(s->db, DB_DAMAGED,
		    "a batch of presignatures is not for this log");
	if ((r = db_get(s->db, "SELECT COALESCE(MAX(number), 0) + 1 "
	    "FROM quorum_batches WHERE device = $1", DB_ARGS(DB_INT(d->number)),
	    DB_INTO(TO_INT(number)))) != 0)
		return r;
	keys.quorum = b->pads.quorum;
	keys.position = b->pads.position;
	memcpy(keys.pad, b->pads.key, sizeof(keys.pad));
	randombytes_buf(keys.rows, sizeof(keys.rows));
	keyring_seal(s->keyring, &slot, sealed, &keys, sizeof(keys));
	if ((r = db_run(s->db, "INSERT INTO quorum_batches "
	    "VALUES ($1, $2, $3, $4, $5, $6, 0, $6, $7)",
	    DB_ARGS(DB_INT(d->number), DB_INT(number), DB_ARRAY(b->id),
	    DB_ARRAY(b->epoch), DB_INT(b->pads.quorum), DB_INT(b->count),
	    DB_ARRAY(sealed)))) == 0)
		r = add_rows(s, d, b, number, &keys);
	explicit_bzero(&keys, sizeof(keys));
	return r;
}

int
quorum_batches(struct store *s, const struct device *d,
    const u_char epoch[LARCH_HASH_LEN], struct quorum_batch_info **out,
    uint32_t *count)
{
	struct quorum_batch_info b;
	uint64_t quorum, size, next, unused;
	int r;

	*out = xcalloc(QUORUM_MAX_BATCHES, sizeof(**out));
	*count = 0;
	r = db_query(s->db, "SELECT id, quorum, size, next_index, unused "
	    "FROM quorum_batches WHERE device = $1 AND epoch = $2 "
	    "ORDER BY number LIMIT $3", DB_ARGS(DB_INT(d->number),
	    DB_BYTES(epoch, LARCH_HASH_LEN), DB_INT(QUORUM_MAX_BATCHES)));
	while (r == 0 && (r = db_fetch(s->db, DB_INTO(TO_ARRAY(b.id),
	    TO_INT(quorum), TO_INT(size), TO_INT(next),
	    TO_INT(unused)))) == 0) {
		b.quorum = quorum;
		b.count = size;
		b.next = next;
		b.left = unused;
		(*out)[(*count)++] = b;
	}
	return r == DB_NO_ROW ? 0 : r;
}

#define DELETE_ROWS(where) \
	"DELETE FROM quorum_presignatures WHERE device = $1 AND batch IN " \
	"(SELECT number FROM quorum_batches WHERE " where ")"

/* Deletes the batches that fit a condition, in which $1 is the device. */
#define DELETE_BATCHES(s, where, args) \
	run_both((s), DELETE_ROWS(where), \
	    "DELETE FROM quorum_batches WHERE " where, (args))

static int
run_both(struct store *s, const char *first, const char *second,
    const struct db_value *args)
{
	int r;

	if ((r = db_run(s->db, first, args)) != 0)
		return r;
	return db_run(s->db, second, args);
}

int
quorum_batch_drop(struct store *s, const struct device *d,
    const u_char id[LARCH_HASH_LEN])
{
	return DELETE_BATCHES(s, "device = $1 AND id = $2",
	    DB_ARGS(DB_INT(d->number), DB_BYTES(id, LARCH_HASH_LEN)));
}

int
quorum_erase(struct store *s, uint64_t device, const u_char *epoch)
{
	if (epoch == NULL)
		return DELETE_BATCHES(s, "device = $1",
		    DB_ARGS(DB_INT(device)));
	return DELETE_BATCHES(s, "device = $1 AND epoch = $2",
	    DB_ARGS(DB_INT(device), DB_BYTES(epoch, LARCH_HASH_LEN)));
}

/* Also gives the batch's number. */
static int
read_secrets(struct store *s, const struct device *d,
    const struct quorum_place *place, struct quorum_secrets *out, int *used,
    uint64_t *number)
{
	u_char batch[sizeof(struct keys) + KEYRING_OVERHEAD];
	u_char row[QUORUM_STORED_LEN];
	struct owner owner;
	const struct keyring_slot slot = keys_slot(&owner, d, place->epoch,
	    place->batch);
	struct keys keys;
	int r;

	*used = 0;
	if ((r = db_get(s->db, "SELECT number, sealed FROM quorum_batches "
	    "WHERE device = $1 AND id = $2 AND epoch = $3 AND size > $4",
	    DB_ARGS(DB_INT(d->number), DB_ARRAY(place->batch),
	    DB_ARRAY(place->epoch), DB_INT(place->index)),
	    DB_INTO(TO_INT(*number), TO_ARRAY(batch)))) != 0)
		return r;
	if ((r = db_get(s->db, "SELECT sealed FROM quorum_presignatures "
	    "WHERE device = $1 AND batch = $2 AND seq = $3",
	    DB_ARGS(DB_INT(d->number), DB_INT(*number), DB_INT(place->index)),
	    DB_INTO(TO_ARRAY(row)))) != 0) {
		*used = r == DB_NO_ROW;
		return r;
	}
	if (keyring_open(s->keyring, &slot, batch, &keys, sizeof(keys)) == 0 &&
	    open_row(&out->presignature, &keys, place->index, row)) {
		out->pads.quorum = keys.quorum;
		out->pads.position = keys.position;
		memcpy(out->pads.key, keys.pad, sizeof(out->pads.key));
	} else
		r = DB_NO_ROW;
	explicit_bzero(&keys, sizeof(keys));
	return r;
}

int
quorum_secrets_get(struct store *s, const struct device *d,
    const struct quorum_place *place, struct quorum_secrets *out, int *used)
{
	uint64_t number;

	return read_secrets(s, d, place, out, used, &number);
}

int
quorum_secrets_take(struct store *s, const struct device *d,
    const struct quorum_place *place, struct quorum_secrets *out, int *used)
{
	uint64_t number;
	int r;

	if ((r = read_secrets(s, d, place, out, used, &number)) != 0 ||
	    (r = run_both(s, "DELETE FROM quorum_presignatures "
	    "WHERE device = $1 AND batch = $2 AND seq = $3",
	    "UPDATE quorum_batches SET unused = unused - 1, next_index = "
	    "CASE WHEN next_index > $3 THEN next_index ELSE $3 + 1 END "
	    "WHERE device = $1 AND number = $2", DB_ARGS(DB_INT(d->number),
	    DB_INT(number), DB_INT(place->index)))) != 0)
		return r;
	return DELETE_BATCHES(s, "device = $1 AND number = $2 AND unused = 0",
	    DB_ARGS(DB_INT(d->number), DB_INT(number)));
}

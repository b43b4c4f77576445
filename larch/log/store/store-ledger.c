/* SPDX-License-Identifier: ISC */
/* Stores an account's documents, and the points that they give a device. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/log/store/store-ledger.h"
#include "larch/math/curve.h"

#define SET_LIVE	"UPDATE devices SET live = $2 WHERE number = $1"

/* The column "live" holds this, sealed so that it fits no other device. */
struct live_keys {
	u_char archive[LARCH_POINT_LEN], share[LARCH_POINT_LEN];
};

/* Returns DB_NO_ROW unless the database has the ledger's last document. */
static int
find_last(struct store *s, uint64_t account, const struct larch_ledger *l)
{
	uint64_t seq;

	return db_get(s->db, "SELECT seq FROM documents WHERE account = $1 "
	    "AND seq = $2 AND id = $3", DB_ARGS(DB_INT(account),
	    DB_INT(l->count), DB_ARRAY(l->documents[l->count - 1]->id)),
	    DB_INTO(TO_INT(seq)));
}

int
store_ledger_load(struct store *s, uint64_t account, struct larch_ledger *l)
{
	struct db_value row[DB_MAX_VALUES + 1];
	int r;

	/* The database may have gone back in time since the earlier call. */
	if (l->count != 0 && (r = find_last(s, account, l)) != 0) {
		if (r != DB_NO_ROW)
			return r;
		larch_ledger_clear(l);
	}
	r = db_query(s->db, "SELECT seq, body FROM documents WHERE "
	    "account = $1 AND seq > $2 ORDER BY seq",
	    DB_ARGS(DB_INT(account), DB_INT(l->count)));
	while (r == 0 && (r = db_row(s->db, row)) == 0) {
		if (row[0].integer != l->count + 1)
			r = db_fail(s->db, DB_DAMAGED, "a document of account "
			    "%llu is missing", (unsigned long long)account);
		else if (larch_ledger_reload(l, row[1].data, row[1].len) != 0)
			r = db_fail(s->db, DB_DAMAGED, "a document of account "
			    "%llu is damaged: %s", (unsigned long long)account,
			    l->fault);
	}
	db_finish(s->db);
	return r == DB_NO_ROW ? 0 : r;
}

int
store_ledger_count(struct store *s, uint64_t account, uint64_t *count)
{
	return db_get(s->db, "SELECT COALESCE(MAX(seq), 0) FROM documents "
	    "WHERE account = $1", DB_ARGS(DB_INT(account)),
	    DB_INTO(TO_INT(*count)));
}

int
store_ledger_twin(struct store *s, uint64_t account,
    const u_char first[LARCH_HASH_LEN])
{
	return db_get(s->db, "SELECT account FROM documents WHERE seq = 1 AND "
	    "id = $2 AND account <> $1 LIMIT 1", DB_ARGS(DB_INT(account),
	    DB_BYTES(first, LARCH_HASH_LEN)), DB_INTO(TO_INT(account)));
}

static int
insert(struct store *s, uint64_t account, const struct larch_ledger *l,
    uint32_t i)
{
	const struct larch_document *d = l->documents[i];

	return db_run(s->db, "INSERT INTO documents VALUES ($1, $2, $3, $4)",
	    DB_ARGS(DB_INT(account), DB_INT(i + 1), DB_ARRAY(d->id),
	    DB_BYTES(sshbuf_ptr(d->bytes), sshbuf_len(d->bytes))));
}

int
store_ledger_append(struct store *s, uint64_t account,
    const struct larch_ledger *l)
{
	return insert(s, account, l, l->count - 1);
}

int
store_ledger_rewrite(struct store *s, uint64_t account,
    const struct larch_ledger *l, uint32_t kept)
{
	int r;

	r = db_run(s->db, "DELETE FROM documents WHERE account = $1 AND "
	    "seq > $2", DB_ARGS(DB_INT(account), DB_INT(kept)));
	while (r == 0 && kept < l->count)
		r = insert(s, account, l, kept++);
	return r;
}

int
store_ledger_mend(struct store *s, uint64_t account,
    const struct larch_ledger *l)
{
	const struct larch_document *d;
	uint32_t i;
	int r = 0;

	for (i = 0; r == 0 && i < l->count; i++) {
		d = l->documents[i];
		r = db_run(s->db, "UPDATE documents SET body = $3 WHERE "
		    "account = $1 AND id = $2", DB_ARGS(DB_INT(account),
		    DB_ARRAY(d->id),
		    DB_BYTES(sshbuf_ptr(d->bytes), sshbuf_len(d->bytes))));
	}
	return r;
}

int
store_device_point(struct store *s, const struct device *d,
    u_char share[LARCH_POINT_LEN])
{
	u_char bytes[LARCH_SCALAR_LEN];
	struct scalar x;
	int r;

	if ((r = store_device_share(s, d, bytes)) != 0)
		return r;
	scalar_load(&x, bytes);
	if ((r = curve_mul(share, &x, NULL, NULL)) != 0)
		db_fail(s->db, r, "work out X: %s", larch_err(r));
	explicit_bzero(bytes, sizeof(bytes));
	explicit_bzero(&x, sizeof(x));
	return r;
}

int
store_device_fits(struct store *s, const struct device *d,
    const struct larch_member *m, int *fits)
{
	u_char share[LARCH_POINT_LEN];
	int r = store_device_point(s, d, share);

	*fits = r == 0 && memcmp(m->share, share, sizeof(share)) == 0 &&
	    memcmp(m->signer, d->signer, sizeof(d->signer)) == 0;
	return r;
}

int
store_device_live_keys(struct store *s, const struct device *d,
    u_char archive[LARCH_POINT_LEN], u_char share[LARCH_POINT_LEN])
{
	struct live_keys keys;
	u_char sealed[sizeof(keys) + KEYRING_OVERHEAD];
	int r;

	if ((r = db_get(s->db, "SELECT live FROM devices WHERE number = $1",
	    DB_ARGS(DB_INT(d->number)), DB_INTO(TO_ARRAY(sealed)))) != 0)
		return r;
	if (keyring_open(s->keyring, DEVICE_SLOT("live points", d, 0), sealed,
	    &keys, sizeof(keys)) != 0)
		return db_fail(s->db, DB_DAMAGED, "A and X are altered");
	memcpy(archive, keys.archive, sizeof(keys.archive));
	memcpy(share, keys.share, sizeof(keys.share));
	return 0;
}

int
store_device_set_live(struct store *s, const struct device *d,
    const struct larch_member *m)
{
	struct live_keys keys;
	u_char sealed[sizeof(keys) + KEYRING_OVERHEAD];

	if (m == NULL)
		return db_run(s->db, SET_LIVE,
		    DB_ARGS(DB_INT(d->number), DB_BYTES(NULL, 0)));
	memcpy(keys.archive, m->archive.point, sizeof(keys.archive));
	memcpy(keys.share, m->share, sizeof(keys.share));
	keyring_seal(s->keyring, DEVICE_SLOT("live points", d, 0), sealed,
	    &keys, sizeof(keys));
	return db_run(s->db, SET_LIVE,
	    DB_ARGS(DB_INT(d->number), DB_ARRAY(sealed)));
}

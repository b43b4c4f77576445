/* SPDX-License-Identifier: ISC */
/* The schema, its versions, and the row that says whose log this is. */

#include "includes.h"

#include <string.h>

#include "larch/log/store/store-waymark.h"

static const char * const version_1[] = {
	"CREATE TABLE log (version BIGINT NOT NULL, condition BIGINT NOT NULL, "
	    "id BYTEA NOT NULL, move BYTEA NOT NULL)",
	"CREATE TABLE tls_keys (hash BYTEA PRIMARY KEY, "
	    "expires BIGINT NOT NULL, seal BYTEA NOT NULL)",
	"CREATE TABLE accounts (number BIGINT PRIMARY KEY, "
	    "owner BYTEA NOT NULL UNIQUE, created BIGINT NOT NULL, "
	    "suspended BIGINT NOT NULL)",
	"CREATE TABLE invitations (token BYTEA PRIMARY KEY, "
	    "account BIGINT NOT NULL, expires BIGINT NOT NULL, "
	    "device BIGINT NOT NULL, owner BYTEA NOT NULL)",
	"CREATE TABLE devices (number BIGINT PRIMARY KEY, "
	    "id BYTEA NOT NULL UNIQUE, account BIGINT NOT NULL, "
	    "flags BIGINT NOT NULL, enrolled BIGINT NOT NULL, "
	    "last_used BIGINT NOT NULL, restored BIGINT NOT NULL, "
	    "hourly_limit BIGINT NOT NULL, next_index BIGINT NOT NULL, "
	    "end_index BIGINT NOT NULL, records BIGINT NOT NULL, "
	    "head BYTEA NOT NULL, commitment BYTEA NOT NULL, "
	    "wrap BYTEA NOT NULL, last_request BYTEA NOT NULL, "
	    "share BYTEA NOT NULL, changes BIGINT NOT NULL)",
	"CREATE INDEX devices_by_account ON devices (account, number)",
	"CREATE TABLE batches (device BIGINT NOT NULL, "
	    "first_index BIGINT NOT NULL, size BIGINT NOT NULL, "
	    "received BIGINT NOT NULL, approved BIGINT NOT NULL, "
	    "uploaded BIGINT NOT NULL, digest BYTEA NOT NULL, "
	    "previous BYTEA NOT NULL, address BYTEA NOT NULL, "
	    "seed BYTEA NOT NULL, PRIMARY KEY (device, first_index))",
	"CREATE TABLE presignatures (device BIGINT NOT NULL, "
	    "first_index BIGINT NOT NULL, block BYTEA NOT NULL, "
	    "PRIMARY KEY (device, first_index))",
	"CREATE TABLE records (device BIGINT NOT NULL, seq BIGINT NOT NULL, "
	    "presignature BIGINT NOT NULL, signed BIGINT NOT NULL, "
	    "nonce BYTEA NOT NULL, name BYTEA NOT NULL, note BYTEA NOT NULL, "
	    "address BYTEA NOT NULL, PRIMARY KEY (device, seq))",
	"CREATE TABLE names (device BIGINT NOT NULL, seq BIGINT NOT NULL, "
	    "name BYTEA NOT NULL, PRIMARY KEY (device, seq))",
	NULL
};

static const char * const record_kinds[] = {
	"ALTER TABLE records ADD COLUMN kind BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE records ADD COLUMN body BYTEA NOT NULL DEFAULT ''",
	NULL
};

static const char * const add_marks[] = {
	"CREATE TABLE marks (folder BYTEA NOT NULL, lane BIGINT NOT NULL, "
	    "height BIGINT NOT NULL, PRIMARY KEY (folder, lane))",
	"ALTER TABLE log ADD COLUMN era BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE log ADD COLUMN rolled_back BIGINT NOT NULL DEFAULT 0",
	NULL
};

/*
 * An owner's open invitations end, as they have no statement. An account counts
 * as locked if it was restored and no device has been approved since: flag 1 is
 * that of an enrolling device, and 4 that of a restored one.
 */
static const char * const add_documents[] = {
	"CREATE TABLE documents (account BIGINT NOT NULL, seq BIGINT NOT NULL, "
	    "id BYTEA NOT NULL, body BYTEA NOT NULL, "
	    "PRIMARY KEY (account, seq))",
	"CREATE TABLE entries (device BIGINT NOT NULL, seq BIGINT NOT NULL, "
	    "entry BYTEA NOT NULL, PRIMARY KEY (device, seq))",
	"DELETE FROM presignatures WHERE device IN "
	    "(SELECT device FROM invitations WHERE account <> 0)",
	"DELETE FROM batches WHERE device IN "
	    "(SELECT device FROM invitations WHERE account <> 0)",
	"DELETE FROM devices WHERE number IN "
	    "(SELECT device FROM invitations WHERE account <> 0)",
	"DELETE FROM invitations WHERE account <> 0",
	"ALTER TABLE invitations RENAME COLUMN owner TO id",
	"ALTER TABLE invitations ADD COLUMN sealed BYTEA NOT NULL DEFAULT ''",
	"ALTER TABLE devices ADD COLUMN signer BYTEA NOT NULL DEFAULT ''",
	"ALTER TABLE devices ADD COLUMN live BYTEA NOT NULL DEFAULT ''",
	"UPDATE devices SET signer = id",
	"CREATE UNIQUE INDEX devices_by_signer ON devices (signer)",
	"ALTER TABLE accounts ADD COLUMN changing BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE accounts ADD COLUMN locked BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE accounts ADD COLUMN restored BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE accounts ADD COLUMN restore BYTEA NOT NULL DEFAULT ''",
	"UPDATE accounts SET restored = (SELECT COALESCE(MAX(d.restored), 0) "
	    "FROM devices AS d WHERE d.account = accounts.number)",
	"UPDATE accounts SET locked = 1 WHERE restored <> 0 AND NOT EXISTS "
	    "(SELECT 1 FROM devices AS d WHERE d.account = accounts.number "
	    "AND d.flags & 5 = 0)",
	"CREATE INDEX locked_accounts ON accounts (number) WHERE locked <> 0",
	NULL
};

static const char * const add_legacies[] = {
	"CREATE TABLE legacies (account BIGINT NOT NULL, hash BYTEA NOT NULL, "
	    "device BYTEA NOT NULL, size BIGINT NOT NULL, body BYTEA NOT NULL, "
	    "PRIMARY KEY (account, hash))",
	NULL
};

static const char * const add_live[] = {
	"CREATE TABLE live_commitment (device BIGINT PRIMARY KEY, "
	    "hash BYTEA NOT NULL, sealed BYTEA NOT NULL)",
	"CREATE TABLE live_keys (device BIGINT PRIMARY KEY, "
	    "context BYTEA NOT NULL, commitment BYTEA NOT NULL, "
	    "sealed BYTEA NOT NULL)",
	"CREATE TABLE live_asks (device BIGINT PRIMARY KEY, "
	    "asked BIGINT NOT NULL, hash BYTEA NOT NULL, "
	    "sealed BYTEA NOT NULL, offer BYTEA NOT NULL)",
	NULL
};

static const char * const add_presignatures[] = {
	"CREATE TABLE quorum_batches (device BIGINT NOT NULL, "
	    "number BIGINT NOT NULL, id BYTEA NOT NULL, epoch BYTEA NOT NULL, "
	    "quorum BIGINT NOT NULL, size BIGINT NOT NULL, "
	    "next_index BIGINT NOT NULL, unused BIGINT NOT NULL, "
	    "sealed BYTEA NOT NULL, PRIMARY KEY (device, number), "
	    "UNIQUE (device, id))",
	"CREATE TABLE quorum_presignatures (device BIGINT NOT NULL, "
	    "batch BIGINT NOT NULL, seq BIGINT NOT NULL, "
	    "sealed BYTEA NOT NULL, PRIMARY KEY (device, batch, seq))",
	NULL
};

static const char * const add_holdings[] = {
	"CREATE TABLE holdings (account BIGINT NOT NULL, epoch BYTEA NOT NULL, "
	    "erased BIGINT NOT NULL, serves BIGINT NOT NULL, "
	    "locked BIGINT NOT NULL, restored BIGINT NOT NULL, "
	    "transcript BYTEA NOT NULL, PRIMARY KEY (account, epoch))",
	"CREATE TABLE shares (device BIGINT NOT NULL, epoch BYTEA NOT NULL, "
	    "sealed BYTEA NOT NULL, PRIMARY KEY (device, epoch))",
	"CREATE TABLE owner_keys (account BIGINT NOT NULL, id BYTEA NOT NULL, "
	    "active BIGINT NOT NULL, PRIMARY KEY (account, id))",
	"CREATE INDEX owner_keys_by_id ON owner_keys (id)",
	"CREATE INDEX first_lists ON documents (id) WHERE seq = 1",
	"CREATE INDEX invitations_by_account ON invitations (account, token)",
	"ALTER TABLE accounts ADD COLUMN introduced BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE accounts ADD COLUMN idle BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE accounts ADD COLUMN confirmed BYTEA NOT NULL DEFAULT ''",
	NULL
};

static const char * const add_labels[] = {
	"ALTER TABLE accounts ADD COLUMN label BYTEA NOT NULL DEFAULT ''",
	"ALTER TABLE accounts ADD COLUMN labelled BIGINT NOT NULL DEFAULT 0",
	"ALTER TABLE invitations ADD COLUMN label BYTEA NOT NULL DEFAULT ''",
	NULL
};

static const char * const add_watch_keys[] = {
	"CREATE TABLE watch_keys (id BYTEA PRIMARY KEY, "
	    "account BIGINT NOT NULL, active BIGINT NOT NULL)",
	"CREATE INDEX watch_keys_by_account ON watch_keys (account)",
	NULL
};

static const char * const add_waymarks[] = {
	"CREATE TABLE waymarks (device BIGINT NOT NULL, seq BIGINT NOT NULL, "
	    "head BYTEA NOT NULL, latest BIGINT NOT NULL, "
	    "stubs BYTEA NOT NULL, PRIMARY KEY (device, seq))",
	NULL
};

/* Entry n leads from version n to n + 1. Never change one: add another. */
static const char * const * const migrations[] = {
	version_1, record_kinds, add_marks, add_documents, add_live,
	add_presignatures,
	add_legacies,
	add_holdings,
	add_labels,
	add_watch_keys,
	add_waymarks,
};

#define VERSION	(sizeof(migrations) / sizeof(*migrations))

int
store_header(struct store *s, struct store_header *h)
{
	int r;

	memset(h, 0, sizeof(*h));
	if ((r = db_has_table(s->db, "log")) != 0)
		return r;
	if ((r = db_get(s->db, "SELECT version, condition, id, move FROM log",
	    NULL, DB_INTO(TO_INT(h->version), TO_INT(h->condition),
	    TO_ARRAY(h->log_id), TO_ARRAY(h->move)))) != 0 ||
	    h->version != VERSION)
		return r;
	return db_get(s->db, "SELECT era, rolled_back FROM log", NULL,
	    DB_INTO(TO_INT(h->era), TO_INT(h->rolled_back)));
}

int
store_set_condition(struct store *s, enum store_condition condition,
    const u_char move[16])
{
	return db_run(s->db, "UPDATE log SET condition = $1, move = $2",
	    DB_ARGS(DB_INT(condition), DB_BYTES(move, 16)));
}

/* Leaves the version 0 if there is no log yet. */
static int
check_header(struct store *s, struct store_header *h)
{
	int r;

	if ((r = store_header(s, h)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (h->version > VERSION)
		return db_fail(s->db, DB_DAMAGED, "the database has schema "
		    "version %llu, but this larchd knows only %zu; upgrade "
		    "larchd", (unsigned long long)h->version, VERSION);
	if (memcmp(h->log_id, s->keyring->log_id, sizeof(h->log_id)) != 0)
		return db_fail(s->db, DB_DAMAGED, "the database belongs to "
		    "another log; copy that log's log.key into the state "
		    "folder");
	return 0;
}

static int
migrate(struct store *s)
{
	struct store_header h;
	const char * const *sql;
	uint64_t v;
	int r;

	if ((r = check_header(s, &h)) != 0)
		return r;
	for (v = h.version; v < VERSION; v++) {
		for (sql = migrations[v]; *sql != NULL; sql++) {
			if ((r = db_run(s->db, *sql, NULL)) != 0)
				return r;
		}
	}
	if ((r = store_waymarks_extend_all(s)) != 0)
		return r;
	if (h.version == 0 && (r = db_run(s->db,
	    "INSERT INTO log (version, condition, id, move) "
	    "VALUES (0, $1, $2, $3)", DB_ARGS(DB_INT(STORE_BLANK),
	    DB_ARRAY(s->keyring->log_id), DB_ARRAY(h.move)))) != 0)
		return r;
	return db_run(s->db, "UPDATE log SET version = $1",
	    DB_ARGS(DB_INT(VERSION)));
}

int
store_prepare(struct store *s)
{
	struct store_header h;
	int r;

	/* If the schema is current, write nothing: the disk may be full. */
	if ((r = check_header(s, &h)) != 0 || h.version == VERSION)
		return r;
	if ((r = db_begin(s->db, DB_SCHEMA)) == 0)
		r = migrate(s);
	return db_end(s->db, r);
}

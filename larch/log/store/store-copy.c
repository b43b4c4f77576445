/* SPDX-License-Identifier: ISC */
/* Copying a whole log between databases, and retiring what a copy repeats. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "misc.h"

#include "larch/log/store/scheme.h"

/*
 * "devices" comes first, because changing it waits for the signatures under
 * way and holds off new ones. A perishable table holds things that may be used
 * only once. A backup leaves it out, since the log may use them afterwards.
 */
static const struct table {
	const char *name;
	int perishable;
} tables[] = {
	{ "devices", 0 },
	{ "accounts", 0 },
	{ "records", 0 },
	{ "waymarks", 0 },
	{ "names", 0 },
	{ "entries", 0 },
	{ "legacies", 0 },
	{ "documents", 0 },
	{ "holdings", 0 },
	{ "shares", 0 },
	{ "owner_keys", 0 },
	{ "watch_keys", 0 },
	{ "invitations", 1 },
};

/* These describe one database, and are no part of a backup. */
static const char * const own_tables[] = { "log", "marks", "tls_keys", NULL };

/* Finds the nth of the tables above and the schemes'. Returns 0 at the end. */
static int
nth_table(size_t n, struct table *t)
{
	const size_t common = sizeof(tables) / sizeof(*tables);
	const struct log_scheme * const *scheme;
	const char * const *name;

	if (n < common) {
		*t = tables[n];
		return 1;
	}
	for (scheme = log_schemes; *scheme != NULL; scheme++) {
		for (name = (*scheme)->tables; *name != NULL; name++) {
			if (n-- == common) {
				*t = (struct table){ *name, 1 };
				return 1;
			}
		}
		for (name = (*scheme)->kept_tables;
		    name != NULL && *name != NULL; name++) {
			if (n-- == common) {
				*t = (struct table){ *name, 0 };
				return 1;
			}
		}
	}
	return 0;
}

static int
is_known(const char *name)
{
	struct table t;
	size_t i;

	for (i = 0; nth_table(i, &t); i++) {
		if (strcmp(t.name, name) == 0)
			return 1;
	}
	for (i = 0; own_tables[i] != NULL; i++) {
		if (strcmp(own_tables[i], name) == 0)
			return 1;
	}
	return 0;
}

/* Checks a fresh database, as the real one may hold other programs' tables. */
int
store_check_tables(struct store *s)
{
	struct store model = { .db = db_new(":memory:", 0),
	    .keyring = s->keyring };
	char name[64];
	size_t len;
	int r;

	if ((r = store_prepare(&model)) == 0)
		r = db_query(model.db, "SELECT name FROM sqlite_master "
		    "WHERE type = 'table'", NULL);
	while (r == 0 && (r = db_fetch(model.db,
	    DB_INTO({ NULL, name, sizeof(name) - 1, &len }))) == 0) {
		name[len] = '\0';
		if (!is_known(name))
			r = db_fail(model.db, DB_DAMAGED, "this larchd does "
			    "not know how to copy its table %s", name);
	}
	r = r == DB_NO_ROW ? 0 : db_fail(s->db, r, "%s", db_error(model.db));
	db_free(model.db);
	return r;
}

int
store_in_use(struct store *s)
{
	uint64_t number;

	return db_get(s->db, "SELECT number FROM devices UNION ALL "
	    "SELECT account FROM documents LIMIT 1", NULL,
	    DB_INTO(TO_INT(number)));
}

static int
empty(struct store *s, const struct table *t)
{
	char sql[64];

	snprintf(sql, sizeof(sql), "DELETE FROM %s", t->name);
	return db_run(s->db, sql, NULL);
}

/* "devices" is NULL for all rows, or a device's number in each database. */
static int
copy_rows(struct store *from, struct store *to, const char *table,
    const uint64_t *devices)
{
	struct db_value row[DB_MAX_VALUES + 1];
	char select[128], *insert = NULL;
	int i, r;

	snprintf(select, sizeof(select), "SELECT * FROM %s%s", table,
	    devices == NULL ? "" : " WHERE device = $1");
	r = db_query(from->db, select,
	    devices == NULL ? NULL : DB_ARGS(DB_INT(devices[0])));
	while (r == 0 && (r = db_row(from->db, row)) == 0) {
		if (insert == NULL) {
			xextendf(&insert, "", "INSERT INTO %s VALUES ($1",
			    table);
			for (i = 1; row[i].type != DB_END; i++)
				xextendf(&insert, ", ", "$%d", i + 1);
			xextendf(&insert, "", ")");
		}
		if (devices != NULL)
			row[0].integer = devices[1];
		if ((r = db_run(to->db, insert, row)) != 0)
			goto out;
	}
	r = r == DB_NO_ROW ? 0 : db_fail(to->db, r, "%s", db_error(from->db));
 out:
	db_finish(from->db);
	free(insert);
	return r;
}

int
store_copy_device_rows(struct store *from, struct store *to, const char *table,
    uint64_t from_device, uint64_t to_device)
{
	const uint64_t devices[2] = { from_device, to_device };

	return copy_rows(from, to, table, devices);
}

/* An exact copy takes the commit counts too, or it would seem rolled back. */
static int
copy_marks(struct store *from, struct store *to)
{
	static const struct table marks = { .name = "marks" };
	struct store_header h;
	int r;

	if ((r = store_header(from, &h)) != 0)
		return db_fail(to->db, r, "%s", db_error(from->db));
	if ((r = empty(to, &marks)) != 0 ||
	    (r = copy_rows(from, to, marks.name, NULL)) != 0)
		return r;
	return db_run(to->db, "UPDATE log SET era = $1, rolled_back = $2",
	    DB_ARGS(DB_INT(h.era), DB_INT(h.rolled_back)));
}

int
store_copy(struct store *from, struct store *to, int all)
{
	struct table t;
	size_t i;
	int r = 0;

	for (i = 0; r == 0 && nth_table(i, &t); i++) {
		if ((r = empty(to, &t)) == 0 && (all || !t.perishable))
			r = copy_rows(from, to, t.name, NULL);
	}
	return r == 0 && all ? copy_marks(from, to) : r;
}

int
store_empty(struct store *s)
{
	struct table t;
	size_t i;
	int r = 0;

	for (i = 0; r == 0 && nth_table(i, &t); i++)
		r = empty(s, &t);
	return r;
}

int
store_retire(struct store *s, uint64_t now)
{
	static const u_char no_request[LARCH_HASH_LEN];
	struct table t;
	size_t i;
	int r;

	if ((r = store_drop_enrolling(s)) != 0 ||
	    (r = db_run(s->db, "UPDATE accounts SET locked = 1, "
	    "restored = $1, restore = '', confirmed = ''",
	    DB_ARGS(DB_INT(now)))) != 0 ||
	    (r = db_run(s->db, "UPDATE holdings SET locked = 1, restored = 1",
	    NULL)) != 0)
		return r;
	r = db_run(s->db, "UPDATE devices SET flags = flags | $1, "
	    "restored = $2, last_request = $3",
	    DB_ARGS(DB_INT(LARCH_DEVICE_RESTORED), DB_INT(now),
	    DB_ARRAY(no_request)));
	if (r == 0)
		r = log_schemes_retire(s);
	for (i = 0; r == 0 && nth_table(i, &t); i++) {
		if (t.perishable)
			r = empty(s, &t);
	}
	return r != 0 ? r : store_new_era(s);
}

/* SPDX-License-Identifier: ISC */
/*
 * One way to run SQL on SQLite and PostgreSQL. Statements are written once,
 * as PostgreSQL reads them. Every value is a BIGINT or a BYTEA, never NULL.
 * A handle belongs to one thread and runs one statement at a time.
 *
 * Every write must be inside a transaction: outside one, a statement may be
 * run twice and is not known to be durable. Functions that return int return
 * 0 or a DB_* code, which db_error() explains.
 */

#ifndef LARCH_LOG_STORE_DB_H
#define LARCH_LOG_STORE_DB_H

#include <sys/types.h>
#include <stdint.h>

#include "larch/base/error.h"

#define DB_NO_ROW	LARCH_E_NO_ROW
#define DB_DUPLICATE	LARCH_E_DUPLICATE
#define DB_FULL		LARCH_E_DB_FULL
#define DB_DOWN		LARCH_E_DB_DOWN
#define DB_DAMAGED	LARCH_E_DB_DAMAGED

#define DB_MAX_VALUES	24

/* A parameter, or a column of the current row. */
struct db_value {
	enum { DB_END, DB_INTEGER, DB_BLOB } type;
	uint64_t integer;	/* at most INT64_MAX */
	const void *data;
	size_t len;
};

#define DB_INT(n)	{ DB_INTEGER, (n), NULL, 0 }
#define DB_BYTES(p, n)	{ DB_BLOB, 0, (p), (n) }
#define DB_ARRAY(a)	DB_BYTES((a), sizeof(a))
#define DB_TEXT(s)	DB_BYTES((s), strlen(s))
#define DB_ARGS(...)	((const struct db_value []){ __VA_ARGS__, { 0 } })

/* Where a column goes. Its length must be "size" unless "lenp" is given. */
struct db_target {
	uint64_t *integer;
	void *data;
	size_t size, *lenp;
};

#define TO_INT(n)	{ &(n), NULL, 0, NULL }
#define TO_BYTES(p, n)	{ NULL, (p), (n), NULL }
#define TO_ARRAY(a)	TO_BYTES((a), sizeof(a))
#define TO_PREFIX(a, n)	{ NULL, (a), sizeof(a), &(n) }
/* Leaves room for a NUL, which the caller puts at a[n]. */
#define TO_TEXT(a, n)	{ NULL, (a), sizeof(a) - 1, &(n) }
#define DB_INTO(...)	((const struct db_target []){ __VA_ARGS__, { 0 } })

enum db_transaction {
	DB_WRITE,	/* writers meet at SELECT ... FOR UPDATE */
	DB_SNAPSHOT,	/* reads one state and blocks no writer */
	DB_SCHEMA	/* one at a time, even before any table exists */
};

struct db;

/*
 * "location" is a postgresql:// URL or the path of an SQLite file, which must
 * exist. A statement fails after "timeout" seconds, or never if that is 0.
 * The first statement connects, and the first after a failure does so again.
 */
struct db *db_new(const char *location, int timeout);
/* For writing a backup: an SQLite file that needs no other beside it. */
struct db *db_new_export(const char *path);
/* For reading one: changes go to a temporary copy, and never to the file. */
struct db *db_new_import(const char *path);
/*
 * Another handle on the same database, for another thread. The original must
 * have run a statement, and must outlive the clone.
 */
struct db *db_clone(const struct db *, int timeout);
/* Gives up a connection to a server until the next statement. */
void	db_idle(struct db *);
/* Returns the old timeout. Call it between transactions. */
int	db_set_timeout(struct db *, int timeout);
void	db_free(struct db *);
int	db_is_url(const char *location);

/* Why the last call failed, for the operator. */
const char *db_error(const struct db *);
int	db_fail(struct db *, int r, const char *fmt, ...)
	    __attribute__((format(printf, 3, 4)));

int	db_begin(struct db *, enum db_transaction);
/*
 * Commits if r is 0, or else rolls back and returns r. A result of 0 means
 * that the commit is durable. After a commit that failed, the changes may or
 * may not be there, so nothing that depends on them may be released.
 */
int	db_end(struct db *, int r);

/* Runs a statement for its effect. */
int	db_run(struct db *, const char *sql, const struct db_value *args);
/* Reads the first row of a statement, or returns DB_NO_ROW. */
int	db_get(struct db *, const char *sql, const struct db_value *args,
	    const struct db_target *);

/*
 * Reads many rows: after db_query(), call db_fetch() or db_row() until it
 * returns DB_NO_ROW, or db_finish() to stop early. A row from db_row() lasts
 * until the next call.
 */
int	db_query(struct db *, const char *sql, const struct db_value *args);
int	db_fetch(struct db *, const struct db_target *);
int	db_row(struct db *, struct db_value row[DB_MAX_VALUES + 1]);
void	db_finish(struct db *);

/* Returns 0 if the table exists and DB_NO_ROW if not. */
int	db_has_table(struct db *, const char *name);

/*
 * Erases the copies of deleted data in SQLite's write-ahead log, without
 * waiting for readers. If one is in the way, the job is left to
 * db_scrub_again(), which any handle in this process should call now and then.
 */
void	db_scrub(struct db *);
void	db_scrub_again(struct db *);

#endif /* LARCH_LOG_STORE_DB_H */

/* SPDX-License-Identifier: ISC */
/*
 * Merges a backup into a log that is in use.
 *
 * Either may be the newer one, and the two may have given one number to
 * different accounts or devices. So rows are matched by a device's id. Little
 * is read from the log's own rows, as damage to them is a reason to restore.
 */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log.h"
#include "sshbuf.h"

#include "larch/log/store/scheme.h"
#include "larch/log/store/store-follow.h"
#include "larch/log/store/store-holding.h"
#include "larch/log/store/store-legacy.h"
#include "larch/log/store/store-merge-twin.h"
#include "larch/log/store/store-merge.h"

struct merge {
	struct store_pair pair;
	struct device *devices;		/* of one account, in the backup */
	uint32_t count;
	struct account_row account;	/* the same account in the log */
	int arriving;			/* it had no device there */
	const struct store *later;	/* the side where it came back */
};

static int
from_backup(struct merge *m, int r)
{
	return store_from_backup(&m->pair, r);
}

static int
delete_rows(struct store *s, const char *table, uint64_t device)
{
	char sql[128];

	snprintf(sql, sizeof(sql), "DELETE FROM %s WHERE device = $1", table);
	return db_run(s->db, sql, DB_ARGS(DB_INT(device)));
}

/* A scheme's rows for one device belong together, so they are never mixed. */
static int
merge_scheme(struct merge *m, const char * const *tables, uint64_t from,
    uint64_t to)
{
	const char * const *t;
	char sql[128];
	uint64_t found;
	int r = DB_NO_ROW;

	for (t = tables; r == DB_NO_ROW && *t != NULL; t++) {
		snprintf(sql, sizeof(sql),
		    "SELECT device FROM %s WHERE device = $1 LIMIT 1", *t);
		r = db_get(m->pair.log->db, sql, DB_ARGS(DB_INT(to)),
		    DB_INTO(TO_INT(found)));
	}
	if (r != DB_NO_ROW)
		return r;
	for (r = 0, t = tables; r == 0 && *t != NULL; t++)
		r = store_copy_device_rows(m->pair.backup, m->pair.log, *t,
		    from, to);
	return r;
}

static int
merge_schemes(struct merge *m, uint64_t from, uint64_t to)
{
	const struct log_scheme * const *scheme;
	int r = 0;

	for (scheme = log_schemes; r == 0 && *scheme != NULL; scheme++) {
		if ((*scheme)->kept_tables != NULL)
			r = merge_scheme(m, (*scheme)->kept_tables, from, to);
	}
	return r;
}

/* Appends the names or entries that the log lacks. */
static int
merge_sealed(struct merge *m, const char *table, const char *column,
    uint64_t from, uint64_t to)
{
	struct db_value row[DB_MAX_VALUES + 1];
	char select[128], insert[256];
	int r;

	snprintf(select, sizeof(select),
	    "SELECT %s FROM %s WHERE device = $1 ORDER BY seq", column, table);
	snprintf(insert, sizeof(insert), "INSERT INTO %s SELECT $1, (SELECT "
	    "COALESCE(MAX(seq), 0) + 1 FROM %s WHERE device = $1), $2 WHERE "
	    "NOT EXISTS (SELECT 1 FROM %s WHERE device = $1 AND %s = $2)",
	    table, table, table, column);
	r = from_backup(m, db_query(m->pair.backup->db, select,
	    DB_ARGS(DB_INT(from))));
	while (r == 0 && (r = from_backup(m, db_row(m->pair.backup->db,
	    row))) == 0)
		r = db_run(m->pair.log->db, insert, DB_ARGS(DB_INT(to),
		    row[0]));
	db_finish(m->pair.backup->db);
	return r == DB_NO_ROW ? 0 : r;
}

/* Finds the number of the log's row for a device, or makes an empty row. */
static int
find_row(struct merge *m, struct device *d)
{
	struct db *db = m->pair.log->db;
	int r;

	if ((r = db_get(db, "SELECT number FROM devices WHERE id = $1",
	    DB_ARGS(DB_ARRAY(d->info.id)),
	    DB_INTO(TO_INT(d->number)))) != DB_NO_ROW)
		return r;
	d->account = m->account.number;
	if ((r = store_device_add(m->pair.log, d, NULL)) != 0 ||
	    (r = delete_rows(m->pair.log, "names", d->number)) != 0 ||
	    (r = delete_rows(m->pair.log, "entries", d->number)) != 0)
		return r;
	return log_schemes_erase(m->pair.log, d->number);
}

/* Of two limits or wraps, the one from the row with more changes holds. */
static int
merge_row(struct merge *m, const struct device *b, const struct device *d)
{
	const struct larch_device_info *i = &b->info;
	struct db_value row[DB_MAX_VALUES + 1];
	struct db *db = m->pair.log->db;
	u_char x[LARCH_SCALAR_LEN];
	int r, lost;

	r = store_device_share(m->pair.log, d, x);
	explicit_bzero(x, sizeof(x));
	if (!(lost = r == DB_DAMAGED) && r != 0)
		return r;
	if ((r = from_backup(m, db_query(m->pair.backup->db, "SELECT changes, "
	    "share, live FROM devices WHERE number = $1",
	    DB_ARGS(DB_INT(b->number))))) != 0 ||
	    (r = from_backup(m, db_row(m->pair.backup->db, row))) != 0)
		return r;
	if ((r = db_run(db, "UPDATE devices SET flags = flags | $2, "
	    "last_used = $3, records = $4, head = $5, commitment = $6, "
	    "end_index = CASE WHEN end_index < $7 THEN $7 ELSE end_index END, "
	    "live = CASE WHEN length(live) = 0 THEN $8 ELSE live END "
	    "WHERE number = $1", DB_ARGS(DB_INT(d->number),
	    DB_INT(i->flags & LARCH_DEVICE_REVOKED), DB_INT(i->last_used),
	    DB_INT(i->chain.count), DB_ARRAY(i->chain.head),
	    DB_ARRAY(i->commitment), DB_INT(i->end), row[2]))) == 0)
		r = db_run(db, "UPDATE devices SET changes = $2, wrap = $3, "
		    "hourly_limit = $4 WHERE number = $1 AND changes < $2",
		    DB_ARGS(DB_INT(d->number), row[0], DB_ARRAY(i->wrap),
		    DB_INT(i->hourly_limit)));
	if (r == 0 && lost)
		r = db_run(db, "UPDATE devices SET share = $2 "
		    "WHERE number = $1 AND flags & $3 = 0",
		    DB_ARGS(DB_INT(d->number), row[1],
		    DB_INT(LARCH_DEVICE_REVOKED)));
	db_finish(m->pair.backup->db);
	return r;
}

/*
 * A Paillier key belongs to the row's x, or to its having none. If only one
 * side has x, the row will have it, and so needs that side's key.
 */
static int
merge_setup(struct merge *m, const struct device *b, uint64_t to, int was_armed)
{
	int r;

	if (was_armed && !b->armed)
		return 0;
	if (b->armed && !was_armed &&
	    (r = log_schemes_erase(m->pair.log, to)) != 0)
		return r;
	return merge_schemes(m, b->number, to);
}

static int
merge_device(struct merge *m, const struct device *b)
{
	struct device d = *b;
	uint64_t flags, x_len;
	int r;

	if ((r = find_row(m, &d)) != 0 ||
	    (r = db_get(m->pair.log->db, "SELECT CAST(length(share) AS BIGINT) "
	    "FROM devices WHERE number = $1", DB_ARGS(DB_INT(d.number)),
	    DB_INTO(TO_INT(x_len)))) != 0 || (r = merge_row(m, b, &d)) != 0 ||
	    (r = delete_rows(m->pair.log, "records", d.number)) != 0 ||
	    (r = store_copy_device_rows(m->pair.backup, m->pair.log, "records",
	    b->number, d.number)) != 0 ||
	    (r = delete_rows(m->pair.log, "waymarks", d.number)) != 0 ||
	    (r = store_copy_device_rows(m->pair.backup, m->pair.log, "waymarks",
	    b->number, d.number)) != 0 ||
	    (r = merge_sealed(m, "names", "name", b->number, d.number)) != 0 ||
	    (r = merge_sealed(m, "entries", "entry", b->number,
	    d.number)) != 0 ||
	    (r = db_get(m->pair.log->db, "SELECT flags FROM devices "
	    "WHERE number = $1", DB_ARGS(DB_INT(d.number)),
	    DB_INTO(TO_INT(flags)))) != 0)
		return r;
	if (flags & LARCH_DEVICE_REVOKED)
		return store_device_disarm(m->pair.log, &d);
	return merge_setup(m, b, d.number, x_len != 0);
}

/* Two rows are of one enrolment if they have one x, or else one date. */
static int
is_same_enrolment(struct merge *m, const struct device *b,
    const struct device *d)
{
	u_char x[2][LARCH_SCALAR_LEN];
	int same = b->info.enrolled == d->info.enrolled;

	if (store_device_share(m->pair.backup, b, x[0]) == 0 &&
	    store_device_share(m->pair.log, d, x[1]) == 0)
		same = timingsafe_bcmp(x[0], x[1], sizeof(x[0])) == 0;
	explicit_bzero(x, sizeof(x));
	return same && memcmp(b->info.id, d->info.id, LARCH_ID_LEN) == 0;
}

/*
 * A log that had lost a device made a new row when the owner dealt to it again.
 * Sets "yes" if the two rows are those, and the later side's lists bear it out.
 */
static int
came_back(struct merge *m, const struct device *b, const struct device *d,
    int *yes)
{
	const struct store *later = d->info.enrolled > b->info.enrolled ?
	    m->pair.log : m->pair.backup;
	int r, strays = 0;

	*yes = 0;
	if (m->pair.to == 0 || d->account != m->pair.to ||
	    memcmp(b->info.id, d->info.id, LARCH_ID_LEN) != 0)
		return 0;
	if (m->later != later &&
	    (r = store_twin_strays(&m->pair, later, &strays)) != 0)
		return r;
	if ((*yes = !strays))
		m->later = later;
	return 0;
}

/* Looks for another enrolment in the log that has "value" in this column. */
static int
settle_clash(struct merge *m, const struct device *b, const char *column,
    const u_char value[LARCH_ID_LEN], int *yields)
{
	struct device d = { 0 };
	char sql[128];
	int r, same;

	snprintf(sql, sizeof(sql), "SELECT number, id, enrolled, account "
	    "FROM devices WHERE %s = $1", column);
	if ((r = db_get(m->pair.log->db, sql, DB_ARGS(DB_BYTES(value,
	    LARCH_ID_LEN)), DB_INTO(TO_INT(d.number), TO_ARRAY(d.info.id),
	    TO_INT(d.info.enrolled), TO_INT(d.account)))) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (is_same_enrolment(m, b, &d))
		return 0;
	if ((r = came_back(m, b, &d, &same)) != 0 || same)
		return r;
	if (d.info.enrolled <= b->info.enrolled) {
		*yields = 1;
		return 0;
	}
	if ((r = delete_rows(m->pair.log, "records", d.number)) != 0 ||
	    (r = delete_rows(m->pair.log, "waymarks", d.number)) != 0 ||
	    (r = delete_rows(m->pair.log, "names", d.number)) != 0 ||
	    (r = delete_rows(m->pair.log, "entries", d.number)) != 0)
		return r;
	return store_device_delete(m->pair.log, d.number);
}

/*
 * While the log lacked a device, a thief with its key or its invitation may
 * have enrolled under its id in an account of his own. Matching by that id
 * would give him the owner's other devices. So only the earlier of the two
 * stays: the later is deleted from the log, or left out of the merge.
 */
static int
drop_impostors(struct merge *m)
{
	static const char * const columns[] = { "id", "signer" };
	const struct device *b;
	uint32_t i, j, kept = 0;
	int r = 0, yields;

	for (i = 0; r == 0 && i < m->count; i++) {
		b = &m->devices[i];
		for (j = yields = 0; r == 0 && j < 2; j++) {
			if ((r = settle_clash(m, b, columns[j], b->info.id,
			    &yields)) == 0)
				r = settle_clash(m, b, columns[j], b->signer,
				    &yields);
		}
		if (!yields)
			memmove(&m->devices[kept++], b, sizeof(*b));
	}
	m->count = kept;
	return r;
}

/*
 * Finds the account by the devices that both have. The backup counts as newer
 * only if it has seen more changes to every one of them.
 */
static int
match_account(struct merge *m, uint64_t *number, int *newer)
{
	uint64_t ours, theirs;
	uint32_t i;
	int r;

	*number = 0;
	*newer = 1;
	for (i = 0; i < m->count; i++) {
		r = db_get(m->pair.log->db,
		    "SELECT account, changes FROM devices WHERE id = $1",
		    DB_ARGS(DB_ARRAY(m->devices[i].info.id)),
		    DB_INTO(TO_INT(*number), TO_INT(ours)));
		if (r == DB_NO_ROW)
			continue;
		if (r != 0 || (r = from_backup(m, db_get(m->pair.backup->db,
		    "SELECT changes FROM devices WHERE number = $1",
		    DB_ARGS(DB_INT(m->devices[i].number)),
		    DB_INTO(TO_INT(theirs))))) != 0)
			return r;
		*newer &= theirs > ours;
	}
	return 0;
}

/* The log's account takes the backup's word on how it came to the log. */
static int
take_origin(struct merge *m, const struct account_row *b)
{
	m->account.introduced = b->introduced;
	memcpy(m->account.owner, b->owner, sizeof(b->owner));
	return db_run(m->pair.log->db, "UPDATE accounts SET introduced = $2 "
	    "WHERE number = $1", DB_ARGS(DB_INT(m->account.number),
	    DB_INT(b->introduced)));
}

#define NO_DEVICES	"NOT EXISTS (SELECT 1 FROM devices WHERE " \
			"account = a.number)"

/* Finds an account with no devices by a key that the backup's has had. */
static int
find_by_owner(struct merge *m, const struct account_row *b, uint64_t *number)
{
	struct db *backup = m->pair.backup->db;
	struct db_value row[DB_MAX_VALUES + 1];
	int r;

	r = from_backup(m, db_query(backup, "SELECT owner FROM accounts WHERE "
	    "number = $1 UNION ALL SELECT id FROM owner_keys WHERE "
	    "account = $1", DB_ARGS(DB_INT(b->number))));
	while (r == 0 && (r = from_backup(m, db_row(backup, row))) == 0 &&
	    (r = db_get(m->pair.log->db, "SELECT a.number FROM accounts AS a "
	    "WHERE owner = $1 AND " NO_DEVICES, DB_ARGS(row[0]),
	    DB_INTO(TO_INT(*number)))) == DB_NO_ROW)
		r = 0;
	db_finish(backup);
	return r;
}

/*
 * An account that is moving to a log has no device there until the dealing. So
 * it is found by a key that its owner has had, or else by its first list.
 * Returns DB_NO_ROW if it is not.
 */
static int
find_arriving(struct merge *m, const struct account_row *b)
{
	struct store_pair *p = &m->pair;
	uint64_t number;
	int r, strays = 0;

	if ((r = find_by_owner(m, b, &number)) == DB_NO_ROW && m->count != 0)
		r = db_get(p->log->db, "SELECT a.number FROM accounts AS a "
		    "WHERE number = $1 AND " NO_DEVICES, DB_ARGS(DB_INT(p->to)),
		    DB_INTO(TO_INT(number)));
	if (r != 0)
		return r;
	m->arriving = 1;
	m->account = *b;
	m->account.number = p->to = number;
	if (m->count != 0 && (r = store_twin_strays(p, p->log, &strays)) != 0)
		return r;
	if (strays) {
		logit("Account %llu gets the backup's lists alone, as the "
		    "log's do not follow from them. Tell its owner that "
		    "someone may have an old recovery code.",
		    (unsigned long long)number);
		if ((r = store_twin_forget(p)) != 0)
			return r;
	}
	return take_origin(m, b);
}

/*
 * Operators know accounts by number, so one keeps its own if that is free.
 * Returns DB_NO_ROW if the backup's account has nothing that the log needs.
 */
static int
find_account(struct merge *m, const struct account_row *b)
{
	struct account_row *a = &m->account;
	uint64_t number;
	int r, newer;

	if ((r = match_account(m, &number, &newer)) != 0)
		return r;
	m->arriving = 0;
	if (number == 0) {
		if ((r = find_arriving(m, b)) != DB_NO_ROW)
			return r;
		if (m->count == 0 && m->pair.to != 0)
			return DB_NO_ROW;
		if (m->count == 0 &&
		    (r = store_owner_known(m->pair.log, b->owner)) != DB_NO_ROW)
			return r == 0 ? DB_NO_ROW : r;
		number = b->number;
		if ((r = store_account_get(m->pair.log, number, a)) == 0)
			number = 0;
	} else if ((r = store_account_get(m->pair.log, number, a)) == 0) {
		/* Any key may have brought it back, so the earlier holds. */
		if (m->later != NULL)
			return m->later == m->pair.log ? take_origin(m, b) : 0;
		if (newer) {
			memcpy(a->owner, b->owner, sizeof(a->owner));
			a->suspended = b->suspended;
		}
		return store_label_set(m->pair.log, number, b->label,
		    b->labelled);
	}
	if (r != 0 && r != DB_NO_ROW)
		return r;
	*a = *b;
	a->number = number;
	return store_account_add(m->pair.log, a);
}

/*
 * Adds the documents that fit. Sets "whole" unless it leaves out one that still
 * matters, as approvals and openings do not after a restore.
 */
static int
extend(struct merge *m, struct larch_ledger *l, const struct larch_ledger *more,
    int *whole)
{
	struct larch_keeper k = {
		.ledger = l, .log = m->pair.log->keyring->log_id,
		.introduced = m->account.introduced != 0
	};
	const struct larch_document *d;
	struct larch_holding *holdings = NULL;
	uint32_t i;
	int r;

	r = store_holdings(m->pair.log, m->pair.to, &holdings, &k.nholdings);
	k.holdings = holdings;
	*whole = 1;
	for (i = 0; r == 0 && i < more->count; i++) {
		d = more->documents[i];
		if (larch_ledger_find(l, d->id) != NULL)
			continue;
		r = larch_change_fault(&k, d, LARCH_FROM_OWNER) != NULL ?
		    LARCH_E_REFUSED : larch_ledger_reload(l,
		    sshbuf_ptr(d->bytes), sshbuf_len(d->bytes));
		if (r == LARCH_E_REFUSED) {
			*whole &= d->type == LARCH_DOC_APPROVE ||
			    d->type == LARCH_DOC_OPEN;
			r = 0;
		} else if (r != 0)
			db_fail(m->pair.log->db, r, "%s", l->fault);
	}
	free(holdings);
	return r;
}

static int
lacks_rekey(const struct larch_ledger *l, const struct larch_ledger *other)
{
	return other->current != other->first &&
	    larch_ledger_find(l, other->current->source->exit->id) == NULL;
}

static int
load_documents(struct merge *m, uint64_t from, struct larch_ledger *ours,
    struct larch_ledger *theirs)
{
	uint64_t to = m->account.number;
	int r;

	if ((r = from_backup(m,
	    store_ledger_load(m->pair.backup, from, theirs))) == 0 &&
	    (r = store_ledger_load(m->pair.log, to, ours)) == DB_DAMAGED &&
	    (r = store_ledger_mend(m->pair.log, to, theirs)) == 0) {
		larch_ledger_clear(ours);
		r = store_ledger_load(m->pair.log, to, ours);
	}
	return r;
}

static int
follow(struct merge *m, const struct larch_ledger *l)
{
	struct account a = { .row = m->account, .ledger = *l };
	int r;

	if ((r = store_merge_shares(&m->pair, l)) == 0)
		r = store_follow(m->pair.log, &a, NULL);
	free(a.holdings);
	return r;
}

/*
 * The log's documents come first. But devices hand back statements and not
 * lists, so the backup's rekey may fit only in the backup's order. That order
 * is then used, if the log loses nothing by it. It is also used if the account
 * had no device at the log, as an old code may have brought those documents.
 */
static int
merge_documents(struct merge *m, uint64_t from)
{
	struct larch_ledger ours = { 0 }, theirs = { 0 }, *l = &ours;
	uint64_t to = m->account.number;
	uint32_t kept;
	int r, whole;

	r = load_documents(m, from, &ours, &theirs);
	kept = ours.count;
	if (r == 0 && m->arriving) {
		r = extend(m, l = &theirs, &ours, &whole);
		kept = 0;
	} else if (r == 0 && (r = extend(m, &ours, &theirs, &whole)) == 0 &&
	    lacks_rekey(&ours, &theirs) &&
	    (r = extend(m, &theirs, &ours, &whole)) == 0) {
		if (whole) {
			l = &theirs;
			kept = 0;
		} else
			logit("Account %llu keeps the recovery code that the "
			    "log has, and not the backup's. Tell its owner to "
			    "check its devices and to rekey.",
			    (unsigned long long)to);
	}
	if (r == 0 && (r = store_ledger_rewrite(m->pair.log, to, l, kept)) == 0)
		r = follow(m, l);
	larch_ledger_clear(&ours);
	larch_ledger_clear(&theirs);
	return r;
}

static int
merge_account(struct merge *m, const struct account_row *b)
{
	struct store_pair *p = &m->pair;
	uint32_t i;
	int r;

	p->from = b->number;
	m->later = NULL;
	if ((r = from_backup(m, store_devices(p->backup, b->number, &m->devices,
	    &m->count))) == 0 && (r = store_twin_find(p)) == 0 &&
	    (r = drop_impostors(m)) == 0 &&
	    (r = find_account(m, b)) == DB_NO_ROW) {
		free(m->devices);
		return 0;
	}
	for (i = 0; r == 0 && i < m->count; i++)
		r = merge_device(m, &m->devices[i]);
	free(m->devices);
	if (r != 0)
		return r;
	p->to = m->account.number;
	if ((r = store_pieces_merge(p->backup, p->from, p->log, p->to)) != 0 ||
	    (r = store_merge_holdings(p)) != 0)
		return r;
	return merge_documents(m, b->number);
}

int
store_merge(struct store *backup, struct store *log)
{
	struct merge m = { .pair = { .backup = backup, .log = log } };
	struct account_summary b = { 0 };
	int r;

	/* Lock every device, so that no other larchd revokes one now. */
	if ((r = db_run(log->db, "UPDATE devices SET flags = flags",
	    NULL)) != 0 || (r = store_drop_enrolling(log)) != 0)
		return r;
	while ((r = from_backup(&m,
	    store_account_next(backup, b.account.number, &b))) == 0) {
		if ((r = merge_account(&m, &b.account)) != 0)
			return r;
	}
	return r == DB_NO_ROW ? merge_schemes(&m, 0, 0) : r;
}

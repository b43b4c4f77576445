/* SPDX-License-Identifier: ISC */
/* Storing accounts and invitations. */

#include "includes.h"

#include <string.h>

#include "xmalloc.h"

#include "larch/log/store/store.h"

#define ACCOUNT		"SELECT number, owner, created, suspended, " \
			"changing, locked, restored, restore, introduced, " \
			"idle, confirmed, label, labelled FROM accounts "

#define INVITATION	"SELECT token, account, expires, device, id, sealed, " \
			"label FROM invitations "

static int
get_account(struct store *s, const char *sql, const struct db_value *args,
    struct account_row *a)
{
	size_t len;

	memset(a->label, 0, sizeof(a->label));
	memset(a->restore, 0, sizeof(a->restore));
	memset(a->confirmed, 0, sizeof(a->confirmed));
	return db_get(s->db, sql, args, DB_INTO(TO_INT(a->number),
	    TO_ARRAY(a->owner), TO_INT(a->created), TO_INT(a->suspended),
	    TO_INT(a->changing), TO_INT(a->locked), TO_INT(a->restored),
	    TO_PREFIX(a->restore, len), TO_INT(a->introduced), TO_INT(a->idle),
	    TO_PREFIX(a->confirmed, len), TO_TEXT(a->label, len),
	    TO_INT(a->labelled)));
}

int
store_account_add(struct store *s, struct account_row *a)
{
	int r;

	if (a->number == 0 && (r = db_get(s->db,
	    "SELECT COALESCE(MAX(number), 0) + 1 FROM accounts", NULL,
	    DB_INTO(TO_INT(a->number)))) != 0)
		return r;
	return db_run(s->db, "INSERT INTO accounts (number, owner, created, "
	    "suspended, introduced, idle, label, labelled) "
	    "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
	    DB_ARGS(DB_INT(a->number), DB_ARRAY(a->owner), DB_INT(a->created),
	    DB_INT(a->suspended), DB_INT(a->introduced), DB_INT(a->idle),
	    DB_TEXT(a->label), DB_INT(a->labelled)));
}

int
store_account_find(struct store *s, const u_char owner[LARCH_ID_LEN],
    struct account_row *a)
{
	return get_account(s, ACCOUNT "WHERE number = (SELECT number FROM "
	    "accounts WHERE owner = $1 UNION ALL SELECT account FROM "
	    "owner_keys WHERE id = $1 AND active <> 0 LIMIT 1)",
	    DB_ARGS(DB_BYTES(owner, LARCH_ID_LEN)), a);
}

int
store_account_get(struct store *s, uint64_t number, struct account_row *a)
{
	return get_account(s, ACCOUNT "WHERE number = $1",
	    DB_ARGS(DB_INT(number)), a);
}

int
store_account_save(struct store *s, const struct account_row *a)
{
	return db_run(s->db, "UPDATE accounts SET owner = $2, suspended = $3, "
	    "changing = $4, locked = $5, restore = $6, idle = $7, "
	    "confirmed = $8 WHERE number = $1",
	    DB_ARGS(DB_INT(a->number), DB_ARRAY(a->owner), DB_INT(a->suspended),
	    DB_INT(a->changing), DB_INT(a->locked), DB_ARRAY(a->restore),
	    DB_INT(a->idle), DB_ARRAY(a->confirmed)));
}

int
store_accounts_locked(struct store *s, uint64_t *count)
{
	return db_get(s->db, "SELECT COUNT(*) FROM accounts WHERE locked <> 0",
	    NULL, DB_INTO(TO_INT(*count)));
}

int
store_account_next(struct store *s, uint64_t after, struct account_summary *a)
{
	int r;

	if ((r = get_account(s, ACCOUNT "WHERE number > $1 ORDER BY number "
	    "LIMIT 1", DB_ARGS(DB_INT(after)), &a->account)) != 0)
		return r;
	return db_get(s->db, "SELECT COUNT(CASE WHEN flags & $2 = 0 THEN 1 "
	    "END), CAST(COALESCE(SUM(records), 0) AS BIGINT), "
	    "COALESCE(MAX(last_used), 0) FROM devices WHERE account = $1",
	    DB_ARGS(DB_INT(a->account.number),
	    DB_INT(LARCH_DEVICE_ENROLLING | LARCH_DEVICE_REVOKED)),
	    DB_INTO(TO_INT(a->devices), TO_INT(a->records),
	    TO_INT(a->last_used)));
}

static int
fetch_invitation(struct store *s, struct invitation *inv)
{
	size_t key_len = 0, label_len = 0;
	int r;

	r = db_fetch(s->db, DB_INTO(TO_ARRAY(inv->token),
	    TO_INT(inv->account), TO_INT(inv->expires), TO_INT(inv->device),
	    TO_ARRAY(inv->id), TO_PREFIX(inv->key.bytes, key_len),
	    TO_TEXT(inv->label, label_len)));
	inv->key.len = key_len;
	inv->label[label_len] = '\0';
	return r;
}

static int
get_invitation(struct store *s, const char *sql, const struct db_value *args,
    struct invitation *inv)
{
	int r;

	if ((r = db_query(s->db, sql, args)) == 0)
		r = fetch_invitation(s, inv);
	db_finish(s->db);
	return r;
}

/* Deletes each invitation that the query finds, with its device. */
static int
cancel(struct store *s, const char *sql, const struct db_value *args)
{
	struct invitation inv;
	int r;

	while ((r = get_invitation(s, sql, args, &inv)) == 0) {
		if ((r = store_invitation_cancel(s, &inv)) != 0)
			return r;
	}
	return r == DB_NO_ROW ? 0 : r;
}

int
store_invitations_add(struct store *s, const struct invitation *inv,
    size_t count, uint64_t now)
{
	int r;

	r = cancel(s, INVITATION "WHERE expires < $1 OR "
	    "(device <> 0 AND expires <= $2 AND (account = 0 OR NOT EXISTS "
	    "(SELECT 1 FROM shares WHERE shares.device = invitations.device))) "
	    "LIMIT 1",
	    DB_ARGS(DB_INT(now - INVITATION_KEPT),
	    DB_INT(now - INVITATION_GRACE)));
	for (; r == 0 && count > 0; count--, inv++)
		r = db_run(s->db, "INSERT INTO invitations "
		    "VALUES ($1, $2, $3, 0, $4, $5, $6)",
		    DB_ARGS(DB_ARRAY(inv->token), DB_INT(inv->account),
		    DB_INT(inv->expires), DB_ARRAY(inv->id),
		    DB_BYTES(inv->key.bytes, inv->key.len),
		    DB_TEXT(inv->label)));
	return r;
}

int
store_invitation_add(struct store *s, const struct invitation *inv,
    uint64_t now)
{
	return store_invitations_add(s, inv, 1, now);
}

int
store_invitations_issued(struct store *s, struct invitation **listp,
    size_t *count)
{
	struct invitation inv = { 0 };
	size_t room = 0;
	int r;

	*listp = NULL;
	*count = 0;
	r = db_query(s->db, INVITATION "WHERE account = 0 "
	    "ORDER BY expires, label, token", NULL);
	while (r == 0 && (r = fetch_invitation(s, &inv)) == 0) {
		if (*count == room) {
			room = 2 * room + 16;
			*listp = xreallocarray(*listp, room, sizeof(inv));
		}
		(*listp)[(*count)++] = inv;
	}
	return r == DB_NO_ROW ? 0 : r;
}

int
store_invitation_find(struct store *s, const u_char token[LARCH_HASH_LEN],
    struct invitation *inv)
{
	return get_invitation(s, INVITATION "WHERE token = $1",
	    DB_ARGS(DB_BYTES(token, LARCH_HASH_LEN)), inv);
}

int
store_invitation_of(struct store *s, const struct device *d,
    struct invitation *inv)
{
	return get_invitation(s, INVITATION "WHERE device = $1",
	    DB_ARGS(DB_INT(d->number)), inv);
}

int
store_invitation_save(struct store *s, const struct invitation *inv)
{
	return db_run(s->db,
	    "UPDATE invitations SET device = $2, sealed = $3 WHERE token = $1",
	    DB_ARGS(DB_ARRAY(inv->token), DB_INT(inv->device),
	    DB_BYTES(inv->key.bytes, inv->key.len)));
}

int
store_invitation_spend(struct store *s, const struct invitation *inv)
{
	return db_run(s->db, "DELETE FROM invitations WHERE token = $1",
	    DB_ARGS(DB_ARRAY(inv->token)));
}

int
store_invitations_count(struct store *s, uint64_t account, uint64_t now,
    uint64_t until, uint64_t *count)
{
	return db_get(s->db, "SELECT COUNT(*) FROM invitations "
	    "WHERE account = $1 AND expires > $2 AND expires <= $3",
	    DB_ARGS(DB_INT(account), DB_INT(now), DB_INT(until)),
	    DB_INTO(TO_INT(*count)));
}

int
store_invitation_next(struct store *s, uint64_t account, struct invitation *inv)
{
	u_char after[LARCH_HASH_LEN];

	/* An empty string comes before every token, even one of all zeros. */
	memcpy(after, inv->token, sizeof(after));
	return get_invitation(s, INVITATION "WHERE account = $1 AND token > $2 "
	    "ORDER BY token LIMIT 1", DB_ARGS(DB_INT(account),
	    DB_BYTES(after, inv->account == 0 ? 0 : sizeof(after))), inv);
}

int
store_invitation_cancel(struct store *s, const struct invitation *inv)
{
	int r;

	if ((r = store_device_delete(s, inv->device)) != 0)
		return r;
	return store_invitation_spend(s, inv);
}

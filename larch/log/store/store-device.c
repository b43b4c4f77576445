/* SPDX-License-Identifier: ISC */
/* Storing devices, with their names. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/store/scheme.h"

#define DEVICE	"SELECT number, id, account, flags, enrolled, last_used, " \
		"restored, hourly_limit, next_index, end_index, records, " \
		"head, commitment, wrap, last_request, COALESCE((SELECT " \
		"suspended FROM accounts WHERE accounts.number = account), " \
		"0), signer, CAST(length(share) AS BIGINT), " \
		"CAST(length(live) AS BIGINT) FROM devices "
#define OF_ACCOUNT	"WHERE id = $1 AND account = $2 AND flags & $3 = 0"

static int
fetch_device(struct store *s, struct device *d)
{
	struct larch_device_info *i = &d->info;
	uint64_t flags, limit, next, end, suspended, share_len, live_len;
	int r;

	memset(d, 0, sizeof(*d));
	if ((r = db_fetch(s->db, DB_INTO(TO_INT(d->number), TO_ARRAY(i->id),
	    TO_INT(d->account), TO_INT(flags), TO_INT(i->enrolled),
	    TO_INT(i->last_used), TO_INT(i->restored), TO_INT(limit),
	    TO_INT(next), TO_INT(end), TO_INT(i->chain.count),
	    TO_ARRAY(i->chain.head), TO_ARRAY(i->commitment),
	    TO_ARRAY(i->wrap), TO_ARRAY(d->last_request),
	    TO_INT(suspended), TO_ARRAY(d->signer), TO_INT(share_len),
	    TO_INT(live_len)))) != 0)
		return r;
	d->armed = share_len != 0;
	d->live = live_len != 0;
	i->flags = flags | (suspended ? LARCH_DEVICE_SUSPENDED : 0);
	i->hourly_limit = limit;
	i->next = next;
	i->end = end;
	return 0;
}

static int
get_device(struct store *s, const char *sql, const struct db_value *args,
    struct device *d)
{
	int r;

	if ((r = db_query(s->db, sql, args)) == 0)
		r = fetch_device(s, d);
	db_finish(s->db);
	return r;
}

int
store_device_find(struct store *s, const u_char signer[LARCH_ID_LEN], int lock,
    struct device *d)
{
	return get_device(s, lock ? DEVICE "WHERE signer = $1 FOR UPDATE" :
	    DEVICE "WHERE signer = $1",
	    DB_ARGS(DB_BYTES(signer, LARCH_ID_LEN)), d);
}

int
store_device_of(struct store *s, uint64_t account,
    const u_char id[LARCH_ID_LEN], int lock, struct device *d)
{
	return get_device(s, lock ? DEVICE OF_ACCOUNT " FOR UPDATE" :
	    DEVICE OF_ACCOUNT, DB_ARGS(DB_BYTES(id, LARCH_ID_LEN),
	    DB_INT(account), DB_INT(LARCH_DEVICE_ENROLLING)), d);
}

int
store_device_named(struct store *s, const u_char id[LARCH_ID_LEN],
    struct device *d)
{
	return get_device(s, DEVICE "WHERE id = $1 OR signer = $1",
	    DB_ARGS(DB_BYTES(id, LARCH_ID_LEN)), d);
}

int
store_devices(struct store *s, uint64_t account, struct device **listp,
    uint32_t *count)
{
	struct device d;
	int r;

	*listp = NULL;
	*count = 0;
	r = db_query(s->db, DEVICE "WHERE account = $1 AND flags & $2 = 0 "
	    "ORDER BY number LIMIT $3", DB_ARGS(DB_INT(account),
	    DB_INT(LARCH_DEVICE_ENROLLING), DB_INT(LARCH_MAX_DEVICES)));
	while (r == 0 && (r = fetch_device(s, &d)) == 0) {
		*listp = xreallocarray(*listp, *count + 1, sizeof(d));
		(*listp)[(*count)++] = d;
	}
	return r == DB_NO_ROW ? 0 : r;
}

int
store_device_add(struct store *s, struct device *d,
    const u_char x[LARCH_SCALAR_LEN])
{
	const struct larch_device_info *i = &d->info;
	u_char share[LARCH_SCALAR_LEN + KEYRING_OVERHEAD];
	int r;

	if ((r = db_get(s->db,
	    "SELECT COALESCE(MAX(number), 0) + 1 FROM devices", NULL,
	    DB_INTO(TO_INT(d->number)))) != 0)
		return r;
	if (x != NULL)
		keyring_seal(s->keyring, DEVICE_SLOT("share", d, 0), share, x,
		    LARCH_SCALAR_LEN);
	return db_run(s->db, "INSERT INTO devices VALUES ($1, $2, $3, $4, $5, "
	    "0, 0, 0, 0, 0, 0, $6, $7, $8, $9, $10, 0, $11, '')",
	    DB_ARGS(DB_INT(d->number), DB_ARRAY(i->id), DB_INT(d->account),
	    DB_INT(i->flags & ~LARCH_DEVICE_SUSPENDED), DB_INT(i->enrolled),
	    DB_ARRAY(i->chain.head),
	    DB_ARRAY(i->commitment), DB_ARRAY(i->wrap),
	    DB_ARRAY(d->last_request),
	    DB_BYTES(share, x == NULL ? 0 : sizeof(share)),
	    DB_ARRAY(d->signer)));
}

int
store_device_save(struct store *s, const struct device *d)
{
	const struct larch_device_info *i = &d->info;

	return db_run(s->db, "UPDATE devices SET account = $2, flags = $3, "
	    "last_used = $4, hourly_limit = $5, next_index = $6, "
	    "end_index = $7, records = $8, head = $9, wrap = $10, "
	    "last_request = $11, commitment = $12, changes = changes + 1 "
	    "WHERE number = $1",
	    DB_ARGS(DB_INT(d->number), DB_INT(d->account),
	    DB_INT(i->flags & ~LARCH_DEVICE_SUSPENDED), DB_INT(i->last_used),
	    DB_INT(i->hourly_limit), DB_INT(i->next), DB_INT(i->end),
	    DB_INT(i->chain.count), DB_ARRAY(i->chain.head), DB_ARRAY(i->wrap),
	    DB_ARRAY(d->last_request), DB_ARRAY(i->commitment)));
}

int
store_device_share(struct store *s, const struct device *d,
    u_char x[LARCH_SCALAR_LEN])
{
	u_char share[LARCH_SCALAR_LEN + KEYRING_OVERHEAD];
	int r;

	if ((r = db_get(s->db, "SELECT share FROM devices WHERE number = $1",
	    DB_ARGS(DB_INT(d->number)), DB_INTO(TO_ARRAY(share)))) != 0)
		return r;
	if (keyring_open(s->keyring, DEVICE_SLOT("share", d, 0), share, x,
	    LARCH_SCALAR_LEN) != 0)
		return db_fail(s->db, DB_DAMAGED, "the key share is altered");
	return 0;
}

/* The last request is forgotten too, as nothing is left to answer it with. */
static int
replace_x(struct store *s, struct device *d, const u_char *sealed, size_t len)
{
	int r;

	d->armed = len != 0;
	d->live = 0;
	memset(d->last_request, 0, sizeof(d->last_request));
	if ((r = db_run(s->db, "UPDATE devices SET share = $2, live = $3, "
	    "last_request = $4 WHERE number = $1", DB_ARGS(DB_INT(d->number),
	    DB_BYTES(sealed, len), DB_BYTES(NULL, 0),
	    DB_ARRAY(d->last_request)))) != 0)
		return r;
	return log_schemes_erase(s, d->number);
}

int
store_device_disarm(struct store *s, struct device *d)
{
	return replace_x(s, d, NULL, 0);
}

int
store_device_arm(struct store *s, struct device *d,
    const u_char x[LARCH_SCALAR_LEN])
{
	u_char share[LARCH_SCALAR_LEN + KEYRING_OVERHEAD];

	keyring_seal(s->keyring, DEVICE_SLOT("share", d, 0), share, x,
	    LARCH_SCALAR_LEN);
	return replace_x(s, d, share, sizeof(share));
}

int
store_devices_release(struct store *s, uint64_t account)
{
	return db_run(s->db, "UPDATE devices SET flags = flags - $2, "
	    "changes = changes + 1 WHERE account = $1 AND flags & $2 <> 0",
	    DB_ARGS(DB_INT(account), DB_INT(LARCH_DEVICE_RESTORED)));
}

int
store_device_delete(struct store *s, uint64_t number)
{
	int r;

	/* In a scheme's tables, the rows of device 0 are the log's own. */
	if (number == 0)
		return 0;
	if ((r = db_run(s->db, "DELETE FROM devices WHERE number = $1",
	    DB_ARGS(DB_INT(number)))) != 0 ||
	    (r = db_run(s->db, "DELETE FROM shares WHERE device = $1",
	    DB_ARGS(DB_INT(number)))) != 0)
		return r;
	return log_schemes_erase(s, number);
}

int
store_drop_enrolling(struct store *s)
{
	uint64_t number = 0;
	int r;

	while ((r = db_get(s->db, "SELECT number FROM devices WHERE "
	    "number > $1 AND flags & $2 <> 0 ORDER BY number LIMIT 1",
	    DB_ARGS(DB_INT(number), DB_INT(LARCH_DEVICE_ENROLLING)),
	    DB_INTO(TO_INT(number)))) == 0) {
		if ((r = store_device_delete(s, number)) != 0)
			return r;
	}
	return r == DB_NO_ROW ? 0 : r;
}

int
store_name_find(struct store *s, const struct device *d,
    const struct larch_sealed_name *name)
{
	uint64_t seq;

	return db_get(s->db,
	    "SELECT seq FROM names WHERE device = $1 AND name = $2",
	    DB_ARGS(DB_INT(d->number), DB_ARRAY(name->bytes)),
	    DB_INTO(TO_INT(seq)));
}

int
store_names_count(struct store *s, const struct device *d, uint64_t *count)
{
	return db_get(s->db,
	    "SELECT COALESCE(MAX(seq), 0) FROM names WHERE device = $1",
	    DB_ARGS(DB_INT(d->number)), DB_INTO(TO_INT(*count)));
}

int
store_name_add(struct store *s, const struct device *d,
    const struct larch_sealed_name *name, uint64_t seq)
{
	return db_run(s->db, "INSERT INTO names VALUES ($1, $2, $3)",
	    DB_ARGS(DB_INT(d->number), DB_INT(seq), DB_ARRAY(name->bytes)));
}

int
store_names(struct store *s, const struct device *d, uint64_t skip,
    uint32_t max, struct larch_sealed_name *names, uint32_t *count)
{
	int r;

	*count = 0;
	r = db_query(s->db, "SELECT name FROM names WHERE device = $1 "
	    "AND seq > $2 ORDER BY seq LIMIT $3",
	    DB_ARGS(DB_INT(d->number), DB_INT(skip), DB_INT(max)));
	while (r == 0 && *count < max && (r = db_fetch(s->db,
	    DB_INTO(TO_ARRAY(names[*count].bytes)))) == 0)
		(*count)++;
	db_finish(s->db);
	return r == DB_NO_ROW ? 0 : r;
}

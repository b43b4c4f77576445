/* SPDX-License-Identifier: ISC */
/* Stores holdings, and the shares in them. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/store/scheme.h"
#include "larch/log/store/store-holding.h"

#define WHERE_HOLDING	" WHERE account = $1 AND epoch = $2"
#define KEY(number, epoch) \
	DB_ARGS(DB_INT(number), DB_BYTES((epoch), LARCH_HASH_LEN))

/* A share as it is sealed. Its logs and the log's own id give its position. */
struct plain_share {
	u_char count, logs[LARCH_MAX_LOGS][LARCH_HASH_LEN];
	u_char archive[LARCH_POINT_LEN], point[LARCH_POINT_LEN];
	u_char secret[LARCH_SCALAR_LEN];
};

#define SEALED_LEN	(sizeof(struct plain_share) + KEYRING_OVERHEAD)

const u_char share_no_epoch[LARCH_HASH_LEN];

int
store_holdings(struct store *s, uint64_t account, struct larch_holding **list,
    uint32_t *count)
{
	struct larch_holding h;
	uint64_t erased, locked;
	int r;

	*count = 0;
	r = db_query(s->db, "SELECT epoch, erased, locked FROM holdings "
	    "WHERE account = $1", DB_ARGS(DB_INT(account)));
	while (r == 0 && (r = db_fetch(s->db, DB_INTO(TO_ARRAY(h.list),
	    TO_INT(erased), TO_INT(locked)))) == 0) {
		h.erased = erased != 0;
		h.locked = locked != 0;
		*list = xreallocarray(*list, *count + 1, sizeof(h));
		(*list)[(*count)++] = h;
	}
	return r == DB_NO_ROW ? 0 : r;
}

int
store_holding_get(struct store *s, uint64_t account,
    const u_char epoch[LARCH_HASH_LEN], struct holding_row *h)
{
	return db_get(s->db, "SELECT erased, serves, locked, transcript "
	    "FROM holdings" WHERE_HOLDING, KEY(account, epoch),
	    DB_INTO(TO_INT(h->erased), TO_INT(h->serves), TO_INT(h->locked),
	    TO_ARRAY(h->transcript)));
}

int
store_holding_add(struct store *s, uint64_t account,
    const u_char epoch[LARCH_HASH_LEN], const struct holding_row *h)
{
	return db_run(s->db, "INSERT INTO holdings VALUES ($1, $2, $3, $4, $5, "
	    "$5, $6)", DB_ARGS(DB_INT(account), DB_BYTES(epoch, LARCH_HASH_LEN),
	    DB_INT(h->erased), DB_INT(h->serves), DB_INT(h->locked),
	    DB_ARRAY(h->transcript)));
}

int
store_holding_serve(struct store *s, uint64_t account,
    const u_char epoch[LARCH_HASH_LEN])
{
	return db_run(s->db, "UPDATE holdings SET serves = 1" WHERE_HOLDING,
	    KEY(account, epoch));
}

int
store_holding_unlock(struct store *s, uint64_t account,
    const u_char epoch[LARCH_HASH_LEN])
{
	return db_run(s->db, "UPDATE holdings SET locked = 0" WHERE_HOLDING,
	    KEY(account, epoch));
}

/* Locking each device waits for a signature or a batch that is under way. */
static int
erase_shares(struct store *s, uint64_t account,
    const u_char epoch[LARCH_HASH_LEN])
{
	uint64_t device = 0;
	int r;

	while ((r = db_get(s->db, "SELECT number FROM devices WHERE "
	    "account = $1 AND number > $3 AND EXISTS (SELECT 1 FROM shares "
	    "WHERE device = number AND epoch = $2) ORDER BY number LIMIT 1 "
	    "FOR UPDATE", DB_ARGS(DB_INT(account),
	    DB_BYTES(epoch, LARCH_HASH_LEN), DB_INT(device)),
	    DB_INTO(TO_INT(device)))) == 0) {
		if ((r = store_share_erase(s, device, epoch)) != 0)
			return r;
	}
	return r == DB_NO_ROW ? 0 : r;
}

int
store_holding_erase(struct store *s, uint64_t account,
    const u_char epoch[LARCH_HASH_LEN])
{
	int r;

	if ((r = erase_shares(s, account, epoch)) != 0)
		return r;
	return db_run(s->db, "UPDATE holdings SET erased = 1, serves = 0"
	    WHERE_HOLDING, KEY(account, epoch));
}

int
store_holding_discard(struct store *s, uint64_t account,
    const u_char epoch[LARCH_HASH_LEN])
{
	int r;

	if ((r = erase_shares(s, account, epoch)) != 0)
		return r;
	return db_run(s->db, "DELETE FROM holdings" WHERE_HOLDING,
	    KEY(account, epoch));
}

int
store_holdings_restored(struct store *s, uint64_t account, uint64_t *count)
{
	return db_get(s->db, "SELECT COUNT(*) FROM holdings WHERE account = $1 "
	    "AND erased = 0 AND (locked <> 0 OR (serves <> 0 AND "
	    "restored <> 0))", DB_ARGS(DB_INT(account)),
	    DB_INTO(TO_INT(*count)));
}

/* The slot borrows the name. */
static struct keyring_slot
slot_of(struct share_name *name, const struct device *d,
    const u_char epoch[LARCH_HASH_LEN])
{
	memcpy(name->device, d->info.id, sizeof(name->device));
	memcpy(name->epoch, epoch, sizeof(name->epoch));
	return (struct keyring_slot){ "epoch share", (const u_char *)name,
	    sizeof(*name), 0 };
}

int
store_share_get(struct store *s, const struct device *d,
    const u_char epoch[LARCH_HASH_LEN], struct share *out)
{
	struct share_name name;
	const struct keyring_slot slot = slot_of(&name, d, epoch);
	struct plain_share p;
	u_char sealed[SEALED_LEN];
	int r;

	if ((r = db_get(s->db, "SELECT sealed FROM shares WHERE device = $1 "
	    "AND epoch = $2", KEY(d->number, epoch),
	    DB_INTO(TO_ARRAY(sealed)))) != 0)
		return r;
	if (keyring_open(s->keyring, &slot, sealed, &p, sizeof(p)) != 0)
		return db_fail(s->db, DB_DAMAGED, "the key share is altered");
	out->logs.count = p.count;
	memcpy(out->logs.id, p.logs, sizeof(p.logs));
	memcpy(out->archive, p.archive, sizeof(p.archive));
	memcpy(out->point, p.point, sizeof(p.point));
	memcpy(out->secret, p.secret, sizeof(p.secret));
	explicit_bzero(&p, sizeof(p));
	return 0;
}

int
store_share_add(struct store *s, const struct device *d,
    const u_char epoch[LARCH_HASH_LEN], const struct share *in)
{
	struct share_name name;
	const struct keyring_slot slot = slot_of(&name, d, epoch);
	struct plain_share p = { .count = in->logs.count };
	u_char sealed[SEALED_LEN];

	memcpy(p.logs, in->logs.id, p.count * sizeof(*p.logs));
	memcpy(p.archive, in->archive, sizeof(p.archive));
	memcpy(p.point, in->point, sizeof(p.point));
	memcpy(p.secret, in->secret, sizeof(p.secret));
	keyring_seal(s->keyring, &slot, sealed, &p, sizeof(p));
	explicit_bzero(&p, sizeof(p));
	return db_run(s->db, "INSERT INTO shares VALUES ($1, $2, $3)",
	    DB_ARGS(DB_INT(d->number), DB_ARRAY(name.epoch), DB_ARRAY(sealed)));
}

int
store_share_erase(struct store *s, uint64_t device,
    const u_char epoch[LARCH_HASH_LEN])
{
	int r;

	if ((r = db_run(s->db, "DELETE FROM shares WHERE device = $1 AND "
	    "epoch = $2", KEY(device, epoch))) != 0)
		return r;
	return log_schemes_erase_epoch(s, device, epoch);
}

int
store_share_any(struct store *s, uint64_t device)
{
	return db_get(s->db, "SELECT device FROM shares WHERE device = $1 "
	    "LIMIT 1", DB_ARGS(DB_INT(device)), DB_INTO(TO_INT(device)));
}

int
store_share_names(struct store *s, uint64_t account, struct share_name **list,
    uint32_t *count)
{
	struct share_name name;
	int r;

	*list = NULL;
	*count = 0;
	r = db_query(s->db, "SELECT id, epoch FROM devices, shares WHERE "
	    "account = $1 AND device = number", DB_ARGS(DB_INT(account)));
	while (r == 0 && (r = db_fetch(s->db,
	    DB_INTO(TO_ARRAY(name.device), TO_ARRAY(name.epoch)))) == 0) {
		*list = xreallocarray(*list, *count + 1, sizeof(name));
		(*list)[(*count)++] = name;
	}
	return r == DB_NO_ROW ? 0 : r;
}

/* SPDX-License-Identifier: ISC */
/* Stores the owner's keys that each account has had at this log. */

#include "includes.h"

#include "larch/log/store/store.h"

int
store_owner_note(struct store *s, uint64_t account,
    const u_char key[LARCH_ID_LEN], int active)
{
	return db_run(s->db, "INSERT INTO owner_keys VALUES ($1, $2, $3) "
	    "ON CONFLICT (account, id) DO UPDATE SET active = $3 "
	    "WHERE owner_keys.active <> $3", DB_ARGS(DB_INT(account),
	    DB_BYTES(key, LARCH_ID_LEN), DB_INT(active != 0)));
}

int
store_owners_retire(struct store *s, uint64_t account)
{
	return db_run(s->db, "UPDATE owner_keys SET active = 0 "
	    "WHERE account = $1 AND active <> 0", DB_ARGS(DB_INT(account)));
}

/* One statement, so that a rekey cannot move the key past the search. */
int
store_owner_known(struct store *s, const u_char key[LARCH_ID_LEN])
{
	uint64_t account;

	return db_get(s->db, "SELECT number FROM accounts WHERE owner = $1 "
	    "UNION ALL SELECT account FROM owner_keys WHERE id = $1 LIMIT 1",
	    DB_ARGS(DB_BYTES(key, LARCH_ID_LEN)), DB_INTO(TO_INT(account)));
}

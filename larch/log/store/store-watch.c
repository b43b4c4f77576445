/* SPDX-License-Identifier: ISC */
/* Stores the watch keys that each account has had at this log. */

#include "includes.h"

#include "larch/log/store/store-watch.h"
#include "larch/owner/watch.h"

int
store_watch_find(struct store *s, const u_char key[LARCH_ID_LEN],
    uint64_t *account, uint64_t *active)
{
	return db_get(s->db, "SELECT account, active FROM watch_keys "
	    "WHERE id = $1", DB_ARGS(DB_BYTES(key, LARCH_ID_LEN)),
	    DB_INTO(TO_INT(*account), TO_INT(*active)));
}

/* A key stays with the first account that names it. */
static int
activate(struct store *s, uint64_t account, const struct larch_document *d)
{
	u_char id[LARCH_ID_LEN];

	larch_key_id(d->signer[1], id);
	return db_run(s->db, "INSERT INTO watch_keys VALUES ($1, $2, 1) "
	    "ON CONFLICT (id) DO UPDATE SET active = 1 "
	    "WHERE watch_keys.account = $2",
	    DB_ARGS(DB_ARRAY(id), DB_INT(account)));
}

int
store_watch_follow(struct store *s, uint64_t account,
    const struct larch_epoch *const *epochs, u_int count)
{
	const struct larch_document *d;
	int r;

	if (count == 0)
		return 0;
	r = db_run(s->db, "UPDATE watch_keys SET active = 0 "
	    "WHERE account = $1 AND active <> 0", DB_ARGS(DB_INT(account)));
	while (r == 0 && count-- > 0) {
		if ((d = larch_epoch_watch(epochs[count])) != NULL)
			r = activate(s, account, d);
	}
	return r;
}

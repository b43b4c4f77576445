/* SPDX-License-Identifier: ISC */
/* Counts a device's presignatures by quorum. */

#include "includes.h"

#include <string.h>

#include "larch/log/store/store-holding.h"
#include "larch/scheme/quorum/log/tally.h"
#include "larch/scheme/quorum/share.h"

static int
tally_epoch(struct store *s, const struct device *d,
    const u_char epoch[LARCH_HASH_LEN], struct log_supply *sum)
{
	struct share share;
	uint64_t mask, unused;
	int r, nlogs, position;

	/* A damaged share signs nothing, and must not stop the listing. */
	if ((r = store_share_get(s, d, epoch, &share)) != 0)
		return r == DB_NO_ROW || r == DB_DAMAGED ? 0 : r;
	nlogs = share.logs.count;
	position = larch_log_ids_find(&share.logs, s->keyring->log_id);
	explicit_bzero(&share, sizeof(share));
	if (nlogs == 1 || position == -1)
		return 0;
	for (mask = 0; mask < LOG_QUORUM_MASKS && mask >> nlogs == 0; mask++) {
		if (QUORUM_HAS(mask, position) &&
		    __builtin_popcountll(mask) == nlogs / 2 + 1)
			sum->quorum[mask].ours = 1;
	}
	r = db_query(s->db, "SELECT quorum, unused FROM quorum_batches "
	    "WHERE device = $1 AND epoch = $2",
	    DB_ARGS(DB_INT(d->number), DB_BYTES(epoch, LARCH_HASH_LEN)));
	while (r == 0 && (r = db_fetch(s->db,
	    DB_INTO(TO_INT(mask), TO_INT(unused)))) == 0) {
		if (mask < LOG_QUORUM_MASKS)
			sum->quorum[mask].presignatures += unused;
	}
	return r == DB_NO_ROW ? 0 : r;
}

int
quorum_tally(struct store *s, const struct device *d, struct log_supply *sum)
{
	u_char epoch[LARCH_HASH_LEN], after[LARCH_HASH_LEN] = { 0 };
	int r;

	while ((r = db_get(s->db, "SELECT epoch FROM holdings WHERE "
	    "account = $1 AND epoch > $2 AND serves <> 0 AND erased = 0 "
	    "ORDER BY epoch LIMIT 1", DB_ARGS(DB_INT(d->account),
	    DB_ARRAY(after)), DB_INTO(TO_ARRAY(epoch)))) == 0) {
		if ((r = tally_epoch(s, d, epoch, sum)) != 0)
			return r;
		memcpy(after, epoch, sizeof(after));
	}
	return r == DB_NO_ROW ? 0 : r;
}

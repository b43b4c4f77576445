/* SPDX-License-Identifier: ISC */
/* Signs heads for devices, and holds the database to those that they show. */

#include "includes.h"

#include <stddef.h>
#include <string.h>

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/log/service/witness.h"
#include "larch/log/store/store-waymark.h"

static void
make_tag(u_char tag[HASH_LEN], const struct call *c,
    const struct larch_head *head)
{
	const struct keyring *keyring = c->store->keyring;
	struct hash h;

	hash_init(&h, "larch-v2 head");
	hash_string(&h, keyring->storage_key, sizeof(keyring->storage_key));
	hash_string(&h, c->request.signer, LARCH_ID_LEN);
	hash_string(&h, head, offsetof(struct larch_head, tag));
	hash_final(&h, tag);
}

int
witness_sign(struct call *c, const struct larch_record *record,
    struct larch_head *head)
{
	u_char digest[HASH_LEN];
	uint64_t era;
	int r;

	if ((r = store_era(c->store, &era)) != 0)
		return r;
	POKE_U64(head->era, era);
	POKE_U64(head->count, c->device.info.chain.count);
	larch_record_digest(record, digest);
	memcpy(head->record, digest, sizeof(head->record));
	make_tag(digest, c, head);
	memcpy(head->tag, digest, sizeof(head->tag));
	return 0;
}

/*
 * After a rollback a thief may have made new records in place of the lost ones.
 * So this compares the record itself, and not only the count.
 */
static int
find_record(struct call *c, const struct larch_head *head, int *present)
{
	struct larch_record record;
	u_char digest[HASH_LEN];
	struct waymark w;
	uint32_t found;
	int r;

	*present = 0;
	/* A device that has made a record is never deleted. */
	if ((r = call_authenticate(c, 0)) != 0)
		return r == LARCH_E_REFUSED ? 0 : r;
	if ((r = store_records(c->store, &c->device, PEEK_U64(head->count) - 1,
	    1, &record, &found)) != 0)
		return r;
	if (found != 0) {
		larch_record_digest(&record, digest);
		*present = memcmp(digest, head->record,
		    sizeof(head->record)) == 0;
	}
	/* A record that the owner has pruned was not lost. */
	if (!*present && (r = store_floor(c->store, &c->device, &w)) == 0)
		*present = PEEK_U64(head->count) <= w.at.chain.count;
	return r;
}

int
witness_hear(struct call *c)
{
	const struct larch_head *head = &c->exchange->shown;
	uint64_t era, signed_in = PEEK_U64(head->era);
	u_char tag[HASH_LEN];
	int present = 0, r;

	make_tag(tag, c, head);
	if (timingsafe_bcmp(tag, head->tag, sizeof(head->tag)) != 0)
		return 0;
	/* A restore since then has already accounted for this head. */
	if ((r = store_era(c->store, &era)) != 0 || signed_in < era)
		return r;
	if (signed_in == era &&
	    ((r = find_record(c, head, &present)) != 0 || present))
		return r;
	return store_roll_back(c->store, era, signed_in);
}

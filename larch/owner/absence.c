/* SPDX-License-Identifier: ISC */
/* Makes and checks a log's word that a key has never been an owner's there. */

#include "includes.h"

#include "crypto/hash.h"
#include "larch/owner/message.h"

static void
digest(u_char out[HASH_LEN], const u_char asker[LARCH_ID_LEN],
    const u_char challenge[LARCH_HASH_LEN])
{
	struct hash h;

	hash_init(&h, "larch-v2 absent key");
	hash_string(&h, asker, LARCH_ID_LEN);
	hash_string(&h, challenge, LARCH_HASH_LEN);
	hash_final(&h, out);
}

void
larch_absence_make(struct larch_absence *a, const u_char asker[LARCH_ID_LEN],
    const u_char challenge[LARCH_HASH_LEN], const struct larch_key *log)
{
	u_char hash[HASH_LEN];

	digest(hash, asker, challenge);
	larch_seal_make(&a->seal, LARCH_SEAL_ABSENCE, hash, log);
}

int
larch_absence_verify(const struct larch_absence *a,
    const u_char asker[LARCH_ID_LEN], const u_char challenge[LARCH_HASH_LEN],
    const u_char log[LARCH_HASH_LEN])
{
	u_char hash[HASH_LEN];

	digest(hash, asker, challenge);
	return larch_seal_verify(&a->seal, LARCH_SEAL_ABSENCE, hash, log);
}

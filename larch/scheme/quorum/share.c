/* SPDX-License-Identifier: ISC */
/* Puts the pads on a log's answer, and takes them off. */

#include "includes.h"

#include <string.h>

#include "larch/scheme/quorum/share.h"

/* F(from->to). It takes two hashes, so that the reduction has no bias. */
static void
make_pad(struct scalar *out, const u_char key[LARCH_SEED_LEN], uint32_t from,
    uint32_t to, const struct quorum_place *place,
    const u_char mu[LARCH_HASH_LEN])
{
	u_char wide[2 * HASH_LEN], which[3] = { from, to };
	struct hash h;

	for (which[2] = 0; which[2] < 2; which[2]++) {
		hash_init(&h, "larch-v2 pad");
		hash_string(&h, key, LARCH_SEED_LEN);
		quorum_place_hash(&h, place);
		hash_string(&h, mu, LARCH_HASH_LEN);
		hash_string(&h, which, sizeof(which));
		hash_final(&h, wide + (size_t)which[2] * HASH_LEN);
	}
	scalar_load_mod(out, wide, sizeof(wide), &scalar_q);
	explicit_bzero(wide, sizeof(wide));
}

void
quorum_share_pad(struct quorum_share *out, const struct scalar *value,
    const struct quorum_pads *pads, const struct quorum_place *place,
    const u_char mu[LARCH_HASH_LEN])
{
	const uint32_t i = pads->position;
	struct scalar sum = *value, pad;
	uint32_t j;

	memset(out, 0, sizeof(*out));
	for (j = 0; j < LARCH_MAX_LOGS; j++) {
		if (j == i || !QUORUM_HAS(pads->quorum, j))
			continue;
		make_pad(&pad, pads->key[j], j, i, place, mu);
		scalar_add(&sum, &sum, &pad);
		make_pad(&pad, pads->key[j], i, j, place, mu);
		scalar_store(out->pad[j], &pad);
	}
	scalar_store(out->p, &sum);
	explicit_bzero(&sum, sizeof(sum));
	explicit_bzero(&pad, sizeof(pad));
}

void
quorum_share_unpad(struct scalar *out, uint32_t quorum, uint32_t position,
    const struct quorum_share *const shares[LARCH_MAX_LOGS])
{
	struct scalar pad;
	uint32_t j;

	scalar_load(out, shares[position]->p);
	for (j = 0; j < LARCH_MAX_LOGS; j++) {
		if (j == position || !QUORUM_HAS(quorum, j))
			continue;
		scalar_load(&pad, shares[j]->pad[position]);
		scalar_sub(out, out, &pad);
	}
	explicit_bzero(&pad, sizeof(pad));
}

/* SPDX-License-Identifier: ISC */
/* The vectors of PROTOCOL.larch: the first and last of three logs sign. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/math/curve.h"
#include "regress/unittests/quorum/round.h"

#define QUORUM	5

static struct round r;
static u_char ids[3][LARCH_HASH_LEN], place_index[4];
static u_char kappa[3][LARCH_SCALAR_LEN], sigma[3][LARCH_SCALAR_LEN];

#define VECTOR(name, value)	{ name, &(value), sizeof(value) }
#define SEAT(i) \
	VECTOR("kappa-" #i, kappa[i]), \
	VECTOR("sigma-" #i, sigma[i]), \
	VECTOR("nonce-" #i, r.seats[i].nonce), \
	VECTOR("query-" #i, r.seats[i].query), \
	VECTOR("share-" #i, r.seats[i].share)

static const struct vector vectors[] = {
	VECTOR("log-ids", ids),
	VECTOR("signer", world.signer),
	VECTOR("epoch", r.place.epoch),
	VECTOR("batch", r.place.batch),
	VECTOR("index", place_index),
	VECTOR("pad-key", r.seats[0].pads.key[2]),
	VECTOR("claim", r.s.claim),
	SEAT(0),
	SEAT(2),
	VECTOR("r", r.s.r),
	VECTOR("s", r.s.s),
	{ NULL, NULL, 0 }
};

static void
write_vectors(void)
{
	struct hash h;
	uint32_t i;

	randombytes_buf(ids, sizeof(ids));
	hash_init(&h, "larch-v2 logs");
	for (i = 0; i < 3; i++)
		hash_string(&h, ids[i], sizeof(ids[i]));
	hash_final(&h, world.signer.logs);
	round_deal(&r, 3, QUORUM);
	round_answer_all(&r);
	ASSERT_INT_EQ(round_finish(&r), 0);
	POKE_U32(place_index, r.place.index);
	EACH_MEMBER(i, &r) {
		scalar_store(kappa[i], &r.seats[i].presignature.kappa);
		scalar_store(sigma[i], &r.seats[i].presignature.sigma);
	}
	vectors_save("vectors", vectors);
}

static void
replay(uint32_t i)
{
	struct seat *seat = &r.seats[i];
	const struct quorum_share share = seat->share;

	scalar_load(&seat->presignature.kappa, kappa[i]);
	scalar_load(&seat->presignature.sigma, sigma[i]);
	memcpy(seat->presignature.r0, seat->nonce.r0, LARCH_POINT_LEN);
	seat->pads.quorum = QUORUM;
	seat->pads.position = i;
	ASSERT_PTR_EQ(round_accept(&r, i), NULL);
	ASSERT_PTR_EQ(round_check(&r, i), NULL);
	round_answer(&r, i);
	ASSERT_MEM_EQ(&seat->share, &share, sizeof(share));
}

void
test_vectors(void)
{
	TEST_START("the vectors");
	if (getenv("WRITE_VECTORS") != NULL)
		write_vectors();
	memset(&r, 0, sizeof(r));
	vectors_load("vectors", vectors);
	r.place.index = PEEK_U32(place_index);
	memcpy(r.seats[2].pads.key[0], r.seats[0].pads.key[2], LARCH_SEED_LEN);
	replay(0);
	replay(2);
	ASSERT_INT_EQ(curve_verify(world.public_key, r.s.claim.h, r.s.r, r.s.s),
	    0);
	TEST_DONE();
}

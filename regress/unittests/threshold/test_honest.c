/* SPDX-License-Identifier: ISC */
/* What runs give when everybody follows the protocol. */

#include "includes.h"

#include <string.h>

#include "larch/math/curve.h"
#include "larch/math/shamir.h"
#include "regress/unittests/threshold/tests.h"

/* The parts of the two openings of a batch, by party. */
static struct sshbuf *parts[2][LARCH_MAX_LOGS];

/*
 * Any t + 1 of the shares must give the same number, which takes "base" to
 * "expected". Fewer must not. A NULL base stands for G.
 */
static void
check_sharing(const struct scalar *shares, uint32_t n, const u_char *base,
    const u_char expected[LARCH_POINT_LEN])
{
	u_char found[LARCH_POINT_LEN];
	struct scalar secret, term;
	uint32_t i, set, size;

	for (set = 1; set < RUN_BIT(n); set++) {
		if ((size = __builtin_popcount(set)) > n / 2 + 1)
			continue;
		memset(&secret, 0, sizeof(secret));
		RUN_FOREACH(i, set) {
			shamir_weight(&term, set, i, 0);
			scalar_mul(&term, &term, &shares[i]);
			scalar_add(&secret, &secret, &term);
		}
		ASSERT_INT_EQ(CURVE_SUM(found, { &secret, base }), 0);
		ASSERT_INT_EQ(memcmp(found, expected, sizeof(found)) == 0,
		    size > n / 2);
	}
}

static void
check_key(const struct sharing *s)
{
	struct scalar shares[LARCH_MAX_LOGS];
	uint32_t i, n = strlen(s->logs);

	for (i = 0; i < n; i++)
		scalar_load(&shares[i], s->shares[i]);
	check_sharing(shares, n, NULL, s->point);
}

static void
finish(void)
{
	const struct run_description *d = &play.courier.description;
	uint32_t i;

	ASSERT_INT_EQ(play_all(&play), 0);
	ASSERT_U32_EQ(play.done, RUN_FIRST(run_parties(d)));
	for (i = 0; i < d->nlogs; i++)
		ASSERT_MEM_EQ(play.actors[i].run.transcript,
		    play.actors[0].run.transcript, LARCH_HASH_LEN);
}

static void
generate(struct sharing *s, const char *logs)
{
	const struct keygen *k;
	size_t i;

	play_clear(&play);
	play_keygen(&play, s->logs = logs);
	finish();
	for (i = 0; logs[i] != '\0'; i++) {
		k = play.actors[i].state;
		if (i == 0)
			memcpy(s->point, k->point, sizeof(s->point));
		ASSERT_MEM_EQ(k->point, s->point, sizeof(s->point));
		memcpy(s->shares[i], k->share, sizeof(k->share));
	}
	check_key(s);
}

static void
keep_part(struct actor *a, struct run_output *out)
{
	struct sshbuf **b = &parts[a->run.round > PRESIGN_OPEN_NONCES]
	    [a->run.self];

	if (sshbuf_len(out->part) != 0) {
		sshbuf_free(*b);
		*b = play_copy(out->part);
	}
}

static void
open_first(struct scalar *sum, size_t opening, uint32_t n)
{
	struct scalar part;

	memset(sum, 0, sizeof(*sum));
	while (n-- > 0) {
		scalar_load(&part, sshbuf_ptr(parts[opening][n]));
		scalar_add(sum, sum, &part);
	}
}

/* Works out the first log's first parts without their masks. */
static void
check_masks(const struct sharing *s, uint32_t count)
{
	const u_char *part = sshbuf_ptr(parts[0][0]);
	u_char r0[LARCH_POINT_LEN], bare[LARCH_POINT_LEN];
	u_char sent[LARCH_POINT_LEN];
	struct scalar kappa, sigma, weight, w, m, v;
	uint32_t n = strlen(s->logs);

	presign_get(play.actors[0].state, 0, r0, &kappa, &sigma);
	shamir_weight(&weight, RUN_FIRST(n), 0, 0);
	open_first(&w, 0, n);
	scalar_mul(&v, &kappa, &w);
	scalar_mul(&v, &v, &weight);
	ASSERT_INT_EQ(CURVE_SUM(bare,
	    { &v, part + (size_t)count * LARCH_SCALAR_LEN }), 0);
	scalar_load(&v, part);
	ASSERT_INT_EQ(curve_mul(sent, &v, NULL, NULL), 0);
	ASSERT_MEM_NE(sent, bare, sizeof(sent));

	open_first(&m, 1, n);
	scalar_load(&v, s->shares[0]);
	scalar_mul(&v, &v, &kappa);
	scalar_add(&v, &v, &m);
	scalar_sub(&v, &v, &sigma);
	scalar_mul(&v, &v, &weight);
	scalar_store(bare, &v);
	ASSERT_MEM_NE(sshbuf_ptr(parts[1][0]), bare, LARCH_SCALAR_LEN);
}

static void
presign(const struct sharing *s, uint32_t quorum, uint32_t count)
{
	struct scalar kappa[LARCH_MAX_LOGS], sigma[LARCH_MAX_LOGS];
	u_char r0[LARCH_MAX_LOGS][LARCH_POINT_LEN], g[LARCH_POINT_LEN];
	static u_char last[LARCH_POINT_LEN];
	uint32_t i, j, n = strlen(s->logs);

	play_clear(&play);
	play_presign(&play, s, quorum, count);
	play.on_output = keep_part;
	finish();
	ASSERT_INT_EQ(curve_mul(g, &scalar_one, NULL, NULL), 0);
	for (j = 0; j < count; j++) {
		for (i = 0; i < n; i++) {
			presign_get(play.actors[i].state, j, r0[i], &kappa[i],
			    &sigma[i]);
			ASSERT_MEM_EQ(r0[i], r0[0], LARCH_POINT_LEN);
		}
		ASSERT_MEM_NE(r0[0], last, sizeof(last));
		memcpy(last, r0[0], sizeof(last));
		check_sharing(kappa, n, r0[0], g);
		check_sharing(sigma, n, r0[0], s->point);
	}
	check_masks(s, count);
}

static void
deal(uint32_t dealers, const char *logs)
{
	const struct reshare *r;
	size_t i, j;

	play_clear(&play);
	play_deal(&play, keys, PLAY_KEYS, dealers, logs);
	finish();
	for (j = 0; j < PLAY_KEYS; j++) {
		for (i = 0; logs[i] != '\0'; i++) {
			r = play.actors[i].state;
			ASSERT_MEM_NE(r->keys[j].share, keys[j].shares[i],
			    LARCH_SCALAR_LEN);
			memcpy(keys[j].shares[i], r->keys[j].share,
			    LARCH_SCALAR_LEN);
		}
		keys[j].logs = logs;
		check_key(&keys[j]);
	}
}

static void
test_pair_secrets(void)
{
	u_char a[LARCH_SEED_LEN], b[LARCH_SEED_LEN];

	TEST_START("a pair's secret is for one pair, one use and one run");
	begin(KEYGEN_3);
	finish();
	run_pair_secret(a, &play.actors[0].run, 1, "pads");
	run_pair_secret(b, &play.actors[1].run, 0, "pads");
	ASSERT_MEM_EQ(a, b, sizeof(a));
	run_pair_secret(b, &play.actors[0].run, 2, "pads");
	ASSERT_MEM_NE(a, b, sizeof(a));
	run_pair_secret(b, &play.actors[0].run, 1, "other");
	ASSERT_MEM_NE(a, b, sizeof(a));
	begin(KEYGEN_3);
	finish();
	run_pair_secret(b, &play.actors[0].run, 1, "pads");
	ASSERT_MEM_NE(a, b, sizeof(a));
	TEST_DONE();
}

void
test_honest(void)
{
	size_t i;

	TEST_START("three logs make a key, and presignatures");
	generate(&keys[0], "012");
	generate(&keys[1], "012");
	ASSERT_MEM_NE(keys[0].point, keys[1].point, LARCH_POINT_LEN);
	presign(keys, 0x03, 70);
	presign(keys, 0x06, 1);
	TEST_DONE();

	TEST_START("five logs make a key, and presignatures");
	generate(&keys[0], "01234");
	presign(keys, 0x15, 3);
	TEST_DONE();

	TEST_START("keys move from 1 log to 3, 3, 5, 5 and 1, and still sign");
	for (i = 0; i < PLAY_KEYS; i++)
		play_share(&keys[i], "0");
	deal(0x01, "102");
	presign(keys, 0x05, 1);
	deal(0x06, "102");
	deal(0x05, "34256");
	presign(keys, 0x07, 1);
	deal(0x1c, "01789");
	deal(0x0b, "7");
	TEST_DONE();

	TEST_START("a dealing of no keys");
	play_clear(&play);
	play_deal(&play, keys, 0, 0x01, "012");
	finish();
	TEST_DONE();

	test_pair_secrets();
	for (i = 0; i < LARCH_MAX_LOGS; i++) {
		sshbuf_free(parts[0][i]);
		sshbuf_free(parts[1][i]);
	}
}

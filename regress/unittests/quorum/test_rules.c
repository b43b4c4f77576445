/* SPDX-License-Identifier: ISC */
/*
 * A signature with a quorum, against dishonest logs and a thief. Each attack
 * first runs with its rule broken, to show that it would work.
 */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/math/shamir.h"
#include "regress/unittests/quorum/round.h"

static struct round one, other;

static int
is_secret(const struct scalar *found, const u_char secret[LARCH_SCALAR_LEN])
{
	u_char bytes[LARCH_SCALAR_LEN];

	scalar_store(bytes, found);
	return memcmp(bytes, secret, sizeof(bytes)) == 0;
}

/* Solves d[i] = c (unknown + known[i]), for two values of i and any c. */
static void
solve(struct scalar *unknown, const struct scalar d[2],
    const struct scalar known[2])
{
	struct scalar gap;

	scalar_sub(&gap, &d[0], &d[1]);
	scalar_invert(&gap, &gap);
	scalar_sub(unknown, &known[0], &known[1]);
	scalar_mul(unknown, unknown, &gap);
	scalar_mul(unknown, unknown, &d[0]);
	scalar_sub(unknown, unknown, &known[0]);
}

static void
test_quorums(uint32_t logs)
{
	uint32_t quorum, signed_with = 0;

	for (quorum = 1; quorum < 1U << logs; quorum++) {
		if ((uint32_t)__builtin_popcount(quorum) != logs / 2 + 1)
			continue;
		round_deal(&one, logs, quorum);
		round_answer_all(&one);
		ASSERT_INT_EQ(round_finish(&one), 0);
		ASSERT_MEM_EQ(one.s.pending.public, world.public_key,
		    LARCH_POINT_LEN);
		signed_with++;
	}
	ASSERT_U32_EQ(signed_with, logs == 3 ? 3 : 10);
}

/* Log i decrypts v_i (t + sigma_i/kappa_i), and t is y + h/r. */
static int
logs_learn_y(const struct round *r)
{
	struct scalar d[2], ratio[2], y;
	struct paillier k;
	struct big s;
	int i;

	paillier_load(&k, &world.key.paillier);
	for (i = 0; i < 2; i++) {
		BIG_LOAD(&s, r->seats[i].query.s);
		ASSERT_INT_EQ(paillier_decrypt(&d[i], &k, &s), 0);
		big_to_scalar(&ratio[i], &r->seats[i].recipe.opening[0]);
	}
	solve(&y, d, ratio);
	scalar_sub(&y, &y, &r->s.pending.statement.shift);
	return is_secret(&y, world.y);
}

static void
test_independent_v(void)
{
	struct seat *seat;

	TEST_START("two logs that got one v would learn y");
	round_deal(&one, 3, 3);
	round_claim(&one);
	quorum_leg_start(&one.seats[0].leg, &world.public, &round_tables);
	one.seats[1].leg = one.seats[0].leg;
	for (seat = one.seats; seat < one.seats + 2; seat++) {
		round_show(&one, seat->pads.position);
		ASSERT_PTR_EQ(quorum_leg_fault(&seat->leg, &one.place,
		    &seat->nonce), NULL);
		ASSERT_PTR_EQ(round_ask(&one, seat->pads.position), NULL);
	}
	ASSERT_INT_EQ(logs_learn_y(&one), 1);
	TEST_DONE();

	TEST_START("each log gets a v of its own");
	round_ask_all(&one);
	ASSERT_INT_EQ(logs_learn_y(&one), 0);
	TEST_DONE();

	TEST_START("a leg makes one query, and takes one nonce");
	seat = &one.seats[0];
	ASSERT_MEM_ZERO_EQ(&seat->leg.draft, sizeof(seat->leg.draft));
	ASSERT_FAULT(round_ask(&one, 0), "no unused, proven nonce");
	ASSERT_PTR_EQ(round_accept(&one, 0), NULL);
	ASSERT_FAULT(quorum_leg_fault(&seat->leg, &one.place, &seat->nonce),
	    "spent");
	ASSERT_FAULT(round_ask(&one, 0), "no unused, proven nonce");
	TEST_DONE();

	TEST_START("a leg makes no query before it has checked a nonce");
	quorum_leg_start(&seat->leg, &world.public, &round_tables);
	ASSERT_FAULT(round_ask(&one, 0), "no unused, proven nonce");
	TEST_DONE();
}

/*
 * A thief who holds log 2, which has kept its shares, wants (x + t)/k0 from
 * log i's answer in this round. He has the other log's pad from "pads".
 */
static void
thief_opens(struct scalar *z, struct scalar *t, const struct round *r,
    uint32_t i, const struct round *pads)
{
	const struct quorum_presignature *held = &r->seats[2].presignature;
	const struct quorum_share *shares[LARCH_MAX_LOGS] = { NULL };
	const uint32_t both = 1U << i | 1U << 2;
	struct scalar own, weight;

	shares[i] = &r->seats[i].share;
	shares[1 - i] = &pads->seats[1 - i].share;
	quorum_share_unpad(z, r->quorum, i, shares);
	scalar_mul(z, z, &r->seats[i].leg.v_inverse);
	shamir_weight(&weight, both, i, 0);
	scalar_mul(z, z, &weight);

	scalar_load(t, world.y);
	scalar_add(t, t, &r->s.pending.statement.shift);
	scalar_mul(&own, t, &held->kappa);
	scalar_add(&own, &own, &held->sigma);
	shamir_weight(&weight, both, 2, 0);
	scalar_mul(&own, &own, &weight);
	scalar_add(z, z, &own);
}

/* Log 0 has answered the first request, and log 1 the second. */
static int
thief_learns_x(const struct round *pads_for_0, const struct round *pads_for_1)
{
	struct scalar z[2], t[2], x;

	thief_opens(&z[0], &t[0], &one, 0, pads_for_0);
	thief_opens(&z[1], &t[1], &other, 1, pads_for_1);
	solve(&x, z, t);
	return is_secret(&x, world.x);
}

static void
test_thief(void)
{
	TEST_START("a thief with one log would learn x from two opened "
	    "answers");
	round_deal(&one, 3, 3);
	other = one;
	round_answer_all(&one);
	round_answer_all(&other);
	ASSERT_INT_EQ(thief_learns_x(&one, &other), 1);
	TEST_DONE();

	TEST_START("the pads keep answers to different requests shut");
	ASSERT_INT_EQ(thief_learns_x(&other, &one), 0);
	TEST_DONE();
}

static int
opens_to(const struct scalar *value, const struct quorum_share *own,
    const u_char pad[LARCH_SCALAR_LEN])
{
	struct scalar p, a;

	scalar_load(&p, own->p);
	scalar_load(&a, pad);
	scalar_sub(&p, &p, &a);
	return memcmp(&p, value, sizeof(p)) == 0;
}

static void
test_pads(void)
{
	const struct quorum_pads *first = &one.seats[0].pads;
	const u_char mu[LARCH_HASH_LEN] = { 1 }, other_mu[LARCH_HASH_LEN] =
	    { 2 };
	struct quorum_pads second;
	struct quorum_share own, peer;
	struct quorum_place place;
	struct scalar value;

	TEST_START("a pad is for one key, direction, index and mu");
	round_deal(&one, 3, 5);
	second = one.seats[2].pads;
	place = one.place;
	scalar_random(&value);
	quorum_share_pad(&own, &value, first, &place, mu);
	quorum_share_pad(&peer, &value, &second, &place, mu);
	ASSERT_INT_EQ(opens_to(&value, &own, peer.pad[0]), 1);
	ASSERT_INT_EQ(opens_to(&value, &own, own.pad[2]), 0);
	quorum_share_pad(&peer, &value, &second, &place, other_mu);
	ASSERT_INT_EQ(opens_to(&value, &own, peer.pad[0]), 0);
	place.index++;
	quorum_share_pad(&peer, &value, &second, &place, mu);
	ASSERT_INT_EQ(opens_to(&value, &own, peer.pad[0]), 0);
	second.key[0][31] ^= 1;
	quorum_share_pad(&peer, &value, &second, &one.place, mu);
	ASSERT_INT_EQ(opens_to(&value, &own, peer.pad[0]), 0);
	TEST_DONE();

	TEST_START("a log gives no pad for a log outside the batch's quorum");
	ASSERT_MEM_ZERO_EQ(own.pad[0], 2 * sizeof(own.pad[0]));
	ASSERT_MEM_ZERO_EQ(own.pad[3], 2 * sizeof(own.pad[0]));
	TEST_DONE();

	/* Of five logs, two may be dishonest, so one honest pad must do. */
	TEST_START("every pad of a quorum of three is needed");
	round_deal(&one, 5, 0x1a);
	round_answer_all(&one);
	peer = one.seats[4].share;
	memset(one.seats[4].share.pad[1], 0, LARCH_SCALAR_LEN);
	ASSERT_INT_NE(round_finish(&one), 0);
	one.seats[4].share = peer;
	ASSERT_INT_EQ(round_finish(&one), 0);
	TEST_DONE();

	TEST_START("a false answer releases nothing");
	one.seats[3].share.p[31] ^= 1;
	ASSERT_INT_NE(round_finish(&one), 0);
	ASSERT_MEM_ZERO_EQ(one.s.r, sizeof(one.s.r));
	ASSERT_MEM_ZERO_EQ(one.s.s, sizeof(one.s.s));
	TEST_DONE();
}

static void
test_queries(void)
{
	struct seat *seat = &one.seats[0];
	struct live_query own;

	TEST_START("a query is for one log's E");
	round_deal(&one, 3, 3);
	round_ask_all(&one);
	own = seat->query;
	seat->query = one.seats[1].query;
	ASSERT_FAULT(round_check(&one, 0), "does not hold");
	seat->query = own;
	TEST_DONE();

	TEST_START("nothing is decrypted after a false proof");
	ASSERT_INT_NE(quorum_answer(&seat->share, &seat->checked, &seat->pads,
	    &one.place), 0);
	ASSERT_MEM_ZERO_EQ(&seat->share, sizeof(seat->share));
	TEST_DONE();

	TEST_START("a query is for one record");
	one.s.claim.note[0] ^= 1;
	ASSERT_FAULT(round_check(&one, 0), "does not hold");
	one.s.claim.note[0] ^= 1;
	TEST_DONE();

	TEST_START("a checked query answers once");
	ASSERT_PTR_EQ(round_check(&one, 0), NULL);
	round_answer(&one, 0);
	ASSERT_INT_NE(quorum_answer(&seat->share, &seat->checked, &seat->pads,
	    &one.place), 0);
	TEST_DONE();

	TEST_START("a log refuses h = 0");
	memset(one.s.claim.h, 0, sizeof(one.s.claim.h));
	ASSERT_FAULT(round_check(&one, 0), "h is zero");
	TEST_DONE();

	TEST_START("the device takes R0 only if the whole quorum agrees");
	memcpy(one.seats[1].presignature.r0, world.public_key, LARCH_POINT_LEN);
	round_claim(&one);
	round_show(&one, 1);
	ASSERT_PTR_EQ(round_accept(&one, 1), NULL);
	ASSERT_FAULT(round_ask(&one, 1), "do not agree");
	TEST_DONE();
}

void
test_rules(void)
{
	TEST_START("each two of three logs make a signature");
	test_quorums(3);
	TEST_DONE();

	TEST_START("each three of five logs make a signature");
	test_quorums(5);
	TEST_DONE();

	test_independent_v();
	test_thief();
	test_pads();
	test_queries();
}

/* SPDX-License-Identifier: ISC */
/* Shamir's sharing, and operations on many points. */

#include "includes.h"

#include <string.h>

#include "larch/math/curve-many.h"
#include "larch/math/shamir.h"
#include "regress/unittests/threshold/tests.h"

#define MANY	130	/* more than two of curve_sum_var()'s chunks */

static void
test_many(void)
{
	static u_char points[MANY][LARCH_POINT_LEN];
	struct scalar k[MANY], c[MANY], sum = { { 0 } }, term;
	u_char expected[LARCH_POINT_LEN], found[LARCH_POINT_LEN];
	u_char *all = (u_char *)points;
	size_t i;

	TEST_START("sums of many points");
	for (i = 0; i < MANY; i++) {
		scalar_random(&k[i]);
		scalar_random(&c[i]);
		scalar_mul(&term, &k[i], &c[i]);
		scalar_add(&sum, &sum, &term);
	}
	ASSERT_INT_EQ(curve_mul_each(all, k, MANY), 0);
	ASSERT_INT_EQ(curve_check_all(all, MANY), 0);
	ASSERT_INT_EQ(curve_sum_var(found, c, all, MANY), 0);
	ASSERT_INT_EQ(curve_mul(expected, &sum, NULL, NULL), 0);
	ASSERT_MEM_EQ(found, expected, sizeof(found));
	TEST_DONE();

	TEST_START("a point off the curve, and the identity");
	points[MANY - 1][40] ^= 1;
	ASSERT_INT_NE(curve_check_all(all, MANY), 0);
	ASSERT_INT_NE(curve_sum_var(found, c, all, MANY), 0);
	memset(&term, 0, sizeof(term));
	ASSERT_INT_NE(curve_mul_each(found, &term, 1), 0);
	ASSERT_INT_NE(curve_sum_var(found, &term, all, 1), 0);
	TEST_DONE();
}

static void
test_weights(void)
{
	const struct scalar three = { { 3 } }, six = { { 6 } };
	const struct scalar terms[] = { { { 7 } }, { { 2 } }, { { 5 } } };
	struct scalar s;

	TEST_START("a log's coordinate is its position plus one");
	shamir_share(&s, terms, 3, 2);
	ASSERT_U64_EQ(s.v[0], 7 + 2 * 3 + 5 * 9);
	shamir_weight(&s, 0x06, 1, 0);
	ASSERT_MEM_EQ(&s, &three, sizeof(s));
	shamir_weight(&s, 0x0e, 1, 0);
	ASSERT_MEM_EQ(&s, &six, sizeof(s));
	shamir_weight(&s, 0x01, 0, 0);
	ASSERT_MEM_EQ(&s, &scalar_one, sizeof(s));
	TEST_DONE();
}

static void
test_open(const char *logs)
{
	u_char points[LARCH_MAX_LOGS][LARCH_POINT_LEN], out[LARCH_POINT_LEN];
	const u_char *rows[] = { points[0], points[1], points[2] };
	struct scalar shares[LARCH_MAX_LOGS], wrong[LARCH_MAX_LOGS];
	uint32_t i, liars, n = strlen(logs);
	u_char *all = (u_char *)points;
	struct sharing s;

	TEST_START("opening in the exponent, with any t or fewer liars");
	play_share(&s, logs);
	for (i = 0; i < n; i++)
		scalar_load(&shares[i], s.shares[i]);
	ASSERT_INT_EQ(curve_mul_each(all, shares, n), 0);
	ASSERT_INT_EQ(shamir_open_point(out, all, n), 0);
	ASSERT_MEM_EQ(out, s.point, sizeof(out));
	ASSERT_INT_EQ(curve_extrapolate_var(out, rows, n / 2 + 1, 1), 0);
	ASSERT_MEM_EQ(out, s.point, sizeof(out));
	for (liars = 1; liars < RUN_BIT(n); liars++) {
		if ((uint32_t)__builtin_popcount(liars) > n / 2)
			continue;
		memcpy(wrong, shares, sizeof(wrong));
		RUN_FOREACH(i, liars)
			scalar_add(&wrong[i], &wrong[i], &scalar_one);
		ASSERT_INT_EQ(curve_mul_each(all, wrong, n), 0);
		ASSERT_INT_EQ(shamir_open_point(out, all, n), LARCH_E_PROOF);
	}
	TEST_DONE();
}

void
test_math(void)
{
	test_many();
	test_weights();
	test_open("012");
	test_open("01234");
}

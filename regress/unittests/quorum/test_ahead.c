/* SPDX-License-Identifier: ISC */
/* What a log prepares and keeps, and how much. */

#include "includes.h"

#include <string.h>
#include <unistd.h>

#include "larch/scheme/quorum/log/ahead.h"
#include "regress/unittests/quorum/round.h"

static struct round r;
static struct quorum_ahead *ahead;

static struct quorum_ahead_counts
counts(void)
{
	struct quorum_ahead_counts c;

	quorum_ahead_count(ahead, &c);
	return c;
}

static const struct quorum_recipe *
recipe_at(uint32_t index)
{
	r.place.index = index;
	quorum_recipe_make(&r.seats[0].recipe, &world.key, &r.place,
	    &r.seats[0].presignature);
	return &r.seats[0].recipe;
}

/* Returns the work. The device must accept the nonce. */
static u_int
fetch(uint32_t index, int last)
{
	u_int work = quorum_ahead_nonce(ahead, &r.seats[0].nonce,
	    recipe_at(index), last);

	ASSERT_PTR_EQ(round_accept(&r, 0), NULL);
	return work;
}

void
test_ahead(void)
{
	struct quorum_recipe recipe;
	struct quorum_nonce nonce;
	u_int i;

	TEST_START("tables and nonces are made once");
	round_deal(&r, 3, 3);
	ahead = quorum_ahead_new();
	ASSERT_U_INT_GT(fetch(0, 0), 1);
	ASSERT_U_INT_EQ(fetch(1, 0), 1);
	ASSERT_U_INT_EQ(fetch(0, 1), 0);
	ASSERT_U_INT_EQ(fetch(0, 0), 1);
	ASSERT_U64_EQ(counts().late, 3);
	ASSERT_U64_EQ(counts().provers, 1);
	TEST_DONE();

	TEST_START("an order is ready before it is asked for");
	quorum_ahead_order(ahead, recipe_at(2));
	quorum_ahead_start(ahead, NULL);
	quorum_ahead_order(ahead, recipe_at(3));
	while (counts().prepared == 0)
		usleep(10000);
	ASSERT_U_INT_EQ(fetch(3, 0), 0);
	ASSERT_U_INT_EQ(fetch(2, 0), 1);
	TEST_DONE();

	TEST_START("the tables that were used longest ago are given up");
	recipe = *recipe_at(0);
	for (i = 0; i < QUORUM_AHEAD_PROVERS; i++) {
		recipe.setup[0]++;
		ASSERT_U_INT_GT(quorum_ahead_nonce(ahead, &nonce, &recipe, 1),
		    1);
	}
	ASSERT_U_INT_EQ(quorum_ahead_nonce(ahead, &nonce, &recipe, 1), 1);
	ASSERT_U_INT_GT(fetch(4, 0), 1);
	TEST_DONE();

	TEST_START("it stops with more orders than it takes");
	recipe = *recipe_at(5);
	for (i = 0; i < 3 * QUORUM_AHEAD_ORDERS; i++, recipe.place.index++)
		quorum_ahead_order(ahead, &recipe);
	while (counts().prepared < 2)
		usleep(10000);
	ASSERT_U_INT_EQ(fetch(5, 0), 0);
	quorum_ahead_free(ahead);
	TEST_DONE();
}

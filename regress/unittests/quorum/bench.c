/* SPDX-License-Identifier: ISC */
/* The CPU time of a signature with two of three logs, beside an X25519. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>

#include "regress/lib/timer.h"
#include "regress/unittests/quorum/round.h"

#define RUNS	21

enum { X25519, DEVICE, LOG, AHEAD, TABLES, FIGURES };

static double us[FIGURES][RUNS];

/* Adds the time of a step, divided among so many parties, to a figure. */
#define TIMED(figure, parties, step) do { \
	double start = timer_cpu_us(); \
	step; \
	us[figure][run] += (timer_cpu_us() - start) / (parties); \
} while (0)

static void
sign(size_t run)
{
	static struct round r;
	uint32_t i;

	round_deal(&r, 3, 3);
	TIMED(DEVICE, 1, round_claim(&r));
	EACH_MEMBER(i, &r) {
		TIMED(AHEAD, 2, round_show(&r, i));
		TIMED(DEVICE, 1, ASSERT_PTR_EQ(round_accept(&r, i), NULL));
		TIMED(DEVICE, 1, ASSERT_PTR_EQ(round_ask(&r, i), NULL));
		TIMED(LOG, 2, ASSERT_PTR_EQ(round_check(&r, i), NULL));
		TIMED(LOG, 2, round_answer(&r, i));
	}
	TIMED(DEVICE, 1, ASSERT_INT_EQ(round_finish(&r), 0));
	TIMED(TABLES, 1, quorum_prover_make(&round_prover, &r.seats[0].recipe));
	us[LOG][run] += us[AHEAD][run];
}

void
benchmarks(void)
{
	static const char *const name[FIGURES] = { "OpenSSL X25519",
	    "quorum signature, device", "quorum signature, log",
	    "of which ahead", "a log's tables" };
	double unit;
	size_t i;

	round_setup();
	for (i = 0; i < RUNS; i++) {
		us[X25519][i] = timer_x25519_us();
		sign(i);
	}
	unit = timer_median(us[X25519], RUNS);
	for (i = 0; i < FIGURES; i++)
		printf("%-26s %8.1f us %6.1f X25519\n", name[i],
		    timer_median(us[i], RUNS),
		    timer_median(us[i], RUNS) / unit);
}

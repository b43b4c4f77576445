/* SPDX-License-Identifier: ISC */
/* The CPU time of a presignature in a full batch, beside that of an X25519. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include <sodium.h>

#include "regress/lib/timer.h"
#include "regress/unittests/threshold/tests.h"

#define RUNS	3

static double spent[LARCH_MAX_LOGS], started;

static void
start_clock(struct actor *a, struct run_input *in)
{
	started = timer_cpu_us();
}

static void
stop_clock(struct actor *a, struct run_output *out)
{
	spent[a->run.self] += timer_cpu_us() - started;
}

/* The first log does the most. All that no log spends is the carrier's. */
static void
measure(const char *logs, uint32_t quorum)
{
	double unit[RUNS], log[RUNS], carrier[RUNS], us, start;
	size_t i, j, n = strlen(logs);

	for (i = 0; i < RUNS; i++) {
		unit[i] = timer_x25519_us();
		memset(spent, 0, sizeof(spent));
		play_share(keys, logs);
		start = timer_cpu_us();
		play_presign(&play, keys, quorum, RUN_MAX_BATCH);
		play.on_input = start_clock;
		play.on_output = stop_clock;
		ASSERT_INT_EQ(play_all(&play), 0);
		play_clear(&play);
		carrier[i] = timer_cpu_us() - start;
		for (j = 0; j < n; j++)
			carrier[i] -= spent[j];
		log[i] = spent[0];
	}
	us = timer_median(log, RUNS) / RUN_MAX_BATCH;
	printf("presignature, each of %zu logs   %8.1f us %6.1f X25519\n", n,
	    us, us / timer_median(unit, RUNS));
	us = timer_median(carrier, RUNS) / RUN_MAX_BATCH;
	printf("presignature, carrier of %zu     %8.1f us %6.1f X25519\n", n,
	    us, us / timer_median(unit, RUNS));
}

void
benchmarks(void)
{
	ASSERT_INT_GE(sodium_init(), 0);
	measure("012", 0x03);
	measure("01234", 0x07);
}

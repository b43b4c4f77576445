/* SPDX-License-Identifier: ISC */
/* Runs a job for each link, under one deadline. */

#include "includes.h"

#include <stdatomic.h>
#include <string.h>

#include "larch/device/clock.h"
#include "larch/device/parallel.h"
#include "larch/device/round.h"

/* This makes 350 ms by default. Whoever allows more time has slower links. */
#define PATIENCE_MS_PER_SECOND	35

struct run {
	struct larch_round *round;
	larch_round_job *job;
	void *arg;
	uint32_t count, positions[LARCH_MAX_LOGS];
	struct larch_cancel cancel;
	int hurried;
	atomic_uint ended, successes, succeeded;
};

uint32_t
larch_count_logs(uint32_t logs)
{
	return __builtin_popcount(logs);
}

uint32_t
larch_device_quorum(const struct larch_device *d)
{
	return d->nlinks / 2 + 1;
}

int
larch_device_is_at(const struct larch_device *d, const struct larch_log *log)
{
	return d->nlinks == 1 &&
	    memcmp(d->links[0].view.log.id, log->id, sizeof(log->id)) == 0;
}

int
larch_patience_ms(void)
{
	return PATIENCE_MS_PER_SECOND * larch_timeout();
}

static void
run_job(void *arg, uint32_t i)
{
	struct run *run = arg;
	struct larch_round *round = run->round;
	struct larch_link *link = &round->device->links[run->positions[i]];
	struct larch_client *c = &link->client;
	struct larch_notice *notice = c->notice;
	int64_t deadline = c->deadline;
	int enough = 0;

	c->notice = &round->notices[run->positions[i]];
	c->notice->text[0] = '\0';
	c->deadline = round->ms != 0 ? larch_now_ms() + round->ms : 0;
	c->cancel = run->hurried ? &run->cancel : NULL;
	if (run->job(link, run->arg) == 0) {
		run->succeeded |= LARCH_LINK_BIT(link);
		enough = ++run->successes == round->enough;
	}
	c->notice = notice;
	c->deadline = deadline;
	c->cancel = NULL;
	if (!run->hurried)
		return;
	/* The last job to end wakes the thread that waits here. */
	if (++run->ended == run->count || (enough &&
	    !larch_cancel_wait(&run->cancel, larch_patience_ms())))
		larch_cancel_raise(&run->cancel);
}

uint32_t
larch_round_run(struct larch_round *round, uint32_t logs, larch_round_job *job,
    void *arg)
{
	struct run run = { .round = round, .job = job, .arg = arg };
	struct larch_device *d = round->device;
	uint32_t i;

	if (d->nlinks == 1)
		return logs != 0 && job(d->links, arg) == 0;
	for (i = 0; i < d->nlinks; i++) {
		if (logs & LARCH_BIT(i))
			run.positions[run.count++] = i;
	}
	if (round->enough != 0)
		run.hurried = larch_cancel_open(&run.cancel) == 0;
	larch_parallel(run.count, run_job, &run);
	if (round->enough != 0)
		larch_cancel_close(&run.cancel);
	return run.succeeded;
}

void
larch_round_tell(const struct larch_round *round, uint32_t logs)
{
	uint32_t i;

	for (i = 0; i < round->device->nlinks; i++) {
		if ((logs & LARCH_BIT(i)) && round->notices[i].text[0] != '\0')
			larch_warn(round->device->notice, "%s",
			    round->notices[i].text);
	}
}

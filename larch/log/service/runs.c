/* SPDX-License-Identifier: ISC */
/* Counts a log's open runs, and rations their work. */

#include "includes.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "misc.h"
#include "xmalloc.h"

#include "larch/log/service/rate.h"
#include "larch/log/service/runs.h"

struct runs {
	u_int workers;
	struct rate *work;

	pthread_mutex_t lock;		/* of the rest */
	const struct runs_claim *open[RUNS_MAX];
	u_int nopen, computing;
	double entered, rest_until;	/* matter with one worker only */
	uint64_t ended[RUNS_NENDS], refused;
};

struct runs *
runs_new(u_int workers)
{
	struct runs *r = xcalloc(1, sizeof(*r));

	r->workers = workers;
	r->work = rate_new(RUNS_WORK_RATE, RUNS_WORK_BURST);
	pthread_mutex_init(&r->lock, NULL);
	return r;
}

void
runs_free(struct runs *r)
{
	pthread_mutex_destroy(&r->lock);
	rate_free(r->work);
	free(r);
}

static int
has_room(const struct runs *r, const struct runs_claim *claim)
{
	u_int i, refills = 0, account = 0, signer = 0;

	for (i = 0; i < r->nopen; i++) {
		refills += claim->refill && r->open[i]->refill;
		account += claim->account != 0 &&
		    r->open[i]->account == claim->account;
		signer += memcmp(r->open[i]->signer, claim->signer,
		    sizeof(claim->signer)) == 0;
	}
	return r->nopen < RUNS_MAX && refills < RUNS_MAX_REFILLS &&
	    account < RUNS_PER_ACCOUNT && signer < RUNS_PER_SIGNER;
}

enum larch_error
runs_open(struct runs *r, const struct runs_claim *claim, u_int work)
{
	enum larch_error error = LARCH_OK;

	pthread_mutex_lock(&r->lock);
	if (!has_room(r, claim))
		error = LARCH_ERR_BUSY;
	else if (!rate_allow(r->work, claim->signer, (int)work))
		error = LARCH_ERR_RATE;
	else
		r->open[r->nopen++] = claim;
	r->refused += error != LARCH_OK;
	pthread_mutex_unlock(&r->lock);
	return error;
}

void
runs_close(struct runs *r, const struct runs_claim *claim, enum runs_end end)
{
	u_int i;

	pthread_mutex_lock(&r->lock);
	for (i = 0; i < r->nopen; i++) {
		if (r->open[i] == claim) {
			r->open[i] = r->open[--r->nopen];
			r->ended[end]++;
			break;
		}
	}
	pthread_mutex_unlock(&r->lock);
}

int
runs_enter(struct runs *r)
{
	double now = monotime_double();
	int allowed;

	pthread_mutex_lock(&r->lock);
	allowed = r->computing < MAXIMUM(r->workers / 2, 1) &&
	    now >= r->rest_until;
	if (allowed) {
		r->computing++;
		r->entered = now;
	}
	pthread_mutex_unlock(&r->lock);
	return allowed ? 0 : -1;
}

void
runs_leave(struct runs *r)
{
	double now = monotime_double();

	pthread_mutex_lock(&r->lock);
	r->computing--;
	if (r->workers == 1)
		r->rest_until = now + (now - r->entered);
	pthread_mutex_unlock(&r->lock);
}

void
runs_measure(struct runs *r, log_scheme_metric *metric, void *out)
{
	pthread_mutex_lock(&r->lock);
	metric(out, "runs_open", "gauge", "Runs that hold memory.", r->nopen);
	metric(out, "runs_completed_total", "counter",
	    "Runs in which this log did its whole part.",
	    r->ended[RUNS_COMPLETED]);
	metric(out, "runs_failed_total", "counter",
	    "Runs that ended with a refusal.", r->ended[RUNS_FAILED]);
	metric(out, "runs_abandoned_total", "counter",
	    "Runs whose carrier hung up or took too long.",
	    r->ended[RUNS_ABANDONED]);
	metric(out, "runs_refused_total", "counter",
	    "Runs that a limit kept from starting.", r->refused);
	pthread_mutex_unlock(&r->lock);
}

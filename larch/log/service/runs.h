/* SPDX-License-Identifier: ISC */
/*
 * Limits the runs that a log takes part in: how many are open, how much work a
 * signer may ask for, and how much of the workers' time they get. Logins come
 * first. All functions are thread-safe.
 */

#ifndef LARCH_LOG_SERVICE_RUNS_H
#define LARCH_LOG_SERVICE_RUNS_H

#include "larch/log/store/scheme.h"
#include "larch/wire/route.h"

#define RUNS_MAX		128	/* open at once */
#define RUNS_MAX_REFILLS	96	/* of those, so that other kinds fit */
#define RUNS_PER_ACCOUNT	8	/* by its devices; the owner is apart */
#define RUNS_PER_SIGNER		4

/* A signer's allowance of work, in presignatures. */
#define RUNS_WORK_BURST		100000
#define RUNS_WORK_RATE		200	/* a second */

/* Who asks for a run. */
struct runs_claim {
	uint64_t account;		/* 0 for an owner, or if unknown */
	u_char signer[LARCH_ID_LEN];
	int refill;			/* it makes presignatures */
};

enum runs_end {
	RUNS_COMPLETED,
	RUNS_FAILED,
	RUNS_ABANDONED,
	RUNS_NENDS
};

struct runs;

/* "workers" is the number of threads that serve requests, or 0 if unknown. */
struct runs *runs_new(u_int workers);

/* No run may be open. */
void	runs_free(struct runs *);

/*
 * Counts a new run, and charges for its work. The claim must stay in place
 * until runs_close(). Returns LARCH_OK, LARCH_ERR_BUSY or LARCH_ERR_RATE.
 */
enum larch_error runs_open(struct runs *, const struct runs_claim *,
	    u_int work);
void	runs_close(struct runs *, const struct runs_claim *, enum runs_end);

/*
 * Put these around a long step. Such steps get half of the workers, or half of
 * the time of a single one. The first returns -1 if the step must wait.
 */
int	runs_enter(struct runs *) __attribute__((warn_unused_result));
void	runs_leave(struct runs *);

void	runs_measure(struct runs *, log_scheme_metric *, void *out);

#endif /* LARCH_LOG_SERVICE_RUNS_H */

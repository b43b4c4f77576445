/* SPDX-License-Identifier: ISC */
/*
 * What each kind of run checks and stores at a log. route-run.c calls these,
 * outside any transaction. They return what a handler does.
 */

#ifndef LARCH_SCHEME_QUORUM_LOG_RUN_KIND_H
#define LARCH_SCHEME_QUORUM_LOG_RUN_KIND_H

#include "larch/log/service/holding.h"
#include "larch/relay/message.h"

struct quorum_run_kind {
	run_protocol *protocol;

	/*
	 * Compares the description, which names this log, with what the log
	 * knows. Makes the protocol's state, and estimates the run's work in
	 * presignatures. The state is freed even after a failure.
	 */
	int	(*begin)(struct call *, const struct run_description *,
		    void **state, u_int *work);

	/* Or NULL. It may refuse just before the letters of step 0 leave. */
	int	(*release)(struct call *, const struct run *);

	/*
	 * Checks again, stores the result, and adds to the answer. It is called
	 * at most once, and only for a log of the run's epoch.
	 */
	int	(*install)(struct call *, const struct run *, void *state,
		    struct larch_run_answer *);

	/* The state may be NULL. */
	void	(*free)(void *state);
};

extern const struct quorum_run_kind quorum_run_keygen, quorum_run_presign,
    quorum_run_deal;

/* The logs of the run's epoch. */
void	quorum_run_logs(struct larch_log_ids *, const struct run_description *);

/* Refuses unless the description has these logs, in this order. */
int	quorum_run_require_logs(struct call *, const struct run_description *,
	    const struct larch_log_ids *) __attribute__((warn_unused_result));

#endif /* LARCH_SCHEME_QUORUM_LOG_RUN_KIND_H */

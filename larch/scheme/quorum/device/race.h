/* SPDX-License-Identifier: ISC */
/*
 * Gets one signature from whichever quorum gives it first.
 *
 * It starts with one quorum, and takes the other logs' pulses meanwhile. If a
 * log fails, it turns to another quorum at once. If a log lags behind the rest
 * of its quorum, it tries another as well, and keeps waiting for the first. So
 * a slow network, on which all logs are late together, starts no second try.
 *
 * Each try that sends its queries leaves a record. They therefore take turns at
 * that step, unless the one whose turn it is has a log that lags.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_RACE_H
#define LARCH_SCHEME_QUORUM_DEVICE_RACE_H

#include "larch/scheme/quorum/device/attempt.h"

/* What the race found out about one log. */
struct quorum_news {
	enum quorum_fault fault;
	struct larch_notice why;	/* if it has a fault */
	int let_down;			/* the fault spoilt a try */
	int heard;			/* "health" is set */
	struct quorum_health health;
	int repinned;			/* it has new TLS keys */

	/* These are set for the logs that signed. */
	struct larch_record record;	/* with that log's time and address */
	struct larch_chain chain;	/* which it says ends in that record */
};

struct quorum_result {
	uint32_t signers;		/* the quorum that signed, or 0 */
	struct larch_signature signature;
	int answer_ms;			/* what its fastest log took to sign */
	uint32_t spoilt;		/* as in struct quorum_choice */
	struct larch_notice trouble;	/* a failure on the device itself */
	struct quorum_news news[LARCH_MAX_LOGS];
};

/*
 * Runs for at most larch_timeout(), in threads that have ended when it returns.
 * The links keep the newest heads and pins, but nothing is saved.
 */
void	quorum_race(struct quorum_result *, struct larch_device *,
	    const struct quorum_task *);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_RACE_H */

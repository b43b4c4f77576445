/* SPDX-License-Identifier: ISC */
/*
 * Does one job with each of a device's logs at once, and keeps apart what went
 * wrong with each. Sets of logs are masks of positions.
 */

#ifndef LARCH_DEVICE_ROUND_H
#define LARCH_DEVICE_ROUND_H

#include "larch/device/device.h"

#define LARCH_BIT(position)	(1U << (position))
#define LARCH_LINK_BIT(link)	LARCH_BIT((link) - (link)->device->links)
#define LARCH_ALL_LINKS(device)	(LARCH_BIT((device)->nlinks) - 1)

/* Set the first three fields and zero the rest. */
struct larch_round {
	struct larch_device *device;
	/* The time for a whole job. With 0, only each request has a limit. */
	int ms;
	/* If not 0: once so many jobs succeed, the rest get little longer. */
	uint32_t enough;

	struct larch_notice notices[LARCH_MAX_LOGS];
};

/* Returns 0, or -1 with the notice of the link's client. */
typedef int larch_round_job(struct larch_link *, void *arg);

/*
 * Runs the job for each of these logs in a thread of its own, and returns those
 * for which it succeeded. With one log it just calls the job, whose client
 * keeps its own deadline and notice.
 */
uint32_t larch_round_run(struct larch_round *, uint32_t logs,
	    larch_round_job *, void *arg);

/* Adds what the jobs of these logs said to the device's notice. */
void	larch_round_tell(const struct larch_round *, uint32_t logs);

/* Counts the logs in a mask. */
uint32_t larch_count_logs(uint32_t logs);

/* How many of its logs a device needs to sign. */
uint32_t larch_device_quorum(const struct larch_device *);

/* Does the device have this log and no other? It may have moved since. */
int	larch_device_is_at(const struct larch_device *,
	    const struct larch_log *);

/* How long a log may lag behind the others before it counts as slow. */
int	larch_patience_ms(void);

#endif /* LARCH_DEVICE_ROUND_H */

/* SPDX-License-Identifier: ISC */
/*
 * The jobs that keep a device able to sign with several logs: set-ups, new
 * batches, and the removal of batches that are of no use.
 *
 * Only the holder of the upkeep's lock may run them. They return 0, or -1 with
 * the device's notice.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_REFILL_H
#define LARCH_SCHEME_QUORUM_DEVICE_REFILL_H

#include "larch/scheme/quorum/device/provision.h"
#include "larch/scheme/quorum/device/pulse.h"

/* How long to wait for the upkeep's lock. */
enum quorum_wait {
	QUORUM_NO_WAIT,
	QUORUM_UNTIL_ABLE,	/* or until its holder lets the device sign */
	QUORUM_UNTIL_FREE
};

/* Returns a descriptor that holds the lock, or -1 without a notice. */
int	quorum_upkeep_lock(struct larch_device *, enum quorum_wait);

/* The logs with which the device has a set-up. */
uint32_t quorum_ready_logs(const struct larch_device *);

/* Do these logs include a quorum that has presignatures? */
int	quorum_has_supply(const struct larch_device *, uint32_t logs);

/* Sets up with those logs that need it. In a hurry, a quorum will do. */
int	quorum_set_up(struct larch_device *, uint32_t logs, int hurry);

/* Brings the book's supply into line with the pulses. */
int	quorum_take_stock(struct larch_device *, const struct quorum_pulses *);

/* After that, has the logs drop what is of no use. A failure is ignored. */
void	quorum_drop_waste(struct larch_device *, const struct quorum_pulses *);

/*
 * Fills each quorum up to "target", or with "if_low" only those that are due.
 * Every log must take part. The callback may be NULL.
 */
int	quorum_refill(struct larch_device *, uint32_t target, int if_low,
	    larch_quorum_progress *);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_REFILL_H */

/* SPDX-License-Identifier: ISC */
/*
 * What a device has sent and what it has left, over all of its schemes. These
 * need a loaded device, but not the lock.
 */

#ifndef LARCH_DEVICE_USAGE_H
#define LARCH_DEVICE_USAGE_H

#include "larch/device/device.h"

/* Counts the signatures that all schemes have left, up to UINT32_MAX. */
uint32_t larch_device_left(const struct larch_device *);

/* Adds to the notice if those are running out. */
void	larch_warn_supply(struct larch_device *);

/*
 * Notes, durably, that the device is about to send this record. Returns 0, or
 * -1 with a notice.
 */
int	larch_device_sending(struct larch_device *,
	    const struct larch_record *);

/* The same, for a thread with a notice of its own. */
int	larch_device_sending_with(const struct larch_device *,
	    struct larch_notice *, const struct larch_record *);

/* Returns 1 if this device sent the record, else 0. */
int	larch_device_sent(struct larch_device *, const struct larch_record *);
int	larch_device_sent_stub(struct larch_device *,
	    const struct larch_stub *);

#endif /* LARCH_DEVICE_USAGE_H */

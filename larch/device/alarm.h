/* SPDX-License-Identifier: ISC */
/* Puts a loaded device's alarms into words. */

#ifndef LARCH_DEVICE_ALARM_H
#define LARCH_DEVICE_ALARM_H

#include "larch/device/device.h"

/* These add to the notice all the alarms, or only the one about a batch. */
void	larch_warn_alarms(const struct larch_device *, struct larch_notice *);
void	larch_warn_batch(const struct larch_device *, struct larch_notice *);

#endif /* LARCH_DEVICE_ALARM_H */

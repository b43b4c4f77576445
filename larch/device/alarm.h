/* SPDX-License-Identifier: ISC */
/* Puts a loaded device's alarms into words, and ends them. */

#ifndef LARCH_DEVICE_ALARM_H
#define LARCH_DEVICE_ALARM_H

#include "larch/device/device.h"

/* These add to the notice all the alarms, or only the one about a batch. */
void	larch_warn_alarms(const struct larch_device *, struct larch_notice *);
void	larch_warn_batch(const struct larch_device *, struct larch_notice *);

/*
 * Clears the alarms that the loaded views have, and keeps any that another
 * process has raised since. It acquires and saves each link. Returns 0, or -1
 * with a notice.
 */
int	larch_alarms_acknowledge(struct larch_device *);

#endif /* LARCH_DEVICE_ALARM_H */

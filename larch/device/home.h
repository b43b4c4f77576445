/* SPDX-License-Identifier: ISC */
/*
 * A device's folder while it enrols. The user may keep other files there, so
 * nothing is replaced that an enrolment did not make.
 *
 * Functions return 0, or -1 with a notice.
 */

#ifndef LARCH_DEVICE_HOME_H
#define LARCH_DEVICE_HOME_H

#include "larch/device/device.h"

/* Makes the folder and locks it. It must hold no device yet. */
int	larch_home_claim(struct larch_device *);

/* Saves a new device as LARCH_UNCONFIRMED, with its other files. */
int	larch_home_fill(struct larch_device *);

/* Makes that the folder's device, once the log has confirmed it. */
int	larch_home_commit(struct larch_device *);

#endif /* LARCH_DEVICE_HOME_H */

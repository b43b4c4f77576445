/* SPDX-License-Identifier: ISC */
/* The table of the ways in which a device can sign. */

#ifndef LARCH_SCHEME_DEVICE_H
#define LARCH_SCHEME_DEVICE_H

#include "larch/device/scheme.h"

/*
 * Ends in NULL. With one log, a login takes the first scheme that has a
 * signature left for its key. If none has, it tries each, as the log may know
 * better. The last row must be one for a single log.
 */
extern const struct larch_device_scheme *const larch_device_schemes[];

#endif /* LARCH_SCHEME_DEVICE_H */

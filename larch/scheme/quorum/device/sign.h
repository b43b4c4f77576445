/* SPDX-License-Identifier: ISC */
/* The row by which a device signs with a quorum of several logs. */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_SIGN_H
#define LARCH_SCHEME_QUORUM_DEVICE_SIGN_H

#include "larch/device/scheme.h"

extern const struct larch_device_scheme larch_quorum_device;

#endif /* LARCH_SCHEME_QUORUM_DEVICE_SIGN_H */

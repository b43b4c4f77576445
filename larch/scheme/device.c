/* SPDX-License-Identifier: ISC */
/* The table of the ways in which a device can sign. */

#include "includes.h"

#include "larch/scheme/dealt/device/sign.h"
#include "larch/scheme/device.h"
#include "larch/scheme/live/device/sign.h"
#include "larch/scheme/quorum/device/sign.h"

const struct larch_device_scheme *const larch_device_schemes[] = {
	&larch_quorum_device,
	&larch_dealt_device,
	&larch_live_device,
	NULL
};

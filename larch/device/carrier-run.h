/* SPDX-License-Identifier: ISC */
/* A run while it is carried. Only the carrier's own files use this. */

#ifndef LARCH_DEVICE_CARRIER_RUN_H
#define LARCH_DEVICE_CARRIER_RUN_H

#include "larch/device/carrier.h"
#include "larch/relay/message.h"
#include "larch/threshold/courier.h"

struct carrier_party {
	struct larch_client *client;
	/* Of its last exchange. The notice is empty after a refusal. */
	int result;
	struct larch_reply reply;
	struct larch_notice notice;
};

struct carrier_run {
	struct larch_carrier *carrier;
	struct courier courier;
	uint32_t asked;			/* the parties of the last exchange */
	struct carrier_party parties[RUN_MAX_PARTIES];
};

/*
 * These two explain a failure in the carrier's notice, mark its suspects, and
 * return -1. The first is for an exchange that some party failed or refused.
 */
int	carrier_blame_replies(struct carrier_run *);

/* The second is for a fault that the carrier has found itself. */
int	carrier_blame(struct carrier_run *, const struct run_fault *);

#endif /* LARCH_DEVICE_CARRIER_RUN_H */

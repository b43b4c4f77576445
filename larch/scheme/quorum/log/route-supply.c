/* SPDX-License-Identifier: ISC */
/* /v2/quorum/pulse and /v2/quorum/drop: a device looks after its supply. */

#include "includes.h"

#include "larch/scheme/quorum/log/health.h"
#include "larch/scheme/quorum/log/store.h"

static int
route_pulse(struct call *c)
{
	const u_char *epoch = larch_quorum_id_of(&c->request)->id;
	struct larch_quorum_pulse *pulse = larch_quorum_pulse_of(&c->reply);
	int r;

	if ((r = quorum_health_read(c, epoch, &pulse->health)) != 0)
		return r;
	return quorum_batches(c->store, &c->device, epoch, &pulse->batches,
	    &pulse->nbatches);
}

static int
route_drop(struct call *c)
{
	return quorum_batch_drop(c->store, &c->device,
	    larch_quorum_id_of(&c->request)->id);
}

/* The flags in the reply tell a stopped device why it cannot sign. */
ROUTE_HANDLER(QUORUM_PULSE) = {
	.flags = ROUTE_IF_ENROLLING | ROUTE_IF_REVOKED | ROUTE_IF_SUSPENDED,
	.run = route_pulse,
};

ROUTE_HANDLER(QUORUM_DROP) = {
	.flags = ROUTE_WRITES,
	.run = route_drop,
};

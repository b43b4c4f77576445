/* SPDX-License-Identifier: ISC */
/* Key generation at a log, for a device that is enrolling. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/scheme/quorum/log/run-kind.h"
#include "larch/threshold/keygen.h"

static int
begin(struct call *c, const struct run_description *d, void **state,
    u_int *work)
{
	struct larch_log_ids logs;
	int r;

	if (larch_route_signer(c->request.route) != LARCH_BY_DEVICE ||
	    memcmp(d->device, c->device.info.id, sizeof(d->device)) != 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "only a device itself may have its key made");
	quorum_run_logs(&logs, d);
	if ((r = holding_keygen_check(c, d->epoch, &logs)) != 0)
		return r;
	if ((*state = sodium_malloc(sizeof(struct keygen))) == NULL)
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	memset(*state, 0, sizeof(struct keygen));
	*work = 0;
	return 0;
}

static int
install(struct call *c, const struct run *run, void *state,
    struct larch_run_answer *answer)
{
	const struct keygen *k = state;
	struct larch_log_ids logs;

	quorum_run_logs(&logs, &run->description);
	memcpy(answer->result.point, k->point, sizeof(k->point));
	return holding_keygen_install(c, run->description.epoch, &logs,
	    k->share, k->point);
}

const struct quorum_run_kind quorum_run_keygen = {
	.protocol = keygen_step,
	.begin = begin,
	.install = install,
	.free = sodium_free,
};

/* SPDX-License-Identifier: ISC */
/* Reads how a device stands at this log, without loading any ledger. */

#include "includes.h"

#include "larch/log/service/holding.h"
#include "larch/scheme/quorum/log/health.h"

int
quorum_health_read(struct call *c, const u_char epoch[LARCH_HASH_LEN],
    struct quorum_health *health)
{
	struct holding_pulse pulse;
	uint64_t entries;
	int r;

	if ((r = holding_pulse(c, epoch, &pulse)) != 0 ||
	    (r = store_entries_count(c->store, &c->device, &entries)) != 0)
		return r;
	health->serves = pulse.serves != 0;
	health->locked = pulse.locked != 0;
	health->flags = c->device.info.flags;
	health->documents = pulse.documents;
	health->entries = entries;
	health->chain = c->device.info.chain;
	return 0;
}

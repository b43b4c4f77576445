/* SPDX-License-Identifier: ISC */
/*
 * The messages that tell a reader where in a device's chain to begin.
 *
 * All of a reply is the log's own word. Hold the floor against the owner's cut
 * or against a chain that is known, and the waymark against the records that
 * follow it.
 */

#ifndef LARCH_WIRE_SEEK_H
#define LARCH_WIRE_SEEK_H

#include "larch/wire/message.h"

#define LARCH_MAX_STUBS		4
#define LARCH_WAYMARK_STEP	256	/* records from one to the next */

/*
 * The end of the records that a log has dropped. All zero if it has them all.
 * A device whose last logins were cut off can still check those by the stubs.
 */
struct larch_floor {
	struct larch_chain chain;
	uint32_t nstubs;
	struct larch_stub stubs[LARCH_MAX_STUBS];	/* the oldest first */
};

/* The request of LARCH_SEEK, or with "device" of LARCH_OWNER_SEEK. */
struct larch_seek {
	uint64_t since;
};

struct larch_bearings {
	struct larch_floor floor;
	/* Its records, and the next, are all before "since". It may be zero. */
	struct larch_chain waymark;
};

LARCH_BODY(seek, request);
LARCH_BODY(bearings, reply);

#endif /* LARCH_WIRE_SEEK_H */

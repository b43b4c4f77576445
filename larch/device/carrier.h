/* SPDX-License-Identifier: ISC */
/*
 * Carries the messages of a run between logs, which do not know each other. A
 * run makes a device's x, makes a batch of presignatures, or deals an epoch's
 * shares to the logs of a new list. The carrier learns no secret.
 *
 * A run needs every one of its logs, and lives in their connections. So no
 * other thread may use the clients meanwhile. Each round goes to all logs at
 * once, and ends by a deadline: the client's own, if it has one. A run that
 * fails cannot be resumed. Start another.
 */

#ifndef LARCH_DEVICE_CARRIER_H
#define LARCH_DEVICE_CARRIER_H

#include "larch/device/client.h"
#include "larch/owner/succession.h"

/* Set the first seven fields. One structure serves for many runs. */
struct larch_carrier {
	/* One for each log of the epoch, in the list's order. */
	struct larch_client *clients[LARCH_MAX_LOGS];
	uint32_t count;
	enum larch_signer by;		/* whose keys the clients have */
	u_char device[LARCH_ID_LEN];	/* its id; zeros for a dealing */
	u_char epoch[LARCH_HASH_LEN];	/* zeros before an account has one */
	struct larch_notice *notice;	/* the clients' own are left alone */
	/* For a dealing that replaces a device, one for each of those logs. */
	const struct larch_shift *shifts;

	/*
	 * The rest describes the last failure. These masks have a bit for each
	 * log that the notice names: by its position in "clients", and in a
	 * dealing also by its position in the source. When one log accuses
	 * another, both are named, as nobody else can tell which one lies.
	 */
	uint32_t suspects, source_suspects;
	/* The refusal of the first log that refused, or else LARCH_OK. */
	enum larch_error error;
	/* Set if some of the logs may have installed the result even so. */
	int in_doubt;
};

/* Makes x for a device that is enrolling with 3 or 5 logs, and gives X. */
int	larch_carry_keygen(struct larch_carrier *,
	    u_char share[LARCH_POINT_LEN]);

/*
 * Says how many of the wanted presignatures the next batch should have, so
 * that its rounds end in time on the slowest link. It grows as runs succeed,
 * up to 2,048.
 */
uint32_t larch_carry_fit(const struct larch_carrier *, uint32_t wanted);

/*
 * Makes a batch of "count" presignatures for a quorum, which is a mask of
 * positions. The device may carry it, or its owner.
 */
int	larch_carry_presign(struct larch_carrier *, uint32_t quorum,
	    uint32_t count, u_char batch[LARCH_HASH_LEN]);

/*
 * Has a quorum of the source's logs deal to the carrier's logs, whose epoch is
 * the new list's id. Only the owner may carry it. "source" has a client for
 * each position in the mask "dealers", and its other entries are not read. A
 * log that is on both sides is reached through the carrier's client. Gives an
 * acknowledgement, which it has checked, from each of the carrier's logs.
 *
 * After a failure other dealers may try, unless "in_doubt" is set. A log never
 * overwrites its shares, so the change then needs a higher list.
 */
int	larch_carry_deal(struct larch_carrier *,
	    struct larch_client *const source[], uint32_t dealers,
	    u_char transcript[LARCH_HASH_LEN],
	    struct larch_seal acknowledgements[LARCH_MAX_LOGS]);

#endif /* LARCH_DEVICE_CARRIER_H */

/* SPDX-License-Identifier: ISC */
/*
 * The pieces of one legacy, on their way to an account's current logs.
 *
 * Functions return 0, or -1 with the notice that they are given.
 */

#ifndef LARCH_DEVICE_PARCEL_H
#define LARCH_DEVICE_PARCEL_H

#include "larch/device/source.h"

struct larch_parcel_piece {
	u_char device[LARCH_ID_LEN];
	u_char hash[LARCH_HASH_LEN];
	struct sshbuf *bytes;		/* NULL until it is fetched */
	u_char lacking[LARCH_MAX_LOGS];	/* for each recipient */
};

/* Starts zeroed. The manifest is the last piece. */
struct larch_parcel {
	size_t count, room;
	struct larch_parcel_piece *pieces;
};

/* A current log. Once it has failed, it is sent nothing more. */
struct larch_recipient {
	struct larch_client *client;	/* signs as the owner */
	int failed;
	struct larch_notice why;
};

/*
 * Cuts all that was read from a log into pieces. The same records always give
 * the same pieces, so a second try uploads only what the first did not.
 */
int	larch_parcel_pack(struct larch_parcel *, const struct larch_source *,
	    struct larch_notice *);

/*
 * Lists the pieces of an existing legacy, but not those that the anchor has
 * pruned. It fetches only the indexes.
 */
int	larch_parcel_list(struct larch_parcel *, struct larch_depots *,
	    const struct larch_epoch *anchor,
	    const u_char manifest[LARCH_HASH_LEN], struct larch_notice *);

/*
 * Gives each recipient, in parallel, the pieces that it lacks. It fails only if
 * no depot has one of those, after sending the rest: see each recipient too.
 */
int	larch_parcel_deliver(struct larch_parcel *, struct larch_depots *,
	    struct larch_recipient *, uint32_t count, struct larch_notice *);

void	larch_parcel_clear(struct larch_parcel *);

#endif /* LARCH_DEVICE_PARCEL_H */

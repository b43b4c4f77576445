/* SPDX-License-Identifier: ISC */
/*
 * Fetches the pieces of a legacy from depots: logs that may keep it. Each is
 * checked against its hash, and asked of another log if it is missing or wrong.
 *
 * The depots have connections of their own, so one thread may use them while
 * others talk to the same logs.
 */

#ifndef LARCH_DEVICE_DEPOTS_H
#define LARCH_DEVICE_DEPOTS_H

#include "larch/device/client.h"
#include "larch/owner/legacy.h"

struct larch_depot {
	struct larch_log log;
	struct larch_tls_keys pins;
	struct larch_client client;
	struct larch_notice notice;
	int64_t waited;		/* milliseconds, for all its replies */
	int asked;		/* for the piece that is wanted now */
	int failed;		/* it gave no answer, and is asked no more */
	int altered;		/* it gave a piece that does not fit its hash */
};

/* Starts zeroed. */
struct larch_depots {
	int as_owner;
	int64_t deadline;	/* if not 0, no request starts later */
	size_t count;
	struct larch_depot **all;
};

/*
 * Adds the log of this client, whose key must outlive the depots. Returns 0,
 * or -1 if there is no memory.
 */
int	larch_depots_add(struct larch_depots *, const struct larch_client *);

/*
 * Sets *bytes to a new buffer with the piece. Returns 0, or -1 if no depot
 * gave it.
 */
int	larch_depots_fetch(struct larch_depots *,
	    const u_char hash[LARCH_HASH_LEN],
	    const u_char device[LARCH_ID_LEN], struct sshbuf **bytes);

/* The same, but it parses the piece, and fails with a notice. */
int	larch_depots_read(struct larch_depots *,
	    const u_char hash[LARCH_HASH_LEN],
	    const u_char device[LARCH_ID_LEN], struct larch_piece *,
	    struct larch_notice *);

/* Did one of them fail to answer, so that another try may find more? */
int	larch_depots_failed(const struct larch_depots *);

/* Names each log that altered the legacy of "url". Returns whether any did. */
int	larch_depots_warn(const struct larch_depots *, const char *url,
	    struct larch_notice *);

void	larch_depots_clear(struct larch_depots *);

#endif /* LARCH_DEVICE_DEPOTS_H */

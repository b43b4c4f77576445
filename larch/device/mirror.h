/* SPDX-License-Identifier: ISC */
/*
 * A copy of the documents that a log holds for an account, with its standing.
 *
 * A mirror shows only what the log has signed for. Anyone can make up a first
 * list, so check the ledger against the owner's key or a pinned epoch before
 * trusting it. Any call may replace the ledger, so keep no pointer into it.
 *
 * Functions return 0, or -1 with the client's notice.
 */

#ifndef LARCH_DEVICE_MIRROR_H
#define LARCH_DEVICE_MIRROR_H

#include "larch/device/client.h"
#include "larch/owner/standing.h"

struct larch_mirror {
	/* The caller sets these two, and zeroes the rest. */
	struct larch_client *client;
	int as_owner;

	struct larch_ledger ledger;
	struct larch_standing standing;	/* the latest, verified */
	uint32_t read;			/* documents, refused ones too */

	/* If not NULL, why the log's documents or standing cannot be true. */
	const char *fault;
	/* Why the log refused the last request, or LARCH_OK. */
	enum larch_error refusal;
};

/* Borrowed documents to carry to a log, in an order that a ledger can take. */
struct larch_load {
	uint32_t count;
	const struct larch_document **documents;
};

/*
 * Gets a fresh standing, and every document that it counts. The client's
 * deadline, if it has one, bounds all the pages together.
 */
int	larch_mirror_update(struct larch_mirror *);

/*
 * Offers one document. It fails if the log says that it does not take it.
 * Success is only the log's word: update the mirror to see the document there.
 */
int	larch_mirror_offer(struct larch_mirror *, const struct sshbuf *);

/* Offers a load, any of which the log may refuse. */
int	larch_mirror_carry(struct larch_mirror *, const struct larch_load *);

/* Forgets all that was read. The mirror can be used again. */
void	larch_mirror_clear(struct larch_mirror *);

#endif /* LARCH_DEVICE_MIRROR_H */

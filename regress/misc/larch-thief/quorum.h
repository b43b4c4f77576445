/* SPDX-License-Identifier: ISC */
/* A thief who has a device with several logs, and a minority of those logs. */

#ifndef REGRESS_THIEF_QUORUM_H
#define REGRESS_THIEF_QUORUM_H

#include "larch/scheme/quorum/device/book.h"
#include "regress/misc/larch-thief/live.h"

struct gang {
	struct thief *thief;
	struct larch_device *device;
	struct quorum_book book;
	char **loot;			/* the dishonest logs' files */
	uint32_t liars, honest;		/* masks of positions */
	struct live_thief logs[LARCH_MAX_LOGS];
	u_char setups[LARCH_MAX_LOGS][HASH_LEN];
};

/* One claim on one presignature, and what each honest log was sent and said. */
struct heist {
	struct quorum_place place;
	uint32_t quorum;		/* the batch's */
	struct attempt claim;		/* a cheat changes it before proving */
	struct larch_request requests[LARCH_MAX_LOGS];
	struct scalar factors[LARCH_MAX_LOGS];
	struct quorum_share shares[LARCH_MAX_LOGS];
};

/* The arguments are the device's folder, and then loot files up to a NULL. */
struct gang *gang_form(char **args);

/* Returns the log's error, or NO_REPLY. The caller clears the reply. */
int	gang_send(struct gang *, uint32_t position,
	    const struct larch_request *, struct larch_reply *);

/* These count over all the honest logs. */
uint64_t gang_records(struct gang *);
uint32_t gang_batches(struct gang *);

/* Takes that quorum's next presignature, and makes a claim on it. */
void	heist_begin(struct heist *, struct gang *, uint32_t quorum);

/* Makes another claim on the same presignature. */
void	heist_again(struct heist *, struct gang *, const struct heist *);

/* Asks a log for the nonce, and returns its error. */
int	heist_fetch(struct heist *, struct gang *, uint32_t position);

/* Makes the best request for a log whose nonce was the last to be fetched. */
void	heist_prove(struct heist *, struct gang *, uint32_t position);

/* Sends that request, keeps the share, and returns the log's error. */
int	heist_send(struct heist *, struct gang *, uint32_t position);

/*
 * Do the dishonest logs' secrets and this one honest log's share give a valid
 * signature on the claim? It takes off whichever pads the heist has.
 */
int	heist_succeeds(const struct heist *, struct gang *, uint32_t position);

/* Carries an honest run of presigning up to its last step. */
struct smuggling *smuggling_begin(struct gang *);

/* Takes that step, and returns the logs that answered it with no refusal. */
uint32_t smuggling_end(struct smuggling *);

/* Returns the logs that agree to begin presigning. */
uint32_t smuggling_offer(struct gang *);

#endif /* REGRESS_THIEF_QUORUM_H */

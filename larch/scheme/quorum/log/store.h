/* SPDX-License-Identifier: ISC */
/*
 * A log's presignatures, in batches. A batch is for one device, one epoch and
 * one quorum, and only that quorum's logs store it.
 *
 * A presignature that answers twice gives away x. So backups leave them out,
 * and each is deleted in the transaction that stores its record.
 *
 * Functions return 0 or an error from db.h, and DB_NO_ROW for what is absent.
 * One that writes belongs in a transaction that has locked the device. The
 * caller wipes the secrets that it passes or reads.
 */

#ifndef LARCH_SCHEME_QUORUM_LOG_STORE_H
#define LARCH_SCHEME_QUORUM_LOG_STORE_H

#include "larch/log/store/store.h"
#include "larch/scheme/quorum/log/answer.h"
#include "larch/scheme/quorum/message.h"

/* The bytes of a stored presignature, without its row's numbers. */
#define QUORUM_STORED_LEN	113

struct quorum_batch {
	u_char id[LARCH_HASH_LEN], epoch[LARCH_HASH_LEN];
	struct quorum_pads pads;	/* with the quorum and our position */
	uint32_t count;			/* 1 to QUORUM_MAX_BATCH */
	const struct quorum_presignature *presignatures;
};

/* All that one answer needs. */
struct quorum_secrets {
	struct quorum_presignature presignature;
	struct quorum_pads pads;
};

/*
 * Sets "fits" if the device may have another batch of this size, when it may
 * have "limit" presignatures in all. Ask before a run, and again in the
 * transaction that installs its batch.
 */
int	quorum_batch_fits(struct store *, const struct device *, uint32_t count,
	    uint64_t limit, int *fits);

/*
 * Installs a batch. Returns DB_DUPLICATE if the device has one with that id,
 * and refuses one whose quorum does not have this log's position.
 */
int	quorum_batch_add(struct store *, const struct device *,
	    const struct quorum_batch *);

/* The batches of one epoch, oldest first. The caller frees them. */
int	quorum_batches(struct store *, const struct device *,
	    const u_char epoch[LARCH_HASH_LEN], struct quorum_batch_info **,
	    uint32_t *count);

/* Succeeds if there is no such batch. */
int	quorum_batch_drop(struct store *, const struct device *,
	    const u_char id[LARCH_HASH_LEN]);

/*
 * Reads a presignature. With DB_NO_ROW, "used" says whether the batch once had
 * it. A row that is altered counts as absent, since a refill replaces it.
 */
int	quorum_secrets_get(struct store *, const struct device *,
	    const struct quorum_place *, struct quorum_secrets *, int *used);

/* The same, and deletes it. A batch goes with its last presignature. */
int	quorum_secrets_take(struct store *, const struct device *,
	    const struct quorum_place *, struct quorum_secrets *, int *used);

/* Deletes a device's batches of one epoch, or of all if that is NULL. */
int	quorum_erase(struct store *, uint64_t device, const u_char *epoch);

#endif /* LARCH_SCHEME_QUORUM_LOG_STORE_H */

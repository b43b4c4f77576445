/* SPDX-License-Identifier: ISC */
/*
 * The small signatures that documents and standings carry: a log's seals, and
 * the consent of an epoch's key to being dropped. Each use has its own label,
 * so that none can pass for another.
 *
 * The functions that verify return 0, LARCH_E_OTHER_LOG if another log made the
 * seal, or SSH_ERR_SIGNATURE_INVALID.
 */

#ifndef LARCH_OWNER_SEAL_H
#define LARCH_OWNER_SEAL_H

#include "larch/base/larch.h"

/* A log's signature, with its key. */
struct larch_seal {
	u_char public[LARCH_PUBLIC_LEN];
	u_char signature[LARCH_SIGNATURE_LEN];
};

/* What a log says by sealing an id or a digest. */
enum larch_seal_use {
	LARCH_SEAL_ACKNOWLEDGEMENT,	/* only by the two functions below */
	LARCH_SEAL_RECEIPT,		/* it obeys this switch and no other */
	LARCH_SEAL_STANDING,
	LARCH_SEAL_GONE,		/* of larch_gone_digest() */
	LARCH_SEAL_ABSENCE		/* a key was never an owner's there */
};

void	larch_seal_make(struct larch_seal *, enum larch_seal_use,
	    const u_char id[LARCH_HASH_LEN], const struct larch_key *log);
int	larch_seal_verify(const struct larch_seal *, enum larch_seal_use,
	    const u_char id[LARCH_HASH_LEN], const u_char log[LARCH_HASH_LEN])
	    __attribute__((warn_unused_result));

/*
 * An acknowledgement says that the log holds its shares for a list, from the
 * dealing with this transcript. For a list in place, the transcript is NULL or
 * zeros.
 */
void	larch_acknowledgement_make(struct larch_seal *,
	    const u_char list[LARCH_HASH_LEN], const u_char *transcript,
	    const struct larch_key *log);
int	larch_acknowledgement_verify(const struct larch_seal *,
	    const u_char list[LARCH_HASH_LEN], const u_char *transcript,
	    const u_char log[LARCH_HASH_LEN])
	    __attribute__((warn_unused_result));

/* What a log seals to say that it holds nothing of these epochs, sorted. */
void	larch_gone_digest(u_char digest[LARCH_HASH_LEN], const void *lists,
	    uint32_t count);

/* The key of an epoch agrees that the switch to this list erases the epoch. */
void	larch_drop_sign(u_char signature[LARCH_SIGNATURE_LEN],
	    const u_char list[LARCH_HASH_LEN], const struct larch_key *owner);
int	larch_drop_verify(const u_char signature[LARCH_SIGNATURE_LEN],
	    const u_char list[LARCH_HASH_LEN],
	    const u_char owner[LARCH_PUBLIC_LEN])
	    __attribute__((warn_unused_result));

#endif /* LARCH_OWNER_SEAL_H */

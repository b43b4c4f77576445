/* SPDX-License-Identifier: ISC */
/*
 * The replacement of one device by another, which is its heir. Pure.
 *
 * The owner draws a shift d. The heir's X is the old one less dG, the logs keep
 * x - d, and each y becomes y + d. So the public keys stay, and an old y fits
 * nothing that the logs still have. Whoever has d and an old y has the new y.
 *
 * Functions that return int return 0 or a code of larch/base/error.h.
 */

#ifndef LARCH_OWNER_SUCCESSION_H
#define LARCH_OWNER_SUCCESSION_H

#include "larch/math/shamir.h"
#include "larch/owner/ledger.h"
#include "larch/wire/message.h"

/* One log's share of d, with Feldman's commitments. The caller wipes it. */
struct larch_shift {
	uint32_t nterms;
	u_char commitments[SHAMIR_MAX_TERMS][LARCH_POINT_LEN];
	u_char share[LARCH_SCALAR_LEN];
};

/* The request of LARCH_OWNER_REPLACE: a switch in place, and d itself. */
struct larch_replace {
	struct sshbuf *document;
	struct larch_shift shift;
};

LARCH_BODY(replace, request);

/* Seals d for the owner, or opens it. The caller wipes it. */
int	larch_succession_seal(struct larch_succession *, const struct scalar *,
	    const u_char owner[LARCH_PUBLIC_LEN])
	    __attribute__((warn_unused_result));
int	larch_succession_open(struct scalar *, const struct larch_succession *,
	    const struct larch_key *owner) __attribute__((warn_unused_result));

/* The heir's X. */
int	larch_succession_point(u_char out[LARCH_POINT_LEN],
	    const u_char old[LARCH_POINT_LEN], const struct scalar *)
	    __attribute__((warn_unused_result));

/* Makes a share of d for each of n logs. No t of them say anything about it. */
int	larch_shift_deal(struct larch_shift *, uint32_t n,
	    const struct scalar *) __attribute__((warn_unused_result));

/*
 * LARCH_E_PROOF unless this is the share, for that position among n logs, of
 * the d that leads from the old X to the heir's.
 */
int	larch_shift_check(const struct larch_shift *, uint32_t n,
	    uint32_t position, const u_char old[LARCH_POINT_LEN],
	    const u_char heir[LARCH_POINT_LEN])
	    __attribute__((warn_unused_result));

/* Turns a log's share of the old x into its share of the heir's. */
void	larch_shift_apply(u_char share[LARCH_SCALAR_LEN],
	    const struct larch_shift *);

void	larch_codec_shift(struct larch_codec *, struct larch_shift *);

/* Did this member take the place of another device? */
int	larch_member_is_heir(const struct larch_member *);

/* The heir that a list adds to its source, or NULL. It may add only one. */
const struct larch_member *larch_list_heir(const struct larch_list *,
	    const struct larch_epoch *source);

/* The same for an epoch's own list. The epoch may be NULL. */
const struct larch_member *larch_epoch_heir(const struct larch_epoch *);

/* Has the epoch an heir of this device, whether or not that is revoked? */
int	larch_epoch_replaces(const struct larch_epoch *,
	    const u_char device[LARCH_ID_LEN]);

/* The member that this one replaced, or NULL. */
const struct larch_member *larch_epoch_forebear(const struct larch_epoch *,
	    const struct larch_member *);

/*
 * The unrevoked device that has this one's keys, after one replacement or
 * several. NULL if there is none. It lasts until the ledger's next document.
 */
const struct larch_member *larch_epoch_keyholder(const struct larch_epoch *,
	    const u_char device[LARCH_ID_LEN]);

#endif /* LARCH_OWNER_SUCCESSION_H */

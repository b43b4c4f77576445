/* SPDX-License-Identifier: ISC */
/*
 * A deed: a device's share y of one key, sealed for the owner. Pure.
 *
 * It is encrypted to the owner's signing key and authenticated by the device's,
 * so the keys that read an audit can neither open nor forge one. It has the
 * size of a sealed entry, and logs keep it among the device's entries.
 *
 * A thief with the device's folder can make deeds too. So believe a y only if
 * X + yG is a key of that device, and treat the file's name as a wish.
 */

#ifndef LARCH_OWNER_DEED_H
#define LARCH_OWNER_DEED_H

#include "larch/record/key-entry.h"

#define LARCH_MAX_DEED_FILE	106	/* bytes */
#define LARCH_BOX_OVERHEAD	48

/* The caller wipes it. */
struct larch_deed {
	u_char y[LARCH_SCALAR_LEN];
	/* Without its folder. Empty for the name that register would pick. */
	char file[LARCH_MAX_DEED_FILE + 1];
};

/* Fails only if the owner's public key is no point. */
int	larch_deed_seal(struct larch_sealed_entry *, const struct larch_deed *,
	    const struct larch_key *device,
	    const u_char owner[LARCH_PUBLIC_LEN])
	    __attribute__((warn_unused_result));

/*
 * LARCH_E_WRONG_KEY unless the key whose id is "signer" sealed it for this
 * owner, and LARCH_E_VERSION for a deed of a later release.
 */
int	larch_deed_open(struct larch_deed *, const struct larch_sealed_entry *,
	    const u_char signer[LARCH_ID_LEN], const struct larch_key *owner)
	    __attribute__((warn_unused_result));

/*
 * The encryption alone, which anyone can do. A box is LARCH_BOX_OVERHEAD bytes
 * longer than its "len" bytes of contents. These fail as the two above.
 */
int	larch_box_seal(u_char *box, const void *, size_t len,
	    const u_char owner[LARCH_PUBLIC_LEN])
	    __attribute__((warn_unused_result));
int	larch_box_open(void *, size_t len, const u_char *box,
	    const struct larch_key *owner) __attribute__((warn_unused_result));

#endif /* LARCH_OWNER_DEED_H */

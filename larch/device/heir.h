/* SPDX-License-Identifier: ISC */
/*
 * A device that is to replace another, before it has a state of its own.
 *
 * Its secrets are saved in the new machine's folder before any log hears of it,
 * and stay there until it is that folder's device.
 *
 * Functions return 0, or -1 with the device's notice, unless they say more.
 */

#ifndef LARCH_DEVICE_HEIR_H
#define LARCH_DEVICE_HEIR_H

#include "larch/device/device.h"
#include "larch/owner/document.h"

/* The caller wipes it. */
struct larch_heir_secrets {
	u_char key_seed[LARCH_SEED_LEN];
	u_char archive_key[LARCH_ARCHIVE_KEY_LEN];
	u_char commitment[LARCH_COMMITMENT_LEN];
	struct larch_succession succession;	/* only the owner opens it */
};

/* Draws the secrets of an heir to that device, with its shift. */
int	larch_heir_draw(struct larch_heir_secrets *, struct larch_device *,
	    const u_char old[LARCH_ID_LEN],
	    const u_char owner[LARCH_PUBLIC_LEN]);

void	larch_heir_id(u_char [LARCH_ID_LEN], const struct larch_heir_secrets *);

/* Returns whether the folder has the secrets of an heir. */
int	larch_heir_is_saved(const struct larch_device *);

/* The caller holds the folder's lock for these. */
int	larch_heir_load(struct larch_heir_secrets *, struct larch_device *);
int	larch_heir_save(const struct larch_heir_secrets *,
	    struct larch_device *);
void	larch_heir_forget(struct larch_device *);

#endif /* LARCH_DEVICE_HEIR_H */

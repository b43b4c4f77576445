/* SPDX-License-Identifier: ISC */
/*
 * Makes a split key. A quorum of the logs gets its entry or its name before the
 * key is given out, so that an audit can name every key that signs.
 *
 * Functions return 0, or -1 with a notice.
 */

#ifndef LARCH_DEVICE_NEW_KEY_H
#define LARCH_DEVICE_NEW_KEY_H

#include "larch/device/device.h"
#include "larch/device/handle.h"

/* It holds the device's share of the key, so wipe it. */
struct larch_new_key {
	struct larch_key_entry entry;	/* the caller sets its type and name */
	const char *path;		/* and its file, unless the usual */
	u_char public[LARCH_POINT_LEN];
	struct larch_handle handle;
};

/*
 * Fails if the loaded device cannot make a key of this type now. Making one
 * checks that too, so this is only for refusing before a passphrase is typed.
 */
int	larch_new_key_check(struct larch_device *, enum larch_key_type);

/* The caller holds the lock, and has loaded the device under it. */
int	larch_new_key_make(struct larch_new_key *, struct larch_device *);

/* Enters a key that the device has inherited. Its papers must be firm. */
int	larch_new_key_enter(struct larch_device *,
	    const struct larch_key_entry *);

#endif /* LARCH_DEVICE_NEW_KEY_H */

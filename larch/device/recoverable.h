/* SPDX-License-Identifier: ISC */
/*
 * A recoverable device leaves a deed for each of its keys with the logs, so
 * that the recovery code can move those keys to another machine.
 *
 * The device must be loaded. Its lock may be held, and is otherwise taken
 * briefly. Functions return 0, or -1 with a notice, unless they say more.
 */

#ifndef LARCH_DEVICE_RECOVERABLE_H
#define LARCH_DEVICE_RECOVERABLE_H

#include "larch/device/entries.h"
#include "larch/device/papers.h"
#include "larch/owner/deed.h"

#define LARCH_MAX_KEY_FILE	(sizeof("id_") - 1 + LARCH_MAX_NAME)

/* Returns 1 if the user has chosen that, 0 if not, or -1 with a notice. */
int	larch_recoverable_is(struct larch_device *);

/* Records the choice. It makes no deed for the keys that exist. */
int	larch_recoverable_choose(struct larch_device *);

/* The file, in the device's folder, that a key of this name gets by default. */
void	larch_key_file_name(char [LARCH_MAX_KEY_FILE + 1], const char *name);

/*
 * Sets a deed's file from the key's path, which may be NULL. If the file's name
 * is too long for a deed, it warns that the default will stand in.
 */
void	larch_recoverable_set_file(struct larch_deed *, const char *path,
	    const char *name, struct larch_notice *);

/* Returns whether the logs have been given a deed for this public key. */
int	larch_recoverable_has(const struct larch_entries *,
	    const u_char public[LARCH_POINT_LEN]);

/*
 * Seals the deeds for the owner, leaves them with a quorum of the logs, and
 * keeps them for the others. The papers must have just been refreshed. Unless
 * they are firm it seals nothing, as their owner's key may be a leaked one.
 */
int	larch_recoverable_deposit(struct larch_device *,
	    const struct larch_papers *, const struct larch_deed *,
	    size_t count);

#endif /* LARCH_DEVICE_RECOVERABLE_H */

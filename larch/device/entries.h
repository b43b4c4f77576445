/* SPDX-License-Identifier: ISC */
/*
 * The device's own copy of its keys' entries. A live record whose key has no
 * entry is an alarm in the audit, so a key signs live only if it is in here.
 * The copy also lets the device hand back the entries that a log has lost.
 *
 * The device must be loaded. Its lock may be held, and is otherwise taken
 * briefly. Functions return 0, or -1 with a notice, unless they say more.
 */

#ifndef LARCH_DEVICE_ENTRIES_H
#define LARCH_DEVICE_ENTRIES_H

#include "larch/device/device.h"
#include "larch/record/key-entry.h"

#define LARCH_ENTRIES_FILE	"larch.entries"

struct larch_kept_entry {
	u_char public[LARCH_POINT_LEN];		/* the key that it names */
	struct larch_sealed_entry sealed;
};

/* The caller frees "kept". */
struct larch_entries {
	uint32_t count;
	struct larch_kept_entry *kept;
};

/* A file that is missing or damaged gives no entries: the log has them too. */
int	larch_entries_load(struct larch_entries *, struct larch_device *);

/* Returns the entry for this public key, or NULL. */
const struct larch_kept_entry *larch_entries_find(const struct larch_entries *,
	    const u_char public[LARCH_POINT_LEN]);

/*
 * Seals an entry and keeps it, in place of any other for the same key. Add one
 * of version 1 only after the log has taken the owner's word for it.
 */
int	larch_entries_add(struct larch_device *,
	    const struct larch_key_entry *);

/* The same for one that is sealed already, such as a deed. */
int	larch_entries_keep(struct larch_device *,
	    const struct larch_kept_entry *);

/*
 * Refreshes the device's papers and, if they are firm, sends each log every
 * entry that it lacks. It fails unless a quorum then has them all.
 */
int	larch_entries_send(struct larch_device *);

/* The same for a mask of logs, each of which must end up with them all. */
int	larch_entries_send_to(struct larch_device *, uint32_t logs);

/*
 * Looks at the logs for an entry of this key. Returns 1 and sets the entry if
 * there is one, else 0, or -1 with a notice. A thief may have made one of
 * version 1, so any other is preferred.
 */
int	larch_entries_fetch(struct larch_key_entry *, struct larch_device *,
	    const u_char public[LARCH_POINT_LEN]);

#endif /* LARCH_DEVICE_ENTRIES_H */

/* SPDX-License-Identifier: ISC */
/*
 * An enrolled device: its folder, its lock and its links to its logs.
 *
 * Several processes share a folder. To change the state, lock, load, change
 * and save, in that order: a state that was loaded before the lock is stale,
 * and saving it would undo another login's work.
 *
 * Functions return 0, or -1 with a notice, unless they say otherwise.
 */

#ifndef LARCH_DEVICE_DEVICE_H
#define LARCH_DEVICE_DEVICE_H

#include <limits.h>

#include "larch/device/file.h"
#include "larch/device/journal.h"
#include "larch/device/link.h"
#include "larch/device/scheme.h"

/* The files in the folder, beside LARCH_STATE and the schemes' own. */
#define LARCH_UNCONFIRMED	"enrolling"	/* the state, until confirmed */
#define LARCH_ADDRESS		"log"		/* the log's, for messages */
#define LARCH_LOCK		"lock"

/* Points into itself: do not copy it. */
struct larch_device {
	char home[PATH_MAX];
	int dir, lock;
	int spent;			/* the dealt scheme's counter */
	int loaded;
	const char *file;		/* the state file that was last used */
	int recheck_pins;		/* for each new link's client */
	struct larch_journal journal;
	const struct larch_device_scheme *const *schemes;
	struct larch_notice *notice;
	struct larch_state state;
	struct larch_key key;

	/* In the order of their list. There is always a first. */
	uint32_t nlinks;
	struct larch_link links[LARCH_MAX_LOGS];
	u_char epoch[LARCH_HASH_LEN];	/* zeros if there is one log */
};

/*
 * Chooses the folder: $LARCH_HOME, else "hint" if that is not NULL and holds
 * a device, else ~/.ssh/larch. Whatever it returns, close the device later.
 * The table of schemes is larch_device_schemes, except in tests.
 */
int	larch_device_init(struct larch_device *,
	    const struct larch_device_scheme *const *, const char *hint,
	    struct larch_notice *);
void	larch_device_close(struct larch_device *);

/* Opens the folder, once. The second explains that it holds no device. */
int	larch_folder_open(struct larch_device *);
int	larch_folder_not_enrolled(struct larch_device *);

/* Deletes a file durably, if it is there. */
int	larch_folder_remove(struct larch_device *, const char *file);

/* Returns 0 only if the folder is known to lack that file. */
int	larch_device_has(const struct larch_device *, const char *file);

/*
 * Waits for the lock. It gives up after twice larch_timeout() in which no
 * login has succeeded, and in any case after six times as long. A login that
 * succeeds calls larch_device_served(), which keeps the others waiting.
 */
int	larch_device_lock(struct larch_device *);
void	larch_device_served(struct larch_device *);
void	larch_device_unlock(struct larch_device *);

/*
 * Load after locking, unless nothing will be changed. Save under the lock. With
 * several logs, loading reads every view, and saving writes none: see link.h.
 */
int	larch_device_load(struct larch_device *, const char *file);
int	larch_device_save(struct larch_device *, const char *file);

/* Locks, then loads LARCH_STATE. */
int	larch_device_acquire(struct larch_device *);

/* Says that its logs changed in the middle of a job, and returns -1. */
int	larch_device_moved(struct larch_device *);

/* These explain a failure with the code r, and return -1. */
int	larch_device_unwritable(struct larch_device *, int r);
int	larch_device_unreadable(struct larch_device *, const char *file, int r);

/* The same, and the wait for any lock, for a thread with its own notice. */
int	larch_folder_unwritable(const struct larch_device *,
	    struct larch_notice *, int r);
int	larch_folder_unreadable(const struct larch_device *,
	    struct larch_notice *, const char *file, int r);
int	larch_folder_lock(const struct larch_device *, struct larch_notice *,
	    int dir, int *lock, const char *url, int64_t deadline_or_0);

#endif /* LARCH_DEVICE_DEVICE_H */

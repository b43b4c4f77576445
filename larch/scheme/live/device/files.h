/* SPDX-License-Identifier: ISC */
/*
 * What the live scheme keeps in a link's folder. None of it is secret, and
 * a login can make all of it again.
 *
 * Each file is tied to the log, the device and its X, so one that an earlier
 * enrolment left behind counts as damaged. None needs the folder's lock, but
 * only the holder of LIVE_PAIRING_LOCK may save the parameters or the ask.
 */

#ifndef LARCH_SCHEME_LIVE_DEVICE_FILES_H
#define LARCH_SCHEME_LIVE_DEVICE_FILES_H

#include "larch/device/device.h"
#include "larch/scheme/live/device/query.h"

#define LIVE_PUBLIC_FILE	"larch.live"
#define LIVE_ASK_FILE		"larch.ask"	/* of an unfinished set-up */
#define LIVE_TABLES_FILE	"larch.tables"
#define LIVE_PAIRING_LOCK	"larch.pairing"

void	live_link_pair(struct live_pair *, const struct larch_link *);

/* These return 0 or a code of larch/base/error.h. */
int	live_public_load(struct live_public *, const struct larch_link *);
int	live_public_save(const struct live_public *,
	    const struct larch_link *);
int	live_ask_load(struct live_ask *, const struct larch_link *);
int	live_ask_save(const struct live_ask *, const struct larch_link *);

/* Removes a set-up that the log has lost, unless a new one has replaced it. */
void	live_public_forget(const struct live_public *,
	    const struct larch_link *);

void	live_files_remove(int dir);

/*
 * Returns 1 if the cache held the tables of these parameters, whole and for
 * this kind of machine. Otherwise it returns 0, and the tables are garbage.
 */
int	live_tables_load(void *tables, size_t, const struct live_public *,
	    int dir);

/* A failure is not reported, as it only makes the next login slower. */
void	live_tables_save(const void *tables, size_t,
	    const struct live_public *, int dir);

#endif /* LARCH_SCHEME_LIVE_DEVICE_FILES_H */

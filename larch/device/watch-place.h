/* SPDX-License-Identifier: ISC */
/*
 * A watcher's folder: its code, and how far it has reported each chain.
 *
 * A place holds the watch code, so close it whatever happens. Move a mark only
 * past records that have been delivered.
 *
 * Functions return 0, or -1 with the notice, unless they say more.
 */

#ifndef LARCH_DEVICE_WATCH_PLACE_H
#define LARCH_DEVICE_WATCH_PLACE_H

#include "larch/device/notice.h"
#include "larch/owner/code.h"
#include "larch/record/chain.h"

/* The folder's usual name, within the device's. */
#define LARCH_WATCH_FOLDER	"larch.watch"

/*
 * How far one device's chain has been reported, at one source. A mark whose
 * device is all zeros says that the source has once been read to its end.
 */
struct larch_mark {
	u_char source[LARCH_HASH_LEN];	/* a log's id or a legacy's manifest */
	u_char device[LARCH_ID_LEN];
	struct larch_chain chain;
	uint64_t next_index;		/* as in a trail */
	uint64_t time;			/* of the last record read, or 0 */
	/* While the chain is read again after a break: what is older is old. */
	uint64_t cutoff;

	struct larch_chain claim;	/* the log's latest word; not saved */
};

struct larch_place {
	const char *path;
	struct larch_notice *notice;
	int dir, lock;

	int has_code;
	struct larch_watch_code code;
	uint32_t ended;			/* the logs have said so of that code */

	/* The newest list that has been seen, or else the code's logs and 0. */
	struct larch_logs logs;
	uint32_t number;

	/* These are zero until the account has first been read. */
	u_char account[LARCH_HASH_LEN];	/* its first list's id */
	uint64_t started;

	uint32_t nmarks;
	struct larch_mark *marks;
	/* The digests of the latest logins, which other logs may yet show. */
	uint32_t nrecent;
	u_char (*recent)[LARCH_HASH_LEN];

	u_char saved[LARCH_HASH_LEN];	/* the hash of what the file holds */
};

/*
 * Makes the folder if it is missing, locks it, and loads the place if there is
 * one. The path must outlive the place. It fails if another watcher has it.
 */
int	larch_place_open(struct larch_place *, const char *path,
	    struct larch_notice *);

/* The marks stay, so a code for the same account goes on where they are. */
void	larch_place_set_code(struct larch_place *,
	    const struct larch_watch_code *);

/* Forgets every mark and login, as for another account. */
void	larch_place_reset(struct larch_place *);

/*
 * The first returns NULL if there is no such mark. The second adds it, and
 * returns NULL only if there is no room. Adding moves all the marks.
 */
struct larch_mark *larch_place_find(const struct larch_place *,
	    const u_char source[LARCH_HASH_LEN], const u_char [LARCH_ID_LEN]);
struct larch_mark *larch_place_mark(struct larch_place *,
	    const u_char source[LARCH_HASH_LEN], const u_char [LARCH_ID_LEN]);

/* A login may be forgotten, and is then at worst reported again. */
int	larch_place_is_recent(const struct larch_place *,
	    const u_char digest[LARCH_HASH_LEN]);
void	larch_place_remember(struct larch_place *,
	    const u_char digest[LARCH_HASH_LEN]);

/* Atomic and durable. It writes nothing if nothing has changed. */
int	larch_place_save(struct larch_place *);

void	larch_place_close(struct larch_place *);

#endif /* LARCH_DEVICE_WATCH_PLACE_H */

/* SPDX-License-Identifier: ISC */
/*
 * One device as its owner sees it: what the signed documents say, what the log
 * says, and where the two differ. Pure. It holds an archive key, so wipe it.
 */

#ifndef LARCH_DEVICE_OWNED_H
#define LARCH_DEVICE_OWNED_H

#include "larch/device/notice.h"
#include "larch/owner/ledger.h"
#include "larch/owner/owner.h"
#include "larch/wire/account.h"

#define LARCH_OWNED_HIDDEN	0x01	/* the log does not show it */
#define LARCH_OWNED_UNLISTED	0x02	/* the documents do not have it */
#define LARCH_OWNED_MISFIT	0x04	/* its wrap does not fit its A */
#define LARCH_OWNED_ALTERED	0x08	/* the log has other keys or limit */
#define LARCH_OWNED_UNSTOPPED	0x10	/* the log ignores its revocation */

struct larch_owned {
	/* The log's word. A hidden device has only its id and flags here. */
	struct larch_device_info info;
	u_char shown_share[LARCH_POINT_LEN];

	/* The owner's word: its flags and, with LARCH_MEMBER_KEYS, A and X. */
	struct larch_member member;

	struct larch_escrow escrow;	/* its archive key and its label */
	int readable;			/* that archive key is the true one */
	uint32_t faults;
	int foreign;		/* it is unlisted, but another epoch has it */
};

/* Returns NULL if the array has no such device. */
struct larch_owned *larch_owned_find(struct larch_owned *, uint32_t count,
	    const u_char id[LARCH_ID_LEN]);

/*
 * Given "info", "shown_share" and "member", opens the wrap with the first of
 * the owner's keys that fits, and adds to the faults.
 */
void	larch_owned_examine(struct larch_owned *, const struct larch_owner *,
	    size_t nkeys);

/* Puts its faults into words. */
void	larch_owned_warn(const struct larch_owned *, const char *url,
	    struct larch_notice *);

#endif /* LARCH_DEVICE_OWNED_H */

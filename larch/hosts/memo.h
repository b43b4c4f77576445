/* SPDX-License-Identifier: ISC */
/*
 * Remembers which key a host was reached with before it was adopted. Once the
 * configuration names the split key, a later "adopt --retire" has no other way
 * to tell. Each memo is a file in the device's folder "adopted".
 */

#ifndef LARCH_HOSTS_MEMO_H
#define LARCH_HOSTS_MEMO_H

#include "larch/device/device.h"
#include "larch/hosts/settings.h"

struct hosts_memo {
	char fingerprint[64];	/* "" if no key is known */
	uint32_t listed;	/* it was in .ssh/authorized_keys */
};

/*
 * Takes the lock that lets one adopt run at a time, and that guards the memos.
 * Returns a descriptor to close afterwards, or -1 with a notice.
 */
int	hosts_memo_lock(const struct larch_device *, struct larch_notice *);

/* A memo that is missing or damaged is empty, so that no key is retired. */
void	hosts_memo_load(struct hosts_memo *, const struct larch_device *,
	    const struct hosts_settings *);

/* Returns 0, or -1 with a notice. Threads may save different hosts at once. */
int	hosts_memo_save(const struct hosts_memo *, const struct larch_device *,
	    const struct hosts_settings *, struct larch_notice *);

#endif /* LARCH_HOSTS_MEMO_H */

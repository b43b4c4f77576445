/* SPDX-License-Identifier: ISC */
/*
 * What a device remembers, and its encoding. Pure. It holds the device's
 * secrets, so wipe every copy.
 *
 * Older programs may still run on the same folder, and they refuse a state
 * with a later version or more fields. Keep new things in files of their own.
 */

#ifndef LARCH_DEVICE_STATE_H
#define LARCH_DEVICE_STATE_H

#include "larch/owner/code.h"
#include "larch/scheme/dealt/supply.h"
#include "larch/scheme/dealt/sign.h"

/* The log's chain did not continue the one that this device had checked. */
#define LARCH_ALARM_CHAIN	0x01
/* The log held a batch, approved or not, that this device did not make. */
#define LARCH_ALARM_BATCH	0x02

/* What a device knows of one log. */
struct larch_log_view {
	struct larch_log log;
	struct larch_tls_keys pins;
	struct larch_chain chain;	/* as last checked */

	/* These two last until the user acknowledges them. */
	uint64_t foreign;		/* records that we did not send */
	uint32_t alarms;
	uint64_t acknowledged;		/* the count of records at that time */
};

struct larch_state {
	u_char key_seed[LARCH_SEED_LEN];
	u_char archive_key[LARCH_ARCHIVE_KEY_LEN];
	struct larch_enrolment enrolment;
	u_char share[LARCH_POINT_LEN];	/* X */

	struct larch_supply dealt;
};

/*
 * These return 0 or a code of larch/base/error.h. The state file also has room
 * for one view. A failed "get" wipes the state.
 */
int	larch_state_put(struct sshbuf *, const struct larch_state *,
	    const struct larch_log_view *);
int	larch_state_get(struct sshbuf *, struct larch_state *,
	    struct larch_log_view *);

/* A view in a file of its own, with the device's id. It leaves out "log". */
int	larch_view_put(struct sshbuf *, const u_char device[LARCH_ID_LEN],
	    const struct larch_log_view *);
int	larch_view_get(struct sshbuf *, u_char device[LARCH_ID_LEN],
	    struct larch_log_view *);

#endif /* LARCH_DEVICE_STATE_H */

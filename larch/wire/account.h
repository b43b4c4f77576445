/* SPDX-License-Identifier: ISC */
/* What the routes about an account and its devices carry. */

#ifndef LARCH_WIRE_ACCOUNT_H
#define LARCH_WIRE_ACCOUNT_H

#include "larch/record/chain.h"

#define LARCH_DEVICE_ENROLLING	0x01	/* not confirmed yet */
#define LARCH_DEVICE_REVOKED	0x02
#define LARCH_DEVICE_RESTORED	0x04	/* until the owner names it */
#define LARCH_DEVICE_SUSPENDED	0x08	/* its account is */
#define LARCH_DEVICE_FROZEN	0x10	/* until the owner thaws it */

/* Times are 0 for never. */
struct larch_device_info {
	u_char id[LARCH_ID_LEN];
	uint32_t flags;
	uint64_t enrolled, last_used, restored;
	uint32_t hourly_limit;		/* 0 for none */
	uint32_t next, end;		/* usable indexes: next <= i < end */
	struct larch_chain chain;
	u_char commitment[LARCH_COMMITMENT_LEN];
	u_char wrap[LARCH_WRAP_LEN];
	struct {			/* a whole batch that awaits approval */
		uint32_t count;		/* 0 for none */
		u_char digest[LARCH_HASH_LEN];
		uint64_t time;
		u_char address[LARCH_ADDRESS_LEN];
	} pending;
};

void	larch_codec_device_info(struct larch_codec *,
	    struct larch_device_info *);

#endif /* LARCH_WIRE_ACCOUNT_H */

/* SPDX-License-Identifier: ISC */
/* The running hash over a device's records, whatever their kinds. */

#ifndef LARCH_RECORD_CHAIN_H
#define LARCH_RECORD_CHAIN_H

#include "larch/record/record.h"

/* How many records there are, and their hash. All zero at first. */
struct larch_chain {
	uint64_t count;
	u_char head[LARCH_HASH_LEN];
};

/* What the chain takes from a record. It does not say which key was used. */
struct larch_stub {
	u_char digest[LARCH_HASH_LEN];
	u_char index[4];		/* of a dealt record, and else zeros */
	u_char time[8];
	u_char address[LARCH_ADDRESS_LEN];
};

void	larch_stub_make(struct larch_stub *, const struct larch_record *);
void	larch_chain_add_stub(struct larch_chain *, const struct larch_stub *);

/* The record must have its time and address. */
void	larch_chain_add(struct larch_chain *, const struct larch_record *);
int	larch_chain_equal(const struct larch_chain *,
	    const struct larch_chain *);

void	larch_codec_chain(struct larch_codec *, struct larch_chain *);

#endif /* LARCH_RECORD_CHAIN_H */

/* SPDX-License-Identifier: ISC */
/*
 * Why a run ended. A log sends the fault to the carrier as the text of its
 * refusal.
 *
 * A fault names the party whose message was wrong, which is no proof against
 * that party: the carrier may have changed the message, or the log that reports
 * the fault may lie. A check of all parties' values together names nobody.
 */

#ifndef LARCH_RELAY_FAULT_H
#define LARCH_RELAY_FAULT_H

#include "larch/relay/description.h"

#define RUN_NOBODY	RUN_MAX_PARTIES

enum run_fault_kind {
	RUN_NO_FAULT,

	/* These name a party. */
	RUN_BAD_HELLO,
	RUN_MISSING,
	RUN_REPEATED,
	RUN_MISADDRESSED,
	RUN_OTHER_ROUND,
	RUN_BAD_SEAL,
	RUN_MALFORMED,
	RUN_OTHER_SEEDS,
	RUN_OTHER_VIEW,
	RUN_BAD_SHARE,
	RUN_OTHER_TRANSCRIPT,

	/* These name nobody. */
	RUN_OUT_OF_TURN,
	RUN_BAD_OPENING,
	RUN_INCONSISTENT,
	RUN_BAD_NONCE,
	RUN_BAD_INVERSE,
	RUN_BAD_PRODUCT,
	RUN_BAD_SUM,
	RUN_NO_MEMORY,

	RUN_NFAULTS
};

struct run_fault {
	enum run_fault_kind kind;
	uint32_t round;
	uint32_t party;		/* or RUN_NOBODY */
};

/* Sets the kind and the party, and returns -1. */
int	run_blame(struct run_fault *, enum run_fault_kind, uint32_t party);

/* Such as "its message is missing". */
const char *run_fault_reason(enum run_fault_kind);

/* Such as "round 2, log 3: its message is missing". It counts logs from 1. */
void	run_fault_format(char [LARCH_MAX_TEXT + 1], const struct run_fault *);

/* Returns -1 unless the text is that of a fault in this round. */
int	run_fault_parse(struct run_fault *, const char *, uint32_t round);

#endif /* LARCH_RELAY_FAULT_H */

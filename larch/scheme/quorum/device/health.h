/* SPDX-License-Identifier: ISC */
/*
 * What a device remembers of its logs' faults, and which quorum it tries next.
 * Pure. A fault only makes a log the last choice: a login that has no other
 * quorum still asks it.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_HEALTH_H
#define LARCH_SCHEME_QUORUM_DEVICE_HEALTH_H

#include "larch/scheme/quorum/device/supply.h"

/* The numbers are stored. */
enum quorum_fault {
	QUORUM_WELL,
	QUORUM_DOWN,		/* it gave no answer */
	QUORUM_SLOW,		/* it lagged behind the others */
	QUORUM_REFUSING,
	QUORUM_LOCKED,		/* it was restored from a backup */
	QUORUM_ELSEWHERE,	/* it does not serve the device's epoch */
	QUORUM_UNREADY,		/* the device has no set-up with it */
	QUORUM_LYING,
	QUORUM_NFAULTS
};

struct quorum_note {
	uint32_t fault;
	uint32_t told;		/* the user has heard of that fault */
	uint32_t strikes;	/* logins that it has let down in a row */
	uint64_t since, pause;	/* it is not taken back for that long */
	uint32_t documents;	/* its count when the papers were refreshed */
};

/* What one login knows when it picks a quorum. */
struct quorum_choice {
	uint32_t n;
	uint32_t excluded, avoided;	/* masks of logs */
	uint32_t tried, spoilt;		/* a bit for each quorum's mask */
};

void	quorum_note_fields(struct larch_codec *, struct quorum_note *);

/* One word, for tables and JSON. */
const char *quorum_fault_name(enum quorum_fault);

/* Notes a fault. One that let a login down is a strike, which adds a pause. */
void	quorum_note_fault(struct quorum_note *, enum quorum_fault, int strike,
	    uint64_t now);

/* The log has answered a pulse well. Returns 1 if that takes it back. */
int	quorum_note_answered(struct quorum_note *, uint64_t now);

/* The log has helped to make a good signature. */
void	quorum_note_signed(struct quorum_note *);

/*
 * Returns the untried quorum that has a supply, no excluded log, the fewest
 * avoided logs, and then the least in common with the spoilt quorums. Among
 * equals it is always the first, so that one quorum sees a device's every login
 * and counts its hourly limit exactly. Returns 0 if there is none.
 */
uint32_t quorum_choose(const struct quorum_choice *,
	    const struct quorum_supply *);

/*
 * A spoilt quorum disagreed on R0 or gave a bad signature, which does not show
 * who lied. Returns the logs that this leaves once another quorum has signed.
 */
uint32_t quorum_suspects(const struct quorum_choice *, uint32_t signers);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_HEALTH_H */

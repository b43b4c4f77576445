/* SPDX-License-Identifier: ISC */
/*
 * What a run is for, who takes part, and who writes to whom in each round.
 *
 * The logs of a run are its parties. They are numbered from 0: first the
 * epoch's logs in the list's order, and then any dealers that are not among
 * them. A set of parties is a bit mask.
 *
 * The carrier writes the description. Each log must compare it with what it
 * knows before it takes part.
 */

#ifndef LARCH_RELAY_DESCRIPTION_H
#define LARCH_RELAY_DESCRIPTION_H

#include "larch/base/codec.h"
#include "larch/owner/logs.h"

#define RUN_MAX_DEALERS		(LARCH_MAX_LOGS / 2 + 1)
#define RUN_MAX_PARTIES		(LARCH_MAX_LOGS + RUN_MAX_DEALERS)
#define RUN_MAX_BATCH		2048	/* presignatures */
#define RUN_MAX_ROUND		8

#define RUN_BIT(party)		(UINT32_C(1) << (party))
#define RUN_FIRST(count)	(RUN_BIT(count) - 1)

/* Sets "party" to each member of the mask in turn. */
#define RUN_FOREACH(party, mask) \
	for ((party) = 0; (party) < RUN_MAX_PARTIES; (party)++) \
		if ((mask) & RUN_BIT(party))

/* The numbers are on the wire. */
enum run_kind {
	RUN_KEYGEN = 1,
	RUN_PRESIGN = 2,
	RUN_DEAL = 3
};

struct run_description {
	enum run_kind kind;
	u_char device[LARCH_ID_LEN];	/* zero in a dealing */
	u_char epoch[LARCH_HASH_LEN];	/* in a dealing, the new one */
	uint32_t nlogs;
	u_char logs[LARCH_MAX_LOGS][LARCH_HASH_LEN];

	/* The logs that keep a batch, or the dealers' places in the source. */
	uint32_t quorum;
	uint32_t count;			/* of a batch */
	u_char dealers[LARCH_MAX_LOGS][LARCH_HASH_LEN];	/* by those places */
};

/* The functions below take only a description that this accepts. */
int	run_description_valid(const struct run_description *);

/* It refuses a description that is not valid. */
void	run_description_code(struct larch_codec *, struct run_description *);

void	run_description_hash(u_char [LARCH_HASH_LEN],
	    const struct run_description *);

uint32_t run_parties(const struct run_description *);
const u_char *run_party_id(const struct run_description *, uint32_t party);

/* Returns the party with this id, or -1. */
int	run_party_find(const struct run_description *,
	    const u_char id[LARCH_HASH_LEN]);

/*
 * Step 0 takes the hellos. Step r takes the letters of round r, and makes those
 * of round r + 1. The last round's letters hold the transcript.
 */
uint32_t run_last_round(const struct run_description *);

/*
 * The parties that write in a round, each to every other log of the epoch. So a
 * dealer that is no such log is done after step 0, and cannot later split those
 * logs by telling them different things.
 */
uint32_t run_writers(const struct run_description *, uint32_t round);

#endif /* LARCH_RELAY_DESCRIPTION_H */

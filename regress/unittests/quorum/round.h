/* SPDX-License-Identifier: ISC */
/*
 * One signature with a quorum, on presignatures that the test deals itself.
 * Every log has the set-up of live signing's test vectors, which saves making
 * keys. So the tests can also decrypt whatever a log can.
 */

#ifndef REGRESS_UNITTESTS_QUORUM_ROUND_H
#define REGRESS_UNITTESTS_QUORUM_ROUND_H

#include "larch/scheme/quorum/device/query.h"
#include "larch/scheme/quorum/log/answer.h"
#include "regress/unittests/live/world.h"

/* One log's part, with the device's leg for it. */
struct seat {
	struct quorum_presignature presignature;
	struct quorum_pads pads;
	struct quorum_recipe recipe;
	struct quorum_nonce nonce;
	struct quorum_leg leg;
	struct live_query query;
	struct live_checked checked;
	struct quorum_share share;
};

struct round {
	uint32_t quorum;
	struct quorum_place place;
	struct signature s;		/* its claim, rho, pending, r and s */
	struct seat seats[LARCH_MAX_LOGS];
};

#define EACH_MEMBER(i, round) \
	for ((i) = 0; (i) < LARCH_MAX_LOGS; (i)++) \
		if (QUORUM_HAS((round)->quorum, (i)))

extern struct quorum_tables round_tables;
extern struct quorum_prover round_prover;

/* Loads the set-up, and makes both sides' tables. */
void	round_setup(void);

/* A new presignature of world.x. Logs outside the quorum get shares too. */
void	round_deal(struct round *, uint32_t logs, uint32_t quorum);

/* The steps, in order. Those that take a position are for one log. */
void	round_show(struct round *, uint32_t);
const char *round_accept(struct round *, uint32_t);
void	round_claim(struct round *);
const char *round_ask(struct round *, uint32_t);
const char *round_check(struct round *, uint32_t);
void	round_answer(struct round *, uint32_t);
int	round_finish(struct round *);

/* All the steps up to the queries, and then all up to the answers. */
void	round_ask_all(struct round *);
void	round_answer_all(struct round *);

void	test_ahead(void);
void	test_nonce(void);
void	test_rules(void);
void	test_vectors(void);

#endif /* REGRESS_UNITTESTS_QUORUM_ROUND_H */

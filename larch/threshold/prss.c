/* SPDX-License-Identifier: ISC */
/* Sets up the quorums' seeds, and draws shares from them. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/math/shamir.h"
#include "larch/threshold/prss.h"

#define FOREACH_SEED(s, p) \
	for ((s) = (p)->seeds; (s) < (p)->seeds + (p)->count; (s)++)

static uint32_t
first_of(uint32_t quorum)
{
	return __builtin_ctz(quorum);
}

/*
 * A seed's number is shared by the polynomial that is 0 outside its quorum. So
 * this log's share alone, times Lagrange's weight, must give that number.
 */
static void
list_quorums(struct prss *p, const struct run *run)
{
	uint32_t i, quorum, all = RUN_FIRST(run->description.nlogs);
	struct prss_seed *s;

	p->self = run->self;
	p->nlogs = run->description.nlogs;
	for (quorum = 0; quorum <= all; quorum++) {
		if (!(quorum & RUN_BIT(p->self)) ||
		    (uint32_t)__builtin_popcount(quorum) != p->nlogs / 2 + 1)
			continue;
		s = &p->seeds[p->count++];
		s->quorum = quorum;
		shamir_weight(&s->weight, (all & ~quorum) | RUN_BIT(p->self),
		    p->self, 0);
		scalar_invert(&s->weight, &s->weight);
	}
	RUN_FOREACH(i, all & ~RUN_BIT(p->self))
		run_pair_secret(p->pairs[i], run, i, "larch-v2 run zeros");
}

static int
send_seeds(struct prss *p, struct run *run, struct run_turn *t)
{
	struct prss_seed *s;
	uint32_t i;

	FOREACH_SEED(s, p) {
		if (first_of(s->quorum) != p->self)
			continue;
		randombytes_buf(s->seed, sizeof(s->seed));
		RUN_FOREACH(i, s->quorum) {
			if (run_write(run, t->out[i], s->seed,
			    sizeof(s->seed)) != 0)
				return -1;
		}
	}
	return 0;
}

/* What the writer says to the reader of the seeds that both have. */
static void
confirmation(u_char out[HASH_LEN], const struct prss *p, const struct run *run,
    uint32_t writer, uint32_t reader)
{
	const u_char direction[] = { writer, reader };
	uint32_t both = RUN_BIT(writer) | RUN_BIT(reader);
	const struct prss_seed *s;
	struct hash h;

	hash_init(&h, "larch-v2 run seeds");
	hash_string(&h, run->id, sizeof(run->id));
	hash_string(&h, direction, sizeof(direction));
	FOREACH_SEED(s, p) {
		if ((s->quorum & both) == both)
			hash_string(&h, s->seed, sizeof(s->seed));
	}
	hash_final(&h, out);
}

static int
confirm_seeds(struct prss *p, struct run *run, struct run_turn *t)
{
	u_char digest[HASH_LEN];
	struct prss_seed *s;
	uint32_t i;

	FOREACH_SEED(s, p) {
		i = first_of(s->quorum);
		if (sshbuf_get(t->in[i], s->seed, sizeof(s->seed)) != 0)
			return run_blame(&run->fault, RUN_MALFORMED, i);
	}
	RUN_FOREACH(i, RUN_FIRST(p->nlogs)) {
		confirmation(digest, p, run, p->self, i);
		if (run_write(run, t->out[i], digest, sizeof(digest)) != 0)
			return -1;
	}
	return 0;
}

/*
 * A difference is the other log's fault only if no third log sent a seed that
 * the two have. Otherwise that sender could have an honest log take the blame.
 */
static int
blame_difference(const struct prss *p, struct run *run, uint32_t other)
{
	uint32_t both = RUN_BIT(p->self) | RUN_BIT(other);
	const struct prss_seed *s;

	FOREACH_SEED(s, p) {
		if ((s->quorum & both) == both &&
		    !(both & RUN_BIT(first_of(s->quorum))))
			return run_blame(&run->fault, RUN_INCONSISTENT,
			    RUN_NOBODY);
	}
	return run_blame(&run->fault, RUN_OTHER_SEEDS, other);
}

static int
check_confirmations(const struct prss *p, struct run *run, struct run_turn *t)
{
	u_char expected[HASH_LEN], theirs[HASH_LEN];
	uint32_t i;

	RUN_FOREACH(i, RUN_FIRST(p->nlogs)) {
		if (run_read(run, t, i, theirs, sizeof(theirs)) != 0)
			return -1;
		confirmation(expected, p, run, i, p->self);
		if (sodium_memcmp(expected, theirs, sizeof(theirs)) != 0)
			return blame_difference(p, run, i);
	}
	return 0;
}

int
prss_step(struct prss *p, struct run *run, struct run_turn *t)
{
	switch (t->round) {
	case 0:
		list_quorums(p, run);
		return send_seeds(p, run, t);
	case 1:
		return confirm_seeds(p, run, t);
	default:
		return check_confirmations(p, run, t);
	}
}

void
prss_random(struct scalar out[3], const struct prss *p, uint32_t index)
{
	const struct prss_seed *s;
	struct scalar drawn[3];
	size_t i;

	memset(out, 0, sizeof(drawn));
	FOREACH_SEED(s, p) {
		scalar_draw(drawn, s->seed, index);
		for (i = 0; i < 3; i++) {
			scalar_mul(&drawn[i], &drawn[i], &s->weight);
			scalar_add(&out[i], &out[i], &drawn[i]);
		}
	}
	explicit_bzero(drawn, sizeof(drawn));
}

/* Of each pair, one adds what the other subtracts. */
void
prss_zero(struct scalar out[3], const struct prss *p, uint32_t index)
{
	struct scalar drawn[3];
	uint32_t i, other;

	memset(out, 0, sizeof(drawn));
	RUN_FOREACH(other, RUN_FIRST(p->nlogs) & ~RUN_BIT(p->self)) {
		scalar_draw(drawn, p->pairs[other], index);
		for (i = 0; i < 3; i++) {
			if (p->self < other)
				scalar_add(&out[i], &out[i], &drawn[i]);
			else
				scalar_sub(&out[i], &out[i], &drawn[i]);
		}
	}
	explicit_bzero(drawn, sizeof(drawn));
}

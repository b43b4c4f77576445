/* SPDX-License-Identifier: ISC */
/* The rules for avoiding a log, and for taking it back. */

#include "includes.h"

#include "larch/device/round.h"
#include "larch/scheme/quorum/device/health.h"

/* A pause doubles with each strike, up to about four hours. */
#define FIRST_PAUSE	60
#define MAX_DOUBLINGS	8

/* It outweighs any overlap with spoilt quorums. */
#define AVOIDED_WEIGHT	64

void
quorum_note_fields(struct larch_codec *c, struct quorum_note *note)
{
	larch_codec_range(c, &note->fault, 0, QUORUM_NFAULTS - 1);
	larch_codec_range(c, &note->told, 0, 1);
	larch_codec_range(c, &note->strikes, 0, MAX_DOUBLINGS + 1);
	larch_codec_u64(c, &note->since);
	larch_codec_u64(c, &note->pause);
	larch_codec_u32(c, &note->documents);
}

const char *
quorum_fault_name(enum quorum_fault fault)
{
	static const char *const names[QUORUM_NFAULTS] = {
		[QUORUM_WELL] = "ok", [QUORUM_DOWN] = "down",
		[QUORUM_SLOW] = "slow", [QUORUM_REFUSING] = "refusing",
		[QUORUM_LOCKED] = "locked", [QUORUM_ELSEWHERE] = "behind",
		[QUORUM_UNREADY] = "unready", [QUORUM_LYING] = "suspect"
	};

	return names[fault];
}

void
quorum_note_fault(struct quorum_note *note, enum quorum_fault fault, int strike,
    uint64_t now)
{
	/* Down, hung and slow are one outage, however many logins meet it. */
	int fresh = note->fault == QUORUM_WELL ||
	    (fault != note->fault && fault > QUORUM_SLOW);

	note->fault = fault;
	if (fresh)
		note->told = 0;
	if (!fresh || !strike)
		return;
	if (note->strikes <= MAX_DOUBLINGS)
		note->strikes++;
	note->since = now;
	/* A log may answer every pulse and fail every login. */
	note->pause = note->strikes == 1 && fault != QUORUM_LYING ? 0 :
	    (uint64_t)FIRST_PAUSE << (note->strikes - 1);
}

int
quorum_note_answered(struct quorum_note *note, uint64_t now)
{
	/* If the clock went back, the difference wraps and the pause ends. */
	if (note->fault == QUORUM_WELL || now - note->since < note->pause)
		return 0;
	note->fault = QUORUM_WELL;
	return 1;
}

void
quorum_note_signed(struct quorum_note *note)
{
	*note = (struct quorum_note){ .documents = note->documents };
}

static uint32_t
demerits(const struct quorum_choice *c, uint32_t quorum)
{
	uint32_t other;
	uint32_t sum = AVOIDED_WEIGHT * larch_count_logs(quorum & c->avoided);

	QUORUM_EACH(other, c->n) {
		if (c->spoilt & LARCH_BIT(other))
			sum += larch_count_logs(quorum & other);
	}
	return sum;
}

uint32_t
quorum_choose(const struct quorum_choice *c, const struct quorum_supply *supply)
{
	uint32_t quorum, best = 0;

	QUORUM_EACH(quorum, c->n) {
		if (!(c->tried & LARCH_BIT(quorum)) &&
		    !(quorum & c->excluded) &&
		    quorum_supply_left(supply, quorum) != 0 &&
		    (best == 0 || demerits(c, quorum) < demerits(c, best)))
			best = quorum;
	}
	return best;
}

uint32_t
quorum_suspects(const struct quorum_choice *c, uint32_t signers)
{
	uint32_t quorum, in_any = 0, in_all = ~signers;

	QUORUM_EACH(quorum, c->n) {
		if (c->spoilt & LARCH_BIT(quorum)) {
			in_any |= quorum & ~signers;
			in_all &= quorum;
		}
	}
	return (in_any & in_all) != 0 ? in_all : in_any;
}

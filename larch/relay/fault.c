/* SPDX-License-Identifier: ISC */
/* Puts a run's faults into words, and reads those words back. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/relay/fault.h"

/* These words are on the wire. */
static const char * const reasons[RUN_NFAULTS] = {
	[RUN_NO_FAULT] = "nothing is wrong",
	[RUN_BAD_HELLO] = "its hello is not valid for this run",
	[RUN_MISSING] = "its message is missing",
	[RUN_REPEATED] = "its message is repeated",
	[RUN_MISADDRESSED] = "its message is misaddressed",
	[RUN_OTHER_ROUND] = "its message is of another round",
	[RUN_BAD_SEAL] = "its message does not open",
	[RUN_MALFORMED] = "its message is malformed",
	[RUN_OTHER_SEEDS] = "it has other seeds",
	[RUN_OTHER_VIEW] = "it has seen other values",
	[RUN_BAD_SHARE] = "its share does not fit its commitments",
	[RUN_OTHER_TRANSCRIPT] = "it has another transcript",
	[RUN_OUT_OF_TURN] = "the step is repeated or out of turn",
	[RUN_BAD_OPENING] = "the opened values are malformed",
	[RUN_INCONSISTENT] = "the logs' shares are inconsistent",
	[RUN_BAD_NONCE] = "a nonce does not fit its shares",
	[RUN_BAD_INVERSE] = "the inverse of a nonce is wrong",
	[RUN_BAD_PRODUCT] = "a product with the key is wrong",
	[RUN_BAD_SUM] = "the dealers' shares do not add up to the key",
	[RUN_NO_MEMORY] = "out of memory",
};

int
run_blame(struct run_fault *f, enum run_fault_kind kind, uint32_t party)
{
	f->kind = kind;
	f->party = party;
	return -1;
}

const char *
run_fault_reason(enum run_fault_kind kind)
{
	return reasons[kind];
}

void
run_fault_format(char text[LARCH_MAX_TEXT + 1], const struct run_fault *f)
{
	if (f->party == RUN_NOBODY)
		snprintf(text, LARCH_MAX_TEXT + 1, "round %u: %s", f->round,
		    reasons[f->kind]);
	else
		snprintf(text, LARCH_MAX_TEXT + 1, "round %u, log %u: %s",
		    f->round, f->party + 1, reasons[f->kind]);
}

/* There are few faults, so it tries them all. */
int
run_fault_parse(struct run_fault *out, const char *text, uint32_t round)
{
	struct run_fault f = { .round = round };
	char expected[LARCH_MAX_TEXT + 1];

	for (f.kind = RUN_BAD_HELLO; f.kind < RUN_NFAULTS; f.kind++) {
		f.party = f.kind < RUN_OUT_OF_TURN ? 0 : RUN_NOBODY;
		do {
			run_fault_format(expected, &f);
			if (strcmp(text, expected) == 0) {
				*out = f;
				return 0;
			}
		} while (++f.party < RUN_NOBODY);
	}
	return -1;
}

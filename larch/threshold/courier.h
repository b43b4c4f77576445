/* SPDX-License-Identifier: ISC */
/*
 * The carrier's side of a run, without the network. It sorts the logs' letters,
 * and adds up their parts of each opening. It sees nothing secret.
 *
 * The logs do not rely on its checks. They are there so that a malformed answer
 * is laid to the log that sent it, and not to the one that would get it.
 */

#ifndef LARCH_THRESHOLD_COURIER_H
#define LARCH_THRESHOLD_COURIER_H

#include "larch/relay/run.h"

/* Set the first two fields, with a hello for each party, and zero the rest. */
struct courier {
	struct run_description description;
	struct run_hello hellos[RUN_MAX_PARTIES];

	uint32_t round;			/* of the next step */
	struct run_fault fault;

	/* Private. */
	struct run_output last[RUN_MAX_PARTIES];
	struct sshbuf *opened;
};

/* The parties that take the next step. There are none after the last. */
uint32_t courier_parties(const struct courier *);

/* The input borrows the courier's buffers, until courier_advance(). */
void	courier_input(const struct courier *, uint32_t party,
	    struct run_input *);

/*
 * Takes over the step's outputs, by party, and leaves them empty. Returns 0, or
 * -1 with the fault set.
 */
int	courier_advance(struct courier *, struct run_output [RUN_MAX_PARTIES])
	    __attribute__((warn_unused_result));

void	courier_clear(struct courier *);

#endif /* LARCH_THRESHOLD_COURIER_H */

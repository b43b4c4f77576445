/* SPDX-License-Identifier: ISC */
/*
 * Says whether a stop, a limit or a switch is complete, from a survey that has
 * just been run. Pure.
 *
 * It is complete only if every log of every list that matters, switched or not,
 * has answered for it. Unless it is, the notice names each log that has not,
 * and says why and what that leaves open. The notice names write-offs in any
 * case. These functions return 1 if it is complete, and otherwise 0.
 */

#ifndef LARCH_DEVICE_COMPLETION_H
#define LARCH_DEVICE_COMPLETION_H

#include "larch/device/survey.h"

struct larch_completion {
	u_int confirmed;	/* positions in the anchor's list, as a mask */
	int in_force;		/* those are a quorum */
	int only_leavers;	/* all that is missing is answers from logs */
				/* that the anchor does not name */
	uint32_t others;	/* of a switch: epochs that a log still holds */
};

int	larch_completion_of_revocation(struct larch_completion *,
	    const struct larch_survey *, const u_char device[LARCH_ID_LEN],
	    struct larch_notice *);

int	larch_completion_of_freeze(struct larch_completion *,
	    const struct larch_survey *, const u_char device[LARCH_ID_LEN],
	    struct larch_notice *);

/* The limit is the one that the device has in the anchor. */
int	larch_completion_of_limit(struct larch_completion *,
	    const struct larch_survey *, const u_char device[LARCH_ID_LEN],
	    struct larch_notice *);

/* The anchor must serve at all its logs, with every other epoch gone. */
int	larch_completion_of_switch(struct larch_completion *,
	    const struct larch_survey *, struct larch_notice *);

#endif /* LARCH_DEVICE_COMPLETION_H */

/* SPDX-License-Identifier: ISC */
/*
 * One round of a run, in which each log shows the others its share of a secret
 * times a point. Its letter also has a hash of what it has seen so far. Both
 * functions fail as a protocol does: see relay/run.h.
 */

#ifndef LARCH_THRESHOLD_POWOPEN_H
#define LARCH_THRESHOLD_POWOPEN_H

#include "larch/relay/run.h"

int	powopen_send(struct run *, struct run_turn *,
	    const u_char view[LARCH_HASH_LEN],
	    const u_char point[LARCH_POINT_LEN])
	    __attribute__((warn_unused_result));

/* Gives the secret times that point, if all views and shares agree. */
int	powopen_receive(struct run *, struct run_turn *,
	    const u_char view[LARCH_HASH_LEN], u_char point[LARCH_POINT_LEN])
	    __attribute__((warn_unused_result));

/*
 * Passes on the result of an operation on the curve. A failure becomes the
 * fault that is given, unless memory ran out.
 */
int	powopen_check(struct run *, int result, enum run_fault_kind,
	    uint32_t party) __attribute__((warn_unused_result));

#endif /* LARCH_THRESHOLD_POWOPEN_H */

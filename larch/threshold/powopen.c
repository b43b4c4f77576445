/* SPDX-License-Identifier: ISC */
/* Opens a shared secret in the exponent, in one round of a run. */

#include "includes.h"

#include <string.h>

#include "larch/math/curve-many.h"
#include "larch/math/shamir.h"
#include "larch/threshold/powopen.h"

struct letter {
	u_char view[LARCH_HASH_LEN];
	u_char point[LARCH_POINT_LEN];
};

int
powopen_check(struct run *run, int r, enum run_fault_kind kind, uint32_t party)
{
	if (r == SSH_ERR_ALLOC_FAIL)
		return run_blame(&run->fault, RUN_NO_MEMORY, RUN_NOBODY);
	return r == 0 ? 0 : run_blame(&run->fault, kind, party);
}

int
powopen_send(struct run *run, struct run_turn *t,
    const u_char view[LARCH_HASH_LEN], const u_char point[LARCH_POINT_LEN])
{
	struct letter l;

	memcpy(l.view, view, sizeof(l.view));
	memcpy(l.point, point, sizeof(l.point));
	return run_write_all(run, t, &l, sizeof(l));
}

int
powopen_receive(struct run *run, struct run_turn *t,
    const u_char view[LARCH_HASH_LEN], u_char point[LARCH_POINT_LEN])
{
	u_char points[LARCH_MAX_LOGS * LARCH_POINT_LEN];
	uint32_t i, n = run->description.nlogs;
	struct letter l;

	for (i = 0; i < n; i++) {
		if (run_read(run, t, i, &l, sizeof(l)) != 0)
			return -1;
		if (memcmp(l.view, view, sizeof(l.view)) != 0)
			return run_blame(&run->fault, RUN_OTHER_VIEW, i);
		if (powopen_check(run, curve_check_all(l.point, 1),
		    RUN_MALFORMED, i) != 0)
			return -1;
		memcpy(points + i * sizeof(l.point), l.point, sizeof(l.point));
	}
	return powopen_check(run, shamir_open_point(point, points, n),
	    RUN_INCONSISTENT, RUN_NOBODY);
}

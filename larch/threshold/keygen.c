/* SPDX-License-Identifier: ISC */
/* One log's side of key generation. */

#include "includes.h"

#include <string.h>

#include "larch/math/curve-many.h"
#include "larch/threshold/keygen.h"
#include "larch/threshold/powopen.h"

static int
show_share(struct keygen *k, struct run *run, struct run_turn *t)
{
	u_char point[LARCH_POINT_LEN];
	struct scalar drawn[3];
	int r;

	prss_random(drawn, &k->prss, 0);
	scalar_store(k->share, &drawn[0]);
	r = curve_mul_each(point, drawn, 1);
	explicit_bzero(drawn, sizeof(drawn));
	explicit_bzero(&k->prss, sizeof(k->prss));
	if (powopen_check(run, r, RUN_INCONSISTENT, RUN_NOBODY) != 0)
		return -1;
	return powopen_send(run, t, run->id, point);
}

int
keygen_step(void *state, struct run *run, struct run_turn *t)
{
	struct keygen *k = state;

	if (t->round <= PRSS_READY) {
		if (prss_step(&k->prss, run, t) != 0)
			return -1;
		return t->round == PRSS_READY ? show_share(k, run, t) : 0;
	}
	if (powopen_receive(run, t, run->id, k->point) != 0)
		return -1;
	larch_derive(run->transcript, sizeof(run->transcript),
	    "larch-v2 keygen", run->id, sizeof(run->id), k->point,
	    sizeof(k->point));
	return 0;
}

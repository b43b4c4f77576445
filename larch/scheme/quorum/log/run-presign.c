/* SPDX-License-Identifier: ISC */
/* Presigning at a log, which keeps the batch only if it is in the quorum. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/scheme/quorum/log/run-kind.h"
#include "larch/scheme/quorum/log/store.h"
#include "larch/threshold/presign.h"

_Static_assert(RUN_MAX_BATCH <= QUORUM_MAX_BATCH, "any batch can be stored");

static int
find_device(struct call *c, const struct run_description *d, int lock)
{
	int r = 0;

	if (larch_route_signer(c->request.route) == LARCH_BY_OWNER)
		r = store_device_of(c->store, c->account.number, d->device,
		    lock, &c->device);
	else if (memcmp(d->device, c->device.info.id, sizeof(d->device)) != 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "a device may make presignatures only for itself");
	return r != DB_NO_ROW ? r : call_refuse(c, LARCH_ERR_NOT_FOUND,
	    "this account has no such device");
}

static int
keeps(const struct run_description *d, uint32_t position)
{
	return (d->quorum & RUN_BIT(position)) != 0;
}

/* The share may be NULL. */
static int
check(struct call *c, const struct run_description *d, int lock,
    struct holding *h, u_char share[LARCH_SCALAR_LEN])
{
	int r, fits;

	if ((r = find_device(c, d, lock)) != 0 ||
	    (r = holding_for_presigning(c, d->epoch, h, share)) != 0 ||
	    (r = quorum_run_require_logs(c, d, &h->logs)) != 0 ||
	    !keeps(d, h->position) ||
	    (r = quorum_batch_fits(c->store, &c->device, d->count,
	    c->service->limits.presignatures, &fits)) != 0)
		return r;
	return fits ? 0 : call_refuse(c, LARCH_ERR_QUOTA,
	    "a device may have %u presignatures, in %d batches",
	    c->service->limits.presignatures, QUORUM_MAX_BATCHES);
}

static int
begin(struct call *c, const struct run_description *d, void **state,
    u_int *work)
{
	u_char share[LARCH_SCALAR_LEN];
	struct holding h;
	int r;

	if ((r = check(c, d, 0, &h, share)) == 0 &&
	    (*state = presign_new(d->count, share, h.point)) == NULL)
		r = call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	explicit_bzero(share, sizeof(share));
	*work = d->count;
	return r;
}

static void
make_batch(struct quorum_batch *b, struct quorum_presignature *items,
    const struct run *run, const struct presign *p)
{
	const struct run_description *d = &run->description;
	uint32_t i;

	*b = (struct quorum_batch){
		.pads = { .quorum = d->quorum, .position = run->self },
		.count = d->count, .presignatures = items
	};
	memcpy(b->id, run->id, sizeof(b->id));
	memcpy(b->epoch, d->epoch, sizeof(b->epoch));
	RUN_FOREACH(i, d->quorum & ~RUN_BIT(run->self))
		run_pair_secret(b->pads.key[i], run, i, "larch-v2 run pads");
	for (i = 0; i < d->count; i++)
		presign_get(p, i, items[i].r0, &items[i].kappa,
		    &items[i].sigma);
}

static int
install(struct call *c, const struct run *run, void *state,
    struct larch_run_answer *answer)
{
	const struct run_description *d = &run->description;
	struct quorum_presignature *items;
	struct quorum_batch batch;
	struct holding h;
	int r;

	if (!keeps(d, run->self))
		return 0;
	if ((items = sodium_allocarray(d->count, sizeof(*items))) == NULL)
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	make_batch(&batch, items, run, state);
	if ((r = call_begin(c)) == 0 && (r = check(c, d, 1, &h, NULL)) == 0)
		r = quorum_batch_add(c->store, &c->device, &batch);
	r = store_end(c->store, r);
	explicit_bzero(&batch, sizeof(batch));
	sodium_free(items);
	return r;
}

static void
free_state(void *state)
{
	presign_free(state);
}

const struct quorum_run_kind quorum_run_presign = {
	.protocol = presign_step,
	.begin = begin,
	.install = install,
	.free = free_state,
};

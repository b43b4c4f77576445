/* SPDX-License-Identifier: ISC */
/* A dealing at a log: the shares that it gives out, and those that it takes. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/scheme/quorum/log/run-kind.h"
#include "larch/threshold/reshare.h"

/* Checking one device's shares costs about as much as so many presignatures. */
#define WORK_A_MEMBER	4

struct dealing {
	struct holding_deal deal;	/* its shares are zero between steps */
	struct reshare *reshare;
	struct larch_shift shift;	/* if the list has an heir */
};

static int
is_dealer(const struct call *c, const struct run_description *d)
{
	int self = run_party_find(d, c->store->keyring->log_id);

	return self >= 0 && (run_writers(d, 1) & RUN_BIT(self)) != 0;
}

/* Receivers check this too, as a dealer's place decides its weight. */
static int
require_dealers(struct call *c, const struct run_description *d,
    const struct larch_log_ids *source)
{
	int fits = (uint32_t)__builtin_popcount(d->quorum) ==
	    source->count / 2 + 1;
	uint32_t i;

	RUN_FOREACH(i, d->quorum) {
		fits = fits && i < source->count &&
		    memcmp(d->dealers[i], source->id[i], LARCH_HASH_LEN) == 0;
	}
	return fits ? 0 : call_refuse(c, LARCH_ERR_CONFLICT,
	    "the dealers are not a quorum of the epoch that is dealt from");
}

/* A receiver needs its share of the shift just if the list has an heir. */
static int
take_shift(struct call *c, struct dealing *s)
{
	const struct holding_deal *deal = &s->deal;
	int position = larch_log_ids_find(&deal->to, c->store->keyring->log_id);

	if ((c->request.route == LARCH_OWNER_RUN_REPLACE) !=
	    (deal->heir != NULL && position != -1))
		return call_refuse(c, LARCH_ERR_CONFLICT, "a dealing has a "
		    "shift only, and always, if its list replaces a device");
	if (c->request.route != LARCH_OWNER_RUN_REPLACE)
		return 0;
	s->shift = larch_run_begin_of(&c->request)->shift;
	if (larch_shift_check(&s->shift, deal->to.count, position,
	    deal->heir->point, deal->heir_point) != 0)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "the shift does not lead to the new X");
	return 0;
}

static int
begin(struct call *c, const struct run_description *d, void **state,
    u_int *work)
{
	struct holding_member *m;
	struct reshare_key *key;
	struct dealing *s;
	uint32_t i;
	int r;

	if (larch_route_signer(c->request.route) != LARCH_BY_OWNER)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "only the owner may carry a dealing");
	*state = s = xcalloc(1, sizeof(*s));
	if ((r = holding_deal_begin(c, d->epoch, is_dealer(c, d),
	    &s->deal)) != 0 ||
	    (r = quorum_run_require_logs(c, d, &s->deal.to)) != 0 ||
	    (r = require_dealers(c, d, &s->deal.from)) != 0 ||
	    (r = take_shift(c, s)) != 0)
		return r;
	if ((s->reshare = reshare_new(s->deal.count)) == NULL)
		return call_refuse(c, LARCH_ERR_BUSY, "out of memory");
	for (i = 0; i < s->deal.count; i++) {
		m = &s->deal.members[i];
		key = &s->reshare->keys[i];
		memcpy(key->point, m->point, sizeof(key->point));
		memcpy(key->share, m->share, sizeof(key->share));
		explicit_bzero(m->share, sizeof(m->share));
	}
	*work = s->deal.count * WORK_A_MEMBER;
	return 0;
}

/* The transcript shows that every log had the same commitments to a shift. */
static int
step(void *state, struct run *run, struct run_turn *t)
{
	struct dealing *s = state;
	u_char dealt[LARCH_HASH_LEN];

	if (reshare_step(s->reshare, run, t) != 0)
		return -1;
	if (t->round != 0 && s->deal.heir != NULL) {
		memcpy(dealt, run->transcript, sizeof(dealt));
		larch_derive(run->transcript, sizeof(run->transcript),
		    "larch-v2 shifted dealing", dealt, sizeof(dealt),
		    (u_char *)s->shift.commitments,
		    s->shift.nterms * LARCH_POINT_LEN);
	}
	return 0;
}

static int
release(struct call *c, const struct run *run)
{
	if (!is_dealer(c, &run->description))
		return 0;
	return holding_deal_release(c, run->description.epoch);
}

static int
install(struct call *c, const struct run *run, void *state,
    struct larch_run_answer *answer)
{
	struct dealing *s = state;
	uint32_t i;
	int r;

	for (i = 0; i < s->deal.count; i++)
		memcpy(s->deal.members[i].share, s->reshare->keys[i].share,
		    LARCH_SCALAR_LEN);
	if (s->deal.heir != NULL)
		larch_shift_apply(s->deal.heir->share, &s->shift);
	if ((r = holding_deal_install(c, &s->deal, run->transcript)) != 0)
		return r;
	larch_acknowledgement_make(&answer->acknowledgement, s->deal.list,
	    run->transcript, &c->store->keyring->identity);
	return 0;
}

static void
free_state(void *state)
{
	struct dealing *s = state;

	if (s == NULL)
		return;
	holding_deal_clear(&s->deal);
	reshare_free(s->reshare);
	freezero(s, sizeof(*s));
}

const struct quorum_run_kind quorum_run_deal = {
	.protocol = step,
	.begin = begin,
	.release = release,
	.install = install,
	.free = free_state,
};

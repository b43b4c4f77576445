/* SPDX-License-Identifier: ISC */
/* The thief's own prover for live signatures. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "log.h"
#include "xmalloc.h"

#include "larch/math/curve.h"
#include "larch/record/point.h"
#include "larch/scheme/live/device/files.h"
#include "regress/misc/larch-thief/live.h"

struct live_thief *
steal_live(const char *home, const char *url)
{
	struct live_thief *t = xcalloc(1, sizeof(*t));
	const struct larch_state *state;
	u_char archive[LARCH_POINT_LEN];

	t->thief = steal_state(home, url);
	t->client = &t->thief->device.links[0].client;
	state = &t->thief->device.state;
	live_link_pair(&t->pair, t->thief->device.links);
	REQUIRE(larch_archive_point(archive, state->archive_key) == 0);
	live_signer_init(&t->signer, &t->pair, archive, state->share);
	REQUIRE(live_public_load(&t->public, t->thief->device.links) == 0);
	live_tables_make(&t->tables, &t->public);
	return t;
}

int
live_send(struct live_thief *t, const struct larch_request *req,
    struct larch_reply *rep)
{
	t->client->key = &t->thief->device.key;
	return larch_exchange(t->client, req, rep) != 0 ? NO_REPLY :
	    (int)rep->error;
}

int
live_fetch_nonce(struct live_thief *t, u_char r0[LARCH_POINT_LEN])
{
	struct larch_request req = { .route = LARCH_LIVE_NONCE };
	struct larch_reply rep;
	int error;

	memcpy(larch_live_setup_of(&req)->hash, t->public.context, HASH_LEN);
	error = live_send(t, &req, &rep);
	memcpy(r0, larch_live_nonce_of(&rep)->r0, LARCH_POINT_LEN);
	return error;
}

int
attempt_send(struct live_thief *t, struct attempt *a)
{
	return live_send(t, &a->req, &a->reply);
}

void
attempt_record(struct attempt *a, const struct scalar *y)
{
	struct larch_record record;

	REQUIRE(larch_record_encrypt(&record, &a->rho, a->signer.archive,
	    y) == 0);
	memcpy(a->claim->c1, record.live.c1, sizeof(a->claim->c1));
	memcpy(a->claim->c2, record.live.c2, sizeof(a->claim->c2));
}

void
attempt_begin(struct attempt *a, const struct live_thief *t,
    const u_char r0[LARCH_POINT_LEN])
{
	memset(a, 0, sizeof(*a));
	a->req.route = LARCH_LIVE_SIGN;
	a->claim = &larch_live_sign_of(&a->req)->claim;
	a->query = &larch_live_sign_of(&a->req)->query;
	a->signer = t->signer;
	memcpy(a->r0, r0, sizeof(a->r0));
	scalar_load(&a->y, t->thief->y);
	scalar_random(&a->k1);
	REQUIRE(CURVE_SUM(a->claim->r1, { &a->k1, r0 }) == 0);
	arc4random_buf(a->claim->h, sizeof(a->claim->h));
	attempt_record(a, &a->y);
}

/* As live_statement_fault(), but it takes a digest of zero. */
static void
state_claim(struct live_statement *st, const struct attempt *a)
{
	u_char nonce[LARCH_POINT_LEN];
	struct scalar s;
	struct hash h;

	hash_init(&h, "larch-v2 mu");
	hash_string(&h, &a->signer, sizeof(a->signer));
	hash_string(&h, a->claim, sizeof(*a->claim));
	hash_string(&h, a->r0, sizeof(a->r0));
	hash_final(&h, st->mu);
	scalar_load(&s, st->mu);
	REQUIRE(CURVE_SUM(nonce, { &s, a->claim->r1 }) == 0);
	scalar_load(&st->r, nonce + 1);
	scalar_invert(&st->shift, &st->r);
	scalar_load(&s, a->claim->h);
	scalar_mul(&st->shift, &st->shift, &s);
	REQUIRE(curve_mul(st->shifted, &st->shift, &scalar_one,
	    a->claim->c2) == 0);
	memcpy(st->c1, a->claim->c1, sizeof(st->c1));
	memcpy(st->archive, a->signer.archive, sizeof(st->archive));
}

void
attempt_prove(struct attempt *a, const struct live_thief *t)
{
	struct live_statement *st = &a->pending.statement;
	struct scalar v, s, w, w_mask;
	struct live_draft d;
	struct big u;

	state_claim(st, a);
	live_draft_make(&d, &t->public, &t->tables);
	big_to_scalar(&v, &d.v);
	scalar_add(&s, &a->y, &st->shift);
	scalar_mul(&s, &s, &v);
	big_pad_scalar(&u, &s, LIVE_U_BITS - 8 * LARCH_SCALAR_LEN);
	live_draft_complete(a->query, &d, &u);
	scalar_mul(&w, &v, &a->rho);
	scalar_random(&w_mask);
	REQUIRE(live_link(&d.opening, st, &d.alpha, &d.v_mask, &w_mask) == 0);
	live_challenge(a->query->e, t->public.context, st, a->query,
	    &d.opening);
	live_draft_respond(a->query, &d, &u, &w, &w_mask);

	scalar_load(&s, st->mu);
	scalar_mul(&s, &s, &v);
	scalar_mul(&s, &s, &a->k1);
	scalar_invert(&s, &s);
	scalar_mul(&a->pending.factor, &s, &st->r);
	memcpy(a->pending.h, a->claim->h, sizeof(a->pending.h));
	REQUIRE(curve_mul(a->pending.public, &a->y, &scalar_one,
	    t->signer.share) == 0);
}

int
attempt_completes(const struct attempt *a)
{
	u_char r[LARCH_SCALAR_LEN], s[LARCH_SCALAR_LEN];

	return live_query_finish(r, s, &a->pending,
	    larch_live_answer_of(&a->reply)->p) == 0;
}

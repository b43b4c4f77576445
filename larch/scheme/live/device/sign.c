/* SPDX-License-Identifier: ISC */
/* The live scheme's row on the device: a nonce, a query, and no lock. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/entries.h"
#include "larch/device/login.h"
#include "larch/device/papers.h"
#include "larch/device/usage.h"
#include "larch/math/curve.h"
#include "larch/record/point.h"
#include "larch/scheme/live/device/drafter.h"
#include "larch/scheme/live/device/files.h"
#include "larch/scheme/live/device/pairing.h"
#include "larch/scheme/live/device/repair.h"
#include "larch/scheme/live/device/sign.h"
#include "larch/scheme/live/message.h"

/* Each query that gets no answer may still leave a record. */
#define MAX_QUERIES	4

struct work {
	struct live_public public;
	struct live_signer signer;
	struct larch_archive archive;
	u_char key[LARCH_POINT_LEN];	/* the public key */
	struct scalar y;

	/* These are made anew for each query. */
	struct live_drafter drafter;
	struct scalar rho;
	struct live_pending pending;
	struct larch_record record;
	struct larch_reply rep;
};

static int
public_key(u_char key[LARCH_POINT_LEN], const struct larch_login *l)
{
	struct scalar y;
	int r;

	scalar_load(&y, l->handle.y);
	r = curve_mul(key, &y, &scalar_one, l->device.state.share);
	explicit_bzero(&y, sizeof(y));
	return r;
}

static uint32_t
live_left(const struct larch_device *d)
{
	return larch_live_is_set_up(d->links) ? LARCH_UNLIMITED : 0;
}

static int
live_suits(struct larch_login *l)
{
	struct larch_notice before = *l->device.notice;
	struct larch_entries entries;
	u_char key[LARCH_POINT_LEN];
	int r;

	r = larch_entries_load(&entries, &l->device) == 0 &&
	    public_key(key, l) == 0 &&
	    larch_entries_find(&entries, key) != NULL;
	free(entries.kept);
	*l->device.notice = before;
	return r;
}

static void
live_warn(struct larch_device *d)
{
	if (larch_device_left(d) == 0)
		larch_warn(d->notice, "After \"ssh-larch upgrade --owner\" "
		    "this device will sign live, and never run out.");
}

/* Returns 1 if the owner has let this device sign live, else 0, or -1. */
static int
is_upgraded(struct larch_device *d)
{
	struct larch_papers papers = { 0 };
	int r;

	if (larch_device_has(d, LIVE_PUBLIC_FILE))
		return 1;
	if ((r = larch_papers_load(&papers, d)) == 0)
		r = papers.seat != NULL &&
		    (papers.seat->member.flags & LARCH_MEMBER_LIVE) != 0;
	larch_papers_clear(&papers);
	return r;
}

static int
set_up_again(struct larch_device *d, struct work *w, const u_char *stale)
{
	int r;

	if (live_repair_set_up(d, stale) != 0)
		return -1;
	if ((r = live_public_load(&w->public, d->links)) != 0)
		return larch_device_unreadable(d, LIVE_PUBLIC_FILE, r);
	return 0;
}

/* Returns as "begin" does. */
static int
load_set_up(struct larch_login *l)
{
	struct larch_device *d = &l->device;
	struct work *w = l->work;
	int r;

	if ((r = live_public_load(&w->public, d->links)) == 0)
		return 0;
	if (r == LARCH_E_VERSION || r == SSH_ERR_KEY_BAD_PERMISSIONS)
		return larch_device_unreadable(d, LIVE_PUBLIC_FILE, r);
	if ((r = is_upgraded(d)) != 0)
		return r == 1 ? set_up_again(d, w, NULL) : -1;
	if (l->handle.type != LARCH_KEY_ECDSA)
		return LARCH_SCHEME_EMPTY;
	return larch_fail(d->notice, "A plain key signs only live, which this "
	    "device cannot do yet. Run \"ssh-larch upgrade --owner\".");
}

static int
derive_keys(struct larch_login *l)
{
	struct larch_device *d = &l->device;
	const struct larch_state *s = &d->state;
	struct work *w = l->work;
	u_char archive[LARCH_POINT_LEN];
	struct live_pair pair;
	int r;

	if ((r = public_key(w->key, l)) != 0 ||
	    (r = larch_archive_point(archive, s->archive_key)) != 0 ||
	    (r = larch_archive_init(&w->archive, s->archive_key,
	    s->enrolment.device)) != 0)
		return larch_fail(d->notice, "Cannot use this key's share: %s.",
		    larch_err(r));
	scalar_load(&w->y, l->handle.y);
	live_link_pair(&pair, d->links);
	live_signer_init(&w->signer, &pair, archive, s->share);
	return 0;
}

/* Makes a new draft, and leaves a nonce or a refusal in the reply. */
static int
fetch_nonce(struct larch_device *d, struct work *w)
{
	struct larch_request req = { .route = LARCH_LIVE_NONCE };
	int r;

	memcpy(larch_live_setup_of(&req)->hash, w->public.context,
	    sizeof(w->public.context));
	if ((r = live_drafter_start(&w->drafter, &w->public, d->dir)) != 0)
		return larch_fail(d->notice, "Cannot start a thread: %s.",
		    strerror(r));
	r = larch_exchange(&d->links[0].client, &req, &w->rep);
	live_drafter_wait(&w->drafter);
	return r;
}

static int
make_query(struct larch_login *l, struct larch_live_sign *sign,
    const u_char r0[LARCH_POINT_LEN])
{
	struct larch_device *d = &l->device;
	struct live_claim *claim = &sign->claim;
	struct work *w = l->work;
	const char *fault;
	int r;

	if (!curve_is_point(r0))
		return larch_fail(d->notice, "The log at %s sent a nonce R0 "
		    "that is not a point, so nothing was signed. It is faulty "
		    "or dishonest: tell its operator.",
		    d->links[0].view.log.url);
	if ((r = larch_record_encrypt(&w->record, &w->rho, w->signer.archive,
	    &w->y)) != 0)
		return larch_fail(d->notice, "Cannot make the record: %s.",
		    larch_err(r));
	larch_note_seal(&w->archive, &w->record, &l->note);
	memcpy(claim->c1, w->record.live.c1, sizeof(claim->c1));
	memcpy(claim->c2, w->record.live.c2, sizeof(claim->c2));
	memcpy(claim->note, w->record.note, sizeof(claim->note));
	memcpy(claim->h, l->digest, sizeof(claim->h));
	if ((fault = live_query_make(&sign->query, claim, &w->pending,
	    &w->drafter.draft, &w->signer, r0, &w->y, &w->rho)) != NULL)
		return larch_fail(d->notice, "Cannot sign this: %s.", fault);
	live_claim_record(&w->record, claim, w->pending.statement.mu);
	return 0;
}

/*
 * One try, from a new draft and a new nonce. A refusal is left in the reply.
 * If the answer is lost, the client sends the same bytes again, and the log
 * says that their nonce is gone.
 */
static int
try_once(struct larch_login *l)
{
	struct larch_request req = { .route = LARCH_LIVE_SIGN };
	struct larch_device *d = &l->device;
	struct work *w = l->work;
	const struct larch_live_nonce *nonce = larch_live_nonce_of(&w->rep);

	if (fetch_nonce(d, w) != 0)
		return -1;
	if (w->rep.error != LARCH_OK)
		return 0;
	if (live_repair_entries(d, w->key, nonce->entries) != 0 ||
	    make_query(l, larch_live_sign_of(&req), nonce->r0) != 0 ||
	    larch_device_sending(d, &w->record) != 0)
		return -1;
	return larch_exchange(&d->links[0].client, &req, &w->rep);
}

/* The documents that upgraded the device may be of a list that was lost. */
static int
not_upgraded(struct larch_device *d)
{
	return larch_fail(d->notice, "The log at %s does not let this device "
	    "sign live, perhaps because it was restored from an older backup. "
	    "Run \"ssh-larch upgrade --owner\".", d->links[0].view.log.url);
}

static int
live_begin(struct larch_login *l)
{
	struct larch_device *d = &l->device;
	struct work *w = l->work;
	int r, lost = 0, offered = 0, set_up = 0;

	if ((r = load_set_up(l)) != 0 || (r = derive_keys(l)) != 0)
		return r;
	while (r == 0 && (r = try_once(l)) == 0 && w->rep.error != LARCH_OK) {
		if (w->rep.error == LARCH_ERR_NO_NONCE && ++lost < MAX_QUERIES)
			continue;
		/* A log that has lost the device's upgrade sees a conflict. */
		if (w->rep.error == LARCH_ERR_CONFLICT)
			r = offered++ == 0 ? live_repair_documents(d) :
			    not_upgraded(d);
		else if (w->rep.error == LARCH_ERR_NO_SETUP && set_up++ == 0)
			r = set_up_again(d, w, w->public.context);
		else
			r = larch_refused(&d->links[0].client, &w->rep);
	}
	return r;
}

static int
live_finish(struct larch_login *l, struct larch_signature *sig)
{
	struct larch_device *d = &l->device;
	struct work *w = l->work;
	const struct larch_live_answer *answer = larch_live_answer_of(&w->rep);

	if (live_query_finish(sig->r, sig->s, &w->pending, answer->p) != 0)
		return larch_fail(d->notice, "The log at %s answered with a "
		    "share that gives no valid signature, so none was "
		    "released. It is faulty or dishonest: tell its operator, "
		    "and run \"ssh-larch audit\".", d->links[0].view.log.url);
	l->record = w->record;
	l->record.time = answer->time;
	memcpy(l->record.address, answer->address, sizeof(answer->address));
	l->chain = answer->chain;
	return 0;
}

static void
live_clear(struct larch_login *l)
{
	live_drafter_clear(&((struct work *)l->work)->drafter);
}

/* A log erases its Paillier key when it gives up x. */
static void
live_leave(struct larch_device *d)
{
	live_files_remove(d->dir);
}

const struct larch_device_scheme larch_live_device = {
	.work_size = sizeof(struct work),
	.left = live_left,
	.begin = live_begin,
	.finish = live_finish,
	.clear = live_clear,
	.suits = live_suits,
	.leave = live_leave,
	.warn = live_warn
};

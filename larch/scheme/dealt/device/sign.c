/* SPDX-License-Identifier: ISC */
/* The dealt scheme's row on the device: one presignature for each login. */

#include "includes.h"

#include <string.h>
#include <unistd.h>

#include "sshbuf.h"

#include "larch/base/codec.h"
#include "larch/base/error.h"
#include "larch/device/file.h"
#include "larch/device/login.h"
#include "larch/device/sync.h"
#include "larch/device/usage.h"
#include "larch/scheme/dealt/device/sign.h"
#include "larch/scheme/dealt/device/spent.h"
#include "larch/scheme/dealt/ecdsa.h"

/* Holds the supply's "known". Older programs refuse a longer state file. */
#define KNOWN_BATCH	"larch.batch"

/* A thief who is logging in right now may take the next index too. */
#define MAX_ATTEMPTS	4

struct work {
	struct larch_request req;
	struct larch_reply rep;
	struct larch_held_batch batch;	/* that holds the request's index */
};

static int
known_fields(struct larch_codec *c, struct larch_state *s)
{
	u_char device[LARCH_ID_LEN];

	memcpy(device, s->enrolment.device, sizeof(device));
	larch_codec_header(c, "larch-batch", 1);
	larch_codec_fixed(c, device);
	larch_codec_require(c,
	    memcmp(device, s->enrolment.device, sizeof(device)) == 0);
	larch_codec_u32(c, &s->dealt.known.end);
	larch_codec_fixed(c, s->dealt.known.digest);
	return larch_codec_end(c);
}

static int
dealt_create(struct larch_device *d)
{
	int r = larch_spent_create(d->dir, d->state.enrolment.device);

	return r == 0 ? 0 : larch_device_unwritable(d, r);
}

static int
dealt_load(struct larch_device *d)
{
	struct larch_state *s = &d->state;
	struct larch_codec c = LARCH_CODEC_READ(NULL);
	uint32_t next;
	int r;

	if (d->spent != -1)
		close(d->spent);
	if ((r = larch_spent_open(d->dir, s->enrolment.device, &d->spent,
	    &next)) != 0 || next < s->dealt.next)
		return larch_device_unreadable(d, LARCH_SPENT, r);
	s->dealt.next = next;

	/* Without this file, an alarm about a batch is raised once more. */
	if ((c.buf = sshbuf_new()) == NULL ||
	    larch_file_read(d->dir, KNOWN_BATCH, c.buf) != 0 ||
	    known_fields(&c, s) != 0)
		memset(&s->dealt.known, 0, sizeof(s->dealt.known));
	sshbuf_free(c.buf);
	return 0;
}

static int
dealt_save(struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_WRITE(NULL);
	int r = SSH_ERR_ALLOC_FAIL;

	if (d->state.dealt.known.end == 0)
		return 0;
	if ((c.buf = sshbuf_new()) != NULL &&
	    (r = known_fields(&c, &d->state)) == 0)
		r = larch_file_update(d->dir, KNOWN_BATCH, c.buf);
	if (r != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	return r;
}

static uint32_t
dealt_left(const struct larch_device *d)
{
	return larch_supply_left(&d->state.dealt);
}

/* The proof is about the bytes that an sk key signs. */
static int
dealt_suits(struct larch_login *l)
{
	return l->handle.type != LARCH_KEY_ECDSA;
}

static int
dealt_awaits(const struct larch_device *d)
{
	return larch_supply_pending(&d->state.dealt) != NULL;
}

static int
dealt_follow(struct larch_device *d, const struct larch_device_info *info)
{
	struct larch_supply *supply = &d->state.dealt, after = *supply;
	int r = 0;

	if (larch_supply_follow(&after, info))
		d->links[0].view.alarms |= LARCH_ALARM_BATCH;
	if (after.next > supply->next &&
	    (r = larch_spent_skip(d->spent, after.next)) != 0)
		r = larch_device_unwritable(d, r);
	else
		*supply = after;
	explicit_bzero(&after, sizeof(after));
	return r;
}

static int
dealt_sent(const struct larch_device *d, const struct larch_stub *stub)
{
	return larch_spent_on(d->spent, stub);
}

static void
dealt_warn(struct larch_device *d)
{
	const struct larch_supply *supply = &d->state.dealt;
	const char *url = d->links[0].view.log.url;
	uint32_t left = larch_supply_left(supply);
	const char *cure = larch_supply_pending(supply) != NULL ?
	    "A new batch waits for \"ssh-larch approve --owner\"." :
	    "Run \"ssh-larch refill\", then \"ssh-larch approve --owner\".";

	if (left == 0)
		larch_warn(d->notice, "This device has no presignatures left "
		    "for the log at %s. %s", url, cure);
	else if (larch_supply_low(supply))
		larch_warn(d->notice, "Warning: this device has only %u "
		    "presignature%s left for the log at %s, and each login "
		    "takes one. %s", left, left == 1 ? "" : "s", url, cure);
}

/*
 * Runs between the TLS handshake and the request, so that a log that is down
 * costs no presignature.
 */
static int
spend(void *arg)
{
	struct larch_login *l = arg;
	struct larch_device *d = &l->device;
	struct work *w = l->work;
	const struct larch_record *record = &larch_sign_of(&w->req)->record;
	int r;

	if (d->state.dealt.next > record->dealt.index)
		return 0;	/* the same bytes, sent again */
	if ((r = larch_spent_add(d->spent, record)) != 0)
		return larch_device_unwritable(d, r);
	d->state.dealt.next = record->dealt.index + 1;
	return 0;
}

/*
 * A request hides the key's share under a mask that belongs to its index, so
 * two requests with one index would let the log compare two keys. A folder
 * that was restored from a backup has an old counter and cannot know it.
 * Hence every request waits for the log's counter.
 */
static int
catch_up(struct larch_device *d)
{
	struct larch_device_info info;

	if (larch_sync(d->links, &info) != 0)
		return -1;
	return larch_refused_by_status(&d->links[0].client, &info);
}

/* Sends the next index, and returns as "begin". Refusals stay in the reply. */
static int
ask(struct larch_login *l)
{
	struct larch_device *d = &l->device;
	struct work *w = l->work;
	struct larch_sign *sign = larch_sign_of(&w->req);
	const struct larch_held_batch *batch;
	int r;

	larch_request_clear(&w->req);
	w->req.route = LARCH_SIGN;
	sign->record.kind = LARCH_RECORD_DEALT;
	batch = larch_supply_peek(&d->state.dealt, &sign->record.dealt.index);
	if (batch == NULL)
		return LARCH_SCHEME_EMPTY;
	w->batch = *batch;
	larch_ecdsa_begin(sign->e1, l->handle.y, batch->seed,
	    sign->record.dealt.index);
	if ((r = larch_sign_make(sign, &d->state.enrolment,
	    d->state.archive_key, l->application, l->message, l->len)) != 0)
		return larch_fail(d->notice, "Cannot make the proof: %s.",
		    larch_err(r));
	d->links[0].client.before_send = spend;
	d->links[0].client.arg = l;
	r = larch_exchange(&d->links[0].client, &w->req, &w->rep);
	d->links[0].client.before_send = NULL;
	return r;
}

static int
dealt_begin(struct larch_login *l)
{
	struct work *w = l->work;
	int r, attempts = 0;

	do {
		if ((r = catch_up(&l->device)) != 0 || (r = ask(l)) != 0)
			return r;
	} while (w->rep.error == LARCH_ERR_INDEX_USED &&
	    ++attempts < MAX_ATTEMPTS);
	if (w->rep.error == LARCH_ERR_NO_PRESIGNATURE &&
	    larch_device_left(&l->device) == LARCH_UNLIMITED)
		return LARCH_SCHEME_EMPTY;
	return w->rep.error == LARCH_OK ? 0 :
	    larch_refused(&l->device.links[0].client, &w->rep);
}

static int
dealt_finish(struct larch_login *l, struct larch_signature *sig)
{
	struct larch_device *d = &l->device;
	struct work *w = l->work;
	const struct larch_sign *sign = larch_sign_of(&w->req);
	const struct larch_answer *answer = larch_answer_of(&w->rep);
	u_char public[LARCH_POINT_LEN];

	if (larch_ecdsa_public(public, d->state.share, l->handle.y) != 0 ||
	    larch_ecdsa_finish(sig->s, answer, sign, public,
	    w->batch.seed) != 0) {
		larch_warn(d->notice, "The log at %s answered with a share "
		    "that gives no valid signature, so none was released. It "
		    "is faulty or dishonest: tell its operator, and run "
		    "\"ssh-larch audit\".", d->links[0].view.log.url);
		/* An older log does not say which batch was approved. */
		if (w->batch.first != 0)
			larch_warn(d->notice, "Or someone else holds this "
			    "device's state, and their batch was approved in "
			    "place of yours.");
		return -1;
	}
	memcpy(sig->r, answer->r, sizeof(sig->r));
	l->record = sign->record;
	l->record.time = answer->time;
	memcpy(l->record.address, answer->address, sizeof(answer->address));
	l->chain = answer->chain;
	return 0;
}

static void
dealt_clear(struct larch_login *l)
{
	larch_request_clear(&((struct work *)l->work)->req);
}

/* Batches are for one log, which erases its halves when it gives up x. */
static void
dealt_leave(struct larch_device *d)
{
	larch_supply_erase(&d->state.dealt);
	/* The next log knows nothing of the last batch here. */
	memset(&d->state.dealt.known, 0, sizeof(d->state.dealt.known));
	(void)unlinkat(d->dir, KNOWN_BATCH, 0);
}

const struct larch_device_scheme larch_dealt_device = {
	.needs_lock = 1,
	.work_size = sizeof(struct work),
	.left = dealt_left,
	.begin = dealt_begin,
	.finish = dealt_finish,
	.clear = dealt_clear,
	.suits = dealt_suits,
	.awaits = dealt_awaits,
	.create = dealt_create,
	.file = LARCH_SPENT,
	.load = dealt_load,
	.save = dealt_save,
	.leave = dealt_leave,
	.follow = dealt_follow,
	.sent = dealt_sent,
	.warn = dealt_warn
};

/* SPDX-License-Identifier: ISC */
/* Decides which epoch a device may pin. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/device/follow.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

int
larch_follow_has_keys(const struct larch_member *self,
    const struct larch_epoch *e)
{
	const struct larch_seat *seat = larch_epoch_seat(e, self->id);

	return seat != NULL && (seat->member.flags & LARCH_MEMBER_KEYS) &&
	    SAME(seat->member.signer, self->signer) &&
	    SAME(seat->member.share, self->share) &&
	    SAME(seat->member.archive.point, self->archive.point);
}

/* Until the owner signs a list, the log does not know A and cannot fake one. */
static void
pin_first(struct larch_follow *f)
{
	const struct larch_epoch *e = f->shown->current;
	const struct larch_seat *seat;

	if (e == NULL)
		return;
	if (larch_follow_has_keys(&f->self, e))
		f->epoch = e;
	else if ((seat = larch_epoch_seat(e, f->self.id)) == NULL ||
	    (seat->member.flags & LARCH_MEMBER_KEYS))
		f->fault = "its list does not have this device's own keys";
}

static int
has_served(const struct larch_epoch *e)
{
	return e != NULL && larch_epoch_is_switched(e);
}

static int
names_self(const struct larch_follow *f, const struct larch_document *d)
{
	const u_char *restore = f->standing->restore;
	uint32_t i;

	if (d->type == LARCH_DOC_APPROVE)
		return SAME(d->approve.restore, restore) &&
		    SAME(d->device, f->self.id);
	if (d->type != LARCH_DOC_OPEN || !SAME(d->open.restore, restore) ||
	    !SAME(d->open.log, f->log))
		return 0;
	for (i = 0; i < d->open.count; i++) {
		if (SAME(d->open.devices[i], f->self.id))
			return 1;
	}
	return 0;
}

static int
was_owner(const struct larch_follow *f, const u_char key[LARCH_PUBLIC_LEN])
{
	const struct larch_epoch *e;

	for (e = f->pinned; e != NULL; e = e->source) {
		if (memcmp(e->key, key, LARCH_PUBLIC_LEN) == 0)
			return 1;
	}
	return 0;
}

/*
 * Finds the epoch in which the owner brought this device back after the last
 * restore. An opening that the device already has is older than its pin.
 */
static const struct larch_epoch *
reopened(const struct larch_follow *f)
{
	const struct larch_document *d;
	const struct larch_epoch *e;
	uint32_t i;

	if (sodium_is_zero(f->standing->restore, LARCH_RESTORE_NONCE_LEN))
		return NULL;
	for (i = 0; i < f->shown->count; i++) {
		if (!names_self(f, d = f->shown->documents[i]))
			continue;
		e = larch_ledger_epoch(f->shown, d->epoch);
		if (has_served(e) && was_owner(f, e->key) &&
		    larch_follow_has_keys(&f->self, e) &&
		    larch_ledger_find(f->saved, d->id) == NULL)
			return e;
	}
	return NULL;
}

static int
has_receipt(const struct larch_follow *f, const struct larch_epoch *e)
{
	const struct larch_epoch_standing *said =
	    larch_standing_epoch(f->standing, e->list->id);

	return said != NULL && larch_seal_verify(&said->seal,
	    LARCH_SEAL_RECEIPT, e->exit->id, f->log) == 0;
}

void
larch_follow(struct larch_follow *f)
{
	const struct larch_epoch *e;

	if (f->pinned == NULL) {
		pin_first(f);
		return;
	}
	e = larch_ledger_epoch(f->shown, f->pinned->list->id);
	if (!has_served(e)) {
		if ((e = reopened(f)) == NULL) {
			f->fault = "it does not obey the list that this device "
			    "has pinned";
			return;
		}
		f->afresh = 1;
	}
	while (e->successor != NULL && f->fault == NULL) {
		if (!has_receipt(f, e))
			f->fault = "it gives no receipt for a rekey";
		else if (!larch_follow_has_keys(&f->self, e->successor))
			f->fault = "a rekey's list does not have this device's "
			    "own keys";
		else
			e = e->successor;
	}
	f->epoch = e;
}

/* The ledger has checked that RECEIPTS holds the seals of a quorum. */
static int
has_receipts(const struct larch_survey *s, const struct larch_epoch *to)
{
	const struct larch_logs *logs = to->source->logs;
	const struct larch_epoch_standing *said;
	u_int i, count = 0;

	for (i = 0; i < logs->count; i++) {
		said = larch_contact_says(larch_survey_contact(s,
		    logs->log[i].id), to->source);
		count += said != NULL && larch_seal_verify(&said->seal,
		    LARCH_SEAL_RECEIPT, to->entry->id, logs->log[i].id) == 0;
	}
	return count >= larch_logs_quorum(logs) || to->receipts != NULL;
}

/*
 * A dishonest log can give receipts for two switches, so two may qualify. An
 * old code can drop any epoch of its own, so a drop does not bar the way
 * through one that has been switched out of.
 */
static const struct larch_epoch *
next_epoch(const struct larch_survey *s, const struct larch_epoch *from)
{
	const struct larch_epoch *e, *best = NULL;

	for (e = s->ledger.epochs; e != NULL; e = e->next) {
		if (e->source == from && larch_epoch_is_switched(e) &&
		    (!e->dropped || e->exit != NULL) && has_receipts(s, e) &&
		    (best == NULL || larch_epoch_compare(e, best) > 0))
			best = e;
	}
	return best;
}

const struct larch_epoch *
larch_follow_receipts(const struct larch_survey *s,
    const struct larch_member *self, const char **fault)
{
	const struct larch_epoch *e = s->anchor, *next;

	while ((next = next_epoch(s, e)) != NULL) {
		if (!larch_follow_has_keys(self, next)) {
			*fault = "a later list does not have this device's own "
			    "keys";
			break;
		}
		e = next;
	}
	return e;
}

/* SPDX-License-Identifier: ISC */
/* Makes the list and the switch of a change of logs from its plan. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"
#include "ssherr.h"

#include "larch/device/change-list.h"
#include "larch/owner/invitation.h"
#include "larch/owner/older.h"

/* A thief's devices in a dropped epoch must leave room for the owner's. */
#define MAX_WITH_STRANDED	(LARCH_MAX_DEVICES / 2)

static int
cannot_sign(const struct larch_change *c, int r)
{
	return larch_fail(c->session->notice, "Cannot sign the change: %s.",
	    larch_err(r));
}

static int
wrap_anew(const struct larch_change *c, struct larch_member *m,
    const struct larch_escrow *escrow)
{
	struct larch_wrapper wrapper;
	int r;

	larch_owner_wrapper(&c->owner, &wrapper);
	r = larch_wrap(m->archive.wrap, escrow, &wrapper, m->id);
	explicit_bzero(&wrapper, sizeof(wrapper));
	return r;
}

/* A wrap that does not open is carried as it is. */
static int
carry_members(const struct larch_change *c, struct larch_list *list)
{
	const struct larch_owned *o;
	struct larch_member *m;
	int r = 0;

	for (m = list->members; r == 0 && m < list->members + list->count;
	    m++) {
		if (larch_change_loses(c, m->id) &&
		    !(m->flags & LARCH_MEMBER_KEYS))
			m->flags |= LARCH_MEMBER_REVOKED;
		if ((m->flags & LARCH_MEMBER_KEYS) && (o = larch_session_device(
		    c->session, m->id)) != NULL && o->readable)
			r = wrap_anew(c, m, &o->escrow);
	}
	return r;
}

/* The old device stays as a revoked member, so that its records can be read. */
static int
add_heir(const struct larch_change *c, struct larch_list *list)
{
	struct larch_member *m, heir = c->heir->member;

	for (m = list->members; m < list->members + list->count; m++) {
		if (memcmp(m->id, heir.replaces.device, LARCH_ID_LEN) != 0)
			continue;
		m->flags |= LARCH_MEMBER_REVOKED;
		heir.hourly_limit = m->hourly_limit;
	}
	if ((m = reallocarray(list->members, list->count + 1,
	    sizeof(*m))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	list->members = m;
	m[list->count] = heir;
	return wrap_anew(c, &m[list->count++], &c->heir->escrow);
}

/* A draft's vouches are the ledger's, so the caller frees the longer copy. */
static int
add_vouches(const struct larch_vouches *more, struct larch_list *list,
    void **copy)
{
	struct larch_vouches *v = &list->vouches;
	u_char (*all)[LARCH_HASH_LEN];

	if (more->count == 0)
		return 0;
	if ((*copy = all = calloc(v->count + more->count,
	    sizeof(*all))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	if (v->count != 0)
		memcpy(all, v->hash, v->count * sizeof(*all));
	memcpy(all + v->count, more->hash, more->count * sizeof(*all));
	*v = (struct larch_vouches){ v->count + more->count, all };
	return 0;
}

static int
has_member(const struct larch_list *list, const u_char id[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < list->count; i++) {
		if (memcmp(list->members[i].id, id, LARCH_ID_LEN) == 0)
			return 1;
	}
	return 0;
}

/*
 * A device that only a dropped epoch has goes into the list as revoked, so that
 * the owner can still read its records.
 */
static int
add_stranded(const struct larch_change *c, struct larch_list *list,
    const struct larch_epoch *e)
{
	const struct larch_seat *seat;
	struct larch_escrow escrow;
	struct larch_member *m;
	int r = 0;

	for (seat = e->seats; r == 0 && seat < e->seats + e->nseats &&
	    list->count < MAX_WITH_STRANDED; seat++) {
		if (seat->invited || has_member(list, seat->member.id))
			continue;
		if ((m = reallocarray(list->members, list->count + 1,
		    sizeof(*m))) == NULL)
			return SSH_ERR_ALLOC_FAIL;
		list->members = m;
		m += list->count++;
		*m = seat->member;
		m->flags &= ~LARCH_MEMBER_FROZEN;
		m->flags |= LARCH_MEMBER_REVOKED;
		if (larch_unwrap(&escrow, m->archive.wrap,
		    larch_change_keys(c, e), m->id) == 0) {
			larch_invitation_label(&escrow,
			    &c->session->survey.ledger, m->id);
			r = wrap_anew(c, m, &escrow);
		}
		explicit_bzero(&escrow, sizeof(escrow));
	}
	return r;
}

static int
add_drops(const struct larch_change *c, struct larch_list *list)
{
	const struct larch_epoch *e = c->session->survey.ledger.epochs;
	void *p;
	int r = 0;

	for (; r == 0 && e != NULL; e = e->next) {
		if (!larch_change_drops(c, e))
			continue;
		if ((p = reallocarray(list->drops, list->ndrops + 1,
		    sizeof(*list->drops))) == NULL)
			return SSH_ERR_ALLOC_FAIL;
		list->drops = p;
		memcpy(list->drops[list->ndrops++], e->list->id,
		    LARCH_HASH_LEN);
		if (!c->in_place && larch_epoch_is_switched(e))
			r = add_stranded(c, list, e);
	}
	larch_members_sort(list->members, list->count);
	return r;
}

/* The highest list for which the plan shows the log as written off, or 0. */
static uint32_t
shown_through(const struct larch_change *c, const u_char log[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < c->nwrite_offs; i++) {
		if (memcmp(c->write_offs[i].log, log, LARCH_HASH_LEN) == 0)
			return c->write_offs[i].through;
	}
	return 0;
}

/* The new key signs no write-off that the owner has not seen. */
static void
keep_departures(const struct larch_change *c, struct larch_list *list)
{
	struct larch_departure *d = list->departures;
	uint32_t i, kept = 0;

	for (i = 0; i < list->ndepartures; i++) {
		if (!larch_departure_is_legacy(&d[i]))
			d[i].through = MINIMUM(d[i].through,
			    shown_through(c, d[i].log));
		if (d[i].through != 0)
			d[kept++] = d[i];
	}
	list->ndepartures = kept;
}

int
larch_change_sign_list(const struct larch_change *c, struct sshbuf *b,
    u_char list[LARCH_HASH_LEN])
{
	const struct larch_session *s = c->session;
	struct larch_document d;
	void *vouches = NULL;
	int r;

	if ((r = larch_change_draft(&d, &s->survey.ledger, s->epoch,
	    s->epoch)) == 0 && (r = carry_members(c, &d.list)) == 0 &&
	    (c->heir == NULL || ((r = add_heir(c, &d.list)) == 0 &&
	    (r = add_vouches(&c->heir->vouches, &d.list, &vouches)) == 0)) &&
	    (r = add_drops(c, &d.list)) == 0) {
		d.list.logs = c->code.logs;
		keep_departures(c, &d.list);
		larch_older_seal(&d, &c->code, &s->code);
		r = larch_document_sign(b, &d, &s->owner.key, &c->owner.key);
	}
	memcpy(list, d.id, LARCH_HASH_LEN);
	larch_change_draft_free(&d);
	free(vouches);
	return r == 0 ? 0 : cannot_sign(c, r);
}

/*
 * A device may have joined an epoch before its logs saw the list. One under an
 * older key does not count, or a thief could hold up every change.
 */
static int
would_strand(const struct larch_change *c, const struct larch_epoch *erased,
    const struct larch_epoch *next)
{
	const struct larch_seat *seat = erased->seats, *old;

	if (!larch_change_obeys(c, erased) || !larch_epoch_is_switched(erased))
		return 0;
	for (; seat < erased->seats + erased->nseats; seat++) {
		if (seat->invited ||
		    (seat->member.flags & LARCH_MEMBER_REVOKED) ||
		    larch_change_loses(c, seat->member.id))
			continue;
		old = larch_epoch_seat(next->source, seat->member.id);
		if (old == NULL || old->invited ||
		    larch_epoch_seat(next, seat->member.id) == NULL)
			return 1;
	}
	return 0;
}

static int
device_joined(const struct larch_change *c)
{
	return larch_fail(c->session->notice, "A device joined the account "
	    "during the change, and would lose its keys.");
}

static int
sign_drops(const struct larch_change *c, const struct larch_epoch *next,
    struct larch_switch *to)
{
	const struct larch_list *list = &next->list->list;
	const struct larch_owner *keys;
	const struct larch_epoch *e;

	if ((to->drops = calloc(list->ndrops + 1, sizeof(*to->drops))) == NULL)
		return cannot_sign(c, SSH_ERR_ALLOC_FAIL);
	for (to->ndrops = 0; to->ndrops < list->ndrops; to->ndrops++) {
		if ((e = larch_ledger_epoch(&c->session->survey.ledger,
		    list->drops[to->ndrops])) == NULL ||
		    (keys = larch_change_keys(c, e)) == NULL)
			return cannot_sign(c, LARCH_E_WRONG_KEY);
		if (would_strand(c, e, next))
			return device_joined(c);
		larch_drop_sign(to->drops[to->ndrops], to->list, &keys->key);
	}
	return 0;
}

int
larch_change_sign_switch(const struct larch_change *c,
    const struct larch_switch *to, struct sshbuf *b)
{
	const struct larch_session *s = c->session;
	const struct larch_epoch *next = larch_ledger_epoch(&s->survey.ledger,
	    to->list);
	struct larch_document d = { .type = LARCH_DOC_SWITCH, .to = *to };
	int r;

	if (next == NULL)
		return cannot_sign(c, SSH_ERR_INTERNAL_ERROR);
	if (would_strand(c, next->source, next))
		return device_joined(c);
	memcpy(d.epoch, c->source, sizeof(d.epoch));
	if ((r = sign_drops(c, next, &d.to)) == 0 && (r = larch_document_sign(b,
	    &d, &s->owner.key, &c->owner.key)) != 0)
		r = cannot_sign(c, r);
	free(d.to.drops);
	return r;
}

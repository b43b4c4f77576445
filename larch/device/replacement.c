/* SPDX-License-Identifier: ISC */
/* The steps by which a new machine takes over a lost device's keys. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/completion.h"
#include "larch/device/freeze.h"
#include "larch/device/home.h"
#include "larch/device/memory.h"
#include "larch/device/moving.h"
#include "larch/device/new-key.h"
#include "larch/device/order.h"
#include "larch/device/replacement.h"
#include "larch/record/point.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* This machine's device, if the session's epoch has it as an heir. */
static const struct larch_member *
heir_here(const struct larch_session *s)
{
	const struct larch_seat *seat = s->here == NULL ? NULL :
	    larch_epoch_seat(s->epoch, s->here->state.enrolment.device);

	return seat != NULL && larch_member_is_heir(&seat->member) ?
	    &seat->member : NULL;
}

int
larch_replacement_begun(const struct larch_session *s, struct larch_device *d,
    u_char old[LARCH_ID_LEN])
{
	const struct larch_member *m = heir_here(s);
	struct larch_notice before = *d->notice;
	struct larch_heir_secrets h;
	int found = m != NULL;

	if (found)
		memcpy(old, m->replaces.device, LARCH_ID_LEN);
	else if (larch_heir_is_saved(d) && larch_device_lock(d) == 0) {
		if ((found = larch_heir_load(&h, d) == 0))
			memcpy(old, h.succession.device, LARCH_ID_LEN);
		explicit_bzero(&h, sizeof(h));
		larch_device_unlock(d);
	}
	*d->notice = before;
	return found;
}

/*
 * An unfinished attempt's list has the shift, sealed for the code of that time.
 * After a rekey, that code must not lead to the new device's shares.
 */
static int
renew_stale_heir(struct larch_replacement *r)
{
	const struct larch_key *owner = &r->session->owner.key;
	struct scalar d;
	int opens;

	opens = larch_succession_open(&d, &r->secrets.succession, owner) == 0;
	explicit_bzero(&d, sizeof(d));
	larch_heir_id(r->heir, &r->secrets);
	if (opens || larch_epoch_seat(r->session->epoch, r->heir) != NULL)
		return 0;
	if (larch_heir_draw(&r->secrets, r->device, r->old, owner->public) != 0)
		return -1;
	larch_heir_id(r->heir, &r->secrets);
	return 0;
}

/* Finds the heir that an earlier run made in this folder, or draws one. */
static int
find_heir(struct larch_replacement *r)
{
	const struct larch_member *m = heir_here(r->session);
	struct larch_device *d = r->device;

	if (m != NULL && SAME(m->replaces.device, r->old)) {
		memcpy(r->heir, m->id, sizeof(r->heir));
		r->installed = 1;
		return 0;
	}
	if (larch_home_claim(d) != 0)
		return -1;
	if (larch_heir_is_saved(d)) {
		if (larch_heir_load(&r->secrets, d) != 0)
			return -1;
	} else if (larch_device_has(d, LARCH_UNCONFIRMED))
		return larch_fail(d->notice, "An enrolment in %s was "
		    "interrupted. Finish it, or set $LARCH_HOME to an empty "
		    "folder.", d->home);
	else if (larch_heir_draw(&r->secrets, d, r->old,
	    r->session->owner.key.public) != 0)
		return -1;
	if (!SAME(r->secrets.succession.device, r->old))
		return larch_fail(d->notice, "The replacement of another "
		    "device was interrupted in %s. Finish that one, or set "
		    "$LARCH_HOME to an empty folder.", d->home);
	return renew_stale_heir(r);
}

static int
check_heir(const struct larch_replacement *r)
{
	const struct larch_session *s = r->session;
	const struct larch_owned *o = larch_session_device(s, r->heir);

	if (o != NULL && (o->member.flags & LARCH_MEMBER_REVOKED))
		return larch_fail(s->notice, "The device that this made in %s "
		    "has since been revoked or replaced. Move that folder "
		    "away.", r->device->home);
	if (o == NULL || o->faults != 0)
		return larch_fail(s->notice, "WARNING: the logs do not show "
		    "the new device as the owner signed for it.");
	return 0;
}

static int
check_old(const struct larch_replacement *r)
{
	struct larch_session *s = r->session;
	const struct larch_owned *o = larch_session_device(s, r->old);

	if (larch_order_require_unreplaced(s, r->old) != 0)
		return -1;
	if (o != NULL && (o->member.flags & LARCH_MEMBER_REVOKED))
		return larch_fail(s->notice, "That device has been revoked, "
		    "which destroyed its keys. Enrol this machine with an "
		    "invitation from \"ssh-larch invite --owner\".");
	if (o == NULL || o->faults != 0)
		return larch_fail(s->notice, "The logs do not hold that device "
		    "as the owner signed for it, so it cannot be replaced.");
	return 0;
}

static int
has_approval(const struct larch_ledger *l, const u_char device[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < l->count; i++) {
		if (l->documents[i]->type == LARCH_DOC_APPROVE &&
		    SAME(l->documents[i]->device, device))
			return 1;
	}
	return 0;
}

/*
 * Version 1 approved batches without a statement, and a log that was once the
 * only one takes its statements with it when it leaves.
 */
static int
may_hide_approval(const struct larch_session *s, const struct larch_epoch *e,
    const u_char device[LARCH_ID_LEN])
{
	const struct larch_member *m = larch_list_member(&e->list->list,
	    device);

	if (e->logs->count != 1)
		return 0;
	return (m != NULL && !(m->flags & LARCH_MEMBER_LIVE)) ||
	    !larch_contact_is_sound(larch_survey_contact(&s->survey,
	    e->logs->log[0].id));
}

static enum larch_refills
refills_of(const struct larch_session *s, const u_char device[LARCH_ID_LEN])
{
	const struct larch_contact *c;
	const struct larch_epoch *e;

	LARCH_EACH_CONTACT(c, &s->survey) {
		if (has_approval(&c->mirror.ledger, device))
			return LARCH_REFILLS_SOME;
	}
	for (e = s->epoch; e != NULL; e = e->source) {
		if (may_hide_approval(s, e, device))
			return LARCH_REFILLS_UNKNOWN;
	}
	return LARCH_REFILLS_NONE;
}

/* Whoever worked out a key once has it through every replacement. */
static enum larch_refills
refills_of_line(const struct larch_session *s, const u_char old[LARCH_ID_LEN])
{
	const struct larch_member *m = &larch_session_device(s, old)->member;
	enum larch_refills found, worst = LARCH_REFILLS_NONE;
	uint32_t i;

	for (i = 0; m != NULL && i < s->epoch->nseats; i++) {
		if ((found = refills_of(s, m->id)) > worst)
			worst = found;
		m = larch_epoch_forebear(s->epoch, m);
	}
	return worst;
}

int
larch_replacement_start(struct larch_replacement *r)
{
	struct larch_session *s = r->session;

	larch_memory_lock(r, sizeof(*r));
	if (find_heir(r) != 0)
		return -1;
	if ((r->switched = larch_epoch_seat(s->epoch, r->heir) != NULL))
		return check_heir(r) != 0 ? -1 :
		    larch_estate_read(&r->estate, s, r->heir);
	larch_change_start(&r->change, s, s->epoch->logs, 0);
	r->change.heir = &r->draft;
	if (larch_change_reach(&r->change) != 0 || check_old(r) != 0 ||
	    larch_change_plan(&r->change) != 0)
		return -1;
	r->refills = refills_of_line(s, r->old);
	return larch_estate_read(&r->estate, s, r->old);
}

/* A key of version 1 keeps its name only on the owner's word. */
static int
draft_vouches(struct larch_replacement *r)
{
	struct larch_vouches *v = &r->draft.vouches;
	const struct larch_key_entry *entry;
	struct larch_sealed_entry sealed;
	struct larch_archive archive;
	size_t i;
	int ret;

	if ((v->hash = calloc(r->estate.count + 1, sizeof(*v->hash))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	ret = larch_archive_init(&archive, r->secrets.archive_key, r->heir);
	for (i = 0; ret == 0 && i < r->estate.count; i++) {
		entry = &r->estate.keys[i].known.entry;
		if (entry->type != LARCH_KEY_VERSION_1)
			continue;
		larch_key_entry_seal(&sealed, &archive, entry);
		larch_key_entry_vouch(v->hash[v->count++], r->heir, &sealed);
	}
	explicit_bzero(&archive, sizeof(archive));
	return ret;
}

static int
draft_heir(struct larch_replacement *r)
{
	const struct larch_session *s = r->session;
	const struct larch_owned *old = larch_session_device(s, r->old);
	struct larch_heir *h = &r->draft;
	struct larch_member *m = &h->member;
	int ret;

	if (larch_estate_open_shift(&h->shift, s, &r->secrets.succession) != 0)
		return -1;
	m->flags = LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE;
	memcpy(m->id, r->heir, sizeof(m->id));
	memcpy(m->signer, r->heir, sizeof(m->signer));
	memcpy(m->replaces.device, r->old, sizeof(m->replaces.device));
	memcpy(m->archive.commitment, r->secrets.commitment,
	    sizeof(m->archive.commitment));
	memcpy(h->escrow.archive_key, r->secrets.archive_key,
	    sizeof(h->escrow.archive_key));
	memcpy(h->escrow.label, r->label, sizeof(h->escrow.label));
	if ((ret = larch_succession_seal(&m->replaces, &h->shift,
	    s->owner.key.public)) != 0 ||
	    (ret = larch_succession_point(m->share, old->member.share,
	    &h->shift)) != 0 ||
	    (ret = larch_archive_point(m->archive.point,
	    r->secrets.archive_key)) != 0 || (ret = draft_vouches(r)) != 0)
		return larch_fail(s->notice, "Cannot make the new device: %s.",
		    larch_err(ret));
	return 0;
}

/*
 * Only the keys that were shown are taken, and one that came just before the
 * freeze would be lost. A dishonest log alone must not hold things up that way.
 */
static int
require_no_new_key(const struct larch_replacement *r)
{
	struct larch_session *s = r->session;
	struct larch_estate now = { 0 };
	size_t i;
	int ret = larch_estate_read(&now, s, r->old);

	for (i = 0; ret == 0 && i < now.count; i++) {
		if (now.keys[i].holders >= larch_logs_quorum(s->epoch->logs) &&
		    larch_estate_find(&r->estate,
		    now.keys[i].known.public) == NULL)
			ret = larch_fail(s->notice, "WARNING: the device added "
			    "a key after its keys were shown, so someone is "
			    "using it. It is frozen now.");
	}
	larch_estate_clear(&now);
	return ret;
}

int
larch_replacement_switch(struct larch_replacement *r)
{
	struct larch_session *s = r->session;
	enum larch_change_result result;
	struct larch_notice said = { "" };
	struct larch_completion done;

	if (r->switched)
		result = larch_change_finish(s);
	else {
		if (draft_heir(r) != 0 ||
		    larch_heir_save(&r->secrets, r->device) != 0 ||
		    larch_freeze_device(s, r->old) != 0 ||
		    require_no_new_key(r) != 0)
			return -1;
		result = larch_change_run(&r->change);
		larch_estate_shift(&r->estate, &r->draft.shift);
	}
	if (result == LARCH_CHANGE_UNCONFIRMED || check_heir(r) != 0)
		return -1;
	r->switched = 1;
	if (result != LARCH_CHANGE_COMPLETE)
		return 0;
	if (!(r->complete = larch_completion_of_revocation(&done, &s->survey,
	    r->old, &said)))
		larch_warn(s->notice, "%s", said.text);
	return 0;
}

static int
make_device(struct larch_replacement *r)
{
	const struct larch_session *s = r->session;
	const u_char *epoch = s->epoch->list->id;
	struct larch_logs logs = *s->epoch->logs;
	struct larch_device *d = r->device;
	struct larch_state *state = &d->state;

	/* One log keeps the address at which the owner has reached it. */
	if (logs.count == 1)
		logs.log[0] = larch_session_log(s, 0)->log;
	memset(state, 0, sizeof(*state));
	memcpy(state->key_seed, r->secrets.key_seed, sizeof(state->key_seed));
	memcpy(state->archive_key, r->secrets.archive_key,
	    sizeof(state->archive_key));
	memcpy(state->enrolment.commitment, r->secrets.commitment,
	    sizeof(state->enrolment.commitment));
	memcpy(state->enrolment.device, r->heir, sizeof(r->heir));
	memcpy(state->enrolment.log_id, logs.log[0].id, LARCH_HASH_LEN);
	memcpy(state->share, larch_session_device(s, r->heir)->member.share,
	    sizeof(state->share));
	larch_key_from_seed(&d->key, state->key_seed);
	if (larch_links_open(d, &logs) != 0 || larch_home_fill(d) != 0 ||
	    larch_links_save(d, epoch) != 0 ||
	    larch_papers_pin(d, &s->survey.ledger, epoch) != 0 ||
	    larch_recoverable_choose(d) != 0)
		return -1;
	return larch_home_commit(d);
}

int
larch_replacement_install(struct larch_replacement *r)
{
	struct larch_device *d = r->device;
	int ret = r->installed ? larch_device_lock(d) : make_device(r);

	if (ret == 0 && (ret = larch_device_load(d, LARCH_STATE)) == 0) {
		larch_heir_forget(d);
		r->installed = 1;
	}
	larch_device_unlock(d);
	return ret;
}

/* An entry of version 1 that the list does not vouch for would be an alarm. */
static int
require_vouch(const struct larch_replacement *r,
    const struct larch_key_entry *entry)
{
	struct larch_sealed_entry sealed;
	struct larch_archive archive;
	u_char hash[LARCH_HASH_LEN];
	int vouched = 0;

	if (entry->type != LARCH_KEY_VERSION_1)
		return 0;
	if (larch_archive_init(&archive, r->device->state.archive_key,
	    r->heir) == 0) {
		larch_key_entry_seal(&sealed, &archive, entry);
		larch_key_entry_vouch(hash, r->heir, &sealed);
		vouched = larch_epoch_vouches(r->session->epoch, hash);
	}
	explicit_bzero(&archive, sizeof(archive));
	return vouched ? 0 : larch_fail(r->device->notice, "One key of version "
	    "1 was hidden when the device was replaced. It signs once you run "
	    "\"ssh-larch upgrade --owner\".");
}

static int
enter_keys(struct larch_replacement *r, const struct larch_papers *papers,
    const struct larch_entries *kept, struct larch_deed *deeds)
{
	const struct larch_estate_key *key;
	struct larch_device *d = r->device;
	size_t i, count = 0;

	if (larch_papers_require_firm(papers, d) != 0)
		return -1;
	for (i = 0; i < r->estate.count; i++) {
		key = &r->estate.keys[i];
		if (larch_entries_find(kept, key->known.public) == NULL &&
		    require_vouch(r, &key->known.entry) == 0 &&
		    larch_new_key_enter(d, &key->known.entry) != 0)
			return -1;
		if (larch_recoverable_has(kept, key->known.public))
			continue;
		memcpy(deeds[count].y, key->y, sizeof(key->y));
		larch_recoverable_set_file(&deeds[count++],
		    key->renamed ? NULL : key->file, key->known.entry.name,
		    d->notice);
	}
	return larch_recoverable_deposit(d, papers, deeds, count);
}

int
larch_replacement_enter(struct larch_replacement *r)
{
	struct larch_device *d = r->device;
	struct larch_papers papers = { 0 };
	struct larch_entries kept = { 0 };
	size_t room = r->estate.count + 1;
	struct larch_deed *deeds;
	int ret;

	if ((deeds = larch_memory_calloc(room, sizeof(*deeds))) == NULL)
		return larch_fail(d->notice, "Out of memory.");
	if ((ret = larch_papers_refresh(&papers, d)) == 0 &&
	    (ret = larch_entries_load(&kept, d)) == 0)
		ret = enter_keys(r, &papers, &kept, deeds);
	larch_papers_clear(&papers);
	freezero(deeds, room * sizeof(*deeds));
	free(kept.kept);
	return ret != 0 ? -1 : larch_entries_send(d);
}

void
larch_replacement_clear(struct larch_replacement *r)
{
	larch_estate_clear(&r->estate);
	larch_change_clear(&r->change);
	free(r->draft.vouches.hash);
	explicit_bzero(r, sizeof(*r));
}

/* SPDX-License-Identifier: ISC */
/* Merges the devices' trails by time, and judges them. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/credential/table.h"
#include "larch/device/alarm.h"
#include "larch/device/audit.h"
#include "larch/device/sync.h"

/* The most records that all trails together hold in memory. */
#define PAGE_BUDGET	(16 * LARCH_MAX_PAGE)

/* Finds or starts a device's trail. The key is NULL if we lack it. */
static struct larch_trail *
trail_for(struct larch_audit *a, const u_char id[LARCH_ID_LEN],
    const u_char *key)
{
	struct larch_device *d = a->device;
	struct larch_trail *t;
	size_t i;

	for (i = 0; i < a->ntrails; i++) {
		if (memcmp(a->trails[i].archive.device, id, LARCH_ID_LEN) == 0)
			return &a->trails[i];
	}
	if ((t = recallocarray(a->trails, i, i + 1, sizeof(*t))) == NULL) {
		larch_warn(d->notice, "Out of memory.");
		return NULL;
	}
	a->trails = t;
	t = &a->trails[a->ntrails++];
	t->as_owner = a->session != NULL;
	t->client = t->as_owner ? larch_session_log(a->session, 0)->client :
	    &d->links[0].client;
	t->page_size = LARCH_MAX_PAGE;
	if (t->as_owner && a->session->count > PAGE_BUDGET / LARCH_MAX_PAGE)
		t->page_size = PAGE_BUDGET / a->session->count;
	memcpy(t->archive.device, id, LARCH_ID_LEN);
	t->readable = key != NULL && larch_archive_init(&t->archive, key,
	    id) == 0;
	if (d->loaded &&
	    memcmp(d->state.enrolment.device, id, LARCH_ID_LEN) == 0) {
		t->device = d;
		t->anchor = d->links[0].view.chain;
	}
	return t;
}

/* What the log still shows from before a restore was not lost in it. */
static void
note_sign_of_life(struct larch_audit *a, uint64_t when)
{
	if (when > a->lost_from && when <= a->lost_until)
		a->lost_from = when;
}

/* Damaged papers are a finding, but must not keep the records from the user. */
static int
refresh_papers(struct larch_audit *a)
{
	if (a->papers_damaged ||
	    (a->papers_damaged = larch_papers_load(&a->papers, a->device) != 0))
		return 0;
	return larch_papers_refresh(&a->papers, a->device);
}

static int
aim_as_device(struct larch_audit *a)
{
	struct larch_device *d = a->device;
	struct larch_state *s = &d->state;
	struct larch_device_info info;
	struct larch_trail *t;

	if (larch_device_load(d, LARCH_STATE) != 0 ||
	    larch_sync_folder(d->links, &info) != 0 ||
	    (t = trail_for(a, s->enrolment.device, s->archive_key)) == NULL)
		return -1;
	/* Papers that are read after the status vouch for all its records. */
	if ((a->papers.footing == LARCH_FOOTING_UNKNOWN ||
	    d->links[0].view.chain.count != t->target.count) &&
	    refresh_papers(a) != 0)
		return -1;
	t->target = d->links[0].view.chain;
	t->epoch = a->papers.epoch;
	memcpy(t->share, s->share, sizeof(t->share));
	a->lost_until = a->papers.restored > info.restored ?
	    a->papers.restored : info.restored;
	/* A device that came after the restore lost nothing in it. */
	if (info.enrolled > a->lost_until)
		a->lost_until = 0;
	note_sign_of_life(a, info.enrolled);
	return 0;
}

static int
aim_as_owner(struct larch_audit *a)
{
	const struct larch_session *s = a->session;
	const struct larch_owned *o;
	struct larch_trail *t;
	size_t i;

	a->lost_until = s->lost_until;
	note_sign_of_life(a, s->lost_from);
	for (o = s->devices; o < s->devices + s->count; o++) {
		if ((o->faults & LARCH_OWNED_HIDDEN) || (a->only != NULL &&
		    memcmp(o->info.id, a->only, LARCH_ID_LEN) != 0))
			continue;
		if ((t = trail_for(a, o->info.id,
		    o->readable ? o->escrow.archive_key : NULL)) == NULL)
			return -1;
		t->target = o->info.chain;
		if (o->member.flags & LARCH_MEMBER_KEYS)
			memcpy(t->share, o->member.share, sizeof(t->share));
	}
	for (i = 0; i < a->ntrails; i++)
		a->trails[i].epoch = s->epoch;
	return 0;
}

int
larch_audit_aim(struct larch_audit *a)
{
	return a->session != NULL ? aim_as_owner(a) : aim_as_device(a);
}

/* Returns 1 with the oldest record that is left, or 0 if there is none. */
static int
take_oldest(struct larch_audit *a, struct larch_entry *e)
{
	const struct larch_record *record, *oldest = NULL;
	struct larch_trail *from = NULL;
	size_t i;

	for (i = 0; i < a->ntrails; i++) {
		if (larch_trail_peek(&a->trails[i], &record) != 0)
			return -1;
		if (record != NULL &&
		    (oldest == NULL || record->time < oldest->time)) {
			oldest = record;
			from = &a->trails[i];
		}
	}
	if (oldest == NULL)
		return 0;
	larch_trail_take(from, e);
	note_sign_of_life(a, oldest->time);
	return 1;
}

static int
is_wanted(const struct larch_audit *a, const struct larch_entry *e)
{
	if (e->record->time < a->since)
		return 0;
	if (a->name == NULL)
		return 1;
	if (e->name != NULL)
		return strcmp(e->name, a->name) == 0;
	/* A record whose key is unknown may be of the very one asked for. */
	return !e->hashed || larch_credential_named(e->name_hash, a->name);
}

int
larch_audit_next(struct larch_audit *a, struct larch_entry *e, int *finding)
{
	int r, live;

	while ((r = take_oldest(a, e)) == 1 && !is_wanted(a, e))
		continue;
	if (r != 1)
		return r;
	a->total++;
	a->unchecked += e->origin == LARCH_ORIGIN_UNKNOWN;
	*finding = e->suspect && (e->origin == LARCH_ORIGIN_UNKNOWN ||
	    e->number > a->device->links[0].view.acknowledged);
	if (*finding) {
		live = e->record->kind == LARCH_RECORD_LIVE;
		a->foreign += e->origin == LARCH_ORIGIN_FOREIGN;
		a->altered += !e->intact;
		a->unnamed += e->intact && e->name == NULL && !live;
		a->unentered += e->intact && e->name == NULL && live;
	}
	return 1;
}

static int
judge_trail(struct larch_audit *a, const struct larch_trail *t)
{
	struct larch_notice *notice = a->device->notice;
	uint32_t alarms = t->device != NULL ? t->device->links[0].view.alarms :
	    0;
	char id[2 * LARCH_ID_LEN + 1];

	sodium_bin2hex(id, sizeof(id), t->archive.device, LARCH_ID_LEN);
	if (alarms & LARCH_ALARM_BATCH)
		larch_warn_batch(a->device, notice);
	if (t->broken || (alarms & LARCH_ALARM_CHAIN))
		larch_warn(notice, "WARNING: records of device %s are missing "
		    "from the log at %s, or were altered: their hash chain "
		    "does not match. Ask its operator whether it was restored "
		    "from a backup.", id, t->client->log->url);
	if (t->catalog.ambiguous)
		larch_warn(notice, "WARNING: the owner's key has signed a "
		    "second name for a key of device %s, so its records may "
		    "show the wrong one. If you did not, run \"ssh-larch rekey "
		    "--owner\" and revoke that device.", id);
	return t->broken || alarms != 0 || t->catalog.ambiguous;
}

static int
warn_count(struct larch_audit *a, uint64_t n, const char *what)
{
	if (n != 0)
		larch_warn(a->device->notice, "WARNING: %llu record%s %s.",
		    (unsigned long long)n, n == 1 ? "" : "s", what);
	return n != 0;
}

int
larch_audit_judge(struct larch_audit *a)
{
	int found;
	size_t i;

	/* A device cannot hold a locked log to its papers, so that counts. */
	if (a->session != NULL)
		found = larch_session_warn(a->session, a->device->notice);
	else
		found = larch_papers_warn(&a->papers, a->device) ||
		    a->papers.footing == LARCH_FOOTING_LOCKED ||
		    a->papers_damaged;
	for (i = 0; i < a->ntrails; i++)
		found |= judge_trail(a, &a->trails[i]);
	found |= warn_count(a, a->altered,
	    "altered, or sent with a false note");
	found |= warn_count(a, a->unnamed,
	    "for a key whose name the log does not have");
	found |= warn_count(a, a->unentered, "for a key that has no entry, or "
	    "only one that the owner did not sign");
	found |= warn_count(a, a->foreign, "that this device did not send");
	return found;
}

void
larch_audit_clear(struct larch_audit *a)
{
	while (a->ntrails != 0)
		larch_trail_clear(&a->trails[--a->ntrails]);
	free(a->trails);
	a->trails = NULL;
	larch_papers_clear(&a->papers);
}

/* SPDX-License-Identifier: ISC */
/* Makes the entries of version 1 keys, and has the owner vouch for them. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/base/error.h"
#include "larch/device/upgrade.h"

/* The owner's wrap must hold the very key that this device's records use. */
static int
check_device(const struct larch_session *s, struct larch_device *d)
{
	const struct larch_owned *o;

	if (s->here != d)
		return larch_fail(d->notice, "The device in %s is not of this "
		    "recovery code's account. Run this on the device that is "
		    "to be upgraded.", d->home);
	o = larch_session_device(s, d->state.enrolment.device);
	if (o != NULL && ((o->info.flags & LARCH_DEVICE_REVOKED) ||
	    (o->member.flags & LARCH_MEMBER_REVOKED)))
		return larch_fail(d->notice, "This device has been revoked. "
		    "Run \"ssh-larch invite --owner\", and enrol again.");
	if (o == NULL || o->faults != 0 || !o->readable ||
	    timingsafe_bcmp(o->escrow.archive_key, d->state.archive_key,
	    LARCH_ARCHIVE_KEY_LEN) != 0)
		return larch_fail(d->notice, "The log at %s does not hold this "
		    "device's keys as the owner needs them for an audit, so it "
		    "was not upgraded. Run \"ssh-larch audit --owner\".",
		    larch_session_log(s, 0)->log.url);
	return larch_papers_require_firm(&s->papers, d);
}

struct reading {
	const u_char *device;
	struct larch_sealed_catalog sealed[LARCH_MAX_LOGS];
};

static int
read_catalog(void *arg, uint32_t position, struct larch_client *client)
{
	struct reading *job = arg;

	return larch_catalog_read(&job->sealed[position], client, 1,
	    job->device);
}

/* One of several logs may have missed an entry, or may hide it. */
static int
fetch_catalog(struct larch_upgrade *u)
{
	struct larch_session *s = u->session;
	struct larch_sealed_catalog all = { 0 };
	struct reading job = { .device = u->archive.device };
	int i, full = 0, r = larch_session_each(s, read_catalog, &job, NULL);

	for (i = 0; i < LARCH_MAX_LOGS; i++) {
		full |= larch_catalog_append(&all, &job.sealed[i]) != 0;
		larch_catalog_clear_sealed(&job.sealed[i]);
	}
	if (r == 0 && (full ||
	    larch_catalog_open(&u->catalog, &all, &u->archive, s->epoch) != 0))
		r = larch_fail(s->notice, "Out of memory.");
	larch_catalog_clear_sealed(&all);
	return r;
}

int
larch_upgrade_start(struct larch_upgrade *u, struct larch_session *s,
    struct larch_device *d)
{
	int r;

	memset(u, 0, sizeof(*u));
	u->session = s;
	if (check_device(s, d) != 0 || larch_entries_load(&u->kept, d) != 0)
		return -1;
	u->allowed = (larch_session_device(s,
	    d->state.enrolment.device)->member.flags & LARCH_MEMBER_LIVE) != 0;
	if ((r = larch_archive_init(&u->archive, d->state.archive_key,
	    d->state.enrolment.device)) != 0)
		return larch_fail(d->notice, "Cannot derive the archive's "
		    "keys: %s.", larch_err(r));
	return fetch_catalog(u);
}

/* Finds the entry that counts for this key already. Returns 1 if it has one. */
static int
has_entry(const struct larch_upgrade *u, const u_char public[LARCH_POINT_LEN],
    struct larch_key_entry *entry)
{
	const struct larch_known_key *known;
	const struct larch_kept_entry *kept;
	u_char named[LARCH_POINT_LEN];

	if ((known = larch_catalog_key(&u->catalog, public)) != NULL) {
		*entry = known->entry;
		return 1;
	}
	/* A key that was made while the log was old has its entry only here. */
	return (kept = larch_entries_find(&u->kept, public)) != NULL &&
	    larch_key_entry_open(entry, &u->archive, &kept->sealed) == 0 &&
	    entry->type != LARCH_KEY_VERSION_1 &&
	    larch_key_entry_public(named, entry) == 0 &&
	    memcmp(named, public, sizeof(named)) == 0;
}

static int
require_one_name(struct larch_device *d, const struct larch_key_entry *entry,
    const char *name)
{
	if (strcmp(entry->name, name) == 0)
		return 0;
	return larch_fail(d->notice, "A key file gives another name to a key "
	    "that has one already, so it has been tampered with. Nothing was "
	    "signed.");
}

int
larch_upgrade_propose(struct larch_upgrade *u, const char *name,
    const u_char public[LARCH_POINT_LEN])
{
	struct larch_device *d = u->session->here;
	struct larch_key_entry entry, *e;
	uint32_t i;

	if (has_entry(u, public, &entry)) {
		if (require_one_name(d, &entry, name) != 0)
			return -1;
		/* An earlier run may have stopped before it kept the entry. */
		return larch_entries_find(&u->kept, public) != NULL ? 0 :
		    larch_entries_add(d, &entry);
	}
	for (i = 0; i < u->count; i++) {
		if (memcmp(u->entries[i].point, public, LARCH_POINT_LEN) == 0)
			return require_one_name(d, &u->entries[i], name);
	}
	if (u->count == LARCH_MAX_NAMES)
		return larch_fail(d->notice, "A device has at most %d keys.",
		    LARCH_MAX_NAMES);
	if ((e = reallocarray(u->entries, u->count + 1, sizeof(*e))) == NULL)
		return larch_fail(d->notice, "Out of memory.");
	u->entries = e;
	e = &u->entries[u->count++];
	*e = (struct larch_key_entry){ .type = LARCH_KEY_VERSION_1 };
	memcpy(e->point, public, sizeof(e->point));
	strlcpy(e->name, name, sizeof(e->name));
	return 1;
}

struct sending {
	struct larch_device *device;
	uint32_t count;
	struct larch_sealed_entry *sealed;
};

/* Only the device can send its entries, so it borrows the owner's client. */
static int
send_entries(void *arg, uint32_t position, struct larch_client *client)
{
	struct larch_request req = { .route = LARCH_ENTRY };
	const struct larch_key *owner = client->key;
	struct sending *job = arg;
	uint32_t i;
	int r = 0;

	client->key = &job->device->key;
	for (i = 0; r == 0 && i < job->count; i++) {
		req.entry = job->sealed[i];
		r = larch_call(client, &req, NULL);
	}
	client->key = owner;
	return r;
}

/* A quorum has every entry before the owner's statement lets them sign. */
static int
vouch(struct larch_upgrade *u, struct larch_device *d)
{
	struct larch_document statement = { .type = LARCH_DOC_UPGRADE };
	struct larch_vouches *v = &statement.upgrade;
	struct larch_session *s = u->session;
	struct sending job = { .device = d, .count = u->count };
	int r = 0;

	memcpy(statement.device, u->archive.device, sizeof(statement.device));
	if ((v->hash = calloc(u->count + 1, sizeof(*v->hash))) == NULL ||
	    (job.sealed = calloc(u->count + 1, sizeof(*job.sealed))) == NULL)
		r = larch_fail(d->notice, "Out of memory.");
	for (; r == 0 && v->count < u->count; v->count++) {
		larch_key_entry_seal(&job.sealed[v->count], &u->archive,
		    &u->entries[v->count]);
		larch_key_entry_vouch(v->hash[v->count], u->archive.device,
		    &job.sealed[v->count]);
	}
	if (r == 0 &&
	    (r = larch_session_each(s, send_entries, &job, NULL)) == 0 &&
	    (r = larch_session_state(s, &statement)) == 0)
		r = larch_session_require_quorum(s, statement.id);
	free(job.sealed);
	free(v->hash);
	return r;
}

int
larch_upgrade_finish(struct larch_upgrade *u)
{
	struct larch_device *d = u->session->here;
	uint32_t i;

	if ((!u->allowed || u->count != 0) && vouch(u, d) != 0)
		return -1;
	/* Logins use these, so they are kept only once they are vouched for. */
	for (i = 0; i < u->count; i++) {
		if (larch_entries_add(d, &u->entries[i]) != 0)
			return -1;
	}
	return larch_entries_send(d);
}

void
larch_upgrade_clear(struct larch_upgrade *u)
{
	free(u->entries);
	free(u->kept.kept);
	larch_catalog_clear(&u->catalog);
	explicit_bzero(u, sizeof(*u));
}

/* SPDX-License-Identifier: ISC */
/* Keeps the entries of a device's keys, and compares them with the logs'. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/base/codec.h"
#include "larch/device/clock.h"
#include "larch/device/entries.h"
#include "larch/device/papers.h"
#include "larch/device/round.h"

/* The time that one of several logs gets for all its pages. */
#define ROUND_MS	(3000 * larch_timeout())

/* The entries that a log holds. */
struct held {
	uint32_t count;
	struct larch_sealed_entry sealed[LARCH_MAX_NAMES];
};

static int
fields(struct larch_codec *c, const struct larch_device *d,
    struct larch_entries *e)
{
	const u_char *ours = d->state.enrolment.device;
	u_char device[LARCH_ID_LEN];

	memcpy(device, ours, sizeof(device));
	larch_codec_header(c, "larch-entries", 1);
	larch_codec_fixed(c, device);
	larch_codec_require(c, memcmp(device, ours, sizeof(device)) == 0);
	e->kept = larch_codec_flat_array(c, e->kept, &e->count, LARCH_MAX_NAMES,
	    sizeof(*e->kept));
	return larch_codec_end(c);
}

int
larch_entries_load(struct larch_entries *e, struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_READ(NULL);
	int r = SSH_ERR_ALLOC_FAIL;

	memset(e, 0, sizeof(*e));
	if (!larch_device_has(d, LARCH_ENTRIES_FILE))
		return 0;
	if ((c.buf = sshbuf_new()) != NULL &&
	    (r = larch_file_read(d->dir, LARCH_ENTRIES_FILE, c.buf)) == 0)
		r = fields(&c, d, e);
	if (r != 0) {
		free(e->kept);
		e->kept = NULL;
		e->count = 0;
	}
	/* In these cases the file may be sound, and must not be replaced. */
	if (r == SSH_ERR_ALLOC_FAIL || r == SSH_ERR_SYSTEM_ERROR ||
	    r == SSH_ERR_KEY_BAD_PERMISSIONS || r == LARCH_E_VERSION)
		r = larch_device_unreadable(d, LARCH_ENTRIES_FILE, r);
	else
		r = 0;
	sshbuf_free(c.buf);
	return r;
}

const struct larch_kept_entry *
larch_entries_find(const struct larch_entries *e,
    const u_char public[LARCH_POINT_LEN])
{
	uint32_t i;

	for (i = 0; i < e->count; i++) {
		if (memcmp(e->kept[i].public, public, LARCH_POINT_LEN) == 0)
			return &e->kept[i];
	}
	return NULL;
}

static int
open_archive(struct larch_archive *archive, struct larch_device *d)
{
	int r = larch_archive_init(archive, d->state.archive_key,
	    d->state.enrolment.device);

	return r == 0 ? 0 : larch_fail(d->notice, "Cannot derive the archive's "
	    "keys: %s.", larch_err(r));
}

/* The caller holds the lock. */
static int
keep(struct larch_device *d, const struct larch_kept_entry *entry)
{
	struct larch_codec c = LARCH_CODEC_WRITE(NULL);
	const struct larch_kept_entry *old;
	struct larch_kept_entry *kept;
	struct larch_entries e;
	size_t at;
	int r = SSH_ERR_ALLOC_FAIL;

	if (larch_entries_load(&e, d) != 0)
		return -1;
	old = larch_entries_find(&e, entry->public);
	at = old != NULL ? (size_t)(old - e.kept) : e.count++;
	if ((c.buf = sshbuf_new()) != NULL &&
	    (kept = reallocarray(e.kept, e.count, sizeof(*kept))) != NULL) {
		e.kept = kept;
		e.kept[at] = *entry;
		if ((r = fields(&c, d, &e)) == 0)
			r = larch_file_update(d->dir, LARCH_ENTRIES_FILE,
			    c.buf);
	}
	if (e.count > LARCH_MAX_NAMES)
		r = larch_fail(d->notice, "This device has %d keys, which is "
		    "the limit. Enrol another.", LARCH_MAX_NAMES);
	else if (r != 0)
		r = larch_device_unwritable(d, r);
	free(e.kept);
	sshbuf_free(c.buf);
	return r;
}

int
larch_entries_keep(struct larch_device *d, const struct larch_kept_entry *kept)
{
	int r;

	if (d->lock != -1)
		return keep(d, kept);
	if ((r = larch_device_lock(d)) == 0)
		r = keep(d, kept);
	larch_device_unlock(d);
	return r;
}

int
larch_entries_add(struct larch_device *d, const struct larch_key_entry *entry)
{
	struct larch_kept_entry kept;
	struct larch_archive archive;
	int r;

	if (larch_key_entry_public(kept.public, entry) != 0)
		return larch_fail(d->notice, "The entry of the key \"%s\" "
		    "names no public key.", entry->name);
	if ((r = open_archive(&archive, d)) == 0)
		larch_key_entry_seal(&kept.sealed, &archive, entry);
	explicit_bzero(&archive, sizeof(archive));
	return r != 0 ? -1 : larch_entries_keep(d, &kept);
}

/* The caller frees the result. Returns NULL with a notice. */
static struct held *
fetch_held(struct larch_client *client)
{
	struct larch_request req = { .route = LARCH_ENTRIES };
	struct larch_reply rep;
	struct held *held;
	uint32_t i, got;

	if ((held = calloc(1, sizeof(*held))) == NULL) {
		larch_warn(client->notice, "Out of memory.");
		return NULL;
	}
	do {
		req.page.skip = held->count;
		req.page.max = larch_client_fit(client,
		    sizeof(*rep.entries), LARCH_MAX_PAGE);
		if (larch_call(client, &req, &rep) != 0) {
			free(held);
			return NULL;
		}
		got = rep.count;
		for (i = 0; i < got && held->count < LARCH_MAX_NAMES; i++)
			held->sealed[held->count++] = rep.entries[i];
		larch_reply_clear(&rep);
	} while (got >= req.page.max && held->count < LARCH_MAX_NAMES);
	return held;
}

static int
holds(const struct held *held, const struct larch_sealed_entry *sealed)
{
	uint32_t i;

	for (i = 0; i < held->count; i++) {
		if (memcmp(&held->sealed[i], sealed, sizeof(*sealed)) == 0)
			return 1;
	}
	return 0;
}

struct sending {
	struct larch_entries entries;
	int firm;
	int withheld[LARCH_MAX_LOGS];	/* because the papers are not firm */
};

static int
send_missing(struct larch_link *link, void *arg)
{
	struct larch_request req = { .route = LARCH_ENTRY };
	struct sending *s = arg;
	struct held *held;
	uint32_t i;
	int r = 0;

	if ((held = fetch_held(&link->client)) == NULL)
		return -1;
	for (i = 0; r == 0 && i < s->entries.count; i++) {
		req.entry = s->entries.kept[i].sealed;
		if (holds(held, &req.entry))
			continue;
		s->withheld[link - link->device->links] = !s->firm;
		r = s->firm ? larch_call(&link->client, &req, NULL) : -1;
	}
	free(held);
	return r;
}

/* Returns the logs that hold every entry, and explains each other. */
static uint32_t
send_to(struct larch_device *d, uint32_t logs, struct sending *s,
    const struct larch_papers *papers)
{
	struct larch_round round = { .device = d, .ms = ROUND_MS };
	uint32_t i, done;

	s->firm = papers->footing == LARCH_FOOTING_FIRM;
	done = larch_round_run(&round, logs, send_missing, s);
	larch_round_tell(&round, logs & ~done);
	for (i = 0; i < d->nlinks; i++) {
		if (s->withheld[i]) {
			(void)larch_papers_require_firm(papers, d);
			break;
		}
	}
	return done;
}

/* With "all", each of the logs must end up with every entry, else a quorum. */
static int
send_entries(struct larch_device *d, uint32_t logs, int all)
{
	struct larch_papers papers = { 0 };
	struct sending s = { .firm = 0 };
	uint32_t done;
	int r;

	if ((r = larch_entries_load(&s.entries, d)) != 0 ||
	    s.entries.count == 0 || (r = larch_papers_refresh(&papers, d)) != 0)
		goto out;
	logs &= LARCH_ALL_LINKS(d);
	if (papers.footing == LARCH_FOOTING_OLD_LOG)
		r = larch_papers_require_firm(&papers, d);
	else if ((done = send_to(d, logs, &s, &papers)) != logs &&
	    (all || larch_count_logs(done) < larch_device_quorum(d)))
		r = -1;
 out:
	larch_papers_clear(&papers);
	free(s.entries.kept);
	return r;
}

int
larch_entries_send(struct larch_device *d)
{
	return send_entries(d, UINT32_MAX, 0);
}

int
larch_entries_send_to(struct larch_device *d, uint32_t logs)
{
	return send_entries(d, logs, 1);
}

static int
search(struct larch_key_entry *out, const struct held *held,
    const struct larch_archive *archive, const u_char public[LARCH_POINT_LEN])
{
	struct larch_key_entry entry;
	u_char named[LARCH_POINT_LEN];
	uint32_t i;
	int found = 0;

	for (i = 0; i < held->count; i++) {
		if (larch_key_entry_open(&entry, archive,
		    &held->sealed[i]) != 0 ||
		    larch_key_entry_public(named, &entry) != 0 ||
		    memcmp(named, public, sizeof(named)) != 0)
			continue;
		*out = entry;
		found = 1;
		if (entry.type != LARCH_KEY_VERSION_1)
			break;
	}
	return found;
}

static int
fetch_into(struct larch_link *link, void *arg)
{
	struct held **held = (struct held **)arg + (link - link->device->links);

	return (*held = fetch_held(&link->client)) != NULL ? 0 : -1;
}

int
larch_entries_fetch(struct larch_key_entry *entry, struct larch_device *d,
    const u_char public[LARCH_POINT_LEN])
{
	struct larch_round round = {
		.device = d, .ms = ROUND_MS, .enough = larch_device_quorum(d)
	};
	struct held *held[LARCH_MAX_LOGS] = { NULL };
	struct larch_archive archive;
	uint32_t i;
	int r = -1;

	if (larch_round_run(&round, LARCH_ALL_LINKS(d), fetch_into, held) == 0)
		larch_round_tell(&round, LARCH_ALL_LINKS(d));
	else
		r = open_archive(&archive, d);
	for (i = 0; i < d->nlinks; i++) {
		if (held[i] != NULL && (r == 0 ||
		    (r == 1 && entry->type == LARCH_KEY_VERSION_1)))
			r |= search(entry, held[i], &archive, public);
		free(held[i]);
	}
	explicit_bzero(&archive, sizeof(archive));
	return r;
}

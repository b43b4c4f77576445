/* SPDX-License-Identifier: ISC */
/* Keeps a device's copy of its account's documents, and its pin. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/device/follow.h"
#include "larch/device/lapse.h"
#include "larch/device/papers.h"
#include "larch/record/point.h"

#define MAGIC		"larch documents"
#define VERSION		1

/* What the file holds before its documents, each of which is a string. */
struct heading {
	u_char device[LARCH_ID_LEN];
	u_char pin[LARCH_HASH_LEN];
};

static void
code_heading(struct larch_codec *c, struct heading *h)
{
	larch_codec_header(c, MAGIC, VERSION);
	larch_codec_fixed(c, *h);
}

static void
set_pin(struct larch_papers *p, const struct larch_device *d,
    const u_char pin[LARCH_HASH_LEN])
{
	p->epoch = larch_ledger_epoch(&p->ledger, pin);
	p->seat = p->epoch == NULL ? NULL :
	    larch_epoch_seat(p->epoch, d->state.enrolment.device);
}

/* Signatures are checked again, as these documents go back to the log. */
static int
decode(struct larch_papers *p, const struct larch_device *d, struct sshbuf *b)
{
	struct larch_codec c = LARCH_CODEC_READ(b);
	struct heading h;
	const u_char *bytes;
	size_t len;
	int r;

	code_heading(&c, &h);
	if (c.error != 0)
		return c.error;
	/* An earlier enrolment in this folder may have left the file. */
	if (memcmp(h.device, d->state.enrolment.device, LARCH_ID_LEN) != 0)
		return 0;
	while (sshbuf_len(b) != 0) {
		if ((r = sshbuf_get_string_direct(b, &bytes, &len)) != 0 ||
		    (r = larch_ledger_add(&p->ledger, bytes, len, NULL)) != 0)
			return r;
	}
	set_pin(p, d, h.pin);
	return p->seat == NULL ? SSH_ERR_INVALID_FORMAT : 0;
}

int
larch_papers_load(struct larch_papers *p, struct larch_device *d)
{
	struct sshbuf *b;
	int r = SSH_ERR_ALLOC_FAIL;

	larch_papers_clear(p);
	if (!larch_device_has(d, LARCH_PAPERS_FILE))
		return 0;
	if ((b = sshbuf_new()) != NULL &&
	    (r = larch_file_read(d->dir, LARCH_PAPERS_FILE, b)) == 0)
		r = decode(p, d, b);
	if (r == SSH_ERR_ALLOC_FAIL || r == SSH_ERR_SYSTEM_ERROR ||
	    r == SSH_ERR_KEY_BAD_PERMISSIONS || r == LARCH_E_VERSION)
		larch_device_unreadable(d, LARCH_PAPERS_FILE, r);
	else if (r != 0)
		larch_warn(d->notice, "This device's copy of the account's "
		    "documents, %s/%s, is damaged or forged. Restore it from a "
		    "backup, or delete it to take the log's word for them.",
		    d->home, LARCH_PAPERS_FILE);
	sshbuf_free(b);
	if (r == 0)
		return 0;
	larch_papers_clear(p);
	return -1;
}

/* The caller holds the lock. */
static int
save(struct larch_device *d, const struct larch_ledger *l,
    const u_char pin[LARCH_HASH_LEN])
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());
	struct heading h;
	uint32_t i;
	int r;

	if (c.buf == NULL)
		return larch_fail(d->notice, "Out of memory.");
	memcpy(h.device, d->state.enrolment.device, sizeof(h.device));
	memcpy(h.pin, pin, sizeof(h.pin));
	code_heading(&c, &h);
	for (r = c.error, i = 0; r == 0 && i < l->count; i++)
		r = sshbuf_put_stringb(c.buf, l->documents[i]->bytes);
	if (r != 0 || (r = larch_file_update(d->dir, LARCH_PAPERS_FILE,
	    c.buf)) != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	return r;
}

int
larch_papers_pin(struct larch_device *d, const struct larch_ledger *l,
    const u_char epoch[LARCH_HASH_LEN])
{
	int r, held = d->lock != -1;

	if (held || (r = larch_device_lock(d)) == 0)
		r = save(d, l, epoch);
	if (!held)
		larch_device_unlock(d);
	return r;
}

/* Adds verified documents. Those that no longer fit are left out. */
static int
merge(struct larch_ledger *into, const struct larch_ledger *from)
{
	const struct larch_document *d;
	uint32_t i;
	int r;

	for (i = 0; i < from->count; i++) {
		d = from->documents[i];
		if (larch_ledger_find(into, d->id) != NULL)
			continue;
		if ((r = larch_ledger_reload(into, sshbuf_ptr(d->bytes),
		    sshbuf_len(d->bytes))) != 0 && r != LARCH_E_REFUSED)
			return r;
	}
	return 0;
}

/*
 * The log's documents come first, and then those that only we have. A switch
 * that the log has lost is thus kept, as evidence, until another replaces it.
 * Returns 1, and changes nothing, if a lost revocation would no longer fit.
 */
static int
adopt(struct larch_papers *p, const struct larch_device *d,
    const struct larch_follow *f)
{
	struct larch_ledger merged = { 0 };

	if (merge(&merged, f->shown) != 0 || merge(&merged, &p->ledger) != 0) {
		larch_ledger_clear(&merged);
		return -1;
	}
	if (larch_lapses_ever(&p->ledger, f->epoch) &
	    ~larch_lapses_ever(&merged, f->epoch) & LARCH_LAPSE_STOP) {
		larch_ledger_clear(&merged);
		return 1;
	}
	larch_ledger_clear(&p->ledger);
	p->ledger = merged;
	set_pin(p, d, f->epoch->list->id);
	return 0;
}

/* A rekey must not hide a loss, so every saved epoch counts. */
static const char *
loss_fault(const struct larch_ledger *ours, const struct larch_epoch *shown)
{
	u_int lapses = larch_lapses_ever(ours, shown);

	if (lapses & LARCH_LAPSE_STOP)
		return "it has lost a revocation, and does not take it back";
	if (lapses & LARCH_LAPSE_SEAT)
		return "it has lost a device, and does not take it back";
	if (lapses & LARCH_LAPSE_LIMIT)
		return "it has lost a limit, and does not take it back";
	return NULL;
}

/* The papers keep a lost list or switch. A new rekey moves the pin past it. */
static int
lacks_rekey(const struct larch_papers *p, const struct larch_ledger *shown)
{
	const struct larch_epoch *e;

	for (e = p->ledger.epochs; e != NULL; e = e->next) {
		if (e->source == p->epoch &&
		    larch_ledger_epoch(shown, e->list->id) == NULL)
			return 1;
	}
	return p->epoch->exit != NULL &&
	    larch_ledger_find(shown, p->epoch->exit->id) == NULL;
}

/* Does following the log take the device back to a replaced key? */
static int
goes_back(const struct larch_follow *f)
{
	return f->afresh &&
	    memcmp(f->epoch->key, f->pinned->key, LARCH_PUBLIC_LEN) != 0;
}

static enum larch_footing
footing(const struct larch_papers *p, const struct larch_mirror *m)
{
	/* A locked log may rightly lack the pinned epoch, and any receipt. */
	if (m->standing.locked && m->fault == NULL)
		return LARCH_FOOTING_LOCKED;
	if (p->fault != NULL)
		return LARCH_FOOTING_FALSE;
	if (p->epoch == NULL)
		return LARCH_FOOTING_UNLISTED;
	return larch_standing_is_settled(&m->standing, p->epoch->list->id) ?
	    LARCH_FOOTING_FIRM : LARCH_FOOTING_CHANGING;
}

/* Follows the mirror in memory. Returns 1 if the papers changed, 0 or -1. */
static int
advance(struct larch_papers *p, struct larch_device *d,
    const struct larch_mirror *m)
{
	struct larch_follow f = {
		.log = d->links[0].view.log.id, .saved = &p->ledger,
		.pinned = p->epoch, .shown = &m->ledger,
		.standing = &m->standing, .fault = m->fault
	};
	uint32_t count = p->ledger.count;
	int r, changed = 0;

	memcpy(f.self.id, d->state.enrolment.device, sizeof(f.self.id));
	larch_key_id(d->key.public, f.self.signer);
	memcpy(f.self.share, d->state.share, sizeof(f.self.share));
	if (larch_archive_point(f.self.archive.point,
	    d->state.archive_key) != 0)
		return larch_fail(d->notice, "Out of memory.");
	if (f.fault == NULL)
		larch_follow(&f);
	/* Merging would put the log's join in the place of the saved one. */
	if (f.epoch != NULL && !f.afresh &&
	    (larch_lapses_ever(&p->ledger, f.epoch) & LARCH_LAPSE_KEYS)) {
		f.fault = "a second device has used one invitation";
		f.epoch = NULL;
	}
	if (f.epoch != NULL) {
		p->rewound |= goes_back(&f);
		changed = p->epoch == NULL || memcmp(p->epoch->list->id,
		    f.epoch->list->id, LARCH_HASH_LEN) != 0;
		if ((r = adopt(p, d, &f)) == -1)
			return larch_fail(d->notice, "Out of memory.");
		changed = r == 0 && (changed || p->ledger.count != count);
		if (f.fault == NULL)
			f.fault = loss_fault(&p->ledger, f.epoch);
		p->rewound |= lacks_rekey(p, f.shown);
	}
	p->fault = f.fault;
	p->restored = m->standing.restored;
	p->footing = footing(p, m);
	return changed;
}

/*
 * Starts again from the file, which another process may have added to. A full
 * disk must not stop an audit or a revocation, so a failure only warns.
 */
static void
store(struct larch_device *d, const struct larch_mirror *m)
{
	struct larch_papers latest = { 0 };
	int held = d->lock != -1;

	if ((held || larch_device_lock(d) == 0) &&
	    larch_papers_load(&latest, d) == 0 && advance(&latest, d, m) == 1)
		save(d, &latest.ledger, latest.epoch->list->id);
	if (!held)
		larch_device_unlock(d);
	larch_papers_clear(&latest);
}

int
larch_papers_follow(struct larch_papers *p, struct larch_device *d,
    const struct larch_mirror *m)
{
	int changed = advance(p, d, m);

	if (changed == 1)
		store(d, m);
	return changed == -1 ? -1 : 0;
}

int
larch_papers_refresh(struct larch_papers *p, struct larch_device *d)
{
	struct larch_mirror m = { .client = &d->links[0].client };
	struct larch_notice before = *d->notice;
	int r, offered;

	if (larch_papers_load(p, d) != 0)
		return -1;
	if ((r = larch_mirror_update(&m)) == 0) {
		if ((r = larch_mirror_carry(&m, &p->ledger, &offered)) == 0 &&
		    (!offered || (r = larch_mirror_update(&m)) == 0))
			r = larch_papers_follow(p, d, &m);
	} else if (m.refusal == LARCH_ERR_REVOKED)
		larch_mirror_carry(&m, &p->ledger, &offered);
	else if (m.refusal == LARCH_ERR_NOT_FOUND) {
		*d->notice = before;
		p->footing = LARCH_FOOTING_OLD_LOG;
		if (p->epoch != NULL) {
			p->footing = LARCH_FOOTING_FALSE;
			p->fault = "it no longer keeps documents, as if larchd "
			    "had been downgraded";
		}
		r = 0;
	}
	larch_mirror_clear(&m);
	return r;
}

int
larch_papers_warn_rewound(const struct larch_papers *p, const char *url,
    struct larch_notice *notice)
{
	if (p->rewound)
		larch_warn(notice, "WARNING: the log at %s has lost a change "
		    "of the recovery code, so whoever has the older code is "
		    "the owner again. Run \"ssh-larch rekey --owner\" with it, "
		    "and check \"ssh-larch devices --owner\".", url);
	return p->rewound;
}

int
larch_papers_warn(const struct larch_papers *p, struct larch_device *d)
{
	const char *url = d->links[0].view.log.url;

	if (p->footing == LARCH_FOOTING_FALSE)
		larch_warn(d->notice, "WARNING: the log at %s gives a false "
		    "account of this device's owner: %s. Run \"ssh-larch audit "
		    "--owner\", and ask its operator whether it was restored "
		    "from a backup.", url, p->fault);
	else if (p->footing == LARCH_FOOTING_LOCKED)
		larch_warn(d->notice, "The log at %s was restored from a "
		    "backup, and has locked this account. Run \"ssh-larch "
		    "approve --owner --restored\".", url);
	else if (p->footing == LARCH_FOOTING_CHANGING)
		larch_warn(d->notice, "A change of the recovery code is "
		    "unfinished at %s, so nothing can be added to the account. "
		    "Run \"ssh-larch rekey --owner\".", url);
	return larch_papers_warn_rewound(p, url, d->notice) ||
	    p->footing == LARCH_FOOTING_FALSE;
}

int
larch_papers_require_firm(const struct larch_papers *p, struct larch_device *d)
{
	const char *url = d->links[0].view.log.url;

	switch (p->footing) {
	case LARCH_FOOTING_FIRM:
		return 0;
	case LARCH_FOOTING_UNKNOWN:
		return larch_fail(d->notice, "The log at %s has not confirmed "
		    "the state of this account. Try again.", url);
	case LARCH_FOOTING_OLD_LOG:
		return larch_fail(d->notice, "The log at %s is too old for "
		    "that. Ask its operator to upgrade larchd.", url);
	case LARCH_FOOTING_UNLISTED:
		return larch_fail(d->notice, "The owner has not signed for "
		    "this device's keys. Run \"ssh-larch upgrade --owner\".");
	default:
		larch_papers_warn(p, d);
		return -1;
	}
}

void
larch_papers_clear(struct larch_papers *p)
{
	larch_ledger_clear(&p->ledger);
	memset(p, 0, sizeof(*p));
}

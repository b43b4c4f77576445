/* SPDX-License-Identifier: ISC */
/* Draws a split key, and leaves its entry and its name with the logs. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/base/error.h"
#include "larch/device/entries.h"
#include "larch/device/new-key.h"
#include "larch/device/papers.h"
#include "larch/device/recoverable.h"
#include "larch/device/round.h"

#define NO_PLAIN_KEY	"A plain key needs live signing, which this device " \
			"does not have yet."

/* Refreshes the papers, and fails unless they allow a key of this type. */
static int
allow(struct larch_papers *p, struct larch_device *d, enum larch_key_type type)
{
	if (larch_papers_refresh(p, d) != 0)
		return -1;
	if (type == LARCH_KEY_ECDSA && p->footing == LARCH_FOOTING_OLD_LOG)
		return larch_fail(d->notice, NO_PLAIN_KEY " Ask the operator "
		    "of %s to upgrade larchd, and then run \"ssh-larch upgrade "
		    "--owner\".", d->links[0].view.log.url);
	if (type == LARCH_KEY_ECDSA && p->footing != LARCH_FOOTING_FALSE &&
	    (p->seat == NULL || !(p->seat->member.flags & LARCH_MEMBER_LIVE)))
		return larch_fail(d->notice, NO_PLAIN_KEY " Run \"ssh-larch "
		    "upgrade --owner\" first.");
	/* Here an sk key's name will do, until its entry can be sent. */
	if (type == LARCH_KEY_SK && (p->footing == LARCH_FOOTING_OLD_LOG ||
	    p->footing == LARCH_FOOTING_UNLISTED))
		return 0;
	return larch_papers_require_firm(p, d);
}

int
larch_new_key_check(struct larch_device *d, enum larch_key_type type)
{
	struct larch_papers papers = { 0 };
	int r = allow(&papers, d, type);

	larch_papers_clear(&papers);
	return r;
}

static int
draw(struct larch_new_key *k, const struct larch_device *d)
{
	struct larch_handle *h = &k->handle;
	int r;

	h->type = k->entry.type;
	memcpy(h->device, d->state.enrolment.device, sizeof(h->device));
	if (realpath(d->home, h->home) == NULL)
		h->home[0] = '\0';
	if ((r = larch_key_entry_draw(&k->entry, h->y, d->state.share)) != 0)
		return r;
	return larch_key_entry_public(k->public, &k->entry);
}

static int
seal(struct larch_sealed_name *name, struct larch_sealed_entry *sealed,
    const struct larch_key_entry *entry, const struct larch_state *s)
{
	struct larch_archive archive;
	int r;

	if ((r = larch_archive_init(&archive, s->archive_key,
	    s->enrolment.device)) == 0 &&
	    (r = larch_name_seal(&archive, name, entry->name)) == 0)
		larch_key_entry_seal(sealed, &archive, entry);
	explicit_bzero(&archive, sizeof(archive));
	return r;
}

/* What each log is sent. Dealt records are matched by the name alone. */
struct deposit {
	struct larch_request name, entry;
	int with_name, with_entry;
};

static int
deposit_at(struct larch_link *link, void *arg)
{
	const struct deposit *dep = arg;

	if (dep->with_name && larch_call(&link->client, &dep->name, NULL) != 0)
		return -1;
	return dep->with_entry ? larch_call(&link->client, &dep->entry, NULL) :
	    0;
}

/* A quorum includes an honest log, from which an audit can get the name. */
static int
deposit(struct larch_device *d, struct deposit *dep)
{
	struct larch_round round = {
		.device = d, .enough = larch_device_quorum(d)
	};
	uint32_t all = LARCH_ALL_LINKS(d);
	uint32_t done = larch_round_run(&round, all, deposit_at, dep);

	larch_round_tell(&round, all & ~done);
	if (larch_count_logs(done) < round.enough)
		return -1;
	if (done != all)
		larch_warn(d->notice, "The other logs have the key's name, and "
		    "this device will pass it on by itself.");
	return 0;
}

static int
cannot_make(struct larch_device *d, int r)
{
	return larch_fail(d->notice, "Cannot make a key: %s.", larch_err(r));
}

static int
enter(struct larch_device *d, const struct larch_key_entry *entry, int firm)
{
	struct deposit dep = {
		.name.route = LARCH_NAME, .entry.route = LARCH_ENTRY,
		.with_name = entry->type != LARCH_KEY_ECDSA, .with_entry = firm
	};
	int r;

	if ((r = seal(&dep.name.name, &dep.entry.entry, entry, &d->state)) != 0)
		return cannot_make(d, r);
	if (deposit(d, &dep) != 0)
		return -1;
	/* This comes last, or logins would keep offering a refused entry. */
	return larch_entries_add(d, entry);
}

int
larch_new_key_enter(struct larch_device *d, const struct larch_key_entry *entry)
{
	return enter(d, entry, 1);
}

static int
make(struct larch_new_key *k, struct larch_device *d, int firm)
{
	int r = draw(k, d);

	return r != 0 ? cannot_make(d, r) : enter(d, &k->entry, firm);
}

static int
make_recoverable(struct larch_new_key *k, struct larch_device *d,
    const struct larch_papers *p)
{
	struct larch_deed deed;
	int r;

	if (larch_papers_require_firm(p, d) != 0 || make(k, d, 1) != 0)
		return -1;
	memcpy(deed.y, k->handle.y, sizeof(deed.y));
	larch_recoverable_set_file(&deed, k->path, k->entry.name, d->notice);
	r = larch_recoverable_deposit(d, p, &deed, 1);
	explicit_bzero(&deed, sizeof(deed));
	return r;
}

int
larch_new_key_make(struct larch_new_key *k, struct larch_device *d)
{
	struct larch_papers papers = { 0 };
	int r, recoverable;

	if ((recoverable = larch_recoverable_is(d)) == -1)
		return -1;
	if ((r = allow(&papers, d, k->entry.type)) == 0 &&
	    (r = recoverable ? make_recoverable(k, d, &papers) :
	    make(k, d, papers.footing == LARCH_FOOTING_FIRM)) == 0)
		larch_papers_warn(&papers, d);
	larch_papers_clear(&papers);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Gives back what the log or the folder has lost of live signing. */

#include "includes.h"

#include <stdlib.h>

#include "larch/device/clock.h"
#include "larch/device/entries.h"
#include "larch/device/papers.h"
#include "larch/device/round.h"
#include "larch/scheme/live/device/pairing.h"
#include "larch/scheme/live/device/repair.h"

static int
resume_login(struct larch_device *d, int r)
{
	if (d->nlinks == 1)
		d->links[0].client.deadline =
		    larch_deadline_ms(larch_timeout());
	return r;
}

static int
offer_documents(struct larch_device *d)
{
	struct larch_log log = d->links[0].view.log;
	struct larch_papers papers = { 0 };
	int r = larch_papers_refresh(&papers, d);

	if (r == 0)
		(void)larch_papers_warn(&papers, d);
	larch_papers_clear(&papers);
	return larch_device_is_at(d, &log) ? r : larch_device_moved(d);
}

int
live_repair_documents(struct larch_device *d)
{
	d->links[0].client.deadline = 0;
	return resume_login(d, offer_documents(d));
}

int
live_repair_set_up(struct larch_device *d, const u_char *stale)
{
	int r;

	d->links[0].client.deadline = 0;
	if ((r = offer_documents(d)) == 0)
		r = larch_live_set_up_again(d->links, stale);
	return resume_login(d, r);
}

/* Only an entry that proves itself can be taken on the log's word. */
static int
fetch_back(struct larch_device *d, const u_char public[LARCH_POINT_LEN])
{
	struct larch_key_entry entry;
	int found = larch_entries_fetch(&entry, d, public);

	if (found == -1)
		return -1;
	if (!found || entry.type == LARCH_KEY_VERSION_1)
		return larch_fail(d->notice, "This key cannot sign live until "
		    "you confirm its name. Run \"ssh-larch upgrade --owner\" "
		    "with the key's file as its argument.");
	return larch_entries_add(d, &entry);
}

/*
 * The login goes on even if the log will not take them. If that depended on the
 * key, a log could drop one entry at a time to find out which key is signing.
 */
static int
send_again(struct larch_device *d)
{
	struct larch_log log = d->links[0].view.log;
	int r = larch_entries_send(d);

	if (!larch_device_is_at(d, &log))
		return larch_device_moved(d);
	if (r == 0)
		return 0;
	if (d->links[0].client.unreachable)
		return -1;
	larch_warn(d->notice, "Until the log has the names of all this "
	    "device's keys, the audit may show a login without its name.");
	return 0;
}

int
live_repair_entries(struct larch_device *d,
    const u_char public[LARCH_POINT_LEN], uint32_t held)
{
	struct larch_entries entries;
	int kept;

	if (larch_entries_load(&entries, d) != 0)
		return -1;
	kept = larch_entries_find(&entries, public) != NULL;
	free(entries.kept);
	if (kept && held >= entries.count)
		return 0;
	d->links[0].client.deadline = 0;
	return resume_login(d, kept ? send_again(d) : fetch_back(d, public));
}

int
live_repair_own_entry(struct larch_device *d,
    const u_char public[LARCH_POINT_LEN])
{
	return live_repair_entries(d, public, UINT32_MAX);
}

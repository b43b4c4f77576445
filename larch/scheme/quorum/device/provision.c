/* SPDX-License-Identifier: ISC */
/* Makes a device ready to sign, while its user waits. */

#include "includes.h"

#include <errno.h>
#include <unistd.h>

#include "larch/scheme/live/device/pairing.h"
#include "larch/scheme/quorum/device/book.h"
#include "larch/scheme/quorum/device/refill.h"

uint32_t
larch_quorum_left(const struct larch_device *d)
{
	struct quorum_book book;

	if (d->nlinks == 1)
		return 0;
	quorum_book_read(&book, d);
	return quorum_supply_least(&book.supply, d->nlinks, 0);
}

/* If a new epoch's logs agree, its first login has nothing to carry. */
static void
note_documents(struct larch_device *d, const struct quorum_pulses *p)
{
	uint32_t i, count = p->of[0]->health.documents;
	struct quorum_book book;

	for (i = 1; i < d->nlinks; i++) {
		if (p->of[i]->health.documents != count)
			return;
	}
	if (quorum_book_open(&book, d, d->notice) != 0)
		return;
	for (i = 0; i < d->nlinks; i++) {
		if (book.notes[i].documents == 0)
			book.notes[i].documents = count;
	}
	quorum_book_close(&book);
}

static int
provision(struct larch_device *d, struct quorum_pulses *p,
    larch_quorum_progress *progress)
{
	uint32_t all = LARCH_ALL_LINKS(d);

	if (progress != NULL)
		progress(0, 1, "setting up with each log");
	quorum_pulses_take(p, d, 0);
	larch_round_tell(&p->round, all & ~p->well);
	if (quorum_take_stock(d, p) != 0 || quorum_set_up(d, p->well, 0) != 0)
		return -1;
	if (p->well != all)
		return larch_fail(d->notice, "New presignatures need every "
		    "log. \"ssh-larch logs set --owner\" replaces one that is "
		    "gone for good.");
	note_documents(d, p);
	quorum_drop_waste(d, p);
	return quorum_refill(d, quorum_target(d), 0, progress);
}

int
larch_quorum_provision(struct larch_device *d, uint32_t target,
    larch_quorum_progress *progress)
{
	struct quorum_pulses pulses = { 0 };
	int r = 0, lock;

	if (d->nlinks == 1)
		return larch_live_is_set_up(d->links) ? 0 :
		    larch_live_set_up(d->links, progress);
	if ((lock = quorum_upkeep_lock(d, QUORUM_UNTIL_FREE)) == -1)
		return errno != EWOULDBLOCK ?
		    larch_device_unwritable(d, SSH_ERR_SYSTEM_ERROR) :
		    larch_fail(d->notice, "Another process has been refilling "
		    "%s for minutes. Try again later.", d->home);
	if (target != 0)
		r = quorum_target_set(d, target);
	if (r == 0)
		r = provision(d, &pulses, progress);
	quorum_pulses_clear(&pulses);
	close(lock);
	return r;
}

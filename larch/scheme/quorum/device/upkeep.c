/* SPDX-License-Identifier: ISC */
/* Looks at all of a device's logs, and mends what it can. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "larch/device/clock.h"
#include "larch/device/entries.h"
#include "larch/device/papers.h"
#include "larch/device/sync.h"
#include "larch/scheme/quorum/device/refill.h"
#include "larch/scheme/quorum/device/upkeep.h"

/* The pause after a failure to mend doubles, up to about an hour. */
#define FIRST_PAUSE	30
#define MAX_SETBACKS	8

/* What a login that has run dry waits for. The rest comes later. */
#define RESCUE_BATCH	16

struct upkeep {
	struct larch_device *device;
	enum larch_upkeep_mode mode;
	struct larch_upkeep_report *report;
	int lock, may_mend;
	struct quorum_pulses pulses;
	struct larch_device_info infos[LARCH_MAX_LOGS];
};

static int
in_a_hurry(const struct upkeep *u)
{
	return u->mode == LARCH_UPKEEP_RESCUE;
}

static int
user_asked(const struct upkeep *u)
{
	return u->mode == LARCH_UPKEEP_LOOK || u->mode == LARCH_UPKEEP_CHECK;
}

int
quorum_upkeep_may_mend(const struct quorum_book *book, uint64_t now)
{
	return book->setbacks == 0 || book->setbacks > MAX_SETBACKS ||
	    now - book->mended >= (uint64_t)FIRST_PAUSE << (book->setbacks - 1);
}

static int
papers_are_stale(const struct upkeep *u)
{
	const struct quorum_pulses *p = &u->pulses;
	struct quorum_book book;
	uint32_t i;

	if (p->heard == 0)
		return 0;
	if (user_asked(u) || p->well != p->heard)
		return 1;
	quorum_book_read(&book, u->device);
	for (i = 0; !in_a_hurry(u) && i < u->device->nlinks; i++) {
		if (QUORUM_HAS(p->heard, i) &&
		    p->of[i]->health.documents != book.notes[i].documents)
			return 1;
	}
	return 0;
}

/* These are the counts from before the refresh, so no document slips by. */
static void
note_documents(struct upkeep *u)
{
	struct quorum_book book;
	uint32_t i;

	if (quorum_book_open(&book, u->device, u->device->notice) != 0)
		return;
	for (i = 0; i < u->device->nlinks; i++) {
		if (QUORUM_HAS(u->pulses.heard, i))
			book.notes[i].documents =
			    u->pulses.of[i]->health.documents;
	}
	quorum_book_close(&book);
}

/* Returns 1 if the device has moved to another epoch. */
static int
refresh_papers(struct upkeep *u)
{
	struct larch_device *d = u->device;
	struct larch_papers papers = { .options = {
		.skip = LARCH_ALL_LINKS(d) & ~u->pulses.heard,
		.patience_ms = in_a_hurry(u) ? 4 * larch_patience_ms() : 0
	} };
	struct larch_notice before = *d->notice;
	u_char epoch[LARCH_HASH_LEN];
	int r, moved;

	memcpy(epoch, d->epoch, sizeof(epoch));
	if ((r = larch_papers_refresh(&papers, d)) == 0)
		u->report->alarm |= larch_papers_warn(&papers, d);
	larch_papers_clear(&papers);
	/* The pulses already say why a stopped device is refused. */
	if (r != 0 && u->pulses.well == 0)
		*d->notice = before;
	if (!(moved = memcmp(epoch, d->epoch, sizeof(epoch)) != 0) && r == 0)
		note_documents(u);
	return moved;
}

static int
check_chain(struct larch_link *link, void *arg)
{
	struct upkeep *u = arg;

	return larch_sync_folder(link, &u->infos[link - link->device->links]);
}

/* A log that answers pulses but will not show its records is at fault. */
static void
check_chains(struct upkeep *u)
{
	struct larch_device *d = u->device;
	struct larch_round round = {
		.device = d, .ms = 1000 * larch_timeout()
	};
	struct quorum_pulses *p = &u->pulses;
	const struct quorum_health *health;
	uint32_t i, logs = 0;

	for (i = 0; i < d->nlinks; i++) {
		health = &p->of[i]->health;
		if (QUORUM_HAS(p->heard, i) &&
		    !(health->flags & LARCH_DEVICE_REVOKED) && (user_asked(u) ||
		    !larch_chain_equal(&health->chain,
		    &d->links[i].view.chain)))
			logs |= LARCH_BIT(i);
	}
	logs &= ~larch_round_run(&round, logs, check_chain, u);
	for (i = 0; i < d->nlinks; i++) {
		if (!QUORUM_HAS(logs & p->well, i))
			continue;
		p->well &= ~LARCH_BIT(i);
		p->faults[i] = QUORUM_DOWN;
		p->round.notices[i] = round.notices[i];
	}
}

/* If no quorum answers, the fault is more likely this device's network. */
static void
note_health(struct upkeep *u)
{
	const struct quorum_pulses *p = &u->pulses;
	struct larch_device *d = u->device;
	struct quorum_book book;
	struct quorum_note *note;
	uint64_t now = time(NULL);
	uint32_t i;

	if (quorum_book_open(&book, d, d->notice) != 0)
		return;
	for (i = 0; i < d->nlinks; i++) {
		note = &book.notes[i];
		if (p->faults[i] == QUORUM_WELL) {
			if (!QUORUM_HAS(p->slow, i) &&
			    quorum_note_answered(note, now))
				book.setbacks = 0;
		} else if (larch_count_logs(p->well) >= larch_device_quorum(d))
			quorum_note_fault(note, p->faults[i], 0, now);
		u->report->faults[i] = p->faults[i] != QUORUM_WELL ?
		    p->faults[i] : note->fault;
	}
	book.upkept = now;
	quorum_book_close(&book);
}

static void
agree_on_info(struct upkeep *u)
{
	const struct quorum_pulses *p = &u->pulses;
	uint32_t n = u->device->nlinks, i, j, flag, votes;

	for (flag = 1; flag != 0; flag <<= 1) {
		for (i = votes = 0; i < n; i++)
			votes += QUORUM_HAS(p->heard, i) &&
			    (p->of[i]->health.flags & flag) != 0;
		if (votes > n / 2)
			u->report->info.flags |= flag;
	}
	for (i = 0; i < n; i++) {
		for (j = votes = 0; j < n; j++)
			votes += u->infos[j].hourly_limit ==
			    u->infos[i].hourly_limit;
		if (votes > n / 2)
			u->report->info.hourly_limit = u->infos[i].hourly_limit;
	}
}

static int
send_entries(struct upkeep *u)
{
	const struct quorum_pulses *p = &u->pulses;
	struct larch_entries entries;
	uint32_t i, logs = 0;

	if (larch_entries_load(&entries, u->device) != 0)
		return -1;
	for (i = 0; i < u->device->nlinks; i++) {
		if (QUORUM_HAS(p->well, i) &&
		    p->of[i]->health.entries < entries.count)
			logs |= LARCH_BIT(i);
	}
	free(entries.kept);
	return logs == 0 ? 0 : larch_entries_send_to(u->device, logs);
}

/* A device of the first release keeps its shares, but cannot use them yet. */
static int
require_upgrade(struct larch_device *d)
{
	struct larch_papers papers = { 0 };
	int r;

	if (quorum_ready_logs(d) != 0)
		return 0;
	if ((r = larch_papers_load(&papers, d)) == 0 && papers.seat != NULL &&
	    !(papers.seat->member.flags & LARCH_MEMBER_LIVE))
		r = larch_fail(d->notice, "This device's account now has "
		    "several logs, with which it can sign only after "
		    "\"ssh-larch upgrade --owner\".");
	larch_papers_clear(&papers);
	return r;
}

static void
rescue(struct upkeep *u)
{
	struct larch_device *d = u->device;
	uint32_t well = u->pulses.well, target = quorum_target(d);

	if (larch_count_logs(well) < larch_device_quorum(d) ||
	    require_upgrade(d) != 0)
		return;
	if (well == LARCH_ALL_LINKS(d) && !quorum_has_supply(d, well))
		(void)quorum_refill(d, target < RESCUE_BATCH ? target :
		    RESCUE_BATCH, 0, NULL);
	(void)quorum_set_up(d, well, 1);
}

/* Each job is tried whatever became of the others. */
static int
mend(struct upkeep *u)
{
	const struct quorum_pulses *p = &u->pulses;
	struct larch_device *d = u->device;
	u_char epoch[LARCH_HASH_LEN];
	uint32_t target = quorum_target(d);
	int r = 0;

	if (p->well == 0 || require_upgrade(d) != 0)
		return -1;
	quorum_drop_waste(d, p);
	if (p->well == LARCH_ALL_LINKS(d))
		r |= quorum_refill(d, target, 1, NULL);
	else if (quorum_is_low(larch_quorum_left(d), target))
		r = -1;
	r |= quorum_set_up(d, p->well, 0);
	/* This comes last, as it may move the device to other logs. */
	memcpy(epoch, d->epoch, sizeof(epoch));
	r |= send_entries(u);
	if (memcmp(epoch, d->epoch, sizeof(epoch)) != 0)
		return 0;
	return quorum_ready_logs(d) == LARCH_ALL_LINKS(d) ? r : -1;
}

static void
mend_in_turn(struct upkeep *u)
{
	struct larch_device *d = u->device;
	struct quorum_book book;
	int r;

	quorum_book_read(&book, d);
	if (!user_asked(u) && !quorum_upkeep_may_mend(&book, time(NULL)))
		return;
	r = mend(u);
	if (d->nlinks == 1 || quorum_book_open(&book, d, d->notice) != 0)
		return;
	book.mended = time(NULL);
	if (r == 0)
		book.setbacks = 0;
	else if (book.setbacks < MAX_SETBACKS)
		book.setbacks++;
	quorum_book_close(&book);
}

/* Leaves the pulses of the logs that the device has afterwards. */
static void
look(struct upkeep *u)
{
	struct quorum_pulses *p = &u->pulses;
	struct larch_device *d = u->device;
	int hurry = in_a_hurry(u);

	quorum_pulses_take(p, d, hurry);
	if (!papers_are_stale(u))
		return;
	/* A log that has used up its time once is not waited for again. */
	hurry |= p->heard != LARCH_ALL_LINKS(d);
	if ((refresh_papers(u) || p->well != p->heard) && d->nlinks > 1)
		quorum_pulses_take(p, d, hurry);
}

static void
fill_in_report(struct upkeep *u)
{
	struct larch_upkeep_report *report = u->report;
	const struct quorum_pulses *p = &u->pulses;
	const struct larch_device *d = u->device;
	uint32_t i, ready = quorum_ready_logs(d);
	struct quorum_book book;

	report->heard = p->heard;
	agree_on_info(u);
	for (i = 0; i < d->nlinks; i++) {
		if (report->faults[i] == QUORUM_WELL && !QUORUM_HAS(ready, i))
			report->faults[i] = QUORUM_UNREADY;
	}
	quorum_book_read(&book, d);
	report->supply = book.supply;
	if (!u->may_mend)
		quorum_supply_follow(&report->supply, d->nlinks, p->well,
		    p->of);
}

static int
run(struct upkeep *u)
{
	struct quorum_pulses *p = &u->pulses;
	struct larch_device *d = u->device;

	/* The lock comes first, so that no refill overtakes the pulses. */
	if (u->mode == LARCH_UPKEEP_CHECK || in_a_hurry(u))
		u->lock = quorum_upkeep_lock(d, in_a_hurry(u) ?
		    QUORUM_UNTIL_ABLE : QUORUM_NO_WAIT);
	u->may_mend = u->lock != -1 || u->mode == LARCH_UPKEEP_ALONE;
	look(u);
	if (d->nlinks == 1)
		return 0;
	if (u->may_mend)
		(void)quorum_take_stock(d, p);
	if (in_a_hurry(u)) {
		if (u->may_mend)
			rescue(u);
		return larch_count_logs(p->heard) > d->nlinks / 2 ? 0 : -1;
	}
	check_chains(u);
	note_health(u);
	larch_round_tell(&p->round, LARCH_ALL_LINKS(d) & ~p->well);
	if (u->may_mend)
		mend_in_turn(u);
	if (d->nlinks == 1)
		return 0;
	fill_in_report(u);
	return larch_count_logs(p->heard) > d->nlinks / 2 ? 0 : -1;
}

int
larch_quorum_upkeep(struct larch_device *d, enum larch_upkeep_mode mode,
    struct larch_upkeep_report *report)
{
	struct upkeep u = {
		.device = d, .mode = mode, .report = report, .lock = -1
	};
	int r;

	memset(report, 0, sizeof(*report));
	r = run(&u);
	quorum_pulses_clear(&u.pulses);
	larch_file_close(u.lock);
	return r;
}

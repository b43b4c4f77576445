/* SPDX-License-Identifier: ISC */
/* Takes in what a login has learnt about the logs. */

#include "includes.h"

#include <stdlib.h>
#include <time.h>

#include "larch/device/clock.h"
#include "larch/device/entries.h"
#include "larch/device/round.h"
#include "larch/device/sync.h"
#include "larch/scheme/quorum/device/detach.h"
#include "larch/scheme/quorum/device/settle.h"
#include "larch/scheme/quorum/device/upkeep.h"

/* How often, in seconds, the upkeep waits for a log that logins do not. */
#define ASK_AVOIDED	60
#define ASK_UNHEARD	600

/* A login warns when a quorum is down to this part of its target. */
#define NEARLY_DRY	8

struct settling {
	struct larch_device *device;
	struct quorum_result *result;
	int ms;			/* for the check of one chain */
	uint32_t entries;	/* that each log should hold */
	uint64_t now;
	int urgent, due;	/* upkeep is wanted now, or after its pause */
};

static int
check_acquired(struct larch_link *link, const struct settling *s,
    const struct larch_chain *before)
{
	size_t i = link - link->device->links;
	const struct quorum_news *news = &s->result->news[i];
	struct larch_device_info info;

	/* The wait for the lock does not count against the log. */
	link->client.deadline = larch_now_ms() + s->ms;
	if (QUORUM_HAS(s->result->signers, i))
		return larch_sync_record(link, before, &news->chain,
		    &news->record);
	return larch_sync(link, &info);
}

/*
 * A chain that cannot be checked in time is left to the upkeep. The signature
 * need not wait for that, as an honest log of its quorum has the record.
 */
static int
check_chain(struct larch_link *link, void *arg)
{
	const struct settling *s = arg;
	struct quorum_news *news = &s->result->news[link - link->device->links];
	struct larch_chain before = link->view.chain;
	int r;

	if ((r = larch_link_acquire(link)) == 0) {
		if ((r = check_acquired(link, s, &before)) != 0 &&
		    news->fault == QUORUM_WELL) {
			news->fault = QUORUM_SLOW;
			news->let_down = 1;
		}
		(void)larch_link_save(link);
	}
	larch_link_release(link);
	return r;
}

/* A thief may use another quorum, or be the reason for a refusal. */
static int
may_have_moved(const struct quorum_news *news, const struct larch_link *link)
{
	return news->heard ? news->repinned ||
	    !larch_chain_equal(&news->health.chain, &link->view.chain) :
	    news->fault == QUORUM_REFUSING;
}

static void
check_chains(struct settling *s)
{
	const struct quorum_result *result = s->result;
	struct larch_device *d = s->device;
	struct larch_round round = { .device = d, .ms = s->ms };
	uint32_t i, logs = result->signers, moved = logs;
	struct quorum_book book;

	quorum_book_read(&book, d);
	for (i = 0; i < d->nlinks; i++) {
		if (!may_have_moved(&result->news[i], &d->links[i]))
			continue;
		moved |= LARCH_BIT(i);
		/* A log that is avoided may not slow down a good login. */
		if (result->signers == 0 ||
		    (result->news[i].fault == QUORUM_WELL &&
		    book.notes[i].fault == QUORUM_WELL))
			logs |= LARCH_BIT(i);
	}
	if (larch_round_run(&round, logs, check_chain, s) != moved)
		s->urgent = 1;
}

static void
tell(struct larch_device *d, const struct larch_link *link,
    const struct quorum_news *news, enum quorum_fault fault)
{
	const char *url = link->view.log.url;

	if (fault == QUORUM_DOWN || fault == QUORUM_SLOW)
		larch_warn(d->notice, "The log at %s is %s. Logins use the "
		    "others until it is back: see \"ssh-larch logs\".", url,
		    fault == QUORUM_DOWN ? "not answering" : "slow or hung");
	else if (news->fault == fault)
		larch_warn(d->notice, "%s The other logs have signed.",
		    news->why.text);
	else
		larch_warn(d->notice, "The log at %s does not sign. Logins use "
		    "the others: see \"ssh-larch logs\".", url);
}

static void
note_health(struct settling *s, struct quorum_book *book, uint32_t i)
{
	const struct quorum_news *news = &s->result->news[i];
	struct quorum_note *note = &book->notes[i];
	uint32_t was = note->fault;

	/* A set-up that is still to be made is no fault of the log's. */
	if (news->fault == QUORUM_UNREADY && !news->let_down)
		s->due = 1;
	else if (news->fault != QUORUM_WELL)
		quorum_note_fault(note, news->fault, news->let_down, s->now);
	else if (QUORUM_HAS(s->result->signers, i))
		quorum_note_signed(note);
	else if (news->heard)
		(void)quorum_note_answered(note, s->now);
	else if (s->now - book->upkept >=
	    (was != QUORUM_WELL ? ASK_AVOIDED : ASK_UNHEARD))
		s->urgent = 1;

	if (note->fault == QUORUM_WELL && was != QUORUM_WELL) {
		book->setbacks = 0;
		s->due = 1;
	} else if (note->fault != was && note->fault > QUORUM_SLOW)
		s->urgent = 1;
	/* Only the owner can unlock a log, so a locked one is always named. */
	if (note->fault != QUORUM_WELL &&
	    (!note->told || note->fault == QUORUM_LOCKED))
		tell(s->device, &s->device->links[i], news, note->fault);
	note->told = 1;
}

static void
warn_of_supply(struct settling *s, const struct quorum_book *book,
    uint32_t target)
{
	uint32_t left = quorum_supply_left(&book->supply, s->result->signers);

	if (book->setbacks != 0 && left <= target / NEARLY_DRY)
		larch_warn(s->device->notice, "The logs that are in use have "
		    "%u presignature%s left, and a refill needs every log. Run "
		    "\"ssh-larch status\".", left, left == 1 ? "" : "s");
}

static void
write_book(struct settling *s)
{
	struct larch_device *d = s->device;
	uint32_t i, target = quorum_target(d);
	const struct quorum_news *news;
	struct quorum_book book;

	if (quorum_book_open(&book, d, d->notice) != 0)
		return;
	for (i = 0; i < d->nlinks; i++) {
		news = &s->result->news[i];
		/* With no signature, the fault may well be the network's. */
		if (s->result->signers != 0)
			note_health(s, &book, i);
		if (!news->heard)
			continue;
		s->urgent |= news->health.documents != book.notes[i].documents;
		s->due |= news->fault == QUORUM_WELL &&
		    news->health.entries < s->entries;
	}
	if (s->result->signers != 0)
		warn_of_supply(s, &book, target);
	s->due |= quorum_is_low(quorum_supply_least(&book.supply, d->nlinks, 0),
	    target);
	s->urgent |= s->due && quorum_upkeep_may_mend(&book, s->now);
	quorum_book_close(&book);
}

void
quorum_settle(struct larch_device *d, struct quorum_result *result)
{
	struct settling s = {
		.device = d, .result = result, .now = time(NULL),
		.ms = larch_patience_ms() + 2 * result->answer_ms
	};
	struct larch_entries entries;

	if (larch_entries_load(&entries, d) == 0)
		s.entries = entries.count;
	free(entries.kept);
	check_chains(&s);
	write_book(&s);
	if (s.urgent)
		quorum_detach_upkeep(d);
}

/* SPDX-License-Identifier: ISC */
/* Starts, paces and ends the attempts of one login. */

#include "includes.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "larch/device/clock.h"
#include "larch/device/parallel.h"
#include "larch/scheme/live/device/files.h"
#include "larch/scheme/quorum/device/book.h"
#include "larch/scheme/quorum/device/pulse.h"
#include "larch/scheme/quorum/device/race.h"

/* A thief who is logging in right now may take the next index too. */
#define MAX_STALE	3
/* Five logs have ten quorums. */
#define MAX_HEATS	(10 + MAX_STALE * LARCH_MAX_LOGS)
#define TICK_NS		10000000L

/* An attempt, and how far it has got. */
struct heat {
	struct race *race;
	struct quorum_attempt *attempt;
	int signing, lost, ended;
	/* The logs that have answered this step, and when the first did. */
	uint32_t answered;
	int64_t began, first;
	/* How long each log has kept the heat waiting, in all its steps. */
	int64_t waited[LARCH_MAX_LOGS];
};

struct race {
	struct larch_device *device;
	const struct quorum_task *task;
	struct larch_cancel cancel;
	int64_t deadline;
	uint32_t outsiders;	/* the logs that get a pulse */
	struct quorum_line lines[LARCH_MAX_LOGS];

	/* The lock guards the rest, and the result. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct quorum_result *result;
	int over;
	struct quorum_choice choice;
	uint32_t failed, lagged, stale[LARCH_MAX_LOGS];
	uint32_t nheats;
	struct heat heats[MAX_HEATS], *winner;
	struct quorum_book book;	/* as it was last seen */
};

/* What one thread does for one log of a heat. */
struct errand {
	struct heat *heat;
	struct quorum_part *part;
	enum quorum_fault fault;
};

static void
lock(struct race *race)
{
	pthread_mutex_lock(&race->lock);
}

static void
unlock(struct race *race)
{
	pthread_cond_broadcast(&race->changed);
	pthread_mutex_unlock(&race->lock);
}

/* A log comes to lag by time alone, so waiters look again after each tick. */
static void
await_change(struct race *race)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += TICK_NS;
	until.tv_sec += until.tv_nsec / 1000000000L;
	until.tv_nsec %= 1000000000L;
	pthread_cond_timedwait(&race->changed, &race->lock, &until);
}

/* The functions from here to next_heat() need the lock. */

static void
end_race(struct race *race)
{
	if (!race->over)
		larch_cancel_raise(&race->cancel);
	race->over = 1;
}

/* Requests that the end of the race cancelled are nobody's fault. */
static void
blame(struct race *race, uint32_t position, enum quorum_fault fault,
    const struct larch_notice *why, int let_down)
{
	struct quorum_news *news = &race->result->news[position];

	if (race->over)
		return;
	race->failed |= LARCH_BIT(position);
	news->let_down |= let_down;
	if (news->fault != QUORUM_WELL)
		return;
	news->fault = fault;
	news->why = *why;
}

static void
hear(struct race *race, uint32_t position, const struct quorum_health *health)
{
	race->result->news[position].heard = 1;
	race->result->news[position].health = *health;
}

/* Earlier heats count, or a liar could hold up each for nearly that long. */
static int64_t
patience_left(const struct heat *h, uint32_t position)
{
	int64_t left = larch_patience_ms();
	const struct heat *earlier;

	for (earlier = h->race->heats; earlier < h; earlier++)
		left -= earlier->waited[position];
	return left;
}

static uint32_t
laggards(const struct heat *h)
{
	uint32_t i, logs = 0;

	if (h->ended || h->answered == 0)
		return 0;
	for (i = 0; i < LARCH_MAX_LOGS; i++) {
		if (QUORUM_HAS(h->attempt->quorum & ~h->answered, i) &&
		    larch_now_ms() - h->first > patience_left(h, i))
			logs |= LARCH_BIT(i);
	}
	return logs;
}

static int
may_win(const struct heat *h)
{
	return !h->race->over && !h->ended && !h->lost &&
	    !(h->attempt->quorum & h->race->failed);
}

static int
turn_is_taken(const struct race *race)
{
	const struct heat *h;

	for (h = race->heats; h < race->heats + race->nheats; h++) {
		if (h->signing && !h->ended && laggards(h) == 0)
			return 1;
	}
	return 0;
}

/* Returns NULL if no quorum is left to try, or if the device itself fails. */
static struct heat *
enter_heat(struct race *race)
{
	struct larch_notice *trouble = &race->result->trouble;
	struct larch_device *d = race->device;
	struct heat *h = &race->heats[race->nheats];
	struct quorum_place place;
	struct quorum_part *part;
	uint32_t quorum;
	int taken;

	if (race->nheats == MAX_HEATS ||
	    quorum_choose(&race->choice, &race->book.supply) == 0)
		return NULL;
	if (quorum_book_open(&race->book, d, trouble) != 0)
		return NULL;
	quorum = quorum_choose(&race->choice, &race->book.supply);
	memcpy(place.epoch, d->epoch, sizeof(place.epoch));
	taken = quorum_supply_take(&race->book.supply, quorum, time(NULL),
	    &place) == 0;
	quorum_book_close(&race->book);
	if (!taken)
		return NULL;
	race->choice.tried |= LARCH_BIT(quorum);
	if ((h->attempt = quorum_attempt_new(race->task, quorum,
	    &place)) == NULL) {
		larch_warn(trouble, "Out of memory.");
		return NULL;
	}
	for (part = h->attempt->parts;
	    part < h->attempt->parts + h->attempt->nparts; part++)
		quorum_line_open(&part->line, &d->links[part->position],
		    &race->cancel, race->deadline);
	h->race = race;
	race->nheats++;
	return h;
}

/* Waits until another heat is needed. Returns NULL when the race is over. */
static struct heat *
next_heat(struct race *race)
{
	uint32_t running, keeping_up, lagging;
	struct heat *h;

	while (!race->over) {
		running = keeping_up = lagging = 0;
		for (h = race->heats; h < race->heats + race->nheats; h++) {
			if (!may_win(h))
				continue;
			running++;
			keeping_up += laggards(h) == 0;
			lagging |= laggards(h);
		}
		race->lagged |= lagging;
		race->choice.excluded = race->failed | lagging;
		if (keeping_up == 0 && larch_now_ms() < race->deadline &&
		    (h = enter_heat(race)) != NULL)
			return h;
		if (running == 0)
			end_race(race);
		else
			await_change(race);
	}
	return NULL;
}

/*
 * The book is behind the log, as after a restore of the folder. Returns the
 * log's fault, which is none if its pulse has put the book right.
 */
static enum quorum_fault
catch_up(struct race *race, struct quorum_part *part)
{
	struct larch_notice refusal = part->line.notice;
	enum quorum_fault fault;
	struct larch_reply rep;
	int heard;

	part->line.notice.text[0] = '\0';
	fault = quorum_pulse(&part->line.client, race->device, &rep, &heard);
	lock(race);
	if (fault == QUORUM_WELL &&
	    ++race->stale[part->position] >= MAX_STALE) {
		part->line.notice = refusal;
		fault = QUORUM_REFUSING;
	}
	if (fault == QUORUM_WELL && quorum_book_open(&race->book, race->device,
	    &race->result->trouble) == 0) {
		quorum_supply_heed(&race->book.supply, part->position,
		    larch_quorum_pulse_of(&rep));
		quorum_book_close(&race->book);
	}
	unlock(race);
	larch_reply_clear(&rep);
	return fault;
}

/* Takes in how a log has answered a step. */
static void
report(struct errand *e)
{
	struct heat *h = e->heat;
	struct race *race = h->race;
	struct quorum_part *part = e->part;
	enum quorum_fault fault = e->fault;

	if (part->reply.error == LARCH_ERR_INDEX_USED ||
	    part->reply.error == LARCH_ERR_NO_PRESIGNATURE)
		fault = catch_up(race, part);
	else if (part->reply.error == LARCH_ERR_NO_SETUP)
		live_public_forget(&race->task->setups[part->position],
		    &race->device->links[part->position]);
	lock(race);
	if (h->answered == 0)
		h->first = larch_now_ms();
	if (!QUORUM_HAS(h->answered, part->position))
		h->waited[part->position] += larch_now_ms() - h->first;
	h->answered |= LARCH_BIT(part->position);
	if (fault != QUORUM_WELL)
		blame(race, part->position, fault, &part->line.notice, 1);
	else if (e->fault != QUORUM_WELL && !h->lost)
		race->choice.tried &= ~LARCH_BIT(h->attempt->quorum);
	else if (e->fault == QUORUM_WELL && !h->signing)
		hear(race, part->position,
		    &larch_quorum_nonce_of(&part->reply)->health);
	h->lost |= e->fault != QUORUM_WELL;
	unlock(race);
}

static void
fetch_or_prepare(void *arg, uint32_t i)
{
	struct errand *e = arg;

	if (i != 0) {
		quorum_part_prepare(e->part);
		return;
	}
	e->fault = quorum_part_fetch(e->part);
	report(e);
}

static void
get_nonce(void *arg, uint32_t i)
{
	struct heat *h = arg;
	struct errand e = { .heat = h, .part = &h->attempt->parts[i] };
	int wanted;

	larch_parallel(2, fetch_or_prepare, &e);
	lock(h->race);
	wanted = may_win(h);
	unlock(h->race);
	if (wanted && (e.fault = quorum_part_check(e.part)) != QUORUM_WELL)
		report(&e);
}

static void
get_answer(void *arg, uint32_t i)
{
	struct heat *h = arg;
	struct errand e = { .heat = h, .part = &h->attempt->parts[i] };

	e.fault = quorum_part_sign(e.part);
	report(&e);
}

/* Returns 1 once the heat may send its queries, or 0 if it is out. */
static int
take_turn(struct heat *h)
{
	struct race *race = h->race;

	lock(race);
	if (may_win(h) && !quorum_attempt_agrees(h->attempt)) {
		race->choice.spoilt |= LARCH_BIT(h->attempt->quorum);
		h->lost = 1;
	}
	while (may_win(h) && turn_is_taken(race))
		await_change(race);
	if ((h->signing = may_win(h))) {
		h->answered = 0;
		h->began = larch_now_ms();
	}
	unlock(race);
	return h->signing;
}

static void
run_heat(struct heat *h)
{
	struct quorum_attempt *a = h->attempt;
	struct larch_notice trouble = { "" };
	struct race *race = h->race;
	struct quorum_result *result = race->result;
	int sent = 0;

	larch_parallel(a->nparts, get_nonce, h);
	if (take_turn(h) && (sent = quorum_attempt_claim(a, &trouble) == 0))
		larch_parallel(a->nparts, get_answer, h);
	lock(race);
	if (trouble.text[0] != '\0') {
		result->trouble = trouble;
		end_race(race);
	} else if (sent && !h->lost && !race->over) {
		if (quorum_attempt_finish(a, &result->signature) == 0) {
			race->winner = h;
			end_race(race);
		} else
			race->choice.spoilt |= LARCH_BIT(a->quorum);
	}
	h->ended = 1;
	unlock(race);
}

/* Runs a heat, and beside it whichever heats come to be needed after it. */
static void
run_from(void *arg, uint32_t i)
{
	struct heat *h = arg;
	struct race *race = h->race;

	if (i == 0) {
		run_heat(h);
		return;
	}
	lock(race);
	h = next_heat(race);
	unlock(race);
	if (h != NULL)
		larch_parallel(2, run_from, h);
}

static void
take_pulse(struct race *race, uint32_t position)
{
	struct quorum_line *line = &race->lines[position];
	enum quorum_fault fault;
	struct larch_reply rep;
	int heard;

	fault = quorum_pulse(&line->client, race->device, &rep, &heard);
	lock(race);
	if (heard)
		hear(race, position, &larch_quorum_pulse_of(&rep)->health);
	if (fault != QUORUM_WELL)
		blame(race, position, fault, &line->notice, 0);
	unlock(race);
	larch_reply_clear(&rep);
}

static void
run_all(void *arg, uint32_t i)
{
	struct race *race = arg;
	uint32_t position;

	if (i == 0)
		larch_parallel(2, run_from, race->heats);
	for (position = 0; i != 0; position++) {
		if (QUORUM_HAS(race->outsiders, position) && --i == 0)
			take_pulse(race, position);
	}
}

/* Leaves out the logs that have no set-up, and avoids those with a fault. */
static void
line_up(struct race *race)
{
	const struct larch_reply no_setup = { .error = LARCH_ERR_NO_SETUP };
	struct larch_device *d = race->device;
	struct quorum_line *line;
	uint32_t i;

	if (quorum_book_open(&race->book, d, &race->result->trouble) == 0)
		quorum_book_close(&race->book);
	race->choice.n = d->nlinks;
	for (i = 0; i < d->nlinks; i++) {
		line = &race->lines[i];
		quorum_line_open(line, &d->links[i], &race->cancel,
		    race->deadline);
		if (race->book.notes[i].fault != QUORUM_WELL)
			race->choice.avoided |= LARCH_BIT(i);
		if (!QUORUM_HAS(race->task->ready, i))
			blame(race, i, quorum_refused(&line->client, &no_setup),
			    &line->notice, 0);
	}
}

static void
crown(struct race *race)
{
	const struct quorum_attempt *a = race->winner->attempt;
	const struct larch_quorum_answer *answer;
	struct quorum_result *result = race->result;
	uint32_t i, suspects = quorum_suspects(&race->choice, a->quorum);
	struct quorum_news *news;

	result->signers = a->quorum;
	result->answer_ms = (int)(race->winner->first - race->winner->began);
	for (i = 0; i < a->nparts; i++) {
		answer = larch_quorum_answer_of(&a->parts[i].reply);
		news = &result->news[a->parts[i].position];
		news->fault = QUORUM_WELL;
		news->chain = answer->chain;
		news->record = a->record;
		news->record.time = answer->time;
		memcpy(news->record.address, answer->address,
		    sizeof(answer->address));
	}
	for (i = 0; i < race->device->nlinks; i++) {
		news = &result->news[i];
		if (QUORUM_HAS(suspects, i)) {
			news->fault = QUORUM_LYING;
			news->let_down = 1;
			news->why.text[0] = '\0';
			larch_warn(&news->why, "By elimination, the log at %s "
			    "gave a wrong answer: logs that included it made "
			    "no valid signature. It may be faulty or "
			    "dishonest, so tell its operator, and run "
			    "\"ssh-larch audit\".",
			    race->device->links[i].view.log.url);
		} else if (news->fault == QUORUM_WELL &&
		    QUORUM_HAS(race->lagged & ~a->quorum, i)) {
			news->fault = QUORUM_SLOW;
			news->let_down = 1;
		}
	}
}

static void
close_line(struct race *race, struct quorum_line *line, uint32_t position,
    int keep)
{
	struct larch_link *link = &race->device->links[position];

	if (keep && memcmp(&line->pins, &link->view.pins,
	    sizeof(line->pins)) != 0)
		race->result->news[position].repinned = 1;
	quorum_line_close(line, link, keep);
}

/* The links take over the connections, for the check of the chains. */
static void
clear_up(struct race *race)
{
	struct quorum_part *part;
	struct heat *h;
	uint32_t i;

	for (i = 0; i < race->device->nlinks; i++)
		close_line(race, &race->lines[i], i,
		    QUORUM_HAS(race->outsiders, i));
	for (h = race->heats; h < race->heats + race->nheats; h++) {
		for (i = 0; i < h->attempt->nparts; i++) {
			part = &h->attempt->parts[i];
			close_line(race, &part->line, part->position,
			    h == race->winner);
		}
		quorum_attempt_free(h->attempt);
	}
}

static void
run(struct race *race)
{
	struct heat *first;

	lock(race);
	line_up(race);
	first = next_heat(race);
	unlock(race);
	if (first != NULL) {
		race->outsiders = LARCH_ALL_LINKS(race->device) &
		    ~first->attempt->quorum;
		larch_parallel(1 + larch_count_logs(race->outsiders), run_all,
		    race);
	}
	race->result->spoilt = race->choice.spoilt;
	if (race->winner != NULL)
		crown(race);
	clear_up(race);
}

void
quorum_race(struct quorum_result *result, struct larch_device *d,
    const struct quorum_task *task)
{
	struct race race = {
		.device = d, .task = task, .result = result,
		.deadline = larch_deadline_ms(larch_timeout()),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER
	};

	memset(result, 0, sizeof(*result));
	if (larch_cancel_open(&race.cancel) == 0)
		run(&race);
	else
		larch_warn(&result->trouble, "Cannot make a pipe: %s.",
		    strerror(errno));
	larch_cancel_close(&race.cancel);
	pthread_cond_destroy(&race.changed);
	pthread_mutex_destroy(&race.lock);
}

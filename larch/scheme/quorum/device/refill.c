/* SPDX-License-Identifier: ISC */
/* Sets up with several logs, and has them make presignatures. */

#include "includes.h"

#include <sys/file.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "larch/device/carrier.h"
#include "larch/device/clock.h"
#include "larch/scheme/live/device/files.h"
#include "larch/scheme/live/device/pairing.h"
#include "larch/scheme/quorum/device/attempt.h"
#include "larch/scheme/quorum/device/book.h"
#include "larch/scheme/quorum/device/refill.h"

#define LOCK_FILE	"larch.upkeep"
#define LOCK_PATIENCE	24	/* times larch_timeout() */
#define LOCK_POLL_MS	50

uint32_t
quorum_ready_logs(const struct larch_device *d)
{
	const struct larch_link *link;
	uint32_t ready = 0;

	LARCH_EACH_LINK(link, d) {
		if (larch_live_is_set_up(link))
			ready |= LARCH_LINK_BIT(link);
	}
	return ready;
}

int
quorum_has_supply(const struct larch_device *d, uint32_t logs)
{
	const struct quorum_choice any = { .n = d->nlinks, .excluded = ~logs };
	struct quorum_book book;

	quorum_book_read(&book, d);
	return quorum_choose(&any, &book.supply) != 0;
}

int
quorum_upkeep_lock(struct larch_device *d, enum quorum_wait wait)
{
	int64_t deadline = larch_deadline_ms(LOCK_PATIENCE * larch_timeout());
	int fd = larch_file_open(d->dir, LOCK_FILE);

	while (fd != -1 && flock(fd, LOCK_EX | LOCK_NB) == -1) {
		if (errno != EWOULDBLOCK || wait == QUORUM_NO_WAIT ||
		    larch_now_ms() >= deadline || (wait == QUORUM_UNTIL_ABLE &&
		    quorum_has_supply(d, quorum_ready_logs(d)))) {
			larch_file_close(fd);
			return -1;
		}
		larch_sleep_ms(LOCK_POLL_MS);
	}
	return fd;
}

/* Makes the tables too, which the first login would otherwise wait for. */
static int
set_up_one(struct larch_link *link, void *arg)
{
	struct quorum_tables *tables;
	struct live_public setup;

	if (larch_live_set_up_again(link, NULL) != 0)
		return -1;
	if ((tables = malloc(sizeof(*tables))) != NULL &&
	    live_public_load(&setup, link) == 0)
		quorum_tables_get(tables, &setup, link);
	free(tables);
	return 0;
}

int
quorum_set_up(struct larch_device *d, uint32_t logs, int hurry)
{
	struct larch_round round = { .device = d };
	uint32_t ready = logs & quorum_ready_logs(d), failed;

	if ((logs &= ~ready) == 0)
		return 0;
	if (hurry && larch_count_logs(ready) < larch_device_quorum(d))
		round.enough = larch_device_quorum(d) - larch_count_logs(ready);
	else if (hurry && quorum_has_supply(d, ready))
		return 0;
	if (larch_live_make_asks(d, logs) != 0)
		return -1;
	failed = logs & ~larch_round_run(&round, logs, set_up_one, NULL);
	larch_round_tell(&round, failed);
	return failed == 0 ? 0 : -1;
}

int
quorum_take_stock(struct larch_device *d, const struct quorum_pulses *p)
{
	struct quorum_book book;

	if (quorum_book_open(&book, d, d->notice) != 0)
		return -1;
	quorum_supply_follow(&book.supply, d->nlinks, p->well, p->of);
	quorum_book_close(&book);
	return 0;
}

struct sweep {
	const struct quorum_pulses *pulses;
	struct quorum_book book;
};

static int
drop_at(struct larch_link *link, void *arg)
{
	struct larch_request req = { .route = LARCH_QUORUM_DROP };
	const struct sweep *s = arg;
	const struct larch_quorum_pulse *pulse =
	    s->pulses->of[link - link->device->links];
	const struct quorum_batch_info *b;
	uint32_t i;

	for (i = 0; i < pulse->nbatches; i++) {
		b = &pulse->batches[i];
		memcpy(larch_quorum_id_of(&req)->id, b->id, sizeof(b->id));
		if (quorum_supply_is_waste(&s->book.supply, s->pulses->well, b,
		    time(NULL)) && larch_call(&link->client, &req, NULL) != 0)
			return -1;
	}
	return 0;
}

void
quorum_drop_waste(struct larch_device *d, const struct quorum_pulses *p)
{
	struct larch_round round = {
		.device = d, .ms = 1000 * larch_timeout()
	};
	struct sweep sweep = { .pulses = p };

	/* Against a book that could not be read, every batch would be waste. */
	if (quorum_book_open(&sweep.book, d, &round.notices[0]) != 0)
		return;
	quorum_supply_follow(&sweep.book.supply, d->nlinks, p->well, p->of);
	quorum_book_close(&sweep.book);
	(void)larch_round_run(&round, p->well, drop_at, &sweep);
}

static int
add_batch(struct larch_device *d, struct larch_carrier *carrier,
    uint32_t quorum, uint32_t count)
{
	u_char id[LARCH_HASH_LEN];
	struct quorum_book book;
	int r;

	if (larch_carry_presign(carrier, quorum, count, id) != 0 ||
	    quorum_book_open(&book, d, d->notice) != 0)
		return -1;
	r = quorum_supply_add(&book.supply, id, quorum, count);
	quorum_book_close(&book);
	return r == 0 ? 0 : larch_fail(d->notice, "This device has %d batches "
	    "of presignatures, which is the limit. Ask for fewer with "
	    "\"ssh-larch refill --presignatures\".", QUORUM_MAX_STOCKS);
}

/* Sets what each quorum lacks, indexed by its mask, and returns the sum. */
static uint32_t
count_wants(uint32_t wants[], const struct larch_device *d, uint32_t target,
    int if_low)
{
	struct quorum_book book;
	uint32_t quorum, left, sum = 0;

	quorum_book_read(&book, d);
	QUORUM_EACH(quorum, d->nlinks) {
		left = quorum_supply_left(&book.supply, quorum);
		if (left < target && (!if_low || quorum_is_low(left, target)))
			sum += wants[quorum] = target - left;
	}
	return sum;
}

int
quorum_refill(struct larch_device *d, uint32_t target, int if_low,
    larch_quorum_progress *progress)
{
	struct larch_carrier carrier = {
		.count = d->nlinks, .by = LARCH_BY_DEVICE, .notice = d->notice
	};
	uint32_t wants[LARCH_BIT(LARCH_MAX_LOGS)] = { 0 };
	uint32_t total = count_wants(wants, d, target, if_low);
	uint32_t i, quorum, neediest, count, done;

	for (i = 0; i < d->nlinks; i++)
		carrier.clients[i] = &d->links[i].client;
	memcpy(carrier.device, d->state.enrolment.device, LARCH_ID_LEN);
	memcpy(carrier.epoch, d->epoch, sizeof(carrier.epoch));
	for (done = 0; done < total; done += count) {
		if (progress != NULL)
			progress(done, total, "making presignatures");
		/* If a log goes away half way, no quorum is left empty. */
		neediest = 0;
		QUORUM_EACH(quorum, d->nlinks) {
			if (wants[quorum] > wants[neediest])
				neediest = quorum;
		}
		count = larch_carry_fit(&carrier, wants[neediest]);
		if (add_batch(d, &carrier, neediest, count) != 0)
			return -1;
		wants[neediest] -= count;
	}
	return 0;
}

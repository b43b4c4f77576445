/* SPDX-License-Identifier: ISC */
/* Asks the log for a Paillier key, checks its proofs, and saves the result. */

#include "includes.h"

#include <sys/file.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "larch/device/clock.h"
#include "larch/device/round.h"
#include "larch/scheme/live/device/files.h"
#include "larch/scheme/live/device/pairing.h"
#include "larch/scheme/live/message.h"

/* Primes take a varying time, and the log may have a queue. */
#define PATIENCE	12	/* times larch_timeout() */
#define FIRST_POLL_MS	50
#define MAX_POLL_MS	1000
#define MAX_ASKS	3

#define NO_PRIMES	"OpenSSL could not make the primes for live signing."

enum step { ASKING, WAITING, CHECKING, SAVING, STEPS };

struct pairing {
	struct larch_link *link;
	larch_live_progress *progress;
	struct live_pair pair;
	struct live_ask ask;
	struct larch_reply rep;
	struct live_public public;
	struct live_tables tables;
};

static int
unwritable(struct larch_link *link, int r)
{
	return larch_folder_unwritable(link->device, link->client.notice, r);
}

static void
begin_step(const struct pairing *p, enum step step)
{
	static const char *const doing[STEPS] = {
		[ASKING] = "making this device's parameters",
		[WAITING] = "waiting for the log's key",
		[CHECKING] = "checking the log's proofs",
		[SAVING] = "saving"
	};

	if (p->progress != NULL)
		p->progress(step + 1, STEPS, doing[step]);
}

/* The log limits new asks, so an interrupted set-up takes up its old one. */
static int
make_ask(struct pairing *p)
{
	struct larch_link *link = p->link;
	int r;

	if (live_ask_load(&p->ask, link) == 0)
		return 0;
	if (live_ask_make(&p->ask, &p->pair) != 0)
		return larch_fail(link->client.notice, NO_PRIMES);
	if ((r = live_ask_save(&p->ask, link)) != 0)
		return unwritable(link, r);
	return 0;
}

static int
refused(struct pairing *p)
{
	struct larch_link *link = p->link;

	if (p->rep.error == LARCH_ERR_RATE)
		return larch_fail(link->client.notice, "The log at %s limits "
		    "how often a device may set up live signing. Try again "
		    "later. If this device has not done so lately, someone "
		    "else may be using its state: run \"ssh-larch audit "
		    "--owner\".", link->view.log.url);
	return larch_refused(&link->client, &p->rep);
}

/* Sends the ask. A refusal is left in the reply. */
static int
send_ask(struct pairing *p)
{
	struct larch_request req = { .route = LARCH_LIVE_ASK };

	larch_live_ask_of(&req)->ask = &p->ask;
	return larch_exchange(&p->link->client, &req, &p->rep);
}

/* Leaves the offer, or a refusal, in the reply. */
static int
await_offer(struct pairing *p, int64_t deadline)
{
	struct larch_request req = { .route = LARCH_LIVE_OFFER };
	struct larch_link *link = p->link;
	int pause = FIRST_POLL_MS;

	live_ask_hash(larch_live_setup_of(&req)->hash, &p->ask);
	while (larch_now_ms() < deadline) {
		if (larch_exchange(&link->client, &req, &p->rep) != 0)
			return -1;
		if (p->rep.error != LARCH_OK ||
		    larch_live_offer_of(&p->rep)->offer != NULL)
			return 0;
		/* If that cancels it, the next request says so. */
		(void)larch_cancel_wait(link->client.cancel, pause);
		if (pause < MAX_POLL_MS)
			pause += pause / 8;
	}
	return larch_fail(link->client.notice, "The log at %s did not make "
	    "this device's key for live signing within %d seconds. Try again, "
	    "or ask its operator.", link->view.log.url,
	    PATIENCE * larch_timeout());
}

static int
fetch_offer(struct pairing *p)
{
	int64_t deadline = larch_deadline_ms(PATIENCE * larch_timeout());
	int asks = 0;

	do {
		if (send_ask(p) != 0 || (p->rep.error == LARCH_OK &&
		    await_offer(p, deadline) != 0))
			return -1;
	} while (p->rep.error == LARCH_ERR_NO_SETUP && ++asks < MAX_ASKS);
	return p->rep.error == LARCH_OK ? 0 : refused(p);
}

static int
run(struct pairing *p)
{
	struct larch_link *link = p->link;
	const char *fault;
	int r;

	live_link_pair(&p->pair, link);
	begin_step(p, ASKING);
	if (make_ask(p) != 0)
		return -1;
	begin_step(p, WAITING);
	if (fetch_offer(p) != 0)
		return -1;
	begin_step(p, CHECKING);
	if ((fault = live_offer_fault(&p->public,
	    larch_live_offer_of(&p->rep)->offer, &p->pair, &p->ask)) != NULL) {
		/* This ask would only bring the same offer again. */
		(void)unlinkat(link->dir, LIVE_ASK_FILE, 0);
		return larch_fail(link->client.notice, "The log at %s offered "
		    "a key for live signing that this device refuses: %s. It "
		    "is faulty or dishonest: tell its operator.",
		    link->view.log.url, fault);
	}
	begin_step(p, SAVING);
	/* With several logs, signing needs other tables. */
	if (link->device->nlinks == 1) {
		live_tables_make(&p->tables, &p->public);
		live_tables_save(&p->tables, sizeof(p->tables), &p->public,
		    link->dir);
	}
	if ((r = live_public_save(&p->public, link)) != 0)
		return unwritable(link, r);
	(void)unlinkat(link->dir, LIVE_ASK_FILE, 0);
	return 0;
}

static int
set_up(struct larch_link *link, larch_live_progress *progress)
{
	struct pairing *p;
	int r;

	if ((p = calloc(1, sizeof(*p))) == NULL)
		return larch_fail(link->client.notice, "Out of memory.");
	p->link = link;
	p->progress = progress;
	r = run(p);
	larch_reply_clear(&p->rep);
	free(p);
	return r;
}

/*
 * Two set-ups at once could leave the folder with one and the log with the
 * other. Returns a descriptor that holds the lock, or -1 with a notice.
 */
static int
take_turn(struct larch_link *link)
{
	int seconds = 2 * PATIENCE * larch_timeout();
	int64_t deadline = larch_deadline_ms(seconds);
	int fd = larch_file_open(link->dir, LIVE_PAIRING_LOCK);

	while (fd != -1 && flock(fd, LOCK_EX | LOCK_NB) == -1) {
		if (errno != EWOULDBLOCK) {
			larch_file_close(fd);
			fd = -1;
		} else if (larch_now_ms() >= deadline) {
			close(fd);
			return larch_fail(link->client.notice, "Another "
			    "process has been setting up live signing in %s "
			    "for %d seconds. End it, and try again.",
			    link->device->home, seconds);
		} else
			larch_sleep_ms(FIRST_POLL_MS);
	}
	return fd != -1 ? fd : unwritable(link, SSH_ERR_SYSTEM_ERROR);
}

int
larch_live_set_up(struct larch_link *link, larch_live_progress *progress)
{
	int r, lock;

	if ((lock = take_turn(link)) == -1)
		return -1;
	r = set_up(link, progress);
	close(lock);
	return r;
}

int
larch_live_set_up_again(struct larch_link *link, const u_char *stale)
{
	struct live_public now;
	int r = 0, lock;

	if ((lock = take_turn(link)) == -1)
		return -1;
	if (live_public_load(&now, link) != 0 || (stale != NULL &&
	    memcmp(now.context, stale, sizeof(now.context)) == 0))
		r = set_up(link, NULL);
	close(lock);
	return r;
}

static int
save_ask(struct larch_link *link, void *key)
{
	struct live_pair pair;
	struct live_ask ask;
	int r = 0, lock;

	if ((lock = take_turn(link)) == -1)
		return -1;
	if (live_ask_load(&ask, link) != 0) {
		live_link_pair(&pair, link);
		live_ask_from_key(&ask, &pair, key);
		if ((r = live_ask_save(&ask, link)) != 0)
			r = unwritable(link, r);
	}
	close(lock);
	return r;
}

int
larch_live_make_asks(struct larch_device *d, uint32_t logs)
{
	struct larch_round round = { .device = d };
	const struct larch_link *link;
	struct commit_key key;
	struct live_ask ask;

	LARCH_EACH_LINK(link, d) {
		if (live_ask_load(&ask, link) == 0)
			logs &= ~LARCH_LINK_BIT(link);
	}
	if (logs == 0)
		return 0;
	if (commit_generate(&key) == 0)
		logs &= ~larch_round_run(&round, logs, save_ask, &key);
	else
		larch_warn(d->notice, NO_PRIMES);
	explicit_bzero(&key, sizeof(key));
	larch_round_tell(&round, logs);
	return logs == 0 ? 0 : -1;
}

int
larch_live_is_set_up(const struct larch_link *link)
{
	struct live_public public;

	return live_public_load(&public, link) == 0;
}

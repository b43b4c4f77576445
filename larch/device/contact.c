/* SPDX-License-Identifier: ISC */
/* Asks one log for its documents, its standing and its roster, in good time. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/clock.h"
#include "larch/device/contact.h"
#include "larch/device/memory.h"

/* How often to ask again while others keep adding documents. */
#define MAX_TRIES	8
/* A log that has missed more rekeys than this counts as one that refuses. */
#define MAX_KEYS	16
/* A log that has run out of time is left alone for this many time-outs. */
#define REST		6

typedef int step_fn(struct larch_contact *, const struct larch_errand *);

struct larch_contact *
larch_contact_new(const struct larch_log *log, struct larch_client *client,
    const struct larch_key *key, struct larch_notice *notice)
{
	struct larch_contact *c;

	if ((c = larch_memory_calloc(1, sizeof(*c))) == NULL)
		return NULL;
	c->log = *log;
	c->key = *key;
	c->own_client = (struct larch_client){
		.log = &c->log, .key = &c->key, .pins = &c->pins,
		.notice = notice
	};
	c->mirror.client = c->client = client != NULL ? client : &c->own_client;
	return c;
}

void
larch_contact_free(struct larch_contact *c)
{
	larch_client_close(&c->own_client);
	larch_mirror_clear(&c->mirror);
	larch_reply_clear(&c->roster);
	freezero(c->devices, c->count * sizeof(*c->devices));
	freezero(c, sizeof(*c));
}

int
larch_contact_is_sound(const struct larch_contact *c)
{
	return c != NULL && c->state == LARCH_CONTACT_ANSWERED &&
	    c->mirror.fault == NULL;
}

const struct larch_epoch_standing *
larch_contact_says(const struct larch_contact *c, const struct larch_epoch *e)
{
	if (!larch_contact_is_sound(c))
		return NULL;
	return larch_standing_epoch(&c->mirror.standing, e->list->id);
}

int
larch_contact_serves(const struct larch_contact *c, const struct larch_epoch *e)
{
	const struct larch_epoch_standing *said = larch_contact_says(c, e);

	return said != NULL && said->state == LARCH_EPOCH_SERVING &&
	    !said->locked;
}

void
larch_contact_explain(const struct larch_contact *c, struct larch_notice *n)
{
	if (c->state == LARCH_CONTACT_ANSWERED && c->mirror.fault != NULL)
		larch_warn(n, "WARNING: the log at %s gives a false account of "
		    "what the owner signed: %s. Ask its operator.", c->log.url,
		    c->mirror.fault);
	else if (c->state == LARCH_CONTACT_ABSENT)
		larch_warn(n, "The log at %s says that it has never had this "
		    "account.", c->log.url);
	else if (c->state == LARCH_CONTACT_UNASKED)
		larch_warn(n, "The log at %s was not asked.", c->log.url);
	else if (c->notice.text[0] != '\0')
		larch_warn(n, "%s", c->notice.text);
}

static int
is_unauthorized(const struct larch_contact *c)
{
	return c->mirror.refusal == LARCH_ERR_UNAUTHORIZED;
}

/*
 * One of several logs may have missed a rekey, and so want an older key, or may
 * have just been handed the switch, and so want a newer one. A sole log has
 * missed nothing.
 */
static int
with_any_key(struct larch_contact *c, const struct larch_errand *job,
    step_fn *step)
{
	u_char tried[LARCH_PUBLIC_LEN];
	size_t i;
	int r;

	if (job->nowners != 0 && !job->several)
		c->key = job->owners[0].key;
	if ((r = step(c, job)) == 0 || !job->several)
		return r;
	memcpy(tried, c->key.public, sizeof(tried));
	for (i = 0; r != 0 && is_unauthorized(c) && i < job->nowners &&
	    i < MAX_KEYS; i++) {
		if (memcmp(job->owners[i].key.public, tried,
		    sizeof(tried)) == 0)
			continue;
		c->key = job->owners[i].key;
		c->client->notice->text[0] = '\0';
		r = step(c, job);
	}
	return r;
}

static int
read_documents(struct larch_contact *c, const struct larch_errand *job)
{
	return larch_mirror_update(&c->mirror);
}

static int
carry(struct larch_contact *c, const struct larch_errand *job)
{
	return larch_mirror_carry(&c->mirror, &job->load);
}

static int
offer(struct larch_contact *c, const struct larch_errand *job)
{
	return larch_mirror_offer(&c->mirror, job->offer);
}

static int
read_roster(struct larch_contact *c, const struct larch_errand *job)
{
	struct larch_request req = { .route = LARCH_OWNER_DEVICES_V2 };

	larch_reply_clear(&c->roster);
	c->mirror.refusal = LARCH_OK;
	if (larch_exchange(c->client, &req, &c->roster) != 0)
		return -1;
	if ((c->mirror.refusal = c->roster.error) != LARCH_OK)
		return larch_refused(c->client, &c->roster);
	return 0;
}

/*
 * Given one standing, reads the devices and then another standing, until that
 * shows nothing new. Devices and documents are then of the same moment.
 */
static int
settle(struct larch_contact *c, const struct larch_errand *job)
{
	uint32_t known;
	int tries;

	for (tries = 0; tries < MAX_TRIES; tries++) {
		known = c->mirror.read;
		if (with_any_key(c, job, read_roster) != 0 ||
		    with_any_key(c, job, read_documents) != 0)
			return -1;
		if (c->mirror.read == known)
			return 0;
	}
	return larch_fail(c->client->notice, "The account at %s keeps "
	    "changing. Try again. If it goes on, someone else is using the "
	    "recovery code.", c->log.url);
}

/* Any of the keys may have introduced the account, so each must be absent. */
static int
is_absent(struct larch_contact *c, const struct larch_errand *job)
{
	struct larch_request req = { .route = LARCH_OWNER_ABSENCE };
	struct larch_notice before = *c->client->notice;
	u_char asker[LARCH_ID_LEN];
	struct larch_reply rep;
	int absent = job->nowners != 0;
	size_t i;

	for (i = 0; absent && i < job->nowners && i < MAX_KEYS; i++) {
		c->key = job->owners[i].key;
		larch_key_id(c->key.public, asker);
		randombytes_buf(req.challenge, sizeof(req.challenge));
		absent = larch_call(c->client, &req, &rep) == 0 &&
		    larch_absence_verify(larch_absence_of(&rep), asker,
		    req.challenge, c->log.id) == 0;
	}
	if (job->nowners != 0)
		c->key = job->owners[0].key;
	*c->client->notice = before;
	return absent;
}

static int
ask(struct larch_contact *c, const struct larch_errand *job, int with_load)
{
	uint32_t known = c->mirror.read;

	c->mirror.refusal = LARCH_OK;
	/* A code has only addresses, so the id is whichever one is proved. */
	if (sodium_is_zero(c->log.id, sizeof(c->log.id)) &&
	    larch_client_learn(c->client, c->log.id) != 0)
		return -1;
	/* A log that will not take a load may still answer. */
	if (with_load && with_any_key(c, job, carry) != 0 &&
	    (!job->several || c->mirror.refusal == LARCH_OK))
		return -1;
	c->client->notice->text[0] = '\0';
	if (with_any_key(c, job, read_documents) != 0)
		return -1;
	if (job->nowners == 0 ||
	    (c->state == LARCH_CONTACT_ANSWERED && c->mirror.read == known))
		return 0;
	return settle(c, job);
}

/* What a client was set to before the survey borrowed it. */
struct loan {
	struct larch_notice *notice;
	int64_t deadline, start;
};

static void
borrow(struct larch_contact *c, struct loan *loan, struct larch_notice *notice)
{
	*loan = (struct loan){
		c->client->notice, c->client->deadline, larch_now_ms()
	};
	notice->text[0] = '\0';
	c->client->notice = notice;
}

/* Sets the deadline of the next requests. Returns 0 if no time is left. */
static int
allow_time(struct larch_contact *c, const struct larch_errand *job,
    const struct loan *loan)
{
	int64_t now = larch_now_ms(), end = loan->start + c->budget;

	if (!job->several)
		return 1;
	if (loan->deadline != 0 && loan->deadline < end)
		end = loan->deadline;
	c->client->deadline = now + job->patience_ms < end ?
	    now + job->patience_ms : end;
	return now < end;
}

static void
give_back(struct larch_contact *c, const struct larch_errand *job,
    const struct loan *loan, int failed)
{
	int64_t spent = larch_now_ms() - loan->start;

	c->client->notice = loan->notice;
	c->client->deadline = loan->deadline;
	if (!job->several)
		return;
	c->budget -= spent;
	if (failed && (c->budget <= 0 || spent >= job->patience_ms / 2))
		c->rests_until = larch_now_ms() +
		    REST * (int64_t)job->patience_ms;
}

void
larch_contact_visit(struct larch_contact *c, const struct larch_errand *job)
{
	int r = -1, with_load = job->load.count != 0;
	struct loan loan;
	uint32_t known;

	borrow(c, &loan, &c->notice);
	c->mirror.refusal = LARCH_OK;
	/* Many pages may take longer than one request, while they do arrive. */
	while (allow_time(c, job, &loan)) {
		known = c->mirror.read;
		c->notice.text[0] = '\0';
		if ((r = ask(c, job, with_load)) == 0 || !job->several ||
		    !c->client->unreachable || c->mirror.read == known)
			break;
		c->state = LARCH_CONTACT_SILENT;
		with_load = 0;
	}
	if (r == 0)
		c->state = LARCH_CONTACT_ANSWERED;
	else if (c->mirror.refusal == LARCH_OK)
		c->state = LARCH_CONTACT_SILENT;
	else if (job->several && is_unauthorized(c) && is_absent(c, job))
		c->state = LARCH_CONTACT_ABSENT;
	else
		c->state = LARCH_CONTACT_REFUSED;
	if (r != 0 && c->notice.text[0] == '\0')
		larch_warn(&c->notice, "The log at %s is too slow. Ask its "
		    "operator.", c->log.url);
	give_back(c, job, &loan, c->state < LARCH_CONTACT_ABSENT);
}

void
larch_contact_offer(struct larch_contact *c, const struct larch_errand *job)
{
	struct loan loan;
	int lost;

	borrow(c, &loan, &c->verdict);
	allow_time(c, job, &loan);
	lost = with_any_key(c, job, offer) != 0 && c->client->unreachable;
	if (lost && job->several) {
		c->state = LARCH_CONTACT_SILENT;
		c->notice = c->verdict;
	}
	give_back(c, job, &loan, lost);
}

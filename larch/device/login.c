/* SPDX-License-Identifier: ISC */
/* Makes one signature with the logs, by whichever scheme can. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/base/error.h"
#include "larch/credential/ssh/ssh.h"
#include "larch/device/alarm.h"
#include "larch/device/alert.h"
#include "larch/device/clock.h"
#include "larch/device/login.h"
#include "larch/device/memory.h"
#include "larch/device/papers.h"
#include "larch/device/round.h"
#include "larch/device/sync.h"

/* A device that was off may have to go from one log to several, and back. */
#define MAX_MOVES	2

/* Loads the key's device, under the lock if "lock" is set. */
static int
load(struct larch_login *l, int lock)
{
	struct larch_device *d = &l->device;

	if ((lock && larch_device_lock(d) != 0) ||
	    larch_device_load(d, LARCH_STATE) != 0)
		return -1;
	if (memcmp(l->handle.device, d->state.enrolment.device,
	    LARCH_ID_LEN) != 0)
		return larch_fail(d->notice, "This split key belongs to "
		    "another device than the one in %s (log %s). Set "
		    "$LARCH_HOME to its device's folder, once %s, or make a "
		    "new key with \"ssh-larch register\".", d->home,
		    d->links[0].view.log.url, l->handle.home);
	/* The wait for the lock does not count against the log. */
	d->links[0].client.deadline = d->nlinks > 1 ? 0 :
	    larch_deadline_ms(larch_timeout());
	return 0;
}

/* Whatever it returns, call close_key() later. */
static int
open_key(struct larch_login *l,
    const struct larch_device_scheme *const *schemes,
    const struct larch_split_key *key, struct larch_notice *notice)
{
	int r;

	memset(l, 0, sizeof(*l));
	larch_memory_lock(l, sizeof(*l));
	larch_memory_lock(key->handle, key->handle_len);
	l->application = key->application;
	r = larch_handle_parse(key->handle, key->handle_len, &l->handle);
	if (larch_device_init(&l->device, schemes, l->handle.home, notice) != 0)
		return -1;
	if (r == LARCH_E_VERSION)
		return larch_fail(notice, "This split key is from a later "
		    "version. Upgrade ssh-larch.");
	if (r != 0 || strncmp(key->application, LARCH_APPLICATION_PREFIX,
	    strlen(LARCH_APPLICATION_PREFIX)) != 0)
		return larch_fail(notice, "This is not a split key. Make one "
		    "with \"ssh-larch register\".");
	return load(l, 0);
}

static void
close_key(struct larch_login *l)
{
	larch_device_close(&l->device);
	explicit_bzero(l, sizeof(*l));
}

static int
suits(struct larch_login *l, const struct larch_device_scheme *scheme)
{
	return scheme->suits == NULL || scheme->suits(l);
}

/* Counts what the schemes from this row on have left for the login's key. */
static uint32_t
count_left(struct larch_login *l, const struct larch_device_scheme *const *row)
{
	uint64_t sum = 0, left;

	for (; *row != NULL; row++) {
		if ((left = (*row)->left(&l->device)) != 0 && suits(l, *row))
			sum += left;
	}
	return sum < LARCH_UNLIMITED ? sum : LARCH_UNLIMITED;
}

/* The last scheme is always tried, so that it can mend or explain a lack. */
static int
worth_trying(struct larch_login *l,
    const struct larch_device_scheme *const *row)
{
	const struct larch_device *d = &l->device;

	if ((*row)->several)
		return 0;
	if (row[1] == NULL)
		return 1;
	return suits(l, *row) && ((*row)->left(d) != 0 ||
	    ((*row)->awaits != NULL && (*row)->awaits(d)) ||
	    count_left(l, row + 1) == 0);
}

static void
warn_of_supply(struct larch_login *l)
{
	const struct larch_device_scheme *const *row;

	LARCH_EACH_SCHEME(row, &l->device) {
		if ((*row)->warn != NULL && (row[1] == NULL || suits(l, *row)))
			(*row)->warn(&l->device);
	}
}

static int
run_scheme(struct larch_login *l, const struct larch_device_scheme *scheme,
    struct larch_signature *sig)
{
	int r;

	if ((l->work = larch_memory_calloc(1, scheme->work_size)) == NULL)
		return larch_fail(l->device.notice, "Out of memory.");
	if ((r = scheme->begin(l)) == 0)
		r = scheme->finish(l, sig);
	if (scheme->clear != NULL)
		scheme->clear(l);
	freezero(l->work, scheme->work_size);
	l->work = NULL;
	return r;
}

/* Locks and loads again, but keeps the pins that this login has used. */
static int
lock_at(struct larch_login *l, const struct larch_log *log)
{
	struct larch_device *d = &l->device;
	struct larch_tls_keys pins = d->links[0].view.pins;

	if (load(l, 1) != 0)
		return -1;
	if (!larch_device_is_at(d, log))
		return larch_device_moved(d);
	if (pins.count != 0)
		d->links[0].view.pins = pins;
	return 0;
}

/* A thief may be the reason for a refusal, so look before giving up. */
static void
look_for_thief(struct larch_device *d)
{
	struct larch_notice saved = *d->notice;
	struct larch_device_info info;

	if (!d->links[0].client.unreachable)
		(void)larch_sync(d->links, &info);
	*d->notice = saved;
}

/* Returns as a scheme's "begin" does, and may leave the device locked. */
static int
sign_by(struct larch_login *l, const struct larch_device_scheme *scheme,
    struct larch_signature *sig)
{
	struct larch_device *d = &l->device;
	struct larch_log log = d->links[0].view.log;
	struct larch_chain before;
	int r;

	if (scheme->needs_lock && lock_at(l, &log) != 0)
		return -1;
	r = run_scheme(l, scheme, sig);
	before = d->links[0].view.chain;
	if (!scheme->needs_lock) {
		if (r == LARCH_SCHEME_EMPTY)
			return r;
		if (lock_at(l, &log) != 0)
			return -1;
		if (r != 0)
			look_for_thief(d);
	}
	/* Unless the chain is checked, the log could drop our record. */
	if (r == 0 &&
	    (r = larch_sync_record(d->links, &before, &l->chain,
	    &l->record)) == 0)
		larch_device_served(d);
	/* What was sent is already on disk, so a failure here only warns. */
	larch_device_save(d, LARCH_STATE);
	return r;
}

static int
sign_with_one(struct larch_login *l, struct larch_signature *sig)
{
	const struct larch_device_scheme *const *row;
	struct larch_device *d = &l->device;
	int r = LARCH_SCHEME_EMPTY;

	for (row = d->schemes; *row != NULL && r == LARCH_SCHEME_EMPTY; row++) {
		if (worth_trying(l, row))
			r = sign_by(l, *row, sig);
		larch_device_unlock(d);
	}
	if (r == LARCH_SCHEME_EMPTY ||
	    (r == 0 && count_left(l, d->schemes) != LARCH_UNLIMITED))
		warn_of_supply(l);
	return r == 0 ? 0 : -1;
}

static int
sign_with_several(struct larch_login *l, struct larch_signature *sig)
{
	const struct larch_device_scheme *const *row;

	LARCH_EACH_SCHEME(row, &l->device) {
		if ((*row)->several)
			return run_scheme(l, *row, sig);
	}
	return larch_fail(l->device.notice, "This program cannot sign with "
	    "several logs.");
}

/* A log that has handed over its share has no presignatures, and no set-up. */
static void
look_for_new_logs(struct larch_device *d)
{
	enum larch_error refusal = d->links[0].client.refusal;
	struct larch_notice saved = *d->notice;
	struct larch_papers papers = { 0 };

	if (d->links[0].client.unreachable || (refusal != LARCH_ERR_CONFLICT &&
	    refusal != LARCH_ERR_NO_PRESIGNATURE))
		return;
	(void)larch_papers_refresh(&papers, d);
	larch_papers_clear(&papers);
	*d->notice = saved;
}

/* Starts again if the failure was that the account has moved to other logs. */
static int
sign(struct larch_login *l, struct larch_signature *sig)
{
	struct larch_device *d = &l->device;
	struct larch_notice before = *d->notice;
	struct larch_log log;
	int moves, moved;

	for (moves = 0;; moves++) {
		log = d->links[0].view.log;
		if (d->nlinks > 1) {
			if (sign_with_several(l, sig) == 0)
				return 0;
			moved = d->nlinks == 1;
		} else {
			if (sign_with_one(l, sig) == 0)
				return 0;
			if (larch_device_is_at(d, &log))
				look_for_new_logs(d);
			moved = !larch_device_is_at(d, &log);
		}
		if (!moved || moves == MAX_MOVES)
			return -1;
		*d->notice = before;
		if (load(l, 0) != 0)
			return -1;
	}
}

/* What a caller wants signed, and by which type of key. */
struct task {
	enum larch_key_type type;
	const u_char *message;
	size_t len;
	u_char digest[LARCH_HASH_LEN];
	struct larch_note note;
};

static int
take_task(struct larch_login *l, const struct task *task)
{
	if (l->handle.type == LARCH_KEY_ECDSA && task->type != LARCH_KEY_ECDSA)
		return larch_fail(l->device.notice, "This split key is a plain "
		    "ECDSA key, and cannot sign as an sk key. Use it with the "
		    "ssh that came with ssh-larch, or through "
		    "pkcs11-larch.so.");
	if (l->handle.type != task->type)
		return larch_fail(l->device.notice, "This split key is an sk "
		    "key. Make a plain one with \"ssh-larch register --type "
		    "ecdsa\".");
	l->message = task->message;
	l->len = task->len;
	memcpy(l->digest, task->digest, sizeof(l->digest));
	l->note = task->note;
	return 0;
}

static int
log_in(const struct larch_device_scheme *const *schemes,
    struct larch_signature *sig, const struct larch_split_key *key,
    const struct task *task, struct larch_notice *notice)
{
	struct larch_notice alarms = { "" };
	struct larch_login l;
	int r = -1;

	if (open_key(&l, schemes, key, notice) == 0 &&
	    take_task(&l, task) == 0) {
		r = sign(&l, sig);
		larch_warn_alarms(&l.device, &alarms);
	}
	if (r != 0)
		explicit_bzero(sig, sizeof(*sig));
	explicit_bzero(&l.handle, sizeof(l.handle));
	if (alarms.text[0] != '\0')
		larch_alert_login(&l.device, alarms.text);
	close_key(&l);
	return r;
}

int
larch_login(const struct larch_device_scheme *const *schemes,
    struct larch_signature *sig, const struct larch_split_key *key,
    const u_char *message, size_t len, struct larch_notice *notice)
{
	struct task task = {
		.type = LARCH_KEY_SK, .message = message, .len = len
	};

	larch_sk_digest(task.digest, key->application, message, len);
	larch_note_describe(&task.note, message, len);
	return log_in(schemes, sig, key, &task, notice);
}

int
larch_login_plain(const struct larch_device_scheme *const *schemes,
    struct larch_signature *sig, const struct larch_split_key *key,
    const u_char *message, size_t len, struct larch_notice *notice)
{
	struct task task = {
		.type = LARCH_KEY_ECDSA, .message = message, .len = len
	};

	crypto_hash_sha256(task.digest, message, len);
	larch_note_describe(&task.note, message, len);
	return log_in(schemes, sig, key, &task, notice);
}

int
larch_login_digest(const struct larch_device_scheme *const *schemes,
    struct larch_signature *sig, const struct larch_split_key *key,
    const u_char digest[LARCH_HASH_LEN], const char *program,
    struct larch_notice *notice)
{
	struct task task = {
		.type = LARCH_KEY_ECDSA, .note.kind = LARCH_NOTE_DIGEST
	};

	memcpy(task.digest, digest, sizeof(task.digest));
	larch_note_set_text(&task.note, (const u_char *)program,
	    strlen(program));
	return log_in(schemes, sig, key, &task, notice);
}

int
larch_logins_left(const struct larch_device_scheme *const *schemes,
    uint32_t *left, const struct larch_split_key *key,
    struct larch_notice *notice)
{
	const struct larch_device_scheme *const *row;
	struct larch_login l;
	uint32_t n;
	int r = open_key(&l, schemes, key, notice);

	*left = 0;
	for (row = schemes; r == 0 && *row != NULL; row++) {
		if ((n = (*row)->left(&l.device)) != LARCH_UNLIMITED &&
		    suits(&l, *row))
			*left += n;
	}
	close_key(&l);
	return r;
}

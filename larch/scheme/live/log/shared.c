/* SPDX-License-Identifier: ISC */
/* What the live scheme keeps in a larchd's memory. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "log.h"
#include "xmalloc.h"

#include "larch/log/service/rate.h"
#include "larch/scheme/live/log/maker.h"
#include "larch/scheme/live/log/shared.h"
#include "larch/scheme/live/log/store.h"

void *
live_shared_new(const struct limits *limits)
{
	struct live_shared *shared = xcalloc(1, sizeof(*shared));

	shared->setups = rate_new(limits->setup_rate / 3600.0,
	    limits->setup_rate);
	shared->maker = live_maker_new();
	pthread_rwlock_init(&shared->lock, NULL);
	return shared;
}

void
live_shared_free(void *ctx)
{
	struct live_shared *shared = ctx;

	rate_free(shared->setups);
	live_maker_free(shared->maker);
	pthread_rwlock_destroy(&shared->lock);
	sodium_free(shared->verifier);
	free(shared);
}

struct live_shared *
live_shared_of(const struct call *c)
{
	return c->service->schemes[LOG_SCHEME_live];
}

void
live_pair_of(struct live_pair *pair, const struct call *c)
{
	memcpy(pair->log, c->store->keyring->log_id, sizeof(pair->log));
	memcpy(pair->device, c->device.info.id, sizeof(pair->device));
}

int
live_refuse_set_up(struct call *c, int r)
{
	return r != DB_NO_ROW ? r : call_refuse(c, LARCH_ERR_NO_SETUP,
	    "the log does not have that set-up of live signing");
}

static int
has_verifier(const struct live_shared *shared, const u_char hash[HASH_LEN])
{
	return shared->verifier != NULL &&
	    memcmp(shared->commit_hash, hash, HASH_LEN) == 0;
}

static void
set_verifier(struct live_shared *shared, const struct commit_key *key)
{
	if (shared->verifier == NULL && (shared->verifier =
	    sodium_malloc(sizeof(*shared->verifier))) == NULL)
		fatal_f("out of memory");
	live_verifier_init(shared->verifier, key);
	live_commit_hash(shared->commit_hash, key);
}

/* This runs once, unless a restore gives the log another commitment key. */
static int
load_verifier(struct live_shared *shared, struct store *s,
    const u_char wanted[HASH_LEN])
{
	struct commit_key key;
	u_char hash[HASH_LEN];
	int r;

	if ((r = live_commit_get(s, &key)) != 0)
		return r;
	live_commit_hash(hash, &key);
	pthread_rwlock_wrlock(&shared->lock);
	if (!has_verifier(shared, hash))
		set_verifier(shared, &key);
	pthread_rwlock_unlock(&shared->lock);
	explicit_bzero(&key, sizeof(key));
	return memcmp(hash, wanted, sizeof(hash)) == 0 ? 0 : DB_NO_ROW;
}

int
live_verifier_hold(struct live_shared *shared, struct store *s,
    const u_char commit_hash[HASH_LEN])
{
	int r;

	do {
		pthread_rwlock_rdlock(&shared->lock);
		if (has_verifier(shared, commit_hash))
			return 0;
		pthread_rwlock_unlock(&shared->lock);
	} while ((r = load_verifier(shared, s, commit_hash)) == 0);
	return r;
}

void
live_verifier_release(struct live_shared *shared)
{
	pthread_rwlock_unlock(&shared->lock);
}

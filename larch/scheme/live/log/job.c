/* SPDX-License-Identifier: ISC */
/* Makes a device's Paillier key and its offer, and stores them. */

#include "includes.h"

#include <string.h>

#include "larch/scheme/live/log/job.h"

/* With several logs there is no x, and the offer encrypts zero. */
static int
read_x(struct store *s, const struct device *d, u_char x[LARCH_SCALAR_LEN])
{
	memset(x, 0, LARCH_SCALAR_LEN);
	return d->armed ? store_device_share(s, d, x) : 0;
}

int
live_job_read(struct live_job *job, struct store *s,
    const u_char signer[LARCH_ID_LEN])
{
	struct device d;
	int r;

	memset(job, 0, sizeof(*job));
	if ((r = store_device_find(s, signer, 0, &d)) != 0 ||
	    (r = live_ask_waiting(s, &d, &job->ask)) != 0 ||
	    (r = read_x(s, &d, job->x)) != 0)
		return r;
	memcpy(job->signer, signer, sizeof(job->signer));
	memcpy(job->pair.log, s->keyring->log_id, sizeof(job->pair.log));
	memcpy(job->pair.device, d.info.id, sizeof(job->pair.device));
	r = live_commit_get(s, &job->commit);
	job->is_first = r == DB_NO_ROW;
	return job->is_first ? 0 : r;
}

int
live_job_compute(struct live_job *job)
{
	struct paillier_public public;
	struct scalar x;
	int r;

	if ((job->is_first && commit_generate(&job->commit) != 0) ||
	    paillier_generate(&public, &job->key.paillier) != 0)
		return -1;
	scalar_load(&x, job->x);
	r = live_offer_make(&job->offer, &job->key, &public, &job->pair,
	    &job->ask, &job->commit, &x);
	explicit_bzero(&x, sizeof(x));
	return r;
}

/*
 * Revoking a device deletes its ask. A device that enrols again may send the
 * same ask, but it has a new x.
 */
static int
check_wanted(const struct live_job *job, struct store *s,
    const struct device *d)
{
	u_char x[LARCH_SCALAR_LEN];
	struct live_ask ask;
	int r;

	if ((r = live_ask_waiting(s, d, &ask)) == 0 &&
	    (r = read_x(s, d, x)) == 0 &&
	    (memcmp(&ask, &job->ask, sizeof(ask)) != 0 ||
	    timingsafe_bcmp(x, job->x, sizeof(x)) != 0))
		r = DB_NO_ROW;
	explicit_bzero(x, sizeof(x));
	return r;
}

/* Another larchd may have stored its own commitment key first. */
static int
settle_commitment_key(const struct live_job *job, struct store *s)
{
	struct commit_key stored;
	int r;

	if ((r = live_commit_get(s, &stored)) == DB_NO_ROW)
		return live_commit_add(s, &job->commit);
	if (r == 0 && memcmp(&stored.public, &job->commit.public,
	    sizeof(stored.public)) != 0)
		r = DB_NO_ROW;
	explicit_bzero(&stored, sizeof(stored));
	return r;
}

int
live_job_store(const struct live_job *job, struct store *s)
{
	u_char commit_hash[HASH_LEN];
	struct device d;
	int r;

	live_commit_hash(commit_hash, &job->commit);
	if ((r = store_begin(s, 1)) == 0 &&
	    (r = store_device_find(s, job->signer, 1, &d)) == 0 &&
	    (r = check_wanted(job, s, &d)) == 0 &&
	    (r = settle_commitment_key(job, s)) == 0 &&
	    (r = live_key_put(s, &d, &job->key, commit_hash)) == 0)
		r = live_offer_put(s, &d, &job->offer);
	return store_end(s, r);
}

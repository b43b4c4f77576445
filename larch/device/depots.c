/* SPDX-License-Identifier: ISC */
/* Gets each piece of a legacy from whichever log gives the true one. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/device/clock.h"
#include "larch/device/depots.h"

int
larch_depots_add(struct larch_depots *ds, const struct larch_client *model)
{
	struct larch_depot *d, **all;

	if ((all = reallocarray(ds->all, ds->count + 1, sizeof(*all))) == NULL)
		return -1;
	ds->all = all;
	if ((d = calloc(1, sizeof(*d))) == NULL)
		return -1;
	d->log = *model->log;
	d->pins = *model->pins;
	d->client = (struct larch_client){
		.log = &d->log, .key = model->key, .pins = &d->pins,
		.notice = &d->notice
	};
	ds->all[ds->count++] = d;
	return 0;
}

/*
 * Picks the depot that has cost the least time so far. So one that drips its
 * replies gets no more time than the others, and one more request.
 */
static struct larch_depot *
quickest(const struct larch_depots *ds)
{
	struct larch_depot *d, *best = NULL;
	size_t i;

	for (i = 0; i < ds->count; i++) {
		d = ds->all[i];
		if (!d->asked && !d->failed &&
		    (best == NULL || d->waited < best->waited))
			best = d;
	}
	return best;
}

static struct sshbuf *
ask(const struct larch_depots *ds, struct larch_depot *d,
    const u_char hash[LARCH_HASH_LEN], const u_char device[LARCH_ID_LEN])
{
	struct larch_request req = {
		.route = ds->as_owner ? LARCH_OWNER_PIECE : LARCH_PIECE
	};
	struct larch_reply rep;
	struct sshbuf *bytes;
	u_char found[LARCH_HASH_LEN];
	int64_t start = larch_now_ms();

	memcpy(larch_piece_query_of(&req)->hashes[0], hash, LARCH_HASH_LEN);
	d->asked = 1;
	d->client.deadline = larch_deadline_ms(larch_timeout());
	d->failed = (ds->deadline != 0 && start >= ds->deadline) ||
	    larch_exchange(&d->client, &req, &rep) != 0 ||
	    (rep.error != LARCH_OK && rep.error != LARCH_ERR_NOT_FOUND);
	d->waited += larch_now_ms() - start + 1;
	if (d->failed || rep.error != LARCH_OK)
		return NULL;
	bytes = larch_piece_download_of(&rep)->bytes;
	larch_piece_hash(found, device, bytes);
	if (memcmp(found, hash, sizeof(found)) == 0)
		return bytes;
	d->altered = 1;
	larch_reply_clear(&rep);
	return NULL;
}

int
larch_depots_fetch(struct larch_depots *ds, const u_char hash[LARCH_HASH_LEN],
    const u_char device[LARCH_ID_LEN], struct sshbuf **bytes)
{
	struct larch_depot *d;
	size_t i;

	for (i = 0; i < ds->count; i++)
		ds->all[i]->asked = 0;
	*bytes = NULL;
	while (*bytes == NULL && (d = quickest(ds)) != NULL)
		*bytes = ask(ds, d, hash, device);
	return *bytes != NULL ? 0 : -1;
}

int
larch_depots_read(struct larch_depots *ds, const u_char hash[LARCH_HASH_LEN],
    const u_char device[LARCH_ID_LEN], struct larch_piece *piece,
    struct larch_notice *notice)
{
	struct sshbuf *bytes;
	int r;

	memset(piece, 0, sizeof(*piece));
	if (larch_depots_fetch(ds, hash, device, &bytes) != 0)
		return larch_fail(notice, "No log that answered has a true "
		    "copy of its records.");
	r = larch_piece_get(bytes, piece);
	sshbuf_free(bytes);
	return r == 0 ? 0 : larch_fail(notice, "Cannot read the copy of its "
	    "records: %s.", larch_err(r));
}

int
larch_depots_failed(const struct larch_depots *ds)
{
	size_t i;

	for (i = 0; i < ds->count; i++) {
		if (ds->all[i]->failed)
			return 1;
	}
	return 0;
}

int
larch_depots_warn(const struct larch_depots *ds, const char *url,
    struct larch_notice *notice)
{
	size_t i;
	int found = 0;

	for (i = 0; i < ds->count; i++) {
		if (!ds->all[i]->altered)
			continue;
		larch_warn(notice, "WARNING: the log at %s has altered its "
		    "copy of the records of the former log at %s. That copy "
		    "was not used. \"ssh-larch logs set --owner\" mends it "
		    "from another, or replaces that log.",
		    ds->all[i]->log.url, url);
		found = 1;
	}
	return found;
}

void
larch_depots_clear(struct larch_depots *ds)
{
	while (ds->count != 0) {
		larch_client_close(&ds->all[--ds->count]->client);
		free(ds->all[ds->count]);
	}
	free(ds->all);
	memset(ds, 0, sizeof(*ds));
}

/* SPDX-License-Identifier: ISC */
/* Reads a device's names and entries from logs, and keeps the true ones. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/credential/table.h"
#include "larch/device/catalog.h"

struct opening {
	struct larch_catalog *catalog;
	const struct larch_archive *archive;
	const struct larch_epoch *epoch;
};

static int
compare_names(const void *a, const void *b)
{
	return memcmp(a, b, LARCH_HASH_LEN);
}

static int
compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, LARCH_POINT_LEN);
}

const struct larch_known_name *
larch_catalog_name(const struct larch_catalog *c,
    const u_char hash[LARCH_HASH_LEN])
{
	return c->nnames == 0 ? NULL : bsearch(hash, c->names, c->nnames,
	    sizeof(*c->names), compare_names);
}

const struct larch_known_key *
larch_catalog_key(const struct larch_catalog *c,
    const u_char public[LARCH_POINT_LEN])
{
	return c->nkeys == 0 ? NULL : bsearch(public, c->keys, c->nkeys,
	    sizeof(*c->keys), compare_keys);
}

/*
 * A sealed name says nothing of which record it belongs to, or of which kind
 * it is. So each kind hashes it, and a record is matched by that hash.
 */
static int
learn_name(struct opening *f, const struct larch_sealed_name *sealed)
{
	const struct larch_credential *const *row;
	struct larch_catalog *c = f->catalog;
	struct larch_known_name known = { .key = NULL }, *names;

	if (larch_name_open(f->archive, sealed, known.name) != 0)
		return 0;
	for (row = larch_credentials; *row != NULL; row++) {
		if ((*row)->name_hash == NULL)
			continue;
		if ((names = reallocarray(c->names, c->nnames + 1,
		    sizeof(known))) == NULL)
			return -1;
		known.credential = *row;
		(*row)->name_hash(known.name, known.hash);
		(c->names = names)[c->nnames++] = known;
	}
	return 0;
}

static int
is_vouched(const struct opening *f, const struct larch_sealed_entry *sealed)
{
	u_char hash[LARCH_HASH_LEN];

	larch_key_entry_vouch(hash, f->archive->device, sealed);
	return f->epoch != NULL && larch_epoch_vouches(f->epoch, hash);
}

static int
learn_entry(struct opening *f, const struct larch_sealed_entry *sealed)
{
	struct larch_catalog *c = f->catalog;
	struct larch_known_key known, *keys;

	if (larch_key_entry_open(&known.entry, f->archive, sealed) != 0 ||
	    (known.entry.type == LARCH_KEY_VERSION_1 &&
	    !is_vouched(f, sealed)) ||
	    (known.credential = larch_credential_of(&known.entry)) == NULL ||
	    larch_key_entry_public(known.public, &known.entry) != 0)
		return 0;
	if (known.credential->fingerprint(known.fingerprint, &known.entry,
	    known.public) != 0 || (keys = reallocarray(c->keys, c->nkeys + 1,
	    sizeof(known))) == NULL)
		return -1;
	(c->keys = keys)[c->nkeys++] = known;
	return 0;
}

/* Leaves one entry for each key. One that proves itself is preferred. */
static void
merge_keys(struct larch_catalog *c)
{
	struct larch_known_key *key, *last = c->keys;

	if (c->nkeys == 0)
		return;
	qsort(c->keys, c->nkeys, sizeof(*c->keys), compare_keys);
	for (key = c->keys + 1; key < c->keys + c->nkeys; key++) {
		if (compare_keys(key, last) != 0) {
			memmove(++last, key, sizeof(*key));
			continue;
		}
		c->ambiguous |= strcmp(key->entry.name, last->entry.name) != 0;
		if (key->entry.type != LARCH_KEY_VERSION_1)
			*last = *key;
	}
	c->nkeys = last + 1 - c->keys;
}

/* Registering a key seals its name afresh, so two keys leave it twice. */
static int
is_repeated(const struct larch_catalog *c, const struct larch_known_name *n)
{
	return (n > c->names && compare_names(n, n - 1) == 0) ||
	    (n + 1 < c->names + c->nnames && compare_names(n, n + 1) == 0);
}

static void
tie_name(struct larch_catalog *c, const struct larch_known_key *key)
{
	struct larch_known_name *n;
	u_char hash[LARCH_HASH_LEN];

	if (key->credential->name_hash == NULL)
		return;
	key->credential->name_hash(key->entry.name, hash);
	if ((n = bsearch(hash, c->names, c->nnames, sizeof(*n),
	    compare_names)) != NULL && n->credential == key->credential)
		n->key = ++n->nkeys == 1 && !is_repeated(c, n) ? key : NULL;
}

/* Until a device is upgraded, its keys of version 1 have no entries. */
static void
tie_names(struct opening *f)
{
	struct larch_catalog *c = f->catalog;
	const struct larch_seat *seat;
	size_t i;

	if (c->nnames == 0)
		return;
	qsort(c->names, c->nnames, sizeof(*c->names), compare_names);
	if (c->nkeys == 0 || f->epoch == NULL ||
	    (seat = larch_epoch_seat(f->epoch, f->archive->device)) == NULL ||
	    !(seat->member.flags & LARCH_MEMBER_LIVE))
		return;
	for (i = 0; i < c->nkeys; i++)
		tie_name(c, &c->keys[i]);
}

static int
compare_sealed_names(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct larch_sealed_name));
}

static int
compare_sealed_entries(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct larch_sealed_entry));
}

int
larch_catalog_open(struct larch_catalog *c, struct larch_sealed_catalog *s,
    const struct larch_archive *archive, const struct larch_epoch *epoch)
{
	struct opening f = { c, archive, epoch };
	size_t i;
	int r = 0;

	larch_catalog_clear(c);
	if (s->nnames != 0)
		qsort(s->names, s->nnames, sizeof(*s->names),
		    compare_sealed_names);
	if (s->nentries != 0)
		qsort(s->entries, s->nentries, sizeof(*s->entries),
		    compare_sealed_entries);
	for (i = 0; r == 0 && i < s->nnames; i++) {
		if (i == 0 ||
		    compare_sealed_names(&s->names[i], &s->names[i - 1]) != 0)
			r = learn_name(&f, &s->names[i]);
	}
	for (i = 0; r == 0 && i < s->nentries; i++) {
		if (i == 0 || compare_sealed_entries(&s->entries[i],
		    &s->entries[i - 1]) != 0)
			r = learn_entry(&f, &s->entries[i]);
	}
	merge_keys(c);
	tie_names(&f);
	return r;
}

int
larch_catalog_append(struct larch_sealed_catalog *s,
    const struct larch_sealed_catalog *more)
{
	void *p;

	if (more->nnames != 0) {
		if ((p = reallocarray(s->names, s->nnames + more->nnames,
		    sizeof(*s->names))) == NULL)
			return -1;
		s->names = p;
		memcpy(s->names + s->nnames, more->names,
		    more->nnames * sizeof(*s->names));
		s->nnames += more->nnames;
	}
	if (more->nentries != 0) {
		if ((p = reallocarray(s->entries, s->nentries + more->nentries,
		    sizeof(*s->entries))) == NULL)
			return -1;
		s->entries = p;
		memcpy(s->entries + s->nentries, more->entries,
		    more->nentries * sizeof(*s->entries));
		s->nentries += more->nentries;
	}
	return 0;
}

/* Reads every page of a route for names, or of one for entries. */
static int
read_all(struct larch_sealed_catalog *s, struct larch_client *client,
    const u_char device[LARCH_ID_LEN], enum larch_route route)
{
	int r, entries = route == LARCH_ENTRIES || route == LARCH_OWNER_ENTRIES;
	struct larch_request req = { .route = route };
	struct larch_sealed_catalog page = { 0 };
	struct larch_reply rep;
	uint32_t got;

	memcpy(req.device, device, sizeof(req.device));
	do {
		req.page.max = larch_client_fit(client, entries ?
		    sizeof(*s->entries) : sizeof(*s->names), LARCH_MAX_PAGE);
		if (larch_exchange(client, &req, &rep) != 0)
			return -1;
		if (rep.error == LARCH_ERR_NOT_FOUND &&
		    route == LARCH_NAMES_V2) {
			req.route = route = LARCH_NAMES;
			if (larch_exchange(client, &req, &rep) != 0)
				return -1;
		}
		/* An old log has no entries, and no records that need one. */
		if (rep.error == LARCH_ERR_NOT_FOUND && route == LARCH_ENTRIES)
			return 0;
		if (rep.error != LARCH_OK)
			return larch_refused(client, &rep);
		got = rep.count;
		if (entries) {
			page.nentries = got;
			page.entries = rep.entries;
		} else {
			page.nnames = got;
			page.names = rep.names;
		}
		r = larch_catalog_append(s, &page);
		larch_reply_clear(&rep);
		if (r != 0)
			return larch_fail(client->notice, "Out of memory.");
		req.page.skip += got;
		/* LARCH_NAMES, an old log's route, gives all at once. */
	} while (route != LARCH_NAMES && got >= req.page.max &&
	    req.page.skip < LARCH_MAX_NAMES);
	return 0;
}

int
larch_catalog_read(struct larch_sealed_catalog *s, struct larch_client *client,
    int as_owner, const u_char device[LARCH_ID_LEN])
{
	if (read_all(s, client, device,
	    as_owner ? LARCH_OWNER_NAMES_V2 : LARCH_NAMES_V2) != 0)
		return -1;
	return read_all(s, client, device,
	    as_owner ? LARCH_OWNER_ENTRIES : LARCH_ENTRIES);
}

void
larch_catalog_clear_sealed(struct larch_sealed_catalog *s)
{
	free(s->names);
	free(s->entries);
	memset(s, 0, sizeof(*s));
}

void
larch_catalog_clear(struct larch_catalog *c)
{
	free(c->names);
	free(c->keys);
	memset(c, 0, sizeof(*c));
}

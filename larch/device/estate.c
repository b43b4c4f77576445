/* SPDX-License-Identifier: ISC */
/* Opens a device's deeds for its owner, and copies them to new logs. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "larch/device/clock.h"
#include "larch/device/estate.h"
#include "larch/device/memory.h"
#include "larch/math/curve.h"
#include "larch/owner/succession.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* The reading of one device's shelves. */
struct reading {
	struct larch_session *session;
	struct larch_estate *estate;
	struct larch_shelves shelves;
	const struct larch_member *member;
	struct larch_archive archive;
	uint32_t generation;
};

static int
no_memory(const struct larch_session *s)
{
	return larch_fail(s->notice, "Out of memory.");
}

struct larch_estate_key *
larch_estate_find(const struct larch_estate *e,
    const u_char public[LARCH_POINT_LEN])
{
	size_t i;

	for (i = 0; i < e->count; i++) {
		if (SAME(e->keys[i].known.public, public))
			return &e->keys[i];
	}
	return NULL;
}

/* Returns a zeroed key at the array's end, which is not counted yet. */
static struct larch_estate_key *
make_room(struct larch_estate *e)
{
	size_t room = 2 * e->room + 16;
	struct larch_estate_key *keys;

	if (e->count == e->room) {
		if ((keys = larch_memory_calloc(room, sizeof(*keys))) == NULL)
			return NULL;
		if (e->count != 0)
			memcpy(keys, e->keys, e->count * sizeof(*keys));
		freezero(e->keys, e->room * sizeof(*keys));
		e->keys = keys;
		e->room = room;
	}
	return memset(&e->keys[e->count], 0, sizeof(*keys));
}

/* Only a thief makes such a name, and it would go into the key's files. */
static int
is_one_line(const char *name)
{
	const char *p = name;

	while ((u_char)*p >= ' ')
		p++;
	return *p == '\0' && p != name;
}

/* A deed counts only if its y gives a key whose entry counts. */
static int
open_deed(struct larch_estate_key *key, const struct reading *r,
    const struct larch_sealed_entry *sealed)
{
	const struct larch_survey *survey = &r->session->survey;
	const struct larch_known_key *known = NULL;
	u_char public[LARCH_POINT_LEN];
	struct larch_deed deed;
	struct scalar y;
	size_t i = 0;

	while (i < survey->nowners && larch_deed_open(&deed, sealed,
	    r->member->signer, &survey->owners[i].key) != 0)
		i++;
	if (i == survey->nowners)
		return 0;
	scalar_load(&y, deed.y);
	if (curve_mul(public, &y, &scalar_one, r->member->share) == 0)
		known = larch_catalog_key(&r->estate->catalog, public);
	if (known != NULL && !is_one_line(known->entry.name))
		known = NULL;
	if (known != NULL) {
		key->known = *known;
		scalar_store(key->y, &y);
		strlcpy(key->file, deed.file, sizeof(key->file));
		key->sealed = *sealed;
		key->generation = r->generation;
		memset(key->place, 0xff, sizeof(key->place));
	}
	explicit_bzero(&deed, sizeof(deed));
	explicit_bzero(&y, sizeof(y));
	return known != NULL;
}

static int
take_item(struct reading *r, size_t shelf, uint32_t place)
{
	const struct larch_shelf *from = &r->shelves.shelf[shelf];
	const struct larch_sealed_entry *sealed = &from->sealed.entries[place];
	struct larch_estate *e = r->estate;
	struct larch_estate_key *key;
	struct larch_key_entry entry;
	size_t i = 0;

	if (larch_key_entry_open(&entry, &r->archive, sealed) == 0)
		return 0;
	while (i < e->count && (e->keys[i].generation != r->generation ||
	    !SAME(e->keys[i].sealed.bytes, sealed->bytes)))
		i++;
	if (i == e->count) {
		if ((key = make_room(e)) == NULL)
			return -1;
		if (!open_deed(key, r, sealed))
			return 0;
		e->count++;
	}
	key = &e->keys[i];
	if (key->place[shelf] == UINT32_MAX) {
		key->place[shelf] = place;
		key->holders += from->current;
	}
	return 0;
}

/* Adds every deed on the shelves, even several for one key. */
static int
take_deeds(struct reading *r, const struct larch_owned *o)
{
	struct larch_sealed_catalog all = { 0 };
	const struct larch_shelf *shelf = r->shelves.shelf;
	size_t i, j;
	int ret;

	r->member = &o->member;
	ret = larch_archive_init(&r->archive, o->escrow.archive_key,
	    o->member.id);
	for (i = 0; ret == 0 && i < LARCH_SHELVES; i++)
		ret = larch_catalog_append(&all, &shelf[i].sealed);
	if (ret == 0)
		ret = larch_catalog_open(&r->estate->catalog, &all, &r->archive,
		    r->session->epoch);
	larch_catalog_clear_sealed(&all);
	for (i = 0; i < LARCH_SHELVES; i++) {
		for (j = 0; ret == 0 && j < shelf[i].sealed.nentries; j++)
			ret = take_item(r, i, j);
	}
	return ret == 0 ? 0 : no_memory(r->session);
}

static struct reading *
reading_new(struct larch_session *s, struct larch_estate *e)
{
	struct reading *r;

	if ((r = calloc(1, sizeof(*r))) == NULL) {
		no_memory(s);
		return NULL;
	}
	larch_memory_lock(&r->archive, sizeof(r->archive));
	r->session = s;
	r->estate = e;
	return r;
}

static void
reading_free(struct reading *r)
{
	larch_shelves_clear(&r->shelves);
	freezero(r, sizeof(*r));
}

/* A deed may be at only one honest log, so none can be left out. */
static int
require_all_read(const struct reading *r)
{
	const struct larch_shelf *shelf = r->shelves.shelf;
	struct larch_notice *notice = r->session->notice;
	size_t i;
	int ret = 0;

	for (i = 0; i < LARCH_SHELVES; i++) {
		if (shelf[i].current && shelf[i].failed)
			ret = larch_fail(notice, "%s", shelf[i].why.text);
	}
	if (ret != 0)
		return larch_fail(notice, "Finding a device's keys needs every "
		    "log.");
	if (shelf[LARCH_LEGACY_SHELF].failed)
		larch_warn(notice, "What a former log held cannot be read, so "
		    "keys may be missing. %s",
		    shelf[LARCH_LEGACY_SHELF].why.text);
	return 0;
}

static int
read_device(struct reading *r, const struct larch_member *m)
{
	const struct larch_owned *o = larch_session_device(r->session, m->id);

	if (o == NULL || !o->readable || !(m->flags & LARCH_MEMBER_KEYS))
		return larch_fail(r->session->notice, "That device was not "
		    "enrolled under this recovery code, so its keys cannot be "
		    "read.");
	larch_shelves_read(&r->shelves, r->session, m->id);
	larch_shelves_read_legacies(&r->shelves);
	return require_all_read(r) != 0 ? -1 : take_deeds(r, o);
}

int
larch_estate_open_shift(struct scalar *d, const struct larch_session *s,
    const struct larch_succession *succession)
{
	size_t i;

	for (i = 0; i < s->survey.nowners; i++) {
		if (larch_succession_open(d, succession,
		    &s->survey.owners[i].key) == 0)
			return 0;
	}
	return larch_fail(s->notice, "That replacement was made with another "
	    "recovery code.");
}

void
larch_estate_shift(struct larch_estate *e, const struct scalar *d)
{
	struct scalar y;
	size_t i;

	for (i = 0; i < e->count; i++) {
		scalar_load(&y, e->keys[i].y);
		scalar_add(&y, &y, d);
		scalar_store(e->keys[i].y, &y);
	}
	explicit_bzero(&y, sizeof(y));
}

/* Moves the keys so far from the old device to its heir. */
static int
inherit(struct reading *r, const struct larch_member *old,
    const struct larch_member *heir)
{
	u_char point[LARCH_POINT_LEN];
	struct scalar d;
	int ret;

	if ((ret = larch_estate_open_shift(&d, r->session,
	    &heir->replaces)) != 0)
		return ret;
	if (larch_succession_point(point, old->share, &d) == 0 &&
	    SAME(point, heir->share))
		larch_estate_shift(r->estate, &d);
	else
		ret = larch_fail(r->session->notice, "The account's list has a "
		    "replacement that does not fit the device before it.");
	explicit_bzero(&d, sizeof(d));
	return ret;
}

/* One log can cast doubt on the order, but cannot reverse it. */
int
larch_estate_precedes(const struct larch_estate_key *a,
    const struct larch_estate_key *b)
{
	size_t i;

	if (a->generation != b->generation)
		return a->generation < b->generation;
	for (i = 0; i < LARCH_SHELVES; i++) {
		if (a->place[i] > b->place[i])
			return 0;
	}
	return 1;
}

/* Leaves each key with its earliest deed. */
static size_t
drop_repeats(struct larch_estate_key *keys, size_t count)
{
	size_t i, j, kept = 0;

	for (i = 0; i < count; i++) {
		for (j = 0; j < kept && memcmp(keys[j].known.public,
		    keys[i].known.public, LARCH_POINT_LEN) != 0; j++)
			continue;
		if (j == kept)
			memmove(&keys[kept++], &keys[i], sizeof(*keys));
		else if (larch_estate_precedes(&keys[i], &keys[j]))
			keys[j] = keys[i];
	}
	return kept;
}

int
larch_estate_read(struct larch_estate *e, struct larch_session *s,
    const u_char device[LARCH_ID_LEN])
{
	const struct larch_member *line[LARCH_MAX_DEVICES], *m;
	const struct larch_seat *seat = larch_epoch_seat(s->epoch, device);
	struct reading *r;
	size_t n = 0;
	int ret = 0;

	larch_estate_clear(e);
	if (seat == NULL)
		return larch_fail(s->notice, "The owner never signed for that "
		    "device.");
	for (m = &seat->member; m != NULL && n < LARCH_MAX_DEVICES;
	    m = larch_epoch_forebear(s->epoch, m))
		line[n++] = m;
	if ((r = reading_new(s, e)) == NULL)
		return -1;
	for (; ret == 0 && n-- > 0; r->generation++) {
		if ((ret = read_device(r, line[n])) == 0 && n > 0)
			ret = inherit(r, line[n], line[n - 1]);
	}
	reading_free(r);
	if (ret == 0)
		e->count = drop_repeats(e->keys, e->count);
	return ret;
}

static int
put(const struct reading *r, size_t shelf, struct larch_client *client,
    const struct larch_sealed_entry *sealed)
{
	const struct larch_sealed_catalog *has =
	    &r->shelves.shelf[shelf].sealed;
	struct larch_request req = { .route = LARCH_OWNER_ENTRY };
	size_t i;

	for (i = 0; i < has->nentries; i++) {
		if (SAME(has->entries[i].bytes, sealed->bytes))
			return 0;
	}
	memcpy(req.device, r->archive.device, sizeof(req.device));
	req.entry = *sealed;
	return larch_call(client, &req, NULL);
}

static void
fill_shelf(struct reading *r, size_t shelf)
{
	struct larch_contact *c = r->session->survey.contacts[shelf];
	const struct larch_estate *e = r->estate;
	struct larch_sealed_entry entry;
	size_t i;
	int ret = 0;

	c->client->deadline = larch_deadline_ms((2 + e->count / 16) *
	    larch_timeout());
	for (i = 0; ret == 0 && i < e->count; i++) {
		larch_key_entry_seal(&entry, &r->archive,
		    &e->keys[i].known.entry);
		if ((ret = put(r, shelf, c->client, &entry)) == 0)
			ret = put(r, shelf, c->client, &e->keys[i].sealed);
	}
	c->client->deadline = 0;
	if (ret == 0)
		return;
	r->shelves.shelf[shelf].failed = 1;
	larch_warn(r->session->notice, "The log at %s lacks some recoverable "
	    "keys, until their device next logs in.", c->log.url);
}

static int
has_living_keys(const struct larch_session *s, const struct larch_owned *o)
{
	return o->readable && (o->member.flags & LARCH_MEMBER_KEYS) &&
	    (!(o->member.flags & LARCH_MEMBER_REVOKED) ||
	    larch_epoch_keyholder(s->epoch, o->member.id) != NULL);
}

void
larch_estates_spread(struct larch_session *s)
{
	struct larch_estate e = { 0 };
	const struct larch_shelf *shelf;
	const struct larch_owned *o;
	struct reading *r;
	size_t i;

	if ((r = reading_new(s, &e)) == NULL)
		return;
	for (o = s->devices; o < s->devices + s->count; o++) {
		if (!has_living_keys(s, o))
			continue;
		larch_estate_clear(&e);
		larch_shelves_read(&r->shelves, s, o->member.id);
		if (take_deeds(r, o) != 0)
			break;
		for (i = 0; i < s->survey.ncontacts; i++) {
			shelf = &r->shelves.shelf[i];
			if (shelf->current && shelf->read)
				fill_shelf(r, i);
		}
	}
	larch_estate_clear(&e);
	reading_free(r);
}

void
larch_estate_clear(struct larch_estate *e)
{
	freezero(e->keys, e->room * sizeof(*e->keys));
	larch_catalog_clear(&e->catalog);
	memset(e, 0, sizeof(*e));
}

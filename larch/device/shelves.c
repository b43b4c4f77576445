/* SPDX-License-Identifier: ISC */
/* Fetches a device's names and entries from every log and legacy. */

#include "includes.h"

#include <string.h>

#include "larch/device/clock.h"
#include "larch/device/legacy.h"
#include "larch/device/parallel.h"
#include "larch/device/shelves.h"

/* The time for one shelf, in units of larch_timeout(). */
#define SHELF_TIMEOUTS	3

/* A log that has left may have been dishonest, and have left a flood. */
#define MAX_CATALOG_PIECES	(4 * LARCH_MAX_NAMES / LARCH_PIECE_ITEMS)

static void
read_log(void *arg, uint32_t i)
{
	struct larch_shelves *all = arg;
	const struct larch_session *s = all->session;
	struct larch_contact *c = s->survey.contacts[i];
	struct larch_shelf *shelf = &all->shelf[i];
	struct larch_notice *notice = c->client->notice;
	const struct larch_owned *o;

	/* A log that has two addresses is read once. */
	if (c != larch_survey_contact(&s->survey, c->log.id))
		return;
	shelf->current = c->needed &&
	    larch_logs_find(s->epoch->logs, c->log.id) != -1;
	if (!shelf->failed && c->state != LARCH_CONTACT_ANSWERED) {
		larch_contact_explain(c, &shelf->why);
		shelf->failed = 1;
	}
	o = larch_owned_find(c->devices, c->count, all->device);
	if (shelf->failed || o == NULL || (o->faults & LARCH_OWNED_HIDDEN))
		return;
	c->client->notice = &shelf->why;
	c->client->deadline = larch_deadline_ms(SHELF_TIMEOUTS *
	    larch_timeout());
	shelf->read = larch_catalog_read(&shelf->sealed, c->client, 1,
	    all->device) == 0;
	shelf->failed = !shelf->read;
	c->client->deadline = 0;
	c->client->notice = notice;
}

void
larch_shelves_read(struct larch_shelves *all, struct larch_session *s,
    const u_char device[LARCH_ID_LEN])
{
	larch_shelves_clear(all);
	all->session = s;
	memcpy(all->device, device, sizeof(all->device));
	larch_parallel(s->survey.ncontacts, read_log, all);
}

static int
read_index(struct larch_shelves *all, struct larch_depots *depots,
    const u_char hash[LARCH_HASH_LEN])
{
	struct larch_shelf *shelf = &all->shelf[LARCH_LEGACY_SHELF];
	struct larch_sealed_catalog more;
	struct larch_piece index, p;
	uint32_t i;
	int r = 0;

	if (larch_depots_read(depots, hash, all->device, &index,
	    &shelf->why) != 0)
		return -1;
	for (i = 0; r == 0 && index.kind == LARCH_PIECE_INDEX &&
	    i < index.index.catalog && i < MAX_CATALOG_PIECES; i++) {
		if ((r = larch_depots_read(depots, index.hashes[i], all->device,
		    &p, &shelf->why)) != 0)
			break;
		more = (struct larch_sealed_catalog){
			.nnames = p.kind == LARCH_PIECE_NAMES ? p.count : 0,
			.nentries = p.kind == LARCH_PIECE_ENTRIES ? p.count : 0,
			.names = p.names, .entries = p.entries
		};
		if (larch_catalog_append(&shelf->sealed, &more) != 0)
			r = larch_fail(&shelf->why, "Out of memory.");
		larch_piece_clear(&p);
	}
	larch_piece_clear(&index);
	return r;
}

static int
read_legacy(struct larch_shelves *all, struct larch_depots *depots,
    const u_char manifest[LARCH_HASH_LEN])
{
	struct larch_piece p;
	uint32_t i;
	int r = 0;

	depots->deadline = larch_deadline_ms(SHELF_TIMEOUTS * larch_timeout());
	if (larch_depots_read(depots, manifest, larch_piece_common, &p,
	    &all->shelf[LARCH_LEGACY_SHELF].why) != 0)
		return -1;
	for (i = 0; p.kind == LARCH_PIECE_MANIFEST && i < p.count; i++) {
		if (memcmp(p.rows[i].device, all->device, LARCH_ID_LEN) == 0) {
			r = read_index(all, depots, p.rows[i].index);
			break;
		}
	}
	larch_piece_clear(&p);
	return r;
}

void
larch_shelves_read_legacies(struct larch_shelves *all)
{
	struct larch_shelf *shelf = &all->shelf[LARCH_LEGACY_SHELF];
	const struct larch_epoch *e = all->session->epoch;
	struct larch_depots depots = { 0 };
	uint32_t i;

	if (larch_legacy_depots(&depots, &all->session->survey) != 0)
		shelf->failed = 1;
	for (i = 0; i < e->ndepartures; i++) {
		if (larch_departure_is_legacy(&e->departures[i]) &&
		    read_legacy(all, &depots, e->departures[i].manifest) != 0)
			shelf->failed = 1;
	}
	shelf->read = !shelf->failed;
	larch_depots_clear(&depots);
}

void
larch_shelves_clear(struct larch_shelves *all)
{
	struct larch_shelf *shelf;

	for (shelf = all->shelf; shelf < all->shelf + LARCH_SHELVES; shelf++) {
		larch_catalog_clear_sealed(&shelf->sealed);
		shelf->read = 0;
	}
}

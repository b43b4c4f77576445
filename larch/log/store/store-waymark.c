/* SPDX-License-Identifier: ISC */
/* Keeps the waymarks of each device's chain, and drops pruned records. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"
#include "xmalloc.h"

#include "larch/log/store/store-waymark.h"

#define STEP	LARCH_WAYMARK_STEP
#define WAYMARK	"SELECT seq, head, latest, stubs FROM waymarks " \
		"WHERE device = $1 "

/* Gives zeros, which are the start of every chain, if there is no such row. */
static int
get(struct store *s, const char *sql, const struct db_value *args,
    struct waymark *w)
{
	size_t len = 0;
	int r;

	memset(w, 0, sizeof(*w));
	r = db_get(s->db, sql, args, DB_INTO(TO_INT(w->at.chain.count),
	    TO_ARRAY(w->at.chain.head), TO_INT(w->latest),
	    TO_PREFIX(w->at.stubs, len)));
	w->at.nstubs = len / sizeof(*w->at.stubs);
	return r == DB_NO_ROW ? 0 : r;
}

static int
get_last(struct store *s, const struct device *d, uint64_t through,
    struct waymark *w)
{
	return get(s, WAYMARK "AND seq <= $2 ORDER BY seq DESC LIMIT 1",
	    DB_ARGS(DB_INT(d->number), DB_INT(through)), w);
}

static int
put(struct store *s, const struct device *d, const struct waymark *w,
    uint32_t nstubs)
{
	return db_run(s->db, "INSERT INTO waymarks VALUES ($1, $2, $3, $4, $5)",
	    DB_ARGS(DB_INT(d->number), DB_INT(w->at.chain.count),
	    DB_ARRAY(w->at.chain.head), DB_INT(w->latest),
	    DB_BYTES(w->at.stubs, nstubs * sizeof(*w->at.stubs))));
}

int
store_floor(struct store *s, const struct device *d, struct waymark *w)
{
	int r = get(s, WAYMARK "ORDER BY seq LIMIT 1",
	    DB_ARGS(DB_INT(d->number)), w);

	if (w->at.nstubs == 0)
		memset(w, 0, sizeof(*w));
	return r;
}

/* It is not the last that fits, so that the reader gets to see an old time. */
int
store_waymark_before(struct store *s, const struct device *d, uint64_t since,
    struct larch_chain *chain)
{
	struct waymark w;
	int r;

	r = get(s, WAYMARK "AND latest < $2 ORDER BY seq DESC LIMIT 1 OFFSET 1",
	    DB_ARGS(DB_INT(d->number),
	    DB_INT(MINIMUM(since, (uint64_t)INT64_MAX))), &w);
	*chain = w.at.chain;
	return r;
}

static void
pass(struct waymark *w, const struct larch_record *record)
{
	struct larch_floor *f = &w->at;

	if (f->nstubs == LARCH_MAX_STUBS)
		memmove(f->stubs, f->stubs + 1,
		    --f->nstubs * sizeof(*f->stubs));
	larch_stub_make(&f->stubs[f->nstubs], record);
	larch_chain_add_stub(&f->chain, &f->stubs[f->nstubs++]);
	w->latest = MAXIMUM(w->latest, record->time);
}

/* Moves the waymark up to "count", and keeps the stubs of the last records. */
static int
walk(struct store *s, const struct device *d, struct waymark *w, uint64_t count)
{
	struct larch_record *records = xcalloc(STEP, sizeof(*records));
	uint32_t i, got;
	int r = 0;

	while (r == 0 && w->at.chain.count < count) {
		if ((r = store_records(s, d, w->at.chain.count, MINIMUM(STEP,
		    count - w->at.chain.count), records, &got)) == 0 &&
		    got == 0)
			r = db_fail(s->db, DB_DAMAGED, "a record is missing");
		for (i = 0; r == 0 && i < got; i++)
			pass(w, &records[i]);
	}
	free(records);
	return r;
}

int
store_waymarks_extend(struct store *s, const struct device *d)
{
	uint64_t next, end = d->info.chain.count;
	struct waymark w;
	int r = get_last(s, d, end, &w);

	while (r == 0 && (next = (w.at.chain.count / STEP + 1) * STEP) <= end) {
		if ((r = walk(s, d, &w, next)) == 0)
			r = put(s, d, &w, 0);
	}
	return r == DB_DAMAGED ? 0 : r;
}

int
store_waymarks_extend_all(struct store *s)
{
	struct device d = { 0 };
	int r;

	while ((r = db_get(s->db, "SELECT number, records FROM devices WHERE "
	    "number > $1 AND records >= $2 ORDER BY number LIMIT 1",
	    DB_ARGS(DB_INT(d.number), DB_INT(STEP)), DB_INTO(TO_INT(d.number),
	    TO_INT(d.info.chain.count)))) == 0) {
		if ((r = store_waymarks_extend(s, &d)) != 0)
			return r;
	}
	return r == DB_NO_ROW ? 0 : r;
}

/* Gives DB_NO_ROW unless there are records to drop, and they end in the cut. */
static int
reach(struct store *s, const struct device *d, const struct larch_chain *cut,
    struct waymark *w)
{
	int r;

	if ((r = store_floor(s, d, w)) != 0)
		return r;
	if (cut->count <= w->at.chain.count || cut->count > d->info.chain.count)
		return DB_NO_ROW;
	if (cut->count - w->at.chain.count > LARCH_MAX_STUBS &&
	    (r = get_last(s, d, cut->count - LARCH_MAX_STUBS, w)) != 0)
		return r;
	if ((r = walk(s, d, w, cut->count)) != 0)
		return r;
	return larch_chain_equal(&w->at.chain, cut) ? 0 : DB_NO_ROW;
}

/* Damage must not hold up the revocation that may share this transaction. */
int
store_prune(struct store *s, struct device *d, const struct larch_cut *cut)
{
	const struct db_value *range = DB_ARGS(DB_INT(d->number),
	    DB_INT(cut->chain.count));
	struct waymark w;
	int r;

	if ((r = reach(s, d, &cut->chain, &w)) != 0)
		return r == DB_NO_ROW || r == DB_DAMAGED ? 0 : r;
	/* Audits repeat the cut's time, so a thief would give an early one. */
	if (w.latest > cut->latest)
		return 0;
	if ((r = db_run(s->db, "DELETE FROM records WHERE device = $1 AND "
	    "seq <= $2", range)) != 0 ||
	    (r = db_run(s->db, "DELETE FROM waymarks WHERE device = $1 AND "
	    "seq <= $2", range)) != 0 ||
	    (r = put(s, d, &w, w.at.nstubs)) != 0)
		return r;
	/* A request whose record is gone can no longer be answered again. */
	if (cut->chain.count == d->info.chain.count)
		memset(d->last_request, 0, sizeof(d->last_request));
	return store_device_save(s, d);
}

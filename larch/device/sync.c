/* SPDX-License-Identifier: ISC */
/* Notices a thief's records, and a log that lost or altered ours. */

#include "includes.h"

#include "larch/record/chain.h"
#include "larch/device/seek.h"
#include "larch/device/sync.h"
#include "larch/device/usage.h"

static void
add_stub(struct larch_link *link, struct larch_chain *chain,
    const struct larch_stub *stub, uint64_t *foreign)
{
	larch_chain_add_stub(chain, stub);
	if (foreign != NULL && !larch_device_sent_stub(link->device, stub))
		(*foreign)++;
}

/*
 * The log has dropped records that this device never checked. Its last few
 * logins may have been cut off, and the stubs show those. Any others count as a
 * thief's, so no log can hide a record by calling it pruned.
 */
static int
cross_floor(struct larch_link *link, struct larch_chain *chain, uint64_t count,
    const struct larch_floor *f, uint64_t *foreign)
{
	uint64_t gap = f->chain.count - chain->count;
	uint32_t i;

	if (gap <= f->nstubs) {
		for (i = f->nstubs - gap; i < f->nstubs && chain->count < count;
		    i++)
			add_stub(link, chain, &f->stubs[i], foreign);
		return 0;
	}
	if (foreign == NULL || f->chain.count > count ||
	    f->chain.count > UINT32_MAX)
		return -1;
	*foreign += gap;
	*chain = f->chain;
	return 0;
}

/*
 * Adds the log's records to the chain until it has "count" of them, or the log
 * sends no more. Counts those that we did not send, unless "foreign" is NULL.
 */
static int
extend(struct larch_link *link, struct larch_chain *chain, uint64_t count,
    uint64_t *foreign)
{
	struct larch_floor floor;
	struct larch_reply rep;
	struct larch_stub stub;
	uint32_t i, got = 1;
	int r, crossed = 0;

	while (chain->count < count && got != 0) {
		r = larch_seek_page(&link->client, NULL, chain->count,
		    LARCH_MAX_PAGE, &rep, &floor);
		if (r == LARCH_SEEK_PRUNED && !crossed++ &&
		    cross_floor(link, chain, count, &floor, foreign) == 0)
			continue;
		if (r != 0)
			return larch_fail(link->client.notice, "The log holds "
			    "records that this device could not check.");
		got = rep.count;
		for (i = 0; i < got && chain->count < count; i++) {
			larch_stub_make(&stub, &rep.records[i]);
			add_stub(link, chain, &stub, foreign);
		}
		larch_reply_clear(&rep);
	}
	return 0;
}

static void
chain_broke(struct larch_log_view *view, const struct larch_chain *claimed)
{
	view->alarms |= LARCH_ALARM_CHAIN;
	view->acknowledged = 0;
	/* Follow the log from here, so that later harm shows too. */
	view->chain = *claimed;
}

int
larch_sync(struct larch_link *link, struct larch_device_info *info)
{
	const struct larch_device_scheme *const *row;
	struct larch_device *d = link->device;
	struct larch_log_view *view = &link->view;
	struct larch_request req = { .route = LARCH_STATUS };
	struct larch_reply rep;

	if (larch_call(&link->client, &req, &rep) != 0)
		return -1;
	*info = rep.device;
	LARCH_EACH_SCHEME(row, d) {
		if (d->nlinks == 1 && (*row)->follow != NULL &&
		    (*row)->follow(d, info) != 0)
			return -1;
	}
	if (extend(link, &view->chain, info->chain.count, &view->foreign) != 0)
		return -1;
	if (!larch_chain_equal(&view->chain, &info->chain))
		chain_broke(view, &info->chain);
	return 0;
}

int
larch_sync_folder(struct larch_link *link, struct larch_device_info *info)
{
	int r;

	if ((r = larch_link_acquire(link)) == 0) {
		r = larch_sync(link, info);
		/* A full disk must not stop an audit, so failure only warns. */
		larch_link_save(link);
	}
	larch_link_release(link);
	return r;
}

/*
 * Another login has checked the chain past our record, and has counted any
 * foreign ones. What remains is whether our record is in that same chain.
 */
static int
check_overtaken(struct larch_link *link, const struct larch_chain *before,
    const struct larch_chain *claimed, const struct larch_record *record)
{
	struct larch_log_view *view = &link->view;
	struct larch_chain chain = *before;
	int as_claimed;

	if (extend(link, &chain, claimed->count - 1, NULL) != 0)
		return -1;
	larch_chain_add(&chain, record);
	as_claimed = larch_chain_equal(&chain, claimed);
	if (extend(link, &chain, view->chain.count, NULL) != 0)
		return -1;
	if (!as_claimed || !larch_chain_equal(&chain, &view->chain))
		chain_broke(view, &view->chain);
	return 0;
}

int
larch_sync_record(struct larch_link *link, const struct larch_chain *before,
    const struct larch_chain *claimed, const struct larch_record *record)
{
	struct larch_log_view *view = &link->view;

	if (before->count < claimed->count &&
	    claimed->count <= view->chain.count)
		return check_overtaken(link, before, claimed, record);
	/* Usually our record is the only new one, and nothing is read. */
	if (claimed->count != 0 && extend(link, &view->chain,
	    claimed->count - 1, &view->foreign) != 0)
		return -1;
	larch_chain_add(&view->chain, record);
	if (!larch_chain_equal(&view->chain, claimed))
		chain_broke(view, claimed);
	return 0;
}

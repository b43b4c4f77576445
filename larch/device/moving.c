/* SPDX-License-Identifier: ISC */
/* Takes a device from one list of logs to the next. */

#include "includes.h"

#include <string.h>

#include "larch/device/head-file.h"
#include "larch/device/moving.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

/* Opens and locks a log's sub-folder. Close the link whatever happens. */
static int
visit(struct larch_link *link, struct larch_device *d,
    const struct larch_log *log)
{
	larch_link_init(link, d);
	return larch_link_open(link, log) != 0 ? -1 : larch_link_acquire(link);
}

/* From here on, the one log's view is in a sub-folder like any other. */
static int
file_sole_view(struct larch_device *d)
{
	const struct larch_link *sole = &d->links[0];
	struct larch_link link;
	int r;

	if ((r = visit(&link, d, &sole->view.log)) == 0) {
		link.view = sole->view;
		link.client.head = sole->client.head;
		r = larch_link_write(&link);
	}
	larch_link_close(&link);
	return r;
}

/* A crash between the two writes counts an alarm twice, and loses none. */
static int
hand_over_alarms(struct larch_device *d, const struct larch_log *leaving,
    const struct larch_log *heir)
{
	struct larch_link from, to;
	int r;

	larch_link_init(&to, d);
	if ((r = visit(&from, d, leaving)) == 0 &&
	    (from.view.foreign != 0 || from.view.alarms != 0) &&
	    (r = visit(&to, d, heir)) == 0) {
		to.view.foreign += from.view.foreign;
		to.view.alarms |= from.view.alarms;
		from.view.foreign = from.view.alarms = 0;
		if ((r = larch_link_write(&to)) == 0)
			r = larch_link_write(&from);
	}
	larch_link_close(&from);
	larch_link_close(&to);
	return r;
}

/* The reverse of file_sole_view(). The head in the folder is another log's. */
static int
take_sole_view(struct larch_device *d)
{
	struct larch_link *sole = &d->links[0], link;
	int r;

	if ((r = visit(&link, d, &sole->view.log)) == 0) {
		sole->view = link.view;
		sole->client.head = link.client.head;
		r = larch_folder_remove(d, LARCH_HEAD_FILE);
	}
	larch_link_close(&link);
	return r;
}

/* The write that makes the move is the one that larch_links_load() reads. */
static int
move(struct larch_device *d, const u_char epoch[LARCH_HASH_LEN],
    const struct larch_logs *logs)
{
	const struct larch_device_scheme *const *row;
	const struct larch_link *link;

	if (larch_links_are(d, logs))
		return larch_links_save(d, epoch);
	if (d->nlinks == 1 && file_sole_view(d) != 0)
		return -1;
	LARCH_EACH_LINK(link, d) {
		if (larch_logs_find(logs, link->view.log.id) == -1 &&
		    hand_over_alarms(d, &link->view.log, &logs->log[0]) != 0)
			return -1;
	}
	LARCH_EACH_SCHEME(row, d) {
		if ((*row)->leave != NULL)
			(*row)->leave(d);
	}
	if (larch_device_save(d, d->file) != 0 ||
	    larch_links_open(d, logs) != 0)
		return -1;
	if (logs->count == 1 &&
	    (take_sole_view(d) != 0 || larch_device_save(d, d->file) != 0))
		return -1;
	return larch_links_save(d, epoch);
}

int
larch_device_move(struct larch_device *d, const u_char epoch[LARCH_HASH_LEN],
    const struct larch_logs *logs)
{
	struct larch_logs to = *logs;
	int r, held = d->lock != -1;

	if (larch_links_are(d, &to) && (to.count == 1 || SAME(d->epoch, epoch)))
		return 0;
	if (held || ((r = larch_device_lock(d)) == 0 &&
	    (r = larch_device_load(d, d->file)) == 0))
		r = move(d, epoch, &to);
	/* After a failure the links must again be those on the disk. */
	if (r == 0 || d->lock != -1)
		r |= larch_device_load(d, d->file);
	if (!held)
		larch_device_unlock(d);
	return r;
}

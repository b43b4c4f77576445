/* SPDX-License-Identifier: ISC */
/* Changes a link's view under the lock that guards it. */

#include "includes.h"

#include <string.h>

#include "larch/device/device.h"

static int
is_sole(const struct larch_link *link)
{
	return link->dir == link->device->dir;
}

static int
acquire_sole(struct larch_link *link, const struct larch_log *log)
{
	struct larch_device *d = link->device;

	if (larch_device_acquire(d) != 0)
		return -1;
	if (d->nlinks == 1 &&
	    memcmp(link->view.log.id, log->id, sizeof(log->id)) == 0)
		return 0;
	return larch_device_moved(d);
}

int
larch_link_acquire(struct larch_link *link)
{
	struct larch_log_view was = link->view;

	if (is_sole(link) ? acquire_sole(link, &was.log) != 0 :
	    (larch_folder_lock(link->device, link->client.notice, link->dir,
	    &link->lock, was.log.url, link->client.deadline) != 0 ||
	    larch_link_open(link, &was.log) != 0))
		return -1;
	/* The client may have fetched newer pins since the view was read. */
	if (was.pins.count != 0)
		link->view.pins = was.pins;
	return 0;
}

int
larch_link_save(struct larch_link *link)
{
	return is_sole(link) ? larch_device_save(link->device, LARCH_STATE) :
	    larch_link_write(link);
}

void
larch_link_release(struct larch_link *link)
{
	if (is_sole(link))
		larch_device_unlock(link->device);
	larch_file_close(link->lock);
	link->lock = -1;
}

/* SPDX-License-Identifier: ISC */
/*
 * A device's link to one of its logs: what it knows of that log, its
 * connection, and the folder in which it keeps that log's files.
 *
 * With one log that is the device's own folder, and the view is in its state
 * file. With several, each log has a sub-folder with a lock of its own, so that
 * one which hangs holds up no other. Each link may then be used by a thread of
 * its own, once its client's notice points to a buffer of that thread's.
 *
 * Functions return 0, or -1 with the notice of the link's client.
 */

#ifndef LARCH_DEVICE_LINK_H
#define LARCH_DEVICE_LINK_H

#include "larch/device/client.h"
#include "larch/device/state.h"

struct larch_device;

struct larch_link {
	struct larch_device *device;
	struct larch_log_view view;
	struct larch_client client;
	int dir;		/* -1 until the device's folder is open */
	int lock;		/* of a sub-folder */
};

#define LARCH_EACH_LINK(link, device) \
	for ((link) = (device)->links; \
	    (link) < (device)->links + (device)->nlinks; (link)++)

/*
 * To change a view: acquire, change, save and release. Acquiring locks the view
 * and reads it again. With one log it does so to the whole device. With several
 * it gives up at the client's deadline. Release the link whatever happens. The
 * device must have been loaded.
 */
int	larch_link_acquire(struct larch_link *);
int	larch_link_save(struct larch_link *);
void	larch_link_release(struct larch_link *);

/* The rest is for the files that load and move a device. */

void	larch_link_init(struct larch_link *, struct larch_device *);
void	larch_link_close(struct larch_link *);

/*
 * Opens the log's sub-folder, which it makes if need be, and reads the view and
 * the head there. A log that the device has never used gets an empty view.
 */
int	larch_link_open(struct larch_link *, const struct larch_log *);

/* Writes the view and the head into the sub-folder, which is open. */
int	larch_link_write(struct larch_link *);

#endif /* LARCH_DEVICE_LINK_H */

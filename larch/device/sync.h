/* SPDX-License-Identifier: ISC */
/*
 * Compares what a log says with what the device did, and raises alarms in the
 * link's view. The caller has acquired the link, and saves it afterwards, even
 * after a failure.
 *
 * Functions return -1, with a notice, if the log could not be read. An alarm
 * is not a failure.
 */

#ifndef LARCH_DEVICE_SYNC_H
#define LARCH_DEVICE_SYNC_H

#include "larch/device/device.h"

/* Asks for the status, shows it to each scheme, and checks new records. */
int	larch_sync(struct larch_link *, struct larch_device_info *);

/* The same, but it acquires, saves and releases the link itself. */
int	larch_sync_folder(struct larch_link *, struct larch_device_info *);

/*
 * Checks the log's claim that its chain is now "claimed" and ends in "record",
 * which this device has just sent. "before" is the chain that the device had
 * checked when it sent the record. Other logins may have checked more since.
 */
int	larch_sync_record(struct larch_link *,
	    const struct larch_chain *before, const struct larch_chain *claimed,
	    const struct larch_record *record);

#endif /* LARCH_DEVICE_SYNC_H */

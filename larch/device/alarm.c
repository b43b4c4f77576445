/* SPDX-License-Identifier: ISC */
/* Puts a device's alarms into words, and ends them. */

#include "includes.h"

#include <sodium.h>

#include "larch/device/alarm.h"

#define IF_RESTORED	"If this device was restored from a backup, that is " \
			"a cause too: check the audit, then run " \
			"\"ssh-larch audit --acknowledge\"."

static void
warn_batch(const struct larch_device *d, struct larch_notice *notice,
    const char *id)
{
	larch_warn(notice, "WARNING: someone else may hold this device's "
	    "state: the log at %s was sent presignatures that did not come "
	    "from this device. Approve none, and run \"ssh-larch audit\". If "
	    "they were approved, whoever sent them can log in with no record: "
	    "remove this device's keys from your servers, and run \"ssh-larch "
	    "revoke --owner %s\".", d->links[0].view.log.url, id);
}

void
larch_warn_batch(const struct larch_device *d, struct larch_notice *notice)
{
	char id[2 * LARCH_ID_LEN + 1];

	if (!(d->links[0].view.alarms & LARCH_ALARM_BATCH))
		return;
	sodium_bin2hex(id, sizeof(id), d->state.enrolment.device, LARCH_ID_LEN);
	warn_batch(d, notice, id);
	larch_warn(notice, IF_RESTORED);
}

void
larch_warn_alarms(const struct larch_device *d, struct larch_notice *notice)
{
	const struct larch_log_view *view = &d->links[0].view;
	char id[2 * LARCH_ID_LEN + 1];

	sodium_bin2hex(id, sizeof(id), d->state.enrolment.device, LARCH_ID_LEN);
	if (view->foreign != 0)
		larch_warn(notice, "WARNING: someone else may have used this "
		    "device's keys: the log at %s holds %llu record%s that "
		    "this device did not send. Run \"ssh-larch audit\" to see "
		    "where. If its state was stolen, run \"ssh-larch revoke "
		    "--owner %s\".", view->log.url,
		    (unsigned long long)view->foreign,
		    view->foreign == 1 ? "" : "s", id);
	if (view->alarms & LARCH_ALARM_BATCH)
		warn_batch(d, notice, id);
	if (view->foreign != 0 || (view->alarms & LARCH_ALARM_BATCH))
		larch_warn(notice, IF_RESTORED);
	if (view->alarms & LARCH_ALARM_CHAIN)
		larch_warn(notice, "WARNING: records of this device are "
		    "missing from the log at %s, or were altered. Run "
		    "\"ssh-larch audit\", and ask its operator whether it was "
		    "restored from a backup.", view->log.url);
}

int
larch_alarms_acknowledge(struct larch_device *d)
{
	struct larch_log_view *view = &d->links[0].view, shown = *view;

	if (larch_device_acquire(d) != 0)
		return -1;
	view->foreign -= shown.foreign < view->foreign ? shown.foreign :
	    view->foreign;
	view->alarms &= ~shown.alarms;
	view->acknowledged = (view->alarms & LARCH_ALARM_CHAIN) ? 0 :
	    shown.chain.count;
	return larch_device_save(d, LARCH_STATE);
}

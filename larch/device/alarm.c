/* SPDX-License-Identifier: ISC */
/* Puts a device's alarms into words. */

#include "includes.h"

#include <sodium.h>

#include "larch/device/alarm.h"

#define IF_RESTORED	"If this device was restored from a backup, that is " \
			"a cause too: check the audit, then run " \
			"\"ssh-larch audit --acknowledge\"."

static void
warn_batch(const struct larch_log_view *view, struct larch_notice *notice,
    const char *id)
{
	if (!(view->alarms & LARCH_ALARM_BATCH))
		return;
	larch_warn(notice, "WARNING: someone else may hold this device's "
	    "state: the log at %s was sent presignatures that did not come "
	    "from this device. Approve none, and run \"ssh-larch audit\". If "
	    "they were approved, whoever sent them can log in with no record: "
	    "remove this device's keys from your servers, and run \"ssh-larch "
	    "revoke --owner %s\".", view->log.url, id);
}

void
larch_warn_batch(const struct larch_device *d, struct larch_notice *notice)
{
	const struct larch_link *link;
	char id[2 * LARCH_ID_LEN + 1];
	uint32_t alarms = 0;

	sodium_bin2hex(id, sizeof(id), d->state.enrolment.device, LARCH_ID_LEN);
	LARCH_EACH_LINK(link, d) {
		warn_batch(&link->view, notice, id);
		alarms |= link->view.alarms;
	}
	if (alarms & LARCH_ALARM_BATCH)
		larch_warn(notice, IF_RESTORED);
}

/* A thief's login shows at several logs, which share one warning. */
static int
warn_foreign(const struct larch_device *d, struct larch_notice *notice,
    const char *id)
{
	const struct larch_link *link;
	int warned = 0;

	LARCH_EACH_LINK(link, d) {
		if (link->view.foreign == 0)
			continue;
		larch_warn(notice, "%s log at %s holds %llu record%s that this "
		    "device did not send.", warned ? "The" : "WARNING: someone "
		    "else may have used this device's keys: the",
		    link->view.log.url, (unsigned long long)link->view.foreign,
		    link->view.foreign == 1 ? "" : "s");
		warned = 1;
	}
	if (warned)
		larch_warn(notice, "Run \"ssh-larch audit\" to see where. If "
		    "its state was stolen, run \"ssh-larch revoke --owner "
		    "%s\".", id);
	return warned;
}

void
larch_warn_alarms(const struct larch_device *d, struct larch_notice *notice)
{
	const struct larch_link *link;
	char id[2 * LARCH_ID_LEN + 1];
	int theft;

	sodium_bin2hex(id, sizeof(id), d->state.enrolment.device, LARCH_ID_LEN);
	theft = warn_foreign(d, notice, id);
	LARCH_EACH_LINK(link, d) {
		warn_batch(&link->view, notice, id);
		theft |= (link->view.alarms & LARCH_ALARM_BATCH) != 0;
	}
	if (theft)
		larch_warn(notice, IF_RESTORED);
	LARCH_EACH_LINK(link, d) {
		if (link->view.alarms & LARCH_ALARM_CHAIN)
			larch_warn(notice, "WARNING: records of this device "
			    "are missing from the log at %s, or were altered. "
			    "Run \"ssh-larch audit\", and ask its operator "
			    "whether it was restored from a backup.",
			    link->view.log.url);
	}
}

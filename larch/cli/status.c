/* SPDX-License-Identifier: ISC */
/* ssh-larch status: the log, how the device signs, and its keys. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "larch/cli/roster.h"
#include "larch/cli/deal.h"
#include "larch/device/keylist.h"
#include "larch/cli/format.h"
#include "larch/device/alarm.h"
#include "larch/device/papers.h"
#include "larch/device/sync.h"
#include "larch/device/usage.h"
#include "larch/scheme/live/device/pairing.h"
#include "util/jsonout.h"

struct report {
	const struct larch_state *state;
	const struct larch_log_view *view;
	const struct larch_device_info *info;	/* NULL if the log gave none */
	struct larch_keylist keys;
	int live, alarm;
};

static void
print_json(const struct report *report)
{
	const struct larch_state *s = report->state;
	const struct larch_device_info *info = report->info;
	const struct larch_keylist *keys = &report->keys;
	json_t *entry, *list = jsonout_pack("[]");
	uint32_t i;

	for (i = 0; i < keys->count; i++) {
		entry = jsonout_pack("{}");
		jsonout_text(entry, "name", keys->entries[i].name);
		jsonout_text(entry, "fingerprint",
		    keys->entries[i].fingerprint);
		jsonout_text(entry, "file", keys->entries[i].path);
		jsonout_append(list, entry);
	}
	jsonout_print(jsonout_pack("{ss ss ss? sb sb sI sI sI sb so}",
	    "device", format_id(s->enrolment.device).s, "log",
	    report->view->log.url, "state", info == NULL ? NULL :
	    roster_state(info), "answers", info != NULL, "live", report->live,
	    "presignatures", (json_int_t)larch_supply_left(&s->dealt),
	    "pending", (json_int_t)(info != NULL ? info->pending.count : 0),
	    "records", (json_int_t)report->view->chain.count, "alarm",
	    report->alarm, "keys", list), JSON_COMPACT);
}

static void
print_table(const struct report *report)
{
	const struct larch_state *s = report->state;
	const struct larch_device_info *info = report->info;
	const struct larch_keylist *keys = &report->keys;
	const struct larch_listed_key *key;
	uint32_t i;

	printf("Log:            %s (%s)\n", report->view->log.url,
	    info != NULL ? "answers" : "not available");
	printf("Device:         %s", format_id(s->enrolment.device).s);
	if (info != NULL)
		printf(" (%s)", roster_state(info));
	printf("\nLive signing:   %s\n", report->live ? "yes" :
	    "no (\"ssh-larch upgrade --owner\" sets it up)");
	printf("Presignatures:  %u left\n", larch_supply_left(&s->dealt));
	if (info != NULL && info->pending.count != 0)
		printf("Not approved:   %u more, in batch %s\n",
		    info->pending.count,
		    format_hex(info->pending.digest, BATCH_NAME_LEN).s);
	if (info != NULL && info->hourly_limit != 0)
		printf("Limit:          %u logins per hour\n",
		    info->hourly_limit);
	printf("Records:        %llu\n",
	    (unsigned long long)report->view->chain.count);
	printf("Keys:           %u\n", keys->count);
	for (i = 0; i < keys->count; i++) {
		key = &keys->entries[i];
		fputs("  ", stdout);
		format_put_column(key->name, 13);
		putchar(' ');
		format_put_column(key->fingerprint, 0);
		putchar(' ');
		format_put_column(key->path, 0);
		puts(access(key->path, F_OK) == 0 ? "" : " (file is gone)");
	}
}

static void
warn_of_log(struct larch_device *d, const struct larch_device_info *info)
{
	if (larch_refused_by_status(&d->links[0].client, info) == 0)
		larch_warn_supply(d);
}

/* Returns 1 for an alarm. */
static int
check_papers(struct larch_device *d)
{
	struct larch_papers papers = { 0 };
	int alarm = larch_papers_refresh(&papers, d) == 0 &&
	    larch_papers_warn(&papers, d);

	larch_papers_clear(&papers);
	return alarm;
}

int
cli_status(struct cli *cli)
{
	struct larch_device *d = &cli->device;
	struct larch_device_info info;
	struct report report = { .state = &d->state, .view =
	    &d->links[0].view };

	if (larch_device_load(d, LARCH_STATE) != 0)
		return -1;
	if (larch_sync_folder(d->links, &info) == 0) {
		report.info = &info;
		warn_of_log(d, &info);
		report.alarm = check_papers(d);
	}
	larch_warn_alarms(d, d->notice);
	if (d->links[0].view.foreign != 0 || d->links[0].view.alarms != 0)
		report.alarm = 1;
	report.live = larch_live_is_set_up(d->links);
	larch_keylist_load(d, &report.keys);
	if (cli->option[OPT_JSON] != NULL)
		print_json(&report);
	else
		print_table(&report);
	free(report.keys.entries);
	return report.info != NULL ? 0 : -1;
}

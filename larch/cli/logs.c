/* SPDX-License-Identifier: ISC */
/* ssh-larch logs: each log's address, health, epoch and supply. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "larch/cli/format.h"
#include "larch/cli/logs.h"
#include "larch/device/alarm.h"
#include "larch/device/papers.h"
#include "larch/device/round.h"
#include "larch/device/sync.h"
#include "larch/device/usage.h"
#include "util/jsonout.h"

/* An epoch is shown by the first bytes of its id. */
#define EPOCH_NAME_LEN	4

static enum quorum_fault
sole_fault(const struct larch_device_info *info)
{
	if (info->flags & LARCH_DEVICE_RESTORED)
		return QUORUM_LOCKED;
	return (info->flags & (LARCH_DEVICE_SUSPENDED | LARCH_DEVICE_FROZEN)) ?
	    QUORUM_REFUSING : QUORUM_WELL;
}

static int
ask_sole(struct larch_device *d, struct larch_upkeep_report *report)
{
	struct larch_client *client = &d->links[0].client;
	struct larch_papers papers = { 0 };

	memset(report, 0, sizeof(*report));
	client->refusal = LARCH_OK;
	if (larch_sync_folder(d->links, &report->info) != 0) {
		memset(&report->info, 0, sizeof(report->info));
		if (client->refusal == LARCH_ERR_REVOKED)
			report->info.flags = LARCH_DEVICE_REVOKED;
		report->faults[0] = client->unreachable ? QUORUM_DOWN :
		    QUORUM_REFUSING;
		return -1;
	}
	report->heard = 1;
	report->faults[0] = sole_fault(&report->info);
	if (larch_refused_by_status(client, &report->info) == 0)
		larch_warn_supply(d);
	report->alarm = larch_papers_refresh(&papers, d) == 0 &&
	    larch_papers_warn(&papers, d);
	larch_papers_clear(&papers);
	return 0;
}

static void
warn_of_supply(struct larch_device *d, const struct larch_upkeep_report *report)
{
	uint32_t left = quorum_supply_least(&report->supply, d->nlinks, 0);
	uint32_t i, target = quorum_target(d);
	int all_well = 1;

	if (!quorum_is_low(left, target) ||
	    (report->info.flags & LARCH_DEVICE_REVOKED))
		return;
	for (i = 0; i < d->nlinks; i++)
		all_well &= report->faults[i] == QUORUM_WELL;
	larch_warn(d->notice, "A quorum of logs has %u of its %u presignatures "
	    "left. %s", left, target, all_well ? "Run \"ssh-larch refill\"." :
	    "A refill needs every log. \"ssh-larch logs set --owner\" replaces "
	    "one that is gone for good.");
}

static int
ask(struct larch_device *d, enum larch_upkeep_mode mode,
    struct larch_upkeep_report *report)
{
	return d->nlinks == 1 ? ask_sole(d, report) :
	    larch_quorum_upkeep(d, mode, report);
}

int
logs_ask(struct cli *cli, enum larch_upkeep_mode mode,
    struct larch_upkeep_report *report)
{
	struct larch_device *d = &cli->device;
	const struct larch_link *link;
	struct larch_log first;
	uint32_t count;
	int r;

	if (larch_device_load(d, LARCH_STATE) != 0)
		return -1;
	first = d->links[0].view.log;
	count = d->nlinks;
	r = ask(d, mode, report);
	/* The answers may have led the device to or from a single log. */
	if (count == 1 ? !larch_device_is_at(d, &first) : d->nlinks == 1) {
		cli->notice.text[0] = '\0';
		r = ask(d, mode, report);
	}
	if (d->nlinks > 1)
		warn_of_supply(d, report);
	larch_warn_alarms(d, d->notice);
	LARCH_EACH_LINK(link, d)
		report->alarm |= link->view.foreign != 0 || link->view.alarms;
	return r == 0 ? 0 : 1;
}

struct row {
	const struct larch_link *link;
	const char *health;
	const struct larch_epoch *epoch;	/* NULL unless the log has it */
	uint32_t left;
};

static void
print_json(const struct row *row)
{
	const struct larch_log_view *view = &row->link->view;
	const struct larch_epoch *e = row->epoch;

	jsonout_print(jsonout_pack("{ss ss ss so ss? sI sI}",
	    "url", view->log.url,
	    "id", format_hex(view->log.id, LARCH_HASH_LEN).s,
	    "health", row->health,
	    "epoch", e == NULL ? json_null() :
	    json_integer(e->list->list.number),
	    "epoch_id", e == NULL ? NULL :
	    format_hex(e->list->id, LARCH_HASH_LEN).s,
	    "presignatures", (json_int_t)row->left,
	    "records", (json_int_t)view->chain.count), JSON_COMPACT);
}

static void
print_row(const struct row *row)
{
	const struct larch_epoch *e = row->epoch;
	char epoch[32] = "-";

	if (e != NULL)
		snprintf(epoch, sizeof(epoch), "%u (%.*s)",
		    e->list->list.number, 2 * EPOCH_NAME_LEN,
		    format_hex(e->list->id, EPOCH_NAME_LEN).s);
	printf("%-8s  %-14s  %13u  %7llu  %s\n", row->health, epoch, row->left,
	    (unsigned long long)row->link->view.chain.count,
	    row->link->view.log.url);
}

static void
print_quorums(const struct larch_device *d, const struct quorum_supply *supply)
{
	uint32_t quorum, i;
	const char *separator;

	puts("\nPresignatures of each quorum, by the logs' order above:");
	QUORUM_EACH(quorum, d->nlinks) {
		for (separator = "  ", i = 0; i < d->nlinks; i++) {
			if (!QUORUM_HAS(quorum, i))
				continue;
			printf("%s%u", separator, i + 1);
			separator = "+";
		}
		printf("  %u\n", quorum_supply_left(supply, quorum));
	}
}

int
cli_logs(struct cli *cli)
{
	struct larch_device *d = &cli->device;
	int r, json = cli->option[OPT_JSON] != NULL;
	struct larch_papers papers = { 0 };
	struct larch_upkeep_report report;
	struct row row;
	uint32_t i;

	if ((r = logs_ask(cli, LARCH_UPKEEP_LOOK, &report)) == -1)
		return -1;
	(void)larch_papers_load(&papers, d);
	if (!json)
		printf("%-8s  %-14s  %13s  %7s  %s\n", "HEALTH", "EPOCH",
		    "PRESIGNATURES", "RECORDS", "URL");
	for (i = 0; i < d->nlinks; i++) {
		row.link = &d->links[i];
		row.health = quorum_fault_name(report.faults[i]);
		row.epoch = QUORUM_HAS(report.heard, i) &&
		    report.faults[i] != QUORUM_ELSEWHERE ? papers.epoch : NULL;
		row.left = d->nlinks == 1 ? larch_supply_left(&d->state.dealt) :
		    quorum_supply_least(&report.supply, d->nlinks,
		    LARCH_BIT(i));
		(json ? print_json : print_row)(&row);
	}
	if (!json && d->nlinks > 1)
		print_quorums(d, &report.supply);
	larch_papers_clear(&papers);
	return r == 0 ? 0 : -1;
}

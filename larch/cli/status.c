/* SPDX-License-Identifier: ISC */
/* ssh-larch status: the logs, how the device signs, and its keys. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "larch/cli/deal.h"
#include "larch/cli/format.h"
#include "larch/cli/logs.h"
#include "larch/cli/roster.h"
#include "larch/device/keylist.h"
#include "larch/device/recoverable.h"
#include "larch/device/round.h"
#include "larch/scheme/quorum/device/refill.h"
#include "util/jsonout.h"

struct status {
	int recoverable;
	const struct larch_device *device;
	struct larch_upkeep_report logs;
	int answers;		/* enough logs do */
	const char *state;	/* NULL if the logs did not say */
	int revoked, live;
	uint32_t left;
	uint64_t records;	/* at the log that has the most */
	struct larch_keylist keys;
};

static json_t *
logs_json(const struct status *s)
{
	json_t *list = jsonout_pack("[]");
	uint32_t i;

	for (i = 0; i < s->device->nlinks; i++)
		jsonout_append(list, jsonout_pack("{ss ss}",
		    "url", s->device->links[i].view.log.url,
		    "health", quorum_fault_name(s->logs.faults[i])));
	return list;
}

static json_t *
keys_json(const struct larch_keylist *keys)
{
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
	return list;
}

static void
print_json(const struct status *s)
{
	const struct larch_device *d = s->device;

	jsonout_print(jsonout_pack("{ss ss ss? sb sb sI sI sI sb sb so so}",
	    "device", format_id(d->state.enrolment.device).s,
	    "log", d->links[0].view.log.url, "state", s->state,
	    "answers", s->answers, "live", s->live,
	    "presignatures", (json_int_t)s->left,
	    "pending", (json_int_t)s->logs.info.pending.count,
	    "records", (json_int_t)s->records, "alarm", s->logs.alarm,
	    "recoverable", s->recoverable,
	    "keys", keys_json(&s->keys), "logs", logs_json(s)), JSON_COMPACT);
}

static void
print_logs(const struct status *s)
{
	const struct larch_device *d = s->device;
	enum quorum_fault fault;
	uint32_t i;

	for (i = 0; i < d->nlinks; i++) {
		fault = s->logs.faults[i];
		printf("Log:            %s (%s)\n", d->links[i].view.log.url,
		    !QUORUM_HAS(s->logs.heard, i) ? "not available" :
		    fault == QUORUM_WELL || d->nlinks == 1 ? "answers" :
		    quorum_fault_name(fault));
	}
}

static const char *
live_text(const struct status *s)
{
	if (s->live)
		return "yes";
	if (s->revoked)
		return "no (this device is revoked)";
	return "no (\"ssh-larch upgrade --owner\" sets it up)";
}

static void
print_keys(const struct larch_keylist *keys)
{
	const struct larch_listed_key *key;
	uint32_t i;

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
print_table(const struct status *s)
{
	const struct larch_device_info *info = &s->logs.info;
	const struct larch_device *d = s->device;

	print_logs(s);
	printf("Device:         %s", format_id(d->state.enrolment.device).s);
	if (s->state != NULL)
		printf(" (%s)", s->state);
	printf("\nLive signing:   %s\n", live_text(s));
	printf("Recoverable:    %s\n", s->recoverable ? "yes" : "no");
	printf("Presignatures:  %u left%s\n", s->left,
	    d->nlinks > 1 ? " in the lowest quorum" : "");
	if (info->pending.count != 0)
		printf("Not approved:   %u more, in batch %s\n",
		    info->pending.count,
		    format_hex(info->pending.digest, BATCH_NAME_LEN).s);
	if (info->hourly_limit != 0)
		printf("Limit:          %u logins per hour\n",
		    info->hourly_limit);
	printf("Records:        %llu%s\n", (unsigned long long)s->records,
	    d->nlinks > 1 ? " at the log that has the most" : "");
	print_keys(&s->keys);
}

static void
sum_up(struct status *s)
{
	const struct larch_device *d = s->device;
	const struct larch_link *link;

	s->revoked = (s->logs.info.flags & LARCH_DEVICE_REVOKED) != 0;
	if (s->answers || s->revoked)
		s->state = roster_state(&s->logs.info);
	s->live = !s->revoked &&
	    larch_count_logs(quorum_ready_logs(d)) >= larch_device_quorum(d);
	s->left = d->nlinks == 1 ? larch_supply_left(&d->state.dealt) :
	    quorum_supply_least(&s->logs.supply, d->nlinks, 0);
	LARCH_EACH_LINK(link, d) {
		if (link->view.chain.count > s->records)
			s->records = link->view.chain.count;
	}
}

int
cli_status(struct cli *cli)
{
	struct status s = { .device = &cli->device };
	int r;

	if ((r = logs_ask(cli, LARCH_UPKEEP_CHECK, &s.logs)) == -1)
		return -1;
	s.answers = r == 0;
	sum_up(&s);
	s.recoverable = larch_recoverable_is(&cli->device) == 1;
	larch_keylist_load(&cli->device, &s.keys);
	if (cli->option[OPT_JSON] != NULL)
		print_json(&s);
	else
		print_table(&s);
	free(s.keys.entries);
	return s.answers && !s.revoked ? 0 : -1;
}

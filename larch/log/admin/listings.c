/* SPDX-License-Identifier: ISC */
/* The operator's listings of accounts, devices and invitations. */

#include "includes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sodium.h>

#include "misc.h"

#include "larch/log/admin/label.h"
#include "larch/log/admin/larchd.h"
#include "larch/log/admin/lookup.h"
#include "larch/log/store/folder.h"
#include "larch/log/store/scheme.h"
#include "util/jsonout.h"
#include "util/printable.h"
#include "util/rfc3339.h"

/* A longer label pushes the rest of its own row aside. */
#define MAX_LABEL_WIDTH	40

static struct rfc3339
last_use(uint64_t when)
{
	return when == 0 ? (struct rfc3339){ "never" } : rfc3339_format(when);
}

static int
width_of(const char *text)
{
	int width = 0;

	for (; *text != '\0'; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

/* The column has no width, and so is left out, until some row has a label. */
static void
widen(int *width, const char *label)
{
	if (*label != '\0')
		*width = MINIMUM(MAX_LABEL_WIDTH, MAXIMUM(width_of(label),
		    MAXIMUM(*width, width_of("LABEL"))));
}

static void
put_label(const char *label, int width)
{
	char *safe = printable_copy(*label == '\0' ? "-" : label);

	if (width != 0)
		printf("%s%*s  ", safe, MAXIMUM(width - width_of(safe), 0), "");
	free(safe);
}

static void
set_label(json_t *object, const char *label)
{
	jsonout_text(object, "label", *label == '\0' ? NULL : label);
}

static void
add_supply(struct store *s, const struct device *d, struct log_supply *sum)
{
	if (!(d->info.flags & LARCH_DEVICE_REVOKED))
		larchd_must(s, log_schemes_supply(s, d, sum));
}

/* A quorum is named by the places of its logs in the account's list. */
static json_t *
supply_json(const struct log_supply *supply)
{
	json_t *logs, *quorums = jsonout_pack("[]");
	u_int mask, i;

	for (mask = 0; mask < LOG_QUORUM_MASKS; mask++) {
		if (!supply->quorum[mask].ours)
			continue;
		logs = jsonout_pack("[]");
		for (i = 0; i < LARCH_MAX_LOGS; i++) {
			if (mask >> i & 1)
				jsonout_append(logs, json_integer(i + 1));
		}
		jsonout_append(quorums, jsonout_pack("{so sI}", "logs", logs,
		    "presignatures",
		    (json_int_t)supply->quorum[mask].presignatures));
	}
	return jsonout_pack("{sI sI so}", "live", (json_int_t)supply->live,
	    "dealt", (json_int_t)supply->dealt, "quorums", quorums);
}

/* Ends the row. */
static void
put_supply(const struct log_supply *supply, uint64_t devices)
{
	char *text = NULL, *logs;
	u_int mask, i;

	if (supply->live != 0 && supply->live == devices)
		xextendf(&text, ", ", "live");
	else if (supply->live != 0)
		xextendf(&text, ", ", "%" PRIu64 " of %" PRIu64 " live",
		    supply->live, devices);
	if (supply->dealt != 0)
		xextendf(&text, ", ", "%" PRIu64 " dealt", supply->dealt);
	for (mask = 0; mask < LOG_QUORUM_MASKS; mask++) {
		if (!supply->quorum[mask].ours)
			continue;
		for (logs = NULL, i = 0; i < LARCH_MAX_LOGS; i++) {
			if (mask >> i & 1)
				xextendf(&logs, "+", "%u", i + 1);
		}
		xextendf(&text, ", ", "%s: %" PRIu64, logs,
		    supply->quorum[mask].presignatures);
		free(logs);
	}
	puts(text == NULL ? "none" : text);
	free(text);
}

static const char *
account_state(const struct account_row *a)
{
	if (a->suspended)
		return "suspended";
	if (a->idle)
		return "idle";
	return a->locked ? "locked" : "active";
}

static void
print_account(struct store *store, const struct account_summary *s, u_int json,
    int width)
{
	const struct account_row *a = &s->account;
	char owner[2 * sizeof(a->owner) + 1];
	struct log_supply supply = { 0 };
	struct device *devices;
	json_t *object;
	uint32_t i, count;

	larchd_must(store, store_devices(store, a->number, &devices, &count));
	for (i = 0; i < count; i++)
		add_supply(store, &devices[i], &supply);
	free(devices);
	sodium_bin2hex(owner, sizeof(owner), a->owner, sizeof(a->owner));
	if (json) {
		object = jsonout_pack("{sI sb sI sI sI sI sb sb ss sb}",
		    "account", (json_int_t)a->number,
		    "suspended", a->suspended != 0,
		    "devices", (json_int_t)s->devices,
		    "records", (json_int_t)s->records,
		    "created", (json_int_t)a->created,
		    "last_used", (json_int_t)s->last_used,
		    "locked", a->locked != 0, "idle", a->idle != 0,
		    "owner_key", owner, "owner_confirmed",
		    !sodium_is_zero(a->confirmed, sizeof(a->confirmed)));
		set_label(object, a->label);
		jsonout_set(object, "supply", supply_json(&supply));
		jsonout_print(object, JSON_COMPACT);
		return;
	}
	printf("%-8" PRIu64 " ", a->number);
	put_label(a->label, width);
	printf("%-10s %7" PRIu64 " %9" PRIu64 "  %-20s  %-20s  %s  ",
	    account_state(a), s->devices, s->records,
	    rfc3339_format(a->created).s, last_use(s->last_used).s, owner);
	put_supply(&supply, s->devices);
}

static int
accounts_width(struct store *s)
{
	struct labels labels;
	size_t i;
	int width = 0;

	lookup_labels(s, &labels);
	for (i = 0; i < labels.count; i++) {
		if (labels.holders[i].account != 0)
			widen(&width, labels.holders[i].label);
	}
	free(labels.holders);
	return width;
}

void
larchd_accounts(const struct options *o)
{
	struct account_summary s = { 0 };
	struct folder f;
	int r, width;

	larchd_open(&f, o);
	if (o->operand != NULL) {
		lookup_account(&f.store, o->operand, &s.account);
		s.account.number--;
	}
	width = accounts_width(&f.store);
	if (!o->json) {
		printf("%-8s ", "ACCOUNT");
		put_label("LABEL", width);
		printf("%-10s %7s %9s  %-20s  %-20s  %-32s  %s\n", "STATE",
		    "DEVICES", "RECORDS", "CREATED", "LAST USED", "OWNER'S KEY",
		    "SUPPLY");
	}
	while ((r = store_account_next(&f.store, s.account.number, &s)) == 0) {
		print_account(&f.store, &s, o->json, width);
		if (o->operand != NULL)
			break;
	}
	larchd_must(&f.store, r == DB_NO_ROW ? 0 : r);
	folder_close(&f);
}

static const char *
device_state(uint32_t flags)
{
	if (flags & LARCH_DEVICE_REVOKED)
		return "revoked";
	if (flags & LARCH_DEVICE_SUSPENDED)
		return "suspended";
	if (flags & LARCH_DEVICE_FROZEN)
		return "frozen";
	return flags & LARCH_DEVICE_RESTORED ? "locked" : "active";
}

static void
print_device(struct store *s, const struct device *d, u_int json)
{
	const struct larch_device_info *i = &d->info;
	char id[2 * sizeof(i->id) + 1];
	struct log_supply supply = { 0 };

	add_supply(s, d, &supply);
	sodium_bin2hex(id, sizeof(id), i->id, sizeof(i->id));
	if (json) {
		jsonout_print(jsonout_pack("{ss sI ss sI sI sI so}",
		    "device", id, "account", (json_int_t)d->account,
		    "state", device_state(i->flags),
		    "records", (json_int_t)i->chain.count,
		    "enrolled", (json_int_t)i->enrolled,
		    "last_used", (json_int_t)i->last_used,
		    "supply", supply_json(&supply)), JSON_COMPACT);
		return;
	}
	printf("%s  %-10s %9" PRIu64 "  %-20s  %-20s  ", id,
	    device_state(i->flags), i->chain.count,
	    rfc3339_format(i->enrolled).s, last_use(i->last_used).s);
	put_supply(&supply, 1);
}

void
larchd_devices(const struct options *o)
{
	struct account_row a;
	struct device *devices;
	struct folder f;
	uint32_t i, count;

	larchd_open(&f, o);
	lookup_account(&f.store, o->operand, &a);
	larchd_must(&f.store,
	    store_devices(&f.store, a.number, &devices, &count));
	if (!o->json)
		printf("%-32s  %-10s %9s  %-20s  %-20s  %s\n", "DEVICE",
		    "STATE", "RECORDS", "ENROLLED", "LAST USED", "SUPPLY");
	for (i = 0; i < count; i++)
		print_device(&f.store, &devices[i], o->json);
	free(devices);
	folder_close(&f);
}

static const char *
invitation_state(const struct invitation *inv, uint64_t now)
{
	if (inv->device != 0 && now < inv->expires + INVITATION_GRACE)
		return "enrolling";
	return now < inv->expires ? "open" : "expired";
}

static void
print_invitation(const struct invitation *inv, u_int json, int width)
{
	char id[2 * LABEL_INVITATION_ID_LEN + 1];
	const char *state = invitation_state(inv, time(NULL));
	json_t *object;

	sodium_bin2hex(id, sizeof(id), inv->token, LABEL_INVITATION_ID_LEN);
	if (json) {
		object = jsonout_pack("{ss ss sI}", "id", id, "state", state,
		    "expires", (json_int_t)inv->expires);
		set_label(object, inv->label);
		jsonout_print(object, JSON_COMPACT);
		return;
	}
	printf("%s  ", id);
	put_label(inv->label, width);
	printf("%-10s %s\n", state, rfc3339_format(inv->expires).s);
}

void
larchd_invitations(const struct options *o)
{
	struct invitation *all;
	struct folder f;
	size_t i, count;
	int width = width_of("LABEL");

	larchd_open(&f, o);
	larchd_must(&f.store, store_invitations_issued(&f.store, &all, &count));
	for (i = 0; i < count; i++)
		widen(&width, all[i].label);
	if (!o->json) {
		printf("%-16s  ", "ID");
		put_label("LABEL", width);
		printf("%-10s %s\n", "STATE", "EXPIRES");
	}
	for (i = 0; i < count; i++)
		print_invitation(&all[i], o->json, width);
	free(all);
	folder_close(&f);
}

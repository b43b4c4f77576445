/* SPDX-License-Identifier: ISC */
/* What an audit reads: the log's identity, devices, names, entries, records. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/service/call.h"
#include "larch/log/store/store-ledger.h"
#include "larch/log/store/store-waymark.h"
#include "larch/wire/identity.h"

/* Describing this many devices, with their X, costs the owner one request. */
#define DEVICES_A_REQUEST	4

static int
route_identity(struct call *c)
{
	struct larch_identity *id = &c->reply.identity;

	id->tls.count = 1;
	memcpy(id->tls.hash[0], c->exchange->tls_key, LARCH_HASH_LEN);
	/* Answer even if the database is down, so the device can learn that. */
	(void)store_tls_keys(c->store, c->exchange->now, &id->tls);
	larch_identity_sign(id, &c->store->keyring->identity,
	    c->request.challenge);
	return 0;
}

static int
describe(struct call *c, const struct device *d, struct larch_device_info *out)
{
	*out = d->info;
	return log_schemes_describe(c->store, d, out);
}

static int
route_status(struct call *c)
{
	return describe(c, &c->device, &c->reply.device);
}

/* A damaged share must not keep the owner from revoking or auditing. */
static int
route_roster(struct call *c)
{
	struct larch_roster *roster = larch_roster_of(&c->reply);
	struct device *list;
	uint32_t i, count;
	int r;

	r = store_devices(c->store, c->account.number, &list, &count);
	c->reply.count = count;
	c->cost += count / DEVICES_A_REQUEST;
	roster->devices = xcalloc(count + 1, sizeof(*roster->devices));
	roster->shares = xcalloc(count + 1, sizeof(*roster->shares));
	for (i = 0; r == 0 && i < count; i++) {
		if (list[i].armed)
			r = store_device_point(c->store, &list[i],
			    roster->shares[i]);
		if (r == 0 || r == DB_DAMAGED)
			r = describe(c, &list[i], &roster->devices[i]);
	}
	free(list);
	return r;
}

/* Refuses unless a device that has "count" names or entries may add one. */
static int
may_add(struct call *c, uint64_t count)
{
	struct account_row account;
	int r;

	if ((c->device.info.flags & LARCH_DEVICE_FROZEN) &&
	    larch_route_signer(c->request.route) == LARCH_BY_DEVICE)
		return call_require_unfrozen(c);
	if (count >= c->service->limits.names)
		return call_refuse(c, LARCH_ERR_QUOTA, "a device may have at "
		    "most %u names", c->service->limits.names);
	if ((r = store_account_get(c->store, c->device.account, &account)) != 0)
		return r;
	return call_require_settled(c, &account);
}

static int
route_name(struct call *c)
{
	const struct larch_sealed_name *name = &c->request.name;
	uint64_t count;
	int r;

	if ((r = store_name_find(c->store, &c->device, name)) == 0)
		return store_device_save(c->store, &c->device);
	if (r != DB_NO_ROW ||
	    (r = store_names_count(c->store, &c->device, &count)) != 0 ||
	    (r = may_add(c, count)) != 0)
		return r;
	return store_name_add(c->store, &c->device, name, count + 1);
}

static int
route_entry(struct call *c)
{
	const struct larch_sealed_entry *entry = &c->request.entry;
	uint64_t count;
	int r;

	if ((r = store_entry_find(c->store, &c->device, entry)) == 0)
		return store_device_save(c->store, &c->device);
	if (r != DB_NO_ROW ||
	    (r = store_entries_count(c->store, &c->device, &count)) != 0 ||
	    (r = may_add(c, count)) != 0)
		return r;
	return store_entry_add(c->store, &c->device, entry, count + 1);
}

static int
route_entries(struct call *c)
{
	c->reply.entries = xcalloc(c->request.page.max,
	    sizeof(*c->reply.entries));
	return store_entries(c->store, &c->device, c->request.page.skip,
	    c->request.page.max, c->reply.entries, &c->reply.count);
}

static int
names(struct call *c, uint64_t skip, uint32_t max)
{
	c->reply.names = xcalloc(max, sizeof(*c->reply.names));
	return store_names(c->store, &c->device, skip, max, c->reply.names,
	    &c->reply.count);
}

static int
route_names(struct call *c)
{
	return names(c, c->request.page.skip, c->request.page.max);
}

/* Version 1 has no pages, so the quota of names is its bound. */
static int
route_names_v1(struct call *c)
{
	return names(c, 0, LARCH_MAX_NAMES);
}

static int
route_records(struct call *c)
{
	struct waymark w;
	int r;

	c->reply.records = xcalloc(c->request.page.max,
	    sizeof(*c->reply.records));
	if ((r = store_records(c->store, &c->device, c->request.page.skip,
	    c->request.page.max, c->reply.records, &c->reply.count)) != 0 ||
	    (r = store_floor(c->store, &c->device, &w)) != 0)
		return r;
	if (c->request.page.skip < w.at.chain.count)
		return call_refuse(c, LARCH_ERR_CONFLICT, "the owner has "
		    "pruned those records; upgrade ssh-larch");
	return 0;
}

/* Leaving out a record that version 1 cannot carry would hide a login. */
static int
route_records_v1(struct call *c)
{
	uint32_t i;
	int r = route_records(c);

	for (i = 0; r == 0 && i < c->reply.count; i++) {
		if (c->reply.records[i].kind != LARCH_RECORD_DEALT)
			return call_refuse(c, LARCH_ERR_CONFLICT, "a record "
			    "is of a newer kind; upgrade ssh-larch");
	}
	return r;
}

ROUTE_HANDLER(IDENTITY) = {
	.run = route_identity,
};

ROUTE_HANDLER(STATUS) = {
	.flags = ROUTE_IF_ENROLLING | ROUTE_IF_SUSPENDED,
	.run = route_status,
};

ROUTE_HANDLER(OWNER_DEVICES_V2) = {
	.flags = ROUTE_IF_SUSPENDED | ROUTE_IF_WATCHING,
	.run = route_roster,
};

ROUTE_HANDLER(ENTRY) = {
	.flags = ROUTE_WRITES,
	.run = route_entry,
};

ROUTE_HANDLER(OWNER_ENTRY) = {
	.flags = ROUTE_WRITES | ROUTE_NAMES_DEVICE,
	.run = route_entry,
};

ROUTE_HANDLER(ENTRIES) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_entries,
};

ROUTE_HANDLER(OWNER_ENTRIES) = {
	.flags = ROUTE_NAMES_DEVICE | ROUTE_IF_SUSPENDED | ROUTE_IF_WATCHING,
	.run = route_entries,
};

ROUTE_HANDLER(NAME) = {
	.flags = ROUTE_WRITES,
	.run = route_name,
};

ROUTE_HANDLER(NAMES) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_names_v1,
};

ROUTE_HANDLER(NAMES_V2) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_names,
};

ROUTE_HANDLER(OWNER_NAMES_V2) = {
	.flags = ROUTE_NAMES_DEVICE | ROUTE_IF_SUSPENDED | ROUTE_IF_WATCHING,
	.run = route_names,
};

ROUTE_HANDLER(RECORDS) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_records_v1,
};

ROUTE_HANDLER(RECORDS_V2) = {
	.flags = ROUTE_IF_SUSPENDED,
	.run = route_records,
};

ROUTE_HANDLER(OWNER_RECORDS_V2) = {
	.flags = ROUTE_NAMES_DEVICE | ROUTE_IF_SUSPENDED | ROUTE_IF_WATCHING,
	.run = route_records,
};

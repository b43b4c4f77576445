/* SPDX-License-Identifier: ISC */
/* The formats of a device's names, entries and records. */

#include "includes.h"

#include <stdlib.h>

#include "larch/wire/message.h"

static void
page_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_u64(c, &req->page.skip);
	larch_codec_range(c, &req->page.max, 1, LARCH_MAX_PAGE);
	larch_codec_require(c, req->page.skip <= UINT32_MAX);
}

LARCH_REQUEST_FORMAT(page) = { page_request, NULL };

static void
device_page_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, req->device);
	page_request(c, req);
}

LARCH_REQUEST_FORMAT(device_page) = { device_page_request, NULL };

static void
name_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, req->name);
}

LARCH_REQUEST_FORMAT(name) = { name_request, NULL };

static void
names_reply(struct larch_codec *c, struct larch_reply *rep)
{
	rep->names = larch_codec_flat_array(c, rep->names, &rep->count,
	    LARCH_MAX_NAMES, sizeof(*rep->names));
}

static void
names_release(struct larch_reply *rep)
{
	free(rep->names);
}

LARCH_REPLY_FORMAT(names) = { names_reply, names_release };

static void
entry_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, req->entry);
}

LARCH_REQUEST_FORMAT(entry) = { entry_request, NULL };

static void
device_entry_request(struct larch_codec *c, struct larch_request *req)
{
	larch_codec_fixed(c, req->device);
	entry_request(c, req);
}

LARCH_REQUEST_FORMAT(device_entry) = { device_entry_request, NULL };

static void
entries_reply(struct larch_codec *c, struct larch_reply *rep)
{
	rep->entries = larch_codec_flat_array(c, rep->entries, &rep->count,
	    LARCH_MAX_PAGE, sizeof(*rep->entries));
}

static void
entries_release(struct larch_reply *rep)
{
	free(rep->entries);
}

LARCH_REPLY_FORMAT(entries) = { entries_reply, entries_release };

static void
records_reply(struct larch_codec *c, struct larch_reply *rep)
{
	uint32_t i;

	rep->records = larch_codec_array(c, rep->records, &rep->count,
	    LARCH_MAX_PAGE, sizeof(*rep->records));
	for (i = 0; i < rep->count; i++)
		larch_codec_record(c, &rep->records[i]);
}

static void
records_release(struct larch_reply *rep)
{
	free(rep->records);
}

LARCH_REPLY_FORMAT(records) = { records_reply, records_release };

/* Version 1 sends no kind, as it has only one. */
static void
records_v1_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_record *record;
	uint32_t i;

	rep->records = larch_codec_array(c, rep->records, &rep->count,
	    LARCH_MAX_PAGE, sizeof(*rep->records));
	for (i = 0; i < rep->count; i++) {
		record = &rep->records[i];
		larch_codec_require(c, record->kind == LARCH_RECORD_DEALT);
		larch_codec_record_fields(c, record);
		larch_codec_u64(c, &record->time);
		larch_codec_fixed(c, record->address);
	}
}

LARCH_REPLY_FORMAT(records_v1) = { records_v1_reply, records_release };

/* SPDX-License-Identifier: ISC */
/* Makes the sentence and the JSON of a watcher's event. */

#include "includes.h"

#include <stdlib.h>
#include <time.h>

#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/cli/format.h"
#include "larch/cli/watch-event.h"
#include "util/printable.h"
#include "util/rfc3339.h"

static const char *const kinds[] = {
	[LARCH_EVENT_USE] = "use",
	[LARCH_EVENT_ALARM] = "alarm",
	[LARCH_EVENT_NOTICE] = "notice"
};

/* Returns NULL if the field is null. */
static const char *
field(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static void
add_claim(char **text, const json_t *claimed)
{
	const char *host = field(claimed, "host"), *value;

	if (host == NULL)
		host = field(claimed, "host_key");
	if ((value = field(claimed, "namespace")) != NULL)
		xextendf(text, " ", "Claimed: signature for %s", value);
	else if ((value = field(claimed, "program")) != NULL)
		xextendf(text, " ", "Claimed: digest from %s", value);
	else if ((value = field(claimed, "user")) != NULL)
		xextendf(text, " ", "Claimed: %s%s%s", value,
		    host == NULL ? "" : "@", host == NULL ? "" : host);
}

/* The findings come first, where a thief's text cannot hide them. */
static char *
describe(const struct larch_entry *e, const json_t *row)
{
	const char *name = field(row, "name"), *label = field(row, "label");
	char *text = NULL;

	if (e->origin == LARCH_ORIGIN_FOREIGN)
		xextendf(&text, " ", "NOT SENT BY THIS DEVICE.");
	if (!e->intact)
		xextendf(&text, " ", "ALTERED, or sent with a false note.");
	if (name == NULL)
		xextendf(&text, " ", "An unknown key");
	else
		xextendf(&text, " ", "Key \"%s\"", name);
	xextendf(&text, " ", "was used from %s by device %.8s",
	    field(row, "address"), field(row, "device"));
	if (label != NULL && *label != '\0')
		xextendf(&text, " ", "(%s)", label);
	xextendf(&text, "", ".");
	add_claim(&text, json_object_get(row, "claimed"));
	return text;
}

/* A watcher does not count the logins before it, so it has no "number". */
static char *
add_login(json_t *row, struct listing *listing, const struct larch_event *from)
{
	const struct larch_entry *e = from->login;
	json_t *audited = listing_json(listing, e);

	jsonout_text(row, "id", format_hex(e->copies[0]->digest,
	    LARCH_HASH_LEN).s);
	json_object_del(audited, "number");
	if (json_object_update(row, audited) != 0)
		fatal_f("out of memory");
	json_decref(audited);
	jsonout_untrusted(row, "label", from->label);
	return describe(e, row);
}

void
watch_event_make(struct watch_event *event, struct listing *listing,
    const struct larch_event *from)
{
	json_t *row = jsonout_pack("{}");

	event->is_alarm = from->kind == LARCH_EVENT_ALARM;
	event->kind = kinds[from->kind];
	event->time = from->login != NULL ? from->login->record->time :
	    (uint64_t)time(NULL);
	jsonout_text(row, "event", event->kind);
	jsonout_text(row, "time", rfc3339_format(event->time).s);
	event->message = from->login != NULL ? add_login(row, listing, from) :
	    printable_copy(from->text);
	jsonout_text(row, "message", event->message);
	if ((event->json = json_dumps(row,
	    JSON_COMPACT | JSON_ENSURE_ASCII)) == NULL)
		fatal_f("out of memory");
	json_decref(row);
}

void
watch_event_clear(struct watch_event *event)
{
	free(event->message);
	free(event->json);
}

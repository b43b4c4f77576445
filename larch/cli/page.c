/* SPDX-License-Identifier: ISC */
/* Packs an audit into JSON, and fills the page's template with it. */

#include "includes.h"

#include <sys/stat.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <sodium.h>

#include "log.h"
#include "misc.h"
#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/cli/format.h"
#include "larch/cli/page.h"
#include "larch/cli/roster.h"
#include "util/atomicfile.h"
#include "util/jsonout.h"
#include "util/printable.h"
#include "util/rfc3339.h"

/* The build makes this. It defines page_html, page_css and page_js. */
#include "page-files.h"

/* A record's marks, as page/records.js reads them. */
#define MARK_FOREIGN		0x01
#define MARK_ALTERED		0x02
#define MARK_NAMELESS		0x04
#define MARK_ACKNOWLEDGED	0x08

/* So many bytes of the template's start tell an earlier page from any file. */
#define SIGNATURE_LEN		48

struct page {
	const char *path;
	struct sshbuf *records;	/* JSON arrays, with commas between them */
	json_t *texts;		/* each text once, as records repeat them */
	json_t *places;		/* from a text to its index in "texts" */
	int full;		/* something did not fit into a buffer */
};

static int
has_suffix(const char *text, const char *suffix)
{
	size_t len = strlen(text), n = strlen(suffix);

	return len >= n && strcasecmp(text + len - n, suffix) == 0;
}

static int
is_earlier_page(const char *path)
{
	char start[SIGNATURE_LEN];
	FILE *f = fopen(path, "r");
	int same;

	if (f == NULL)
		return 0;
	same = fread(start, sizeof(start), 1, f) == 1 &&
	    memcmp(start, page_html, sizeof(start)) == 0;
	fclose(f);
	return same;
}

/* Returns why not, or NULL. A slip of the hand must not destroy a key file. */
static const char *
why_unwritable(const char *path)
{
	struct stat st;
	char *scratch;

	if (path[0] == '-')
		return "--html takes a file's name, such as audit.html";
	if (lstat(path, &st) == 0) {
		if (!S_ISREG(st.st_mode))
			return "it is a folder, a link or a device. Name a "
			    "regular file, such as audit.html";
		if (st.st_size != 0 && !has_suffix(path, ".html") &&
		    !has_suffix(path, ".htm") && !is_earlier_page(path))
			return "that would replace a file of another kind. "
			    "Choose a name that ends in .html";
	}
	if ((scratch = atomicfile_scratch(path)) == NULL)
		return strerror(errno);
	unlink(scratch);
	free(scratch);
	return NULL;
}

static int
refuse(const char *path, const char *why, struct larch_notice *notice)
{
	char *safe = printable_copy(path);

	larch_warn(notice, "Cannot write the page to %s: %s.", safe, why);
	free(safe);
	return -1;
}

struct page *
page_new(const char *path, struct larch_notice *notice)
{
	const char *why = why_unwritable(path);
	struct page *p;

	if (why != NULL) {
		refuse(path, why, notice);
		return NULL;
	}
	p = xcalloc(1, sizeof(*p));
	p->path = path;
	if ((p->records = sshbuf_new()) == NULL)
		fatal_f("sshbuf_new failed");
	p->texts = jsonout_pack("[s]", "");
	p->places = jsonout_pack("{si}", "", 0);
	return p;
}

static void
put(struct page *p, struct sshbuf *b, const void *data, size_t len)
{
	p->full |= sshbuf_put(b, data, len) != 0;
}

static void
put_number(struct page *p, const char *before, uint64_t n)
{
	p->full |= sshbuf_putf(p->records, "%s%llu", before,
	    (unsigned long long)n) != 0;
}

/* Adds a printable text's index to the record. NULL is the empty text. */
static void
put_text(struct page *p, const char *text)
{
	json_t *place;

	if (text == NULL)
		text = "";
	if ((place = json_object_get(p->places, text)) == NULL) {
		place = json_integer(json_array_size(p->texts));
		jsonout_set(p->places, text, place);
		jsonout_append(p->texts, jsonout_pack("s", text));
	}
	put_number(p, ",", json_integer_value(place));
}

static const char *
field(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* The claim reads as it does in the audit's table. */
static void
put_claim(struct page *p, const json_t *claimed)
{
	const char *what, *host = field(claimed, "host");
	char *text = NULL;

	if (host == NULL)
		host = field(claimed, "host_key");
	if ((what = field(claimed, "namespace")) != NULL)
		xasprintf(&text, "signature for %s", what);
	else if ((what = field(claimed, "program")) != NULL)
		xasprintf(&text, "digest from %s", what);
	else if ((what = field(claimed, "user")) != NULL)
		xasprintf(&text, "%s%s%s", what, host == NULL ? "" : "@",
		    host == NULL ? "" : host);
	put_text(p, text);
	put_text(p, field(claimed, "host_key"));
	free(text);
}

static u_int
marks(const struct larch_entry *e, int finding)
{
	return (e->origin == LARCH_ORIGIN_FOREIGN ? MARK_FOREIGN : 0) |
	    (e->intact ? 0 : MARK_ALTERED) |
	    (e->name == NULL ? MARK_NAMELESS : 0) |
	    (e->suspect && !finding ? MARK_ACKNOWLEDGED : 0);
}

/* A log can give any time, but a browser cannot show every one. */
static uint64_t
time_of(const struct larch_record *record)
{
	return MINIMUM(record->time, RFC3339_LAST);
}

void
page_add(struct page *p, struct listing *listing, const struct larch_entry *e,
    int finding)
{
	static const char *const fields[] = {
		"device", "name", "name_hash", "fingerprint", "address", NULL
	};
	const struct larch_copy *c;
	json_t *row;
	size_t i;

	if (p->full)
		return;
	row = listing_json(listing, e);
	put_number(p, sshbuf_len(p->records) == 0 ? "[" : ",\n[",
	    time_of(e->record));
	put_number(p, ",", e->number);
	put_number(p, ",", marks(e, finding));
	for (i = 0; fields[i] != NULL; i++)
		put_text(p, field(row, fields[i]));
	put_claim(p, json_object_get(row, "claimed"));
	for (i = 0; i < e->ncopies; i++) {
		c = e->copies[i];
		put_number(p, ",", c->trail->source->holder);
		put_number(p, ",", time_of(e->record) - time_of(&c->record));
		put_text(p, format_address(c->record.address).s);
	}
	put(p, p->records, "]", 1);
	json_decref(row);
}

static void
set_printable(json_t *object, const char *key, const char *text)
{
	char *safe = printable_copy(text == NULL ? "" : text);

	jsonout_text(object, key, safe);
	free(safe);
}

static void
add_device(json_t *devices, const u_char id[LARCH_ID_LEN], const char *label,
    const char *state)
{
	json_t *device = jsonout_pack("{ss ss}", "id", format_id(id).s,
	    "state", state);

	set_printable(device, "label", label);
	jsonout_append(devices, device);
}

static json_t *
list_devices(const struct larch_audit *a)
{
	json_t *devices = jsonout_pack("[]");
	const struct larch_owned *o;
	uint32_t i;

	if (a->session == NULL)
		add_device(devices, a->device->state.enrolment.device, "", "");
	for (i = 0; a->session != NULL && i < a->session->count; i++) {
		o = &a->session->devices[i];
		if (a->only == NULL ||
		    memcmp(a->only, o->info.id, LARCH_ID_LEN) == 0)
			add_device(devices, o->info.id, o->escrow.label,
			    roster_state(&o->info));
	}
	return devices;
}

static json_t *
list_logs(const struct larch_audit *a)
{
	json_t *log, *logs = jsonout_pack("[]");
	const struct larch_source *s;
	size_t i;

	for (i = 0; i < a->nsources; i++) {
		if (!(s = a->sources[i])->wanted)
			continue;
		log = jsonout_pack("{si sb sb}", "number", (int)s->holder,
		    "former", s->is_legacy, "unread", s->unread);
		set_printable(log, "url", s->log.url);
		jsonout_append(logs, log);
	}
	return logs;
}

static json_t *
describe(struct page *p, const struct larch_audit *a,
    const struct page_verdict *v)
{
	json_t *about = jsonout_pack("{sI sI sI sb sb sb sb so so sO}",
	    "written", (json_int_t)time(NULL),
	    "since", (json_int_t)MINIMUM(a->since, RFC3339_LAST),
	    "unchecked", (json_int_t)a->unchecked,
	    "owner", a->session != NULL,
	    "allDevices", a->session != NULL && a->only == NULL,
	    "found", v->found, "incomplete", v->incomplete,
	    "devices", list_devices(a), "logs", list_logs(a),
	    "texts", p->texts);

	set_printable(about, "name", a->name);
	set_printable(about, "warnings", v->warnings);
	set_printable(about, "gaps", v->gaps);
	return about;
}

/* Without a "<", no text can end the element that holds the JSON. */
static void
put_json(struct page *p, struct sshbuf *b, const json_t *value)
{
	char *c, *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII);

	if (text == NULL)
		fatal_f("json_dumps failed");
	for (c = text; *c != '\0' && !p->full; c++) {
		if (*c == '<')
			put(p, b, "\\u003c", 6);
		else
			put(p, b, c, 1);
	}
	free(text);
}

/* The page's policy lets the browser use only the text with this hash. */
static void
put_hash(struct page *p, struct sshbuf *b, const u_char *text, size_t len)
{
	u_char hash[crypto_hash_sha256_BYTES];
	char base64[2 * sizeof(hash)];

	crypto_hash_sha256(hash, text, len);
	sodium_bin2base64(base64, sizeof(base64), hash, sizeof(hash),
	    sodium_base64_VARIANT_ORIGINAL);
	put(p, b, base64, strlen(base64));
}

/* Copies the template up to a placeholder, and steps over that. */
static void
copy_until(struct page *p, struct sshbuf *b, const char **template,
    const char *placeholder)
{
	const char *at = strstr(*template, placeholder);

	if (at == NULL)
		fatal_f("page.html lacks %s", placeholder);
	put(p, b, *template, at - *template);
	*template = at + strlen(placeholder);
}

static void
fill_template(struct page *p, struct sshbuf *b, const json_t *about)
{
	const char *rest = (const char *)page_html;

	copy_until(p, b, &rest, "@STYLE-HASH@");
	put_hash(p, b, page_css, sizeof(page_css) - 1);
	copy_until(p, b, &rest, "@SCRIPT-HASH@");
	put_hash(p, b, page_js, sizeof(page_js) - 1);
	copy_until(p, b, &rest, "@STYLE@");
	put(p, b, page_css, sizeof(page_css) - 1);
	copy_until(p, b, &rest, "@ABOUT@");
	put_json(p, b, about);
	copy_until(p, b, &rest, "@RECORDS@");
	put(p, b, sshbuf_ptr(p->records), sshbuf_len(p->records));
	copy_until(p, b, &rest, "@SCRIPT@");
	put(p, b, page_js, sizeof(page_js) - 1);
	put(p, b, rest, strlen(rest));
}

int
page_write(struct page *p, const struct larch_audit *a,
    const struct page_verdict *v, struct larch_notice *notice)
{
	json_t *about = describe(p, a, v);
	struct sshbuf *b;
	int r = 0;

	if ((b = sshbuf_new()) == NULL)
		fatal_f("sshbuf_new failed");
	fill_template(p, b, about);
	if (p->full)
		r = refuse(p->path, "there are too many records for one page. "
		    "Ask for fewer, with --since or --name", notice);
	else if (atomicfile_write(p->path, sshbuf_ptr(b), sshbuf_len(b),
	    ATOMICFILE_REPLACE) != 0)
		r = refuse(p->path, strerror(errno), notice);
	sshbuf_free(b);
	json_decref(about);
	return r;
}

void
page_free(struct page *p)
{
	if (p == NULL)
		return;
	sshbuf_free(p->records);
	json_decref(p->texts);
	json_decref(p->places);
	free(p);
}

/* SPDX-License-Identifier: ISC */
/* Prints audit entries, keeping what is proven apart from what is claimed. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "digest.h"
#include "hostfile.h"
#include "misc.h"
#include "pathnames.h"
#include "sshkey.h"
#include "xmalloc.h"

#include "larch/cli/format.h"
#include "larch/cli/listing.h"
#include "larch/credential/table.h"
#include "util/csvout.h"
#include "util/jsonout.h"
#include "util/printable.h"
#include "util/rfc3339.h"

#define TIME_WIDTH	24
#define NAME_WIDTH	18
#define KEY_WIDTH	50
#define ADDRESS_WIDTH	15
#define LOGS_WIDTH	5

/* Logs whose times for one login differ by more seconds are shown to differ. */
#define CLOCK_SKEW	300

struct known_host {
	u_char hash[LARCH_HASH_LEN];	/* first, so that it is the key */
	char *name;
};

/* An entry as text. Each is NULL if there is none. */
struct cells {
	const char *name_hash, *key, *user, *host_key, *host, *namespace;
	const char *program;
	struct formatted name_hash_text, key_text, host_key_text;
};

static int
compare_hosts(const void *a, const void *b)
{
	return memcmp(a, b, LARCH_HASH_LEN);
}

static int
learn_host(struct hostkey_foreach_line *line, void *arg)
{
	struct listing *r = arg;
	struct known_host *host;
	u_char *hash;
	size_t len;

	if (line->key == NULL || line->marker != MRK_NONE ||
	    line->hosts[0] == HASH_DELIM || sshkey_fingerprint_raw(line->key,
	    SSH_DIGEST_SHA256, &hash, &len) != 0)
		return 0;
	r->hosts = xreallocarray(r->hosts, r->nhosts + 1, sizeof(*r->hosts));
	host = &r->hosts[r->nhosts++];
	memcpy(host->hash, hash, sizeof(host->hash));
	host->name = xstrdup(line->hosts);
	host->name[strcspn(host->name, ",")] = '\0';
	free(hash);
	return 0;
}

static void
learn_hosts(struct listing *r)
{
	char *path;

	if (tilde_expand(_PATH_SSH_USER_HOSTFILE, getuid(), &path) == 0) {
		hostkeys_foreach(path, learn_host, r, NULL, NULL,
		    HKF_WANT_PARSE_KEY, 0);
		free(path);
	}
	hostkeys_foreach(_PATH_SSH_SYSTEM_HOSTFILE, learn_host, r, NULL, NULL,
	    HKF_WANT_PARSE_KEY, 0);
	if (r->nhosts != 0)
		qsort(r->hosts, r->nhosts, sizeof(*r->hosts), compare_hosts);
}

/* A table has room only for numbers, so each log's is explained once. */
static void
introduce_logs(struct listing *r)
{
	const struct larch_audit *a = r->audit;
	size_t i;

	if (r->format != LISTING_TABLE || a->alone != NULL)
		return;
	r->show_logs = 1;
	for (i = 0; i < a->nsources; i++) {
		if (a->sources[i]->holder <= r->introduced)
			continue;
		printf("  Log %u: ", r->introduced = a->sources[i]->holder);
		format_put_column(a->sources[i]->log.url, 0);
		puts(a->sources[i]->is_legacy ? " (former)" : "");
	}
}

void
listing_start(struct listing *r)
{
	introduce_logs(r);
	if (r->started)
		return;
	r->started = 1;
	learn_hosts(r);
	if (r->format == LISTING_CSV)
		puts("time,name,device,address,claimed_user,claimed_host,"
		    "claimed_host_key,claimed_namespace,foreign,intact,number,"
		    "name_hash,fingerprint,claimed_program,logs,log_times,"
		    "log_addresses\r");
	else if (r->format == LISTING_TABLE)
		printf("  %-*s %s%s%-*s %-*s %-*s %s\n", TIME_WIDTH, "TIME",
		    r->show_logs ? "LOGS  " : "",
		    r->show_device ? "DEVICE   " : "", NAME_WIDTH,
		    "NAME (proven)", KEY_WIDTH, "KEY", ADDRESS_WIDTH, "ADDRESS",
		    "USER AND HOST (claimed)");
}

static void
make_cells(struct cells *c, const struct listing *r,
    const struct larch_entry *e)
{
	const struct known_host *host;
	struct larch_claim claim;

	memset(c, 0, sizeof(*c));
	if (e->hashed) {
		c->name_hash_text = format_hex(e->name_hash, LARCH_HASH_LEN);
		c->name_hash = c->name_hash_text.s;
	}
	if (e->fingerprint != NULL) {
		c->key_text = format_fingerprint(e->fingerprint);
		c->key = c->key_text.s;
	}
	larch_credential_claim(&e->note, &claim);
	c->namespace = claim.namespace;
	c->program = claim.program;
	c->user = claim.user;
	if (claim.host_key == NULL)
		return;
	c->host_key_text = format_fingerprint(claim.host_key);
	c->host_key = c->host_key_text.s;
	if (r->nhosts != 0 && (host = bsearch(claim.host_key, r->hosts,
	    r->nhosts, sizeof(*r->hosts), compare_hosts)) != NULL)
		c->host = host->name;
}

static const char *
truth(int value)
{
	return value ? "true" : "false";
}

/* What each log says of a login for itself. */
enum detail { LOG_URL, LOG_TIME, LOG_ADDRESS };

/* A log that left and came back has a record twice, and is named once. */
static int
is_second(const struct larch_entry *e, size_t i)
{
	return i != 0 && e->copies[i]->trail->source->holder ==
	    e->copies[i - 1]->trail->source->holder;
}

/* The caller frees it. */
static char *
detail_of(const struct larch_copy *copy, enum detail detail)
{
	if (detail == LOG_URL)
		return xstrdup(copy->trail->source->log.url);
	if (detail == LOG_TIME)
		return xstrdup(rfc3339_format(copy->record.time).s);
	return xstrdup(format_address(copy->record.address).s);
}

static json_t *
json_details(const struct larch_entry *e, enum detail detail)
{
	json_t *array = jsonout_pack("[]");
	char *text, *safe;
	size_t i;

	for (i = 0; i < e->ncopies; i++) {
		if (is_second(e, i))
			continue;
		safe = printable_copy(text = detail_of(e->copies[i], detail));
		jsonout_append(array, jsonout_pack("s", safe));
		free(safe);
		free(text);
	}
	return array;
}

static void
put_csv_details(const struct larch_entry *e, enum detail detail)
{
	char *text, *all = NULL;
	size_t i;

	for (i = 0; i < e->ncopies; i++) {
		if (is_second(e, i))
			continue;
		xextendf(&all, " ", "%s", text = detail_of(e->copies[i],
		    detail));
		free(text);
	}
	csvout_put(",", all);
	free(all);
}

static void
put_holders(const struct larch_entry *e)
{
	char *all = NULL;
	size_t i;

	for (i = 0; i < e->ncopies; i++) {
		if (!is_second(e, i))
			xextendf(&all, ",", "%u",
			    e->copies[i]->trail->source->holder);
	}
	printf("%-*s ", LOGS_WIDTH, all);
	free(all);
}

/* One log must not be able to hide where or when another saw a login. */
static void
put_differences(const struct larch_entry *e)
{
	const struct larch_record *other;
	size_t i;

	for (i = 0; i < e->ncopies; i++) {
		other = &e->copies[i]->record;
		if (e->record->time - other->time <= CLOCK_SKEW &&
		    memcmp(e->record->address, other->address,
		    sizeof(other->address)) == 0)
			continue;
		printf("  [log %u: %s from %s]",
		    e->copies[i]->trail->source->holder,
		    format_local_time(other->time).s,
		    format_address(other->address).s);
	}
}

static json_t *
make_json(const struct larch_entry *e, const struct cells *c)
{
	json_t *claimed = jsonout_pack("{}"), *row = jsonout_pack("{}");

	jsonout_untrusted(claimed, "user", c->user);
	jsonout_untrusted(claimed, "host", c->host);
	jsonout_text(claimed, "host_key", c->host_key);
	jsonout_untrusted(claimed, "namespace", c->namespace);
	jsonout_untrusted(claimed, "program", c->program);
	jsonout_text(row, "time", rfc3339_format(e->record->time).s);
	jsonout_untrusted(row, "name", e->name);
	jsonout_text(row, "device", format_id(e->device).s);
	jsonout_text(row, "address", format_address(e->record->address).s);
	jsonout_set(row, "claimed", claimed);
	jsonout_set(row, "foreign",
	    e->origin == LARCH_ORIGIN_UNKNOWN ? json_null() :
	    json_boolean(e->origin == LARCH_ORIGIN_FOREIGN));
	jsonout_set(row, "intact", json_boolean(e->intact));
	jsonout_set(row, "number",
	    e->number != 0 ? json_integer(e->number) : json_null());
	jsonout_text(row, "name_hash", c->name_hash);
	jsonout_text(row, "fingerprint", c->key);
	jsonout_set(row, "logs", json_details(e, LOG_URL));
	jsonout_set(row, "log_times", json_details(e, LOG_TIME));
	jsonout_set(row, "log_addresses", json_details(e, LOG_ADDRESS));
	return row;
}

json_t *
listing_json(struct listing *r, const struct larch_entry *e)
{
	struct cells c;

	listing_start(r);
	make_cells(&c, r, e);
	return make_json(e, &c);
}

static void
print_csv(const struct larch_entry *e, const struct cells *c)
{
	csvout_put("", rfc3339_format(e->record->time).s);
	csvout_put(",", e->name);
	csvout_put(",", format_id(e->device).s);
	csvout_put(",", format_address(e->record->address).s);
	csvout_put(",", c->user);
	csvout_put(",", c->host);
	csvout_put(",", c->host_key);
	csvout_put(",", c->namespace);
	printf(",%s,%s,", e->origin == LARCH_ORIGIN_UNKNOWN ? "" :
	    truth(e->origin == LARCH_ORIGIN_FOREIGN), truth(e->intact));
	if (e->number != 0)
		printf("%llu", (unsigned long long)e->number);
	csvout_put(",", c->name_hash);
	csvout_put(",", c->key);
	csvout_put(",", c->program);
	put_csv_details(e, LOG_URL);
	put_csv_details(e, LOG_TIME);
	put_csv_details(e, LOG_ADDRESS);
	puts("\r");
}

/* The "!" starts the line, where a thief's text cannot imitate or hide it. */
static void
print_row(const struct listing *r, const struct larch_entry *e,
    const struct cells *c)
{
	printf("%c %-*s ", e->suspect ? '!' : ' ', TIME_WIDTH,
	    format_local_time(e->record->time).s);
	if (r->show_logs)
		put_holders(e);
	if (r->show_device)
		printf("%.8s ", format_id(e->device).s);
	if (e->name != NULL)
		format_put_column(e->name, NAME_WIDTH);
	else
		printf("(unknown %-8.8s)", e->hashed ? c->name_hash : "key");
	printf(" %-*s", KEY_WIDTH, c->key != NULL ? c->key : "-");
	printf(" %-*s ", ADDRESS_WIDTH, format_address(e->record->address).s);
	if (c->namespace != NULL) {
		fputs("signature for ", stdout);
		format_put_column(c->namespace, 0);
	} else if (c->program != NULL) {
		fputs("digest from ", stdout);
		format_put_column(c->program, 0);
	} else if (c->user != NULL) {
		format_put_column(c->user, 0);
		if (c->host_key != NULL) {
			putchar('@');
			format_put_column(c->host ? c->host : c->host_key, 0);
		}
	} else
		putchar('-');
	if (e->origin == LARCH_ORIGIN_FOREIGN)
		fputs("  [NOT SENT BY THIS DEVICE]", stdout);
	if (!e->intact)
		fputs("  [ALTERED, or sent with a false note]", stdout);
	put_differences(e);
	putchar('\n');
}

void
listing_entry(struct listing *r, const struct larch_entry *e)
{
	struct cells c;

	listing_start(r);
	make_cells(&c, r, e);
	if (r->format == LISTING_JSON)
		jsonout_print(make_json(e, &c), JSON_COMPACT);
	else if (r->format == LISTING_CSV)
		print_csv(e, &c);
	else
		print_row(r, e, &c);
}

void
listing_end(struct listing *r)
{
	while (r->nhosts != 0)
		free(r->hosts[--r->nhosts].name);
	free(r->hosts);
}

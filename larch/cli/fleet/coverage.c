/* SPDX-License-Identifier: ISC */
/* ssh-larch coverage: logs in to each host, and says what goes unrecorded. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/cli/fleet/fleet.h"
#include "larch/cli/format.h"
#include "larch/hosts/authorized.h"
#include "util/jsonout.h"

struct finding {
	const struct hosts_settings *where;
	int logged_in;
	char method[32], fingerprint[64];
	const struct larch_listed_key *key;	/* if a split key took part */
	int listed;				/* its keys could be read */
	struct hosts_authorized authorized;
	struct larch_notice fault;
};

struct coverage {
	struct fleet fleet;
	struct finding *findings;
};

static void
note_login(const struct fleet *fleet, struct finding *f,
    const struct hosts_transcript *t)
{
	size_t i;

	f->logged_in = t->authenticated;
	strlcpy(f->method, t->method, sizeof(f->method));
	for (i = 0; i < t->keys.n && t->authenticated && f->key == NULL; i++) {
		strlcpy(f->fingerprint, t->keys.v[i], sizeof(f->fingerprint));
		f->key = fleet_key(fleet, f->fingerprint);
	}
}

static void
examine(void *arg, size_t i)
{
	struct coverage *c = arg;
	struct finding *f = &c->findings[i];
	struct hosts_shell shell;

	f->fault = f->where->fault;
	if (f->fault.text[0] != '\0')
		return;
	hosts_shell_open(&shell, &c->fleet.runner, f->where, NULL,
	    HOSTS_SHELL_TRIAL);
	note_login(&c->fleet, f, &shell.login);
	if (shell.state == HOSTS_SHELL_READY)
		f->listed = hosts_authorized_read(&f->authorized, &shell,
		    &f->fault) == 0;
	else if (shell.state == HOSTS_SHELL_BARRED)
		larch_warn(&f->fault, "The host lets us run no shell command, "
		    "so look at your account's keys there yourself.");
	else {
		larch_warn(&f->fault, "Cannot log in.");
		hosts_shell_explain(&shell, &f->fault);
	}
	hosts_shell_close(&shell);
}

/* Anyone can give a key larch's application, so that alone proves nothing. */
static int
is_other(const struct fleet *fleet, const struct hosts_key *k)
{
	return fleet_key(fleet, k->fingerprint) == NULL;
}

static json_t *
key_json(const struct hosts_key *k)
{
	json_t *o = jsonout_pack("{s:I,s:s,s:s,s:b,s:b}",
	    "line", (json_int_t)k->number, "type", k->type,
	    "fingerprint", k->fingerprint, "authority", k->authority,
	    "claims_split", k->claims_split);

	jsonout_untrusted(o, "options", k->options);
	jsonout_untrusted(o, "comment", k->comment);
	return o;
}

static const char *
or_null(const char *text)
{
	return *text == '\0' ? NULL : text;
}

static void
print_json(const struct fleet *fleet, const struct finding *f)
{
	const struct hosts_authorized *a = &f->authorized;
	json_t *o = jsonout_pack("{}");
	json_t *others = jsonout_pack(f->listed ? "[]" : "n");
	size_t i;

	jsonout_untrusted(o, "host", f->where->name);
	jsonout_set(o, "recorded", f->logged_in ?
	    json_boolean(f->key != NULL) : json_null());
	jsonout_untrusted(o, "method", or_null(f->method));
	jsonout_untrusted(o, "fingerprint", or_null(f->fingerprint));
	jsonout_untrusted(o, "name", f->key == NULL ? NULL : f->key->name);
	for (i = 0; i < a->n && f->listed; i++) {
		if (is_other(fleet, &a->keys[i]))
			jsonout_append(others, key_json(&a->keys[i]));
	}
	jsonout_set(o, "other_keys", others);
	jsonout_set(o, "unreadable_lines",
	    json_integer((json_int_t)a->unreadable));
	jsonout_untrusted(o, "error", or_null(f->fault.text));
	jsonout_print(o, JSON_COMPACT);
}

static void
print_key(const struct hosts_key *k)
{
	printf("    %s %s ", k->fingerprint, k->type);
	format_put_column(k->comment, 0);
	if (k->authority)
		fputs(" [signs certificates]", stdout);
	else if (k->claims_split)
		fputs(" [looks like another device's split key]", stdout);
	putchar('\n');
}

static void
print_text(const struct fleet *fleet, const struct finding *f, int width)
{
	const struct hosts_authorized *a = &f->authorized;
	size_t i, others = 0;

	for (i = 0; i < a->n; i++)
		others += is_other(fleet, &a->keys[i]);
	format_put_column(f->where->name, width);
	printf("  %-12s  ", !f->logged_in ? "unknown" :
	    f->key != NULL ? "recorded" : "NOT RECORDED");
	if (f->listed)
		printf("%zu\n", others);
	else
		puts("unknown");
	if (f->logged_in && f->key == NULL)
		fleet_print("    Logs in by ", *f->fingerprint != '\0' ?
		    f->fingerprint : f->method);
	for (i = 0; i < a->n && f->listed; i++) {
		if (is_other(fleet, &a->keys[i]))
			print_key(&a->keys[i]);
	}
	if (a->unreadable > 0)
		printf("    Lines that hold no key that we can read: %zu\n",
		    a->unreadable);
	if (f->fault.text[0] != '\0')
		fleet_print("    ", f->fault.text);
}

static void
report(struct coverage *c, const struct hosts_table *table, int json)
{
	int width = fleet_name_width(table);
	size_t i;

	c->findings = xcalloc(table->n, sizeof(*c->findings));
	for (i = 0; i < table->n; i++)
		c->findings[i].where = &table->rows[i];
	hosts_runner_each(table->n, examine, c);
	if (!json)
		printf("%-*s  %-12s  %s\n", width, "HOST", "LOGINS",
		    "OTHER KEYS");
	for (i = 0; i < table->n; i++) {
		if (json)
			print_json(&c->fleet, &c->findings[i]);
		else
			print_text(&c->fleet, &c->findings[i], width);
		hosts_authorized_clear(&c->findings[i].authorized);
	}
	free(c->findings);
}

int
cli_coverage(struct cli *cli)
{
	struct hosts_table table = { 0 };
	struct hosts_list names = { 0 };
	struct coverage c;
	char **arg;
	int r;

	if ((r = fleet_open(&c.fleet, cli)) == 0) {
		for (arg = cli->args; *arg != NULL; arg++)
			hosts_list_add_new(&names, *arg);
		hosts_table_load(&table, &c.fleet.runner, names.n > 0 ?
		    &names : &c.fleet.config.names);
		if (table.n > 0)
			report(&c, &table, cli->option[OPT_JSON] != NULL);
		else
			larch_warn(&cli->notice, "%s names no host, other than "
			    "by patterns.", c.fleet.config.path);
	}
	hosts_table_clear(&table);
	hosts_list_clear(&names);
	fleet_close(&c.fleet);
	return r;
}

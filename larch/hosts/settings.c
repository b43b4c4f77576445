/* SPDX-License-Identifier: ISC */
/* Asks "ssh -G" what the configuration means. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "misc.h"
#include "xmalloc.h"

#include "larch/hosts/settings.h"

#define MAX_CAUSES	3

const char *
hosts_host_part(const char *destination)
{
	const char *at = strrchr(destination, '@');

	return at == NULL ? destination : at + 1;
}

void
hosts_settings_ask(struct hosts_settings *s, const struct hosts_runner *r,
    const char *config, const struct hosts_list *lines, const char *name)
{
	struct hosts_list argv = { 0 }, errors = { 0 };
	size_t i;

	memset(s, 0, sizeof(*s));
	s->name = xstrdup(name);
	s->destination = xstrdup(name);
	hosts_runner_ssh(&argv, config, lines);
	hosts_list_add(&argv, "-GT");
	hosts_list_add(&argv, "--");
	hosts_list_add(&argv, "%s", name);
	if (hosts_runner_run(r, &argv, &s->lines, &errors) != 0 ||
	    s->lines.n == 0) {
		hosts_list_clear(&s->lines);
		larch_warn(&s->fault, "\"ssh -G\" fails:");
		for (i = 0; i < errors.n && i < MAX_CAUSES; i++)
			larch_warn(&s->fault, "%s", errors.v[i]);
	}
	hosts_list_clear(&argv);
	hosts_list_clear(&errors);
}

void
hosts_settings_clear(struct hosts_settings *s)
{
	free(s->name);
	free(s->destination);
	hosts_list_clear(&s->lines);
	memset(s, 0, sizeof(*s));
}

struct loading {
	struct hosts_table *table;
	const struct hosts_runner *runner;
	const struct hosts_list *names;
};

static void
load_row(void *arg, size_t i)
{
	const struct loading *l = arg;
	const struct hosts_runner *r = l->runner;
	struct hosts_settings bare, *s = &l->table->rows[i];
	const char *name = l->names->v[i], *host = hosts_host_part(name);

	hosts_settings_ask(s, r, r->config, NULL, name);
	if (host == name || hosts_after(name, "ssh://") != NULL)
		return;
	hosts_settings_ask(&bare, r, r->config, NULL, host);
	if (hosts_same_account(s, &bare)) {
		free(s->destination);
		s->destination = xstrdup(host);
	}
	hosts_settings_clear(&bare);
}

void
hosts_table_load(struct hosts_table *t, const struct hosts_runner *r,
    const struct hosts_list *names)
{
	struct loading l = { t, r, names };
	size_t i, j;

	t->rows = xcalloc(names->n + 1, sizeof(*t->rows));
	hosts_runner_each(names->n, load_row, &l);
	for (i = t->n = 0; i < names->n; i++) {
		for (j = 0; j < t->n; j++) {
			if (hosts_same_destination(&t->rows[i], &t->rows[j]))
				break;
		}
		if (j < t->n)
			hosts_settings_clear(&t->rows[i]);
		else
			memmove(&t->rows[t->n++], &t->rows[i],
			    sizeof(*t->rows));
	}
}

void
hosts_table_clear(struct hosts_table *t)
{
	while (t->n > 0)
		hosts_settings_clear(&t->rows[--t->n]);
	free(t->rows);
	t->rows = NULL;
}

const char *
hosts_setting(const struct hosts_settings *s, const char *keyword)
{
	const char *rest;
	size_t i;

	for (i = 0; i < s->lines.n; i++) {
		if ((rest = hosts_after(s->lines.v[i], keyword)) != NULL &&
		    *rest == ' ')
			return rest + 1;
	}
	return "";
}

static int
agree(const struct hosts_settings *a, const struct hosts_settings *b,
    const char *keyword)
{
	return strcmp(hosts_setting(a, keyword),
	    hosts_setting(b, keyword)) == 0;
}

int
hosts_same_account(const struct hosts_settings *a,
    const struct hosts_settings *b)
{
	return a->lines.n > 0 && agree(a, b, "hostname") &&
	    agree(a, b, "port") && agree(a, b, "user");
}

int
hosts_same_destination(const struct hosts_settings *a,
    const struct hosts_settings *b)
{
	return strcasecmp(a->destination, b->destination) == 0 &&
	    hosts_same_account(a, b);
}

/* "ssh -G" expands nothing in these paths. Undo "~" and "%%", as we write. */
static int
is_path_of(const char *written, const char *path)
{
	char real[PATH_MAX], *expanded, *p;
	int same;

	if (tilde_expand(written, getuid(), &expanded) != 0)
		return 0;
	for (p = expanded; (p = strstr(p, "%%")) != NULL; p++)
		memmove(p, p + 1, strlen(p));
	same = realpath(expanded, real) != NULL && strcmp(real, path) == 0;
	free(expanded);
	return same;
}

int
hosts_key_rank(const struct hosts_settings *s, const char *path)
{
	const char *file;
	size_t i;
	int rank = 0;

	for (i = 0; i < s->lines.n; i++) {
		file = hosts_after(s->lines.v[i], "identityfile ");
		rank += file != NULL;
		if (file != NULL && is_path_of(file, path))
			return rank;
	}
	return 0;
}

/* SPDX-License-Identifier: ISC */
/* Adds and removes blocks of ssh_config, and has ssh check the result. */

#include "includes.h"

#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/hosts/config-edit.h"
#include "larch/hosts/config-file.h"

/*
 * At the top of the file no User line has been read yet. So if the command line
 * names no user, "Match user" sees the local one, and the list must have that.
 */
static char *
users_to_match(const struct hosts_settings *s)
{
	const char *user = hosts_setting(s, "user");
	const struct passwd *pw = getpwuid(getuid());
	char *list = xstrdup(user), *word;

	if (strchr(s->destination, '@') == NULL && pw != NULL &&
	    strcmp(pw->pw_name, user) != 0)
		xextendf(&list, ",", "%s", pw->pw_name);
	word = hosts_config_quote(list, 0);
	free(list);
	return word;
}

char *
hosts_block_text(const struct hosts_settings *s, const char *heading,
    const struct hosts_list *lines, const char *remark)
{
	char *text, *users = users_to_match(s);
	size_t i;

	xasprintf(&text, "# %s\nMatch originalhost %s user %s\n", heading,
	    hosts_host_part(s->destination), users);
	for (i = 0; i < lines->n; i++)
		xextendf(&text, "", "    %s\n", lines->v[i]);
	if (remark != NULL)
		xextendf(&text, "", "    # %s\n", remark);
	xextendf(&text, "", "Match all\n\n");
	free(users);
	return text;
}

/* Copies a block, and ends its lines as the file's first line ends. */
static char *
in_style_of(const char *file, const char *block)
{
	const char *end = strchr(file, '\n');
	int crlf = end != NULL && end > file && end[-1] == '\r';
	char *copy = xcalloc(2, strlen(block) + 1), *p = copy;

	for (; *block != '\0'; block++) {
		if (*block == '\n' && crlf)
			*p++ = '\r';
		*p++ = *block;
	}
	return copy;
}

int
hosts_block_present(const struct hosts_config *c, const char *text)
{
	struct larch_notice ignored = { "" };
	char *file, *block;
	int present;

	if (hosts_config_load(c, &file, &ignored) != 0)
		return 0;
	block = in_style_of(file, text);
	present = strstr(file, block) != NULL;
	free(block);
	free(file);
	return present;
}

void
hosts_edit_add(struct hosts_edit *e, const struct hosts_settings *where,
    const struct hosts_list *lines, char *text, struct larch_notice *fault)
{
	struct hosts_block *b;

	e->blocks = xrecallocarray(e->blocks, e->n, e->n + 1, sizeof(*b));
	b = &e->blocks[e->n++];
	b->where = where;
	b->text = text;
	b->fault = fault;
	hosts_list_extend(&b->lines, lines);
}

void
hosts_edit_clear(struct hosts_edit *e)
{
	while (e->n > 0) {
		hosts_list_clear(&e->blocks[--e->n].lines);
		free(e->blocks[e->n].text);
	}
	free(e->blocks);
	e->blocks = NULL;
}

/* A block that the file already holds is not added again. */
static char *
edited(const struct hosts_edit *e, const char *old)
{
	char *top = xstrdup(""), *rest = xstrdup(old), *block, *found;
	size_t i, len;

	for (i = 0; i < e->n; i++) {
		block = in_style_of(old, e->blocks[i].text);
		len = strlen(block);
		if (e->remove && (found = strstr(rest, block)) != NULL)
			memmove(found, found + len, strlen(found + len) + 1);
		else if (!e->remove && strstr(rest, block) == NULL)
			xextendf(&top, "", "%s", block);
		free(block);
	}
	xextendf(&top, "", "%s", rest);
	free(rest);
	return top;
}

/* Two versions of the file, which should differ by the blocks and no more. */
struct check {
	const struct hosts_edit *edit;
	const struct hosts_runner *runner;
	char *without, *with;
	struct hosts_list probes;	/* the destinations to ask about */
	char *wrong;			/* a flag for each */
};

static void
probe(void *arg, size_t i)
{
	const struct check *c = arg;
	const char *name = c->probes.v[i];
	const struct hosts_block *b;
	struct hosts_settings expected, found;
	struct hosts_list lines = { 0 };

	hosts_settings_ask(&found, c->runner, c->with, NULL, name);
	for (b = c->edit->blocks; b < c->edit->blocks + c->edit->n; b++) {
		if (strcmp(b->where->destination, name) == 0 ||
		    hosts_same_destination(b->where, &found) ||
		    (strchr(name, '@') != NULL &&
		    strcasecmp(hosts_host_part(name),
		    hosts_host_part(b->where->destination)) == 0 &&
		    hosts_same_account(b->where, &found)))
			hosts_list_extend(&lines, &b->lines);
	}
	hosts_settings_ask(&expected, c->runner, c->without, &lines, name);
	c->wrong[i] = !hosts_list_equal(&expected.lines, &found.lines) ||
	    (lines.n > 0 && found.lines.n == 0);
	hosts_settings_clear(&expected);
	hosts_settings_clear(&found);
	hosts_list_clear(&lines);
}

static char *
scratch_copy(const struct hosts_runner *r, const char *text)
{
	char *path = hosts_runner_file(r);
	FILE *f;

	if ((f = fopen(path, "w")) == NULL || fputs(text, f) == EOF ||
	    fclose(f) != 0)
		fatal("Cannot write %s: %s", path, strerror(errno));
	return path;
}

static int
check_edit(const struct hosts_edit *e, const struct hosts_config *config,
    const struct hosts_runner *r, const char *old, const char *text,
    struct larch_notice *notice)
{
	struct check c = { .edit = e, .runner = r };
	const char *name;
	size_t i;
	int result = 0;

	c.without = scratch_copy(r, e->remove ? text : old);
	c.with = scratch_copy(r, e->remove ? old : text);
	hosts_list_extend(&c.probes, &config->names);
	for (i = 0; i < e->n; i++) {
		name = e->blocks[i].where->destination;
		hosts_list_add_new(&c.probes, name);
		hosts_list_add_new(&c.probes, hosts_host_part(name));
	}
	c.wrong = xcalloc(c.probes.n + 1, 1);
	hosts_runner_each(c.probes.n, probe, &c);
	for (i = 0; i < c.probes.n && result == 0; i++) {
		if (c.wrong[i])
			result = larch_fail(notice, "%s was left as it is: "
			    "\"ssh -G %s\" shows that the edit would have an "
			    "effect that is not meant.", config->path,
			    c.probes.v[i]);
	}
	hosts_list_clear(&c.probes);
	free(c.wrong);
	free(c.without);
	free(c.with);
	return result;
}

static int
apply(const struct hosts_edit *e, const struct hosts_config *c,
    const struct hosts_runner *r, char **backup, struct larch_notice *notice)
{
	char *old, *text;
	int result = 0;

	if (hosts_config_load(c, &old, notice) != 0)
		return -1;
	text = edited(e, old);
	if (strcmp(text, old) != 0 &&
	    (result = check_edit(e, c, r, old, text, notice)) == 0)
		result = hosts_config_replace(c, old, text, backup, notice);
	free(text);
	free(old);
	return result;
}

void
hosts_edit_apply(const struct hosts_edit *e, const struct hosts_config *c,
    const struct hosts_runner *r, char **backup)
{
	struct larch_notice ignored = { "" };
	struct hosts_edit part = *e;
	size_t i;

	if (e->n == 0 || apply(e, c, r, backup, &ignored) == 0)
		return;
	/* Find out which blocks are at fault, and apply the others. */
	for (i = 0; i < e->n; i += part.n) {
		part.blocks = e->blocks + i;
		for (part.n = 1; i + part.n < e->n &&
		    part.blocks[part.n].fault == part.blocks->fault;)
			part.n++;
		(void)apply(&part, c, r, backup, part.blocks->fault);
	}
}

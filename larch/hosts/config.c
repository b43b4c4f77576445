/* SPDX-License-Identifier: ISC */
/* Finds the hosts that an ssh_config names. */

#include "includes.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "misc.h"
#include "pathnames.h"
#include "xmalloc.h"

#include "larch/hosts/config.h"
#include "util/printable.h"

#define MAX_DEPTH	16	/* of Include, as in ssh */
#define MAX_FILES	10000
#define NOT_IN_NAMES	"*?!, \"'`$\\;&<>|(){}#/"
#define NEEDS_QUOTES	" \t\"'\\#="

struct reading {
	struct hosts_config *config;
	struct larch_notice *notice;
	struct hosts_list files;	/* each is read once */
	struct hosts_list matched;	/* names from Match lines */
};

static int read_file(struct reading *, const char *, int);

int
hosts_config_is_concrete(const char *name)
{
	const char *at = strrchr(name, '@');

	return *name != '\0' && *name != '-' && *name != '@' &&
	    (at == NULL || (at[1] != '\0' && at[1] != '-')) &&
	    strpbrk(name, NOT_IN_NAMES) == NULL && printable_is(name);
}

char *
hosts_config_quote(const char *text, int has_tokens)
{
	char *word = xcalloc(2, strlen(text) + 2), *p = word;
	int quote = strpbrk(text, NEEDS_QUOTES) != NULL;

	if (quote)
		*p++ = '"';
	for (; *text != '\0'; text++) {
		if (*text == '"' || *text == '\\')
			*p++ = '\\';
		else if (*text == '%' && has_tokens)
			*p++ = '%';
		*p++ = *text;
	}
	if (quote)
		*p = '"';
	return word;
}

static void
add_name(struct hosts_list *names, const char *user, const char *host)
{
	char *name;

	if (!hosts_config_is_concrete(host) || strchr(host, '@') != NULL)
		return;
	if (user != NULL && hosts_config_is_concrete(user))
		xasprintf(&name, "%s@%s", user, host);
	else
		name = xstrdup(host);
	hosts_list_add_new(names, name);
	free(name);
}

/* Finds the argument of a criterion, as in "user x" or "user=x". */
static char *
criterion(char **words, int n, const char *name)
{
	size_t len = strlen(name);
	int i;

	for (i = 0; i < n; i++) {
		if (strncasecmp(words[i], name, len) != 0)
			continue;
		if (words[i][len] == '=')
			return words[i] + len + 1;
		if (words[i][len] == '\0' && i + 1 < n)
			return words[i + 1];
	}
	return NULL;
}

static void
read_match(struct hosts_list *names, char **words, int n)
{
	const char *host, *user = criterion(words, n, "user");
	char *hosts = criterion(words, n, "originalhost");

	while ((host = strsep(&hosts, ",")) != NULL)
		add_name(names, user, host);
}

static int
read_include(struct reading *r, const char *word, int depth)
{
	char *given, *pattern = NULL;
	glob_t found = { 0 };
	size_t i;
	int bad, result = 0;

	if (strchr(word, '%') != NULL ||
	    (given = dollar_expand(&bad, word)) == NULL)
		return 0;
	if (*given != '/' && *given != '~') {
		pattern = given;
		xasprintf(&given, "~/%s/%s", _PATH_SSH_USER_DIR, pattern);
		free(pattern);
	}
	if (tilde_expand(given, getuid(), &pattern) == 0) {
		hosts_list_add_new(&r->config->includes, pattern);
		free(pattern);
	}
	if (glob(given, GLOB_TILDE, NULL, &found) == 0) {
		for (i = 0; result == 0 && i < (size_t)found.gl_pathc; i++)
			result = read_file(r, found.gl_pathv[i], depth + 1);
	}
	globfree(&found);
	free(given);
	return result;
}

/* A line that makes no sense is left for "ssh -G" to complain of. */
static int
read_line(struct reading *r, char *line, int depth)
{
	char *keyword, **words;
	int i, n, result = 0;

	line[strcspn(line, "\r\n\f")] = '\0';
	line += strspn(line, " \t");
	if ((keyword = strdelim(&line)) == NULL || line == NULL ||
	    argv_split(line, &n, &words, 1) != 0)
		return 0;
	if (strcasecmp(keyword, "match") == 0)
		read_match(&r->matched, words, n);
	for (i = 0; i < n && result == 0; i++) {
		if (strcasecmp(keyword, "host") == 0)
			add_name(&r->config->names, NULL, words[i]);
		else if (strcasecmp(keyword, "include") == 0)
			result = read_include(r, words[i], depth);
	}
	argv_free(words, n);
	return result;
}

static int
has_byte_order_mark(const char *line)
{
	return hosts_after(line, "\xef\xbb\xbf") != NULL ||
	    hosts_after(line, "\xff\xfe") != NULL ||
	    hosts_after(line, "\xfe\xff") != NULL;
}

static int
read_file(struct reading *r, const char *path, int depth)
{
	char *line = NULL;
	size_t size = 0;
	int result = 0;
	FILE *f;

	if (hosts_list_has(&r->files, path))
		return 0;
	if (depth > MAX_DEPTH || r->files.n >= MAX_FILES)
		return larch_fail(r->notice, "Too many files are included on "
		    "the way to %s.", path);
	hosts_list_add(&r->files, "%s", path);
	if ((f = fopen(path, "r")) == NULL)
		return errno == ENOENT && depth > 0 ? 0 : larch_fail(r->notice,
		    "Cannot read %s: %s.", path, strerror(errno));
	while (result == 0 && getline(&line, &size, f) != -1) {
		if (has_byte_order_mark(line))
			result = larch_fail(r->notice, "%s has a byte order "
			    "mark, which ssh cannot read. Save it as UTF-8 "
			    "without one.", path);
		else
			result = read_line(r, line, depth);
	}
	if (result == 0 && depth == 0 && ferror(f))
		result = larch_fail(r->notice, "Cannot read %s: %s.", path,
		    strerror(errno));
	free(line);
	fclose(f);
	return result;
}

int
hosts_config_read(struct hosts_config *c, const char *path,
    struct larch_notice *notice)
{
	struct reading r = { .config = c, .notice = notice };
	size_t i;
	int result;

	memset(c, 0, sizeof(*c));
	c->path = path != NULL ? xstrdup(path) :
	    tilde_expand_filename("~/" _PATH_SSH_USER_CONFFILE, getuid());
	if (path == NULL && access(c->path, F_OK) == -1 && errno == ENOENT)
		return 0;
	result = read_file(&r, c->path, 0);
	/* These come last, so that a host goes by the name on its Host line. */
	for (i = 0; i < r.matched.n; i++)
		hosts_list_add_new(&c->names, r.matched.v[i]);
	hosts_list_clear(&r.matched);
	hosts_list_clear(&r.files);
	return result;
}

void
hosts_config_clear(struct hosts_config *c)
{
	free(c->path);
	c->path = NULL;
	hosts_list_clear(&c->names);
	hosts_list_clear(&c->includes);
}

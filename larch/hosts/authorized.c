/* SPDX-License-Identifier: ISC */
/* Reads and changes a host's .ssh/authorized_keys. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "authfile.h"
#include "digest.h"
#include "log.h"
#include "misc.h"
#include "sshkey.h"
#include "xmalloc.h"

#include "larch/hosts/authorized.h"

#define BLANKS		" \t"
#define MAX_LINES	50000

static const char read_script[] =
	"[ ! -e " HOSTS_AUTHORIZED " ] || cat " HOSTS_AUTHORIZED;

/* A script that has begun goes on to its end, even if the connection drops. */
static const char prologue[] =
	"trap '' HUP PIPE XFSZ\n"
	"trap '[ -z \"$copy\" ] || rm -f \"$copy\"' EXIT\n"
	"umask 077\n"
	"LC_ALL=C; export LC_ALL\n"
	"file=" HOSTS_AUTHORIZED " copy=\n";

/* It writes a copy first, so that a full disk leaves no half of a line. */
static const char add_script[] =
	"[ -d .ssh ] || mkdir .ssh || exit\n"
	"if [ -s \"$file\" ] && [ -n \"$(tail -c 1 \"$file\")\" ]; then\n"
	"	set -- '' \"$@\"\n"
	"fi\n"
	"copy=$file.$token\n"
	"printf '%s\\n' \"$@\" | if [ -e \"$file\" ]; then cat \"$file\" -\n"
	"else cat; fi >\"$copy\" || exit\n"
	"rm -f \"$copy\"\n"
	"lines=$(printf '%s\\n' \"$@\")\n"
	"printf '%s\\n' \"$lines\" >>\"$file\"\n";

/* It starts again if someone else changes the file meanwhile. */
static const char remove_script[] =
	"while [ -h \"$file\" ]; do\n"
	"	link=$(readlink \"$file\") || exit\n"
	"	case $link in\n"
	"	/*) file=$link ;;\n"
	"	*) file=${file%/*}/$link ;;\n"
	"	esac\n"
	"done\n"
	"[ -w \"$file\" ] || { echo 'The file is read-only.'; exit 1; }\n"
	"copy=$file.$token\n"
	"for try in 1 2 3 4 5; do\n"
	"	before=$(cat \"$file\") && cp -p \"$file\" \"$copy\" || exit\n"
	"	missing=$keep\n"
	"	while IFS= read -r line || [ -n \"$line\" ]; do\n"
	"		for old in \"$@\"; do\n"
	"			[ \"x$line\" != \"x$old\" ] || continue 2\n"
	"		done\n"
	"		[ \"x$line\" != \"x$keep\" ] || missing=\n"
	"		printf '%s\\n' \"$line\" || exit\n"
	"	done <\"$file\" >\"$copy\" || exit\n"
	"	[ -z \"$missing\" ] ||\n"
	"	    { echo 'The split key has gone.'; exit 1; }\n"
	"	[ \"x$before\" = \"x$(cat \"$file\")\" ] || continue\n"
	"	mv -f \"$copy\" \"$file\"\n"
	"	exit\n"
	"done\n"
	"echo 'The file keeps changing.'\n"
	"exit 1\n";

/* Looks for the option outside the quoted values of the others. */
static int
is_authority(const char *options)
{
	const size_t len = strlen("cert-authority");
	const char *p;
	int quoted = 0;

	for (p = options; *p != '\0'; p++) {
		if (!quoted && (p == options || p[-1] == ',') &&
		    strncasecmp(p, "cert-authority", len) == 0)
			return 1;
		if (p[0] == '\\' && p[1] == '"')
			p++;
		else if (*p == '"')
			quoted = !quoted;
	}
	return 0;
}

static void
add_key(struct hosts_authorized *a, const struct sshkey *key, size_t number,
    const char *line, const char *options, const char *comment)
{
	struct hosts_key *k;

	a->keys = xreallocarray(a->keys, a->n + 1, sizeof(*k));
	k = &a->keys[a->n++];
	k->number = number;
	k->line = xstrdup(line);
	k->options = xstrdup(options);
	k->comment = xstrdup(comment + strspn(comment, BLANKS));
	k->type = sshkey_ssh_name(key);
	if ((k->fingerprint = sshkey_fingerprint(key, SSH_DIGEST_SHA256,
	    SSH_FP_BASE64)) == NULL)
		fatal_f("out of memory");
	k->authority = is_authority(options);
	k->claims_split = sshkey_is_sk(key) && hosts_after(key->sk_application,
	    LARCH_APPLICATION_PREFIX) != NULL;
	k->is_token = sshkey_is_sk(key) && !k->claims_split;
}

/* As sshd does, it tries for a key first, and then for options before one. */
static void
parse_line(struct hosts_authorized *a, size_t number, const char *line)
{
	char *copy = xstrdup(line), *start = copy + strspn(copy, BLANKS), *p;
	struct sshkey *key = sshkey_new(KEY_UNSPEC);
	size_t len = strlen(start);
	int found = 0;

	if (key == NULL)
		fatal_f("out of memory");
	if (len > 0 && start[len - 1] == '\r')
		start[len - 1] = '\0';
	p = start;
	if (*start == '\0' || *start == '#')
		found = 1;
	else if ((found = sshkey_read(key, &p) == 0))
		add_key(a, key, number, line, "", p);
	else if (sshkey_advance_past_options(&p) == 0 && *p != '\0') {
		*p++ = '\0';
		p += strspn(p, BLANKS);
		if ((found = sshkey_read(key, &p) == 0))
			add_key(a, key, number, line, start, p);
	}
	a->unreadable += !found;
	sshkey_free(key);
	free(copy);
}

int
hosts_authorized_read(struct hosts_authorized *a, struct hosts_shell *s,
    struct larch_notice *notice)
{
	struct larch_notice cause = { "" };
	char *text, *rest, *line;
	size_t number = 0;

	if (hosts_shell_run(s, read_script, &text, &cause) != 0)
		return larch_fail(notice, "Cannot read %s: %s",
		    HOSTS_AUTHORIZED, cause.text);
	hosts_authorized_clear(a);
	for (rest = text; number < MAX_LINES &&
	    (line = strsep(&rest, "\n")) != NULL;)
		parse_line(a, ++number, line);
	free(text);
	if (rest != NULL)
		return larch_fail(notice, "%s has more than %d lines.",
		    HOSTS_AUTHORIZED, MAX_LINES);
	return 0;
}

void
hosts_authorized_clear(struct hosts_authorized *a)
{
	struct hosts_key *k;

	while (a->n > 0) {
		k = &a->keys[--a->n];
		free(k->line);
		free(k->options);
		free(k->comment);
		free(k->fingerprint);
	}
	free(a->keys);
	memset(a, 0, sizeof(*a));
}

static int
admits(const struct hosts_key *k, const char *fingerprint)
{
	return !k->authority && strcmp(k->fingerprint, fingerprint) == 0;
}

const struct hosts_key *
hosts_authorized_find(const struct hosts_authorized *a, const char *fingerprint)
{
	size_t i;

	for (i = 0; i < a->n; i++) {
		if (admits(&a->keys[i], fingerprint))
			return &a->keys[i];
	}
	return NULL;
}

/* Runs a script with the lines as its arguments, and reads the result. */
static int
change(struct hosts_authorized *a, struct hosts_shell *s, const char *body,
    const struct hosts_list *lines, const char *keep,
    struct larch_notice *notice)
{
	struct larch_notice cause = { "" };
	char *script, *word = hosts_shell_quote(keep);
	size_t i;
	int r;

	xasprintf(&script, "%stoken=%s keep=%s\nset --", prologue, s->token,
	    word);
	free(word);
	for (i = 0; i < lines->n; i++) {
		word = hosts_shell_quote(lines->v[i]);
		xextendf(&script, " ", "%s", word);
		free(word);
	}
	xextendf(&script, "\n", "%s", body);
	r = hosts_shell_run(s, script, NULL, &cause);
	free(script);
	if (r != 0)
		return larch_fail(notice, "Cannot change %s: %s",
		    HOSTS_AUTHORIZED, cause.text);
	return hosts_authorized_read(a, s, notice);
}

int
hosts_authorized_add(struct hosts_authorized *a, struct hosts_shell *s,
    const char *public, const char *fingerprint, const char *like,
    struct larch_notice *notice)
{
	struct hosts_list lines = { 0 };
	const struct hosts_key *k;
	char *line;
	size_t i;
	int r;

	for (i = 0; i < a->n; i++) {
		if (!admits(k = &a->keys[i], like))
			continue;
		xasprintf(&line, "%s%s%s", k->options,
		    *k->options == '\0' ? "" : " ", public);
		hosts_list_add_new(&lines, line);
		free(line);
	}
	if (lines.n == 0)
		hosts_list_add(&lines, "%s", public);
	if ((r = change(a, s, add_script, &lines, "", notice)) == 0 &&
	    hosts_authorized_find(a, fingerprint) == NULL)
		r = larch_fail(notice, "The new line did not stay in %s.",
		    HOSTS_AUTHORIZED);
	hosts_list_clear(&lines);
	return r;
}

int
hosts_authorized_remove(struct hosts_authorized *a, struct hosts_shell *s,
    const char *fingerprint, const char *keep, struct larch_notice *notice)
{
	const struct hosts_key *kept = NULL;
	struct hosts_list lines = { 0 };
	size_t i;
	int r = 0;

	if (keep != NULL && (kept = hosts_authorized_find(a, keep)) == NULL)
		return larch_fail(notice, "The split key is not in %s.",
		    HOSTS_AUTHORIZED);
	for (i = 0; i < a->n; i++) {
		if (admits(&a->keys[i], fingerprint))
			hosts_list_add_new(&lines, a->keys[i].line);
	}
	if (lines.n > 0 && (r = change(a, s, remove_script, &lines,
	    kept == NULL ? "" : kept->line, notice)) == 0 &&
	    hosts_authorized_find(a, fingerprint) != NULL)
		r = larch_fail(notice, "The key has come back into %s.",
		    HOSTS_AUTHORIZED);
	hosts_list_clear(&lines);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Learns how a login went from ssh's log. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include "misc.h"

#include "larch/hosts/runner.h"
#include "larch/hosts/transcript.h"

#define SK_ECDSA	"sk-ecdsa-sha2-nistp256@openssh.com"
#define MAX_COMPLAINTS	4

/* The key that ssh used last, which the next success is due to. */
struct candidate {
	char fingerprint[64];
	int certificate;
};

/* A file's name comes first in such a line, so take the last fingerprint. */
static void
note_key(struct candidate *c, const char *line)
{
	const char *p, *last = NULL;

	for (p = line; (p = strstr(p, " SHA256:")) != NULL; p++)
		last = p;
	memset(c, 0, sizeof(*c));
	if (last == NULL)
		return;
	snprintf(c->fingerprint, sizeof(c->fingerprint), "%.*s",
	    (int)strcspn(last + 1, " ,"), last + 1);
	for (p = last; p > line && p[-1] != ' ';)
		p--;
	c->certificate = strstr(p, "-cert-v") != NULL ||
	    strstr(p, "-CERT ") != NULL;
}

static void
note_success(struct hosts_transcript *t, const struct candidate *c,
    const char *line)
{
	const char *method = strstr(line, " using \"");

	if (method == NULL)
		return;
	method += strlen(" using \"");
	snprintf(t->method, sizeof(t->method), "%.*s",
	    (int)strcspn(method, "\""), method);
	if (strcmp(t->method, "publickey") == 0 ||
	    strcmp(t->method, "psipk") == 0) {
		hosts_list_add(&t->keys, "%s", c->fingerprint);
		t->certificate |= c->certificate;
	}
}

static void
read_line(struct hosts_transcript *t, struct candidate *c, const char *line)
{
	if (t->authenticated) {
		if (hosts_after(line, "exec request failed") != NULL ||
		    strstr(line, ": open failed: ") != NULL)
			t->no_command = 1;
	} else if (hosts_after(line, "debug1: kex_ext_info_client_parse: "
	    "server-sig-algs=<") != NULL)
		t->takes_sk = strstr(line, "<" SK_ECDSA) != NULL ||
		    strstr(line, "," SK_ECDSA) != NULL;
	else if (hosts_after(line, "debug1: psipk: authorized key: ") != NULL ||
	    hosts_after(line, "debug3: sign_and_send_pubkey: signing using ") !=
	    NULL)
		note_key(c, line);
	else if (hosts_after(line, "Authenticated using ") != NULL) {
		note_success(t, c, line);
		t->several_steps = 1;
	} else if (hosts_after(line, "Authenticated to ") != NULL) {
		note_success(t, c, line);
		t->authenticated = 1;
	} else if (strcmp(line,
	    "debug1: No more authentication methods to try.") == 0)
		t->denied = 1;
	else if (strcmp(line, "Host key verification failed.") == 0)
		t->unknown_host = 1;
}

void
hosts_transcript_read(struct hosts_transcript *t, const char *path)
{
	struct candidate c = { .certificate = 0 };
	size_t i;

	hosts_transcript_clear(t);
	hosts_runner_read(path, &t->lines);
	for (i = 0; i < t->lines.n; i++)
		read_line(t, &c, t->lines.v[i]);
}

void
hosts_transcript_clear(struct hosts_transcript *t)
{
	hosts_list_clear(&t->lines);
	hosts_list_clear(&t->keys);
	memset(t, 0, sizeof(*t));
}

int
hosts_transcript_proves(const struct hosts_transcript *t,
    const char *fingerprint)
{
	return t->authenticated && !t->certificate && t->keys.n == 1 &&
	    strcmp(t->keys.v[0], fingerprint) == 0;
}

int
hosts_transcript_refused(const struct hosts_transcript *t, const char *path)
{
	const char *line, *rest;
	size_t i;
	int tried = 0;

	for (i = 0; i < t->lines.n; i++) {
		line = t->lines.v[i];
		if (strstr(line, ": signing failed for ") != NULL ||
		    hosts_after(line, "debug2: no passphrase") != NULL ||
		    hosts_after(line, "debug2: bad passphrase") != NULL)
			return 0;
		/* The log spells bytes beyond ASCII in octal. */
		if (((rest = hosts_after(line,
		    "debug1: Offering public key: ")) != NULL ||
		    (rest = hosts_after(line,
		    "debug1: psipk: taking part with ")) != NULL ||
		    (rest = hosts_after(line,
		    "debug1: Trying private key: ")) != NULL) &&
		    strncmp(rest, path, MINIMUM(strlen(path),
		    strcspn(rest, "\\"))) == 0)
			tried = 1;
	}
	return tried && (t->denied || t->authenticated);
}

static int
is_complaint(const char *line)
{
	static const char *const chatter[] = {
		"debug", "OpenSSH_", "Authenticated ", "Transferred: ",
		"Bytes per second: ", "Pinned ", "Warning: Permanently added",
		"Killed by signal", "@", "** ", "  #"
	};
	size_t i;

	for (i = 0; i < sizeof(chatter) / sizeof(*chatter); i++) {
		if (hosts_after(line, chatter[i]) != NULL)
			return 0;
	}
	return *line != '\0';
}

void
hosts_transcript_explain(const struct hosts_transcript *t,
    struct larch_notice *notice)
{
	size_t i, left = 0;

	for (i = 0; i < t->lines.n; i++)
		left += is_complaint(t->lines.v[i]);
	for (i = 0; i < t->lines.n; i++) {
		if (is_complaint(t->lines.v[i]) && left-- <= MAX_COMPLAINTS)
			larch_warn(notice, "%.400s", t->lines.v[i]);
	}
}

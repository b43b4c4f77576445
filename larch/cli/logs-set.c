/* SPDX-License-Identifier: ISC */
/* ssh-larch logs set: moves the account to another list of logs. */

#include "includes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "ssherr.h"

#include "larch/cli/changing.h"
#include "larch/cli/handover.h"
#include "larch/cli/roster.h"

#define SCHEME	"https://"
#define BLANKS	" \t\r\n"
#define QUOTES	"\"'`<>(),;"

/* The logs that the arguments give. An address has no id until it is found. */
struct wanted {
	struct larch_logs logs;
	u_int invited;			/* positions, as a mask */
	u_char tokens[LARCH_MAX_LOGS][LARCH_TOKEN_LEN];
};

/* No piece of an invitation has these, though a full stop may end one. */
static int
is_address(const char *word, size_t len)
{
	size_t i;

	for (i = 0; i < len; i++) {
		if (word[i] == ':' || word[i] == '/' || (word[i] == '.' &&
		    isalnum((u_char)word[i + 1])))
			return 1;
	}
	return 0;
}

static int
bad_count(struct cli *cli)
{
	return larch_fail(&cli->notice, "An account has 1, 3 or 5 logs. Give "
	    "the address of each that stays, and an invitation from each new "
	    "one. Nothing was changed.");
}

/* A word that is no address may be part of a secret, so none is repeated. */
static int
take_address(struct cli *cli, struct wanted *w, const char *word, size_t len)
{
	char *url = w->logs.log[w->logs.count].url;
	int fits;

	while (len > 0 && strchr(QUOTES "/", word[len - 1]) != NULL)
		len--;
	if (len >= strlen(SCHEME) &&
	    strncasecmp(word, SCHEME, strlen(SCHEME)) == 0) {
		word += strlen(SCHEME);
		len -= strlen(SCHEME);
	}
	fits = len <= LARCH_MAX_URL - strlen(SCHEME);
	snprintf(url, LARCH_MAX_URL + 1, SCHEME "%.*s", fits ? (int)len : 0,
	    word);
	w->logs.count++;
	if (larch_url_valid(url) && strstr(url + strlen(SCHEME), "://") == NULL)
		return 0;
	return larch_fail(&cli->notice, "Log %u is neither an invitation nor "
	    "an address such as https://log.example.com. Nothing was changed.",
	    w->logs.count);
}

static int
bad_invitation(struct cli *cli, const struct wanted *w, int r)
{
	const char *why = "has a typo, or part of it is missing";

	if (r == SSH_ERR_NO_BUFFER_SPACE)
		return bad_count(cli);
	if (r == LARCH_E_OTHER_CODE)
		why = "is a recovery code, which is asked for and never an "
		    "argument";
	else if (r == LARCH_E_VERSION)
		why = "is from a later version of ssh-larch";
	else if (r == 0)
		why = "is an owner's, for a new device. Ask the log's operator "
		    "for one";
	return larch_fail(&cli->notice, "The invitation of log %u %s. Nothing "
	    "was changed.", w->logs.count + 1, why);
}

/* Takes words until they make an invitation, and moves the text past them. */
static int
take_invitation(struct cli *cli, struct wanted *w, char **text)
{
	struct larch_invitation found[LARCH_MAX_LOGS];
	char *end = *text, after;
	u_int i, count;
	int r;

	do {
		end += strspn(end, BLANKS);
		end += strcspn(end, BLANKS);
		after = *end;
		*end = '\0';
		r = larch_invitations_parse(*text, found,
		    LARCH_MAX_LOGS - w->logs.count, &count);
		*end = after;
		end += strspn(end, BLANKS);
	} while ((r == SSH_ERR_INVALID_FORMAT || r == LARCH_E_CHECKSUM) &&
	    *end != '\0' && !is_address(end, strcspn(end, BLANKS)));
	*text = end;
	for (i = 0; r == 0 && i < count &&
	    found[i].inviter == LARCH_INVITER_OPERATOR; i++) {
		memcpy(w->tokens[w->logs.count], found[i].token,
		    LARCH_TOKEN_LEN);
		w->invited |= 1u << w->logs.count;
		w->logs.log[w->logs.count++] = found[i].logs.log[0];
	}
	explicit_bzero(found, sizeof(found));
	return r == 0 && i == count ? 0 : bad_invitation(cli, w, r);
}

static int
parse_logs(struct cli *cli, struct wanted *w)
{
	char *text = cli->invitation;
	size_t len;

	while (text != NULL && *(text += strspn(text, BLANKS QUOTES)) != '\0') {
		len = strcspn(text, BLANKS);
		if (w->logs.count == LARCH_MAX_LOGS)
			return bad_count(cli);
		if (!is_address(text, len) &&
		    strncasecmp(text, "larch", strlen("larch")) == 0) {
			if (take_invitation(cli, w, &text) != 0)
				return -1;
		} else if (take_address(cli, w, text, len) != 0)
			return -1;
		else
			text += len;
	}
	return larch_logs_count_valid(w->logs.count) ? 0 : bad_count(cli);
}

/*
 * The lists that led to the session's epoch give an address its id, as do those
 * of an unfinished change. Others may have been signed with an old code.
 */
static int
identify(struct cli *cli, const struct larch_session *s, struct larch_log *log)
{
	const struct larch_epoch *e, *best = NULL;
	const struct larch_log *known, *found = NULL;

	for (e = s->survey.ledger.epochs; e != NULL; e = e->next) {
		if (!larch_session_trusts(s, e) &&
		    !larch_epoch_descends(s->epoch, e))
			continue;
		for (known = e->logs->log; known < e->logs->log +
		    e->logs->count; known++) {
			if (strcasecmp(known->url, log->url) != 0 ||
			    best == s->epoch || (best != NULL &&
			    e != s->epoch && larch_epoch_compare(e, best) < 0))
				continue;
			best = e;
			found = known;
		}
	}
	if (found == NULL)
		return larch_fail(&cli->notice, "The account has no log at %s. "
		    "For a new log, or a new address of an old one, give an "
		    "invitation from its operator. Nothing was changed.",
		    log->url);
	*log = *found;
	return 0;
}

static int
check_distinct(struct cli *cli, const struct larch_logs *logs)
{
	const struct larch_log *a, *b;

	for (a = logs->log; a < logs->log + logs->count; a++) {
		for (b = logs->log; b < a; b++) {
			if (memcmp(a->id, b->id, sizeof(a->id)) == 0 ||
			    strcasecmp(a->url, b->url) == 0)
				return larch_fail(&cli->notice, "The log at %s "
				    "is given twice. Nothing was changed.",
				    a->url);
		}
	}
	return 0;
}

/* The same logs in another order are no change, so they keep their places. */
static void
arrange(struct larch_change *c, const struct wanted *w)
{
	const struct larch_logs *old = c->session->epoch->logs;
	uint32_t i, at;
	int same = old->count == w->logs.count;

	for (i = 0; i < w->logs.count; i++)
		same &= larch_logs_find(old, w->logs.log[i].id) != -1;
	for (i = 0; i < w->logs.count; i++) {
		at = same ? (uint32_t)larch_logs_find(old, w->logs.log[i].id) :
		    i;
		c->code.logs.log[at] = w->logs.log[i];
		memcpy(c->tokens[at], w->tokens[i], LARCH_TOKEN_LEN);
		c->invited |= (w->invited >> i & 1) << at;
	}
}

static int
set_logs(struct cli *cli, struct larch_session *s, struct wanted *w)
{
	struct larch_change c;
	uint32_t i;
	int r;

	larch_session_warn(s, &cli->notice);
	cli_tell(&cli->notice);
	for (i = 0; i < w->logs.count; i++) {
		if (!(w->invited & 1u << i) &&
		    identify(cli, s, &w->logs.log[i]) != 0)
			return -1;
	}
	if (check_distinct(cli, &w->logs) != 0)
		return -1;
	larch_change_start(&c, s, &w->logs, 0);
	arrange(&c, w);
	r = changing_run(cli, &c, CHANGING_LOGS);
	larch_change_clear(&c);
	return r;
}

int
cli_logs_set(struct cli *cli)
{
	struct wanted w = { 0 };
	struct larch_session s;
	int r;

	if ((r = parse_logs(cli, &w)) == 0 && (r = handover_check(cli)) == 0) {
		if ((r = roster_open(&s, cli)) == 0)
			r = set_logs(cli, &s, &w);
		else if (s.unauthorized)
			larch_warn(&cli->notice, "If a change was interrupted, "
			    "try the code that you had before it.");
		larch_session_close(&s);
	}
	explicit_bzero(&w, sizeof(w));
	return r;
}

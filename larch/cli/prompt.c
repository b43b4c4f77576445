/* SPDX-License-Identifier: ISC */
/* Asks the user for secrets and for consent. */

#include "includes.h"

#include <fcntl.h>
#include <paths.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "atomicio.h"
#include "misc.h"
#include "ssherr.h"
#include "xmalloc.h"

#include "larch/base/error.h"
#include "larch/cli/prompt.h"
#include "util/printable.h"

#define PASTE_GAP_MS	200		/* between the lines of one paste */

struct input {
	char text[LARCH_MAX_PASTE + 1];
	size_t len;
	size_t taken;			/* bytes read, with those dropped */
};

struct kind {
	const char *prompt, *noun, *prefix, *other;
	int (*parse)(const char *, void *);
};

/* The invitations so far, and how many the user has said that there are. */
struct invitations {
	struct larch_invitation *array;
	u_int count, read, announced;
};

/* Does the result mean that more text could still make a code? */
static int
incomplete(int r)
{
	return r == SSH_ERR_INVALID_FORMAT || r == LARCH_E_CHECKSUM;
}

/* A parser takes a limited text, so a long one is tried in windows. */
static int
parse_windows(const char *text, void *code, int (*parse)(const char *, void *))
{
	char window[LARCH_MAX_CODE + 1];
	size_t at, len = strlen(text);
	int r, best = SSH_ERR_INVALID_FORMAT;

	for (at = 0; at < len && incomplete(best); at += LARCH_MAX_CODE / 2) {
		strlcpy(window, text + at, sizeof(window));
		if ((r = parse(window, code)) != SSH_ERR_INVALID_FORMAT)
			best = r;
	}
	explicit_bzero(window, sizeof(window));
	return best;
}

static int
recovery_in_window(const char *text, void *code)
{
	struct larch_watch_code other;
	int r = larch_recovery_parse(text, code);

	if (r == SSH_ERR_INVALID_FORMAT &&
	    larch_watch_code_parse(text, &other) == 0)
		r = LARCH_E_REFUSED;
	explicit_bzero(&other, sizeof(other));
	return r;
}

static int
parse_recovery(const char *text, void *code)
{
	return parse_windows(text, code, recovery_in_window);
}

static int
watch_code_in_window(const char *text, void *code)
{
	return larch_watch_code_parse(text, code);
}

static int
parse_watch_code(const char *text, void *code)
{
	return parse_windows(text, code, watch_code_in_window);
}

/* Reads invitations into the places after the first "count". */
static int
parse_invitations(const char *text, void *arg)
{
	struct invitations *set = arg;

	return larch_invitations_parse(text, set->array + set->count,
	    LARCH_MAX_LOGS - set->count, &set->read);
}

/* The first answer on a terminal may say how many invitations will follow. */
static int
parse_count_or_invitations(const char *text, void *arg)
{
	struct invitations *set = arg;

	if (strcmp(text, "3\n") != 0 && strcmp(text, "5\n") != 0)
		return parse_invitations(text, arg);
	set->announced = *text - '0';
	return 0;
}

static const struct kind recovery = {
	"Recovery code: ", "recovery code", "larch-recovery-", "an invitation",
	parse_recovery
};
static const struct kind watch_code = {
	"Watch code: ", "watch code", "larch-watch-", "a recovery code",
	parse_watch_code
};
static const struct kind invitation = {
	"Invitation: ", "invitation", "larch-invite-", "a recovery code",
	parse_invitations
};

/* A signal handler needs these to turn the echo back on. */
static int terminal = -1;
static struct termios terminal_modes;

static int
explain(struct cli *cli, const struct kind *w, int r)
{
	struct larch_notice *notice = &cli->notice;

	switch (r) {
	case 0:
		return 0;
	case LARCH_E_CHECKSUM:
		return larch_fail(notice, "The %s has a typo, or part of it is "
		    "missing: its checksum is wrong. Check each character; "
		    "spacing and case do not matter. Nothing was sent to the "
		    "log.", w->noun);
	case LARCH_E_OTHER_CODE:
		return larch_fail(notice, "That is %s. Give the %s, which "
		    "begins with \"%s\".", w->other, w->noun, w->prefix);
	case LARCH_E_REFUSED:
		return larch_fail(notice, "That is a watch code, which serves "
		    "only \"ssh-larch watch\". Give the %s, which begins with "
		    "\"%s\".", w->noun, w->prefix);
	case SSH_ERR_NO_BUFFER_SPACE:
		return larch_fail(notice, "That is too many invitations. An "
		    "account has 1, 3 or 5 logs.");
	case LARCH_E_VERSION:
		return larch_fail(notice, "The %s is from a later version. "
		    "Upgrade ssh-larch.", w->noun);
	default:
		return larch_fail(notice, "The %s is missing, or has a typo at "
		    "its start: it begins with \"%s\".", w->noun, w->prefix);
	}
}

/*
 * Appends one line, or all the input, and returns how many bytes it read.
 * It drops NULs, which turns a code saved as UTF-16 into ASCII.
 */
static size_t
append(struct input *in, int fd, int one_line)
{
	size_t before = in->taken;
	char c = 0;

	while (in->taken < LARCH_MAX_PASTE && !(one_line && c == '\n') &&
	    atomicio(read, fd, &c, 1) == 1) {
		in->taken++;
		if (c != '\0')
			in->text[in->len++] = c;
	}
	return in->taken - before;
}

static int
open_terminal(void)
{
	if (terminal == -1)
		terminal = isatty(STDIN_FILENO) ? STDIN_FILENO :
		    open(_PATH_TTY, O_RDWR | O_CLOEXEC);
	return terminal != -1;
}

/* After "</dev/tty" the terminal is open for reading only. */
static void
say(const char *text)
{
	if (atomicio(vwrite, terminal, (char *)text, strlen(text)) == 0)
		fputs(text, stderr);
}

static void
restore_terminal(int sig)
{
	tcsetattr(terminal, TCSAFLUSH, &terminal_modes);
	if (sig != 0) {
		signal(sig, SIG_DFL);
		raise(sig);
	}
}

static void
catch_signals(void (*handler)(int))
{
	signal(SIGINT, handler);
	signal(SIGQUIT, handler);
	signal(SIGTERM, handler);
}

static int
still_pasting(void)
{
	struct pollfd typed = { .fd = terminal, .events = POLLIN };

	return poll(&typed, 1, PASTE_GAP_MS) == 1 && (typed.revents & POLLIN);
}

/*
 * readpassphrase() would discard all but the first line of a paste. This reads
 * the whole paste, so that none of it is left for the shell to run.
 */
static int
ask_terminal(const struct kind *kind, struct input *in, void *code)
{
	struct termios quiet = terminal_modes;
	size_t n, line;
	int r;

	catch_signals(restore_terminal);
	quiet.c_lflag &= ~ECHO;
	tcsetattr(terminal, TCSANOW, &quiet);
	say(kind->prompt);
	for (;;) {
		n = line = append(in, terminal, 1);
		while (line != 0 && still_pasting())
			n += line = append(in, terminal, 1);
		if (!incomplete(r = kind->parse(in->text, code)) || n <= 1)
			break;
		say("\nThat is incomplete or has a typo. Type the rest, or "
		    "press Enter to stop: ");
	}
	say("\n");
	restore_terminal(0);
	catch_signals(SIG_DFL);
	return r;
}

/* "typed" is for a terminal, and "piped" for standard input if that has any. */
static int
ask(const struct kind *piped, const struct kind *typed, void *code)
{
	struct input *in = xcalloc(1, sizeof(*in));
	int r = SSH_ERR_INVALID_FORMAT;

	if (!isatty(STDIN_FILENO) && append(in, STDIN_FILENO, 0) != 0)
		r = piped->parse(in->text, code);
	else if (open_terminal() && tcgetattr(terminal, &terminal_modes) == 0)
		r = ask_terminal(typed, in, code);
	freezero(in, sizeof(*in));
	return r;
}

int
prompt_recovery(struct cli *cli, struct larch_recovery *code)
{
	return explain(cli, &recovery, ask(&recovery, &recovery, code));
}

int
prompt_watch_code(struct cli *cli, struct larch_watch_code *code)
{
	return explain(cli, &watch_code, ask(&watch_code, &watch_code, code));
}

static int
ask_invitations(struct invitations *set)
{
	struct kind typed = invitation;
	char prompt[48];
	int r;

	typed.prompt = "For several logs, paste all their invitations at once, "
	    "or first type 3 or 5.\nInvitation: ";
	typed.parse = parse_count_or_invitations;
	while ((r = ask(&invitation, &typed, set)) == 0 &&
	    set->count + set->read < set->announced) {
		set->count += set->read;
		snprintf(prompt, sizeof(prompt), "Invitation %u of %u: ",
		    set->count + 1, set->announced);
		typed.prompt = prompt;
		typed.parse = parse_invitations;
	}
	return r;
}

int
prompt_invitations(struct cli *cli,
    struct larch_invitation array[LARCH_MAX_LOGS], u_int *count)
{
	struct invitations set = { .array = array };
	int r = cli->invitation == NULL ? ask_invitations(&set) :
	    parse_invitations(cli->invitation, &set);

	*count = set.count + set.read;
	if (r == LARCH_E_CHECKSUM && *count != 0)
		larch_warn(&cli->notice, "Look at invitation %u.", *count + 1);
	return explain(cli, &invitation, r);
}

static int
has_askpass(void)
{
	const char *require = getenv("SSH_ASKPASS_REQUIRE");

	if (require != NULL && strcasecmp(require, "force") == 0)
		return 1;
	return getenv("SSH_ASKPASS") != NULL &&
	    (require == NULL || strcasecmp(require, "never") != 0) &&
	    (getenv("DISPLAY") != NULL || getenv("WAYLAND_DISPLAY") != NULL);
}

static void
wipe(char *text)
{
	if (text != NULL)
		freezero(text, strlen(text));
}

char *
prompt_passphrase(struct cli *cli)
{
	int flags = RP_ALLOW_EOF | (isatty(STDIN_FILENO) ? RP_ALLOW_STDIN : 0);
	char *first, *second;
	int same;

	if (cli->option[OPT_PASSPHRASE] != NULL)
		return xstrdup(cli->option[OPT_PASSPHRASE]);
	/* Standard input is left alone: it may feed the caller's loop. */
	if (!open_terminal() && !has_askpass()) {
		fputs("There is no terminal to ask on, so the key gets no "
		    "passphrase. \"ssh-keygen -p\" adds one.\n", stderr);
		return xstrdup("");
	}
	while ((first = read_passphrase("Enter passphrase (empty for no "
	    "passphrase): ", flags)) != NULL && (second = read_passphrase(
	    "Enter same passphrase again: ", flags)) != NULL) {
		same = strcmp(first, second) == 0;
		wipe(second);
		if (same)
			return first;
		wipe(first);
		fputs("Passphrases do not match. Try again.\n", stderr);
	}
	wipe(first);
	larch_warn(&cli->notice, "The question for a passphrase got no answer, "
	    "so no key was made. For a key with no passphrase, add -N ''.");
	return NULL;
}

char *
prompt_passphrase_of(const char *path)
{
	int flags = RP_ALLOW_EOF | (isatty(STDIN_FILENO) ? RP_ALLOW_STDIN : 0);
	char *safe, *question, *passphrase;

	if (!prompt_possible() && !has_askpass())
		return NULL;
	safe = printable_copy(path);
	xasprintf(&question, "Enter passphrase for %s: ", safe);
	passphrase = read_passphrase(question, flags);
	free(question);
	free(safe);
	return passphrase;
}

/* A terminal that does not control this process has no foreground. */
int
prompt_possible(void)
{
	pid_t foreground;

	return open_terminal() && ((foreground = tcgetpgrp(terminal)) == -1 ||
	    foreground == getpgrp());
}

/* Half an answer is dropped, so that the shell does not get it. */
static int
answered_within(int seconds)
{
	struct pollfd typed = { .fd = terminal, .events = POLLIN };

	if (poll(&typed, 1, seconds * 1000) == 1)
		return 1;
	tcflush(terminal, TCIFLUSH);
	say("\nNo answer came, which means no.\n");
	return 0;
}

int
prompt_agreed(const char *question)
{
	return prompt_agreed_within(question, 0);
}

/* With 0 seconds it waits for as long as it takes. */
int
prompt_agreed_within(const char *question, int seconds)
{
	struct input *in;
	int agreed;

	if (!prompt_possible())
		return 0;
	fflush(stdout);
	say(question);
	say(" (yes/no) ");
	if (seconds != 0 && !answered_within(seconds))
		return 0;
	in = xcalloc(1, sizeof(*in));
	append(in, terminal, 1);
	agreed = strcasecmp(in->text, "yes\n") == 0 ||
	    strcasecmp(in->text, "y\n") == 0;
	freezero(in, sizeof(*in));
	return agreed;
}

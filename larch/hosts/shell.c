/* SPDX-License-Identifier: ISC */
/* A fresh connection to a host, with sh at its far end. */

#include "includes.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "misc.h"
#include "sshbuf.h"
#include "ssherr.h"
#include "xmalloc.h"

#include "larch/device/clock.h"
#include "larch/hosts/config.h"
#include "larch/hosts/shell.h"

#define MAX_OUTPUT	(8 * 1024 * 1024)
#define PATIENCE	6	/* times larch_timeout() */
#define TICK_MS		500
#define GOODBYE_TICK_MS	5
#define MARK_SIZE	32

static const char *const fixed_lines[] = {
	"ControlPath none", "ControlMaster no", "ControlPersist no",
	"ClearAllForwardings yes", "ForwardAgent no", "ForwardX11 no",
	"Tunnel no", "RequestTTY no", "RemoteCommand none",
	"SessionType default", "StdinNull no", "ForkAfterAuthentication no",
	"PermitLocalCommand no", "AddKeysToAgent no", "VisualHostKey no",
	"FingerprintHash sha256", "LogVerbose none",
	/* Unlike -v, this is not handed on to the ssh of a jump host. */
	"LogLevel DEBUG3"
};

char *
hosts_shell_quote(const char *text)
{
	char *word = xcalloc(4, strlen(text) + 1), *p = word;

	*p++ = '\'';
	for (; *text != '\0'; text++) {
		if (*text == '\'')
			p = stpcpy(p, "'\\'");
		*p++ = *text;
	}
	*p = '\'';
	return word;
}

/* A file that is missing needs no copy. */
static int
copy_file(const char *from, const char *to, const char *suffix)
{
	struct sshbuf *b = NULL;
	char *source, *target;
	int r;

	xasprintf(&source, "%s%s", from, suffix);
	xasprintf(&target, "%s%s", to, suffix);
	if ((r = sshbuf_load_file(source, &b)) == 0)
		r = sshbuf_write_file(target, b);
	else if (r == SSH_ERR_SYSTEM_ERROR && errno == ENOENT)
		r = 0;
	sshbuf_free(b);
	free(source);
	free(target);
	return r;
}

/*
 * A pin that a trial earned could shut out the old key, before the
 * configuration names the new one. So a trial works on a copy of the pins.
 */
static void
add_trial_lines(struct hosts_list *lines, const struct hosts_runner *r,
    const struct hosts_settings *settings)
{
	const char *pins = hosts_setting(settings, "psipkknownhostsfile");
	char *copy, *word;

	hosts_list_add(lines, "UpdateHostKeys no");
	if (*pins == '\0' || strcasecmp(pins, "none") == 0)
		return;
	copy = hosts_runner_file(r);
	if (copy_file(pins, copy, "") == 0) {
		(void)copy_file(pins, copy, ".keys");
		word = hosts_config_quote(copy, 1);
		hosts_list_add(lines, "PsipkKnownHostsFile %s", word);
		free(word);
	}
	free(copy);
}

/* Returns 1 if the connection is still open, and 0 at its end. */
static int
take_input(struct hosts_shell *s, struct sshbuf *in)
{
	char chunk[16384];
	ssize_t n = read(s->fd, chunk, sizeof(chunk));

	if (n == -1)
		return errno == EINTR || errno == EAGAIN;
	return n > 0 && sshbuf_len(in) + n <= MAX_OUTPUT &&
	    sshbuf_put(in, chunk, n) == 0;
}

/* Sends the text, and reads until the mark has come. Returns 0 if it has. */
static int
converse(struct hosts_shell *s, const char *text, const char *mark,
    struct sshbuf *in, size_t *offset)
{
	int64_t deadline = larch_deadline_ms(PATIENCE * larch_timeout());
	struct pollfd p = { .fd = s->fd };
	size_t left = strlen(text), searched = 0;
	ssize_t n;

	while (sshbuf_find(in, searched, mark, strlen(mark), offset) != 0) {
		searched = sshbuf_len(in) - MINIMUM(sshbuf_len(in), MARK_SIZE);
		/* The time that the user takes to type is not the host's. */
		if (hosts_runner_asking(s->runner))
			deadline = larch_deadline_ms(PATIENCE *
			    larch_timeout());
		if ((s->silent = larch_now_ms() > deadline))
			return -1;
		p.events = POLLIN | (left > 0 ? POLLOUT : 0);
		if (poll(&p, 1, TICK_MS) <= 0)
			continue;
		if ((p.revents & POLLOUT) &&
		    (n = write(s->fd, text, left)) > 0) {
			text += n;
			left -= n;
		} else if ((p.revents & POLLOUT) && errno != EAGAIN &&
		    errno != EINTR)
			left = 0;
		if ((p.revents & ~POLLOUT) && !take_input(s, in))
			return -1;
	}
	return 0;
}

/* Leaves the process to be reaped. */
static int
has_ended(pid_t pid)
{
	siginfo_t info;

	memset(&info, 0, sizeof(info));
	return pid == -1 ||
	    waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == -1 ||
	    info.si_pid != 0;
}

/* Lets ssh end by itself if it will, and returns its exit status. */
static int
hang_up(struct hosts_shell *s)
{
	int64_t deadline = larch_deadline_ms(s->silent ? 0 : larch_timeout());
	char chunk[16384];
	int status;

	if (s->fd == -1)
		return 255;
	shutdown(s->fd, SHUT_WR);
	while (!has_ended(s->pid) && larch_now_ms() < deadline) {
		if (read(s->fd, chunk, sizeof(chunk)) <= 0)
			larch_sleep_ms(GOODBYE_TICK_MS);
	}
	if (!has_ended(s->pid))
		kill(s->pid, SIGTERM);
	close(s->fd);
	s->fd = -1;
	status = hosts_runner_reap(s->pid);
	hosts_transcript_read(&s->login, s->log);
	return status;
}

/*
 * The host sends the script's output and "0" or "1", between two marks. Each
 * is printed in two pieces, so a host that echoes its input cannot produce it.
 */
static int
exchange(struct hosts_shell *s, const char *script, char **output, int *failed)
{
	struct sshbuf *in = sshbuf_new();
	char *text, begin[MARK_SIZE], end[MARK_SIZE];
	size_t from, to;
	int r = -1;

	if (in == NULL)
		fatal_f("out of memory");
	snprintf(begin, sizeof(begin), "%s-begin\n", s->token);
	snprintf(end, sizeof(end), "%s-end\n", s->token);
	xasprintf(&text, "{ printf '%%s-%%s\\n' %s begin\n(\n%s\n) </dev/null "
	    "2>&1 && printf 0 || printf 1\nprintf '%%s-%%s\\n' %s end; }\n",
	    s->token, script, s->token);
	if (converse(s, text, end, in, &to) == 0 &&
	    sshbuf_find(in, 0, begin, strlen(begin), &from) == 0 &&
	    (from += strlen(begin)) < to--) {
		*failed = sshbuf_ptr(in)[to] != '0';
		xasprintf(output, "%.*s", (int)(to - from),
		    (const char *)sshbuf_ptr(in) + from);
		if (strlen(*output) != to - from) {
			free(*output);
			*output = xstrdup("The file has a NUL byte.");
			*failed = 1;
		}
		r = 0;
	}
	free(text);
	sshbuf_free(in);
	return r;
}

static void
start_ssh(struct hosts_shell *s, const struct hosts_list *lines,
    const char *destination)
{
	struct hosts_list argv = { 0 };
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == -1)
		fatal_f("socketpair: %s", strerror(errno));
	(void)fcntl(pair[0], F_SETFD, FD_CLOEXEC);
	(void)fcntl(pair[1], F_SETFD, FD_CLOEXEC);
	hosts_runner_ssh(&argv, s->runner->config, lines);
	hosts_list_add(&argv, "-E%s", s->log);
	hosts_list_add(&argv, "--");
	hosts_list_add(&argv, "%s", destination);
	hosts_list_add(&argv, "sh");
	s->pid = hosts_runner_spawn(s->runner, &argv, pair[1], s->errors);
	close(pair[1]);
	s->fd = pair[0];
	(void)set_nonblock(s->fd);
	hosts_list_clear(&argv);
}

void
hosts_shell_open(struct hosts_shell *s, const struct hosts_runner *r,
    const struct hosts_settings *settings, const struct hosts_list *first,
    enum hosts_shell_use use)
{
	struct hosts_list lines = { 0 };
	char *output;
	size_t i;
	int failed, status;

	memset(s, 0, sizeof(*s));
	s->runner = r;
	s->log = hosts_runner_file(r);
	s->errors = hosts_runner_file(r);
	snprintf(s->token, sizeof(s->token), "%08x%08x", arc4random(),
	    arc4random());
	hosts_list_extend(&lines, first);
	for (i = 0; i < sizeof(fixed_lines) / sizeof(*fixed_lines); i++)
		hosts_list_add(&lines, "%s", fixed_lines[i]);
	if (use == HOSTS_SHELL_TRIAL)
		add_trial_lines(&lines, r, settings);
	start_ssh(s, &lines, settings->destination);
	hosts_list_clear(&lines);
	if (exchange(s, ":", &output, &failed) == 0) {
		free(output);
		hosts_transcript_read(&s->login, s->log);
		s->state = HOSTS_SHELL_READY;
		return;
	}
	/* Status 255 is ssh's own. Any other is that of the host's command. */
	status = hang_up(s);
	if (s->login.authenticated && !s->silent &&
	    (status != 255 || s->login.no_command))
		s->state = HOSTS_SHELL_BARRED;
}

void
hosts_shell_close(struct hosts_shell *s)
{
	(void)hang_up(s);
	hosts_transcript_clear(&s->login);
	unlink(s->log);
	unlink(s->errors);
	free(s->log);
	free(s->errors);
}

void
hosts_shell_explain(const struct hosts_shell *s, struct larch_notice *notice)
{
	struct hosts_list errors = { 0 };

	if (s->silent) {
		larch_warn(notice, "The host gave no answer in %d seconds.",
		    PATIENCE * larch_timeout());
		return;
	}
	/* A jump host's ssh complains there. */
	hosts_runner_read(s->errors, &errors);
	if (errors.n > 0)
		larch_warn(notice, "%.400s", errors.v[errors.n - 1]);
	hosts_list_clear(&errors);
	hosts_transcript_explain(&s->login, notice);
}

int
hosts_shell_run(struct hosts_shell *s, const char *script, char **output,
    struct larch_notice *notice)
{
	char *text;
	int failed;

	if (s->state != HOSTS_SHELL_READY ||
	    exchange(s, script, &text, &failed) != 0) {
		(void)hang_up(s);
		s->state = HOSTS_SHELL_FAILED;
		larch_warn(notice, "The connection was lost.");
		hosts_shell_explain(s, notice);
		return -1;
	}
	if (failed)
		larch_warn(notice, "%.*s", (int)MINIMUM(strcspn(text, "\n"),
		    400), text);
	if (failed || output == NULL)
		free(text);
	else
		*output = text;
	return failed ? -1 : 0;
}

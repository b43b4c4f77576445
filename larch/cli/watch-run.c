/* SPDX-License-Identifier: ISC */
/* Runs a command or the desktop's notifier for one event. */

#include "includes.h"

#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#ifdef HAVE_PATHS_H
#include <paths.h>
#endif
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "misc.h"
#include "xmalloc.h"

#include "larch/cli/watch-run.h"
#include "larch/device/clock.h"

#define PATIENCE	30	/* seconds */
#define TICK_MS		5
#define NOT_RUN		127

/* Its output goes to standard error, so as not to mix with the events. */
static void
become(const char *const *argv, int input, const struct watch_event *event)
{
	if (setpgid(0, 0) == -1 || dup2(input, STDIN_FILENO) == -1 ||
	    dup2(STDERR_FILENO, STDOUT_FILENO) == -1 ||
	    setenv("LARCH_EVENT", event->kind, 1) == -1 ||
	    setenv("LARCH_MESSAGE", event->message, 1) == -1)
		_exit(NOT_RUN);
	closefrom(STDERR_FILENO + 1);
	signal(SIGPIPE, SIG_DFL);
	execvp(argv[0], (char *const *)argv);
	_exit(NOT_RUN);
}

/* Writes what the pipe takes now, and closes it when no more will go. */
static void
feed(int *fd, const char **text)
{
	ssize_t n;

	if (*fd == -1)
		return;
	if ((n = write(*fd, *text, strlen(*text))) > 0)
		*text += n;
	if (**text == '\0' || (n == -1 && errno != EAGAIN && errno != EINTR)) {
		close(*fd);
		*fd = -1;
	}
}

/* Closes the pipe. Returns the status of wait(2), or -1 if time ran out. */
static int
attend(pid_t pid, int fd, const char *text)
{
	int64_t deadline = larch_deadline_ms(PATIENCE);
	int status = -1;

	set_nonblock(fd);
	for (feed(&fd, &text); waitpid(pid, &status, WNOHANG) == 0;
	    feed(&fd, &text)) {
		if (larch_now_ms() >= deadline) {
			kill(-pid, SIGKILL);
			kill(pid, SIGKILL);
			waitpid(pid, NULL, 0);
			break;
		}
		larch_sleep_ms(TICK_MS);
	}
	larch_file_close(fd);
	return status;
}

static int
run(const char *what, const char *const *argv, const struct watch_event *event,
    struct larch_notice *notice)
{
	int fds[2] = { -1, -1 }, status;
	char *line;
	pid_t pid;

	if (pipe(fds) == -1 || (pid = fork()) == -1) {
		larch_file_close(fds[0]);
		larch_file_close(fds[1]);
		return larch_fail(notice, "%s cannot be started: %s.", what,
		    strerror(errno));
	}
	if (pid == 0)
		become(argv, fds[0], event);
	close(fds[0]);
	xasprintf(&line, "%s\n", event->json);
	status = attend(pid, fds[1], line);
	free(line);
	if (status == -1)
		return larch_fail(notice, "%s did not finish in %d seconds.",
		    what, PATIENCE);
	if (!WIFEXITED(status))
		return larch_fail(notice, "%s was killed by signal %d.", what,
		    WTERMSIG(status));
	if (WEXITSTATUS(status) == NOT_RUN)
		return larch_fail(notice, "%s was not found. Install it, or "
		    "check $PATH.", what);
	return WEXITSTATUS(status) == 0 ? 0 : larch_fail(notice,
	    "%s failed with status %d.", what, WEXITSTATUS(status));
}

int
watch_run_command(const char *command, const struct watch_event *event,
    struct larch_notice *notice)
{
	const char *const argv[] = { _PATH_BSHELL, "-c", command, NULL };

	return run("The command of --exec", argv, event, notice);
}

#ifdef __APPLE__
static int
notify(const char *title, const struct watch_event *event,
    struct larch_notice *notice)
{
	const char *const argv[] = {
		"osascript", "-e", "on run argv", "-e", "display notification "
		"(item 2 of argv) with title (item 1 of argv)", "-e", "end run",
		"--", title, event->message, NULL
	};

	return run("osascript", argv, event, notice);
}
#else
/* notify-send expands backslashes, and the desktop then reads markup. */
static char *
escape(const char *text)
{
	char *out = xstrdup("");

	for (; *text != '\0'; text++) {
		if (*text == '&')
			xextendf(&out, "", "&amp;");
		else if (*text == '<')
			xextendf(&out, "", "&lt;");
		else if (*text == '>')
			xextendf(&out, "", "&gt;");
		else if (*text == '\\')
			xextendf(&out, "", "\\\\");
		else
			xextendf(&out, "", "%c", *text);
	}
	return out;
}

static int
notify(const char *title, const struct watch_event *event,
    struct larch_notice *notice)
{
	char *body = escape(event->message);
	const char *const argv[] = {
		"notify-send", "--app-name=ssh-larch",
		event->is_alarm ? "--urgency=critical" : "--urgency=normal",
		"--", title, body, NULL
	};
	int r = run("notify-send", argv, event, notice);

	free(body);
	return r;
}
#endif

int
watch_run_notifier(const struct watch_event *event, struct larch_notice *notice)
{
	return notify(event->is_alarm ? "ssh-larch: ALARM" : "ssh-larch", event,
	    notice);
}

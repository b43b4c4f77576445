/* SPDX-License-Identifier: ISC */
/* Both ends of the upkeep that follows a login. */

#include "includes.h"

#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#ifdef HAVE_PATHS_H
#include <paths.h>
#endif
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "larch/device/alarm.h"
#include "larch/device/alert.h"
#include "larch/scheme/quorum/device/detach.h"
#include "larch/scheme/quorum/device/refill.h"
#include "larch/scheme/quorum/device/upkeep.h"

/*
 * A new program, and not just a fork: that leaves the key's share behind, and
 * any lock that a thread of the resolver still holds.
 */
static void __attribute__((noreturn))
become_upkeep(const char *path, const char *home, int lock)
{
	int null = open(_PATH_DEVNULL, O_RDWR);

	/* ssh waits for its pipes to close. */
	if (null == -1 || dup2(lock, STDIN_FILENO) == -1 ||
	    dup2(null, STDOUT_FILENO) == -1 || dup2(null, STDERR_FILENO) == -1)
		_exit(1);
	closefrom(STDERR_FILENO + 1);
	if (setsid() != -1 && fork() == 0)
		execl(path, path, LARCH_UPKEEP_OPTION, home, (char *)NULL);
	_exit(0);
}

void
quorum_detach_upkeep(struct larch_device *d)
{
	const char *path = getenv("SSH_LARCH_HELPER");
	int lock = quorum_upkeep_lock(d, QUORUM_NO_WAIT);
	pid_t pid;

	if (lock == -1)
		return;
	if (path == NULL || *path == '\0')
		path = _PATH_SSH_LARCH_HELPER;
	if ((pid = fork()) == 0)
		become_upkeep(path, d->home, lock);
	close(lock);
	while (pid != -1 && waitpid(pid, NULL, 0) == -1 && errno == EINTR)
		continue;
}

/* The login has shown the alarms that were there before. */
static int
upkeep(struct larch_device *d)
{
	struct larch_notice before = { "" }, after = { "" };
	struct larch_upkeep_report report;
	int r;

	larch_warn_alarms(d, &before);
	r = larch_quorum_upkeep(d, LARCH_UPKEEP_ALONE, &report);
	larch_warn_alarms(d, &after);
	if (strcmp(before.text, after.text) == 0)
		after.text[0] = '\0';
	if (report.alarm)
		larch_warn(&after, "%s", d->notice->text);
	if (after.text[0] != '\0')
		larch_alert_login(d, after.text);
	return r;
}

int
larch_quorum_detached(const struct larch_device_scheme *const *schemes,
    const char *home)
{
	struct larch_notice notice = { "" };
	struct larch_device d;
	int r;

	if ((r = larch_device_init(&d, schemes, home, &notice)) == 0 &&
	    (r = larch_device_load(&d, LARCH_STATE)) == 0 && d.nlinks > 1)
		r = upkeep(&d);
	larch_device_close(&d);
	return r == 0 ? 0 : 1;
}

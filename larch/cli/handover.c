/* SPDX-License-Identifier: ISC */
/* Shows a new recovery code, and makes sure that it went somewhere. */

#include "includes.h"

#include <sys/ioctl.h>
#include <sys/stat.h>

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"

#include "larch/cli/handover.h"
#include "util/atomicfile.h"

/* Some parents read a pipe only after the child exits, so the wait must end. */
#define READER_WAIT_MS	2000
#define READER_POLL_MS	10

static int
nowhere(struct cli *cli, const char *why)
{
	return larch_fail(&cli->notice, "The new recovery code would be lost, "
	    "so it was not put into use: %s. Send standard output to a "
	    "terminal, a file or a program that keeps it.", why);
}

/* sanitise_stdfd() has turned a closed output into /dev/null. */
int
handover_check(struct cli *cli)
{
	struct stat st;

	if (fstat(STDOUT_FILENO, &st) == -1)
		return nowhere(cli, strerror(errno));
	if (S_ISCHR(st.st_mode) && !isatty(STDOUT_FILENO))
		return nowhere(cli, "the output is closed or discarded");
	return 0;
}

static void
print(const struct larch_recovery *code, json_t *object)
{
	json_t *value;
	char *text;
	int r;

	if ((r = larch_recovery_format(code, &text)) != 0)
		fatal_f("%s", larch_err(r));
	if (object == NULL)
		printf("Your recovery code, shown only this once:\n\n%s\n\n"
		    "Keep it away from this machine: on paper, or in a "
		    "password manager.\nWith it you can read the audit trail "
		    "and revoke a stolen device from anywhere.\n\n", text);
	else {
		value = jsonout_pack("s", text);
		jsonout_set(object, "recovery_code", json_incref(value));
		jsonout_print(object, JSON_COMPACT);
		explicit_bzero((char *)json_string_value(value), strlen(text));
		json_decref(value);
	}
	freezero(text, strlen(text));
}

static int
unread(void)
{
	int n;

	return ioctl(STDOUT_FILENO, FIONREAD, &n) == 0 && n > 0;
}

/* A write to a pipe succeeds even if its reader is about to fail. */
int
handover_reader_left(void)
{
	struct pollfd out = { .fd = STDOUT_FILENO };
	int waited;

	for (waited = 0; waited < READER_WAIT_MS && unread();
	    waited += READER_POLL_MS) {
		if (poll(&out, 1, READER_POLL_MS) == 1)
			return unread();
	}
	return 0;
}

int
handover_recovery(struct cli *cli, const struct larch_recovery *code,
    json_t *object)
{
	struct stat st = { 0 };

	/* Another user's file, or one on FAT, keeps its mode. */
	if (fstat(STDOUT_FILENO, &st) == 0 && S_ISREG(st.st_mode))
		(void)fchmod(STDOUT_FILENO, st.st_mode & 0700);
	print(code, object);
	if (fflush(stdout) != 0 || ferror(stdout) ||
	    (S_ISREG(st.st_mode) && atomicfile_sync(STDOUT_FILENO) == -1))
		return nowhere(cli, strerror(errno));
	if (S_ISFIFO(st.st_mode) && handover_reader_left())
		return nowhere(cli, "the pipe was closed unread");
	return 0;
}

/* SPDX-License-Identifier: ISC */
/* Sees that standard output reaches a file or a reader. */

#include "includes.h"

#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "larch/cli/export.h"
#include "larch/cli/handover.h"
#include "util/atomicfile.h"
#include "util/printable.h"

static int
failed(const struct export *x, struct cli *cli, const char *why)
{
	char *name = printable_copy(x->path != NULL ? x->path :
	    "standard output");

	larch_warn(&cli->notice, "Cannot export to %s: %s.", name, why);
	free(name);
	return -1;
}

int
export_check(struct export *x, struct cli *cli, const char *path)
{
	struct stat st;

	if ((x->path = path) != NULL)
		return lstat(path, &st) == -1 ? 0 : failed(x, cli, "it exists, "
		    "and may be an earlier export; choose another name");
	if (fstat(STDOUT_FILENO, &st) == -1)
		return failed(x, cli, strerror(errno));
	x->fleeting = S_ISCHR(st.st_mode);
	return 0;
}

int
export_begin(struct export *x, struct cli *cli)
{
	int fd, r = 0;

	if (x->path == NULL)
		return 0;
	if ((x->scratch = atomicfile_scratch(x->path)) == NULL ||
	    (fd = open(x->scratch, O_WRONLY | O_NOFOLLOW)) == -1)
		return failed(x, cli, strerror(errno));
	if (dup2(fd, STDOUT_FILENO) == -1)
		r = failed(x, cli, strerror(errno));
	close(fd);
	return r;
}

int
export_commit(struct export *x, struct cli *cli)
{
	struct stat st;

	errno = EIO;		/* for a write that failed earlier */
	if (fflush(stdout) != 0 || ferror(stdout) ||
	    fstat(STDOUT_FILENO, &st) == -1 ||
	    (S_ISREG(st.st_mode) && atomicfile_sync(STDOUT_FILENO) == -1))
		return failed(x, cli, strerror(errno));
	if (S_ISFIFO(st.st_mode) && handover_reader_left())
		return failed(x, cli, "the pipe was closed unread");
	if (x->path == NULL)
		return 0;
	if (atomicfile_publish(x->scratch, x->path, ATOMICFILE_CREATE) == -1)
		return failed(x, cli, strerror(errno));
	free(x->scratch);
	x->scratch = NULL;
	return 0;
}

void
export_end(struct export *x)
{
	if (x->scratch != NULL)
		(void)unlink(x->scratch);
	free(x->scratch);
	x->scratch = NULL;
}

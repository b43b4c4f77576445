/* SPDX-License-Identifier: ISC */
/* Replaces an ssh_config, after a backup. */

#include "includes.h"

#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "atomicio.h"
#include "sshbuf.h"
#include "ssherr.h"
#include "xmalloc.h"

#include "larch/hosts/config-file.h"
#include "util/atomicfile.h"

#define BACKUP		"before-larch"
#define MAX_BACKUPS	10000

int
hosts_config_load(const struct hosts_config *c, char **text,
    struct larch_notice *notice)
{
	struct sshbuf *b = NULL;
	int r;

	if ((r = sshbuf_load_file(c->path, &b)) != 0) {
		if (r != SSH_ERR_SYSTEM_ERROR || errno != ENOENT)
			return larch_fail(notice, "Cannot read %s: %s.",
			    c->path, ssh_err(r));
		*text = xstrdup("");
		return 0;
	}
	*text = sshbuf_dup_string(b);
	r = *text != NULL && strlen(*text) == sshbuf_len(b);
	sshbuf_free(b);
	if (r)
		return 0;
	free(*text);
	*text = NULL;
	return larch_fail(notice, "%s has a NUL byte. Save it as UTF-8 text.",
	    c->path);
}

/* Only file names are compared, as a folder can be spelled in many ways. */
static int
could_be_included(const struct hosts_config *c, const char *name)
{
	const char *slash;
	size_t i;

	for (i = 0; i < c->includes.n; i++) {
		slash = strrchr(c->includes.v[i], '/');
		if (slash != NULL && strcmp(slash, "/*") != 0 &&
		    fnmatch(slash + 1, name, FNM_PERIOD) == 0)
			return 1;
	}
	return 0;
}

/* A backup that "Include config.*" would read gets a name that hides it. */
static char *
backup_path(const struct hosts_config *c, int number)
{
	const char *slash = strrchr(c->path, '/');
	const char *base = slash == NULL ? c->path : slash + 1;
	char *name, *path;

	xasprintf(&name, "%s.%s.%d", base, BACKUP, number);
	xasprintf(&path, "%.*s%s%s", (int)(base - c->path), c->path,
	    could_be_included(c, name) ? "." : "", name);
	free(name);
	return path;
}

static int
back_up(const struct hosts_config *c, const char *text, char **backup)
{
	char *path;
	int number, saved = EEXIST;

	for (number = 1; number < MAX_BACKUPS && saved == EEXIST; number++) {
		path = backup_path(c, number);
		if (access(path, F_OK) == -1) {
			if (atomicfile_write(path, text, strlen(text),
			    ATOMICFILE_CREATE) == 0) {
				*backup = path;
				return 0;
			}
			saved = errno;
		}
		free(path);
	}
	errno = saved;
	return -1;
}

static int
fill(const char *path, const char *text, const struct stat *like)
{
	size_t len = strlen(text);
	struct stat st;
	int fd, ok, saved;

	if ((fd = open(path, O_WRONLY)) == -1)
		return -1;
	ok = atomicio(vwrite, fd, (char *)text, len) == len &&
	    fstat(fd, &st) == 0 &&
	    ((st.st_uid == like->st_uid && st.st_gid == like->st_gid) ||
	    fchown(fd, like->st_uid, like->st_gid) == 0) &&
	    fchmod(fd, like->st_mode & 07777) == 0;
	saved = errno;
	close(fd);
	errno = saved;
	return ok ? 0 : -1;
}

static int
replace(const char *real, const char *text, const struct stat *like)
{
	char *scratch;
	int r, saved;

	if ((scratch = atomicfile_scratch(real)) == NULL)
		return -1;
	if ((r = fill(scratch, text, like)) == 0)
		r = atomicfile_publish(scratch, real, ATOMICFILE_REPLACE);
	saved = errno;
	if (r != 0)
		unlink(scratch);
	free(scratch);
	errno = saved;
	return r;
}

static int
create(const char *path, const char *text)
{
	char *copy = xstrdup(path);

	(void)mkdir(dirname(copy), 0700);
	free(copy);
	return atomicfile_write(path, text, strlen(text), ATOMICFILE_CREATE);
}

int
hosts_config_replace(const struct hosts_config *c, const char *old,
    const char *text, char **backup, struct larch_notice *notice)
{
	char real[PATH_MAX], *now;
	struct stat st;
	int r;

	if (hosts_config_load(c, &now, notice) != 0)
		return -1;
	r = strcmp(now, old);
	free(now);
	if (r != 0)
		return larch_fail(notice, "Something else changed %s "
		    "meanwhile.", c->path);
	if (lstat(c->path, &st) == -1 && errno == ENOENT)
		r = create(c->path, text);
	else if (realpath(c->path, real) == NULL || stat(real, &st) == -1 ||
	    access(real, W_OK) == -1)
		r = -1;
	else if (!S_ISREG(st.st_mode))
		return larch_fail(notice, "%s is not a regular file.", c->path);
	else if (*backup == NULL && back_up(c, old, backup) != 0)
		return larch_fail(notice, "Cannot back up %s: %s.", c->path,
		    strerror(errno));
	else
		r = replace(real, text, &st);
	return r == 0 ? 0 : larch_fail(notice, "Cannot write %s: %s.", c->path,
	    strerror(errno));
}

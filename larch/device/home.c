/* SPDX-License-Identifier: ISC */
/* Makes and fills the folder of a new device. */

#include "includes.h"

#include <sys/stat.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/device/attempt.h"
#include "larch/device/home.h"
#include "larch/device/keylist.h"
#include "util/atomicfile.h"

static int
is_empty(const char *path)
{
	DIR *dir = opendir(path);
	int entries = 0;

	if (dir == NULL)
		return 0;
	while (entries <= 2 && readdir(dir) != NULL)
		entries++;
	closedir(dir);
	return entries <= 2;
}

/* A folder that holds other things keeps its mode; our files are private. */
static int
make_folder(struct larch_device *d)
{
	char *slash = d->home;

	while ((slash = strchr(slash + 1, '/')) != NULL) {
		*slash = '\0';
		mkdir(d->home, 0700);
		*slash = '/';
	}
	if (mkdir(d->home, 0700) == -1 && errno != EEXIST)
		return larch_device_unwritable(d, SSH_ERR_SYSTEM_ERROR);
	if (is_empty(d->home))
		chmod(d->home, 0700);
	return 0;
}

static int
require_free(struct larch_device *d, const char *file)
{
	if (file == NULL || !larch_device_has(d, file))
		return 0;
	return larch_fail(d->notice, "%s/%s already exists, and was left as it "
	    "is. Move it away, or set $LARCH_HOME to an empty folder.", d->home,
	    file);
}

int
larch_home_claim(struct larch_device *d)
{
	const struct larch_device_scheme *const *row;

	if (make_folder(d) != 0 || larch_device_lock(d) != 0)
		return -1;
	if (larch_device_has(d, LARCH_STATE))
		return larch_fail(d->notice, "A device is already enrolled "
		    "in %s, and was left as it is: see \"ssh-larch status\". "
		    "To enrol again, move that folder away or set $LARCH_HOME "
		    "to another.", d->home);
	if (larch_device_has(d, LARCH_UNCONFIRMED))
		return 0;
	LARCH_EACH_SCHEME(row, d) {
		if (require_free(d, (*row)->file) != 0)
			return -1;
	}
	if (require_free(d, LARCH_ADDRESS) != 0)
		return -1;
	return require_free(d, LARCH_KEYLIST);
}

int
larch_home_fill(struct larch_device *d)
{
	const struct larch_device_scheme *const *row;
	const char *url = d->links[0].view.log.url;
	struct sshbuf *address;
	int r = SSH_ERR_ALLOC_FAIL;

	/* Save this first: it tells a later run that the others are ours. */
	if (larch_device_save(d, LARCH_UNCONFIRMED) != 0)
		return -1;
	LARCH_EACH_SCHEME(row, d) {
		if ((*row)->create != NULL && (*row)->create(d) != 0)
			return -1;
	}
	if ((address = sshbuf_from(url, strlen(url))) == NULL ||
	    (r = larch_file_write(d->dir, LARCH_ADDRESS, address)) != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(address);
	return r;
}

int
larch_home_commit(struct larch_device *d)
{
	if (renameat(d->dir, LARCH_UNCONFIRMED, d->dir, LARCH_STATE) == -1 ||
	    atomicfile_sync(d->dir) == -1)
		return larch_device_unwritable(d, SSH_ERR_SYSTEM_ERROR);
	larch_attempt_forget(d);
	return 0;
}

/* SPDX-License-Identifier: ISC */
/* Reads and writes the files in a device's folder. */

#include "includes.h"

#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "atomicio.h"
#include "sshbuf.h"
#include "ssherr.h"

#include "larch/device/file.h"
#include "larch/device/memory.h"
#include "larch/base/larch.h"
#include "util/atomicfile.h"

#define MAX_FILE	(32 * 1024 * 1024)
#define TEMPORARY	"larch.new"

static void
checksum(u_char sum[LARCH_HASH_LEN], const u_char *p, size_t len)
{
	larch_derive(sum, LARCH_HASH_LEN, "larch-v1 file", p, len, NULL, 0);
}

void
larch_file_close(int fd)
{
	int saved = errno;

	if (fd != -1)
		close(fd);
	errno = saved;
}

int
larch_file_read(int dir, const char *name, struct sshbuf *b)
{
	struct stat st;
	u_char *p, sum[LARCH_HASH_LEN];
	size_t len;
	int fd, r = SSH_ERR_SYSTEM_ERROR;

	sshbuf_reset(b);
	if ((fd = openat(dir, name, O_RDONLY | O_CLOEXEC)) == -1 ||
	    fstat(fd, &st) == -1)
		goto out;
	if ((st.st_mode & 077) != 0) {
		r = SSH_ERR_KEY_BAD_PERMISSIONS;
		goto out;
	}
	if (st.st_size < (off_t)sizeof(sum) || st.st_size > MAX_FILE) {
		r = LARCH_E_CHECKSUM;
		goto out;
	}
	len = st.st_size;
	if ((r = sshbuf_reserve(b, len, &p)) != 0)
		goto out;
	larch_memory_lock(p, len);
	if (atomicio(read, fd, p, len) != len) {
		r = SSH_ERR_SYSTEM_ERROR;
		goto out;
	}
	len -= sizeof(sum);
	checksum(sum, p, len);
	r = timingsafe_bcmp(sum, p + len, sizeof(sum)) != 0 ?
	    LARCH_E_CHECKSUM : sshbuf_consume_end(b, sizeof(sum));
 out:
	larch_file_close(fd);
	return r;
}

/* All threads share one identity, so only one of them may change it. */
static pthread_mutex_t identity_lock = PTHREAD_MUTEX_INITIALIZER;

/* Who we were before act_as_owner(). */
struct identity {
	int changed;
	gid_t gid;
};

/* The folder may be one of the device's sub-folders. */
static int
stat_state(int dir, struct stat *st)
{
	if (fstatat(dir, LARCH_STATE, st, 0) == 0)
		return 0;
	return fstatat(dir, "../" LARCH_STATE, st, 0) == 0 &&
	    S_ISREG(st->st_mode) ? 0 : -1;
}

/*
 * Takes the user's identity, rather than handing files over afterwards. A
 * crash then leaves no file of root's, and a link that the user has planted
 * leads nowhere that the user could not write.
 */
static int
act_as_owner(int dir, struct identity *was)
{
	struct stat st;

	pthread_mutex_lock(&identity_lock);
	*was = (struct identity){ .gid = getegid() };
	if (geteuid() != 0 || stat_state(dir, &st) == -1 || st.st_uid == 0) {
		pthread_mutex_unlock(&identity_lock);
		return 0;
	}
	was->changed = 1;
	return setegid(st.st_gid) == -1 ? -1 : seteuid(st.st_uid);
}

static int
act_as_self(const struct identity *was)
{
	int r, saved = errno;

	if (!was->changed)
		return 0;
	r = seteuid(0) == -1 ? -1 : setegid(was->gid);
	pthread_mutex_unlock(&identity_lock);
	if (r == 0)
		errno = saved;
	return r;
}

int
larch_file_open(int dir, const char *name)
{
	struct identity was;
	int fd = -1;

	if (act_as_owner(dir, &was) == 0)
		fd = openat(dir, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (act_as_self(&was) == 0)
		return fd;
	larch_file_close(fd);
	return -1;
}

int
larch_file_folder(int dir, const char *name)
{
	int fd = -1, flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	struct identity was;

	if (act_as_owner(dir, &was) == 0 &&
	    (fd = openat(dir, name, flags)) == -1 && errno == ENOENT &&
	    (mkdirat(dir, name, 0700) == 0 || errno == EEXIST) &&
	    atomicfile_sync(dir) == 0)
		fd = openat(dir, name, flags);
	if (act_as_self(&was) == 0)
		return fd;
	larch_file_close(fd);
	return -1;
}

int
larch_file_write_via(int dir, const char *name, const char *temporary,
    const struct sshbuf *b)
{
	size_t len = sshbuf_len(b), total = len + LARCH_HASH_LEN;
	struct identity was;
	u_char *contents;
	int r;

	if ((contents = larch_memory_calloc(1, total)) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	memcpy(contents, sshbuf_ptr(b), len);
	checksum(contents + len, contents, len);
	if ((r = act_as_owner(dir, &was)) == 0)
		r = atomicfile_replace_at(dir, name, temporary, contents,
		    total);
	r |= act_as_self(&was);
	freezero(contents, total);
	return r == 0 ? 0 : SSH_ERR_SYSTEM_ERROR;
}

int
larch_file_write(int dir, const char *name, const struct sshbuf *b)
{
	return larch_file_write_via(dir, name, TEMPORARY, b);
}

int
larch_file_update(int dir, const char *name, const struct sshbuf *b)
{
	struct sshbuf *old = sshbuf_new();
	int same = old != NULL && larch_file_read(dir, name, old) == 0 &&
	    sshbuf_len(old) == sshbuf_len(b) &&
	    timingsafe_bcmp(sshbuf_ptr(old), sshbuf_ptr(b), sshbuf_len(b)) == 0;

	sshbuf_free(old);
	return same ? 0 : larch_file_write(dir, name, b);
}

/* SPDX-License-Identifier: ISC */
/* Opens and locks a device's folder, and explains what is wrong with it. */

#include "includes.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sshbuf.h"

#include "larch/device/clock.h"
#include "larch/device/device.h"
#include "util/atomicfile.h"

#define LOCK_POLL_MS	4
#define LOCK_MAX_WAITS	6	/* by default, sshd's LoginGraceTime */

int
larch_device_has(const struct larch_device *d, const char *file)
{
	char path[PATH_MAX + 16];

	snprintf(path, sizeof(path), "%s/%s", d->home, file);
	return access(path, F_OK) == 0 || errno != ENOENT;
}

int
larch_folder_not_enrolled(struct larch_device *d)
{
	if (larch_device_has(d, LARCH_UNCONFIRMED))
		return larch_fail(d->notice, "The enrolment in %s was "
		    "interrupted. Run \"ssh-larch enroll\" again with the "
		    "same invitation.", d->home);
	return larch_fail(d->notice, "No device is enrolled in %s. Run "
	    "\"ssh-larch enroll\" with an invitation, or set $LARCH_HOME to "
	    "the folder of your enrolment.", d->home);
}

int
larch_folder_open(struct larch_device *d)
{
	if (d->dir != -1 || (d->dir = open(d->home,
	    O_RDONLY | O_DIRECTORY | O_CLOEXEC)) != -1)
		return 0;
	if (errno == ENOENT)
		return larch_folder_not_enrolled(d);
	return larch_fail(d->notice, "Cannot open the larch folder %s: %s. "
	    "Check $LARCH_HOME.", d->home, strerror(errno));
}

/* For messages about a state that is not loaded. */
static const char *
log_address(const struct larch_device *d, char url[LARCH_MAX_URL + 1])
{
	struct sshbuf *b = sshbuf_new();

	memset(url, 0, LARCH_MAX_URL + 1);
	if (b != NULL && larch_file_read(d->dir, LARCH_ADDRESS, b) == 0 &&
	    sshbuf_len(b) <= LARCH_MAX_URL)
		memcpy(url, sshbuf_ptr(b), sshbuf_len(b));
	sshbuf_free(b);
	if (larch_url_valid(url))
		return url;
	return d->links[0].view.log.url[0] != '\0' ? d->links[0].view.log.url :
	    "the address in your invitation";
}

/* Older programs, run under sudo, left files that belong to root. */
static int
warn_of_roots_file(const struct larch_device *d, struct larch_notice *notice,
    const char *file)
{
	struct stat st;

	if (geteuid() == 0 || fstatat(d->dir, file, &st, 0) == -1 ||
	    st.st_uid != 0)
		return 0;
	return larch_fail(notice, "%s/%s belongs to root, perhaps after a "
	    "login under sudo. If the device is yours, take back its folder "
	    "with \"sudo chown -R\".", d->home, file);
}

int
larch_folder_unwritable(const struct larch_device *d,
    struct larch_notice *notice, int r)
{
	return larch_fail(notice, "Cannot write in the larch folder %s: "
	    "%s. Check its permissions and free space.", d->home, larch_err(r));
}

int
larch_device_unwritable(struct larch_device *d, int r)
{
	return larch_folder_unwritable(d, d->notice, r);
}

int
larch_device_moved(struct larch_device *d)
{
	return larch_fail(d->notice, "This device's account has just moved to "
	    "other logs. Try again.");
}

void
larch_device_served(struct larch_device *d)
{
	(void)futimens(d->lock, NULL);
}

/* Has larch_device_served() been called since the time in *seen? */
static int
queue_moved(int lock, time_t *seen)
{
	struct stat st;

	if (fstat(lock, &st) == -1 || st.st_mtime == *seen)
		return 0;
	*seen = st.st_mtime;
	return 1;
}

int
larch_folder_lock(const struct larch_device *d, struct larch_notice *notice,
    int dir, int *lock, const char *url, int64_t until)
{
	char first[LARCH_MAX_URL + 1];
	int seconds = 2 * larch_timeout();
	int64_t deadline = larch_deadline_ms(seconds);
	int64_t limit = larch_deadline_ms(LOCK_MAX_WAITS * seconds);
	time_t seen = 0;

	larch_file_close(*lock);
	if ((*lock = larch_file_open(dir, LARCH_LOCK)) == -1) {
		larch_folder_unwritable(d, notice, SSH_ERR_SYSTEM_ERROR);
		warn_of_roots_file(d, notice, LARCH_LOCK);
		return -1;
	}
	while (flock(*lock, LOCK_EX | LOCK_NB) == -1) {
		if (errno != EWOULDBLOCK)
			return larch_folder_unwritable(d, notice,
			    SSH_ERR_SYSTEM_ERROR);
		if (url == NULL)
			url = log_address(d, first);
		if (until != 0 && larch_now_ms() >= until)
			return larch_fail(notice, "Other logins or commands "
			    "are busy with the log at %s. Try again.", url);
		if (queue_moved(*lock, &seen))
			deadline = larch_deadline_ms(seconds);
		if (larch_now_ms() >= deadline)
			return larch_fail(notice, "Other logins or "
			    "commands kept %s locked for %d seconds, perhaps "
			    "because the log at %s is slow. Try again.",
			    d->home, seconds, url);
		/* Without a limit, logins whose ssh has gone would pile up. */
		if (larch_now_ms() >= limit)
			return larch_fail(notice, "This device has more "
			    "logins than the log at %s could answer in %d "
			    "seconds. Start fewer at once.",
			    url, LOCK_MAX_WAITS * seconds);
		larch_sleep_ms(LOCK_POLL_MS);
	}
	return 0;
}

int
larch_device_lock(struct larch_device *d)
{
	if (larch_folder_open(d) != 0)
		return -1;
	return larch_folder_lock(d, d->notice, d->dir, &d->lock, NULL, 0);
}

void
larch_device_unlock(struct larch_device *d)
{
	larch_file_close(d->lock);
	d->lock = -1;
}

int
larch_folder_unreadable(const struct larch_device *d,
    struct larch_notice *notice, const char *file, int r)
{
	char url[LARCH_MAX_URL + 1];

	if (r == SSH_ERR_KEY_BAD_PERMISSIONS)
		return larch_fail(notice, "Others can read the device "
		    "state %s/%s. Run \"chmod -R go= %s\", and \"ssh-larch "
		    "audit\" to see whether they used it.", d->home, file,
		    d->home);
	if (r == LARCH_E_VERSION)
		return larch_fail(notice, "The device state %s/%s is from "
		    "a later version. Upgrade ssh-larch.", d->home, file);
	if (r == SSH_ERR_ALLOC_FAIL ||
	    (r == SSH_ERR_SYSTEM_ERROR && errno != ENOENT)) {
		larch_warn(notice, "Cannot read the device state %s/%s: %s.",
		    d->home, file, larch_err(r));
		warn_of_roots_file(d, notice, file);
		return -1;
	}
	return larch_fail(notice, "The device state %s/%s is damaged. Your "
	    "records are safe in the log at %s. Restore the whole folder from "
	    "a backup. Or move it away, run \"ssh-larch invite --owner\", "
	    "enrol again and register new keys.", d->home, file,
	    log_address(d, url));
}

int
larch_device_unreadable(struct larch_device *d, const char *file, int r)
{
	return larch_folder_unreadable(d, d->notice, file, r);
}

int
larch_folder_remove(struct larch_device *d, const char *file)
{
	if (unlinkat(d->dir, file, 0) == -1 ? errno != ENOENT :
	    atomicfile_sync(d->dir) == -1)
		return larch_device_unwritable(d, SSH_ERR_SYSTEM_ERROR);
	return 0;
}

/* SPDX-License-Identifier: ISC */
/* Finds a device's folder, and loads and saves its state. */

#include "includes.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/device/device.h"
#include "larch/device/head-file.h"
#include "larch/device/memory.h"
#include "larch/device/moving.h"

#define DEFAULT_HOME	"/.ssh/larch"
#define STATE_SIZE	4096	/* more than any encoded state */

static int
set_home(struct larch_device *d, const char *base, const char *rest)
{
	strlcpy(d->home, base, sizeof(d->home));
	if (strlcat(d->home, rest, sizeof(d->home)) >= sizeof(d->home) - 1)
		return larch_fail(d->notice, "The path of the larch folder is "
		    "too long. Set $LARCH_HOME to a shorter one.");
	return 0;
}

int
larch_device_init(struct larch_device *d,
    const struct larch_device_scheme *const *schemes, const char *hint,
    struct larch_notice *notice)
{
	const char *path;
	struct passwd *pw;
	uint32_t i;

	memset(d, 0, sizeof(*d));
	larch_memory_lock(d, sizeof(*d));
	larch_memory_lock_stack();
	d->dir = d->lock = d->spent = -1;
	d->schemes = schemes;
	d->notice = notice;
	d->file = LARCH_STATE;
	d->nlinks = 1;
	for (i = 0; i < LARCH_MAX_LOGS; i++)
		larch_link_init(&d->links[i], d);
	if (sodium_init() == -1)
		return larch_fail(notice, "Cannot set up libsodium.");
	if ((path = getenv("LARCH_HOME")) != NULL && *path != '\0')
		return set_home(d, path, "");
	if (hint != NULL && set_home(d, hint, "") == 0 &&
	    larch_device_has(d, LARCH_STATE))
		return 0;
	if ((path = getenv("HOME")) != NULL && *path != '\0')
		return set_home(d, path, DEFAULT_HOME);
	if ((pw = getpwuid(getuid())) != NULL)
		return set_home(d, pw->pw_dir, DEFAULT_HOME);
	return larch_fail(notice, "You have no home folder. Set $LARCH_HOME.");
}

static void
close_fd(int *fd)
{
	if (*fd != -1)
		close(*fd);
	*fd = -1;
}

void
larch_device_close(struct larch_device *d)
{
	struct larch_link *link;

	d->loaded = 0;
	LARCH_EACH_LINK(link, d)
		larch_link_close(link);
	larch_journal_clear(&d->journal);
	close_fd(&d->spent);
	close_fd(&d->lock);
	close_fd(&d->dir);
	explicit_bzero(&d->state, sizeof(d->state));
	explicit_bzero(&d->key, sizeof(d->key));
}

int
larch_device_load(struct larch_device *d, const char *file)
{
	const struct larch_device_scheme *const *row;
	struct larch_state *s = &d->state;
	struct larch_log_view view;
	struct sshbuf *b;
	int r = SSH_ERR_ALLOC_FAIL;

	d->loaded = 0;
	if (larch_folder_open(d) != 0)
		return -1;
	if (!larch_device_has(d, file) && (!larch_device_has(d,
	    LARCH_ADDRESS) || larch_device_has(d, LARCH_UNCONFIRMED)))
		return larch_folder_not_enrolled(d);
	if ((b = sshbuf_new()) != NULL &&
	    (r = larch_file_read(d->dir, file, b)) == 0 &&
	    (r = larch_state_get(b, s, &view)) == 0)
		r = larch_archive_check(s->archive_key,
		    s->enrolment.commitment);
	if (r != 0)
		larch_device_unreadable(d, file, r);
	sshbuf_free(b);
	if (r != 0 || larch_links_load(d, &view) != 0)
		return -1;

	LARCH_EACH_SCHEME(row, d) {
		if ((*row)->load != NULL && (*row)->load(d) != 0)
			return -1;
	}
	larch_key_from_seed(&d->key, s->key_seed);
	d->file = file;
	d->loaded = 1;
	return 0;
}

int
larch_device_save(struct larch_device *d, const char *file)
{
	const struct larch_device_scheme *const *row;
	const struct larch_link *first = &d->links[0];
	struct sshbuf *b = larch_memory_buffer(STATE_SIZE);
	int r = SSH_ERR_ALLOC_FAIL;

	d->file = file;
	if (b != NULL && (r = larch_state_put(b, &d->state, &first->view)) == 0)
		r = larch_file_update(d->dir, file, b);
	if (r != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(b);
	if (d->nlinks == 1)
		larch_head_save(d->dir, d->state.enrolment.device,
		    &first->client.head);
	LARCH_EACH_SCHEME(row, d) {
		if (r == 0 && (*row)->save != NULL)
			r = (*row)->save(d);
	}
	return r;
}

int
larch_device_acquire(struct larch_device *d)
{
	if (larch_device_lock(d) != 0)
		return -1;
	return larch_device_load(d, LARCH_STATE);
}

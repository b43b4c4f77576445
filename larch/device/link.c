/* SPDX-License-Identifier: ISC */
/* Keeps what a device knows of one log. */

#include "includes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/device/device.h"
#include "larch/device/head-file.h"

#define FOLDER_PREFIX	"larch.log-"
#define VIEW		"view"

struct name {
	char s[sizeof(FOLDER_PREFIX "/" VIEW) + 2 * LARCH_ID_LEN];
};

/* "rest" is empty for the sub-folder itself. */
static struct name
name_of(const struct larch_log *log, const char *rest)
{
	char hex[2 * LARCH_ID_LEN + 1];
	struct name name;

	sodium_bin2hex(hex, sizeof(hex), log->id, LARCH_ID_LEN);
	snprintf(name.s, sizeof(name.s), FOLDER_PREFIX "%s%s", hex, rest);
	return name;
}

void
larch_link_init(struct larch_link *link, struct larch_device *d)
{
	*link = (struct larch_link){
		.device = d, .dir = -1, .lock = -1,
		.client = {
			.log = &link->view.log, .key = &d->key,
			.pins = &link->view.pins, .notice = d->notice
		}
	};
}

void
larch_link_close(struct larch_link *link)
{
	struct larch_device *d = link->device;

	larch_client_close(&link->client);
	larch_file_close(link->lock);
	if (link->dir != d->dir)
		larch_file_close(link->dir);
	larch_link_init(link, d);
}

static int
read_view(struct larch_link *link, const struct larch_log *log)
{
	const struct larch_device *d = link->device;
	struct larch_log_view view = { 0 };
	u_char owner[LARCH_ID_LEN] = { 0 };
	struct sshbuf *b = sshbuf_new();
	int r = SSH_ERR_ALLOC_FAIL;

	if (b != NULL && (r = larch_file_read(link->dir, VIEW, b)) == 0)
		r = larch_view_get(b, owner, &view);
	if (r == SSH_ERR_SYSTEM_ERROR && errno == ENOENT)
		r = 0;
	if (r != 0)
		larch_folder_unreadable(d, link->client.notice,
		    name_of(log, "/" VIEW).s, r);
	sshbuf_free(b);
	if (r != 0)
		return -1;
	/* An earlier enrolment in this folder may have left the file. */
	if (memcmp(owner, d->state.enrolment.device, sizeof(owner)) != 0)
		memset(&view, 0, sizeof(view));
	view.log = *log;
	link->view = view;
	larch_head_load(link->dir, d->state.enrolment.device,
	    &link->client.head);
	return 0;
}

int
larch_link_open(struct larch_link *link, const struct larch_log *log)
{
	const struct larch_device *d = link->device;

	if (link->dir == -1 && (link->dir = larch_file_folder(d->dir,
	    name_of(log, "").s)) == -1)
		return larch_folder_unwritable(d, link->client.notice,
		    SSH_ERR_SYSTEM_ERROR);
	return read_view(link, log);
}

int
larch_link_write(struct larch_link *link)
{
	const struct larch_device *d = link->device;
	struct sshbuf *b = sshbuf_new();
	int r = SSH_ERR_ALLOC_FAIL;

	if (b != NULL && (r = larch_view_put(b, d->state.enrolment.device,
	    &link->view)) == 0)
		r = larch_file_update(link->dir, VIEW, b);
	if (r != 0)
		r = larch_folder_unwritable(d, link->client.notice, r);
	sshbuf_free(b);
	larch_head_save(link->dir, d->state.enrolment.device,
	    &link->client.head);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Loads and saves a device's list of logs. */

#include "includes.h"

#include <errno.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/base/codec.h"
#include "larch/device/head-file.h"
#include "larch/device/moving.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

struct logs_file {
	u_char device[LARCH_ID_LEN];
	u_char epoch[LARCH_HASH_LEN];
	struct larch_logs logs;
};

static int
fields(struct larch_codec *c, struct logs_file *f)
{
	struct larch_log *log;
	uint32_t i;

	larch_codec_header(c, "larch-logs", 1);
	larch_codec_fixed(c, f->device);
	larch_codec_fixed(c, f->epoch);
	larch_codec_range(c, &f->logs.count, 2, LARCH_MAX_LOGS);
	for (i = 0; c->error == 0 && i < f->logs.count; i++) {
		log = &f->logs.log[i];
		larch_codec_text(c, log->url, sizeof(log->url));
		larch_codec_require(c, larch_url_valid(log->url));
		larch_codec_fixed(c, log->id);
	}
	return larch_codec_end(c);
}

void
larch_device_logs(const struct larch_device *d, struct larch_logs *logs)
{
	memset(logs, 0, sizeof(*logs));
	for (; logs->count < d->nlinks; logs->count++)
		logs->log[logs->count] = d->links[logs->count].view.log;
}

/* One log keeps the address that the device enrolled with. */
int
larch_links_are(const struct larch_device *d, const struct larch_logs *logs)
{
	const struct larch_log *ours;
	uint32_t i;

	for (i = 0; i < logs->count && d->nlinks == logs->count; i++) {
		ours = &d->links[i].view.log;
		if (!SAME(ours->id, logs->log[i].id) || (logs->count > 1 &&
		    strcmp(ours->url, logs->log[i].url) != 0))
			break;
	}
	return i == logs->count;
}

/* Links that stay as they are keep their connections. */
int
larch_links_open(struct larch_device *d, const struct larch_logs *logs)
{
	uint32_t i;

	if (!larch_links_are(d, logs)) {
		for (i = 0; i < LARCH_MAX_LOGS; i++) {
			larch_link_close(&d->links[i]);
			d->links[i].client.recheck_pins = d->recheck_pins;
		}
	}
	d->nlinks = logs->count;
	if (logs->count == 1) {
		d->links[0].dir = d->dir;
		d->links[0].view.log = logs->log[0];
		memset(d->epoch, 0, sizeof(d->epoch));
		return 0;
	}
	for (i = 0; i < logs->count; i++) {
		if (larch_link_open(&d->links[i], &logs->log[i]) != 0)
			return -1;
	}
	return 0;
}

/* Leaves the file all zero if this device has none. */
static int
read_file(struct larch_device *d, struct logs_file *f)
{
	struct larch_codec c = LARCH_CODEC_READ(sshbuf_new());
	int r = SSH_ERR_ALLOC_FAIL;

	memset(f, 0, sizeof(*f));
	if (c.buf != NULL &&
	    (r = larch_file_read(d->dir, LARCH_LOGS_FILE, c.buf)) == 0)
		r = fields(&c, f);
	if (r != 0)
		r = r == SSH_ERR_SYSTEM_ERROR && errno == ENOENT ? 0 :
		    larch_device_unreadable(d, LARCH_LOGS_FILE, r);
	sshbuf_free(c.buf);
	/* An earlier enrolment in this folder may have left the file. */
	if (!SAME(f->device, d->state.enrolment.device))
		memset(f, 0, sizeof(*f));
	return r;
}

int
larch_links_load(struct larch_device *d, const struct larch_log_view *filed)
{
	struct logs_file f;

	if (read_file(d, &f) != 0)
		return -1;
	if (f.logs.count == 0)
		f.logs.log[f.logs.count++] = filed->log;
	if (larch_links_open(d, &f.logs) != 0)
		return -1;
	memcpy(d->epoch, f.epoch, sizeof(d->epoch));
	if (d->nlinks == 1) {
		d->links[0].view = *filed;
		larch_head_load(d->dir, d->state.enrolment.device,
		    &d->links[0].client.head);
	}
	return 0;
}

int
larch_links_save(struct larch_device *d, const u_char epoch[LARCH_HASH_LEN])
{
	struct larch_codec c = LARCH_CODEC_WRITE(NULL);
	struct logs_file f;
	int r = SSH_ERR_ALLOC_FAIL;

	if (d->nlinks == 1)
		return larch_folder_remove(d, LARCH_LOGS_FILE);
	memcpy(f.device, d->state.enrolment.device, sizeof(f.device));
	memcpy(f.epoch, epoch, sizeof(f.epoch));
	memcpy(d->epoch, f.epoch, sizeof(d->epoch));
	larch_device_logs(d, &f.logs);
	if ((c.buf = sshbuf_new()) != NULL && (r = fields(&c, &f)) == 0)
		r = larch_file_update(d->dir, LARCH_LOGS_FILE, c.buf);
	if (r != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	return r;
}

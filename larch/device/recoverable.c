/* SPDX-License-Identifier: ISC */
/* Remembers that a device is recoverable, and gives its deeds to the logs. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"

#include "larch/device/clock.h"
#include "larch/device/recoverable.h"
#include "larch/device/round.h"
#include "larch/math/curve.h"

#define CHOICE_FILE	"larch.recoverable"

#define FILE_CHARS	"abcdefghijklmnopqrstuvwxyz" \
			"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._"

/* A deed is kept under its key's point, with this as the first byte. */
#define DEED_MARK	0x80

/* The time that a log gets: the usual, and this much more for each deed. */
#define DEED_MS		(50 * larch_timeout())

static int
fields(struct larch_codec *c, u_char device[LARCH_ID_LEN])
{
	larch_codec_header(c, "larch-recoverable", 1);
	larch_codec_bytes(c, device, LARCH_ID_LEN);
	return larch_codec_end(c);
}

int
larch_recoverable_is(struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_READ(NULL);
	u_char device[LARCH_ID_LEN];
	int r = SSH_ERR_ALLOC_FAIL;

	if (!larch_device_has(d, CHOICE_FILE))
		return 0;
	if ((c.buf = sshbuf_new()) != NULL &&
	    (r = larch_file_read(d->dir, CHOICE_FILE, c.buf)) == 0)
		r = fields(&c, device);
	sshbuf_free(c.buf);
	if (r != 0)
		return larch_fail(d->notice, "Cannot read %s/%s: %s. Run "
		    "\"ssh-larch upgrade --owner --recoverable\" again.",
		    d->home, CHOICE_FILE, larch_err(r));
	/* An earlier enrolment in this folder may have left the file. */
	return memcmp(device, d->state.enrolment.device, sizeof(device)) == 0;
}

int
larch_recoverable_choose(struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_WRITE(NULL);
	int r = SSH_ERR_ALLOC_FAIL, held = d->lock != -1;

	if (!held && larch_device_lock(d) != 0)
		return -1;
	if ((c.buf = sshbuf_new()) != NULL &&
	    (r = fields(&c, d->state.enrolment.device)) == 0)
		r = larch_file_update(d->dir, CHOICE_FILE, c.buf);
	if (r != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	if (!held)
		larch_device_unlock(d);
	return r;
}

void
larch_key_file_name(char file[LARCH_MAX_KEY_FILE + 1], const char *name)
{
	char *p;

	snprintf(file, LARCH_MAX_KEY_FILE + 1, "id_%s", name);
	for (p = file; *p != '\0'; p++) {
		if ((u_char)*p < 0x80 && strchr(FILE_CHARS, *p) == NULL)
			*p = '_';
	}
}

void
larch_recoverable_set_file(struct larch_deed *deed, const char *path,
    const char *name, struct larch_notice *notice)
{
	char usual[LARCH_MAX_KEY_FILE + 1];
	const char *slash;

	memset(deed->file, 0, sizeof(deed->file));
	if (path == NULL)
		return;
	if ((slash = strrchr(path, '/')) != NULL)
		path = slash + 1;
	larch_key_file_name(usual, name);
	if (strcmp(path, usual) == 0)
		return;
	if (strlen(path) <= LARCH_MAX_DEED_FILE)
		strlcpy(deed->file, path, sizeof(deed->file));
	else
		larch_warn(notice, "The name of the key's file is over %d "
		    "bytes long, so a replacement of this device will call it "
		    "%s.", LARCH_MAX_DEED_FILE, usual);
}

int
larch_recoverable_has(const struct larch_entries *e,
    const u_char public[LARCH_POINT_LEN])
{
	u_char marked[LARCH_POINT_LEN];

	memcpy(marked, public, sizeof(marked));
	marked[0] = DEED_MARK;
	return larch_entries_find(e, marked) != NULL;
}

static int
seal(struct larch_kept_entry *kept, const struct larch_deed *deed,
    const struct larch_device *d, const u_char owner[LARCH_PUBLIC_LEN])
{
	struct scalar y;
	int r;

	scalar_load(&y, deed->y);
	r = curve_mul(kept->public, &y, &scalar_one, d->state.share);
	explicit_bzero(&y, sizeof(y));
	kept->public[0] = DEED_MARK;
	if (r != 0 ||
	    (r = larch_deed_seal(&kept->sealed, deed, &d->key, owner)) != 0)
		return larch_fail(d->notice, "Cannot seal a key for the owner: "
		    "%s.", larch_err(r));
	return 0;
}

static int
send_to(struct larch_link *link, void *arg)
{
	struct larch_request req = { .route = LARCH_ENTRY };
	const struct larch_entries *deeds = arg;
	uint32_t i;

	for (i = 0; i < deeds->count; i++) {
		req.entry = deeds->kept[i].sealed;
		if (larch_call(&link->client, &req, NULL) != 0)
			return -1;
	}
	return 0;
}

static int
send_to_quorum(struct larch_device *d, struct larch_entries *deeds)
{
	struct larch_round round = {
		.device = d, .enough = larch_device_quorum(d),
		.ms = 1000 * larch_timeout() + deeds->count * DEED_MS
	};
	uint32_t all = LARCH_ALL_LINKS(d);
	uint32_t done = larch_round_run(&round, all, send_to, deeds);

	if (larch_count_logs(done) >= round.enough)
		return 0;
	larch_round_tell(&round, all & ~done);
	return -1;
}

/*
 * A deed is kept only once a quorum has it. One that was refused could be for
 * a code that is just being replaced, and must never be sent again.
 */
int
larch_recoverable_deposit(struct larch_device *d, const struct larch_papers *p,
    const struct larch_deed *deeds, size_t count)
{
	struct larch_entries sealed = { 0 };
	size_t i;
	int r;

	if ((r = larch_papers_require_firm(p, d)) != 0 || count == 0)
		return r;
	if ((sealed.kept = calloc(count, sizeof(*sealed.kept))) == NULL)
		return larch_fail(d->notice, "Out of memory.");
	for (; r == 0 && sealed.count < count; sealed.count++)
		r = seal(&sealed.kept[sealed.count], &deeds[sealed.count], d,
		    p->epoch->key);
	if (r == 0)
		r = send_to_quorum(d, &sealed);
	for (i = 0; r == 0 && i < count; i++)
		r = larch_entries_keep(d, &sealed.kept[i]);
	free(sealed.kept);
	return r;
}

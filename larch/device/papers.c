/* SPDX-License-Identifier: ISC */
/* Reads and writes the file of a device's documents and its pin. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/device/papers.h"

#define MAGIC		"larch documents"
#define VERSION		1

/* What the file holds before its documents, each of which is a string. */
struct heading {
	u_char device[LARCH_ID_LEN];
	u_char pin[LARCH_HASH_LEN];
};

static void
code_heading(struct larch_codec *c, struct heading *h)
{
	larch_codec_header(c, MAGIC, VERSION);
	larch_codec_fixed(c, *h);
}

static void
set_pin(struct larch_papers *p, const struct larch_device *d,
    const u_char pin[LARCH_HASH_LEN])
{
	p->epoch = larch_ledger_epoch(&p->ledger, pin);
	p->seat = p->epoch == NULL ? NULL :
	    larch_epoch_seat(p->epoch, d->state.enrolment.device);
}

/* Signatures are checked again, as these documents go back to the log. */
static int
decode(struct larch_papers *p, const struct larch_device *d, struct sshbuf *b)
{
	struct larch_codec c = LARCH_CODEC_READ(b);
	struct heading h;
	const u_char *bytes;
	size_t len;
	int r;

	code_heading(&c, &h);
	if (c.error != 0)
		return c.error;
	/* An earlier enrolment in this folder may have left the file. */
	if (memcmp(h.device, d->state.enrolment.device, LARCH_ID_LEN) != 0)
		return 0;
	while (sshbuf_len(b) != 0) {
		if ((r = sshbuf_get_string_direct(b, &bytes, &len)) != 0 ||
		    (r = larch_ledger_add(&p->ledger, bytes, len, NULL)) != 0)
			return r;
	}
	set_pin(p, d, h.pin);
	return p->seat == NULL ? SSH_ERR_INVALID_FORMAT : 0;
}

static void
forget(struct larch_papers *p)
{
	struct larch_papers_options options = p->options;

	larch_papers_clear(p);
	p->options = options;
}

int
larch_papers_load(struct larch_papers *p, struct larch_device *d)
{
	struct sshbuf *b;
	int r = SSH_ERR_ALLOC_FAIL;

	forget(p);
	if (!larch_device_has(d, LARCH_PAPERS_FILE))
		return 0;
	if ((b = sshbuf_new()) != NULL &&
	    (r = larch_file_read(d->dir, LARCH_PAPERS_FILE, b)) == 0)
		r = decode(p, d, b);
	if (r == SSH_ERR_ALLOC_FAIL || r == SSH_ERR_SYSTEM_ERROR ||
	    r == SSH_ERR_KEY_BAD_PERMISSIONS || r == LARCH_E_VERSION)
		larch_device_unreadable(d, LARCH_PAPERS_FILE, r);
	else if (r != 0)
		larch_warn(d->notice, "This device's copy of the account's "
		    "documents, %s/%s, is damaged or forged. Restore it from a "
		    "backup, or delete it to take the log's word for them.",
		    d->home, LARCH_PAPERS_FILE);
	sshbuf_free(b);
	if (r == 0)
		return 0;
	forget(p);
	return -1;
}

/* The caller holds the lock. */
static int
save(struct larch_device *d, const struct larch_ledger *l,
    const u_char pin[LARCH_HASH_LEN])
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());
	struct heading h;
	uint32_t i;
	int r;

	if (c.buf == NULL)
		return larch_fail(d->notice, "Out of memory.");
	memcpy(h.device, d->state.enrolment.device, sizeof(h.device));
	memcpy(h.pin, pin, sizeof(h.pin));
	code_heading(&c, &h);
	for (r = c.error, i = 0; r == 0 && i < l->count; i++)
		r = sshbuf_put_stringb(c.buf, l->documents[i]->bytes);
	if (r != 0 || (r = larch_file_update(d->dir, LARCH_PAPERS_FILE,
	    c.buf)) != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	return r;
}

int
larch_papers_pin(struct larch_device *d, const struct larch_ledger *l,
    const u_char epoch[LARCH_HASH_LEN])
{
	int r, held = d->lock != -1;

	if (held || (r = larch_device_lock(d)) == 0)
		r = save(d, l, epoch);
	if (!held)
		larch_device_unlock(d);
	return r;
}

void
larch_papers_clear(struct larch_papers *p)
{
	larch_survey_clear(&p->survey);
	larch_ledger_clear(&p->ledger);
	memset(p, 0, sizeof(*p));
}

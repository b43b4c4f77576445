/* SPDX-License-Identifier: ISC */
/* Draws the secrets of a replacement's new device, and keeps them on disk. */

#include "includes.h"

#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/base/codec.h"
#include "larch/device/heir.h"
#include "larch/device/memory.h"
#include "larch/owner/succession.h"

#define HEIR_FILE	"larch.heir"
#define FILE_SIZE	512	/* more than its contents */

int
larch_heir_draw(struct larch_heir_secrets *h, struct larch_device *d,
    const u_char old[LARCH_ID_LEN], const u_char owner[LARCH_PUBLIC_LEN])
{
	struct scalar shift;
	int r;

	randombytes_buf(h->key_seed, sizeof(h->key_seed));
	memcpy(h->succession.device, old, sizeof(h->succession.device));
	scalar_random(&shift);
	if ((r = larch_archive_keygen(h->archive_key, h->commitment)) == 0)
		r = larch_succession_seal(&h->succession, &shift, owner);
	explicit_bzero(&shift, sizeof(shift));
	return r == 0 ? 0 : larch_fail(d->notice, "Cannot make keys: %s.",
	    larch_err(r));
}

void
larch_heir_id(u_char id[LARCH_ID_LEN], const struct larch_heir_secrets *h)
{
	struct larch_key key;

	larch_key_from_seed(&key, h->key_seed);
	larch_key_id(key.public, id);
	explicit_bzero(&key, sizeof(key));
}

static int
fields(struct larch_codec *c, struct larch_heir_secrets *h)
{
	larch_codec_header(c, "larch-heir", 1);
	larch_codec_fixed(c, *h);
	return larch_codec_end(c);
}

int
larch_heir_is_saved(const struct larch_device *d)
{
	return larch_device_has(d, HEIR_FILE);
}

int
larch_heir_load(struct larch_heir_secrets *h, struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_READ(larch_memory_buffer(FILE_SIZE));
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL &&
	    (r = larch_file_read(d->dir, HEIR_FILE, c.buf)) == 0)
		r = fields(&c, h);
	if (r != 0)
		r = larch_fail(d->notice, "Cannot read what an interrupted "
		    "replacement left in %s: %s. Move that folder away, and "
		    "run the command again. No key is lost.", d->home,
		    larch_err(r));
	sshbuf_free(c.buf);
	return r;
}

int
larch_heir_save(const struct larch_heir_secrets *h, struct larch_device *d)
{
	struct larch_codec c =
	    LARCH_CODEC_WRITE(larch_memory_buffer(FILE_SIZE));
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL &&
	    (r = fields(&c, (struct larch_heir_secrets *)h)) == 0)
		r = larch_file_update(d->dir, HEIR_FILE, c.buf);
	if (r != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	return r;
}

void
larch_heir_forget(struct larch_device *d)
{
	(void)unlinkat(d->dir, HEIR_FILE, 0);
}

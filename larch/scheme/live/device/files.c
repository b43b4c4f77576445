/* SPDX-License-Identifier: ISC */
/* Reads and writes the live scheme's files on the device. */

#include "includes.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "atomicio.h"
#include "sshbuf.h"

#include "larch/base/codec.h"
#include "larch/scheme/live/device/files.h"

#define TEMPORARY	"larch.pairing.new"

/* Raise this when ring.c or comb.c changes what a table holds. */
#define TABLES_VERSION	1

void
live_link_pair(struct live_pair *pair, const struct larch_link *link)
{
	memcpy(pair->log, link->view.log.id, sizeof(pair->log));
	memcpy(pair->device, link->device->state.enrolment.device,
	    sizeof(pair->device));
}

static int
fields(struct larch_codec *c, const struct larch_link *link, const char *magic,
    void *body, size_t len)
{
	struct {
		struct live_pair pair;
		u_char share[LARCH_POINT_LEN];
	} ours, found;

	live_link_pair(&ours.pair, link);
	memcpy(ours.share, link->device->state.share, sizeof(ours.share));
	found = ours;
	larch_codec_header(c, magic, 1);
	larch_codec_fixed(c, found);
	larch_codec_require(c, memcmp(&found, &ours, sizeof(ours)) == 0);
	larch_codec_bytes(c, body, len);
	return larch_codec_end(c);
}

static int
load(const struct larch_link *link, const char *file, const char *magic,
    void *body, size_t len)
{
	struct larch_codec c = LARCH_CODEC_READ(sshbuf_new());
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL && (r = larch_file_read(link->dir, file, c.buf)) == 0)
		r = fields(&c, link, magic, body, len);
	sshbuf_free(c.buf);
	return r;
}

static int
save(const struct larch_link *link, const char *file, const char *magic,
    const void *body, size_t len)
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL && (r = fields(&c, link, magic, (void *)body,
	    len)) == 0)
		r = larch_file_write_via(link->dir, file, TEMPORARY, c.buf);
	sshbuf_free(c.buf);
	return r;
}

int
live_public_load(struct live_public *public, const struct larch_link *link)
{
	return load(link, LIVE_PUBLIC_FILE, "larch-live", public,
	    sizeof(*public));
}

int
live_public_save(const struct live_public *public,
    const struct larch_link *link)
{
	return save(link, LIVE_PUBLIC_FILE, "larch-live", public,
	    sizeof(*public));
}

void
live_public_forget(const struct live_public *stale,
    const struct larch_link *link)
{
	struct live_public now;

	if (live_public_load(&now, link) == 0 &&
	    memcmp(now.context, stale->context, sizeof(now.context)) == 0)
		(void)unlinkat(link->dir, LIVE_PUBLIC_FILE, 0);
}

int
live_ask_load(struct live_ask *ask, const struct larch_link *link)
{
	return load(link, LIVE_ASK_FILE, "larch-ask", ask, sizeof(*ask));
}

int
live_ask_save(const struct live_ask *ask, const struct larch_link *link)
{
	return save(link, LIVE_ASK_FILE, "larch-ask", ask, sizeof(*ask));
}

void
live_files_remove(int dir)
{
	(void)unlinkat(dir, LIVE_PUBLIC_FILE, 0);
	(void)unlinkat(dir, LIVE_ASK_FILE, 0);
	(void)unlinkat(dir, LIVE_TABLES_FILE, 0);
}

/*
 * Wrong tables would not hide the device's secrets, so the sum covers all that
 * they depend on. The layout is hashed as it lies in memory, which brings in
 * the byte order and the size of a limb. BLAKE2b is the fastest hash at hand.
 */
static void
tables_sum(u_char sum[LARCH_HASH_LEN], const void *tables, size_t size,
    const struct live_public *public)
{
	const mp_limb_t layout[] = {
		TABLES_VERSION, GMP_NUMB_BITS, COMB_TEETH, COMB_SPACING, size
	};
	crypto_generichash_state h;

	crypto_generichash_init(&h, public->context, sizeof(public->context),
	    LARCH_HASH_LEN);
	crypto_generichash_update(&h, (const u_char *)layout, sizeof(layout));
	crypto_generichash_update(&h, tables, size);
	crypto_generichash_final(&h, sum, LARCH_HASH_LEN);
}

int
live_tables_load(void *tables, size_t size, const struct live_public *public,
    int dir)
{
	u_char found[LARCH_HASH_LEN], sum[LARCH_HASH_LEN];
	int fd, whole;

	if ((fd = openat(dir, LIVE_TABLES_FILE, O_RDONLY | O_CLOEXEC)) == -1)
		return 0;
	whole = atomicio(read, fd, found, sizeof(found)) == sizeof(found) &&
	    atomicio(read, fd, tables, size) == size;
	close(fd);
	if (!whole)
		return 0;
	tables_sum(sum, tables, size, public);
	return memcmp(sum, found, sizeof(sum)) == 0;
}

/* A reader checks the sum, so this needs no lock, rename or flush. */
void
live_tables_save(const void *tables, size_t size,
    const struct live_public *public, int dir)
{
	u_char sum[LARCH_HASH_LEN];
	int fd;

	if ((fd = larch_file_open(dir, LIVE_TABLES_FILE)) == -1)
		return;
	tables_sum(sum, tables, size, public);
	if (atomicio(vwrite, fd, sum, sizeof(sum)) == sizeof(sum))
		(void)atomicio(vwrite, fd, (void *)tables, size);
	close(fd);
}

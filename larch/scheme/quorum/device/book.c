/* SPDX-License-Identifier: ISC */
/* Reads and writes the book, and the target of the supply. */

#include "includes.h"

#include <sys/file.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "atomicio.h"
#include "sshbuf.h"

#include "larch/scheme/quorum/device/book.h"
#include "larch/scheme/quorum/device/provision.h"

#define TARGET_FILE	"larch.target"
#define TARGET_NEW	"larch.target.new"
#define MAX_BOOK	(32 * 1024)	/* more than a full one takes */

/* An earlier enrolment or epoch may have left a file. */
static void
require_same(struct larch_codec *c, const u_char *ours, size_t len)
{
	u_char found[LARCH_HASH_LEN];

	memcpy(found, ours, len);
	larch_codec_bytes(c, found, len);
	larch_codec_require(c, memcmp(found, ours, len) == 0);
}

static int
fields(struct larch_codec *c, struct quorum_book *book)
{
	const struct larch_device *d = book->device;
	uint32_t i;

	larch_codec_header(c, "larch-book", 1);
	require_same(c, d->state.enrolment.device, LARCH_ID_LEN);
	require_same(c, d->epoch, sizeof(d->epoch));
	for (i = 0; i < d->nlinks; i++)
		quorum_note_fields(c, &book->notes[i]);
	larch_codec_u64(c, &book->upkept);
	larch_codec_u64(c, &book->mended);
	larch_codec_u32(c, &book->setbacks);
	quorum_supply_fields(c, &book->supply);
	return larch_codec_end(c);
}

static void
checksum(u_char sum[LARCH_HASH_LEN], const struct sshbuf *b)
{
	crypto_generichash(sum, LARCH_HASH_LEN, sshbuf_ptr(b), sshbuf_len(b),
	    NULL, 0);
}

/* The file is the checksum, and then the fields. */
static int
load(struct quorum_book *book)
{
	u_char bytes[MAX_BOOK], sum[LARCH_HASH_LEN];
	struct larch_codec c = LARCH_CODEC_READ(NULL);
	size_t len = atomicio(read, book->fd, bytes, sizeof(bytes));
	int r = -1;

	if (len < sizeof(sum) || (c.buf = sshbuf_from(bytes + sizeof(sum),
	    len - sizeof(sum))) == NULL)
		return -1;
	checksum(sum, c.buf);
	if (memcmp(sum, bytes, sizeof(sum)) == 0)
		r = fields(&c, book);
	sshbuf_free(c.buf);
	return r;
}

static void
start_empty(struct quorum_book *book, const struct larch_device *d, int fd)
{
	memset(book, 0, sizeof(*book));
	book->device = d;
	book->fd = fd;
}

int
quorum_book_open(struct quorum_book *book, const struct larch_device *d,
    struct larch_notice *notice)
{
	int fd = larch_file_open(d->dir, QUORUM_BOOK_FILE);

	while (fd != -1 && flock(fd, LOCK_EX) == -1) {
		if (errno != EINTR) {
			larch_file_close(fd);
			fd = -1;
		}
	}
	start_empty(book, d, fd);
	if (fd == -1)
		return larch_folder_unwritable(d, notice, SSH_ERR_SYSTEM_ERROR);
	if (load(book) != 0)
		start_empty(book, d, fd);
	return 0;
}

static int
store(int fd, struct sshbuf *b)
{
	u_char sum[LARCH_HASH_LEN];
	size_t len = sshbuf_len(b);

	checksum(sum, b);
	if (pwrite(fd, sum, sizeof(sum), 0) != sizeof(sum) ||
	    pwrite(fd, sshbuf_ptr(b), len, sizeof(sum)) != (ssize_t)len)
		return -1;
	return ftruncate(fd, (off_t)(sizeof(sum) + len));
}

void
quorum_book_close(struct quorum_book *book)
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());

	if (c.buf != NULL && book->fd != -1 && fields(&c, book) == 0)
		(void)store(book->fd, c.buf);
	sshbuf_free(c.buf);
	larch_file_close(book->fd);
	book->fd = -1;
}

void
quorum_book_read(struct quorum_book *book, const struct larch_device *d)
{
	struct larch_notice unused = { "" };

	(void)quorum_book_open(book, d, &unused);
	larch_file_close(book->fd);
	book->fd = -1;
}

static int
target_fields(struct larch_codec *c, const struct larch_device *d,
    uint32_t *target)
{
	larch_codec_header(c, "larch-target", 1);
	require_same(c, d->state.enrolment.device, LARCH_ID_LEN);
	larch_codec_range(c, target, 1, LARCH_QUORUM_MAX_TARGET);
	return larch_codec_end(c);
}

uint32_t
quorum_target(const struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_READ(sshbuf_new());
	uint32_t target = 0;

	if (c.buf == NULL || larch_file_read(d->dir, TARGET_FILE, c.buf) != 0 ||
	    target_fields(&c, d, &target) != 0)
		target = LARCH_QUORUM_TARGET;
	sshbuf_free(c.buf);
	return target;
}

int
quorum_target_set(struct larch_device *d, uint32_t target)
{
	struct larch_codec c = LARCH_CODEC_WRITE(NULL);
	int r = SSH_ERR_ALLOC_FAIL;

	if (target > LARCH_QUORUM_MAX_TARGET)
		return larch_fail(d->notice, "With several logs, "
		    "--presignatures takes a number from 1 to %d, for each "
		    "quorum.", LARCH_QUORUM_MAX_TARGET);
	if ((c.buf = sshbuf_new()) != NULL &&
	    (r = target_fields(&c, d, &target)) == 0)
		r = larch_file_write_via(d->dir, TARGET_FILE, TARGET_NEW,
		    c.buf);
	if (r != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	return r;
}

int
quorum_is_low(uint32_t left, uint32_t target)
{
	return left <= target * 7 / 8;
}

/* SPDX-License-Identifier: ISC */
/* Which presignatures this device has spent, and on which records. */

#include "includes.h"

#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "util/atomicfile.h"
#include "larch/record/chain.h"
#include "larch/scheme/dealt/device/spent.h"

#define SLOT_LEN	16

struct header {
	char magic[SLOT_LEN];
	u_char device[LARCH_ID_LEN];
};

static void
make_header(struct header *h, const u_char device[LARCH_ID_LEN])
{
	memset(h, 0, sizeof(*h));
	strlcpy(h->magic, "larch-sent-v1", sizeof(h->magic));
	memcpy(h->device, device, sizeof(h->device));
}

static off_t
slot(uint32_t index)
{
	return (off_t)sizeof(struct header) + (off_t)index * SLOT_LEN;
}

static int
put(int fd, const void *p, size_t len, off_t offset)
{
	errno = ENOSPC;		/* what a short write means */
	if (pwrite(fd, p, len, offset) != (ssize_t)len ||
	    atomicfile_sync(fd) == -1)
		return SSH_ERR_SYSTEM_ERROR;
	return 0;
}

int
larch_spent_create(int dir, const u_char device[LARCH_ID_LEN])
{
	struct header h;
	int fd, r;

	make_header(&h, device);
	if ((fd = openat(dir, LARCH_SPENT,
	    O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) == -1)
		return SSH_ERR_SYSTEM_ERROR;
	r = put(fd, &h, sizeof(h), 0);
	close(fd);
	return r;
}

int
larch_spent_open(int dir, const u_char device[LARCH_ID_LEN], int *fdp,
    uint32_t *next)
{
	struct header expected, found;
	struct stat st;

	if ((*fdp = openat(dir, LARCH_SPENT, O_RDWR | O_CLOEXEC)) == -1 ||
	    fstat(*fdp, &st) == -1)
		return SSH_ERR_SYSTEM_ERROR;
	make_header(&expected, device);
	if (pread(*fdp, &found, sizeof(found), 0) != sizeof(found) ||
	    memcmp(&found, &expected, sizeof(found)) != 0 ||
	    st.st_size > slot(UINT32_MAX))
		return SSH_ERR_INVALID_FORMAT;
	/* A slot that a crash left half written counts as spent. */
	*next = (st.st_size - slot(0) + SLOT_LEN - 1) / SLOT_LEN;
	return 0;
}

int
larch_spent_add(int fd, const struct larch_record *record)
{
	u_char digest[LARCH_HASH_LEN];

	larch_record_digest(record, digest);
	return put(fd, digest, SLOT_LEN, slot(record->dealt.index));
}

int
larch_spent_skip(int fd, uint32_t next)
{
	static const u_char zeros[SLOT_LEN];

	return put(fd, zeros, sizeof(zeros), slot(next - 1));
}

int
larch_spent_on(int fd, const struct larch_stub *stub)
{
	u_char found[SLOT_LEN];

	return pread(fd, found, sizeof(found),
	    slot(PEEK_U32(stub->index))) == sizeof(found) &&
	    memcmp(found, stub->digest, sizeof(found)) == 0;
}

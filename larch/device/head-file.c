/* SPDX-License-Identifier: ISC */
/* Keeps the log's newest signed head in the device's folder. */

#include "includes.h"

#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "atomicio.h"

#include "larch/device/file.h"
#include "larch/device/head-file.h"

static const char magic[16] = "larch-head-v1";

struct contents {
	char magic[sizeof(magic)];
	u_char device[LARCH_ID_LEN];
	struct larch_head head;
	u_char sum[16];
};

/* Without it, a damaged head could pass for the newest one for ever. */
static void
checksum(u_char sum[16], const struct contents *c)
{
	larch_derive(sum, sizeof(c->sum), "larch-v2 head file",
	    (const u_char *)c, offsetof(struct contents, sum), NULL, 0);
}

void
larch_head_load(int dir, const u_char device[LARCH_ID_LEN],
    struct larch_head *head)
{
	int fd = openat(dir, LARCH_HEAD_FILE, O_RDONLY | O_CLOEXEC);
	struct contents c = { 0 };
	u_char sum[sizeof(c.sum)];

	if (fd != -1)
		(void)atomicio(read, fd, &c, sizeof(c));
	larch_file_close(fd);
	checksum(sum, &c);
	if (memcmp(c.sum, sum, sizeof(sum)) == 0 &&
	    memcmp(c.magic, magic, sizeof(magic)) == 0 &&
	    memcmp(c.device, device, sizeof(c.device)) == 0)
		larch_head_keep_newer(head, &c.head);
}

void
larch_head_save(int dir, const u_char device[LARCH_ID_LEN],
    const struct larch_head *head)
{
	struct contents c = { 0 };
	int fd;

	larch_head_load(dir, device, &c.head);
	if (!larch_head_keep_newer(&c.head, head) ||
	    (fd = larch_file_open(dir, LARCH_HEAD_FILE)) == -1)
		return;
	memcpy(c.magic, magic, sizeof(magic));
	memcpy(c.device, device, sizeof(c.device));
	checksum(c.sum, &c);
	(void)atomicio(vwrite, fd, &c, sizeof(c));
	larch_file_close(fd);
}

/* SPDX-License-Identifier: ISC */
/* Remembers which key a host was reached with before it was adopted. */

#include "includes.h"

#include <sys/file.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"
#include "xmalloc.h"

#include "larch/base/codec.h"
#include "larch/base/error.h"
#include "larch/hosts/memo.h"

#define FOLDER		"adopted"
#define NAME_BYTES	16

struct file_name {
	char s[2 * NAME_BYTES + 1];
};

/* If the destination comes to mean another account, its memo is not found. */
static struct file_name
file_name(const struct hosts_settings *s)
{
	u_char hash[crypto_hash_sha256_BYTES];
	struct file_name name;
	char *text;

	xasprintf(&text, "%s\n%s\n%s\n%s\n", s->destination,
	    hosts_setting(s, "user"), hosts_setting(s, "hostname"),
	    hosts_setting(s, "port"));
	crypto_hash_sha256(hash, (const u_char *)text, strlen(text));
	sodium_bin2hex(name.s, sizeof(name.s), hash, NAME_BYTES);
	free(text);
	return name;
}

static int
fields(struct larch_codec *c, struct hosts_memo *m)
{
	larch_codec_header(c, "larch-adopted", 1);
	larch_codec_text(c, m->fingerprint, sizeof(m->fingerprint));
	larch_codec_u32(c, &m->listed);
	return larch_codec_end(c);
}

int
hosts_memo_lock(const struct larch_device *d, struct larch_notice *notice)
{
	int dir = larch_file_folder(d->dir, FOLDER);
	int fd = dir == -1 ? -1 : larch_file_open(dir, LARCH_LOCK);

	larch_file_close(dir);
	if (fd == -1)
		return larch_folder_unwritable(d, notice, SSH_ERR_SYSTEM_ERROR);
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return fd;
	larch_file_close(fd);
	if (errno == EWOULDBLOCK)
		return larch_fail(notice, "Another \"ssh-larch adopt\" is "
		    "running. Wait for it to end.");
	return larch_folder_unwritable(d, notice, SSH_ERR_SYSTEM_ERROR);
}

void
hosts_memo_load(struct hosts_memo *m, const struct larch_device *d,
    const struct hosts_settings *s)
{
	struct larch_codec c = LARCH_CODEC_READ(sshbuf_new());
	int dir = openat(d->dir, FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (dir == -1 || c.buf == NULL ||
	    larch_file_read(dir, file_name(s).s, c.buf) != 0 ||
	    fields(&c, m) != 0)
		memset(m, 0, sizeof(*m));
	larch_file_close(dir);
	sshbuf_free(c.buf);
}

int
hosts_memo_save(const struct hosts_memo *m, const struct larch_device *d,
    const struct hosts_settings *s, struct larch_notice *notice)
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());
	struct file_name name = file_name(s);
	struct hosts_memo copy = *m;
	char temporary[sizeof(name.s) + sizeof(".new")];
	int dir, r = SSH_ERR_ALLOC_FAIL;

	snprintf(temporary, sizeof(temporary), "%s.new", name.s);
	if ((dir = larch_file_folder(d->dir, FOLDER)) == -1)
		r = SSH_ERR_SYSTEM_ERROR;
	else if (c.buf != NULL && (r = fields(&c, &copy)) == 0)
		r = larch_file_write_via(dir, name.s, temporary, c.buf);
	if (r != 0)
		r = larch_folder_unwritable(d, notice, r);
	larch_file_close(dir);
	sshbuf_free(c.buf);
	return r;
}

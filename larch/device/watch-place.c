/* SPDX-License-Identifier: ISC */
/* Keeps a watcher's code and its place in one file. */

#include "includes.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/base/codec.h"
#include "larch/base/error.h"
#include "larch/device/file.h"
#include "larch/device/memory.h"
#include "larch/device/watch-place.h"
#include "util/atomicfile.h"

#define PLACE		"larch.place"
#define LOCK		"larch.place.lock"
#define TEMPORARY	"larch.place.new"
#define MAGIC		"larch-watch-place"
#define VERSION		1

#define MAX_MARKS	32768
#define MAX_RECENT	2048

/* The secrets come first in the file, and fit in this many bytes. */
#define SECRET_BYTES	4096

static void
code_logs(struct larch_codec *c, struct larch_logs *logs)
{
	uint32_t i;

	larch_codec_range(c, &logs->count, 1, LARCH_MAX_LOGS);
	for (i = 0; c->error == 0 && i < logs->count; i++) {
		larch_codec_text(c, logs->log[i].url, sizeof(logs->log[i].url));
		larch_codec_fixed(c, logs->log[i].id);
	}
	larch_codec_require(c, c->error != 0 || larch_logs_valid(logs));
}

static void
code_mark(struct larch_codec *c, struct larch_mark *m)
{
	larch_codec_fixed(c, m->source);
	larch_codec_fixed(c, m->device);
	larch_codec_u64(c, &m->chain.count);
	larch_codec_fixed(c, m->chain.head);
	larch_codec_u64(c, &m->next_index);
	larch_codec_u64(c, &m->time);
	larch_codec_u64(c, &m->cutoff);
}

static int
code_place(struct larch_codec *c, struct larch_place *p)
{
	uint32_t i;

	larch_codec_header(c, MAGIC, VERSION);
	larch_codec_fixed(c, p->code.owner);
	larch_codec_fixed(c, p->code.seed);
	larch_codec_fixed(c, p->code.wrapping_secret);
	larch_codec_fixed(c, p->code.voucher_key);
	code_logs(c, &p->code.logs);
	larch_codec_range(c, &p->ended, 0, 1);
	code_logs(c, &p->logs);
	larch_codec_u32(c, &p->number);
	larch_codec_fixed(c, p->account);
	larch_codec_u64(c, &p->started);
	p->marks = larch_codec_array(c, p->marks, &p->nmarks, MAX_MARKS,
	    sizeof(*p->marks));
	for (i = 0; c->error == 0 && i < p->nmarks; i++)
		code_mark(c, &p->marks[i]);
	p->recent = larch_codec_flat_array(c, p->recent, &p->nrecent,
	    MAX_RECENT, sizeof(*p->recent));
	return larch_codec_end(c);
}

static void
hash_contents(u_char hash[LARCH_HASH_LEN], const struct sshbuf *b)
{
	larch_derive(hash, LARCH_HASH_LEN, "larch-v2 watch place",
	    sshbuf_ptr(b), sshbuf_len(b), NULL, 0);
}

/* If this fails, so does opening the folder, which says why. */
static void
make_folders(const char *path)
{
	char prefix[PATH_MAX], *end = prefix;

	strlcpy(prefix, path, sizeof(prefix));
	while (end != NULL && *end != '\0') {
		if ((end = strchr(end + 1, '/')) != NULL)
			*end = '\0';
		if (mkdir(prefix, 0700) == 0)
			(void)atomicfile_sync_parent(prefix);
		if (end != NULL)
			*end = '/';
	}
}

static int
unreadable(struct larch_place *p, int r)
{
	if (r == SSH_ERR_KEY_BAD_PERMISSIONS)
		return larch_fail(p->notice, "Others can read %s/" PLACE ", "
		    "which holds the watch code. Run \"chmod 600\" on it.",
		    p->path);
	if (r == LARCH_E_VERSION)
		return larch_fail(p->notice, "%s/" PLACE " is from a later "
		    "version. Upgrade ssh-larch.", p->path);
	if (r == SSH_ERR_SYSTEM_ERROR || r == SSH_ERR_ALLOC_FAIL)
		return larch_fail(p->notice, "Cannot read %s/" PLACE ": %s.",
		    p->path, larch_err(r));
	return larch_fail(p->notice, "%s/" PLACE " is damaged. Remove it, give "
	    "the watch code again, and run \"ssh-larch audit --owner\" for "
	    "what happened meanwhile.", p->path);
}

static int
load(struct larch_place *p)
{
	struct larch_codec c = LARCH_CODEC_READ(sshbuf_new());
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL && (r = larch_file_read(p->dir, PLACE, c.buf)) == 0) {
		hash_contents(p->saved, c.buf);
		p->has_code = (r = code_place(&c, p)) == 0;
	}
	if (r == SSH_ERR_SYSTEM_ERROR && errno == ENOENT)
		r = 0;
	else if (r != 0)
		r = unreadable(p, r);
	sshbuf_free(c.buf);
	return r;
}

int
larch_place_open(struct larch_place *p, const char *path,
    struct larch_notice *notice)
{
	*p = (struct larch_place){
		.path = path, .notice = notice, .dir = -1, .lock = -1
	};
	larch_memory_lock(p, sizeof(*p));
	make_folders(path);
	if ((p->dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) != -1 &&
	    (p->lock = larch_file_open(p->dir, LOCK)) != -1 &&
	    flock(p->lock, LOCK_EX | LOCK_NB) == 0)
		return load(p);
	if (errno == EWOULDBLOCK)
		return larch_fail(notice, "Another watcher is using %s. Stop "
		    "it, or give each its own folder with --state.", path);
	return larch_fail(notice, "Cannot use the folder %s: %s. Choose "
	    "another with --state.", path, strerror(errno));
}

void
larch_place_set_code(struct larch_place *p, const struct larch_watch_code *code)
{
	if (!p->has_code ||
	    memcmp(p->code.owner, code->owner, sizeof(code->owner)) != 0) {
		p->logs = code->logs;
		p->number = 0;
	}
	p->code = *code;
	p->has_code = 1;
	p->ended = 0;
}

void
larch_place_reset(struct larch_place *p)
{
	free(p->marks);
	free(p->recent);
	p->marks = NULL;
	p->recent = NULL;
	p->nmarks = p->nrecent = 0;
}

struct larch_mark *
larch_place_find(const struct larch_place *p,
    const u_char source[LARCH_HASH_LEN], const u_char device[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < p->nmarks; i++) {
		if (memcmp(p->marks[i].device, device, LARCH_ID_LEN) == 0 &&
		    memcmp(p->marks[i].source, source, LARCH_HASH_LEN) == 0)
			return &p->marks[i];
	}
	return NULL;
}

struct larch_mark *
larch_place_mark(struct larch_place *p, const u_char source[LARCH_HASH_LEN],
    const u_char device[LARCH_ID_LEN])
{
	struct larch_mark *m;

	if ((m = larch_place_find(p, source, device)) != NULL)
		return m;
	if (p->nmarks == MAX_MARKS ||
	    (m = reallocarray(p->marks, p->nmarks + 1, sizeof(*m))) == NULL)
		return NULL;
	p->marks = m;
	m += p->nmarks++;
	memset(m, 0, sizeof(*m));
	memcpy(m->source, source, sizeof(m->source));
	memcpy(m->device, device, sizeof(m->device));
	return m;
}

int
larch_place_is_recent(const struct larch_place *p,
    const u_char digest[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < p->nrecent; i++) {
		if (memcmp(p->recent[i], digest, LARCH_HASH_LEN) == 0)
			return 1;
	}
	return 0;
}

void
larch_place_remember(struct larch_place *p, const u_char digest[LARCH_HASH_LEN])
{
	void *grown;

	if (p->nrecent == MAX_RECENT)
		memmove(p->recent, p->recent + 1,
		    --p->nrecent * sizeof(*p->recent));
	else if ((grown = reallocarray(p->recent, p->nrecent + 1,
	    sizeof(*p->recent))) != NULL)
		p->recent = grown;
	else
		return;
	memcpy(p->recent[p->nrecent++], digest, LARCH_HASH_LEN);
}

int
larch_place_save(struct larch_place *p)
{
	struct larch_codec c =
	    LARCH_CODEC_WRITE(larch_memory_buffer(SECRET_BYTES));
	u_char hash[LARCH_HASH_LEN];
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL && (r = code_place(&c, p)) == 0) {
		hash_contents(hash, c.buf);
		if (memcmp(hash, p->saved, sizeof(hash)) != 0)
			r = larch_file_write_via(p->dir, PLACE, TEMPORARY,
			    c.buf);
	}
	if (r == 0)
		memcpy(p->saved, hash, sizeof(hash));
	else
		r = larch_fail(p->notice, "Cannot save the watcher's place in "
		    "%s: %s.", p->path, larch_err(r));
	sshbuf_free(c.buf);
	return r;
}

void
larch_place_close(struct larch_place *p)
{
	larch_place_reset(p);
	larch_file_close(p->lock);
	larch_file_close(p->dir);
	explicit_bzero(p, sizeof(*p));
}

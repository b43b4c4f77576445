/* SPDX-License-Identifier: ISC */
/* The file of acknowledged chains. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/device/excused.h"

static int
code(struct larch_codec *c, struct larch_excused *x)
{
	uint32_t i;

	larch_codec_header(c, "larch-acknowledged", 1);
	larch_codec_range(c, &x->count, 0, LARCH_MAX_EXCUSED);
	for (i = 0; i < x->count; i++) {
		larch_codec_fixed(c, x->rows[i].log);
		larch_codec_chain(c, &x->rows[i].chain);
	}
	return larch_codec_end(c);
}

void
larch_excused_load(struct larch_excused *x, int dir)
{
	struct larch_codec c = LARCH_CODEC_READ(sshbuf_new());

	x->count = 0;
	if (c.buf == NULL ||
	    larch_file_read(dir, LARCH_EXCUSED_FILE, c.buf) != 0 ||
	    code(&c, x) != 0)
		x->count = 0;
	sshbuf_free(c.buf);
}

int
larch_excused_save(const struct larch_excused *x, int dir)
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());
	struct larch_excused copy = *x;
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL && (r = code(&c, &copy)) == 0)
		r = larch_file_update(dir, LARCH_EXCUSED_FILE, c.buf);
	sshbuf_free(c.buf);
	return r;
}

static uint32_t
find(const struct larch_excused *x, const u_char log[LARCH_HASH_LEN])
{
	uint32_t i = 0;

	while (i < x->count && memcmp(x->rows[i].log, log, LARCH_HASH_LEN) != 0)
		i++;
	return i;
}

struct larch_chain
larch_excused_get(const struct larch_excused *x,
    const u_char log[LARCH_HASH_LEN])
{
	uint32_t i = find(x, log);

	return i < x->count ? x->rows[i].chain : (struct larch_chain){ 0 };
}

void
larch_excused_set(struct larch_excused *x, const u_char log[LARCH_HASH_LEN],
    const struct larch_chain *chain)
{
	uint32_t i = find(x, log);

	if (i == LARCH_MAX_EXCUSED)
		memmove(x->rows, x->rows + 1, --i * sizeof(*x->rows));
	else if (i == x->count)
		x->count++;
	memcpy(x->rows[i].log, log, LARCH_HASH_LEN);
	x->rows[i].chain = *chain;
}

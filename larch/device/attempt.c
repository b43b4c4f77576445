/* SPDX-License-Identifier: ISC */
/* Remembers an enrolment that has begun. */

#include "includes.h"

#include <string.h>
#include <unistd.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/base/codec.h"
#include "larch/device/attempt.h"

#define SEED_FILE	"enrolling.seed"

static int
seed_fields(struct larch_codec *c, u_char seed[LARCH_SEED_LEN])
{
	larch_codec_header(c, "larch-enrolment-seed", 1);
	larch_codec_bytes(c, seed, LARCH_SEED_LEN);
	return larch_codec_end(c);
}

/* Gives the seed that an earlier attempt saved, or saves a new one. */
static int
folder_seed(struct larch_device *d, u_char seed[LARCH_SEED_LEN])
{
	struct sshbuf *b = sshbuf_new();
	struct larch_codec in = LARCH_CODEC_READ(b), out = LARCH_CODEC_WRITE(b);
	int r = 0;

	if (b == NULL)
		return larch_device_unwritable(d, SSH_ERR_ALLOC_FAIL);
	if (larch_file_read(d->dir, SEED_FILE, b) != 0 ||
	    seed_fields(&in, seed) != 0) {
		sshbuf_reset(b);
		randombytes_buf(seed, LARCH_SEED_LEN);
		if ((r = seed_fields(&out, seed)) != 0 || (r = larch_file_write(
		    d->dir, SEED_FILE, b)) != 0)
			r = larch_device_unwritable(d, r);
	}
	sshbuf_free(b);
	return r;
}

static int
fields(struct larch_codec *c, struct larch_attempt *a)
{
	larch_codec_header(c, "larch-attempt", 1);
	larch_codec_range(c, &a->tokens.count, 1, LARCH_MAX_LOGS);
	larch_codec_fixed(c, a->tokens.token);
	larch_codec_fixed(c, a->salt);
	larch_codec_range(c, &a->binding, 0, 1);
	return larch_codec_end(c);
}

int
larch_attempt_load(struct larch_attempt *a, struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_READ(NULL);
	int r = SSH_ERR_ALLOC_FAIL;

	memset(a, 0, sizeof(*a));
	if (!larch_device_has(d, LARCH_ATTEMPT_FILE))
		return 0;
	if ((c.buf = sshbuf_new()) != NULL &&
	    (r = larch_file_read(d->dir, LARCH_ATTEMPT_FILE, c.buf)) == 0)
		r = fields(&c, a);
	sshbuf_free(c.buf);
	return r == 0 ? 0 : larch_fail(d->notice, "Cannot read what an "
	    "interrupted enrolment left in %s: %s. Move that folder away, and "
	    "enrol with new invitations.", d->home, larch_err(r));
}

static int
save(struct larch_attempt *a, struct larch_device *d)
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());
	int r = SSH_ERR_ALLOC_FAIL;

	if (c.buf != NULL && (r = fields(&c, a)) == 0)
		r = larch_file_write(d->dir, LARCH_ATTEMPT_FILE, c.buf);
	if (r != 0)
		r = larch_device_unwritable(d, r);
	sshbuf_free(c.buf);
	return r;
}

uint32_t
larch_attempt_shares(const struct larch_attempt *a,
    const struct larch_tokens *tokens)
{
	uint32_t i, j, shared = 0;

	for (i = 0; i < a->tokens.count; i++) {
		for (j = 0; j < tokens->count; j++)
			shared += timingsafe_bcmp(a->tokens.token[i],
			    tokens->token[j], LARCH_TOKEN_LEN) == 0;
	}
	return shared;
}

int
larch_attempt_begin(struct larch_attempt *a, struct larch_device *d,
    const struct larch_tokens *tokens, u_char key_seed[LARCH_SEED_LEN])
{
	u_char seed[LARCH_SEED_LEN];
	int r;

	if (larch_attempt_shares(a, tokens) == 0)
		memcpy(a->salt, tokens->token[0], sizeof(a->salt));
	a->tokens = *tokens;
	a->binding = 0;
	if ((r = folder_seed(d, seed)) == 0 && (r = save(a, d)) == 0)
		larch_derive(key_seed, LARCH_SEED_LEN, "larch-v1 device key",
		    seed, sizeof(seed), a->salt, sizeof(a->salt));
	explicit_bzero(seed, sizeof(seed));
	return r;
}

int
larch_attempt_bind(struct larch_attempt *a, struct larch_device *d)
{
	a->binding = 1;
	return save(a, d);
}

void
larch_attempt_forget(struct larch_device *d)
{
	(void)unlinkat(d->dir, LARCH_ATTEMPT_FILE, 0);
	(void)unlinkat(d->dir, SEED_FILE, 0);
}

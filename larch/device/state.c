/* SPDX-License-Identifier: ISC */
/* Encodes a device's state. */

#include "includes.h"

#include <string.h>

#include "larch/base/codec.h"
#include "larch/device/state.h"

/*
 * A device can move to a log before it has talked to it. The format needs a
 * pin, so it then has one of zeros, which no key matches.
 */
static void
pins_fields(struct larch_codec *c, struct larch_tls_keys *pins)
{
	struct larch_tls_keys none = { .count = 1 };

	larch_codec_tls_keys(c, c->writing && pins->count == 0 ? &none : pins);
}

static void
chain_fields(struct larch_codec *c, struct larch_log_view *view)
{
	larch_codec_chain(c, &view->chain);
	larch_codec_u64(c, &view->foreign);
	larch_codec_u32(c, &view->alarms);
	larch_codec_u64(c, &view->acknowledged);
}

static int
state_fields(struct larch_codec *c, struct larch_state *s,
    struct larch_log_view *view)
{
	larch_codec_header(c, "larch-device", 1);
	larch_codec_text(c, view->log.url, sizeof(view->log.url));
	larch_codec_require(c, larch_url_valid(view->log.url));
	larch_codec_fixed(c, view->log.id);
	pins_fields(c, &view->pins);
	larch_codec_fixed(c, s->enrolment.device);
	larch_codec_fixed(c, s->key_seed);
	larch_codec_fixed(c, s->archive_key);
	larch_codec_fixed(c, s->enrolment.commitment);
	larch_codec_fixed(c, s->share);
	larch_supply_fields(c, &s->dealt);
	chain_fields(c, view);
	return larch_codec_end(c);
}

int
larch_state_put(struct sshbuf *b, const struct larch_state *s,
    const struct larch_log_view *view)
{
	struct larch_codec c = LARCH_CODEC_WRITE(b);

	return state_fields(&c, (struct larch_state *)s,
	    (struct larch_log_view *)view);
}

int
larch_state_get(struct sshbuf *b, struct larch_state *s,
    struct larch_log_view *view)
{
	struct larch_codec c = LARCH_CODEC_READ(b);
	int r;

	memset(s, 0, sizeof(*s));
	memset(view, 0, sizeof(*view));
	if ((r = state_fields(&c, s, view)) != 0)
		explicit_bzero(s, sizeof(*s));
	memcpy(s->enrolment.log_id, view->log.id, sizeof(view->log.id));
	return r;
}

static int
view_fields(struct larch_codec *c, u_char device[LARCH_ID_LEN],
    struct larch_log_view *view)
{
	larch_codec_header(c, "larch-view", 1);
	larch_codec_bytes(c, device, LARCH_ID_LEN);
	pins_fields(c, &view->pins);
	chain_fields(c, view);
	return larch_codec_end(c);
}

int
larch_view_put(struct sshbuf *b, const u_char device[LARCH_ID_LEN],
    const struct larch_log_view *view)
{
	struct larch_codec c = LARCH_CODEC_WRITE(b);

	return view_fields(&c, (u_char *)device, (struct larch_log_view *)view);
}

int
larch_view_get(struct sshbuf *b, u_char device[LARCH_ID_LEN],
    struct larch_log_view *view)
{
	struct larch_codec c = LARCH_CODEC_READ(b);

	memset(view, 0, sizeof(*view));
	return view_fields(&c, device, view);
}

/* SPDX-License-Identifier: ISC */
/* Signs and spreads the statement that names the watch key. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/device/watch-grant.h"
#include "larch/owner/watch.h"

int
larch_watch_offer(struct larch_session *s, const struct larch_epoch *e,
    struct larch_document *d)
{
	struct sshbuf *b = sshbuf_new();
	int r;

	if ((r = b == NULL ? SSH_ERR_ALLOC_FAIL :
	    larch_watch_sign(b, d, e->list->id, &s->code)) != 0)
		r = larch_fail(s->notice, "Cannot sign a statement: %s.",
		    larch_err(r));
	else
		r = larch_session_offer(s, b);
	sshbuf_free(b);
	return r;
}

static int
is_in_force(const struct larch_epoch *e, const struct larch_watch_code *code)
{
	struct larch_key key;
	int r;

	larch_key_from_seed(&key, code->seed);
	r = e != NULL && e->watch != NULL &&
	    memcmp(e->watch->signer[1], key.public, sizeof(key.public)) == 0;
	explicit_bzero(&key, sizeof(key));
	return r;
}

static void
name_stragglers(struct larch_session *s, const struct larch_watch_code *code)
{
	const struct larch_contact *c;
	uint32_t i;

	for (i = 0; i < s->epoch->logs->count; i++) {
		c = larch_session_log(s, i);
		if (c->needed && !is_in_force(larch_ledger_epoch(
		    &c->mirror.ledger, s->epoch->list->id), code))
			larch_warn(s->notice, "The log at %s does not have the "
			    "watch code yet. It gets it from the next device "
			    "or owner's command that reaches it.", c->log.url);
	}
}

int
larch_watch_grant(struct larch_session *s, struct larch_watch_code *code)
{
	u_char id[LARCH_HASH_LEN];
	struct larch_document d;

	larch_watch_code_make(code, &s->code, s->epoch->logs);
	if (is_in_force(s->epoch, code)) {
		if (larch_session_flush(s) != 0)
			return -1;
	} else if (larch_watch_offer(s, s->epoch, &d) != 0 ||
	    larch_session_confirm(s, d.id) != 0)
		return -1;
	if (!is_in_force(s->epoch, code))
		return larch_fail(s->notice, "The logs do not show this watch "
		    "code as the one in force. Run the command again. If that "
		    "does not help, someone else has the recovery code: run "
		    "\"ssh-larch rekey --owner\".");
	memcpy(id, s->epoch->watch->id, sizeof(id));
	if (larch_session_require_quorum(s, id) != 0)
		return -1;
	name_stragglers(s, code);
	return 0;
}

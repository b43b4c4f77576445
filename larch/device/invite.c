/* SPDX-License-Identifier: ISC */
/* Signs an invitation, and leaves its sealed archive key with the log. */

#include "includes.h"

#include "sshbuf.h"

#include "larch/base/error.h"
#include "larch/device/invite.h"
#include "larch/owner/invitation.h"

int
larch_invite(struct larch_session *s, struct larch_invitation *inv,
    uint64_t *expires)
{
	struct larch_request req = { .route = LARCH_OWNER_INVITE_V2 };
	struct larch_invite_request *body = larch_invite_request_of(&req);
	struct larch_document statement;
	struct larch_reply rep;
	int r = SSH_ERR_ALLOC_FAIL;

	if ((body->statement = sshbuf_new()) == NULL ||
	    (r = larch_invitation_draw(inv, &statement, &body->key,
	    &s->code.logs, s->mirror.ledger.current->list->id,
	    &s->owner)) != 0)
		r = larch_fail(s->client.notice, "Cannot make an invitation: "
		    "%s.", larch_err(r));
	else if ((r = larch_session_sign(s, &statement,
	    body->statement)) == 0 &&
	    (r = larch_call(&s->client, &req, &rep)) == 0) {
		*expires = rep.expires;
		r = larch_session_confirm(s, statement.id);
	}
	sshbuf_free(body->statement);
	return r;
}

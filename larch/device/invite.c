/* SPDX-License-Identifier: ISC */
/* Signs an invitation, and leaves its sealed archive key with the logs. */

#include "includes.h"

#include <time.h>

#include "sshbuf.h"

#include "larch/base/error.h"
#include "larch/device/invite.h"
#include "larch/owner/invitation.h"

/* With several logs the owner signs the expiry, so that all agree on it. */
#define LIFETIME	3600

struct delivery {
	struct larch_request request;
	uint64_t expires[LARCH_MAX_LOGS];
};

static int
deliver(void *arg, uint32_t position, struct larch_client *client)
{
	struct delivery *job = arg;
	struct larch_reply rep;

	if (larch_call(client, &job->request, &rep) != 0)
		return -1;
	job->expires[position] = rep.expires;
	return 0;
}

/* Fails unless a quorum of the logs have opened the invitation. */
static int
deliver_everywhere(struct larch_session *s, struct delivery *job)
{
	u_int opened, count = s->epoch->logs->count;

	if (larch_session_each(s, deliver, job, &opened) != 0)
		return count == 1 ? -1 : larch_fail(s->notice, "Too few logs "
		    "took the invitation, so there is none.");
	if (opened != (1U << count) - 1)
		larch_warn(s->notice, "The new device brings the invitation "
		    "there, but can enrol only while every log answers.");
	return 0;
}

int
larch_invite(struct larch_session *s, struct larch_invitation *inv,
    uint64_t *expires)
{
	struct delivery job = { .request.route = LARCH_OWNER_INVITE_V2 };
	struct larch_invite_request *body =
	    larch_invite_request_of(&job.request);
	struct larch_logs logs = *s->epoch->logs;
	struct larch_document statement;
	int r = SSH_ERR_ALLOC_FAIL;

	/* One log keeps the address at which the owner has reached it. */
	if (logs.count == 1)
		logs.log[0] = larch_session_log(s, 0)->log;
	if ((body->statement = sshbuf_new()) == NULL ||
	    (r = larch_invitation_draw(inv, &statement, &body->key, &logs,
	    s->epoch->list->id, &s->owner)) != 0) {
		sshbuf_free(body->statement);
		return larch_fail(s->notice, "Cannot make an invitation: %s.",
		    larch_err(r));
	}
	statement.invite.expires = logs.count == 1 ? 0 : time(NULL) + LIFETIME;
	if ((r = larch_session_sign(s, &statement, body->statement)) == 0 &&
	    (r = deliver_everywhere(s, &job)) == 0) {
		*expires = logs.count == 1 ? job.expires[0] :
		    statement.invite.expires;
		r = larch_session_confirm(s, statement.id);
	}
	sshbuf_free(body->statement);
	return r;
}

/* SPDX-License-Identifier: ISC */
/* What a log requires before it replaces a device. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/owner/succession.h"
#include "larch/relay/message.h"
#include "regress/unittests/larchd/several.h"

static struct party laptop, heir, owner;
static struct scalar shift;

static epoch_t
propose_heir(const char *logs)
{
	epoch_t e = new_account(&laptop, &owner, logs);
	struct larch_document *d;
	struct larch_member *m;

	TAKEN(tell(&owner, in(e, LARCH_DOC_FREEZE, &laptop)));
	new_party(&heir);
	scalar_random(&shift);
	m = (d = draft_to(e, logs))->list.members;
	m[d->list.count++] = m[0];
	m[0].flags |= LARCH_MEMBER_REVOKED;
	larch_key_id(heir.key.public, m[1].id);
	memcpy(m[1].signer, m[1].id, LARCH_ID_LEN);
	memcpy(m[1].replaces.device, m[0].id, LARCH_ID_LEN);
	ASSERT_INT_EQ(larch_succession_point(m[1].share, m[0].share, &shift),
	    0);
	larch_members_sort(m, d->list.count);
	e = list_to(d, &owner, &owner);
	TAKEN(offer(&owner, e->list->bytes));
	return e;
}

static int
send_switch(struct sshbuf *document, const struct scalar *d)
{
	struct larch_request req = { .route = LARCH_OWNER_REPLACE };

	larch_replace_of(&req)->document = document;
	ASSERT_INT_EQ(larch_shift_deal(&larch_replace_of(&req)->shift, 1, d),
	    0);
	return ask(&owner, &req);
}

static void
test_one_log(void)
{
	struct sshbuf *to;
	epoch_t e;

	TEST_START("one log takes a replacement only with the right shift");
	to = switch_to(e = propose_heir("u"), &owner, &owner, NULL);
	DENIED(offer(&owner, to), "lacks the new device's share");
	REFUSED(send_switch(to, &scalar_one), ERR_CONFLICT, "does not lead");
	STATE(&owner, e, WAITING);
	IS(send_switch(to, &shift), OK);
	IS(send_switch(to, &shift), OK);
	STATE(&heir, e, SERVING);
	TEST_DONE();

	TEST_START("a revocation that comes first ends it");
	e = propose_heir("u");
	TAKEN(tell(&owner, in(e->source, LARCH_DOC_REVOKE, &laptop)));
	REFUSED(send_switch(switch_to(e, &owner, &owner, NULL), &shift),
	    ERR_CONFLICT, "has changed");
	TEST_DONE();
}

/* The log under test is the second, and is given the share of this position. */
static int
begin_dealing(epoch_t e, enum larch_route route, uint32_t position)
{
	struct larch_request req = { .route = route };
	struct larch_run_begin *begin = larch_run_begin_of(&req);
	const struct larch_log_ids ids = ids_of(THREE);
	struct larch_shift shifts[LARCH_MAX_LOGS];
	struct run_description *d = &begin->description;

	*d = (struct run_description){
		.kind = RUN_DEAL, .nlogs = 3, .quorum = 3
	};
	memcpy(d->epoch, e->list->id, sizeof(d->epoch));
	memcpy(d->logs, ids.id, sizeof(d->logs));
	memcpy(d->dealers, ids.id, sizeof(d->dealers));
	ASSERT_INT_EQ(larch_shift_deal(shifts, 3, &shift), 0);
	begin->shift = shifts[position];
	return ask(&owner, &req);
}

void
test_replace(void)
{
	struct larch_document *thaw;
	epoch_t e;

	test_one_log();

	TEST_START("one of several needs its own share of the shift");
	e = propose_heir(THREE);
	REFUSED(begin_dealing(e, LARCH_OWNER_RUN_BEGIN, 1), ERR_CONFLICT,
	    "has a shift");
	REFUSED(begin_dealing(e, LARCH_OWNER_RUN_REPLACE, 0), ERR_CONFLICT,
	    "does not lead");
	TEST_DONE();

	TEST_START("it deals only while the old device is frozen");
	thaw = in(e->source, LARCH_DOC_THAW, NULL);
	memcpy(thaw->thaw, e->source->freezes[0].id, LARCH_HASH_LEN);
	TAKEN(tell(&owner, thaw));
	REFUSED(begin_dealing(e, LARCH_OWNER_RUN_REPLACE, 1), ERR_CONFLICT,
	    "not frozen");
	TEST_DONE();
}

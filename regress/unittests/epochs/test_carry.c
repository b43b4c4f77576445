/* SPDX-License-Identifier: ISC */
/* What a list must carry before a log deals for it. */

#include "includes.h"

#include "world.h"

static struct larch_epoch *source;

static const char *
carry(void)
{
	const char *fault = larch_change_carry_fault(source, &d.list);

	return fault == NULL ? "" : fault;
}

/* Drafts a list that must pass, and returns the laptop's place in it. */
static struct larch_member *
draft(const char *logs)
{
	draft_list(source, logs);
	TAKEN(carry());
	return &d.list.members[0];
}

static void
test_members(void)
{
	struct larch_member *m;

	TEST_START("a list carries each device, with its keys and limit");
	say(source = found("ABC"), LARCH_DOC_LIMIT, laptop);
	say(source, LARCH_DOC_REVOKE, desktop);
	say(source, LARCH_DOC_INVITE, NULL);
	draft("ABD")->hourly_limit = 0;
	DENIED(carry(), "every device");
	draft("ABD")->share[0] = 1;
	DENIED(carry(), "every device");
	draft("ABD")->signer[0] = 1;
	DENIED(carry(), "every device");
	draft("ABD")->archive.point[0] = 1;
	DENIED(carry(), "every device");
	draft("ABD")->flags |= LARCH_MEMBER_LIVE;
	DENIED(carry(), "every device");
	TEST_DONE();

	TEST_START("it carries each revocation");
	draft("ABD")[1].flags &= ~LARCH_MEMBER_REVOKED;
	DENIED(carry(), "every device");
	draft("ABD");
	d.list.count = 1;
	DENIED(carry(), "every device");
	TEST_DONE();

	TEST_START("it may revoke any device, but may add no active one");
	m = draft("ABD");
	m[0].flags |= LARCH_MEMBER_REVOKED;
	m[0].share[0] = 1;
	m[2] = (struct larch_member){ .id = { 3 }, .flags = m[0].flags };
	d.list.count++;
	TAKEN(carry());
	m[2].flags = LARCH_MEMBER_KEYS;
	DENIED(carry(), "the account lacks");
	larch_key_id(stranger.public, m[2].id);
	larch_members_sort(m, d.list.count);
	DENIED(carry(), "the account lacks");
	TEST_DONE();

	TEST_START("a device without keys stays active only in place");
	forget();
	draft_first("A");
	d.list.members[0].flags = 0;
	source = add_list();
	m = draft("A");
	d.list.logs = logs_of("ABC");
	DENIED(carry(), "by its id alone");
	m->flags = LARCH_MEMBER_REVOKED;
	TAKEN(carry());
	TEST_DONE();

	TEST_START("a list in place revokes nothing by itself");
	d.list.logs = logs_of("A");
	DENIED(carry(), "every device");
	draft("A")[2] = (struct larch_member){
		.id = { 3 }, .flags = LARCH_MEMBER_REVOKED
	};
	d.list.count++;
	DENIED(carry(), "the account lacks");
	TEST_DONE();
}

static void
test_the_rest(void)
{
	static u_char hashes[3][LARCH_HASH_LEN] = { { 1 }, { 2 }, { 3 } };

	TEST_START("a list carries each freeze, unless it revokes the device");
	say(source = found("A"), LARCH_DOC_FREEZE, laptop);
	draft("ABC");
	d.list.freezes[0].id[0] ^= 1;
	DENIED(carry(), "every freeze");
	draft("ABC");
	d.list.freezes[0].device[0] = desktop[0];
	DENIED(carry(), "every freeze");
	draft("ABC");
	d.list.freezes[0].reason = LARCH_FREEZE_OPENING;
	DENIED(carry(), "every freeze");
	draft("A");
	d.list.nfreezes = 0;
	DENIED(judge('A', LARCH_FROM_OWNER), "every freeze");
	draft("ABC")->flags |= LARCH_MEMBER_REVOKED;
	d.list.nfreezes = 0;
	TAKEN(carry());
	TEST_DONE();

	TEST_START("it carries the vouches, and has more only if it is dealt");
	draft_statement(source, LARCH_DOC_UPGRADE, laptop);
	d.upgrade = (struct larch_vouches){ 1, hashes + 1 };
	TAKEN(add());
	draft("ABC");
	d.list.vouches = (struct larch_vouches){ 1, hashes };
	DENIED(carry(), "the entries");
	d.list.vouches.count = 3;
	TAKEN(carry());
	d.list.logs = logs_of("A");
	DENIED(carry(), "the entries");
	TEST_DONE();

	TEST_START("it carries each legacy, but may leave out a write-off");
	draft_statement(source, LARCH_DOC_DEPART, NULL);
	d.depart.manifest[0] = 1;
	TAKEN(add());
	say(source, LARCH_DOC_DEPART, NULL);
	draft("ABC");
	ASSERT_U32_EQ(d.list.ndepartures--, 2);
	TAKEN(carry());
	d.list.departures[0].manifest[0] = 2;
	DENIED(carry(), "has left");
	TEST_DONE();
}

/* A client's ledger can have a list that it signed and that no log took. */
static void
test_previous(void)
{
	const struct larch_epoch *waiting, *e;

	TEST_START("a draft does not follow a list in place that has failed");
	waiting = list_out(source = found("A"), "A");
	draft("A")->hourly_limit = 5;
	ASSERT_SAME(d.list.previous, waiting->list->id);
	add_list();
	draft("A");
	ASSERT_SAME(d.list.previous, waiting->list->id);
	say(source, LARCH_DOC_INVITE, NULL);
	draft("ABC");
	ASSERT_SAME(d.list.previous, source->list->id);
	e = move(source, "A", &owner);
	list_out(source, "A");
	list_out(source, "A");
	draft_list(e, "A");
	ASSERT_SAME(d.list.previous, e->list->id);
	TEST_DONE();
}

void
carry_tests(void)
{
	test_members();
	test_the_rest();
	test_previous();
}

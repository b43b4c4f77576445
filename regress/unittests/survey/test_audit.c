/* SPDX-License-Identifier: ISC */
/* What one of several logs cannot keep from an audit. */

#include "includes.h"

#include "stage.h"

#include "larch/device/audit.h"

/*
 * A suspect record is the first at A and the sixth at B. Five were acknowledged
 * at each. Returns whether it is a finding once A has given so many records.
 */
static int
is_finding(uint64_t given, int broken)
{
	struct larch_subject subject = { 0 };
	struct larch_trail a = {
		.subject = &subject, .anchor.count = 5, .acknowledged = 5,
		.chain.count = given, .broken = broken
	}, b = {
		.subject = &subject, .anchor.count = 6, .acknowledged = 5,
		.chain.count = 6
	};
	struct larch_copy at_a = { .trail = &a, .number = 1 };
	struct larch_copy at_b = { .trail = &b, .number = 6 };
	struct larch_copy *copies[] = { &at_a, &at_b };
	struct larch_collated login = { copies, 2, &at_b, 0 };
	struct larch_audit audit = {
		.is_read = 1, .collation = { .logins = &login, .count = 1 }
	};
	struct larch_entry entry;
	int finding;

	ASSERT_INT_EQ(larch_audit_next(&audit, &entry, &finding), 1);
	return finding;
}

static void
test_hidden_move(void)
{
	struct larch_device none = { .notice = &notice };
	struct larch_audit audit = { .device = &none, .session = &session };

	TEST_START("a first log cannot hide the others that the code names");
	found("A");
	behave("DE", DOWN);
	ASSERT_INT_EQ(open_with(OLD, "ADE", NULL), 0);
	ASSERT_INT_EQ(larch_audit_aim(&audit), 0);
	ASSERT_INT_EQ(larch_audit_gaps(&audit, &notice), 1);
	SAID("the recovery code names https://d.example");
	larch_audit_clear(&audit);
	TEST_DONE();
}

void
audit_tests(void)
{
	test_hidden_move();

	TEST_START("one log cannot hide when a device was last used");
	found("ABC");
	at('A')->records = 9;
	at('B')->records = 1;
	at('B')->last_used = 1000;
	ASSERT_INT_EQ(open_with(OLD, "ABC", NULL), 0);
	ASSERT_U64_EQ(larch_session_device(&session, desktop)->info.last_used,
	    1000);
	TEST_DONE();

	TEST_START("one log cannot pass a record off as acknowledged");
	ASSERT_INT_EQ(is_finding(5, 0), 0);
	ASSERT_INT_EQ(is_finding(1, 0), 1);
	ASSERT_INT_EQ(is_finding(5, 1), 1);
	TEST_DONE();
}

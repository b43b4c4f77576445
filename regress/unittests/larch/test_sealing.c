/* SPDX-License-Identifier: ISC */
/* Notes, names, wraps, and the codes that people copy. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "test_helper.h"

#include "ssherr.h"

#include "larch/credential/ssh/ssh.h"
#include "larch/record/archive.h"
#include "larch/owner/owner.h"
#include "tests.h"

#define FLIPPED(p, len, assertion) do { \
	size_t at; \
	for (at = 0; at < (len); at++) { \
		((u_char *)(p))[at] ^= 1; \
		assertion; \
		((u_char *)(p))[at] ^= 1; \
	} \
} while (0)

static void
test_archive(void)
{
	static const u_char message[] = "SSHSIG\0\0\0\3git";
	struct larch_archive a;
	struct larch_record record;
	struct larch_note note, opened;
	struct larch_sealed_name sealed;
	char name[LARCH_MAX_NAME + 2] = "", found[LARCH_MAX_NAME + 1];

	TEST_START("a note belongs to one record of one device");
	RANDOM(a);
	RANDOM(record);
	record.kind = LARCH_RECORD_DEALT;
	larch_note_describe(&note, message, sizeof(message) - 2);
	ASSERT_INT_EQ(note.kind, LARCH_NOTE_UNKNOWN);
	larch_note_describe(&note, message, sizeof(message) - 1);
	larch_note_seal(&a, &record, &note);
	ASSERT_INT_EQ(larch_note_open(&a, &record, &opened), 0);
	ASSERT_INT_EQ(opened.kind, LARCH_NOTE_SSHSIG);
	ASSERT_STRING_EQ(opened.text, "git");
	FLIPPED(&record.kind, sizeof(record.kind),
	    ASSERT_INT_NE(larch_note_open(&a, &record, &opened), 0));
	FLIPPED(&record.dealt.index, sizeof(record.dealt.index),
	    ASSERT_INT_NE(larch_note_open(&a, &record, &opened), 0));
	FLIPPED(&record.dealt.nonce, sizeof(record.dealt.nonce),
	    ASSERT_INT_NE(larch_note_open(&a, &record, &opened), 0));
	FLIPPED(&record.dealt.name, sizeof(record.dealt.name),
	    ASSERT_INT_NE(larch_note_open(&a, &record, &opened), 0));
	FLIPPED(&record.note, sizeof(record.note),
	    ASSERT_INT_NE(larch_note_open(&a, &record, &opened), 0));
	FLIPPED(a.device, sizeof(a.device),
	    ASSERT_INT_NE(larch_note_open(&a, &record, &opened), 0));
	TEST_DONE();

	TEST_START("the longest name");
	memset(name, 'x', LARCH_MAX_NAME + 1);
	ASSERT_INT_NE(larch_name_seal(&a, &sealed, name), 0);
	ASSERT_INT_EQ(larch_name_seal(&a, &sealed, name + 1), 0);
	ASSERT_INT_EQ(larch_name_open(&a, &sealed, found), 0);
	ASSERT_STRING_EQ(found, name + 1);
	FLIPPED(&sealed, sizeof(sealed),
	    ASSERT_INT_NE(larch_name_open(&a, &sealed, found), 0));
	TEST_DONE();
}

static void
test_wrap(void)
{
	struct larch_recovery code;
	struct larch_owner owner;
	struct larch_wrapper wrapper;
	struct larch_escrow escrow = { { 1, 2, 3 }, "laptop" }, opened;
	u_char wrap[LARCH_WRAP_LEN], device[LARCH_ID_LEN] = { 9 };

	TEST_START("a wrap opens for its owner and device");
	RANDOM(code);
	larch_owner_derive(&owner, &code);
	larch_owner_wrapper(&owner, &wrapper);
	ASSERT_INT_EQ(larch_wrap(wrap, &escrow, &wrapper, device), 0);
	ASSERT_INT_EQ(larch_unwrap(&opened, wrap, &owner, device), 0);
	ASSERT_SAME(opened, escrow);
	FLIPPED(wrap, sizeof(wrap),
	    ASSERT_INT_NE(larch_unwrap(&opened, wrap, &owner, device), 0));
	FLIPPED(device, sizeof(device),
	    ASSERT_INT_NE(larch_unwrap(&opened, wrap, &owner, device), 0));
	TEST_DONE();

	TEST_START("the owner's public key is not enough to make a wrap");
	RANDOM(wrapper.voucher);
	ASSERT_INT_EQ(larch_wrap(wrap, &escrow, &wrapper, device), 0);
	ASSERT_INT_NE(larch_unwrap(&opened, wrap, &owner, device), 0);
	TEST_DONE();
}

static void
assert_typos_are_caught(char *text)
{
	struct larch_recovery found;
	char *p, was;

	for (p = text + strlen("larch-recovery-"); *p != '\0'; p++) {
		if ((was = *p) == '-')
			continue;
		*p = was == '2' ? '3' : '2';
		ASSERT_INT_EQ(larch_recovery_parse(text, &found),
		    LARCH_E_CHECKSUM);
		*p = ' ';
		ASSERT_INT_EQ(larch_recovery_parse(text, &found),
		    LARCH_E_CHECKSUM);
		*p = was;
	}
}

static void
test_codes(void)
{
	struct larch_recovery code = {
		.logs = { 1, { { .url = "https://a" } } }
	};
	struct larch_recovery found;
	struct larch_invitation inv = { 0 }, other;
	char *text;
	size_t len;

	TEST_START("codes with an address of each length");
	for (len = strlen(code.logs.log[0].url); len <= LARCH_MAX_URL; len++) {
		code.logs.log[0].url[len - 1] = 'A';
		RANDOM(code.logs.log[0].id);
		memcpy(code.first_log, code.logs.log[0].id, LARCH_HASH_LEN);
		RANDOM(code.secret);
		ASSERT_INT_EQ(larch_recovery_format(&code, &text), 0);
		ASSERT_INT_EQ(larch_recovery_parse(text, &found), 0);
		ASSERT_SAME(found, code);
		ASSERT_INT_EQ(larch_invitation_parse(text, &other),
		    LARCH_E_OTHER_CODE);
		if (len < 14)
			assert_typos_are_caught(text);
		free(text);

		memset(&inv, 0, sizeof(inv));
		inv.logs = code.logs;
		if (len % 2 != 0) {
			inv.inviter = LARCH_INVITER_OWNER;
			RANDOM(inv.secret);
			RANDOM(inv.epoch);
		} else
			RANDOM(inv.token);
		ASSERT_INT_EQ(larch_invitation_format(&inv, &text), 0);
		ASSERT_INT_EQ(larch_invitation_parse(text, &other), 0);
		ASSERT_SAME(other, inv);
		free(text);
	}
	TEST_DONE();

	TEST_START("addresses");
	ASSERT_INT_EQ(larch_url_valid("https://[::1]:8443/larch"), 1);
	ASSERT_INT_EQ(larch_url_valid("http://example.org"), 0);
	ASSERT_INT_EQ(larch_url_valid("https://"), 0);
	ASSERT_INT_EQ(larch_url_valid("https://example.org/"), 0);
	ASSERT_INT_EQ(larch_url_valid("https://a@example.org"), 0);
	ASSERT_INT_EQ(larch_url_valid("https://example.org\033"), 0);
	TEST_DONE();
}

void
sealing_tests(void)
{
	test_archive();
	test_wrap();
	test_codes();
}

/* SPDX-License-Identifier: ISC */
/* Recovery codes and invitations that name several logs. */

#include "includes.h"

#include <ctype.h>

#include "xmalloc.h"

#include "larch/owner/invitation.h"
#include "larch/owner/older.h"
#include "world.h"

static struct larch_invitation given[3], got[LARCH_MAX_LOGS];
static char *texts[3];
static u_int count;

static struct larch_recovery
code_for(const char *logs)
{
	struct larch_recovery code = { .logs = logs_of(logs) };

	memcpy(code.first_log, id_of('A'), sizeof(code.first_log));
	arc4random_buf(code.secret, sizeof(code.secret));
	return code;
}

static void
test_recovery(void)
{
	static const char * const lists[] = { "A", "B", "ABC", "FEDCB" };
	struct larch_recovery code, parsed, newer;
	struct larch_owner before, after;
	char *text, *again;
	size_t i, j;

	TEST_START("a code keeps its secret, first log and every address");
	for (i = 0; i < COUNT(lists); i++) {
		code = code_for(lists[i]);
		ASSERT_INT_EQ(larch_recovery_format(&code, &text), 0);
		ASSERT_INT_EQ(larch_recovery_parse(text, &parsed), 0);
		ASSERT_INT_EQ(larch_recovery_is_first(&parsed), i == 0);
		for (j = 0; i != 0 && j < code.logs.count; j++)
			memset(code.logs.log[j].id, 0, LARCH_HASH_LEN);
		ASSERT_SAME(parsed, code);
		ASSERT_INT_EQ(larch_recovery_format(&parsed, &again), 0);
		ASSERT_STRING_EQ(again, text);
		free(again);
		free(text);
	}
	code.logs.count = 2;
	ASSERT_INT_EQ(larch_recovery_format(&code, &text),
	    SSH_ERR_INVALID_ARGUMENT);
	TEST_DONE();

	TEST_START("the owner's keys depend on the first log, and on no other");
	code = code_for("A");
	larch_owner_derive(&before, &code);
	code.logs = logs_of("DEF");
	larch_owner_derive(&after, &code);
	ASSERT_SAME(after, before);
	code.first_log[0] ^= 1;
	larch_owner_derive(&after, &code);
	ASSERT_MEM_NE(after.key.public, before.key.public, LARCH_PUBLIC_LEN);
	TEST_DONE();

	TEST_START("a code opens the older one after its logs have changed");
	code = code_for("A");
	newer = code_for("ABC");
	draft_list(found("A"), "ABC");
	larch_older_seal(&d, &newer, &code);
	newer.logs = logs_of("DEF");
	ASSERT_INT_EQ(larch_older_open(&newer, &d), 0);
	ASSERT_SAME(newer.secret, code.secret);
	TEST_DONE();
}

static void
test_owners_invitation(void)
{
	u_char token[LARCH_TOKEN_LEN], hash[LARCH_HASH_LEN];
	u_char key[LARCH_ARCHIVE_KEY_LEN], commitment[LARCH_COMMITMENT_LEN];
	struct larch_recovery code = code_for("ABC");
	struct larch_epoch *e = found("ABC");
	struct larch_invitation inv, parsed;
	struct larch_document invite;
	struct larch_sealed_key sealed;
	struct larch_owner keys;
	char *text;
	int i;

	TEST_START("an owner's invitation has another token for each log");
	larch_owner_derive(&keys, &code);
	ASSERT_INT_EQ(larch_invitation_draw(&inv, &invite, &sealed, e->logs,
	    e->list->id, &keys), 0);
	ASSERT_INT_EQ(larch_invitation_format(&inv, &text), 0);
	ASSERT_INT_EQ(larch_invitation_parse(text, &parsed), 0);
	free(text);
	ASSERT_SAME(parsed, inv);
	for (i = 0; i < 3; i++) {
		larch_invitation_token(token, &parsed, id_of('A' + i));
		larch_token_hash(token, hash);
		ASSERT_SAME(hash, invite.invite.tokens[i]);
		ASSERT_MEM_NE(hash, invite.invite.tokens[(i + 1) % 3],
		    sizeof(hash));
	}
	TEST_DONE();

	TEST_START("it holds only for its own logs, and while its epoch lives");
	draft_statement(e, LARCH_DOC_INVITE, NULL);
	d.invite = invite.invite;
	d.invite.expires = 1;
	TAKEN(add());
	ASSERT_PTR_EQ(larch_invitation_accept(key, commitment, &inv, &ledger,
	    &sealed), NULL);
	parsed.logs = logs_of("ACB");
	ASSERT_PTR_NE(larch_invitation_accept(key, commitment, &parsed, &ledger,
	    &sealed), NULL);
	move(e, "ABC", &owner);
	ASSERT_PTR_NE(larch_invitation_accept(key, commitment, &inv, &ledger,
	    &sealed), NULL);
	TEST_DONE();

	TEST_START("no invitation has a log twice, and an operator's has one");
	inv.logs = logs_of("ABA");
	ASSERT_INT_NE(larch_invitation_format(&inv, &text), 0);
	inv.logs = logs_of("ABC");
	inv.inviter = LARCH_INVITER_OPERATOR;
	ASSERT_INT_NE(larch_invitation_format(&inv, &text), 0);
	TEST_DONE();
}

static int
parse(char *text, u_int max)
{
	int r = larch_invitations_parse(text, got, max, &count);

	free(text);
	return r;
}

static char *
joined(const char *before, const char *between)
{
	char *text;

	xasprintf(&text, "%s%s%s%s%s%s", before, texts[0], between, texts[1],
	    between, texts[2]);
	return text;
}

/* As a mailer wraps and quotes it, here in upper case too. */
static char *
wrapped(char *text, size_t width)
{
	char *out = xcalloc(strlen(text) + 1, 5), *p = out;
	size_t i;

	for (i = 0; text[i] != '\0'; i++) {
		*p++ = toupper((u_char)text[i]);
		if (i % width == 0)
			p = stpcpy(p, "\r\n> ");
	}
	free(text);
	return out;
}

static void
assert_all_found(char *text)
{
	ASSERT_INT_EQ(parse(text, LARCH_MAX_LOGS), 0);
	ASSERT_U_INT_EQ(count, 3);
	ASSERT_SAME(given, got);
}

static void
test_several(void)
{
	struct larch_recovery code = code_for("A");
	size_t i, j;
	char *text, was;

	TEST_START("several invitations are found, however they are pasted");
	for (i = 0; i < 3; i++) {
		given[i].logs = logs_of(&"A\0B\0C"[2 * i]);
		memset(given[i].token, i + 1, sizeof(given[i].token));
		ASSERT_INT_EQ(larch_invitation_format(&given[i], &texts[i]), 0);
	}
	assert_all_found(joined("", " "));
	assert_all_found(joined("", ""));
	assert_all_found(joined("\xef\xbb\xbf\"", "\",\xc2\xa0\""));
	assert_all_found(joined("Your larch invite: ",
	    "\nThe larch invite of https://10.0.0.1:8443 is\n"));
	for (i = 1; i < 80; i += 3)
		assert_all_found(wrapped(joined("", " "), i));
	TEST_DONE();

	TEST_START("one with a typo is named, and never taken for a caption");
	for (i = 0; i < 3; i++) {
		for (j = strlen("larch-invite-"); texts[i][j] != '\0'; j++) {
			was = texts[i][j];
			texts[i][j] = was == 'x' ? 'y' : 'x';
			ASSERT_INT_EQ(parse(joined("", "\n"), LARCH_MAX_LOGS),
			    LARCH_E_CHECKSUM);
			ASSERT_U_INT_EQ(count, i);
			ASSERT_MEM_ZERO_EQ(got, sizeof(got));
			texts[i][j] = was;
		}
	}
	texts[2][20] = '\0';
	ASSERT_INT_EQ(parse(joined("", " "), LARCH_MAX_LOGS), LARCH_E_CHECKSUM);
	TEST_DONE();

	TEST_START("too many invitations, or none, are refused");
	ASSERT_INT_EQ(parse(joined("", " "), 1), SSH_ERR_NO_BUFFER_SPACE);
	ASSERT_INT_EQ(parse(xstrdup(""), 1), SSH_ERR_INVALID_FORMAT);
	ASSERT_INT_EQ(parse(xstrdup("larch-invite"), 1), LARCH_E_CHECKSUM);
	ASSERT_INT_EQ(larch_recovery_format(&code, &text), 0);
	ASSERT_INT_EQ(parse(text, 1), LARCH_E_OTHER_CODE);
	for (i = 0; i < 3; i++)
		free(texts[i]);
	TEST_DONE();
}

void
code_tests(void)
{
	test_recovery();
	test_owners_invitation();
	test_several();
}

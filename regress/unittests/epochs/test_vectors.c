/* SPDX-License-Identifier: ISC */
/* Reads the account that regress/verifier/documents.py has written. */

#include "includes.h"

#include <sodium.h>

#include "world.h"

static char *text;

/* What follows the name on the next line, which must start with it. */
static char *
next(const char *name)
{
	char *line = strsep(&text, "\n");

	ASSERT_PTR_NE(line, NULL);
	ASSERT_STRING_EQ(strsep(&line, " "), name);
	return line;
}

/* Lasts until the next call. */
static const u_char *
next_bytes(const char *name)
{
	const char *hex = next(name);
	size_t len = strlen(hex) / 2;
	u_char *p;

	sshbuf_reset(bytes);
	ASSERT_INT_EQ(sshbuf_reserve(bytes, len, &p), 0);
	ASSERT_INT_EQ(sodium_hex2bin(p, len, hex, 2 * len, NULL, NULL, NULL),
	    0);
	return p;
}

static void
test_account(void)
{
	static const char * const names[] = {
		"first-list", "invite", "freeze", "rival-list", "list",
		"switch", "receipts", "thaw", "depart", "close", "next-list"
	};
	static const u_char challenge[LARCH_HASH_LEN] = { 7 };
	struct sshbuf *b = sshbuf_new();
	struct larch_codec c = LARCH_CODEC_WRITE(b);
	struct larch_standing s = { 0 };
	const struct larch_epoch *e;
	const u_char *p;
	size_t i;

	TEST_START("vectors: an account that replaces one of three logs");
	forget();
	for (i = 0; i < COUNT(names); i++) {
		p = next_bytes(names[i]);
		ASSERT_INT_EQ(larch_ledger_add(&ledger, p, sshbuf_len(bytes),
		    NULL), 0);
	}
	e = ledger.current;
	ASSERT_U64_EQ(ledger.documents[1]->invite.expires, 1900000000);
	ASSERT_U32_EQ(e->list->list.freezes[0].reason, LARCH_FREEZE_OPENING);
	ASSERT_U32_EQ(e->nfreezes, 0);
	ASSERT_PTR_EQ(ledger.epochs->closure, e->close);
	ASSERT_PTR_NE(larch_epoch_departure(ledger.epochs, id_of('C'), 2),
	    NULL);
	TEST_DONE();

	TEST_START("vectors: a log's standing on it");
	hold('A', e);
	ASSERT_INT_EQ(larch_standing_make(&s, at('A'), laptop, challenge,
	    key_of_log('A')), 0);
	larch_codec_standing(&c, &s);
	p = next_bytes("standing");
	ASSERT_SIZE_T_EQ(sshbuf_len(b), sshbuf_len(bytes));
	ASSERT_MEM_EQ(sshbuf_ptr(b), p, sshbuf_len(b));
	larch_standing_clear(&s);
	sshbuf_free(b);
	TEST_DONE();
}

static void
test_codes(void)
{
	struct larch_recovery code = { .logs = logs_of("ABD") };
	struct larch_invitation inv = {
		.logs = logs_of("ABC"), .inviter = LARCH_INVITER_OWNER
	};
	u_char out[LARCH_HASH_LEN];
	char *made;

	TEST_START("vectors: a recovery code, an invitation and its token");
	memcpy(code.first_log, id_of('A'), sizeof(code.first_log));
	memset(code.secret, 8, sizeof(code.secret));
	ASSERT_INT_EQ(larch_recovery_format(&code, &made), 0);
	ASSERT_STRING_EQ(made, next("recovery-code"));
	free(made);
	memset(inv.secret, 9, sizeof(inv.secret));
	memcpy(inv.epoch, ledger.first->list->id, sizeof(inv.epoch));
	ASSERT_INT_EQ(larch_invitation_format(&inv, &made), 0);
	ASSERT_STRING_EQ(made, next("invitation"));
	free(made);
	larch_invitation_token(out, &inv, id_of('B'));
	ASSERT_MEM_EQ(out, next_bytes("token"), LARCH_TOKEN_LEN);
	larch_logs_hash(&inv.logs, out);
	ASSERT_MEM_EQ(out, next_bytes("logs"), sizeof(out));
	TEST_DONE();
}

void
vector_tests(void)
{
	struct sshbuf *file;
	char *all;

	ASSERT_INT_EQ(sshbuf_load_file(test_data_file("vectors"), &file), 0);
	ASSERT_PTR_NE(text = all = sshbuf_dup_string(file), NULL);
	test_account();
	test_codes();
	free(all);
	sshbuf_free(file);
}

/* SPDX-License-Identifier: ISC */
/* One signature and one account, byte for byte as in testdata/vectors. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "test_helper.h"

#include "sshbuf.h"

#include "larch/credential/ssh/ssh.h"
#include "larch/record/archive.h"
#include "larch/record/chain.h"
#include "larch/scheme/dealt/ecdsa.h"
#include "larch/owner/owner.h"
#include "larch/scheme/dealt/sign.h"
#include "tests.h"

#define FILL(x, byte)	memset(&(x), (byte), sizeof(x))

static char *text;
static struct larch_enrolment enrolment;
static struct larch_archive archive;

/* Lasts until the next call. */
static const u_char *
vector(const char *name, size_t *lenp)
{
	static u_char bytes[512];
	char start[32] = "\n";
	const char *p, *end;
	size_t len;

	strlcat(start, name, sizeof(start));
	strlcat(start, " ", sizeof(start));
	ASSERT_PTR_NE(p = strstr(text, start), NULL);
	p += strlen(start);
	ASSERT_INT_EQ(sodium_hex2bin(bytes, sizeof(bytes), p, strlen(p), NULL,
	    lenp != NULL ? lenp : &len, &end), 0);
	return bytes;
}

static void
assert_vector(const char *name, const void *p, size_t len)
{
	size_t expected;
	const u_char *bytes = vector(name, &expected);

	ASSERT_SIZE_T_EQ(len, expected);
	ASSERT_MEM_EQ(p, bytes, len);
}

static void
get_request(struct larch_request *req)
{
	struct larch_note note;
	u_char hash[LARCH_HASH_LEN], name[LARCH_HASH_LEN];
	size_t len;
	const u_char *p = vector("sign-request", &len);
	struct sshbuf *b = sshbuf_from(p, len);

	ASSERT_INT_EQ(larch_request_get(b, LARCH_SIGN, enrolment.log_id,
	    req), 0);
	ASSERT_SAME(req->signer, enrolment.device);
	sshbuf_free(b);
	larch_sign_context(larch_sign_of(req), &enrolment, hash);
	assert_vector("proof-context", hash, sizeof(hash));
	ASSERT_INT_EQ(larch_note_open(&archive, &larch_sign_of(req)->record,
	    &note), 0);
	ASSERT_STRING_EQ(note.text, "git");
	ASSERT_INT_EQ(larch_record_crypt(archive.key,
	    larch_sign_of(req)->record.dealt.nonce,
	    larch_sign_of(req)->record.dealt.name, name), 0);
	larch_name_hash("prod", hash);
	ASSERT_SAME(name, hash);
}

static void
test_signature(void)
{
	struct larch_presig presig;
	struct larch_batch batch = { .first = 7, .count = 1 };
	struct larch_chunk chunk = { 7, 1, &presig };
	struct larch_share share;
	struct larch_request req;
	struct larch_reply rep = { .route = LARCH_SIGN };
	struct sshbuf *b = sshbuf_new();
	u_char seed[32], x[32], y[32], out[32], public[LARCH_POINT_LEN];

	TEST_START("vectors: dealing and signing");
	FILL(batch.seed, 4);
	FILL(seed, 5);
	FILL(x, 6);
	FILL(y, 7);
	ASSERT_INT_EQ(larch_deal(&chunk, batch.seed, seed), 0);
	assert_vector("presignature", &presig, sizeof(presig));
	larch_batch_digest_start(out, &batch);
	larch_batch_digest_add(out, &chunk);
	assert_vector("batch-digest", out, sizeof(out));
	memcpy(&share, vector("share", NULL), sizeof(share));
	ASSERT_INT_EQ(larch_share_verify(&share, enrolment.log_id,
	    enrolment.device), 0);

	get_request(&req);
	larch_ecdsa_begin(out, y, seed, 7);
	ASSERT_SAME(out, larch_sign_of(&req)->e1);
	larch_ecdsa_answer(larch_answer_of(&rep), larch_sign_of(&req), x,
	    batch.seed, &presig);
	larch_answer_of(&rep)->time = larch_sign_of(&req)->record.time =
	    1900000000;
	FILL(larch_answer_of(&rep)->address, 10);
	FILL(larch_sign_of(&req)->record.address, 10);
	larch_chain_add(&larch_answer_of(&rep)->chain,
	    &larch_sign_of(&req)->record);
	ASSERT_INT_EQ(larch_reply_put(b, &rep), 0);
	assert_vector("sign-reply", sshbuf_ptr(b), sshbuf_len(b));
	ASSERT_INT_EQ(larch_ecdsa_public(public, share.point, y), 0);
	ASSERT_INT_EQ(larch_ecdsa_finish(out, larch_answer_of(&rep),
	    larch_sign_of(&req), public, seed), 0);
	assert_vector("s", out, sizeof(out));
	larch_request_clear(&req);
	sshbuf_free(b);
	TEST_DONE();
}

static void
test_account(void)
{
	struct larch_recovery code;
	struct larch_owner owner;
	struct larch_escrow escrow;
	char name[LARCH_MAX_NAME + 1];

	TEST_START("vectors: recovery code, wrap and name");
	ASSERT_INT_EQ(larch_recovery_parse(strstr(text, "larch-recovery"),
	    &code), 0);
	ASSERT_STRING_EQ(code.logs.log[0].url, "https://example.org:443");
	larch_owner_derive(&owner, &code);
	assert_vector("owner-key", owner.key.public, LARCH_PUBLIC_LEN);
	ASSERT_INT_EQ(larch_unwrap(&escrow, vector("wrap", NULL), &owner,
	    enrolment.device), 0);
	ASSERT_SAME(escrow.archive_key, archive.key);
	ASSERT_STRING_EQ(escrow.label, "laptop");
	ASSERT_INT_EQ(larch_name_open(&archive,
	    (const void *)vector("sealed-name", NULL), name), 0);
	ASSERT_STRING_EQ(name, "prod");
	TEST_DONE();
}

void
vector_tests(void)
{
	struct sshbuf *file = load("vectors");
	u_char key[LARCH_ARCHIVE_KEY_LEN];

	ASSERT_PTR_NE(text = sshbuf_dup_string(file), NULL);
	FILL(enrolment.log_id, 1);
	FILL(key, 3);
	memcpy(enrolment.device, vector("device-id", NULL), LARCH_ID_LEN);
	ASSERT_INT_EQ(larch_archive_init(&archive, key, enrolment.device), 0);
	test_signature();
	test_account();
	sshbuf_free(file);
	free(text);
}

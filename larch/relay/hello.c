/* SPDX-License-Identifier: ISC */
/* Signs and checks a run's hellos and results. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "crypto/hash.h"
#include "larch/relay/hello.h"

static void
start_hash(struct hash *h, const char *label, const struct run_description *d)
{
	u_char digest[HASH_LEN];

	run_description_hash(digest, d);
	hash_init(h, label);
	hash_string(h, digest, sizeof(digest));
}

static void
hello_digest(u_char digest[HASH_LEN], const struct run_hello *hello,
    const struct run_description *d)
{
	struct hash h;

	start_hash(&h, "larch-v2 run hello", d);
	hash_string(&h, hello->nonce, sizeof(hello->nonce));
	hash_string(&h, hello->key, sizeof(hello->key));
	hash_final(&h, digest);
}

void
run_hello_make(struct run_hello *hello, u_char secret[RUN_KEY_LEN],
    const struct run_description *d, const struct larch_key *identity)
{
	u_char digest[HASH_LEN];

	randombytes_buf(hello->nonce, sizeof(hello->nonce));
	crypto_box_keypair(hello->key, secret);
	memcpy(hello->identity, identity->public, sizeof(hello->identity));
	hello_digest(digest, hello, d);
	crypto_sign_detached(hello->signature, NULL, digest, sizeof(digest),
	    identity->secret);
}

int
run_hello_valid(const struct run_hello *hello, const struct run_description *d,
    uint32_t party)
{
	u_char id[LARCH_HASH_LEN], digest[HASH_LEN];

	larch_log_id(hello->identity, id);
	hello_digest(digest, hello, d);
	return run_party_find(d, id) == (int)party &&
	    crypto_sign_verify_detached(hello->signature, digest,
	    sizeof(digest), hello->identity) == 0;
}

void
run_id(u_char id[LARCH_HASH_LEN], const struct run_description *d,
    const struct run_hello *hellos)
{
	struct hash h;

	start_hash(&h, "larch-v2 run", d);
	hash_string(&h, hellos, run_parties(d) * sizeof(*hellos));
	hash_final(&h, id);
}

static void
result_digest(u_char digest[HASH_LEN], const struct run_result *result,
    const u_char id[LARCH_HASH_LEN])
{
	struct hash h;

	hash_init(&h, "larch-v2 run result");
	hash_string(&h, id, LARCH_HASH_LEN);
	hash_string(&h, result->transcript, sizeof(result->transcript));
	hash_string(&h, result->point, sizeof(result->point));
	hash_final(&h, digest);
}

void
run_result_sign(struct run_result *result, const u_char id[LARCH_HASH_LEN],
    const struct larch_key *identity)
{
	u_char digest[HASH_LEN];

	result_digest(digest, result, id);
	crypto_sign_detached(result->signature, NULL, digest, sizeof(digest),
	    identity->secret);
}

int
run_result_valid(const struct run_result *result,
    const u_char id[LARCH_HASH_LEN], const struct run_hello *hello)
{
	u_char digest[HASH_LEN];

	result_digest(digest, result, id);
	return crypto_sign_verify_detached(result->signature, digest,
	    sizeof(digest), hello->identity) == 0;
}

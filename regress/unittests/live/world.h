/* SPDX-License-Identifier: ISC */
/* A device and a log that have set up live signing, as in the test vectors. */

#ifndef REGRESS_UNITTESTS_LIVE_WORLD_H
#define REGRESS_UNITTESTS_LIVE_WORLD_H

#include "test_helper.h"

#include "larch/record/key-entry.h"
#include "larch/scheme/live/device/query.h"
#include "larch/scheme/live/log/answer.h"

/* One signature, with all that either side holds of it. */
struct signature {
	struct live_nonce nonce;
	struct live_claim claim;
	struct live_query query;
	struct live_pending pending;
	struct live_checked checked;
	struct scalar rho;
	u_char answer[LARCH_SCALAR_LEN];
	u_char r[LARCH_SCALAR_LEN], s[LARCH_SCALAR_LEN];
};

/* The vectors hold all but the last three members. */
struct world {
	struct live_pair pair;
	struct live_signer signer;
	u_char archive_key[LARCH_ARCHIVE_KEY_LEN];
	u_char x[LARCH_SCALAR_LEN], y[LARCH_SCALAR_LEN];
	struct commit_key commit;
	struct live_key key;
	struct live_ask ask;
	struct live_offer offer;
	struct larch_sealed_entry entry;
	u_char vouch[LARCH_HASH_LEN], public_key[LARCH_POINT_LEN];
	struct signature first;
	u_char k0[LARCH_SCALAR_LEN], mu[LARCH_HASH_LEN];
	u_char record_digest[LARCH_HASH_LEN];

	struct live_public public;
	struct live_tables tables;
	struct live_verifier verifier;
};

extern struct world world;

/* A list of these ends with one that has no name. */
struct vector {
	const char *name;
	void *bytes;
	size_t len;
};

/* Paths are relative to the test's data. */
void	vectors_load(const char *path, const struct vector *);
void	vectors_save(const char *path, const struct vector *);
void	world_load(const char *path);
void	world_save(const char *path);

/* Makes a new world, with new keys. It takes some seconds. */
void	world_create(void);

/* Draws a nonce, a digest, and a record for the key with this share. */
void	signature_start(struct signature *, const u_char y[LARCH_SCALAR_LEN]);

/* The device's request, and the log's verdict on it. */
void	signature_ask(struct signature *);
const char *signature_check(struct signature *);

/* The log's answer. Returns 0 if the device gets a signature from it. */
int	signature_finish(struct signature *);

#define ASSERT_FAULT(fault, phrase) do { \
	const char *found = (fault); \
	ASSERT_PTR_NE(found, NULL); \
	if (strstr(found, (phrase)) == NULL) \
		ASSERT_STRING_EQ(found, (phrase)); \
} while (0)

/* A uniform number of so many bits fails this with a chance of 2^-48. */
#define ASSERT_WIDE(number, bits) \
	ASSERT_U_INT_GT(big_bits_var(&(number)), (bits) - 48)

void	test_new_offer(void);
void	test_math(void);
void	test_setup(void);
void	test_sign(void);

#endif /* REGRESS_UNITTESTS_LIVE_WORLD_H */

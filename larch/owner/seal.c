/* SPDX-License-Identifier: ISC */
/* Makes and checks the logs' seals, and the signatures on drops. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "ssherr.h"

#include "crypto/hash.h"
#include "larch/base/error.h"
#include "larch/owner/seal.h"

static const char * const label[] = {
	[LARCH_SEAL_ACKNOWLEDGEMENT] = "larch-v2 acknowledgement",
	[LARCH_SEAL_RECEIPT] = "larch-v2 receipt",
	[LARCH_SEAL_STANDING] = "larch-v2 standing",
	[LARCH_SEAL_GONE] = "larch-v2 gone",
	[LARCH_SEAL_ABSENCE] = "larch-v2 absence"
};

static void
labelled(u_char digest[HASH_LEN], const char *use,
    const u_char id[LARCH_HASH_LEN])
{
	struct hash h;

	hash_init(&h, use);
	hash_string(&h, id, LARCH_HASH_LEN);
	hash_final(&h, digest);
}

static void
acknowledged(u_char digest[HASH_LEN], const u_char list[LARCH_HASH_LEN],
    const u_char *transcript)
{
	static const u_char zeros[LARCH_HASH_LEN];
	struct hash h;

	hash_init(&h, label[LARCH_SEAL_ACKNOWLEDGEMENT]);
	hash_string(&h, list, LARCH_HASH_LEN);
	hash_string(&h, transcript == NULL ? zeros : transcript,
	    LARCH_HASH_LEN);
	hash_final(&h, digest);
}

static void
make(struct larch_seal *seal, const u_char digest[HASH_LEN],
    const struct larch_key *log)
{
	memcpy(seal->public, log->public, sizeof(seal->public));
	crypto_sign_detached(seal->signature, NULL, digest, HASH_LEN,
	    log->secret);
}

static int
verify(const struct larch_seal *seal, const u_char digest[HASH_LEN],
    const u_char log[LARCH_HASH_LEN])
{
	u_char signer[LARCH_HASH_LEN];

	larch_log_id(seal->public, signer);
	if (memcmp(signer, log, sizeof(signer)) != 0)
		return LARCH_E_OTHER_LOG;
	return crypto_sign_verify_detached(seal->signature, digest, HASH_LEN,
	    seal->public) == 0 ? 0 : SSH_ERR_SIGNATURE_INVALID;
}

void
larch_seal_make(struct larch_seal *seal, enum larch_seal_use use,
    const u_char id[LARCH_HASH_LEN], const struct larch_key *log)
{
	u_char digest[HASH_LEN];

	labelled(digest, label[use], id);
	make(seal, digest, log);
}

int
larch_seal_verify(const struct larch_seal *seal, enum larch_seal_use use,
    const u_char id[LARCH_HASH_LEN], const u_char log[LARCH_HASH_LEN])
{
	u_char digest[HASH_LEN];

	labelled(digest, label[use], id);
	return verify(seal, digest, log);
}

void
larch_acknowledgement_make(struct larch_seal *seal,
    const u_char list[LARCH_HASH_LEN], const u_char *transcript,
    const struct larch_key *log)
{
	u_char digest[HASH_LEN];

	acknowledged(digest, list, transcript);
	make(seal, digest, log);
}

int
larch_acknowledgement_verify(const struct larch_seal *seal,
    const u_char list[LARCH_HASH_LEN], const u_char *transcript,
    const u_char log[LARCH_HASH_LEN])
{
	u_char digest[HASH_LEN];

	acknowledged(digest, list, transcript);
	return verify(seal, digest, log);
}

void
larch_gone_digest(u_char digest[LARCH_HASH_LEN], const void *lists,
    uint32_t count)
{
	struct hash h;

	hash_init(&h, "larch-v2 gone epochs");
	hash_string(&h, count == 0 ? "" : lists,
	    (size_t)count * LARCH_HASH_LEN);
	hash_final(&h, digest);
}

void
larch_drop_sign(u_char signature[LARCH_SIGNATURE_LEN],
    const u_char list[LARCH_HASH_LEN], const struct larch_key *owner)
{
	u_char digest[HASH_LEN];

	labelled(digest, "larch-v2 drop", list);
	crypto_sign_detached(signature, NULL, digest, sizeof(digest),
	    owner->secret);
}

int
larch_drop_verify(const u_char signature[LARCH_SIGNATURE_LEN],
    const u_char list[LARCH_HASH_LEN], const u_char owner[LARCH_PUBLIC_LEN])
{
	u_char digest[HASH_LEN];

	labelled(digest, "larch-v2 drop", list);
	return crypto_sign_verify_detached(signature, digest, sizeof(digest),
	    owner) == 0 ? 0 : SSH_ERR_SIGNATURE_INVALID;
}

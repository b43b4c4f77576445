/* SPDX-License-Identifier: ISC */
/*
 * Seals a device's share for the owner. Both Ed25519 keys are used in their
 * X25519 form. The box has an ephemeral key, so that not even the device can
 * open it again. The tag inside it comes from the two long-term keys.
 */

#include "includes.h"

#include <stddef.h>
#include <string.h>

#include <sodium.h>

#include "larch/owner/deed.h"

#define VERSION	1
#define TAG_LEN	16

struct plaintext {
	u_char version, device[LARCH_PUBLIC_LEN];
	u_char y[LARCH_SCALAR_LEN], file[LARCH_MAX_DEED_FILE];
	u_char tag[TAG_LEN];
};

_Static_assert(LARCH_BOX_OVERHEAD == crypto_box_SEALBYTES, "size of a box");
_Static_assert(LARCH_BOX_OVERHEAD + sizeof(struct plaintext) ==
    LARCH_SEALED_ENTRY_LEN, "a deed is as long as an entry");

int
larch_box_seal(u_char *box, const void *plain, size_t len,
    const u_char owner[LARCH_PUBLIC_LEN])
{
	u_char public[crypto_box_PUBLICKEYBYTES];

	if (crypto_sign_ed25519_pk_to_curve25519(public, owner) != 0 ||
	    crypto_box_seal(box, plain, len, public) != 0)
		return SSH_ERR_KEY_INVALID_EC_VALUE;
	return 0;
}

int
larch_box_open(void *plain, size_t len, const u_char *box,
    const struct larch_key *owner)
{
	u_char public[crypto_box_PUBLICKEYBYTES];
	u_char secret[crypto_box_SECRETKEYBYTES];
	int r = 0;

	if (crypto_sign_ed25519_sk_to_curve25519(secret, owner->secret) != 0 ||
	    crypto_scalarmult_base(public, secret) != 0 ||
	    crypto_box_seal_open(plain, box, len + LARCH_BOX_OVERHEAD, public,
	    secret) != 0)
		r = LARCH_E_WRONG_KEY;
	explicit_bzero(secret, sizeof(secret));
	return r;
}

/* The device and the owner each work this out from the other's public key. */
static int
make_tag(u_char tag[TAG_LEN], const struct plaintext *plain,
    const struct larch_key *ours, const u_char theirs[LARCH_PUBLIC_LEN])
{
	u_char public[crypto_scalarmult_BYTES], shared[crypto_scalarmult_BYTES];
	u_char secret[crypto_scalarmult_SCALARBYTES];
	int r = 0;

	if (crypto_sign_ed25519_sk_to_curve25519(secret, ours->secret) != 0 ||
	    crypto_sign_ed25519_pk_to_curve25519(public, theirs) != 0 ||
	    crypto_scalarmult(shared, secret, public) != 0)
		r = SSH_ERR_KEY_INVALID_EC_VALUE;
	else
		larch_derive(tag, TAG_LEN, "larch-v2 deed", shared,
		    sizeof(shared), (const u_char *)plain,
		    offsetof(struct plaintext, tag));
	explicit_bzero(secret, sizeof(secret));
	explicit_bzero(shared, sizeof(shared));
	return r;
}

int
larch_deed_seal(struct larch_sealed_entry *out, const struct larch_deed *deed,
    const struct larch_key *device, const u_char owner[LARCH_PUBLIC_LEN])
{
	struct plaintext plain = { .version = VERSION };
	int r;

	memcpy(plain.device, device->public, sizeof(plain.device));
	memcpy(plain.y, deed->y, sizeof(plain.y));
	memcpy(plain.file, deed->file, strnlen(deed->file, sizeof(plain.file)));
	if ((r = make_tag(plain.tag, &plain, device, owner)) == 0)
		r = larch_box_seal(out->bytes, &plain, sizeof(plain), owner);
	explicit_bzero(&plain, sizeof(plain));
	return r;
}

static int
check(const struct plaintext *plain, const u_char signer[LARCH_ID_LEN],
    const struct larch_key *owner)
{
	u_char id[LARCH_ID_LEN], tag[TAG_LEN];

	if (plain->version != VERSION)
		return LARCH_E_VERSION;
	larch_key_id(plain->device, id);
	if (memcmp(id, signer, sizeof(id)) != 0 ||
	    make_tag(tag, plain, owner, plain->device) != 0 ||
	    timingsafe_bcmp(tag, plain->tag, sizeof(tag)) != 0)
		return LARCH_E_WRONG_KEY;
	return 0;
}

int
larch_deed_open(struct larch_deed *deed, const struct larch_sealed_entry *in,
    const u_char signer[LARCH_ID_LEN], const struct larch_key *owner)
{
	struct plaintext plain;
	int r;

	memset(deed, 0, sizeof(*deed));
	if ((r = larch_box_open(&plain, sizeof(plain), in->bytes,
	    owner)) == 0 && (r = check(&plain, signer, owner)) == 0) {
		memcpy(deed->y, plain.y, sizeof(deed->y));
		memcpy(deed->file, plain.file, sizeof(plain.file));
	}
	explicit_bzero(&plain, sizeof(plain));
	return r;
}

/* SPDX-License-Identifier: ISC */
/* Makes an owner's invitation, and checks and spends it on the new device. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/base/error.h"
#include "larch/owner/invitation.h"
#include "larch/record/archive-key.h"
#include "larch/record/point.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

#define KEY_LEN		crypto_aead_xchacha20poly1305_ietf_KEYBYTES
#define NONCE_LEN	crypto_aead_xchacha20poly1305_ietf_NPUBBYTES
#define OVERHEAD	(NONCE_LEN + crypto_aead_xchacha20poly1305_ietf_ABYTES)

#define SEALING_KEY	"larch-v2 invitation sealing key"
#define LABEL_KEY	"larch-v2 label key"

_Static_assert(OVERHEAD + LARCH_MAX_LABEL + 1 == LARCH_SEALED_LABEL_LEN,
    "size of a sealed label");

/* Writes a random nonce and then the ciphertext. It wipes the key. */
static void
seal(u_char *out, const void *plain, size_t len, u_char key[KEY_LEN])
{
	randombytes_buf(out, NONCE_LEN);
	crypto_aead_xchacha20poly1305_ietf_encrypt(out + NONCE_LEN, NULL, plain,
	    len, NULL, 0, NULL, out, key);
	explicit_bzero(key, KEY_LEN);
}

/* Returns 1 if it opens to "len" bytes. It wipes the key. */
static int
opens(void *plain, size_t len, const u_char *in, u_char key[KEY_LEN])
{
	int r = crypto_aead_xchacha20poly1305_ietf_decrypt(plain, NULL, NULL,
	    in + NONCE_LEN, len + OVERHEAD - NONCE_LEN, NULL, 0, in, key);

	explicit_bzero(key, KEY_LEN);
	return r == 0;
}

static void
one_use_key(struct larch_key *key, const struct larch_invitation *inv)
{
	u_char seed[LARCH_SEED_LEN];

	larch_invitation_derive(seed, sizeof(seed), "larch-v2 invitation key",
	    inv);
	larch_key_from_seed(key, seed);
	explicit_bzero(seed, sizeof(seed));
}

static void
one_use_public(u_char public[LARCH_PUBLIC_LEN],
    const struct larch_invitation *inv)
{
	struct larch_key key;

	one_use_key(&key, inv);
	memcpy(public, key.public, sizeof(key.public));
	explicit_bzero(&key, sizeof(key));
}

void
larch_invitation_device(const struct larch_invitation *inv,
    u_char device[LARCH_ID_LEN])
{
	u_char public[LARCH_PUBLIC_LEN];

	one_use_public(public, inv);
	larch_key_id(public, device);
}

int
larch_invitation_draw(struct larch_invitation *inv, struct larch_document *d,
    struct larch_sealed_key *sealed, const struct larch_logs *logs,
    const u_char epoch[LARCH_HASH_LEN], const struct larch_owner *owner)
{
	struct larch_archive_public *archive = &d->invite.archive;
	struct larch_escrow escrow = { .label = "" };
	u_char device[LARCH_ID_LEN], key[KEY_LEN], token[LARCH_TOKEN_LEN];
	struct larch_wrapper wrapper;
	uint32_t i;
	int r;

	*inv = (struct larch_invitation){
		.logs = *logs, .inviter = LARCH_INVITER_OWNER
	};
	randombytes_buf(inv->secret, sizeof(inv->secret));
	memcpy(inv->epoch, epoch, sizeof(inv->epoch));

	memset(d, 0, sizeof(*d));
	d->type = LARCH_DOC_INVITE;
	one_use_public(d->invite.key, inv);
	larch_key_id(d->invite.key, device);
	d->invite.ntokens = logs->count;
	for (i = 0; i < logs->count; i++) {
		larch_invitation_token(token, inv, logs->log[i].id);
		larch_token_hash(token, d->invite.tokens[i]);
	}
	explicit_bzero(token, sizeof(token));
	larch_owner_wrapper(owner, &wrapper);
	if ((r = larch_archive_keygen(escrow.archive_key,
	    archive->commitment)) == 0 &&
	    (r = larch_archive_point(archive->point,
	    escrow.archive_key)) == 0 &&
	    (r = larch_wrap(archive->wrap, &escrow, &wrapper, device)) == 0) {
		larch_invitation_derive(key, sizeof(key), SEALING_KEY, inv);
		seal(sealed->bytes, escrow.archive_key, LARCH_ARCHIVE_KEY_LEN,
		    key);
		sealed->len = OVERHEAD + LARCH_ARCHIVE_KEY_LEN;
	}
	explicit_bzero(&escrow, sizeof(escrow));
	explicit_bzero(&wrapper, sizeof(wrapper));
	return r;
}

const char *
larch_invitation_accept(u_char archive_key[LARCH_ARCHIVE_KEY_LEN],
    u_char commitment[LARCH_COMMITMENT_LEN], const struct larch_invitation *inv,
    const struct larch_ledger *l, const struct larch_sealed_key *sealed)
{
	const struct larch_epoch *e = larch_ledger_epoch(l, inv->epoch);
	u_char device[LARCH_ID_LEN], key[KEY_LEN], point[LARCH_POINT_LEN];
	const struct larch_archive_public *archive;
	const struct larch_seat *seat;

	/* The epoch's id is a hash of its list, so it pins the owner's key. */
	if (e == NULL || !larch_epoch_is_live(e) ||
	    !larch_logs_same(e->logs, &inv->logs))
		return "it does not obey the list that the invitation names";
	larch_invitation_device(inv, device);
	if ((seat = larch_epoch_seat(e, device)) == NULL ||
	    seat->invite == NULL)
		return "it does not show that the owner signed the invitation";
	if (!seat->invited)
		return "it shows that another device has used the invitation";
	if (seat->member.flags & LARCH_MEMBER_REVOKED)
		return "it shows that the owner has withdrawn the invitation";

	archive = &seat->invite->invite.archive;
	larch_invitation_derive(key, sizeof(key), SEALING_KEY, inv);
	if (!opens(archive_key, LARCH_ARCHIVE_KEY_LEN, sealed->bytes, key) ||
	    sealed->len != OVERHEAD + LARCH_ARCHIVE_KEY_LEN ||
	    larch_archive_check(archive_key, archive->commitment) != 0 ||
	    larch_archive_point(point, archive_key) != 0 ||
	    !SAME(point, archive->point))
		return "it gave another archive key than the owner signed for";
	memcpy(commitment, archive->commitment, sizeof(archive->commitment));
	return NULL;
}

static void
label_key(u_char key[KEY_LEN], const struct larch_escrow *escrow)
{
	larch_derive(key, KEY_LEN, LABEL_KEY, escrow->archive_key,
	    sizeof(escrow->archive_key), NULL, 0);
}

int
larch_invitation_join(struct sshbuf *b, const struct larch_invitation *inv,
    const struct larch_key *device, const u_char share[LARCH_POINT_LEN],
    const struct larch_escrow *escrow)
{
	struct larch_document d = { .type = LARCH_DOC_JOIN };
	struct larch_key one_use;
	u_char key[KEY_LEN];
	int r;

	memcpy(d.epoch, inv->epoch, sizeof(d.epoch));
	memcpy(d.join.share, share, sizeof(d.join.share));
	label_key(key, escrow);
	seal(d.join.label, escrow->label, sizeof(escrow->label), key);
	one_use_key(&one_use, inv);
	r = larch_document_sign(b, &d, &one_use, device);
	explicit_bzero(&one_use, sizeof(one_use));
	return r;
}

void
larch_invitation_label(struct larch_escrow *escrow,
    const struct larch_ledger *l, const u_char device[LARCH_ID_LEN])
{
	u_char id[LARCH_ID_LEN], key[KEY_LEN];
	const struct larch_document *d;
	uint32_t i;

	for (i = 0; i < l->count && escrow->label[0] == '\0'; i++) {
		if ((d = l->documents[i])->type != LARCH_DOC_JOIN)
			continue;
		larch_key_id(d->signer[0], id);
		if (!SAME(id, device))
			continue;
		label_key(key, escrow);
		if (!opens(escrow->label, sizeof(escrow->label), d->join.label,
		    key))
			memset(escrow->label, 0, sizeof(escrow->label));
		escrow->label[LARCH_MAX_LABEL] = '\0';
	}
}

/* SPDX-License-Identifier: ISC */
/* Invitations, and how a device gets into a new or an existing account. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "regress/unittests/larchd/owner.h"

#define CONFLICT(outcome, part) do { \
	IS(outcome, ERR_CONFLICT); \
	DENIED(reply.text, part); \
} while (0)

static struct party device, owner, other, stranger, guest;

static int
found(struct larch_document *list)
{
	return send_confirm(&device, signed_by(list, &owner.key, &owner.key));
}

static void
test_operator(void)
{
	TEST_START("an unfinished enrolment can do nothing");
	new_owner(&owner);
	new_party(&device);
	IS(enroll(&device), ERR_INVITATION);
	IS(invite(&device, NULL), OK);
	IS(enroll(&device), OK);
	IS(begin_batch(&device, 0, 4), OK);
	IS(send_chunk(&device, 0, 2), OK);
	CONFLICT(confirm(&device, &owner), "not all arrived");
	IS(ask_about(&device, LARCH_NAME, NULL), ERR_CONFLICT);
	IS(ask_about(&device, LARCH_ENTRY, NULL), ERR_CONFLICT);
	IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL), ERR_UNAUTHORIZED);
	DENIED(offer(&device, signed_by(founding_list_of(&device), &owner.key,
	    &owner.key)), "not finished enrolling");
	look(&device);
	ASSERT_U32_EQ(ledger.count, 0);
	IS(may_sign_live(&device, 1), OK);
	IS(may_sign_live(&device, 0), ERR_CONFLICT);
	TEST_DONE();

	TEST_START("the first device to use an invitation keeps it");
	new_party(&other);
	memcpy(other.token, device.token, sizeof(other.token));
	IS(enroll(&other), ERR_INVITATION);
	DENIED(reply.text, "another device");
	IS(send_chunk(&device, 2, 2), OK);
	TEST_DONE();

	TEST_START("an interrupted enrolment starts again, and needs no batch");
	IS(enroll(&device), OK);
	ASSERT_U64_EQ(rows("presignatures", &device), 0);
	IS(confirm(&device, &owner), OK);
	IS(may_sign_live(&device, 0), OK);
	IS(enroll(&other), ERR_INVITATION);
	TEST_DONE();

	TEST_START("confirming again approves no later batch");
	IS(begin_batch(&device, 0, 1), OK);
	IS(send_chunk(&device, 0, 1), OK);
	IS(confirm(&device, &owner), OK);
	IS(sign(&device, 0), ERR_NO_PRESIGNATURE);
	look(&owner);
	ASSERT_U32_EQ(ledger.count, 1);
	TEST_DONE();

	TEST_START("an invitation takes over no account and no device");
	other = device;
	IS(invite(&device, NULL), OK);
	memcpy(other.token, device.token, sizeof(other.token));
	CONFLICT(enroll(&other), "another device has this key");
	IS(enroll(&device), OK);
	CONFLICT(confirm(&device, &owner), "another account");
	IS(may_sign_live(&other, 0), OK);
	TEST_DONE();

	TEST_START("an invitation expires");
	new_owner(&owner);
	now += HOUR;
	IS(enroll(&device), ERR_INVITATION);
	now += HOUR;
	IS(confirm(&device, &owner), ERR_INVITATION);
	IS(ask_about(&device, LARCH_DOCUMENTS, NULL), ERR_INVITATION);
	IS(begin_batch(&device, 0, 4), ERR_INVITATION);
	IS(invite(&other, NULL), OK);
	IS(confirm(&device, &owner), ERR_UNAUTHORIZED);
	TEST_DONE();
}

static void
test_founding_list(void)
{
	u_char vouch[1][LARCH_HASH_LEN] = { { 1 } };
	struct larch_document *d;
	struct sshbuf *b;

	TEST_START("a new account's list names its device, truly and alone");
	IS(invite(&device, NULL), OK);
	IS(enroll(&device), OK);
	CONFLICT(found(founding_list_of(&other)), "its one device");
	CONFLICT(found(first_list_of(&device, NULL)), "its one device");
	d = first_list_of(&device, &other);
	d->list.members[0].flags |= LARCH_MEMBER_LIVE;
	d->list.members[1].flags |= LARCH_MEMBER_LIVE;
	CONFLICT(found(d), "its one device");
	(d = founding_list_of(&device))->list.vouches =
	    (struct larch_vouches){ 1, vouch };
	CONFLICT(found(d), "its one device");
	(d = founding_list_of(&device))->list.members->share[9] ^= 1;
	CONFLICT(found(d), "wrong X");
	(d = founding_list_of(&device))->list.members->signer[0] ^= 1;
	CONFLICT(found(d), "device key");
	(d = founding_list_of(&device))->list.members->archive.point[9] ^= 1;
	CONFLICT(found(d), "no point");
	(d = founding_list_of(&device))->list.logs.log[0].id[0] ^= 1;
	CONFLICT(found(d), "another log");
	b = signed_by(founding_list_of(&device), &owner.key, &owner.key);
	sshbuf_mutable_ptr(b)[sshbuf_len(b) - 9] ^= 1;
	CONFLICT(send_confirm(&device, b), "signature");
	ASSERT_INT_EQ(sshbuf_consume_end(b, 1), 0);
	IS(send_confirm(&device, b), ERR_MALFORMED);
	IS(send_confirm(&device, signed_by(join_of(&device), &owner.key,
	    &device.key)), ERR_MALFORMED);
	IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL), ERR_UNAUTHORIZED);
	IS(confirm(&device, &owner), OK);
	TEST_DONE();
}

static int
join(const struct party *p, struct larch_document *d,
    const struct larch_key *once, const struct larch_key *own)
{
	return send_confirm(p, signed_by(d, once, own));
}

static void
test_owner(void)
{
	struct larch_document *d;
	struct sshbuf *b;

	TEST_START("an owner's invitation fixes the device's id and A");
	set_up(&device, &owner, 0, 0);
	set_up(&guest, &owner, 1, 1);
	IS(may_sign_live(&guest, 0), OK);
	IS(sign(&guest, 0), OK);
	ASSERT_U64_EQ(rows("invitations", &guest), 0);
	IS(ask_about(&owner, LARCH_OWNER_RECORDS_V2, &guest), OK);
	ASSERT_U32_EQ(reply.count, 1);
	IS(ask_about(&owner, LARCH_OWNER_DEVICES_V2, NULL), OK);
	ASSERT_MEM_EQ(larch_roster_of(&reply)->shares[1], guest.share,
	    LARCH_POINT_LEN);
	ASSERT_MEM_EQ(larch_roster_of(&reply)->devices[1].wrap,
	    guest.archive.wrap, LARCH_WRAP_LEN);
	TEST_DONE();

	TEST_START("the one-use key signs no request");
	other = guest;
	other.key = guest.once;
	IS(ask_about(&other, LARCH_STATUS, NULL), ERR_UNAUTHORIZED);
	TEST_DONE();

	TEST_START("a join needs the one-use key, the device's key and its X");
	IS(invite(&other, &owner), OK);
	IS(invite(&guest, &owner), OK);
	IS(enroll(&guest), OK);
	CONFLICT(join(&guest, join_of(&guest), &guest.key, &guest.key),
	    "another invitation");
	CONFLICT(join(&guest, join_of(&guest), &other.once, &guest.key),
	    "another invitation");
	CONFLICT(join(&guest, join_of(&guest), &guest.once, &other.key),
	    "device key");
	(d = join_of(&guest))->join.share[9] ^= 1;
	CONFLICT(join(&guest, d, &guest.once, &guest.key), "wrong X");
	IS(ask_about(&owner, LARCH_OWNER_RECORDS_V2, &guest), ERR_NOT_FOUND);
	TEST_DONE();

	TEST_START("a carried join confirms nobody, and a second is refused");
	b = signed_by(join_of(&guest), &guest.once, &guest.key);
	DENIED(offer(&device, b), "only a restored log");
	tamper("UPDATE accounts SET restored = 1 WHERE owner = $1",
	    DB_ARGS(DB_ARRAY(owner.id)));
	TAKEN(offer(&device, b));
	IS(may_sign_live(&guest, 0), ERR_CONFLICT);
	CONFLICT(join(&guest, join_of(&guest), &guest.once, &guest.key),
	    "a second device");
	IS(send_confirm(&guest, b), OK);
	IS(may_sign_live(&guest, 0), OK);
	TEST_DONE();

	TEST_START("revoking an invited device ends its enrolment");
	IS(enroll(&other), OK);
	TAKEN(revoke_device(&owner, &other));
	IS(ask_about(&other, LARCH_STATUS, NULL), ERR_UNAUTHORIZED);
	IS(enroll(&other), ERR_INVITATION);
	look(&owner);
	ASSERT_INT_EQ(larch_standing_stops(&standing, other.id), 1);
	TEST_DONE();
}

static struct sshbuf *
invitation(const struct party *by, const struct party *p)
{
	return signed_by(invite_of(by, p), &by->key, NULL);
}

static void
new_guest(struct party *p)
{
	new_party(p);
	p->invited = 1;
	larch_key_id(p->once.public, p->id);
}

static void
test_invitations(void)
{
	struct larch_document *d;
	struct sshbuf *b;

	TEST_START("an invite that is only carried opens no invitation");
	set_up(&device, &owner, 0, 0);
	new_guest(&guest);
	TAKEN(offer(&device, b = invitation(&owner, &guest)));
	IS(enroll(&guest), ERR_INVITATION);
	IS(send_invite(&owner, b), ERR_INVITATION);
	TEST_DONE();

	TEST_START("an invite may come again, but is not renewed");
	new_guest(&guest);
	IS(send_invite(&owner, b = invitation(&owner, &guest)), OK);
	now += 60;
	IS(send_invite(&owner, b), OK);
	ASSERT_U64_EQ(reply.expires, now - 60 + HOUR);
	TEST_DONE();

	TEST_START("an invite needs the owner's key, a true A and a new token");
	new_guest(&other);
	CONFLICT(send_invite(&owner, signed_by(invite_of(&owner, &other),
	    &device.key, NULL)), "epoch's key");
	(d = invite_of(&owner, &other))->invite.archive.point[9] ^= 1;
	CONFLICT(send_invite(&owner, signed_by(d, &owner.key, NULL)),
	    "no point");
	memcpy(other.token, guest.token, sizeof(other.token));
	CONFLICT(send_invite(&owner, invitation(&owner, &other)), "in use");
	IS(send_invite(&owner, signed_by(statement(&owner, LARCH_DOC_REVOKE,
	    &device), &owner.key, NULL)), ERR_MALFORMED);
	IS(may_sign_live(&device, 0), OK);
	TEST_DONE();

	TEST_START("no account takes another's id or signer");
	IS(enroll(&guest), OK);
	IS(confirm(&guest, &owner), OK);
	set_up(&other, &stranger, 0, 0);
	new_guest(&other);
	other.once = guest.key;
	CONFLICT(send_invite(&stranger, invitation(&stranger, &other)),
	    "another device");
	other.once = guest.once;
	CONFLICT(send_invite(&stranger, invitation(&stranger, &other)),
	    "another device");
	IS(invite(&other, &stranger), OK);
	other.key = guest.once;
	CONFLICT(enroll(&other), "another device");
	TEST_DONE();

	TEST_START("nor does a seat of that id reach another account's device");
	new_guest(&other);
	other.once = guest.once;
	TAKEN(offer(&stranger, invitation(&stranger, &other)));
	TAKEN(revoke_device(&stranger, &guest));
	IS(may_sign_live(&guest, 0), OK);
	TEST_DONE();

	TEST_START("an id that was taken after its invitation stays taken");
	IS(invite(&other, &owner), OK);
	IS(invite(&guest, NULL), OK);
	guest.key = other.once;
	memcpy(guest.id, other.id, sizeof(guest.id));
	IS(enroll(&guest), OK);
	CONFLICT(enroll(&other), "another device");
	TEST_DONE();

	TEST_START("devices and open invitations share a quota");
	service.limits.devices = 3;
	IS(invite(&other, &owner), ERR_QUOTA);
	service.limits.devices = service_default_limits.devices;
	TEST_DONE();
}

void
test_enroll(void)
{
	test_operator();
	test_founding_list();
	test_owner();
	test_invitations();
}

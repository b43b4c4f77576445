/* SPDX-License-Identifier: ISC */
/* Enrolment at one of several logs, and the owner's stops there. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/log/service/rate.h"
#include "regress/unittests/larchd/several.h"

static struct party device, owner, guest, other;

static void
test_founding(void)
{
	const struct larch_admission *a = larch_admission_of(&reply);
	epoch_t e;

	TEST_START("with several logs, enrolment draws no x");
	new_owner(&owner);
	IS(invite(&device, NULL), OK);
	REFUSED(enroll_on(&device, "abc", NULL), ERR_CONFLICT, "this one");
	IS(enroll_on(&device, THREE, NULL), OK);
	ASSERT_MEM_ZERO_EQ(&a->share, sizeof(a->share));
	ASSERT_U64_EQ(rows(ARMED, &device), 0);
	REFUSED(begin_batch(&device, 0, 1), ERR_CONFLICT, "this log alone");
	TEST_DONE();

	TEST_START("a first list needs the run's logs and its X");
	REFUSED(send_confirm(&device, founding_on(&device, &owner, THREE)),
	    ERR_CONFLICT, "wrong X");
	REFUSED(keygen(&device, "auc"), ERR_CONFLICT, "enrolled with");
	REFUSED(keygen(&device, "uab"), ERR_CONFLICT, "enrolled with");
	IS(keygen(&device, THREE), OK);
	REFUSED(send_confirm(&device, founding_on(&device, &owner, "auc")),
	    ERR_CONFLICT, "other logs");
	REFUSED(send_confirm(&device, founding_on(&device, &owner, "u")),
	    ERR_CONFLICT, "other logs");
	device.share[9] ^= 1;
	REFUSED(send_confirm(&device, founding_on(&device, &owner, THREE)),
	    ERR_CONFLICT, "wrong X");
	TEST_DONE();

	TEST_START("a run may be repeated until then, and so may the request");
	IS(keygen(&device, THREE), OK);
	IS(enroll_on(&device, THREE, NULL), OK);
	IS(send_confirm(&device, founding_on(&device, &owner, THREE)), OK);
	REFUSED(keygen(&device, THREE), ERR_CONFLICT, "its key already");
	TEST_DONE();

	TEST_START("an x of one log is no share of several");
	IS(invite(&device, NULL), OK);
	IS(enroll(&device), OK);
	REFUSED(keygen(&device, THREE), ERR_CONFLICT, "enrolled with");
	TEST_DONE();

	TEST_START("a share signs only with its quorum");
	e = new_account(&device, &owner, THREE);
	IS(may_presign(&device, e), OK);
	IS(may_sign(&device, e), OK);
	ASSERT_INT_EQ(pulse(&device, e).serves, 1);
	ASSERT_U32_EQ(pulse(&device, e).documents, 1);
	IS(may_sign_live(&device, 1), OK);
	IS(may_sign_live(&device, 0), ERR_CONFLICT);
	REFUSED(sign(&device, 0), ERR_CONFLICT, "this log alone");
	DENIED(tell(&owner, in(e, LARCH_DOC_APPROVE, &device)), "batches");
	TEST_DONE();

	TEST_START("a share is sealed, and opens in no other row");
	add_device(e, &owner, &guest);
	absent("SELECT sealed FROM shares", secret_of(&guest, e));
	tamper("UPDATE shares SET sealed = (SELECT sealed FROM shares, devices "
	    "WHERE device = number AND id = $1) WHERE device = "
	    "(SELECT number FROM devices WHERE id = $2)",
	    DB_ARGS(DB_ARRAY(device.id), DB_ARRAY(guest.id)));
	IS(may_presign(&guest, e), ERR_STORAGE);
	TAKEN(tell(&owner, in(e, LARCH_DOC_LIMIT, &guest)));
	TEST_DONE();
}

static uint32_t
sealed_key_length(void)
{
	return larch_admission_of(&reply)->key.len;
}

static void
test_invites(void)
{
	epoch_t e;
	struct sshbuf *b;

	TEST_START("an invited device enrols with the account's logs alone");
	e = new_account(&device, &owner, THREE);
	IS(send_invite(&owner, invite_on(e, &owner, &guest, now + 600)), OK);
	ASSERT_U64_EQ(reply.expires, now + 600);
	REFUSED(enroll_on(&guest, "auc", NULL), ERR_CONFLICT, "account's");
	REFUSED(enroll_on(&guest, "u", NULL), ERR_CONFLICT, "account's");
	REFUSED(enroll_on(&guest, "", NULL), ERR_CONFLICT, "account's");
	IS(enroll_on(&guest, THREE, NULL), OK);
	ASSERT_U32_NE(sealed_key_length(), 0);
	TEST_DONE();

	TEST_START("a log that was away learns of an invite from its device");
	b = invite_on(e, &owner, &guest, now + HOUR);
	IS(enroll_on(&guest, THREE, NULL), ERR_INVITATION);
	new_party(&other);
	IS(enroll_on(&other, THREE, b), ERR_INVITATION);
	sshbuf_mutable_ptr(b)[sshbuf_len(b) - 9] ^= 1;
	IS(enroll_on(&guest, THREE, b), ERR_INVITATION);
	sshbuf_mutable_ptr(b)[sshbuf_len(b) - 9] ^= 1;
	IS(enroll_on(&guest, THREE, b), OK);
	ASSERT_U32_EQ(sealed_key_length(), 0);
	IS(keygen(&guest, THREE), OK);
	IS(may_presign(&guest, e), ERR_CONFLICT);
	IS(send_confirm(&guest, join_on(e, &guest)), OK);
	IS(may_sign(&guest, e), OK);
	TEST_DONE();

	TEST_START("that does not open it again after a join or a revocation");
	memcpy(other.token, guest.token, sizeof(other.token));
	REFUSED(enroll_on(&other, THREE, b), ERR_INVITATION, "has ended");
	REFUSED(send_invite(&owner, b), ERR_INVITATION, "has ended");
	IS(send_invite(&owner, b = invite_on(e, &owner, &other, now + 9)), OK);
	TAKEN(tell(&owner, in(e, LARCH_DOC_REVOKE, &other)));
	REFUSED(enroll_on(&other, THREE, b), ERR_INVITATION, "has ended");
	TEST_DONE();

	TEST_START("a carried invite opens, and the owner can add its key");
	TAKEN(offer(&device, b = invite_on(e, &owner, &guest, now + HOUR)));
	IS(enroll_on(&guest, THREE, NULL), OK);
	ASSERT_U32_EQ(sealed_key_length(), 0);
	IS(send_invite(&owner, b), OK);
	IS(enroll_on(&guest, THREE, NULL), OK);
	ASSERT_U32_NE(sealed_key_length(), 0);
	TEST_DONE();

	TEST_START("an invite opens only within its signed time");
	b = invite_on(e, &owner, &guest, now);
	REFUSED(enroll_on(&guest, THREE, b), ERR_INVITATION, "expired");
	REFUSED(send_invite(&owner, b), ERR_INVITATION, "expired");
	TAKEN(offer(&device, b));
	REFUSED(enroll_on(&guest, THREE, NULL), ERR_INVITATION, "unknown");
	b = invite_on(e, &owner, &guest, now + 2 * HOUR);
	REFUSED(enroll_on(&guest, THREE, b), ERR_INVITATION, "clock");
	TEST_DONE();

	TEST_START("only the owner opens one that a restore may have lost");
	tamper("UPDATE accounts SET restored = $2 WHERE owner = $1",
	    DB_ARGS(DB_ARRAY(owner.id), DB_INT(now)));
	TAKEN(offer(&device, b = invite_on(e, &owner, &guest, now + HOUR)));
	REFUSED(enroll_on(&guest, THREE, b), ERR_INVITATION, "restored");
	IS(send_invite(&owner, b), OK);
	IS(enroll_on(&guest, THREE, NULL), OK);
	now += HOUR;
	b = invite_on(e, &owner, &guest, now + HOUR);
	IS(enroll_on(&guest, THREE, b), OK);
	TEST_DONE();
}

static void
begin_joining(epoch_t e, struct party *p)
{
	IS(send_invite(&owner, invite_on(e, &owner, p, now + HOUR)), OK);
	IS(enroll_on(p, THREE, NULL), OK);
	IS(keygen(p, THREE), OK);
}

static void
test_joins(void)
{
	struct party thief;
	epoch_t e;

	TEST_START("a carried join must fit the log's own enrolment");
	e = new_account(&device, &owner, THREE);
	begin_joining(e, &guest);
	thief = guest;
	thief.key = device.once;
	DENIED(offer(&device, join_on(e, &thief)), "is carried");
	thief = guest;
	memcpy(thief.share, device.share, sizeof(thief.share));
	DENIED(offer(&device, join_on(e, &thief)), "is carried");
	ASSERT_U32_EQ(flags_of(&guest), LARCH_DEVICE_ENROLLING);
	TEST_DONE();

	TEST_START("it then admits the device, even hours later");
	begin_joining(e, &other);
	now += 12 * HOUR;
	IS(invite(&thief, NULL), OK);
	TAKEN(offer(&device, join_on(e, &guest)));
	IS(may_sign(&guest, e), OK);
	ASSERT_U64_EQ(rows("invitations", &guest), 0);
	DENIED(offer(&device, join_on(e, &guest)), "is carried");
	TEST_DONE();

	TEST_START("but an enrolment does not wait for its join for ever");
	now += 14 * HOUR;
	DENIED(offer(&device, join_on(e, &other)), "is carried");
	IS(invite(&thief, NULL), OK);
	IS(ask_about(&other, LARCH_STATUS, NULL), ERR_UNAUTHORIZED);
	TEST_DONE();
}

static void
test_stops(void)
{
	struct larch_document *d;
	u_char freeze[LARCH_HASH_LEN];
	epoch_t e;

	TEST_START("a freeze acts at once, and holds until a thaw names it");
	e = new_account(&device, &owner, THREE);
	add_device(e, &owner, &guest);
	TAKEN(offer(&device, paper(d = in(e, LARCH_DOC_FREEZE, &guest), &owner,
	    NULL)));
	memcpy(freeze, d->id, sizeof(freeze));
	IS(may_presign(&guest, e), ERR_FROZEN);
	IS(sign(&guest, 0), ERR_FROZEN);
	IS(may_sign(&device, e), OK);
	memcpy((d = in(e, LARCH_DOC_THAW, NULL))->thaw, freeze, sizeof(freeze));
	TAKEN(tell(&owner, d));
	IS(may_sign(&guest, e), OK);
	TEST_DONE();

	TEST_START("a revocation erases the share and all that was made of it");
	add_supply(&guest, e);
	add_paillier_key(&guest);
	add_supply(&device, e);
	tamper("CREATE TABLE kept AS SELECT * FROM shares", NULL);
	TAKEN(offer(&device, paper(in(e, LARCH_DOC_REVOKE, &guest), &owner,
	    NULL)));
	IS(may_presign(&guest, e), ERR_REVOKED);
	ASSERT_U64_EQ(rows("shares", &guest), 0);
	ASSERT_U64_EQ(rows("quorum_batches", &guest), 0);
	ASSERT_U64_EQ(rows("live_keys", &guest), 0);
	ASSERT_U64_EQ(rows(ARMED, &guest), 0);
	ASSERT_U64_EQ(rows("quorum_batches", &device), 1);
	TEST_DONE();

	TEST_START("the standing names it only while that share is gone");
	look(&owner);
	ASSERT_U32_EQ(standing.nstops, 1);
	ASSERT_INT_EQ(larch_standing_stops(&standing, guest.id), 1);
	tamper("INSERT INTO shares SELECT * FROM kept WHERE device = "
	    "(SELECT number FROM devices WHERE id = $1)",
	    DB_ARGS(DB_ARRAY(guest.id)));
	tamper("DROP TABLE kept", NULL);
	look(&owner);
	ASSERT_U32_EQ(standing.nstops, 0);
	TAKEN(tell(&owner, in(e, LARCH_DOC_REVOKE, &guest)));
	ASSERT_U64_EQ(rows("shares", &guest), 0);
	TEST_DONE();
}

/* Gives every key this many tokens, which never come back. */
static void
ration(struct rate **rate, u_int tokens)
{
	rate_free(*rate);
	*rate = rate_new(0, tokens);
}

/* This work is done while the whole log is locked. */
static void
test_costs(void)
{
	epoch_t e, attempt = NULL;
	struct sshbuf *close;
	int i;

	TEST_START("an enrolment pays for the ledger that it reads");
	e = new_account(&device, &owner, THREE);
	for (i = 0; i < 16; i++)
		TAKEN(tell(&owner, in(e, LARCH_DOC_LIMIT, &device)));
	add_device(e, &owner, &other);
	IS(send_invite(&owner, invite_on(e, &owner, &guest, now + HOUR)), OK);
	ration(&service.logins, 2);
	IS(enroll_on(&guest, THREE, NULL), OK);
	IS(enroll_on(&guest, THREE, NULL), ERR_RATE);
	TEST_DONE();

	TEST_START("a document pays for each device in each epoch");
	for (i = 0; i < 15; i++)
		attempt = propose(e, THREE, &owner, &owner);
	STATE(&owner, attempt, PENDING);
	close = paper(in(e, LARCH_DOC_CLOSE, NULL), &owner, NULL);
	ration(&service.requests, 24);
	TAKEN(offer(&owner, close));
	IS(ask_about(&owner, LARCH_OWNER_DOCUMENTS, NULL), ERR_RATE);
	service_clear(&service);
	service_init(&service, &service_default_limits);
	TEST_DONE();
}

void
test_several(void)
{
	test_costs();
	test_founding();
	test_invites();
	test_joins();
	test_stops();
	larch_ledger_clear(&papers);
}

/* SPDX-License-Identifier: ISC */
/* An owner's invitation, as the new device checks it against a lying log. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "sshbuf.h"
#include "test_helper.h"

#include "larch/base/error.h"
#include "larch/device/owned.h"
#include "larch/device/seen.h"
#include "larch/owner/invitation.h"
#include "larch/record/archive-key.h"
#include "larch/record/point.h"
#include "tests.h"

struct account {
	struct larch_owner owner;
	struct larch_ledger ledger;
};

static const struct larch_logs the_log = {
	1, { { .url = "https://log.example" } }
};

static struct larch_invitation inv;
static struct larch_document statement;
static struct larch_sealed_key sealed;
static struct larch_escrow escrow;

static void
add(struct account *a, struct larch_document *d, const struct larch_key *second)
{
	struct sshbuf *b = sshbuf_new();

	if (a->ledger.current != NULL)
		memcpy(d->epoch, a->ledger.current->list->id, sizeof(d->epoch));
	ASSERT_INT_EQ(larch_document_sign(b, d, &a->owner.key, second), 0);
	ASSERT_INT_EQ(larch_ledger_add(&a->ledger, sshbuf_ptr(b), sshbuf_len(b),
	    NULL), 0);
	sshbuf_free(b);
}

static void
found(struct account *a)
{
	struct larch_recovery code = {
		.logs = the_log
	};
	struct larch_member member = { .flags = 0 };
	struct larch_document d = {
		.type = LARCH_DOC_LIST,
		.list = {
			.number = 1, .logs = the_log,
			.count = 1, .members = &member
		}
	};

	memset(a, 0, sizeof(*a));
	RANDOM(code.secret);
	larch_owner_derive(&a->owner, &code);
	add(a, &d, &a->owner.key);
}

static void
draw(const struct account *a)
{
	ASSERT_INT_EQ(larch_invitation_draw(&inv, &statement, &sealed, &the_log,
	    a->ledger.current->list->id, &a->owner), 0);
}

static const char *
fault(const struct account *a)
{
	u_char commitment[LARCH_COMMITMENT_LEN];
	const char *text = larch_invitation_accept(escrow.archive_key,
	    commitment, &inv, &a->ledger, &sealed);

	return text == NULL ? "" : text;
}

#define ASSERT_FAULT(a, text)	ASSERT_PTR_NE(strstr(fault(a), text), NULL)

static int
join(struct account *a)
{
	u_char seed[LARCH_SEED_LEN], share[LARCH_POINT_LEN];
	struct sshbuf *b = sshbuf_new();
	struct larch_key key;
	int r;

	RANDOM(seed);
	larch_key_from_seed(&key, seed);
	ASSERT_INT_EQ(larch_archive_point(share, seed), 0);
	ASSERT_INT_EQ(larch_invitation_join(b, &inv, &key, share, &escrow), 0);
	r = larch_ledger_add(&a->ledger, sshbuf_ptr(b), sshbuf_len(b), NULL);
	sshbuf_free(b);
	return r;
}

/* The faults that the owner finds in the invited device. */
static uint32_t
examine(const struct account *a, struct larch_owned *o)
{
	memset(o, 0, sizeof(*o));
	larch_invitation_device(&inv, o->info.id);
	o->member = larch_epoch_seat(a->ledger.current, o->info.id)->member;
	larch_owned_examine(o, &a->owner, 1);
	return o->faults;
}

static void
test_lies(struct account *a)
{
	struct larch_sealed_key true_key;
	struct account stranger;

	TEST_START("invitation: only its own epoch's statement counts");
	found(&stranger);
	draw(a);
	add(&stranger, &statement, NULL);
	ASSERT_FAULT(&stranger, "the list that the invitation names");
	ASSERT_FAULT(a, "that the owner signed the invitation");
	add(a, &statement, NULL);
	ASSERT_STRING_EQ(fault(a), "");
	larch_ledger_clear(&stranger.ledger);
	TEST_DONE();

	TEST_START("invitation: it opens no other invitation's key");
	true_key = sealed;
	draw(a);
	add(a, &statement, NULL);
	sealed = true_key;
	ASSERT_FAULT(a, "another archive key");
	TEST_DONE();

	TEST_START("invitation: the key must fit the commitment and A");
	draw(a);
	statement.invite.archive.commitment[LARCH_COMMITMENT_LEN - 1] ^= 1;
	add(a, &statement, NULL);
	ASSERT_FAULT(a, "another archive key");
	draw(a);
	RANDOM(escrow.archive_key);
	ASSERT_INT_EQ(larch_archive_point(statement.invite.archive.point,
	    escrow.archive_key), 0);
	add(a, &statement, NULL);
	ASSERT_FAULT(a, "another archive key");
	TEST_DONE();
}

static void
test_joining(struct account *a)
{
	struct larch_owned o;

	TEST_START("invitation: the owner finds an A that is not the wrap's");
	ASSERT_INT_EQ(join(a), 0);
	ASSERT_U32_EQ(examine(a, &o) & LARCH_OWNED_MISFIT, LARCH_OWNED_MISFIT);
	TEST_DONE();

	TEST_START("invitation: the owner reads the device's key and label");
	draw(a);
	add(a, &statement, NULL);
	ASSERT_STRING_EQ(fault(a), "");
	strlcpy(escrow.label, "laptop", sizeof(escrow.label));
	ASSERT_INT_EQ(join(a), 0);
	ASSERT_U32_EQ(examine(a, &o) & LARCH_OWNED_MISFIT, 0);
	larch_invitation_label(&o.escrow, &a->ledger, o.info.id);
	ASSERT_SAME(o.escrow, escrow);
	TEST_DONE();

	TEST_START("invitation: it admits no second device");
	ASSERT_INT_EQ(join(a), LARCH_E_REFUSED);
	ASSERT_FAULT(a, "another device has used");
	TEST_DONE();
}

static void
test_seen(void)
{
	struct larch_seen seen = { .count = 0 };
	uint32_t i, again;

	TEST_START("the set of records seen");
	for (again = 0; again <= 1; again++) {
		for (i = 0; i < 1000; i++) {
			ASSERT_INT_EQ(larch_seen_reserve(&seen), 0);
			ASSERT_INT_EQ(larch_seen_add(&seen, (u_char *)&i,
			    sizeof(i)), again);
		}
	}
	larch_seen_clear(&seen);
	TEST_DONE();
}

void
invitation_tests(void)
{
	struct account a;

	TEST_START("invitation: an account");
	found(&a);
	TEST_DONE();
	test_lies(&a);
	test_joining(&a);
	test_seen();
	larch_ledger_clear(&a.ledger);
}

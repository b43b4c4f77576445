/* SPDX-License-Identifier: ISC */
/* Deeds, the dealing of a shift, and the lists that may replace a device. */

#include "includes.h"

#include "larch/math/curve.h"
#include "larch/owner/deed.h"
#include "larch/owner/succession.h"

#include "world.h"

static struct larch_epoch *source;

static void
test_deeds(void)
{
	struct larch_deed deed = { .y = { 7 }, .file = "work" }, found;
	u_char plain[LARCH_SEALED_ENTRY_LEN - LARCH_BOX_OVERHEAD];
	struct larch_sealed_entry sealed, forged;
	u_char id[LARCH_ID_LEN];
	size_t i;

	TEST_START("only the owner opens a deed, and not even its device");
	larch_key_id(stranger.public, id);
	ASSERT_INT_EQ(larch_deed_seal(&sealed, &deed, &stranger, owner.public),
	    0);
	ASSERT_INT_EQ(larch_deed_open(&found, &sealed, id, &owner), 0);
	ASSERT_SAME(found, deed);
	ASSERT_INT_NE(larch_deed_open(&found, &sealed, id, &heir), 0);
	ASSERT_INT_NE(larch_box_open(plain, sizeof(plain), sealed.bytes,
	    &stranger), 0);
	TEST_DONE();

	TEST_START("only the device's own key makes one");
	ASSERT_INT_EQ(larch_deed_seal(&forged, &deed, &heir, owner.public), 0);
	ASSERT_INT_NE(larch_deed_open(&found, &forged, id, &owner), 0);
	ASSERT_INT_EQ(larch_box_open(plain, sizeof(plain), sealed.bytes,
	    &owner), 0);
	for (i = 0; i < sizeof(plain); i += 6) {
		plain[i] ^= 1;
		ASSERT_INT_EQ(larch_box_seal(forged.bytes, plain, sizeof(plain),
		    owner.public), 0);
		ASSERT_INT_NE(larch_deed_open(&found, &forged, id, &owner), 0);
		plain[i] ^= 1;
	}
	TEST_DONE();
}

static void
test_shifts(void)
{
	u_char old[LARCH_POINT_LEN], new[LARCH_POINT_LEN];
	struct larch_shift shifts[LARCH_MAX_LOGS];
	u_char whole[LARCH_SCALAR_LEN];
	struct scalar x, shift;
	uint32_t i, n;

	TEST_START("a log takes only its own share of the right shift");
	scalar_random(&x);
	scalar_random(&shift);
	scalar_store(whole, &shift);
	ASSERT_INT_EQ(curve_mul(old, &x, NULL, NULL), 0);
	ASSERT_INT_EQ(larch_succession_point(new, old, &shift), 0);
	for (n = 1; n <= LARCH_MAX_LOGS; n += 2) {
		ASSERT_INT_EQ(larch_shift_deal(shifts, n, &shift), 0);
		for (i = 0; i < n; i++) {
			ASSERT_INT_EQ(larch_shift_check(&shifts[i], n, i, old,
			    new), 0);
			ASSERT_INT_EQ(memcmp(shifts[i].share, whole,
			    sizeof(whole)) == 0, n == 1);
		}
		ASSERT_INT_NE(larch_shift_check(shifts, n, 0, new, old), 0);
		ASSERT_INT_NE(larch_shift_check(shifts, n == 1 ? 3 : n - 2, 0,
		    old, new), 0);
		shifts[0].share[9] ^= 1;
		ASSERT_INT_NE(larch_shift_check(shifts, n, 0, old, new), 0);
	}
	TEST_DONE();
}

static const char *
carry(void)
{
	const char *fault = larch_change_carry_fault(source, &d.list);

	return fault == NULL ? "" : fault;
}

/* Drafts a list whose third member replaces its first, the laptop. */
static struct larch_member *
draft(const char *logs)
{
	struct larch_member *m;

	draft_list(source, logs);
	m = d.list.members;
	m[2] = m[0];
	m[2].id[0] = 0xff;
	m[2].flags &= ~LARCH_MEMBER_REVOKED;
	m[2].replaces.shift[0] = 1;
	memcpy(m[2].replaces.device, laptop, sizeof(laptop));
	m[0].flags |= LARCH_MEMBER_REVOKED;
	d.list.count++;
	return m;
}

static void
test_lists(const char *logs)
{
	TEST_START("a list replaces only a device that is frozen");
	say(source = found(logs), LARCH_DOC_LIMIT, laptop);
	say(source, LARCH_DOC_INVITE, NULL);
	draft(logs);
	DENIED(carry(), "not frozen");
	say(source, LARCH_DOC_FREEZE, laptop);
	draft(logs);
	TAKEN(carry());
	TEST_DONE();

	TEST_START("it revokes that device, and keeps its keys and limit");
	draft(logs)->flags &= ~LARCH_MEMBER_REVOKED;
	DENIED(carry(), "does not revoke");
	draft(logs)->share[0] ^= 1;
	DENIED(carry(), "does not revoke");
	draft(logs)[2].hourly_limit = 0;
	DENIED(carry(), "the same limit");
	draft(logs)[2].replaces.device[0] = 9;
	DENIED(carry(), "unknown or revoked");
	TEST_DONE();

	TEST_START("later lists carry the sealed shift");
	draft(logs);
	switch_to(source = add_list());
	ASSERT_U8_EQ(larch_epoch_keyholder(source, laptop)->id[0], 0xff);
	draft_list(source, logs);
	TAKEN(carry());
	d.list.members[2].replaces.shift[0] = 0;
	DENIED(carry(), "every device");
	TEST_DONE();

	TEST_START("a revoked device cannot be replaced");
	say(source = found(logs), LARCH_DOC_FREEZE, laptop);
	say(source, LARCH_DOC_REVOKE, laptop);
	draft(logs);
	DENIED(carry(), "unknown or revoked");
	TEST_DONE();
}

void
succession_tests(void)
{
	test_deeds();
	test_shifts();
	test_lists("A");
	test_lists("ABC");
}

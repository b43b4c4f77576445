/* SPDX-License-Identifier: ISC */
/* Deals and checks the shift of a replacement, and finds heirs in a list. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/base/codec.h"
#include "larch/math/curve.h"
#include "larch/owner/deed.h"
#include "larch/owner/succession.h"

#define SAME(a, b)	(memcmp((a), (b), sizeof(a)) == 0)

_Static_assert(LARCH_SEALED_SHIFT_LEN == LARCH_SCALAR_LEN + LARCH_BOX_OVERHEAD,
    "size of a sealed shift");

int
larch_succession_seal(struct larch_succession *s, const struct scalar *d,
    const u_char owner[LARCH_PUBLIC_LEN])
{
	u_char bytes[LARCH_SCALAR_LEN];
	int r;

	scalar_store(bytes, d);
	r = larch_box_seal(s->shift, bytes, sizeof(bytes), owner);
	explicit_bzero(bytes, sizeof(bytes));
	return r;
}

int
larch_succession_open(struct scalar *d, const struct larch_succession *s,
    const struct larch_key *owner)
{
	u_char bytes[LARCH_SCALAR_LEN];
	int r;

	if ((r = larch_box_open(bytes, sizeof(bytes), s->shift, owner)) == 0)
		scalar_load(d, bytes);
	explicit_bzero(bytes, sizeof(bytes));
	return r;
}

int
larch_succession_point(u_char out[LARCH_POINT_LEN],
    const u_char old[LARCH_POINT_LEN], const struct scalar *d)
{
	struct scalar minus;
	int r;

	scalar_negate(&minus, d);
	r = curve_mul(out, &minus, &scalar_one, old);
	explicit_bzero(&minus, sizeof(minus));
	return r;
}

int
larch_shift_deal(struct larch_shift *out, uint32_t n, const struct scalar *d)
{
	struct larch_shift common = { .nterms = n / 2 + 1 };
	struct scalar terms[SHAMIR_MAX_TERMS], share;
	uint32_t i;
	int r = 0;

	if (!larch_logs_count_valid(n))
		return SSH_ERR_INVALID_ARGUMENT;
	terms[0] = *d;
	for (i = 1; i < common.nterms; i++)
		scalar_random(&terms[i]);
	for (i = 0; r == 0 && i < common.nterms; i++)
		r = curve_mul(common.commitments[i], &terms[i], NULL, NULL);
	for (i = 0; r == 0 && i < n; i++) {
		out[i] = common;
		shamir_share(&share, terms, common.nterms, i);
		scalar_store(out[i].share, &share);
	}
	explicit_bzero(terms, sizeof(terms));
	explicit_bzero(&share, sizeof(share));
	return r;
}

int
larch_shift_check(const struct larch_shift *s, uint32_t n, uint32_t position,
    const u_char old[LARCH_POINT_LEN], const u_char heir[LARCH_POINT_LEN])
{
	u_char sum[LARCH_POINT_LEN];
	u_char expected[LARCH_POINT_LEN], found[LARCH_POINT_LEN];
	struct scalar share;
	int fits;

	scalar_load(&share, s->share);
	fits = s->nterms == n / 2 + 1 && CURVE_SUM(sum, { &scalar_one, heir },
	    { &scalar_one, s->commitments[0] }) == 0 && SAME(sum, old) &&
	    shamir_share_point(expected, (const u_char *)s->commitments,
	    s->nterms, position) == 0 &&
	    curve_mul(found, &share, NULL, NULL) == 0 && SAME(found, expected);
	explicit_bzero(&share, sizeof(share));
	return fits ? 0 : LARCH_E_PROOF;
}

void
larch_shift_apply(u_char share[LARCH_SCALAR_LEN], const struct larch_shift *s)
{
	struct scalar x, d;

	scalar_load(&x, share);
	scalar_load(&d, s->share);
	scalar_sub(&x, &x, &d);
	scalar_store(share, &x);
	explicit_bzero(&x, sizeof(x));
	explicit_bzero(&d, sizeof(d));
}

void
larch_codec_shift(struct larch_codec *c, struct larch_shift *s)
{
	larch_codec_range(c, &s->nterms, 1, SHAMIR_MAX_TERMS);
	if (c->error == 0)
		larch_codec_bytes(c, s->commitments,
		    s->nterms * sizeof(*s->commitments));
	larch_codec_fixed(c, s->share);
}

int
larch_member_is_heir(const struct larch_member *m)
{
	return !sodium_is_zero(m->replaces.device, sizeof(m->replaces.device));
}

const struct larch_member *
larch_list_heir(const struct larch_list *list, const struct larch_epoch *source)
{
	const struct larch_member *m;
	uint32_t i;

	for (i = 0; source != NULL && i < list->count; i++) {
		m = &list->members[i];
		if (larch_member_is_heir(m) &&
		    !(m->flags & LARCH_MEMBER_REVOKED) &&
		    larch_list_member(&source->list->list, m->id) == NULL)
			return m;
	}
	return NULL;
}

const struct larch_member *
larch_epoch_heir(const struct larch_epoch *e)
{
	return e == NULL ? NULL : larch_list_heir(&e->list->list, e->source);
}

int
larch_epoch_replaces(const struct larch_epoch *e,
    const u_char device[LARCH_ID_LEN])
{
	const struct larch_member *m;
	uint32_t i;

	for (i = 0; i < e->nseats; i++) {
		m = &e->seats[i].member;
		if (larch_member_is_heir(m) && SAME(m->replaces.device, device))
			return 1;
	}
	return 0;
}

const struct larch_member *
larch_epoch_forebear(const struct larch_epoch *e, const struct larch_member *m)
{
	return larch_member_is_heir(m) ?
	    larch_list_member(&e->list->list, m->replaces.device) : NULL;
}

/* The count ends a circle, which a list could be made to have. */
static int
descends(const struct larch_epoch *e, const struct larch_member *m,
    const u_char device[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < e->nseats &&
	    (m = larch_epoch_forebear(e, m)) != NULL; i++) {
		if (SAME(m->id, device))
			return 1;
	}
	return 0;
}

const struct larch_member *
larch_epoch_keyholder(const struct larch_epoch *e,
    const u_char device[LARCH_ID_LEN])
{
	const struct larch_member *m;
	uint32_t i;

	for (i = 0; i < e->nseats; i++) {
		m = &e->seats[i].member;
		if (!(m->flags & LARCH_MEMBER_REVOKED) &&
		    descends(e, m, device))
			return m;
	}
	return NULL;
}

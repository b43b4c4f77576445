/* SPDX-License-Identifier: ISC */
/* One log's side of a dealing: as a dealer, as a receiver, or as both. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/math/curve-many.h"
#include "larch/math/shamir.h"
#include "larch/threshold/powopen.h"
#include "larch/threshold/reshare.h"

_Static_assert(LARCH_MAX_LOGS / 2 < SHAMIR_MAX_TERMS, "a polynomial fits");

struct reshare *
reshare_new(uint32_t count)
{
	struct reshare *s;
	size_t size = sizeof(*s) + count * sizeof(s->keys[0]);

	/* libsodium aligns an allocation only as well as its size. */
	size += -size % sizeof(s->count);
	if (count > LARCH_MAX_DEVICES || (s = sodium_malloc(size)) == NULL)
		return NULL;
	memset(s, 0, size);
	s->count = count;
	return s;
}

void
reshare_free(struct reshare *s)
{
	sodium_free(s);
}

static size_t
terms_of(const struct run *run)
{
	return run->description.nlogs / 2 + 1;
}

static void
hash_commitments(u_char out[HASH_LEN], const u_char *p, size_t len)
{
	larch_derive(out, HASH_LEN, "larch-v2 commitments", p, len, NULL, 0);
}

static int
deal_key(const struct reshare_key *key, const struct scalar *weight,
    struct run *run, struct run_turn *t)
{
	u_char commitments[SHAMIR_MAX_TERMS * LARCH_POINT_LEN];
	u_char bytes[LARCH_SCALAR_LEN];
	struct scalar terms[SHAMIR_MAX_TERMS], share;
	size_t i, n = terms_of(run);
	int r;

	scalar_load(&terms[0], key->share);
	scalar_mul(&terms[0], &terms[0], weight);
	for (i = 1; i < n; i++)
		scalar_random(&terms[i]);
	if ((r = powopen_check(run, curve_mul_each(commitments, terms, n),
	    RUN_BAD_SHARE, run->self)) == 0)
		r = run_write(run, t->part, commitments, n * LARCH_POINT_LEN);
	for (i = 0; r == 0 && i < run->description.nlogs; i++) {
		shamir_share(&share, terms, n, i);
		scalar_store(bytes, &share);
		r = run_write(run, t->out[i], bytes, sizeof(bytes));
	}
	explicit_bzero(terms, sizeof(terms));
	explicit_bzero(&share, sizeof(share));
	explicit_bzero(bytes, sizeof(bytes));
	return r;
}

/* A letter ends with a hash of the commitments, which travel in the open. */
static int
deal(struct reshare *s, struct run *run, struct run_turn *t)
{
	const struct run_description *d = &run->description;
	struct scalar weight = { { 0 } };
	u_char digest[HASH_LEN];
	uint32_t i;

	RUN_FOREACH(i, d->quorum) {
		if (run_party_find(d, d->dealers[i]) == (int)run->self)
			shamir_weight(&weight, d->quorum, i, 0);
	}
	for (i = 0; i < s->count; i++) {
		if (deal_key(&s->keys[i], &weight, run, t) != 0)
			return -1;
	}
	hash_commitments(digest, sshbuf_ptr(t->part), sshbuf_len(t->part));
	return run_write_all(run, t, digest, sizeof(digest));
}

/* Checks a dealer's share against its commitments, and adds it to the key's. */
static int
take_share(struct reshare_key *key, struct run *run, uint32_t dealer,
    const u_char bytes[LARCH_SCALAR_LEN], const u_char *commitments)
{
	u_char expected[LARCH_POINT_LEN], found[LARCH_POINT_LEN];
	struct scalar share, sum;
	int r;

	scalar_load(&share, bytes);
	scalar_load(&sum, key->share);
	scalar_add(&sum, &sum, &share);
	scalar_store(key->share, &sum);
	if ((r = shamir_share_point(expected, commitments, terms_of(run),
	    run->self)) == 0 && (r = curve_mul_each(found, &share, 1)) == 0 &&
	    memcmp(found, expected, sizeof(found)) != 0)
		r = LARCH_E_PROOF;
	explicit_bzero(&share, sizeof(share));
	explicit_bzero(&sum, sizeof(sum));
	return powopen_check(run, r, RUN_BAD_SHARE, dealer);
}

/* Points "commitments" to the dealer's, which stay in the turn's buffer. */
static int
take_dealer(struct reshare *s, struct run *run, struct run_turn *t,
    uint32_t dealer, const u_char **commitments)
{
	size_t i, len, each = terms_of(run) * LARCH_POINT_LEN;
	size_t shares_len = (size_t)s->count * LARCH_SCALAR_LEN;
	const u_char *letter = sshbuf_ptr(t->in[dealer]);
	u_char digest[HASH_LEN];

	if (sshbuf_get_string_direct(t->opened, commitments, &len) != 0)
		return run_blame(&run->fault, RUN_BAD_OPENING, RUN_NOBODY);
	if (len != s->count * each ||
	    sshbuf_len(t->in[dealer]) != shares_len + HASH_LEN)
		return run_blame(&run->fault, RUN_MALFORMED, dealer);
	hash_commitments(digest, *commitments, len);
	if (sodium_memcmp(digest, letter + shares_len, HASH_LEN) != 0)
		return run_blame(&run->fault, RUN_OTHER_VIEW, dealer);
	for (i = 0; i < s->count; i++) {
		if (take_share(&s->keys[i], run, dealer,
		    letter + i * LARCH_SCALAR_LEN,
		    *commitments + i * each) != 0)
			return -1;
	}
	sshbuf_reset(t->in[dealer]);
	return 0;
}

static int
check_sum(const struct reshare *s, struct run *run, size_t key,
    const u_char * const commitments[], size_t ndealers)
{
	struct curve_term terms[RUN_MAX_DEALERS];
	u_char sum[LARCH_POINT_LEN];
	size_t i;
	int r;

	for (i = 0; i < ndealers; i++)
		terms[i] = (struct curve_term){ &scalar_one,
		    commitments[i] + key * terms_of(run) * LARCH_POINT_LEN };
	if ((r = curve_sum(sum, terms, ndealers)) == 0 &&
	    memcmp(sum, s->keys[key].point, sizeof(sum)) != 0)
		r = LARCH_E_PROOF;
	return powopen_check(run, r, RUN_BAD_SUM, RUN_NOBODY);
}

static int
receive(struct reshare *s, struct run *run, struct run_turn *t)
{
	const u_char *commitments[RUN_MAX_DEALERS];
	uint32_t i, n = 0;

	larch_derive(run->transcript, sizeof(run->transcript),
	    "larch-v2 dealing", run->id, sizeof(run->id), sshbuf_ptr(t->opened),
	    sshbuf_len(t->opened));
	for (i = 0; i < s->count; i++)
		explicit_bzero(s->keys[i].share, sizeof(s->keys[i].share));
	RUN_FOREACH(i, run_writers(&run->description, t->round)) {
		if (take_dealer(s, run, t, i, &commitments[n++]) != 0)
			return -1;
	}
	for (i = 0; i < s->count; i++) {
		if (check_sum(s, run, i, commitments, n) != 0)
			return -1;
	}
	return 0;
}

int
reshare_step(void *state, struct run *run, struct run_turn *t)
{
	if (t->round != 0)
		return receive(state, run, t);
	if (run_writers(&run->description, 1) & RUN_BIT(run->self))
		return deal(state, run, t);
	return 0;
}

/* SPDX-License-Identifier: ISC */
/*
 * Plays whole runs with the seeds, shares and polynomials marked undefined, so
 * that Valgrind reports any branch or address that depends on one. The point
 * multiplications are OpenSSL's, and are left out.
 */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>
#include <valgrind/memcheck.h>

#include "test_helper.h"

#include "sshbuf.h"

#include "larch/math/curve-many.h"
#include "regress/unittests/threshold/play.h"

#define COUNT		2
#define PUBLIC(p, len)	((void)VALGRIND_MAKE_MEM_DEFINED((p), (len)))
#define SECRET(p, len)	((void)VALGRIND_MAKE_MEM_UNDEFINED((p), (len)))

__typeof__(curve_mul_each) __real_curve_mul_each, __wrap_curve_mul_each;
__typeof__(curve_sum) __real_curve_sum, __wrap_curve_sum;
__typeof__(sodium_memcmp) __real_sodium_memcmp, __wrap_sodium_memcmp;

static struct play play;
static int drawing_secrets;

int
__wrap_curve_mul_each(u_char *points, const struct scalar *k, size_t n)
{
	struct scalar copy[COUNT + 1];

	ASSERT_SIZE_T_LE(n, COUNT + 1);
	memcpy(copy, k, n * sizeof(*k));
	PUBLIC(copy, sizeof(copy));
	return __real_curve_mul_each(points, copy, n);
}

int
__wrap_curve_sum(u_char out[LARCH_POINT_LEN], const struct curve_term *terms,
    size_t n)
{
	struct curve_term copy[COUNT + 1];
	struct scalar k[COUNT + 1];
	size_t i;

	ASSERT_SIZE_T_LE(n, COUNT + 1);
	for (i = 0; i < n; i++) {
		k[i] = *terms[i].scalar;
		copy[i] = (struct curve_term){ &k[i], terms[i].point };
	}
	PUBLIC(k, sizeof(k));
	return __real_curve_sum(out, copy, n);
}

/* Whether two hashes match is public. */
int
__wrap_sodium_memcmp(const void * const a, const void * const b, size_t len)
{
	int r = __real_sodium_memcmp(a, b, len);

	PUBLIC(&r, sizeof(r));
	return r;
}

static void
random_bytes(void * const p, const size_t len)
{
	randombytes_sysrandom_implementation.buf(p, len);
	if (drawing_secrets)
		SECRET(p, len);
}

static void
publish(struct actor *a, struct run_output *out)
{
	struct sshbuf *b;
	uint32_t i;

	for (i = 0; i < out->mail.count; i++) {
		b = out->mail.letters[i].sealed;
		PUBLIC(sshbuf_ptr(b), sshbuf_len(b));
	}
	PUBLIC(sshbuf_ptr(out->part), sshbuf_len(out->part));
}

/*
 * Each log's own seeds and polynomials come from the random source. Only the
 * first log draws seeds for all its quorums, so its results are the ones seen.
 */
static void
play_secretly(void)
{
	play.on_output = publish;
	drawing_secrets = 1;
	ASSERT_INT_EQ(play_all(&play), 0);
	drawing_secrets = 0;
}

/* Also proves that the secrets reached the result, so they were tracked. */
static void
assert_secret(const void *p)
{
	u_char undefined = 0;

	ASSERT_U_INT_EQ(VALGRIND_GET_VBITS(p, &undefined, 1), 1);
	ASSERT_U8_NE(undefined, 0);
	ASSERT_U_INT_EQ(VALGRIND_COUNT_ERRORS, 0);
}

void
tests(void)
{
	static randombytes_implementation source;
	struct scalar kappa, sigma;
	u_char r0[LARCH_POINT_LEN];
	struct sharing key;

	source = randombytes_sysrandom_implementation;
	source.buf = random_bytes;
	ASSERT_INT_EQ(randombytes_set_implementation(&source), 0);
	ASSERT_INT_GE(sodium_init(), 0);
	play_share(&key, "012");
	SECRET(key.shares, sizeof(key.shares));

	TEST_START("key generation");
	play_keygen(&play, "012");
	play_secretly();
	assert_secret(((struct keygen *)play.actors[0].state)->share);
	play_clear(&play);
	TEST_DONE();

	TEST_START("presigning");
	play_presign(&play, &key, 0x03, COUNT);
	play_secretly();
	presign_get(play.actors[0].state, 1, r0, &kappa, &sigma);
	assert_secret(&kappa);
	assert_secret(&sigma);
	play_clear(&play);
	TEST_DONE();

	TEST_START("dealing");
	play_deal(&play, &key, 1, 0x03, "034");
	play_secretly();
	assert_secret(((struct reshare *)play.actors[0].state)->keys[0].share);
	play_clear(&play);
	TEST_DONE();
}

void
benchmarks(void)
{
}

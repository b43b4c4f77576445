/* SPDX-License-Identifier: ISC */
/* Marks secrets as undefined, for Valgrind to follow. */

#ifndef REGRESS_UNITTESTS_CT_LIVE_SECRET_H
#define REGRESS_UNITTESTS_CT_LIVE_SECRET_H

#include <sodium.h>
#include <valgrind/memcheck.h>

#include "test_helper.h"

#define SECRET(x)	((void)VALGRIND_MAKE_MEM_UNDEFINED(&(x), sizeof(x)))
#define PUBLIC(x)	((void)VALGRIND_MAKE_MEM_DEFINED(&(x), sizeof(x)))

static inline void
secret_bytes(void * const p, const size_t len)
{
	randombytes_sysrandom_implementation.buf(p, len);
	(void)VALGRIND_MAKE_MEM_UNDEFINED(p, len);
}

/* From now on, all of libsodium's random bytes are secrets. */
static inline void
secret_randomness(void)
{
	static randombytes_implementation source;

	source = randombytes_sysrandom_implementation;
	source.buf = secret_bytes;
	ASSERT_INT_EQ(randombytes_set_implementation(&source), 0);
}

/* Also proves that the secrets reached the result, so they were tracked. */
static inline void
assert_secret(const void *p)
{
	u_char undefined = 0;

	ASSERT_U_INT_EQ(VALGRIND_GET_VBITS(p, &undefined, 1), 1);
	ASSERT_U8_NE(undefined, 0);
	ASSERT_U_INT_EQ(VALGRIND_COUNT_ERRORS, 0);
}

#endif /* REGRESS_UNITTESTS_CT_LIVE_SECRET_H */

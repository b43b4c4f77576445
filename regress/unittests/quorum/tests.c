/* SPDX-License-Identifier: ISC */
/*
 * The arithmetic of signing with a quorum. The rules that need a database are
 * tested in regress/unittests/larchd. With $WRITE_VECTORS set, a new signature
 * replaces the vectors.
 */

#include "includes.h"

#include "regress/unittests/quorum/round.h"

void
tests(void)
{
	round_setup();
	test_rules();
	test_nonce();
	test_ahead();
	test_vectors();
}

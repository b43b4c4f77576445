/* SPDX-License-Identifier: ISC */
/* Runs among several logs: their engine, their mathematics and the carrier. */

#include "includes.h"

#include <sodium.h>

#include "regress/unittests/threshold/tests.h"

struct play play;
struct sharing keys[PLAY_KEYS];

void
begin(enum script script)
{
	static const struct {
		const char *from, *to;
		uint32_t quorum;
	} scripts[NSCRIPTS] = {
		[KEYGEN_3] = { "0", "012", 0 },
		[KEYGEN_5] = { "0", "01234", 0 },
		[PRESIGN_3] = { "012", NULL, 0x05 },
		[PRESIGN_5] = { "01234", NULL, 0x1a },
		[DEAL_1_3] = { "0", "102", 0x01 },
		[DEAL_3_5] = { "012", "34256", 0x05 },
		[DEAL_5_1] = { "01234", "7", 0x16 },
	};
	size_t i;

	play_clear(&play);
	for (i = 0; i < PLAY_KEYS; i++)
		play_share(&keys[i], scripts[script].from);
	if (scripts[script].quorum == 0)
		play_keygen(&play, scripts[script].to);
	else if (scripts[script].to == NULL)
		play_presign(&play, keys, scripts[script].quorum, BATCH);
	else
		play_deal(&play, keys, PLAY_KEYS, scripts[script].quorum,
		    scripts[script].to);
}

void
refused(uint32_t party, uint32_t round, enum run_fault_kind kind,
    uint32_t blamed)
{
	const struct run *run = &play.actors[party].run;

	ASSERT_STRING_EQ(run_fault_reason(run->fault.kind),
	    run_fault_reason(kind));
	ASSERT_U32_EQ(run->fault.round, round);
	ASSERT_U32_EQ(run->fault.party, blamed);
	ASSERT_INT_EQ(run->done, 0);
}

void
add_to(struct sshbuf *b, size_t index, const struct scalar *error)
{
	u_char *p = sshbuf_mutable_ptr(b) + index * LARCH_SCALAR_LEN;
	struct scalar value;

	ASSERT_SIZE_T_GE(sshbuf_len(b), (index + 1) * LARCH_SCALAR_LEN);
	scalar_load(&value, p);
	scalar_add(&value, &value, error);
	scalar_store(p, &value);
}

void
tests(void)
{
	ASSERT_INT_GE(sodium_init(), 0);
	test_math();
	test_honest();
	test_letters();
	test_lies();
	test_carrier();
	play_clear(&play);
}

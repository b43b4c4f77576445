/* SPDX-License-Identifier: ISC */

#ifndef REGRESS_THRESHOLD_TESTS_H
#define REGRESS_THRESHOLD_TESTS_H

#include "test_helper.h"

#include "sshbuf.h"

#include "regress/unittests/threshold/play.h"

#define BATCH	2

/* The runs that the tests of cheating go through. */
enum script {
	KEYGEN_3, KEYGEN_5, PRESIGN_3, PRESIGN_5, DEAL_1_3, DEAL_3_5, DEAL_5_1,
	NSCRIPTS
};

extern struct play play;
extern struct sharing keys[PLAY_KEYS];

/* Clears the last run, and begins this one with new keys. */
void	begin(enum script);

/* The party must have refused this round's step, for this reason. */
void	refused(uint32_t party, uint32_t round, enum run_fault_kind,
	    uint32_t blamed);

/* Adds to the scalar at this index of the buffer. */
void	add_to(struct sshbuf *, size_t index, const struct scalar *);

void	test_math(void);
void	test_honest(void);
void	test_letters(void);
void	test_lies(void);
void	test_carrier(void);

#endif /* REGRESS_THRESHOLD_TESTS_H */

/* SPDX-License-Identifier: ISC */
/* The modes of the formats target that formats-larch.c has. */

#ifndef REGRESS_FUZZ_FORMATS_H
#define REGRESS_FUZZ_FORMATS_H

#include "regress/fuzz/fuzz.h"

typedef int run_fn(struct sshbuf *);
typedef void seed_fn(void);

run_fn	run_state, run_handle, run_code, run_armored, run_key_list, run_journal,
	    run_since, run_note;
seed_fn	seed_state, seed_handle, seed_code, seed_armored, seed_key_list,
	    seed_journal, seed_since, seed_note;

/* formats-legacy.c */
run_fn	run_piece, run_excused;
seed_fn	seed_piece, seed_excused;

/* formats-ledger.c */
run_fn	run_ledger, run_report;
seed_fn	seed_ledger, seed_report;

/* formats-relay.c */
run_fn	run_relay_message, run_relay_lie;
seed_fn	seed_relay_message, seed_relay_lie;

/* formats-quorum.c */
run_fn	run_quorum_message, run_quorum_nonce;
seed_fn	seed_quorum_message, seed_quorum_nonce;

void	seed_file(const char *path);
void	seed_text(const char *);

#endif /* REGRESS_FUZZ_FORMATS_H */

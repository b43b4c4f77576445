/* SPDX-License-Identifier: ISC */
/*
 * One log's side of a run. The engine agrees keys with the other logs, seals
 * and opens the letters, keeps the rounds in order, and ends by comparing a
 * transcript. A protocol of larch/threshold says what the letters hold.
 *
 * The carrier is trusted for nothing, and nor are t of the logs. Any of them
 * can end a run. The first fault is final: every later step is refused.
 *
 * Use a protocol's result only once "done" is set. Other logs may still have
 * missed the end, so a result counts only when the carrier has it from all.
 */

#ifndef LARCH_RELAY_RUN_H
#define LARCH_RELAY_RUN_H

#include "larch/relay/letter.h"

/* What the carrier brings for a step. */
struct run_input {
	uint32_t round;
	uint32_t nhellos;		/* one for each party in step 0, or 0 */
	struct run_hello hellos[RUN_MAX_PARTIES];
	struct run_mail mail;
	struct sshbuf *opened;		/* from the last step's parts */
};

/* What it takes away. */
struct run_output {
	struct run_mail mail;
	struct sshbuf *part;		/* this log's, of values to be opened */
};

/* A step as a protocol sees it. A party also has a letter to itself. */
struct run_turn {
	uint32_t round;
	struct sshbuf *in[RUN_MAX_PARTIES], *out[RUN_MAX_PARTIES];
	struct sshbuf *opened;		/* it must consume all of this */
	struct sshbuf *part;
};

struct run;

/*
 * A protocol takes every step but the last. In its own last step it writes no
 * letter, and sets the run's transcript. It returns 0, or what run_blame() does
 * for the run's fault.
 */
typedef int run_protocol(void *state, struct run *, struct run_turn *);

/* It holds secrets. */
struct run {
	struct run_description description;
	uint32_t self;
	struct run_hello hello;
	u_char id[LARCH_HASH_LEN];		/* known from step 0 on */
	u_char transcript[LARCH_HASH_LEN];
	struct run_fault fault;
	int done;

	/* Private. */
	run_protocol *protocol;
	void *state;
	uint32_t round;
	u_char secret[RUN_KEY_LEN], pair[RUN_MAX_PARTIES][RUN_KEY_LEN];
	struct sshbuf *own;
};

/*
 * Makes the hello. The protocol's state stays the caller's. Returns -1 if the
 * description is not valid or does not name this log.
 */
int	run_begin(struct run *, const struct run_description *,
	    const struct larch_key *identity, run_protocol *, void *state)
	    __attribute__((warn_unused_result));

/* Returns 0, or -1 with the run's fault set and the output empty. */
int	run_step(struct run *, const struct run_input *, struct run_output *)
	    __attribute__((warn_unused_result));

/* After step 0: a secret that only this log and that party have. */
void	run_pair_secret(u_char [LARCH_SEED_LEN], const struct run *,
	    uint32_t party, const char *label);

/* Wipes the run, which may be all zero. */
void	run_clear(struct run *);
void	run_output_clear(struct run_output *);

/*
 * These three are for protocols, and fail as a protocol does. The first reads a
 * party's whole letter, which must have exactly this length.
 */
int	run_read(struct run *, struct run_turn *, uint32_t from, void *, size_t)
	    __attribute__((warn_unused_result));

/* Appends to a letter or to the part. */
int	run_write(struct run *, struct sshbuf *, const void *, size_t)
	    __attribute__((warn_unused_result));

/* Appends to the letter for each log of the epoch. */
int	run_write_all(struct run *, struct run_turn *, const void *, size_t)
	    __attribute__((warn_unused_result));

#endif /* LARCH_RELAY_RUN_H */

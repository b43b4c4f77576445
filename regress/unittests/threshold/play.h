/* SPDX-License-Identifier: ISC */
/*
 * A whole run in one thread, with no store and no network. Its hooks let a log
 * or the carrier cheat. The fuzzer uses it too.
 */

#ifndef REGRESS_THRESHOLD_PLAY_H
#define REGRESS_THRESHOLD_PLAY_H

#include "larch/threshold/courier.h"
#include "larch/threshold/keygen.h"
#include "larch/threshold/presign.h"
#include "larch/threshold/reshare.h"

#define PLAY_KEYS	2	/* that a dealing moves */

/* A key shared among the logs with these characters, in this order. */
struct sharing {
	const char *logs;	/* such as "012" */
	u_char point[LARCH_POINT_LEN];
	u_char shares[LARCH_MAX_LOGS][LARCH_SCALAR_LEN];
};

struct actor {
	struct play *play;
	char name;
	struct larch_key identity;
	struct run run;
	run_protocol *protocol;
	void *state;
};

struct play {
	struct courier courier;
	struct actor actors[RUN_MAX_PARTIES];
	uint32_t failed, done;		/* masks of parties */

	/* Each may be NULL. This one runs before a log's letters are sealed. */
	void	(*on_turn)(struct actor *, struct run_turn *);
	/* The input is a copy, whose buffers are freed afterwards. */
	void	(*on_input)(struct actor *, struct run_input *);
	void	(*on_output)(struct actor *, struct run_output *);

	/* It takes the steps of the log "u", as run_step() would. */
	int	(*remote)(const struct run_input *, struct run_output *);
};

/* For a test with a real log: its identity, and what the next run is about. */
extern const struct larch_key *play_remote;
extern u_char play_device[LARCH_ID_LEN], play_epoch[LARCH_HASH_LEN];

/* The identity of the log with this character. */
void	play_identity(struct larch_key *, char log);

/* Shares a random key. */
void	play_share(struct sharing *, const char *logs);

/* These begin a run at every party. Set the hooks afterwards. */
void	play_keygen(struct play *, const char *logs);
void	play_presign(struct play *, const struct sharing *, uint32_t quorum,
	    uint32_t count);
void	play_deal(struct play *, const struct sharing *keys, uint32_t nkeys,
	    uint32_t dealers, const char *logs);

/* One step at every party. Returns -1 if one of them or the courier refused. */
int	play_step(struct play *);

/* All steps up to but not including this one, or to the end. */
int	play_until(struct play *, uint32_t round);
int	play_all(struct play *);

void	play_clear(struct play *);

/* A new buffer with the same bytes, or an empty one for NULL. */
struct sshbuf *play_copy(const struct sshbuf *);

#endif /* REGRESS_THRESHOLD_PLAY_H */

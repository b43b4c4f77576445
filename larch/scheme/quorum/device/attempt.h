/* SPDX-License-Identifier: ISC */
/*
 * One try at a signature, with one quorum and one presignature. The steps are
 *
 *	quorum_part_prepare()	for each log, side by side with
 *	quorum_part_fetch()	which asks it for the nonce
 *	quorum_part_check()	for each log
 *	quorum_attempt_claim()	makes the record and the queries
 *	quorum_part_sign()	for each log
 *	quorum_attempt_finish()
 *
 * The parts of an attempt, and attempts themselves, share nothing that changes,
 * so each may run in a thread of its own. None changes the device's links. A
 * function that returns a fault has put it into the notice of its part's line.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_ATTEMPT_H
#define LARCH_SCHEME_QUORUM_DEVICE_ATTEMPT_H

#include "larch/device/login.h"
#include "larch/scheme/quorum/device/health.h"
#include "larch/scheme/quorum/device/query.h"

/* What all the attempts of a login work from. It holds y, so wipe it. */
struct quorum_task {
	const struct larch_login *login;
	struct live_signer signer;
	struct larch_archive archive;
	struct scalar y;
	uint32_t ready;		/* the logs whose set-up is here */
	struct live_public setups[LARCH_MAX_LOGS];
};

/* A connection of its own to a link's log. It points into itself. */
struct quorum_line {
	struct larch_client client;
	struct larch_tls_keys pins;
	struct larch_notice notice;
};

struct quorum_part {
	struct quorum_attempt *attempt;
	uint32_t position;
	struct quorum_line line;
	struct larch_reply reply;	/* a refusal, the nonce or the answer */
	struct quorum_tables *tables;
	struct quorum_leg leg;
	struct larch_request request;
};

struct quorum_attempt {
	const struct quorum_task *task;
	uint32_t quorum;
	struct quorum_place place;
	struct live_pending pending;
	struct larch_record record;
	uint32_t nparts;
	struct quorum_part parts[];
};

void	quorum_line_open(struct quorum_line *, const struct larch_link *,
	    const struct larch_cancel *, int64_t deadline);

/* Closes it. The link gets its newer head, and its connection if "keep". */
void	quorum_line_close(struct quorum_line *, struct larch_link *, int keep);

/* The caller opens and closes each part's line. NULL if out of memory. */
struct quorum_attempt *quorum_attempt_new(const struct quorum_task *,
	    uint32_t quorum, const struct quorum_place *);
void	quorum_attempt_free(struct quorum_attempt *);

/* Reads a set-up's tables from the link's cache, or makes and stores them. */
void	quorum_tables_get(struct quorum_tables *, const struct live_public *,
	    const struct larch_link *);

void	quorum_part_prepare(struct quorum_part *);
enum quorum_fault quorum_part_fetch(struct quorum_part *);
enum quorum_fault quorum_part_check(struct quorum_part *);
enum quorum_fault quorum_part_sign(struct quorum_part *);

/* Returns 1 if all the logs sent the same R0. Otherwise do not go on. */
int	quorum_attempt_agrees(const struct quorum_attempt *);

/* Notes the record in the journal too. Returns 0, or -1 with the notice. */
int	quorum_attempt_claim(struct quorum_attempt *, struct larch_notice *);

/* Returns 0, or -1 if the answers give no valid signature. */
int	quorum_attempt_finish(const struct quorum_attempt *,
	    struct larch_signature *);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_ATTEMPT_H */

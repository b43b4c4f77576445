/* SPDX-License-Identifier: ISC */
/* A log without sockets, with a clock that the tests set. */

#ifndef REGRESS_LARCHD_COMMON_H
#define REGRESS_LARCHD_COMMON_H

#include "test_helper.h"

#include "larch/log/service/service.h"
#include "larch/scheme/dealt/log/store.h"

#define HOUR	UINT64_C(3600)

#define IS(outcome, expected)	ASSERT_INT_EQ((outcome), LARCH_##expected)

/* For rows(): a device counts while it has x, or A and X for live signing. */
#define ARMED	"(SELECT number AS device FROM devices " \
		"WHERE length(share) + length(live) > 0) AS s"

/* A device or an owner. */
struct party {
	struct larch_key key;
	u_char id[LARCH_ID_LEN];
	u_char token[LARCH_TOKEN_LEN];
	u_char archive_key[LARCH_ARCHIVE_KEY_LEN];
	struct larch_archive_public archive;
	u_char share[LARCH_POINT_LEN];		/* X, once it has enrolled */
	struct larch_key once;			/* of an owner's invitation */
	int invited, is_owner;
};

extern struct store store, second;	/* two connections to one database */
extern struct service service;
extern struct larch_reply reply;	/* to the last ask() */
extern uint64_t now;

void	new_party(struct party *);
void	new_owner(struct party *);

/* Returns the outcome. "about" is the device that an owner means. */
int	ask(const struct party *, struct larch_request *);
int	ask_about(const struct party *, enum larch_route,
	    const struct party *about);

/* This makes the device. Without an owner, the operator invites it. */
int	invite(struct party *device, const struct party *by_owner);
int	enroll(struct party *device);
int	confirm(const struct party *device, const struct party *owner);

int	begin_batch(const struct party *, uint32_t first, uint32_t count);
int	send_chunk(const struct party *, uint32_t first, uint32_t count);
int	sign(const struct party *, uint32_t index);

/* A new device with "count" presignatures, and a new account unless "join". */
void	set_up(struct party *device, struct party *owner, int join,
	    uint32_t count);
/* The same as version 1 left it, with no list and no presignature. */
void	set_up_old(struct party *device, struct party *owner, int join);

/* Changes the database behind the log's back. */
void	tamper(const char *sql, const struct db_value *args);

/* Fails if the query has no rows, or one has these 32 bytes. */
void	absent(const char *sql, const void *secret);

/* Gives one of a service's buckets a single token, which never returns. */
void	starve(struct rate **);

uint64_t rows(const char *table, const struct party *device);

void	test_change(void);
void	test_documents(void);
void	test_enroll(void);
void	test_introduce(void);
void	test_legacy(void);
void	test_live_setup(void);
void	test_live_sign(void);
void	test_quorum_sign(void);
void	test_locked(void);
void	test_forced(void);
void	test_restore(void);
void	test_runs(void);
void	test_replace(void);
void	test_several(void);
void	test_store(void);
void	test_sqlite(void);
void	test_service(void);
void	test_watch(void);

#endif /* REGRESS_LARCHD_COMMON_H */

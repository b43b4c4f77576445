/* SPDX-License-Identifier: ISC */
/*
 * One account's ledger, with the keys of its owners and of six logs. The logs
 * are called A to F, and a list of them is a string such as "ABC". They share
 * the ledger, and each has its own holdings.
 */

#ifndef EPOCHS_WORLD_H
#define EPOCHS_WORLD_H

#include <stdlib.h>
#include <string.h>

#include "test_helper.h"

#include "sshbuf.h"

#include "larch/owner/standing.h"

#define COUNT(a)		(sizeof(a) / sizeof(*(a)))
#define ASSERT_SAME(a, b)	ASSERT_MEM_EQ(&(a), &(b), sizeof(a))
#define TAKEN(fault)		ASSERT_STRING_EQ((fault), "")
#define DENIED(fault, part)	ASSERT_STRING_EQ(containing(fault, part), part)
#define STATE(log, e, state) \
	ASSERT_INT_EQ(larch_epoch_state(at(log), (e)), LARCH_EPOCH_##state)

extern struct larch_key owner, heir, stranger;
extern struct larch_ledger ledger;
extern struct larch_document d;		/* the one being drafted */
extern struct sshbuf *bytes;		/* the last one that was signed */
extern const u_char laptop[LARCH_ID_LEN], desktop[LARCH_ID_LEN];

const struct larch_key *key_of_log(int log);
const u_char *id_of(int log);
struct larch_logs logs_of(const char *);
struct larch_keeper *at(int log);

/* Gives the log its shares. */
struct larch_holding *hold(int log, const struct larch_epoch *);

/* Forgets the account, and every log's holdings and lock. */
void	forget(void);

/* These fill in "d". A first list has the laptop and the desktop. */
void	draft_first(const char *logs);
void	draft_list(const struct larch_epoch *source, const char *logs);
void	draft_switch(const struct larch_epoch *);
void	draft_statement(const struct larch_epoch *, enum larch_document_type,
	    const u_char *device);
void	draft_receipts(const struct larch_epoch *, const char *logs);
void	draft_close(const struct larch_epoch *);

/* These add to the list or the CLOSE in "d". */
void	drop(const struct larch_epoch *);
void	answer(int log, const struct larch_epoch *gone);

/*
 * These sign "d" with its epoch's key. A list is also signed by the key that
 * name_key() last gave since it was drafted, or else by the same one again.
 * The last two return "" or the fault.
 */
void	name_key(const struct larch_key *);
void	sign(void);
const char *add(void);
const char *judge(int log, enum larch_bearer);

/* Whole steps, which must succeed. */
struct larch_epoch *found(const char *logs);
struct larch_epoch *add_list(void);
struct larch_epoch *list_out(const struct larch_epoch *, const char *logs);
void	deal(const struct larch_epoch *);
void	switch_to(const struct larch_epoch *);
struct larch_epoch *move(const struct larch_epoch *, const char *logs,
	    const struct larch_key *);
void	say(const struct larch_epoch *, enum larch_document_type,
	    const u_char *device);

/* The part if the text has it, and otherwise the text. */
const char *containing(const char *text, const char *part);

void	carry_tests(void);
void	code_tests(void);
void	cut_tests(void);
void	history_tests(void);
void	keeper_tests(void);
void	standing_tests(void);
void	statement_tests(void);
void	succession_tests(void);
void	vector_tests(void);

#endif /* EPOCHS_WORLD_H */

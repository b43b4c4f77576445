/* SPDX-License-Identifier: ISC */
/*
 * A stage for surveys and sessions. The logs are called A to I, and a list of
 * them is a string such as "ABC". Each has a ledger of its own and follows the
 * rules of owner/change.h, but stands in the place of the client's network
 * calls. So a test can put any document anywhere, and time is only counted.
 */

#ifndef SURVEY_STAGE_H
#define SURVEY_STAGE_H

#include <stdlib.h>
#include <string.h>

#include "test_helper.h"

#include "larch/device/completion.h"
#include "larch/device/order.h"

#define NLOGS		9
#define MAX_HOLDINGS	8

#define SAID(part)	ASSERT_STRING_EQ(containing(notice.text, part), part)
#define UNSAID(part)	ASSERT_PTR_EQ(strstr(notice.text, part), NULL)
#define ASSERT_EPOCH(a, b) \
	ASSERT_MEM_EQ((a)->list->id, (b)->list->id, LARCH_HASH_LEN)

enum conduct {
	HONEST,
	DOWN,
	HUNG,		/* it uses up all the time that it is given */
	DRIPPING,	/* it sends pages of rubbish, each after a second */
	DEAF,		/* it answers any key, and only pretends to take */
	REFUSING,	/* it refuses every key */
	IMPOSTOR	/* another log signs its absences */
};

struct stage_log {
	struct larch_key key;
	struct larch_log log;
	enum conduct conduct;

	struct larch_ledger ledger;
	struct larch_holding holdings[MAX_HOLDINGS];
	struct larch_keeper keeper;
	int has_account;
	u_char owner[LARCH_ID_LEN];

	uint64_t records, last_used;	/* what it says of each device */

	u_int requests;
	/* If set, it runs before each request is answered. */
	void (*hook)(struct stage_log *);
};

/* logs.c */

struct stage_log *at(int name);
struct larch_logs logs_of(const char *names);
void	logs_reset(void);
void	behave(const char *names, enum conduct);

/* Opens an empty account for this key, unless the log has one. */
void	introduce(const char *names, const struct larch_key *);

/* Puts a document into these logs' ledgers, whatever their rules say. */
void	give(const char *names, const struct larch_document *);
int	holds(int name, const struct larch_document *);

/* account.c */

enum { OLD, NEW, THIRD, STRANGER, NCODES };

extern struct larch_ledger book;	/* all that a test has signed */
extern struct larch_owner owners[NCODES];
extern struct larch_session session;
extern struct larch_device device;	/* the laptop */
extern struct larch_notice notice;
extern const u_char laptop[LARCH_ID_LEN], desktop[LARCH_ID_LEN];

/* Forgets everything, and founds an account on these logs with the old code. */
const struct larch_epoch *found(const char *names);

/* Signs a first list with any code's key, into a ledger of its own. */
const struct larch_document *first_list(struct larch_ledger *,
	    const char *names, int code);

/* These sign with the epochs' keys, and give nothing to any log. */
const struct larch_epoch *list_out(const struct larch_epoch *,
	    const char *names, int code);
const struct larch_document *switch_to(const struct larch_epoch *);
const struct larch_document *receipts(const struct larch_epoch *,
	    const char *names);
const struct larch_document *state(const struct larch_epoch *,
	    struct larch_document);
const struct larch_document *revocation(const struct larch_epoch *);

enum parting { WRITE_OFF, LEGACY };
const struct larch_document *departure(const struct larch_epoch *, int name,
	    uint32_t through, enum parting);

/* The same for a document that needs other keys. */
const struct larch_document *write_down(struct larch_ledger *,
	    struct larch_document *, const struct larch_key *,
	    const struct larch_key *);

/* Gives the epoch's lineage, as the book has it now, to these logs. */
void	teach(const char *names, const struct larch_epoch *);

/* The source's logs and the new ones get the list, and the new ones shares. */
const struct larch_epoch *deal(const struct larch_epoch *, const char *names,
	    int code);

/* Closes any session, empties the notice, and opens one with such a code. */
int	open_with(int code, const char *names, struct larch_device *);

/* Makes the laptop's folder, with papers that pin this epoch. */
void	enrol(const struct larch_epoch *);

/* The part if the text has it, and otherwise the text. */
const char *containing(const char *text, const char *part);

void	completion_tests(void);
void	lie_tests(void);
void	paper_tests(void);
void	recovery_tests(void);
void	audit_tests(void);

#endif /* SURVEY_STAGE_H */

/* SPDX-License-Identifier: ISC */
/*
 * Everything that the log keeps; docs/larchd.md gives the schema. Functions
 * return 0 or an error from db.h. Unless it says otherwise, one that writes
 * belongs between store_begin() and store_end().
 */

#ifndef LARCH_LOG_STORE_STORE_H
#define LARCH_LOG_STORE_STORE_H

#include "larch/log/store/db.h"
#include "larch/log/store/keyring.h"
#include "larch/log/store/mark.h"
#include "larch/owner/message.h"

struct store {
	struct db *db;
	const struct keyring *keyring;
	struct mark *mark;	/* NULL if commits leave no mark */
	u_int lane;		/* of the mark, for this handle's commits */
	int may_retire;		/* if behind the mark; otherwise fail */
};

/* In bytes. A label is the operator's name for an account: see label.h. */
#define STORE_MAX_LABEL		128

struct account_row {
	uint64_t number, created, suspended;
	u_char owner[LARCH_ID_LEN];	/* the highest epoch's active key */
	uint64_t introduced;		/* it began at other logs */
	uint64_t idle;			/* no epoch serves here */
	uint64_t changing;		/* a list waits for its switch */
	uint64_t locked;		/* restored, and not opened since */
	uint64_t restored;		/* when, or 0 for never */
	u_char restore[LARCH_RESTORE_NONCE_LEN];	/* zero until drawn */
	u_char confirmed[LARCH_ID_LEN];	/* by the operator, since then */
	char label[STORE_MAX_LABEL + 1];
	uint64_t labelled;		/* when it was changed, or 0 */
};

struct account_summary {
	struct account_row account;
	uint64_t devices, records, last_used;
};

struct device {
	uint64_t number, account;	/* the account is 0 while unknown */
	struct larch_device_info info;	/* without "pending" */
	u_char last_request[LARCH_HASH_LEN];
	u_char signer[LARCH_ID_LEN];	/* the id of its own key */
	int armed, live;		/* it has x; it may sign live */
};

#define DEVICE_SLOT(kind, d, index) \
	(&(struct keyring_slot){ (kind), (d)->info.id, LARCH_ID_LEN, (index) })

/* How long after its expiry an enrolment that began in time may go on. */
#define INVITATION_GRACE	3600

/*
 * How long an expired invitation stays. With several logs its device's share
 * stays as long, for a join that the other logs took while this one was away.
 */
#define INVITATION_KEPT		(24 * 60 * 60)

struct invitation {
	u_char token[LARCH_HASH_LEN];	/* hashed */
	uint64_t account;		/* 0 if it makes a new one */
	uint64_t expires;
	uint64_t device;		/* the one that is enrolling, or 0 */
	/* Of an owner's invitation: what the new device will have. */
	u_char id[LARCH_ID_LEN];
	struct larch_sealed_key key;
	/* Of an operator's invitation: what the new account will have. */
	char label[STORE_MAX_LABEL + 1];
};

/* store-schema.c */

enum store_condition {
	STORE_LIVE,
	STORE_ARRIVING,	/* the new end of a move that is not finished */
	STORE_LEFT,	/* the old end of a move */
	STORE_BLANK	/* tables that have yet to be given a log */
};

struct store_header {
	uint64_t version, condition;
	u_char log_id[LARCH_HASH_LEN];
	u_char move[16];		/* pairs ARRIVING with LEFT */
	/* Both are 0 until store_prepare() has brought the schema up. */
	uint64_t era;			/* rises with every store_retire() */
	uint64_t rolled_back;		/* when that was noticed, or 0 */
};

/* DB_NO_ROW if the database holds no log. */
int	store_header(struct store *, struct store_header *);
int	store_set_condition(struct store *, enum store_condition,
	    const u_char move[16]);

/*
 * Makes the tables, as STORE_BLANK, or brings them up to date, in its own
 * transaction. Refuses the database of another log or of a later version.
 */
int	store_prepare(struct store *);

/* store.c */

/* Another handle on the same log, for one thread. It ends with db_free(). */
void	store_clone(struct store *to, const struct store *from, int timeout);

/*
 * Changes to accounts, invitations and the set of devices are "structural" and
 * run one at a time. Any change to a device locks that device first.
 *
 * store_begin() first checks the database against the mark, and so may retire
 * the log: read again whatever was read before. Call store_end() whether or not
 * it succeeds. That commits if r is 0, raises the mark, and returns 0 only if
 * both are done. After any other result, release nothing: see db_end().
 */
int	store_begin(struct store *, int structural);
int	store_end(struct store *, int r);
/* Begins a structural transaction and ignores the mark. Never sign in it. */
int	store_begin_unchecked(struct store *);
/* Checks the database against the mark, in its own transaction. */
int	store_check(struct store *);

/*
 * A serving log calls this every second. It checks the database against the
 * mark, flushes the mark and finishes erasures. It also says whether the log
 * has gone back in time and its operator has not yet acknowledged that.
 */
int	store_upkeep(struct store *, int *rolled_back);

/*
 * Puts the log in the state that follows a restore, and raises the alarm in
 * every larchd's health check. "era" is that of the header at the time when
 * the evidence was judged. If the log has been retired since, nothing changes.
 * The new era is above "reached", which the evidence shows the log once had. It
 * runs its own transaction, which may be long, so call it outside any other.
 */
int	store_roll_back(struct store *, uint64_t era, uint64_t reached);
/* Ends that alarm. */
int	store_acknowledge(struct store *);

/* store-era.c */

/* Sets "behind" if the database lacks a commit that was marked. */
int	store_behind(struct store *, const uint64_t marked[MARK_LANES],
	    int *behind, uint64_t *era);
/* Counts this transaction in its lane, and gives the lane's new height. */
int	store_count_commit(struct store *, uint64_t *height);
/* Starts an era above every height in the database and in the mark. */
int	store_new_era(struct store *);
int	store_era(struct store *, uint64_t *era);
/* For a copy, which takes its era from the original. */
int	store_set_era(struct store *, uint64_t era);

/* store-tls.c: each function runs its own transaction. */

int	store_tls_announce(struct store *, const u_char hash[LARCH_HASH_LEN],
	    uint64_t now);
int	store_tls_withdraw(struct store *, const u_char hash[LARCH_HASH_LEN]);
/* Adds those that the list lacks, while there is room. */
int	store_tls_keys(struct store *, uint64_t now, struct larch_tls_keys *);

/* store-account.c */

/* A number of 0 is replaced by the next free one. */
int	store_account_add(struct store *, struct account_row *);
/* By any of its active owner's keys. */
int	store_account_find(struct store *, const u_char owner[LARCH_ID_LEN],
	    struct account_row *);
int	store_account_get(struct store *, uint64_t number,
	    struct account_row *);
int	store_account_save(struct store *, const struct account_row *);
int	store_accounts_locked(struct store *, uint64_t *count);
/* The first account with a number above "after". */
int	store_account_next(struct store *, uint64_t after,
	    struct account_summary *);

/* Also clears away old invitations, and enrolments past their grace. */
int	store_invitation_add(struct store *, const struct invitation *,
	    uint64_t now);
/* The same for many, with one clearing. */
int	store_invitations_add(struct store *, const struct invitation *,
	    size_t count, uint64_t now);
/* All that the operator has issued, by expiry. The caller frees them. */
int	store_invitations_issued(struct store *, struct invitation **,
	    size_t *count);
int	store_invitation_find(struct store *,
	    const u_char token[LARCH_HASH_LEN], struct invitation *);
int	store_invitation_of(struct store *, const struct device *,
	    struct invitation *);
int	store_invitation_save(struct store *, const struct invitation *);
int	store_invitation_spend(struct store *, const struct invitation *);
/* Counts those that expire after "now" and no later than "until". */
int	store_invitations_count(struct store *, uint64_t account, uint64_t now,
	    uint64_t until, uint64_t *count);
/* Replaces the invitation with the account's next. Start from all zeros. */
int	store_invitation_next(struct store *, uint64_t account,
	    struct invitation *);
/* Deletes an invitation, and the device that is enrolling by it. */
int	store_invitation_cancel(struct store *, const struct invitation *);

/* store-label.c */

/* An account or an operator's invitation that goes by a label. */
struct label_holder {
	char label[STORE_MAX_LABEL + 1];
	uint64_t account;		/* 0 for an invitation */
};

/*
 * Lists the labels of all accounts, and of the invitations that can still make
 * one. They are in the order of strcasecmp(). The caller frees them.
 */
int	store_labels(struct store *, uint64_t now, struct label_holder **,
	    size_t *count);
/* Does nothing if the account's label was changed at "when" or later. */
int	store_label_set(struct store *, uint64_t account, const char *label,
	    uint64_t when);

/*
 * store-owner.c. The key in an account's row is active whatever these say, and
 * an account that has no list yet has no other.
 */

int	store_owner_note(struct store *, uint64_t account,
	    const u_char key[LARCH_ID_LEN], int active);
/* Marks every key of the account as one that it only used to have. */
int	store_owners_retire(struct store *, uint64_t account);
/* Returns 0 if any account has ever had this key here, and else DB_NO_ROW. */
int	store_owner_known(struct store *, const u_char key[LARCH_ID_LEN]);

/* store-device.c */

/* If x is NULL, the device has none. */
int	store_device_add(struct store *, struct device *,
	    const u_char x[LARCH_SCALAR_LEN]);
/* By the id of the key that signs its requests. */
int	store_device_find(struct store *, const u_char signer[LARCH_ID_LEN],
	    int lock, struct device *);
/* A confirmed device of this account, by its own id. */
int	store_device_of(struct store *, uint64_t account,
	    const u_char id[LARCH_ID_LEN], int lock, struct device *);
/* Any device that has this as its id or as its signer. */
int	store_device_named(struct store *, const u_char id[LARCH_ID_LEN],
	    struct device *);
/* Always writes, so that the commit waits for the disk. */
int	store_device_save(struct store *, const struct device *);
/* Opens x, which the caller wipes. DB_DAMAGED if it is erased or altered. */
int	store_device_share(struct store *, const struct device *,
	    u_char x[LARCH_SCALAR_LEN]);
/*
 * These erase x or put it in place, and erase all that the schemes hold. Save
 * the device before them, and not afterwards.
 */
int	store_device_disarm(struct store *, struct device *);
int	store_device_arm(struct store *, struct device *,
	    const u_char x[LARCH_SCALAR_LEN]);
/* Lifts the freeze that a restore put on an account's devices. */
int	store_devices_release(struct store *, uint64_t account);
/* For a device that never confirmed, and so has no record or name. */
int	store_device_delete(struct store *, uint64_t number);
/* Deletes every such device. */
int	store_drop_enrolling(struct store *);
/* The confirmed devices of an account, oldest first. The caller frees them. */
int	store_devices(struct store *, uint64_t account, struct device **,
	    uint32_t *count);

/* Stores the record that the device's chain has just counted. */
int	store_record_add(struct store *, const struct device *,
	    const struct larch_record *);
int	store_records(struct store *, const struct device *, uint64_t skip,
	    uint32_t max, struct larch_record *, uint32_t *count);

/* Returns 0 if the device has stored this name, and DB_NO_ROW if not. */
int	store_name_find(struct store *, const struct device *,
	    const struct larch_sealed_name *);
int	store_names_count(struct store *, const struct device *, uint64_t *);
int	store_name_add(struct store *, const struct device *,
	    const struct larch_sealed_name *, uint64_t seq);
int	store_names(struct store *, const struct device *, uint64_t skip,
	    uint32_t max, struct larch_sealed_name *, uint32_t *count);

/* store-entry.c: the same for entries. */

int	store_entry_find(struct store *, const struct device *,
	    const struct larch_sealed_entry *);
int	store_entries_count(struct store *, const struct device *, uint64_t *);
int	store_entry_add(struct store *, const struct device *,
	    const struct larch_sealed_entry *, uint64_t seq);
int	store_entries(struct store *, const struct device *, uint64_t skip,
	    uint32_t max, struct larch_sealed_entry *, uint32_t *count);

/* store-copy.c */

/* Fails unless store_copy() knows every table that the migrations make. */
int	store_check_tables(struct store *);
/* DB_NO_ROW if the log has no device and no document. */
int	store_in_use(struct store *);
/*
 * Replaces the contents of "to" with those of "from", which must be in a
 * transaction too. Presignatures are left behind unless "all" is set.
 */
int	store_copy(struct store *from, struct store *to, int all);
/* Copies one device's rows of a table whose first column is "device". */
int	store_copy_device_rows(struct store *from, struct store *to,
	    const char *table, uint64_t from_device, uint64_t to_device);
/* Deletes everything but the header. */
int	store_empty(struct store *);
/*
 * Makes a log that has gone back in time safe to serve: it locks every account
 * and holding, and no device signs until its owner acts. It starts a new era.
 */
int	store_retire(struct store *, uint64_t now);

#endif /* LARCH_LOG_STORE_STORE_H */

/* SPDX-License-Identifier: ISC */
/* The texts that people carry: invitations, recovery codes and watch codes. */

#ifndef LARCH_OWNER_CODE_H
#define LARCH_OWNER_CODE_H

#include "larch/owner/logs.h"

#define LARCH_SECRET_LEN	20
#define LARCH_MAX_CODE		4096	/* characters of one code, as typed */
#define LARCH_MAX_PASTE		(64 * 1024)	/* room for a whole mail */

enum larch_inviter {
	LARCH_INVITER_OPERATOR,		/* to found an account */
	LARCH_INVITER_OWNER,		/* to join one */
	LARCH_INVITER_OLD_OWNER		/* version 1, which enrolment refuses */
};

struct larch_invitation {
	struct larch_logs logs;		/* only an owner's can have several */
	enum larch_inviter inviter;
	u_char token[LARCH_TOKEN_LEN];	/* only an operator's has this */

	/* Only an owner's has these: see invitation.h. */
	u_char secret[LARCH_SECRET_LEN];
	u_char epoch[LARCH_HASH_LEN];
};

/*
 * To stay short, the text holds no id but the first log's. So unless that is
 * the only log, the ids in "logs" are zeros after parsing. Learn them from a
 * list that the owner's key signed.
 */
struct larch_recovery {
	u_char first_log[LARCH_HASH_LEN];	/* the owner's keys use it */
	u_char secret[LARCH_SECRET_LEN];
	struct larch_logs logs;
};

/* It opens every record of the account, so wipe it. See watch.h. */
struct larch_watch_code {
	u_char owner[LARCH_PUBLIC_LEN];		/* the owner's public key */
	u_char seed[LARCH_SEED_LEN];		/* of the watch key */
	u_char wrapping_secret[32];
	u_char voucher_key[LARCH_HASH_LEN];
	struct larch_logs logs;			/* with their ids */
};

/* Is the first log the only one? Such a code is written as version 1. */
int	larch_recovery_is_first(const struct larch_recovery *);

/* What the log stores in place of the token. */
void	larch_token_hash(const u_char token[LARCH_TOKEN_LEN],
	    u_char hash[LARCH_HASH_LEN]);

/* Derives up to 32 bytes from an owner's invitation, for the labelled use. */
void	larch_invitation_derive(u_char *, size_t, const char *label,
	    const struct larch_invitation *);

/*
 * The token to show to the log with this id, for any kind of invitation. An
 * owner's has one for each log, so that no log can spend it at another. The
 * caller wipes it.
 */
void	larch_invitation_token(u_char token[LARCH_TOKEN_LEN],
	    const struct larch_invitation *, const u_char log[LARCH_HASH_LEN]);

/* One line, without a newline. SSH_ERR_INVALID_ARGUMENT for bad logs. */
int	larch_invitation_format(const struct larch_invitation *, char **textp);
int	larch_recovery_format(const struct larch_recovery *, char **textp);
int	larch_watch_code_format(const struct larch_watch_code *, char **textp);

/*
 * These ignore spacing, dashes, quotes and case. They return
 * LARCH_E_OTHER_CODE for the other kind of code, SSH_ERR_INVALID_FORMAT
 * for text that is neither, LARCH_E_CHECKSUM for a typo and
 * LARCH_E_VERSION for a later version.
 */
int	larch_invitation_parse(const char *, struct larch_invitation *);
int	larch_recovery_parse(const char *, struct larch_recovery *);

/* The same, where the other kind is a recovery code. */
int	larch_watch_code_parse(const char *, struct larch_watch_code *);

/*
 * Reads one or more invitations from a text, however it is spaced or broken
 * over lines. It fails as larch_invitation_parse() does, or with
 * SSH_ERR_NO_BUFFER_SPACE for more than "max". After a failure the array is
 * wiped, and "count" says how many good invitations came before the fault.
 */
int	larch_invitations_parse(const char *, struct larch_invitation *,
	    u_int max, u_int *count);

#endif /* LARCH_OWNER_CODE_H */

/* SPDX-License-Identifier: ISC */
/* The two texts that people carry: invitations and recovery codes. */

#ifndef LARCH_OWNER_CODE_H
#define LARCH_OWNER_CODE_H

#include "larch/owner/logs.h"

#define LARCH_SECRET_LEN	20
#define LARCH_MAX_CODE		4096	/* characters, as typed */

enum larch_inviter {
	LARCH_INVITER_OPERATOR,		/* to found an account */
	LARCH_INVITER_OWNER,		/* to join one */
	LARCH_INVITER_OLD_OWNER		/* version 1, which enrolment refuses */
};

struct larch_invitation {
	struct larch_log log;
	enum larch_inviter inviter;
	u_char token[LARCH_TOKEN_LEN];	/* the operator's is random */

	/* Only an owner's has these: see invitation.h. */
	u_char secret[LARCH_SECRET_LEN];
	u_char epoch[LARCH_HASH_LEN];
};

struct larch_recovery {
	struct larch_log log;
	u_char secret[LARCH_SECRET_LEN];
};

/* What the log stores in place of the token. */
void	larch_token_hash(const u_char token[LARCH_TOKEN_LEN],
	    u_char hash[LARCH_HASH_LEN]);

/* Derives up to 32 bytes from an owner's invitation, for the labelled use. */
void	larch_invitation_derive(u_char *, size_t, const char *label,
	    const struct larch_invitation *);

/* Sets the token of an owner's invitation. Parsing does so by itself. */
void	larch_invitation_set_token(struct larch_invitation *);

/* One line, without a newline. SSH_ERR_INVALID_ARGUMENT for a bad URL. */
int	larch_invitation_format(const struct larch_invitation *, char **textp);
int	larch_recovery_format(const struct larch_recovery *, char **textp);

/*
 * These ignore spacing, dashes, quotes and case. They return
 * LARCH_E_OTHER_CODE for the other kind of code, SSH_ERR_INVALID_FORMAT
 * for text that is neither, LARCH_E_CHECKSUM for a typo and
 * LARCH_E_VERSION for a later version.
 */
int	larch_invitation_parse(const char *, struct larch_invitation *);
int	larch_recovery_parse(const char *, struct larch_recovery *);

#endif /* LARCH_OWNER_CODE_H */

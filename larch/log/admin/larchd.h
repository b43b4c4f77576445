/* SPDX-License-Identifier: ISC */
/* larchd's command line, and the commands that it leads to. */

#ifndef LARCH_LOG_ADMIN_LARCHD_H
#define LARCH_LOG_ADMIN_LARCHD_H

#include "larch/log/service/service.h"
#include "larch/owner/logs.h"

struct folder;

struct options {
	const char *state, *database, *operand, *second_operand;
	char **operands;	/* all of them, ended by NULL */

	/* serve */
	const char *listen, *user, *cert, *key, *metrics_from,
	    *metrics_listen, *proxy_from;
	u_int workers, connections, timeout;
	struct limits limits;

	/* invite, rotate */
	const char *url, *expires, *label, *csv, *column;

	/* the listings, restore */
	u_int json, force, in_place;
};

/* Each returns only if it succeeds. */

/* serve.c */
void	larchd_serve(const struct options *);

/* invite.c */
void	larchd_invite(const struct options *);
void	larchd_cancel(const struct options *);

/* listings.c */
void	larchd_accounts(const struct options *);
void	larchd_devices(const struct options *);
void	larchd_invitations(const struct options *);

/* admin.c */
void	larchd_label(const struct options *);
void	larchd_suspend(const struct options *);
void	larchd_resume(const struct options *);
void	larchd_confirm_owner(const struct options *);
void	larchd_acknowledge(const struct options *);
void	larchd_rotate(const struct options *);

/* transfer.c */
void	larchd_backup(const struct options *);
void	larchd_restore(const struct options *);
void	larchd_migrate(const struct options *);

/* What the commands share, in admin.c. Each exits if it fails. */

/* Opens a log that can be served. */
void	larchd_open(struct folder *, const struct options *);

/* Exits with the store's error unless r is 0. That undoes any transaction. */
void	larchd_must(struct store *, int r);

/* Copies --url without a final slash. The caller frees the returned host. */
char	*larchd_parse_url(const char *text, char url[LARCH_MAX_URL + 1]);

#endif /* LARCH_LOG_ADMIN_LARCHD_H */

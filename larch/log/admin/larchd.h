/* SPDX-License-Identifier: ISC */
/* larchd's command line, and the commands that it leads to. */

#ifndef LARCH_LOG_ADMIN_LARCHD_H
#define LARCH_LOG_ADMIN_LARCHD_H

#include "larch/log/service/service.h"

struct options {
	const char *state, *database, *operand, *second_operand;

	/* serve */
	const char *listen, *user, *cert, *key, *metrics_from,
	    *metrics_listen;
	u_int workers, connections, timeout;
	struct limits limits;

	/* invite, rotate */
	const char *url, *expires;

	/* accounts, restore */
	u_int json, force, in_place;
};

/* Each returns only if it succeeds. */

/* serve.c */
void	larchd_serve(const struct options *);

/* admin.c */
void	larchd_invite(const struct options *);
void	larchd_accounts(const struct options *);
void	larchd_suspend(const struct options *);
void	larchd_resume(const struct options *);
void	larchd_confirm_owner(const struct options *);
void	larchd_acknowledge(const struct options *);
void	larchd_rotate(const struct options *);

/* transfer.c */
void	larchd_backup(const struct options *);
void	larchd_restore(const struct options *);
void	larchd_migrate(const struct options *);

#endif /* LARCH_LOG_ADMIN_LARCHD_H */

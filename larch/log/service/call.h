/* SPDX-License-Identifier: ISC */
/*
 * One request, as its route's handler sees it.
 *
 * A handler runs in a worker thread. It returns 0, an error from db.h, or what
 * call_refuse() returns. Any failure rolls its transaction back.
 */

#ifndef LARCH_LOG_SERVICE_CALL_H
#define LARCH_LOG_SERVICE_CALL_H

#include "larch/log/service/exchange.h"

/*
 * How far apart, in seconds, the clocks of the larchd that share a database
 * may be. A time further in the future was written by a clock that was wrong.
 */
#define CALL_CLOCK_SKEW		300

struct call {
	struct service *service;
	struct store *store;
	struct exchange *exchange;
	const struct route_handler *handler;
	struct larch_request request;
	struct larch_reply reply;

	struct account_row account;	/* of an owner who signed */
	struct device device;		/* that signed, or the owner means */
	int watching;			/* that account's watch key signed */

	/* Unusual work, in requests. The signer pays even after a refusal. */
	u_int cost;

	char phrase[LARCH_MAX_TEXT + 1];	/* for a document's fault */
};

#define ROUTE_WRITES		0x01	/* runs with its device locked */
#define ROUTE_STRUCTURAL	(0x02 | ROUTE_WRITES)	/* see store_begin() */
#define ROUTE_NEW_SIGNER	0x04	/* its signer need not be known */
#define ROUTE_IF_ENROLLING	0x08	/* open to an unconfirmed device */
#define ROUTE_IF_SUSPENDED	0x10	/* open to a suspended account */
#define ROUTE_NAMES_DEVICE	0x20	/* the owner names one of theirs */
#define ROUTE_ERASES		0x40	/* scrub the database afterwards */
#define ROUTE_IF_REVOKED	0x80	/* open to a revoked device */
#define ROUTE_IF_WATCHING	0x1000	/* open to a watch key */

struct route_handler {
	int flags;
	/* If set, runs first, with nothing locked, so it may take its time. */
	int	(*check)(struct call *);
	int	(*run)(struct call *);
};

/* Each row of wire/routes.h needs one of these, or larchd does not link. */
#define ROUTE_HANDLER(name)	const struct route_handler route_handler_##name

/* Puts a refusal into the reply. The user will see the text. */
int	call_refuse(struct call *, enum larch_error, const char *fmt, ...)
	    __attribute__((format(printf, 3, 4)));

/* Finds the signer and sets the call's account or device, or refuses. */
int	call_authenticate(struct call *, int lock);

/* Refuses if a watch key signed. */
int	call_require_no_watcher(struct call *);

/* Refuses unless that signer may use the route now. */
int	call_authorize(struct call *, int lock);

/* Refuses while a change is unfinished, or if no epoch serves here. */
int	call_require_settled(struct call *, const struct account_row *);

/* Refuses if a restore or the owner has frozen the call's device. */
int	call_require_unfrozen(struct call *);

/* Refuses a device of version 1 that the owner has not upgraded. */
int	call_require_upgraded(struct call *);

/* Refuses unless this log alone has the device's x. */
int	call_require_x(struct call *);

/*
 * Begins a transaction and does both again under its locks, since anything
 * may have changed. Call store_end() afterwards, even if this fails.
 */
int	call_begin(struct call *);

#endif /* LARCH_LOG_SERVICE_CALL_H */

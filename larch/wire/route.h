/* SPDX-License-Identifier: ISC */
/* Routes and refusals, and how they map to HTTP. */

#ifndef LARCH_WIRE_ROUTE_H
#define LARCH_WIRE_ROUTE_H

#include <stddef.h>

#include "larch/wire/routes.h"

/* LARCH_SIGN and so on: the name in each row, with a prefix. */
#define LARCH_ROUTE_NAME(name, path, signer, request, reply)	LARCH_##name,
enum larch_route {
	LARCH_ROUTES(LARCH_ROUTE_NAME)
	LARCH_NROUTES
};

enum larch_signer {
	LARCH_BY_NOBODY,
	LARCH_BY_DEVICE,
	LARCH_BY_OWNER
};

/* Why a log refuses a request. The numbers are on the wire. */
enum larch_error {
	LARCH_OK = 0,
	LARCH_ERR_MALFORMED = 1,
	LARCH_ERR_TOO_LARGE = 2,
	LARCH_ERR_UNAUTHORIZED = 3,	/* bad signature or unknown signer */
	LARCH_ERR_INVITATION = 4,	/* unknown, used or expired */
	LARCH_ERR_REVOKED = 5,
	LARCH_ERR_SUSPENDED = 6,	/* by the operator */
	LARCH_ERR_RESTORED = 7,		/* until the owner names the device */
	LARCH_ERR_NO_PRESIGNATURE = 8,	/* index >= end */
	LARCH_ERR_INDEX_USED = 9,	/* index < next, and not a repeat */
	LARCH_ERR_PROOF = 10,
	LARCH_ERR_RATE = 11,		/* the log's limit on requests */
	LARCH_ERR_HOURLY_LIMIT = 12,	/* the owner's limit on logins */
	LARCH_ERR_QUOTA = 13,		/* names, presignatures or devices */
	LARCH_ERR_BUSY = 14,		/* the device repeats the request */
	LARCH_ERR_FULL = 15,
	LARCH_ERR_STORAGE = 16,		/* the device repeats the request */
	LARCH_ERR_NOT_FOUND = 17,	/* route, device or batch */
	LARCH_ERR_CONFLICT = 18,	/* does not fit the log's state */
	LARCH_ERR_NO_SETUP = 19,	/* the device sets up again */
	LARCH_ERR_NO_NONCE = 20,	/* the device fetches another */
	LARCH_ERR_FROZEN = 21		/* until the owner thaws the device */
};

/* Paths look like "/v1/sign". The lookup gives LARCH_NROUTES for no match. */
const char *larch_route_path(enum larch_route);
enum larch_route larch_route_lookup(const char *path);
enum larch_signer larch_route_signer(enum larch_route);

/* Is it one of the enrolment and owner's routes that version 1 had? */
int	larch_route_is_gone(const char *path);

/* The size of the largest request, in bytes. */
size_t	larch_route_max_request(enum larch_route);

/* The HTTP status that goes with a reply. */
int	larch_http_status(enum larch_error);

#endif /* LARCH_WIRE_ROUTE_H */

/* SPDX-License-Identifier: ISC */
/* How larch's routes and errors map to HTTP. */

#include "includes.h"

#include <string.h>

#include "larch/base/larch.h"
#include "larch/wire/route.h"

#define ROW(name, path, signer, request, reply)	{ (path), LARCH_BY_##signer },

static const struct {
	const char *path;
	enum larch_signer signer;
} routes[LARCH_NROUTES] = { LARCH_ROUTES(ROW) };

const char *
larch_route_path(enum larch_route route)
{
	return routes[route].path;
}

enum larch_signer
larch_route_signer(enum larch_route route)
{
	return routes[route].signer;
}

enum larch_route
larch_route_lookup(const char *path)
{
	enum larch_route route;

	for (route = 0; route < LARCH_NROUTES; route++) {
		if (strcmp(path, routes[route].path) == 0)
			break;
	}
	return route;
}

int
larch_route_is_gone(const char *path)
{
	static const char owner[] = "/v1/owner/";

	return strcmp(path, "/v1/enroll") == 0 ||
	    strcmp(path, "/v1/confirm") == 0 ||
	    strncmp(path, owner, sizeof(owner) - 1) == 0;
}

size_t
larch_route_max_request(enum larch_route route)
{
	/* Only a dealing has such large steps, and only an owner carries it. */
	if (route == LARCH_OWNER_RUN_STEP)
		return LARCH_MAX_LARGE_REQUEST;
	return route == LARCH_DOCUMENTS || route == LARCH_OWNER_DOCUMENTS ?
	    LARCH_MAX_LARGE_REQUEST : LARCH_MAX_REQUEST;
}

int
larch_http_status(enum larch_error error)
{
	switch (error) {
	case LARCH_OK:
		return 200;
	case LARCH_ERR_MALFORMED:
		return 400;
	case LARCH_ERR_UNAUTHORIZED:
		return 401;
	case LARCH_ERR_NOT_FOUND:
		return 404;
	case LARCH_ERR_NO_PRESIGNATURE:
	case LARCH_ERR_INDEX_USED:
	case LARCH_ERR_CONFLICT:
	case LARCH_ERR_NO_SETUP:
	case LARCH_ERR_NO_NONCE:
		return 409;
	case LARCH_ERR_TOO_LARGE:
		return 413;
	case LARCH_ERR_RATE:
	case LARCH_ERR_HOURLY_LIMIT:
		return 429;
	case LARCH_ERR_BUSY:
	case LARCH_ERR_STORAGE:
		return 503;
	case LARCH_ERR_FULL:
		return 507;
	case LARCH_ERR_INVITATION:
	case LARCH_ERR_REVOKED:
	case LARCH_ERR_SUSPENDED:
	case LARCH_ERR_RESTORED:
	case LARCH_ERR_FROZEN:
	case LARCH_ERR_PROOF:
	case LARCH_ERR_QUOTA:
		break;
	}
	return 403;
}

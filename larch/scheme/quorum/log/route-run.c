/* SPDX-License-Identifier: ISC */
/* The routes of a run. They refuse until the log can hold an epoch's shares. */

#include "includes.h"

#include "larch/log/service/call.h"

static int
refuse(struct call *c)
{
	return call_refuse(c, LARCH_ERR_NOT_FOUND, "this log makes no runs");
}

ROUTE_HANDLER(RUN_BEGIN) = { .run = refuse };
ROUTE_HANDLER(RUN_STEP) = { .run = refuse };
ROUTE_HANDLER(OWNER_RUN_BEGIN) = { .run = refuse };
ROUTE_HANDLER(OWNER_RUN_STEP) = { .run = refuse };

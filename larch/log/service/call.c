/* SPDX-License-Identifier: ISC */
/* Decides who may ask for what. */

#include "includes.h"

#include <stdarg.h>
#include <stdio.h>

#include "larch/log/service/call.h"
#include "larch/log/store/store-watch.h"

int
call_refuse(struct call *c, enum larch_error error, const char *fmt, ...)
{
	va_list ap;

	c->reply.error = error;
	va_start(ap, fmt);
	vsnprintf(c->reply.text, sizeof(c->reply.text), fmt, ap);
	va_end(ap);
	return LARCH_E_REFUSED;
}

int
call_require_no_watcher(struct call *c)
{
	return !c->watching ? 0 : call_refuse(c, LARCH_ERR_UNAUTHORIZED,
	    "a watch code can only read");
}

/*
 * Watch keys are looked up first. Otherwise the holder of a watch code could
 * found an account with its key, and so blind the other watchers.
 */
static int
authenticate_owner(struct call *c)
{
	uint64_t account, active;
	int r;

	r = store_watch_find(c->store, c->request.signer, &account, &active);
	if (r == DB_NO_ROW)
		return store_account_find(c->store, c->request.signer,
		    &c->account);
	c->watching = 1;
	if (r != 0 || (!(c->handler->flags & ROUTE_IF_WATCHING) &&
	    (r = call_require_no_watcher(c)) != 0))
		return r;
	if (!active)
		return call_refuse(c, LARCH_ERR_REVOKED,
		    "this watch code has ended");
	return store_account_get(c->store, account, &c->account);
}

int
call_authenticate(struct call *c, int lock)
{
	int r;

	if (larch_route_signer(c->request.route) == LARCH_BY_OWNER)
		r = authenticate_owner(c);
	else
		r = store_device_find(c->store, c->request.signer, lock,
		    &c->device);
	if (r == DB_NO_ROW)
		return call_refuse(c, LARCH_ERR_UNAUTHORIZED,
		    "this log does not know the key that signed");
	return r;
}

/*
 * An enrolling device is hidden from its owner, who could not revoke it. So it
 * may do nothing once its invitation and the grace after that have run out.
 */
static int
authorize_enrolling(struct call *c)
{
	struct invitation inv;
	int r;

	if (!(c->handler->flags & ROUTE_IF_ENROLLING))
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "this device has not finished enrolling");
	/* With no invitation, it has confirmed since it was read. */
	if ((r = store_invitation_of(c->store, &c->device, &inv)) != 0)
		return r == DB_NO_ROW ? 0 : r;
	if (c->exchange->now >= inv.expires + INVITATION_GRACE)
		return call_refuse(c, LARCH_ERR_INVITATION,
		    "the invitation has expired");
	return 0;
}

int
call_authorize(struct call *c, int lock)
{
	const struct larch_device_info *info = &c->device.info;
	int r, flags = c->handler->flags;

	if (larch_route_signer(c->request.route) == LARCH_BY_DEVICE) {
		if ((info->flags & LARCH_DEVICE_REVOKED) &&
		    !(flags & ROUTE_IF_REVOKED))
			return call_refuse(c, LARCH_ERR_REVOKED,
			    "its owner has revoked this device");
		if ((info->flags & LARCH_DEVICE_ENROLLING) &&
		    (r = authorize_enrolling(c)) != 0)
			return r;
	}
	if (flags & ROUTE_NAMES_DEVICE) {
		if ((r = store_device_of(c->store, c->account.number,
		    c->request.device, lock, &c->device)) == DB_NO_ROW)
			return call_refuse(c, LARCH_ERR_NOT_FOUND,
			    "this account has no such device");
		if (r != 0)
			return r;
	}
	if ((c->account.suspended || (info->flags & LARCH_DEVICE_SUSPENDED)) &&
	    !(flags & ROUTE_IF_SUSPENDED))
		return call_refuse(c, LARCH_ERR_SUSPENDED,
		    "the log's operator has suspended this account");
	return 0;
}

int
call_require_settled(struct call *c, const struct account_row *account)
{
	if (account->idle)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "this is not one of the account's logs at present");
	return !account->changing ? 0 : call_refuse(c, LARCH_ERR_CONFLICT,
	    "a rekey is unfinished, or a change of logs; run \"ssh-larch rekey "
	    "--owner\" or \"ssh-larch logs set --owner\" again");
}

int
call_require_unfrozen(struct call *c)
{
	if (c->device.info.flags & LARCH_DEVICE_RESTORED)
		return call_refuse(c, LARCH_ERR_RESTORED,
		    "the log was restored from a backup");
	if (c->device.info.flags & LARCH_DEVICE_FROZEN)
		return call_refuse(c, LARCH_ERR_FROZEN,
		    "its owner has frozen this device");
	return 0;
}

int
call_require_upgraded(struct call *c)
{
	return c->device.live ? 0 : call_refuse(c, LARCH_ERR_CONFLICT,
	    "this device is not upgraded; run \"ssh-larch upgrade --owner\"");
}

int
call_require_x(struct call *c)
{
	return c->device.armed ? 0 : call_refuse(c, LARCH_ERR_CONFLICT,
	    "the account is not on this log alone; run \"ssh-larch status\" "
	    "with a current ssh-larch");
}

int
call_begin(struct call *c)
{
	int r, flags = c->handler->flags;

	r = store_begin(c->store,
	    (flags & ROUTE_STRUCTURAL) == ROUTE_STRUCTURAL);
	if (r != 0 || (flags & ROUTE_NEW_SIGNER) ||
	    (r = call_authenticate(c, 1)) != 0)
		return r;
	return call_authorize(c, 1);
}

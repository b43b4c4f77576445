/* SPDX-License-Identifier: ISC */
/* Says when a device may use its share, and stores its first one. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "larch/log/service/account.h"
#include "larch/log/service/holding.h"
#include "larch/log/store/store-follow.h"

/* An epoch that is not held comes back as one that does not serve. */
static int
read_holding(struct call *c, const u_char epoch[LARCH_HASH_LEN],
    struct holding_row *h)
{
	int r;

	memset(h, 0, sizeof(*h));
	r = store_holding_get(c->store, c->device.account, epoch, h);
	return r == DB_NO_ROW ? 0 : r;
}

int
holding_pulse(struct call *c, const u_char epoch[LARCH_HASH_LEN],
    struct holding_pulse *out)
{
	struct holding_row h;
	uint64_t documents;
	int r;

	if ((r = read_holding(c, epoch, &h)) != 0 ||
	    (r = store_ledger_count(c->store, c->device.account,
	    &documents)) != 0)
		return r;
	out->serves = h.serves != 0;
	out->locked = h.locked != 0 && h.erased == 0;
	out->documents = documents;
	return 0;
}

static int
require_usable(struct call *c, const u_char epoch[LARCH_HASH_LEN])
{
	struct holding_row h;
	int r;

	if (c->device.info.flags & LARCH_DEVICE_REVOKED)
		return call_refuse(c, LARCH_ERR_REVOKED,
		    "its owner has revoked this device");
	if (c->device.info.flags & LARCH_DEVICE_ENROLLING)
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "this device has not finished enrolling");
	if ((r = read_holding(c, epoch, &h)) != 0)
		return r;
	if (!h.serves)
		return call_refuse(c, LARCH_ERR_NOT_FOUND, h.erased ?
		    "the account has left that epoch" :
		    "that epoch does not serve at this log");
	if (h.locked)
		return call_refuse(c, LARCH_ERR_RESTORED,
		    "the log was restored from a backup");
	return call_require_unfrozen(c);
}

int
holding_for_presigning(struct call *c, const u_char epoch[LARCH_HASH_LEN],
    struct holding *out, u_char secret[LARCH_SCALAR_LEN])
{
	struct share share;
	int r;

	if ((r = require_usable(c, epoch)) != 0)
		return r;
	if ((r = store_share_get(c->store, &c->device, epoch,
	    &share)) == DB_NO_ROW)
		return call_refuse(c, LARCH_ERR_NOT_FOUND,
		    "the log has no share of this device in that epoch");
	if (r != 0)
		return r;
	if (share.logs.count == 1)
		r = call_refuse(c, LARCH_ERR_CONFLICT,
		    "that epoch has only one log");
	else {
		out->logs = share.logs;
		out->position = larch_log_ids_find(&share.logs,
		    c->store->keyring->log_id);
		memcpy(out->archive, share.archive, sizeof(out->archive));
		memcpy(out->point, share.point, sizeof(out->point));
		if (secret != NULL)
			memcpy(secret, share.secret, sizeof(share.secret));
	}
	explicit_bzero(&share, sizeof(share));
	return r;
}

int
holding_for_signing(struct call *c, const u_char epoch[LARCH_HASH_LEN],
    struct holding *out)
{
	int r;

	if ((r = holding_for_presigning(c, epoch, out, NULL)) != 0)
		return r;
	return call_require_upgraded(c);
}

/*
 * The epoch ties the run to one account. Without it a device could enrol at the
 * other logs in an account of its own, and have them deal it their shares.
 */
static int
require_joining(struct call *c, const u_char epoch[LARCH_HASH_LEN])
{
	const struct larch_epoch *e;
	struct account a = { 0 };
	int r = 0, joins = 0;

	if (c->device.account == 0)
		joins = sodium_is_zero(epoch, LARCH_HASH_LEN);
	else if ((r = account_load(c, &a)) == 0 &&
	    (e = larch_ledger_epoch(&a.ledger, epoch)) != NULL)
		joins = account_serves(c, &a, e) &&
		    larch_epoch_seat(e, c->device.info.id) != NULL;
	account_clear(&a);
	if (r != 0 || joins)
		return r;
	return call_refuse(c, LARCH_ERR_CONFLICT,
	    "the run's epoch is not the one that the device was invited to");
}

int
holding_keygen_check(struct call *c, const u_char epoch[LARCH_HASH_LEN],
    const struct larch_log_ids *logs)
{
	struct share share;
	int r, same = 0;

	if (!(c->device.info.flags & LARCH_DEVICE_ENROLLING))
		return call_refuse(c, LARCH_ERR_CONFLICT,
		    "this device has its key already");
	if ((r = store_share_get(c->store, &c->device, share_no_epoch,
	    &share)) == 0)
		same = larch_log_ids_equal(&share.logs, logs);
	explicit_bzero(&share, sizeof(share));
	if (r != 0 && r != DB_NO_ROW)
		return r;
	if (!same)
		return call_refuse(c, LARCH_ERR_CONFLICT, "the run's logs are "
		    "not those that the device enrolled with");
	return require_joining(c, epoch);
}

int
holding_keygen_install(struct call *c, const u_char epoch[LARCH_HASH_LEN],
    const struct larch_log_ids *logs, const u_char secret[LARCH_SCALAR_LEN],
    const u_char point[LARCH_POINT_LEN])
{
	struct share share = { .logs = *logs };
	int r;

	memcpy(share.secret, secret, sizeof(share.secret));
	memcpy(share.point, point, sizeof(share.point));
	if ((r = call_begin(c)) == 0 &&
	    (r = holding_keygen_check(c, epoch, logs)) == 0 &&
	    (r = store_share_erase(c->store, c->device.number,
	    share_no_epoch)) == 0)
		r = store_share_add(c->store, &c->device, share_no_epoch,
		    &share);
	explicit_bzero(&share, sizeof(share));
	return store_end(c->store, r);
}

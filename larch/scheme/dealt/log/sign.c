/* SPDX-License-Identifier: ISC */
/* /v1/sign: the log checks the proof, spends a presignature, and answers. */

#include "includes.h"

#include <string.h>

#include "larch/log/service/record.h"
#include "larch/scheme/dealt/ecdsa.h"
#include "larch/scheme/dealt/log/store.h"
#include "larch/scheme/dealt/sign.h"

static int
ready(struct call *c)
{
	uint32_t index = larch_sign_of(&c->request)->record.dealt.index;
	int r;

	if ((r = call_require_x(c)) != 0)
		return r;
	if (index < c->device.info.next)
		return call_refuse(c, LARCH_ERR_INDEX_USED,
		    "presignature %u is spent", index);
	if (index >= c->device.info.end)
		return call_refuse(c, LARCH_ERR_NO_PRESIGNATURE,
		    "presignature %u is missing or not approved", index);
	return 0;
}

static int
check(struct call *c, void *work, struct larch_record *record)
{
	const struct larch_device_info *info = &c->device.info;
	const struct larch_sign *sign = larch_sign_of(&c->request);
	struct larch_enrolment e;

	memcpy(e.log_id, c->store->keyring->log_id, sizeof(e.log_id));
	memcpy(e.device, info->id, sizeof(e.device));
	memcpy(e.commitment, info->commitment, sizeof(e.commitment));
	if (larch_sign_verify(sign, &e) != 0)
		return call_refuse(c, LARCH_ERR_PROOF,
		    "the proof does not hold");
	*record = sign->record;
	return 0;
}

static int
spend(struct call *c, void *work)
{
	uint32_t index = larch_sign_of(&c->request)->record.dealt.index;
	struct dealt_secrets *secrets = work;
	struct device *d = &c->device;
	int r;

	if ((r = dealt_secrets(c->store, d, index, secrets)) != 0)
		return r;
	/* A repeat has spent its index already. */
	if (index < d->info.next)
		return 0;
	/* On entering a new row, delete the earlier ones: they are spent. */
	if (d->info.next <= secrets->block)
		r = dealt_forget(c->store, d->number, secrets->batch,
		    secrets->block);
	d->info.next = index + 1;
	return r;
}

static int
answer(struct call *c, void *work, const struct larch_record *record)
{
	const struct dealt_secrets *secrets = work;
	struct larch_answer *a = larch_answer_of(&c->reply);

	larch_ecdsa_answer(a, larch_sign_of(&c->request), secrets->x,
	    secrets->seed, &secrets->presig);
	a->time = record->time;
	memcpy(a->address, record->address, sizeof(a->address));
	a->chain = c->device.info.chain;
	return 0;
}

static int
route_sign(struct call *c)
{
	static const struct recorder recorder = {
		.work_size = sizeof(struct dealt_secrets),
		.repeats = 1,
		.ready = ready,
		.check = check,
		.spend = spend,
		.answer = answer,
	};

	return record_and_answer(c, &recorder);
}

ROUTE_HANDLER(SIGN) = {
	.run = route_sign,
};

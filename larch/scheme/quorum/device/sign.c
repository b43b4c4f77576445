/* SPDX-License-Identifier: ISC */
/* A login with several logs: a race, a repair if it fails, and what follows. */

#include "includes.h"

#include <string.h>

#include "larch/device/moving.h"
#include "larch/device/round.h"
#include "larch/math/curve.h"
#include "larch/record/point.h"
#include "larch/scheme/live/device/files.h"
#include "larch/scheme/live/device/repair.h"
#include "larch/scheme/quorum/device/provision.h"
#include "larch/scheme/quorum/device/refill.h"
#include "larch/scheme/quorum/device/settle.h"
#include "larch/scheme/quorum/device/sign.h"
#include "larch/scheme/quorum/device/upkeep.h"

struct work {
	struct quorum_task task;
	struct quorum_result result;
};

static int
derive_keys(struct larch_login *l, struct quorum_task *task)
{
	struct larch_device *d = &l->device;
	const struct larch_state *s = &d->state;
	u_char key[LARCH_POINT_LEN];
	int r;

	task->login = l;
	scalar_load(&task->y, l->handle.y);
	memcpy(task->signer.device, s->enrolment.device, LARCH_ID_LEN);
	memcpy(task->signer.share, s->share, sizeof(s->share));
	if ((r = curve_mul(key, &task->y, &scalar_one, s->share)) != 0 ||
	    (r = larch_archive_point(task->signer.archive,
	    s->archive_key)) != 0 ||
	    (r = larch_archive_init(&task->archive, s->archive_key,
	    s->enrolment.device)) != 0)
		return larch_fail(d->notice, "Cannot use this key's share: %s.",
		    larch_err(r));
	return live_repair_own_entry(d, key);
}

static void
race(struct larch_device *d, struct work *w)
{
	struct larch_logs logs;
	uint32_t i;

	larch_device_logs(d, &logs);
	larch_logs_hash(&logs, w->task.signer.logs);
	w->task.ready = 0;
	for (i = 0; i < d->nlinks; i++) {
		if (live_public_load(&w->task.setups[i], &d->links[i]) == 0)
			w->task.ready |= LARCH_BIT(i);
	}
	quorum_race(&w->result, d, &w->task);
}

/* Returns the logs that had one of these two faults. */
static uint32_t
logs_with(const struct larch_device *d, const struct quorum_result *result,
    enum quorum_fault a, enum quorum_fault b)
{
	uint32_t i, logs = 0;

	for (i = 0; i < d->nlinks; i++) {
		if (result->news[i].fault == a || result->news[i].fault == b)
			logs |= LARCH_BIT(i);
	}
	return logs;
}

/* Could newer papers, a set-up or a few presignatures have saved the race? */
static int
is_repairable(const struct larch_device *d, const struct quorum_result *result)
{
	uint32_t well = logs_with(d, result, QUORUM_WELL, QUORUM_WELL);

	if (result->signers != 0 || result->trouble.text[0] != '\0')
		return 0;
	if (logs_with(d, result, QUORUM_ELSEWHERE, QUORUM_ELSEWHERE) != 0)
		return 1;
	return larch_count_logs(logs_with(d, result, QUORUM_WELL,
	    QUORUM_UNREADY)) >= larch_device_quorum(d) &&
	    !quorum_has_supply(d, well);
}

static void
name_spoilt(struct larch_device *d, uint32_t spoilt)
{
	uint32_t quorum, i, logs = 0;

	QUORUM_EACH(quorum, d->nlinks) {
		if (spoilt & LARCH_BIT(quorum))
			logs |= quorum;
	}
	larch_warn(d->notice, "Some of these logs gave answers that make no "
	    "valid signature, so none was released:");
	for (i = 0; i < d->nlinks; i++) {
		if (QUORUM_HAS(logs, i))
			larch_warn(d->notice, "%s%s", d->links[i].view.log.url,
			    (logs >> (i + 1)) != 0 ? "," : ".");
	}
	larch_warn(d->notice, "Tell their operators, and run \"ssh-larch "
	    "audit\".");
}

/* "repair" is what a repair said, and is more to the point than "no set-up". */
static int
explain(struct larch_device *d, const struct quorum_result *result,
    const struct larch_notice *repair)
{
	uint32_t i, well = logs_with(d, result, QUORUM_WELL, QUORUM_WELL);
	const struct quorum_news *news;

	if (result->trouble.text[0] != '\0')
		return larch_fail(d->notice, "%s", result->trouble.text);
	larch_warn(d->notice, "No quorum could sign: this device needs %u of "
	    "its %u logs.", larch_device_quorum(d), d->nlinks);
	if (repair->text[0] != '\0')
		larch_warn(d->notice, "%s", repair->text);
	for (i = 0; i < d->nlinks; i++) {
		news = &result->news[i];
		if (news->fault != QUORUM_WELL &&
		    (news->fault != QUORUM_UNREADY || repair->text[0] == '\0'))
			larch_warn(d->notice, "%s", news->why.text);
	}
	if (result->spoilt != 0)
		name_spoilt(d, result->spoilt);
	else if (larch_count_logs(well) >= larch_device_quorum(d) &&
	    !quorum_has_supply(d, well))
		larch_warn(d->notice, "The presignatures have run out, and a "
		    "refill needs every log. \"ssh-larch logs\" shows which is "
		    "away, and \"ssh-larch logs set --owner\" replaces one "
		    "that is gone for good.");
	return -1;
}

static int
quorum_begin(struct larch_login *l)
{
	struct larch_device *d = &l->device;
	struct larch_notice before, repair = { "" };
	struct larch_upkeep_report report;
	struct work *w = l->work;
	int r = 0;

	if (derive_keys(l, &w->task) != 0)
		return -1;
	race(d, w);
	if (is_repairable(d, &w->result)) {
		before = *d->notice;
		*d->notice = repair;
		(void)larch_quorum_upkeep(d, LARCH_UPKEEP_RESCUE, &report);
		repair = *d->notice;
		*d->notice = before;
		if (d->nlinks == 1)
			return larch_device_moved(d);
		race(d, w);
		if (w->result.signers != 0 && report.alarm)
			larch_warn(d->notice, "%s", repair.text);
	}
	if (w->result.signers == 0)
		r = explain(d, &w->result, &repair);
	quorum_settle(d, &w->result);
	return r;
}

/* The race has verified it. */
static int
quorum_give(struct larch_login *l, struct larch_signature *sig)
{
	*sig = ((const struct work *)l->work)->result.signature;
	return 0;
}

const struct larch_device_scheme larch_quorum_device = {
	.several = 1,
	.work_size = sizeof(struct work),
	.left = larch_quorum_left,
	.begin = quorum_begin,
	.finish = quorum_give
};

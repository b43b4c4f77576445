/* SPDX-License-Identifier: ISC */
/* Takes the logs' pulses. */

#include "includes.h"

#include <string.h>

#include "larch/device/clock.h"
#include "larch/scheme/quorum/device/pulse.h"

enum quorum_fault
quorum_refused(struct larch_client *c, const struct larch_reply *rep)
{
	switch (rep->error) {
	case LARCH_ERR_RESTORED:
		larch_warn(c->notice, "The log at %s was restored from a "
		    "backup, and signs nothing until you run \"ssh-larch "
		    "approve --owner --restored\".", c->log->url);
		return QUORUM_LOCKED;
	case LARCH_ERR_REVOKED:
		/* One log's word must not make the user give up the folder. */
		larch_warn(c->notice, "The log at %s says that this device has "
		    "been revoked. If \"ssh-larch devices --owner\" agrees, "
		    "get an invitation and run \"ssh-larch enroll\" with an "
		    "empty $LARCH_HOME.", c->log->url);
		return QUORUM_REFUSING;
	case LARCH_ERR_UNAUTHORIZED:
		larch_warn(c->notice, "The log at %s does not know this "
		    "device, perhaps after a restore. Run \"ssh-larch devices "
		    "--owner\", which says what to do.", c->log->url);
		return QUORUM_REFUSING;
	case LARCH_ERR_NOT_FOUND:
		larch_warn(c->notice, "The log at %s does not serve this "
		    "device's epoch, perhaps because it has missed a change of "
		    "logs. Run \"ssh-larch status\".", c->log->url);
		return QUORUM_ELSEWHERE;
	case LARCH_ERR_NO_SETUP:
		larch_warn(c->notice, "The log at %s and this device have no "
		    "set-up for signing. The device makes one by itself, as "
		    "does \"ssh-larch refill\".", c->log->url);
		return QUORUM_UNREADY;
	case LARCH_ERR_NO_PRESIGNATURE:
	case LARCH_ERR_INDEX_USED:
		larch_warn(c->notice, "The log at %s keeps saying that this "
		    "device's presignatures are used or gone. Run \"ssh-larch "
		    "audit\".", c->log->url);
		return QUORUM_REFUSING;
	default:
		larch_refused(c, rep);
		return QUORUM_REFUSING;
	}
}

/* Returns the refusal that a request to sign would get. */
static enum larch_error
foreseen(const struct quorum_health *health)
{
	if (health->flags & LARCH_DEVICE_REVOKED)
		return LARCH_ERR_REVOKED;
	if (health->flags & LARCH_DEVICE_SUSPENDED)
		return LARCH_ERR_SUSPENDED;
	if (health->locked || (health->flags & LARCH_DEVICE_RESTORED))
		return LARCH_ERR_RESTORED;
	if (!health->serves)
		return LARCH_ERR_NOT_FOUND;
	return (health->flags & LARCH_DEVICE_FROZEN) ? LARCH_ERR_FROZEN :
	    LARCH_OK;
}

enum quorum_fault
quorum_pulse(struct larch_client *c, const struct larch_device *d,
    struct larch_reply *rep, int *heard)
{
	struct larch_request req = { .route = LARCH_QUORUM_PULSE };
	struct larch_reply refusal = { .route = LARCH_QUORUM_PULSE };

	*heard = 0;
	memcpy(larch_quorum_id_of(&req)->id, d->epoch, sizeof(d->epoch));
	if (larch_exchange(c, &req, rep) != 0)
		return QUORUM_DOWN;
	if (rep->error != LARCH_OK)
		return quorum_refused(c, rep);
	*heard = 1;
	refusal.error = foreseen(&larch_quorum_pulse_of(rep)->health);
	return refusal.error == LARCH_OK ? QUORUM_WELL :
	    quorum_refused(c, &refusal);
}

static int
take_one(struct larch_link *link, void *arg)
{
	struct quorum_pulses *p = arg;
	size_t i = link - link->device->links;
	int heard;

	p->faults[i] = quorum_pulse(&link->client, link->device, &p->replies[i],
	    &heard);
	p->arrived[i] = larch_now_ms();
	p->of[i] = larch_quorum_pulse_of(&p->replies[i]);
	return heard ? 0 : -1;
}

void
quorum_pulses_take(struct quorum_pulses *p, struct larch_device *d, int hurry)
{
	uint32_t i, j, ahead;

	quorum_pulses_clear(p);
	p->round.device = d;
	p->round.enough = hurry ? larch_device_quorum(d) : 0;
	p->heard = larch_round_run(&p->round, LARCH_ALL_LINKS(d), take_one, p);
	for (i = 0; i < d->nlinks; i++) {
		if (p->faults[i] != QUORUM_WELL)
			continue;
		p->well |= LARCH_BIT(i);
		for (j = ahead = 0; j < d->nlinks; j++)
			ahead += p->faults[j] == QUORUM_WELL &&
			    p->arrived[i] - p->arrived[j] > larch_patience_ms();
		if (ahead >= larch_device_quorum(d))
			p->slow |= LARCH_BIT(i);
	}
}

void
quorum_pulses_clear(struct quorum_pulses *p)
{
	uint32_t i;

	for (i = 0; i < LARCH_MAX_LOGS; i++)
		larch_reply_clear(&p->replies[i]);
	memset(p, 0, sizeof(*p));
}

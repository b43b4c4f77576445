/* SPDX-License-Identifier: ISC */
/* Says why a run failed, and which log is at fault as far as that is known. */

#include "includes.h"

#include <string.h>

#include "larch/device/carrier-run.h"

#define CURE	"Try again. If it goes on, ask its operator, or replace that " \
		"log with \"ssh-larch logs set --owner\"."

static const char *
purpose(const struct carrier_run *r)
{
	switch (r->courier.description.kind) {
	case RUN_KEYGEN:
		return "Making this device's key";
	case RUN_PRESIGN:
		return "Making presignatures";
	case RUN_DEAL:
		break;
	}
	return "Moving the shares";
}

/* Marks a party as a suspect, and gives its address. */
static const char *
suspect(struct carrier_run *r, uint32_t party)
{
	const struct run_description *d = &r->courier.description;
	uint32_t i;

	if (party < d->nlogs)
		r->carrier->suspects |= RUN_BIT(party);
	RUN_FOREACH(i, d->kind == RUN_DEAL ? d->quorum : 0) {
		if (run_party_find(d, d->dealers[i]) == (int)party)
			r->carrier->source_suspects |= RUN_BIT(i);
	}
	return r->parties[party].client->log->url;
}

int
carrier_blame(struct carrier_run *r, const struct run_fault *f)
{
	const struct run_description *d = &r->courier.description;
	struct larch_notice *notice = r->carrier->notice;
	const char *reason = run_fault_reason(f->kind);
	uint32_t party = f->party;

	if (f->kind == RUN_BAD_SUM && __builtin_popcount(d->quorum) == 1)
		party = __builtin_ctz(run_writers(d, 1));
	if (party != RUN_NOBODY)
		return larch_fail(notice, "%s failed in round %u, because of "
		    "the log at %s: %s. " CURE, purpose(r), f->round,
		    suspect(r, party), reason);
	if (f->kind == RUN_NO_MEMORY)
		return larch_fail(notice, "%s failed: %s.", purpose(r), reason);
	return larch_fail(notice, "%s failed in round %u: %s. One of the logs "
	    "is faulty or dishonest, and this check cannot tell which. Try "
	    "again. If it goes on, ask their operators.", purpose(r), f->round,
	    reason);
}

/* Reads the fault that a party reports, if it does. */
static int
reported(const struct carrier_run *r, uint32_t party, struct run_fault *f)
{
	const struct carrier_party *p = &r->parties[party];

	return p->result == 0 && p->reply.error == LARCH_ERR_CONFLICT &&
	    run_fault_parse(f, p->reply.text, r->courier.round) == 0 &&
	    f->kind != RUN_NO_MEMORY && (f->party == RUN_NOBODY ||
	    f->party < run_parties(&r->courier.description));
}

/* A quorum has an honest log, so what a quorum reports is true. */
static int
find_agreed(const struct carrier_run *r, struct run_fault *agreed)
{
	uint32_t i, j, votes, n = r->courier.description.nlogs;
	struct run_fault other;

	RUN_FOREACH(i, RUN_FIRST(n)) {
		if (!reported(r, i, agreed))
			continue;
		votes = 0;
		RUN_FOREACH(j, RUN_FIRST(n))
			votes += reported(r, j, &other) &&
			    other.party == agreed->party;
		if (votes > n / 2)
			return 1;
	}
	return 0;
}

static void
pass_on_report(struct carrier_run *r, uint32_t party, const struct run_fault *f)
{
	struct larch_notice *notice = r->carrier->notice;
	const char *reason = run_fault_reason(f->kind);

	if (f->party == RUN_NOBODY)
		larch_warn(notice, "%s failed in round %u, as the log at %s "
		    "says that %s. Either it lies, or another log has misled "
		    "it. Try again. If it goes on, ask the logs' operators.",
		    purpose(r), f->round, suspect(r, party), reason);
	else
		larch_warn(notice, "%s failed in round %u, as the log at %s "
		    "says of the log at %s that %s. One of the two is at "
		    "fault. Try again. If it goes on, ask their operators.",
		    purpose(r), f->round, suspect(r, party),
		    suspect(r, f->party), reason);
}

static void
pass_on_failure(struct carrier_run *r, uint32_t party)
{
	struct carrier_party *p = &r->parties[party];
	struct larch_client client = *p->client;

	client.notice = &p->notice;
	if (p->result == 0)
		larch_refused(&client, &p->reply);
	suspect(r, party);
	larch_warn(r->carrier->notice, "%s", p->notice.text);
}

int
carrier_blame_replies(struct carrier_run *r)
{
	const struct carrier_party *p;
	struct run_fault f;
	uint32_t i;

	RUN_FOREACH(i, r->asked) {
		p = &r->parties[i];
		if (p->result == 0 && r->carrier->error == LARCH_OK)
			r->carrier->error = p->reply.error;
	}
	if (find_agreed(r, &f))
		return carrier_blame(r, &f);
	RUN_FOREACH(i, r->asked) {
		p = &r->parties[i];
		if (reported(r, i, &f))
			pass_on_report(r, i, &f);
		else if (p->result != 0 || p->reply.error != LARCH_OK)
			pass_on_failure(r, i);
	}
	return -1;
}

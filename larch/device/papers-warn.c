/* SPDX-License-Identifier: ISC */
/* Puts a device's footing into words. */

#include "includes.h"

#include "larch/device/papers.h"
#include "larch/owner/succession.h"

int
larch_papers_warn_replacing(const struct larch_ledger *l,
    const struct larch_epoch *e, struct larch_notice *notice)
{
	if (e == NULL || larch_epoch_heir(larch_epoch_attempt(l, e)) == NULL)
		return 0;
	larch_warn(notice, "The replacement of a device is unfinished, so "
	    "nothing can be added to the account. Run \"ssh-larch replace "
	    "--owner\" again, or give it up with \"ssh-larch logs set "
	    "--owner\".");
	return 1;
}

int
larch_papers_warn_rewound(const struct larch_papers *p, const char *url,
    struct larch_notice *notice)
{
	if (p->rewound)
		larch_warn(notice, "WARNING: the log at %s has lost a change "
		    "of the recovery code, so whoever has the older code is "
		    "the owner again. Run \"ssh-larch rekey --owner\" with it, "
		    "and check \"ssh-larch devices --owner\".", url);
	return p->rewound;
}

static int
warn_of_several(const struct larch_papers *p, struct larch_device *d)
{
	int alarm = larch_survey_warn(&p->survey, 0, d->notice);

	if (p->footing == LARCH_FOOTING_FALSE)
		larch_warn(d->notice, "WARNING: this device cannot follow its "
		    "account: %s. Run \"ssh-larch audit --owner\".", p->fault);
	else if (p->footing == LARCH_FOOTING_CHANGING &&
	    larch_epoch_is_ended(p->epoch))
		larch_warn(d->notice, "The account's logs have changed, but "
		    "too few of the old ones confirm that. Try again, or run "
		    "\"ssh-larch devices --owner\" on this device.");
	else if (p->footing == LARCH_FOOTING_CHANGING)
		larch_warn(d->notice, "A change of the logs or of the recovery "
		    "code is unfinished, so nothing can be added to the "
		    "account. Run \"ssh-larch logs set --owner\" or "
		    "\"ssh-larch rekey --owner\" again.");
	return alarm || p->footing == LARCH_FOOTING_FALSE;
}

int
larch_papers_warn(const struct larch_papers *p, struct larch_device *d)
{
	const char *url = d->links[0].view.log.url;

	if (p->footing == LARCH_FOOTING_CHANGING &&
	    larch_papers_warn_replacing(&p->ledger, p->epoch, d->notice))
		return d->nlinks > 1 ?
		    larch_survey_warn(&p->survey, 0, d->notice) :
		    larch_papers_warn_rewound(p, url, d->notice);
	if (d->nlinks > 1)
		return warn_of_several(p, d);
	if (p->footing == LARCH_FOOTING_FALSE)
		larch_warn(d->notice, "WARNING: the log at %s gives a false "
		    "account of this device's owner: %s. Run \"ssh-larch audit "
		    "--owner\", and ask its operator whether it was restored "
		    "from a backup.", url, p->fault);
	else if (p->footing == LARCH_FOOTING_LOCKED)
		larch_warn(d->notice, "The log at %s was restored from a "
		    "backup, and has locked this account. Run \"ssh-larch "
		    "approve --owner --restored\".", url);
	else if (p->footing == LARCH_FOOTING_CHANGING && p->survey.sole == NULL)
		larch_warn(d->notice, "A change of the logs is unfinished, so "
		    "nothing can be added to the account. Run \"ssh-larch logs "
		    "set --owner\" again.");
	else if (p->footing == LARCH_FOOTING_CHANGING)
		larch_warn(d->notice, "A change of the recovery code is "
		    "unfinished at %s, so nothing can be added to the account. "
		    "Run \"ssh-larch rekey --owner\".", url);
	return larch_papers_warn_rewound(p, url, d->notice) ||
	    p->footing == LARCH_FOOTING_FALSE;
}

int
larch_papers_require_firm(const struct larch_papers *p, struct larch_device *d)
{
	const char *url = d->links[0].view.log.url;

	switch (p->footing) {
	case LARCH_FOOTING_FIRM:
		return 0;
	case LARCH_FOOTING_UNKNOWN:
		if (d->nlinks > 1) {
			larch_warn(d->notice, "Too few logs have confirmed the "
			    "state of this account.");
			larch_survey_warn(&p->survey, 1, d->notice);
			return -1;
		}
		return larch_fail(d->notice, "The log at %s has not confirmed "
		    "the state of this account. Try again.", url);
	case LARCH_FOOTING_OLD_LOG:
		return larch_fail(d->notice, "The log at %s is too old for "
		    "that. Ask its operator to upgrade larchd.", url);
	case LARCH_FOOTING_UNLISTED:
		return larch_fail(d->notice, "The owner has not signed for "
		    "this device's keys. Run \"ssh-larch upgrade --owner\".");
	default:
		larch_papers_warn(p, d);
		return -1;
	}
}

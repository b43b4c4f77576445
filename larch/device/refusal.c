/* SPDX-License-Identifier: ISC */
/* Puts each of the log's refusals into words, with its cure. */

#include "includes.h"

#include <string.h>

#include "larch/device/client.h"

#define REFILL	"Run \"ssh-larch refill\", then \"ssh-larch approve --owner\"."
#define LATER	"Try again later, or ask its operator."
#define ENROL	"Get an invitation and run \"ssh-larch enroll\" with an " \
		"empty $LARCH_HOME."

struct refusal {
	const char *cause, *cure;
	int detail;	/* the log's own text says more */
};

static const struct refusal refusals[] = {
	[LARCH_ERR_MALFORMED] = { "did not understand the request",
	    "Ask its operator which version it runs.", 1 },
	[LARCH_ERR_TOO_LARGE] = { "found the request too large",
	    "Ask its operator.", 1 },
	[LARCH_ERR_UNAUTHORIZED] = { "does not know this device", ENROL, 0 },
	[LARCH_ERR_INVITATION] = { "refused the invitation: it has been used, "
	    "has expired or is unknown", "Ask for a new one.", 1 },
	[LARCH_ERR_REVOKED] = { "says that this device has been revoked",
	    "\"ssh-larch audit --owner\" still shows its records. " ENROL, 0 },
	[LARCH_ERR_SUSPENDED] = { "has suspended this account",
	    "Ask its operator.", 0 },
	[LARCH_ERR_RESTORED] = { "was restored from a backup, which stopped "
	    "this device and retired any presignatures", "To sign live again, "
	    "run \"ssh-larch approve --owner --restored\". For presignatures, "
	    "run \"ssh-larch refill\", then \"ssh-larch approve --owner\". A "
	    "restore also undoes later revocations: check \"ssh-larch devices "
	    "--owner\".", 0 },
	[LARCH_ERR_NO_PRESIGNATURE] = { "has no presignatures left for this "
	    "device", REFILL, 0 },
	[LARCH_ERR_INDEX_USED] = { "keeps saying that this device's "
	    "presignatures were already used", "Run \"ssh-larch audit\".", 0 },
	[LARCH_ERR_PROOF] = { "rejected this device's proof",
	    "Ask its operator which version it runs.", 1 },
	[LARCH_ERR_RATE] = { "limits the rate of requests", LATER
	    " If it goes on, someone else may be using this device's state: "
	    "run \"ssh-larch audit --owner\".", 0 },
	[LARCH_ERR_HOURLY_LIMIT] = { "refused: this device has reached its "
	    "limit of logins per hour", "Wait, or raise it with "
	    "\"ssh-larch limit --owner\".", 0 },
	[LARCH_ERR_QUOTA] = { "refused: that would exceed one of its limits",
	    "Ask for less, or ask its operator.", 1 },
	[LARCH_ERR_BUSY] = { "is too busy", LATER, 0 },
	[LARCH_ERR_FULL] = { "is full and can store nothing more",
	    "Ask its operator to free disk space, then try again.", 0 },
	[LARCH_ERR_STORAGE] = { "cannot use its database", LATER, 0 },
	[LARCH_ERR_NOT_FOUND] = { "did not find what was asked for",
	    "Check \"ssh-larch devices --owner\".", 1 },
	[LARCH_ERR_CONFLICT] = { "refused: something changed in the meantime",
	    "Run the command again.", 1 },
	[LARCH_ERR_NO_SETUP] = { "keeps losing this device's set-up for live "
	    "signing", "Someone else may be using this device's state: run "
	    "\"ssh-larch audit --owner\".", 0 },
	[LARCH_ERR_NO_NONCE] = { "keeps losing the connection in the middle of "
	    "a signature", LATER, 0 },
	[LARCH_ERR_FROZEN] = { "says that the owner has frozen this device",
	    "Run \"ssh-larch thaw --owner\" with its name. If it was left out "
	    "after a restore, run \"ssh-larch approve --owner --restored\" and "
	    "name it.", 0 },
};
static const struct refusal unknown = { "refused", "Ask its operator.", 1 };
static const struct refusal unknown_owner = {
	"does not know this recovery code",
	"If the code was replaced, use the newer one; if the log was restored "
	"from a backup, use the one that was valid then.", 0
};
static const struct refusal unknown_watch = {
	"does not know this watch code",
	"If it was restored from a backup, or was away when the code was made, "
	"run \"ssh-larch watch code --owner\" again.", 0
};
static const struct refusal ended_watch = {
	"says that this watch code has ended", "A rekey does that.", 0
};

int
larch_refused(struct larch_client *c, const struct larch_reply *rep)
{
	const struct refusal *what = &unknown;
	char detail[sizeof(rep->text)], *p;

	if (rep->error == LARCH_ERR_UNAUTHORIZED &&
	    larch_route_signer(rep->route) == LARCH_BY_OWNER)
		what = c->watching ? &unknown_watch : &unknown_owner;
	else if (rep->error == LARCH_ERR_REVOKED && c->watching)
		what = &ended_watch;
	else if (rep->error != LARCH_OK &&
	    rep->error < sizeof(refusals) / sizeof(*refusals))
		what = &refusals[rep->error];
	if (!what->detail || rep->text[0] == '\0')
		return larch_fail(c->notice, "The log at %s %s. %s",
		    c->log->url, what->cause, what->cure);

	strlcpy(detail, rep->text, sizeof(detail));
	for (p = detail; *p != '\0'; p++) {
		if ((u_char)*p > '~' || *p == '"')
			*p = '?';
	}
	return larch_fail(c->notice, "The log at %s %s (it says \"%s\"). %s",
	    c->log->url, what->cause, detail, what->cure);
}

int
larch_refused_by_status(struct larch_client *c,
    const struct larch_device_info *info)
{
	struct larch_reply refusal = { .route = LARCH_STATUS };

	if (info->flags & LARCH_DEVICE_SUSPENDED)
		refusal.error = LARCH_ERR_SUSPENDED;
	else if (info->flags & LARCH_DEVICE_RESTORED)
		refusal.error = LARCH_ERR_RESTORED;
	else if (info->flags & LARCH_DEVICE_FROZEN)
		refusal.error = LARCH_ERR_FROZEN;
	else
		return 0;
	return larch_refused(c, &refusal);
}

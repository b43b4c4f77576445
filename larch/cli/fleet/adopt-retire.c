/* SPDX-License-Identifier: ISC */
/* The last step of adopt: a recorded login, which removes the old key. */

#include "includes.h"

#include <string.h>

#include "larch/cli/fleet/adoption.h"

/* Hosts may share a home folder, and so need the old key all at once. */
static void
hold_for_neighbours(const struct adopter *a, struct adoption *h)
{
	const struct adoption *other;

	for (other = a->hosts; other < a->hosts + a->n; other++) {
		if (other != h && other->unready && other->public != NULL &&
		    strcmp(other->old.fingerprint, h->old.fingerprint) == 0 &&
		    hosts_authorized_find(&h->authorized,
		    other->key.fingerprint) != NULL) {
			larch_warn(&h->hold, "%s shares this %s, and still "
			    "needs it.", other->where->name, HOSTS_AUTHORIZED);
			return;
		}
	}
}

/* The shell was opened by the split key alone. */
static void
retire(const struct adopter *a, struct adoption *h, struct hosts_shell *shell)
{
	const char *old = h->old.fingerprint;

	if (h->barred || !h->old.listed) {
		larch_warn(&h->fault, "The old key, %s, is not in a file that "
		    "this command can change. Remove it from your account "
		    "there.", old);
		return;
	}
	if (hosts_authorized_find(&h->authorized, old) != NULL)
		hold_for_neighbours(a, h);
	if (h->hold.text[0] != '\0') {
		larch_warn(&h->fault, "The old key stays. %s", h->hold.text);
		return;
	}
	h->retiring = 1;
	h->retired = hosts_authorized_remove(&h->authorized, shell, old,
	    h->key.fingerprint, &h->fault) == 0;
}

/* With the old key gone, does the split key win with no help? */
static int
wins_unaided(const struct adopter *a, const struct adoption *h, int which)
{
	struct hosts_shell shell;
	int wins = adoption_log_in(&shell, a, h, which, HOSTS_SHELL_TRIAL);

	hosts_shell_close(&shell);
	return wins;
}

static void
log_in_and_retire(struct adopter *a, struct adoption *h)
{
	struct hosts_shell shell;

	if (!adoption_log_in(&shell, a, h, h->outranked ?
	    ADOPTION_NARROW | ADOPTION_ALONE : 0, HOSTS_SHELL_REAL)) {
		h->undo = h->stage == ADOPTION_CONFIGURED && shell.login.denied;
		h->stage = ADOPTION_CONFIGURED;
		larch_warn(&h->fault, "The last check did not log in with the "
		    "split key, so no key was removed.");
		hosts_shell_explain(&shell, &h->fault);
	} else {
		if (!h->outranked)
			h->stage = ADOPTION_RECORDED;
		if (a->retire && h->old.fingerprint[0] != '\0' && (h->barred ||
		    hosts_authorized_read(&h->authorized, &shell,
		    &h->fault) == 0))
			retire(a, h, &shell);
	}
	hosts_shell_close(&shell);
}

void
adoption_finish(struct adopter *a, struct adoption *h)
{
	if (h->unready || (h->stage == ADOPTION_RECORDED && !a->retire))
		return;
	log_in_and_retire(a, h);
	if (h->retired && h->outranked && wins_unaided(a, h, 0))
		h->stage = ADOPTION_RECORDED;
	else if (h->retired && adoption_is_narrowed(a, h))
		h->widen = wins_unaided(a, h, ADOPTION_WIDEN);
	if (h->stage != ADOPTION_RECORDED && h->fault.text[0] == '\0')
		larch_warn(&h->fault, "The split key works, but ssh prefers "
		    "another key of the same type, from the agent or a token. "
		    "Retire that key, or take its IdentityFile away from this "
		    "host.");
}

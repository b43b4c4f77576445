/* SPDX-License-Identifier: ISC */
/* ssh-larch approve --restored: brings back restored logs and their devices. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/cli/changing.h"
#include "larch/cli/format.h"
#include "larch/cli/prompt.h"
#include "larch/cli/restored.h"
#include "larch/cli/roster.h"
#include "larch/device/change-open.h"
#include "larch/device/change-orders.h"
#include "larch/device/order.h"
#include "util/printable.h"

/* The devices that are to come back. */
struct choice {
	u_char (*ids)[LARCH_ID_LEN];
	uint32_t count;
};

static int
has_one_log(const struct larch_session *s)
{
	return s->epoch->logs->count == 1;
}

/* Can no device sign until the owner opens the account? */
static int
is_locked(const struct larch_session *s)
{
	if (has_one_log(s))
		return larch_session_log(s, 0)->mirror.standing.locked;
	return !larch_survey_is_quorum(s->epoch,
	    larch_survey_serving(&s->survey, s->epoch));
}

/* Returns NULL if the device can be named. One log of several has no veto. */
static const char *
defect(const struct larch_session *s, const struct larch_owned *o)
{
	if (o->faults & LARCH_OWNED_HIDDEN)
		return "is not in the backup, and has lost its keys";
	if ((o->member.flags & LARCH_MEMBER_REVOKED) ||
	    (has_one_log(s) && (o->info.flags & LARCH_DEVICE_REVOKED)))
		return "is revoked";
	if (has_one_log(s) ? o->faults : o->faults & LARCH_OWNED_UNLISTED)
		return "is not as the owner signed it";
	return NULL;
}

/* Returns NULL for a device that waits to be brought back. */
static const char *
obstacle(const struct larch_session *s, const struct larch_owned *o)
{
	if (defect(s, o) != NULL)
		return defect(s, o);
	if ((has_one_log(s) ? o->info.flags & LARCH_DEVICE_RESTORED :
	    (u_int)is_locked(s)) || larch_change_freeze_of(s->epoch, o->info.id,
	    LARCH_FREEZE_OPENING) != NULL)
		return NULL;
	return "is not frozen";
}

static uint32_t
count_frozen(const struct larch_session *s)
{
	uint32_t i, n = 0;

	for (i = 0; i < s->count; i++)
		n += obstacle(s, &s->devices[i]) == NULL;
	return n;
}

static void
show(const struct larch_session *s)
{
	const struct larch_owned *o;

	if (s->lost_until != 0) {
		roster_print_loss(s);
		putchar('\n');
	}
	for (o = s->devices; o < s->devices + s->count; o++) {
		roster_print("  ", o);
		if (obstacle(s, o) != NULL)
			printf(" %s\n", obstacle(s, o));
		else
			printf(" is frozen; last used %s\n",
			    o->info.last_used == 0 ? "never" :
			    format_local_time(o->info.last_used).s);
	}
	puts("\nA device that was enrolled after the backup has lost its keys, "
	    "and must enrol again.\nDevices hand lost revocations back to the "
	    "log when \"ssh-larch status\" runs on them.\n");
	fflush(stdout);
}

static void
choose(struct choice *c, const struct larch_owned *o)
{
	uint32_t i;

	for (i = 0; i < c->count; i++) {
		if (memcmp(c->ids[i], o->info.id, LARCH_ID_LEN) == 0)
			return;
	}
	if (c->count < LARCH_MAX_DEVICES)
		memcpy(c->ids[c->count++], o->info.id, LARCH_ID_LEN);
}

/* A device that is back already is no error, so the command can be repeated. */
static int
choose_named(struct cli *cli, struct larch_session *s, struct choice *c)
{
	const struct larch_owned *o;
	char **arg;

	for (arg = cli->args; *arg != NULL; arg++) {
		if ((o = roster_find(s, *arg)) == NULL)
			return -1;
		if (defect(s, o) != NULL)
			return larch_fail(&cli->notice, "Not approved: device "
			    "%s %s.", format_id(o->info.id).s, defect(s, o));
		choose(c, o);
	}
	return 0;
}

static void
choose_by_asking(const struct larch_session *s, struct choice *c)
{
	const struct larch_owned *o;
	char *label, *question;

	for (o = s->devices; o < s->devices + s->count; o++) {
		if (obstacle(s, o) != NULL)
			continue;
		label = printable_copy(o->escrow.label);
		xasprintf(&question, "Is device %s (%s) still yours alone?",
		    format_id(o->info.id).s, label);
		if (prompt_agreed(question))
			choose(c, o);
		free(question);
		free(label);
	}
}

/* With no device to bring back, the account still needs unlocking to go on. */
static int
choose_devices(struct cli *cli, struct larch_session *s, struct choice *c)
{
	if (cli->args[0] != NULL)
		return choose_named(cli, s, c);
	if (!prompt_possible())
		return count_frozen(s) == 0 ? 0 : larch_fail(&cli->notice,
		    "Not approved: there is no terminal to ask on. Name the "
		    "devices that are still yours: \"ssh-larch approve --owner "
		    "--restored DEVICE...\".");
	choose_by_asking(s, c);
	if (c->count != 0 || count_frozen(s) == 0 ||
	    (is_locked(s) && prompt_agreed("Unlock the account "
	    "for new devices, and leave all of these frozen?")))
		return 0;
	return larch_fail(&cli->notice, "Not approved.");
}

static void
report(const struct larch_session *s, const struct choice *c)
{
	const struct larch_owned *o;
	uint32_t i;

	puts("The account is unlocked.");
	for (i = 0; i < c->count; i++) {
		if ((o = larch_session_device(s, c->ids[i])) == NULL)
			continue;
		roster_print("Device ", o);
		if (o->member.flags & LARCH_MEMBER_FROZEN)
			puts(" stays frozen, for another reason.");
		else if (o->member.flags & LARCH_MEMBER_LIVE)
			puts(" can sign again.");
		else
			puts(" is back, with no presignatures. On it, run "
			    "\"ssh-larch upgrade --owner\".");
	}
	for (o = s->devices; o < s->devices + s->count; o++) {
		if (obstacle(s, o) != NULL)
			continue;
		roster_print("Device ", o);
		puts(" stays frozen. Revoke it, or name it later.");
	}
}

static int
approve_one_log(struct cli *cli, struct larch_session *s, struct choice *c)
{
	int restored = s->lost_until != 0 || is_locked(s);

	if (!restored && count_frozen(s) == 0)
		return larch_fail(&cli->notice, "The log at %s has not been "
		    "restored, so there is nothing to approve.",
		    s->epoch->logs->log[0].url);
	if (larch_order_recall(s) != 0)
		return -1;
	show(s);
	if (cli->args[0] == NULL && !is_locked(s) && count_frozen(s) == 0) {
		puts("No device waits for approval.");
		return 0;
	}
	if (choose_devices(cli, s, c) != 0 ||
	    (restored && larch_order_open(s, c->ids, c->count) != 0) ||
	    larch_change_thaw(s, c->ids, c->count) != 0)
		return -1;
	report(s, c);
	return 0;
}

/* These logs have answered, but do not sign in the account's epoch. */
static u_int
find_restored(const struct larch_session *s)
{
	const struct larch_contact *k;
	u_int i, mask = 0;

	for (i = 0; i < s->epoch->logs->count; i++) {
		k = larch_session_log(s, i);
		if (k->state == LARCH_CONTACT_ABSENT ||
		    (larch_contact_is_sound(k) &&
		    !larch_contact_serves(k, s->epoch)))
			mask |= 1u << i;
	}
	return mask;
}

static int
explain_silent(struct cli *cli, const struct larch_session *s)
{
	uint32_t i;

	for (i = 0; i < s->epoch->logs->count; i++) {
		if (!larch_contact_is_sound(larch_session_log(s, i)))
			larch_contact_explain(larch_session_log(s, i),
			    &cli->notice);
	}
	return -1;
}

static int
names_here(const struct larch_session *s, const struct choice *c)
{
	uint32_t i;

	for (i = 0; s->here != NULL && i < c->count; i++) {
		if (memcmp(c->ids[i], s->here->state.enrolment.device,
		    LARCH_ID_LEN) == 0)
			return 1;
	}
	return 0;
}

static int
open_epoch(struct cli *cli, struct larch_session *s, struct choice *c)
{
	if (!larch_survey_is_quorum(s->epoch, larch_change_locked(s) |
	    larch_survey_serving(&s->survey, s->epoch))) {
		larch_warn(&cli->notice, "Not approved: fewer than %u logs "
		    "have answered that they hold the account's shares.",
		    larch_logs_quorum(s->epoch->logs));
		return explain_silent(cli, s);
	}
	puts("Too few logs are left that can vouch for the restored ones.");
	show(s);
	if (choose_devices(cli, s, c) != 0 ||
	    larch_change_open(s, c->ids, c->count) != 0)
		return -1;
	return names_here(s, c) ? larch_session_pin(s) : 0;
}

/* A restored log is brought back even if every frozen device stays frozen. */
static int
thaw_devices(struct cli *cli, struct larch_session *s, struct choice *c)
{
	if (count_frozen(s) == 0)
		return choose_named(cli, s, c);
	show(s);
	if (cli->args[0] == NULL && find_restored(s) != 0) {
		if (prompt_possible())
			choose_by_asking(s, c);
	} else if (choose_devices(cli, s, c) != 0)
		return -1;
	return larch_change_thaw(s, c->ids, c->count);
}

/* The other logs deal new shares, and so bring all that a restore has lost. */
static int
change_to_same_logs(struct cli *cli, struct larch_session *s)
{
	struct larch_change change;
	int r;

	larch_change_start(&change, s, s->epoch->logs, 0);
	r = changing_run(cli, &change, CHANGING_RESTORED);
	larch_change_clear(&change);
	return r;
}

static int
approve_several(struct cli *cli, struct larch_session *s, struct choice *c)
{
	int opens = is_locked(s), frozen = count_frozen(s) != 0;
	int changes = opens || find_restored(s) != 0 ||
	    larch_change_is_unfinished(s) ||
	    larch_epoch_is_changing(&s->survey.ledger, s->epoch);

	if (!changes && !frozen) {
		larch_warn(&cli->notice, "No log that has answered waits after "
		    "a restore, so there is nothing to approve.");
		return explain_silent(cli, s);
	}
	if (larch_order_recall(s) != 0 ||
	    (opens ? open_epoch(cli, s, c) : thaw_devices(cli, s, c)) != 0)
		return -1;
	cli_tell(&cli->notice);
	if ((changes ? change_to_same_logs(cli, s) :
	    changing_provision(cli, s)) != 0)
		return !opens ? -1 : larch_fail(&cli->notice, "The account is "
		    "unlocked, but a restored log has no presignatures until "
		    "every log takes part. Run this command again.");
	if (opens || frozen)
		report(s, c);
	return 0;
}

/* The session's warnings come last, when the account is no longer locked. */
int
restored_approve(struct cli *cli)
{
	struct choice c = { .ids = xcalloc(LARCH_MAX_DEVICES, LARCH_ID_LEN) };
	struct larch_session s;
	int r;

	if ((r = roster_open(&s, cli)) == 0) {
		cli_tell(&cli->notice);
		r = has_one_log(&s) ? approve_one_log(cli, &s, &c) :
		    approve_several(cli, &s, &c);
		cli_tell(&cli->notice);
		larch_session_warn(&s, &cli->notice);
	}
	larch_session_close(&s);
	free(c.ids);
	return r;
}

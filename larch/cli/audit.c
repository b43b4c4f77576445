/* SPDX-License-Identifier: ISC */
/* ssh-larch audit: prints the records, and what is wrong with them. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "misc.h"
#include "xmalloc.h"

#include "larch/cli/format.h"
#include "larch/cli/listing.h"
#include "larch/cli/page.h"
#include "larch/cli/roster.h"
#include "larch/cli/since.h"
#include "larch/device/alarm.h"
#include "larch/device/alert.h"
#include "larch/device/audit.h"
#include "larch/device/clock.h"

#define FOLLOW_POLL_MS	1000

struct audit {
	struct cli *cli;
	struct larch_audit core;
	struct larch_session account;	/* with --owner */
	u_char only[LARCH_ID_LEN];	/* with --device */
	struct listing listing;
	struct page *page;		/* with --html */
	/* What was not read. It is kept apart, so no warning crowds it out. */
	struct larch_notice gaps;
	int incomplete;
};

static int
given(const struct audit *a, enum cli_option option)
{
	return a->cli->option[option] != NULL;
}

static int
read_options(struct audit *a)
{
	struct cli *cli = a->cli;

	if (given(a, OPT_JSON) + given(a, OPT_CSV) > 1)
		return larch_fail(&cli->notice, "Choose --json or --csv.");
	if (given(a, OPT_HTML) && (given(a, OPT_JSON) || given(a, OPT_CSV) ||
	    given(a, OPT_FOLLOW) || given(a, OPT_ACKNOWLEDGE)))
		return larch_fail(&cli->notice, "--html takes no --json, "
		    "--csv, --follow or --acknowledge.");
	if (given(a, OPT_FOLLOW) + given(a, OPT_CHECK) +
	    given(a, OPT_ACKNOWLEDGE) > 1)
		return larch_fail(&cli->notice, "Choose one of --follow, "
		    "--check and --acknowledge.");
	if (given(a, OPT_ACKNOWLEDGE) && (given(a, OPT_OWNER) ||
	    given(a, OPT_SINCE) || given(a, OPT_NAME)))
		return larch_fail(&cli->notice, "--acknowledge covers all of "
		    "this device's records, so it takes no --owner, --since "
		    "or --name.");
	if (given(a, OPT_NOTIFY) &&
	    (!given(a, OPT_CHECK) || given(a, OPT_OWNER)))
		return larch_fail(&cli->notice, "--notify needs --check, and "
		    "takes no --owner.");
	if (given(a, OPT_DEVICE) && !given(a, OPT_OWNER))
		return larch_fail(&cli->notice, "--device needs --owner.");
	if (given(a, OPT_SINCE) &&
	    since_parse(cli->option[OPT_SINCE], &a->core.since) != 0)
		return larch_fail(&cli->notice, "--since takes a time such as "
		    "2031-01-30, \"2031-01-30 14:00\" or 2031-01-30T14:00:00Z, "
		    "or an age such as 90m, 12h or 7d. For a zone other than "
		    "UTC or this machine's, give its offset, such as +02:00.");
	if (given(a, OPT_JSON) || given(a, OPT_HTML))
		a->listing.format = LISTING_JSON;
	else if (given(a, OPT_CSV))
		a->listing.format = LISTING_CSV;
	a->core.name = cli->option[OPT_NAME];
	a->core.following = given(a, OPT_FOLLOW);
	a->listing.audit = &a->core;
	a->listing.show_device = given(a, OPT_OWNER);
	return 0;
}

static int
open_as_owner(struct audit *a)
{
	const char *device = a->cli->option[OPT_DEVICE];
	const struct larch_owned *o;

	a->core.session = &a->account;
	if (roster_open(&a->account, a->cli) != 0)
		return -1;
	if (device == NULL)
		return 0;
	if ((o = roster_find(&a->account, device)) == NULL)
		return -1;
	a->core.only = memcpy(a->only, o->info.id, sizeof(a->only));
	return 0;
}

/* Prints the records up to where the audit is aimed. */
static int
drain(struct audit *a)
{
	struct larch_entry e;
	int r = 0, finding;

	while (!ferror(stdout) &&
	    (r = larch_audit_next(&a->core, &e, &finding)) == 1) {
		if (a->page != NULL)
			page_add(a->page, &a->listing, &e, finding);
		else if (finding || !given(a, OPT_CHECK))
			listing_entry(&a->listing, &e);
	}
	return r == -1 ? -1 : 0;
}

/* It is no finding, as it would be one for ever. */
static void
warn_of_lost_span(struct audit *a, const struct larch_source *s)
{
	int alone = s == a->core.alone;

	if (!s->wanted || s->lost_until == 0 || s->lost_until < a->core.since)
		return;
	larch_warn(&a->gaps, "The span from %s to %s is unread: the log%s%s "
	    "was restored from a backup, and may have lost its records.%s",
	    s->lost_from == 0 ? "the backup" :
	    format_local_time(s->lost_from).s,
	    format_local_time(s->lost_until).s, alone ? "" : " at ", alone ? ""
	    : s->log.url, alone ? "" :
	    " A login of that span is here only if another log has it.");
}

/* Whoever has the code can prune, so a prune is never silent. */
static void
tell_of_pruning(struct audit *a)
{
	const struct larch_subject *s;
	uint64_t each, latest = 0;

	for (s = a->core.subjects; s != NULL; s = s->next) {
		each = larch_epoch_pruned(a->core.anchor,
		    s->archive.device).latest;
		latest = MAXIMUM(latest, each);
	}
	if (latest != 0 && latest >= a->core.since)
		larch_warn(&a->gaps, "The owner has exported and pruned "
		    "records up to %s.", format_local_time(latest).s);
}

/* Adds the findings to the notice, and returns whether there are any. */
static int
judge(struct audit *a)
{
	int found = larch_audit_judge(&a->core);
	size_t i;

	if (a->core.foreign != 0 && !given(a, OPT_ACKNOWLEDGE))
		larch_warn(&a->cli->notice, "If its state was stolen, run "
		    "\"ssh-larch revoke --owner %s\". If there is another "
		    "explanation, such as this device being restored from a "
		    "backup, run \"ssh-larch audit --acknowledge\".",
		    format_id(a->cli->device.state.enrolment.device).s);
	a->gaps.text[0] = '\0';
	a->incomplete = larch_audit_gaps(&a->core, &a->gaps);
	for (i = 0; i < a->core.nsources; i++)
		warn_of_lost_span(a, a->core.sources[i]);
	tell_of_pruning(a);
	return found;
}

static int
acknowledge(struct audit *a)
{
	if (larch_audit_acknowledge(&a->core) != 0)
		return -1;
	larch_warn(&a->cli->notice, "Acknowledged: ssh and --check will warn "
	    "of later records only%s.",
	    a->incomplete ? ", and of those that were not read" : "");
	return 0;
}

static void
tell_if_new(struct larch_notice *notice, struct larch_notice *last)
{
	if (strcmp(notice->text, last->text) == 0)
		notice->text[0] = '\0';
	else
		*last = *notice;
	cli_tell(notice);
}

/* Keeps trying while logs are down, and does not repeat a warning. */
static int
follow(struct audit *a)
{
	struct larch_notice last = { "" }, last_gaps = { "" };
	int r = 0;

	while (cli_flush(a->cli) == 0) {
		if (r == 0) {
			judge(a);
			tell_if_new(&a->gaps, &last_gaps);
		}
		tell_if_new(&a->cli->notice, &last);
		larch_sleep_ms(FOLLOW_POLL_MS);
		if ((!given(a, OPT_OWNER) ||
		    (r = larch_session_refresh(&a->account)) == 0) &&
		    (r = larch_audit_aim(&a->core)) == 0)
			r = drain(a);
	}
	return -1;
}

static void
print_verdict(const struct audit *a)
{
	const struct larch_audit *core = &a->core;
	const struct larch_source *s;
	const char *separator = " at ";
	size_t i;

	printf("Checked %llu record%s", (unsigned long long)core->total,
	    core->total == 1 ? "" : "s");
	for (i = 0; i < core->nsources; i++) {
		if (!(s = core->sources[i])->wanted || s->unread)
			continue;
		printf("%s%s%s", separator, s->log.url,
		    s->is_legacy ? " (former)" : "");
		separator = ", ";
	}
	puts(a->incomplete ? ": none is suspect, but the check is incomplete." :
	    ": found nothing wrong.");
}

/* A failure has a notice of its own, so that no warning crowds it out. */
static int
write_page(struct audit *a, int findings)
{
	struct page_verdict verdict = { findings, a->incomplete,
	    a->cli->notice.text, a->gaps.text };
	struct larch_notice failure = { "" };
	int r = page_write(a->page, &a->core, &verdict, &failure);

	cli_tell(&failure);
	if (r == 0) {
		printf("Wrote %llu record%s to ",
		    (unsigned long long)a->core.total,
		    a->core.total == 1 ? "" : "s");
		format_put_column(a->cli->option[OPT_HTML], 0);
		putchar('\n');
	}
	return r;
}

static int
audit(struct audit *a)
{
	int findings;

	if (read_options(a) != 0)
		return EXIT_USAGE;
	if (given(a, OPT_HTML) && (a->page = page_new(a->cli->option[OPT_HTML],
	    &a->cli->notice)) == NULL)
		return EXIT_FAILURE;
	if ((given(a, OPT_OWNER) && open_as_owner(a) != 0) ||
	    larch_audit_aim(&a->core) != 0)
		return -1;
	if (!given(a, OPT_CHECK))
		listing_start(&a->listing);
	if (drain(a) != 0 || cli_flush(a->cli) != 0)
		return -1;
	if (given(a, OPT_FOLLOW))
		return follow(a);
	findings = judge(a);
	if (a->page != NULL && write_page(a, findings) != 0)
		return findings && given(a, OPT_CHECK) ? EXIT_FINDINGS :
		    EXIT_FAILURE;
	if (given(a, OPT_ACKNOWLEDGE))
		return acknowledge(a);
	if (!given(a, OPT_CHECK))
		return 0;
	if (!findings && a->listing.format == LISTING_TABLE)
		print_verdict(a);
	if (a->core.unchecked != 0)
		larch_warn(&a->cli->notice, "Only a device itself can tell "
		    "which records it sent, so that was not checked for %llu "
		    "of them.", (unsigned long long)a->core.unchecked);
	if (findings)
		return EXIT_FINDINGS;
	return a->incomplete ? EXIT_INCOMPLETE : 0;
}

static int
is_offline(const struct larch_device *d)
{
	const struct larch_link *link;

	LARCH_EACH_LINK(link, d) {
		if (!link->client.unreachable)
			return 0;
	}
	return 1;
}

/* A check that could not finish still reports the alarms raised so far. */
static int
unfinished_check(struct audit *a)
{
	struct larch_device *d = &a->cli->device;
	struct larch_notice alarms = { "" };

	if (d->loaded && !given(a, OPT_OWNER))
		larch_warn_alarms(d, &alarms);
	if (alarms.text[0] != '\0') {
		cli_tell(&a->cli->notice);
		a->cli->notice = alarms;
		return EXIT_FINDINGS;
	}
	/* Laptops are often offline, and the next check will catch up. */
	if (!is_offline(d))
		return -1;
	if (given(a, OPT_NOTIFY))
		return 0;
	return d->nlinks > 1 ? EXIT_INCOMPLETE : -1;
}

/* Prints first, since a dialogue may stay open for hours. */
static void
notify(struct larch_notice *notice, struct larch_notice *gaps)
{
	char *text = xstrdup("ssh-larch audit --check:");

	if (notice->text[0] != '\0')
		xextendf(&text, " ", "%s", notice->text);
	if (gaps->text[0] != '\0')
		xextendf(&text, " ", "%s", gaps->text);
	cli_tell(gaps);
	cli_tell(notice);
	if (larch_alert_user(text) != 0)
		larch_warn(notice, "There is no way to show that on the "
		    "desktop: install notify-send, or set SSH_ASKPASS.");
	free(text);
}

int
cli_audit(struct cli *cli)
{
	struct audit a = { .cli = cli, .core.device = &cli->device };
	int r = audit(&a);

	if (r == -1 && given(&a, OPT_CHECK))
		r = unfinished_check(&a);
	if (r != 0 && r != EXIT_USAGE && given(&a, OPT_NOTIFY))
		notify(&cli->notice, &a.gaps);
	cli_tell(&a.gaps);
	larch_audit_clear(&a.core);
	listing_end(&a.listing);
	page_free(a.page);
	larch_session_close(&a.account);
	return r;
}

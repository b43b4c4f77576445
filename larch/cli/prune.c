/* SPDX-License-Identifier: ISC */
/* ssh-larch prune: exports old records, and then lets the logs drop them. */

#include "includes.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "misc.h"

#include "larch/cli/export.h"
#include "larch/cli/format.h"
#include "larch/cli/listing.h"
#include "larch/cli/prompt.h"
#include "larch/cli/roster.h"
#include "larch/cli/since.h"
#include "larch/device/prune.h"

struct prune {
	struct cli *cli;
	uint64_t before;
	struct larch_session session;
	struct larch_audit audit;
	struct listing listing;
	struct export export;
	struct larch_cuts cuts;
	int ordered;		/* the logs may have been told */
};

static int
given(const struct prune *p, enum cli_option option)
{
	return p->cli->option[option] != NULL;
}

static int
read_options(struct prune *p)
{
	struct cli *cli = p->cli;

	if (given(p, OPT_JSON) && given(p, OPT_CSV))
		return larch_fail(&cli->notice, "Choose --json or --csv.");
	if (!given(p, OPT_BEFORE) ||
	    since_parse(cli->option[OPT_BEFORE], &p->before) != 0)
		return larch_fail(&cli->notice, "--before takes a time such as "
		    "2031-01-30, \"2031-01-30 14:00\" or 2031-01-30T14:00:00Z, "
		    "or an age such as 90d. For a zone other than UTC or this "
		    "machine's, give its offset, such as +02:00.");
	p->listing.format = given(p, OPT_CSV) ? LISTING_CSV : LISTING_JSON;
	p->listing.audit = &p->audit;
	return 0;
}

static int
check_destination(struct prune *p)
{
	if (export_check(&p->export, p->cli, p->cli->option[OPT_FILE]) != 0)
		return -1;
	if (p->export.fleeting && !given(p, OPT_YES) &&
	    !(isatty(STDOUT_FILENO) && prompt_possible()))
		return larch_fail(&p->cli->notice, "Standard output would not "
		    "keep the records. Name a file with -f, or pass --yes to "
		    "drop them with no copy.");
	return 0;
}

static int
print_records(struct prune *p)
{
	struct larch_entry e;
	int r, finding;

	if (export_begin(&p->export, p->cli) != 0)
		return -1;
	listing_start(&p->listing);
	while ((r = larch_audit_next(&p->audit, &e, &finding)) == 1) {
		listing_entry(&p->listing, &e);
		if (ferror(stdout))
			return export_commit(&p->export, p->cli);
	}
	return r;
}

static int
agreed(struct prune *p, const char *question)
{
	fflush(stdout);
	cli_tell(&p->cli->notice);
	return given(p, OPT_YES) ||
	    (prompt_possible() && prompt_agreed(question));
}

/* The evidence of a theft must not go in a routine job that nobody reads. */
static int
get_consent(struct prune *p)
{
	if (larch_audit_judge(&p->audit) &&
	    !agreed(p, "Prune in spite of that?")) {
		larch_warn(&p->cli->notice, "Look at \"ssh-larch audit --owner "
		    "--check\". To prune all the same, pass --yes. A chain "
		    "that does not match is never pruned.");
		return EXIT_FINDINGS;
	}
	if (p->export.fleeting && p->cuts.count != 0 &&
	    !agreed(p, "This terminal has the only copy. Drop the records?"))
		return larch_fail(&p->cli->notice, "Name a file with -f.");
	return 0;
}

static int
order(struct prune *p)
{
	struct larch_notice *notice = &p->cli->notice;
	unsigned long long total = p->audit.total;

	larch_audit_gaps(&p->audit, notice);
	cli_tell(notice);
	larch_warn(notice, "Exported %llu record%s from before %s.", total,
	    total == 1 ? "" : "s", format_local_time(p->before).s);
	if (p->cuts.count == 0) {
		larch_warn(notice, "There is nothing to drop.");
		return 0;
	}
	p->ordered = 1;
	if (larch_prune_order(&p->session, &p->cuts) != 0)
		return larch_fail(notice, "Keep this export, as some may be "
		    "gone. To finish, run the command again with another.");
	larch_warn(notice, "The prune is complete. Keep the export, as it is "
	    "now the only copy.");
	return 0;
}

static int
prune(struct prune *p)
{
	int r;

	if (check_destination(p) != 0 ||
	    roster_open(&p->session, p->cli) != 0 ||
	    larch_prune_aim(&p->audit, p->before) != 0)
		return -1;
	if (larch_prune_require_read(&p->audit) != 0)
		return EXIT_INCOMPLETE;
	if (print_records(p) != 0)
		return -1;
	if (larch_prune_require_read(&p->audit) != 0)
		return EXIT_INCOMPLETE;
	if (larch_prune_cuts(&p->audit, &p->cuts) != 0)
		return -1;
	if ((r = get_consent(p)) != 0)
		return r;
	return export_commit(&p->export, p->cli) != 0 ? -1 : order(p);
}

int
cli_prune(struct cli *cli)
{
	struct prune p = { .cli = cli, .audit.device = &cli->device };
	int r;

	if (read_options(&p) != 0)
		return EXIT_USAGE;
	ssh_signal(SIGPIPE, SIG_IGN);
	p.audit.session = &p.session;
	if ((r = prune(&p)) != 0 && !p.ordered)
		larch_warn(&cli->notice, "Nothing was pruned.");
	export_end(&p.export);
	free(p.cuts.cut);
	larch_audit_clear(&p.audit);
	listing_end(&p.listing);
	larch_session_close(&p.session);
	return r;
}

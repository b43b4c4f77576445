/* SPDX-License-Identifier: ISC */
/* larchd, the log for split keys: its command line and its messages. */

#include "includes.h"

#include <sys/stat.h>

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#if defined(HAVE_STRNVIS) && defined(HAVE_VIS_H) && !defined(BROKEN_STRNVIS)
# include <vis.h>
#endif

#include <openssl/crypto.h>
#include <sodium.h>

#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/log/admin/larchd.h"
#include "larch/log/net/memory.h"
#include "larch/log/net/output.h"
#include "util/options.h"
#include "util/printable.h"
#include "util/rfc3339.h"

#define MANY	1000000
#define QUOTE	"put a label that has spaces in quotes"

static struct options o = {
	.connections = 1024,
	.timeout = 20,
	.expires = "7d",
};

#define NUMBER(field, low, high) .number = &o.field, .min = (low), .max = (high)

static const struct options_option options[] = {
	{ "--state", "DIR", .text = &o.state },
	{ "--database", "URL", .text = &o.database },
	{ "--listen", "ADDR:PORT", .text = &o.listen },
	{ "--user", "NAME", .text = &o.user },
	{ "--cert", "FILE", .text = &o.cert },
	{ "--key", "FILE", .text = &o.key },
	{ "--metrics-listen", "ADDR:PORT", .text = &o.metrics_listen },
	{ "--metrics-from", "ADDRESSES", .text = &o.metrics_from },
	{ "--proxy-protocol-from", "NET", .text = &o.proxy_from },
	{ "--workers", "N", NUMBER(workers, 1, 1024) },
	{ "--max-connections", "N", NUMBER(connections, 4, 65536) },
	{ "--timeout", "SECONDS", NUMBER(timeout, 1, 3600) },
	{ "--request-rate", "N", NUMBER(limits.request_rate, 1, MANY) },
	{ "--login-rate", "N", NUMBER(limits.login_rate, 1, MANY) },
	{ "--bad-proofs", "N", NUMBER(limits.bad_proofs, 1, MANY) },
	{ "--setup-rate", "N", NUMBER(limits.setup_rate, 1, MANY) },
	{ "--max-presignatures", "N",
	    NUMBER(limits.presignatures, 1, INT_MAX) },
	{ "--max-legacies", "MIB", NUMBER(limits.legacies, 1, INT_MAX) },
	{ "--max-names", "N", NUMBER(limits.names, 1, LARCH_MAX_NAMES) },
	{ "--max-devices", "N", NUMBER(limits.devices, 1, LARCH_MAX_DEVICES) },
	{ "--url", "https://HOST:PORT", .text = &o.url },
	{ "--expires", "TIME", .text = &o.expires },
	{ "--label", "TEXT", .text = &o.label },
	{ "--csv", "FILE", .text = &o.csv },
	{ "--column", "NAME", .text = &o.column },
	{ "--json", .number = &o.json },
	{ "--force", .number = &o.force },
	{ "--in-place", .number = &o.in_place },
	{ .name = NULL }
};

static const struct command {
	struct options_command syntax;
	void (*run)(const struct options *);
} commands[] = {
	{ { "serve", "--listen [--user] [--cert --key] [--metrics-listen] "
	    "[--metrics-from] [--proxy-protocol-from] "
	    "[--workers] [--max-connections] [--timeout] [--request-rate] "
	    "[--login-rate] [--bad-proofs] [--setup-rate] "
	    "[--max-presignatures] [--max-legacies] "
	    "[--max-names] [--max-devices]", 0, 0, NULL }, larchd_serve },
	{ { "invite", "--url [--expires] [--label | --csv [--column]]", 0, 0,
	    QUOTE }, larchd_invite },
	{ { "invitations", "[--json]", 0, 0, NULL }, larchd_invitations },
	{ { "cancel", "INVITATION...", 1, INT_MAX, NULL }, larchd_cancel },
	{ { "accounts", "[--json] [ACCOUNT]", 0, 1, QUOTE }, larchd_accounts },
	{ { "devices", "[--json] ACCOUNT", 1, 1, QUOTE }, larchd_devices },
	{ { "label", "ACCOUNT TEXT", 2, 2, QUOTE }, larchd_label },
	{ { "suspend", "ACCOUNT", 1, 1, QUOTE }, larchd_suspend },
	{ { "resume", "ACCOUNT", 1, 1, QUOTE }, larchd_resume },
	{ { "rotate", "[--url]", 0, 0, NULL }, larchd_rotate },
	{ { "backup", "FILE", 1, 1, NULL }, larchd_backup },
	{ { "restore", "[--force] (FILE | --in-place)", 0, 1, NULL },
	    larchd_restore },
	{ { "confirm-owner", "ACCOUNT KEY-ID", 2, 2, QUOTE },
	    larchd_confirm_owner },
	{ { "acknowledge", "", 0, 0, NULL }, larchd_acknowledge },
	{ { "migrate", "", 0, 0, NULL }, larchd_migrate },
};

static const struct options_program program = {
	"larchd", options, OPTIONS_COMMANDS(commands),
	.common = "--state [--database]",
	.footer = "ACCOUNT is a label, a number or a device's id.\n"
	    "URL is postgresql://..., and migrate needs one. See larchd(8)."
};

static int serving, timestamps;

/* One line each, whatever the text holds. */
static void
print_message(LogLevel level, int forced, const char *text, void *ctx)
{
	char escaped[2048], line[sizeof(escaped) + 64];

	/* A command's message may quote a label, which can be in any script. */
	if (!serving && printable_is(text))
		strlcpy(escaped, text, sizeof(escaped));
	else
		strnvis(escaped, text, sizeof(escaped),
		    VIS_NL | VIS_TAB | VIS_OCTAL);
	snprintf(line, sizeof(line), "%s %s%s\n",
	    timestamps ? rfc3339_format(time(NULL)).s : "larchd:",
	    timestamps && level <= SYSLOG_LEVEL_ERROR ? "error: " : "",
	    escaped);
	if (serving)
		output_line(line);
	else
		fputs(line, stderr);
}

/* Replaces the library's, which exits with 255 as ssh does. */
void
cleanup_exit(int status)
{
	_exit(1);
}

/*
 * Overwrites every database URL in argv, since it may hold a password that ps
 * or a complaint about usage would show. Returns the last, and where it was.
 */
static char *
hide_urls(char **argv, const char **place)
{
	char *p, *url = NULL;

	for (; *argv != NULL; argv++) {
		for (p = *argv; *p != '\0' && !db_is_url(p); p++)
			;
		if (*p == '\0')
			continue;
		free(url);
		url = xstrdup(*place = p);
		p = strstr(p, "//") + 2;
		memset(p, '*', strlen(p));
	}
	return url;
}

int
main(int argc, char **argv)
{
	long cores = sysconf(_SC_NPROCESSORS_ONLN);
	const struct command *c;
	const char *url_place = NULL;
	char **operands, *url = hide_urls(argv, &url_place);

	sanitise_stdfd();
	umask(077);
	log_init("larchd", SYSLOG_LEVEL_INFO, SYSLOG_FACILITY_DAEMON, 1);
	set_log_handler(print_message, NULL);
	/* A closed socket and a file at its size limit are plain errors. */
	ssh_signal(SIGPIPE, SIG_IGN);
	ssh_signal(SIGXFSZ, SIG_IGN);
	(void)platform_disable_tracing(0);
	memory_lock_all();
	/* A thread may still be making a key when the process exits. */
	if (OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL) != 1)
		fatal("cannot start OpenSSL");
	seed_rng();
	if (sodium_init() == -1)
		fatal("cannot start libsodium");

	o.limits = service_default_limits;
	o.workers = cores > 0 ? cores : 1;
	c = options_parse(&program, argv, &operands);
	o.operands = operands;
	if ((o.operand = operands[0]) != NULL)
		o.second_operand = operands[1];
	o.limits.workers = o.workers;
	serving = c->run == larchd_serve;
	if (url != NULL && (o.database != url_place ||
	    (o.operand != NULL && db_is_url(o.operand))))
		fatal("a postgresql:// URL goes only after --database");
	if (url != NULL)
		o.database = url;
	/* systemd's journal adds timestamps of its own. */
	timestamps = serving && getenv("JOURNAL_STREAM") == NULL;
	c->run(&o);
	if (fflush(stdout) != 0)
		fatal("cannot write the output: %s", strerror(errno));
	return 0;
}

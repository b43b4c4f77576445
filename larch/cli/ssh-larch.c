/* SPDX-License-Identifier: ISC */
/* ssh-larch(1): parses the command line and runs a command. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log.h"
#include "misc.h"
#include "platform.h"
#include "xmalloc.h"

#include "larch/cli/cli.h"
#include "larch/hosts/asker.h"
#include "larch/scheme/device.h"
#include "util/options.h"

#define INTO(name)	.text = &cli.option[OPT_##name]
#define NO_CODE		"the recovery code is asked for, never an argument"

static struct cli cli;

static const struct options_option options[] = {
	{ "--acknowledge", INTO(ACKNOWLEDGE) },
	{ "--before", "TIME", INTO(BEFORE) },
	{ "--ca", "FILE", INTO(CA) },
	{ "--check", INTO(CHECK) },
	{ "--csv", INTO(CSV) },
	{ "--device", "DEVICE", INTO(DEVICE) },
	{ "--dry-run", INTO(DRY_RUN) },
	{ "--exec", "COMMAND", INTO(EXEC) },
	{ "--follow", INTO(FOLLOW) },
	{ "--html", "FILE", INTO(HTML) },
	{ "--json", INTO(JSON) },
	{ "--keep-presignatures", INTO(KEEP_PRESIGNATURES) },
	{ "--label", "TEXT", INTO(LABEL), .may_be_empty = 1 },
	{ "--name", "NAME", INTO(NAME) },
	{ "--notify", INTO(NOTIFY) },
	{ "--once", INTO(ONCE) },
	{ "--owner", INTO(OWNER), .why = "it takes the recovery code" },
	{ "--presignatures", "N", INTO(PRESIGNATURES) },
	{ "--recoverable", INTO(RECOVERABLE) },
	{ "--restored", INTO(RESTORED) },
	{ "--retire", INTO(RETIRE) },
	{ "--save", INTO(SAVE) },
	{ "--silence", "SECONDS", INTO(SILENCE) },
	{ "--since", "TIME", INTO(SINCE) },
	{ "--state", "DIR", INTO(STATE) },
	{ "--type", "sk|ecdsa", INTO(TYPE) },
	{ "--webhook", "URL", INTO(WEBHOOK) },
	{ "--yes", INTO(YES) },
	{ "-F", "CONFIG", INTO(CONFIG) },
	{ "-f", "FILE", INTO(FILE) },
	{ "-N", "PASSPHRASE", INTO(PASSPHRASE), .may_be_empty = 1 },
	{ .name = NULL }
};

static const struct command {
	struct options_command syntax;
	int (*run)(struct cli *);
} commands[] = {
	/* An invitation that was pasted in pieces is many arguments. */
	{ { "enroll", "[--json] [--label] [--presignatures] [--recoverable] "
	    "[INVITE...]", 0, LARCH_MAX_CODE, NULL }, cli_enroll },
	{ { "adopt", "[-F] [--retire] [--yes] [--dry-run] [-N] [HOST...]",
	    0, LARCH_MAX_NAMES, NULL }, cli_adopt },
	{ { "coverage", "[-F] [--json] [HOST...]", 0, LARCH_MAX_NAMES, NULL },
	    cli_coverage },
	{ { "add", "[-F]", 0, 0, NULL }, cli_add },
	{ { "register", "NAME [--type] [-f] [-N]", 1, 1, NULL }, cli_register },
	{ { "status", "[--json]", 0, 0, NULL }, cli_status },
	{ { "logs", "[--json]", 0, 0, NULL }, cli_logs },
	{ { "audit", "[--owner [--device]] [--json | --csv | --html] "
	    "[--since] [--name] [--follow | --check [--notify] | "
	    "--acknowledge]", 0, 0, NO_CODE }, cli_audit },
	{ { "refill", "[--presignatures]", 0, 0, NULL }, cli_refill },
	{ { "approve", "--owner [DEVICE [BATCH] | --restored [DEVICE...]]",
	    0, LARCH_MAX_DEVICES, NO_CODE }, cli_approve },
	{ { "devices", "--owner [--json]", 0, 0, NO_CODE }, cli_devices },
	{ { "freeze", "--owner DEVICE", 1, 1, NO_CODE }, cli_freeze },
	{ { "invite", "--owner", 0, 0, NO_CODE }, cli_invite },
	{ { "limit", "--owner DEVICE LOGINS-PER-HOUR|none", 2, 2, NO_CODE },
	    cli_limit },
	{ { "logs set", "--owner [--yes] [--json] [--presignatures] LOG...",
	    1, LARCH_MAX_CODE, NULL }, cli_logs_set },
	{ { "logs write-off", "--owner [--yes] URL", 1, 1, NO_CODE },
	    cli_write_off },
	{ { "prune", "--owner --before [--json | --csv] [-f] [--yes]", 0, 0,
	    NO_CODE }, cli_prune },
	{ { "rekey", "--owner [--yes] [--json]", 0, 0, NO_CODE }, cli_rekey },
	{ { "replace", "--owner [--yes] [--label] [--presignatures] [-N] "
	    "DEVICE", 1, 1, NO_CODE }, cli_replace },
	{ { "revoke", "--owner DEVICE", 1, 1, NO_CODE }, cli_revoke },
	{ { "thaw", "--owner DEVICE", 1, 1, NO_CODE }, cli_thaw },
	{ { "upgrade", "--owner [--yes] [--keep-presignatures] "
	    "[--recoverable] [KEYFILE...]", 0, LARCH_MAX_NAMES, NO_CODE },
	    cli_upgrade },
	{ { "watch", "[--json] [--notify] [--exec] [--webhook [--ca]] "
	    "[--silence] [--once] [--state] [-]", 0, 1, NULL }, cli_watch },
	{ { "watch code", "--owner [--save [--state]]", 0, 0, NO_CODE },
	    cli_watch_code },
};

static const struct options_program program = {
	"ssh-larch", options, OPTIONS_COMMANDS(commands)
};

/* A script with DOS line ends leaves one on the last argument. */
static void
drop_carriage_return(char *arg)
{
	size_t len = strlen(arg);

	if (len > 0 && arg[len - 1] == '\r')
		arg[len - 1] = '\0';
}

/* Joins the arguments, and blanks them, as ps(1) shows them to everyone. */
static char *
take_secret(char **args)
{
	char **arg, *secret;
	size_t size = 1;

	for (arg = args; *arg != NULL; arg++)
		size += strlen(*arg) + 1;
	secret = xcalloc(1, size);
	for (arg = args; *arg != NULL; arg++) {
		strlcat(secret, arg == args ? "" : " ", size);
		strlcat(secret, *arg, size);
		explicit_bzero(*arg, strlen(*arg));
	}
	return secret;
}

static void
hide_secrets(const struct command *cmd)
{
	char *passphrase[] = { (char *)cli.option[OPT_PASSPHRASE], NULL };

	if (passphrase[0] != NULL)
		cli.option[OPT_PASSPHRASE] = take_secret(passphrase);
	if (cmd->run == cli_logs_set ||
	    (cmd->run == cli_enroll && cli.args[0] != NULL &&
	    (strcmp(cli.args[0], "-") != 0 || cli.args[1] != NULL)))
		cli.invitation = take_secret(cli.args);
}

static void
wipe(const char *secret)
{
	if (secret != NULL)
		freezero((char *)secret, strlen(secret));
}

int
main(int argc, char **argv)
{
	const struct command *cmd;
	int r;

	sanitise_stdfd();
	/* Neither a core dump nor a TLS key log may keep the log's seed. */
	platform_disable_tracing(0);
	unsetenv("SSLKEYLOGFILE");
	log_init("ssh-larch", SYSLOG_LEVEL_ERROR, SYSLOG_FACILITY_USER, 1);
	if (hosts_asker_called(argv[0]))
		return hosts_asker_main(argv);
	if (argc > 1)
		drop_carriage_return(argv[argc - 1]);
	cmd = options_parse(&program, argv, &cli.args);
	hide_secrets(cmd);
	r = larch_device_init(&cli.device, larch_device_schemes, NULL,
	    &cli.notice);
	/* Only logins are in a hurry. */
	cli.device.recheck_pins = 1;
	if (r == 0 && (r = cmd->run(&cli)) == 0)
		r = cli_flush(&cli);
	larch_device_close(&cli.device);
	wipe(cli.invitation);
	wipe(cli.option[OPT_PASSPHRASE]);
	cli_tell(&cli.notice);
	return r < 0 ? 1 : r;
}

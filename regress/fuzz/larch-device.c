/* SPDX-License-Identifier: ISC */
/* The device's real commands, on a folder that can be put back as it was. */

#include "includes.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "regress/fuzz/larch.h"

#include "hostfile.h"

#include "larch/record/archive.h"
#include "larch/cli/handover.h"
#include "larch/cli/prompt.h"
#include "larch/device/alert.h"
#include "larch/device/entries.h"
#include "larch/scheme/device.h"
#include "larch/scheme/live/device/files.h"

#define HOME	"device"
#define LABEL	"laptop"

__typeof__(hostkeys_foreach) __wrap_hostkeys_foreach;

/* The folder's files after setup. */
static glob_t files;
static struct sshbuf *saved[16];

static struct larch_invitation invitation;
static struct larch_recovery recovery;

/* An audit would read the machine's own known_hosts. */
int
__wrap_hostkeys_foreach(const char *path, hostkeys_foreach_fn *callback,
    void *ctx, const char *host, const char *ip, u_int options, u_int note)
{
	return 0;
}

/* The real one would write to the terminal, or open a window. */
void
larch_alert_login(struct larch_device *d, const char *text)
{
	larch_warn(d->notice, "%s", text);
}

int
larch_alert_user(const char *text)
{
	return -1;
}

int
prompt_invitations(struct cli *cli,
    struct larch_invitation code[LARCH_MAX_LOGS], u_int *count)
{
	*count = 1;
	*code = invitation;
	return 0;
}

int
prompt_recovery(struct cli *cli, struct larch_recovery *code)
{
	*code = recovery;
	return 0;
}

int
handover_check(struct cli *cli)
{
	return 0;
}

int
handover_recovery(struct cli *cli, const struct larch_recovery *code,
    json_t *object)
{
	json_decref(object);
	if (recovery.logs.log[0].url[0] == '\0')
		recovery = *code;
	return 0;
}

int
prompt_possible(void)
{
	return 1;
}

int
prompt_agreed_within(const char *question, int seconds)
{
	return 0;
}

int
prompt_agreed(const char *question)
{
	return 1;
}

static void
empty_home(void)
{
	glob_t found;
	size_t i;

	if (glob(HOME "/*", 0, NULL, &found) != 0)
		return;
	for (i = 0; i < found.gl_pathc; i++)
		OK(unlink(found.gl_pathv[i]));
	globfree(&found);
}

static int
enroll(struct cli *cli)
{
	empty_home();
	return cli_enroll(cli);
}

static int
add_name(struct cli *cli)
{
	struct larch_request req = { .route = LARCH_NAME };
	struct larch_device *d = &cli->device;
	struct larch_archive archive;

	OK(larch_device_load(d, LARCH_STATE));
	OK(larch_archive_init(&archive, d->state.archive_key,
	    d->state.enrolment.device));
	OK(larch_name_seal(&archive, &req.name,
	    &FUZZ_APPLICATION[strlen(LARCH_APPLICATION_PREFIX)]));
	return larch_call(&d->links[0].client, &req, NULL);
}

static int
log_in(struct cli *cli)
{
	return helper_process(helper_request(LARCH_HELPER_SIGN), &cli->notice);
}

static int
add_plain_key(struct cli *cli)
{
	return helper_add_key(&cli->device);
}

static int
log_in_live(struct cli *cli)
{
	return helper_process(helper_request(LARCH_HELPER_SIGN_PLAIN),
	    &cli->notice);
}

/* The login has to set up again, and to fetch its key's entry. */
static int
log_in_and_repair(struct cli *cli)
{
	OK(unlink(HOME "/" LIVE_PUBLIC_FILE));
	OK(unlink(HOME "/" LARCH_ENTRIES_FILE));
	return log_in_live(cli);
}

static int
approve(struct cli *cli)
{
	cli->args[0] = NULL;
	return cli_approve(cli);
}

#define WITH(option)	(1 << OPT_##option)

static const struct command {
	int	(*run)(struct cli *);
	u_int	options;
} commands[] = {
	{ enroll, 0 },
	{ add_name, 0 },
	[DEVICE_LOGIN] = { log_in, 0 },
	{ cli_refill, 0 },
	{ cli_status, 0 },
	{ cli_status, WITH(JSON) },
	{ cli_audit, 0 },
	{ cli_audit, WITH(JSON) },
	{ cli_audit, WITH(CHECK) },
	{ cli_audit, WITH(OWNER) },
	{ cli_audit, WITH(OWNER) | WITH(CSV) },
	{ cli_devices, WITH(OWNER) },
	{ cli_devices, WITH(OWNER) | WITH(JSON) },
	{ approve, WITH(OWNER) },
	{ cli_limit, WITH(OWNER) },
	{ cli_invite, WITH(OWNER) },
	{ cli_rekey, WITH(OWNER) },
	{ cli_revoke, WITH(OWNER) },
	{ log_in_live, 0 },
	{ log_in_and_repair, 0 }
};
const u_char device_ncommands = COUNT(commands);

static void
require_no_escapes(const char *text)
{
	for (; *text != '\0'; text++)
		REQUIRE((u_char)*text >= ' ' || *text == '\n' || *text == '\r');
}

/* Whatever the log has said, the state must open again. */
static void
require_sound_state(void)
{
	struct larch_notice notice = { "" };
	struct larch_device d;

	OK(larch_device_init(&d, larch_device_schemes, NULL, &notice));
	if (larch_device_has(&d, LARCH_STATE) &&
	    larch_device_load(&d, LARCH_STATE) != 0)
		fuzz_fail(__FILE__, __LINE__, notice.text);
	larch_device_close(&d);
}

static int
run(const struct command *command)
{
	char *args[] = { LABEL, "2", NULL };
	struct cli cli = { .args = args };
	FILE *real_stdout = stdout;
	char *output;
	size_t len;
	int i, r;

	for (i = 0; i < NOPTIONS; i++)
		cli.option[i] = (command->options >> i & 1) ? "" : NULL;
	cli.option[OPT_LABEL] = LABEL;
	cli.option[OPT_PRESIGNATURES] = "4";
	OK(larch_device_init(&cli.device, larch_device_schemes,
	    NULL, &cli.notice));
	REQUIRE((stdout = open_memstream(&output, &len)) != NULL);
	r = command->run(&cli);
	fclose(stdout);
	stdout = real_stdout;
	larch_device_close(&cli.device);

	REQUIRE(r != -1 || cli.notice.text[0] != '\0');
	require_no_escapes(cli.notice.text);
	require_no_escapes(output);
	free(output);
	require_sound_state();
	return r;
}

void
device_setup(void)
{
	static const struct command history[] = {
		{ enroll, 0 }, { add_name, 0 }, { log_in, 0 }, { log_in, 0 },
		{ add_plain_key, 0 }, { log_in_live, 0 }, { cli_refill, 0 }
	};
	size_t i;

	OK(setenv("LARCH_HOME", HOME, 1));
	log_setup();
	log_invite(&invitation);
	net_start(NULL);
	for (i = 0; i < COUNT(history); i++)
		OK(run(&history[i]));
	log_invite(&invitation);
	log_save();
	OK(glob(HOME "/*", 0, NULL, &files));
	REQUIRE(files.gl_pathc <= COUNT(saved));
	for (i = 0; i < files.gl_pathc; i++)
		OK(sshbuf_load_file(files.gl_pathv[i], &saved[i]));
}

void
device_restore(void)
{
	size_t i;

	empty_home();
	for (i = 0; i < files.gl_pathc; i++)
		fuzz_write_file(files.gl_pathv[i], saved[i]);
	fuzz_random_restart(0);
}

int
device_command(u_char n)
{
	device_restore();
	return run(&commands[n % COUNT(commands)]);
}

void
device_record(u_char n)
{
	log_restore();
	net_start(NULL);
	OK(device_command(n));
}

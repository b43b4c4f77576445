/* SPDX-License-Identifier: ISC */
/* The commands of ssh-larch, and what they share. */

#ifndef LARCH_CLI_CLI_H
#define LARCH_CLI_CLI_H

#include "larch/device/device.h"
#include "larch/owner/owner.h"

#define EXIT_USAGE	2
#define EXIT_FINDINGS	3
#define EXIT_INCOMPLETE	4

enum cli_option {
	OPT_RECOVERABLE,
	OPT_BEFORE, OPT_CONFIG, OPT_DRY_RUN, OPT_HTML, OPT_RETIRE,
	OPT_ACKNOWLEDGE, OPT_CHECK, OPT_CSV, OPT_DEVICE, OPT_FILE, OPT_FOLLOW,
	OPT_JSON, OPT_LABEL, OPT_NAME, OPT_NOTIFY, OPT_OWNER, OPT_PASSPHRASE,
	OPT_PRESIGNATURES, OPT_RESTORED, OPT_SINCE, OPT_KEEP_PRESIGNATURES,
	OPT_CA, OPT_EXEC, OPT_ONCE, OPT_SAVE, OPT_SILENCE, OPT_STATE,
	OPT_WEBHOOK,
	OPT_TYPE, OPT_YES, NOPTIONS
};

struct cli {
	const char *option[NOPTIONS];	/* NULL if not given */
	char **args;			/* ends in NULL */
	char *invitation;		/* from the arguments, or NULL */
	struct larch_notice notice;	/* printed at the end */
	struct larch_device device;	/* not loaded yet */
};

/* Each returns the exit status, or -1 with a notice. */
int	cli_add(struct cli *);
int	cli_adopt(struct cli *);
int	cli_approve(struct cli *);
int	cli_audit(struct cli *);
int	cli_coverage(struct cli *);
int	cli_devices(struct cli *);
int	cli_enroll(struct cli *);
int	cli_freeze(struct cli *);
int	cli_invite(struct cli *);
int	cli_limit(struct cli *);
int	cli_logs(struct cli *);
int	cli_logs_set(struct cli *);
int	cli_prune(struct cli *);
int	cli_refill(struct cli *);
int	cli_register(struct cli *);
int	cli_rekey(struct cli *);
int	cli_replace(struct cli *);
int	cli_revoke(struct cli *);
int	cli_status(struct cli *);
int	cli_thaw(struct cli *);
int	cli_upgrade(struct cli *);
int	cli_watch(struct cli *);
int	cli_watch_code(struct cli *);
int	cli_write_off(struct cli *);

/* Prints the notice, if there is one, and empties it. */
void	cli_tell(struct larch_notice *);

/* Makes sure that standard output has been written. */
int	cli_flush(struct cli *);

/* Gives a new device --label, or else the host's name. Zero the label first. */
int	cli_read_label(struct cli *, char label[LARCH_MAX_LABEL + 1]);

/* Loads the device if there is one, silently. Returns 1 if so. */
int	cli_try_device(struct cli *);

#endif /* LARCH_CLI_CLI_H */

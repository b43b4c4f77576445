/* SPDX-License-Identifier: ISC */
/* What the owner's commands share: opening a session, and naming devices. */

#ifndef LARCH_CLI_ROSTER_H
#define LARCH_CLI_ROSTER_H

#include "larch/cli/cli.h"
#include "larch/device/owner-session.h"

/*
 * Asks for the code and opens a session, with this machine's device if there is
 * one. Close the session even after a failure.
 */
int	roster_open(struct larch_session *, struct cli *);

/* Opens a session, prints its warnings, runs the action and closes it. */
int	roster_run(struct cli *, int (*)(struct cli *, struct larch_session *));

/* Is the text the device's id, the start of that, or its label? */
int	roster_matches(const struct larch_owned *, const char *);

/* Finds a device by its id, the start of that, or its label; or NULL. */
struct larch_owned *roster_find(struct larch_session *, const char *);

/* Prints the text, the device's id, and its label in parentheses. */
void	roster_print(const char *before, const struct larch_owned *);

/* Prints a paragraph on what the log's last restore may have lost. */
void	roster_print_loss(const struct larch_session *);

/* One word: active, revoked, frozen, restored or suspended. */
const char *roster_state(const struct larch_device_info *);

#endif /* LARCH_CLI_ROSTER_H */

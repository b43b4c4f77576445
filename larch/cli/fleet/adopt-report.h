/* SPDX-License-Identifier: ISC */
/* The closing table of ssh-larch adopt. */

#ifndef LARCH_CLI_FLEET_ADOPT_REPORT_H
#define LARCH_CLI_FLEET_ADOPT_REPORT_H

#include "larch/cli/fleet/adoption.h"

/* Prints it, with what is left to do. Returns 1 if any host is unfinished. */
int	adopt_report(struct adopter *, int name_width);

#endif /* LARCH_CLI_FLEET_ADOPT_REPORT_H */

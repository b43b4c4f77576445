/* SPDX-License-Identifier: ISC */
/*
 * Signs the documents of a planned change, for change-run.c. These functions
 * append a document to the buffer, and send nothing. They return 0, or -1 with
 * the session's notice.
 */

#ifndef LARCH_DEVICE_CHANGE_LIST_H
#define LARCH_DEVICE_CHANGE_LIST_H

#include "larch/device/change-plan.h"

/* Signs the next list out of the session's epoch, and gives its id. */
int	larch_change_sign_list(const struct larch_change *, struct sshbuf *,
	    u_char list[LARCH_HASH_LEN]);

/*
 * The switch comes with its list, its transcript and its acknowledgements. This
 * fails if the switch would erase a device that the plan did not show as lost.
 */
int	larch_change_sign_switch(const struct larch_change *,
	    const struct larch_switch *, struct sshbuf *);

#endif /* LARCH_DEVICE_CHANGE_LIST_H */

/* SPDX-License-Identifier: ISC */
/*
 * Makes this machine the heir of a lost device. The steps, in order, are
 *
 *	larch_replacement_start()	finds the keys, and plans the change
 *					(the caller shows both, and asks)
 *	larch_replacement_switch()	freezes the old device, and replaces it
 *	larch_replacement_install()	makes the heir the folder's device
 *					(the caller sets it up with its logs)
 *	larch_replacement_enter()	gives the logs the keys' entries
 *					(the caller writes the key files)
 *
 * A run that is killed anywhere is finished by another in the same folder,
 * which makes the same heir with the same shift. Whether the switch has
 * happened is always taken from the logs' fresh answers, never from the folder.
 *
 * Functions return 0, or -1 with the session's notice, unless they say more.
 */

#ifndef LARCH_DEVICE_REPLACEMENT_H
#define LARCH_DEVICE_REPLACEMENT_H

#include "larch/device/change-run.h"
#include "larch/device/estate.h"
#include "larch/device/heir.h"

/* Whether the old device had presignatures that were dealt after enrolment. */
enum larch_refills {
	LARCH_REFILLS_NONE,
	LARCH_REFILLS_UNKNOWN,
	LARCH_REFILLS_SOME
};

/* It holds secrets, so clear it whatever happens. */
struct larch_replacement {
	/* The caller sets these, and zeroes the rest. */
	struct larch_session *session;
	struct larch_device *device;
	u_char old[LARCH_ID_LEN];
	char label[LARCH_MAX_LABEL + 1];

	u_char heir[LARCH_ID_LEN];
	int switched;		/* the logs show the heir as serving */
	int installed;		/* it is the folder's device */
	int complete;		/* every log has confirmed the replacement */
	struct larch_estate estate;	/* after the switch, with the new y */

	/* Starting sets these only if the switch is still to come. */
	struct larch_change change;
	enum larch_refills refills;

	struct larch_heir_secrets secrets;
	struct larch_heir draft;
};

/* Returns 1, and gives the device, if this folder has begun to replace one. */
int	larch_replacement_begun(const struct larch_session *,
	    struct larch_device *, u_char old[LARCH_ID_LEN]);

/* It signs nothing. The folder must hold no device other than the heir. */
int	larch_replacement_start(struct larch_replacement *);

/* After a success that is not "complete", the notice says what is missing. */
int	larch_replacement_switch(struct larch_replacement *);

/* Leaves the device loaded and unlocked. */
int	larch_replacement_install(struct larch_replacement *);

int	larch_replacement_enter(struct larch_replacement *);

void	larch_replacement_clear(struct larch_replacement *);

#endif /* LARCH_DEVICE_REPLACEMENT_H */

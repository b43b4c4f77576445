/* SPDX-License-Identifier: ISC */
/*
 * The ways to sign, as the device sees them. A scheme exports one row from
 * larch/scheme/NAME/device/, and larch/scheme/device.c lists the rows.
 *
 * login.c does what all schemes share: it opens the key, takes the lock,
 * checks the log's chain and raises alarms. A scheme must itself
 *  - call larch_device_sending() before a record leaves the device, unless it
 *    has "sent". Otherwise its own record is taken for a thief's;
 *  - verify a signature before "finish" returns it;
 *  - leave the state alone in "begin" and "finish", and take the lock before it
 *    changes a file that is not its own, unless it has "needs_lock".
 *
 * Functions return 0, or -1 with a notice, unless they say otherwise.
 */

#ifndef LARCH_DEVICE_SCHEME_H
#define LARCH_DEVICE_SCHEME_H

#include "larch/wire/message.h"

struct larch_device;
struct larch_login;
struct larch_signature;

/* What "left" returns for a scheme that never runs out. */
#define LARCH_UNLIMITED	UINT32_MAX

/* What "begin" returns, with no notice, to leave a login to the next scheme. */
#define LARCH_SCHEME_EMPTY	1

struct larch_device_scheme {
	/* If set, it alone signs with several logs, and checks their chains. */
	int	several;
	/* If 0, "begin" and "finish" of several logins run side by side. */
	int	needs_lock;
	size_t	work_size;

	/* Counts the signatures that it can make, without asking the log. */
	uint32_t (*left)(const struct larch_device *);
	/* Talks to the log until the log has stored the record and answered. */
	int	(*begin)(struct larch_login *);
	/* Turns the answer into a signature. */
	int	(*finish)(struct larch_login *, struct larch_signature *);

	/* The rest may be NULL. */

	/* Returns 1 if it can sign with the login's key, else 0. */
	int	(*suits)(struct larch_login *);
	/* Returns 1 if the log may have more for it than "left" says. */
	int	(*awaits)(const struct larch_device *);
	/* Frees what "work" points to, however far the login got. */
	void	(*clear)(struct larch_login *);
	/* Makes its files for a new device. */
	int	(*create)(struct larch_device *);
	/* One of those whose name does not begin with "larch.". */
	const char *file;
	/* These read and write its own files, after the state file. */
	int	(*load)(struct larch_device *);
	int	(*save)(struct larch_device *);
	/* The device is about to change its logs. Its state is saved next. */
	void	(*leave)(struct larch_device *);
	/* Takes in the log's status, under the lock. */
	int	(*follow)(struct larch_device *,
		    const struct larch_device_info *);
	/* Returns 1 if its own files show that the device sent the record. */
	int	(*sent)(const struct larch_device *, const struct larch_stub *);
	/* Adds to the notice if it is running out. */
	void	(*warn)(struct larch_device *);
};

#define LARCH_EACH_SCHEME(row, device) \
	for ((row) = (device)->schemes; *(row) != NULL; (row)++)

#endif /* LARCH_DEVICE_SCHEME_H */

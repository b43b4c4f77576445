/* SPDX-License-Identifier: ISC */
/* What the service shares with its handlers: its limits, and one exchange. */

#ifndef LARCH_LOG_SERVICE_EXCHANGE_H
#define LARCH_LOG_SERVICE_EXCHANGE_H

#include "larch/log/service/session.h"
#include "larch/wire/head.h"

struct limits {
	u_int request_rate;	/* a second, for each device or owner */
	u_int login_rate;	/* proofs a second, for each device */
	u_int bad_proofs;	/* a minute, for each device */
	u_int setup_rate;	/* live set-ups an hour, for each device */
	u_int presignatures;	/* unused, of a device */
	u_int legacies;		/* MiB of former logs' records, an account */
	u_int names;		/* of a device */
	u_int devices;		/* of an account, not counting revoked ones */
	u_int workers;		/* threads that serve requests, or 0 */
};

/* Shared by all threads. */
struct service {
	struct limits limits;
	struct rate *requests, *logins, *bad_proofs;
	struct runs *runs;
	void *schemes[LOG_NSCHEMES];	/* from each scheme's open() */
};

struct exchange {
	/* From the caller. */
	enum larch_route route;
	struct sshbuf *request, *reply;
	u_char address[LARCH_ADDRESS_LEN];
	u_char tls_key[LARCH_HASH_LEN];	/* the one that this larchd uses */
	uint64_t now;
	struct session session;		/* the connection's; may change */
	struct larch_head shown;	/* by the device */

	/* For the reply's header, if a record was made. */
	struct larch_head head;

	/* For the operator's log. */
	enum larch_error error;
	int authenticated;
	u_char signer[LARCH_ID_LEN];
	char detail[512];
};

#endif /* LARCH_LOG_SERVICE_EXCHANGE_H */
